declare i32 @vsprintf(ptr, ptr, ptr)
declare double @theirs_sum(i32, ...)
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_copy.p0(ptr, ptr)
declare void @llvm.va_end.p0(ptr)

define i32 @ours_format(ptr %out, double %unused, ptr %format, ...) {
  %list = alloca [3 x ptr]
  %copy = alloca [3 x ptr]
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  %r = call i32 @vsprintf(ptr %out, ptr %format, ptr %copy)
  call void @llvm.va_end.p0(ptr %copy)
  call void @llvm.va_end.p0(ptr %list)
  ret i32 %r
}

define double @ours_sum(i32 %pairs, ...) {
entry:
  %list = alloca [3 x ptr]
  call void @llvm.va_start.p0(ptr %list)
  br label %loop
loop:
  %left = phi i32 [ %pairs, %entry ], [ %fewer, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %next, %loop ]
  %whole = va_arg ptr %list, i32
  %real = va_arg ptr %list, double
  %factor = sitofp i32 %whole to double
  %product = fmul double %factor, %real
  %next = fadd double %sum, %product
  %fewer = sub i32 %left, 1
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %loop, label %exit
exit:
  call void @llvm.va_end.p0(ptr %list)
  ret double %next
}

define double @ours_call() {
  %r = call double (i32, ...) @theirs_sum(i32 9, i32 1, double 1.0, i32 2, double 2.0, i32 3, double 3.0, i32 4, double 4.0,
      i32 5, double 5.0, i32 6, double 6.0, i32 7, double 7.0, i32 8, double 8.0, i32 9, double 9.0)
  ret double %r
}
