//! One run of a pipeline on one input.

use std::cell::RefCell;
use std::rc::Rc;

use passlens_ir::{Function, GlobalId, InstId, Module};
use passlens_passes::{
    Decision, Event, FunctionReport, Options, Pass, PassError, PassReport, Runner, parse_pipeline,
};
use passlens_views::protocol::{Activity, Halt, Origin, Query, Request, Response};
use passlens_views::{Input, Pair, Place, Problem};
use rustc_hash::FxHashMap;

use crate::{
    Printer, Sides, assembly, clang, compare, export, graphs, lesson, listing, overview, repair, run, text,
    why,
};

/// A run takes some fifty times the memory of its text, so few are kept of a long one.
const TEXT_OF_VARIANTS: usize = 2 << 20;
const MOST_VARIANTS: usize = 64;

pub struct Session {
    input: Rc<Input>,
    pipeline: Vec<Pass>,
    /// The input, then the module after each pass that ran.
    modules: Vec<Module>,
    /// One for each module; the input's is empty.
    records: Vec<Record>,
    pub(crate) halt: Option<Halt>,
    /// The page asks several questions about each place, and they share its analyses.
    last_sides: RefCell<Option<(Place, Rc<Sides>)>>,
    /// The latest first. Many refusals try the same what-ifs.
    variants: RefCell<Vec<Rc<Session>>>,
}

/// What one pass did, by function.
#[derive(Default)]
struct Record {
    functions: FxHashMap<GlobalId, Vec<FunctionReport>>,
    skipped: Vec<GlobalId>,
}

impl From<PassReport> for Record {
    fn from(report: PassReport) -> Self {
        let mut record = Record { skipped: report.skipped, ..Record::default() };
        for function in report.functions {
            record.functions.entry(function.function).or_default().push(function);
        }
        record
    }
}

impl Session {
    pub fn new(input: Rc<Input>) -> Result<Session, Problem> {
        Session::run(input, None, None, &mut |_| {})
    }

    /// A run of another pipeline on the same text.
    pub(crate) fn rival(&self, passes: &str) -> Result<Rc<Session>, Problem> {
        self.variant(Input { passes: passes.into(), forced: Vec::new(), ..(*self.input).clone() })
    }

    /// A run of an input that may well have the same text.
    pub(crate) fn variant(&self, input: Input) -> Result<Rc<Session>, Problem> {
        let variants = &mut *self.variants.borrow_mut();
        let known = variants.iter().position(|variant| *variant.input == input).map(|at| variants.remove(at));
        variants.truncate((TEXT_OF_VARIANTS / (input.ir.len() + 1)).min(MOST_VARIANTS));
        let variant = match known {
            Some(variant) => variant,
            None => Rc::new(Session::run(input.into(), Some(self), None, &mut |_| {})?),
        };
        variants.insert(0, variant.clone());
        Ok(variant)
    }

    /// The names of the passes, with `default` spelled out.
    pub(crate) fn pass_names(&self) -> Vec<&str> {
        self.pipeline.iter().map(Pass::spelling).collect()
    }

    /// Stops short of the pass that `halt` names. If `earlier` ran on the same text, it is not read again.
    pub(crate) fn run(
        input: Rc<Input>,
        earlier: Option<&Session>,
        halt: Option<Halt>,
        report: &mut dyn FnMut(Activity),
    ) -> Result<Session, Problem> {
        let pipeline = parse_pipeline(&input.passes)
            .map_err(|error| Problem { message: error.message, origin: Origin::Pipeline })?;
        report(Activity::Reading);
        let module = match earlier.filter(|earlier| earlier.input.ir == input.ir) {
            Some(earlier) => earlier.modules[0].clone(),
            None => text::parse(&input.ir)?,
        };
        let (modules, records) = (vec![module], vec![Record::default()]);
        let mut session = Session {
            input,
            pipeline,
            modules,
            records,
            halt,
            last_sides: RefCell::default(),
            variants: RefCell::default(),
        };
        for step in 1..=session.pipeline.len() {
            if session.halt.as_ref().is_some_and(|halt| halt.step == step) {
                break;
            }
            report(Activity::Pass { step, name: session.step_name(step).into() });
            match session.run_step(step, Options { record: true, ..session.options(step) }) {
                Ok((module, report)) => {
                    session.modules.push(module);
                    session.records.push(report.into());
                }
                Err(PassError { pass, message }) => {
                    session.halt = Some(Halt { step, pass, cause: format!("failed: {message}") });
                    break;
                }
            }
        }
        Ok(session)
    }

    pub(crate) fn options(&self, step: usize) -> Options {
        let forced = self.input.forced.iter().filter(|forced| forced.step == step).filter_map(|forced| {
            // The largest id is reserved, and a link can hold any number.
            let inst = (forced.inst < u32::MAX).then(|| InstId::from_u32(forced.inst))?;
            Some((self.modules[0].find_global(&forced.function)?, inst))
        });
        Options { ignore_optnone: self.input.ignore_optnone, forced: forced.collect(), ..Options::default() }
    }

    /// Each step has a runner of its own, so its edits are numbered from 1.
    fn run_step(&self, step: usize, options: Options) -> Result<(Module, PassReport), PassError> {
        let mut module = self.modules[step - 1].clone();
        let report = Runner::new(options).run(&self.pipeline[step - 1], &mut module)?;
        Ok((module, report))
    }

    pub fn input(&self) -> &Rc<Input> {
        &self.input
    }

    /// The input, then the module after each pass: the index is the step.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    pub fn step_name(&self, step: usize) -> &str {
        step.checked_sub(1).map_or("input", |index| self.pipeline[index].spelling())
    }

    /// The `optnone` functions that were left alone, once for each pass.
    pub fn skipped(&self) -> impl Iterator<Item = GlobalId> {
        self.records.iter().flat_map(|record| record.skipped.iter().copied())
    }

    pub(crate) fn reports(&self, step: usize, function: GlobalId) -> &[FunctionReport] {
        self.records[step].functions.get(&function).map_or(&[], Vec::as_slice)
    }

    /// What a step decided about a function, in order, each with the events that it caused.
    pub(crate) fn decisions(
        &self,
        step: usize,
        function: GlobalId,
    ) -> impl Iterator<Item = (&Decision, &[Event])> {
        self.reports(step, function).iter().flat_map(|report| {
            report.decisions.iter().map(|decision| (decision, &report.lineage[decision.events.clone()]))
        })
    }

    /// The function that a place names, if the place exists.
    pub fn function_at(&self, place: &Place) -> Result<GlobalId, Problem> {
        let module = &self.modules[0];
        let function =
            module.find_global(&place.function).filter(|&function| module.body(function).is_some());
        let function =
            function.ok_or_else(|| Problem::new(format!("The input defines no @{}.", place.function)))?;
        if place.step >= self.modules.len() {
            return Err(Problem::new(format!("The pipeline has no step {}.", place.step)));
        }
        Ok(function)
    }

    /// The body that a step's reasons speak of: the one after it, or else the last that there was.
    pub(crate) fn body_for_reasons(&self, step: usize, function: GlobalId) -> &Rc<Function> {
        let mut bodies = self.modules[..=step].iter().rev().filter_map(|module| module.body(function));
        bodies.next().expect("the input defines the function")
    }

    pub(crate) fn printer_for_reasons(&self, step: usize, function: GlobalId) -> Printer<'_> {
        let before = self.body_for_reasons(step.saturating_sub(1), function);
        Printer::new(&self.modules[step], self.body_for_reasons(step, function), false).naming_as(before)
    }

    /// The function before and after a step, or one decision of it.
    pub fn sides(&self, place: &Place) -> Result<Rc<Sides>, Problem> {
        if let Some((_, sides)) = self.last_sides.borrow().as_ref().filter(|(last, _)| last == place) {
            return Ok(sides.clone());
        }
        let (function, step) = (self.function_at(place)?, place.step);
        let decisions: Vec<_> = self.decisions(step, function).collect();
        let (modules, lineage) = match place.decision.filter(|&index| index < decisions.len()) {
            Some(index) => (self.around_decision(step, &decisions[..=index])?, decisions[index].1.to_vec()),
            None => {
                let (before, after) =
                    (self.modules[step.saturating_sub(1)].clone(), self.modules[step].clone());
                (Pair { before, after }, decisions.iter().flat_map(|(_, events)| *events).copied().collect())
            }
        };
        let sides = Rc::new(Sides::new(modules, function, lineage).ok_or_else(|| self.gone(function))?);
        self.last_sides.replace(Some((place.clone(), sides.clone())));
        Ok(sides)
    }

    /// The modules before and after the last of `decisions`. They come from running the pass again with
    /// a limit on its edits, since keeping a copy for each decision would take quadratic memory.
    fn around_decision(
        &self,
        step: usize,
        decisions: &[(&Decision, &[Event])],
    ) -> Result<Pair<Module>, Problem> {
        let after_edits = |count: u64| {
            let outcome = self.run_step(step, Options { bisect_limit: Some(count), ..self.options(step) });
            outcome.map(|(module, _)| module).map_err(|error| Problem::new(error.to_string()))
        };
        let mut edits = decisions.iter().rev().map(|(decision, _)| decision.edit_number);
        match edits.next().flatten() {
            Some(edit) => Ok(Pair { before: after_edits(edit - 1)?, after: after_edits(edit)? }),
            None => {
                let unchanged = after_edits(edits.flatten().next().unwrap_or(0))?;
                Ok(Pair { before: unchanged.clone(), after: unchanged })
            }
        }
    }

    fn gone(&self, function: GlobalId) -> Problem {
        let step = self.modules.iter().position(|module| module.body(function).is_none()).unwrap_or(0);
        Problem::new(format!(
            "@{} was removed by {}.",
            self.modules[0].name_of(function),
            self.step_name(step)
        ))
    }

    pub fn ask<Q: Query>(&self, query: Q) -> Result<Q::Answer, Problem> {
        Ok(Q::answer_in(self.answer(query.into_request())?).expect("each query gets its own kind of answer"))
    }

    pub(crate) fn answer(&self, request: Request) -> Result<Response, Problem> {
        Ok(match request {
            Request::Overview(request) => Response::Overview(overview::answer(self, request)?),
            Request::Listing(request) => Response::Listing(listing::answer(self, request)?),
            Request::Why(request) => Response::Why(why::answer(self, request)?),
            Request::Compare(request) => Response::Compare(compare::answer(self, request)?),
            Request::Export(request) => Response::Export(export::answer(self, request)?),
            Request::Lesson(request) => Response::Lesson(lesson::answer(self, request)?),
            Request::Repair(request) => Response::Repair(repair::answer(&self.input, request)?),
            Request::Graphs(request) => Response::Graphs(graphs::answer(self, request)?),
            Request::Clang(request) => Response::Clang(clang::answer(self, request)?),
            Request::Run(request) => Response::Run(run::answer(self, request)?),
            Request::Assembly(request) => Response::Assembly(assembly::answer(self, request)?),
        })
    }
}
