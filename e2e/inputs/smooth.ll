; ModuleID = 'smooth.c'
source_filename = "smooth.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nounwind uwtable
define dso_local void @smooth(ptr noalias noundef %out, ptr noundef %in, ptr noundef %gain, i32 noundef %rows, i32 noundef %cols) #0 {
entry:
  %out.addr = alloca ptr, align 8
  %in.addr = alloca ptr, align 8
  %gain.addr = alloca ptr, align 8
  %rows.addr = alloca i32, align 4
  %cols.addr = alloca i32, align 4
  %r = alloca i32, align 4
  %cleanup.dest.slot = alloca i32, align 4
  %c = alloca i32, align 4
  %v = alloca i32, align 4
  store ptr %out, ptr %out.addr, align 8, !tbaa !8
  store ptr %in, ptr %in.addr, align 8, !tbaa !8
  store ptr %gain, ptr %gain.addr, align 8, !tbaa !8
  store i32 %rows, ptr %rows.addr, align 4, !tbaa !4
  store i32 %cols, ptr %cols.addr, align 4, !tbaa !4
  call void @llvm.lifetime.start.p0(ptr %r) #2
  store i32 0, ptr %r, align 4, !tbaa !4
  br label %for.cond

for.cond:                                         ; preds = %for.inc10, %entry
  %0 = load i32, ptr %r, align 4, !tbaa !4
  %1 = load i32, ptr %rows.addr, align 4, !tbaa !4
  %cmp = icmp slt i32 %0, %1
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.cond
  store i32 2, ptr %cleanup.dest.slot, align 4
  call void @llvm.lifetime.end.p0(ptr %r) #2
  br label %for.end12

for.body:                                         ; preds = %for.cond
  call void @llvm.lifetime.start.p0(ptr %c) #2
  store i32 0, ptr %c, align 4, !tbaa !4
  br label %for.cond1

for.cond1:                                        ; preds = %for.inc, %for.body
  %2 = load i32, ptr %c, align 4, !tbaa !4
  %3 = load i32, ptr %cols.addr, align 4, !tbaa !4
  %cmp2 = icmp slt i32 %2, %3
  br i1 %cmp2, label %for.body4, label %for.cond.cleanup3

for.cond.cleanup3:                                ; preds = %for.cond1
  store i32 5, ptr %cleanup.dest.slot, align 4
  call void @llvm.lifetime.end.p0(ptr %c) #2
  br label %for.end

for.body4:                                        ; preds = %for.cond1
  call void @llvm.lifetime.start.p0(ptr %v) #2
  %4 = load ptr, ptr %in.addr, align 8, !tbaa !8
  %5 = load i32, ptr %r, align 4, !tbaa !4
  %6 = load i32, ptr %cols.addr, align 4, !tbaa !4
  %mul = mul nsw i32 %5, %6
  %7 = load i32, ptr %c, align 4, !tbaa !4
  %add = add nsw i32 %mul, %7
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds i32, ptr %4, i64 %idxprom
  %8 = load i32, ptr %arrayidx, align 4, !tbaa !4
  store i32 %8, ptr %v, align 4, !tbaa !4
  %9 = load i32, ptr %v, align 4, !tbaa !4
  %cmp5 = icmp sgt i32 %9, 0
  br i1 %cmp5, label %if.then, label %if.end

if.then:                                          ; preds = %for.body4
  %10 = load ptr, ptr %gain.addr, align 8, !tbaa !8
  %11 = load i32, ptr %10, align 4, !tbaa !4
  %12 = load i32, ptr %v, align 4, !tbaa !4
  %mul6 = mul nsw i32 %12, %11
  store i32 %mul6, ptr %v, align 4, !tbaa !4
  br label %if.end

if.end:                                           ; preds = %if.then, %for.body4
  %13 = load i32, ptr %v, align 4, !tbaa !4
  %14 = load ptr, ptr %out.addr, align 8, !tbaa !8
  %15 = load i32, ptr %r, align 4, !tbaa !4
  %idxprom7 = sext i32 %15 to i64
  %arrayidx8 = getelementptr inbounds i32, ptr %14, i64 %idxprom7
  %16 = load i32, ptr %arrayidx8, align 4, !tbaa !4
  %add9 = add nsw i32 %16, %13
  store i32 %add9, ptr %arrayidx8, align 4, !tbaa !4
  call void @llvm.lifetime.end.p0(ptr %v) #2
  br label %for.inc

for.inc:                                          ; preds = %if.end
  %17 = load i32, ptr %c, align 4, !tbaa !4
  %inc = add nsw i32 %17, 1
  store i32 %inc, ptr %c, align 4, !tbaa !4
  br label %for.cond1, !llvm.loop !11

for.end:                                          ; preds = %for.cond.cleanup3
  br label %for.inc10

for.inc10:                                        ; preds = %for.end
  %18 = load i32, ptr %r, align 4, !tbaa !4
  %inc11 = add nsw i32 %18, 1
  store i32 %inc11, ptr %r, align 4, !tbaa !4
  br label %for.cond, !llvm.loop !14

for.end12:                                        ; preds = %for.cond.cleanup
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nounwind }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{!9, !9, i64 0}
!9 = !{!"p1 int", !10, i64 0}
!10 = !{!"any pointer", !6, i64 0}
!11 = distinct !{!11, !12, !13}
!12 = !{!"llvm.loop.mustprogress"}
!13 = !{!"llvm.loop.unroll.disable"}
!14 = distinct !{!14, !12, !13}
