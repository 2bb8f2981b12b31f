//! The tabs that draw graphs.
//!
//! `tab` asks the explorer for a scene, `stage` shows its sides next to each other, and `drawing` makes
//! the SVG of one.

mod camera;
mod controls;
mod drawing;
mod export;
mod keys;
mod legend;
mod stage;
mod tab;

use passlens_views::graphs::Kind;
use yew::prelude::*;

pub use stage::Stage;
use tab::GraphTab;

#[component]
pub fn CfgTab() -> Html {
    html! { <GraphTab kind={Kind::Cfg} /> }
}

#[component]
pub fn AliasSetsTab() -> Html {
    html! { <GraphTab kind={Kind::AliasSets} /> }
}

#[component]
pub fn MemorySsaTab() -> Html {
    html! { <GraphTab kind={Kind::MemorySsa} /> }
}

#[component]
pub fn DominatorsTab() -> Html {
    html! { <GraphTab kind={Kind::Dominators} /> }
}
