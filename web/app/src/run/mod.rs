//! Running and checking: the Run tab, the checker's verdicts and forced moves.

mod editor;
mod force;
mod input;
mod side;
mod tab;
mod verdict;

pub use editor::AfterActions;
pub use force::DecisionActions;
use passlens_views::protocol::Query;
use passlens_views::run::{Subject, Verdict, VerdictQuery};
pub use tab::RunTab;
pub use verdict::StepBadge;
use yew::prelude::*;

use crate::engine::{Engine, Reply, use_answer};
use crate::state::use_page;

/// Workers of their own, so that typing never waits for a run, and a run never for a verdict.
#[derive(Clone, PartialEq)]
struct Engines {
    checker: Engine,
    runner: Engine,
}

#[derive(PartialEq, Properties)]
pub struct ProviderProps {
    pub children: Html,
}

/// Surrounds the whole page, to hold what the components below share.
#[component]
pub fn Provider(props: &ProviderProps) -> Html {
    let engines = use_state(|| Engines { checker: Engine::waiting_for_pauses(), runner: Engine::default() });
    html! { <ContextProvider<Engines> context={(*engines).clone()}>{props.children.clone()}</ContextProvider<Engines>> }
}

#[hook]
fn use_engines() -> Engines {
    use_context().expect("the provider surrounds the page")
}

#[hook]
fn use_verdict(subject: Option<Subject>) -> Reply<Verdict> {
    let (engines, page) = (use_engines(), use_page());
    use_answer(&engines.checker, page.input.zip(subject.map(|subject| VerdictQuery { subject })))
}

#[hook]
fn use_run<Q: Query>(query: Option<Q>) -> Reply<Q::Answer> {
    let (engines, page) = (use_engines(), use_page());
    use_answer(&engines.runner, page.input.zip(query))
}
