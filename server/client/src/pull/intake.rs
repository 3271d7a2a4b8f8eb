//! Takes one artifact from the forge to the server, or says what would become of it.

use std::io;

use anyhow::Result;
use bytesize::ByteSize;
use testledger_api::{PullNote, UploadQuery};
use testledger_model::{ForgeKind, Lane};

use super::Puller;
use super::contents::{Approach, Contents};
use super::destination::{Destination, send_reports};
use super::naming::Naming;
use super::service::{Artifact, Download};
use super::tally::Tally;
use crate::console::{inert, note, print};
use crate::discovery::{ArtifactName, Cause, Reading, tell_repeats_apart};
use crate::forge::ForgeError;
use crate::upload::describe;

/// After so many downloads in a row have failed, the fault is not the artifacts'.
const MAX_FAILURES_IN_A_ROW: usize = 3;
const OLD_GITLAB: &str = "GitLab hands out `artifacts:reports:junit` from 19.4 on. Before that, list the reports under \
    `artifacts:paths` too, with `when: always`";

/// What became of an artifact.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Reports,
    /// Also one that is named like something that was built, or that `--artifact` leaves out.
    NoReport,
    /// It may have held reports, and will not be read.
    Unknown,
    /// The next pull tries again.
    Postponed,
    /// The next pull tries again, but it takes a change to the forge or the server.
    Refused,
}

pub struct Intake<'a> {
    pub puller: &'a Puller,
    pub destination: &'a Destination<'a>,
    pub naming: &'a mut Naming,
    pub tally: &'a mut Tally,
    /// For what an artifact's name says besides known words.
    pub label: &'static str,
}

/// An artifact that is yet to be downloaded.
pub struct Wanted<'a> {
    pub artifact: &'a Artifact,
    pub download: &'a Download,
    pub name: &'a ArtifactName,
    pub place: &'a UploadQuery,
    /// It is known to be of a job that failed.
    pub has_failed: bool,
}

impl Intake<'_> {
    pub fn take(&mut self, wanted: &Wanted, note: &mut PullNote) -> Result<Fate> {
        let Puller { forge, options, limits, .. } = self.puller;
        let by_pattern = options.patterns.read(Some(wanted.name), "");
        let is_asked_for = !options.artifacts.is_empty() || by_pattern.is_some();
        let approach = Approach::to(&wanted.artifact.name, wanted.download, is_asked_for);
        let Some(project) = self.destination.receiver() else { return self.show(wanted, approach, by_pattern) };

        let about = format!("{} of run {}", wanted.artifact.name, note.run);
        let mut contents = match Contents::fetch(forge, wanted.download, approach, &wanted.name.steady, limits) {
            Ok(Some(contents)) => contents,
            Ok(None) => {
                let fate = self.too_large(wanted);
                return Ok(if approach == Approach::PassOver { Fate::NoReport } else { fate });
            }
            Err(error) => return self.after_error(error, wanted, &about),
        };
        self.tally.failures_in_a_row = 0;
        let discovery = &mut contents.discovery;
        let faults: Vec<_> = discovery.passed_over.iter().filter(|file| file.cause != Cause::OtherFile).collect();
        faults.iter().for_each(|file| note!("passed over {} of run {}: {}", file.name, note.run, file.reason));
        if discovery.reports.is_empty() {
            if faults.iter().any(|file| file.cause == Cause::Unreadable) {
                self.tally.unreadable += 1;
                return Ok(Fate::Unknown);
            }
            if wanted.download.is_junit && faults.is_empty() {
                return Ok(self.withheld(OLD_GITLAB));
            }
            self.tally.without_reports += 1;
            note.without_reports.push(wanted.artifact.id);
            self.destination.save(note)?;
            return Ok(Fate::NoReport);
        }
        for found in &mut discovery.reports {
            self.naming.put(found, wanted.name, wanted.place, &options.patterns, self.label);
        }
        tell_repeats_apart(&mut discovery.reports);
        if !note.is_pulled {
            // CI may have sent the run during the download.
            if self.destination.has_uploaded(note)? {
                return Ok(Fate::Postponed);
            }
            note.is_pulled = true;
            self.destination.save(note)?;
        }
        let refused = send_reports(project, discovery, wanted.has_failed)?;
        self.tally.artifacts += 1;
        self.tally.reports += discovery.reports.len() - refused;
        if refused > 0 {
            self.tally.failed += 1;
            return Ok(Fate::Refused);
        }
        note.with_reports.push(wanted.artifact.id);
        self.destination.save(note)?;
        Ok(Fate::Reports)
    }

    fn show(&mut self, wanted: &Wanted, approach: Approach, by_pattern: Option<Reading>) -> Result<Fate> {
        let Wanted { artifact, download, name, place, .. } = wanted;
        let heading = format!("{} ({})", artifact.name, ByteSize(download.bytes));
        if approach == Approach::PassOver {
            self.tally.large += 1;
            let run = place.run.as_deref().unwrap_or_default();
            print(&inert(&format!("{heading}: run {run}, passed over as large")))?;
            return Ok(Fate::NoReport);
        }
        let Reading { lane, shard, rank } =
            by_pattern.unwrap_or_else(|| Reading::of_artifact(name, self.label, &Lane::default()));
        let mut query = UploadQuery { label: vec![lane.to_string()], rank, ..UploadQuery::clone(place) };
        query.shard = query.shard.or(shard);
        query.job.get_or_insert_with(|| name.job());
        print(&inert(&format!("{heading}: {}", describe(&query))))?;
        self.tally.artifacts += 1;
        self.tally.bytes += download.bytes;
        Ok(Fate::Unknown)
    }

    fn too_large(&mut self, wanted: &Wanted) -> Fate {
        let name = &wanted.name.steady;
        let size = ByteSize(wanted.download.bytes);
        if self.naming.is_first_warning(name) {
            note!("passed over {name}, which is large ({size}); if it holds reports, name it with --artifact");
        }
        self.tally.large += 1;
        Fate::Unknown
    }

    fn withheld(&mut self, cause: &str) -> Fate {
        if self.tally.withheld == 0 {
            note!("warning: {cause}");
        }
        self.tally.withheld += 1;
        Fate::Refused
    }

    /// One bad artifact does not stop the others. A wrong token, or a forge that is away, does.
    fn after_error(&mut self, error: anyhow::Error, wanted: &Wanted, about: &str) -> Result<Fate> {
        let forge = &self.puller.forge;
        let is_gitlab = forge.address.kind == ForgeKind::GitLab;
        let stop = |error: anyhow::Error| Err(error.context(format!("cannot download {about}")));
        match error.downcast_ref() {
            Some(ForgeError::TooLarge { .. }) => Ok(self.too_large(wanted)),
            Some(ForgeError::Limited { .. } | ForgeError::Refused { status: 401, .. }) => stop(error),
            Some(ForgeError::Refused { status: 403 | 404, .. }) if !is_gitlab && !forge.has_token() => stop(error),
            Some(ForgeError::Refused { status: 404, .. }) if wanted.download.is_junit => Ok(self.withheld(OLD_GITLAB)),
            Some(ForgeError::Refused { status: 404 | 410, .. }) => {
                self.tally.expired += 1;
                Ok(Fate::Unknown)
            }
            // A job may keep its artifacts from some roles.
            Some(ForgeError::Refused { status: 403, .. }) if is_gitlab => Ok(self.withheld(&error.to_string())),
            Some(_) => {
                self.tally.failures_in_a_row += 1;
                if self.tally.failures_in_a_row == MAX_FAILURES_IN_A_ROW {
                    return stop(error);
                }
                note!("warning: cannot download {about}, which the next pull tries again: {error}");
                self.tally.failed += 1;
                Ok(Fate::Postponed)
            }
            None if is_of_this_machine(&error) => stop(error),
            None => {
                note!("passed over {about}: {error:#}");
                self.tally.unreadable += 1;
                Ok(Fate::Unknown)
            }
        }
    }
}

/// As when the folder for temporary files is full.
fn is_of_this_machine(error: &anyhow::Error) -> bool {
    error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>()).any(|cause| cause.raw_os_error().is_some())
}
