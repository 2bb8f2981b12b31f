//! A button that copies a text, and says whether it could.

use yew::prelude::*;

use super::copy;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub label: AttrValue,
    pub text: AttrValue,
    #[prop_or_default]
    pub primary: bool,
}

#[component]
pub fn CopyButton(props: &Props) -> Html {
    let status = use_state(|| "");
    let onclick = {
        let (text, status) = (props.text.clone(), status.setter());
        move |_| {
            let status = status.clone();
            copy(&text, move |copied| {
                status.set(if copied { "Copied." } else { "The browser refused to copy." })
            });
        }
    };
    html! {
        <span class="copy">
            <button class={classes!(props.primary.then_some("primary"))} {onclick}>{&props.label}</button>
            <small role="status">{*status}</small>
        </span>
    }
}
