//! The background work on the store: retention and compaction.

use std::time::Duration;

use chrono::{TimeDelta, Utc};
use testledger_store::Project;
use testledger_views::Result;
use tokio_util::sync::CancellationToken;

use crate::app::App;

/// A pass with nothing to do reads no file.
const PAUSE: Duration = Duration::from_secs(2);
/// So that a full disk is not tried, and logged, every two seconds.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(60);

pub async fn run(app: App, stopping: CancellationToken) {
    let mut pause = PAUSE;
    while stopping.run_until_cancelled(tokio::time::sleep(pause)).await.is_some() {
        pause = PAUSE;
        for project in app.store().projects().into_iter().take_while(|_| !stopping.is_cancelled()) {
            let slug = project.slug().clone();
            let tended = tokio::task::spawn_blocking(move || expire(&project).and(Ok(project.compact()?))).await;
            if let Err(error) = tended.map_err(anyhow::Error::from).and_then(|tended| Ok(tended?))
                && app.store().project(&slug).is_some()
            {
                tracing::error!(project = %slug, %error, "upkeep failed");
                app.metrics().upkeep_failures.inc();
                pause = PAUSE_AFTER_FAILURE;
            }
        }
    }
}

fn expire(project: &Project) -> Result<()> {
    let days = testledger_views::settings(project)?.retention_days;
    let Some(cutoff) = days.and_then(|days| Utc::now().checked_sub_signed(TimeDelta::days(days.into()))) else {
        return Ok(());
    };
    let snapshot = project.snapshot();
    // One report with a wrong clock dates its run, and must not take the run's other reports with it.
    let expired = snapshot.runs().iter().take_while(|run| run.time < cutoff);
    let expired = expired.filter(|run| run.reports.iter().all(|report| report.placement.time < cutoff));
    let reports: Vec<_> = expired.flat_map(|run| &run.reports).map(|report| report.id).collect();
    if !reports.is_empty() {
        project.delete_reports(&reports)?;
        tracing::info!(project = %project.slug(), reports = reports.len(), "deleted reports past their retention");
    }
    Ok(())
}
