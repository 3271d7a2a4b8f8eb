//! Verdicts on tests that failed, each from the same reading of their streaks.

mod broken;
mod flaky;
mod groups;
mod order;
mod outages;
mod record;
mod resolved;
mod strips;

use testledger_api::{BrokenTest, FlakyTest, OrderDependentTest, ResolvedTest};

use crate::Evidence;
use crate::evidence::by_name;
use crate::suite::Departures;
pub use groups::{failure_groups, grouped_tests};
pub use order::order_note;
pub use outages::outages;
use record::Record;
pub use strips::strips;

/// Each list is in the order of what matters most. Strips are left empty: see [`strips`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FailureVerdicts {
    pub flaky: Vec<FlakyTest>,
    pub broken: Vec<BrokenTest>,
    /// They end on failures that are too few to call them broken.
    pub failing: Vec<BrokenTest>,
    pub resolved: Vec<ResolvedTest>,
    pub order_dependent: Vec<OrderDependentTest>,
}

pub fn failure_verdicts(evidence: &Evidence<'_>) -> FailureVerdicts {
    let live_lanes = evidence.live_lanes();
    let departures = Departures::of(evidence);
    let mut verdicts = FailureVerdicts::default();
    for record in Record::all(evidence, &live_lanes) {
        let ending = broken::judge(evidence, &record);
        let broken = ending.as_ref().filter(|ending| ending.is_confirmed).map(|ending| &ending.item);
        let flaky = flaky::judge(evidence, &record);
        verdicts.resolved.extend(resolved::judge(&record, &departures, flaky.is_some(), broken.is_some()));
        // A flaky test that then breaks must not be excused as flaky.
        let is_superseded =
            |flaky: &FlakyTest| broken.is_some_and(|broken| flaky.lanes.iter().all(|lane| broken.lanes.contains(lane)));
        verdicts.flaky.extend(flaky.filter(|flaky| record.is_current && !is_superseded(flaky)));
        verdicts.order_dependent.extend(order::judge(evidence, &record));
        if let Some(ending) = ending {
            if ending.is_confirmed { &mut verdicts.broken } else { &mut verdicts.failing }.push(ending.item);
        }
    }

    let FailureVerdicts { flaky, broken, failing, resolved, order_dependent } = &mut verdicts;
    flaky.sort_by(|one, other| {
        let by_cost = other.seconds_lost.total_cmp(&one.seconds_lost).then(other.flakes.cmp(&one.flakes));
        by_cost.then(by_name(&one.test).cmp(&by_name(&other.test)))
    });
    for list in [broken, failing] {
        // A test that never passed is old news beside one that a commit broke.
        let recency = |item: &BrokenTest| (item.last_good.is_some(), item.first_bad.time);
        list.sort_by(|one, other| (recency(other), by_name(&one.test)).cmp(&(recency(one), by_name(&other.test))));
    }
    resolved.sort_by(|one, other| (other.ended.time, by_name(&one.test)).cmp(&(one.ended.time, by_name(&other.test))));
    order_dependent
        .sort_by(|one, other| (other.failures, by_name(&one.test)).cmp(&(one.failures, by_name(&other.test))));
    verdicts
}

/// Says so when no lane has runs enough to show a pattern or a breakage.
pub fn failures_note(evidence: &Evidence<'_>) -> Option<String> {
    /// Fail, pass, fail, pass, fail.
    const MIN_RUNS: usize = 5;
    let runs = evidence.longest_history();
    (runs < MIN_RUNS).then(|| {
        format!(
            "There is too little history to judge: {} so far. Retries and reruns show at once, a breakage takes {} \
             failures in a row, and a flaky pattern about {MIN_RUNS} runs.",
            crate::wording::counted(runs, "run"),
            broken::MIN_STREAK
        )
    })
}
