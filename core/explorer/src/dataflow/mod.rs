//! The topics of the Dataflow tab. Each puts one algorithm on a [`Board`], stopped at the step that is asked for.
//!
//! A dataflow analysis needs only to be [`Presented`]: [`work`] solves it, and [`Desk::solving`] makes its board.

mod analyses;
mod copies;
mod dependences;
mod desk;
mod lazy;
mod out_of_ssa;
mod path;
mod points_to;
mod question;
mod registers;
mod solving;
#[cfg(test)]
mod tests;
mod worked;

pub use analyses::{ANALYSES, Analysis};
pub use desk::Desk;
pub use passlens_analysis::dataflow::Order;
use passlens_views::Problem;
use passlens_views::dataflow::{Board, BoardQuery, Request, Response, Settings};
pub(crate) use question::mark;
pub use solving::ORDERS;
pub use worked::{BlockSets, Plan, Presented, Text, Worked, work};

use crate::{Session, script};

/// A topic that is not one of the [`ANALYSES`].
struct Topic {
    name: &'static str,
    title: &'static str,
    draw: fn(&Desk) -> Result<Board, Problem>,
}

const TOPICS: &[Topic] = &[
    Topic { name: "lazy-code-motion", title: "Lazy code motion", draw: lazy::board },
    Topic { name: "points-to", title: "Points-to graphs", draw: points_to::board },
    Topic { name: "out-of-ssa", title: "Out of SSA", draw: out_of_ssa::board },
    Topic { name: "interference", title: "Register allocation", draw: registers::board },
    Topic { name: "dependences", title: "Dependences and slices", draw: dependences::board },
];

/// Each name that the setting `topic` takes, with its title.
pub fn topics() -> impl Iterator<Item = (&'static str, &'static str)> {
    ANALYSES.iter().map(|it| (it.name, it.title)).chain(TOPICS.iter().map(|it| (it.name, it.title)))
}

pub(crate) fn answer(session: &Session, Request::Board(query): Request) -> Result<Response, Problem> {
    board(session, &query).map(Response::Board)
}

/// A topic that cannot be shown still has its menus, so that another can be chosen.
fn board(session: &Session, query: &BoardQuery) -> Result<Board, Problem> {
    let step = session.step(&query.place)?;
    let desk = Desk::new(&step, query);
    let script = script::of(session.input())?.filter(|script| script.is_analysis());
    let own = script.as_ref().map(|_| (passlens_views::script::NAME, "Your script"));
    let topics: Vec<_> = own.into_iter().chain(topics()).collect();
    let drawn = desk.choose(Settings::TOPIC, "Topic", &topics, 0).and_then(|topic| {
        desk.check()?;
        if let (Some(script), 0) = (&script, topic) {
            return desk.solving(|plan| script::solve(&**script, desk.facts, plan).0);
        }
        let topic = topic - usize::from(script.is_some());
        match ANALYSES.get(topic) {
            Some(analysis) => desk.solving(|plan| (analysis.work)(&desk.names, plan)),
            None => (TOPICS[topic - ANALYSES.len()].draw)(&desk),
        }
    });
    let board = drawn.unwrap_or_else(|problem| Board { refusal: Some(problem.message), ..Board::default() });
    Ok(Board { menus: desk.into_menus(), ..board })
}
