//! Listing projects, their settings, and undoing uploads that were a mistake.

use std::sync::Arc;

use testledger_api::{Compaction, LaneChange, Page, ProjectEntry, RunDeletion};
use testledger_model::{ProjectSlug, ReportId};
use testledger_store::Project;
use testledger_views as views;

use crate::access::{self, tokens};
use crate::app::App;
use crate::http::api::{ApiError, ApiResult, Caller, Id, Json, Need, Query, Routes, whole_page};

pub fn routes() -> Routes {
    Routes::new()
        .get("/api/v1/projects", "The projects that the caller may read", list)
        .needs(Need::Nothing)
        .document("settings", "The project's settings", views::settings, views::save_settings)
        .post("compact", "Merge the project's Parquet files now", |project: Arc<Project>| {
            Ok(Json(Compaction { merges: project.compact_fully()? }))
        })
        .delete("", "Delete the project with its history, settings and tokens", delete_project)
        .delete("run", "Delete a run", delete_run)
        .delete("reports/{report}", "Delete one report", delete_report)
        .put("reports/{report}/lane", "Move a report to another lane", move_report)
}

fn list(app: App, caller: Caller) -> ApiResult<Page<ProjectEntry>> {
    let mut entries = views::projects(app.ledger())?;
    entries.retain(|entry| entry.public || caller.has(Need::Read, Some(&entry.project)));
    if entries.is_empty() {
        // A stranger is asked to sign in, and not told that there is nothing.
        caller.scope().ok_or_else(|| access::no_token(Need::Read))?;
    }
    Ok(whole_page(entries))
}

fn delete_project(app: App, slug: ProjectSlug, _exists: Arc<Project>) -> ApiResult<()> {
    // First, so that no crash leaves tokens for a later project of this name.
    tokens::revoke_for(app.store(), &slug)?;
    app.store().delete_project(&slug)?;
    tracing::info!(project = %slug, "deleted the project");
    Ok(())
}

fn delete_run(project: Arc<Project>, Query(RunDeletion { run: key }): Query<RunDeletion>) -> ApiResult<()> {
    let snapshot = project.snapshot();
    let missing = || ApiError::not_found(format!("there is no run {key:?}; the list of runs gives their keys"));
    let reports: Vec<_> = snapshot.run(&key).ok_or_else(missing)?.reports.iter().map(|report| report.id).collect();
    project.delete_reports(&reports)?;
    tracing::info!(project = %project.slug(), run = key, "deleted a run");
    Ok(())
}

fn delete_report(project: Arc<Project>, Id(id): Id<i64>) -> ApiResult<()> {
    project.delete_reports(&[stored(&project, id)?])?;
    tracing::info!(project = %project.slug(), report = id, "deleted a report");
    Ok(())
}

fn move_report(project: Arc<Project>, Id(id): Id<i64>, Json(LaneChange { lane }): Json<LaneChange>) -> ApiResult<()> {
    project.move_report(stored(&project, id)?, lane)?;
    Ok(())
}

fn stored(project: &Project, id: i64) -> ApiResult<ReportId> {
    let missing = || ApiError::not_found(format!("there is no report {id}; the list of uploads gives their ids"));
    project.snapshot().report(ReportId(id)).map(|report| report.id).ok_or_else(missing)
}
