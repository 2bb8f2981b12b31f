//! Runs a step again with some remedies applied.

use std::cell::{LazyCell, OnceCell};
use std::sync::Arc;

use cranelift_entity::EntityRef;
use passlens_ir::parse::{Reading, parse_function_attributes, parse_parameter_attributes};
use passlens_ir::{Function, Module, Threads};
use passlens_passes::{Remedy, Subject};
use passlens_views::Side;
use passlens_views::why::Patch;

use super::allowance::{Allowance, size};
use crate::timeline::{Pipeline, Run, counterparts};
use crate::{Session, Step};

/// Recording a step and reading its decisions costs about as much as this many more passes.
const COST_OF_RECORDING: usize = 3;
const TRIALS_AT_ONCE: usize = 4;

pub(super) struct Bench<'a> {
    session: &'a Session,
    step: &'a Step,
    index: usize,
    allowance: &'a Allowance,
    /// The module before the step with the function's callees, for trials of passes that read them.
    with_callees: OnceCell<Option<Module>>,
    threads: Threads,
}

/// A run that is paid for and has yet to be made, on any thread. It ends with the step.
pub(super) struct Trial {
    passes: String,
    run: Run,
    holds_callees: bool,
}

/// How the step is found again once the user has applied `patch`.
pub(super) struct Rerun {
    pub patch: Patch,
    pub index: usize,
    input: Arc<Function>,
    /// The function before the step, as it is without the patch.
    original: Arc<Function>,
}

fn run_first(remedies: &[Remedy]) -> impl Iterator<Item = &str> {
    remedies
        .iter()
        .filter_map(|it| if let Remedy::RunFirst(passes) = it { Some(passes.split(',')) } else { None })
        .flatten()
}

/// The pass as a pipeline spells it, with the options among `remedies` added.
fn with_options(pass: &str, remedies: &[Remedy]) -> String {
    remedies.iter().fold(pass.into(), |pass, remedy| match (remedy, pass.strip_suffix('>')) {
        (Remedy::PassOption(option), Some(open)) => format!("{open};{option}>"),
        (Remedy::PassOption(option), None) => format!("{pass}<{option}>"),
        _ => pass,
    })
}

impl<'a> Bench<'a> {
    pub fn new(
        session: &'a Session,
        step: &'a Step,
        index: usize,
        allowance: &'a Allowance,
        threads: Threads,
    ) -> Self {
        Bench { session, step, index, allowance, with_callees: OnceCell::new(), threads }
    }

    /// Frees the callees, which each rerun makes anew.
    pub fn end_trials(&mut self) {
        self.with_callees.take();
    }

    fn charge(&self, pipeline: &Pipeline, run: &Run, last_step: usize) {
        let on_callees = pipeline.last_module_step().min(last_step).saturating_sub(run.step);
        let on_function = last_step - run.step - on_callees + COST_OF_RECORDING;
        let function = self.step[Side::Before].func.inst_capacity();
        self.allowance.spend(on_callees * size(&run.module) + on_function * function);
    }

    /// Callees are optimized here and now. Each thread that ever held them would keep that much memory.
    fn trial(&self, pipeline: &Pipeline, mut run: Run) -> Option<Trial> {
        self.charge(pipeline, &run, pipeline.last_step());
        run.leave_callees(pipeline).ok()?;
        let holds_callees = run.step < pipeline.last_module_step();
        Some(Trial { passes: pipeline.names().join(","), run, holds_callees })
    }

    /// Gives what `look` makes of the last step of each trial that reaches it. Few are held at a time.
    pub fn carry_out<About: Send, Seen: Send>(
        &self,
        trials: impl Iterator<Item = (Trial, About)>,
        look: impl Fn(&Step, About) -> Seen + Sync,
    ) -> Vec<Seen> {
        let (own, function, mut trials) = (&self.session.pipeline, self.step.function(), trials.fuse());
        let finish = |pipeline: &Pipeline, (trial, about): (Trial, About)| {
            Some(look(&pipeline.aside(&trial.passes).ok()?.last_step_of(trial.run, function)?, about))
        };
        let Some(new_pipeline) = own.for_other_threads().filter(|_| self.threads.are_many()) else {
            return trials.filter_map(|trial| finish(own, trial)).collect();
        };
        let batches = std::iter::repeat_with(|| {
            let mut batch: Vec<(Trial, About)> = Vec::new();
            while batch.len() < TRIALS_AT_ONCE && batch.last().is_none_or(|(trial, _)| !trial.holds_callees) {
                let Some(trial) = trials.next() else { break };
                batch.push(trial);
            }
            batch
        });
        let finish_all = |batch: Vec<_>| {
            self.threads.map(batch.into_iter(), &new_pipeline, |pipeline, trial| finish(pipeline, trial))
        };
        batches.take_while(|batch| !batch.is_empty()).flat_map(finish_all).flatten().collect()
    }

    fn module_with_callees(&self) -> Option<Module> {
        let Session { pipeline, reading, .. } = self.session;
        let make = || {
            let mut run = Run::with_callees(pipeline, reading.module.clone(), self.step.function());
            self.charge(pipeline, &run, self.index - 1);
            run.advance_to(pipeline, self.index - 1).ok().map(|()| run.module)
        };
        self.with_callees.get_or_init(make).clone()
    }

    /// Applies the remedies to the function as it is before the step, so that its ids stay.
    pub fn at_step(&self, remedies: &[Remedy]) -> Option<Trial> {
        let (session, function) = (self.session, self.step.function());
        let pass = with_options(&self.step.name, remedies);
        let passes: Vec<&str> = run_first(remedies).chain([&*pass]).collect();
        let pipeline = session.pipeline.aside(&passes.join(",")).ok()?;
        let mut module = match pipeline.last_module_step() {
            0 => self.step[Side::Before].module.clone(),
            _ => self.module_with_callees()?,
        };
        remedies.iter().try_for_each(|remedy| self.add_attributes(&mut module, remedy))?;
        self.trial(&pipeline, Run::start(&pipeline, module, vec![function]))
    }

    fn add_attributes(&self, module: &mut Module, remedy: &Remedy) -> Option<()> {
        let (global, param, added) = match remedy {
            Remedy::ArgAttrs(arg, text) => {
                (self.step.function(), Some(arg.index()), parse_parameter_attributes(module, text))
            }
            Remedy::FunctionAttrs(function, text) => {
                (*function, None, parse_function_attributes(module, text))
            }
            Remedy::RunFirst(_) | Remedy::PassOption(_) => return Some(()),
        };
        let added = added.ok()?;
        module.global_mut(global).attrs = module.edited_attrs(module[global].attrs, |attrs| match param {
            Some(index) => attrs.param_mut(index).extend(&added),
            None => attrs.function.extend(&added),
        });
        Some(())
    }

    /// Applies the remedies to the user's text and pipeline. Gives nothing if they cannot be.
    pub fn rerun(&self, remedies: &[Remedy]) -> Option<(Trial, Rerun)> {
        let (session, function) = (self.session, self.step.function());
        let mut passes = session.pipeline.names();
        let pass = with_options(passes[self.index - 1], remedies);
        passes.splice(self.index - 1..self.index, run_first(remedies).chain([&*pass]));
        let index = self.index + run_first(remedies).count();
        let patch = Patch {
            insertions: self.insertions(remedies)?,
            passes: (passes != session.pipeline.names()).then(|| passes.join(",")),
        };
        // The passes after the step cannot change what it does.
        let pipeline = session.pipeline.aside(&passes[..index].join(",")).ok()?;
        let run = match patch.insertions.is_empty() && pipeline.last_module_step() < self.index {
            true => Run::resume(self.step[Side::Before].module.clone(), self.index - 1, function),
            false => Run::start(&pipeline, self.read_with(&patch.insertions)?, vec![function]),
        };
        let (input, original) =
            (session.module().body(function)?.clone(), self.step[Side::Before].func.clone());
        Some((self.trial(&pipeline, run)?, Rerun { patch, index, input, original }))
    }

    fn insertions(&self, remedies: &[Remedy]) -> Option<Vec<(usize, String)>> {
        let spans = |function| self.session.reading.spans(function);
        let mut insertions = Vec::new();
        for remedy in remedies {
            let (at, attrs) = match remedy {
                Remedy::ArgAttrs(arg, attrs) => {
                    (spans(self.step.function())?.args.get(arg.index())?.attributes_at, &**attrs)
                }
                Remedy::FunctionAttrs(function, attrs) => (spans(*function)?.attributes_at, *attrs),
                Remedy::RunFirst(_) | Remedy::PassOption(_) => continue,
            };
            insertions.push((at as usize, format!(" {attrs}")));
        }
        insertions.sort();
        Some(insertions)
    }

    /// Only the functions that get an insertion are read again.
    fn read_with(&self, insertions: &[(usize, String)]) -> Option<Module> {
        let (reading, text): (&Reading, _) = (&self.session.reading, &self.session.input().ir);
        let mut module = reading.module.clone();
        let function_of = |&(at, _): &(usize, String)| reading.function_at(at);
        for group in insertions.chunk_by(|one, other| function_of(one) == function_of(other)) {
            let whole = reading.spans(function_of(&group[0])?)?.whole.range();
            let mut part = text[whole.clone()].to_owned();
            group.iter().rev().for_each(|(at, added)| part.insert_str(at - whole.start, added));
            module = reading.read_over(&module, part.as_bytes()).ok()?;
        }
        Some(module)
    }
}

impl Rerun {
    /// What a subject is in `step`. An instruction of the input keeps its id; one that a pass made may not.
    pub fn counterpart(&self, step: &Step) -> impl Fn(Subject) -> Option<Subject> {
        let ids = LazyCell::new(|| counterparts(&step[Side::Before].func, &self.original, Some(&self.input)));
        move |subject| match subject {
            Subject::Inst(inst) if inst.index() >= self.input.inst_capacity() => {
                ids.insts[inst].map(Subject::Inst)
            }
            Subject::Block(block) if block.index() >= self.input.block_capacity() => {
                ids.blocks[block].map(Subject::Block)
            }
            _ => Some(subject),
        }
    }
}
