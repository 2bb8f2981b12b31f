//! The list of functions, and the timeline of one of them.

use passlens_ir::{Flag, Function, GlobalId, Module};
use passlens_passes::{Ruling, all_passes};
use passlens_views::overview::{
    self, Catalog, FunctionEntry, Overview, OverviewQuery, PassEntry, Request, Response,
};
use passlens_views::{Item, Problem, Side, Tab};
use rustc_hash::FxHashSet;

use crate::{Session, Step, Timeline, graphs, item_of_value, why};

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Overview(query) => Response::Overview(overview(session, query)?),
        Request::Catalog(_) => Response::Catalog(catalog()),
    })
}

pub(crate) fn catalog() -> Catalog {
    let default = PassEntry { name: "default".into(), summary: "The standard pipeline".into() };
    let passes =
        all_passes().map(|pass| PassEntry { name: pass.name.to_string(), summary: pass.summary.to_string() });
    let graphs = graphs::KINDS.iter().map(|kind| (Tab::Graph(kind.name.into()), kind.title));
    let tabs =
        [(Tab::Ir, "IR")].into_iter().chain(graphs).chain([(Tab::Run, "Run"), (Tab::Assembly, "Assembly")]);
    Catalog {
        passes: [default].into_iter().chain(passes).collect(),
        tabs: tabs.map(|(tab, title)| (tab, title.into())).collect(),
    }
}

/// The first function that the pipeline changes, or else the first of all.
pub fn first_function(session: &Session) -> Option<String> {
    let defined = || session.module().functions().map(|func| func.id());
    let first =
        defined().find(|function| session.changed_functions().contains(function)).or(defined().next());
    first.map(|function| session.module().name_of(function).into())
}

/// Those that the passes leave alone because they are marked `optnone`.
pub fn skipped_functions(session: &Session) -> Vec<GlobalId> {
    let (module, skips) = (session.module(), session.pipeline.skips_optnone());
    let is_skipped = |&function: &GlobalId| skips && module.attrs_of(function).function.has(Flag::OptNone);
    module.functions().map(|func| func.id()).filter(is_skipped).collect()
}

pub(crate) fn overview(
    session: &Session,
    OverviewQuery { function: wanted }: OverviewQuery,
) -> Result<Overview, Problem> {
    let (input, changed) = (session.module(), session.changed_functions());
    let function = wanted.filter(|name| session.function(name).is_ok()).or_else(|| first_function(session));
    let timeline = function.as_deref().map(|function| session.timeline(function)).transpose()?;
    let entry =
        |id: GlobalId| FunctionEntry { name: input.name_of(id).into(), changed: changed.contains(&id) };
    let idle =
        || (0..=session.last_step()).map(|index| named(session, index, overview::Step::default())).collect();
    Ok(Overview {
        functions: input.functions().map(|func| entry(func.id())).collect(),
        function,
        steps: timeline.as_ref().map_or_else(idle, |timeline| timeline.summaries(session)),
        skipped_optnone: skipped_functions(session).len(),
        halt: timeline.and_then(|timeline| timeline.halt.clone()),
    })
}

fn named(session: &Session, index: usize, step: overview::Step) -> overview::Step {
    overview::Step { name: session.step_name(index).into(), label: session.pipeline.label(index), ..step }
}

impl Timeline {
    pub fn summaries(&self, session: &Session) -> Vec<overview::Step> {
        let counts = self.steps.iter().map(|step| step.summary.get_or_init(|| count(step)).clone());
        counts.enumerate().map(|(index, counts)| named(session, index, counts)).collect()
    }
}

fn count(step: &Step) -> overview::Step {
    let (before, after, function) = (&step[Side::Before], &step[Side::After], step.function());
    let headers = usize::from(before.module[function] != after.module[function])
        + changed_callees(&before.module, &after.module, &after.func).len();
    let mut counts = overview::Step { changed: step.record.changed || headers > 0, ..Default::default() };
    if step.record.changed {
        counts.tally = step.changes.tally();
    }
    counts.tally.changed += headers;
    // Only a forced move can be an edit with another ruling than "done".
    let unsure =
        step.record.decisions.iter().filter(|it| it.edit_number.is_none() || !step.record.forced.is_empty());
    for explanation in unsure.map(|decision| step.explain(decision)) {
        counts.forced |= explanation.ruling == Ruling::Forced;
        counts.refused += usize::from(why::ruling(explanation.ruling).is_refusal() && !explanation.routine);
    }
    counts
}

/// The other functions that `func` names and whose attributes differ between the modules.
pub(crate) fn changed_callees(before: &Module, after: &Module, func: &Function) -> Vec<GlobalId> {
    let known = before.globals().filter(|&(id, global)| after.global_by_name(global.name) == Some(id));
    let mut changed: Vec<GlobalId> = known
        .map(|(id, _)| id)
        .filter(|&it| it != func.id() && before[it].attrs != after[it].attrs)
        .collect();
    if !changed.is_empty() {
        let operands = func.all_insts().flat_map(|inst| func.operands(inst));
        let named: FxHashSet<_> = operands.filter_map(|&operand| item_of_value(after, operand)).collect();
        changed.retain(|global| named.contains(&Item::Global(global.as_u32())));
    }
    changed
}
