//! The changes that would lift a refusal, each as a button that makes it.

use passlens_views::Place;
use passlens_views::why::{WhatIf, WhatIfQuery};
use yew::prelude::*;

use crate::state::{use_page, use_query};
use crate::widgets::PlainProse;

/// The search runs the pipeline several times. On a longer input it waits to be asked.
const QUICK_INPUT_BYTES: usize = 100_000;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub decision: usize,
}

#[component]
pub fn WhatIfs(&Props { decision }: &Props) -> Html {
    let page = use_page();
    let asked_about = use_state(|| None);
    let is_wanted = page.document.input.ir.len() <= QUICK_INPUT_BYTES || *asked_about == page.input;
    // A patch holds offsets into the text, so it is good only for the very text that it was found for.
    let place = page.place.clone().filter(|_| is_wanted && page.is_current());
    let reply = use_query(place.map(|place| WhatIfQuery {
        place: Place { decision: Some(decision), ..Place::new(place.function, place.step) },
    }));

    let offer = |what_if: &WhatIf| {
        let onclick = page.callback({
            let what_if = what_if.clone();
            move |page, _| {
                let WhatIf { premise, patch, step, subject, .. } = what_if.clone();
                let function = page.place.as_ref().map(|place| place.function.clone());
                page.apply(format!("Applied: what if {premise}?"), move |document, view| {
                    patch.apply(document);
                    view.function = function;
                    view.go_to_step(step);
                    view.select(Some(subject));
                });
            }
        });
        html! {
            <button class="what-if" title={format!("Tried. The result: {}", what_if.result)} {onclick}>
                {"What if "}<PlainProse prose={what_if.premise.clone()} />{"?"}
            </button>
        }
    };
    match reply.current() {
        Some(what_ifs) => what_ifs.iter().map(offer).collect(),
        None if !is_wanted => {
            let input = page.input.clone();
            html! { <button onclick={move |_| asked_about.set(input.clone())}>{"What would lift this?"}</button> }
        }
        None if reply.pending => html! { <small class="is-waiting">{"Trying changes…"}</small> },
        None => html! { <small>{reply.problem.map(|problem| problem.to_string())}</small> },
    }
}
