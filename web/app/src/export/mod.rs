//! The Export menu: the step on show as text for other tools.

use passlens_views::Side;
use passlens_views::export::{ExportQuery, Format};
use yew::prelude::*;

use crate::state::{use_page, use_query};
use crate::widgets::{Dialog, Menu, preview, show_reply};

const CHOICES: [(Format, &str, &str); 5] = [
    (Format::Ir(Side::Before), "IR before this step", "before.ll"),
    (Format::Ir(Side::After), "IR after this step", "after.ll"),
    (Format::OptCommand, "The opt command", "run.sh"),
    (Format::LitTest, "A lit test", "test.ll"),
    (Format::SourceAndTarget, "An @src/@tgt pair", "pair.ll"),
];

#[component]
pub fn ExportMenu() -> Html {
    let page = use_page();
    let chosen = use_state(|| None::<usize>);
    let choice = chosen.map(|index| CHOICES[index]);
    let reply =
        use_query(page.place.clone().zip(choice).map(|(place, (format, ..))| ExportQuery { place, format }));
    let item = |(index, (_, title, _)): (usize, (Format, &str, &str))| {
        let chosen = chosen.setter();
        let onclick = move |_| chosen.set(Some(index));
        html! { <button class="menu-item" disabled={page.place.is_none()} {onclick}>{title}</button> }
    };
    let close = {
        let chosen = chosen.setter();
        move |()| chosen.set(None)
    };
    html! {
        <>
            <Menu label="Export">{for CHOICES.into_iter().enumerate().map(item)}</Menu>
            if let Some((_, title, file)) = choice {
                <Dialog {title} onclose={close}>{show_reply(&reply, |text| preview(text, file))}</Dialog>
            }
        </>
    }
}
