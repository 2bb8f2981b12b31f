//! Running and checking: the Run tab, the checker's verdicts and forced moves.

mod force;
mod input;
mod side;
mod tab;
mod verdict;

pub use force::DecisionActions;
use passlens_views::protocol::Query;
use passlens_views::run::{Verdict, VerdictQuery};
use passlens_views::{Place, Problem};
pub use tab::RunTab;
pub use verdict::StepBadge;
use yew::prelude::*;

use crate::engine::{Engine, Reply, use_answer};
use crate::state::{Page, use_page};

/// Other views go on showing the last text that could be read. A result or a verdict must not.
#[hook]
fn use_fresh<Q: Query>(page: &Page, engine: &Engine, query: Option<Q>) -> Reply<Q::Answer> {
    let is_asked = query.is_some();
    let reply = use_answer(engine, page.input.clone().zip(query));
    match (is_asked && !page.is_current(), page.busy) {
        (false, _) => reply,
        (true, true) => Reply { pending: true, ..reply },
        (true, false) => {
            Reply { problem: Some(Problem::new("The IR or the pipeline has an error.")), ..Reply::default() }
        }
    }
}

#[hook]
fn use_verdict(place: Option<Place>) -> Reply<Verdict> {
    let page = use_page();
    let query =
        |place: Place| VerdictQuery { typed: page.view.run.inputs.get(&place.function).cloned(), place };
    use_fresh(&page, &page.checker, place.map(query))
}

#[hook]
fn use_run<Q: Query>(query: Option<Q>) -> Reply<Q::Answer> {
    let page = use_page();
    use_fresh(&page, &page.tools, query)
}
