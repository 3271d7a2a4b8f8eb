//! The weekly review, triage, owners, webhooks and the badge.

use std::collections::HashSet;
use std::sync::Arc;

use testledger_api::{
    ExportQuery, Filter, NoteRequest, OwnersFile, OwnersView, QuarantineExport, QuarantineRequest, ReviewFormat,
    ReviewQuery, Webhooks,
};
use testledger_model::{Lane, ProjectSlug, TestId};
use testledger_render::review as render;
use testledger_store::Project;
use testledger_views::{Scope, review as views};

use crate::app::App;
use crate::http::api::{ApiError, ApiResult, Download, Id, Json, Need, Query, Routes, whole_page};
use crate::notify;

pub fn routes() -> Routes {
    Routes::new()
        .get("review", "The review of a week, as a Review in JSON or in another format", review)
        .list("notes", "Notes on tests, skip reasons and findings", views::notes)
        .put("notes", "Set or remove a note", |scope: Scope, Json(note): Json<NoteRequest>| {
            Ok(views::set_note(&scope, note)?)
        })
        .list("quarantine", "Quarantined tests, and how they have done since", views::quarantine)
        .put(
            "quarantine/{test}",
            "Quarantine a test",
            |scope: Scope, Id(test): Id<TestId>, Json(terms): Json<QuarantineRequest>| {
                Ok(Json(views::set_quarantine(&scope, test, terms)?))
            },
        )
        .delete("quarantine/{test}", "Release a test", |scope: Scope, Id(test): Id<TestId>| {
            Ok(views::release(&scope, test)?)
        })
        .get("quarantine-export", "A lane's quarantine as a runner's filter", export)
        .needs(Need::Ci)
        .view("owners", "The CODEOWNERS file, and each owner's number of tests", views::owners)
        .put("owners", "Replace the CODEOWNERS file", set_owners)
        .get("badge.svg", "A badge with the latest results of the project or of some lanes", badge)
        .get("webhooks", "The webhooks", |project: Arc<Project>| Ok(Json(notify::webhooks(&project)?)))
        .needs(Need::Admin)
        .put("webhooks", "Replace the webhooks", |app: App, project: Arc<Project>, Json(webhooks): Json<Webhooks>| {
            notify::set_webhooks(&app, &project, webhooks)?;
            Ok(Json(notify::webhooks(&project)?))
        })
        .post("webhooks/test", "Send each webhook a test message", |app: App, project: Arc<Project>| {
            Ok(notify::send_test(&app, &project)?)
        })
        .get("webhooks/deliveries", "The latest messages to webhooks", |project: Arc<Project>| {
            Ok(whole_page(notify::deliveries(&project)?))
        })
        .needs(Need::Admin)
}

fn review(app: App, project: ProjectSlug, Query(query): Query<ReviewQuery>) -> ApiResult<Download> {
    let ReviewQuery { week, owner, tag, branch, label, lane, format } = query;
    let week = week.filter(|week| !week.is_empty()).map(|week| week.parse()).transpose()?;
    let filter = Filter { owner, tag, branch, label, lane, ..Default::default() };
    let review = views::review(&app.ledger().scope(&project, &filter)?, week)?;
    let url = notify::review_url(&app, &project, Some(&review.week), review.owner.as_deref());
    Ok(match format.unwrap_or_default() {
        ReviewFormat::Json => {
            Download::text("application/json", serde_json::to_string(&review).map_err(ApiError::internal)?)
        }
        ReviewFormat::Slack => Download::text("application/json", render::slack(&review, url.as_deref()).to_string()),
        ReviewFormat::Markdown => {
            Download::text("text/markdown; charset=utf-8", render::markdown(&review, url.as_deref()))
        }
        ReviewFormat::Html => Download::text("text/html; charset=utf-8", render::html(&review, url.as_deref())),
    })
}

fn export(project: Arc<Project>, Query(query): Query<ExportQuery>) -> ApiResult<Json<QuarantineExport>> {
    let quarantined = views::quarantined_in(&project, &Lane::from_labels(&query.label)?)?;
    let (tests, ids) = (project.tests()?, quarantined.iter().map(|test| test.id).collect::<HashSet<_>>());
    let others: Vec<_> = tests.iter().filter(|test| !ids.contains(&test.id)).collect();
    Ok(Json(render::export(query.runner, &quarantined, &others)))
}

fn set_owners(app: App, project: Arc<Project>, Json(file): Json<OwnersFile>) -> ApiResult<Json<OwnersView>> {
    views::set_owners(&project, file)?;
    Ok(Json(views::owners(&app.ledger().scope(project.slug(), &Filter::default())?)?))
}

fn badge(scope: Scope) -> ApiResult<Download> {
    let (label, counts, is_complete) = views::latest_status(&scope)?;
    Ok(Download::text("image/svg+xml", render::badge(&label, counts, is_complete)))
}
