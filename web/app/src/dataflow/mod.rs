//! The Dataflow tab. It draws whatever board the worker makes, and knows none of the topics.

mod table;

use std::rc::Rc;

use passlens_views::dataflow::{Board, BoardQuery, Menu, Settings};
use passlens_views::graphs::Extent;
use yew::prelude::*;

use crate::graphs::{Select, Stage};
use crate::state::{Page, use_page, use_tools};
use crate::widgets::{show_reply, use_shortcuts, with_code};

fn change(page: &Page, change: impl FnOnce(&mut Settings) + 'static) {
    page.change_view(|view| change(&mut view.dataflow));
}

/// Goes by the view and not by the board, which lags behind quick keys.
fn step_by(page: &Page, steps: usize, distance: isize) {
    change(page, move |settings| {
        let now = settings.step().map_or(steps, |step| step.min(steps));
        settings.go_to_step(Some(now.saturating_add_signed(distance).min(steps)));
    });
}

fn menu(page: &Page, Menu { key, label, options, chosen }: &Menu) -> Html {
    let (key, (values, options)): (_, (Vec<String>, Vec<String>)) =
        (key.clone(), options.iter().cloned().unzip());
    let onchange = page.callback(move |page, index: usize| {
        let (key, value) = (key.clone(), values[index].clone());
        change(page, move |settings| {
            // Each topic starts with its own defaults.
            if key == Settings::TOPIC {
                *settings = Settings::default();
            }
            settings.go_to_step(None);
            settings.set(&key, Some(value));
        });
    });
    html! { <Select label={label.clone()} {options} chosen={*chosen} {onchange} /> }
}

/// No button is ever disabled, since it would then lose the keyboard's focus.
fn stepper(page: &Page, &Board { step, steps, ref step_name, .. }: &Board) -> Html {
    let button = |label: &'static str, text: &'static str, distance: isize| {
        let onclick = page.callback(move |page, _| step_by(page, steps, distance));
        html! { <button aria-label={label} title={label} {onclick}>{text}</button> }
    };
    html! {
        <div class="stepper" role="group" aria-label="Steps of the algorithm">
            {button("First step", "«", isize::MIN)}
            {button("Previous step (,)", "‹", -1)}
            <span role="status">{format!("{step_name} {step} of {steps}")}</span>
            {button("Next step (.)", "›", 1)}
            {button("Last step", "»", isize::MAX)}
        </div>
    }
}

#[component]
pub fn DataflowTab() -> Html {
    let page = use_page();
    let (settings, selection, textbook) =
        (page.view.dataflow.clone(), page.view.selection, page.view.textbook);
    let query = |place| BoardQuery { place, settings, selection, textbook, extent: Extent::Around(None) };
    let reply = use_tools(page.place.clone().map(query));
    use_shortcuts({
        let (page, steps) = (page.clone(), reply.value.as_ref().map_or(0, |board| board.steps));
        move |key| {
            matches!(key, "," | ".").then(|| step_by(&page, steps, if key == "." { 1 } else { -1 })).is_some()
        }
    });
    show_reply(&reply, |board| {
        html! {
            <div class="board" aria-busy={reply.pending.to_string()}>
                <div class="pane-bar">
                    {for board.menus.iter().map(|it| menu(&page, it))}
                    if board.steps > 0 { {stepper(&page, board)} }
                </div>
                if let Some(refusal) = &board.refusal {
                    <p class="placeholder" role="status">{"This cannot be shown: "}{with_code(refusal)}</p>
                } else {
                    <Stage graphs={board.graphs.clone()} remarks={Rc::new(board.captions.clone())} is_board=true
                        focus={board.focus} />
                    <div class="board-sheet" role="group" aria-label="The table and the rules" tabindex="0">
                        {table::table(&page, &board.table)}
                        <ul class="board-rules" aria-label="Rules">for rule in &board.rules { <li>{rule}</li> }</ul>
                    </div>
                }
            </div>
        }
    })
}
