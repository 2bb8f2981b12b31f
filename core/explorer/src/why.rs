//! A step's decisions, in words.

mod filing;

use passlens_ir::{Function, GlobalId, InstId, Module, Threads};
use passlens_passes as passes;
use passlens_passes::{Event, Status, Subject};
use passlens_views::bookmark::Reference;
use passlens_views::overview::Maker;
use passlens_views::run::ForcedMove;
use passlens_views::why::{Check, Decision, Outcome, Request, Response, Ruling, SourceLine, WhatIf};
use passlens_views::{Item, Place, Problem, Side};

use crate::text::item_of_span;
use crate::timeline::{Record, Run};
use crate::what_if::{Allowance, Findings};
use crate::{Printer, Session, Step, commentary, what_if};

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Decisions(query) => {
            let mut found = decisions(session, &query.place)?;
            filing::file(&*session.step(&query.place.whole_step())?, &mut found);
            Response::Decisions(found)
        }
        Request::WhatIf(query) => Response::WhatIf(what_if::offers(session, &query.place)?),
    })
}

pub(crate) fn decisions(session: &Session, place: &Place) -> Result<Vec<Decision>, Problem> {
    let step = session.step(&place.clone().whole_step())?;
    if let Some(logged) = step.logged.as_ref().filter(|_| crate::IS_WHOLE) {
        return Ok(commentary::decisions(session, &step, logged));
    }
    let force = |inst: InstId| {
        let made = step.record.forced.iter().find(|(_, forced)| *forced == inst);
        made.map(|(forced, _)| forced.clone()).or_else(|| {
            let (label, line) = (step.label.clone(), step.lines().name(subject(inst.into()))?);
            Some(ForcedMove {
                function: place.function.clone(),
                step: Reference::Text(label),
                inst: Reference::Text(line),
            })
        })
    };
    Ok(of_own_step(&step, &force))
}

pub(crate) fn of_own_step(step: &Step, force: &dyn Fn(InstId) -> Option<ForcedMove>) -> Vec<Decision> {
    let (before, after) = (&step[Side::Before], &step[Side::After]);
    describe(&after.module, &before.func, &after.func, &step.record, true, force)
}

/// Runs the pipeline on the whole module, and gives `visit` each function's decisions at each step as they are
/// made, on any thread. It keeps none of them, nor the input. The routine ones come only with `all`.
pub fn for_every_function(
    session: Session,
    all: bool,
    visit: impl Fn(GlobalId, &str, Place, Vec<Decision>) + Sync,
) -> Result<(), Problem> {
    let threads = threads_for(&session);
    let (module, pipeline) = session.into_parts();
    let names = pipeline.names();
    Ok(Run::of_everything(module).record_all(
        &pipeline,
        threads,
        &|step, module, before, after, record| {
            let decisions = describe(module, before, after, &record, all, &|_| None);
            visit(before.id(), names[step - 1], Place::new(module.name_of(before.id()), step), decisions);
        },
    )?)
}

/// As [`for_every_function`], for one function, and with what-ifs if they are asked for. Gives the number of
/// refusals whose what-ifs were not all tried.
pub fn for_one_function(
    session: &Session,
    name: &str,
    all: bool,
    with_what_ifs: bool,
    mut visit: impl FnMut(&str, Place, Vec<Decision>, Vec<WhatIf>),
) -> Result<usize, Problem> {
    let (pipeline, module) = (&session.pipeline, session.module());
    if session.maker() != Maker::Passlens {
        for step in 1..=session.timeline(name)?.last_step() {
            let place = Place::new(name, step);
            let found = decisions(session, &place)?.into_iter().filter(|it| all || !it.routine);
            visit(session.step(&place)?.name.as_str(), place, found.collect(), Vec::new());
        }
        return Ok(0);
    }
    let function = session.defined(name)?;
    let threads = if with_what_ifs { threads_for(session) } else { Threads::One };
    let run = Run::start(pipeline, module.clone(), vec![function]);
    let input = run.snapshot(function).expect("it is defined");
    let mut steps = pipeline.steps(run, input);
    // A what-if optimizes the callees anew, so this run must be done with them first.
    let early: Vec<_> = steps.by_ref().take(pipeline.last_module_step()).collect();
    let (allowance, mut unfinished) = (Allowance::for_module(module), 0);
    for (index, step) in (1..).zip(early.into_iter().chain(steps)) {
        let (step, place) = (step?, Place::new(name, index));
        let found = match with_what_ifs {
            true => what_if::search(session, &step, &place, &allowance, threads),
            false => Findings::default(),
        };
        let (before, after) = (&step[Side::Before], &step[Side::After]);
        let decisions = describe(&after.module, &before.func, &after.func, &step.record, all, &|_| None);
        visit(&step.name, place, decisions, found.offers);
        unfinished += found.unfinished.len();
    }
    Ok(unfinished)
}

fn threads_for(session: &Session) -> Threads {
    let threads = Threads::for_text_of(session.input().ir.len());
    if threads == Threads::All {
        session.module().metadata.stop_numbering();
    }
    threads
}

fn describe(
    module: &Module,
    before: &Function,
    after: &Function,
    record: &Record,
    with_routine: bool,
    force: &dyn Fn(InstId) -> Option<ForcedMove>,
) -> Vec<Decision> {
    let printer = Printer::new(module, after, false).naming_as(before);
    let check = |check: &passes::Check| Check {
        outcome: outcome(check.status),
        claim: printer.prose(&check.claim),
        evidence: printer.prose(&check.evidence),
    };
    let describe = |(index, decision): (usize, &passes::Decision)| {
        let is_plainly_routine = decision.reason.is_plainly_routine(after);
        if is_plainly_routine && !with_routine {
            return None;
        }
        let mut explanation = decision.reason.explain(module, after);
        debug_assert!(explanation.routine || !is_plainly_routine);
        explanation.routine |= decision.edit_number.is_some() && record.is_scaffolding(decision);
        if explanation.routine && !with_routine {
            return None;
        }
        let inst = if let Subject::Inst(inst) = decision.subject { Some(inst) } else { None };
        Some(Decision {
            index,
            subject: subject(decision.subject),
            instruction: inst.map(|inst| printer.inst_as_it_was(inst)),
            touched: touched(record.events_of(decision)).map(|inst| Item::Inst(inst.as_u32())).collect(),
            ruling: ruling(explanation.ruling),
            headline: printer.prose(&explanation.headline),
            checks: explanation.checks.iter().map(check).collect(),
            blockers: explanation.blockers.iter().filter_map(|span| item_of_span(module, span)).collect(),
            force: inst
                .filter(|_| explanation.forcible || explanation.ruling == passes::Ruling::Forced)
                .and_then(force),
            has_remedies: !explanation.remedies.is_empty(),
            routine: explanation.routine,
            source: inst.and_then(|inst| module.source_origin(&after[inst])).map(source_line),
            filing: None,
        })
    };
    record.decisions.iter().enumerate().filter_map(describe).collect()
}

/// The instructions that `events` add, move or remove. One whose operand changed is only a bystander.
pub(crate) fn touched(events: &[Event]) -> impl Iterator<Item = InstId> {
    events.iter().filter_map(|event| match *event {
        Event::Added(inst) | Event::Cloned { to: inst, .. } | Event::Moved(inst) | Event::Erased(inst) => {
            Some(inst)
        }
        Event::Inlined { to: inst, .. } | Event::Merged { inst, .. } | Event::Replaced { inst, .. } => {
            Some(inst)
        }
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

pub(crate) fn ruling(ruling: passes::Ruling) -> Ruling {
    match ruling {
        passes::Ruling::Done => Ruling::Done,
        passes::Ruling::Forced => Ruling::Forced,
        passes::Ruling::Illegal => Ruling::Illegal,
        passes::Ruling::NotProven => Ruling::NotProven,
        passes::Ruling::NotWorthIt => Ruling::NotWorthIt,
        passes::Ruling::OutOfBudget => Ruling::OutOfBudget,
    }
}

pub(crate) fn source_line(
    passlens_ir::SourceLine { file, line, is_in_main_file }: passlens_ir::SourceLine,
) -> SourceLine {
    SourceLine { file, line, is_in_main_file }
}

fn outcome(status: Status) -> Outcome {
    match status {
        Status::Held => Outcome::Held,
        Status::Failed => Outcome::Failed,
        Status::NotChecked => Outcome::NotChecked,
    }
}
