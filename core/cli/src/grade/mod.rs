//! The `grade` and `handout` commands.
//!
//! Each submission is marked in a process of its own, so that nothing it does can touch another's marks.

mod report;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{self, ExitCode, Stdio};

use indicatif::{ProgressBar, ProgressStyle};
use passlens_course::{Rubric, Submission, read_assignment};
use passlens_views::link::Link;
use passlens_views::script::{self, Mark};
use rayon::prelude::*;

use crate::failure::{Failure, Outcome};
use crate::input::read_text;
use crate::link::LOCAL_SITE;
use crate::output;
use report::{Graded, Line};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Mark scripts, hand-edited IR or links against an assignment
    Grade(Args),
    /// Print the link that gives students an assignment, without its hidden inputs and its reference
    Handout(Assignment),
    /// Mark the one submission on standard input
    #[command(hide = true)]
    GradeOne {
        #[arg(long)]
        base: String,
    },
}

#[derive(clap::Args)]
pub struct Assignment {
    /// The assignment's TOML file
    assignment: PathBuf,
    /// Where the site is served, for links
    #[arg(long, value_name = "URL", default_value = LOCAL_SITE)]
    base: String,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    assignment: Assignment,
    /// A script (.py), IR (.ll), a link, or another file that holds a link
    #[arg(required = true, value_name = "SUBMISSION")]
    submissions: Vec<PathBuf>,
    /// Print CSV, with a row for each submission
    #[arg(long, group = "format")]
    csv: bool,
    /// Print JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print Gradescope's results.json, for one submission
    #[arg(long, group = "format")]
    gradescope: bool,
    /// Write to OUT, not to standard output
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Command::Grade(args) => args.run()?,
            Command::Handout(assignment) => {
                let url = assignment.read()?.handout().url(&assignment.base).map_err(Failure::new)?;
                output::write(None, |out| writeln!(out, "{url}"))?;
            }
            Command::GradeOne { base } => grade_one(&base)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Assignment {
    fn read(&self) -> Result<Rubric, Failure> {
        let rubric = read_text(&self.assignment).and_then(|text| read_assignment(&text));
        rubric.map_err(|cause| Failure::new(format!("{}: {cause}", self.assignment.display())))
    }
}

impl Args {
    fn run(self) -> Result<(), Failure> {
        if self.gradescope && self.submissions.len() > 1 {
            return Err(Failure::new(
                "--gradescope takes one submission, as Gradescope grades one at a time",
            ));
        }
        self.check_output()?;
        let rubric = self.assignment.read()?;
        let (json, base) = (rubric.to_json(), &self.assignment.base);
        let style = ProgressStyle::with_template("{bar:40} {pos} of {len} submissions, {eta} left");
        let bar =
            ProgressBar::new(self.submissions.len() as u64).with_style(style.expect("the template is valid"));
        let grade = |(index, path): (usize, &PathBuf)| {
            let graded = grade(&json, index, path, base);
            bar.inc(1);
            graded
        };
        let all: Vec<Graded> = self.submissions.par_iter().with_max_len(1).enumerate().map(grade).collect();
        bar.finish_and_clear();
        output::write(self.output.as_deref(), |out| match (self.csv, self.json, self.gradescope) {
            (true, ..) => report::csv(&rubric, &all, out),
            (_, true, _) => writeln!(out, "{:#}", report::json(&rubric, &all)),
            (.., true) => writeln!(out, "{:#}", report::gradescope(&rubric, &all[0])),
            _ => report::text(&rubric, &all, out),
        })
    }

    /// Before the work, which may take minutes.
    fn check_output(&self) -> Result<(), Failure> {
        let Some(out) = self.output.as_ref().and_then(|out| out.canonicalize().ok()) else { return Ok(()) };
        let mut inputs = self.submissions.iter().chain([&self.assignment.assignment]);
        if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == out)) {
            return Err(Failure::new(format!(
                "{} is one of the files to read, so it is not written",
                out.display()
            )));
        }
        output::check_writable(&out)
            .map_err(|error| Failure::new(format!("cannot write {}: {error}", out.display())))
    }
}

fn grade(json: &str, index: usize, path: &Path, base: &str) -> Graded {
    let rubric = Rubric::from_json(json).expect("it has just been written");
    let given = path.to_string_lossy();
    let (name, submission) = match given.contains("://") && !path.exists() {
        true => (format!("link {}", index + 1), Submission::read("", &given)),
        false => (given.to_string(), read_text(path).and_then(|text| Submission::read(&given, &text))),
    };
    let mut lines = submission.as_ref().map(|it| in_own_process(json, it, base)).unwrap_or_default();
    for exercise in rubric.exercises.iter().skip(lines.len()) {
        let mark = match &submission {
            Err(cause) => exercise.unmarked(script::Outcome::Failed, format!("{name}: {cause}")),
            Ok(submission) => Mark {
                scene: Some(rubric.scene(exercise, submission)),
                ..exercise
                    .unmarked(script::Outcome::Inconclusive, "the process that marked it ended early".into())
            },
        };
        lines.push(line(mark, base));
    }
    Graded { name, lines }
}

/// The marks that it gave before it ended.
fn in_own_process(rubric: &str, submission: &Submission, base: &str) -> Vec<Line> {
    let run = || {
        let mut command = process::Command::new(std::env::current_exe()?);
        command.args(["grade-one", &format!("--base={base}")]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let job = serde_json::to_vec(&(rubric, submission))?;
        let sent = child.stdin.take().expect("it is piped").write_all(&job);
        child.wait_with_output().and_then(|output| sent.map(|()| output.stdout))
    };
    serde_json::Deserializer::from_slice(&run().unwrap_or_default())
        .into_iter()
        .map_while(Result::ok)
        .collect()
}

fn grade_one(base: &str) -> Result<(), Failure> {
    let (rubric, submission): (String, Submission) =
        serde_json::from_reader(io::stdin().lock()).map_err(Failure::new)?;
    let rubric = Rubric::from_json(&rubric)?;
    rubric.exercises.iter().try_for_each(|exercise| {
        let line = line(rubric.mark(exercise, &submission), base);
        output::write(None, |out| Ok(serde_json::to_writer(out, &line)?))
    })
}

fn line(Mark { points, outcome, detail, scene, .. }: Mark, base: &str) -> Line {
    let scene = scene.filter(|_| outcome != script::Outcome::Right);
    let link = scene.and_then(|(document, view)| Link::new(document, view).url(base).ok());
    Line { points, outcome, detail, link }
}
