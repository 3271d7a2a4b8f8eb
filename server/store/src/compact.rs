//! Merges the small files of uploads into sorted files for each lane and month, and drops the rows of deleted reports.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use testledger_model::{Report, TestId};

use crate::columns::{Manifest, NameFile, Segment};
use crate::merges::{MAX_MERGED_ROWS, Pace, due_names, due_segments, size_of_segment, with_deleted_rows};
use crate::project::State;
use crate::sweep::Sweep;
use crate::{Project, Result};

/// Uploads come in bursts, and compaction keeps out of their way.
const QUIET_AFTER: Duration = Duration::from_secs(3);
/// What one pass in the background gives to the search for names that are left over.
const SWEEP_TIME: Duration = Duration::from_millis(250);
/// A project of no more rows and files is searched before a deletion is answered.
const MAX_ROWS_SWEPT_AT_ONCE: usize = 100_000;
const MAX_FILES_SWEPT_AT_ONCE: usize = 64;
/// An upload reads the ids of fewer tests itself, in no time.
const MIN_TESTS_READ_AHEAD: usize = 50_000;

#[derive(Default)]
pub(crate) struct Maintenance {
    /// Files that no manifest names any more. They are deleted once no reader holds them.
    retired_segments: Vec<Arc<Segment>>,
    pub retired_names: Vec<Arc<NameFile>>,
    pub sweep: Sweep,
}

/// Merges that are written and not yet shown. Showing each alone would save the manifest once for every lane.
#[derive(Default)]
struct Merged {
    old: Vec<Arc<Segment>>,
    new: Vec<Arc<Segment>>,
    rows: usize,
    lost_tests: Vec<TestId>,
}

impl Project {
    /// Does the merges that are due, which is mostly none, and returns how many it did.
    /// Also tells Trino of new months, for those who query it directly.
    pub fn compact(&self) -> Result<usize> {
        let merges = self.compact_at(|| Ok(if self.is_busy()? { Pace::Busy } else { Pace::Quiet }))?;
        self.repairing(|| self.read_known_tests())?;
        self.engine().inspect(|engine| engine.keep_tables_current());
        Ok(merges)
    }

    /// Merges all that can be merged, and returns how many merges that took. The manifest is current afterwards.
    pub fn compact_fully(&self) -> Result<usize> {
        self.save_manifest_if_behind();
        self.compact_at(|| Ok(Pace::Complete))
    }

    fn is_busy(&self) -> Result<bool> {
        Ok(self.writer()?.last_upload.is_some_and(|upload| upload.elapsed() < QUIET_AFTER))
    }

    fn compact_at(&self, pace: impl Fn() -> Result<Pace>) -> Result<usize> {
        self.repairing(|| {
            let mut maintenance = self.maintenance.lock();
            let began_at = pace()?;
            let stale = with_deleted_rows(&self.state());
            let mut done = self.merge_each(stale, &mut maintenance, || Ok(false))?;
            let due = due_segments(&self.state(), began_at);
            done += self.merge_each(due, &mut maintenance, || Ok(began_at == Pace::Quiet && pace()? == Pace::Busy))?;
            self.sweep_names(&mut maintenance, (began_at != Pace::Complete).then(|| Instant::now() + SWEEP_TIME))?;
            let pieces = due_names(&self.state(), began_at);
            if !pieces.is_empty() {
                let merged = self.columns.merge_names(&pieces, &HashSet::default())?;
                self.replace_files(|manifest| manifest.replace_names(&pieces, vec![merged]))?;
                maintenance.retired_names.extend(pieces);
            }
            self.delete_unread(&mut maintenance)?;
            Ok(done)
        })
    }

    /// Rewrites the files that hold rows of deleted reports, and reads no other unless the project is small.
    pub(crate) fn purge(&self, maintenance: &mut Maintenance) -> Result<()> {
        let stale = with_deleted_rows(&self.state());
        self.merge_each(stale, maintenance, || Ok(false))?;
        let sizes: Vec<usize> = self.state().manifest.segments.iter().map(|segment| segment.results.rows).collect();
        if sizes.len() <= MAX_FILES_SWEPT_AT_ONCE && sizes.iter().sum::<usize>() <= MAX_ROWS_SWEPT_AT_ONCE {
            self.sweep_names(maintenance, None)?;
        }
        self.delete_unread(maintenance)
    }

    /// Returns how many it did before it had to yield.
    fn merge_each(
        &self,
        due: Vec<Vec<Arc<Segment>>>,
        maintenance: &mut Maintenance,
        must_yield: impl Fn() -> Result<bool>,
    ) -> Result<usize> {
        let total = due.len();
        let mut done = 0;
        let mut merged = Merged::default();
        let mut outcome = Ok(());
        for pieces in due {
            if must_yield()? {
                break;
            }
            outcome = self.merge(pieces, &mut merged);
            if outcome.is_err() {
                break;
            }
            done += 1;
            self.report_progress("compacting", done, total);
            if merged.rows >= MAX_MERGED_ROWS {
                self.show(std::mem::take(&mut merged), maintenance)?;
            }
        }
        self.show(merged, maintenance)?;
        outcome.map(|()| done)
    }

    fn merge(&self, pieces: Vec<Arc<Segment>>, merged: &mut Merged) -> Result<()> {
        let snapshot = self.snapshot();
        let ids = pieces.iter().flat_map(|piece| &piece.ids);
        let reports: Vec<&Report> = ids.clone().filter_map(|id| snapshot.report(*id)).map(Arc::as_ref).collect();
        if reports.len() < ids.count() {
            merged.lost_tests.extend(self.columns.tests_only_outside(&pieces, &reports)?);
        }
        if !reports.is_empty() {
            merged.new.push(Arc::new(self.columns.merge_segments(&pieces, &reports)?));
        }
        merged.rows += pieces.iter().map(|piece| size_of_segment(piece)).sum::<usize>();
        merged.old.extend(pieces);
        Ok(())
    }

    fn show(&self, Merged { old, new, lost_tests, .. }: Merged, maintenance: &mut Maintenance) -> Result<()> {
        if old.is_empty() {
            return Ok(());
        }
        let has_lost_tests = !lost_tests.is_empty();
        self.suspect(&mut maintenance.sweep, lost_tests)?;
        self.replace_files(|manifest| {
            manifest.replace_segments(&old, new);
            manifest.may_name_deleted_tests |= has_lost_tests;
        })?;
        maintenance.retired_segments.extend(old);
        self.delete_unread(maintenance)
    }

    fn replace_files(&self, change: impl FnOnce(&mut Manifest)) -> Result<()> {
        let writer = self.writer()?;
        let state = self.state();
        let mut manifest = state.manifest.clone();
        change(&mut manifest);
        self.publish(&writer, State { snapshot: state.snapshot.clone(), manifest });
        Ok(())
    }

    fn delete_unread(&self, maintenance: &mut Maintenance) -> Result<()> {
        let Maintenance { retired_segments, retired_names, .. } = maintenance;
        let segments: Vec<_> = retired_segments.extract_if(.., |segment| Arc::strong_count(segment) == 1).collect();
        let names: Vec<_> = retired_names.extract_if(.., |names| Arc::strong_count(names) == 1).collect();
        self.columns.delete_tables(&segments, &names)
    }

    /// Spares the first upload after a start that work, and holds no lock that it would wait for.
    fn read_known_tests(&self) -> Result<()> {
        let _names_stay = self.maintenance.lock();
        let files = self.state().manifest.tests.clone();
        let tests: usize = files.iter().map(|names| names.file.rows).sum();
        if tests >= MIN_TESTS_READ_AHEAD && self.writer()?.known_tests.is_none() {
            let known = self.columns.known_tests(&files)?;
            let mut writer = self.writer()?;
            // An upload that came meanwhile may have added some.
            if self.state().manifest.tests.len() == files.len() {
                writer.known_tests.get_or_insert(known);
            }
        }
        Ok(())
    }
}
