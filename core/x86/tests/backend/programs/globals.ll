$once = comdat any

@text = private constant [8 x i8] c"a\22b\\\0A\FF1\00"
@numbers = global [3 x i64] [i64 1, i64 2, i64 -3]
@second_number = alias i64, getelementptr (i8, ptr @numbers, i64 8)
@table = constant { i8, ptr, ptr, ptr } { i8 120, ptr @text, ptr getelementptr (i64, ptr @numbers, i64 2), ptr @replaced }
@shared_common = common global i64 0
@counter = dso_local global i64 0
@wide_counter = global i128 0, align 16
@maximum = global i32 0, section "own_data"
@order = hidden global i32 0
@ours_local = thread_local global i64 5
@theirs_local = external thread_local global i64
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @late, ptr null },
  { i32, ptr, ptr } { i32 200, ptr @early, ptr null }
]

declare extern_weak void @absent()
declare ptr @llvm.threadlocal.address.p0(ptr)

define internal void @early() {
  store i32 1, ptr @order
  ret void
}

define internal void @late() {
  %old = load i32, ptr @order
  %new = mul i32 %old, 12
  store i32 %new, ptr @order
  ret void
}

define weak i32 @replaced() {
  ret i32 1
}

define linkonce_odr i32 @once() comdat {
  ret i32 40
}

define i32 @ours_linkage() {
  %a = call i32 @replaced()
  %b = call i32 @once()
  %sum = add i32 %a, %b
  %is.absent = icmp eq ptr @absent, null
  %r = select i1 %is.absent, i32 %sum, i32 0
  ret i32 %r
}

define i64 @ours_locals() {
  %ours = call ptr @llvm.threadlocal.address.p0(ptr @ours_local)
  %a = atomicrmw add ptr %ours, i64 1 monotonic
  %b = atomicrmw sub ptr @theirs_local, i64 -1 monotonic
  %r = add i64 %a, %b
  ret i64 %r
}

define void @ours_count(i32 %value) {
entry:
  %largest = atomicrmw max ptr @maximum, i32 %value seq_cst
  %wide = atomicrmw add ptr @wide_counter, i128 9223372036854775808 seq_cst, align 16
  fence seq_cst
  br label %retry
retry:
  %old = load atomic i64, ptr @counter acquire, align 8
  %new = add i64 %old, 1
  %outcome = cmpxchg ptr @counter, i64 %old, i64 %new seq_cst monotonic
  %stored = extractvalue { i64, i1 } %outcome, 1
  br i1 %stored, label %exit, label %retry
exit:
  ret void
}
