//! Characters that terminals, browsers and word processors put into a text.

use std::borrow::Cow;

use super::Repaired;
use super::text::{edited, lines};

/// What each stands for, outside strings and comments.
const TYPOGRAPHY: &[(&str, &str)] = &[
    ("\u{a0}", " "),
    ("\u{2002}", " "),
    ("\u{2003}", " "),
    ("\u{2007}", " "),
    ("\u{2009}", " "),
    ("\u{202f}", " "),
    ("\u{3000}", " "),
    ("\u{200b}", ""),
    ("\u{2212}", "-"),
    ("\u{2026}", "..."),
    ("\u{201c}", "\""),
    ("\u{201d}", "\""),
];

impl Repaired {
    pub(super) fn remove_colours(&mut self) {
        self.change(without_colours(&self.text), "Removed the colour codes of a terminal.");
    }

    pub(super) fn replace_typography(&mut self) {
        let mut text = Vec::with_capacity(self.text.len());
        lines(&self.text).for_each(|line| push_plain(&mut text, line));
        self.change(text, "Replaced non-breaking spaces or typographic punctuation with plain characters.");
    }
}

/// One line of a log, without the colour codes and the typography that copying it may have brought.
pub fn plain_line(line: &[u8]) -> Cow<'_, [u8]> {
    if line.is_ascii() && memchr::memchr(0x1b, line).is_none() {
        return line.into();
    }
    // In a log, a comment that fills its line may be a banner.
    let line = without_colours(line);
    let (mark, rest) = line.split_at(line.starts_with(b";").into());
    let mut plain = mark.to_vec();
    push_plain(&mut plain, rest);
    plain.into()
}

fn without_colours(text: &[u8]) -> Vec<u8> {
    let codes = memchr::memmem::find_iter(text, b"\x1b[").filter_map(|start| {
        let len = text[start + 2..].iter().position(|byte| !matches!(byte, b'0'..=b'9' | b';'))?;
        matches!(text[start + 2 + len], b'm' | b'K').then_some((start..start + len + 3, ""))
    });
    edited(text, codes)
}

fn push_plain(out: &mut Vec<u8>, mut rest: &[u8]) {
    while let [first, after @ ..] = rest {
        let (kept, len) = match first {
            b';' => (rest, rest.len()),
            b'"' => {
                let len = memchr::memchr(b'"', after).map_or(rest.len(), |inside| inside + 2);
                (&rest[..len], len)
            }
            0x80..
                if let Some((fancy, plain)) =
                    TYPOGRAPHY.iter().find(|(fancy, _)| rest.starts_with(fancy.as_bytes())) =>
            {
                (plain.as_bytes(), fancy.len())
            }
            _ => (&rest[..1], 1),
        };
        out.extend_from_slice(kept);
        rest = &rest[len..];
    }
}
