//! The note on a test, a reason or a finding, and a test's quarantine, with the forms that change them.

use testledger_api::{NoteRequest, Page, QuarantineItem, QuarantineRequest, QuarantineState, Subject, TriageNote};
use testledger_model::{InvalidText, TestId};

use super::quarantine::{release_button, state_badge, where_held};
use crate::shell::{if_admin, lanes};
use crate::ui::*;

/// Gives what a table's row shows of a subject's triage. Made once for a page, so that it fetches once.
#[derive(Clone, Copy)]
pub struct TriageMarks {
    notes: Memo<Vec<TriageNote>>,
    quarantine: Memo<Vec<QuarantineItem>>,
}

impl TriageMarks {
    pub fn fetch() -> Self {
        let all = |list: &'static str| Answer::to(move || address::unscoped(&api::route(list), &[("limit", "1000")]));
        let (notes, quarantine) = (all("notes"), all("quarantine"));
        Self {
            notes: Memo::new(move |_| notes.value::<Page<_>>().map(|page| page.items).unwrap_or_default()),
            quarantine: Memo::new(move |_| quarantine.value::<Page<_>>().map(|page| page.items).unwrap_or_default()),
        }
    }

    pub fn of(self, subject: Subject) -> AnyView {
        live(move || {
            let held = self.held(&subject).filter(|item| item.state != QuarantineState::Expired);
            let marks: Vec<_> = held
                .map(|_| badge(Tone::Info, "quarantined"))
                .into_iter()
                .chain(self.note(&subject).as_ref().map(note_text))
                .collect();
            if marks.is_empty() { nothing() } else { group("row triage-marks", marks) }
        })
    }

    fn note(self, subject: &Subject) -> Option<TriageNote> {
        self.notes.read().iter().find(|note| note.subject == *subject).cloned()
    }

    fn held(self, subject: &Subject) -> Option<QuarantineItem> {
        self.quarantine.read().iter().find(|item| Subject::Test(item.quarantine.test.id) == *subject).cloned()
    }
}

pub(super) fn note_text(note: &TriageNote) -> AnyView {
    let issue = note.link.as_deref().map_or_else(nothing, |url| external_link(url, "Issue"));
    group("triage-note", vec![plain(&note.text), issue])
}

/// For the subject's own page.
pub fn triage(subject: Subject) -> AnyView {
    let (marks, test) = (TriageMarks::fetch(), if let Subject::Test(test) = subject { Some(test) } else { None });
    let note = live(move || note_part(&subject, marks.note(&subject)));
    let quarantine = test.map(|test| live(move || quarantine_part(test, marks.held(&Subject::Test(test)))));
    card("Triage", nothing(), group("triage", std::iter::once(note).chain(quarantine).collect()))
}

fn note_part(subject: &Subject, note: Option<TriageNote>) -> AnyView {
    let shown = note.as_ref().map_or_else(|| muted("No note."), note_text);
    let (subject, label) = (subject.clone(), if note.is_some() { "Change the note" } else { "Add a note" });
    let (text, issue) = note.map(|note| (note.text, note.link.unwrap_or_default())).unwrap_or_default();
    let editor = editor(label, move || {
        let subject = subject.clone();
        let request = move |values: &Values| {
            let note =
                NoteRequest { subject: subject.clone(), text: values.text("text"), link: values.optional("link") };
            Ok(Request::put(api::route("notes")).json(&note))
        };
        let hint = "Empty both fields to remove the note.";
        form("Save the note", request)
            .fields(vec![text_area("text", "Note", &text, ""), input_field("url", "link", "Issue", &issue, hint)])
    });
    group("lines triage-notes", vec![shown, editor])
}

fn quarantine_part(test: TestId, item: Option<QuarantineItem>) -> AnyView {
    let mut parts = match &item {
        None => vec![muted("Not quarantined, so its failures fail the gate.")],
        Some(item @ QuarantineItem { quarantine, .. }) => {
            let terms = format!("Quarantined until {} in", words::date(quarantine.expires));
            let head = vec![state_badge(item.state), plain(&terms), where_held(quarantine), release_button(test)];
            vec![group("row", head), span("strong", &quarantine.reason), muted(&item.why)]
        }
    };
    let label = if item.is_some() { "Change the terms" } else { "Quarantine this test" };
    parts.push(editor(label, move || {
        let held = item.as_ref().map(|item| &item.quarantine);
        let expires = held.map(|held| held.expires.date_naive().to_string()).unwrap_or_default();
        let mut fields = vec![
            input_field("text", "reason", "Reason", held.map_or("", |held| &held.reason), ""),
            input_field("date", "expires", "Last day", &expires, "If it is left empty, the quarantine lasts 30 days."),
        ];
        if let lanes @ [_, _, ..] = &lanes()[..] {
            let boxes = lanes.iter().map(|lane| {
                checkbox(
                    "lane",
                    &lane.to_string(),
                    &words::lane(lane),
                    held.is_some_and(|held| held.lanes.contains(lane)),
                )
            });
            fields.extend([muted("Only in these lanes. With none ticked, in all."), group("row", boxes.collect())]);
        }
        form("Quarantine", move |values| quarantine_request(test, values)).fields(fields)
    }));
    group("lines triage-quarantine", parts)
}

fn quarantine_request(test: TestId, values: &Values) -> Result<Request, String> {
    let lanes = values
        .all("lane")
        .iter()
        .map(|lane| lane.parse())
        .collect::<Result<_, InvalidText>>()
        .map_err(|error| error.0)?;
    let terms =
        QuarantineRequest { lanes, reason: values.text("reason"), expires: values.optional("expires"), since: None };
    Ok(Request::put(api::route(&format!("quarantine/{test}"))).json(&terms))
}

/// A form that is folded away, and only for admins.
fn editor(label: &'static str, form: impl Fn() -> AnyView + Clone + Send + Sync + 'static) -> AnyView {
    if_admin(move || disclosure(plain(label), false, form.clone()))
}
