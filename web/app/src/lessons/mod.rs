//! Lessons: the gallery, the player, and the editor in which instructors write their own.

mod editor;
mod gallery;
mod question;
mod reader;

use std::rc::Rc;

use passlens_views::lesson::{Lesson, SceneQuery};
use passlens_views::link::Link;
use passlens_views::{Prose, Tab, View};
use yew::prelude::*;

use crate::engine::use_answer;
use crate::state::{Action, Page, use_page};
use crate::widgets::{Notice, PlainProse, Tone, use_shortcuts};
pub use gallery::Gallery;
pub use reader::with_document;

/// Opens a lesson, given as the text of its file, at its first step.
pub fn play(page: &Page, text: Rc<str>, is_authoring: bool) {
    let page = page.clone();
    wasm_bindgen_futures::spawn_local(async move {
        reader::load().await;
        let document =
            reader::read(&text).map_or_else(|_| (*page.document).clone(), |lesson| lesson.document(0));
        page.open(Link::new(document, View::default()).with_lesson(Some(text.to_string())), None);
        if is_authoring {
            page.work.dispatch(Action::BeginAuthoring);
        }
    });
}

/// Whether the reader has been loaded, which it is once it `is_needed`.
#[hook]
fn use_reader(is_needed: bool) -> bool {
    let is_loaded = use_state_eq(|| false);
    use_effect_with(is_needed, {
        let is_loaded = is_loaded.setter();
        move |&is_needed| {
            wasm_bindgen_futures::spawn_local(async move {
                if is_needed {
                    reader::load().await;
                }
                is_loaded.set(is_needed);
            })
        }
    });
    *is_loaded
}

/// Shows a step of the lesson that is open. The player then sets its scene.
fn turn_to(page: &Page, lesson: &Lesson, index: usize) {
    page.work.dispatch(Action::TurnPage(Box::new(lesson.document(index)), index));
}

pub fn paragraphs(text: &str) -> Html {
    text.split("\n\n")
        .map(|paragraph| html! { <p><PlainProse prose={Prose::with_code(paragraph)} /></p> })
        .collect()
}

#[component]
pub fn Player() -> Html {
    let page = use_page();
    let editing = use_state(|| false);
    let can_read = use_reader(page.work.lesson.is_some());
    let parsed = use_memo(page.work.lesson.clone().filter(|_| can_read), |text| {
        text.as_deref().map(|text| reader::read(text).map(Rc::new))
    });
    let Some(parsed) = &*parsed else { return html! {} };
    let edit = Callback::from({
        let (editing, work) = (editing.setter(), page.work.dispatcher());
        move |open| {
            if open {
                work.dispatch(Action::BeginAuthoring);
            }
            editing.set(open);
        }
    });
    let leave = page.callback(|page, ()| page.work.dispatch(Action::LeaveLesson));
    html! {
        <>
            if *editing {
                <editor::LessonEditor onclose={edit.reform(|()| false)} />
            }
            {match parsed {
                Ok(lesson) => html! { <Stage lesson={lesson.clone()} onedit={edit.reform(|()| true)} onleave={leave} /> },
                Err(error) => html! {
                    <Notice tone={Tone::Error} ondismiss={leave}>
                        <span>{format!("The lesson cannot be read: {error}")}</span>
                        <button onclick={edit.reform(|_| true)}>{"Edit the lesson"}</button>
                    </Notice>
                },
            }}
        </>
    }
}

#[derive(PartialEq, Properties)]
struct StageProps {
    lesson: Rc<Lesson>,
    onedit: Callback<()>,
    onleave: Callback<()>,
}

#[component]
fn Stage(StageProps { lesson, onedit, onleave }: &StageProps) -> Html {
    let page = use_page();
    let count = lesson.steps.len();
    let index = page.view.lesson_step.min(count - 1);
    let step = &lesson.steps[index];
    let input = use_memo((lesson.clone(), index), |(lesson, index)| lesson.document(*index).input);
    let engine = if step.tab == Tab::Dataflow { &page.tools } else { &page.engine };
    let scene = use_answer(engine, Some(((*input).clone(), SceneQuery { step: step.clone() })));
    // A step that has just been turned to names no function yet. One opened from a link keeps the link's view.
    let unset =
        scene.current().filter(|_| page.view.function.is_none() && page.document.input == *input).cloned();
    let is_busy = scene.pending || unset.is_some();
    use_effect_with(unset, {
        let work = page.work.dispatcher();
        move |scene| scene.iter().for_each(|scene| work.dispatch(Action::SetScene(scene.clone())))
    });
    let turn = page.callback({
        let lesson = lesson.clone();
        move |page, to: usize| turn_to(page, &lesson, to)
    });
    let (previous, next) = (index.checked_sub(1), Some(index + 1).filter(|&next| next < count));
    use_shortcuts({
        let turn = turn.clone();
        move |key| {
            let to = if key == "PageDown" { next } else { previous.filter(|_| key == "PageUp") };
            to.map(|to| turn.emit(to)).is_some()
        }
    });
    let button = |label: &str, to: Option<usize>, class: Option<&'static str>| {
        html! { <button {class} disabled={to.is_none()} onclick={turn.reform(move |_| to.unwrap_or(index))}>{label}</button> }
    };
    let false_claims = scene.current().into_iter().flat_map(|scene| scene.false_claims.iter().cloned());
    html! {
        <section class="lesson" aria-label="Lesson" aria-busy={is_busy.to_string()}>
            <header>
                <h2>{&lesson.title}</h2>
                <button class="quiet" aria-label="Edit the lesson" onclick={onedit.reform(|_| ())}>{"Edit"}</button>
                <button class="quiet" aria-label="Leave the lesson" onclick={onleave.reform(|_| ())}>{"×"}</button>
            </header>
            <div class="lesson-text" aria-live="polite" tabindex="0">
                {paragraphs(&step.text)}
                if let Some(scene) = scene.current().filter(|scene| !scene.answers.is_empty()) {
                    <question::Question key={format!("{}/{index}", lesson.title)} scene={scene.clone()} />
                }
                for fault in scene.problem.iter().map(ToString::to_string).chain(false_claims) {
                    <p class="lesson-fault" role="alert">{"A fault in this step: "}{fault}</p>
                }
            </div>
            <footer>
                <small>{format!("{} of {count}", index + 1)}</small>
                {button("Back", previous, None)}
                {button("Next", next, Some("primary"))}
            </footer>
        </section>
    }
}
