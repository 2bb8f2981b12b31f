//! C as the source of a document: how it is compiled, and what clang says about it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::protocol::{Origin, Position};
use crate::{Item, Place, Problem, is_default};

queries! {
    in Clang;
    Function(FunctionQuery) => Option<String>,
    Lines(LinesQuery) => Vec<Option<u32>>,
}

/// IR as it is before any pass, with TBAA, line numbers and the names of the source.
/// At `-O0` there would be no TBAA, and every function would be `optnone`.
pub const FLAGS: &str =
    "-O1 -Xclang -disable-llvm-passes -gline-tables-only -fno-discard-value-names -S -emit-llvm";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CSource {
    pub text: Rc<str>,
    /// Whether the document's IR was made from this very text. If so, opening it needs no clang.
    pub compiled: bool,
    #[serde(default, rename = "cpp", skip_serializing_if = "is_default")]
    pub is_cpp: bool,
    /// They come after [`FLAGS`], and so outrank them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flags: String,
}

impl CSource {
    /// C that has yet to be compiled.
    pub fn new(text: &str) -> Self {
        CSource { text: text.into(), compiled: false, is_cpp: false, flags: String::new() }
    }

    /// What clang is told that the source is called.
    pub fn file_name(&self) -> &'static str {
        if self.is_cpp { "input.cpp" } else { "input.c" }
    }
}

/// The choices made in the source pane.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Whether a document that has C shows its IR.
    #[serde(skip_serializing_if = "is_default")]
    pub show_ir: bool,
    /// Whether the IR has been changed since clang made it.
    #[serde(skip_serializing_if = "is_default")]
    pub ir_edited: bool,
}

/// Asks which function of the input was made from a line of C.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionQuery {
    pub line: u32,
}

/// Asks for the line of C that each item comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinesQuery {
    pub place: Place,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub at: Position,
    pub level: Level,
    pub text: String,
}

/// The diagnostics in clang's `log` about `source`. One in a header is put on the line that includes it.
pub fn messages(log: &str, file_name: &str, source: &str) -> Vec<Message> {
    const LEVELS: [(&str, Level); 4] = [
        (": fatal error: ", Level::Error),
        (": error: ", Level::Error),
        (": warning: ", Level::Warning),
        (": note: ", Level::Note),
    ];
    let lines: Vec<&str> = source.lines().collect();
    let mut include = Position { line: 1, column: 1 };
    let mut messages = Vec::new();
    for entry in log.lines() {
        if let Some(place) = entry.strip_prefix("In file included from ") {
            include = position(place, file_name, &lines).unwrap_or(include);
            continue;
        }
        let splits = LEVELS.iter().filter_map(|&(word, level)| Some((entry.split_once(word)?, level)));
        let Some(((place, text), level)) = splits.min_by_key(|((place, _), _)| place.len()) else { continue };
        let (at, text) = match position(place, file_name, &lines) {
            Some(at) => (at, text.to_owned()),
            None => (include, format!("{}: {text}", place.rsplit('/').next().unwrap_or(place))),
        };
        messages.push(Message { at, level, text });
    }
    messages
}

/// Why LLVM has refused to run a pipeline on `ir`.
pub fn first_error(log: &str, ir: &str) -> Problem {
    let in_text = log
        .lines()
        .filter(|line| line.starts_with("input.ll:"))
        .flat_map(|line| messages(line, "input.ll", ir));
    if let Some(Message { at, text, .. }) = in_text.into_iter().find(|it| it.level == Level::Error) {
        return Problem { message: text, origin: Origin::Ir(Some(at)) };
    }
    let said = log.lines().find(|line| !line.trim().is_empty()).unwrap_or("it printed nothing");
    let said = ["error: ", "ERROR: ", "lld: ", "parsing): "]
        .iter()
        .fold(said, |said, lead| said.rsplit(lead).next().unwrap_or(said));
    let origin = if said.contains("pass pipeline") { Origin::Pipeline } else { Origin::Elsewhere };
    Problem { message: format!("LLVM says: {}", said.split("  Try: ").next().unwrap_or(said)), origin }
}

/// Reads `input.c:3:14`. Clang counts columns in bytes, and the editor in characters.
fn position(place: &str, file_name: &str, lines: &[&str]) -> Option<Position> {
    let mut numbers = place.strip_prefix(file_name)?.strip_prefix(':')?.split(':').map(str::parse::<u32>);
    let (line, byte) = (numbers.next()?.ok()?, numbers.next().and_then(Result::ok).unwrap_or(1));
    let text = lines.get(line.checked_sub(1)? as usize).unwrap_or(&"");
    let before = text.char_indices().take_while(|&(at, _)| at + 1 < byte as usize).count();
    Some(Position { line, column: before as u32 + 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(log: &str, source: &str) -> Vec<(u32, u32, Level, String)> {
        messages(log, "input.c", source)
            .into_iter()
            .map(|it| (it.at.line, it.at.column, it.level, it.text))
            .collect()
    }

    #[test]
    fn a_column_counts_characters() {
        let log = "input.c:2:10: error: use of undeclared identifier 'y'\n1 error generated.\n";
        let expected = (2, 9, Level::Error, "use of undeclared identifier 'y'".into());
        assert_eq!(read(log, "int x =\r\n/* é */ y;"), [expected]);
    }

    #[test]
    fn a_fault_in_a_header_is_put_on_its_include() {
        let log =
            "In file included from input.c:2:\nIn file included from /usr/a.h:9:\n/usr/b.h:4:2: error: no\n";
        assert_eq!(read(log, "\n#include <a.h>"), [(2, 1, Level::Error, "b.h:4:2: no".into())]);
    }

    #[test]
    fn the_first_level_in_a_line_counts() {
        let log = "input.c:1:2: warning: a: error: b\ninput.c:1:10: fatal error: 'x.h' file not found\n";
        let levels: Vec<_> = read(log, "#warning a: error: b").into_iter().map(|it| (it.2, it.3)).collect();
        assert_eq!(
            levels,
            [(Level::Warning, "a: error: b".into()), (Level::Error, "'x.h' file not found".into())]
        );
    }
}
