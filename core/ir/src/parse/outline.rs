//! A fast scan that finds where the top-level definitions start, and jumps over all brackets.

use rustc_hash::FxHashMap;

use super::lexer::token_at;
use super::{Kind, Span, Token};

#[derive(Default)]
pub(super) struct Outline {
    /// The offsets of `target triple` and `target datalayout`.
    pub targets: Vec<u32>,
    /// The names of the things defined, in order.
    pub types: Vec<Span>,
    pub globals: Vec<Span>,
    pub comdats: Vec<Span>,
    pub attribute_groups: Vec<Span>,
    pub nodes: Vec<Span>,
    /// Where each brace in or after the header of a `define` is closed.
    pub closing_braces: FxHashMap<u32, u32>,
}

impl Outline {
    pub(super) fn scan(source: &[u8]) -> Self {
        let mut outline = Self::default();
        let (mut awaits_function_name, mut in_definition) = (false, false);
        // After an unclosed bracket every token is looked at, so that later definitions are still found.
        let mut balanced = true;
        let mut previous = Token { kind: Kind::End, span: Span::default() };
        let mut token = token_at(source, 0);
        while token.kind != Kind::End {
            let mut resume = token.span.end;
            let text = &source[token.span.range()];
            match (token.kind, text) {
                (Kind::Word, b"define" | b"declare") => {
                    (awaits_function_name, in_definition) = (true, text == b"define");
                }
                (Kind::Word, b"triple" | b"datalayout") if &source[previous.span.range()] == b"target" => {
                    outline.targets.push(previous.span.start);
                }
                (Kind::Global, _) if std::mem::take(&mut awaits_function_name) => {
                    outline.globals.push(token.span)
                }
                (Kind::Equals, _) => {
                    in_definition &= previous.kind == Kind::String;
                    outline.note_definition(previous, &source[token_at(source, resume).span.range()]);
                }
                (Kind::OpenBrace | Kind::OpenParen | Kind::OpenBracket, _) if balanced => {
                    let end = end_of_group(source, token.span.start);
                    balanced = end.is_some();
                    resume = end.unwrap_or(resume);
                    if balanced && in_definition && token.kind == Kind::OpenBrace {
                        outline.closing_braces.insert(token.span.start, resume);
                    }
                }
                _ => {}
            }
            (previous, token) = (token, token_at(source, resume));
        }
        outline
    }

    fn note_definition(&mut self, name: Token, first_word: &[u8]) {
        match name.kind {
            Kind::Local if first_word == b"type" => self.types.push(name.span),
            Kind::Global => self.globals.push(name.span),
            Kind::Comdat => self.comdats.push(name.span),
            Kind::AttributeGroup => self.attribute_groups.push(name.span),
            Kind::MetadataNumber => self.nodes.push(name.span),
            _ => {}
        }
    }
}

/// The offset after the bracket that closes the one at `start`.
pub(crate) fn end_of_group(source: &[u8], start: u32) -> Option<u32> {
    let open = source[start as usize];
    let close = if open == b'(' { b')' } else { open + 2 };
    let (mut depth, mut at) = (0u32, start as usize);
    loop {
        at += find_any(&source[at..], [open, close, b'"', b';', b'/'])?;
        let rest = &source[at + 1..];
        match source[at] {
            b'"' => at += 1 + memchr::memchr(b'"', rest)?,
            b';' => at += 1 + memchr::memchr2(b'\n', b'\r', rest)?,
            b'/' if rest.starts_with(b"*") => at += 3 + memchr::memmem::find(&rest[1..], b"*/")?,
            byte if byte == open => depth += 1,
            byte if byte == close && depth == 1 => return Some(at as u32 + 1),
            byte if byte == close => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// `memchr` looks for three bytes at most. The test of a whole chunk compiles to vector instructions.
fn find_any(text: &[u8], [a, b, c, d, e]: [u8; 5]) -> Option<usize> {
    let is_wanted = |byte: u8| (byte == a) | (byte == b) | (byte == c) | (byte == d) | (byte == e);
    let holds_none = |chunk: &&[u8; 16]| !chunk.iter().fold(false, |found, &byte| found | is_wanted(byte));
    let skipped = 16 * text.as_chunks().0.iter().take_while(holds_none).count();
    Some(skipped + text[skipped..].iter().position(|&byte| is_wanted(byte))?)
}
