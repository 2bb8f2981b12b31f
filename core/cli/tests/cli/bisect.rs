//! `passlens bisect`

use serde_json::Value;

use crate::{Run, passlens};

fn doubling(operation: &str) -> String {
    format!("define i32 @f(i32 %x) {{\n  %y = {operation}\n  ret i32 %y\n}}\n")
}

fn whole(ir: &str) -> String {
    format!("; ModuleID = 'a.ll'\n{ir}")
}

/// As `-print-changed` prints it.
fn log(start: &str, passes: &[(&str, &str)]) -> String {
    let after = passes.iter().map(|(title, dump)| format!("*** IR Dump After {title} ***\n{dump}"));
    format!("*** IR Dump At Start ***\n{}{}", whole(start), after.collect::<String>())
}

/// Two right passes, and between them one that leaves `operation`.
fn around(operation: &str) -> String {
    let [first, second] = ["add i32 %x, %x", operation].map(|operation| whole(&doubling(operation)));
    let third = second.replace("%y", "%z");
    let passes = [("SROAPass on f", &*first), ("InstCombinePass on f", &second), ("GVNPass on f", &third)];
    log(&doubling("add i32 %x, %x").replace("%y", "%w"), &passes)
}

fn bisect(log: &str) -> Run {
    passlens(&["bisect", "-"], log)
}

#[test]
fn names_the_first_bad_pass_with_its_counterexample() {
    let run = bisect(&around("shl nsw i32 %x, 1"));
    assert_eq!(run.status, 1, "{}{}", run.out, run.err);
    assert!(
        run.out.starts_with("first bad pass: instcombine\nstep 2: InstCombinePass on f\n@f: counterexample")
    );
    assert!(run.out.contains("%x = "));

    let run = passlens(&["bisect", "--json", "-"], around("shl nsw i32 %x, 1"));
    let found: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!((&found["status"], &found["first_bad_pass"]["pass"]), (&1.into(), &"instcombine".into()));
    assert_eq!(found["first_bad_pass"]["result"]["verdict"], "counterexample");
}

#[test]
fn succeeds_only_if_the_whole_log_is_judged() {
    let text = around("shl i32 %x, 1");
    let run = bisect(&text);
    assert_eq!((run.status, &*run.out), (0, "no bad pass found in 3 steps\n3 steps proved for all inputs\n"));
    for (text, why) in [
        (&text[..text.len() - 9], "cut off"),
        (&(text.clone() + "LLVM ERROR: out of luck\n"), "crash: LLVM ERROR: out of luck"),
        (&doubling("shl i32 %x, 1"), "-print-changed"),
        (&text[text.find("*** IR Dump After").unwrap()..], "--base"),
    ] {
        let run = bisect(text);
        assert!(run.status == 3 && run.out.contains(why), "{why}: {}", run.out);
    }
}

#[test]
fn a_base_stands_for_the_missing_start() {
    let folder = tempfile::tempdir().unwrap();
    let base = folder.path().join("base.ll");
    std::fs::write(&base, doubling("mul i32 %x, 2")).unwrap();
    let text = format!("; *** IR Dump After GVNPass on f ***\n{}", doubling("mul i32 %x, 3"));
    let run = passlens(&["bisect", "-", "--base", base.to_str().unwrap()], text);
    assert!(run.out.starts_with("first bad pass: gvn\n"), "{}", run.out);
}

#[test]
fn an_internal_function_is_judged_through_its_callers() {
    let program = |result: &str| {
        format!(
            "define internal i32 @g(i32 %x) {{\n  ret i32 {result}\n}}\n\
             define i32 @f() {{\n  %y = call i32 @g(i32 4)\n  ret i32 %y\n}}\n"
        )
    };
    let status = |pass, result| bisect(&log(&program("%x"), &[(pass, &whole(&program(result)))])).status;
    assert_eq!(status("IPSCCPPass on [module]", "4"), 0);
    assert_eq!(status("IPSCCPPass on [module]", "5"), 1);
    assert_eq!(status("AttributorCGSCCPass on (g)", "4"), 0);
    assert_eq!(status("SCCPPass on g", "4"), 1);
}

#[test]
fn nobody_is_accused_when_metadata_is_missing() {
    let loading = |name: &str, result: &str| {
        format!("define i8 @f(ptr %p) {{\n  %{name} = load i8, ptr %p, !hint !0\n  ret i8 {result}\n}}\n")
    };
    let start = loading("a", "%a") + "!0 = !{}\n";
    let passes = [("SROAPass on f", &*loading("b", "%b")), ("GVNPass on f", &loading("b", "0"))];
    let run = bisect(&log(&start, &passes));
    assert_eq!(run.status, 3, "{}", run.out);
    assert!(
        run.out.contains("gvn on f: this pass may have broken @f") && run.out.contains("-print-module-scope")
    );
}

#[cfg(unix)]
#[test]
fn runs_the_program_that_makes_the_log() {
    let folder = tempfile::tempdir().unwrap();
    let (script, text) = (folder.path().join("a b.sh"), folder.path().join("log"));
    std::fs::write(&text, around("shl i32 %x, 2")).unwrap();
    // The shell stands for `opt`, and so takes the module for its script.
    let opt = "[ \"$1 $3\" = '-passes=a;b -print-changed' ] || { echo \"unknown: $1\" >&2; exit 1; }\ncat \"$2\" >&2\n";
    std::fs::write(&script, opt).unwrap();
    let [script, text] = [&script, &text].map(|path| path.to_str().unwrap());
    let report = format!("{text}.md");
    let run =
        passlens(&["bisect", "--opt", "sh", script, "-passes=a;b", "--report", &report, "--", text], "");
    let command = format!("opt -passes='instcombine' '{text}' -S before.ll");
    assert!(std::fs::read_to_string(report).unwrap().contains(&command));
    assert!(run.out.starts_with("first bad pass: instcombine\n"), "{}{}", run.out, run.err);
    let run = passlens(&["bisect", "--opt", "sh", script, "-O2"], "");
    assert!(run.status == 2 && run.err.contains("unknown: -O2"), "{}", run.err);
}

#[test]
fn the_inliner_may_empty_a_function_that_nothing_uses() {
    let program = |callee: &str, caller: &str| {
        format!("define linkonce_odr i32 @g() {{\n  {callee}\n}}\n{}", doubling(caller))
    };
    let status = |caller| {
        let after = whole(&program("unreachable", caller));
        bisect(&log(&program("ret i32 1", "call i32 @g()"), &[("InlinerPass on (f)", &after)])).status
    };
    assert_eq!([status("add i32 0, 1"), status("call i32 @g()")], [0, 1]);
}

#[test]
fn writes_a_report_only_on_a_bad_pass() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.md");
    let arguments = ["bisect", "-", "--report", path.to_str().unwrap(), "--site", "https://example.org/"];
    assert!(passlens(&arguments, around("shl i32 %x, 1")).status == 0 && !path.exists());
    assert_eq!(passlens(&arguments, around("shl i32 %x, 2")).status, 1);
    let report = std::fs::read_to_string(&path).unwrap();
    for part in ["instcombine", "add i32 %x, %x", "shl i32 %x, 2", "%x = ", "https://example.org/#"] {
        assert!(report.contains(part), "{part}: {report}");
    }
}
