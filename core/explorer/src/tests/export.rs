use expect_test::expect;
use passlens_views::export::{ExportQuery, ExtractQuery, Format};

use super::*;

fn module() -> String {
    let body = "%field = getelementptr %outer, ptr @table, i64 0, i32 0\n%x = call i32 @twice(i32 %k)\n\
                store volatile i32 %x, ptr %field";
    "%inner = type { i32 }\n%outer = type { %inner, ptr }\n%unused = type { i8 }\n\
     @table = global %outer { %inner zeroinitializer, ptr @named }\n@named = global i8 0\n@other = global i8 0\n\
     define internal i32 @twice(i32 %n) {\n%r = add i32 %n, %n\nret i32 %r\n}\n\
     define void @g(%unused %u) {\nret void\n}\n"
        .to_owned()
        + &in_loop("i32 %k", body)
}

fn export(passes: &str, format: Format) -> String {
    let session = session(&module(), passes);
    session.ask(ExportQuery { place: place(session.last_step()), format }).unwrap()
}

#[test]
fn an_extract_holds_only_what_the_function_names() {
    let extract = session(&module(), "licm").ask(ExtractQuery { function: "f".into(), step: 1 }).unwrap();
    assert!(extract.is_faithful);
    expect![[r#"

        %inner = type { i32 }
        %outer = type { %inner, ptr }

        @table = global %outer { %inner zeroinitializer, ptr @named }
        @named = global i8 0

        declare i32 @twice(i32)

        define void @f(i32 %k, i1 %c) {
        entry:
          br label %loop

        loop:                                             ; preds = %loop, %entry
          %field = getelementptr %outer, ptr @table, i64 0, i32 0
          %x = call i32 @twice(i32 %k)
          store volatile i32 %x, ptr %field, align 4
          br i1 %c, label %loop, label %done

        done:                                             ; preds = %loop
          ret void
        }
    "#]]
    .assert_eq(&extract.ir);
}

#[test]
fn an_extract_keeps_a_callee_whose_body_matters() {
    let extract =
        session(&module(), "inline,licm").ask(ExtractQuery { function: "f".into(), step: 1 }).unwrap();
    assert!(
        extract.is_faithful
            && extract.ir.contains("define internal i32 @twice")
            && !extract.ir.contains("@g")
    );
}

#[test]
fn the_opt_command_nests_each_pass_as_llvm_needs() {
    expect![[r#"
        passlens opt -passes='mem2reg,sink-invariant-load,licm' -S input.ll

        # LLVM has no sink-invariant-load, so it is left out.
        opt -passes='function(mem2reg),function(loop-mssa(licm))' -S input.ll
    "#]]
    .assert_eq(&export("mem2reg,sink-invariant-load,licm", Format::OptCommand));
}

#[test]
fn a_lit_test_runs_one_step() {
    let test = export("dce,licm", Format::LitTest);
    expect![[r#"
        ; RUN: passlens opt -passes='licm' -S < %s | FileCheck %s

        ; CHECK-LABEL: define void @f(
        ; CHECK-SAME: i32 %[[K:[-a-zA-Z0-9$._]+]], i1 %[[C:[-a-zA-Z0-9$._]+]]) {
        ; CHECK-NEXT: [[ENTRY:[-a-zA-Z0-9$._]+]]:
        ; CHECK-NEXT:   %[[FIELD:[-a-zA-Z0-9$._]+]] = getelementptr %[[OUTER:[-a-zA-Z0-9$._]+]], ptr @table, i64 0, i32 0
        ; CHECK-NEXT:   br label %[[LOOP:[-a-zA-Z0-9$._]+]]
        ; CHECK:      [[LOOP]]:
        ; CHECK-NEXT:   %[[X:[-a-zA-Z0-9$._]+]] = call i32 @twice(i32 %[[K]])
        ; CHECK-NEXT:   store volatile i32 %[[X]], ptr %[[FIELD]], align 4
        ; CHECK-NEXT:   br i1 %[[C]], label %[[LOOP]], label %[[DONE:[-a-zA-Z0-9$._]+]]
        ; CHECK:      [[DONE]]:
        ; CHECK-NEXT:   ret void
    "#]].assert_eq(test.split("\n\n%").next().unwrap());
    assert_eq!(session(&test, "licm").last_step(), 1);
}

#[test]
fn a_pair_holds_both_sides() {
    let pair = session(&export("licm", Format::SourceAndTarget), "");
    let second_line = |function: &str| {
        listing(&pair, Place { function: function.into(), ..place(0) })
            .rows
            .remove(2)
            .lines
            .after
            .unwrap()
            .text
    };
    assert!(second_line("src").starts_with("br label") && second_line("tgt").starts_with("%field"));
}

/// The CHECK lines of a test, and those that its own RUN line would give.
fn wanted_and_got(test: &str) -> (Vec<String>, Vec<String>) {
    let checks =
        |test: &str| test.lines().filter(|line| line.starts_with("; CHECK")).map(String::from).collect();
    let again = session(test, test.split('\'').nth(1).unwrap());
    (checks(test), checks(&again.ask(ExportQuery { place: place(1), format: Format::LitTest }).unwrap()))
}

#[test]
fn the_lit_test_of_a_forced_step_passes() {
    let plain =
        session(&in_loop("ptr %p, ptr %q", "%x = load i32, ptr %p\nstore volatile i32 %x, ptr %q"), "licm");
    let test = forcing(&plain, 1, "%x = load")
        .ask(ExportQuery { place: place(1), format: Format::LitTest })
        .unwrap();
    let (wanted, got) = wanted_and_got(&test);
    assert!(wanted == got && test.contains("checks that the pass refuses it"), "{test}");
}

#[test]
fn the_lit_test_of_the_users_version_is_expected_to_fail() {
    let ir = in_loop("i32 %k", "%x = add i32 %k, 1");
    let place = Place { after: After::Written(in_loop("i32 %k", "%x = add i32 %k, 2").into()), ..place(1) };
    let test = session(&ir, "licm").ask(ExportQuery { place, format: Format::LitTest }).unwrap();
    assert!(test.contains("; XFAIL: *") && test.contains("add i32 %[[K]], 2"), "{test}");
}

#[test]
fn the_printing_passes_are_spelled_as_opt_lists_them() {
    let command = export("print-mustexecute,print<loops>,licm<no-allowspeculation>", Format::OptCommand);
    let spelled = "'print-mustexecute,function(print<loops>),function(loop-mssa(licm<no-allowspeculation>))'";
    assert!(command.contains(spelled), "{command}");
}
