//! The way around a large function, in every tab: its loops, and a search of its lines.

use passlens_views::graphs::{Landmark, OutlineQuery};
use passlens_views::{Item, Tab, View};
use yew::prelude::*;

use crate::state::{Page, use_page, use_query};
use crate::widgets::{Finder, Menu};

#[component]
pub fn OutlineMenu() -> Html {
    let is_large = use_page().overview.as_ref().is_some_and(|overview| overview.is_large);
    html! { if is_large { <Menu label="Outline"><Outline /></Menu> } }
}

/// Folds or opens the loop of `header`. The selection moves there, since a fold that held it would stay open.
pub fn toggle_fold(view: &mut View, header: Item) {
    let folded = &mut view.graphs.folded;
    match folded.iter().position(|&it| it == header) {
        Some(at) => drop(folded.remove(at)),
        None => folded.push(header),
    }
    view.select(Some(header));
}

fn entry(page: &Page, &Landmark { item, ref text, ref detail, depth }: &Landmark) -> Html {
    let fold = page.callback(move |page, event: MouseEvent| {
        event.stop_propagation();
        page.change_view(move |view| toggle_fold(view, item));
    });
    let action = if page.view.graphs.folded.contains(&item) { "Unfold" } else { "Fold" };
    html! {
        <div class="landmark" style={format!("--depth: {depth}")}>
            <button class="menu-item" onclick={page.callback(move |page, _| page.select(Some(item)))}>
                <code>{text}</code><small>{detail}</small>
            </button>
            if depth > 0 && matches!(page.view.tab, Tab::Graph(_)) {
                <button class="quiet" aria-label={format!("{action} {text}")} onclick={fold}>{action}</button>
            }
        </div>
    }
}

#[component]
fn Outline() -> Html {
    let page = use_page();
    let typed = use_state(String::new);
    let words = (*typed).clone();
    let reply = use_query(page.place.clone().map(|place| OutlineQuery { place, words: words.clone() }));
    // An earlier answer is not listed, or Enter would go to a match of fewer words.
    let (landmarks, unlisted) = reply.current().map_or((&[][..], 0), |it| (&it.landmarks, it.unlisted));
    let nothing = if words.is_empty() { "This function has no loop." } else { "No line is found." };
    html! {
        <Finder label="Search this function" {words} onwords={move |words| typed.set(words)} {unlisted}>
            {for landmarks.iter().map(|landmark| entry(&page, landmark))}
            if landmarks.is_empty() && !reply.pending { <small role="status">{nothing}</small> }
        </Finder>
    }
}
