//! Keeps the work, so that a reload or Back returns to it, and says so when it cannot.
//!
//! Work that was typed into is a draft. Other work is kept only by its entry of the history.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use gloo_utils::window;
use passlens_views::link::Link;
use yew::prelude::*;

use crate::state::drafts::{Keeper, SaveError};
use crate::state::{Page, Work, use_link, use_page};
use crate::widgets::{Notice, Tone};

const DELAY_MS: u32 = 400;
/// Local storage, which alone can be written as the page closes, holds about five million characters.
const LONGEST_LAST_MINUTE_TEXT: usize = 2 << 20;

/// The work as it was last drawn.
#[derive(Clone, PartialEq)]
struct State {
    link: Link,
    title: String,
    edited: bool,
}

/// Saves one piece of work.
struct Saver {
    keeper: Keeper,
    opened: u32,
    has_draft: bool,
    latest: RefCell<State>,
    /// What the draft is known to hold.
    saved: RefCell<Option<Link>>,
    warn: Callback<Option<&'static str>>,
}

impl Saver {
    fn new(work: &Work, state: State, is_first: bool, warn: Callback<Option<&'static str>>) -> Rc<Self> {
        let keeper = Keeper::start(work.draft, !is_first && !work.is_from_history);
        let saved = work.draft.map(|_| state.link.clone()).into();
        let saver = Saver {
            keeper,
            opened: work.opened,
            has_draft: work.draft.is_some(),
            latest: state.into(),
            saved,
            warn,
        };
        let saver = Rc::new(saver);
        // Back may come sooner than the next save, and then it is too late to write to this entry.
        saver.flush();
        saver
    }

    /// Whether the user has typed something that the draft lacks.
    fn is_at_risk(&self) -> bool {
        let State { link, edited, .. } = &*self.latest.borrow();
        let is_saved = |saved: &Link| (&saved.document, &saved.lesson) == (&link.document, &link.lesson);
        *edited && !self.saved.borrow().as_ref().is_some_and(is_saved)
    }

    /// Gives what is being saved as a draft, if anything needs to be.
    fn flush(self: &Rc<Self>) -> Option<State> {
        let state = self.latest.borrow().clone();
        if !state.edited && !self.has_draft {
            self.keeper.remember(&state.link.to_json());
            return None;
        } else if self.saved.borrow().as_ref() == Some(&state.link) {
            return None;
        }
        let (saver, link) = (self.clone(), state.link.clone());
        let has_other_ir =
            self.saved.borrow().as_ref().is_some_and(|it| it.document.input.ir != link.document.input.ir);
        let outcome = self.keeper.save(link.clone(), self.is_at_risk() || has_other_ir, &state.title);
        wasm_bindgen_futures::spawn_local(async move {
            let outcome = outcome.await;
            saver.saved.replace(outcome.is_ok().then_some(link));
            match outcome {
                // Nothing is at stake in a draft that this tab has only looked at.
                Err(_) if !state.edited => {}
                Err(SaveError::Taken) => drop(saver.flush()),
                Err(SaveError::Blocked) => saver.warn.emit(Some(BLOCKED)),
                Err(SaveError::Full) => saver.warn.emit(Some(FULL)),
                Ok(()) => saver.warn.emit(None),
            }
        });
        Some(state)
    }

    /// Gives whether the page may close without losing what was typed.
    fn flush_before_leaving(self: &Rc<Self>) -> bool {
        let Some(State { link, title, .. }) = self.flush() else { return true };
        let fits = link.document.input.ir.len() <= LONGEST_LAST_MINUTE_TEXT;
        fits && self.keeper.save_at_once(&link.to_json(), &title) || !self.is_at_risk()
    }
}

const BLOCKED: &str = "This draft is not saved, because the browser blocks storage. Share a link to keep it.";
const FULL: &str = "This draft is not saved, because it does not fit in the browser's storage. Delete old drafts, or keep a copy of the text.";

fn title_of(page: &Page) -> String {
    let function = page.overview.as_ref().and_then(|it| it.shown()).map_or("Untitled", |it| &it.short);
    let kind = match (&page.work.lesson, &page.document.c) {
        (Some(_), _) => "Lesson · ",
        (None, Some(_)) => "C · ",
        (None, None) => "",
    };
    format!("{kind}{function} · {}", page.document.input.passes)
}

#[component]
pub fn Autosave() -> Html {
    let page = use_page();
    let current = use_mut_ref(|| None::<Rc<Saver>>);
    let failure = use_state_eq(|| None);
    let storable = use_link();
    let state = State { link: storable.link, title: title_of(&page), edited: page.work.edited };

    use_effect_with((state, page.work.opened), {
        let (current, failure) = (current.clone(), failure.setter());
        move |(state, opened): &(State, u32)| {
            let earlier = current.take();
            let saver = earlier.clone().filter(|saver| saver.opened == *opened).unwrap_or_else(|| {
                earlier.as_ref().map(Saver::flush);
                Saver::new(
                    &page.work,
                    state.clone(),
                    earlier.is_none(),
                    Callback::from(move |it| failure.set(it)),
                )
            });
            saver.latest.replace(state.clone());
            current.replace(Some(saver.clone()));
            let timer = Timeout::new(DELAY_MS, move || drop(saver.flush()));
            || drop(timer)
        }
    });
    use_memo((), |()| {
        // Preventing the default makes the browser ask before it leaves unsaved work.
        ["pagehide", "beforeunload"].map(|name| {
            let (current, options) = (current.clone(), EventListenerOptions::enable_prevent_default());
            EventListener::new_with_options(&window(), name, options, move |event| {
                if current.borrow().as_ref().is_some_and(|saver| !saver.flush_before_leaving()) {
                    event.prevent_default();
                }
            })
        })
    });
    html! { if let Some(message) = *failure { <Notice tone={Tone::Warning}>{message}</Notice> } }
}
