//! The user's own version of an after side, which takes the place of the pass's in every tab.

use std::rc::Rc;

use passlens_views::bookmark::Reference;
use passlens_views::overview::Overview;
use passlens_views::protocol::Origin;
use passlens_views::run::{AfterTextQuery, Pane};
use passlens_views::{After, Edit, Place, Problem, Tab, View};
use yew::prelude::*;

use crate::state::{Page, use_page, use_tools};
use crate::widgets::{CodeEditor, CopyButton, Diagnostic, Language, Notice, Severity, Tone, show_reply};

fn open_editor(view: &mut View) {
    (view.tab, view.run.pane, view.original, view.compare) = (Tab::Run, Pane::Editor, false, None);
}

/// The user's version of the step on show, whether or not that is on show itself.
fn edit_here(page: &Page) -> Option<&Edit> {
    let (overview, place) = page.overview.as_ref().zip(page.place.as_ref())?;
    page.document.edit_at(&place.function, place.step, &overview.steps[place.step].label)
}

fn discard(page: &Page, edit: &Edit) -> Callback<MouseEvent> {
    let edit = edit.clone();
    page.callback(move |page, _| {
        let edit = edit.clone();
        page.apply("Your version is discarded.".into(), move |document, _| {
            document.edits.retain(|it| *it != edit)
        });
    })
}

/// The button in the heading of the IR tab's after side.
#[component]
pub fn EditButton() -> Html {
    let onclick = use_page().callback(|page, _| page.change_view(open_editor));
    html! { <button class="quiet edit-after" title="Write your own optimization, and have it checked" {onclick}>{"Edit and check"}</button> }
}

/// Above the tabs: the choice between the two versions, and the versions that have no step at present.
#[component]
pub fn Versions() -> Html {
    let page = use_page();
    let Some(overview) = page.overview.as_ref().filter(|_| page.work.restoring.is_none()) else {
        return html! {};
    };
    let choice = |original: bool, name: Html| {
        let onclick = page.callback(move |page, _| page.change_view(move |view| view.original = original));
        html! { <button aria-pressed={(page.view.original == original).to_string()} {onclick}>{name}</button> }
    };
    let chooser = |edit: &Edit| {
        let pass = page.place.as_ref().map(|place| overview.steps[place.step].name.clone());
        html! {
            <div class="versions" role="group" aria-label="After side">
                <span>{"After side:"}</span>
                {choice(false, "Yours".into())}
                {choice(true, html! { <code>{pass}</code> })}
                <button class="quiet" onclick={discard(&page, edit)}>{"Discard"}</button>
            </div>
        }
    };
    let stray = |edit: &Edit| {
        html! {
            <Notice tone={Tone::Info}>
                <span>
                    {"Your version of "}<code>{format!("@{}", edit.function)}</code>{" after "}<code>{edit.step.to_string()}</code>
                    {" is kept. It comes back when the input has that function and that step."}
                </span>
                <CopyButton label="Copy it" text={edit.text.to_string()} />
                <button class="quiet" onclick={discard(&page, edit)}>{"Discard it"}</button>
            </Notice>
        }
    };
    html! {
        <>
            {for page.document.edits.iter().filter(|edit| !has_step(overview, edit)).map(stray)}
            {edit_here(&page).filter(|_| page.view.compare.is_none()).map(chooser)}
        </>
    }
}

fn has_step(overview: &Overview, edit: &Edit) -> bool {
    overview.functions.iter().any(|function| function.name == edit.function)
        && overview.steps.iter().enumerate().any(|(index, step)| edit.step.names_step(index, &step.label))
}

#[derive(PartialEq, Properties)]
pub struct Props {
    /// What is wrong with the text.
    pub problem: Option<Problem>,
}

#[component]
pub fn AfterEditor(Props { problem }: &Props) -> Html {
    let page = use_page();
    let edit = edit_here(&page);
    let place = page.place.clone().filter(|_| edit.is_none());
    let original = use_tools(
        place.map(|place| AfterTextQuery { place: Place { after: After::Pass, ..place.whole_step() } }),
    );
    let (Some(overview), Some(Place { function, step, .. })) = (&page.overview, page.place.clone()) else {
        return html! {};
    };
    let label = overview.steps[step].label.clone();
    let key = format!("{}:{label}:{function}", page.work.opened);
    let onchange = page.callback(move |page, text: Rc<str>| {
        let (edit, label) =
            (Edit { function: function.clone(), step: Reference::Text(label.clone()), text }, label.clone());
        let function = Some(function.clone());
        page.edit(move |document| {
            document.edits.retain(|it| it.function != edit.function || !it.step.names_step(step, &label));
            document.edits.push(edit);
        });
        page.change_view(move |view| {
            // The step and the function stay where the edit is, whatever the defaults become.
            (view.function, view.step) = (function, Some(step));
            view.forget_items();
            open_editor(view);
        });
    });
    let diagnostics = Vec::from_iter(problem.as_ref().and_then(|problem| match problem.origin {
        Origin::Ir(Some(at)) => {
            Some(Diagnostic { at, severity: Severity::Error, message: problem.message.clone() })
        }
        _ => None,
    }));
    // The text of another step must never be taken for this one's.
    match edit.map(|edit| &edit.text).or(original.current().map(|text| &**text)) {
        Some(text) => {
            html! { <CodeEditor {key} language={Language::Ir} label="Your version" text={text.clone()} {onchange} {diagnostics} /> }
        }
        None => show_reply(&original, |_| html! {}),
    }
}
