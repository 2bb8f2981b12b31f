//! The user's work and every way in which it changes.

use std::rc::Rc;

use passlens_views::lesson::Scene;
use passlens_views::link::Link;
use passlens_views::{Document, Input, View};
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
    /// Whether the document is one that the lesson set up, and so nothing is lost by replacing it.
    staged: bool,
    /// The input as it was just pasted, until the user does something else to it.
    pub pasted: Option<Rc<Input>>,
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
    /// Replaces the IR with a text that may need repair.
    Paste(Rc<str>),
    Apply {
        summary: String,
        change: Change,
    },
    Undo,
    KeepChanges,
    Open(Box<Link>, Option<DraftId>),
    Notify(Option<String>),
    /// Goes to a step of the lesson, with that step's document.
    TurnPage(Box<Document>, usize),
    SetScene(Rc<Scene>),
    EditLesson(Rc<str>),
    LeaveLesson,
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

    pub fn with_notice(self, notice: Option<String>) -> Self {
        Work { notice, ..self }
    }

    fn edit(&mut self, change: impl FnOnce(&mut Document)) {
        let ir = self.document.input.ir.clone();
        change(Rc::make_mut(&mut self.document));
        if self.document.input.ir != ir {
            // Ids count instructions in the text, so in another text they mean something else.
            let view = Rc::make_mut(&mut self.view);
            view.decision = None;
            view.select(None);
        }
        self.undo.clear();
        (self.edited, self.staged, self.pasted) = (true, false, None);
    }

    fn turn_page(&mut self, document: Document, lesson_step: usize) {
        if !self.staged && *self.document != document {
            // What the user made of the lesson's document stays behind as a draft.
            *self = Work { opened: self.opened + 1, lesson: self.lesson.take(), ..Work::default() };
        }
        self.document = document.into();
        self.view = View { lesson_step, step: Some(0), ..View::default() }.into();
        self.staged = true;
        self.undo.clear();
    }
}

impl Reducible for Work {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut work = (*self).clone();
        match action {
            Action::Look(change) => change(Rc::make_mut(&mut work.view)),
            Action::Edit(change) => work.edit(change),
            Action::Paste(text) => {
                work.edit(|document| document.set_ir(text));
                work.pasted = Some(work.document.input.clone());
            }
            Action::Apply { summary, change } => {
                work.undo.push(Undo { summary, document: self.document.clone(), view: self.view.clone() });
                change(Rc::make_mut(&mut work.document), Rc::make_mut(&mut work.view));
                (work.edited, work.staged) = (true, false);
            }
            Action::Undo => {
                if let Some(Undo { document, view, .. }) = work.undo.pop() {
                    (work.document, work.view, work.pasted) = (document, view, None);
                }
            }
            Action::KeepChanges => work.undo.clear(),
            Action::Open(link, draft) => work = Work { opened: self.opened + 1, ..Work::open(*link, draft) },
            Action::Notify(notice) => work.notice = notice,
            Action::TurnPage(document, step) => work.turn_page(*document, step),
            Action::SetScene(scene) => {
                work.view = View { lesson_step: work.view.lesson_step, ..scene.view.clone() }.into();
                Rc::make_mut(&mut Rc::make_mut(&mut work.document).input).forced.extend(scene.forced.clone());
                work.staged = true;
            }
            Action::EditLesson(text) => (work.lesson, work.edited) = (Some(text), true),
            Action::LeaveLesson => {
                // A lesson that the user wrote stays behind in its draft.
                let (document, view) =
                    (work.document, View { lesson_step: 0, ..(*work.view).clone() }.into());
                work = Work { opened: self.opened + 1, document, view, ..Work::default() };
            }
        }
        Rc::new(work)
    }
}
