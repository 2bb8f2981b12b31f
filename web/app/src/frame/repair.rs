//! Repairs a text that was pasted or opened whole, lists the repairs, and lets the user undo them.

use std::rc::Rc;

use passlens_views::repair::{Repair, RepairQuery};
use passlens_views::{Input, Optimizer};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::engine::use_answer;
use crate::state::{Action, Page, use_page};
use crate::widgets::{Notice, Tone, with_code};
use crate::{clang, llvm};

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

fn apply(page: &Page, Repair { ir, mut passes, mut notes, mut command, .. }: Repair) {
    // LLVM follows a RUN line as it is written.
    command = command.filter(|_| page.document.input.engine == Optimizer::Llvm);
    if let Some(command) = &command {
        passes = Some(command.passes.clone());
        notes.retain(|note| !note.contains("RUN line") && !note.contains("`default`"));
        notes.push(format!("The RUN line gives LLVM the pipeline `{}`.", command.passes));
    }
    let summary =
        notes.iter().fold("Adapted what you pasted:".to_owned(), |text, note| format!("{text}\n• {note}"));
    if ir.is_some() || passes.is_some() {
        page.apply(summary, move |document, _| {
            ir.into_iter().for_each(|ir| document.set_ir(ir.into()));
            passes.into_iter().for_each(|passes| document.set_passes(passes));
            command.into_iter().for_each(|command| Rc::make_mut(&mut document.input).flags = command.flags);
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
    use_effect_with(reply.current().cloned(), {
        let page = page.clone();
        move |repair| repair.iter().for_each(|it| apply(&page, (**it).clone()))
    });
    let is_ours = page.document.input.engine == Optimizer::Passlens && clang::is_available();
    if let Some(command) =
        reply.current().and_then(|it| it.command.clone()).filter(|it| it.is_beyond_us && is_ours)
    {
        let summary = format!("LLVM 22 can run the RUN line as it is written: `{}`.", command.passes);
        let onclick = page.callback(move |page, _| {
            llvm::switch_to(page, Some((command.passes.clone(), command.flags.clone())))
        });
        return html! { <Notice tone={Tone::Info}>{with_code(&summary)}<button class="primary" {onclick}>{"Run it with LLVM"}</button></Notice> };
    }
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
