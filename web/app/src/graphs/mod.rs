//! The tabs that draw graphs.

use yew::prelude::*;

#[component]
pub fn CfgTab() -> Html {
    html! {}
}

#[component]
pub fn AliasSetsTab() -> Html {
    html! {}
}

#[component]
pub fn MemorySsaTab() -> Html {
    html! {}
}

#[component]
pub fn DominatorsTab() -> Html {
    html! {}
}
