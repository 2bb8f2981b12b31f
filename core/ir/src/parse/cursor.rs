//! Stepping through the tokens, and reading the smallest parts of the grammar.

use std::borrow::Cow;
use std::str::FromStr;

use super::lexer::{decimal, token_at, unescape};
use super::{Fault, Kind, MAX_NESTING, Parsed, Parser, Span, Token, fail, fault};
use crate::{Align, Name, Symbol};

impl<'s> Parser<'s> {
    pub(super) fn advance(&mut self) -> Token {
        let token = self.token;
        self.seek(token.span.end);
        token
    }

    pub(super) fn seek(&mut self, offset: u32) {
        self.previous_end = offset;
        self.token = token_at(self.source, offset);
    }

    /// The token after the present one.
    pub(super) fn peek(&self) -> Token {
        token_at(self.source, self.token.span.end)
    }

    pub(super) fn text(&self, span: Span) -> &'s [u8] {
        &self.source[span.range()]
    }

    /// The start of a span's text, for a message.
    pub(super) fn quote(&self, span: Span) -> String {
        let text = String::from_utf8_lossy(self.text(span));
        let shown: String = text.chars().take_while(|c| !c.is_control()).take(60).collect();
        format!("`{shown}{}`", if shown.len() < text.len() { "..." } else { "" })
    }

    pub(super) fn start(&self) -> u32 {
        self.token.span.start
    }

    /// All that has been read since `start`.
    pub(super) fn since(&self, start: u32) -> Span {
        Span { start, end: self.previous_end.max(start) }
    }

    pub(super) fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub(super) fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub(super) fn expect(&mut self, kind: Kind) -> Parsed<Span> {
        if self.at(kind) { Ok(self.advance().span) } else { Err(self.expected(kind.description())) }
    }

    pub(super) fn comma(&mut self) -> Parsed<()> {
        self.expect(Kind::Comma).map(drop)
    }

    /// The present token if it is a word, or else nothing.
    pub(super) fn word(&self) -> &'s [u8] {
        if self.at(Kind::Word) { self.text(self.token.span) } else { &[] }
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word.as_bytes() && self.eat(Kind::Word)
    }

    #[inline]
    pub(super) fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Reads a word that names a variant of `T`, if there is one.
    pub(super) fn eat_keyword<T: FromStr>(&mut self) -> Option<T> {
        let word = Some(self.word()).filter(|word| !word.is_empty())?;
        let keyword = str::from_utf8(word).ok()?.parse().ok()?;
        self.advance();
        Some(keyword)
    }

    pub(super) fn keyword<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        self.eat_keyword().ok_or_else(|| self.expected(what))
    }

    /// Reads one of `words`, if there is one.
    pub(super) fn eat_one_of(&mut self, words: &[&str]) -> Option<Symbol> {
        let word = words.iter().find(|word| self.eat_word(word))?;
        Some(self.module.symbols.intern(word))
    }

    /// Reads a word that `table` lists, and gives what it stands for.
    pub(super) fn eat_listed<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(word, _)| self.eat_word(word)).map(|(_, meaning)| *meaning)
    }

    /// Reads `key:`, if it is there.
    pub(super) fn eat_key(&mut self) -> Option<&'s [u8]> {
        if self.at(Kind::Label) {
            let span = self.token.span;
            // A block's label is followed by padding and a comment, which the lexer is slow to pass.
            let rest = &self.source[span.end as usize..];
            let padding = rest.iter().take_while(|&&byte| byte == b' ').count();
            let line_end = (rest.get(padding) == Some(&b';')).then(|| memchr::memchr2(b'\n', b'\r', rest));
            self.seek(span.end + line_end.flatten().unwrap_or(0) as u32);
            self.previous_end = span.end;
            return self.text(span).strip_suffix(b":");
        }
        let word = self.word();
        (self.at(Kind::Word) && self.peek().kind == Kind::Colon).then(|| {
            self.seek(self.peek().span.end);
            word
        })
    }

    /// Reads a comma, unless it leads to the attachments at the end of an instruction.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        if !self.at(Kind::Comma) {
            return false;
        }
        let next = self.peek();
        if next.kind != Kind::MetadataName {
            (self.previous_end, self.token) = (self.token.span.end, next);
        }
        next.kind != Kind::MetadataName
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Fault {
        let Token { kind, mut span } = self.token;
        let rest = &self.source[span.start as usize..];
        let found = match (kind, rest) {
            (Kind::End, _) => {
                span = Span { start: self.previous_end, end: self.previous_end };
                kind.description().to_owned()
            }
            (Kind::Invalid, [b'"', ..] | [b'%' | b'@', b'"', ..]) => {
                "a string that is never closed".to_owned()
            }
            _ => self.quote(span),
        };
        fault(span, format!("expected {what}, found {found}"))
    }

    /// Reads items separated by commas, and the token that closes them.
    pub(super) fn list(&mut self, close: Kind, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(Kind::Comma) {
                return self.close_list(close);
            }
        }
    }

    fn close_list(&mut self, close: Kind) -> Parsed<()> {
        if self.eat(close) { Ok(()) } else { Err(self.expected(&format!("`,` or {}", close.description()))) }
    }

    pub(super) fn list_of<T>(
        &mut self,
        close: Kind,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.list(close, |parser| item(parser).map(|item| items.push(item)))?;
        Ok(items)
    }

    pub(super) fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(Kind::OpenParen)?;
        let value = inner(self)?;
        self.expect(Kind::CloseParen)?;
        Ok(value)
    }

    /// Every recursion of the grammar passes through here, so that no input can overflow the stack.
    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return fail(self.token.span, format!("this is nested more than {MAX_NESTING} levels deep"));
        }
        self.nesting += 1;
        let result = inner(self);
        self.nesting -= 1;
        result
    }

    /// An integer that fits `T`.
    pub(super) fn number<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let span = self.expect(Kind::Int)?;
        let value = match self.text(span) {
            [b'-', digits @ ..] => decimal(digits).map(|value| -i128::from(value)),
            digits => decimal(digits).map(i128::from),
        };
        let fitting = value.and_then(|value| T::try_from(value).ok());
        fitting.ok_or_else(|| fault(span, format!("{} is out of range here", self.quote(span))))
    }

    /// The number in `#3` or `!3`.
    pub(super) fn id_number(&self, span: Span) -> Parsed<u32> {
        self.small_number(&self.text(span)[1..], span)
    }

    fn small_number(&self, digits: &[u8], span: Span) -> Parsed<u32> {
        let number = decimal(digits).filter(|&number| number < 1 << 31);
        number.map(|number| number as u32).ok_or_else(|| fault(span, "this number is too large"))
    }

    pub(super) fn string_bytes(&mut self) -> Parsed<Cow<'s, [u8]>> {
        let span = self.expect(Kind::String)?;
        Ok(unescape(self.text(span)))
    }

    pub(super) fn string(&mut self) -> Parsed<Symbol> {
        let bytes = self.string_bytes()?;
        Ok(self.module.symbols.intern(bytes))
    }

    /// The string after `word`, if that is next.
    pub(super) fn string_after(&mut self, word: &str) -> Parsed<Option<Symbol>> {
        self.eat_word(word).then(|| self.string()).transpose()
    }

    /// The text of a token after its sigil.
    pub(super) fn symbol_in(&self, span: Span) -> Symbol {
        self.module.symbols.intern(unescape(&self.text(span)[1..]))
    }

    /// The name in `%x`, `@"a b"` or `%3`.
    #[inline]
    pub(super) fn name_in(&self, span: Span) -> Parsed<Name> {
        self.name_from(&self.text(span)[1..], span)
    }

    /// The name that a definition gives, which is none if it is `""`.
    pub(super) fn given_name(&self, text: &[u8], span: Span) -> Parsed<Option<Name>> {
        if text == b"\"\"" { Ok(None) } else { self.name_from(text, span).map(Some) }
    }

    #[inline]
    fn name_from(&self, text: &[u8], span: Span) -> Parsed<Name> {
        if text.iter().all(u8::is_ascii_digit) {
            // Nine digits cannot overflow, so the usual case needs no checks.
            return Ok(Name::Number(match text.len() {
                1..=9 => text.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')),
                _ => self.small_number(text, span)?,
            }));
        }
        self.text_name(text, span)
    }

    #[inline(never)]
    fn text_name(&self, text: &[u8], span: Span) -> Parsed<Name> {
        let bytes = unescape(text);
        if text[0] == b'"' && (bytes.is_empty() || bytes.contains(&0)) {
            return fail(span, "a name cannot be empty or hold a zero byte");
        }
        Ok(Name::Text(self.module.symbols.intern(bytes)))
    }

    /// The number after `align`. Old versions wrote 0 for the default.
    pub(super) fn alignment(&mut self) -> Parsed<Option<Align>> {
        let span = self.token.span;
        match self.number()? {
            0 => Ok(None),
            bytes => Align::new(bytes)
                .map(Some)
                .ok_or_else(|| fault(span, "an alignment must be a power of two, at most 4294967296")),
        }
    }

    /// Reads `addrspace(n)`, if it is there.
    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesized(|parser| {
            let (span, layout) = (parser.token.span, parser.module.layout.clone());
            let space = match parser.at(Kind::String).then(|| parser.string_bytes()).transpose()?.as_deref() {
                None => parser.number()?,
                Some(b"A") => layout.alloca_address_space,
                Some(b"G") => layout.globals_address_space,
                Some(b"P") => layout.program_address_space,
                Some(_) => return fail(span, r#"expected a number, "A", "G" or "P""#),
            };
            if space < 1 << 24 { Ok(Some(space)) } else { fail(span, "an address space must fit in 24 bits") }
        })
    }
}
