//! The list of functions, and the timeline of one of them.

mod picker;

use passlens_ir::{Attachments, Function, Global, GlobalId, Module};
use passlens_log::Ending;
use passlens_passes::{Ruling, all_passes};
use passlens_views::overview::{
    self, Catalog, FunctionEntry, Maker, Overview, OverviewQuery, PassEntry, Request, Response,
};
use passlens_views::{Item, Problem, Side, Tab};
use rustc_hash::FxHashSet;

use crate::timeline::target_of;
use crate::{Session, Step, Timeline, graphs, item_of_value, marks, why};

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Overview(query) => Response::Overview(overview(session, query)?),
        Request::Catalog(_) => Response::Catalog(catalog()),
        Request::Names(query) => Response::Names(picker::names(session, query)?),
    })
}

pub(crate) fn catalog() -> Catalog {
    let default = PassEntry { name: "default".into(), summary: "The standard pipeline".into() };
    let passes =
        all_passes().map(|pass| PassEntry { name: pass.name.to_string(), summary: pass.summary.to_string() });
    let graphs = graphs::KINDS.iter().map(|kind| (Tab::Graph(kind.name.into()), kind.title));
    let tabs = [(Tab::Ir, "IR")].into_iter().chain(graphs).chain([
        (Tab::Run, "Run"),
        (Tab::Assembly, "Assembly"),
        (Tab::Dataflow, "Dataflow"),
    ]);
    Catalog {
        passes: [default].into_iter().chain(passes).collect(),
        tabs: tabs.map(|(tab, title)| (tab, title.into())).collect(),
    }
}

pub fn functions(session: &Session) -> Vec<FunctionEntry> {
    let (module, is_pair) = (session.module(), session.maker() == Maker::Pair);
    let entry = |id: GlobalId| {
        let changed =
            if is_pair { target_of(module, id).is_some() } else { session.changed_functions().contains(&id) };
        FunctionEntry { name: module.name_of(id).into(), changed }
    };
    session.log.as_ref().map_or_else(
        || module.functions().map(|func| entry(func.id())).collect(),
        |log| log.functions.clone(),
    )
}

/// The function to show until the user picks one.
pub fn first_function(session: &Session) -> Option<String> {
    picker::first(&functions(session)).map(|function| function.name.clone())
}

pub(crate) fn overview(
    session: &Session,
    OverviewQuery { function: wanted }: OverviewQuery,
) -> Result<Overview, Problem> {
    let function = wanted.filter(|name| session.defines(name)).or_else(|| first_function(session));
    let timeline = function.as_deref().map(|function| session.timeline(function)).transpose()?;
    let ending = session.log.as_ref().and_then(|log| describe(&log.ending));
    let functions = functions(session);
    let mut steps = timeline.iter().flat_map(|timeline| &timeline.steps);
    Ok(Overview {
        names: picker::at_a_glance(&functions, function.as_ref()),
        is_large: steps.any(|step| graphs::is_large(step)),
        functions,
        function,
        steps: timeline.as_ref().map(|timeline| timeline.summaries(session)).unwrap_or_default(),
        skipped_optnone: marks::skipped_functions(session).len(),
        is_all_noinline: marks::is_all_noinline(session),
        maker: session.maker(),
        endings: ending.into_iter().chain(timeline.as_ref().and_then(|it| it.end.clone())).collect(),
        halt: timeline.and_then(|timeline| timeline.halt.clone()),
    })
}

pub(crate) fn describe(ending: &Ending) -> Option<String> {
    let cause = match ending {
        Ending::Complete => return None,
        Ending::CutOff => "The log is cut off.".into(),
        Ending::Unreadable(why) => format!("The rest of the log cannot be read: {why}."),
        Ending::Crash { pass: Some(pass), message } => format!("LLVM crashed in `{pass}`: {message}"),
        Ending::Crash { pass: None, message } => format!("LLVM crashed: {message}"),
    };
    Some(cause + "\nThe steps up to there are shown.")
}

/// Passes that decide by what instructions cost on the target.
const COST_DRIVEN: &str = "loop-vectorize slp-vectorizer vector-combine load-store-vectorizer loop-unroll loop-unroll-full \
    loop-unroll-and-jam loop-reduce loop-idiom indvars simple-loop-unswitch inline simplifycfg aggressive-instcombine \
    speculative-execution div-rem-pairs consthoist partially-inline-libcalls";
const NO_COSTS: &str = "This pass asks for costs, and this build of LLVM has only WebAssembly's cost model. `opt` may decide otherwise.";

impl Timeline {
    pub fn summaries(&self, session: &Session) -> Vec<overview::Step> {
        let is_in_page = session.maker() == Maker::Llvm;
        let summary = |step: &Step| overview::Step {
            name: step.name.clone(),
            label: step.label.clone(),
            remarks: step.logged.as_ref().map_or(0, |logged| logged.remarks.len()),
            unit: step.logged.as_ref().map(|logged| logged.unit.clone()),
            caveat: (is_in_page && COST_DRIVEN.split(' ').any(|pass| pass == step.name))
                .then(|| NO_COSTS.into()),
            ..count(step)
        };
        self.steps.iter().map(|step| step.summary.get_or_init(|| summary(step)).clone()).collect()
    }
}

fn count(step: &Step) -> overview::Step {
    let (before, after, function) = (&step[Side::Before], &step[Side::After], step.function());
    let headers = usize::from(header_differs(&before.module, &after.module, function))
        + changed_callees(&before.module, &after.module, &after.func).len();
    let mut counts = overview::Step {
        changed: step.record.changed || headers > 0 || step.doubt.is_some(),
        ..Default::default()
    };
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

/// Debug information is a new node whenever it is read, and says nothing of what a function does.
pub(crate) fn header_differs(before: &Module, after: &Module, function: GlobalId) -> bool {
    let essence = |module: &Module| Global { metadata: Attachments::NONE, ..module[function].clone() };
    essence(before) != essence(after)
}
