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
    let (mut depth, mut at, mut stop) = (0u32, start as usize, None);
    loop {
        let next_stop = || Some(at + memchr::memchr3(open, close, b'"', &source[at..])?);
        stop = stop.filter(|&stop| stop >= at).or_else(next_stop);
        at += start_of_comment(&source[at..stop?]).unwrap_or(stop? - at);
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

/// Where a comment may start that reaches past the end of `text`. A body has a line comment for each
/// block, and those that end in time are passed over.
fn start_of_comment(text: &[u8]) -> Option<usize> {
    let slash = memchr::memchr(b'/', text);
    let before = &text[..slash.unwrap_or(text.len())];
    let line_start = memchr::memrchr2(b'\n', b'\r', before).unwrap_or(0);
    memchr::memchr(b';', &before[line_start..]).map(|at| line_start + at).or(slash)
}
