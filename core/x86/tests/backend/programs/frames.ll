declare void @fill(ptr, i64, i64, i64, i64, i64, i64, i64)
declare i64 @depth()
declare i64 @identity(i64)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)

define i64 @ours_aligned(i64 %count) {
  %fixed = alloca [100 x i8], align 256
  %sized = alloca i8, i64 %count, align 4096
  call void @fill(ptr %fixed, i64 100, i64 256, i64 1, i64 2, i64 3, i64 4, i64 1)
  call void @fill(ptr %sized, i64 %count, i64 4096, i64 1, i64 2, i64 3, i64 4, i64 2)
  %depth = call i64 @depth()
  %a = load i8, ptr %fixed
  %b = load i8, ptr %sized
  %bytes = add i8 %a, %b
  %sum = zext i8 %bytes to i64
  %r = add i64 %sum, %depth
  ret i64 %r
}

; Without the restore, this would overflow the stack.
define i64 @ours_growing(i64 %rounds) {
entry:
  br label %loop
loop:
  %done = phi i64 [ 0, %entry ], [ %next, %loop ]
  %saved = call ptr @llvm.stacksave.p0()
  %words = alloca i64, i32 100
  call void @fill(ptr %words, i64 800, i64 8, i64 1, i64 2, i64 3, i64 4, i64 1)
  %byte = load i8, ptr %words
  %one = zext i8 %byte to i64
  %next = add i64 %done, %one
  call void @llvm.stackrestore.p0(ptr %saved)
  %more = icmp ult i64 %next, %rounds
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %next
}

; The second call comes after an epilogue in the text.
define i64 @ours_exits(i64 %which) {
entry:
  %is.zero = icmp eq i64 %which, 0
  br i1 %is.zero, label %first, label %second
first:
  %a = call i64 @depth()
  ret i64 %a
second:
  %b = call i64 @depth()
  %r = add i64 %b, %which
  ret i64 %r
}

; The values that only the second return needs are spilled, and the first path needs spill slots too.
define i64 @ours_jumping(ptr %buffer, ptr %values) {
entry:
  %all = load [8 x i64], ptr %values
  %v0 = extractvalue [8 x i64] %all, 0
  %v1 = extractvalue [8 x i64] %all, 1
  %v2 = extractvalue [8 x i64] %all, 2
  %v3 = extractvalue [8 x i64] %all, 3
  %v4 = extractvalue [8 x i64] %all, 4
  %v5 = extractvalue [8 x i64] %all, 5
  %v6 = extractvalue [8 x i64] %all, 6
  %v7 = extractvalue [8 x i64] %all, 7
  %status = call i32 @_setjmp(ptr %buffer)
  %is.second = icmp ne i32 %status, 0
  br i1 %is.second, label %second, label %first
second:
  %v.sum1 = add i64 %v0, %v1
  %v.sum2 = add i64 %v.sum1, %v2
  %v.sum3 = add i64 %v.sum2, %v3
  %v.sum4 = add i64 %v.sum3, %v4
  %v.sum5 = add i64 %v.sum4, %v5
  %v.sum6 = add i64 %v.sum5, %v6
  %v.sum7 = add i64 %v.sum6, %v7
  ret i64 %v.sum7
first:
  %w0 = call i64 @identity(i64 1000)
  %w1 = call i64 @identity(i64 1001)
  %w2 = call i64 @identity(i64 1002)
  %w3 = call i64 @identity(i64 1003)
  %w4 = call i64 @identity(i64 1004)
  %w5 = call i64 @identity(i64 1005)
  %w6 = call i64 @identity(i64 1006)
  %w7 = call i64 @identity(i64 1007)
  %w.sum1 = add i64 %w0, %w1
  %w.sum2 = add i64 %w.sum1, %w2
  %w.sum3 = add i64 %w.sum2, %w3
  %w.sum4 = add i64 %w.sum3, %w4
  %w.sum5 = add i64 %w.sum4, %w5
  %w.sum6 = add i64 %w.sum5, %w6
  %w.sum7 = add i64 %w.sum6, %w7
  %code = trunc i64 %w.sum7 to i32
  call void @longjmp(ptr %buffer, i32 %code)
  unreachable
}
