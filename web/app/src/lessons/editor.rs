//! The text of the open lesson, to edit. Each change is saved with the draft.

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::{reader, turn_to};
use crate::state::{Action, use_page};
use crate::widgets::{Dialog, download};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub onclose: Callback<()>,
}

#[component]
pub fn LessonEditor(Props { onclose }: &Props) -> Html {
    let page = use_page();
    let text = page.work.lesson.clone().unwrap_or_default();
    let at_first = use_state(|| page.work.lesson.clone());
    let parsed = reader::read(&text);
    let oninput = page.callback(|page, event: InputEvent| {
        page.work
            .dispatch(Action::EditLesson(event.target_unchecked_into::<HtmlTextAreaElement>().value().into()))
    });
    let play = page.callback({
        let (lesson, onclose) = (parsed.clone(), onclose.clone());
        move |page, ()| {
            lesson
                .iter()
                .for_each(|lesson| turn_to(page, lesson, page.view.lesson_step.min(lesson.steps.len() - 1)));
            onclose.emit(());
        }
    });
    // However the dialog is closed, the page then shows the lesson as it is written.
    let close = if page.work.lesson == *at_first { onclose.clone() } else { play.clone() };
    html! {
        <Dialog title="Edit the lesson" onclose={close}>
            <textarea class="lesson-source" aria-label="The lesson's text" spellcheck="false"
                value={text.to_string()} {oninput} />
            <footer>
                <button class="primary" disabled={parsed.is_err()} onclick={play.reform(|_| ())}>{"Play"}</button>
                <button onclick={move |_| download("lesson.toml", "application/toml", &text)}>{"Save as a file"}</button>
                <small role="status">{parsed.err().unwrap_or_else(|| "Share puts the whole lesson into its link.".into())}</small>
            </footer>
        </Dialog>
    }
}
