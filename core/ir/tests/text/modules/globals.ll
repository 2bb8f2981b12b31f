source_filename = "caf\C3\A9 \22menu\22.c"
target datalayout = "e-m:e-p1:32:32-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".text"
module asm "nop\09# \\"

%node = type { i32, ptr }
%"std::pair<a, b>" = type <{ i8, %node }>
%0 = type { [2 x %node], {} }
%hidden = type opaque

$shared = comdat any
$"big one" = comdat largest

@0 = private unnamed_addr constant [4 x i8] c"a\0A\FF\00", align 1
@first = internal global %node { i32 1, ptr @second }
@second = dso_local local_unnamed_addr global %node { i32 -2, ptr @first }, section ".data.x", align 16
@"with space" = weak_odr hidden global %"std::pair<a, b>" <{ i8 1, %node zeroinitializer }>, comdat($"big one")
@shared = linkonce_odr protected global %0 undef, comdat
@counter = thread_local(initialexec) addrspace(1) externally_initialized global i128 -170141183460469231731687303715884105728
@unknown = external dllimport global %hidden
@maybe = extern_weak constant i1
@tagged = common global i8 0, partition "p", code_model "large", no_sanitize_address, align 2, !note !0 #0
@floats = constant { half, bfloat, float, float, double, double, double } { half 0xH3C00, bfloat 0xR3F80, float 0x3FB99999A0000000, float 0x7FF4000000000000, double -0.000000e+00, double 1.000000e-01, double 0x3FD5555555555555 }
@wide = constant { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@vectors = constant { <2 x i8>, <2 x i8>, <2 x ptr> } { <2 x i8> <i8 1, i8 poison>, <2 x i8> splat (i8 7), <2 x ptr> <ptr null, ptr @first> }
@distance = constant i32 trunc (i64 sub nsw (i64 ptrtoint (ptr dso_local_equivalent @run to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
@table = constant [3 x ptr] [ptr getelementptr inbounds nuw inrange(-8, 8) (i8, ptr @first, i64 8), ptr addrspacecast (ptr addrspace(1) @counter to ptr), ptr no_cfi @run]
@signed = constant ptr ptrauth (ptr @run, i32 2, i64 7)
@labels = constant [2 x ptr] [ptr blockaddress(@run, %again), ptr blockaddress(@run, %1)]

@other_name = alias %node, ptr @first
@inside = internal unnamed_addr alias i8, getelementptr (i8, ptr @first, i64 4)

@chosen = ifunc void (), ptr @choose

; Function Attrs: cold nounwind memory(read, argmem: readwrite, errnomem: none) alignstack(16) uwtable(sync) vscale_range(1,4)
define fastcc void @run(ptr %to) unnamed_addr #1 section ".hot" align 32 gc "shadow-stack" prefix { i8 } { i8 1 } prologue i8 -112 !note !0 {
entry:
  br label %again

again:                                            ; preds = %again, %entry
  %0 = select i1 true, ptr %to, ptr blockaddress(@run, %again)
  indirectbr ptr %0, [label %again, label %1]

1:                                                ; preds = %again
  ret void
}

define ptr @choose() {
  ret ptr blockaddress(@run, %again)
}

; Function Attrs: allockind("alloc,zeroed") allocsize(0,1)
declare !note !0 noalias align 16 dereferenceable_or_null(8) ptr @allocate(i64 noundef, i32 signext range(i32 -1, 9), ...) #2

declare cc300 nofpclass(nan pinf) float @describe(ptr byref(%node) initializes((0, 4), (8, 16)), ptr byval(%node) align 8, ptr readonly captures(address_is_null, ret: address, provenance), target("spirv.Image", i8, 1, 2), <vscale x 2 x i1>)

attributes #0 = { "bss-section"="b" }
attributes #1 = { cold nounwind memory(read, argmem: readwrite, errnomem: none) alignstack=16 uwtable(sync) vscale_range(1,4) "flag" "key"="value" }
attributes #2 = { allockind("alloc,zeroed") allocsize(0,1) }

!list = !{!1, !2}
!\31st\20list = !{}

!0 = !{!"note", null, i32 1, ptr @first}
!1 = distinct !{!1, !0}
!2 = !{!3}
!3 = !{!2, !0}
