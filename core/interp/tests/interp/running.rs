//! The meaning of instructions, attributes and metadata.

use passlens_interp::Totals;

use crate::{run, start};

/// Each case is the type of `%r`, the instructions that compute it, and its value.
#[track_caller]
fn values(cases: &[(&str, &str, &str)]) {
    for (ty, body, expected) in cases {
        let ir = format!("define {ty} @f() {{\n{body}\nret {ty} %r\n}}\n!0 = !{{i8 0, i8 4}}");
        assert_eq!(run(&ir, ""), format!("returns {expected}"), "{body}");
    }
}

/// Each case is some instructions, with a buffer `%p` of two `i32`, and part of the cause.
#[track_caller]
fn undefined(attributes: (&str, &str), cases: &[(&str, &str)]) {
    let (on_param, on_function) = attributes;
    for (body, cause) in cases {
        let ir = format!(
            "@k = constant i32 1\n@g = global i32 1\ndeclare void @free(ptr)\n\
             define void @f(ptr {on_param} %p, ptr %same) {on_function} {{\n{body}\nret void\n}}\n!0 = !{{}}"
        );
        let ending = run(&ir, "&a; &a; a = i32 [1, 2]");
        assert!(ending.starts_with("has undefined behaviour") && ending.contains(cause), "{body}: {ending}");
    }
}

#[test]
fn integers_have_any_width_and_flags_make_poison() {
    values(&[
        ("i8", "%r = add i8 127, 1", "-128"),
        ("i8", "%r = add nsw i8 127, 1", "poison"),
        ("i8", "%r = or disjoint i8 3, 1", "poison"),
        ("i8", "%r = ashr exact i8 -3, 1", "poison"),
        ("i8", "%r = shl i8 1, 8", "poison"),
        ("i3", "%r = trunc nuw i8 9 to i3", "poison"),
        ("i1", "%r = icmp samesign ult i8 -1, 1", "poison"),
        ("i100", "%r = shl i100 3, 80", "3626777458843887524118528"),
        ("i8", "%r = select i1 true, i8 1, i8 poison", "1"),
        ("i16", "%r = call i16 @llvm.fshl.i16(i16 258, i16 -1, i16 20)", "4143"),
        ("i32", "%r = call i32 @llvm.bswap.i32(i32 1)", "16777216"),
        ("i8", "%r = call i8 @llvm.sadd.sat.i8(i8 -100, i8 -100)", "-128"),
        ("{i8, i1}", "%r = call {i8, i1} @llvm.umul.with.overflow.i8(i8 16, i8 17)", "[16, true]"),
    ]);
}

#[test]
fn undef_is_followed_bit_by_bit() {
    values(&[
        ("i8", "%r = and i8 undef, 0", "0"),
        ("i8", "%r = zext i4 undef to i8", "partly undef"),
        ("i8", "%a = alloca i8\n%v = load i8, ptr %a\n%m = or i8 %v, 15\n%r = and i8 %m, 6", "6"),
        ("i1", "%r = icmp eq i8 undef, 77", "undef"),
        ("i8", "%f = freeze i8 poison\n%r = sub i8 %f, %f", "0"),
    ]);
}

#[test]
fn floats_vectors_and_aggregates() {
    values(&[
        ("float", "%r = fdiv float 1.0, 4.0", "0.25"),
        ("double", "%r = fdiv nnan double 0.0, 0.0", "poison"),
        ("i8", "%r = fptoui double 256.0 to i8", "poison"),
        ("half", "%r = call half @llvm.minnum.f16(half 0xH7E00, half 2.0)", "2.0"),
        ("<2 x i8>", "%r = add nuw <2 x i8> <i8 1, i8 -1>, splat (i8 1)", "[2, poison]"),
        ("<2 x i8>", "%r = bitcast i16 513 to <2 x i8>", "[1, 2]"),
        ("i4", "%r = bitcast <4 x i1> <i1 1, i1 1, i1 0, i1 0> to i4", "3"),
        (
            "<2 x i8>",
            "%r = shufflevector <1 x i8> <i8 5>, <1 x i8> <i8 6>, <2 x i32> <i32 1, i32 poison>",
            "[6, poison]",
        ),
        (
            "i8",
            "%s = insertvalue {i1, [2 x i8]} zeroinitializer, i8 9, 1, 1\n%r = extractvalue {i1, [2 x i8]} %s, 1, 1",
            "9",
        ),
    ]);
}

#[test]
fn memory_holds_bytes_with_provenance() {
    values(&[
        (
            "i8",
            "%a = alloca i32\nstore i32 513, ptr %a\n%q = getelementptr i8, ptr %a, i8 1\n%r = load i8, ptr %q",
            "2",
        ),
        ("ptr", "%a = alloca i32\n%r = getelementptr inbounds i8, ptr %a, i8 5", "poison"),
        ("i8", "%a = alloca i8\nstore i8 4, ptr %a\n%r = load i8, ptr %a, !range !0", "poison"),
        (
            "i8",
            "%a = alloca i8\n%n = ptrtoint ptr %a to i64\n%q = inttoptr i64 %n to ptr\nstore i8 3, ptr %q\n%r = load i8, ptr %a",
            "3",
        ),
        ("i8", "%a = alloca i8\n%r = load i8, ptr %a\ncall void @llvm.lifetime.start.p0(ptr %a)", "poison"),
        (
            "i8",
            "%a = alloca i8\nstore i8 4, ptr %a\n%o = atomicrmw nand ptr %a, i8 6 seq_cst\n%r = load i8, ptr %a",
            "-5",
        ),
        (
            "{i8, i1}",
            "%a = alloca i8\nstore i8 4, ptr %a\n%r = cmpxchg ptr %a, i8 5, i8 6 seq_cst seq_cst",
            "[4, false]",
        ),
    ]);
}

#[test]
fn undefined_behaviour_is_named() {
    undefined(
        ("", ""),
        &[
            ("udiv i8 1, 0", "division by zero"),
            ("srem i8 -128, -1", "overflows"),
            ("br i1 undef, label %a, label %a\na:", "a branch on undef"),
            ("load i8, ptr null", "null pointer"),
            ("load i128, ptr %p", "out of bounds"),
            ("%q = getelementptr i8, ptr %p, i8 1\nload i16, ptr %q", "misaligned"),
            ("store i32 1, ptr @k", "read-only"),
            ("call void @free(ptr %p)\nload i8, ptr %p", "use after free"),
            ("call void @free(ptr %p)\ncall void @free(ptr %p)", "double free"),
            ("%a = alloca i8\ncall void @free(ptr %a)", "no allocation returned it"),
            ("%a = alloca i8\nload i8, ptr %a, !noundef !0", "marked noundef"),
            (
                "%a = alloca i8\nstore i8 0, ptr %a\ncall void @llvm.lifetime.start.p0(ptr %a)",
                "outside its lifetime",
            ),
            ("load i32, ptr %p, !invariant.load !0\nstore i32 5, ptr %p", "invariant"),
            ("call void @llvm.assume(i1 false)", "assumption"),
            ("call void @f(ptr dereferenceable(9) %p, ptr %p)", "not dereferenceable for 9 bytes"),
            (
                "%q = getelementptr i8, ptr %p, i8 1\ncall void @llvm.memcpy.p0.p0.i8(ptr %p, ptr %q, i8 2, i1 0)",
                "overlap",
            ),
        ],
    );
}

#[test]
fn a_function_is_held_to_its_attributes() {
    undefined(("readonly", ""), &[("store i8 0, ptr %p", "writes through argument 1")]);
    undefined(("noalias", ""), &[("store i8 0, ptr %p\nload i8, ptr %same", "noalias")]);
    undefined(("", "memory(argmem: readwrite)"), &[("load i8, ptr @g", "memory attribute")]);
    undefined(("", "nofree"), &[("call void @free(ptr %p)", "nofree")]);
    undefined(("", "noreturn"), &[("", "noreturn")]);
    let write_only = |store| {
        run(
            &format!("define i8 @f(ptr writeonly %p) {{\n{store}\n%r = load i8, ptr %p\nret i8 %r\n}}"),
            "i8 [1]",
        )
    };
    assert_eq!([write_only(""), write_only("store i8 2, ptr %p")], ["returns poison", "returns 2"]);
}

const SUM: &str = "
define i32 @f(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %v = load i32, ptr %p
  %more = add i32 %sum, %v
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}";

#[test]
fn a_run_is_counted_and_can_stop_at_any_step() {
    let mut machine = start(SUM, "i32 [7]; 1000").unwrap();
    machine.run_until(8);
    let values: Vec<String> = machine.values().into_iter().map(|(_, value)| value).collect();
    assert_eq!(values, ["&p.data", "1000", "1", "7", "7", "14", "1", "false"]);
    machine.finish();
    assert_eq!(machine.totals(), Totals { instructions: 5002, loads: 1000, stores: 0 });
}

#[test]
fn budgets_stop_endless_and_greedy_programs() {
    assert_eq!(run(SUM, "i32 [7]; 0"), "is stopped: the budget of 100000 steps is spent");
    assert!(
        run("define void @f() {\nalloca i8, i64 -1\nret void\n}", "").contains("bytes of memory is spent")
    );
    assert!(run("define void @f() {\ncall void @f()\nret void\n}", "").contains("is spent"));
}

#[test]
fn a_very_wide_value_costs_many_steps() {
    let hundred_additions = |ty: &str| {
        let callee =
            format!("define void @add() {{\nadd {ty} zeroinitializer, zeroinitializer\nret void\n}}");
        run(&format!("{callee}\ndefine void @f() {{\n{}ret void\n}}", "call void @add()\n".repeat(100)), "")
    };
    assert_eq!(hundred_additions("<65536 x i1>"), "is stopped: the budget of 100000 steps is spent");
    assert_eq!(hundred_additions("<16 x i8>"), hundred_additions("i8"));
}

#[test]
fn phis_cost_steps_only_in_great_numbers() {
    let steps_with = |count: usize| {
        let phis: String = (0..count).map(|n| format!("%v{n} = phi i32 [{n}, %0]\n")).collect();
        let ir = format!("define void @f() {{\nbr label %next\nnext:\n{phis}ret void\n}}");
        let mut machine = start(&ir, "").unwrap();
        machine.finish();
        machine.steps()
    };
    assert_eq!([8, 3200].map(steps_with), [2, 102]);
}

#[test]
fn values_in_registers_count_as_memory() {
    let copies = "insertvalue [60000 x i32] undef, i32 1, 0\n".repeat(5000);
    let ending = run(&format!("define void @f() {{\n{copies}ret void\n}}"), "");
    assert!(ending.ends_with("bytes of memory is spent"), "{ending}");
}

#[test]
fn a_value_of_countless_empty_structs_is_refused() {
    let doublings: String = (0..60).map(|n| format!("%t{} = type {{%t{n}, %t{n}}}\n", n + 1)).collect();
    let ir = format!(
        "%t0 = type {{}}\n{doublings}define void @f() {{\n%p = alloca i8\nload %t60, ptr %p\nret void\n}}"
    );
    assert!(run(&ir, "").contains("does not support values of type %t60"));
}

#[test]
fn what_cannot_be_run_is_named() {
    let ending = |body: &str| {
        run(
            &format!("declare void @g()\n@e = external global i8\ndefine void @f() {{\n{body}\nret void\n}}"),
            "",
        )
    };
    assert!(ending("call void @g()").contains("a call to @g, which is declared but not defined"));
    assert!(ending("load i8, ptr @e").contains("@e, which is declared but not defined"));
    assert!(ending("add <vscale x 2 x i8> zeroinitializer, zeroinitializer").contains("<vscale x 2 x i8>"));
    assert!(ending("call void asm \"nop\", \"\"()").contains("inline assembly"));
}

#[test]
fn the_call_stack_leads_to_the_fault() {
    let ir = "define i8 @g(i8 %d) {\n%q = udiv i8 1, %d\nret i8 %q\n}\ndefine i8 @f() {\n%r = call i8 @g(i8 0)\nret i8 %r\n}";
    let mut machine = start(ir, "").unwrap();
    machine.finish();
    let stack: Vec<String> = machine.backtrace().map(|site| site.describe(machine.module())).collect();
    assert_eq!(stack, ["@g: %q = udiv i8 1, %d", "@f: %r = call i8 @g(i8 0)"]);
}

#[test]
fn variable_and_copied_arguments() {
    let ir = "
define double @g(ptr byval(i32) %copy, ...) {
  %list = alloca [24 x i8], align 8
  store i32 0, ptr %copy
  call void @llvm.va_start.p0(ptr %list)
  %first = va_arg ptr %list, i32
  %second = va_arg ptr %list, double
  ret double %second
}
define {double, i32} @f(ptr %p) {
  %d = call double (ptr, ...) @g(ptr byval(i32) %p, i32 1, double 2.5)
  %v = load i32, ptr %p
  %a = insertvalue {double, i32} poison, double %d, 0
  %b = insertvalue {double, i32} %a, i32 %v, 1
  ret {double, i32} %b
}";
    assert_eq!(run(ir, "i32 [7]"), "returns [2.5, 7]");
}
