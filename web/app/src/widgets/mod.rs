//! Small parts that several features share.

mod browser;
mod code;
mod code_editor;
mod menu;
mod notice;

pub use browser::{copy, is_shortcut, scroll_into_sight};
pub use code::{Code, ProseText};
pub use code_editor::{CodeEditor, Diagnostic, Language, Severity};
pub use menu::Menu;
pub use notice::{Notice, Tone, show_reply};

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
