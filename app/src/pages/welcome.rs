//! What an empty server or project shows, and the drop zone that takes reports.

use leptos::ev::{DragEvent, Event};
use leptos::task::spawn_local;
use testledger_api::Receipt;
use testledger_model::ProjectSlug;
use web_sys::{FileList, HtmlInputElement};

use crate::ui::*;

const EXAMPLE_PROJECT: &str = "my-project";

/// A file's name, and what the server made of it.
type Sent = (String, Result<Receipt, String>);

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

/// Uploads the files that are dropped on it or chosen through it, and lists what became of each.
pub fn drop_zone(project: ProjectSlug) -> AnyView {
    let (sent, waiting, is_over) = (RwSignal::new(Vec::<Sent>::new()), RwSignal::new(0_usize), RwSignal::new(false));
    let project = StoredValue::new(project);
    let upload = move |files: Option<FileList>| {
        let files: Vec<_> =
            files.iter().flat_map(|files| (0..files.length()).filter_map(|index| files.get(index))).collect();
        *waiting.write() += files.len();
        let reports = format!("projects/{}/reports", project.get_value());
        spawn_local(async move {
            let mut is_all_stored = true;
            for file in files {
                let name = file.name();
                let request = Request::post(address::unscoped(&reports, &[("name", &name)]));
                let answer = request.body("application/octet-stream", file.into()).send().await;
                let receipt = answer.map_err(|failure| failure.detail).and_then(|text| api::parse(&text));
                is_all_stored &= receipt.is_ok();
                sent.try_update(|sent| sent.push((name, receipt)));
                waiting.try_update(|waiting| *waiting -= 1);
            }
            // A refresh replaces an empty project's page, and with it the reason for a refusal.
            is_all_stored.then(api::refresh);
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
        files => format!("Uploading {}…", words::plural(files as u64, "file")),
    };
    let zone = view! {
        <label class="drop" class:over=move || is_over.get() aria-busy=move || (waiting.get() > 0).then_some("true")
            on:dragover=hovering on:dragleave=move |_| is_over.set(false) on:drop=dropped>
            <input type="file" multiple on:change=chosen />
            <b>{prompt}</b>
            <span class="muted">"JUnit XML, sanitizer output and pytest logs, plain or as gzip, zip or tar.gz"</span>
        </label>
    };
    let receipts =
        live(move || group("lines", sent.read().iter().map(|sent| receipt(&project.read_value(), sent)).collect()));
    group("lines", vec![zone.into_any(), receipts])
}

fn receipt(project: &ProjectSlug, (name, answer): &Sent) -> AnyView {
    let receipt = match answer {
        Ok(receipt) => receipt,
        Err(cause) => return notice(Tone::Bad, group("row", vec![span("strong", name), plain(cause)])),
    };
    let counts = receipt.reports.iter().map(|report| report.counts).sum();
    let state = if receipt.reports.iter().all(|report| report.duplicate) { "was already stored" } else { "is stored" };
    let run = address::unscoped(&format!("projects/{project}/run"), &[("run", &receipt.run)]);
    let parts =
        vec![span("strong", name), plain(state), lane_chip(&receipt.lane), tally(&counts), link(run, "Open the run")];
    notice(Tone::Good, group("row", parts))
}
