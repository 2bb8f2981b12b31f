@handlers = internal constant [3 x ptr] [
  ptr blockaddress(@ours_interpret, %increment),
  ptr blockaddress(@ours_interpret, %twice),
  ptr blockaddress(@ours_interpret, %stop)
]

declare double @llvm.floor.f64(double)
declare double @llvm.powi.f64.i32(double, i32)
declare { double, i32 } @llvm.frexp.f64.i32(double)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define internal ptr @handler(ptr %pc) {
  %op = load i8, ptr %pc
  %entry = getelementptr ptr, ptr @handlers, i8 %op
  %handler = load ptr, ptr %entry
  ret ptr %handler
}

; Two indirect branches share their targets, and pass different values to the phis there.
define i64 @ours_interpret(ptr %code) {
entry:
  %first = call ptr @handler(ptr %code)
  indirectbr ptr %first, [label %increment, label %stop]
increment:
  %increment.pc = phi ptr [ %code, %entry ], [ %pc, %dispatch ]
  %old = phi i64 [ 0, %entry ], [ %value, %dispatch ]
  %incremented = add i64 %old, 1
  br label %dispatch
twice:
  %doubled = shl i64 %value, 1
  br label %dispatch
dispatch:
  %last = phi ptr [ %increment.pc, %increment ], [ %pc, %twice ]
  %value = phi i64 [ %incremented, %increment ], [ %doubled, %twice ]
  %pc = getelementptr i8, ptr %last, i64 1
  %next = call ptr @handler(ptr %pc)
  indirectbr ptr %next, [label %increment, label %twice, label %stop]
stop:
  %result = phi i64 [ -1, %entry ], [ %value, %dispatch ]
  ret i64 %result
}

; A local function must not be taken for the library's.
define internal double @floor(double %x) {
  ret double 0.0
}

define double @ours_math(double %x) {
  %floor = call double @llvm.floor.f64(double %x)
  %rest = frem double %x, 4.0
  %square = call double @llvm.powi.f64.i32(double %x, i32 2)
  %parts = call { double, i32 } @llvm.frexp.f64.i32(double %x)
  %exponent = extractvalue { double, i32 } %parts, 1
  %real = sitofp i32 %exponent to double
  %a = fadd double %floor, %rest
  %b = fadd double %a, %square
  %r = fadd double %b, %real
  ret double %r
}

define void @ours_memory(ptr %to, ptr %from, i8 %byte) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 63, i1 false)
  %at2 = getelementptr i8, ptr %to, i64 2
  call void @llvm.memmove.p0.p0.i64(ptr %at2, ptr %to, i64 11, i1 false)
  %at70 = getelementptr i8, ptr %to, i64 70
  call void @llvm.memset.p0.i64(ptr %at70, i8 %byte, i64 15, i1 false)
  %at20 = getelementptr i8, ptr %to, i64 20
  call void @llvm.memset.p0.i64(ptr %at20, i8 0, i64 19, i1 false)
  ret void
}
