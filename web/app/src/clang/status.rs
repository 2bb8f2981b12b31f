//! What stands under the C editor: the download, clang's messages, or what will happen next.

use passlens_views::clang::{FLAGS, Level, Message};
use passlens_views::protocol::Origin;
use yew::prelude::*;

use super::compiler::{Job, Progress, State, is_available, is_downloaded};
use crate::state::Page;

/// What scripts/clang.mjs packs, rounded. A browser test keeps it true.
const DOWNLOAD_MEGABYTES: u32 = 27;
const MOST_MESSAGES: usize = 20;

pub fn status(page: &Page, job: &Job, progress: &Progress, oncompile: Callback<()>) -> Html {
    let button = |label: &str| html! { <button onclick={oncompile.reform(|_| ())}>{label}</button> };
    let unreadable = page.problem.as_ref().filter(|problem| matches!(problem.origin, Origin::Ir(_)));
    let (is_error, contents) = match (progress.state_of(job), unreadable) {
        _ if !is_available() => (false, without_clang()),
        (&State::Downloading { done, total }, _) => (false, download_bar(done, total)),
        (State::Compiling, _) => (false, html! { <p class="is-waiting">{"Compiling…"}</p> }),
        (State::Failed { problem }, _) => (true, html! { <><p>{problem}</p>{button("Try again")}</> }),
        (State::Finished { ir: None, log }, _) => (true, refusal(&progress.messages_about(job), log)),
        (_, Some(problem)) => (true, html! { <p>{"The IR cannot be read: "}{problem.to_string()}</p> }),
        _ => match (forecast(page), progress.messages_about(job)) {
            (Some(forecast), _) => (false, html! { <><p>{forecast}</p>{button("Compile")}</> }),
            (None, warnings) if !warnings.is_empty() => (false, list(&warnings)),
            _ if is_downloaded() => (false, html! {}),
            _ => (false, html! { <p class="download-notice">{download_notice()}</p> }),
        },
    };
    html! { <div class={classes!("c-status", is_error.then_some("is-error"))} role="status">{contents}</div> }
}

fn download_notice() -> String {
    format!("The first edit downloads clang ({DOWNLOAD_MEGABYTES} MB), which then runs in your browser.")
}

/// What to say when the views are not of this C.
fn forecast(page: &Page) -> Option<String> {
    let state = match &page.document.c {
        None => "Edit this C, and its IR takes the place of the IR on show.",
        Some(c) if !c.compiled => "This C has not been compiled yet.",
        Some(_) if page.view.clang.ir_edited => "The IR has been changed since this C was compiled.",
        Some(_) => return None,
    };
    Some(if is_downloaded() { state.into() } else { format!("{state} {}", download_notice()) })
}

pub fn download_bar(done: f64, total: f64) -> Html {
    html! {
        <>
            <p>{format!("Downloading clang ({:.0} MB). The browser will keep it.", total / 1e6)}</p>
            <progress aria-label="Download of clang" value={done.to_string()} max={total.to_string()} />
        </>
    }
}

fn refusal(messages: &[Message], log: &str) -> Html {
    html! {
        <>
            if messages.is_empty() { <p>{"clang failed. "}{log}</p> } else { {list(messages)} }
            <small>{"The views show the last text that could be compiled."}</small>
        </>
    }
}

fn list(messages: &[Message]) -> Html {
    let entry = |message: &Message| {
        let level = match message.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "note",
        };
        html! { <li>{format!("line {}: {level}: {}", message.at.line, message.text)}</li> }
    };
    html! { <ul tabindex="0" aria-label="Messages from clang">{for messages.iter().take(MOST_MESSAGES).map(entry)}</ul> }
}

fn without_clang() -> Html {
    html! {
        <>
            <p>{"This site does not include clang. Run this command, and paste its output under IR:"}</p>
            <code>{format!("clang {FLAGS} -o - input.c")}</code>
        </>
    }
}
