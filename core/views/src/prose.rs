//! Sentences that mention parts of the IR. They are data, never markup, so a user's names stay text.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Item;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Span {
    Text(String),
    Code(String),
    /// The name of an item. Clicking it points the item out.
    Mention(String, Item),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prose(pub Vec<Span>);

impl Prose {
    /// For prose about another run, whose items mean nothing in this one.
    pub fn without_mentions(self) -> Self {
        let plain = |span| if let Span::Mention(text, _) = span { Span::Code(text) } else { span };
        Prose(self.0.into_iter().map(plain).collect())
    }

    /// Text in which `backquotes` enclose code.
    pub fn with_code(text: &str) -> Self {
        let parts = text.split('`').enumerate().filter(|(_, part)| !part.is_empty());
        Prose(
            parts
                .map(|(i, part)| if i % 2 == 0 { Span::Text(part.into()) } else { Span::Code(part.into()) })
                .collect(),
        )
    }
}

impl fmt::Display for Prose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|(Span::Text(text) | Span::Code(text) | Span::Mention(text, _))| f.write_str(text))
    }
}
