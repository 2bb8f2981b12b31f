//! Constants, allocations, callbacks and state that lasts from call to call.

use crate::{is_inconclusive, is_right, is_wrong};

const EXTERNAL: &str = "declare void @e(ptr); declare ptr @malloc(i64);";

#[test]
fn constants_are_compared_by_their_contents() {
    let passing = |globals| {
        format!("{EXTERNAL} {globals}; define void @f() {{; call void @e(ptr @«a|b»); ret void; }}")
    };
    is_right(&passing("@«a|b» = private constant [2 x i8] c\"hi\""));
    is_wrong(&passing("@«a|b» = private constant [2 x i8] c\"h«i|o»\""), "holds 111 instead of 105");
    is_wrong(&passing("@s = private constant i8 «1|2»; @«a|b» = private constant ptr @s"), "@s holds 2");
    is_wrong("@k = constant i32 «3|4»; define void @f() {; ret void; }", "@k holds 4 instead of 3");
}

#[test]
fn equal_constants_may_be_merged() {
    is_right(&format!(
        "{EXTERNAL} @a = private unnamed_addr constant i8 1; «@b = private unnamed_addr constant i8 1|»
        define void @f() {{; call void @e(ptr @a); call void @e(ptr @«b|a»); ret void; }}"
    ));
}

#[test]
fn an_allocation_that_escapes_must_be_as_long() {
    let returning =
        |size| format!("{EXTERNAL} define ptr @f() {{; %p = call ptr @malloc(i64 {size}); ret ptr %p; }}");
    is_wrong(&returning("«16|8»"), "has 8 bytes instead of 16");
    is_right(&returning("«8|16»"));
    let passing = format!(
        "{EXTERNAL} define void @f() {{; %p = alloca [«8|4» x i32]; call void @e(ptr %p); ret void; }}"
    );
    is_wrong(&passing, "has 16 bytes instead of 32");
}

#[test]
fn a_callback_is_called() {
    let registering = |callback| {
        format!(
            "{EXTERNAL} define void @f() {{; call void @e(ptr @«a|b»); ret void; }}; define internal i32 @«a|b»(ptr %p) {{; %v = load i32, ptr %p; %r = {callback}; ret i32 %r; }}"
        )
    };
    is_right(&registering("«mul i32 %v, 2|shl i32 %v, 1»"));
    let example = is_wrong(&registering("add i32 %v, «1|2»"), "where before it returns");
    assert!(example.circumstances[0].starts_with("the outside calls back @a("), "{example:?}");
}

#[test]
fn a_static_variable_is_judged_by_later_calls() {
    let counter = "«@n = internal global i32 0|»; define i32 @f() {
        «%old = load i32, ptr @n; %new = add i32 %old, 1; store i32 %new, ptr @n; ret i32 %new|ret i32 1»; }";
    assert_eq!(is_wrong(counter, "where before it returns 2").input.to_string(), "earlier = @f []\n");
    let flag = |value| {
        format!(
        "@flag = internal global «i32 0|i1 false»; define void @set() {{; store «i32 7|i1 true», ptr @flag; ret void; }}
        define i32 @f() {{; «%r = load i32, ptr @flag|%b = load i1, ptr @flag; %r = select i1 %b, i32 {value}, i32 0»; ret i32 %r; }}"
    )
    };
    is_right(&flag(7));
    assert_eq!(is_wrong(&flag(8), "returns 8").input.to_string(), "earlier = @set []\n");
}

#[test]
fn a_constructor_may_be_run_by_the_optimizer() {
    let constructed = |value| {
        format!(
        "«@llvm.global_ctors = appending global [1 x {{i32, ptr, ptr}}] [{{i32, ptr, ptr}} {{i32 1, ptr @init, ptr null}}]
        define internal void @init() {{; store i32 5, ptr @g; ret void; }}|»
        @g = internal global i32 «0|{value}»; define i32 @f() {{; %r = load i32, ptr @g; ret i32 %r; }}"
    )
    };
    is_right(&constructed(5));
    is_wrong(&constructed(0), "where before it returns 5");
}

#[test]
fn a_definition_that_is_available_elsewhere_may_be_dropped() {
    let text = "«define available_externally void @g() {; ret void; }|declare void @g()»
        define void @f() {; call void @g(); ret void; }";
    is_inconclusive(text, "available_externally");
}

#[test]
fn sprintf_may_not_overlap_its_string() {
    is_right(
        "@format = private constant [3 x i8] c\"%s\\00\"; declare i32 @sprintf(ptr, ptr, ...)
        declare ptr @strcpy(ptr noalias, ptr noalias)
        define void @f(ptr %d, ptr %s) {
          «call i32 (ptr, ptr, ...) @sprintf(ptr %d, ptr @format, ptr %s)|call ptr @strcpy(ptr %d, ptr %s)»; ret void; }",
    );
}

#[test]
fn an_optimizer_knows_the_standard_functions() {
    is_right(
        "declare i32 @open(ptr «|captures(none)», i32, ...); define void @f() {; call i32 (ptr, i32, ...) @open(ptr @s, i32 0); ret void; }; @s = constant i8 0",
    );
    let own = "define internal i32 @abs(i32 %x) {; ret i32 7; }; define i32 @f() {; %r = «call i32 @abs(i32 1)|add i32 1, 0»; ret i32 %r; }";
    is_inconclusive(own, "defines a standard function");
}

#[test]
fn a_large_variable_is_aligned_to_16_bytes() {
    is_right(
        "@g = global [40 x i8] zeroinitializer; define void @f() {; store i8 1, ptr @g, align «1|16»; ret void; }",
    );
}
