//! What counts on each input, and the marks that follow from it.

use std::rc::Rc;

use passlens_views::link::Link;
use passlens_views::protocol::Origin;
use passlens_views::run::{Pane, grouped};
use passlens_views::script::{LAST_STEP, Mark, Outcome, Sheet};
use passlens_views::{Document, Problem, Tab, View};
use serde::{Deserialize, Serialize};

use crate::attempt::{Attempt, Judgement, Opened, Row};
use crate::submission::Submission;

pub const MAX_INPUTS: usize = 100;
/// For correctness on one input, and for gain.
pub const MAX_POINTS: u32 = 1_000;

/// An assignment without its reference. Released links hold this as JSON, so they must stay readable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rubric {
    pub title: String,
    pub summary: String,
    pub(crate) text: String,
    pub(crate) kind: Kind,
    pub(crate) passes: String,
    pub(crate) starter: Option<Rc<str>>,
    pub exercises: Vec<Exercise>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Pass,
    Analysis,
}

/// One input. Points are in hundredths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exercise {
    pub name: String,
    pub hidden: bool,
    pub(crate) ir: Rc<str>,
    pub(crate) function: String,
    /// The arguments on which instructions are counted.
    pub(crate) run: Option<String>,
    pub(crate) correct: u32,
    pub(crate) goal: Goal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    Correct,
    /// The instructions that the run executes without the work, and after the reference.
    Gain {
        points: u32,
        before: u64,
        reference: u64,
    },
    Table(Vec<Row>),
}

/// The points, the outcome and the detail of a mark.
type Finding = (u32, Outcome, String);

impl Exercise {
    pub fn most(&self) -> u32 {
        self.correct + if let Goal::Gain { points, .. } = self.goal { points } else { 0 }
    }

    /// The mark of work that could not be run here.
    pub fn unmarked(&self, outcome: Outcome, detail: String) -> Mark {
        Mark { points: 0, most: self.most(), outcome, detail, scene: None }
    }

    /// A link can hold any numbers.
    fn is_sound(&self) -> bool {
        let is_sound = |points: u32| points <= 100 * MAX_POINTS;
        let goal_is_sound = match self.goal {
            Goal::Gain { points, before, reference } => is_sound(points) && reference < before,
            _ => true,
        };
        is_sound(self.correct) && goal_is_sound
    }
}

impl Rubric {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a rubric holds only what JSON can")
    }

    pub fn from_json(json: &str) -> Result<Rubric, Problem> {
        let unreadable = |cause: &dyn ToString| {
            Problem::new(format!("The assignment cannot be read: {}.", cause.to_string()))
        };
        let rubric: Rubric = serde_json::from_str(json).map_err(|error| unreadable(&error))?;
        let is_sound = (1..=MAX_INPUTS).contains(&rubric.exercises.len())
            && rubric.exercises.iter().all(Exercise::is_sound);
        if is_sound { Ok(rubric) } else { Err(unreadable(&"its inputs or points are out of range")) }
    }

    /// What students are given: the text, the starter and the open inputs, and nothing else.
    pub fn handout(&self) -> Link {
        let open = Rubric {
            exercises: self.exercises.iter().filter(|it| !it.hidden).cloned().collect(),
            ..self.clone()
        };
        let first = &open.exercises[0];
        let mut view = self.view(first);
        let document = match &self.starter {
            Some(starter) => Attempt::new(self, first, &Submission::Script(starter.clone())).document,
            None => {
                view.tab = Tab::Run;
                Attempt::of_passes(first, &self.passes).document
            }
        };
        Link::new(Document { assignment: Some(open.to_json().into()), ..document }, view)
    }

    pub(crate) fn sheet(&self) -> Sheet {
        let inputs = self.exercises.iter().map(|it| (it.name.clone(), it.ir.clone())).collect();
        Sheet { title: self.title.clone(), text: self.text.clone(), inputs }
    }

    fn view(&self, exercise: &Exercise) -> View {
        let tab = if self.kind == Kind::Analysis { Tab::Dataflow } else { Tab::Ir };
        let mut view =
            View { function: Some(exercise.function.clone()), step: Some(LAST_STEP), tab, ..View::default() };
        if self.starter.is_none() {
            view.run.pane = Pane::Editor;
        }
        view.run.inputs.extend(exercise.run.clone().map(|run| (exercise.function.clone(), run)));
        view
    }

    /// Where a mark's link leads, if the work cannot be run.
    pub fn scene(&self, exercise: &Exercise, submission: &Submission) -> (Document, View) {
        (Attempt::new(self, exercise, submission).document, self.view(exercise))
    }

    pub fn mark(&self, exercise: &Exercise, submission: &Submission) -> Mark {
        let (mut attempt, mut view) = (Attempt::new(self, exercise, submission), self.view(exercise));
        let found = attempt.open_and_record().and_then(|result| match &exercise.goal {
            Goal::Table(expected) => Ok(mark_table(exercise, expected, &result.table(None)?, &mut view)),
            _ => mark_pass(exercise, &result, &mut view),
        });
        let (points, outcome, detail) = found.unwrap_or_else(|problem| {
            // A fault of our own says nothing of the work.
            let outcome =
                if problem.origin == Origin::Passlens { Outcome::Inconclusive } else { Outcome::Failed };
            (0, outcome, problem.to_string())
        });
        Mark { points, most: exercise.most(), outcome, detail, scene: Some((attempt.document, view)) }
    }
}

fn mark_pass(exercise: &Exercise, result: &Opened, view: &mut View) -> Result<Finding, Problem> {
    let strength = match result.judge()? {
        Judgement::Right(strength) => strength,
        Judgement::Wrong(why) => {
            (view.tab, view.run.replay) = (Tab::Run, true);
            return Ok((0, Outcome::Wrong, why));
        }
        Judgement::Inconclusive(why) => {
            view.tab = Tab::Run;
            return Ok((0, Outcome::Inconclusive, why));
        }
    };
    let Goal::Gain { points, before, reference } = exercise.goal else {
        return Ok((exercise.correct, Outcome::Right, strength));
    };
    let executed = result.executed()?.unwrap_or(before);
    let counts = [executed, before, reference].map(grouped);
    let detail = format!(
        "{strength}; executes {} instructions of {}, and the reference {}",
        counts[0], counts[1], counts[2]
    );
    if executed <= reference {
        return Ok((exercise.most(), Outcome::Right, detail));
    }
    view.tab = Tab::Run;
    let share =
        u128::from(points) * u128::from(before.saturating_sub(executed)) / u128::from(before - reference);
    Ok((exercise.correct + share as u32, Outcome::Slower, detail))
}

fn mark_table(exercise: &Exercise, expected: &[Row], found: &[Row], view: &mut View) -> Finding {
    for (expected, found) in expected.iter().zip(found) {
        for ((set, expected), facts) in ["IN", "OUT"].into_iter().zip(&expected.ends).zip(&found.ends) {
            let lacking =
                expected.iter().find(|fact| facts.binary_search(fact).is_err()).map(|fact| ("lacks", fact));
            let extra = facts
                .iter()
                .find(|fact| expected.binary_search(fact).is_err())
                .map(|fact| ("should not have", fact));
            if let Some((verb, fact)) = lacking.or(extra) {
                view.dataflow.pick(Some([&found.block, set, fact]));
                return (0, Outcome::Wrong, format!("{set} of `{}` {verb} `{fact}`", found.block));
            }
        }
    }
    match expected.len() == found.len() {
        true => (exercise.correct, Outcome::Right, "every set is as it should be".into()),
        false => (0, Outcome::Inconclusive, "the input no longer has the blocks that it had".into()),
    }
}
