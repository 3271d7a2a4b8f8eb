//! Every verdict on one test, each with its sentence of why.

use testledger_api::{Resolution, TestVerdicts};

use crate::pages::{broken, gaps, order_dependent, renames, slowdowns};
use crate::ui::*;

pub fn view(verdicts: &TestVerdicts) -> AnyView {
    let TestVerdicts { flaky, broken, failing, resolved, order_dependent, steps, gap, note } = verdicts;
    let mut said = Vec::new();
    let mut say = |tone, name: &str, why: &str, more: AnyView| {
        said.push(notice(tone, group("verdict", vec![span("strong", name), group("lines", vec![plain(why), more])])));
    };
    for (tone, name, test) in [(Tone::Bad, "Broken", broken), (Tone::Warning, "Failing, unconfirmed", failing)] {
        if let Some(test) = test {
            say(tone, name, &test.why, broken::commits(test));
        }
    }
    if let Some(test) = flaky {
        say(Tone::Warning, "Flaky", &test.why, nothing());
    }
    if let Some(test) = order_dependent {
        say(Tone::Warning, "Order-dependent", &test.why, order_dependent::suspects(&test.suspects));
    }
    if let Some(test) = resolved {
        let (tone, name) =
            if test.kind == Resolution::Fixed { (Tone::Good, "Fixed") } else { (Tone::Warning, "Silenced") };
        say(tone, name, &test.why, nothing());
    }
    for step in steps {
        say(
            if step.ratio > 1.0 { Tone::Warning } else { Tone::Good },
            &slowdowns::change(step.ratio),
            &step.why,
            nothing(),
        );
    }
    if let Some(gap) = gap {
        let successor =
            gap.successor.as_ref().map_or_else(nothing, |new| renames::Joiner::fetch().successor(&gap.test, new));
        say(Tone::Info, gaps::kind_name(gap.kind), &gap.why, successor);
    }
    said.extend(note.as_deref().map(muted));
    group("lines verdicts", said)
}
