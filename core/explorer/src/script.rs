//! The user's script, as a pass and as an analysis. The host brings the interpreter, which is large.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::OnceLock;

use passlens_analysis::Facts;
use passlens_analysis::dataflow::Unsolved;
use passlens_passes::script::{Analysis, Fault, Held, Load, NAME, Script, Transcript, as_pass};
use passlens_passes::{Options, Runner};
use passlens_views::protocol::Origin;
use passlens_views::script::{self as view, Request, Response, TranscriptQuery};
use passlens_views::{Input, Problem, Side};

use crate::Session;
use crate::dataflow::{Plan, Presented, Text, Worked, work};

static INTERPRETER: OnceLock<Load> = OnceLock::new();

pub fn install(interpreter: Load) {
    INTERPRETER.get_or_init(|| interpreter);
}

pub fn load(text: &str) -> Result<Rc<dyn Script>, Problem> {
    let load = INTERPRETER.get().ok_or_else(|| Problem::new("this build of passlens has no Python"))?;
    load(text).map_err(|Fault { line, message }| Problem { message, origin: Origin::Script(line) })
}

pub(crate) fn of(input: &Input) -> Result<Option<Rc<dyn Script>>, Problem> {
    input.script.as_deref().map(load).transpose()
}

struct Shown<'a>(Box<dyn Analysis + 'a>);

impl<'a> Presented for Shown<'a> {
    type Analysis = Box<dyn Analysis + 'a>;

    fn analysis(&self) -> &Self::Analysis {
        &self.0
    }

    fn facts(&self, value: &Held) -> Vec<Text> {
        value.members.to_vec()
    }
}

pub fn solve(script: &dyn Script, facts: Facts, plan: Plan) -> (Result<Worked, Unsolved>, Transcript) {
    match script.analysis(facts).map(Shown) {
        Ok(shown) => (work(facts.func(), &shown, plan), shown.0.transcript()),
        Err(fault) => (
            Err(Unsolved::Failed(fault.to_string())),
            Transcript { fault: Some(fault), ..Transcript::default() },
        ),
    }
}

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    match request {
        Request::Transcript(query) => transcript(session, &query).map(Response::Transcript),
        Request::Sheet(_) | Request::Mark(_) => Err(Problem::new("this worker cannot grade")),
    }
}

/// The timeline keeps nothing that a script prints, so the script runs again.
fn transcript(session: &Session, query: &TranscriptQuery) -> Result<view::Transcript, Problem> {
    let script = of(session.input())?.ok_or_else(|| Problem::new("There is no script."))?;
    let steps = &session.timeline(&query.function)?.steps;
    let runs = session.pipeline.names().into_iter().zip(steps).filter(|(pass, _)| *pass == NAME);
    let heard = Rc::new(RefCell::new(Vec::new()));
    let pass = as_pass(script.clone(), {
        let heard = heard.clone();
        move |transcript| heard.borrow_mut().push(transcript.clone())
    });
    for (_, earlier) in runs {
        let options = Options { ignore_optnone: session.input().ignore_optnone, ..Options::default() };
        // A failure is in the transcript.
        let _ =
            Runner::new(options).run_on(&pass, &mut earlier[Side::After].module.clone(), earlier.function());
    }
    let mut heard = heard.take();
    if let Some(step) = steps.get(query.step).filter(|_| script.is_analysis()) {
        heard.push(solve(&*script, step[Side::After].facts(), Plan::default()).1);
    }
    Ok(view::Transcript {
        printed: heard.iter().map(|it| &*it.printed).collect(),
        fault: heard.into_iter().find_map(|it| it.fault).map(|fault| (fault.line, fault.message)),
        is_left_out: script.is_pass() && session.log.is_none() && !session.pipeline.names().contains(&NAME),
    })
}
