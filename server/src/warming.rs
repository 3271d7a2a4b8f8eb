//! The background work that keeps pages instant: after a start, and after each burst of uploads.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use testledger_model::ProjectSlug;
use testledger_store::Project;
use tokio_util::sync::CancellationToken;

use crate::app::App;

/// A project is warmed once it has not changed for this long, so an import is not slowed.
const PAUSE: Duration = Duration::from_millis(500);
/// It then rests this many times as long as that took, so that steady uploads do not keep the cores busy with it.
const REST_FACTOR: u32 = 3;
const FIRST_SWEEP: Duration = Duration::from_secs(300);
const SWEEP_INTERVAL: Duration = Duration::from_secs(3600);

#[derive(Default)]
struct Progress {
    /// A count of the project's changes.
    seen: u64,
    /// A revision of the project's snapshot.
    warmed: u64,
    rests_until: Option<Instant>,
}

pub async fn run(app: App, stopping: CancellationToken) {
    let mut known: HashMap<ProjectSlug, Progress> = HashMap::new();
    let mut next_sweep = Instant::now() + FIRST_SWEEP;
    while stopping.run_until_cancelled(tokio::time::sleep(PAUSE)).await.is_some() {
        let sweeps = Instant::now() >= next_sweep;
        if sweeps {
            next_sweep = Instant::now() + SWEEP_INTERVAL;
        }
        for project in app.store().projects().into_iter().filter(|project| project.loading().is_none()) {
            let changes = project.changes();
            let progress = known.entry(project.slug().clone()).or_default();
            let has_settled = std::mem::replace(&mut progress.seen, changes) == changes;
            let has_rested = progress.rests_until.is_none_or(|until| until <= Instant::now());
            // Trino is shared with others, and gets no query that nobody asked for.
            let may_warm = has_settled && has_rested && app.config().storage.engine.is_none();
            if may_warm
                && let revision = project.snapshot().revision()
                && progress.warmed != revision
            {
                progress.warmed = revision;
                let began = Instant::now();
                stopping.run_until_cancelled(warm(app.clone(), project.clone())).await;
                progress.rests_until = Some(Instant::now() + began.elapsed() * REST_FACTOR);
            }
            if sweeps {
                stopping.run_until_cancelled(tokio::task::spawn_blocking(move || project.forget_unused_sheets())).await;
            }
        }
    }
}

/// Whoever opens the page meets the same error, and is told of it.
async fn warm(app: App, project: Arc<Project>) {
    let slug = project.slug().clone();
    let warmed = tokio::task::spawn_blocking(move || testledger_views::warm(app.ledger(), project.slug())).await;
    if let Ok(Err(error)) = warmed {
        tracing::debug!(project = %slug, %error, "the front page was not warmed");
    }
}
