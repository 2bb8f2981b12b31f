//! A module on its way through a pipeline, with no work done that the functions of interest do not need.
//!
//! A function pass reads no other function's body. A module pass reads only what a function can come to
//! call. So callees are optimized up to the last module pass, and all else is left out from the start.
//! The exception is a pass that reads callers too: up to the last of those, nothing is left out.

use std::rc::Rc;
use std::sync::Arc;

use passlens_ir::{Function, GlobalId, Module, Threads};
use passlens_passes::{Edited, Kind, Options, Runner};
use passlens_views::protocol::{Activity, Halt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Pipeline;
use crate::references::possible_callees;
use crate::timeline::{Record, Snapshot};

#[derive(Clone)]
pub(crate) struct Run {
    /// It has the bodies of the followed functions and of their callees.
    pub module: Module,
    /// How many passes have run.
    pub step: usize,
    followed: Vec<GlobalId>,
}

/// Is given the module after a pass, a function as it was before, and what the pass did to that.
type Visit<'a> = &'a mut dyn FnMut(&Module, &Function, Record);

/// As [`Visit`], on any thread, with the step and the function as it is afterwards.
type VisitAnywhere<'a> = &'a (dyn Fn(usize, &Module, &Function, &Function, Record) + Sync);

fn defined(module: &Module) -> Vec<GlobalId> {
    module.functions().map(|func| func.id()).collect()
}

fn keep_bodies(module: &mut Module, is_kept: impl Fn(&GlobalId) -> bool) {
    defined(module).into_iter().filter(|it| !is_kept(it)).for_each(|it| drop(module.take_body(it)));
}

/// An edit doubles the room of a body's lists, and in WebAssembly room that is not used still counts.
fn trim(module: &mut Module, function: GlobalId) {
    if let Some(mut body) = module.take_body(function) {
        Arc::get_mut(&mut body).map(Function::shrink_to_fit);
        module.set_body(body);
    }
}

impl Run {
    pub fn start(pipeline: &Pipeline, module: Module, followed: Vec<GlobalId>) -> Self {
        let mut run = Run { module, step: 0, followed: Vec::new() };
        run.follow(pipeline, followed);
        run
    }

    /// For passes that may be added to the pipeline, and read callees where its own do not.
    pub fn with_callees(pipeline: &Pipeline, mut module: Module, function: GlobalId) -> Self {
        let callees = possible_callees(&module, &[function]);
        keep_bodies(&mut module, |it| pipeline.last_whole_step() > 0 || callees.contains(it));
        Run::resume(module, 0, function)
    }

    pub fn of_everything(module: Module) -> Self {
        Run { followed: defined(&module), module, step: 0 }
    }

    pub fn resume(module: Module, step: usize, function: GlobalId) -> Self {
        Run { module, step, followed: vec![function] }
    }

    pub fn follows_only(&self, function: GlobalId) -> bool {
        self.followed == [function]
    }

    /// Goes on with these functions only, which were followed so far.
    pub(super) fn follow(&mut self, pipeline: &Pipeline, functions: Vec<GlobalId>) {
        let needed: FxHashSet<_> = match self.step < pipeline.last_module_step() {
            true => possible_callees(&self.module, &functions),
            false => functions.iter().copied().collect(),
        };
        keep_bodies(&mut self.module, |function| {
            self.step < pipeline.last_whole_step() || needed.contains(function)
        });
        self.followed = functions;
    }

    /// There is none if a pass has removed the function.
    pub fn snapshot(&self, function: GlobalId) -> Option<Rc<Snapshot>> {
        let mut module = self.module.clone();
        keep_bodies(&mut module, |&other| other == function);
        Snapshot::new(module, function)
    }

    pub fn advance_to(&mut self, pipeline: &Pipeline, step: usize) -> Result<(), Halt> {
        let outcome = (self.step..step)
            .try_for_each(|_| self.advance(pipeline, &|_| false, &mut |_, _, _| {}).map(drop));
        // Or the last pass would be blamed if what follows takes too long.
        (pipeline.report)(Activity::Answering);
        outcome
    }

    /// Runs the passes before the last that need the callees, and lets go of those if it can.
    pub fn leave_callees(&mut self, pipeline: &Pipeline) -> Result<(), Halt> {
        self.advance_to(pipeline, pipeline.last_module_step().min(pipeline.last_step() - 1))?;
        self.follow(pipeline, self.followed.clone());
        Ok(())
    }

    /// The followed functions that the next pass would change, if it is a function pass. Nothing is kept.
    pub(super) fn preview(&self, pipeline: &Pipeline) -> Result<Vec<GlobalId>, Halt> {
        let (mut module, mut changed) = (self.module.clone(), Vec::new());
        if !matches!(pipeline.passes[self.step].kind, Kind::Function(_)) {
            return Ok(changed);
        }
        let mut runner = Runner::new(pipeline.forcing(self.step + 1, &module).0);
        (pipeline.report)(Activity::Pass { step: self.step + 1, name: pipeline.name(self.step + 1).into() });
        for &function in &self.followed {
            let report = runner.run_on(&pipeline.passes[self.step], &mut module, function);
            let report = report.map_err(|error| pipeline.failure_at(self.step + 1, error))?;
            changed.extend(report.functions.iter().filter(|it| it.changed).map(|it| it.function));
            module.take_body(function);
        }
        Ok(changed)
    }

    /// Runs the rest of the pipeline on everything.
    pub fn record_all(
        &mut self,
        pipeline: &Pipeline,
        threads: Threads,
        visit: VisitAnywhere,
    ) -> Result<(), Halt> {
        while self.step < pipeline.last_step() {
            if !self.advance_side_by_side(pipeline, threads, visit)? {
                let step = self.step + 1;
                self.advance(pipeline, &|_| true, &mut |module, before, record| {
                    visit(
                        step,
                        module,
                        before,
                        module.body(before.id()).map_or(before, |after| after),
                        record,
                    );
                })?;
            }
        }
        Ok(())
    }

    /// Runs on every body as many of the next passes as threads can share. Gives whether there were any.
    fn advance_side_by_side(
        &mut self,
        pipeline: &Pipeline,
        threads: Threads,
        visit: VisitAnywhere,
    ) -> Result<bool, Halt> {
        let Pipeline { ignore_optnone, ignore_noinline, .. } = *pipeline;
        let mut runner = Runner::new(Options {
            record: true,
            threads,
            ignore_optnone,
            ignore_noinline,
            ..Options::default()
        });
        let (first, passes) = (self.step + 1, &pipeline.passes[self.step..]);
        let count = passes.chunks(1).take_while(|pass| runner.can_run_side_by_side(pass)).count();
        if count == 0 || !pipeline.forced.is_empty() {
            return Ok(false);
        }
        let visit = |Edited { module, position, before, after, report }: Edited| {
            let mut record = Record::default();
            record.add(report);
            visit(first + position, module, before, after, record);
        };
        runner.run_side_by_side(&passes[..count], &mut self.module, &visit).map_err(|error| {
            let position = passes.iter().position(|pass| *pass.name == error.pass);
            pipeline.failure_at(first + position.unwrap_or(0), error)
        })?;
        self.step += count;
        Ok(true)
    }

    /// Runs the next pass, visits each function that `is_recorded`, and gives those that have changed.
    pub fn advance(
        &mut self,
        pipeline: &Pipeline,
        is_recorded: &dyn Fn(GlobalId) -> bool,
        visit: Visit,
    ) -> Result<Vec<GlobalId>, Halt> {
        self.step += 1;
        let (step, pass) = (self.step, &pipeline.passes[self.step - 1]);
        (pipeline.report)(Activity::Pass { step, name: pass.spelling().into() });
        let due =
            if step <= pipeline.last_module_step() { defined(&self.module) } else { self.followed.clone() };
        let batches = match pass.kind {
            Kind::Module(_) => due.chunks(due.len().max(1)),
            Kind::Function(_) => due.chunks(1),
            Kind::Print(_) => return Ok(Vec::new()),
        };
        let (mut options, forced) = pipeline.forcing(step, &self.module);
        let failed = |error| pipeline.failure_at(step, error);
        let mut changed = Vec::new();
        for batch in batches {
            let recorded = batch.iter().filter(|&&function| is_recorded(function));
            let bodies: Vec<_> =
                recorded.filter_map(|&function| self.module.body(function).cloned()).collect();
            options.record = !bodies.is_empty();
            let report =
                Runner::new(options.clone()).run_on(pass, &mut self.module, batch[0]).map_err(failed)?;
            let mut records = FxHashMap::<GlobalId, Record>::default();
            for report in report.functions {
                changed.extend(report.changed.then_some(report.function));
                trim(&mut self.module, report.function);
                if is_recorded(report.function) {
                    records.entry(report.function).or_default().add(report);
                }
            }
            for before in bodies {
                let own = forced.iter().filter(|(it, _)| it.function == self.module.name_of(before.id()));
                let record = records.remove(&before.id()).unwrap_or_default();
                visit(&self.module, &before, Record { forced: own.cloned().collect(), ..record });
            }
        }
        Ok(changed)
    }
}
