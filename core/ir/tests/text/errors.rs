//! Each kind of bad input gets a message that names the cause, at the place of the cause.

use expect_test::expect;
use passlens_ir::parse::parse_module;
use passlens_ir::verify::verify_function;

use crate::{error, parsed};

/// One line for each text: what the error points at, and its message.
fn report(texts: impl IntoIterator<Item = String>) -> String {
    let line = |text: String| {
        let (message, at) = error(&text);
        format!("{} => {message}\n", at.lines().next().unwrap_or_default())
    };
    texts.into_iter().map(line).collect()
}

fn in_function(body: &str) -> String {
    format!("define void @f(i32 %n, ptr %p, i1 %c) {{\nentry:\n{body}\nret void\n}}")
}

#[test]
fn an_error_shows_its_line() {
    let source = "\u{feff}define void @f() {\r\n\t%\"\u{e9}\" = add i32 1 2 ; two\r\n}".as_bytes();
    let error = parse_module(source).err().unwrap();
    assert_eq!((error.line, error.column), (2, 19));
    expect![[r#"
        error: expected `,`, found `2`
         --> a.ll:2:19
          |
        2 |     %"é" = add i32 1 2 ; two
          |                      ^"#]]
    .assert_eq(&error.render("a.ll", source));
}

#[test]
fn faults_at_the_top_level() {
    let texts = [
        "@a = global i8 0\n@a = global i8 1",
        "@a = global ptr @b",
        "@a = global [2 x i8] [i8 1]",
        "@a = global { i8 } { i16 1 }",
        "@a = global float 0.1",
        "@a = global i8 0, align 3",
        "@a = global i8 0, comdat",
        "@a = global ptr addrspace(1) @a",
        "@a = alias i8, ptr @b\n@b = alias i8, ptr @a",
        "@s = constant [1 x i8] c\"a",
        "@gr\u{f6}sse = global i8 0",
        "%t = type { [2 x %t] }",
        "@a = global %t zeroinitializer",
        "!0 = !{!1}",
        "target datalayout = \"e-i64:x\"",
        "declare void @f(i32 nonnull)",
        "declare internal void @f()",
        "define void @llvm.trap() {\nret void\n}",
        "define void @f() {\nret void\n\ndefine void @g() {\nret void\n}",
        "@a = global ptr blockaddress(@f, %b)\ndefine void @f() {\nret void\n}",
    ];
    expect![[r#"
        @a => `@a` is defined twice
        @b => `@b` is not defined or declared
        [i8 1] => `[2 x i8]` has 2 members, but this has 1
        i16 1 => `i16 1` has type `i16`, but `i8` is expected here
        0.1 => `0.1` is not exactly a `float`; write the nearest one in hexadecimal
        3 => an alignment must be a power of two, at most 4294967296
        comdat => the comdat `$a` is not defined
        @a => @a has type `ptr`
        @a => the alias leads back to itself
        "a => expected a string, found a string that is never closed
        ö => a character outside ASCII, even a non-breaking space, can stand only in quotes or in a comment
        %t => the type `%t` contains itself
        %t => expected a type, but no type `%t` is defined
        !1 => the metadata `!1` is not defined
        "e-i64:x" => `i64:x` is not a valid part of a data layout
        @f => `nonnull` does not suit the type `i32`
        @f => a declaration must have external or `extern_weak` linkage
        @llvm.trap => a function named `llvm.*` is an intrinsic, and cannot have a body
        define => expected `}` to close the function, found `define`
        %b => the function has no block `%b`
    "#]]
    .assert_eq(&report(texts.map(str::to_owned)));
}

#[test]
fn faults_in_a_body() {
    let bodies = [
        "%x = ad i32 %n, 1",
        "%x = add i64 %n, 1",
        "%x = add i32 %y, 1",
        "%n = add i32 1, 1",
        "%x = add exact i32 %n, 1",
        "%x = fadd i32 %n, %n",
        "%x = zext i32 %n to i8",
        "%x = store i32 %n, ptr %p",
        "%x = load i32* %p",
        "store i32 %n, i32 %n",
        "%x = load atomic i32, ptr %p release, align 4",
        "%x = load i32, ptr %p, !range !{i8 0, i8 1}",
        "%x = load i32, ptr %p, !nonnull !{}",
        "%x = call i64 %p(ptr returned %p)",
        "%x = getelementptr { i8 }, ptr %p, i32 0, i32 %n",
        "%x = extractvalue { i8 } poison, 1",
        "%x = shufflevector <2 x i8> poison, <2 x i8> poison, <1 x i32> <i32 4>",
        "call void (i32) @f()",
        "%x = call i32 @llvm.ctpop.i32(i64 1)",
        "%x = call i32 @llvm.abs.i32(i32 %n, i1 %c)",
        "call void @llvm.lifetime.start.p0(ptr %p)",
        "ret i32 %n",
        "next:",
        "br label %nowhere",
        "br label %entry",
        "br i32 %n, label %a, label %a\na:",
        "switch i32 %n, label %a [ i32 1, label %a i32 1, label %a ]\na:",
        "invoke void %p() to label %a unwind label %a\na:",
        "%x = add i32 %x, 1",
        "br i1 %c, label %a, label %b\na:\n%x = add i32 1, 1\nbr label %b\nb:\n%y = add i32 %x, 1",
        "br i1 %c, label %a, label %b\na:\nbr label %b\nb:\n%x = phi i32 [ 1, %a ]",
        "br label %a\na:\n%x = phi i32 [ 1, %entry ], [ 2, %a ]",
        "br i1 %c, label %a, label %a\na:\n%x = phi i32 [ 1, %entry ], [ 2, %entry ]",
        "br label %a\na:\n%x = add i32 1, 1\n%y = phi i32 [ 1, %entry ]",
    ];
    expect![[r#"
        ad => expected an instruction, found `ad`
        %n => `%n` has type `i32`, but `i64` is expected here
        %y => `%y` is not defined in this function
        %n => `%n` is defined twice
        exact => `exact` is not a flag of this instruction
        fadd i32 %n, %n => `fadd` needs two floating-point values of one type, but has `i32`, `i32`
        zext i32 %n to i8 => `zext` needs an integer and a wider type, but has `i32` to `i8`
        %x => this instruction has no result, so it cannot have a name
        %p => expected `,` and the address after the loaded type, found `%p`
        store i32 %n, i32 %n => the address must be a pointer
        %x = load atomic i32, ptr %p release, align 4 => this access cannot have this ordering
        %x = load i32, ptr %p, !range !{i8 0, i8 1} => `!range` needs pairs of different integers of the result's type
        %x = load i32, ptr %p, !nonnull !{} => `!nonnull`, `!align` and `!dereferenceable` are for pointers
        %x = call i64 %p(ptr returned %p) => a `returned` parameter must have the result's type
        getelementptr { i8 }, ptr %p, i32 0, i32 %n => `getelementptr` needs the `i32` constant of an existing field to index a struct, but has `ptr`, `i32`, `i32`
        extractvalue { i8 } poison, 1 => `extractvalue` needs a struct or an array, and indices within it, but has `{ i8 }`
        shufflevector <2 x i8> poison, <2 x i8> poison, <1 x i32> <i32 4> => `shufflevector` needs two vectors of one type and a constant `i32` mask that picks their elements, but has `<2 x i8>`, `<2 x i8>`, `<1 x i32>`
        call void (i32) @f() => the call has 0 arguments, but its type has 1 parameters
        @llvm.ctpop.i32 => `llvm.ctpop` cannot have the type `i32 (i64)`; its form is `int0 (int0)`
        %x = call i32 @llvm.abs.i32(i32 %n, i1 %c) => argument 2 must be a literal number
        call void @llvm.lifetime.start.p0(ptr %p) => a lifetime marker must name an `alloca`
        ret i32 %n => the returned value has type `i32`, but must have type `void`
        next: => expected a terminator such as `br` or `ret` to end the block, found `next:`
        %nowhere => the function has no block `%nowhere`
        br label %entry => no branch can lead to the entry block
        br i32 %n, label %a, label %a => the condition has type `i32`, but must have type `i1`
        switch i32 %n, label %a [ i32 1, label %a i32 1, label %a ] => the case 1 comes twice
        invoke void %p() to label %a unwind label %a => an `invoke` must unwind to a `landingpad`, `cleanuppad` or `catchswitch`
        %x = add i32 %x, 1 => %x does not dominate this use: a path gets here without defining it
        %y = add i32 %x, 1 => %x does not dominate this use: a path gets here without defining it
        %x = phi i32 [ 1, %a ] => the phi has no value for the predecessor %entry
        %x = phi i32 [ 1, %entry ], [ 2, %a ] => the phi has a value for %a, which is not a predecessor
        %x = phi i32 [ 1, %entry ], [ 2, %entry ] => the phi has two different values for %entry
        %y = phi i32 [ 1, %entry ] => only phis can come before a phi or an exception pad in its block
    "#]].assert_eq(&report(bodies.map(in_function)));
}

#[test]
fn the_verifier_finds_what_a_faulty_pass_leaves() {
    let module = parsed(in_function("%x = add i32 %n, 1\nstore i32 %x, ptr %p"));
    let func = module.functions().next().unwrap();
    let insts: Vec<_> = func.all_insts().collect();
    let without = |index: usize| {
        let mut broken = passlens_ir::Function::clone(func);
        broken.erase(insts[index]);
        verify_function(&module, &broken).map_err(|error| error.to_string())
    };
    assert_eq!(
        without(0).unwrap_err(),
        "in @f, at `store i32 %x, ptr %p, align 4`: this uses an erased instruction"
    );
    assert_eq!(without(1), Ok(()));
    assert!(without(2).unwrap_err().ends_with("the block %entry does not end in a terminator"));
}
