//! What the page and its worker say to each other.
//!
//! The page sends one [`Message`] at a time, and the worker sends [`Report`]s until one is the answer.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::{
    Input, assembly, bookmark, clang, compare, dataflow, export, graphs, lesson, listing, overview, repair,
    run, script, why,
};

/// A question for the explorer, with the type of its answer. Declared with `queries!`.
pub trait Query: Clone + PartialEq + 'static {
    type Answer: 'static;

    fn into_request(self) -> Request;
    fn answer_in(response: Response) -> Option<Self::Answer>;
}

/// Declares a module's `Request` and `Response` enums, and ties each query to its answer.
macro_rules! queries {
    (in $group:ident; $($variant:ident($query:ty) => $answer:ty,)*) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub enum Request { $($variant($query),)* }

        #[derive(Debug, serde::Serialize, serde::Deserialize)]
        #[allow(clippy::large_enum_variant, reason = "a response is made once and serialized at once")]
        pub enum Response { $($variant($answer),)* }

        $(impl $crate::protocol::Query for $query {
            type Answer = $answer;

            fn into_request(self) -> $crate::protocol::Request {
                $crate::protocol::Request::$group(Request::$variant(self))
            }

            fn answer_in(response: $crate::protocol::Response) -> Option<$answer> {
                match response {
                    $crate::protocol::Response::$group(Response::$variant(answer)) => Some(answer),
                    _ => None,
                }
            }
        })*
    };
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "a request is made once and serialized at once")]
pub enum Request {
    Overview(overview::Request),
    Listing(listing::Request),
    Why(why::Request),
    Compare(compare::Request),
    Export(export::Request),
    Lesson(lesson::Request),
    Bookmark(bookmark::Request),
    Repair(repair::Request),
    Graphs(graphs::Request),
    Clang(clang::Request),
    Run(run::Request),
    Assembly(assembly::Request),
    Script(script::Request),
    Dataflow(dataflow::Request),
}

#[derive(Debug, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "a response is made once and serialized at once")]
pub enum Response {
    Overview(overview::Response),
    Listing(listing::Response),
    Why(why::Response),
    Compare(compare::Response),
    Export(export::Response),
    Lesson(lesson::Response),
    Bookmark(bookmark::Response),
    Repair(repair::Response),
    Graphs(graphs::Response),
    Clang(clang::Response),
    Run(run::Response),
    Assembly(assembly::Response),
    Script(script::Response),
    Dataflow(dataflow::Response),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Message {
    /// Left out while it is the same as in the last message, since it can be megabytes long.
    pub input: Option<Rc<Input>>,
    /// What `input.ir` leaves out, since it is as in the last message.
    #[serde(default)]
    pub kept: Kept,
    /// Set when an earlier worker died on this input: the pipeline then stops short of that pass.
    pub halt: Option<Halt>,
    pub request: Request,
}

/// How many bytes at the start and at the end of a text an edit has left alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    head: usize,
    tail: usize,
}

impl Kept {
    /// Also gives the part of `new` that lies between them.
    pub fn between<'a>(old: &str, new: &'a str) -> (Kept, &'a str) {
        let same = |(one, other): &(u8, u8)| one == other;
        let head = new.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(same).count());
        let tail = old[head..].bytes().rev().zip(new[head..].bytes().rev()).take_while(same).count();
        let end = new.ceil_char_boundary(new.len() - tail);
        (Kept { head, tail: new.len() - end }, &new[head..end])
    }

    /// The new text, given the old one and the part between.
    pub fn around(self, old: &Rc<str>, middle: Rc<str>) -> Option<Rc<str>> {
        Some(match (old.get(..self.head)?, old.get(old.len().checked_sub(self.tail)?..)?) {
            ("", "") => middle,
            (head, tail) if middle.is_empty() && head.len() + tail.len() == old.len() => old.clone(),
            (head, tail) => [head, &middle, tail].concat().into(),
        })
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "a report is made once and serialized at once")]
pub enum Report {
    /// The worker is alive. If it dies before the next report, this is what killed it.
    Working(Activity),
    Answer(Result<Response, Problem>),
    /// The worker's last words.
    Crashed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    Reading,
    Pass { step: usize, name: String },
    Answering,
}

/// A pass that crashed or did not finish.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Halt {
    pub step: usize,
    pub pass: String,
    /// The rest of a sentence that starts with the pass's name.
    pub cause: String,
}

/// Why there is no answer, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub message: String,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Ir(Option<Position>),
    Pipeline,
    /// With its line.
    Script(Option<u32>),
    /// A fault of our own.
    Passlens,
    /// A larger build of the worker can answer.
    SmallBuild,
    Elsewhere,
}

/// A place in a text. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Problem { message: message.into(), origin: Origin::Elsewhere }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Origin::Ir(Some(Position { line, column })) = self.origin {
            write!(f, "line {line}, column {column}: ")?;
        }
        if let Origin::Script(Some(line)) = self.origin {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

impl From<Halt> for Problem {
    fn from(Halt { pass, cause, .. }: Halt) -> Self {
        let origin = if pass == script::NAME { Origin::Script(None) } else { Origin::Passlens };
        Problem { message: format!("{pass} {cause}"), origin }
    }
}
