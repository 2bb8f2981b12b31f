//! The user's Python: its editor, and the assignment that it answers.

mod assignment;

use std::rc::Rc;

use passlens_views::Tab;
use passlens_views::protocol::{Origin, Position};
use passlens_views::script::{self, NAME, TranscriptQuery};
use yew::prelude::*;

use crate::state::{Page, use_page, use_tools};
use crate::widgets::{CodeEditor, Diagnostic, Language, Severity, with_code};
pub use assignment::{Assignment, Cards};

pub const PASS: &str = include_str!("../examples/pass.py");
pub const ANALYSIS: &str = include_str!("../examples/analysis.py");

pub fn is_on_show(page: &Page) -> bool {
    page.document.input.script.is_some() && !page.view.hides_script
}

/// Puts another script, or none, in the place of the document's. A pass runs where the old one did, or else last.
pub fn replace(page: &Page, summary: &str, text: Option<Rc<str>>) {
    page.apply(summary.into(), move |document, view| {
        let is_pass = text.as_ref().is_some_and(|text| text.contains("def run("));
        let passes = document.input.passes.clone();
        let others: Vec<&str> = passes.split(',').filter(|pass| pass.trim() != NAME).collect();
        if !is_pass {
            document.set_passes(others.join(","));
        } else if !passes.contains(NAME) {
            document.set_passes(script::after(&passes));
            view.go_to_step(script::LAST_STEP);
        }
        if text.is_some() && !is_pass {
            (view.tab, view.dataflow) = (Tab::Dataflow, Default::default());
        }
        view.hides_script = false;
        document.set_script(text);
    });
}

/// Its button in the switch of languages, which is there only if there is a script.
pub fn switch(page: &Page) -> Html {
    let onclick = page.callback(|page, _| page.change_view(|view| view.hides_script = false));
    html! {
        if page.document.input.script.is_some() {
            <button aria-pressed={is_on_show(page).to_string()} {onclick}>{"Python"}</button>
        }
    }
}

pub fn remove_button(page: &Page) -> Html {
    let onclick = page.callback(|page, _| replace(page, "Removed the script.", None));
    html! { <button class="quiet" {onclick}>{"Remove the script"}</button> }
}

#[component]
pub fn ScriptEditor() -> Html {
    let page = use_page();
    let place =
        page.place.clone().filter(|_| page.input.as_ref().is_some_and(|input| input.script.is_some()));
    let reply = use_tools(place.map(|place| TranscriptQuery { function: place.function, step: place.step }));
    let transcript = reply.value.as_deref().cloned().unwrap_or_default();
    // A script that has outlasted the worker's patience has no transcript.
    let halt = page.overview.as_ref().and_then(|it| it.halt.as_ref()).filter(|halt| halt.pass == NAME);
    let fault = match page.problem.as_ref().map(|problem| (&problem.origin, &problem.message)) {
        Some((&Origin::Script(line), message)) => Some((line, message.clone())),
        _ => transcript.fault.or(halt.map(|halt| (None, format!("The script {}", halt.cause)))),
    };
    let diagnostics = Vec::from_iter(fault.clone().and_then(|(line, message)| {
        Some(Diagnostic { at: Position { line: line?, column: 0 }, severity: Severity::Error, message })
    }));
    let onchange = page.callback(|page, text| page.edit(move |document| document.set_script(Some(text))));
    let add = page
        .callback(|page, _| page.edit(|document| document.set_passes(script::after(&document.input.passes))));
    html! {
        <>
            <CodeEditor language={Language::Python} label="Python" {diagnostics} {onchange}
                text={page.document.input.script.clone().unwrap_or_default()} />
            if !transcript.printed.is_empty() {
                <pre class="printed" role="group" aria-label="What the script prints" tabindex="0">{&transcript.printed}</pre>
            }
            <div class="source-problem of-script" role="status">
                if let Some((line, message)) = &fault {
                    <p>{line.map(|line| format!("line {line}: "))}{with_code(message)}</p>
                } else if transcript.is_left_out {
                    <p>{"The pipeline does not run this pass."}</p>
                    <button onclick={add}>{"Run it last"}</button>
                }
            </div>
            if reply.value.is_none() && page.busy {
                <p class="c-status">{"Starting Python, which is downloaded once…"}</p>
            }
        </>
    }
}
