//! Captures, what calls may do to memory, and when library knowledge applies.

use passlens_analysis::memory::{Iteration, Moment, NotLibrary};
use passlens_ir::attributes::Captured;

use crate::{ask, named, variant};

#[test]
fn what_leaks() {
    for (usage, address, provenance) in [
        ("%v = load i8, ptr %s", None, None),
        ("%v = load volatile i8, ptr %s", Some("Volatile"), Some("Volatile")),
        ("%g = getelementptr i8, ptr %s, i64 1 \n store ptr %g, ptr %p", Some("Stored"), Some("Stored")),
        ("%v = icmp eq ptr %s, %p", Some("Compared"), None),
        ("%v = ptrtoint ptr %s to i64", Some("Converted"), Some("Converted")),
        ("call void %p(ptr captures(none) %s)", None, None),
        ("call void %p(ptr captures(address) %s)", Some("Passed"), None),
        ("call void %p(ptr %s) nounwind memory(read)", Some("Passed"), None),
        ("call void %p(ptr %s) memory(read)", Some("Passed"), Some("Passed")),
        ("%v = call ptr %p(ptr %s) nounwind memory(read)", Some("Passed"), Some("Passed")),
        ("store i8 0, ptr %s \n".repeat(3000).as_str(), Some("OutOfBudget"), Some("OutOfBudget")),
    ] {
        let text = format!("define void @f(ptr %p) {{ %s = alloca i8 \n {usage} \n ret void }}");
        let leak = |part| {
            ask(&text, |facts| {
                facts.capture(named(facts, "s").into(), part, Moment::Ever).map(|c| variant(c.how))
            })
        };
        assert_eq!(leak(Captured::ADDRESS).as_deref(), address, "{usage}");
        assert_eq!(leak(Captured::PROVENANCE).as_deref(), provenance, "{usage}");
    }
}

#[test]
fn when_it_leaks() {
    let text = "define void @f(ptr %p, i1 %c) {
        entry: %s = alloca i8 \n %before = freeze i1 %c \n br i1 %c, label %loop, label %aside
        loop: %above = freeze i1 %c \n store ptr %s, ptr %p \n br i1 %c, label %loop, label %exit
        aside: %sibling = freeze i1 %c \n br label %exit
        exit: %after = freeze i1 %c \n ret void }";
    let escaped = ["before", "above", "sibling", "after"].map(|name| {
        ask(text, |facts| {
            let moment = Moment::Before(named(facts, name));
            facts.capture(named(facts, "s").into(), Captured::PROVENANCE, moment).is_some()
        })
    });
    assert_eq!(escaped, [false, true, false, true]);
}

#[test]
fn what_calls_do() {
    for (call, pointer, expected) in [
        ("call i8 %f()", "%p", "REF | MOD Reaches"),
        ("call i8 %f()", "%s", "0x0 NotEscaped"),
        ("call i8 %f()", "@constant", "REF Reaches"),
        ("call i8 %f(ptr %s)", "%s", "REF | MOD Argument"),
        ("call i8 %f(ptr readonly %s)", "%s", "REF Argument"),
        ("call i8 %f(ptr %s) memory(argmem: write)", "%p", "0x0 Argument"),
        ("call i8 %f() memory(inaccessiblemem: write)", "%p", "REF | MOD Synchronizes"),
        ("call i8 %f() nosync memory(inaccessiblemem: write)", "%p", "0x0 Attributes"),
        ("call i8 %f() nosync memory(errnomem: write)", "%p", "MOD Reaches"),
        ("call i8 %f() returns_twice", "%heap", "REF | MOD ReturnsTwice"),
        ("atomicrmw add ptr %s, i8 1 monotonic", "%p", "0x0 Address"),
        ("atomicrmw add ptr %s, i8 1 acquire", "%p", "REF | MOD Synchronizes"),
    ] {
        let text = format!(
            "@constant = constant i32 0
             define void @test(ptr %f, ptr %p) {{ %s = alloca i32 \n %heap = call noalias ptr %f()
             %actor = {call} \n %v = load i32, ptr {pointer} \n ret void }}"
        );
        let effect = ask(&text, |facts| {
            facts.mod_ref(named(facts, "actor"), facts.location(named(facts, "v")).unwrap(), Iteration::Same)
        });
        let found =
            format!("{:?} {}", effect.access, variant(effect.rule)).replace("ModRef(", "").replace(')', "");
        assert_eq!(found, expected, "{call} on {pointer}");
    }
}

#[test]
fn library_knowledge_is_asked_per_call() {
    let declared = "declare i64 @pthread_self()";
    let on_windows = &format!("target triple = \"x86_64-pc-windows-msvc\" \n {declared}");
    for (prelude, caller, call, expected) in [
        (declared, "", "", Ok("pthread_self")),
        (declared, "", "nobuiltin", Err(NotLibrary::NoBuiltinCall)),
        ("declare i64 @pthread_self() nobuiltin", "", "builtin", Ok("pthread_self")),
        (declared, "\"no-builtins\"", "", Err(NotLibrary::NoBuiltinCaller)),
        (declared, "\"no-builtin-pthread_self\"", "", Err(NotLibrary::NoBuiltinCaller)),
        (declared, "\"no-builtin-malloc\"", "", Ok("pthread_self")),
        (on_windows, "", "", Err(NotLibrary::NotOnTarget)),
        ("define i64 @pthread_self() { ret i64 0 }", "", "", Err(NotLibrary::Defined)),
        ("declare extern_weak i64 @pthread_self()", "", "", Err(NotLibrary::WrongPrototype)),
    ] {
        let text = format!(
            "{prelude} \n define i64 @f() {caller} {{ %id = call i64 @pthread_self() {call} \n ret i64 %id }}"
        );
        let found =
            ask(&text, |facts| facts.library_function(named(facts, "id")).map(|function| function.name));
        assert_eq!(found, expected, "{text}");
    }
}
