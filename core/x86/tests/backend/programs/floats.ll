define half @formula_half(half %a, half %b) {
  %difference = fsub half %a, %b
  %negated = fneg half %difference
  %sum = call half @llvm.fmuladd(half %a, half %b, half %a)
  %r = fdiv half %negated, %sum
  ret half %r
}

define i32 @order_half(half %a, half %b) {
  %less = fcmp olt half %a, %b
  %equal = fcmp oeq half %a, %b
  %below = fcmp ult half %a, %b
  %differs = fcmp one half %a, %b
  %infinite = call i1 @llvm.is.fpclass(half %a, i32 512)
  %r = call i32 @bits(i1 %less, i1 %equal, i1 %below, i1 %differs, i1 %infinite)
  ret i32 %r
}

define double @to_double_half(half %a) {
  %r = fpext half %a to double
  ret double %r
}

define i64 @to_long_half(half %a) {
  %r = call i64 @llvm.fptosi.sat(half %a)
  ret i64 %r
}

define half @from_long_half(i64 %n) {
  %r = sitofp i64 %n to half
  ret half %r
}

define x86_fp80 @formula_x86_fp80(x86_fp80 %a, x86_fp80 %b) {
  %difference = fsub x86_fp80 %a, %b
  %negated = fneg x86_fp80 %difference
  %sum = call x86_fp80 @llvm.fmuladd(x86_fp80 %a, x86_fp80 %b, x86_fp80 %a)
  %r = fdiv x86_fp80 %negated, %sum
  ret x86_fp80 %r
}

define i32 @order_x86_fp80(x86_fp80 %a, x86_fp80 %b) {
  %less = fcmp olt x86_fp80 %a, %b
  %equal = fcmp oeq x86_fp80 %a, %b
  %below = fcmp ult x86_fp80 %a, %b
  %differs = fcmp one x86_fp80 %a, %b
  %infinite = call i1 @llvm.is.fpclass(x86_fp80 %a, i32 512)
  %r = call i32 @bits(i1 %less, i1 %equal, i1 %below, i1 %differs, i1 %infinite)
  ret i32 %r
}

define double @to_double_x86_fp80(x86_fp80 %a) {
  %r = fptrunc x86_fp80 %a to double
  ret double %r
}

define i64 @to_long_x86_fp80(x86_fp80 %a) {
  %r = call i64 @llvm.fptosi.sat(x86_fp80 %a)
  ret i64 %r
}

define x86_fp80 @from_long_x86_fp80(i64 %n) {
  %r = sitofp i64 %n to x86_fp80
  ret x86_fp80 %r
}

define fp128 @formula_fp128(fp128 %a, fp128 %b) {
  %difference = fsub fp128 %a, %b
  %negated = fneg fp128 %difference
  %sum = call fp128 @llvm.fmuladd(fp128 %a, fp128 %b, fp128 %a)
  %r = fdiv fp128 %negated, %sum
  ret fp128 %r
}

define i32 @order_fp128(fp128 %a, fp128 %b) {
  %less = fcmp olt fp128 %a, %b
  %equal = fcmp oeq fp128 %a, %b
  %below = fcmp ult fp128 %a, %b
  %differs = fcmp one fp128 %a, %b
  %infinite = call i1 @llvm.is.fpclass(fp128 %a, i32 512)
  %r = call i32 @bits(i1 %less, i1 %equal, i1 %below, i1 %differs, i1 %infinite)
  ret i32 %r
}

define double @to_double_fp128(fp128 %a) {
  %r = fptrunc fp128 %a to double
  ret double %r
}

define i64 @to_long_fp128(fp128 %a) {
  %r = call i64 @llvm.fptosi.sat(fp128 %a)
  ret i64 %r
}

define fp128 @from_long_fp128(i64 %n) {
  %r = sitofp i64 %n to fp128
  ret fp128 %r
}

define internal i32 @bits(i1 %a, i1 %b, i1 %c, i1 %d, i1 %e) {
  %1 = insertelement <5 x i1> poison, i1 %a, i32 0
  %2 = insertelement <5 x i1> %1, i1 %b, i32 1
  %3 = insertelement <5 x i1> %2, i1 %c, i32 2
  %4 = insertelement <5 x i1> %3, i1 %d, i32 3
  %5 = insertelement <5 x i1> %4, i1 %e, i32 4
  %6 = bitcast <5 x i1> %5 to i5
  %r = zext i5 %6 to i32
  ret i32 %r
}

define { x86_fp80, x86_fp80 } @swap_parts(x86_fp80 %a, i32 %between, x86_fp80 %b) {
  %first = insertvalue { x86_fp80, x86_fp80 } poison, x86_fp80 %b, 0
  %both = insertvalue { x86_fp80, x86_fp80 } %first, x86_fp80 %a, 1
  ret { x86_fp80, x86_fp80 } %both
}

declare { x86_fp80, x86_fp80 } @make_complex(x86_fp80, double)

define x86_fp80 @call_back(x86_fp80 %a) {
  %unused = call { x86_fp80, x86_fp80 } @make_complex(x86_fp80 %a, double 1.0)
  %both = call { x86_fp80, x86_fp80 } @make_complex(x86_fp80 %a, double 3.0)
  %real = extractvalue { x86_fp80, x86_fp80 } %both, 0
  %imaginary = extractvalue { x86_fp80, x86_fp80 } %both, 1
  %r = fsub x86_fp80 %real, %imaginary
  ret x86_fp80 %r
}

define x86_fp80 @root_and_floor(x86_fp80 %a) {
  %root = call x86_fp80 @llvm.sqrt(x86_fp80 %a)
  %floor = call x86_fp80 @llvm.floor(x86_fp80 %root)
  %r = fadd x86_fp80 %root, %floor
  ret x86_fp80 %r
}

define <4 x i32> @ninth(<4 x i32> %first, [6 x <4 x i32>] %unused, double %eighth, <4 x i32> %ninth) {
  %floats = bitcast double %eighth to <2 x float>
  %float = extractelement <2 x float> %floats, i32 1
  %last = fptosi float %float to i32
  %sum = add <4 x i32> %first, %ninth
  %r = insertelement <4 x i32> %sum, i32 %last, i32 3
  ret <4 x i32> %r
}

declare <4 x i32> @llvm.x86.sse2.pmadd.wd(<8 x i16>, <8 x i16>)
declare <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32>, i32)

define <4 x i32> @library(<8 x i16> %a, <8 x i16> %b) {
  %sums = call <4 x i32> @llvm.x86.sse2.pmadd.wd(<8 x i16> %a, <8 x i16> %b)
  %r = call <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32> %sums, i32 2)
  ret <4 x i32> %r
}

define double @huge_to_double(i64 %top, i64 %shift, i64 %bottom) {
  %1 = sext i64 %top to i300
  %2 = zext i64 %shift to i300
  %3 = zext i64 %bottom to i300
  %4 = shl i300 %1, %2
  %5 = add i300 %4, %3
  %r = sitofp i300 %5 to double
  ret double %r
}

define i64 @top_of_huge(double %x, i64 %shift) {
  %1 = fptosi double %x to i300
  %2 = zext i64 %shift to i300
  %3 = ashr i300 %1, %2
  %r = trunc i300 %3 to i64
  ret i64 %r
}

define float @sum_over_greatest(<4 x float> %lanes) {
  %sum = call float @llvm.vector.reduce.fadd(float 1.0, <4 x float> %lanes)
  %greatest = call float @llvm.vector.reduce.fmax(<4 x float> %lanes)
  %r = fdiv float %sum, %greatest
  ret float %r
}
