//! Taking in the files of one upload: reads them, places them, and commits them as one batch.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use chrono::Utc;
use testledger_formats::{Keep, Limits, Parsed, program_of};
use testledger_model::{Lane, Placement, ProjectSlug, Report, ReportId, TestId, Time};

use crate::archive::{Compressed, Record};
use crate::commit::{Batch, Incoming, Original};
use crate::derive::fitting;
use crate::originals::Claim;
use crate::secrets::{Declarations, mask};
use crate::step::Content;
use crate::threads::side_by_side;
use crate::{Project, Result, Store};

/// How many digits of a file's hash name its run, where nothing else does.
const RUN_KEY_DIGITS: usize = 12;
/// About so much of an upload's files is in memory together.
const STEP_BYTES: u64 = 32 << 20;
/// Of compressed originals. A deletion rewrites a pack, and a download reads it whole.
const MAX_PACK_BYTES: usize = 16 << 20;

/// One plain file, and where its sender says that it belongs.
#[derive(Debug)]
pub struct Upload<'a> {
    pub name: String,
    pub file: &'a Path,
    /// What it holds, if it has been read already.
    pub parsed: Option<Parsed>,
    /// Without a `run`, it is of the run of the upload before it.
    pub joins_previous: bool,
    /// By default the commit, else a key made from the file's hash.
    pub run: Option<String>,
    pub commit: Option<String>,
    pub branch: Option<String>,
    /// By default the report's own timestamp, else now.
    pub time: Option<Time>,
    pub url: Option<String>,
    pub lane: Lane,
    pub attempt: u32,
    pub rank: Option<u32>,
    pub shard: Option<String>,
    pub job: Option<String>,
    pub workflow: Option<String>,
    pub base: Option<String>,
    pub head: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Stored {
    pub report: Arc<Report>,
    /// The report was there already, and nothing changed.
    pub duplicate: bool,
}

impl Upload<'_> {
    fn into_record(self, id: ReportId, original: &Compressed, timestamp: Option<Time>, previous_run: &str) -> Record {
        let Self {
            name, run, commit, branch, time, url, lane, attempt, rank, shard, job, workflow, base, head, ..
        } = self;
        let run = run.or_else(|| self.joins_previous.then(|| previous_run.into()));
        let run = run.or_else(|| commit.clone()).unwrap_or_else(|| original.hash[..RUN_KEY_DIGITS].into());
        let time = time.or(timestamp).unwrap_or_else(Utc::now);
        Record {
            id,
            name,
            uploaded: Utc::now(),
            hash: original.hash.clone(),
            bytes: original.bytes,
            placement: Placement {
                run,
                commit,
                branch,
                time,
                url,
                lane,
                attempt,
                rank,
                shard,
                job,
                workflow,
                base,
                head,
            },
            replaces: None,
            has_steady_names: true,
        }
    }
}

/// An upload that has been read and compressed.
struct ReadFile<'a> {
    upload: Upload<'a>,
    parsed: Parsed,
    original: Compressed,
    /// Present if the original went to the archive while the file was still being read.
    claim: Option<Claim<'a>>,
}

impl Store {
    /// Stores all of `uploads` or none. They are durable and visible once it returns, with an entry for each.
    /// The first report creates its project; a file that is no report creates nothing.
    pub fn ingest(&self, slug: &ProjectSlug, uploads: Vec<Upload>, limits: &Limits) -> Result<Vec<Stored>> {
        let count = uploads.len();
        let mut steps = steps_of(uploads).into_iter();
        let Some(first) = steps.next() else { return Ok(Vec::new()) };
        let existing = self.project(slug);
        let mut files = self.read_files(first, limits, existing.as_deref().filter(|_| count == 1))?;
        let project = self.create_project(slug)?;
        if !existing.as_ref().is_some_and(|existing| Arc::ptr_eq(existing, &project)) {
            // It was deleted meanwhile, with its files.
            files.iter_mut().for_each(|file| file.claim = None);
        }

        let mut placer = Placer {
            project: &project,
            limits,
            ids: project.report_ids.reserve(count),
            previous_run: String::new(),
            room_in_pack: if count > 1 { MAX_PACK_BYTES } else { 0 },
            declarations: Declarations::default(),
        };
        let mut batch = Batch::new(&project);
        batch.add(placer.place_all(files)?)?;
        for uploads in steps {
            batch.set_aside()?;
            batch.add(placer.place_all(self.read_files(uploads, limits, None)?)?)?;
        }
        let stored = project.repairing(|| batch.commit())?;
        project.save_manifest_after_upload(stored.iter().map(|one| one.report.bytes).sum());
        drop(batch);
        project.mask_earlier_logs(&stored)?;
        Ok(stored)
    }

    /// One thread reads them while another compresses them. That one also archives a lone file in `early`.
    fn read_files<'a>(
        &self,
        mut uploads: Vec<Upload<'a>>,
        limits: &Limits,
        early: Option<&'a Project>,
    ) -> Result<Vec<ReadFile<'a>>> {
        let paths: Vec<&Path> = uploads.iter().map(|upload| upload.file).collect();
        let refused = AtomicBool::new(false);
        let read_all = || {
            let all =
                uploads.iter_mut().map(|upload| upload.parsed.take().map_or_else(|| read(upload.file, limits), Ok));
            all.collect::<Result<Vec<Parsed>>>().inspect_err(|_| refused.store(true, Ordering::Relaxed))
        };
        let compress_all = || -> Result<(Vec<Compressed>, Option<Claim<'a>>)> {
            let originals = Compressed::of_each(&paths, self.scratch(), &refused)?;
            let claim = match (early, originals.as_slice()) {
                (Some(project), [original]) if !refused.load(Ordering::Relaxed) => project.archive_early(original)?,
                _ => None,
            };
            Ok((originals, claim))
        };
        let (read, compressed) = side_by_side(read_all, compress_all);
        let read = read?;
        let (originals, mut claim) = compressed?;
        let files = uploads.into_iter().zip(read).zip(originals);
        Ok(files
            .map(|((upload, parsed), original)| ReadFile { upload, parsed, original, claim: claim.take() })
            .collect())
    }
}

/// A small rest, such as a job's record, joins the step before it.
fn steps_of(mut uploads: Vec<Upload<'_>>) -> Vec<Vec<Upload<'_>>> {
    // Reading a file that cannot be measured gives the error.
    let sizes: Vec<u64> =
        uploads.iter().map(|upload| fs::metadata(upload.file).map_or(0, |facts| facts.len())).collect();
    let mut sizes = sizes.as_slice();
    let mut steps = Vec::new();
    while !sizes.is_empty() {
        let mut count = sizes.len().min(fitting(sizes.iter().copied(), STEP_BYTES) + 1);
        if sizes[count..].iter().sum::<u64>() <= STEP_BYTES / 8 {
            count = sizes.len();
        }
        steps.push(uploads.drain(..count).collect());
        sizes = &sizes[count..];
    }
    steps
}

fn read(file: &Path, limits: &Limits) -> Result<Parsed> {
    Ok(testledger_formats::read(File::open(file)?, limits, Keep::Nothing)?)
}

impl Project {
    /// A small file is read too soon for this to gain anything, and one that is there already is mostly a duplicate.
    fn archive_early(&self, original: &Compressed) -> Result<Option<Claim<'_>>> {
        if original.small_frame().is_some() || self.archive.has_original(&original.hash)? {
            return Ok(None);
        }
        let claim = self.claim(vec![original.hash.clone()]);
        let _project_stays = self.archiving.read();
        if self.writer().is_err() {
            return Ok(None);
        }
        self.archive.put_original(original)?;
        Ok(Some(claim))
    }
}

/// Gives each file of a batch its id, its run, and a place for its original.
struct Placer<'a> {
    project: &'a Project,
    limits: &'a Limits,
    ids: Range<i64>,
    previous_run: String,
    room_in_pack: usize,
    declarations: Declarations,
}

impl<'a> Placer<'a> {
    fn place_all(&mut self, files: Vec<ReadFile<'a>>) -> Result<Vec<Incoming<'a>>> {
        let ids = self.ids.clone();
        self.ids.start += files.len() as i64;
        files.into_iter().zip(ids).map(|(file, id)| self.place(file, ReportId(id))).collect()
    }

    fn place(&mut self, file: ReadFile<'a>, id: ReportId) -> Result<Incoming<'a>> {
        let ReadFile { upload, mut parsed, original, claim } = file;
        let path = upload.file;
        let limits = self.limits;
        let record = upload.into_record(id, &original, parsed.timestamp, &self.previous_run);
        self.previous_run.clone_from(&record.placement.run);
        self.project.load_run(&record.placement.run)?;

        let mut secrets = self.project.secrets_for(&parsed, &record.placement, &[])?;
        secrets.extend(self.declarations.secrets_for(&parsed, &record.placement));
        mask(&mut parsed, &secrets);
        let declared = parsed.secrets().map(String::from).collect();
        let content = Content::new(&record, parsed, move || {
            let mut parsed = read(path, limits)?;
            mask(&mut parsed, &secrets);
            Ok(parsed)
        });
        self.declarations.add(&content.report, declared);

        let original = match original.small_frame().filter(|frame| frame.len() <= self.room_in_pack).cloned() {
            Some(frame) => {
                self.room_in_pack -= frame.len();
                Original::ToThePack(frame)
            }
            None if claim.is_some() => Original::Archived(claim),
            None => Original::ToItsOwnFile(original),
        };
        Ok(Incoming { record, content, original })
    }
}

pub(crate) fn report_of(record: &Record, parsed: &Parsed) -> Report {
    let reasons: BTreeSet<_> = parsed.skip_reasons().collect();
    let Record { id, name, uploaded, hash, bytes, placement, .. } = record.clone();
    let skip_reasons = reasons.into_iter().map(Into::into).collect();
    let mut summary = parsed.summary.clone();
    summary.program = program_of(&name, &summary);
    if !record.has_steady_names {
        summary.former_ids = parsed.former_ids.clone();
    }
    Report { id, name, uploaded, hash, bytes, placement, summary, skip_reasons, sample: sample(parsed) }
}

fn sample(parsed: &Parsed) -> Vec<TestId> {
    const SAMPLED_TESTS: usize = 4;
    let mut tests: Vec<TestId> = parsed.tests().collect();
    if tests.len() > SAMPLED_TESTS {
        tests.select_nth_unstable(SAMPLED_TESTS);
        tests.truncate(SAMPLED_TESTS);
    }
    tests.sort_unstable();
    tests.shrink_to_fit();
    tests
}
