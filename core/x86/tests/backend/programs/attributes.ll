; It names no target, and is still laid out as C is.
@number = constant i32 1, section "mine"
@address = constant ptr @number, section "mine"
@counter = global i32 2, section "mine"
@among_data = constant i32 3, section ".data"
@usual = global i32 4

declare void @fill(ptr, i64) nonlazybind

define i64 @second(ptr %pair) {
  %at = getelementptr { i32, i64 }, ptr %pair, i64 0, i32 1
  %value = load i64, ptr %at
  ret i64 %value
}

define void @large_frame() "probe-stack"="inline-asm" {
  %slot = alloca [100000 x i8]
  call void @fill(ptr %slot, i64 1)
  ret void
}

define void @growing_frame(i64 %size) "probe-stack"="inline-asm" {
  %slot = alloca i8, i64 %size
  call void @fill(ptr %slot, i64 1)
  ret void
}

define i64 @protected(i64 %size) sspstrong {
  %slot = alloca [16 x i8]
  call void @fill(ptr %slot, i64 %size)
  ret i64 %size
}
