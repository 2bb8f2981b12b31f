//! The file that an instructor writes, and the goals that its reference sets.

use std::collections::BTreeSet;
use std::rc::Rc;

use passlens_explorer::Session;
use passlens_views::lesson::read_toml;
use passlens_views::{Document, Problem};
use serde::Deserialize;

use crate::attempt::{Attempt, Judgement};
use crate::rubric::{Exercise, Goal, Kind, MAX_INPUTS, MAX_POINTS, Rubric};
use crate::submission::Submission;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Assignment {
    title: String,
    #[serde(default)]
    summary: String,
    text: String,
    #[serde(default)]
    kind: Kind,
    #[serde(default)]
    passes: String,
    starter: Option<Rc<str>>,
    reference: Reference,
    #[serde(default)]
    points: Points,
    #[serde(rename = "input")]
    inputs: Vec<Input>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reference {
    Script(Rc<str>),
    Passes(String),
    Analysis(String),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Points {
    correct: f64,
    gain: f64,
}

impl Default for Points {
    fn default() -> Self {
        Points { correct: 1.0, gain: 1.0 }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Input {
    name: String,
    ir: Rc<str>,
    function: Option<String>,
    run: Option<String>,
    #[serde(default)]
    hidden: bool,
    points: Option<Points>,
}

/// Reads the file, and runs its reference on every input.
pub fn read_assignment(text: &str) -> Result<Rubric, String> {
    let Assignment { title, summary, text, kind, passes, starter, reference, points, inputs } =
        read_toml(text)?;
    if inputs.len() > MAX_INPUTS || inputs.iter().all(|input| input.hidden) {
        return Err(format!(
            "an assignment needs an [[input]] that is not hidden, and takes at most {MAX_INPUTS}"
        ));
    }
    let mut names = BTreeSet::new();
    if let Some(twin) = inputs.iter().find(|input| !names.insert(&input.name)) {
        return Err(format!("two inputs are named `{}`", twin.name));
    }
    let mut rubric = Rubric { title, summary, text, kind, passes, starter, exercises: Vec::new() };
    for input in inputs {
        let name = input.name.clone();
        let exercise = exercise(&rubric, input, points, &reference);
        rubric.exercises.push(exercise.map_err(|problem| format!("the input `{name}`: {problem}"))?);
    }
    Ok(rubric)
}

fn hundredths(points: f64) -> Result<u32, Problem> {
    match (0.0..=f64::from(MAX_POINTS)).contains(&points) {
        true => Ok((points * 100.0).round() as u32),
        false => Err(Problem::new(format!("points must be from 0 to {MAX_POINTS}"))),
    }
}

fn exercise(
    rubric: &Rubric,
    input: Input,
    usual: Points,
    reference: &Reference,
) -> Result<Exercise, Problem> {
    let Input { name, ir, function, run, hidden, points } = input;
    let Points { correct, gain } = points.unwrap_or(usual);
    let first = Session::new(Document::new(&ir, "").input)?.functions().into_iter().next();
    let function = function.or(first).ok_or_else(|| Problem::new("it defines no function"))?;
    let function = function.trim_start_matches('@').into();
    let exercise =
        Exercise { name, ir, function, run, hidden, correct: hundredths(correct)?, goal: Goal::Correct };
    let goal = goal(rubric, &exercise, hundredths(gain)?, reference)?;
    Ok(Exercise { goal, ..exercise })
}

fn goal(rubric: &Rubric, exercise: &Exercise, points: u32, reference: &Reference) -> Result<Goal, Problem> {
    let untouched = Attempt::of_passes(exercise, &rubric.passes).open()?;
    let attempt = match (reference, rubric.kind) {
        (Reference::Script(text), _) => Attempt::new(rubric, exercise, &Submission::Script(text.clone())),
        (Reference::Passes(own), Kind::Pass) => {
            Attempt::of_passes(exercise, &format!("{},{own}", rubric.passes))
        }
        (Reference::Analysis(name), Kind::Analysis) => return untouched.table(Some(name)).map(Goal::Table),
        _ => {
            return Err(Problem::new(
                "`reference.analysis` goes with `kind = \"analysis\"`, and `reference.passes` does not",
            ));
        }
    };
    let blame = |problem: Problem| Problem::new(format!("the reference fails: {problem}"));
    let result = attempt.open().map_err(blame)?;
    if rubric.kind == Kind::Analysis {
        return result.table(None).map(Goal::Table).map_err(blame);
    }
    let before = untouched.executed()?;
    if let Judgement::Wrong(why) | Judgement::Inconclusive(why) = result.judge()? {
        return Err(Problem::new(format!("the checker does not accept the reference: {why}")));
    }
    Ok(match before.zip(result.executed().map_err(blame)?) {
        Some((before, reference)) if reference < before && points > 0 => {
            Goal::Gain { points, before, reference }
        }
        _ => Goal::Correct,
    })
}
