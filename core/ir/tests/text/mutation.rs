//! Damaged modules never cause a panic, and what is accepted is printed so that it reads back.

use fastrand::Rng;
use passlens_ir::parse::parse_module;
use passlens_ir::print::module_to_string;
use passlens_ir::repair::repair;

use crate::{MODULES, reprinted};

fn mutated(random: &mut Rng) -> Vec<u8> {
    let module = MODULES[random.usize(..MODULES.len())].as_bytes();
    let separator = if random.u8(..4) == 0 { b'\n' } else { b' ' };
    let mut pieces: Vec<&[u8]> = module.split_inclusive(|&byte| byte == separator).collect();
    for _ in 0..random.usize(1..3) {
        let (at, other) = (random.usize(..pieces.len()), pieces[random.usize(..pieces.len())]);
        match random.u8(..4) {
            0 => pieces[at] = &[],
            1 => pieces[at] = &pieces[at][..random.usize(..=pieces[at].len())],
            2 => pieces[at] = other,
            _ => pieces.insert(at, other),
        }
    }
    pieces.concat()
}

#[test]
fn damaged_modules_are_refused_or_read_back() {
    let mut random = Rng::with_seed(7);
    let mut accepted = 0;
    for _ in 0..1000 {
        let text = mutated(&mut random);
        match parse_module(&text) {
            Ok(module) => {
                let printed = module_to_string(&module);
                assert_eq!(reprinted(&printed).len(), printed.len(), "{printed}");
                accepted += 1;
            }
            Err(error) => {
                assert!(error.render("damaged.ll", &text).starts_with("error: "));
                let repaired = repair(&text, 0);
                assert_eq!(repaired.repairs.is_empty(), repaired.text == text);
            }
        }
    }
    assert!(accepted > 30, "only {accepted} of the damaged modules reached the printer");
}
