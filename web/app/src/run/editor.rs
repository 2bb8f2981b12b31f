//! The user's own version of the after side, which is checked and run in place of the pass's.

use std::rc::Rc;

use passlens_views::protocol::Origin;
use passlens_views::run::{AfterTextQuery, Pane, Subject};
use passlens_views::{Problem, Tab};
use yew::prelude::*;

use crate::state::{Page, use_page, use_query};
use crate::widgets::{CodeEditor, Diagnostic, Language, Severity, show_reply};

/// Buttons in the heading of the IR tab's after side.
#[component]
pub fn AfterActions() -> Html {
    let onclick = use_page()
        .callback(|page, _| page.change_view(|view| (view.tab, view.run.pane) = (Tab::Run, Pane::Editor)));
    html! { <button class="quiet edit-after" title="Write your own optimization, and have it checked" {onclick}>{"Edit and check"}</button> }
}

pub fn discard(page: &Page, _: MouseEvent) {
    let Some(place) = page.place.clone() else { return };
    page.apply("Your version is discarded.".into(), move |_, view| view.run.set_edit(&place, None));
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub subject: Subject,
    /// What is wrong with the edited text.
    pub problem: Option<Problem>,
}

#[component]
pub fn AfterEditor(Props { subject, problem }: &Props) -> Html {
    let page = use_page();
    let original = use_query(Some(AfterTextQuery { place: subject.place.clone() }));
    let onchange = page.callback({
        let place = subject.place.clone();
        move |page, text: Rc<str>| {
            let place = place.clone();
            page.change_view(move |view| {
                // The step and the function stay where the edit is, whatever the defaults become.
                (view.function, view.step) = (Some(place.function.clone()), Some(place.step));
                view.run.set_edit(&place, Some(text));
            });
        }
    });
    let diagnostics = Vec::from_iter(problem.as_ref().and_then(|problem| match problem.origin {
        Origin::Ir(Some(at)) => {
            Some(Diagnostic { at, severity: Severity::Error, message: problem.message.clone() })
        }
        _ => None,
    }));
    let key = format!("{}:{}", subject.place.step, subject.place.function);
    let editor = |text: &Rc<str>| {
        html! { <CodeEditor {key} language={Language::Ir} label="Your version" text={text.clone()} {onchange} {diagnostics} /> }
    };
    match &subject.edited {
        Some(text) => editor(text),
        None => show_reply(&original, |text| editor(text)),
    }
}
