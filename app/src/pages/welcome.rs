//! What an empty server or project shows, and the drop zone that takes reports.

use leptos::ev::{DragEvent, Event};
use leptos::task::spawn_local;
use testledger_api::Receipt;
use testledger_model::ProjectSlug;
use web_sys::{FileList, FormData, HtmlInputElement};

use crate::ui::*;

const EXAMPLE_PROJECT: &str = "my-project";

pub fn view() -> AnyView {
    let about = muted("Send a JUnit XML report from any test runner. The first upload creates the project.");
    group("page welcome", vec![heading(nothing(), "No reports yet", about), first_upload()])
}

pub fn first_upload() -> AnyView {
    let open = address::project();
    let name = RwSignal::new(if open.is_empty() { EXAMPLE_PROJECT.into() } else { open.clone() });
    let naming = view! {
        <label class="field">
            <span class="label">"Project"</span>
            <input name="project" value=name.get_untracked() on:input=move |event| name.set(event_target_value(&event)) />
        </label>
    };
    // Only a valid name reaches the commands, so that pasting them is safe.
    let ways = live(move || match name.read().trim().parse::<ProjectSlug>() {
        Ok(project) => untrack(|| ways_to_upload(project)),
        Err(invalid) => notice(Tone::Bad, plain(&invalid.0)),
    });
    group("stack", vec![if open.is_empty() { naming.into_any() } else { nothing() }, ways])
}

fn ways_to_upload(project: ProjectSlug) -> AnyView {
    let base = address::base();
    let commands = vec![
        muted("In a CI job, this finds the run, commit and branch by itself:"),
        code(&format!("testledger upload junit.xml --url {} --project {project}", base.trim_end_matches('/'))),
        muted("Or, with nothing installed:"),
        code(&format!("curl --data-binary @junit.xml {base}api/v1/projects/{project}/reports")),
    ];
    group("stack", vec![card("From the command line", nothing(), group("padded lines", commands)), drop_zone(project)])
}

/// Uploads the files that are dropped on it or chosen through it, as one run, and says what became of each.
pub fn drop_zone(project: ProjectSlug) -> AnyView {
    let (answer, waiting, is_over) =
        (RwSignal::new(None::<Result<Receipt, String>>), RwSignal::new(0), RwSignal::new(false));
    let project = StoredValue::new(project);
    let upload = move |files: Option<FileList>| {
        let (Some(files), Ok(form)) = (files.filter(|files| files.length() > 0), FormData::new()) else { return };
        let count = files.length();
        (0..count).filter_map(|index| files.get(index)).for_each(|file| _ = form.append_with_blob("file", &file));
        let request = Request::post(format!("projects/{}/reports", project.get_value())).multipart(form);
        *waiting.write() += count;
        spawn_local(async move {
            let receipt =
                request.send().await.map_err(|failure| failure.detail).and_then(|text| api::parse::<Receipt>(&text));
            // A refresh replaces an empty project's page, and with it the reason why a file was not stored.
            if receipt.as_ref().is_ok_and(|receipt| receipt.passed_over.is_empty()) {
                api::refresh();
            }
            answer.try_set(Some(receipt));
            waiting.try_update(|waiting| *waiting -= count);
        });
    };
    let dropped = move |event: DragEvent| {
        event.prevent_default();
        is_over.set(false);
        upload(event.data_transfer().and_then(|transfer| transfer.files()));
    };
    let hovering = move |event: DragEvent| {
        event.prevent_default();
        is_over.set(true);
    };
    let chosen = move |event: Event| {
        let input = event_target::<HtmlInputElement>(&event);
        upload(input.files());
        input.set_value("");
    };
    let prompt = move || match waiting.get() {
        0 => "Drop reports here, or choose files".into(),
        files => format!("Uploading {}…", words::plural(files.into(), "file")),
    };
    let zone = view! {
        <label class="drop" class:over=move || is_over.get() aria-busy=move || (waiting.get() > 0).then_some("true")
            on:dragover=hovering on:dragleave=move |_| is_over.set(false) on:drop=dropped>
            <input type="file" multiple on:change=chosen />
            <b>{prompt}</b>
            <span class="muted">"JUnit XML, sanitizer output and pytest logs, plain or as gzip, zip or tar.gz"</span>
        </label>
    };
    let said = live(move || match &*answer.read() {
        None => nothing(),
        Some(Ok(stored)) => receipt(&project.read_value(), stored),
        Some(Err(cause)) => notice(Tone::Bad, plain(cause)),
    });
    group("lines", vec![zone.into_any(), said])
}

fn receipt(project: &ProjectSlug, receipt: &Receipt) -> AnyView {
    let stored = receipt.reports.iter().map(|report| {
        let state = if report.duplicate { "was already stored" } else { "is stored" };
        let truncated = super::runs::caveats(report.truncated, 0);
        group("row", vec![span("strong", &report.name), plain(state), tally(&report.counts), truncated])
    });
    let passed_over = receipt
        .passed_over
        .iter()
        .map(|file| group("row", vec![span("strong", &file.name), span("warn", &file.reason)]));
    let run = link(address::unscoped(&format!("projects/{project}/run"), &[("run", &receipt.run)]), "Open the run");
    notice(
        Tone::Good.when(receipt.passed_over.is_empty()),
        group("lines", stored.chain(passed_over).chain([run]).collect()),
    )
}
