//! Repairs a text that was pasted or opened whole, lists the repairs, and lets the user undo them.

use std::rc::Rc;

use passlens_views::Input;
use passlens_views::repair::{Repair, RepairQuery};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::engine::use_answer;
use crate::state::{Action, Page, use_page};
use crate::widgets::{Notice, Tone};

#[component]
pub fn Repairs() -> Html {
    // The key tells a second paste of the same text from the first.
    let pasted = use_page().work.pasted.clone();
    pasted
        .map(|pasted| html! { <Pasted key={Rc::as_ptr(&pasted) as usize} pasted={pasted.clone()} /> })
        .unwrap_or_default()
}

#[derive(PartialEq, Properties)]
struct Props {
    pasted: Rc<Input>,
}

fn apply(page: &Page, Repair { ir, passes, notes, .. }: Repair) {
    let summary =
        notes.iter().fold("Adapted what you pasted:".to_owned(), |text, note| format!("{text}\n• {note}"));
    if ir.is_some() || passes.is_some() {
        page.apply(summary, move |document, _| {
            ir.into_iter().for_each(|ir| document.set_ir(ir.into()));
            passes.into_iter().for_each(|passes| document.set_passes(passes));
        });
    } else if !notes.is_empty() {
        page.notify(notes.join("\n"));
    }
}

#[component]
fn Pasted(Props { pasted }: &Props) -> Html {
    let page = use_page();
    let dump = use_state(|| None);
    let reply = use_answer(&page.engine, Some((pasted.clone(), RepairQuery { dump: *dump })));
    use_effect_with(reply.current().cloned(), move |repair| {
        repair.iter().for_each(|it| apply(&page, (**it).clone()))
    });
    let Some(repair) = reply.value.filter(|repair| repair.dumps.len() > 1) else { return html! {} };
    let shown = dump.unwrap_or(repair.dumps.len() - 1);
    let onchange =
        move |event: Event| dump.set(event.target_unchecked_into::<HtmlSelectElement>().value().parse().ok());
    html! {
        <Notice tone={Tone::Info}>
            <span>{format!("The text holds {} pieces of IR. This one is shown:", repair.dumps.len())}</span>
            <select aria-label="Dump" {onchange}>
                for (index, banner) in repair.dumps.iter().enumerate() {
                    <option value={index.to_string()} selected={index == shown}>{format!("{}. {banner}", index + 1)}</option>
                }
            </select>
        </Notice>
    }
}

/// While the user types, a repair is only offered: what looks missing may be about to be written.
#[component]
pub fn RepairOffer() -> Html {
    let page = use_page();
    let reply = use_answer(
        &page.engine,
        (!page.busy).then(|| (page.document.input.clone(), RepairQuery { dump: None })),
    );
    let Some(repair) = reply.current().filter(|repair| repair.ir.is_some()) else { return html! {} };
    let onclick = page.callback(|page, _| page.work.dispatch(Action::Paste(page.document.input.ir.clone())));
    html! { <button title={repair.notes.join("\n")} {onclick}>{"Repair"}</button> }
}
