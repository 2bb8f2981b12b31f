//! Deep or huge input is refused with a message, or read without recursion.

use crate::{error, reprinted};

const DEEP: usize = 50_000;

fn chain(link: impl Fn(usize) -> String) -> String {
    (0..DEEP).map(link).collect()
}

#[test]
fn deep_nesting_is_refused() {
    for text in [
        format!("@g = external global {}i8{}", "[1 x ".repeat(DEEP), "]".repeat(DEEP)),
        format!("declare void @f(void{})", "(i8".repeat(DEEP)),
        format!("@g = global ptr {}@g", "getelementptr (i8, ptr ".repeat(DEEP)),
        format!("!0 = {}", "!{".repeat(DEEP)),
        chain(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)) + &format!("%t{DEEP} = type {{}}"),
        "%t0 = type {}\n".to_owned() + &chain(|n| format!("%t{} = type {{ %t{n} }}\n", n + 1)),
    ] {
        let (message, _) = error(&text);
        assert!(message.contains("nested more than 128 levels"), "{message}");
    }
}

#[test]
fn huge_sizes_are_refused() {
    let arguments = vec!["i8 0"; 65_536].join(", ");
    for (text, limit) in [
        ("@g = global i65537 0".to_owned(), "1 to 65536 bits"),
        ("@g = global <4000000000 x i8> undef".to_owned(), "at most 65536 elements"),
        (format!("@g = global i8 {}", "9".repeat(DEEP)), "too long"),
        (format!("define void @f() {{ call void (...) @f({arguments}) }}"), "at most 65535 arguments"),
    ] {
        let (message, _) = error(&text);
        assert!(message.contains(limit), "{message}");
    }
}

#[test]
fn a_long_chain_of_metadata_needs_no_stack() {
    let text =
        format!("\n!all = !{{!0}}\n\n{}!{DEEP} = !{{}}\n", chain(|n| format!("!{n} = !{{!{}}}\n", n + 1)));
    assert!(reprinted(&text) == text);
}

#[test]
fn a_type_that_doubles_at_each_level_is_not_unfolded() {
    let types: String = (0..100).map(|n| format!("%t{} = type {{ %t{n}, %t{n} }}\n", n + 1)).collect();
    let text =
        format!("%t0 = type {{ i16 }}\n{types}define void @f(ptr %p) {{\nload %t100, ptr %p\nret void\n}}");
    assert!(reprinted(text).contains("%1 = load %t100, ptr %p, align 2"));
}
