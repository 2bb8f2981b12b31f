//! One input, and what has been worked out about it so far.
//!
//! Nothing runs until a question needs it, and then only for the function that is asked about.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use passlens_ir::parse::Reading;
use passlens_ir::{GlobalId, Module};
use passlens_views::protocol::{Activity, Halt, Query};
use passlens_views::run::Verdict;
use passlens_views::{Input, Place, Problem};
use rustc_hash::FxHashSet;

use crate::references::possible_callees;
use crate::timeline::{Pipeline, Reporter, Run, Step, Timeline};
use crate::{answer, text};

pub struct Session {
    input: Rc<Input>,
    pub(crate) reading: Rc<Reading>,
    pub(crate) pipeline: Pipeline,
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
        let pipeline = Pipeline::new(&input, halt, report.clone())?;
        report(Activity::Reading);
        text::check_length(&input.ir)?;
        let (reading, inherited) = match earlier.and_then(|earlier| earlier.bequest(&input.ir, &pipeline)) {
            Some(bequest) => bequest,
            None => (Reading::new(input.ir.as_bytes()).map_err(text::problem)?.into(), Vec::new()),
        };
        Ok(Session {
            input,
            reading,
            pipeline,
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
            && timeline
                .as_ref()
                .is_some_and(|it| !possible_callees(&reading.module, &[it.function]).contains(&edited));
        Some((reading.into(), steps.filter(|_| is_unaffected).cloned().collect()))
    }

    /// Another pipeline on the same text.
    pub(crate) fn rival(&self, passes: &str) -> Result<Rc<Session>, Problem> {
        let mut last = self.known.rival.borrow_mut();
        if let Some(rival) = last.as_ref().filter(|rival| rival.input.passes == passes) {
            return Ok(rival.clone());
        }
        let input = Input { passes: passes.into(), forced: Vec::new(), ..(*self.input).clone() }.into();
        let pipeline = self.pipeline.aside(passes)?;
        let (reading, inherited) = self.bequest(&self.input.ir, &pipeline).expect("the text is the same");
        let known = Known { inherited: inherited.into(), ..Known::default() };
        Ok(last.insert(Session { input, reading, pipeline, known }.into()).clone())
    }

    pub fn input(&self) -> &Rc<Input> {
        &self.input
    }

    /// The input, as it was read.
    pub fn module(&self) -> &Module {
        &self.reading.module
    }

    pub fn step_name(&self, step: usize) -> &str {
        self.pipeline.name(step)
    }

    pub fn last_step(&self) -> usize {
        self.pipeline.last_step()
    }

    pub fn function(&self, name: &str) -> Result<GlobalId, Problem> {
        let function =
            self.module().find_global(name).filter(|&function| self.module().body(function).is_some());
        function.ok_or_else(|| Problem::new(format!("The input defines no @{name}.")))
    }

    pub fn timeline(&self, function: &str) -> Result<Rc<Timeline>, Problem> {
        let (function, mut last) = (self.function(function)?, self.known.timeline.borrow_mut());
        if last.as_ref().is_none_or(|timeline| timeline.function != function) {
            // The last one is dropped before the next takes memory.
            (*last, *self.known.step.borrow_mut()) = (None, None);
            let mut known = self.known.inherited.take();
            known.retain(|step| step.function() == function);
            *last = Some(self.pipeline.timeline(self.module(), function, known).into());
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
