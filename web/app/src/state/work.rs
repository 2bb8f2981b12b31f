//! The user's work and every way in which it changes.

use std::rc::Rc;

use passlens_views::bookmark::{Bookmark, RestoreQuery, Restored};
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
    /// What the link or draft names, until the explorer has found it.
    pub restoring: Option<Rc<RestoreQuery>>,
    /// Counts the documents opened, so that whatever belongs to one can be reset for the next.
    pub opened: u32,
    /// Counts the requests to see the focus, which the user may have scrolled away from since the last.
    pub pointings: u32,
    /// Whether the browser has an entry of its history for this work already.
    pub is_from_history: bool,
    /// The draft that the document was opened from. A link or an example has none.
    pub draft: Option<DraftId>,
    /// Whether the document has changed since it was opened.
    pub edited: bool,
    /// Whether the document is one that the lesson set up, and so nothing is lost by replacing it.
    staged: bool,
    /// The input as it was just pasted, until the user does something else to it.
    pub pasted: Option<Rc<Input>>,
    pub notice: Option<String>,
    /// A notice that needs no action.
    pub remark: Option<String>,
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
    Point(Box<dyn FnOnce(&mut View)>),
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
    /// Opens what the browser has gone to.
    Arrive(Box<Link>, Option<DraftId>),
    Restore(Rc<Restored>),
    Notify(Option<String>),
    DismissRemark,
    /// Goes to a step of the lesson, with that step's document.
    TurnPage(Box<Document>, usize),
    SetScene(Rc<Scene>),
    /// Makes the user the lesson's author, so that the document is part of the lesson from now on.
    BeginAuthoring,
    EditLesson(Rc<str>),
    LeaveLesson,
}

impl Work {
    pub fn open(Link { document, view, lesson, at, .. }: Link, draft: Option<DraftId>) -> Self {
        let names_something = view.function.is_some()
            || at != Bookmark::default()
            || !document.edits.is_empty()
            || !document.input.forced.is_empty();
        let query =
            || RestoreQuery { view: view.clone(), bookmark: at, edits: document.edits.clone() }.into();
        let (restoring, lesson) = (names_something.then(query), lesson.map(Rc::from));
        Work { restoring, document: document.into(), view: view.into(), lesson, draft, ..Work::default() }
    }

    /// Its ids are good only for this visit. [`super::use_link`] makes one that can be stored.
    pub fn to_link(&self) -> Link {
        Link::new((*self.document).clone(), (*self.view).clone())
            .with_lesson(self.lesson.as_deref().map(String::from))
    }

    pub fn with_notice(self, notice: Option<String>) -> Self {
        Work { notice, ..self }
    }

    fn restore(&mut self, Restored { view, forced, edits, lost, unchecked }: Restored) {
        if self.restoring.take().is_none() {
            return;
        }
        let document = Rc::make_mut(&mut self.document);
        document.edits = edits;
        if document.input.forced != forced {
            Rc::make_mut(&mut document.input).forced = forced;
        }
        let View { tab, metadata, run, .. } = (*self.view).clone();
        self.view = View { tab, metadata, run, ..view }.into();
        if !lost.is_empty() {
            self.notice =
                Some(format!("This was saved with something that no longer exists: {}.", lost.join("; ")));
        }
        if !unchecked.is_empty() {
            let lines = unchecked.join("` and `");
            self.remark = Some(format!(
                "This names a line that a pass made only by its number. Today that is `{lines}`."
            ));
        }
    }

    fn edit(&mut self, change: impl FnOnce(&mut Document)) {
        let ir = self.document.input.ir.clone();
        change(Rc::make_mut(&mut self.document));
        if self.document.input.ir != ir {
            // Ids count instructions in the text, so in another text they mean something else.
            Rc::make_mut(&mut self.view).forget_items();
        }
        self.undo.clear();
        self.pasted = None;
        self.note_change();
    }

    fn note_change(&mut self) {
        (self.edited, self.staged, self.restoring) = (true, false, None);
        self.write_into_lesson();
    }

    fn write_into_lesson(&mut self) {
        let text = self.lesson.as_deref().filter(|_| self.view.authoring);
        if let Some(text) =
            text.and_then(|text| crate::lessons::with_document(text, self.view.lesson_step, &self.document))
        {
            self.lesson = Some(text.into());
        }
    }

    fn turn_page(&mut self, document: Document, lesson_step: usize) {
        let (authoring, is_own) =
            (self.view.authoring, !self.staged && (self.edited || self.draft.is_some()));
        if is_own && *self.document != document && !(authoring && self.document.edits.is_empty()) {
            // What the user made of the lesson's document stays behind as a draft.
            *self = Work {
                opened: self.opened + 1,
                lesson: self.lesson.take(),
                edited: authoring,
                ..Work::default()
            };
        }
        self.document = document.into();
        self.view = View { lesson_step, authoring, step: Some(0), ..View::default() }.into();
        (self.staged, self.restoring) = (true, None);
        self.undo.clear();
    }
}

impl Reducible for Work {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut work = (*self).clone();
        let opened = self.opened + 1;
        match action {
            Action::Look(change) => change(Rc::make_mut(&mut work.view)),
            Action::Point(change) => {
                change(Rc::make_mut(&mut work.view));
                work.pointings += 1;
            }
            Action::Edit(change) => work.edit(change),
            Action::Paste(text) => {
                work.edit(|document| document.set_ir(text));
                work.pasted = Some(work.document.input.clone());
            }
            Action::Apply { summary, change } => {
                work.undo.push(Undo { summary, document: self.document.clone(), view: self.view.clone() });
                change(Rc::make_mut(&mut work.document), Rc::make_mut(&mut work.view));
                work.note_change();
            }
            Action::Undo => {
                if let Some(Undo { document, view, .. }) = work.undo.pop() {
                    (work.document, work.view, work.pasted) = (document, view, None);
                    work.write_into_lesson();
                }
            }
            Action::KeepChanges => work.undo.clear(),
            Action::Open(link, draft) => work = Work { opened, ..Work::open(*link, draft) },
            Action::Arrive(link, draft) => {
                work = Work { opened, is_from_history: true, ..Work::open(*link, draft) }
            }
            Action::Restore(restored) => work.restore((*restored).clone()),
            Action::Notify(notice) => work.notice = notice,
            Action::DismissRemark => work.remark = None,
            Action::TurnPage(document, step) => work.turn_page(*document, step),
            Action::SetScene(scene) => {
                let View { lesson_step, authoring, .. } = *work.view;
                work.view = View { lesson_step, authoring, ..scene.view.clone() }.into();
                Rc::make_mut(&mut Rc::make_mut(&mut work.document).input).forced.extend(scene.forced.clone());
                work.staged = true;
            }
            Action::BeginAuthoring => {
                Rc::make_mut(&mut work.view).authoring = true;
                work.write_into_lesson();
            }
            Action::EditLesson(text) => (work.lesson, work.edited) = (Some(text), true),
            Action::LeaveLesson => {
                // A lesson that the user wrote stays behind in its draft.
                let view = View { lesson_step: 0, authoring: false, ..(*work.view).clone() }.into();
                work = Work { opened, document: work.document, view, ..Work::default() };
            }
        }
        Rc::new(work)
    }
}
