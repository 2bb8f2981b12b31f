//! What the checker reports, and what it must not.

use passlens_check::{Checker, Counterexample, Finding, Options, Proof, Verdict};

use crate::parse;

const PRELUDE: &str = "
@g = global i32 0
declare void @anything(ptr)
declare void @use(i32) nounwind willreturn nosync nofree memory(inaccessiblemem: readwrite)
declare void @may_throw() willreturn nosync memory(inaccessiblemem: readwrite)
declare void @may_stop() nounwind memory(none)
declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @total(i32) nounwind willreturn memory(none) speculatable
declare i32 @peek() nounwind willreturn memory(read)
declare void @fill(ptr captures(none)) nounwind willreturn memory(argmem: write)
declare ptr @malloc(i64)
!0 = !{!\"root\"}
!1 = !{!\"int\", !0, i64 0}
!2 = !{!\"float\", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
";

/// The tester's verdict, which the prover must not contradict. Both bodies compute `%r`. Semicolons separate their lines.
fn check(params: &str, before: &str, after: &str) -> Verdict {
    let module = |body: &str| {
        parse(&format!("{PRELUDE}define i32 @f({params}) {{\n{}\nret i32 %r\n}}", body.replace(';', "\n")))
    };
    let (before, after) = (module(before), module(after));
    let side = |module| (module, passlens_ir::Module::find_global(module, "f").unwrap());
    let checker = |budget| {
        Checker::new(side(&before), side(&after), Options { runs: 600, budget, ..Options::default() })
            .unwrap()
    };
    let tested = checker(0).check();
    if matches!(tested, Verdict::Counterexample(_)) {
        assert_ne!(checker(1_000_000).prove(), Finding::Proved(Proof::Complete));
    }
    tested
}

#[track_caller]
fn refines(params: &str, before: &str, after: &str) {
    let verdict = check(params, before, after);
    assert!(matches!(verdict, Verdict::NoneFound { defined: 1.., .. }), "{verdict:?}");
}

#[track_caller]
fn breaks(params: &str, before: &str, after: &str, difference: &str) -> Counterexample {
    match check(params, before, after) {
        Verdict::Counterexample(example) if example.difference.contains(difference) => *example,
        verdict => panic!("{verdict:?}"),
    }
}

/// The first refines to the second, and not the other way round.
#[track_caller]
fn one_way(params: &str, general: &str, special: &str, difference: &str) {
    refines(params, general, special);
    breaks(params, special, general, difference);
}

const ZERO: &str = "%r = add i32 0, 0";

#[test]
fn poison_undef_and_freeze_refine_in_one_direction() {
    one_way("i32 %x", "%r = add nsw i32 %x, 1", "%r = add i32 %x, 1", "returns poison");
    one_way("i32 %x", "%r = add i32 %x, 0", "%r = freeze i32 %x", "where before it returns");
    one_way("", "%r = and i32 undef, 6", "%r = add i32 2, 2", "partly undef");
    one_way("i32 %x", "%d = udiv i32 1, %x; %r = add i32 0, 0", ZERO, "division by zero");
}

#[test]
fn choices_of_the_original_raise_no_alarm() {
    refines("", "%r = freeze i32 poison", "%r = add i32 41, 1");
    refines("", "%r = select i1 undef, i32 1, i32 2", "%r = add i32 1, 0");
    refines("", "%n = fdiv float 0.0, 0.0; %r = bitcast float %n to i32", "%r = add i32 -1, 0");
    refines(
        "float %x",
        "%s = fadd nsz float %x, 0.0; %r = bitcast float %s to i32",
        "%r = bitcast float %x to i32",
    );
    let branch = "%c = freeze i1 poison; br i1 %c, label %a, label %b; a:; ret i32 1; b:; %r = add i32 2, 0";
    refines("", branch, "%r = add i32 1, 0");
    breaks("", branch, "%r = add i32 3, 0", "returns 3");
    refines(
        "",
        "%p = call ptr @malloc(i64 4); %n = icmp eq ptr %p, null; %r = zext i1 %n to i32",
        "%r = add i32 1, 0",
    );
}

#[test]
fn the_address_of_an_allocation_settles_nothing() {
    let address = "%a = alloca i32; %r = ptrtoint ptr %a to i32";
    assert!(matches!(check("", address, &format!("%b = alloca i64; {address}")), Verdict::Inconclusive(_)));
    refines(
        "",
        &format!("%b = alloca i64; %a = alloca i32; call void @anything(ptr %a); {ZERO}"),
        &format!("%a = alloca i32; call void @anything(ptr %a); {ZERO}"),
    );
}

#[test]
fn pointers_alias_unless_something_says_that_they_do_not() {
    let bodies = |first: &str, second: &str| {
        let (load, store) =
            (format!("%r = load i32, ptr %p{first}"), format!("store float 1.0, ptr %q{second}"));
        (format!("{store}; {load}"), format!("{load}; {store}"))
    };
    let (before, after) = bodies("", "");
    let example = breaks("ptr %p, ptr %q", &before, &after, "where before it returns 1065353216");
    assert_eq!(example.input.to_string(), "%p = &mem1\n%q = &mem1\nmem1 = i32 [0]\n");
    refines("ptr noalias %p, ptr %q", &before, &after);
    let (before, after) = bodies(", !tbaa !3", ", !tbaa !4");
    refines("ptr %p, ptr %q", &before, &after);
}

#[test]
fn pointers_may_be_short_misaligned_or_read_only() {
    let load = format!("load i32, ptr %p, align 4; {ZERO}");
    breaks("ptr nonnull noundef align 4 %p", ZERO, &load, "out of bounds");
    breaks("ptr dereferenceable(4) %p", ZERO, &load, "misaligned");
    refines("ptr dereferenceable(4) align 4 %p", ZERO, &load);
}

#[test]
fn a_store_that_other_threads_can_see_is_a_race() {
    let rewrite = |pointer| format!("%v = load i32, ptr {pointer}; store i32 %v, ptr {pointer}; {ZERO}");
    breaks("", ZERO, &rewrite("@g"), "data race");
    refines("ptr noalias writable dereferenceable(4) align 4 %p", ZERO, &rewrite("%p"));
    let own = "%p = call ptr @malloc(i64 4); store i32 0, ptr %p";
    refines("", &format!("{own}; {ZERO}"), &format!("{own}; {}", rewrite("%p")));
    let published = format!("{own}; call void @anything(ptr %p); load i32, ptr %p");
    breaks("", &format!("{published}; {ZERO}"), &format!("{published}; {}", rewrite("%p")), "data race");
}

#[test]
fn external_calls_write_free_throw_and_stop() {
    let swapped = |params, first: &str, second: &str, difference| {
        breaks(params, &format!("{first}; {second}"), &format!("{second}; {first}"), difference).circumstances
    };
    assert_eq!(
        swapped("", "call void @anything(ptr null)", "%r = load i32, ptr @g", "where before"),
        ["the call to @anything writes to @g"]
    );
    swapped("ptr %p", &format!("load i32, ptr %p; {ZERO}"), "call void @anything(ptr %p)", "use after free");
    swapped(
        "",
        &format!("store i32 1, ptr @g; {ZERO}"),
        "call void @may_throw()",
        "when the exception leaves it, @g holds",
    );
    swapped("i32 %d", "call void @may_stop()", "%r = udiv i32 1, %d", "division by zero");
    swapped("", "store i32 1, ptr @g", "%r = call i32 @peek()", "which can read it, @g holds");
    swapped("", "call void @use(i32 1)", &format!("call void @use(i32 2); {ZERO}"), "is 2 instead of 1");
    swapped("ptr %p", "load atomic i32, ptr %p acquire, align 4", "%r = load i32, ptr @g", "where before");
}

#[test]
fn a_confined_call_is_judged_by_its_effects() {
    refines("i32 %x", "%a = call i32 @pure(i32 %x); %b = call i32 @pure(i32 %x); %r = sub i32 %a, %b", ZERO);
    let fill = format!("call void @fill(ptr %p); {ZERO}");
    refines("ptr %p", &format!("call void @fill(ptr %p); {fill}"), &fill);
    breaks("ptr %p", &fill, ZERO, "when it returns");
    one_way("", &format!("call i32 @pure(i32 1); {ZERO}"), ZERO, "without speculatable");
    refines("", ZERO, &format!("call i32 @total(i32 1); {ZERO}"));
}

#[test]
fn volatile_accesses_stay() {
    breaks("", &format!("load volatile i32, ptr @g; {ZERO}"), ZERO, "the volatile load no longer happens");
}

#[test]
fn a_spent_budget_is_no_counterexample() {
    let long = "br label %l; l:; %i = phi i64 [0, %0], [%n, %l]; %n = add i64 %i, 1; %c = icmp eq i64 %n, 0; br i1 %c, label %e, label %l; e:; %r = add i32 1, 0";
    for (before, after) in [(long, ZERO), (ZERO, long)] {
        assert!(
            matches!(check("", before, after), Verdict::Inconclusive(reason) if reason.contains("steps is spent"))
        );
    }
    breaks("", ZERO, &format!("br label %l; l:; br label %l; e:; {ZERO}"), "loops for ever");
}

#[test]
fn an_original_that_is_never_defined_is_inconclusive() {
    assert!(
        matches!(check("", "%r = udiv i32 1, 0", ZERO), Verdict::Inconclusive(reason) if reason.contains("division by zero"))
    );
}

#[test]
fn one_callee_may_be_confined_at_some_calls_only() {
    let body = "call void @anything(ptr @g) memory(read); call void @anything(ptr @g); %r = load i32, ptr @g";
    refines("", body, body);
}
