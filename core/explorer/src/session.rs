//! One input, and what has been worked out about it so far.
//!
//! Nothing runs until a question needs it, and then only for the function that is asked about.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use passlens_ir::parse::{Reading, parse_module};
use passlens_ir::{GlobalId, Module};
use passlens_views::protocol::{Activity, Halt, Query};
use passlens_views::run::Verdict;
use passlens_views::{Input, Optimizer, Place, Problem, Side};
use rustc_hash::FxHashSet;

use crate::references::possible_callees;
use crate::timeline::{Log, Pipeline, Reporter, Run, Step, Timeline};
use crate::{IS_WHOLE, names, too_small};
use crate::{answer, text};

pub struct Session {
    input: Rc<Input>,
    pub(crate) reading: Rc<Reading>,
    /// It has no passes if the input is a log.
    pub(crate) pipeline: Pipeline,
    pub(crate) log: Option<Log>,
    known: Known,
}

/// Each slot holds only the latest of its kind, so that memory does not grow as the user looks around.
#[derive(Default)]
struct Known {
    timeline: RefCell<Option<Rc<Timeline>>>,
    /// The start of an earlier session's timeline, where it is still right.
    inherited: RefCell<Vec<Rc<Step>>>,
    /// The page asks several questions about each place, and they share its analyses.
    step: RefCell<Option<(Place, Rc<Step>)>>,
    /// The checker asks about one step after another, so this seldom has to start again.
    run: RefCell<Option<Run>>,
    rival: RefCell<Option<Rc<Session>>>,
    changed: OnceCell<FxHashSet<GlobalId>>,
    verdicts: RefCell<Vec<(Place, Verdict)>>,
}

/// Banners are comments, so a module may have some and still be no log.
pub(crate) fn is_log(text: &str) -> bool {
    passlens_log::is_log(text.as_bytes()) && parse_module(text.as_bytes()).is_err()
}

impl Session {
    pub fn new(input: Rc<Input>) -> Result<Session, Problem> {
        Session::after(None, input, None, Rc::new(drop))
    }

    /// Takes over from `earlier` whatever the change of input leaves as it was.
    pub(crate) fn after(
        earlier: Option<&Session>,
        input: Rc<Input>,
        halt: Option<Halt>,
        report: Reporter,
    ) -> Result<Session, Problem> {
        report(Activity::Reading);
        text::check_length(&input.ir)?;
        if !IS_WHOLE && (input.engine == Optimizer::Llvm || passlens_log::has_banner(input.ir.as_bytes())) {
            return too_small();
        } else if IS_WHOLE && (input.engine == Optimizer::Llvm || is_log(&input.ir)) {
            let (log, first) = Log::read(input.ir.clone(), report.clone())?;
            let (reading, pipeline) = (Reading::of(first).into(), Pipeline::without_passes(&input, report));
            return Ok(Session { input, reading, pipeline, log: Some(log), known: Known::default() });
        }
        let pipeline = Pipeline::new(&input, halt, report)?;
        let earlier = earlier.filter(|earlier| earlier.log.is_none());
        let (reading, inherited): (Rc<Reading>, _) =
            match earlier.and_then(|earlier| earlier.bequest(&input.ir, &pipeline)) {
                Some(bequest) => bequest,
                None => (Reading::new(input.ir.as_bytes()).map_err(text::problem)?.into(), Vec::new()),
            };
        let module = &reading.module;
        if !IS_WHOLE && module.globals().any(|(id, _)| names::as_mangled(&module.name_of(id)).is_some()) {
            return too_small();
        }
        Ok(Session {
            input,
            reading,
            pipeline,
            log: None,
            known: Known { inherited: inherited.into(), ..Known::default() },
        })
    }

    /// If `ir` differs from this session's within one function at most: its reading, and the steps that hold.
    fn bequest(&self, ir: &Rc<str>, pipeline: &Pipeline) -> Option<(Rc<Reading>, Vec<Rc<Step>>)> {
        let timeline = self.known.timeline.borrow();
        let steps = timeline.iter().flat_map(|it| &it.steps).take(pipeline.steps_in_common(&self.pipeline));
        if *ir == self.input.ir {
            return Some((self.reading.clone(), steps.cloned().collect()));
        }
        let (edited, reading) = self.reading.after_edit(self.input.ir.as_bytes(), ir.as_bytes())?;
        let is_unaffected = reading.module[edited] == self.module()[edited]
            && pipeline.last_whole_step() == 0
            && timeline
                .as_ref()
                .is_some_and(|it| !possible_callees(&reading.module, &[it.function]).contains(&edited));
        Some((reading.into(), steps.filter(|_| is_unaffected).cloned().collect()))
    }

    /// Another pipeline of ours, on the module that `function` starts in.
    pub(crate) fn rival(&self, function: &str, passes: &str) -> Result<Rc<Session>, Problem> {
        let start = self.timeline(function)?.steps[0].clone();
        if let Some(rival) = self.known.rival.borrow().as_ref().filter(|rival| rival.input.passes == passes) {
            return Ok(rival.clone());
        }
        let input = Input { passes: passes.into(), forced: Vec::new(), ..(*self.input).clone() }.into();
        let pipeline = self.pipeline.aside(passes)?;
        let (reading, inherited) = match self.log {
            Some(_) => (Reading::of(start[Side::After].module.clone()).into(), Vec::new()),
            None => self.bequest(&self.input.ir, &pipeline).expect("the text is the same"),
        };
        let known = Known { inherited: inherited.into(), ..Known::default() };
        Ok(self
            .known
            .rival
            .borrow_mut()
            .insert(Session { input, reading, pipeline, log: None, known }.into())
            .clone())
    }

    pub fn input(&self) -> &Rc<Input> {
        &self.input
    }

    /// The input as it was read, or the first module of a log.
    pub fn module(&self) -> &Module {
        &self.reading.module
    }

    /// Of our own pipeline.
    pub(crate) fn last_step(&self) -> usize {
        self.pipeline.last_step()
    }

    pub(crate) fn defined(&self, name: &str) -> Result<GlobalId, Problem> {
        let function = self.module().find_global(name).filter(|&it| self.module().body(it).is_some());
        function.ok_or_else(|| Problem::new(format!("The input defines no @{name}.")))
    }

    /// The names of those that have a timeline.
    pub fn functions(&self) -> Vec<String> {
        match &self.log {
            Some(log) => log.functions.iter().map(|it| it.name.clone()).collect(),
            None => self.module().functions().map(|func| self.module().name_of(func.id()).into()).collect(),
        }
    }

    pub fn defines(&self, function: &str) -> bool {
        match &self.log {
            Some(log) => log.functions.iter().any(|it| it.name == function),
            None => self.defined(function).is_ok(),
        }
    }

    pub fn timeline(&self, function: &str) -> Result<Rc<Timeline>, Problem> {
        let mut last = self.known.timeline.borrow_mut();
        if last.as_ref().is_none_or(|it| it.steps[0][Side::After].module.name_of(it.function) != function) {
            // What is known of the last function is dropped before the next takes memory.
            *last = None;
            self.known.step.take();
            self.known.rival.take();
            *last = Some(self.make_timeline(function, self.known.inherited.take())?.into());
        }
        Ok(last.clone().expect("it has just been made"))
    }

    pub fn step(&self, place: &Place) -> Result<Rc<Step>, Problem> {
        if let Some((_, step)) = self.known.step.borrow().as_ref().filter(|(last, _)| last == place) {
            return Ok(step.clone());
        }
        let step = self.make_step(place)?;
        self.known.step.replace(Some((place.clone(), step.clone())));
        Ok(step)
    }

    /// The function and its callees after a step.
    pub(crate) fn run_to(&self, function: GlobalId, step: usize) -> Result<Run, Problem> {
        let last = self.known.run.take().filter(|run| run.follows_only(function) && run.step <= step);
        let mut run =
            last.unwrap_or_else(|| Run::start(&self.pipeline, self.module().clone(), vec![function]));
        run.advance_to(&self.pipeline, step)?;
        self.known.run.replace(Some(run.clone()));
        Ok(run)
    }

    /// The whole module after a step. It is made anew each time.
    pub fn module_after(&self, step: usize) -> Result<Module, Problem> {
        let mut run = Run::of_everything(self.module().clone());
        run.advance_to(&self.pipeline, step)?;
        Ok(run.module)
    }

    pub(crate) fn changed_functions(&self) -> &FxHashSet<GlobalId> {
        self.known.changed.get_or_init(|| self.pipeline.changed_functions(self.module()))
    }

    /// The checker's latest verdicts, so that typing an input does not start its search again.
    pub(crate) fn verdicts(&self) -> &RefCell<Vec<(Place, Verdict)>> {
        &self.known.verdicts
    }

    pub(crate) fn into_parts(self) -> (Module, Pipeline) {
        (Rc::unwrap_or_clone(self.reading).module, self.pipeline)
    }

    pub fn ask<Q: Query>(&self, query: Q) -> Result<Q::Answer, Problem> {
        Ok(Q::answer_in(answer(self, query.into_request())?).expect("each query gets its own kind of answer"))
    }
}
