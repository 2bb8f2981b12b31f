//! Our own passes as a source of steps.

mod forced;
mod run;

use std::rc::Rc;

use passlens_ir::{GlobalId, Module};
use passlens_passes::script::{NAME as SCRIPT, as_pass, parse_pipeline_with};
use passlens_passes::{Kind, Options, Pass, PassError, Runner};
use passlens_views::protocol::{Activity, Halt, Origin};
use passlens_views::run::ForcedMove;
use passlens_views::{Input, Pair, Problem, Side};
pub(crate) use run::Run;
use rustc_hash::FxHashSet;

use super::{Recipe, Record, Snapshot, Step, Timeline};

/// Is told of each piece of work before it starts.
pub(crate) type Reporter = Rc<dyn Fn(Activity)>;

#[derive(Clone)]
pub(crate) struct Pipeline {
    /// Step `n` runs the `n`th, counted from 1.
    passes: Vec<Pass>,
    /// The user's script, if it is a pass, and its text.
    script: Option<(Pass, Rc<str>)>,
    ignore_optnone: bool,
    ignore_noinline: bool,
    forced: Vec<ForcedMove>,
    /// The pass that killed an earlier worker. It and those after it are left out.
    halt: Option<Halt>,
    report: Reporter,
}

fn parse(script: &Option<(Pass, Rc<str>)>, passes: &str) -> Result<Vec<Pass>, Problem> {
    parse_pipeline_with(script.as_ref().map(|(pass, _)| pass), passes)
        .map_err(|error| Problem { message: error.message, origin: Origin::Pipeline })
}

/// A step that removes its function shows, on both sides, the last that there was of it.
fn removes(index: usize, step: &Step) -> bool {
    index > 0 && Rc::ptr_eq(&step.sides.before, &step.sides.after)
}

impl Pipeline {
    pub fn new(input: &Input, halt: Option<Halt>, report: Reporter) -> Result<Self, Problem> {
        let script = crate::script::of(input)?.filter(|script| script.is_pass());
        let script = script.map(|script| as_pass(script, |_| {})).zip(input.script.clone());
        let mut passes = parse(&script, &input.passes)?;
        passes.truncate(halt.as_ref().map_or(usize::MAX, |halt| halt.step.saturating_sub(1)));
        Ok(Pipeline {
            passes,
            script,
            ignore_optnone: input.ignore_optnone,
            ignore_noinline: input.ignore_noinline,
            forced: input.forced.clone(),
            halt,
            report,
        })
    }

    /// Other passes, run to answer a question. Nothing is forced, and none of them is blamed for a crash.
    pub fn aside(&self, passes: &str) -> Result<Self, Problem> {
        let report = self.report.clone();
        let report = Rc::new(move |_| report(Activity::Answering));
        let (passes, script) = (parse(&self.script, passes)?, self.script.clone());
        Ok(Pipeline { passes, script, forced: Vec::new(), halt: None, report, ..*self })
    }

    /// For an input that brings its own steps.
    pub fn without_passes(input: &Input, report: Reporter) -> Self {
        Pipeline {
            passes: Vec::new(),
            script: None,
            ignore_optnone: input.ignore_optnone,
            ignore_noinline: input.ignore_noinline,
            forced: Vec::new(),
            halt: None,
            report,
        }
    }

    /// Makes a pipeline without passes whose [`Self::aside`] is as this one's. A script stays on its thread.
    pub fn for_other_threads(&self) -> Option<impl Fn() -> Self + Sync + use<>> {
        let Pipeline { ignore_optnone, ignore_noinline, .. } = *self;
        let input = move || Input { ignore_optnone, ignore_noinline, ..Input::default() };
        self.script.is_none().then_some(move || Self::without_passes(&input(), Rc::new(drop)))
    }

    pub fn last_step(&self) -> usize {
        self.passes.len()
    }

    /// As a pipeline spells them, with `default` spelled out.
    pub fn names(&self) -> Vec<&str> {
        self.passes.iter().map(Pass::spelling).collect()
    }

    pub fn name(&self, step: usize) -> &str {
        step.checked_sub(1).map_or("input", |index| self.passes[index].spelling())
    }

    fn label(&self, step: usize) -> String {
        let name = self.name(step);
        super::label(name, (0..=step).filter(|&earlier| self.name(earlier) == name).count())
    }

    /// The last step that may read other functions than the one it changes, or else 0.
    pub fn last_module_step(&self) -> usize {
        self.passes.iter().rposition(|pass| matches!(pass.kind, Kind::Module(_))).map_or(0, |index| index + 1)
    }

    /// The last step that may read any function at all, or else 0.
    pub fn last_whole_step(&self) -> usize {
        self.passes.iter().rposition(|pass| pass.reads_callers).map_or(0, |index| index + 1)
    }

    pub fn reads_callers(&self, step: usize) -> bool {
        self.passes.get(step.wrapping_sub(1)).is_some_and(|pass| pass.reads_callers)
    }

    /// Whether some pass leaves functions alone for being `optnone`.
    pub fn skips_optnone(&self) -> bool {
        !self.ignore_optnone && self.passes.iter().any(|pass| !pass.reasons.is_empty())
    }

    pub fn meets_only_noinline(&self, module: &Module) -> bool {
        !self.ignore_noinline && crate::marks::noinline_bars(&self.passes, module)
    }

    /// How many steps, the input included, go the same way in both pipelines.
    pub fn steps_in_common(&self, other: &Pipeline) -> usize {
        let [script, other_script] = [self, other].map(|it| it.script.as_ref().map(|(_, text)| text));
        let is_same = |&step: &usize| {
            self.name(step) == other.name(step)
                && (self.name(step) != SCRIPT || script == other_script)
                && self.forced_at(step).eq(other.forced_at(step))
        };
        let last =
            if (self.ignore_optnone, self.ignore_noinline) == (other.ignore_optnone, other.ignore_noinline) {
                self.last_step().min(other.last_step())
            } else {
                0
            };
        (0..=last).take_while(is_same).count()
    }

    fn step(&self, index: usize, sides: Pair<Rc<Snapshot>>, record: Record) -> Step {
        let passes = Vec::from_iter((index > 0).then(|| self.name(index).to_owned()));
        let recipe = Recipe { start: index.saturating_sub(1), passes, ..Recipe::default() };
        let mut step = Step::new(self.name(index), sides, record, recipe);
        step.label = self.label(index);
        step
    }

    /// The steps of a function that `input` defines. Those that are `known` are not run again, unless a
    /// later pass reads the function's callees: keeping those too would double the memory.
    pub fn timeline(&self, input: &Module, function: GlobalId, known: Vec<Rc<Step>>) -> Timeline {
        let mut steps = known;
        let run = match steps
            .last()
            .filter(|last| steps.len() > self.last_module_step() && !removes(steps.len() - 1, last))
        {
            Some(last) => Run::resume(last[Side::After].module.clone(), steps.len() - 1, function),
            None => {
                let run = Run::start(self, input.clone(), vec![function]);
                let input = run.snapshot(function).expect("the input defines the function");
                let step = self.step(0, Pair::from_fn(|_| input.clone()), Record::default());
                steps = vec![step.titled(Pair::default()).into()];
                run
            }
        };
        let (mut halt, last) = (self.halt.clone(), steps[steps.len() - 1].sides.after.clone());
        for step in self.steps(run, last) {
            match step {
                Ok(step) => steps.push(step.into()),
                Err(cause) => halt = Some(cause),
            }
        }
        (self.report)(Activity::Answering);
        let removal = steps.last().filter(|last| removes(steps.len() - 1, last));
        let end = removal
            .map(|step| format!("`{}` removed this function: nothing that stays names it.", step.name));
        Timeline { function, steps, halt, end }
    }

    /// The steps that are left of `run`, whose function is `last`. They end with the first that fails,
    /// or removes the function.
    pub fn steps(&self, mut run: Run, last: Rc<Snapshot>) -> impl Iterator<Item = Result<Step, Halt>> {
        let mut last = Some(last);
        std::iter::from_fn(move || {
            let before = last.take().filter(|_| run.step < self.last_step())?;
            let function = before.func.id();
            let step = self.next_step(&mut run, before);
            if [self.last_whole_step(), self.last_module_step()].contains(&run.step) {
                run.follow(self, vec![function]);
            }
            last = step
                .as_ref()
                .ok()
                .filter(|step| !removes(run.step, step))
                .map(|step| step.sides.after.clone());
            Some(step)
        })
    }

    fn next_step(&self, run: &mut Run, before: Rc<Snapshot>) -> Result<Step, Halt> {
        let (function, mut record) = (before.func.id(), Record::default());
        run.advance(self, &|it| it == function, &mut |_, _, made| record = made)?;
        let after = run.snapshot(function).unwrap_or_else(|| before.clone());
        Ok(self.step(run.step, Pair { before, after }, record))
    }

    /// Only the last step, which is quicker than a timeline and keeps less.
    pub fn last_step_of(&self, mut run: Run, function: GlobalId) -> Option<Step> {
        run.advance_to(self, self.last_step().checked_sub(1)?).ok()?;
        let before = run.snapshot(function)?;
        self.next_step(&mut run, before).ok()
    }

    fn failure_at(&self, step: usize, error: PassError) -> Halt {
        Halt { step, pass: self.name(step).into(), cause: format!("failed: {}", error.message) }
    }

    /// One decision of `whole`, which is the step after `run`. Its sides come from running the pass again
    /// with a limit on its edits, since keeping a copy for each decision would take quadratic memory.
    pub fn decision(&self, run: &Run, whole: &Step, index: usize) -> Option<Step> {
        let (function, decisions) = (whole.function(), whole.record.decisions.get(..=index)?);
        let after_edits = |count: u64| {
            let mut module = run.module.clone();
            let options = Options { bisect_limit: Some(count), ..self.forcing(run.step + 1, &module).0 };
            Runner::new(options).run_on(&self.passes[run.step], &mut module, function).ok()?;
            Run::resume(module, run.step + 1, function)
                .snapshot(function)
                .or(Some(whole.sides.before.clone()))
        };
        let edit = decisions[index].edit_number;
        let after = after_edits(decisions.iter().rev().find_map(|it| it.edit_number).unwrap_or(0))?;
        let before = edit.map_or(Some(after.clone()), |edit| after_edits(edit - 1))?;
        let lineage = whole.record.events_of(&decisions[index]).to_vec();
        let record = Record { changed: edit.is_some(), lineage, ..Record::default() };
        let titles = Pair::from_fn(|side| format!("{} a decision of {}", side.name(), whole.name));
        let mut step = self.step(run.step + 1, Pair { before, after }, record).titled(titles);
        if !whole.record.is_scaffolding(&decisions[index]) {
            step.changes.scaffolding = whole.changes.scaffolding.clone();
        }
        Some(step)
    }

    /// Whether the pass of a step reads other functions than the one it changes.
    pub fn reads_callees(&self, step: usize) -> bool {
        matches!(self.passes[step - 1].kind, Kind::Module(_))
    }

    /// The functions that some pass changes. Each is followed only until one does.
    pub fn changed_functions(&self, input: &Module) -> FxHashSet<GlobalId> {
        let mut unchanged: Vec<GlobalId> = input.functions().map(|func| func.id()).collect();
        let (mut run, mut changed) =
            (Run::start(self, input.clone(), unchanged.clone()), FxHashSet::default());
        'steps: while run.step < self.last_step() && !unchanged.is_empty() {
            // Most functions are changed early. Finding those on copies first spares keeping them all.
            for is_preview in [true, false] {
                let now = match is_preview {
                    true => run.preview(self),
                    false => run.advance(self, &|_| false, &mut |_, _, _| {}),
                };
                let Ok(now) = now else { break 'steps };
                if !now.is_empty() {
                    changed.extend(now);
                    unchanged.retain(|function| !changed.contains(function));
                    run.follow(self, unchanged.clone());
                }
            }
        }
        (self.report)(Activity::Answering);
        changed
    }
}
