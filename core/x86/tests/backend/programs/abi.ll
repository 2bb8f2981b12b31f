target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%large = type { [40 x i64] }
%aligned = type { i64, i64, [48 x i8] }

declare i64 @theirs_ints(i8 signext, i16 zeroext, i32, i64, i1 zeroext, i64, i8 signext, i64)
declare float @theirs_reals(double, float, double, double, double, double, double, double, float, i64, double)
declare i128 @theirs_wide(i64, i128, i64, i64, i128, i64, i64, i128)
declare { i64, i64 } @theirs_pair(i64, i64)
declare { double, i64 } @theirs_mixed(double, i64)
declare { <2 x float>, float } @theirs_floats(<2 x float>, float)
declare void @theirs_large(ptr sret(%large), i32, ptr byval(%large) align 8, i64)
declare i64 @theirs_aligned(ptr byval(%aligned) align 64)
declare i32 @theirs_extended(i8 signext, i1 zeroext)

define i64 @ours_ints(i8 signext %a, i16 zeroext %b, i32 %c, i64 %d, i1 zeroext %e, i64 %f, i8 signext %g, i64 %h) {
  %r = tail call i64 @theirs_ints(i8 %a, i16 %b, i32 %c, i64 %d, i1 %e, i64 %f, i8 %g, i64 %h)
  ret i64 %r
}

define float @ours_reals(double %a, float %b, double %c, double %d, double %e, double %f, double %g, double %h, float %i, i64 %j, double %k) {
  %r = call float @theirs_reals(double %a, float %b, double %c, double %d, double %e, double %f, double %g, double %h, float %i, i64 %j, double %k)
  ret float %r
}

define i128 @ours_wide(i64 %a, i128 %b, i64 %c1, i64 %c2, i128 %c, i64 %d, i64 %e, i128 %f) {
  %r = call i128 @theirs_wide(i64 %a, i128 %b, i64 %c1, i64 %c2, i128 %c, i64 %d, i64 %e, i128 %f)
  ret i128 %r
}

define { i64, i64 } @ours_pair(i64 %a, i64 %b) {
  %r = musttail call { i64, i64 } @theirs_pair(i64 %a, i64 %b)
  ret { i64, i64 } %r
}

define { double, i64 } @ours_mixed(double %a, i64 %b) {
  %r = call { double, i64 } @theirs_mixed(double %a, i64 %b)
  ret { double, i64 } %r
}

define { <2 x float>, float } @ours_floats(<2 x float> %xy, float %z) {
  %r = call { <2 x float>, float } @theirs_floats(<2 x float> %xy, float %z)
  %first = extractvalue { <2 x float>, float } %r, 0
  %moved = fadd <2 x float> %first, <float 10.0, float 20.0>
  %result = insertvalue { <2 x float>, float } %r, <2 x float> %moved, 0
  ret { <2 x float>, float } %result
}

define void @ours_large(ptr sret(%large) %out, i32 %add, ptr byval(%large) align 8 %l, i64 %last) {
  call void @theirs_large(ptr sret(%large) %out, i32 %add, ptr byval(%large) align 8 %l, i64 %last)
  ret void
}

define i64 @ours_aligned(ptr byval(%aligned) align 64 %a) {
  %r = call i64 @theirs_aligned(ptr byval(%aligned) align 64 %a)
  ret i64 %r
}

define i32 @ours_extended(i64 %bits) {
  %less = sub i64 %bits, 1
  %byte = trunc i64 %less to i8
  %bit = trunc i64 %bits to i1
  %r = call i32 @theirs_extended(i8 %byte, i1 %bit)
  ret i32 %r
}

; Too many results for the registers.
define internal [5 x i64] @five(i64 %x) {
  %r = insertvalue [5 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5], i64 %x, 0
  ret [5 x i64] %r
}

define i64 @ours_five(i64 %x) {
  %all = call [5 x i64] @five(i64 %x)
  %first = extractvalue [5 x i64] %all, 0
  %last = extractvalue [5 x i64] %all, 4
  %r = add i64 %first, %last
  ret i64 %r
}

define i64 @ours_pressure(i64 %x, ptr %callback) {
  %a = call i64 %callback(i64 %x)
  %b = call i64 %callback(i64 %a)
  %c = call i64 %callback(i64 %b)
  %d = call i64 %callback(i64 %c)
  %e = call i64 %callback(i64 %d)
  %f = call i64 %callback(i64 %e)
  %g = call i64 %callback(i64 %f)
  %ab = add i64 %a, %b
  %cd = add i64 %c, %d
  %ef = add i64 %e, %f
  %abcd = add i64 %ab, %cd
  %efg = add i64 %ef, %g
  %r = add i64 %abcd, %efg
  ret i64 %r
}
