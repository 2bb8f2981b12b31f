//! Splits a printed line of IR into pieces to colour. It never fails, and it loses no character.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Plain,
    Opcode,
    Type,
    Local,
    Global,
    Literal,
    Metadata,
}

impl Token {
    /// The CSS class, which sets both `color` and `fill`.
    pub fn class(self) -> Option<&'static str> {
        match self {
            Token::Plain => None,
            Token::Opcode => Some("tok-opcode"),
            Token::Type => Some("tok-type"),
            Token::Local => Some("tok-local"),
            Token::Global => Some("tok-global"),
            Token::Literal => Some("tok-literal"),
            Token::Metadata => Some("tok-metadata"),
        }
    }
}

/// Each piece becomes an element of the page, and one `switch` or `phi` can have any number.
const MOST_PIECES: usize = 2000;

/// The pieces of `line`, with neighbours of one kind joined. The end of a huge line is one plain piece.
pub fn tokens(line: &str) -> Vec<(Token, &str)> {
    let mut pieces: Vec<(Token, &str)> = Vec::new();
    let mut expects_opcode = true;
    let mut start = 0;
    while start < line.len() {
        if pieces.len() == MOST_PIECES {
            pieces.push((Token::Plain, &line[start..]));
            break;
        }
        let end = start + word_length(&line[start..]);
        let word = &line[start..end];
        // In textbook notation, a line may start by assigning to a bare name.
        expects_opcode &= word.starts_with('%') || !line[end..].starts_with(" = ");
        let token = classify(word, expects_opcode && !line[end..].starts_with(':'));
        if word == "\n" {
            // A debug record may stand above an instruction. A line that continues one is indented.
            expects_opcode = !line[end..].starts_with(' ');
        } else if token == Token::Opcode {
            expects_opcode = matches!(word, "tail" | "musttail" | "notail");
        }
        match pieces.last_mut() {
            Some((last, text)) if *last == token => *text = &line[start - text.len()..end],
            _ => pieces.push((token, word)),
        }
        start = end;
    }
    pieces
}

fn word_length(text: &str) -> usize {
    let sigil = usize::from(text.starts_with(['%', '@', '!', '#']));
    let rest = &text[sigil..];
    let length = match rest.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map_or(rest.len(), |close| close + 2),
        None if text.starts_with('@') => path_length(rest),
        None => rest.find(|c: char| !c.is_alphanumeric() && !"._$-+".contains(c)).unwrap_or(rest.len()),
    };
    (sigil + length).max(text.chars().next().map_or(0, char::len_utf8))
}

/// A global may go by a demangled name, such as `<T as core::Drop>::drop` or `std::map<…>::operator[]`.
fn path_length(text: &str) -> usize {
    let mut depth = 0;
    for (at, letter) in text.char_indices() {
        let is_in_path = text[..at].ends_with(':') || text[at..].starts_with("::");
        match letter {
            _ if text[..at].ends_with("operator")
                && !letter.is_alphanumeric()
                && text[..at].contains(':') =>
            {
                return at + text[at..].find(['(', ',', ' ']).unwrap_or(text.len() - at);
            }
            '<' => depth += 1,
            '>' if depth > 0 => depth -= 1,
            ':' | '~' if is_in_path => {}
            _ if depth > 0 || letter.is_alphanumeric() || "._$-…".contains(letter) => {}
            _ => return at,
        }
    }
    text.len()
}

fn classify(word: &str, may_be_opcode: bool) -> Token {
    let is_integer_type = word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
    match word {
        "ptr" | "void" | "label" | "half" | "bfloat" | "float" | "double" | "fp128" | "x86_fp80" => {
            Token::Type
        }
        "true" | "false" | "null" | "poison" | "undef" | "zeroinitializer" => Token::Literal,
        _ if is_integer_type => Token::Type,
        _ => match word.as_bytes()[0] {
            b'%' => Token::Local,
            b'@' => Token::Global,
            b'!' | b'#' => Token::Metadata,
            b'0'..=b'9' | b'-' | b'"' => Token::Literal,
            b'a'..=b'z' if may_be_opcode => Token::Opcode,
            _ => Token::Plain,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coloured(line: &str) -> Vec<(Token, &str)> {
        tokens(line).into_iter().filter(|(token, _)| *token != Token::Plain).collect()
    }

    #[test]
    fn colours_an_instruction() {
        use Token::*;
        assert_eq!(
            coloured(r#"%"a b" = tail call noundef i32 @f(i32 -1), !dbg !7"#),
            [
                (Local, r#"%"a b""#),
                (Opcode, "tail"),
                (Opcode, "call"),
                (Type, "i32"),
                (Global, "@f"),
                (Type, "i32"),
                (Literal, "-1"),
                (Metadata, "!dbg"),
                (Metadata, "!7"),
            ]
        );
    }

    #[test]
    fn a_demangled_name_is_one_piece() {
        for name in ["@std::map<…>::operator[]", "@<T as core::Drop>::drop", "@…::A::~A", "@f"] {
            assert_eq!(coloured(&format!("{name}(%p)")), [(Token::Global, name), (Token::Local, "%p")]);
        }
        assert_eq!(coloured("<ptr @g>")[1], (Token::Global, "@g"));
    }

    #[test]
    fn a_label_is_not_an_opcode() {
        assert_eq!(coloured("for.body:"), []);
    }

    #[test]
    fn loses_no_character() {
        for line in ["", "%", "@\"open", "store → é \u{a0}%ü", "!{!\"x\"}"] {
            assert_eq!(tokens(line).iter().map(|(_, text)| *text).collect::<String>(), line);
        }
    }

    #[test]
    fn a_huge_line_is_whole_in_few_pieces() {
        let line = format!("switch i32 %v, label %a [{}]", " i32 1, label %b\n".repeat(20_000));
        let pieces = tokens(&line);
        assert_eq!(pieces.len(), MOST_PIECES + 1);
        assert_eq!(pieces.iter().map(|(_, text)| *text).collect::<String>(), line);
    }
}
