//! Makes columns and catalog agree with the archive, after a crash, damage, a restore or an upgrade.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use testledger_formats::{Keep, Limits, Parsed};
use testledger_model::{Report, ReportId, TestId};

use crate::archive::{Record, RecordKey};
use crate::columns::{File, Manifest, Segment};
use crate::ingest::report_of;
use crate::project::State;
use crate::{Error, Project, Result, Snapshot};

/// How closely the Parquet files are examined.
#[derive(Clone, Copy)]
pub(crate) enum Check {
    /// A start reads no results.
    Presence,
    Checksums,
}

/// A state under repair.
struct Draft {
    manifest: Manifest,
    reports: HashMap<ReportId, Arc<Report>>,
}

impl Project {
    /// Runs `work`, and if it meets a damaged Parquet file, repairs the project and runs it again.
    /// The caller must hold none of the project's locks.
    pub(crate) fn repairing<T>(&self, mut work: impl FnMut() -> Result<T>) -> Result<T> {
        match work() {
            Err(damage @ Error::Damaged { .. }) => {
                tracing::warn!("{damage}; repairing it from the archive");
                let _maintenance = self.maintenance.lock();
                self.reconcile(None, Check::Checksums)?;
            }
            done => return done,
        }
        work()
    }

    /// The manifest to start from, which is empty where the stored one is of no use.
    pub(crate) fn stored_manifest(&self) -> Result<Manifest> {
        let manifest = unless_damaged(self.columns.manifest())?.flatten();
        if manifest.is_none() {
            self.shared.catalog.forget_derived(self.slug());
        }
        Ok(manifest.unwrap_or_default())
    }

    /// Keeps what is sound in `start`, or else in the present manifest, and derives the rest from the archive.
    pub(crate) fn reconcile(&self, start: Option<Manifest>, check: Check) -> Result<()> {
        let mut writer = self.writer()?;
        let records = self.archive.records()?;
        let mut draft = self.sound_part(start.unwrap_or_else(|| self.state().manifest.clone()), check)?;
        let archived: HashSet<_> = records.iter().map(|at| at.id).collect();
        draft.reports.retain(|id, _| archived.contains(id));

        let missing: Vec<_> = records.iter().filter(|at| !draft.reports.contains_key(&at.id)).collect();
        writer.known_tests = None;
        if !missing.is_empty() {
            let Some(mut known) = unless_damaged(self.columns.known_tests(&draft.manifest.tests))? else {
                drop(writer);
                return self.reconcile(Some(Manifest::default()), check);
            };
            self.derive(&missing, &mut draft, &mut known)?;
        }
        let snapshot = self.without_leftovers(&mut draft)?;
        self.publish(&writer, State { snapshot: Arc::new(snapshot), manifest: draft.manifest });
        Ok(())
    }

    fn sound_part(&self, mut manifest: Manifest, check: Check) -> Result<Draft> {
        let present = self.columns.stored_paths()?;
        let mut unsound = HashSet::default();
        for file in manifest.files() {
            let is_sound = match check {
                Check::Presence => present.contains(&file.path),
                Check::Checksums => unless_damaged(self.columns.check(file))?.is_some(),
            };
            if !is_sound {
                unsound.insert(file.path.clone());
            }
        }
        let is_sound = |file: &File| !unsound.contains(&file.path);
        // Any report may have been the first to name a test.
        if !manifest.tests.iter().all(|names| is_sound(&names.file)) {
            manifest = Manifest::default();
        }
        let mut reports = HashMap::default();
        for segment in std::mem::take(&mut manifest.segments) {
            if segment.files().into_iter().all(is_sound)
                && let Some(entries) = unless_damaged(self.entries(&segment))?
            {
                reports.extend(entries.into_iter().map(|report| (report.id, Arc::new(report))));
                manifest.segments.push(segment);
            }
        }
        Ok(Draft { manifest, reports })
    }

    /// From the catalog, which is refilled from the `reports` table where it has fallen behind.
    fn entries(&self, segment: &Segment) -> Result<Vec<Report>> {
        let catalog = &self.shared.catalog;
        if let Some(reports) = segment.ids.iter().map(|id| catalog.report(self.slug(), *id)).collect() {
            return Ok(reports);
        }
        let reports = self.columns.reports_in(segment)?;
        reports.iter().for_each(|report| catalog.put_report(self.slug(), report));
        Ok(reports)
    }

    fn derive(&self, missing: &[&RecordKey], draft: &mut Draft, known: &mut HashSet<TestId>) -> Result<()> {
        for (done, at) in missing.iter().enumerate() {
            self.report_progress("rebuilding", done, missing.len());
            let read = self.archive.record(at).and_then(|record| Ok((self.read_again(&record.hash)?, record)));
            let (parsed, record): (_, Record) = match read {
                Ok(read) => read,
                Err(error @ (Error::Damaged { .. } | Error::NotAReport(_))) => {
                    tracing::error!("the report {} of {} is left out: {error}", at.id, self.slug());
                    continue;
                }
                Err(error) => return Err(error),
            };
            let report = report_of(&record, &parsed);
            draft.manifest.segments.push(Arc::new(self.columns.write_segment(&report, &parsed)?));
            if let Some(names) = self.columns.write_names(&parsed, known)? {
                draft.manifest.tests.push(names);
                known.extend(parsed.results().map(|entry| entry.test));
            }
            self.shared.catalog.put_report(self.slug(), &report);
            draft.reports.insert(report.id, Arc::new(report));
            if let Some(replaced) = record.replaces.filter(|id| draft.reports.remove(id).is_some()) {
                self.archive.delete_records(|id| id == replaced)?;
            }
        }
        self.report_progress("rebuilding", missing.len(), missing.len());
        Ok(())
    }

    /// A report that was accepted once is never refused for its size.
    pub(crate) fn read_again(&self, hash: &str) -> Result<Parsed> {
        let limits =
            Limits { max_report_bytes: u64::MAX, max_cases: u64::MAX, max_depth: usize::MAX, ..Limits::default() };
        Ok(testledger_formats::read(self.archive.original(hash)?, &limits, Keep::Nothing)?)
    }

    /// A bucket can keep a record whose write seemed to fail. The client then sent the report again.
    fn without_leftovers(&self, draft: &mut Draft) -> Result<Snapshot> {
        let snapshot = Snapshot::of(draft.reports.values().cloned());
        let mut repeats = HashSet::default();
        for run in snapshot.runs() {
            let mut seen = HashSet::default();
            repeats.extend(run.reports.iter().filter_map(|report| {
                let at = &report.placement;
                (!seen.insert((&report.hash, &at.lane, at.attempt, at.rank))).then_some(report.id)
            }));
        }
        if repeats.is_empty() {
            return Ok(snapshot);
        }
        self.archive.delete_records(|id| repeats.contains(&id))?;
        Ok(Snapshot::of(snapshot.reports().filter(|report| !repeats.contains(&report.id)).cloned()))
    }
}

fn unless_damaged<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(Error::Damaged { .. }) => Ok(None),
        Err(error) => Err(error),
    }
}
