//! Reads one `<testcase>` element into a row.

use testledger_model::{Outcome, TestId};

use super::Reader;
use super::runner::{self, Runner, Traits};
use crate::Details;
use crate::message::{self, Message};
use crate::parsed::Row;
use crate::text::{self, Clip};
use crate::time::{BadSeconds, parse_seconds};
use crate::xml::{Node, Stop, Tag, unescape};

const UNNAMED: &str = "(unnamed)";
const DISABLED: &str = "disabled";
const MAX_PROPERTIES: usize = 256;
const MAX_PROPERTY_BYTES: usize = 4096;
/// In one report. Each takes about 60 bytes of memory.
const MAX_METRICS: usize = 1_000_000;
const MAX_METRIC_NAME_BYTES: usize = 128;
/// Of a `message` attribute, and of the body that may have to stand in for it.
const MAX_VERDICT_BYTES: usize = 16 * 1024;
/// Which of several cases of one name is wanted shows only at the end. This much of their details waits until then.
const MAX_WAITING_BYTES: usize = 64 << 20;

/// What the children of the case being read have said.
#[derive(Default)]
pub(super) struct Case {
    /// Of the worst `<error>`, `<failure>` or `<skipped>`, whose message and body follow.
    outcome: Option<Outcome>,
    message: String,
    body: String,
    kind: String,
    is_disabled: bool,
    /// The bodies of them all.
    text: Clip,
    pub stdout: Clip,
    stderr: Clip,
    scratch: Clip,
    properties: Vec<(String, String)>,
    retries: Vec<String>,
    buffer: Vec<u8>,
}

impl Case {
    pub fn clear(&mut self) {
        self.outcome = None;
        self.is_disabled = false;
        [&mut self.message, &mut self.body, &mut self.kind].into_iter().for_each(String::clear);
        [&mut self.text, &mut self.stdout, &mut self.stderr].into_iter().for_each(Clip::clear);
        self.properties.clear();
        self.retries.clear();
    }

    fn details(&self) -> Details {
        Details {
            text: self.text.to_trimmed(),
            stdout: self.stdout.to_trimmed(),
            stderr: self.stderr.to_trimmed(),
            properties: self.properties.clone(),
            retries: self.retries.clone(),
            cut: [&self.text, &self.stdout, &self.stderr].into_iter().any(Clip::is_cut),
            ..Details::default()
        }
    }

    fn skip_reason<'a>(&'a self, stdout: &'a str, runner: Option<Runner>) -> Message<'a> {
        let in_message = match runner {
            // pytest's message is the reason as it was given, whatever it looks like.
            Some(Runner::Pytest) => Message::plain(&self.message).as_reason(),
            _ => message::skip_reason(&self.message),
        };
        let found = in_message.or(|| message::skip_reason(&self.body));
        if !found.text.is_empty() || runner == Some(Runner::Pytest) {
            return found;
        }
        let is_reason = |name: &str| ["skip", "fixme", "skipped", "skip_reason", "reason"].contains(&name);
        let property = self.properties.iter().find(|(name, value)| is_reason(name) && !value.is_empty());
        found
            .or(|| Message::plain(property.map_or("", |(_, value)| value)))
            .or(|| Message::plain(if self.is_disabled { DISABLED } else { "" }))
            .or(|| message::skip_reason_in_output(stdout, message::is_token(&self.message)))
    }

    fn headline<'a>(
        &'a self,
        stdout: &'a str,
        finding: Option<&'a str>,
        name: &str,
        runner: Option<Runner>,
    ) -> Message<'a> {
        let found = message::headline(&self.message, name);
        if !found.text.is_empty() {
            return found;
        }
        found
            .or(|| message::headline_in_body(&self.body, name))
            .or(|| {
                if runner == Some(Runner::CTest) {
                    message::headline_in_output(stdout, finding)
                } else {
                    Message::default()
                }
            })
            .or(|| Message::plain(if self.message.is_empty() { &self.kind } else { &self.message }))
    }
}

/// Running totals over a report's cases.
#[derive(Default)]
pub(super) struct Tallies {
    ambiguous_times: Option<(u64, String)>,
    unreadable_times: Option<(u64, String)>,
    metrics: usize,
    has_dropped_properties: bool,
    waiting_bytes: usize,
    /// Filled only when details are wanted.
    seen: foldhash::HashSet<TestId>,
}

impl Tallies {
    fn seconds(&mut self, text: &str) -> Option<f64> {
        let tally = match parse_seconds(text) {
            Ok(seconds) => return Some(seconds),
            Err(_) if text.trim().is_empty() => return None,
            Err(BadSeconds::Ambiguous) => &mut self.ambiguous_times,
            Err(BadSeconds::Unreadable) => &mut self.unreadable_times,
        };
        tally.get_or_insert_with(|| (0, text::head(text, 40).into())).0 += 1;
        None
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let times = [
            (&self.ambiguous_times, "its comma may mark thousands or decimals"),
            (&self.unreadable_times, "it is no number of seconds"),
        ];
        let times = times.into_iter().filter_map(|(tally, why)| {
            tally
                .as_ref()
                .map(|(count, first)| format!("the time {first:?} is taken as unknown, since {why} ({count} in all)"))
        });
        times.chain(self.has_dropped_properties.then(|| {
            format!("properties past {MAX_PROPERTIES} a case, or {MAX_METRICS} numeric ones a report, were left out")
        }))
    }
}

impl Reader<'_> {
    pub(super) fn read_case(&mut self, tag: &Tag) -> Result<(), Stop> {
        let (mut row, mut traits) = self.open_case(tag);
        let mut buffer = std::mem::take(&mut self.case.buffer);
        // Cases may stand within a case. They follow it, and what it says after the first of them is its own row's too.
        let mut outer = Vec::new();
        loop {
            match self.xml.next(&mut buffer, &mut |_| ())? {
                Some(Node::Open(child)) if child.name() == "testcase" => {
                    outer.push((row, traits, std::mem::take(&mut self.case)));
                    (row, traits) = self.open_case(&child);
                }
                Some(Node::Open(child)) => self.read_child(&child)?,
                Some(Node::Close | Node::End) => {
                    self.finish_case(&mut row, &mut traits);
                    self.collector.parsed.summary.cases += 1;
                    self.collector.parsed.summary.seconds += row.seconds().unwrap_or_default();
                    self.collector.push(row)?;
                    self.traits.push(traits);
                    let Some(resumed) = outer.pop() else { break };
                    (row, traits, self.case) = resumed;
                }
                None => {}
            }
        }
        self.case.buffer = buffer;
        Ok(())
    }

    fn open_case(&mut self, tag: &Tag) -> (Row, Traits) {
        self.case.clear();
        let [mut name, mut classname, mut class, mut file, mut time, mut status, mut result] = [""; 7];
        for (key, value) in tag.attributes() {
            match key {
                "name" => name = value,
                "classname" => classname = value,
                "class" => class = value,
                "file" => file = value,
                "time" => time = value,
                "status" => status = value,
                "result" => result = value,
                _ => {}
            }
        }
        let outcome = runner::outcome_of_status(status).max(runner::outcome_of_status(result));
        let mut row = Row::new(TestId(0), outcome.unwrap_or(Outcome::Passed));
        row.raw_seconds = self.tallies.seconds(time).unwrap_or(f64::NAN);
        row.file = self.collector.parsed.strings.share(&text::name(file));

        let mut traits = Traits::of(&self.suite());
        if matches!(result, "completed" | "suppressed") || status == "run" && result == "skipped" {
            traits.runner = Some(Runner::GoogleTest);
        } else if matches!(status, "run" | "fail" | "notrun" | "disabled")
            && name == classname
            && traits.runner.is_none()
        {
            traits.runner = Some(Runner::CTest);
        } else if !traits.project.is_empty() {
            traits.runner = traits.runner.or(Some(Runner::Playwright));
        }
        let (class, name) = (text::name(if classname.is_empty() { class } else { classname }), text::name(name));
        self.case.is_disabled = status == "disabled" || result == "suppressed";
        if traits.runner == Some(Runner::GoogleTest) {
            self.case.is_disabled |= status == "notrun";
            self.name_row(&mut row, &runner::without_disabled(&class), &runner::without_disabled(&name));
        } else {
            self.name_row(&mut row, &class, &name);
        }
        (row, traits)
    }

    /// A missing class is the suite, and a missing name is the class.
    pub(super) fn name_row(&mut self, row: &mut Row, class: &str, name: &str) {
        let suite = self.suite();
        let parsed = &mut self.collector.parsed;
        let previous =
            parsed.rows.last().map(|row| row.class).filter(|&previous| parsed.strings.get(previous) == class);
        row.class = if class.is_empty() { suite.name } else { previous.unwrap_or_else(|| parsed.strings.share(class)) };
        row.name = match name {
            "" if row.class.is_empty() => parsed.strings.share(UNNAMED),
            _ if name.is_empty() || name == class => row.class,
            _ => parsed.strings.push(name),
        };
        row.suite = suite.name;
        if row.file.is_empty() {
            row.file = suite.file;
        }
        row.test = TestId::of(parsed.strings.get(row.class), parsed.strings.get(row.name), "");
    }

    fn read_child(&mut self, tag: &Tag) -> Result<(), Stop> {
        let row = Some(self.collector.parsed.rows.len());
        match tag.name() {
            "error" => self.read_verdict(tag, Outcome::Errored),
            "failure" => self.read_verdict(tag, Outcome::Failed),
            "skipped" if tag.attribute("type") == "pytest.xfail" => self.read_verdict(tag, Outcome::Xfailed),
            "skipped" => self.read_verdict(tag, Outcome::Skipped),
            "system-out" => self.output.read(&mut self.xml, &mut self.case.stdout, row),
            "system-err" => self.output.read(&mut self.xml, &mut self.case.stderr, row),
            "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError" => self.read_retry(tag),
            "properties" => self.read_properties(),
            "property" => self.read_property(tag),
            _ => self.xml.skip_content(),
        }
    }

    pub(super) fn read_verdict(&mut self, tag: &Tag, outcome: Outcome) -> Result<(), Stop> {
        let case = &mut self.case;
        case.scratch.clear();
        self.output.read(&mut self.xml, &mut case.scratch, Some(self.collector.parsed.rows.len()))?;
        let (message, body) = (tag.attribute("message"), case.scratch.text());
        let message = text::clean(&message);
        case.text.start_paragraph();
        case.text.push(if body.trim().is_empty() { &message } else { &body });
        if Some(outcome) > case.outcome {
            case.outcome = Some(outcome);
            text::head(message.trim(), MAX_VERDICT_BYTES).clone_into(&mut case.message);
            text::head(body.trim(), MAX_VERDICT_BYTES).clone_into(&mut case.body);
            text::head(&tag.attribute("type"), MAX_VERDICT_BYTES).clone_into(&mut case.kind);
        }
        Ok(())
    }

    fn read_retry(&mut self, tag: &Tag) -> Result<(), Stop> {
        let case = &mut self.case;
        case.scratch.clear();
        self.output.read(&mut self.xml, &mut case.scratch, Some(self.collector.parsed.rows.len()))?;
        if case.retries.len() < usize::from(u8::MAX) {
            let parts = [text::clean(&tag.attribute("message")).trim().into(), case.scratch.to_trimmed()];
            let said = parts.join("\n");
            let said = if said.trim().is_empty() { tag.attribute("type") } else { said.trim().into() };
            case.retries.push(text::head(&said, MAX_VERDICT_BYTES).into());
        }
        Ok(())
    }

    fn read_properties(&mut self) -> Result<(), Stop> {
        let mut buffer = Vec::new();
        loop {
            match self.xml.next(&mut buffer, &mut |_| ())? {
                Some(Node::Open(tag)) => self.read_property(&tag)?,
                Some(Node::Close | Node::End) => return Ok(()),
                None => {}
            }
        }
    }

    fn read_property(&mut self, tag: &Tag) -> Result<(), Stop> {
        let case = &mut self.case;
        case.scratch.clear();
        self.output.read(&mut self.xml, &mut case.scratch, Some(self.collector.parsed.rows.len()))?;
        if case.properties.len() == MAX_PROPERTIES {
            self.tallies.has_dropped_properties = true;
            return Ok(());
        }
        let (mut name, mut value) = ("", case.scratch.text());
        for (key, raw) in tag.attributes() {
            match key {
                "name" => name = raw,
                "value" if !raw.is_empty() => value = unescape(raw),
                _ => {}
            }
        }
        let value = text::clean(text::head(value.trim(), MAX_PROPERTY_BYTES));
        case.properties.push((text::name(name).into(), value.into()));
        Ok(())
    }

    pub(super) fn finish_case(&mut self, row: &mut Row, traits: &mut Traits) {
        let case = &self.case;
        if case.kind.starts_with("pytest.") {
            traits.runner = Some(Runner::Pytest);
            self.suites.iter_mut().for_each(|suite| suite.runner = traits.runner);
        }
        self.runner = self.runner.or(traits.runner);
        row.outcome = case.outcome.unwrap_or(row.outcome);
        row.retries = case.retries.len() as u8;
        let stdout = if traits.runner == Some(Runner::CTest) || row.outcome == Outcome::Skipped {
            case.stdout.text()
        } else {
            "".into()
        };
        traits.ran_googletest = stdout.contains("[ RUN      ]");
        traits.is_teardown_error =
            case.message.starts_with("failed on teardown") || case.message == "test teardown failure";

        let name = self.collector.parsed.strings.get(row.name);
        let finding = self.output.scanner.headline_of(self.collector.parsed.rows.len());
        let message = match row.outcome {
            Outcome::Skipped if traits.runner == Some(Runner::CTest) && runner::could_not_start(&case.message) => {
                row.outcome = Outcome::Errored;
                Message::plain(if stdout.trim().is_empty() { &case.message } else { &stdout })
            }
            Outcome::Skipped | Outcome::Xfailed => case.skip_reason(&stdout, traits.runner),
            Outcome::Failed | Outcome::Errored => case.headline(&stdout, finding.as_deref(), name, traits.runner),
            Outcome::Passed => {
                case.retries.last().map(|said| message::headline_in_body(said, name)).unwrap_or_default()
            }
        };
        self.collector.set_message(row, message);
        self.keep_metrics(row);
        if self.collector.wants_any() {
            self.keep_details(row, traits);
        }
    }

    fn keep_metrics(&mut self, row: &mut Row) {
        for (name, value) in &self.case.properties {
            self.output.shows_xdist |= name == "worker_id" && value.starts_with("gw");
            let Some(number) = value.parse().ok().filter(|number: &f64| number.is_finite()) else { continue };
            if self.tallies.metrics == MAX_METRICS {
                self.tallies.has_dropped_properties = true;
            } else if (1..=MAX_METRIC_NAME_BYTES).contains(&name.len()) {
                self.tallies.metrics += 1;
                let metrics = &mut row.extras.get_or_insert_default().metrics;
                metrics.retain(|(earlier, _)| **earlier != **name);
                metrics.push((name.as_str().into(), number));
            }
        }
        row.extras.iter_mut().for_each(|extras| extras.metrics.shrink_to_fit());
    }

    /// Folding may yet give the row another id, so every id that it could get is tried.
    fn keep_details(&mut self, row: &mut Row, traits: &Traits) {
        let strings = &self.collector.parsed.strings;
        let (class, name) = (strings.get(row.class), strings.get(row.name));
        let variants =
            [traits.project, row.file, row.suite].map(|variant| TestId::of(class, name, strings.get(variant)));
        let split = runner::split_googletest_name(name).map(|(suite, case)| TestId::of(&suite, &case, ""));
        let is_wanted = [row.test].into_iter().chain(variants).chain(split).any(|test| self.collector.wants(test));
        let is_repeat = !self.tallies.seen.insert(row.test);
        if is_wanted || is_repeat && self.tallies.waiting_bytes < MAX_WAITING_BYTES {
            let details = self.case.details();
            if !is_wanted {
                let properties = details.properties.iter().flat_map(|(name, value)| [name, value]);
                let texts = [&details.text, &details.stdout, &details.stderr].into_iter().chain(&details.retries);
                self.tallies.waiting_bytes +=
                    size_of::<Details>() + texts.chain(properties).map(String::len).sum::<usize>();
            }
            row.keep_details(details);
        }
    }
}
