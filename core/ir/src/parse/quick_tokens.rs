//! The commonest tokens, read without starting the lexer's automaton. A test holds the two together.

use super::{Kind, Span, Token};

/// `None` wherever there is any doubt.
#[inline]
pub(super) fn quick_token(source: &[u8], offset: u32) -> Option<Token> {
    let mut rest = source.get(offset as usize..)?;
    while let [b' ' | b'\n', after @ ..] = rest {
        rest = after;
    }
    let (&first, after) = rest.split_first()?;
    let (kind, further) = match first {
        b',' => (Kind::Comma, 0),
        b'=' => (Kind::Equals, 0),
        b'(' => (Kind::OpenParen, 0),
        b')' => (Kind::CloseParen, 0),
        b'a'..=b'z' => (Kind::Word, run(after, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())?),
        b'0'..=b'9' => (Kind::Int, run(after, |byte| byte.is_ascii_digit())?),
        b'%' => (Kind::Local, run(after, |byte| byte.is_ascii_digit()).filter(|&digits| digits > 0)?),
        _ => return None,
    };
    // `u0x1f` and `s0x1f` are numbers.
    if kind == Kind::Word && after.starts_with(b"0") {
        return None;
    }
    let start = (source.len() - rest.len()) as u32;
    Some(Token { kind, span: Span { start, end: start + 1 + further as u32 } })
}

/// How many bytes are `wanted`, if the one after them cannot continue any token.
fn run(text: &[u8], wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let length = text.iter().position(|&byte| !wanted(byte))?;
    matches!(text[length], b' ' | b',' | b'\n' | b')').then_some(length)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse::lexer::lex;

    #[test]
    fn a_quick_token_is_the_lexers() {
        const BYTES: &[u8] = b" \n,=()%:.-_usxe01A";
        let mut taken = 0;
        for number in 0..BYTES.len().pow(5) {
            let text = [0, 1, 2, 3, 4].map(|place| BYTES[number / BYTES.len().pow(place) % BYTES.len()]);
            if let Some(quick) = quick_token(&text, 0) {
                let full = lex(&text, 0);
                assert_eq!((quick.kind, quick.span), (full.kind, full.span), "{}", text.escape_ascii());
                taken += 1;
            }
        }
        assert!(taken > 100_000);
    }
}
