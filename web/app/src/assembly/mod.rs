//! The Assembly tab.

use yew::prelude::*;

#[component]
pub fn AssemblyTab() -> Html {
    html! {}
}
