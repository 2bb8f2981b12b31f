//! Makes a module of what people really paste: a diff, a chat message, a dump, a lone function.
//!
//! Only what is unambiguous is repaired, and every repair is told. What is still wrong afterwards
//! is left for the parser to report.

mod change_log;
mod characters;
mod declarations;
mod demangled;
mod diffs;
mod entries;
mod excerpts;
mod foreign;
mod references;
mod run_line;
mod text;
mod variables;

pub use characters::plain_line;
pub use declarations::guess_declarations;
pub(crate) use foreign::foreign_format;
pub use references::without_nodes;
pub use run_line::{RunLine, run_line};

use crate::parse::{MAX_SOURCE_BYTES, parse_module};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Repaired {
    /// The input itself if nothing needed repair. It need not be valid even now.
    pub text: Vec<u8>,
    /// A sentence for each change.
    pub repairs: Vec<String>,
    /// A sentence for each way in which passes may treat this otherwise than the original.
    pub warnings: Vec<String>,
    /// The titles of the dumps, code blocks or files, if the input holds several to choose from.
    pub choices: Vec<String>,
}

/// Of several [choices](Repaired::choices), takes the one at index `choice`, or else the last.
pub fn repair(source: &[u8], choice: usize) -> Repaired {
    repair_knowing(source, choice, || parse_module(source).is_ok())
}

/// As [`repair`], for a caller that may already know whether the text is a valid module.
pub fn repair_knowing(source: &[u8], choice: usize, is_valid: impl FnOnce() -> bool) -> Repaired {
    let mut repaired = Repaired { text: source.to_vec(), ..Repaired::default() };
    if source.len() > MAX_SOURCE_BYTES {
        return repaired;
    }
    // Banners are comments, so the dumps of different functions can pass for one module.
    let is_broken = excerpts::has_several_dumps(source) || !is_valid();
    if is_broken {
        repaired.remove_colours();
        repaired.take_excerpt(choice);
        if foreign_format(&repaired.text).is_some() {
            return repaired;
        }
        repaired.replace_typography();
        repaired.remove_truncated_end();
        repaired.quote_demangled_names();
        repaired.remove_prose_of_mail();
        repaired.remove_dangling_metadata();
    }
    repaired.mend_attribute_groups();
    if is_broken {
        repaired.declare_what_is_missing();
    }
    if !repaired.repairs.is_empty() {
        repaired.warn_of_missing_layout();
    }
    repaired
}

impl Repaired {
    /// Takes `text`, and tells of the repair if that changes anything.
    fn change(&mut self, text: Vec<u8>, repair: impl Into<String>) {
        if text != self.text {
            self.text = text;
            self.repairs.push(repair.into());
        }
    }

    fn warn_of_missing_layout(&mut self) {
        if !text::lines(&self.text).any(|line| line.trim_ascii_start().starts_with(b"target ")) {
            let warning = "There is no data layout, so LLVM's default applies: 64-bit pointers, and `i64` aligned \
                           to 4 bytes. Offsets in structs may differ from those on your target.";
            self.warnings.push(warning.to_owned());
        }
    }
}
