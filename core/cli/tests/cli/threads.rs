//! A large module is worked on by several threads, which must not show in the outcome.

use crate::{Run, passlens, passlens_with};

const FUNCTIONS: usize = 120;

/// Passes make new constants, names and metadata for it, which differ from one `n` to the next.
fn function(n: usize) -> String {
    let (limit, tag) = (n + 2, 2 + n % 2);
    format!(
        "define i32 @f{n}(ptr %p, ptr %q, i32 %count, i1 %c) {{
entry:
  %slot = alloca i32
  store i32 {n}, ptr %slot
  br i1 %c, label %left, label %right, !prof !{{!\"branch_weights\", i32 {limit}, i32 7}}
left:
  %a = load i32, ptr %q, !range !{{i32 0, i32 {limit}}}, !tbaa !{tag}
  call void @note(i32 1) \"caller\"=\"{tag}\"
  br label %loop
right:
  %b = load i32, ptr %q, !range !{{i32 500, i32 5{limit:03}}}, !tbaa !2
  br label %loop
loop:
  %i = phi i32 [ %a, %left ], [ %b, %right ], [ %next, %loop ]
  %old = load i32, ptr %slot
  %step = load i32, ptr %q
  %sum = add i32 %old, %step
  %more = add i32 %sum, {n}
  store i32 %more, ptr %slot
  store i32 %more, ptr %p
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %count
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %more
}}
"
    )
}

/// `middle` stands between its functions, at two places.
fn module(middle: [&str; 2]) -> String {
    let functions: Vec<_> = (0..FUNCTIONS).map(function).collect();
    let thirds: Vec<_> = functions.chunks(FUNCTIONS / 3).map(<[String]>::concat).collect();
    let text = [&*thirds[0], middle[0], &thirds[1], middle[1], &thirds[2]].concat()
        + "declare void @note(i32)
!0 = !{!\"root\"}
!1 = !{!\"int\", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{!1, !1, i64 0, i64 0}
";
    assert_eq!(passlens_ir::Threads::for_text_of(text.len()), passlens_ir::Threads::All);
    text
}

fn alike_on_any_number(arguments: &[&str], ir: &str) -> Run {
    let [one, others @ ..] =
        ["1", "2", "5"].map(|count| passlens_with(&[("RAYON_NUM_THREADS", count)], arguments, ir));
    for other in others {
        assert_eq!((other.status, &other.err), (one.status, &one.err), "{arguments:?}");
        assert!(other.out == one.out, "{arguments:?} prints something else");
    }
    one
}

#[test]
fn every_command_prints_the_same() {
    let ir = module(["define void @skipped() noinline optnone { ret void }\n", ""]);
    for (arguments, expected) in [
        (&["opt", "-passes=default", "-stats"][..], "!range"),
        (&["opt", "-passes=mem2reg,gvn-hoist,print<memoryssa>"], "!range"),
        (&["asm", "-passes=default"], "f119:"),
        (&["explain", "-passes=default", "--all"], "!range !{...}"),
        (&["explain", "-passes=default", "--what-if", "--function=f77"], "what if %p were noalias?"),
    ] {
        let run = alike_on_any_number(arguments, &ir);
        assert!(run.status == 0 && run.out.contains(expected), "{arguments:?}: {}", run.err);
        assert!(run.err.contains("skipped"), "{}", run.err);
    }
}

#[test]
fn a_body_may_declare_an_intrinsic_or_name_a_block_of_another() {
    let declaring = |name: &str| {
        format!("define i8 @{name}(i8 %x) {{ %y = call i8 @llvm.{name}.i8(i8 %x, i8 1)\n ret i8 %y }}\n")
    };
    let run = alike_on_any_number(&["opt"], &module([&declaring("umin"), &declaring("smax")]));
    let place = |name| run.out.find(&format!("declare i8 @llvm.{name}.i8")).unwrap();
    assert!(place("umin") < place("smax"));

    let naming = "define ptr @early() { ret ptr blockaddress(@f3, %exit) }
define ptr @late() { ret ptr blockaddress(@f100, %right) }\n";
    let run = alike_on_any_number(&["opt", "-passes=default"], &module([naming, ""]));
    assert!(run.out.contains("blockaddress(@f3, %exit)") && run.out.contains("blockaddress(@f100, %right)"));
}

#[test]
fn the_first_error_in_the_text_is_reported() {
    let ir = module(["define i8 @g() { ret i8 %first }\n", "define i8 @h() { ret i8 %second }\n"]);
    let run = alike_on_any_number(&["opt"], &ir);
    assert!(run.status == 2 && run.err.contains("`%first` is not defined"), "{}", run.err);
}

#[test]
fn no_pass_goes_by_which_constant_was_met_first() {
    let (a, b) = ("ptrtoint (ptr @a to i64)", "ptrtoint (ptr @b to i64)");
    let optimized = |first: &str, second: &str| {
        let ir = format!(
            "@a = external global i8
@b = external global i8
define i64 @earlier() {{ %x = add i64 {first}, {second}\n ret i64 %x }}
define i64 @sum(i64 %x) {{ %y = add i64 %x, {a}\n %z = add i64 %y, {b}\n ret i64 %z }}
define i64 @count() {{
entry: br label %loop
loop:
  %i = phi i64 [ {a}, %entry ], [ %next, %loop ]
  %total = phi i64 [ 0, %entry ], [ %more, %loop ]
  %next = add i64 %i, 1
  %more = add i64 %total, {b}
  %again = icmp ult i64 %next, {b}
  br i1 %again, label %loop, label %exit
exit: ret i64 %next
}}"
        );
        let out = passlens(&["opt", "-passes=reassociate,indvars,print<scalar-evolution>"], ir);
        (out.out.split_once("@sum").unwrap().1.to_owned(), out.err.split_once("@sum").unwrap().1.to_owned())
    };
    assert_eq!(optimized(a, b), optimized(b, a));
}
