//! The parser takes shortcuts through clang's usual spelling. They must read what the long way reads.

use fastrand::Rng;
use passlens_ir::parse::parse_module;
use passlens_ir::print::module_to_string;

use crate::reprinted;

const REPEATS: &str = include_str!("modules/repeats.ll");

/// The same text, spaced so that no shortcut applies.
fn unusual(text: &str) -> String {
    text.replace(", !", ",\t!").replace('\n', "\t;\n")
}

fn outcome(text: &str) -> Result<String, (usize, String)> {
    let module = parse_module(text.as_bytes()).map_err(|error| (error.line, error.message))?;
    Ok(module_to_string(&module))
}

#[test]
fn a_repeated_wording_means_what_it_says() {
    let printed = reprinted(REPEATS);
    assert_eq!(printed, reprinted(unusual(REPEATS)));
    assert_eq!(printed, reprinted(REPEATS.replace('\n', "\r\n")));
    for kept in ["align 64", "ptr addrspace(1)", "!invariant.load", "mov %1", "sub i32 %19, %20"] {
        assert!(printed.contains(kept), "{kept} is missing from\n{printed}");
    }
}

#[test]
fn any_other_number_gives_the_same_module_or_the_same_error() {
    let mut random = Rng::with_seed(3);
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..2000 {
        let mut pieces: Vec<String> = REPEATS.split('%').map(String::from).collect();
        let piece = random.choice(&mut pieces[1..]).unwrap();
        *piece = format!("{}{}", random.u8(..25), piece.trim_start_matches(|c: char| c.is_ascii_digit()));
        let text = pieces.join("%");
        assert_eq!(outcome(&text), outcome(&unusual(&text)), "{text}");
        *if outcome(&text).is_ok() { &mut accepted } else { &mut refused } += 1;
    }
    assert!(accepted > 100 && refused > 100, "{accepted} accepted, {refused} refused");
}
