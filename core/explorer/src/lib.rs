//! Runs a passlens pipeline, keeps its snapshots and builds views of them.
//!
//! A [`Session`] is one run of one input. Each other module answers one group of queries about it.
//! The page reaches them through [`Explorer`], and the command line calls them directly.

pub mod assembly;
mod changes;
mod clang;
mod compare;
mod export;
pub mod graphs;
mod lesson;
mod listing;
mod overview;
mod related;
pub mod repair;
pub mod run;
mod session;
mod sides;
#[cfg(test)]
mod tests;
mod text;
mod what_if;
mod why;

use std::rc::Rc;

use passlens_views::protocol::{Activity, Message, Request, Response};
use passlens_views::{Input, Problem, overview as overview_view};

pub use session::Session;
pub use sides::{Sides, Snapshot};
pub use text::{Printer, item_of_value};

/// Answers the page's messages, and runs the pipeline again only when the input has changed.
#[derive(Default)]
pub struct Explorer {
    input: Rc<Input>,
    /// The last run that succeeded. The page goes on asking about it while the text is broken.
    session: Option<Session>,
}

impl Explorer {
    pub fn handle(
        &mut self,
        message: Message,
        report: &mut dyn FnMut(Activity),
    ) -> Result<Response, Problem> {
        if let Some(input) = message.input {
            self.input = input;
        }
        // These two are most needed when the input is broken.
        match message.request {
            Request::Overview(overview_view::Request::Catalog(_)) => {
                return Ok(Response::Overview(overview_view::Response::Catalog(overview::catalog())));
            }
            Request::Repair(request) => {
                report(Activity::Reading);
                return repair::answer(&self.input, request).map(Response::Repair);
            }
            _ => {}
        }
        let session = match &mut self.session {
            Some(session) if *session.input() == self.input => session,
            last => {
                let session = Session::run(self.input.clone(), last.as_ref(), message.halt, report)?;
                last.insert(session)
            }
        };
        report(Activity::Answering);
        session.answer(message.request)
    }
}
