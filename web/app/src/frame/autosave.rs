//! Keeps the work saved as a draft, and says so when it cannot.

use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use gloo_utils::window;
use passlens_views::Document;
use yew::prelude::*;

use crate::state::drafts::{self, DraftId, SaveError};
use crate::state::{Page, Work, use_page};
use crate::widgets::{Notice, Tone};

const DELAY_MS: u32 = 400;

#[derive(Default)]
struct Saver {
    /// The work as it was last drawn, with a title for it.
    latest: Option<(Work, String)>,
    draft: Option<DraftId>,
    /// What `draft` holds.
    saved: Option<Contents>,
}

/// The document and the lesson: what cannot be had again by clicking.
type Contents = (Rc<Document>, Option<Rc<str>>);

fn contents(work: &Work) -> Contents {
    (work.document.clone(), work.lesson.clone())
}

impl Saver {
    /// Takes note of the work. If another document has been opened, the one before it is saved first.
    fn follow(&mut self, work: &Work, title: String) -> Result<(), SaveError> {
        let mut outcome = Ok(());
        if self.latest.as_ref().is_none_or(|(latest, _)| latest.opened != work.opened) {
            outcome = self.flush();
            self.draft = work.draft;
            self.saved = work.draft.map(|_| contents(work));
        }
        self.latest = Some((work.clone(), title));
        outcome
    }

    fn flush(&mut self) -> Result<(), SaveError> {
        let Some((work, title)) = &self.latest else { return Ok(()) };
        match self.draft {
            None if !work.edited => Ok(()),
            Some(draft) if self.saved == Some(contents(work)) && drafts::is_untouched(draft) => {
                drafts::save_contents(draft, &work.to_link())
            }
            // Another tab has moved on from a draft that this one only looked at, so nothing is at stake.
            Some(_) if !work.edited => Ok(()),
            _ => {
                self.draft = Some(drafts::save(self.draft, &work.to_link(), title.clone())?);
                self.saved = Some(contents(work));
                Ok(())
            }
        }
    }
}

fn title_of(page: &Page) -> String {
    let function = page.place.as_ref().map_or("Untitled".into(), |place| format!("@{}", place.function));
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
    let saver = use_mut_ref(Saver::default);
    let failure = use_state_eq(|| None);

    use_effect_with(((*page.work).clone(), title_of(&page)), {
        let (saver, failure) = (saver.clone(), failure.setter());
        move |(work, title): &(Work, String)| {
            if saver.borrow_mut().follow(work, title.clone()).is_err() {
                failure.set(Some("The work that was open before could not be saved as a draft."));
            }
            let edited = work.edited;
            let timer = Timeout::new(DELAY_MS, move || {
                let outcome = saver.borrow_mut().flush();
                if edited {
                    failure.set(outcome.err().map(explain));
                }
            });
            || drop(timer)
        }
    });
    use_memo((), |()| {
        let options = EventListenerOptions::enable_prevent_default();
        let hidden = EventListener::new(&window(), "pagehide", {
            let saver = saver.clone();
            move |_| drop(saver.borrow_mut().flush())
        });
        // Preventing the default makes the browser ask before it leaves unsaved work.
        let leaving = EventListener::new_with_options(&window(), "beforeunload", options, move |event| {
            if saver.borrow_mut().flush().is_err() {
                event.prevent_default();
            }
        });
        [hidden, leaving]
    });
    failure.map(|message| html! { <Notice tone={Tone::Warning}>{message}</Notice> }).unwrap_or_default()
}

fn explain(error: SaveError) -> &'static str {
    match error {
        SaveError::Blocked => {
            "This draft is not saved, because the browser blocks storage. Share a link to keep it."
        }
        SaveError::Full => {
            "This draft is not saved, because it does not fit in the browser's storage. \
             Delete old drafts, or keep a copy of the text."
        }
    }
}
