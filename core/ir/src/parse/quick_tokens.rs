//! The commonest tokens, read without starting the lexer's automaton. A test holds the two together.

use super::{Kind, Span, Token};

/// How far ahead is looked. A fixed length spares the bounds checks.
const WINDOW: usize = 32;

/// `None` wherever there is any doubt.
#[inline(always)]
pub(super) fn quick_token(source: &[u8], offset: u32) -> Option<Token> {
    let text = source.get(offset as usize..)?.first_chunk::<WINDOW>()?;
    let start = match text {
        [b'\n', b' ', b' ', ..] => 3,
        [b'\n', b'\n', ..] => 2,
        _ => usize::from(text[0] == b' '),
    };
    let span = |end: usize| Span { start: offset + start as u32, end: offset + end as u32 };
    let kind = STARTED_BY[usize::from(text[start])];
    let takes_letters = match (kind, text[start + 1]) {
        // `u0x1f` is a number.
        (Kind::Word, b'0') => return None,
        (Kind::Word, _) | (Kind::Global, b'a'..=b'z') => true,
        (Kind::Int, _) | (Kind::Local | Kind::MetadataNumber, b'0'..=b'9') => false,
        (Kind::Local | Kind::Global | Kind::MetadataNumber | Kind::Invalid, _) => return None,
        _ => return Some(Token { kind, span: span(start + 1) }),
    };
    let goes_on = |next: Kind| next == Kind::Int || next == Kind::Word && takes_letters;
    let end = (start + 1..WINDOW).find(|&at| !goes_on(STARTED_BY[usize::from(text[at])]))?;
    match text[end] {
        b' ' | b',' | b'\n' | b')' | b'(' => Some(Token { kind, span: span(end) }),
        b':' if kind == Kind::Int => Some(Token { kind: Kind::Label, span: span(end + 1) }),
        _ => None,
    }
}

const STARTED_BY: [Kind; 256] = {
    let mut table = [Kind::Invalid; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = match byte as u8 {
            b',' => Kind::Comma,
            b'=' => Kind::Equals,
            b'(' => Kind::OpenParen,
            b')' => Kind::CloseParen,
            b'[' => Kind::OpenBracket,
            b']' => Kind::CloseBracket,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Kind::Word,
            b'0'..=b'9' => Kind::Int,
            b'%' => Kind::Local,
            b'@' => Kind::Global,
            b'!' => Kind::MetadataNumber,
            _ => Kind::Invalid,
        };
        byte += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse::lexer::lex;

    #[test]
    fn a_quick_token_is_the_lexers() {
        const BYTES: &[u8] = b" \n,=()[%@!:.-_usxe01A";
        let mut taken = 0;
        for number in 0..BYTES.len().pow(5) {
            let mut text = [b' '; WINDOW];
            (0..5)
                .for_each(|place| text[place] = BYTES[number / BYTES.len().pow(place as u32) % BYTES.len()]);
            if let Some(quick) = quick_token(&text, 0) {
                let full = lex(&text, 0);
                assert_eq!((quick.kind, quick.span), (full.kind, full.span), "{}", text.escape_ascii());
                taken += 1;
            }
        }
        assert!(taken > 100_000);
    }
}
