//! Recognizes inputs that are not textual IR at all.

use super::text::{contains, lines, starts_with_any};

/// What `source` is and what to do with it, if it is a format that gets mistaken for IR.
pub(crate) fn foreign_format(source: &[u8]) -> Option<&'static str> {
    Some(match source {
        // A text field turns the two bytes after `BC` into replacement characters.
        [b'B', b'C', 0xC0, 0xDE, ..] | [b'B', b'C', 0xEF, 0xBF, 0xBD, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
            "this is LLVM bitcode, and passlens reads IR as text; convert it with `llvm-dis`"
        }
        [0x7F, b'E', b'L', b'F', ..] | [0xCF, 0xFA, 0xED, 0xFE, ..] => {
            "this is machine code, not LLVM IR; compile the source with `clang -S -emit-llvm`"
        }
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => "this text is in UTF-16; save it as UTF-8",
        _ if looks_like_c(source) => {
            "this looks like C or C++, not LLVM IR; switch the page's editor to C, or compile it with \
             `clang -S -emit-llvm -O1 -Xclang -disable-llvm-passes`"
        }
        _ => return None,
    })
}

fn looks_like_c(source: &[u8]) -> bool {
    let mut lines = lines(source).map(<[u8]>::trim_ascii).filter(|line| !line.starts_with(b";"));
    let is_ir = |line: &[u8]| {
        starts_with_any(line, &["define ", "declare ", "target ", "@", "ret "])
            || contains(line, " = ") && line.starts_with(b"%")
    };
    let is_c = |line: &[u8]| {
        starts_with_any(line, &["#include", "#define"])
            || line.ends_with(b";")
            || contains(line, "; }")
            || contains(line, ";}")
    };
    !lines.clone().any(is_ir) && lines.any(is_c)
}
