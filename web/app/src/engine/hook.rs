//! Asking a worker from inside a component.

use std::any::Any;
use std::rc::Rc;

use passlens_views::protocol::Query;
use passlens_views::{Input, Problem};
use yew::prelude::*;

use super::{AnyQuery, Engine};

/// The state of a question that changes over time.
pub struct Reply<A: ?Sized> {
    /// The last good answer. It stays while a newer question is pending or has failed, so nothing flickers.
    pub value: Option<Rc<A>>,
    /// The input that `value` is about.
    pub input: Option<Rc<Input>>,
    /// Why the last question to be answered failed.
    pub problem: Option<Problem>,
    pub pending: bool,
}

impl<A: ?Sized> Default for Reply<A> {
    fn default() -> Self {
        Reply { value: None, input: None, problem: None, pending: false }
    }
}

impl<A: ?Sized> Reply<A> {
    /// The answer to the question as it is now, and never to an earlier one.
    pub fn current(&self) -> Option<&Rc<A>> {
        self.value.as_ref().filter(|_| !self.pending && self.problem.is_none())
    }

    fn settle(&mut self, input: Rc<Input>, answer: Result<Rc<A>, Problem>) {
        self.pending = false;
        match answer {
            Ok(value) => (self.value, self.input, self.problem) = (Some(value), Some(input), None),
            Err(problem) => self.problem = Some(problem),
        }
    }
}

/// Asks `engine` whenever `question` changes. Without a question the reply is empty.
#[hook]
pub fn use_answer<Q: Query>(engine: &Engine, question: Option<(Rc<Input>, Q)>) -> Reply<Q::Answer> {
    let question = question.map(|(input, query)| (input, AnyQuery::new(query)));
    let Reply { value, input, problem, pending } = use_any_answer(engine, question);
    Reply { value: value.and_then(|value| value.downcast().ok()), input, problem, pending }
}

#[hook]
fn use_any_answer(engine: &Engine, question: Option<(Rc<Input>, AnyQuery)>) -> Reply<dyn Any> {
    let reply = use_mut_ref(Reply::default);
    let redraw = use_force_update();
    // A memo, unlike an effect, runs during this render: a remembered answer is drawn in the same frame.
    use_memo(question, |question| {
        let Some((input, query)) = question.clone() else {
            reply.take();
            return None;
        };
        let ticket = engine.ticket_for(query);
        if let Some(answer) = engine.recall(&input, &ticket) {
            reply.borrow_mut().settle(input, Ok(answer));
        } else {
            reply.borrow_mut().pending = true;
            let (reply, about) = (reply.clone(), input.clone());
            let deliver = move |answer| {
                reply.borrow_mut().settle(about, answer);
                redraw.force_update();
            };
            engine.ask(input, &ticket, Box::new(deliver));
        }
        Some(ticket)
    });
    let Reply { value, input, problem, pending } = &*reply.borrow();
    Reply { value: value.clone(), input: input.clone(), problem: problem.clone(), pending: *pending }
}
