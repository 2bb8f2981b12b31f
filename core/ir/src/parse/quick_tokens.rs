//! The commonest tokens, read without starting the lexer's automaton. A test holds the two together.

use super::{Kind, Span, Token};

/// How far ahead is looked. A fixed length spares the bounds checks.
const WINDOW: usize = 32;

/// `None` wherever there is any doubt.
#[inline(always)]
pub(super) fn quick_token(source: &[u8], offset: u32) -> Option<Token> {
    let text = source.get(offset as usize..)?.first_chunk::<WINDOW>()?;
    let start = if text.starts_with(b"\n  ") { 3 } else { usize::from(text[0] == b' ') };
    let end_of = |goes_on: fn(Kind) -> bool| {
        let end = (start + 1..WINDOW).find(|&at| !goes_on(STARTED_BY[usize::from(text[at])]))?;
        matches!(text[end], b' ' | b',' | b'\n' | b')' | b'(').then_some(end)
    };
    let end_of_number = || end_of(|next| next == Kind::Int);
    let end_of_word = || end_of(|next| matches!(next, Kind::Int | Kind::Word));
    let kind = STARTED_BY[usize::from(text[start])];
    let end = match (kind, text[start + 1]) {
        // `u0x1f` is a number.
        (Kind::Word, b'0') => return None,
        (Kind::Word, _) | (Kind::Global, b'a'..=b'z') => end_of_word()?,
        (Kind::Int, _) | (Kind::Local | Kind::MetadataNumber, b'0'..=b'9') => end_of_number()?,
        (Kind::Local | Kind::Global | Kind::MetadataNumber | Kind::Invalid, _) => return None,
        _ => start + 1,
    };
    Some(Token { kind, span: Span { start: offset + start as u32, end: offset + end as u32 } })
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
