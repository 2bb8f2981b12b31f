//! Some work on one input, run as the page runs it.

use std::rc::Rc;
use std::sync::Arc;

use passlens_explorer::dataflow::{ANALYSES, Plan};
use passlens_explorer::{Notation, Session, Step, script};
use passlens_views::bookmark::Reference;
use passlens_views::run::{OutcomesQuery, Verdict, VerdictQuery};
use passlens_views::{After, Document, Edit, Place, Problem, Side};
use serde::{Deserialize, Serialize};

use crate::rubric::{Exercise, Kind, Rubric};
use crate::submission::Submission;

pub struct Attempt<'a> {
    exercise: &'a Exercise,
    pub document: Document,
    /// IR that stands for the result of the last step.
    written: Option<Rc<str>>,
}

/// An attempt whose steps have all run.
pub struct Opened<'a> {
    exercise: &'a Exercise,
    session: Session,
    pub place: Place,
    step: Rc<Step>,
}

pub enum Judgement {
    /// With how strong that is.
    Right(String),
    Wrong(String),
    Inconclusive(String),
}

/// IN and OUT of a block, each sorted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub block: String,
    pub ends: [Vec<String>; 2],
}

impl<'a> Attempt<'a> {
    pub fn of_passes(exercise: &'a Exercise, passes: &str) -> Self {
        Attempt { exercise, document: Document::new(&exercise.ir, passes), written: None }
    }

    pub fn new(rubric: &Rubric, exercise: &'a Exercise, submission: &Submission) -> Self {
        let mut attempt = Attempt::of_passes(exercise, &rubric.passes);
        match submission {
            Submission::Script(text) => {
                attempt.document.set_script(Some(text.clone()));
                if rubric.kind == Kind::Pass {
                    attempt.document.set_passes(passlens_views::script::after(&rubric.passes));
                }
            }
            Submission::Ir { module, versions } => {
                let version = versions.iter().rev().find(|it| it.function == exercise.function);
                attempt.written = Some(version.map_or(module, |it| &it.text).clone());
            }
        }
        attempt
    }

    /// Also puts the written IR into the document, where a link can carry it.
    pub fn open_and_record(&mut self) -> Result<Opened<'a>, Problem> {
        if let Some(text) = self.written.clone() {
            let step = Attempt { written: None, document: self.document.clone(), ..*self }.open()?.step;
            let function = self.exercise.function.clone();
            self.document.edits = vec![Edit { function, step: Reference::Text(step.label.clone()), text }];
        }
        self.open()
    }

    pub fn open(&self) -> Result<Opened<'a>, Problem> {
        let session = Session::new(self.document.input.clone())?;
        let timeline = session.timeline(&self.exercise.function)?;
        timeline.halt.clone().map_or(Ok(()), Err)?;
        let after = self.written.clone().map_or(After::Pass, After::Written);
        let place = Place { after, ..Place::new(&self.exercise.function, timeline.last_step()) };
        Ok(Opened { exercise: self.exercise, step: session.step(&place)?, session, place })
    }
}

impl Opened<'_> {
    pub fn judge(&self) -> Result<Judgement, Problem> {
        if self.place.after == After::Pass
            && Arc::ptr_eq(&self.step[Side::Before].func, &self.step[Side::After].func)
        {
            return Ok(Judgement::Right("nothing is changed".into()));
        }
        let verdict =
            self.session.ask(VerdictQuery { place: self.place.clone(), typed: self.exercise.run.clone() })?;
        Ok(match (verdict.counterexample(), &verdict) {
            (Some(example), _) => {
                let input = example.input.lines().collect::<Vec<_>>().join("; ");
                let site = example.site.as_ref().map(|site| format!(" ({site})")).unwrap_or_default();
                let given = if input.is_empty() { input } else { format!("with `{input}`, ") };
                Judgement::Wrong(format!("{given}{}{site}", example.difference))
            }
            (_, Verdict::Inconclusive { reason }) => Judgement::Inconclusive(reason.clone()),
            _ => Judgement::Right(verdict.to_string()),
        })
    }

    /// How many instructions the result executes on the exercise's run, if it has one.
    pub fn executed(&self) -> Result<Option<u64>, Problem> {
        let Some(input) = self.exercise.run.clone() else { return Ok(None) };
        let outcome = self.session.ask(OutcomesQuery { place: self.place.clone(), input })?.sides.after;
        match outcome.is_defined {
            true => Ok(Some(outcome.instructions)),
            false => Err(Problem::new(format!("on the measured run, the function {}", outcome.ending))),
        }
    }

    /// The fixed point of one of our analyses, or else of the script.
    pub fn table(&self, analysis: Option<&str>) -> Result<Vec<Row>, Problem> {
        let names = Notation::new(self.step[Side::After].facts(), false);
        let worked = match (analysis, &self.session.input().script) {
            (Some(name), _) => {
                let found = ANALYSES.iter().find(|it| it.name == name);
                (found.ok_or_else(|| Problem::new(format!("there is no analysis `{name}`")))?.work)(
                    &names,
                    Plan::default(),
                )
            }
            (None, Some(text)) => script::solve(&*script::load(text)?, names.facts, Plan::default()).0,
            (None, None) => return Err(Problem::new("an analysis must be handed in as a script")),
        };
        let worked = worked.and_then(|mut worked| worked.failure.take().map_or(Ok(worked), Err));
        let rows =
            worked.map_err(|unsolved| Problem::new(unsolved.to_string()))?.blocks.into_iter().map(|sets| {
                let mut ends =
                    sets.ends().map(|facts| facts.iter().map(ToString::to_string).collect::<Vec<_>>());
                ends.iter_mut().for_each(|facts| facts.sort());
                Row { block: names.block(sets.block), ends }
            });
        Ok(rows.collect())
    }
}
