//! The user's work and every way in which it changes.

use std::rc::Rc;

use passlens_views::link::Link;
use passlens_views::{Document, View};
use yew::Reducible;

use super::drafts::DraftId;

#[derive(Clone, Default, PartialEq)]
pub struct Work {
    pub document: Rc<Document>,
    pub view: Rc<View>,
    pub lesson: Option<Rc<str>>,
    /// Counts the documents opened, so that whatever belongs to one can be reset for the next.
    pub opened: u32,
    /// The draft that the document was opened from. A link or an example has none.
    pub draft: Option<DraftId>,
    /// Whether the document has changed since it was opened.
    pub edited: bool,
    pub notice: Option<String>,
    /// Changes made for the user, the latest last. Typing forgets them, as undoing would lose what was typed.
    pub undo: Vec<Undo>,
}

#[derive(Clone, PartialEq)]
pub struct Undo {
    pub summary: String,
    document: Rc<Document>,
    view: Rc<View>,
}

type Change = Box<dyn FnOnce(&mut Document, &mut View)>;

pub enum Action {
    Look(Box<dyn FnOnce(&mut View)>),
    Edit(Box<dyn FnOnce(&mut Document)>),
    Apply { summary: String, change: Change },
    Undo,
    KeepChanges,
    Open(Box<Link>, Option<DraftId>),
    Notify(Option<String>),
}

impl Work {
    pub fn open(link: Link, draft: Option<DraftId>) -> Self {
        let Link { document, view, lesson } = link;
        Work {
            document: document.into(),
            view: view.into(),
            lesson: lesson.map(Rc::from),
            draft,
            ..Work::default()
        }
    }

    pub fn to_link(&self) -> Link {
        let lesson = self.lesson.as_deref().map(String::from);
        Link { document: (*self.document).clone(), view: (*self.view).clone(), lesson }
    }
}

impl Reducible for Work {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut work = (*self).clone();
        match action {
            Action::Look(change) => change(Rc::make_mut(&mut work.view)),
            Action::Edit(change) => {
                change(Rc::make_mut(&mut work.document));
                if work.document.input.ir != self.document.input.ir {
                    // Ids count instructions in the text, so in another text they mean something else.
                    let view = Rc::make_mut(&mut work.view);
                    view.decision = None;
                    view.select(None);
                }
                work.undo.clear();
                work.edited = true;
            }
            Action::Apply { summary, change } => {
                work.undo.push(Undo { summary, document: self.document.clone(), view: self.view.clone() });
                change(Rc::make_mut(&mut work.document), Rc::make_mut(&mut work.view));
                work.edited = true;
            }
            Action::Undo => {
                if let Some(Undo { document, view, .. }) = work.undo.pop() {
                    (work.document, work.view) = (document, view);
                }
            }
            Action::KeepChanges => work.undo.clear(),
            Action::Open(link, draft) => work = Work { opened: self.opened + 1, ..Work::open(*link, draft) },
            Action::Notify(notice) => work.notice = notice,
        }
        Rc::new(work)
    }
}
