//! Any name in the IR stays a name in the assembly.

use std::fmt::Write;

/// As the IR spells them between quotes.
const NAMES: [&str; 22] = [
    "a b",
    "q\\22u\\\\o",
    "line\\0A.error",
    "at@x",
    "$d",
    "%eax",
    "1st",
    "é;#,/*(",
    "\\FF",
    "rax",
    "BYTE",
    "shl",
    "xmm3.x",
    ".",
    ".text",
    ".LBB0_1",
    "a-b",
    "a+1",
    "it's",
    "x:",
    "local.a_20b",
    "\\01exact",
];

#[test]
fn awkward_names_link_under_every_linkage() {
    for linkage in ["", "dso_local", "weak", "internal", "private"] {
        for are_functions in [false, true] {
            let (mut ir, mut body) = (String::from("declare i32 @putchar(i32)\n"), String::new());
            for (index, name) in NAMES.iter().enumerate() {
                let letter = 65 + index;
                let (definition, fetch) = if are_functions {
                    (format!("define {linkage} i32 @\"{name}\"() {{ ret i32 {letter} }}"), "call i32")
                } else {
                    (format!("@\"{name}\" = {linkage} global i32 {letter}"), "load i32, ptr")
                };
                writeln!(ir, "{definition}\n@pointer{index} = global ptr @\"{name}\"").unwrap();
                let arguments = if are_functions { "()" } else { "" };
                writeln!(
                    body,
                    "%v{index} = {fetch} @\"{name}\"{arguments}\ncall i32 @putchar(i32 %v{index})"
                )
                .unwrap();
            }
            let module = crate::parse(&format!("{ir}define i32 @main() {{\n{body}ret i32 0\n}}"));
            assert_eq!(crate::run(&module, &[]), "ABCDEFGHIJKLMNOPQRSTUV");
        }
    }
}

#[test]
fn other_files_see_the_exact_name() {
    let folder = tempfile::tempdir().unwrap();
    let c_file = folder.path().join("other.c");
    let source = "#include <stdio.h>\nint shl(void) { return 3; } int rbx(void) { return 4; } int café(void);\n\
                  int main(void) { printf(\"%d\", café()); }";
    std::fs::write(&c_file, source).unwrap();
    let module = crate::parse(
        "declare i32 @shl()\ndefine weak i32 @rbx() { ret i32 0 }\n\
         define i32 @\"café\"() { %a = call i32 @shl()\n%b = call i32 @rbx()\n%r = mul i32 %a, %b\nret i32 %r }",
    );
    assert_eq!(crate::run(&module, &[&c_file]), "12");
}

#[test]
fn a_function_that_exists_only_to_be_inlined_needs_no_other_definition() {
    let ir = "declare i32 @putchar(i32)
        declare void @nowhere()
        define available_externally i32 @inner() alwaysinline { ret i32 65 }
        define available_externally i32 @outer() alwaysinline { %x = call i32 @inner() ret i32 %x }
        define available_externally void @unused() alwaysinline { call void @nowhere() ret void }
        define i32 @main() { %x = call i32 @outer() call i32 @putchar(i32 %x) ret i32 0 }";
    assert_eq!(crate::run(&crate::parse(ir), &[]), "A");
}
