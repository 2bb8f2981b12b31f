//! Lines, tokens and hashes of the text of a log.

use std::hash::{DefaultHasher, Hash, Hasher};

use passlens_ir::parse::lexer::{Kind, tokens_from, unescape};

/// Each with its line ending.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// Without the byte order mark that an editor may have put first.
pub(crate) fn without_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}

pub(crate) fn starts_with_any(line: &[u8], prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| line.starts_with(prefix.as_bytes()))
}

pub(crate) fn tokens(text: &[u8]) -> impl Iterator<Item = (Kind, &[u8])> {
    tokens_from(text, 0).map(|token| (token.kind, &text[token.span.range()]))
}

/// The text with each token replaced for which `replacement` gives something.
pub(crate) fn rewritten(text: &[u8], mut replacement: impl FnMut(Kind, &[u8]) -> Option<Vec<u8>>) -> Vec<u8> {
    let (mut result, mut copied) = (Vec::with_capacity(text.len()), 0);
    for token in tokens_from(text, 0) {
        let range = token.span.range();
        if let Some(new) = replacement(token.kind, &text[range.clone()]) {
            result.extend_from_slice(&text[copied..range.start]);
            result.extend(new);
            copied = range.end;
        }
    }
    result.extend_from_slice(&text[copied..]);
    result
}

/// The name in a token such as `@"a b"`, as a banner has it.
pub(crate) fn name_in(token: &[u8]) -> String {
    String::from_utf8_lossy(&unescape(&token[1..])).into_owned()
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
