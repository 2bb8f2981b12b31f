//! What is wrong with a text, and where.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::lexer::{Kind, Span, Token, tokens_from};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub message: String,
    /// In bytes.
    pub span: Range<usize>,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

/// An error on its way out of the parser. It is boxed so that results stay small.
pub(super) struct Fault(Box<(Span, String)>);

pub(super) type Parsed<T> = Result<T, Fault>;

#[cold]
pub(super) fn fault(span: Span, message: impl Into<String>) -> Fault {
    Fault(Box::new((span, message.into())))
}

#[cold]
pub(super) fn fail<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(fault(span, message))
}

impl Fault {
    /// Some causes show only as a puzzling complaint about something near them.
    pub(super) fn root_cause(self, source: &[u8]) -> Self {
        if let Some(message) = crate::repair::foreign_format(source) {
            return fault(Span::default(), message);
        }
        let at = self.0.0.start as usize;
        let start = memchr::memrchr(b'\n', &source[..at]).map_or(0, |newline| newline + 1);
        let line = &source[..memchr::memchr(b'\n', &source[at..]).map_or(source.len(), |len| at + len)];
        let is_stray =
            |token: &Token| token.kind == Kind::Invalid && !source[token.span.start as usize].is_ascii();
        let Some(Token { span, .. }) = tokens_from(line, start as u32).find(is_stray) else { return self };
        let run = source[span.start as usize..].iter().take_while(|byte| !byte.is_ascii()).count() as u32;
        let message =
            "a character outside ASCII, even a non-breaking space, can stand only in quotes or in a comment";
        fault(Span { start: span.start, end: span.start + run }, message)
    }

    pub(super) fn locate(self, source: &[u8]) -> ParseError {
        let (span, message) = *self.0;
        let span = span.range();
        let line = 1 + memchr::memchr_iter(b'\n', &source[..span.start]).count();
        let column = 1 + line_up_to(source, span.start).chars().count();
        ParseError { message, span, line, column }
    }
}

fn line_up_to(source: &[u8], offset: usize) -> String {
    let start = memchr::memrchr(b'\n', &source[..offset]).map_or(0, |newline| newline + 1);
    String::from_utf8_lossy(&source[start..offset]).replace('\u{feff}', "")
}

impl ParseError {
    /// The message, the place and the source line with the fault underlined.
    pub fn render(&self, file_name: &str, source: &[u8]) -> String {
        // Such an error is about the input as a whole, which need not even be text.
        if self.span == (0..0) {
            return format!("error: {file_name}: {}", self.message);
        }
        let start = self.span.start.min(source.len());
        let line_end =
            memchr::memchr2(b'\n', b'\r', &source[start..]).map_or(source.len(), |len| start + len);
        let end = self.span.end.clamp(start, line_end);
        let mut line = line_up_to(source, start);
        let marked_from = line.len();
        line += &String::from_utf8_lossy(&source[start..end]);
        let marked = marked_from..line.len();
        line += &String::from_utf8_lossy(&source[end..line_end]);
        let snippet = Snippet::source(&line)
            .line_start(self.line)
            .path(file_name)
            .annotation(AnnotationKind::Primary.span(marked));
        Renderer::plain().render(&[Level::ERROR.primary_title(&self.message).element(snippet)])
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for ParseError {}
