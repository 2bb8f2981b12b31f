//! A step's decisions, in words.

use passlens_ir::{GlobalId, InstId};
use passlens_passes as passes;
use passlens_passes::{Event, Explanation, Status, Subject};
use passlens_views::why::{Check, Decision, Outcome, Request, Response, Verdict};
use passlens_views::{Item, Place, Problem};

use crate::text::item_of_span;
use crate::{Session, what_if};

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Decisions(query) => Response::Decisions(decisions(session, &query.place)?),
        Request::WhatIf(query) => Response::WhatIf(what_if::search(session, &query.place)?),
    })
}

pub(crate) fn explain(
    session: &Session,
    step: usize,
    function: GlobalId,
    decision: &passes::Decision,
) -> Explanation {
    decision.reason.explain(&session.modules()[step], session.body_for_reasons(step, function))
}

pub(crate) fn explanations(
    session: &Session,
    step: usize,
    function: GlobalId,
) -> impl Iterator<Item = (&passes::Decision, Explanation)> {
    session
        .decisions(step, function)
        .map(move |(decision, _)| (decision, explain(session, step, function, decision)))
}

pub(crate) fn decisions(session: &Session, place: &Place) -> Result<Vec<Decision>, Problem> {
    let function = session.function_at(place)?;
    if session.decisions(place.step, function).next().is_none() {
        return Ok(Vec::new());
    }
    let (module, func) = (&session.modules()[place.step], session.body_for_reasons(place.step, function));
    let printer = session.printer_for_reasons(place.step, function);
    let check = |check: &passes::Check| Check {
        outcome: outcome(check.status),
        claim: printer.prose(&check.claim),
        evidence: printer.prose(&check.evidence),
    };
    let describe = |(index, (decision, events)): (usize, (&passes::Decision, &[Event]))| {
        let explanation = explain(session, place.step, function, decision);
        Decision {
            index,
            subject: subject(decision.subject),
            touched: touched(events).map(|inst| Item::Inst(inst.as_u32())).collect(),
            verdict: verdict(explanation.ruling),
            headline: printer.prose(&explanation.headline),
            checks: explanation.checks.iter().map(check).collect(),
            blockers: explanation.blockers.iter().filter_map(|span| item_of_span(module, span)).collect(),
            forcible: explanation.forcible,
            has_remedies: !explanation.remedies.is_empty(),
            routine: explanation.routine,
            line: if let Subject::Inst(inst) = decision.subject {
                module.source_line(&func[inst])
            } else {
                None
            },
        }
    };
    Ok(session.decisions(place.step, function).enumerate().map(describe).collect())
}

/// The instructions that `events` add, move or remove. One whose operand changed is only a bystander.
pub(crate) fn touched(events: &[Event]) -> impl Iterator<Item = InstId> {
    events.iter().filter_map(|event| match *event {
        Event::Added(inst) | Event::Cloned { to: inst, .. } | Event::Moved(inst) | Event::Erased(inst) => {
            Some(inst)
        }
        Event::Merged { inst, .. } | Event::Replaced { inst, .. } => Some(inst),
        Event::Changed(_) => None,
    })
}

pub(crate) fn subject(subject: Subject) -> Item {
    match subject {
        Subject::Inst(inst) => Item::Inst(inst.as_u32()),
        Subject::Block(block) => Item::Block(block.as_u32()),
        Subject::Function(function) => Item::Global(function.as_u32()),
    }
}

pub(crate) fn verdict(verdict: passes::Ruling) -> Verdict {
    match verdict {
        passes::Ruling::Done => Verdict::Done,
        passes::Ruling::Forced => Verdict::Forced,
        passes::Ruling::Illegal => Verdict::Illegal,
        passes::Ruling::NotProven => Verdict::NotProven,
        passes::Ruling::NotWorthIt => Verdict::NotWorthIt,
        passes::Ruling::OutOfBudget => Verdict::OutOfBudget,
    }
}

fn outcome(status: Status) -> Outcome {
    match status {
        Status::Held => Outcome::Held,
        Status::Failed => Outcome::Failed,
        Status::NotChecked => Outcome::NotChecked,
    }
}
