//! Quotes the C++ and Rust names that a demangler has put in place of symbols: `@square(int)(i32 %n)`.

use std::ops::Range;

use super::Repaired;
use super::text::{contains, edited, lines, starts_with_any};
use crate::print::push_quoted;

/// No name is followed further than this, so that a line full of `@` takes linear time.
const LONGEST_NAME: usize = 4096;

impl Repaired {
    pub(super) fn quote_demangled_names(&mut self) {
        let quoted = |name: &[u8]| {
            let mut text = Vec::new();
            push_quoted(&mut text, name);
            text
        };
        let mended = lines(&self.text).flat_map(|line| {
            edited(line, demangled_names(line).into_iter().map(|name| (name.clone(), quoted(&line[name]))))
        });
        self.change(mended.collect(), "Put quotes around demangled names.");
    }
}

fn is_identifier_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

fn demangled_names(line: &[u8]) -> Vec<Range<usize>> {
    let (mut names, mut at, mut is_first) = (Vec::new(), 0, true);
    while let Some(&byte) = line.get(at).filter(|&&byte| byte != b';') {
        let (before, rest) = (&line[..at], &line[at + 1..line.len().min(at + LONGEST_NAME)]);
        at += 1;
        if byte == b'"' {
            at += memchr::memchr(b'"', &line[at..]).map_or(line.len(), |inside| inside + 1);
        } else if byte == b'@'
            || byte == b'$' && (before.trim_ascii().is_empty() || before.ends_with(b"comdat("))
        {
            let len = match rest {
                [b'"', ..] => Some(0),
                _ if is_first && before.trim_ascii().is_empty() => memchr::memmem::find(rest, b" = "),
                _ if is_first && is_callee(before) => callee_len(rest),
                _ => operand_len(rest),
            };
            let name = rest[..len.unwrap_or(0)].trim_ascii_end();
            names.extend((!name.iter().all(is_identifier_byte)).then_some(at..at + name.len()));
            (at, is_first) = (at + name.len(), false);
        }
    }
    names
}

/// Whether what comes after `before` is the function of a header or of a call.
fn is_callee(before: &[u8]) -> bool {
    let depth = |open: u8| before.iter().filter(|&&byte| byte == open).count();
    let is_indirect = contains(before, " asm ") || depth(b'(') != depth(b')');
    ["define ", "declare ", "call ", "invoke "].iter().any(|word| contains(before, word)) && !is_indirect
}

/// Each position of `text` with the depth of brackets before it. An operator's symbol is no bracket.
fn depths(text: &[u8]) -> impl Iterator<Item = (usize, u32)> {
    let (mut depth, mut in_operator) = (0u32, false);
    text.iter().enumerate().map(move |(at, byte)| {
        in_operator = (in_operator || text[..at].ends_with(b"operator")) && b"<>=-,".contains(byte);
        let before = depth;
        match byte {
            _ if in_operator => {}
            b'(' | b'<' | b'{' | b'[' => depth += 1,
            b')' | b'>' | b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        (at, before)
    })
}

/// The name ends at the first parentheses after which no name can go on: those of the IR's arguments.
fn callee_len(text: &[u8]) -> Option<usize> {
    const GOES_ON: &[&str] = &[
        "(",
        "::",
        " const(",
        " const:",
        " const ",
        " volatile",
        " &",
        "[abi:",
        " [clone",
        " [base",
        " [complete",
        " [deleting",
    ];
    let mut opening = None;
    for (at, depth) in depths(text) {
        match (text[at], depth) {
            (b'(', 0) => opening = Some(at),
            (b')', 1) if !starts_with_any(&text[at + 1..], GOES_ON) => break,
            _ => {}
        }
    }
    opening
}

fn operand_len(text: &[u8]) -> Option<usize> {
    const PHRASES: &[&str] =
        &[" for ", " name for ", " variable for ", " thunk to ", " new", " delete", "::", "(", "<", "[abi:"];
    let plain = text.iter().take_while(|byte| is_identifier_byte(byte)).count();
    if !starts_with_any(&text[plain..], PHRASES) && !text[..plain].ends_with(b"operator") {
        return Some(plain);
    }
    let ends = |at: usize| {
        let is_cast = text[at..].starts_with(b" to ") && !text[..at].ends_with(b"thunk");
        is_cast || b",)]}>\r\n".contains(&text[at]) || starts_with_any(&text[at..], &[" {", " !", " ;"])
    };
    Some(depths(text).find(|&(at, depth)| depth == 0 && ends(at)).map_or(text.len(), |(at, _)| at))
}
