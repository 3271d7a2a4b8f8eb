//! An administrator's ways to undo an upload, for the pages that show it.

use testledger_api::LaneChange;
use testledger_model::{InvalidText, Lane, ReportId};

use crate::shell;
use crate::ui::*;

/// Moves the report to another lane, or deletes it.
pub fn report_correction(id: ReportId, lane: &Lane) -> AnyView {
    let lane = lane.to_string();
    shell::if_admin(move || {
        let lane = lane.clone();
        disclosure(muted("Edit"), false, move || {
            let moving = move |values: &Values| {
                let lane = values.text("lane").parse().map_err(|InvalidText(objection)| objection)?;
                Ok(Request::put(api::route(&format!("reports/{id}/lane"))).json(&LaneChange { lane }))
            };
            let field = input_field("text", "lane", "Lane", &lane, &format!("Of report {id}, as KEY=VALUE,KEY=VALUE."));
            let deleting = form("Delete report", move |_| Ok(Request::delete(api::route(&format!("reports/{id}")))));
            let deleting = deleting.confirm("Delete this report and its results for good?").button();
            group("stack", vec![form("Move", moving).fields(vec![field]), deleting])
        })
    })
}

pub fn run_deletion(run: &str) -> AnyView {
    let run = run.to_owned();
    shell::if_admin(move || {
        let route = address::unscoped(&api::route("run"), &[("run", &run)]);
        form("Delete run", move |_| Ok(Request::delete(route.clone())))
            .confirm(&format!("Delete the run {run} and all its reports for good?"))
            .then(|_| address::go(&address::link("runs", &[])))
            .button()
    })
}
