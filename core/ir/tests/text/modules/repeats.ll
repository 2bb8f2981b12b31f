; Instructions that are worded as an earlier one, or nearly so.
%0 = type { i32, i64 }
%1 = type { i64, i32 }

declare void @use(i32)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.other(metadata)

define i32 @f(ptr %0, ptr %1, i1 %2) {
  %4 = alloca i32
  %5 = alloca i32
  %6 = alloca i32
    , align 64
  %7 = alloca i32
    addrspace(1)*
  call void @llvm.lifetime.start.p0(i64 4, ptr %4)
  call void @llvm.lifetime.start.p0(i64 4, ptr %5)
  %8 = load i32, ptr %0, align 4, !tbaa !1
  %9 = load i32, ptr %1, align 4, !tbaa !1
  %10 = load i32, ptr %4, align 4, !tbaa !10
  %11 = load i32, ptr %5, align 4, !tbaa !1, !noundef !2
  %12 = load i32, ptr %0, align 4, !tbaa !1
    , !invariant.load !2
  %13 = getelementptr %0, ptr %0, i32 0, i32 1
  %14 = getelementptr %1, ptr %0, i32 0, i32 1
  %15 = sub i32 %8, %8
  %16 = sub i32 %9, %10
  call void asm "mov %0", ""()
  call void asm "mov %1", ""()
  call void @llvm.other(metadata i32 %8)
  call void @llvm.other(metadata i32 %9)
  call void @use(i32 %8)
  call void @use(i32 %9)
    nounwind
  call void @use(i32 %10)
  br i1 %2, label %17, label %22

17:
  %18 = phi i32 [ %8, %3 ], [ %20, %17 ]
  %19 = phi i32 [ %9, %3 ], [ %21, %17 ]
  %20 = sub i32 %18, %19
  %21 = sub i32 %19, %20
  br i1 %2, label %22, label %17

22:
  ret i32 %16
}

define i32 @g(i32 %0, i32 %1) {
  %3 = sub i32 %1, %0
  ret i32 %3
}

!1 = !{!3, !3, i64 0}
!2 = !{}
!3 = !{!"int", !5, i64 0}
!4 = !{!"long", !5, i64 0}
!5 = !{!"root"}
!10 = !{!4, !4, i64 0}
