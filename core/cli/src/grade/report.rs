//! The marks of a class, in each format. Only Gradescope's is meant for students' eyes.

use std::io::{self, Write};

use passlens_course::{Exercise, Rubric};
use passlens_views::script::{Outcome, points};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The mark on one input.
#[derive(Serialize, Deserialize)]
pub struct Line {
    /// In hundredths.
    pub points: u32,
    pub outcome: Outcome,
    pub detail: String,
    /// It shows why points were lost.
    pub link: Option<String>,
}

pub struct Graded {
    pub name: String,
    /// One for each exercise.
    pub lines: Vec<Line>,
}

impl Graded {
    fn points(&self) -> u32 {
        self.lines.iter().map(|line| line.points).sum()
    }

    /// The one that most needs a look.
    fn outcome(&self) -> &'static str {
        self.lines.iter().map(|line| line.outcome).max().unwrap_or(Outcome::Failed).name()
    }
}

fn most(rubric: &Rubric) -> u32 {
    rubric.exercises.iter().map(Exercise::most).sum()
}

fn number(hundredths: u32) -> f64 {
    f64::from(hundredths) / 100.0
}

/// A student's text must not steer the terminal, or pass for a line of the report.
fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn text(rubric: &Rubric, all: &[Graded], out: &mut impl Write) -> io::Result<()> {
    for graded in all {
        writeln!(
            out,
            "{}: {} of {}",
            on_one_line(&graded.name),
            points(graded.points()),
            points(most(rubric))
        )?;
        for (exercise, line) in
            rubric.exercises.iter().zip(&graded.lines).filter(|it| it.1.outcome != Outcome::Right)
        {
            let hidden = if exercise.hidden { " (hidden)" } else { "" };
            let share = format!("{} of {}", points(line.points), points(exercise.most()));
            writeln!(
                out,
                "  {}{hidden}: {share}, {}: {}",
                exercise.name,
                line.outcome.name(),
                on_one_line(&line.detail)
            )?;
            line.link.iter().try_for_each(|link| writeln!(out, "    {link}"))?;
        }
    }
    Ok(())
}

/// A spreadsheet takes a cell that starts with one of these signs for a formula.
fn as_text(cell: &str) -> String {
    let cell = on_one_line(cell);
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}

pub fn csv(rubric: &Rubric, all: &[Graded], out: &mut impl Write) -> io::Result<()> {
    // Every cell of text is quoted, for the spreadsheets that would split one at a `;`.
    let mut table = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out);
    let columns =
        |it: &Exercise| ["", ": fault", ": link"].map(|suffix| as_text(&format!("{}{suffix}", it.name)));
    let first = ["submission", "points", "out of", "outcome"].map(String::from);
    table.write_record(first.into_iter().chain(rubric.exercises.iter().flat_map(columns)))?;
    for graded in all {
        let cells = |line: &Line| {
            let fault =
                (line.outcome != Outcome::Right).then(|| format!("{}: {}", line.outcome.name(), line.detail));
            [
                points(line.points),
                as_text(&fault.unwrap_or_default()),
                as_text(line.link.as_deref().unwrap_or_default()),
            ]
        };
        let first =
            [as_text(&graded.name), points(graded.points()), points(most(rubric)), graded.outcome().into()];
        table.write_record(first.into_iter().chain(graded.lines.iter().flat_map(cells)))?;
    }
    table.flush()
}

pub fn json(rubric: &Rubric, all: &[Graded]) -> Value {
    let input = |(exercise, line): (&Exercise, &Line)| {
        json!({
            "input": exercise.name, "hidden": exercise.hidden, "points": number(line.points),
            "out_of": number(exercise.most()), "outcome": line.outcome.name(), "detail": line.detail, "link": line.link,
        })
    };
    let submission = |graded: &Graded| {
        let inputs: Value = rubric.exercises.iter().zip(&graded.lines).map(input).collect();
        json!({ "submission": graded.name, "points": number(graded.points()), "outcome": graded.outcome(), "inputs": inputs })
    };
    json!({ "assignment": rubric.title, "out_of": number(most(rubric)), "submissions": Value::from_iter(all.iter().map(submission)) })
}

/// A script can put what it is given into its error, so students see nothing of a hidden input but its mark.
pub fn gradescope(rubric: &Rubric, graded: &Graded) -> Value {
    let (mut tests, mut hidden) = (Vec::new(), 0);
    for (exercise, line) in rubric.exercises.iter().zip(&graded.lines) {
        let outcome = line.outcome.name();
        let mut name = exercise.name.clone();
        let mut output = format!("{outcome}: {}\n{}", line.detail, line.link.as_deref().unwrap_or_default());
        if exercise.hidden {
            hidden += 1;
            let for_staff = format!("Hidden input {hidden}: {name}");
            tests.push(json!({ "name": for_staff, "output": output, "output_format": "text", "visibility": "hidden" }));
            (name, output) = (format!("Hidden input {hidden}"), outcome.into());
        }
        tests.push(json!({
            "name": name, "score": number(line.points), "max_score": number(exercise.most()),
            "status": if line.outcome == Outcome::Right { "passed" } else { "failed" },
            "output": output.trim_end(), "output_format": "text",
            "visibility": if exercise.hidden { "after_published" } else { "visible" },
        }));
    }
    json!({ "score": number(graded.points()), "stdout_visibility": "hidden", "tests": tests })
}
