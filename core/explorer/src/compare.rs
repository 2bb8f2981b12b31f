//! Finds where two pipelines part ways on one function. `timeline` sets any two of their steps side by side.

use passlens_ir::print::FunctionPrinter;
use passlens_views::compare::{CompareQuery, Comparison, Request, Response};
use passlens_views::{Pair, Problem, Side};

use crate::{Session, Snapshot, Timeline};

pub(crate) fn answer(session: &Session, Request::Compare(query): Request) -> Result<Response, Problem> {
    let CompareQuery { function, passes } = query;
    let rival = session.rival(&function, &passes)?;
    let timelines = Pair { before: session.timeline(&function)?, after: rival.timeline(&function)? };
    let states = Pair::from_fn(|side| states(&timelines[side]));
    Ok(Response::Compare(Comparison {
        steps: timelines.after.summaries(&rival),
        first_difference: first_difference(&states),
        last_steps: Pair::from_fn(|side| timelines[side].last_step()),
        same_result: states.before.last().map(|state| &state.1) == states.after.last().map(|state| &state.1),
    }))
}

/// A text that two versions share if they are the same code, however they came about.
pub(crate) fn plain_text(Snapshot { module, func, .. }: &Snapshot) -> String {
    let text = FunctionPrinter::numbering_afresh(module, func).brief(true).function();
    // The order in which predecessors are listed means nothing.
    text.lines().flat_map(|line| [line.split("; preds = ").next().unwrap_or(line), "\n"]).collect()
}

/// The function's text after each step that changes it, from the input on.
fn states(timeline: &Timeline) -> Vec<(usize, String)> {
    let mut states: Vec<_> =
        timeline.steps.iter().map(|step| plain_text(&step[Side::After])).enumerate().collect();
    states.dedup_by(|later, earlier| later.1 == earlier.1);
    states
}

fn first_difference(states: &Pair<Vec<(usize, String)>>) -> Option<Pair<usize>> {
    let shared = states.before.iter().zip(&states.after).take_while(|(one, other)| one.1 == other.1).count();
    // A pipeline that has made all its changes is shown at its last.
    let steps = Pair::from_fn(|side| states[side][shared.min(states[side].len() - 1)].0);
    (shared < states.before.len().max(states.after.len())).then_some(steps)
}
