define i32 @rounding() {
  %mode = call i32 @llvm.get.rounding()
  ret i32 %mode
}

define i64 @cycles_of_waiting(ptr %p) {
  %before = call i64 @llvm.readcyclecounter()
  call void @llvm.x86.sse2.pause()
  call void @llvm.x86.sse2.clflush(ptr %p)
  call void @llvm.x86.sse2.mfence()
  call void @llvm.x86.sse.sfence()
  call void @llvm.x86.sse2.lfence()
  call void @llvm.clear_cache(ptr %p, ptr %p)
  %after = call i64 @llvm.x86.rdtsc()
  %cycles = sub i64 %after, %before
  ret i64 %cycles
}

define i32 @swap_control(i32 %new) {
  %slot = alloca i32
  call void @llvm.x86.sse.stmxcsr(ptr %slot)
  %old = load i32, ptr %slot
  store i32 %new, ptr %slot
  call void @llvm.x86.sse.ldmxcsr(ptr %slot)
  ret i32 %old
}

define i8 @add_with_carry(i8 %carry, i64 %a, i64 %b, ptr %sum) {
  %both = call { i8, i64 } @llvm.x86.addcarry.64(i8 %carry, i64 %a, i64 %b)
  %low = extractvalue { i8, i64 } %both, 1
  store i64 %low, ptr %sum
  %out = extractvalue { i8, i64 } %both, 0
  ret i8 %out
}

define i8 @less_seven_and_borrow(i32 %a, ptr %difference) {
  %both = call { i8, i32 } @llvm.x86.subborrow.32(i8 1, i32 %a, i32 7)
  %low = extractvalue { i8, i32 } %both, 1
  store i32 %low, ptr %difference
  %out = extractvalue { i8, i32 } %both, 0
  ret i8 %out
}

define i64 @rounded(<2 x double> %x) {
  %r = call i64 @llvm.x86.sse2.cvtsd2si64(<2 x double> %x)
  ret i64 %r
}

define i32 @truncated(<4 x float> %x) {
  %r = call i32 @llvm.x86.sse.cvttss2si(<4 x float> %x)
  ret i32 %r
}

declare i32 @llvm.get.rounding()
declare i64 @llvm.readcyclecounter()
declare i64 @llvm.x86.rdtsc()
declare void @llvm.x86.sse2.pause()
declare void @llvm.x86.sse2.clflush(ptr)
declare void @llvm.x86.sse2.mfence()
declare void @llvm.x86.sse2.lfence()
declare void @llvm.x86.sse.sfence()
declare void @llvm.clear_cache(ptr, ptr)
declare void @llvm.x86.sse.stmxcsr(ptr)
declare void @llvm.x86.sse.ldmxcsr(ptr)
declare { i8, i64 } @llvm.x86.addcarry.64(i8, i64, i64)
declare { i8, i32 } @llvm.x86.subborrow.32(i8, i32, i32)
declare i64 @llvm.x86.sse2.cvtsd2si64(<2 x double>)
declare i32 @llvm.x86.sse.cvttss2si(<4 x float>)
