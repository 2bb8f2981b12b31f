//! Lines, tokens and edits of a text that may not be valid IR.

use std::ops::Range;

use crate::parse::lexer::{Token, tokens_from};

/// Each with its line ending.
pub(super) fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    text.split_inclusive(|&byte| byte == b'\n')
}

pub(super) fn contains(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

pub(super) fn starts_with_any(text: &[u8], prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix.as_bytes()))
}

pub(super) fn tokens(text: &[u8]) -> Vec<Token> {
    tokens_from(text, 0).collect()
}

/// Replaces ranges, which must come in order and not overlap.
pub(super) fn edited<T: AsRef<[u8]>>(
    text: &[u8],
    edits: impl IntoIterator<Item = (Range<usize>, T)>,
) -> Vec<u8> {
    let (mut result, mut copied) = (Vec::with_capacity(text.len()), 0);
    for (range, replacement) in edits {
        result.extend_from_slice(&text[copied..range.start]);
        result.extend_from_slice(replacement.as_ref());
        copied = range.end;
    }
    result.extend_from_slice(&text[copied..]);
    result
}

/// `text`, a blank line and the given lines.
pub(super) fn with_lines_added(text: &[u8], added: impl IntoIterator<Item = String>) -> Vec<u8> {
    let added: String = added.into_iter().map(|line| line + "\n").collect();
    if added.is_empty() { text.to_vec() } else { [text.trim_ascii_end(), b"\n\n", added.as_bytes()].concat() }
}

/// Such as "`a`, `b` and `c`", cut short if there are many.
pub(super) fn enumeration(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    const MOST: usize = 8;
    let mut items: Vec<String> = items.into_iter().map(|item| format!("`{item}`")).collect();
    if items.len() > MOST {
        let more = items.drain(MOST - 1..).count();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
