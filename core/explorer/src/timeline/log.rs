//! A log of LLVM's as a source of steps. It may be the user's own, or one that LLVM has just made in the page.

use std::rc::Rc;
use std::sync::Arc;

use passlens_ir::parse::Reading;
use passlens_ir::repair::repair;
use passlens_ir::{Function, GlobalId, Module};
use passlens_log::{Ending, PassRun, Remark, Replay};
use passlens_views::overview::FunctionEntry;
use passlens_views::protocol::Activity;
use passlens_views::{Pair, Problem};
use rustc_hash::FxHashMap;

use super::{Recipe, Record, Reporter, Snapshot, Step, Timeline, matcher};
use crate::text;

const SHORT_LOG_BYTES: usize = 4 << 20;

pub(crate) struct Log {
    text: Rc<str>,
    report: Reporter,
    /// Those that any dump defines, in the order in which they first come.
    pub functions: Vec<FunctionEntry>,
    pub ending: Ending,
    /// Those of a short log, which then need not be read again.
    kept_runs: Option<Vec<PassRun>>,
}

/// What a log says of one run of a pass, besides its two sides.
pub(crate) struct Logged {
    /// Its place among all the runs of the log.
    pub index: usize,
    /// What it ran on, such as `loop %body in function f`.
    pub unit: String,
    pub remarks: Vec<Remark>,
}

impl Log {
    /// Also gives the module that the log starts with.
    pub fn read(text: Rc<str>, report: Reporter) -> Result<(Log, Module), Problem> {
        let mut log = Log { text, report, functions: Vec::new(), ending: Ending::Complete, kept_runs: None };
        let mut kept_runs = (log.text.len() <= SHORT_LOG_BYTES).then(Vec::new);
        let (mut first, mut functions, mut positions) =
            (None, Vec::<FunctionEntry>::new(), FxHashMap::default());
        let mut note = |module: &Module, function: GlobalId, changed: bool| {
            let name = module.name_of(function).into_owned();
            let at = *positions.entry(name.clone()).or_insert(functions.len());
            functions.extend((at == functions.len()).then_some(FunctionEntry { name, changed }));
            functions[at].changed |= changed;
        };
        log.ending = log.replay(&mut |_, run| {
            if first.is_none() {
                run.before.functions().for_each(|func| note(&run.before, func.id(), false));
                first = Some(run.before.clone());
            }
            for (function, changed) in
                run.functions.iter().map(|&it| (it, false)).chain(run.changed.iter().map(|&it| (it, true)))
            {
                run.after.body(function).inspect(|_| note(&run.after, function, changed));
            }
            if let Some(kept) = &mut kept_runs {
                kept.push(run);
            }
        });
        let first = first.map_or_else(|| log.only_dump(), Ok)?;
        first.functions().for_each(|func| note(&first, func.id(), false));
        Ok((Log { functions, kept_runs, ..log }, first))
    }

    pub fn runs(&self) -> Replay<&[u8]> {
        Replay::new(self.text.as_bytes(), None)
    }

    /// Keeps the page from taking long work for a hang.
    pub fn report_progress(&self) {
        (self.report)(Activity::Reading);
    }

    fn replay(&self, visit: &mut dyn FnMut(usize, PassRun)) -> Ending {
        if let Some(runs) = &self.kept_runs {
            runs.iter().cloned().enumerate().for_each(|(index, run)| visit(index, run));
            return self.ending.clone();
        }
        let mut replay = self.runs().keeping_ids();
        for (index, run) in replay.by_ref().enumerate() {
            if !run.changed.is_empty() {
                self.report_progress();
            }
            visit(index, run);
        }
        (self.report)(Activity::Answering);
        replay.ending().clone()
    }

    /// For a log in which no pass has finished.
    fn only_dump(&self) -> Result<Module, Problem> {
        Ok(Reading::new(&repair(self.text.as_bytes(), 0).text)
            .map_err(|error| Problem::new(text::problem(error).message))?
            .module)
    }

    /// A long log is read again for each function, so that only the runs that concern it are kept.
    pub fn timeline(&self, name: &str) -> Result<Timeline, Problem> {
        let mut history = None::<History>;
        self.replay(&mut |index, run| {
            history = history.take().or_else(|| History::start(&run.before, name));
            match &mut history {
                Some(history) => history.add(index, run),
                None => history = History::start(&run.after, name),
            }
        });
        let history = history.or_else(|| History::start(&self.only_dump().ok()?, name));
        let History { function, steps, end, .. } =
            history.ok_or_else(|| Problem::new(format!("The log defines no @{name}.")))?;
        Ok(Timeline { function, steps, halt: None, end })
    }
}

/// One function's timeline in the making.
struct History {
    function: GlobalId,
    steps: Vec<Rc<Step>>,
    /// The body that the last step ends with, as the log has it: with ids of its own.
    logged: Arc<Function>,
    runs: FxHashMap<String, usize>,
    end: Option<String>,
}

impl History {
    fn start(module: &Module, name: &str) -> Option<Self> {
        let function = module.find_global(name)?;
        let input = Snapshot::new(module.clone(), function)?;
        let recipe = Recipe { is_for_llvm: true, ..Recipe::default() };
        let step = Step::new("input", Pair::from_fn(|_| input.clone()), Record::default(), recipe)
            .titled(Pair::default());
        Some(History {
            function,
            steps: vec![step.into()],
            logged: input.func.clone(),
            runs: FxHashMap::default(),
            end: None,
        })
    }

    fn add(&mut self, index: usize, run: PassRun) {
        let (function, last) = (self.function, self.steps[self.steps.len() - 1].sides.after.clone());
        let is_about_it =
            run.functions.is_empty() || run.functions.contains(&function) || run.changed.contains(&function);
        if !is_about_it || self.end.is_some() {
            return;
        }
        let (Some(old), Some(new)) = (run.before.body(function), run.after.body(function).cloned()) else {
            return self.end = Some(format!("`{}` removed this function.", run.name));
        };
        let recipe = Recipe {
            start: self.steps.len() - 1,
            passes: vec![run.name.clone()],
            is_for_llvm: true,
            is_wish: false,
        };
        let doubt = run.lacking.clone().or_else(|| needs_callers(&run, function));
        let is_continued = Arc::ptr_eq(old, &self.logged);
        let mut step = if run.changed.is_empty() && is_continued {
            Step::new(&run.name, Pair::from_fn(|_| last.clone()), Record::default(), recipe)
        } else {
            let before =
                if is_continued { last.within(run.before) } else { matcher::adopt(&last, run.before, None) };
            let mut step = matcher::step(&run.name, before, run.after, None, recipe);
            step.record.changed = run.changed.contains(&function);
            step
        };
        let count = self.runs.entry(run.name).and_modify(|count| *count += 1).or_insert(1);
        (step.label, step.doubt) = (super::label(&step.name, *count), doubt);
        step.logged = Some(Logged { index, unit: run.unit, remarks: run.remarks });
        self.steps.push(step.into());
        self.logged = new;
    }
}

/// A pass that sees all calls to an internal function may change it in ways that only those calls allow.
fn needs_callers(run: &PassRun, function: GlobalId) -> Option<String> {
    let is_internal = run.before[function].linkage.is_local() && run.changed.contains(&function);
    (run.is_interprocedural() && is_internal)
        .then(|| format!("{} may rely on how this internal function is called; check a caller", run.name))
}
