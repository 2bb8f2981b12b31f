//! An optimized function that does not end.

use crate::{counted_loop, is_inconclusive, is_right, is_wrong};

const NEXT: &str = "%next = add i32 %i, 1";

fn sum() -> String {
    counted_loop("i32 noundef %n", "", "%n", "%new = add i32 %sum, 3")
}

#[test]
fn a_loop_is_endless_though_its_sum_changes() {
    is_wrong(&sum().replace(NEXT, "%next = add i32 %i, «1|0»"), "loops for ever");
    let body = "%old = load i32, ptr %total; %new = add i32 %old, 3; store i32 %new, ptr %total";
    let in_memory = counted_loop("i32 %n", "%total = alloca i32; store i32 0, ptr %total", "%n", body);
    is_wrong(&in_memory.replace(NEXT, "%next = add i32 %i, «1|0»"), "loops for ever");
}

#[test]
fn a_counter_that_wraps_is_a_cycle() {
    is_wrong(&sum().replace(NEXT, "%wide = add i32 %i, 1; %next = and i32 %wide, «-1|63»"), "loops for ever");
}

#[test]
fn recursion_that_comes_no_closer_is_endless() {
    let text = "define i32 @f(i32 noundef %n, i32 noundef %sum) {
        %done = icmp eq i32 %n, 0; br i1 %done, label %end, label %more
        more:; %less = sub i32 %n, «1|0»; %new = add i32 %sum, %n; %r = call i32 @f(i32 %less, i32 %new); ret i32 %r
        end:; ret i32 %sum; }";
    is_wrong(text, "loops for ever");
}

#[test]
fn a_loop_that_prints_for_ever_prints_something_else() {
    let printing = counted_loop("i32 %n", "", "%n", "%new = call i32 @putchar(i32 65)");
    is_wrong(
        &(printing.replace(NEXT, "%next = add i32 %i, «1|0»") + "declare i32 @putchar(i32)"),
        "prints something else",
    );
}

#[test]
fn a_run_that_may_not_end_is_never_a_pass() {
    let by_twos = sum().replace(NEXT, "%next = add i32 %i, 2").replace("icmp slt", "icmp «ult|ne»");
    is_inconclusive(&by_twos, "the optimized function does not");
}

#[test]
fn an_endless_original_may_stay_endless_but_not_promise_progress() {
    let text =
        "define void @f(i1 %c) ATTRS {; br label %l; l:; br i1 %c, label %l, label %e; e:; ret void; }";
    is_right(&text.replace("ATTRS", ""));
    is_wrong(&text.replace("ATTRS", "«|willreturn»"), "which willreturn forbids");
}

#[test]
fn a_callers_mustprogress_does_not_bind_its_callee() {
    let spin = "br label %loop; loop:; br label %loop";
    let callee = format!("define void @spins() {{; {spin}; }}");
    is_wrong(
        &format!("{callee}; define void @f() mustprogress {{; «call void @spins(); ret void|{spin}»; }}"),
        "mustprogress",
    );
}
