//! Small parts that several features share.

mod browser;
mod code;
mod code_editor;
mod copy_button;
mod deck;
mod dialog;
mod finder;
mod menu;
mod notice;
mod preview;
mod shortcuts;
mod splitter;

pub use browser::{copy, download, scroll_into_sight, use_current_in_sight};
pub use code::{Code, PlainProse, ProseText, with_code};
pub use code_editor::{CodeEditor, Diagnostic, Language, Severity};
pub use copy_button::CopyButton;
pub use deck::{Deck, KEPT_CARDS};
pub use dialog::Dialog;
pub use finder::{Finder, search_field};
pub use menu::Menu;
pub use notice::{Notice, Tone, show_reply};
pub use preview::preview;
pub use shortcuts::use_shortcuts;
pub use splitter::{Edge, Splitter};

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
