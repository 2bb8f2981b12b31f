//! What people really paste.

use expect_test::{Expect, expect};
use passlens_ir::repair::{RunLine, repair, run_line};

use crate::{MODULES, error, parsed, reprinted};

const CLEAN: &str =
    "target triple = \"x86_64\"\n\ndefine i32 @f(i32 %n) {\n  %m = add i32 %n, -1\n  ret i32 %m\n}\n";

fn check(pasted: &str, expected: Expect) {
    let repaired = repair(pasted.as_bytes(), 0);
    parsed(&repaired.text);
    let repairs = repaired.repairs.iter().map(|repair| format!("repair: {repair}\n"));
    let warnings = repaired.warnings.iter().map(|warning| format!("warning: {warning}\n"));
    expected
        .assert_eq(&(repairs.chain(warnings).collect::<String>() + str::from_utf8(&repaired.text).unwrap()));
}

fn prefixed(prefix: &str) -> String {
    CLEAN.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

#[test]
fn valid_ir_is_left_alone() {
    for module in MODULES {
        let repaired = repair(module.as_bytes(), 0);
        assert_eq!((repaired.text, repaired.repairs, repaired.warnings), (module.into(), vec![], vec![]));
    }
}

#[test]
fn wrappings_come_off() {
    let hunk = prefixed(" ").replace("   ret", "-  %old = add i32 0, 0\n+  ret");
    let headers = "Fix it\ndiff --git a/x.cpp b/x.cpp\n--- a/x.cpp\n+++ b/x.cpp\n@@ -1 +1 @@\n+int x;\n\
                   diff --git a/t.ll b/t.ll\nindex 1..2\n--- a/t.ll\n+++ b/t.ll\n@@ -1,6 +1,6 @@\n";
    for (pasted, repairs) in [
        (prefixed("+"), 1),
        (prefixed("> "), 1),
        (format!("{headers}{hunk}"), 1),
        (format!("It fails on:\n```c\nint f(int);\n```\nwhich is\n```llvm\n{CLEAN}```\nAny idea?"), 1),
        (format!("\u{feff}```diff\n{}```", prefixed("+")).replace('\n', "\r\n"), 2),
        (
            CLEAN
                .replace(' ', "\u{a0}")
                .replace('-', "\u{2212}")
                .replacen('"', "\u{201c}", 1)
                .replace('"', "\u{201d}"),
            1,
        ),
        (CLEAN.replace("ret", "\x1b[1;32mret\x1b[0m"), 1),
    ] {
        let repaired = repair(pasted.as_bytes(), 0);
        assert_eq!(reprinted(&repaired.text), reprinted(CLEAN), "{pasted}");
        assert_eq!(
            (repaired.repairs.len(), repaired.warnings.len(), repaired.choices.len()),
            (repairs, 0, 0),
            "{pasted}"
        );
    }
}

#[test]
fn a_string_keeps_its_non_breaking_space() {
    let repaired = repair("@s\u{a0}= constant [2 x i8] c\"\u{a0}\"".as_bytes(), 0);
    assert_eq!(reprinted(repaired.text).trim(), r#"@s = constant [2 x i8] c"\C2\A0""#);
}

#[test]
fn a_lone_function_gets_its_declarations() {
    check(
        r#"; Function Attrs: nounwind memory(read)
define i32 @f(%struct.S* %s, i64 %i) #0 comdat personality ptr @personality !dbg !4 {
  %a = load i32, ptr @count, !tbaa !5, !noundef !9, !range !7
  %slot = getelementptr [8 x i16], ptr addrspace(3) @table, i64 0, i64 %i
  %r = call fastcc i32 (ptr, ...) @"log it"(ptr @.str, i32 %a) #1, !dbg !8
  call void @llvm.assume(i1 true)
  ret i32 %r
}
!5 = !{!6, !6, i64 0}
"#,
        expect![[r#"
            repair: Removed the references to metadata that is not defined.
            repair: Restored `#0` from the `; Function Attrs:` comments.
            repair: Removed the attribute groups that are not defined: `#1`.
            repair: Defined the missing comdats: `$f`.
            repair: Declared the missing types as opaque: `%struct.S`.
            repair: Declared `@"log it"` and `@personality`, with types that follow from the uses.
            repair: Declared `@.str`, `@count` and `@table`, with types that follow from the uses.
            warning: The TBAA metadata is lost, so accesses of different types may now alias. That can keep a load or a store from being moved or removed.
            warning: Without `!range`, passes know less and may do less.
            warning: Attributes such as `nounwind`, `willreturn` and `memory(...)` are lost with their groups. A call without them may throw or write any memory, which can block a pass.
            warning: Nothing is known of these functions, so a call may throw or write any memory: `@"log it"` and `@personality`.
            warning: These variables may have been constant or local to the module, which would let passes do more: `@.str`, `@count` and `@table`.
            warning: There is no data layout, so LLVM's default applies: 64-bit pointers, and `i64` aligned to 4 bytes. Offsets in structs may differ from those on your target.
            ; Function Attrs: nounwind memory(read)
            define i32 @f(%struct.S* %s, i64 %i) #0 comdat personality ptr @personality {
              %a = load i32, ptr @count, !noundef !{}
              %slot = getelementptr [8 x i16], ptr addrspace(3) @table, i64 0, i64 %i
              %r = call fastcc i32 (ptr, ...) @"log it"(ptr @.str, i32 %a)
              call void @llvm.assume(i1 true)
              ret i32 %r
            }

            attributes #0 = { nounwind memory(read) }

            $f = comdat any

            %struct.S = type opaque

            declare fastcc i32 @"log it"(ptr, ...)
            declare i32 @personality(...)

            @.str = external global [0 x i8]
            @count = external global i32
            @table = external addrspace(3) global [8 x i16]
        "#]],
    );
}

#[test]
fn an_undeclared_variable_covers_its_accesses_and_no_more() {
    for (body, declared) in [
        ("%a = load i8, ptr @g\nstore double 1.0, ptr @g", "double"),
        ("%a = load i32, ptr @g\nstore i32 1, ptr getelementptr (i8, ptr @g, i64 8)", "[12 x i8], align 4"),
        (
            "%a = load i32, ptr @g\n%p = getelementptr i32, ptr @g, i32 %a\nstore i32 1, ptr %p",
            "[0 x i8], align 4",
        ),
        ("%a = load i8, ptr @g\ncall void @llvm.memset.p0.i64(ptr @g, i8 0, i64 40, i1 false)", "[40 x i8]"),
        ("%a = atomicrmw add ptr @g, i16 1 seq_cst", "i16"),
    ] {
        let repaired = repair(format!("define void @f() {{\n{body}\nret void\n}}").as_bytes(), 0);
        let text = reprinted(repaired.text);
        assert!(text.contains(&format!("@g = external global {declared}\n")), "{text}");
    }
}

#[test]
fn compiler_explorer_output_is_read() {
    check(
        r#"@vtable for Shape = constant [2 x ptr] [ptr @typeinfo for Shape, ptr @Shape::area() const]
@count(int)::calls = internal global i32 0
define dso_local noundef i32 @square(int)(i32 noundef %n) #0 !dbg !10 {
  call void @llvm.dbg.value(metadata i32 %n, metadata !82, metadata !DIExpression()), !dbg !83
    #dbg_value(i32 %n, !82, !DIExpression(), !83)
  %size = call i64 @std::vector<int, std::allocator<int> >::size() const(ptr @count(int)::calls)
  %less = call i1 @operator<(Pair, Pair)(i64 %size, i64 ptrtoint (ptr @square(int) to i64))
  %max = call float @float (anonymous namespace)::max<float>(float)(float 1.0)
  call void @example::main::h01ab(ptr @plain)
  ret i32 %n
}
define void @cut(char*)(ptr %p) {
  %a = load i8, ptr %p
[truncated; too many lines]
"#,
        expect![[r#"
            repair: Removed the last line, which says that the output was truncated.
            repair: Put quotes around demangled names.
            repair: Removed the references to metadata that is not defined.
            repair: Removed the attribute groups that are not defined: `#0`.
            repair: Declared `@"example::main::h01ab"`, `@"float (anonymous namespace)::max<float>(float)"`, `@"operator<(Pair, Pair)"` and `@"std::vector<int, std::allocator<int> >::size() const"`, with types that follow from the uses.
            repair: Declared `@"Shape::area() const"`, `@plain` and `@"typeinfo for Shape"`, with types that follow from the uses.
            warning: The last function was cut off in the middle, so it is left out.
            warning: Attributes such as `nounwind`, `willreturn` and `memory(...)` are lost with their groups. A call without them may throw or write any memory, which can block a pass.
            warning: Nothing is known of these functions, so a call may throw or write any memory: `@"example::main::h01ab"`, `@"float (anonymous namespace)::max<float>(float)"`, `@"operator<(Pair, Pair)"` and `@"std::vector<int, std::allocator<int> >::size() const"`.
            warning: These variables may have been constant or local to the module, which would let passes do more: `@"Shape::area() const"`, `@plain` and `@"typeinfo for Shape"`.
            warning: There is no data layout, so LLVM's default applies: 64-bit pointers, and `i64` aligned to 4 bytes. Offsets in structs may differ from those on your target.
            @"vtable for Shape" = constant [2 x ptr] [ptr @"typeinfo for Shape", ptr @"Shape::area() const"]
            @"count(int)::calls" = internal global i32 0
            define dso_local noundef i32 @"square(int)"(i32 noundef %n) {
              %size = call i64 @"std::vector<int, std::allocator<int> >::size() const"(ptr @"count(int)::calls")
              %less = call i1 @"operator<(Pair, Pair)"(i64 %size, i64 ptrtoint (ptr @"square(int)" to i64))
              %max = call float @"float (anonymous namespace)::max<float>(float)"(float 1.0)
              call void @"example::main::h01ab"(ptr @plain)
              ret i32 %n
            }

            declare void @"example::main::h01ab"(ptr)
            declare float @"float (anonymous namespace)::max<float>(float)"(float)
            declare i1 @"operator<(Pair, Pair)"(i64, i64)
            declare i64 @"std::vector<int, std::allocator<int> >::size() const"(ptr)

            @"Shape::area() const" = external global [0 x i8]
            @plain = external global [0 x i8]
            @"typeinfo for Shape" = external global [0 x i8]
        "#]],
    );
}

#[test]
fn the_user_picks_a_dump() {
    let function = |value| format!("define i32 @f() {{\n  ret i32 {value}\n}}\n");
    let log = format!(
        "*** IR Dump After Promote Memory to Register ***\n{}\
         ; *** IR Dump After LICMPass on loop ***\n\n; Preheader:\nentry:\n  br label %loop\n\n; Loop:\nloop:\n\
         ; *** IR Dump After DCEPass on f omitted because no change ***\n\
         ; *** IR Dump After GVNPass on f ***\n{}; ModuleID = 'f.ll'\n{}",
        function(1),
        function(2),
        function(3)
    );
    for choice in 0..3 {
        let repaired = repair(log.as_bytes(), choice);
        assert_eq!(repaired.choices, ["After Promote Memory to Register", "After GVNPass on f", "Output"]);
        assert_eq!(reprinted(&repaired.text).trim(), function(choice + 1).trim());
        assert!(repaired.warnings[0].contains("-print-module-scope"));
    }
}

#[test]
fn a_run_line_gives_its_pipeline() {
    let read = |text: &str| {
        let exists = |pass: &str| ["licm", "gvn", "function-attrs", "default"].contains(&pass);
        run_line(text.as_bytes(), exists)
            .map(|RunLine { passes, lacking, .. }| (passes.join(","), lacking.join(",")))
    };
    for (text, passes, lacking) in [
        ("; RUN: opt < %s -basicaa -licm -S | FileCheck -check-prefix=A %s", "licm", ""),
        (
            "; RUN: opt -tbaa --functionattrs \\\r\n; RUN:   -indvars -mtriple=x86_64 -o - %s",
            "function-attrs",
            "indvars",
        ),
        (";; RUN: opt -passes='require<aa>,function(loop-mssa(licm,indvars),gvn)' %s", "licm,gvn", "indvars"),
        ("; RUN: llvm-as < %s\n; RUN: not opt -passes gvn %s | opt -O2\n; RUN: opt -licm", "gvn,default", ""),
    ] {
        assert_eq!(read(text), Some((passes.into(), lacking.into())), "{text}");
    }
    assert_eq!(read("; RUN: llc -O2 < %s"), None);
}

#[test]
fn other_formats_are_named() {
    let message =
        |bytes: &[u8]| passlens_ir::parse::parse_module(&repair(bytes, 0).text).err().unwrap().message;
    assert!(message(b"BC\xC0\xDE\x35\x14").contains("llvm-dis"));
    assert!(message(b"\x1F\x8B\x08\0").contains("gzip"));
    assert!(message(b"PK\x03\x04\x14\0").contains("zip archive"));
    assert!(message(b"\x89PNG\r\n\x1A\n\0\0").contains("binary data"));
    assert!(message(b"int f(int n) {\n  return n * n;\n}\n").contains("looks like C"));
    assert!(error("define void @f() {\n  return;\n}").0.starts_with("expected an instruction"));
}
