//! The page's state, which every component reads and changes through [`use_page`].

pub mod drafts;
mod marks;
mod work;

use std::rc::Rc;

use passlens_views::link::Link;
use passlens_views::listing::RelatedQuery;
use passlens_views::overview::{Overview, OverviewQuery};
use passlens_views::protocol::Query;
use passlens_views::{Document, Input, Item, Place, Problem, View};
use yew::prelude::*;

use crate::engine::{Engine, Reply, use_answer};
pub use marks::Marks;
pub use work::{Action, Work};

#[derive(Clone, PartialEq)]
pub struct Page {
    pub document: Rc<Document>,
    pub view: Rc<View>,
    /// The last input that could be optimized. The views are of this, even while the text is broken.
    pub input: Option<Rc<Input>>,
    pub overview: Option<Rc<Overview>>,
    /// What is wrong with the document as it is now.
    pub problem: Option<Problem>,
    /// Whether the document has changed since `overview` was made.
    pub busy: bool,
    /// The function and step on show, with the defaults filled in.
    pub place: Option<Place>,
    pub marks: Rc<Marks>,
    pub engine: Engine,
    pub work: UseReducerHandle<Work>,
}

impl Page {
    pub fn change_view(&self, change: impl FnOnce(&mut View) + 'static) {
        self.work.dispatch(Action::Look(Box::new(change)));
    }

    /// Changes the document, as typing does.
    pub fn edit(&self, change: impl FnOnce(&mut Document) + 'static) {
        self.work.dispatch(Action::Edit(Box::new(change)));
    }

    /// Changes the document for the user. A notice then says `summary` and offers to undo it.
    pub fn apply(&self, summary: String, change: impl FnOnce(&mut Document, &mut View) + 'static) {
        self.work.dispatch(Action::Apply { summary, change: Box::new(change) });
    }

    /// Puts other work in the place of this, which stays behind as a draft if it was edited.
    pub fn open(&self, link: Link, draft: Option<drafts::DraftId>) {
        self.work.dispatch(Action::Open(link.into(), draft));
    }

    /// Shows a notice until it is dismissed.
    pub fn notify(&self, message: String) {
        self.work.dispatch(Action::Notify(Some(message)));
    }

    pub fn select(&self, item: Option<Item>) {
        self.change_view(move |view| view.select(item));
    }

    /// Highlights `item` in every view and brings it into sight, leaving the selection as it is.
    pub fn spotlight(&self, item: Item) {
        self.change_view(move |view| view.spotlight = Some(item));
    }

    /// The step that `reply` is about, once it has come.
    pub fn step_of<A>(&self, reply: &Reply<A>) -> Option<usize> {
        reply.current().and(self.place.as_ref()).map(|place| place.step)
    }

    /// An event handler that is given the page.
    pub fn callback<E>(&self, handle: impl Fn(&Page, E) + 'static) -> Callback<E> {
        let page = self.clone();
        Callback::from(move |event| handle(&page, event))
    }

    /// A link to exactly what is on show, which depends on no default.
    pub fn link(&self) -> Link {
        let mut link = self.work.to_link();
        if let (Some(place), Some(overview), None, false) =
            (&self.place, &self.overview, &self.problem, self.busy)
        {
            Rc::make_mut(&mut link.document.input).passes.clone_from(&overview.passes);
            link.view.function = Some(place.function.clone());
            link.view.step = Some(place.step);
        }
        link
    }
}

#[hook]
pub fn use_page() -> Page {
    use_context().expect("every component is inside the app")
}

/// Asks the main worker about the input on show, again whenever that or `query` changes.
#[hook]
pub fn use_query<Q: Query>(query: Option<Q>) -> Reply<Q::Answer> {
    let page = use_page();
    use_answer(&page.engine, page.input.zip(query))
}

/// Keeps the optimizer's results in step with `work`.
#[hook]
pub fn use_page_of(work: UseReducerHandle<Work>) -> Page {
    let engine = (*use_state(Engine::default)).clone();
    let (document, view) = (work.document.clone(), work.view.clone());
    let query = OverviewQuery { function: view.function.clone() };
    let fresh = use_answer(&engine, Some((document.input.clone(), query.clone())));
    // While the text is broken, the user can still pick another function of the last good input.
    let last_good = use_answer(&engine, fresh.problem.as_ref().and(fresh.input.clone()).zip(Some(query)));
    let overview = last_good.value.or(fresh.value);
    let place = overview.as_ref().and_then(|overview| place_in(overview, &view));
    let related = place.clone().zip(view.selection).map(|(place, item)| RelatedQuery { place, item });
    let related = use_answer(&engine, fresh.input.clone().zip(related));
    let marks = use_memo(
        (view.selection, view.spotlight, related.current().cloned()),
        |(selection, spotlight, related)| {
            Marks::new(*selection, *spotlight, related.clone().unwrap_or_default())
        },
    );
    let (input, problem, busy) = (fresh.input, fresh.problem, fresh.pending);
    Page { document, view, input, overview, problem, busy, place, marks, engine, work }
}

fn place_in(overview: &Overview, view: &View) -> Option<Place> {
    let step = view.step.unwrap_or_else(|| overview.default_step()).min(overview.steps.len() - 1);
    Some(Place { function: overview.function.clone()?, step, decision: view.decision })
}
