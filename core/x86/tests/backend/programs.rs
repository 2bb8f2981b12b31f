//! Each `NAME.ll` is linked with `NAME.c`, which the system's C compiler builds. They call each other, and
//! the C side asserts.

use std::path::Path;

fn check(name: &str) {
    let stem = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/backend/programs").join(name);
    let module = crate::parse(&std::fs::read_to_string(stem.with_extension("ll")).unwrap());
    assert_eq!(crate::run(&module, &[&stem.with_extension("c")]), "done\n");
}

#[test]
fn arguments_and_results_cross_in_both_directions() {
    check("abi");
}

#[test]
fn variadic_calls_cross_in_both_directions() {
    check("variadic");
}

#[test]
fn frames_align_grow_unwind_and_survive_longjmp() {
    check("frames");
}

#[test]
fn globals_link_and_threads_share_them() {
    check("globals");
}

#[test]
fn computed_jumps_and_library_math_work() {
    check("control");
}

#[test]
fn attributes_and_named_sections_are_honoured() {
    check("attributes");
}
