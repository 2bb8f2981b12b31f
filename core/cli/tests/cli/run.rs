//! `passlens run`, `passlens check` and `passlens opt --check`.

use std::io::{Read, Write};
use std::process::{Command, Stdio};

use crate::{Run, passlens};

const PROGRAM: &str = r#"
@greeting = constant [3 x i8] c"hi\00"
declare i32 @puts(ptr)
define i32 @divide(ptr %p, i32 %d) {
  %x = load i32, ptr %p
  %q = sdiv i32 %x, %d
  store i32 %q, ptr %p
  ret i32 %q
}
define i32 @main(i32 %argc, ptr %argv) {
  %cell = alloca i32
  store i32 7, ptr %cell
  call i32 @puts(ptr @greeting)
  %status = call i32 @divide(ptr %cell, i32 %argc)
  ret i32 %status
}"#;

#[test]
fn a_program_prints_and_returns_its_status() {
    let Run { status, out, err } = passlens(&["run"], PROGRAM);
    assert_eq!((status, &*out, &*err), (7, "hi\n", ""));
}

#[test]
fn a_function_shows_its_result_and_its_memory() {
    let run = passlens(&["run", "--function", "divide", "--args", "i32 [9, 1]", "-2"], PROGRAM);
    assert_eq!((run.status, &*run.out), (0, "returns -4\np.data = 2 x i32 [-4, 1]\n"));
}

#[test]
fn undefined_behaviour_comes_with_its_call_stack() {
    let run = passlens(&["run", "--args", "0", "null"], PROGRAM);
    let expected = "error: undefined behaviour: division by zero\n  in @divide: %q = sdiv i32 %x, %d\n  \
                    called from @main: %status = call i32 @divide(ptr %cell, i32 %argc)\n";
    assert_eq!((run.status, &*run.out, &*run.err), (125, "hi\n", expected));
    assert_eq!(passlens(&["run", "--max-steps", "2"], PROGRAM).status, 124);
    assert_eq!(
        passlens(&["run", "--function", "divide"], PROGRAM).err,
        "error: in --args: %p has no value\n"
    );
}

#[test]
fn a_program_reads_standard_input_after_its_prompt_has_shown() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let program = "declare i32 @putchar(i32)\ndeclare i32 @getchar()\n\
                   define i32 @main() {\ncall i32 @putchar(i32 63)\n%c = call i32 @getchar()\nret i32 %c\n}";
    file.write_all(program.as_bytes()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_passlens"));
    let mut child =
        command.arg("run").arg(file.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut prompt = [0];
    child.stdout.as_mut().unwrap().read_exact(&mut prompt).unwrap();
    child.stdin.as_mut().unwrap().write_all(b"A").unwrap();
    assert_eq!((&prompt, child.wait().unwrap().code()), (b"?", Some(65)));
}

#[test]
fn an_unknown_callee_stops_the_run_or_is_said_to_be_invented() {
    let ir = "declare i32 @g()\ndefine i32 @f() {\n%r = call i32 @g()\nret i32 %r\n}";
    let stopped = passlens(&["run", "--function", "f"], ir);
    assert!(stopped.status == 126 && stopped.err.contains("a call to @g"), "{}", stopped.err);
    let modelled = passlens(&["run", "--function", "f", "--args", "outside = 1"], ir);
    assert_eq!((modelled.status, &*modelled.err), (0, "note: what @g does is invented, not computed\n"));
}

fn pair(source: &str, target: &str) -> String {
    format!(
        "define i8 @src(i8 %x) {{\n%r = {source}\nret i8 %r\n}}\ndefine i8 @tgt(i8 %x) {{\n%r = {target}\nret i8 %r\n}}"
    )
}

#[test]
fn the_status_of_check_is_its_verdict() {
    let check = |source, target| passlens(&["check", "-"], pair(source, target));
    let (right, wrong) = (check("mul i8 %x, 2", "shl i8 %x, 1"), check("sdiv i8 %x, 2", "ashr i8 %x, 1"));
    assert!(right.status == 0 && right.out == "@src: proved for all inputs\n", "{}", right.out);
    let expected =
        "@src: counterexample: it returns -1, where before it returns 0\n  on this input:\n    %x = -1\n";
    assert_eq!((wrong.status, &*wrong.out), (1, expected));
    let never_defined = pair("udiv i8 %x, 0", "add i8 1, 1");
    assert_eq!(passlens(&["check", "--budget=0", "-"], &never_defined).status, 3);
    let empty = passlens(&["check", "-"], &never_defined);
    assert!(empty.status == 0 && empty.out.contains("if the original is always undefined"), "{}", empty.out);
    assert_eq!(passlens(&["check", "-"], PROGRAM).status, 2);
}

#[test]
fn two_files_are_compared_function_by_function_as_json() {
    let before = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&before, PROGRAM).unwrap();
    let run =
        passlens(&["check", "--json", before.path().to_str().unwrap(), "-"], PROGRAM.replace("hi", "ho"));
    let report: serde_json::Value = serde_json::from_str(&run.out).unwrap();
    let verdicts = [0, 1].map(|index| report["functions"][index]["result"]["verdict"].as_str());
    assert_eq!((run.status, verdicts), (1, [Some("none-found"), Some("counterexample")]));
}

#[test]
fn check_names_the_lines_that_no_run_has_reached() {
    let function = |name| {
        format!(
            "define i8 @{name}(i8 %x) {{\n%c = icmp ult i8 %x, 0\nbr i1 %c, label %never, label %always\n\
             never:\nret i8 1, !dbg !0\nalways:\nret i8 0\n}}\n"
        )
    };
    let ir = function("src")
        + &function("tgt")
        + "!0 = !DILocation(line: 12, scope: !1)\n!1 = distinct !DISubprogram(file: !2)\n\
           !2 = !DIFile(filename: \"f.c\", directory: \"\")";
    let text = passlens(&["check", "--budget=0", "-"], &ir).out;
    assert!(text.ends_with("\n  in the optimized @tgt, no run reached %never (line 12)\n"), "{text}");
    let report: serde_json::Value =
        serde_json::from_str(&passlens(&["check", "--budget=0", "--json", "-"], &ir).out).unwrap();
    let first = serde_json::json!({ "side": "before", "function": "src", "block": "%never", "lines": [12] });
    assert_eq!(report["functions"][0]["result"]["unreached"][0], first);
    assert_eq!(passlens(&["check", "--budget=0", "--total-steps=0", "-"], &ir).status, 3);
}

#[test]
fn opt_checks_only_what_a_pass_has_changed() {
    let ir = "define i8 @f(i8 %x) {\n%a = alloca i8\nstore i8 %x, ptr %a\n%r = load i8, ptr %a\nret i8 %r\n}";
    let run = passlens(&["opt", "--check", "-passes=mem2reg,licm"], ir);
    assert_eq!((run.status, run.err.lines().count()), (0, 1));
    assert!(run.err.starts_with("mem2reg: @f: proved for all inputs"), "{}", run.err);
}

#[test]
fn a_global_past_the_memory_budget_spends_it() {
    let ir = "@g = global [1000000000 x i32] zeroinitializer\ndefine i32 @main() {\n%v = load i32, ptr @g\nret i32 %v\n}";
    let run = passlens(&["run"], ir);
    assert_eq!((run.status, &*run.err), (124, "error: the budget of 134217728 bytes of memory is spent\n"));
}
