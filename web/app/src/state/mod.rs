//! The page's state, which every component reads and changes through [`use_page`].

pub mod drafts;
mod link;
mod marks;
mod work;

use std::ops::Deref;
use std::rc::Rc;

use passlens_views::link::Link;
use passlens_views::listing::RelatedQuery;
use passlens_views::overview::{Catalog, CatalogQuery, Maker, Overview, OverviewQuery};
use passlens_views::protocol::Query;
use passlens_views::{Document, Input, Item, Place, Problem, View};
use yew::prelude::*;

use crate::engine::{Engine, Job, Reply, use_answer};
use crate::llvm;
pub use link::{Storable, use_link};
pub use marks::Marks;
pub use work::{Action, Work};

/// Every event handler holds a copy, so it is one pointer.
#[derive(Clone, PartialEq)]
pub struct Page(Rc<PageState>);

impl Deref for Page {
    type Target = PageState;

    fn deref(&self) -> &PageState {
        &self.0
    }
}

#[derive(PartialEq)]
pub struct PageState {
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
    pub llvm: Rc<llvm::Outcome>,
    pub catalog: Rc<Catalog>,
    pub engine: Engine,
    /// Workers of their own, so that typing never waits for a run, and a run never for a verdict.
    pub tools: Engine,
    pub checker: Engine,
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

    /// Changes the view, and brings its focus into sight even if that is as it was.
    pub fn point(&self, change: impl FnOnce(&mut View) + 'static) {
        self.work.dispatch(Action::Point(Box::new(change)));
    }

    /// Highlights `item` in every view and brings it into sight, leaving the selection as it is.
    pub fn spotlight(&self, item: Item) {
        self.point(move |view| view.spotlight = Some(item));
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

    /// The user's version of the function after a step, if that is what the step shows.
    pub fn written_at(&self, step: usize) -> Option<&Rc<str>> {
        let (overview, place) =
            self.overview.as_ref().zip(self.place.as_ref()).filter(|_| !self.view.original)?;
        Some(&self.document.edit_at(&place.function, step, &overview.steps.get(step)?.label)?.text)
    }

    /// Whether our own passes made the steps on show.
    pub fn is_ours(&self) -> bool {
        self.overview.as_ref().is_none_or(|overview| overview.maker == Maker::Passlens)
    }

    /// Whether the views are of the document as it is now.
    pub fn is_current(&self) -> bool {
        self.input.is_some() && self.input == self.llvm.input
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
    use_answer(&page.engine, page.input.clone().zip(query))
}

/// Asks the worker that runs and compiles, about the input on show.
#[hook]
pub fn use_tools<Q: Query>(query: Option<Q>) -> Reply<Q::Answer> {
    let page = use_page();
    use_answer(&page.tools, page.input.clone().zip(query))
}

/// Asks for a view that can be in textbook notation, which only the worker with the tools can spell.
#[hook]
pub fn use_notation<Q: Query>(query: Option<Q>) -> Reply<Q::Answer> {
    let page = use_page();
    use_answer(if page.view.textbook { &page.tools } else { &page.engine }, page.input.clone().zip(query))
}

/// Keeps the optimizer's results in step with `work`.
#[hook]
pub fn use_page_of(work: UseReducerHandle<Work>) -> Page {
    let engines = use_memo((), |()| [Job::Draw, Job::Run, Job::Check].map(Engine::new));
    let [engine, tools, checker] = (*engines).clone();
    let catalog = use_answer(&engine, Some((Rc::default(), CatalogQuery))).value.unwrap_or_default();
    let (document, view) = (work.document.clone(), work.view.clone());
    let llvm = llvm::use_llvm(&document.input);
    let restored = use_answer(&engine, llvm.input.clone().zip(work.restoring.as_deref().cloned()));
    use_effect_with(restored.current().cloned(), {
        let work = work.dispatcher();
        move |restored| restored.iter().for_each(|it| work.dispatch(Action::Restore(it.clone())))
    });
    let query = OverviewQuery { function: view.function.clone() };
    // While LLVM is at work, or has refused, the views stay on what they had.
    let asked = use_mut_ref(|| None);
    asked.replace_with(|last| llvm.input.clone().or(last.take()));
    let asked = asked.borrow().clone();
    let fresh = use_answer(&engine, asked.zip(Some(query.clone())));
    // While the text is broken, the user can still pick another function of the last good input.
    let last_good = use_answer(&engine, fresh.problem.as_ref().and(fresh.input.clone()).zip(Some(query)));
    let overview = last_good.value.or(fresh.value);
    let place = overview.as_ref().and_then(|overview| view.place(overview, &document));
    let related = place.clone().zip(view.selection).map(|(place, item)| RelatedQuery { place, item });
    let related = use_answer(&engine, fresh.input.clone().zip(related));
    let marks = use_memo(
        (view.selection, view.spotlight, related.current().cloned()),
        |(selection, spotlight, related)| {
            Marks::new(*selection, *spotlight, related.clone().unwrap_or_default())
        },
    );
    let is_restoring = work.restoring.is_some() && restored.problem.is_none();
    let (problem, busy) = match (&llvm.input, &llvm.problem) {
        (Some(_), _) => (fresh.problem, fresh.pending || is_restoring),
        (None, problem) => (problem.clone(), problem.is_none()),
    };
    let input = fresh.input;
    Page(Rc::new(PageState {
        document,
        view,
        input,
        overview,
        problem,
        busy,
        place,
        marks,
        llvm,
        catalog,
        engine,
        tools,
        checker,
        work,
    }))
}
