
define i32 @twice(i32 %n) !dbg !3 {
entry:
  %slot = alloca i32, align 4, !DIAssignID !8
    #dbg_assign(i1 poison, !9, !DIExpression(), !8, ptr %slot, !DIExpression(), !10)
    #dbg_value(i32 %sum, !9, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !10)
  %sum = add i32 %n, %n, !dbg !10
    #dbg_value(!DIArgList(i32 %n, i32 2), !9, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_mul), !10)
    #dbg_label(!11, !10)
  ret i32 %sum, !dbg !10
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "twice.c", directory: "C:\\work")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "twice", scope: null, line: 1, type: !4, thisAdjustment: -8, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!4 = !DISubroutineType(types: !5)
!5 = !{!6, !7}
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DIDerivedType(tag: DW_TAG_typedef, name: "number", baseType: !6, extraData: i64 -1)
!8 = distinct !DIAssignID()
!9 = !DILocalVariable(name: "n", arg: 1, scope: !3, type: !6)
!10 = !DILocation(line: 2, column: 3, scope: !3)
!11 = !DILabel(scope: !3, name: "out", file: !1, line: 3)
