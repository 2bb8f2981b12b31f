//! The input of a run: typed, generated, or a counterexample's.

use passlens_views::Place;
use passlens_views::run::SampleQuery;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::use_run;
use crate::state::{Page, use_page};
use crate::widgets::Menu;

const NOTATION: [(&str, &str); 8] = [
    ("%n = 3", "An argument. Also -1, 0xff, 1.5, true, null, poison"),
    ("%p = i32 [1, 2, 3]", "A pointer to a buffer of its own"),
    ("%s = \"text\\n\"", "A pointer to a string"),
    ("a = 100 x i32 [1, 2]", "A named buffer, in which the values repeat"),
    ("%q = &a+4", "An address in it, with an offset in bytes"),
    ("@g = i32 [7]", "The contents of a global"),
    ("stdin = \"3 4\\n\"", "The standard input"),
    ("outside = 5 write free", "A seed for external functions, and what they may do"),
];

#[derive(Clone, PartialEq)]
pub struct Choice {
    /// `None` until one has been generated.
    pub text: Option<String>,
    pub is_counterexample: bool,
    /// If it is a generated one, and none of those runs to its end, how many were tried.
    pub tried_in_vain: usize,
    pub generate: Callback<MouseEvent>,
}

/// What the user has typed comes first, unless they have asked for the counterexample since.
#[hook]
pub fn use_input(place: Option<Place>, counterexample: Option<String>) -> Choice {
    let page = use_page();
    let round = use_state(|| None::<u64>);
    let sample = use_run(place.clone().map(|place| SampleQuery {
        place: Place::new(place.function, place.step),
        round: round.unwrap_or(0),
    }));
    let function = place.map(|place| place.function).unwrap_or_default();
    let typed = page.view.run.inputs.get(&function).cloned();
    let counterexample =
        counterexample.filter(|_| page.view.run.replay || typed.is_none() && round.is_none());
    let next_round = sample.value.as_ref().map_or(0, |sample| sample.round);
    let has_typed = typed.is_some();
    let generate = page.callback(move |page, _| {
        let function = function.clone();
        round.set(Some(next_round));
        page.change_view(|view| view.run.replay = false);
        if has_typed {
            page.apply("A generated input has replaced yours.".into(), move |_, view| {
                _ = view.run.inputs.remove(&function)
            });
        }
    });
    let generated = || {
        sample
            .current()
            .map(|sample| sample.input.clone())
            .or_else(|| sample.problem.as_ref().map(|_| String::new()))
    };
    let is_generated = counterexample.is_none() && !has_typed;
    Choice {
        tried_in_vain: sample.current().filter(|_| is_generated).map_or(0, |sample| sample.tried_in_vain),
        is_counterexample: counterexample.is_some(),
        text: counterexample.or(typed).or_else(generated),
        generate,
    }
}

fn type_input(page: &Page, event: InputEvent) {
    let text = event.target_unchecked_into::<HtmlTextAreaElement>().value();
    let Some(Place { function, .. }) = page.place.clone() else { return };
    page.change_view(move |view| {
        view.run.replay = false;
        view.run.inputs.insert(function, text);
    });
}

pub fn field(page: &Page, choice: &Choice) -> Html {
    let text = choice.text.clone().unwrap_or_default();
    let rows = text.lines().count().clamp(2, 7).to_string();
    html! {
        <div class="run-input">
            <div>
                <label for="run-input">{if choice.is_counterexample { "Input that breaks it" } else { "Input" }}</label>
                <Menu label="Notation">
                    <dl class="run-notation">
                        for (example, meaning) in NOTATION { <dt><code>{example}</code></dt><dd>{meaning}</dd> }
                    </dl>
                </Menu>
                <button onclick={choice.generate.clone()}>{"Generate"}</button>
            </div>
            <textarea id="run-input" {rows} value={text} spellcheck="false" wrap="off" placeholder="One binding to a line, such as %n = 3"
                oninput={page.callback(type_input)} />
        </div>
    }
}
