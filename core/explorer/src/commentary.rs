//! What Why says of a step that LLVM made: its remarks, and the second opinion of our pass of that name.

use passlens_analysis::Loops;
use passlens_ir::metadata::FieldValue;
use passlens_ir::{Function, InstId};
use passlens_log::Remark;
use passlens_views::listing::Change;
use passlens_views::why::{Check, Decision, Ruling};
use passlens_views::{Item, Prose, Side, Span};

use crate::timeline::{Logged, Run};
use crate::{Session, Snapshot, Step, why};

pub(crate) fn decisions(session: &Session, step: &Step, logged: &Logged) -> Vec<Decision> {
    let remarks = logged.remarks.iter().map(|remark| quote(step, remark));
    let all = remarks.chain(opinions(session, step, &logged.unit).unwrap_or_default());
    all.enumerate().map(|(index, decision)| Decision { index, ..decision }).collect()
}

fn is_taken_away(change: Change) -> bool {
    matches!(change, Change::Moved | Change::Removed)
}

/// A remark is put on an instruction only if no other could be meant.
fn subject_of(step: &Step, remark: &Remark) -> Option<InstId> {
    let Snapshot { module, func, .. } = &step[Side::Before];
    let is_there = |&inst: &InstId| {
        let has = |key, wanted: Option<u32>| {
            let value = func[inst].location.and_then(|location| module.md_field(location, key));
            wanted.filter(|&it| it > 0).is_none_or(|wanted| value == Some(&FieldValue::Number(wanted.into())))
        };
        has("line", remark.line) && has("column", remark.column)
    };
    let is_named = |&inst: &InstId| remark.text.split(' ').any(|word| word == func[inst].op.mnemonic());
    let is_about_a_move = ["hoisting ", "sinking "].iter().any(|start| remark.text.starts_with(start));
    let fits = |&inst: &InstId| !is_about_a_move || is_taken_away(step.changes.of_inst(inst));
    let only =
        |mut insts: &mut dyn Iterator<Item = InstId>| (&mut insts).next().filter(|_| insts.next().is_none());
    let here = || func.all_insts().filter(is_there).filter(fits);
    only(&mut here().filter(is_named))
        .or_else(|| only(&mut here()).filter(|_| remark.line.is_some_and(|line| line > 0)))
}

fn quote(step: &Step, remark: &Remark) -> Decision {
    let (Snapshot { module, func, .. }, inst) = (&step[Side::Before], subject_of(step, remark));
    let place = remark.line.filter(|&line| line > 0 && inst.is_none()).map(|line| format!(" (line {line})"));
    Decision {
        index: 0,
        subject: inst.map_or(Item::Global(func.id().as_u32()), |inst| Item::Inst(inst.as_u32())),
        instruction: inst.map(|inst| step[Side::Before].printer(false).inst(inst)),
        touched: Vec::new(),
        ruling: Ruling::Remark,
        headline: Prose(vec![Span::Text(remark.text.clone() + &place.unwrap_or_default())]),
        checks: Vec::new(),
        blockers: Vec::new(),
        force: None,
        has_remedies: false,
        routine: false,
        source: inst.and_then(|inst| module.source_origin(&func[inst])).map(why::source_line),
        filing: None,
    }
}

/// What our pass decides about the same function, wherever it refuses or LLVM does not follow it.
fn opinions(session: &Session, step: &Step, unit: &str) -> Option<Vec<Decision>> {
    let (before, pipeline) = (&step[Side::Before], session.pipeline.aside(&step.name).ok()?);
    let ours = pipeline
        .last_step_of(Run::start(&pipeline, before.module.clone(), vec![step.function()]), step.function())?;
    // A loop pass of LLVM's works on one loop at a time. Of the others, this step says nothing.
    let header = unit.strip_prefix("loop ").and_then(|rest| rest.split(" in function ").next());
    let (loops, printer) = (before.facts().get::<Loops>(), before.printer(false));
    let is_in_unit = |inst: InstId| {
        let own = loops.innermost(before.func.block_of(inst)).map(|id| printer.block(loops.header(id)));
        header.is_none_or(|header| own.is_some_and(|own| own[1..] == *header.trim_start_matches('%')))
    };
    let opinion = |decision: Decision| {
        let inst = before.inst(decision.subject).filter(|_| !decision.routine)?;
        let (theirs, we_act) = (step.changes.of_inst(inst), is_taken_away(ours.changes.of_inst(inst)));
        let lead = match (theirs, we_act, decision.ruling.is_refusal()) {
            (Change::Moved, false, true) => "LLVM moved this; we refuse, because ",
            (Change::Removed, false, true) => "LLVM removed this; we refuse, because ",
            (Change::Same | Change::Changed, true, false) if is_in_unit(inst) => {
                "LLVM left this; in our pass "
            }
            (Change::Same | Change::Changed, false, true) if is_in_unit(inst) => {
                "LLVM left this, and so do we: "
            }
            _ => return None,
        };
        Some(as_opinion(decision, lead, &before.func))
    };
    Some(why::of_own_step(&ours, &|_| None).into_iter().filter_map(opinion).collect())
}

/// Only what was there before the step has the same ids in our run and in LLVM's.
fn as_opinion(decision: Decision, lead: &str, before: &Function) -> Decision {
    let is_shared = |item: &Item| match *item {
        Item::Inst(id) => (id as usize) < before.inst_capacity(),
        Item::Block(id) => (id as usize) < before.block_capacity(),
        _ => true,
    };
    let shared = |Prose(spans)| {
        let span = |span| match span {
            Span::Mention(name, item) if !is_shared(&item) => Span::Code(name),
            other => other,
        };
        Prose(spans.into_iter().map(span).collect())
    };
    let check =
        |check: Check| Check { claim: shared(check.claim), evidence: shared(check.evidence), ..check };
    Decision {
        ruling: Ruling::Opinion,
        headline: shared(Prose([Span::Text(lead.into())].into_iter().chain(decision.headline.0).collect())),
        checks: decision.checks.into_iter().map(check).collect(),
        blockers: decision.blockers.into_iter().filter(is_shared).collect(),
        touched: Vec::new(),
        has_remedies: false,
        ..decision
    }
}
