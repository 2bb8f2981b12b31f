//! Messages to the user.

use std::rc::Rc;

use yew::prelude::*;

use crate::engine::Reply;

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Info,
    Warning,
    Error,
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub tone: Tone,
    #[prop_or_default]
    pub ondismiss: Option<Callback<()>>,
    pub children: Html,
}

#[component]
pub fn Notice(props: &Props) -> Html {
    let (class, role) = match props.tone {
        Tone::Info => ("notice", "status"),
        Tone::Warning => ("notice is-warning", "alert"),
        Tone::Error => ("notice is-error", "alert"),
    };
    html! {
        <div {class} {role}>
            {props.children.clone()}
            if let Some(dismiss) = &props.ondismiss {
                <button class="quiet dismiss" aria-label="Dismiss" onclick={dismiss.reform(|_| ())}>{"×"}</button>
            }
        </div>
    }
}

/// Draws a reply's answer, or else says why there is none.
pub fn show_reply<A>(reply: &Reply<A>, draw: impl FnOnce(&Rc<A>) -> Html) -> Html {
    match (&reply.problem, &reply.value) {
        (Some(problem), _) => html! { <p class="placeholder" role="status">{problem.to_string()}</p> },
        (None, Some(answer)) => draw(answer),
        (None, None) => html! { <p class="placeholder is-waiting">{"Working…"}</p> },
    }
}
