//! The tokens of textual IR. The lexer works on bytes, since strings and comments need not be UTF-8.

use logos::Logos;

use super::quick_tokens::quick_token;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
#[logos(skip(br"([ \t\r\n\x0c\x00]|\xEF\xBB\xBF)+"))]
#[logos(skip(br";[^\r\n]*|/\*([^*]|\*+[^*/])*\*+/", allow_greedy = true))]
pub enum Kind {
    /// A keyword, a primitive type or an enumerator of debug information.
    #[regex(br"[a-zA-Z_][a-zA-Z0-9_]*")]
    Word,
    /// A block's label or a field's key, with its colon.
    #[regex(br#"([-a-zA-Z$._0-9]+|"[^"]*"):"#)]
    Label,
    #[regex(br#"%([-a-zA-Z$._][-a-zA-Z$._0-9]*|[0-9]+|"[^"]*")"#)]
    Local,
    #[regex(br#"@([-a-zA-Z$._][-a-zA-Z$._0-9]*|[0-9]+|"[^"]*")"#)]
    Global,
    #[regex(br#"\$([-a-zA-Z$._][-a-zA-Z$._0-9]*|"[^"]*")"#)]
    Comdat,
    #[regex(br"![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*")]
    MetadataName,
    #[regex(br"![0-9]+")]
    MetadataNumber,
    #[regex(br"#[0-9]+")]
    AttributeGroup,
    #[regex(br"#dbg_[a-z_]+")]
    Record,
    #[regex(br"\^[0-9]+")]
    Summary,
    #[regex(br#""[^"]*""#)]
    String,
    #[regex(br"-?[0-9]+")]
    #[regex(br"[us]0x[0-9a-fA-F]+", priority = 20)]
    Int,
    #[regex(br"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")]
    #[regex(br"0x[KLMHR]?[0-9a-fA-F]+")]
    Float,
    #[token(b"=")]
    Equals,
    #[token(b",")]
    Comma,
    #[token(b":")]
    Colon,
    #[token(b"*")]
    Star,
    #[token(b"|")]
    Bar,
    #[token(b"!")]
    Bang,
    #[token(b"...")]
    Ellipsis,
    #[token(b"(")]
    OpenParen,
    #[token(b")")]
    CloseParen,
    #[token(b"[")]
    OpenBracket,
    #[token(b"]")]
    CloseBracket,
    #[token(b"{")]
    OpenBrace,
    #[token(b"}")]
    CloseBrace,
    #[token(b"<")]
    Less,
    #[token(b">")]
    Greater,
    Invalid,
    End,
}

impl Kind {
    /// How an error message asks for it.
    pub(super) fn description(self) -> &'static str {
        match self {
            Kind::Word => "a keyword",
            Kind::Label => "a label",
            Kind::Local => "a local name such as `%x`",
            Kind::Global => "a global name such as `@f`",
            Kind::Comdat => "a comdat such as `$c`",
            Kind::MetadataName => "a metadata name such as `!tbaa`",
            Kind::MetadataNumber => "a metadata node such as `!0`",
            Kind::AttributeGroup => "an attribute group such as `#0`",
            Kind::Record => "a debug record",
            Kind::Summary => "a summary entry",
            Kind::String => "a string",
            Kind::Int => "an integer",
            Kind::Float => "a floating-point number",
            Kind::Equals => "`=`",
            Kind::Comma => "`,`",
            Kind::Colon => "`:`",
            Kind::Star => "`*`",
            Kind::Bar => "`|`",
            Kind::Bang => "`!`",
            Kind::Ellipsis => "`...`",
            Kind::OpenParen => "`(`",
            Kind::CloseParen => "`)`",
            Kind::OpenBracket => "`[`",
            Kind::CloseBracket => "`]`",
            Kind::OpenBrace => "`{`",
            Kind::CloseBrace => "`}`",
            Kind::Less => "`<`",
            Kind::Greater => "`>`",
            Kind::Invalid => "a character that is not part of LLVM IR",
            Kind::End => "the end of the input",
        }
    }
}

/// A range of the source. The limit on its size makes offsets fit in 32 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// The first token at or after `offset`.
pub(crate) fn token_at(source: &[u8], offset: u32) -> Token {
    quick_token(source, offset).unwrap_or_else(|| lex(source, offset))
}

#[inline(never)]
pub(super) fn lex(source: &[u8], offset: u32) -> Token {
    let mut lexer = Kind::lexer(source);
    lexer.bump(offset as usize);
    let kind = lexer.next().map_or(Kind::End, |kind| kind.unwrap_or(Kind::Invalid));
    let span = lexer.span();
    Token { kind, span: Span { start: span.start as u32, end: span.end as u32 } }
}

pub fn tokens_from(source: &[u8], offset: u32) -> impl Iterator<Item = Token> {
    let all =
        std::iter::successors(Some(token_at(source, offset)), |token| Some(token_at(source, token.span.end)));
    all.take_while(|token| token.kind != Kind::End)
}

/// The bytes that a name or a string stands for, given its text without the sigil.
pub fn unescape(text: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    let mut rest = if let [b'"', inner @ .., b'"'] = text { inner } else { text };
    if !rest.contains(&b'\\') {
        return rest.into();
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::with_capacity(rest.len());
    while let [first, after @ ..] = rest {
        let (byte, skipped) = match (first, after) {
            (b'\\', [b'\\', ..]) => (b'\\', 1),
            (b'\\', [high, low, ..]) => {
                digit(*high).zip(digit(*low)).map_or((b'\\', 0), |(h, l)| (h << 4 | l, 2))
            }
            _ => (*first, 0),
        };
        bytes.push(byte);
        rest = &after[skipped..];
    }
    bytes.into()
}

/// The value of a run of decimal digits, if it is one and fits.
pub fn decimal(digits: &[u8]) -> Option<u64> {
    let append =
        |value: u64, byte: &u8| value.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into());
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}
