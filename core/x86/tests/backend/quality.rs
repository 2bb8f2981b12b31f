//! The code for small functions is what a reader would write. `UPDATE_EXPECT=1` refreshes it.

use expect_test::{Expect, expect};
use passlens_x86::Syntax;
use passlens_x86::listing::{Stage, list};

fn check(ir: &str, expected: Expect) {
    let module = crate::parse(ir);
    let listing = list(&module, module.functions().next().unwrap(), Syntax::Att, Stage::Allocated).unwrap();
    let lines: Vec<&str> =
        listing.lines.iter().map(|line| line.text.as_str()).filter(|text| !text.is_empty()).collect();
    let file = crate::assembly(&module, Syntax::Att);
    let mut in_file = file.lines().map(str::trim);
    assert!(lines.iter().all(|line| in_file.any(|it| it == *line)), "the listing differs from the file");
    expected.assert_eq(&(lines.join("\n").replace('\t', " ") + "\n"));
}

#[test]
fn a_loop_folds_its_load_and_fuses_its_test() {
    let ir = "define i32 @f(ptr %a, i64 %n) {
        entry: br label %loop
        loop:
          %i = phi i64 [0, %entry], [%next, %loop]
          %sum = phi i32 [0, %entry], [%more, %loop]
          %p = getelementptr i32, ptr %a, i64 %i
          %x = load i32, ptr %p
          %more = add i32 %x, %sum
          %next = add i64 %i, 1
          %again = icmp slt i64 %next, %n
          br i1 %again, label %loop, label %exit
        exit: ret i32 %more }";
    check(
        ir,
        expect![[r#"
        xorl %ecx, %ecx
        xorl %eax, %eax
        .LBB0_1:
        addl (%rdi,%rcx,4), %eax
        addq $1, %rcx
        cmpq %rsi, %rcx
        jl .LBB0_1
        ret
    "#]],
    );
}

#[test]
fn memory_is_updated_in_place_but_a_load_does_not_pass_a_store() {
    let ir = "define i32 @f(ptr %p, ptr %q, i32 %k) {
          %early = load i32, ptr %q
          %field = getelementptr { i64, i8 }, ptr %p, i64 0, i32 1
          %old = load i8, ptr %field
          %new = add i8 %old, 1
          store i8 %new, ptr %field
          %r = sub i32 %k, %early
          ret i32 %r }";
    check(
        ir,
        expect![[r#"
        movl (%rsi), %esi
        addb $1, 8(%rdi)
        movq %rdx, %rax
        subl %esi, %eax
        ret
    "#]],
    );
}

#[test]
fn division_by_a_constant_and_select_need_no_branch() {
    let ir = "define i32 @f(i32 %x, i32 %y) {
          %q = udiv i32 %x, 10
          %less = icmp slt i32 %q, %y
          %r = select i1 %less, i32 %q, i32 %y
          ret i32 %r }";
    check(
        ir,
        expect![[r#"
        movq %rsi, %r8
        movl %edi, %esi
        movl $-858993459, %edi
        imulq %rdi, %rsi
        shrq $35, %rsi
        movq %r8, %rax
        cmpl %eax, %esi
        cmovll %esi, %eax
        ret
    "#]],
    );
}

#[test]
fn a_dense_switch_is_a_table_and_failure_comes_last() {
    let ir = "declare void @abort() noreturn cold
        define i32 @f(i32 %x) {
          switch i32 %x, label %bad [i32 0, label %a i32 1, label %b i32 2, label %c i32 3, label %a]
        bad: call void @abort() unreachable
        a: ret i32 5
        b: ret i32 6
        c: ret i32 7 }";
    check(
        ir,
        expect![[r#"
        subq $8, %rsp
        cmpl $3, %edi
        ja .LBB0_5
        movl %edi, %esi
        leaq .LJTI0_0(%rip), %rdi
        movslq (%rdi,%rsi,4), %r10
        addq %rdi, %r10
        jmp *%r10
        .LBB0_2:
        movl $6, %eax
        addq $8, %rsp
        ret
        .LBB0_3:
        movl $7, %eax
        addq $8, %rsp
        ret
        .LBB0_4:
        movl $5, %eax
        addq $8, %rsp
        ret
        .LBB0_5:
        call abort@PLT
        ud2
    "#]],
    );
}

#[test]
fn objects_that_are_never_alive_together_share_a_slot() {
    let ir = "declare void @use(ptr)
        declare void @llvm.lifetime.start.p0(ptr)
        declare void @llvm.lifetime.end.p0(ptr)
        define void @f() {
          %a = alloca [100 x i8]
          %b = alloca [100 x i8]
          %c = alloca [100 x i8]
          call void @llvm.lifetime.start.p0(ptr %a)
          call void @use(ptr %a)
          call void @llvm.lifetime.end.p0(ptr %a)
          call void @llvm.lifetime.start.p0(ptr %b)
          call void @llvm.lifetime.start.p0(ptr %c)
          call void @use(ptr %b)
          call void @use(ptr %c)
          ret void }";
    check(
        ir,
        expect![[r#"
        subq $200, %rsp
        leaq (%rsp), %rdi
        call use@PLT
        leaq (%rsp), %rdi
        call use@PLT
        leaq 100(%rsp), %rdi
        call use@PLT
        addq $200, %rsp
        ret
    "#]],
    );
}
