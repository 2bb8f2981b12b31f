//! Turns an input into timelines, and builds views of their steps.
//!
//! A [`Session`] is one input, and `timeline` makes its steps. Each other module answers one group of
//! queries. The page reaches them through [`Explorer`], and the command line through [`Session::ask`].

pub mod assembly;
pub mod bisect;
mod bookmark;
mod clang;
mod commentary;
mod compare;
pub mod dataflow;
mod export;
pub mod graphs;
mod lesson;
mod listing;
pub mod marks;
pub mod names;
mod notation;
mod overview;
mod references;
mod related;
pub mod repair;
pub mod report;
pub mod run;
pub mod script;
mod session;
#[cfg(test)]
mod tests;
mod text;
mod textbook;
mod timeline;
mod what_if;
pub mod why;

use std::rc::Rc;

use passlens_views::protocol::{Activity, Message, Origin, Request, Response};
use passlens_views::{Input, Problem, overview as overview_view};

pub use lesson::find_line;
pub use notation::Notation;
pub use overview::{first_function, functions};
pub use session::Session;
pub use text::{Printer, item_of_value};
pub use timeline::{Snapshot, Step, Timeline, has_pair};

/// What it guards is left out of the smallest build, which then asks for a larger one.
const IS_WHOLE: bool = cfg!(feature = "whole");

fn too_small<T>() -> Result<T, Problem> {
    Err(Problem { message: "this worker cannot do that".into(), origin: Origin::SmallBuild })
}

/// Answers the queries that need neither the interpreter nor the backend, and so brings in neither.
pub fn answer_about_passes(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Compare(_) | Request::Export(_) | Request::Clang(_) if !IS_WHOLE => return too_small(),
        Request::Overview(request) => Response::Overview(overview::answer(session, request)?),
        Request::Listing(request) => Response::Listing(listing::answer(session, request)?),
        Request::Why(request) => Response::Why(why::answer(session, request)?),
        Request::Compare(request) => Response::Compare(compare::answer(session, request)?),
        Request::Export(request) => Response::Export(export::answer(session, request)?),
        Request::Lesson(request) => Response::Lesson(lesson::answer(session, request, None)?),
        Request::Bookmark(request) => Response::Bookmark(bookmark::answer(session, request)?),
        Request::Repair(request) => {
            Response::Repair(repair::answer(session.input(), Some(session), request)?)
        }
        Request::Graphs(request) => Response::Graphs(graphs::answer(session, request)?),
        Request::Clang(request) => Response::Clang(clang::answer(session, request)?),
        Request::Run(_) | Request::Script(_) | Request::Assembly(_) | Request::Dataflow(_) => {
            return Err(Problem::new("this worker cannot run or compile"));
        }
    })
}

pub fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    match request {
        Request::Run(request) => run::answer(session, request).map(Response::Run),
        Request::Assembly(request) => assembly::answer(session, request).map(Response::Assembly),
        Request::Dataflow(request) => dataflow::answer(session, request).map(Response::Dataflow),
        Request::Script(request) => script::answer(session, request).map(Response::Script),
        Request::Lesson(request) => {
            lesson::answer(session, request, Some(dataflow::mark)).map(Response::Lesson)
        }
        other => textbook::answer(session, other),
    }
}

pub type Answerer = fn(&Session, Request) -> Result<Response, Problem>;

/// Answers the page's messages, and keeps a session for as long as the input stays the same.
pub struct Explorer {
    answer: Answerer,
    report: timeline::Reporter,
    input: Rc<Input>,
    /// The last one that could be read. The page goes on asking about it while the text is broken.
    session: Option<Session>,
}

impl Explorer {
    pub fn new(answer: Answerer, report: impl Fn(Activity) + 'static) -> Self {
        Explorer { answer, report: Rc::new(report), input: Rc::default(), session: None }
    }

    pub fn handle(&mut self, Message { input, kept, halt, request }: Message) -> Result<Response, Problem> {
        if let Some(input) = input.map(Rc::unwrap_or_clone) {
            let ir = kept
                .around(&self.input.ir, input.ir)
                .ok_or_else(|| Problem::new("the worker has another text"))?;
            self.input = Input { ir, ..input }.into();
        }
        // These two are most needed when the input is broken.
        match request {
            Request::Overview(overview_view::Request::Catalog(_)) => {
                return Ok(Response::Overview(overview_view::Response::Catalog(overview::catalog())));
            }
            Request::Repair(request) => {
                (self.report)(Activity::Reading);
                return repair::answer(&self.input, self.session.as_ref(), request).map(Response::Repair);
            }
            _ => {}
        }
        let session = match &mut self.session {
            Some(session) if *session.input() == self.input => session,
            last => {
                let session = Session::after(last.as_ref(), self.input.clone(), halt, self.report.clone())?;
                last.insert(session)
            }
        };
        // Sharing the text makes the next comparison quick, and frees a copy.
        self.input = session.input().clone();
        (self.report)(Activity::Answering);
        (self.answer)(session, request)
    }
}
