//! The choices in the bar of each graph tab.

use passlens_views::graphs::{Detail, Kind, LoopChoice, Overlay, Settings};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::state::Page;

/// Deeper loops are listed with this much indentation.
const DEEPEST_INDENT: usize = 8;

#[derive(PartialEq, Properties)]
struct SelectProps {
    label: &'static str,
    options: Vec<String>,
    chosen: usize,
    onchange: Callback<usize>,
}

#[component]
fn Select(SelectProps { label, options, chosen, onchange }: &SelectProps) -> Html {
    let select = use_node_ref();
    // Once the user has chosen, the browser ignores the `selected` attribute.
    use_effect_with((select.clone(), *chosen, options.clone()), |(select, chosen, _)| {
        select.cast::<HtmlSelectElement>().inspect(|select| select.set_selected_index(*chosen as i32));
    });
    let onchange = onchange
        .reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize);
    html! {
        <label class="switch">
            {*label}
            <select ref={select} aria-label={*label} {onchange}>
                {for options.iter().map(|option| html! { <option>{option}</option> })}
            </select>
        </label>
    }
}

/// A choice among `options` for one field of the settings.
fn choice<T: Copy + PartialEq + 'static>(
    page: &Page,
    label: &'static str,
    field: fn(&mut Settings) -> &mut T,
    options: impl IntoIterator<Item = (T, impl Into<String>)>,
) -> Html {
    let (values, options): (Vec<T>, Vec<String>) =
        options.into_iter().map(|(value, name)| (value, name.into())).unzip();
    let current = *field(&mut page.view.graphs.clone());
    let chosen = values.iter().position(|&value| value == current).unwrap_or(0);
    let onchange = page.callback(move |page, index: usize| {
        let value = values[index];
        page.change_view(move |view| *field(&mut view.graphs) = value);
    });
    html! { <Select {label} {options} {chosen} {onchange} /> }
}

pub fn controls(page: &Page, kind: Kind, loops: &[LoopChoice]) -> Html {
    let own = match kind {
        Kind::Cfg => {
            let overlays = [
                (Overlay::None, "none"),
                (Overlay::MustExecute, "must execute"),
                (Overlay::Frequency, "frequency"),
            ];
            choice(page, "Overlay", |it| &mut it.overlay, overlays)
        }
        Kind::AliasSets => {
            let indent = |depth: u32| "\u{2003}".repeat((depth as usize - 1).min(DEEPEST_INDENT));
            let loops =
                loops.iter().map(|it| (Some(it.header), format!("{}loop {}", indent(it.depth), it.name)));
            choice(
                page,
                "Sets of",
                |it| &mut it.within,
                [(None, "the function".into())].into_iter().chain(loops),
            )
        }
        Kind::MemorySsa => choice(
            page,
            "A use names",
            |it| &mut it.nearest_def,
            [(false, "its clobber"), (true, "the nearest def")],
        ),
        Kind::Dominators => {
            return choice(
                page,
                "Tree",
                |it| &mut it.post_dominators,
                [(false, "dominators"), (true, "post-dominators")],
            );
        }
    };
    let details = [(Detail::Brief, "brief"), (Detail::Full, "full IR"), (Detail::Names, "names only")];
    let details = details.into_iter().filter(|&(detail, _)| kind == Kind::Cfg || detail != Detail::Names);
    html! { <>{own}{choice(page, "Text", |it| &mut it.detail, details)}</> }
}
