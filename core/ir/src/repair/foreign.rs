//! Recognizes inputs that are not textual IR at all.

use super::change_log::{has_module, is_change_log};
use super::diffs::{has_hunks, new_sides};
use super::text::{contains, lines, starts_with_any};

/// What `source` is and what to do with it, if it is a format that gets mistaken for IR.
pub(crate) fn foreign_format(source: &[u8]) -> Option<&'static str> {
    Some(match source {
        // A text field turns the two bytes after `BC` into replacement characters.
        [b'B', b'C', 0xC0, 0xDE, ..] | [b'B', b'C', 0xEF, 0xBF, 0xBD, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
            "this is LLVM bitcode, and passlens reads IR as text; convert it with `llvm-dis`"
        }
        [0x7F, b'E', b'L', b'F', ..]
        | [0xCF, 0xFA, 0xED, 0xFE, ..]
        | [0, b'a', b's', b'm', ..]
        | [b'M', b'Z', _, 0, ..] => {
            "this is machine code, not LLVM IR; compile the source with `clang -S -emit-llvm`"
        }
        [0x1F, 0x8B, ..] | [0x1F, 0xEF, 0xBF, 0xBD, ..] => {
            "this is compressed with gzip; unpack it with `gunzip`"
        }
        [0xFD, b'7', b'z', b'X', b'Z', ..] => "this is compressed with xz; unpack it with `unxz`",
        [0x28, 0xB5, 0x2F, 0xFD, ..] => "this is compressed with zstd; unpack it with `unzstd`",
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => "this is compressed with bzip2; unpack it with `bunzip2`",
        [b'P', b'K', 3, 4, ..] => "this is a zip archive, not LLVM IR; take the `.ll` file out of it",
        _ if source.starts_with(b"!<arch>") => "this is a library of compiled code, not LLVM IR",
        _ if source.get(257..262) == Some(b"ustar") && source[99] == 0 => {
            "this is a tar archive, not LLVM IR; take the `.ll` file out of it"
        }
        _ if is_binary(source) => {
            "this is binary data, or text in an encoding with zero bytes; save IR as UTF-8"
        }
        _ if is_change_log(source) && !has_module(source) => {
            "this log shows only changed blocks, without their functions; use `-print-changed=diff`, not `diff-quiet`"
        }
        _ if has_hunks(source)
            && new_sides(source).is_empty()
            && !lines(source).any(|line| line.starts_with(b"define ")) =>
        {
            "this diff shows no function from `define` to its end; `-U9999` makes `diff` or `git` show all"
        }
        _ if looks_like_c(source) => {
            "this looks like C or C++, not LLVM IR; switch the page's editor to C, or compile it with \
             `clang -S -emit-llvm -O1 -Xclang -disable-llvm-passes`"
        }
        _ => return None,
    })
}

/// A comment may hold any byte.
fn is_binary(source: &[u8]) -> bool {
    lines(&source[..source.len().min(1024)])
        .any(|line| line.iter().take_while(|&&byte| !b";\"".contains(&byte)).any(|&byte| byte == 0))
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
