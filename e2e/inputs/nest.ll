; ModuleID = 'nest.c'
source_filename = "nest.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: nounwind uwtable
define dso_local void @scale(ptr noalias noundef %out, ptr noalias noundef %factor, i32 noundef %rows, i32 noundef %cols) #0 !dbg !12 {
entry:
  %out.addr = alloca ptr, align 8
  %factor.addr = alloca ptr, align 8
  %rows.addr = alloca i32, align 4
  %cols.addr = alloca i32, align 4
  %r = alloca i32, align 4
  %c = alloca i32, align 4
  store ptr %out, ptr %out.addr, align 8, !tbaa !15
  store ptr %factor, ptr %factor.addr, align 8, !tbaa !15
  store i32 %rows, ptr %rows.addr, align 4, !tbaa !8
  store i32 %cols, ptr %cols.addr, align 4, !tbaa !8
  call void @llvm.lifetime.start.p0(ptr %r) #2, !dbg !18
  store i32 0, ptr %r, align 4, !dbg !19, !tbaa !8
  br label %do.body, !dbg !20

do.body:                                          ; preds = %do.cond3, %entry
  call void @llvm.lifetime.start.p0(ptr %c) #2, !dbg !21
  store i32 0, ptr %c, align 4, !dbg !22, !tbaa !8
  br label %do.body1, !dbg !23

do.body1:                                         ; preds = %do.cond, %do.body
  %0 = load ptr, ptr %factor.addr, align 8, !dbg !24, !tbaa !15
  %1 = load i32, ptr %0, align 4, !dbg !25, !tbaa !8
  %2 = load ptr, ptr %out.addr, align 8, !dbg !26, !tbaa !15
  %3 = load i32, ptr %r, align 4, !dbg !27, !tbaa !8
  %4 = load i32, ptr %cols.addr, align 4, !dbg !28, !tbaa !8
  %mul = mul nsw i32 %3, %4, !dbg !29
  %5 = load i32, ptr %c, align 4, !dbg !30, !tbaa !8
  %add = add nsw i32 %mul, %5, !dbg !31
  %idxprom = sext i32 %add to i64, !dbg !26
  %arrayidx = getelementptr inbounds i32, ptr %2, i64 %idxprom, !dbg !26
  %6 = load i32, ptr %arrayidx, align 4, !dbg !32, !tbaa !8
  %mul2 = mul nsw i32 %6, %1, !dbg !33
  store i32 %mul2, ptr %arrayidx, align 4, !dbg !34, !tbaa !8
  br label %do.cond, !dbg !35

do.cond:                                          ; preds = %do.body1
  %7 = load i32, ptr %c, align 4, !dbg !36, !tbaa !8
  %inc = add nsw i32 %7, 1, !dbg !37
  store i32 %inc, ptr %c, align 4, !dbg !38, !tbaa !8
  %8 = load i32, ptr %cols.addr, align 4, !dbg !39, !tbaa !8
  %cmp = icmp slt i32 %inc, %8, !dbg !40
  br i1 %cmp, label %do.body1, label %do.end, !dbg !41, !llvm.loop !42

do.end:                                           ; preds = %do.cond
  call void @llvm.lifetime.end.p0(ptr %c) #2, !dbg !46
  br label %do.cond3, !dbg !46

do.cond3:                                         ; preds = %do.end
  %9 = load i32, ptr %r, align 4, !dbg !47, !tbaa !8
  %inc4 = add nsw i32 %9, 1, !dbg !48
  store i32 %inc4, ptr %r, align 4, !dbg !49, !tbaa !8
  %10 = load i32, ptr %rows.addr, align 4, !dbg !50, !tbaa !8
  %cmp5 = icmp slt i32 %inc4, %10, !dbg !51
  br i1 %cmp5, label %do.body, label %do.end6, !dbg !52, !llvm.loop !53

do.end6:                                          ; preds = %do.cond3
  call void @llvm.lifetime.end.p0(ptr %r) #2, !dbg !55
  ret void, !dbg !56
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!llvm.errno.tbaa = !{!8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "nest.c", directory: ".", checksumkind: CSK_MD5, checksum: "bb62fcfc88eeef1a6df3cff038e9bca9")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C/C++ TBAA"}
!12 = distinct !DISubprogram(name: "scale", scope: !1, file: !1, line: 1, type: !13, scopeLine: 1, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!13 = !DISubroutineType(types: !14)
!14 = !{}
!15 = !{!16, !16, i64 0}
!16 = !{!"p1 int", !17, i64 0}
!17 = !{!"any pointer", !10, i64 0}
!18 = !DILocation(line: 2, column: 3, scope: !12)
!19 = !DILocation(line: 2, column: 7, scope: !12, atomGroup: 1, atomRank: 1)
!20 = !DILocation(line: 3, column: 3, scope: !12)
!21 = !DILocation(line: 4, column: 5, scope: !12)
!22 = !DILocation(line: 4, column: 9, scope: !12, atomGroup: 2, atomRank: 1)
!23 = !DILocation(line: 5, column: 5, scope: !12)
!24 = !DILocation(line: 6, column: 29, scope: !12)
!25 = !DILocation(line: 6, column: 28, scope: !12)
!26 = !DILocation(line: 6, column: 7, scope: !12)
!27 = !DILocation(line: 6, column: 11, scope: !12)
!28 = !DILocation(line: 6, column: 15, scope: !12)
!29 = !DILocation(line: 6, column: 13, scope: !12)
!30 = !DILocation(line: 6, column: 22, scope: !12)
!31 = !DILocation(line: 6, column: 20, scope: !12)
!32 = !DILocation(line: 6, column: 25, scope: !12)
!33 = !DILocation(line: 6, column: 25, scope: !12, atomGroup: 3, atomRank: 2)
!34 = !DILocation(line: 6, column: 25, scope: !12, atomGroup: 3, atomRank: 1)
!35 = !DILocation(line: 7, column: 5, scope: !12)
!36 = !DILocation(line: 7, column: 14, scope: !12)
!37 = !DILocation(line: 7, column: 14, scope: !12, atomGroup: 4, atomRank: 2)
!38 = !DILocation(line: 7, column: 14, scope: !12, atomGroup: 4, atomRank: 1)
!39 = !DILocation(line: 7, column: 20, scope: !12)
!40 = !DILocation(line: 7, column: 18, scope: !12, atomGroup: 5, atomRank: 1)
!41 = !DILocation(line: 7, column: 5, scope: !12, atomGroup: 6, atomRank: 1)
!42 = distinct !{!42, !23, !43, !44, !45}
!43 = !DILocation(line: 7, column: 24, scope: !12)
!44 = !{!"llvm.loop.mustprogress"}
!45 = !{!"llvm.loop.unroll.disable"}
!46 = !DILocation(line: 8, column: 3, scope: !12)
!47 = !DILocation(line: 8, column: 12, scope: !12)
!48 = !DILocation(line: 8, column: 12, scope: !12, atomGroup: 7, atomRank: 2)
!49 = !DILocation(line: 8, column: 12, scope: !12, atomGroup: 7, atomRank: 1)
!50 = !DILocation(line: 8, column: 18, scope: !12)
!51 = !DILocation(line: 8, column: 16, scope: !12, atomGroup: 8, atomRank: 1)
!52 = !DILocation(line: 8, column: 3, scope: !12, atomGroup: 9, atomRank: 1)
!53 = distinct !{!53, !20, !54, !44, !45}
!54 = !DILocation(line: 8, column: 22, scope: !12)
!55 = !DILocation(line: 9, column: 1, scope: !12)
!56 = !DILocation(line: 9, column: 1, scope: !12, atomGroup: 10, atomRank: 1)
