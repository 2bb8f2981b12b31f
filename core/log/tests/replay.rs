//! Small logs in the forms that LLVM 14 to 22 print.

use std::sync::Arc;

use passlens_ir::parse::Reading;
use passlens_ir::print::module_to_string;
use passlens_log::{Ending, PassRun, Recourse, Remark, Replay, is_log};

/// A function that returns its argument plus `addend`.
fn function(name: &str, addend: u32) -> String {
    format!("define i32 @{name}(i32 %x) {{\n  %y = add i32 %x, {addend}\n  ret i32 %y\n}}\n")
}

fn module(parts: &[&str]) -> String {
    format!("; ModuleID = 'a.ll'\nsource_filename = \"a.ll\"\n\n{}", parts.join("\n"))
}

fn both(f: u32, g: u32) -> String {
    module(&[&function("f", f), &function("g", g)])
}

/// Banners with their dumps.
fn log(sections: &[(&str, &str)]) -> String {
    sections.iter().map(|(title, dump)| format!("*** IR {title} ***\n{dump}")).collect()
}

fn runs(log: &str) -> Vec<PassRun> {
    Replay::new(log.as_bytes(), None).collect()
}

/// Each run as its name, what it changed and what can be done with it, and then the ending.
fn story(log: &str) -> String {
    let mut replay = Replay::new(log.as_bytes(), None);
    let told = |run: PassRun| {
        let changed: String = run.changed.iter().map(|&id| format!(" @{}", run.after.name_of(id))).collect();
        let lack = match (&run.lacking, run.recourse) {
            (None, _) => "",
            (_, Recourse::None) => " lacking",
            (_, Recourse::Later) => " later",
            (_, Recourse::Compare(_)) => " compare",
        };
        format!("{}{changed}{lack}; ", run.name)
    };
    let told: String = replay.by_ref().map(told).collect();
    format!(
        "{told}{:?}{}",
        replay.ending(),
        replay.unseen().iter().map(|it| format!(" @{it}?")).collect::<String>()
    )
}

fn changed_log() -> String {
    log(&[
        ("Dump At Start", &both(1, 1)),
        ("Dump After SROAPass on f omitted because no change", ""),
        ("Dump After InstCombinePass on f", &both(2, 1)),
        ("Pass PassManager<Function> on f ignored", ""),
        ("Dump After MyOwnPass on g", &both(2, 3)),
    ])
}

#[test]
fn whole_dumps_give_runs_that_share_what_has_not_changed() {
    assert_eq!(story(&changed_log()), "sroa; instcombine @f; MyOwnPass @g; Complete");
    let run = &runs(&changed_log())[1];
    let [f, g] = ["f", "g"].map(|name| run.after.find_global(name).unwrap());
    assert_eq!((&*run.pass, &*run.unit, &run.functions[..]), ("InstCombinePass", "f", &[f][..]));
    assert!(Arc::ptr_eq(run.before.body(g).unwrap(), run.after.body(g).unwrap()));
    assert!(module_to_string(&run.after).contains("add i32 %x, 2"));
}

#[test]
fn line_endings_and_a_byte_order_mark_make_no_difference() {
    let saved = format!("\u{feff}{}", changed_log().replace('\n', "\r\n").trim_end());
    assert_eq!(story(&saved), story(&changed_log()));
    assert!(is_log(saved.as_bytes()));
}

#[test]
fn non_breaking_spaces_and_colour_codes_make_no_difference() {
    let coloured = changed_log().lines().map(|line| format!("\x1b[1m{line}\x1b[0m\n")).collect();
    for pasted in [changed_log().replace(' ', "\u{a0}"), coloured] {
        assert_eq!(story(&pasted), story(&changed_log()));
        assert!(is_log(pasted.as_bytes()));
    }
}

#[test]
fn a_module_a_lone_dump_and_diffs_are_no_logs() {
    let diffs = [("Dump At Start", &*both(1, 1)), ("Dump After GVNPass on f", "\n-  %y = add i32 %x, 1\n")];
    for text in [both(1, 1), log(&[("Dump After GVNPass on f", &function("f", 1))]), log(&diffs)] {
        assert!(!is_log(text.as_bytes()), "{text}");
    }
}

#[test]
fn numbers_count_by_what_they_stand_for() {
    let loading = |name: &str, node: u32| {
        format!("define i8 @{name}(ptr %p) {{\n  %v = load i8, ptr %p, !range !{node}\n  ret i8 %v\n}}\n")
    };
    let with_ranges = |f, g, ends: [u32; 2]| {
        let nodes = format!("!0 = !{{i8 0, i8 {}}}\n!1 = !{{i8 0, i8 {}}}\n", ends[0], ends[1]);
        module(&[&loading("f", f), &loading("g", g), &nodes])
    };
    let text = log(&[
        ("Dump At Start", &with_ranges(0, 1, [2, 9])),
        ("Dump After GlobalOptPass on [module]", &with_ranges(1, 0, [9, 2])),
        ("Dump After IPSCCPPass on [module]", &with_ranges(1, 0, [5, 2])),
        ("Dump After SCCPPass on f", &loading("f", 0).replace("%v", "%w")),
    ]);
    assert_eq!(story(&text), "globalopt; ipsccp @g; sccp @f lacking; Complete");
    assert!(!module_to_string(&runs(&text)[2].after).contains("%w = load i8, ptr %p, align 1, !range"));
}

#[test]
fn a_function_alone_is_judged_only_if_it_needs_no_numbers_and_no_new_globals() {
    let calling = |attributes: &str, callee: &str| {
        format!("define i32 @f(i32 %x) {{\n  %y = call i32 @{callee}(i32 %x){attributes}\n  ret i32 %y\n}}\n")
    };
    for (dump, expected) in [
        (calling("", "g"), "gvn @f; Complete"),
        (calling(" #0", "g"), "gvn @f compare; Complete"),
        (calling("", "new"), "gvn @f compare; Complete"),
    ] {
        assert_eq!(
            story(&log(&[("Dump At Start", &both(1, 1)), ("Dump After GVNPass on f", &dump)])),
            expected
        );
    }
}

#[test]
fn a_variable_may_have_been_aligned_unseen() {
    let loading =
        |align| format!("define i32 @f() {{\n  %v = load i32, ptr @v, align {align}\n  ret i32 %v\n}}\n");
    let start = module(&["@v = global i32 0, align 4\n", &loading(1)]);
    let after = |align| story(&log(&[("Dump At Start", &start), ("Dump After A on f", &loading(align))]));
    assert_eq!([after(4), after(16)], ["A @f; Complete", "A @f compare; Complete"]);
}

#[test]
fn the_attributes_of_a_function_come_from_its_comment() {
    let start =
        module(&[&function("f", 1).replace(") {", ") #0 {"), "attributes #0 = { cold \"a\"=\"b\" }\n"]);
    let dump = format!("; Function Attrs: nounwind\n{}", function("f", 1).replace(") {", ") #0 {"));
    let text = log(&[("Dump At Start", &start), ("Dump After PostOrderFunctionAttrsPass on (f)", &dump)]);
    assert_eq!(story(&text), "function-attrs @f; Complete");
    assert!(module_to_string(&runs(&text)[0].after).contains("= { nounwind \"a\"=\"b\" }"));
}

#[test]
fn a_dump_before_a_pass_is_the_result_of_the_one_before() {
    let text = log(&[
        ("Dump Before SROAPass on f", &both(1, 1)),
        ("Dump Before GVNPass on f", &both(2, 1)),
        ("Dump Before GVNPass on g", &both(2, 1)),
    ]);
    assert_eq!(story(&text), "sroa @f; gvn; gvn later; Complete @g?");
    assert_eq!(story(&(text + &both(2, 2))), "sroa @f; gvn; gvn @g; Complete");
}

#[test]
fn the_first_dump_after_a_pass_needs_a_base() {
    let text = log(&[
        ("Dump After SROAPass on f", &function("f", 2)),
        ("Dump After GVNPass on f", &function("f", 3)),
    ]);
    assert_eq!(story(&text), "sroa lacking; gvn @f compare; Complete");
    let base = Reading::new(both(1, 1).as_bytes()).unwrap();
    let runs: Vec<_> = Replay::new(text.as_bytes(), Some(base.clone())).keeping_ids().collect();
    assert!(
        runs.iter().all(|run| run.lacking.is_none() && Arc::ptr_eq(&run.after.types, &base.module.types))
    );
    assert_eq!(runs[0].changed, [base.module.find_global("f").unwrap()]);
}

#[test]
fn changes_that_no_pass_answers_for_are_a_run_of_their_own() {
    let text = log(&[
        ("Dump At Start", &both(1, 1)),
        ("Dump After SROAPass on f", &both(2, 1)),
        ("Dump After GVNPass on g", &both(3, 2)),
    ]);
    assert_eq!(story(&text), "sroa @f; (unlogged passes) @f compare; gvn @g; Complete");
}

#[test]
fn a_pass_that_deletes_its_loop_shares_the_blame_with_the_next() {
    let text = log(&[
        ("Dump At Start", &both(1, 1)),
        ("Dump After LCSSAPass on g omitted because no change", ""),
        ("Pass LoopDeletionPass invalidated", ""),
        ("Dump After GVNPass on g", &both(1, 2)),
    ]);
    assert_eq!(story(&text), "lcssa; loop-deletion later; gvn @g compare; Complete");
}

const LOOP: &str = "define i32 @f(i32 %0) {
  br label %2
2:
  %3 = phi i32 [ 0, %1 ], [ %5, %2 ]
  %4 = mul i32 %0, %0
  %5 = add i32 %3, %4
  %6 = icmp ult i32 %5, 9
  br i1 %6, label %2, label %7
7:
  %8 = phi i32 [ %5, %2 ]
  br label %9
9:
  %10 = xor i32 %8, 1
  ret i32 %10
}
";

const HOISTED: &str = "
; Preheader:
  %2 = mul i32 %0, %0
  %3 = freeze i32 %2
  br label %4

; Loop:
4:                                                ; preds = %4, %1
  %5 = phi i32 [ 0, %1 ], [ %6, %4 ]
  %6 = add i32 %5, %3
  %7 = icmp ult i32 %6, 9
  br i1 %7, label %4, label %8

; Exit blocks
8:                                                ; preds = %4
  %9 = phi i32 [ %6, %4 ]
  br label %10
";

#[test]
fn a_loop_is_spliced_in_and_judged_when_its_function_is_shown() {
    for unit in ["loop %<unnamed loop> in function f", "<unnamed loop>"] {
        let text = log(&[
            ("Dump At Start", &module(&[LOOP])),
            ("Dump After LCSSAPass on f omitted because no change", ""),
            (&format!("Dump After LICMPass on {unit}"), HOISTED),
        ]);
        assert_eq!(story(&text), "lcssa; licm @f later; Complete @f?");
        let spliced = module_to_string(&runs(&text)[1].after);
        assert!(
            spliced.contains("%3 = freeze i32 %2") && spliced.contains("%11 = xor i32 %9, 1"),
            "{spliced}"
        );
        let function = &spliced[spliced.find("define").unwrap()..];
        assert_eq!(
            story(&(text + &log(&[("Dump After GVNPass on f", function)]))),
            "lcssa; licm @f later; gvn @f compare; Complete"
        );
    }
}

#[test]
fn the_legacy_pass_manager_and_machine_code() {
    let text = format!(
        "*** IR Dump After Dead Global Elimination (globaldce) ***\n{}\
         *** IR Dump After Function Integration/Inlining (inline) ***\nPrinting <null> Function\n\
         *** IR Dump After Function Integration/Inlining (inline) ***{}\
         *** IR Dump After CodeGen Prepare (codegenprepare) *** (function: g)\n{}\
         # *** IR Dump After X86 DAG->DAG Instruction Selection (x86-isel) ***:\n# Machine code for function g:\n\
         *** IR Dump After X86 Indirect Thunks on g omitted because no change ***\n",
        both(1, 1),
        function("f", 2),
        both(2, 2),
    );
    assert_eq!(story(&text), "globaldce lacking; inline @f; codegenprepare @g; Complete");
    assert_eq!(runs(&text).iter().map(|run| &run.unit).collect::<Vec<_>>(), ["[module]", "(f)", "g"]);
}

#[test]
fn globals_come_and_go() {
    let internal = function("g", 1).replace("define", "define internal");
    let text = log(&[
        ("Dump At Start", &module(&[&function("f", 1), &internal, &function("h", 1)])),
        ("Dump After GlobalOptPass on [module]", &module(&[&function("f", 1), "declare i32 @h(i32)\n"])),
        ("Dump After GVNPass on f omitted because no change", ""),
    ]);
    assert_eq!(story(&text), "globalopt @h @g; gvn; Complete");
    assert_eq!(runs(&text)[0].after.globals().count(), 2);
}

#[test]
fn instrumentation_is_not_judged() {
    let text =
        log(&[("Dump At Start", &both(1, 1)), ("Dump After AddressSanitizerPass on [module]", &both(2, 1))]);
    assert_eq!(story(&text), "AddressSanitizerPass @f lacking; Complete");
}

#[test]
fn remarks_belong_to_the_banner_after_them() {
    let remarks = "remark: a.c:3:5: hoisting load\nb.c:4:1: remark: sunk: it [-Rpass=licm]\n    4 | @x\n\
                   remark: <unknown>:0:0: hoisting mul\n";
    let text = log(&[("Dump At Start", &(both(1, 1) + remarks)), ("Dump After GVNPass on f", &both(2, 1))]);
    let remark = |line, column, text: &str| Remark { line, column, text: text.into() };
    let expected = [
        remark(Some(3), Some(5), "hoisting load"),
        remark(Some(4), Some(1), "sunk: it"),
        remark(None, None, "hoisting mul"),
    ];
    assert_eq!(runs(&text)[0].remarks, expected);
}

#[test]
fn a_log_that_is_cut_anywhere_in_its_last_dump_never_gives_a_part_of_it() {
    let with_group = |g| both(2, g).replace(") {", ") #0 {") + "\nattributes #0 = { nounwind }\n";
    let start =
        log(&[("Dump At Start", &with_group(1)), ("Dump After SROAPass on f omitted because no change", "")]);
    let text = start.clone() + &log(&[("Dump After GVNPass on g", &with_group(2))]);
    for end in start.len() + "*** I".len()..text.len() - 1 {
        assert_eq!(story(&text[..end]), "sroa; CutOff", "{}", &text[..end]);
    }
}

#[test]
fn a_crash_names_its_pass() {
    let last_words = "opt: GVN.cpp:1: void f(): Assertion `x' failed.\nStack dump:\n\
                      1.\tRunning pass \"function(gvn)\" on module \"a.ll\"\n2.\tRunning pass \"gvn<pre>\" on function \"f\"\n";
    let ending =
        Ending::Crash { pass: Some("gvn".into()), message: last_words.lines().next().unwrap().into() };
    assert_eq!(
        story(&(changed_log() + last_words)),
        format!("sroa; instcombine @f; MyOwnPass @g; {ending:?}")
    );
}

#[test]
fn invalid_ir_ends_the_log_and_names_its_pass() {
    let broken = both(2, 3).replace("add i32 %x, 3", "add i32 %y, 3");
    let told = story(&(changed_log() + &log(&[("Dump After GVNPass on g", &broken)])));
    assert!(
        told.starts_with("sroa; instcombine @f; MyOwnPass @g; Unreadable(\"the IR after gvn cannot"),
        "{told}"
    );
}

#[test]
fn the_tables_are_made_anew_in_a_long_log_unless_ids_are_kept() {
    let padded = |step| both(step, 1).replacen("  ret", &format!("; {}\n  ret", "x".repeat(100_000)), 1);
    let text: String = (0..60).map(|step| log(&[("Dump After GVNPass on f", &padded(step))])).collect();
    let shares_tables = |runs: Vec<PassRun>| {
        assert!(runs[1..].iter().all(|run| run.changed.len() == 1 && run.lacking.is_none()));
        Arc::ptr_eq(&runs[0].after.types, &runs[59].after.types)
    };
    assert!(!shares_tables(runs(&text)));
    assert!(shares_tables(Replay::new(text.as_bytes(), None).keeping_ids().collect()));
}

#[test]
fn a_quiet_log_of_an_old_llvm_does_not_name_the_function_of_a_loop() {
    let start = log(&[("Dump At Start", &both(1, 1)), ("Dump After SROAPass on f", &both(2, 1))]);
    let after = |dump: &str| story(&(start.clone() + &log(&[("Dump After MyLoopPass on for.body", dump)])));
    assert_eq!(after(&both(2, 2)), "sroa @f; MyLoopPass @g; Complete");
    assert_eq!(after(HOISTED), "sroa @f; MyLoopPass later; Complete @f? @g?");
}

#[test]
fn a_global_that_is_still_used_cannot_be_gone() {
    for user in [
        "define ptr @f() {\n  ret ptr @v\n}\n",
        "define void @f() {\n  ret void, !note !0\n}\n!0 = !{ptr @v}\n",
        "!notes = !{!0}\n!0 = !{ptr @v}\n",
    ] {
        let start = module(&["@v = global i8 0\n", user]);
        let text =
            log(&[("Dump At Start", &start), ("Dump After GlobalDCEPass on [module]", &module(&[user]))]);
        assert!(
            story(&text).contains("after globaldce cannot be read: @v is used, but not defined"),
            "{user}"
        );
    }
}

#[test]
fn metadata_that_a_whole_dump_gives_back_is_no_pass_s_doing() {
    let noted = function("f", 2).replace("ret i32 %y", "ret i32 %y, !note !0");
    let text = log(&[
        ("Dump Before GlobalOptPass on [module]", &both(1, 1)),
        ("Dump Before SROAPass on f", &function("f", 1)),
        ("Dump Before GVNPass on f", &noted),
        ("Dump Before GVNPass on g", &function("g", 1)),
        ("Dump Before VerifierPass on [module]", &module(&[&noted, &function("g", 1), "!0 = !{}\n"])),
    ]);
    assert_eq!(story(&text), "globalopt later; sroa @f; gvn later; gvn; Complete");
}
