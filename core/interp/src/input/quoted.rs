//! Strings with the escapes of C.

const LETTERS: &[u8] = b"abfnrtv\\\"'?";
const MEANINGS: &[u8] = b"\x07\x08\x0c\n\r\t\x0b\\\"'?";

/// The bytes of a string whose opening quote has been read, and the text after its closing one.
pub(super) fn read(mut text: &str) -> Result<(Vec<u8>, &str), String> {
    let mut bytes = Vec::new();
    loop {
        let end = text.find(['"', '\\']).ok_or("expected a closing quote at the end of the line")?;
        bytes.extend(text[..end].bytes());
        let rest = &text[end + 1..];
        if text[end..].starts_with('"') {
            return Ok((bytes, rest));
        }
        let unknown = || {
            format!(
                "`\\{}` is no escape; a backslash is written \\\\",
                rest.chars().take(1).collect::<String>()
            )
        };
        let (byte, length) = escape(rest).ok_or_else(unknown)?;
        bytes.push(byte);
        text = &rest[length..];
    }
}

/// The byte that the text after a backslash stands for, and the length of that text.
fn escape(text: &str) -> Option<(u8, usize)> {
    let first = *text.as_bytes().first()?;
    if let Some(index) = LETTERS.iter().position(|&letter| letter == first) {
        return Some((MEANINGS[index], 1));
    }
    let (start, base) = if first == b'x' { (1, 16) } else { (0, 8) };
    let end = start + text[start..].chars().take(3 - start).take_while(|digit| digit.is_digit(base)).count();
    Some((u8::from_str_radix(&text[start..end], base).ok()?, end))
}
