//! `ctype.h` in the C locale. glibc's headers turn its functions into look-ups in tables.

use passlens_ir::TypeId;

use super::{Call, EOF, int};
use crate::Val;
use crate::ending::{Run, unsupported};

/// The tables start here, so that a `char` of either signedness is an index.
const LOWEST: i32 = -128;

/// Its name, its bit in glibc's table, and its test.
type Class = (&'static str, u16, fn(&u8) -> bool);

static CLASSES: [Class; 12] = [
    ("isblank", 0x1, |byte| matches!(byte, b' ' | b'\t')),
    ("iscntrl", 0x2, u8::is_ascii_control),
    ("ispunct", 0x4, u8::is_ascii_punctuation),
    ("isalnum", 0x8, u8::is_ascii_alphanumeric),
    ("isupper", 0x100, u8::is_ascii_uppercase),
    ("islower", 0x200, u8::is_ascii_lowercase),
    ("isalpha", 0x400, u8::is_ascii_alphabetic),
    ("isdigit", 0x800, u8::is_ascii_digit),
    ("isxdigit", 0x1000, u8::is_ascii_hexdigit),
    ("isspace", 0x2000, |&byte| is_space(byte)),
    ("isprint", 0x4000, |byte| matches!(byte, b' '..=b'~')),
    ("isgraph", 0x8000, u8::is_ascii_graphic),
];

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The bits of the character's classes, of those whose name starts so.
fn classes(character: i32, name: &str) -> u16 {
    let Ok(byte) = u8::try_from(character) else { return 0 };
    CLASSES.iter().filter(|class| class.0.starts_with(name) && class.2(&byte)).map(|class| class.1).sum()
}

/// `name` says to which case.
fn converted(character: i32, name: &str) -> i32 {
    match character {
        EOF => EOF,
        LOWEST..256 if name.contains("upper") => (character as u8).to_ascii_uppercase().into(),
        LOWEST..256 => (character as u8).to_ascii_lowercase().into(),
        _ => character,
    }
}

pub(super) fn classify(call: &mut Call) -> Run<Val> {
    let bit = classes(call.int(0)?, call.name);
    // C promises only a number other than zero, and optimizers make it 1.
    Ok(int(if call.is_compared() { bit.min(1) } else { bit }))
}

pub(super) fn convert(call: &mut Call) -> Run<Val> {
    Ok(int(converted(call.int(0)?, call.name)))
}

pub(super) fn setlocale(call: &mut Call) -> Run<Val> {
    match &if call.optional(1).is_some() { call.text(1)? } else { Vec::new() }[..] {
        b"" | b"C" | b"POSIX" => call.own_string("C"),
        name => unsupported!("the locale {}", name.escape_ascii()),
    }
}

/// The address of a pointer to the entry of character 0.
pub(super) fn table(call: &mut Call) -> Run<Val> {
    let name = call.name;
    let width = if name == "__ctype_b_loc" { 2 } else { 4 };
    let entry =
        |character| if width == 2 { classes(character, "").into() } else { converted(character, name) };
    let (cell, is_new) = call.own(name, 8)?;
    if is_new {
        let bytes: Vec<u8> =
            (LOWEST..256).flat_map(|it| entry(it).to_le_bytes().into_iter().take(width)).collect();
        let (table, _) = call.own(&format!("the table of {name}"), bytes.len() as u64)?;
        call.write(&table, &bytes)?;
        call.store(&cell, 0, &call.advanced(&table, -LOWEST as u64 * width as u64)?, TypeId::PTR)?;
    }
    Ok(cell)
}
