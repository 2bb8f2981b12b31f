//! The Share button: a link to exactly what is on show, a shorter one, and a frame for course notes.

use passlens_views::export::ExtractQuery;
use passlens_views::link::Link;
use passlens_views::{Optimizer, pipeline};
use yew::prelude::*;

use super::address;
use crate::state::{Storable, use_link, use_page, use_query};
use crate::widgets::{CopyButton, Menu, copy};

/// Chat programs refuse or cut a message of a few thousand characters, and issue trackers one of some more.
const COMFORTABLE_LENGTH: usize = 4000;

#[component]
pub fn Share() -> Html {
    html! { <Menu label="Share" primary=true><Shared /></Menu> }
}

#[component]
fn Shared() -> Html {
    let Storable { link, pending } = use_link();
    html! { if pending { <small class="is-waiting">{"Making a link…"}</small> } else { <Made link={shareable(link)} /> } }
}

/// Whoever opens it sees each pass by name, and is not the lesson's author.
pub fn shareable(mut link: Link) -> Link {
    link.spell_out(pipeline::DEFAULT);
    link.view.authoring = false;
    link
}

#[derive(PartialEq, Properties)]
struct MadeProps {
    link: Link,
}

#[component]
fn Made(MadeProps { link }: &MadeProps) -> Html {
    let url = use_memo(link.clone(), |link| link.url(&address::base()));
    let status = use_state(|| "");
    use_effect_with((), {
        let (url, status) = (url.clone(), status.setter());
        move |()| {
            if let Ok(url) = &*url {
                copy(url, move |copied| status.set(if copied { "Link copied." } else { "Copy this link:" }));
            }
        }
    });
    let contents = match &*url {
        Ok(url) => html! {
            <>
                <p role="status">{*status}</p>
                <input readonly=true aria-label="Link" value={url.clone()} />
                if url.len() > COMFORTABLE_LENGTH {
                    <p>{format!("It is {} characters long, which chat programs and issue trackers may cut off.", url.len())}</p>
                    <ShorterLink link={link.clone()} than={url.len()} />
                }
                <CopyButton label="Copy as an embed" text={iframe(url)} />
            </>
        },
        Err(error) => html! {
            <><p role="alert">{format!("No link can be made: {error}.")}</p><ShorterLink link={link.clone()} than={usize::MAX} /></>
        },
    };
    html! { <div class="share" onclick={|event: MouseEvent| event.stop_propagation()}>{contents}</div> }
}

/// The browser has percent-encoded any quote in the address, and the fragment is base64.
fn iframe(url: &str) -> String {
    let source = url.replace('&', "&amp;").replacen('#', "?embed#", 1);
    format!(r#"<iframe src="{source}" title="passlens" width="100%" height="600" loading="lazy"></iframe>"#)
}

#[derive(PartialEq, Properties)]
struct ShorterProps {
    link: Link,
    than: usize,
}

#[component]
fn ShorterLink(ShorterProps { link, than }: &ShorterProps) -> Html {
    let page = use_page();
    let function = page.place.as_ref().map(|place| place.function.clone());
    let reply = use_query(
        page.place.clone().map(|place| ExtractQuery { function: place.function, step: place.step }),
    );
    let url = use_memo(reply.current().cloned(), |extract| {
        let mut link = link.clone().with_lesson(None);
        std::rc::Rc::make_mut(&mut link.document.input).ir = extract.as_ref()?.ir.as_str().into();
        link.document.c = None;
        if extract.as_ref()?.is_pair {
            link.document.set_engine(Optimizer::Passlens);
            (link.view.step, link.at.step) = (Some(1), None);
        }
        link.document.edits.retain(|edit| Some(&edit.function) == function.as_ref());
        link.url(&address::base()).ok().filter(|url| url.len() < *than)
    });
    let is_pair = reply.current().is_some_and(|extract| extract.is_pair);
    match (&*url, page.overview.as_ref().and_then(|it| it.shown()).map(|it| &it.short)) {
        (Some(url), Some(function)) => html! {
            <>
                <CopyButton label={format!("Copy a link with only {}{function}", if is_pair { "this step of " } else { "" })} text={url.clone()} />
                <small>{format!("{} characters. It holds the function and what it needs.", url.len())}</small>
                if reply.current().is_some_and(|extract| !extract.is_faithful) {
                    <small>{"On its own, the function is optimized differently."}</small>
                }
            </>
        },
        _ if reply.pending => html! { <small class="is-waiting">{"Making a shorter link…"}</small> },
        _ => html! {},
    }
}
