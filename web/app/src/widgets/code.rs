//! IR and prose about it, as text on the page.

use passlens_views::syntax::tokens;
use passlens_views::{Prose, Span};
use yew::prelude::*;

use crate::state::use_page;

#[derive(PartialEq, Properties)]
pub struct CodeProps {
    pub text: AttrValue,
}

/// A line of IR, in colour.
#[component]
pub fn Code(CodeProps { text }: &CodeProps) -> Html {
    let piece = |(token, text): (passlens_views::syntax::Token, &str)| match token.class() {
        Some(class) => html! { <span {class}>{text}</span> },
        None => text.into(),
    };
    html! { <code>{for tokens(text).into_iter().map(piece)}</code> }
}

#[derive(PartialEq, Properties)]
pub struct ProseProps {
    pub prose: Prose,
}

/// A mention such as "the store to %p" is words, then a name.
fn mention(text: &str) -> Html {
    let (words, name) = text.split_at(text.find(['%', '@']).unwrap_or(text.len()));
    html! { <>{words}<code>{name}</code></> }
}

/// A sentence in which each mention of an item is a button that points the item out.
#[component]
pub fn ProseText(ProseProps { prose }: &ProseProps) -> Html {
    let page = use_page();
    let span = |span: &Span| match span {
        Span::Text(text) => text.into(),
        Span::Code(text) => html! { <code>{text}</code> },
        &Span::Mention(ref text, item) => {
            let onclick = page.callback(move |page, event: MouseEvent| {
                event.stop_propagation();
                page.spotlight(item);
            });
            html! { <button class={classes!("mention", page.marks.class(item))} {onclick}>{mention(text)}</button> }
        }
    };
    prose.0.iter().map(span).collect()
}

/// A sentence with nothing to click, for the inside of a button.
#[component]
pub fn PlainProse(ProseProps { prose }: &ProseProps) -> Html {
    let span = |span: &Span| match span {
        Span::Text(text) => text.into(),
        Span::Code(text) => html! { <code>{text}</code> },
        Span::Mention(text, _) => mention(text),
    };
    prose.0.iter().map(span).collect()
}

/// A message in which backquotes enclose code.
pub fn with_code(message: &str) -> Html {
    html! { <span class="message"><PlainProse prose={Prose::with_code(message)} /></span> }
}
