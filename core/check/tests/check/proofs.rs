//! What the prover shows on its own, and above all what it must not.

use passlens_check::{Finding, Options, Proof, Verdict};

use crate::{checker, counted_loop, is_wrong, verdict, versions};

const PRELUDE: &str = "@g = global i32 0; declare void @anything(ptr)
declare void @use(i32) nounwind willreturn nosync nofree memory(inaccessiblemem: readwrite)
declare i32 @peek(ptr) nounwind willreturn memory(argmem: read)
";

fn finding(text: &str) -> Finding {
    checker(&versions(&format!("{PRELUDE}{text}")), Options::default()).prove()
}

#[track_caller]
fn is_proved(text: &str) {
    assert_eq!(finding(text), Finding::Proved(Proof::Complete));
}

#[track_caller]
fn is_not_proved(text: &str) {
    assert_ne!(finding(text), Finding::Proved(Proof::Complete));
}

/// The old version is refined by the new one, and not the other way round.
#[track_caller]
fn holds_one_way(text: &str) {
    is_proved(text);
    let swap = |(index, piece): (usize, &str)| match piece.split_once('|').filter(|_| index % 2 == 1) {
        Some((old, new)) => format!("«{new}|{old}»"),
        None => piece.to_owned(),
    };
    is_not_proved(&text.split(['«', '»']).enumerate().map(swap).collect::<String>());
}

#[test]
fn flags_may_be_dropped_and_not_added() {
    holds_one_way("define i8 @f(i8 %x, i8 %y) {; %r = add «nsw|» i8 %x, %y; ret i8 %r; }");
    holds_one_way("define ptr @f(ptr %p) {; %r = getelementptr «inbounds|» i8, ptr %p, i64 4; ret ptr %r; }");
    holds_one_way("define float @f(float %x) {; %r = fmul «nsz|» float %x, 2.0; ret float %r; }");
}

#[test]
fn each_use_of_undef_may_see_another_value() {
    holds_one_way("define i8 @f(i8 %x) {; %r = «add i8 %x, %x|mul i8 %x, 2»; ret i8 %r; }");
    holds_one_way(
        "define i8 @f(ptr %p) {; %x = load i8, ptr %p; %r = «add i8 %x, %x|mul i8 %x, 2»; ret i8 %r; }",
    );
    is_proved("define i8 @f(i8 noundef %x) {; %r = «mul i8 %x, 2|add i8 %x, %x»; ret i8 %r; }");
}

#[test]
fn a_frozen_value_is_chosen_once() {
    holds_one_way("define i1 @f() {; %r = «xor i1 undef, 0|freeze i1 undef»; ret i1 %r; }");
    holds_one_way(
        "define void @f(ptr noalias %p, ptr noalias %q) {; %a = freeze i8 poison; %b = freeze i8 poison
        store i8 %a, ptr %p; store i8 «%b|%a», ptr %q; ret void; }",
    );
}

#[test]
fn a_choice_before_a_loop_cannot_follow_one_in_each_iteration() {
    let body = "%late = icmp sgt i32 %i, 0; br i1 %late, label %show, label %on
        show:; «|%v = freeze i32 poison»; call void @use(i32 %v); br label %on
        on:; %new = add i32 %sum, 0";
    is_not_proved(&counted_loop("i32 %n", "«%v = freeze i32 poison|»", "%n", body));
}

#[test]
fn a_fault_in_a_late_iteration_is_proved_only_up_to_a_bound() {
    let body = "%late = icmp eq i32 %i, 100000; %step = select i1 %late, i32 «1|2», i32 1; %new = add i32 %sum, %step";
    let found = finding(&counted_loop("i32 %n", "", "%n", body));
    assert!(matches!(found, Finding::Proved(Proof::Bounded { .. })), "{found:?}");
}

#[test]
fn a_false_guess_cannot_excuse_itself() {
    // Were %a and %b equal, as they are at first taken to be, every later iteration would divide by zero.
    is_not_proved(
        "define i32 @f(i32 noundef %x, i32 noundef %y) {; entry:; br label %loop
        loop:; %a = phi i32 [%x, %entry], [%a1, %loop]; %b = phi i32 [%y, %entry], [%b1, %loop]
          %i = phi i8 [0, %entry], [%i1, %loop]; %gap = sub i32 %a, %b; %q = udiv i32 1, %gap
          %a1 = add i32 %a, «1|2»; %b1 = add i32 %b, «1|2»; %i1 = add i8 %i, 1
          %more = icmp ne i8 %i1, 200; br i1 %more, label %loop, label %exit
        exit:; ret i32 %a; }",
    );
}

#[test]
fn hoisting_is_proved_for_every_trip_count_if_the_first_iteration_justifies_it() {
    let hoisted = |entry: &str| {
        format!(
            "define void @f(ptr %p, i32 %n) {{; entry:; «|%v = load i32, ptr %p»; {entry}
            loop:; %i = phi i32 [0, %entry], [%next, %loop]; «%v = load i32, ptr %p|»; call void @use(i32 %v)
              %next = add i32 %i, 1; %more = icmp ult i32 %next, %n; br i1 %more, label %loop, label %exit
            exit:; ret void; }}"
        )
    };
    is_proved(&hoisted("br label %loop"));
    is_not_proved(&hoisted("%some = icmp ne i32 %n, 0; br i1 %some, label %loop, label %exit"));
}

#[test]
fn a_store_that_other_threads_could_see_may_not_be_added() {
    let text = |object: &str| {
        format!(
            "define i32 @f(i1 %c) {{; entry:; %slot = alloca i32; store i32 0, ptr %slot; %old = load i32, ptr {object}
            «|%new = select i1 %c, i32 1, i32 %old; store i32 %new, ptr {object}»; br i1 %c, label %set, label %end
            set:; store i32 1, ptr {object}; br label %end
            end:; %r = load i32, ptr {object}; ret i32 %r; }}"
        )
    };
    is_proved(&text("%slot"));
    is_not_proved(&text("@g"));
}

#[test]
fn a_callee_reaches_only_what_has_escaped() {
    let text = |shown: &str| {
        format!(
            "define i32 @f(ptr %p) {{; %a = alloca i32; call void @anything(ptr {shown}); store i32 1, ptr %a
            call void @anything(ptr %p); %r = «load i32, ptr %a|add i32 1, 0»; ret i32 %r; }}"
        )
    };
    is_proved(&text("captures(none) %a"));
    is_not_proved(&text("%a"));
}

#[test]
fn a_call_that_only_reads_gives_the_same_while_it_sees_the_same() {
    let text = |written: &str| {
        format!(
            "define i32 @f(ptr noalias %p, ptr %q) {{; %a = call i32 @peek(ptr %p); store i32 1, ptr {written}
            «%b = call i32 @peek(ptr %p)|»; ret i32 «%b|%a»; }}"
        )
    };
    is_proved(&text("%q"));
    is_not_proved(&text("%p"));
}

#[test]
fn a_deleted_loop_must_end() {
    let text = |step: u32| {
        format!(
            "define void @f(i32 noundef %n) {{; entry:; br label «%loop|%exit»
            loop:; %i = phi i32 «[0, %entry], |»[%next, %loop]; %next = add i32 %i, {step}
              %more = icmp ne i32 %next, %n; br i1 %more, label %loop, label %exit
            exit:; ret void; }}"
        )
    };
    is_proved(&text(1));
    is_not_proved(&text(2));
}

#[test]
fn new_attributes_are_held_to() {
    holds_one_way(
        "define void @f(ptr %p) «memory(argmem: write)|» {; call void @anything(ptr %p); ret void; }",
    );
    is_proved(
        "define i32 @f(ptr «|readonly captures(none)» %p) «|nounwind willreturn» {; %r = load i32, ptr %p; ret i32 %r; }",
    );
    is_not_proved("define void @f(ptr «|captures(none)» %p, ptr %q) {; store ptr %p, ptr %q; ret void; }");
    is_not_proved(
        "define void @f(ptr «|noalias» %p) {; store i32 0, ptr %p; store i32 1, ptr @g; ret void; }",
    );
    is_not_proved(
        "define internal void @h(ptr «|readonly» %p) {; store i32 0, ptr %p; ret void; }
        define void @f(ptr %p) {; call void @h(ptr %p); ret void; }",
    );
}

#[test]
fn what_the_encoding_does_not_cover_is_named() {
    let found = finding("define x86_fp80 @f(x86_fp80 %x) {; ret x86_fp80 %x; }");
    assert!(matches!(&found, Finding::Unproved { reason, .. } if reason.contains("x86_fp80")), "{found:?}");
}

#[test]
fn the_solver_finds_what_testing_does_not_and_a_run_confirms_it() {
    let example = is_wrong(
        "define i1 @f(i32 %x, i32 %y) {; %a = mul i32 %x, 2654435761; %b = xor i32 %a, %y; %c = lshr i32 %b, 3
        %d = add i32 %c, %x; %one = icmp eq i32 %d, 123456789; %two = icmp eq i32 %a, 987654321
        %r = and i1 %one, «%two|false»; ret i1 %r; }",
        "returns",
    );
    assert_eq!(example.input.args.len(), 2);
    is_wrong(
        "define «|nonnull» ptr @f(ptr nonnull %p) {; %r = getelementptr i8, ptr %p, i64 -8; ret ptr %r; }",
        "poison",
    );
}

#[test]
fn an_original_that_is_always_undefined_is_refined_by_anything() {
    let found = verdict("define i32 @f() {; «%r = udiv i32 1, 0|»; ret i32 «%r|7»; }");
    assert!(matches!(found, Verdict::NoneFound { proof: Ok(Proof::Complete), defined: 0, .. }), "{found:?}");
}

#[test]
fn a_spent_budget_is_no_proof() {
    let modules = versions("define i8 @f(i8 %x, i8 %y) {; %r = «udiv|urem» i8 %x, %y; ret i8 0; }");
    let found = checker(&modules, Options { budget: 10, ..Options::default() }).prove();
    assert!(matches!(&found, Finding::Unproved { reason, .. } if reason.contains("budget")), "{found:?}");
}

#[test]
fn an_allocation_that_may_fail_excuses_nothing() {
    is_not_proved(
        "declare ptr @malloc(i64)
        define i8 @f() {; %p = call ptr @malloc(i64 1); store i8 0, ptr %p; ret i8 «1|2»; }",
    );
}

#[test]
fn a_callee_may_free_a_block_of_a_nofree_caller() {
    holds_one_way(
        "declare ptr @malloc(i64); declare void @keep(ptr)
        define void @f() nofree nosync {; %p = call ptr @malloc(i64 1); call void @keep(ptr %p) «nofree|»; ret void; }",
    );
}

#[test]
fn a_copy_is_as_long_as_the_call_says() {
    is_not_proved(
        "declare void @take(ptr byval(i32))
        define void @f(ptr %p) {; call void @take(ptr byval(«i32|i16») %p); ret void; }",
    );
}

#[test]
fn a_call_may_not_promise_more_of_a_copy() {
    holds_one_way(
        "declare void @take(ptr byval(i32))
        define void @f(ptr %p) {; call void @take(ptr «readonly|» byval(i32) %p); ret void; }",
    );
}

#[test]
fn a_byval_type_may_have_another_id_on_each_side() {
    is_proved(
        "«@a = external global [3 x [5 x [7 x i9]]]|@a = external global i8»
        define i8 @f(ptr byval([4 x i8]) %p) {; %x = load i8, ptr %p; %r = «mul i8 %x, 2|shl i8 %x, 1»; ret i8 %r; }",
    );
}

#[test]
fn the_attributes_of_a_call_count_even_if_its_meaning_is_known() {
    let frees = |call: &str| {
        format!(
            "declare ptr @malloc(i64); declare void @free(ptr)
            define void @f() {{; %p = call «|noalias» ptr @malloc(i64 1); {call}; ret void; }}"
        )
    };
    is_proved(&frees("call void @free(ptr %p) «|nounwind»"));
    holds_one_way(&frees("call void @free(ptr %p) «nofree|»"));
    holds_one_way(&frees("call void @free(ptr «readonly|» %p)"));
    holds_one_way(&frees("call void @free(ptr %p) «memory(read)|»"));
    holds_one_way(&frees("call «fastcc|» void @free(ptr %p)"));
    holds_one_way("define i8 @f(i8 %x) {; %r = call i8 @llvm.smax.i8(i8 «returned|» %x, i8 1); ret i8 %r; }");
    holds_one_way(
        "define void @f(ptr %p, ptr %q) {
        call void @llvm.memmove.p0.p0.i64(ptr «noalias|» %p, ptr %q, i64 4, i1 false); ret void; }",
    );
}

#[test]
fn a_lifetime_does_not_start_through_poison() {
    is_not_proved(
        "define void @f() {; %p = alloca i8; call void @llvm.lifetime.start.p0(ptr «|align 16» %p)
        store i8 0, ptr %p; ret void; }",
    );
}

#[test]
fn a_store_before_an_escape_excuses_none_after_it() {
    holds_one_way(
        "define i8 @f() {; %p = alloca i8; store i8 0, ptr %p; call void @anything(ptr %p)
        %x = load i8, ptr %p; «store i8 %x, ptr %p|»; ret i8 %x; }",
    );
}

#[test]
fn a_call_that_has_no_way_to_end_is_undefined_for_the_tester_too() {
    let found = verdict(
        "declare void @stuck() noreturn willreturn nounwind; declare void @other()
        define void @f() {; call void «@stuck|@other»(); ret void; }",
    );
    assert!(matches!(found, Verdict::NoneFound { defined: 0, .. }), "{found:?}");
}

#[test]
fn a_closed_form_that_overflows_only_after_many_iterations_is_caught() {
    is_wrong(
        "define i32 @f(i32 noundef %n) {; entry:; br label %loop
        loop:; %i = phi i32 [ 0, %entry ], [ %next, %loop ]; %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
        %more = add i32 %sum, %i; %next = add i32 %i, 1; %again = icmp ult i32 %i, %n; br i1 %again, label %loop, label %done
        done:; %less = sub i32 %n, 1; %twice = mul i32 %n, %less; %closed = lshr i32 %twice, 1
        ret i32 «%sum|%closed»; }",
        "returns",
    );
}

#[test]
fn a_returned_vector_may_have_other_lanes_than_the_result() {
    is_proved(
        "define <2 x i8> @f(<1 x i16> returned %x) {; %y = «add|or» <1 x i16> %x, zeroinitializer
        %r = bitcast <1 x i16> %y to <2 x i8>; ret <2 x i8> %r; }",
    );
}

#[test]
fn invariant_memory_may_not_change_even_for_a_moment() {
    let function = |stored: &str| {
        format!(
            "define void @f(ptr %p, i32 noundef %x) {{; %old = load i32, ptr %p, !invariant.load !{{}}
            store i32 {stored}, ptr @g; store i32 %old, ptr @g; %y = «add|or» i32 %x, 0; ret void; }}"
        )
    };
    is_proved(&function("%x"));
    is_not_proved(&function("«%old|%x»"));
}
