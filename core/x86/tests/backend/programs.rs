//! Each `NAME.ll` is linked with `NAME.c`, which the system's C compiler builds. They call each other, and
//! the C side asserts.

fn check(name: &str) {
    check_with(name, "c");
}

fn check_with(name: &str, extension: &str) {
    let module = crate::parse(&crate::program_text(&format!("{name}.ll")));
    assert_eq!(crate::run(&module, &[&crate::program_path(name).with_extension(extension)]), "done\n");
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

#[test]
fn other_floats_and_vectors_compute_and_cross_as_in_c() {
    check("floats");
}

#[test]
fn inline_assembly_gets_its_operands_and_keeps_its_clobbers() {
    check("assembly");
}

#[test]
fn intrinsics_of_fixed_instructions_do_what_those_do() {
    check("canned");
}

#[test]
fn exceptions_are_caught_filtered_and_passed_on() {
    check_with("exceptions", "cpp");
}
