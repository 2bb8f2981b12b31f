//! The syntax of older versions comes out as that of LLVM 22.

use expect_test::expect;

use crate::{error, reprinted};

#[test]
fn typed_pointers_and_old_attributes() {
    let old = r#"%list = type { %list*, void (%wrap)* }
%wrap = type { %list }
%word = type i16
@text = constant [2 x i8] c"a\00"
@old_alias = alias [2 x i8]* @text
@"" = global i8* getelementptr inbounds ([2 x i8], [2 x i8]* @text, i32 0, i32 0)
declare void @g(%list* nocapture byval, %word addrspace(2)* readonly) argmemonly readonly
define void @f(%list** %p, x86_mmx %m) readnone {
  %l = load %list*, %list** %p, !tbaa !0
  %b = load atomic i8, i8* bitcast ([2 x i8]* @text to i8*) singlethread acquire, align 1, !tbaa !1
  call void asm "", "=*m,r"(%list* %l, i8* null)
  ret void
}
!0 = !{!"pointer", !2}
!1 = !{!"fixed", !2, i64 1}
!2 = !{!"root"}"#;
    expect![[r#"

        %list = type { ptr, ptr }
        %wrap = type { %list }

        @text = constant [2 x i8] c"a\00"
        @0 = global ptr @text

        @old_alias = alias [2 x i8], ptr @text

        ; Function Attrs: memory(argmem: read)
        declare void @g(ptr byval(%list) captures(none), ptr addrspace(2) readonly) #0

        ; Function Attrs: memory(none)
        define void @f(ptr %p, <1 x i64> %m) #1 {
          %l = load ptr, ptr %p, align 8, !tbaa !0
          %b = load atomic i8, ptr @text syncscope("singlethread") acquire, align 1, !tbaa !3
          call void asm "", "=*m,r"(ptr elementtype(%list) %l, ptr null)
          ret void
        }

        attributes #0 = { memory(argmem: read) }
        attributes #1 = { memory(none) }

        !0 = !{!1, !1, i64 0}
        !1 = !{!"pointer", !2}
        !2 = !{!"root"}
        !3 = !{!4, !4, i64 0, i64 1}
        !4 = !{!"fixed", !2}
    "#]]
    .assert_eq(&reprinted(old));
}

#[test]
fn old_intrinsics() {
    let old = "declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1) readnone
declare void @llvm.lifetime.start(i64, i8*)
declare i32 @llvm.experimental.vector.reduce.add.i32.v2i32(<2 x i32>)
declare void @llvm.target.thing.p0i8(i8*) nounwind
define void @f(i8* %p, <2 x i32> %v) {
  %a = alloca i32
  %bytes = bitcast i32* %a to i8*
  call void @llvm.lifetime.start(i64 4, i8* %bytes)
  call void @llvm.lifetime.start(i64 4, i8* %p)
  tail call void @llvm.memcpy.p0i8.p0i8.i64(i8* %bytes, i8* nonnull %p, i64 4, i32 2, i1 false)
  %size = call i64 @llvm.objectsize.i64.p0i8(i8* %p, i1 true)
  %sum = call i32 @llvm.experimental.vector.reduce.add.i32.v2i32(<2 x i32> %v)
  %order = call i8 @llvm.scmp(i32 %sum, i32 0)
  %lanes = call <2 x i32> @llvm.masked.load.v2i32(i8* %p, i32 8, <2 x i1> zeroinitializer, <2 x i32> %v)
  call void @llvm.dbg.value(metadata i32 %sum, i64 0, metadata !0, metadata !DIExpression()), !dbg !0
  call void @llvm.dbg.addr(metadata i32* %a, metadata !0, metadata !DIExpression()), !dbg !0
  call void @llvm.unheard.of(metadata i32 %sum)
  ret void
}
!0 = !{}";
    let upgraded = reprinted(old);
    assert_eq!(reprinted(&upgraded), upgraded);
    expect![[r#"
        declare void @llvm.target.thing.p0i8(ptr) #0
        define void @f(ptr %p, <2 x i32> %v) {
          %a = alloca i32, align 4
          %bytes = bitcast ptr %a to ptr
          call void @llvm.lifetime.start.p0(ptr %a)
          call void @llvm.memcpy.p0.p0.i64(ptr align 2 %bytes, ptr nonnull align 2 %p, i64 4, i1 false)
          %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 false, i1 false)
          %sum = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %v)
          %order = call i8 @llvm.scmp.i8.i32(i32 %sum, i32 0)
          %lanes = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 8 %p, <2 x i1> zeroinitializer, <2 x i32> %v)
            #dbg_value(i32 %sum, !0, !DIExpression(), !0)
            #dbg_value(ptr %a, !0, !DIExpression(DW_OP_deref), !0)
          call void @llvm.unheard.of(metadata i32 %sum)
          ret void
        }
        declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #1
        declare void @llvm.lifetime.start.i64(i64)
        declare i32 @llvm.vector.reduce.add.v2i32(<2 x i32>) #2
        declare i64 @llvm.objectsize.i64.p0(ptr, i1 immarg, i1 immarg, i1 immarg) #2
        declare range(i8 -1, 2) i8 @llvm.scmp.i8.i32(i32, i32) #3
        declare <2 x i32> @llvm.masked.load.v2i32.p0(ptr captures(none), <2 x i1>, <2 x i32>) #4
        declare void @llvm.unheard.of(metadata)
        declare void @llvm.lifetime.start.p0(ptr captures(none)) #5
        attributes #0 = { nounwind }
        attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
        attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
        attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
        attributes #4 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
        attributes #5 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
        !0 = !{}"#]].assert_eq(&upgraded.lines().filter(|line| !line.is_empty() && !line.starts_with(';')).collect::<Vec<_>>().join("\n"));
}

#[test]
fn dropped_constant_expressions_fold_or_become_instructions() {
    let old = "@g = extern_weak global i8
@folded = global i32 select (i1 icmp ult (i8 1, i8 2), i32 mul (i32 6, i32 7), i32 0)
define i64 @f(i1 %c) {
entry:
  br i1 %c, label %next, label %next
next:
  %p = phi i1 [ icmp eq (i8* @g, i8* null), %entry ], [ icmp eq (i8* @g, i8* null), %entry ]
  ret i64 add (i64 and (i64 ptrtoint (i8* @g to i64), i64 7), i64 1)
}";
    expect![[r#"

        @g = extern_weak global i8
        @folded = global i32 42

        define i64 @f(i1 %c) {
        entry:
          %constexpr = icmp eq ptr @g, null
          br i1 %c, label %next, label %next

        next:                                             ; preds = %entry, %entry
          %p = phi i1 [ %constexpr, %entry ], [ %constexpr, %entry ]
          %constexpr.1 = and i64 ptrtoint (ptr @g to i64), 7
          %constexpr.2 = add i64 %constexpr.1, 1
          ret i64 %constexpr.2
        }
    "#]]
    .assert_eq(&reprinted(old));
    let (message, at) = error("@g = global i8 0\n@h = global i64 lshr (i64 ptrtoint (ptr @g to i64), i64 1)");
    assert!(message.contains("no longer has") && at.starts_with("lshr"), "{message}");
}

#[test]
fn a_missing_alignment_follows_the_layout_or_the_triple() {
    for (target, align) in [
        ("", 4),
        ("target triple = \"x86_64-pc-linux\"", 8),
        ("target triple = \"i686-pc-linux\"", 4),
        ("target triple = \"i686-pc-windows-msvc\"", 8),
        ("target triple = \"avr\"", 1),
        ("target triple = \"x86_64\"\ntarget datalayout = \"i64:16\"", 2),
    ] {
        let printed =
            reprinted(format!("define void @f(ptr %p) {{\n  store i64 0, ptr %p\n  ret void\n}}\n{target}"));
        assert!(printed.contains(&format!("ptr %p, align {align}\n")), "{printed}");
    }
}

#[test]
fn only_a_single_pointer_can_promise_not_to_be_captured() {
    let old = "declare void @f(<2 x i8*> nocapture readonly, i8* nocapture)";
    assert_eq!(crate::reprinted(old).trim(), "declare void @f(<2 x ptr>, ptr captures(none))");
    assert!(crate::error("declare void @f(<2 x ptr> nonnull)").0.contains("does not suit"));
}

#[test]
fn a_triple_gives_its_own_layout_or_an_error() {
    for (triple, big_endian, pointer_bits, long_align) in [
        ("m68k", true, 32, 4),
        ("riscv64be-unknown-linux", true, 64, 8),
        ("xtensa", false, 32, 8),
        ("mips64el-unknown-linux-gnuabin32", false, 32, 8),
        ("arm-unknown-netbsd", false, 32, 4),
        ("i686-pc-windows-msvc", false, 32, 8),
    ] {
        let layout = crate::parsed(format!("target triple = \"{triple}\"")).layout;
        let found =
            (layout.big_endian, layout.pointer_bits(0), layout.abi_align(passlens_ir::TypeId::I64).bytes());
        assert_eq!(found, (big_endian, pointer_bits, long_align), "{triple}");
    }
    assert!(crate::error("target triple = \"z80\"").0.contains("add a `target datalayout` line"));
}
