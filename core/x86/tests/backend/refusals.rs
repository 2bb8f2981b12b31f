//! What is left out gets an error that names the function and the construct.

use passlens_x86::listing;

fn refusal(ir: &str) -> String {
    passlens_x86::compile(&crate::parse(ir), Default::default()).unwrap_err().to_string()
}

#[test]
fn constructs_in_functions() {
    let declarations =
        "declare void @g()\ndeclare i32 @personality(...)\ndeclare i64 @llvm.readsteadycounter()";
    for (body, construct) in [
        ("%x = load bfloat, ptr %p", "`bfloat`"),
        ("%x = load <vscale x 4 x i32>, ptr %p", "scalable"),
        ("%x = load <2000 x i8>, ptr %p", "lanes"),
        ("%x = load i5000, ptr %p", "`i5000`"),
        ("%x = load atomic i256, ptr %p seq_cst, align 32", "`i256`"),
        ("switch i256 0, label %next []\nnext:", "`i256`"),
        ("call void %p(<4 x i1> zeroinitializer)", "<4 x i1>"),
        ("%x = load [100000 x i8], ptr %p", "array value"),
        ("%x = load atomic i64, ptr %p seq_cst, align 1", "not aligned"),
        ("%x = addrspacecast ptr %p to ptr addrspace(256)", "addrspace(256)"),
        ("%x = alloca [4000000000 x i8]", "stack frame"),
        ("%x = call double asm \"fld1\", \"={st}\"()", "constraint `{st}`"),
        ("call void asm \"nop$(l\", \"\"()", "never closed"),
        ("call void asm \"jmp ${0:l}\", \"r\"(ptr %p)", "`${0:l}`"),
        ("call win64cc void @g()", "calling convention `win64cc`"),
        ("call void @g() [\"deopt\"()]", "\"deopt\""),
        ("%x = call i64 @llvm.readsteadycounter()", "`llvm.readsteadycounter`"),
        (
            "invoke void @g() to label %ok unwind label %pad\npad:\n%e = cleanuppad within none []\ncleanupret from %e unwind to caller\nok:",
            "`cleanuppad`",
        ),
    ] {
        let message = refusal(&format!(
            "{declarations}\ndefine void @f(ptr %p) personality ptr @personality {{\n{body}\nret void\n}}"
        ));
        assert!(message.starts_with("in @f: ") && message.contains(construct), "{message}");
    }
}

#[test]
fn each_refused_function_is_named_and_the_others_are_listed() {
    let ir = "define void @f(bfloat %x) { ret void }\ndefine void @fine() { ret void }
        define void @g(<8 x i32> %x) \"target-features\"=\"+avx\" { ret void }";
    let message = refusal(ir);
    let lines: Vec<_> = message.lines().collect();
    assert!(matches!(lines[..], [f, g] if f.starts_with("in @f: ") && g.starts_with("in @g: ")), "{message}");
    assert!(lines[0].contains("`bfloat`") && lines[1].contains("AVX"), "{message}");
    let module = crate::parse(ir);
    let list = |func| listing::list(&module, func, Default::default(), listing::Stage::Allocated).is_ok();
    assert_eq!(module.functions().map(|func| list(func)).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn other_targets_and_module_assembly() {
    for triple in [
        "aarch64-unknown-linux-gnu",
        "i686-pc-linux-gnu",
        "x86_64-pc-windows-msvc",
        "x86_64-apple-macosx14.0.0",
    ] {
        assert!(refusal(&format!("target triple = \"{triple}\"")).contains(triple));
    }
    assert!(refusal("target datalayout = \"e-p:32:32\"").contains("another target"));
    assert!(refusal("module asm \"nop\"").contains("inline assembly"));
}

#[test]
fn an_initializer_that_no_relocation_expresses() {
    assert!(refusal("@a = global i8 0\n@b = global i32 ptrtoint (ptr @a to i32)").starts_with("in @b: "));
}

#[test]
fn attributes_that_ask_for_other_code() {
    for attribute in [
        "\"stackrealign\"",
        "\"no_caller_saved_registers\"",
        "\"split-stack\"",
        "\"probe-stack\"=\"mine\"",
        "safestack",
        "noimplicitfloat",
    ] {
        let message = refusal(&format!("define void @f() {attribute} {{ ret void }}"));
        assert!(message.contains(&format!("`{attribute}`")), "{message}");
    }
    for (ir, construct) in [
        ("define void @f() alignstack(32) { ret void }", "alignstack"),
        ("define void @f() \"target-features\"=\"+cx8,-sse2\" { ret void }", "`-sse2`"),
        ("define coldcc void @f() { ret void }", "coldcc"),
        (
            "declare void @g() \"no_callee_saved_registers\" define void @f() { call void @g() ret void }",
            "no_callee",
        ),
        ("@g = global i8 0 \"bss-section\"=\"mine\"", "bss-section"),
        (
            "!llvm.module.flags = !{!0} !0 = !{i32 8, !\"cf-protection-branch\", i32 1}",
            "cf-protection-branch",
        ),
        ("@a = global i8 0, section \"s\" @b = thread_local global i8 0, section \"s\"", "thread-local"),
    ] {
        assert!(refusal(ir).contains(construct), "{ir}");
    }
    let switched_off = crate::parse("define void @f() \"use-soft-float\"=\"false\" { ret void }");
    assert!(passlens_x86::compile(&switched_off, Default::default()).is_ok());
}
