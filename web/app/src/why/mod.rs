//! The panel that says why a pass did what it did.

use yew::prelude::*;

#[component]
pub fn WhyPanel() -> Html {
    html! {}
}
