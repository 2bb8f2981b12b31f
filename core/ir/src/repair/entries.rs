//! Picks the whole functions, variables and other top-level entries out of a text that holds more.

use super::text::{contains, lines, starts_with_any, tokens};
use crate::parse::lexer::Kind;

#[derive(Default)]
pub(super) struct Entries {
    /// With the comments and blank lines between them.
    pub text: Vec<u8>,
    pub has_function: bool,
    /// Whether anything was left out: prose, or a function that lacks its start or its end.
    pub is_partial: bool,
}

pub(super) fn whole_entries(text: &[u8]) -> Entries {
    let mut entries = Entries::default();
    let mut rest = lines(text).peekable();
    while let Some(first) = rest.next() {
        let start = first.trim_ascii();
        if start.is_empty() || start.starts_with(b";") {
            entries.text.extend_from_slice(first);
            continue;
        }
        if !starts_entry(start) {
            entries.is_partial = true;
            continue;
        }
        let (mut entry, mut brackets) = (first.to_vec(), Brackets::default());
        brackets.count(first);
        let is_function = starts_function(start);
        let is_whole =
            |brackets: &Brackets| brackets.depth <= 0 && (!is_function || brackets.has_closed_brace);
        let continues =
            |line: &[u8]| !is_function && indentation(line) > indentation(first) && !starts_entry(line);
        while let Some(line) =
            rest.next_if(|line| !starts_function(line) && (!is_whole(&brackets) || continues(line)))
        {
            brackets.count(line);
            entry.extend_from_slice(line);
        }
        if is_whole(&brackets) {
            entries.text.append(&mut entry);
            entries.has_function |= is_function;
        } else {
            entries.is_partial = true;
        }
    }
    entries
}

#[derive(Default)]
struct Brackets {
    depth: i64,
    /// Whether the latest token is a `}`.
    has_closed_brace: bool,
}

impl Brackets {
    fn count(&mut self, line: &[u8]) {
        for token in tokens(line) {
            match token.kind {
                Kind::OpenBrace | Kind::OpenParen | Kind::OpenBracket => self.depth += 1,
                Kind::CloseBrace | Kind::CloseParen | Kind::CloseBracket => self.depth -= 1,
                _ => {}
            }
            self.has_closed_brace = token.kind == Kind::CloseBrace;
        }
    }
}

fn indentation(line: &[u8]) -> usize {
    if line.trim_ascii().is_empty() { 0 } else { line.len() - line.trim_ascii_start().len() }
}

pub(super) fn starts_function(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"define") && line.contains(&b'@') && line.contains(&b'(')
}

fn starts_entry(line: &[u8]) -> bool {
    const KEYWORDS: &[&str] =
        &["attributes #", "target triple", "target datalayout", "source_filename", "module asm"];
    let line = line.trim_ascii_start();
    match line {
        [b'@' | b'$' | b'!', ..] => line.contains(&b'='),
        [b'%', ..] => contains(line, "= type"),
        _ if line.starts_with(b"declare") => line.contains(&b'@') && line.contains(&b'('),
        _ => starts_function(line) || starts_with_any(line, KEYWORDS),
    }
}
