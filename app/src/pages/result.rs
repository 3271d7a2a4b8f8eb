//! Everything that a run's reports say of one test in one lane: its text, output, properties and findings.

use testledger_api::{CaseDetail, ResultDetail};
use testledger_model::{Finding, TestId};

use crate::ui::*;

pub fn view(test: TestId, run: &str, lane: &str) -> AnyView {
    let route = address::unscoped(&api::route(&format!("tests/{test}/result")), &[("run", run), ("lane", lane)]);
    loaded(
        move || route.clone(),
        |detail: ResultDetail| match &detail.cases[..] {
            [] => empty("The run has no result of this test in this lane."),
            cases => {
                let omitted = format!(
                    "Left out: {}, none with a worse outcome.",
                    words::plural(detail.omitted as u64, "more report")
                );
                group("result", cases.iter().map(case).chain((detail.omitted > 0).then(|| muted(&omitted))).collect())
            }
        },
    )
}

fn case(case: &CaseDetail) -> AnyView {
    let mut about = vec![outcome_label(case.outcome), lane_chip(&case.lane), plain(&words::seconds(case.seconds))];
    about.extend(case.phases.map(|phases| {
        let [setup, call, teardown] = [phases.setup, phases.call, phases.teardown].map(words::seconds);
        muted(&format!("set-up {setup}, call {call}, teardown {teardown}"))
    }));
    about.extend((case.attempt > 1).then(|| badge(Tone::Plain, &format!("attempt {}", case.attempt))));
    about.extend(case.rank.map(|rank| badge(Tone::Plain, &format!("rank {rank}"))));
    about.extend((case.retries > 0).then(|| badge(Tone::Warning, &format!("try {}", u32::from(case.retries) + 1))));
    about.extend(case.unexpected_pass.then(|| badge(Tone::Warning, "passed unexpectedly")));
    about.extend(case.location.as_ref().map(|location| span("mono muted", location)));
    about.push(download_link(&api::route(&format!("reports/{}/original", case.report)), "", &case.report_name));

    let mut parts = vec![group("row", about)];
    let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    let (message, text) = (given(&case.message), given(&case.text));
    parts.extend(message.as_ref().map(|message| span("message whole", message)));
    let text = text.filter(|text| Some(text.trim()) != message.as_deref());
    parts.extend(text.as_deref().map(code));
    // CTest gives a failure no text, and its output is then all there is to read.
    let is_open = case.outcome.is_failure() && text.is_none() && case.findings.is_empty();
    let retries = Some(case.retry_messages.join("\n\n"));
    for (title, text) in
        [("Earlier tries", &retries), ("Standard output", &case.stdout), ("Standard error", &case.stderr)]
    {
        parts.extend(given(text).map(|text| disclosure(plain(title), is_open, move || code(&text))));
    }
    parts.extend(case.findings.iter().map(finding));
    if !case.properties.is_empty() {
        parts.push(facts(
            case.properties.iter().map(|property| (&*property.name, span("mono", &property.value))).collect(),
        ));
    }
    group("lines", parts)
}

fn finding(finding: &Finding) -> AnyView {
    let frames = finding.stack.iter().map(|frame| {
        format!("{}  {}", frame.function.as_deref().unwrap_or("?"), frame.location.as_deref().unwrap_or_default())
    });
    let stack = frames.collect::<Vec<_>>().join("\n");
    let summary = group("row tight", vec![badge(Tone::Bad, finding.tool.as_str()), span("message", &finding.message)]);
    disclosure(summary, false, move || code(&stack))
}
