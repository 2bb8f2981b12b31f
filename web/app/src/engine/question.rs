//! Questions of any type, so that the code which asks them is compiled only once.

use std::any::Any;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use passlens_views::protocol::{Query, Request, Response};
use passlens_views::{Input, Problem, graphs, listing, overview, why};

const REMEMBERED_ANSWERS: usize = 128;

pub type Answer = Result<Rc<dyn Any>, Problem>;

#[derive(Clone)]
pub struct AnyQuery {
    pub request: Request,
    unpack: fn(Response) -> Option<Rc<dyn Any>>,
}

impl PartialEq for AnyQuery {
    fn eq(&self, other: &Self) -> bool {
        self.request == other.request
    }
}

impl AnyQuery {
    pub fn new<Q: Query>(query: Q) -> Self {
        AnyQuery { request: query.into_request(), unpack: |response| Some(Rc::new(Q::answer_in(response)?)) }
    }

    pub fn answer_in(&self, response: Response) -> Answer {
        (self.unpack)(response).ok_or_else(|| Problem::new("the worker answered another question"))
    }

    /// The views go on to a new input only when its overview has come.
    pub fn is_overview(&self) -> bool {
        matches!(self.request, Request::Overview(overview::Request::Overview(_)))
    }

    /// Whether it fills a pane, and is likely to be asked again of the text after the next key.
    pub fn is_for_pane(&self) -> bool {
        matches!(
            self.request,
            Request::Listing(listing::Request::Listing(_))
                | Request::Graphs(graphs::Request::Scene(_))
                | Request::Why(why::Request::Decisions(_))
        )
    }
}

/// A query that some component has. Dropping it withdraws its question.
pub type Ticket = Rc<AnyQuery>;

pub struct Question {
    pub input: Rc<Input>,
    pub query: AnyQuery,
    /// Nobody waits for a question that is asked ahead. Its answer is only remembered.
    pub deliver: Option<Box<dyn FnOnce(Answer)>>,
    pub ticket: Weak<AnyQuery>,
}

impl Question {
    pub fn is_wanted(&self) -> bool {
        self.ticket.strong_count() > 0
    }
}

/// The latest answers, all about one input, so that going back to a step draws at once.
#[derive(Default)]
pub struct Memory {
    input: Rc<Input>,
    answers: VecDeque<(AnyQuery, Rc<dyn Any>)>,
}

impl Memory {
    pub fn keep(&mut self, question: &Question, answer: Rc<dyn Any>) {
        if self.input != question.input {
            *self = Memory { input: question.input.clone(), answers: VecDeque::new() };
        }
        self.answers.push_front((question.query.clone(), answer));
        self.answers.truncate(REMEMBERED_ANSWERS);
    }

    pub fn recall(&self, input: &Rc<Input>, query: &AnyQuery) -> Option<Rc<dyn Any>> {
        let (_, answer) = self.answers.iter().find(|(asked, _)| asked == query)?;
        (self.input == *input).then(|| answer.clone())
    }
}
