//! The list of functions, and the timeline of one of them.

use passlens_ir::{Function, GlobalId, Module};
use passlens_passes::{Ruling, all_passes};
use passlens_views::Problem;
use passlens_views::overview::{FunctionEntry, Overview, PassEntry, Request, Response, Step, Tally};
use rustc_hash::FxHashSet;

use crate::changes::Changes;
use crate::{Session, item_of_value, why};

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Overview(query) => Response::Overview(overview(session, query.function.as_deref())),
        Request::Catalog(_) => Response::Catalog(catalog()),
    })
}

pub(crate) fn catalog() -> Vec<PassEntry> {
    let default = PassEntry { name: "default".into(), summary: "The standard pipeline".into() };
    let passes =
        all_passes().map(|pass| PassEntry { name: pass.name.to_string(), summary: pass.summary.to_string() });
    [default].into_iter().chain(passes).collect()
}

fn overview(session: &Session, wanted: Option<&str>) -> Overview {
    let input = &session.modules()[0];
    let steps = 0..session.modules().len();
    let is_changed =
        |function| steps.clone().any(|step| session.reports(step, function).iter().any(|it| it.changed));
    let defined: Vec<GlobalId> = input.functions().map(|func| func.id()).collect();
    let chosen =
        wanted.and_then(|name| input.find_global(name)).filter(|function| defined.contains(function));
    let chosen =
        chosen.or_else(|| defined.iter().copied().find(|&it| is_changed(it))).or(defined.first().copied());
    let entry = |&function: &GlobalId| FunctionEntry {
        name: input.name_of(function).into(),
        changed: is_changed(function),
    };
    Overview {
        functions: defined.iter().map(entry).collect(),
        function: chosen.map(|function| input.name_of(function).into()),
        steps: self::steps(session, chosen),
        passes: session.pass_names().join(","),
        skipped_optnone: session.skipped().collect::<FxHashSet<_>>().len(),
        halt: session.halt.clone(),
    }
}

pub(crate) fn steps(session: &Session, function: Option<GlobalId>) -> Vec<Step> {
    (0..session.modules().len()).map(|index| step(session, index, function)).collect()
}

fn step(session: &Session, index: usize, function: Option<GlobalId>) -> Step {
    let mut step = Step { name: session.step_name(index).into(), ..Step::default() };
    let (Some(function), 1..) = (function, index) else { return step };
    let (before, after) = (&session.modules()[index - 1], &session.modules()[index]);
    let reports = session.reports(index, function);
    step.changed = reports.iter().any(|report| report.changed);
    if let (Some(old), Some(new)) = (before.body(function), after.body(function)) {
        let lineage = reports.iter().flat_map(|report| &report.lineage);
        let tally = if step.changed {
            Changes::new(old.clone(), new.clone(), lineage).tally()
        } else {
            Tally::default()
        };
        let headers =
            usize::from(before[function] != after[function]) + changed_callees(before, after, new).len();
        step.tally = Tally { changed: tally.changed + headers, ..tally };
        step.changed |= headers > 0;
    }
    for (_, explanation) in why::explanations(session, index, function) {
        step.forced |= explanation.ruling == Ruling::Forced;
        step.refused += usize::from(why::verdict(explanation.ruling).is_refusal() && !explanation.routine);
    }
    step
}

/// The other functions that `func` names and whose attributes differ between the modules.
pub(crate) fn changed_callees(before: &Module, after: &Module, func: &Function) -> Vec<GlobalId> {
    let known = before.globals().map(|(global, _)| global);
    let mut changed: Vec<GlobalId> =
        known.filter(|&it| it != func.id() && before[it].attrs != after[it].attrs).collect();
    if !changed.is_empty() {
        let operands = func.all_insts().flat_map(|inst| func.operands(inst));
        let named: FxHashSet<_> = operands.filter_map(|&operand| item_of_value(after, operand)).collect();
        changed.retain(|global| named.contains(&passlens_views::Item::Global(global.as_u32())));
    }
    changed
}
