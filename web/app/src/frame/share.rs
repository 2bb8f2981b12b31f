//! The Share button.

use yew::prelude::*;

use super::address;
use crate::state::use_page;
use crate::widgets::{Menu, copy};

#[component]
pub fn Share() -> Html {
    html! { <Menu label="Share" primary=true><Shared /></Menu> }
}

#[component]
fn Shared() -> Html {
    let page = use_page();
    let url = use_memo((), |()| page.link().url(&address::base()));
    let status = use_state(|| "");
    use_effect_with((), {
        let (url, status) = (url.clone(), status.setter());
        move |()| {
            if let Ok(url) = &*url {
                copy(url, move |copied| status.set(if copied { "Link copied." } else { "Copy this link:" }));
            }
        }
    });
    match &*url {
        Ok(url) => html! {
            <div class="share" onclick={|event: MouseEvent| event.stop_propagation()}>
                <p role="status">{*status}</p>
                <input readonly=true aria-label="Link" value={url.clone()} />
            </div>
        },
        Err(error) => html! { <p class="share" role="alert">{format!("No link can be made: {error}.")}</p> },
    }
}
