define i32 @through_barrier(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  call void asm sideeffect "", "imr,~{memory},~{dirflag},~{fpsr},~{flags}"(ptr %slot)
  call void asm "", "=*imr,0"(ptr elementtype(i32) %slot, i32 %x)
  %loaded = load i32, ptr %slot
  %r = call i32 asm "", "=r,0"(i32 %loaded)
  ret i32 %r
}

define i64 @arithmetic(i64 %a, i64 %b, ptr %count) {
  %sum = call i64 asm "movq $1, $0; addq $2, $0; addq $3, $0; incl ${0:k}", "=&r,r,r,i"(i64 %a, i64 %b, i64 100)
  call void asm "incl $0", "=*m,*m"(ptr elementtype(i32) %count, ptr elementtype(i32) %count)
  call void asm sideeffect "xorl %ebx, %ebx; movq $$-1, %rdi; movq %rdi, %r12", "~{rbx},~{rdi},~{r12}"()
  %halves = call { i64, i64 } asm "mulq $3", "={ax},={dx},0,r"(i64 %sum, i64 %a)
  %low = extractvalue { i64, i64 } %halves, 0
  %high = extractvalue { i64, i64 } %halves, 1
  %r = sub i64 %low, %high
  ret i64 %r
}

define double @root(double %x) {
  %r = call double asm "sqrtsd $1, $0", "=x,x"(double %x)
  ret double %r
}

; Four times the magnitude of x. The same text stands twice, so its label must be unique.
define i64 @dialects_and_labels(i64 %x) {
  %twice = call i64 asm "test$(q$|$) $0, $0; jns ${:private}keep${:uid}; neg $0; ${:private}keep${:uid}: $(shlq $$1, $0$|shl ${0:V}, 1$) ${:comment} doubles", "=r,0"(i64 %x)
  %again = call i64 asm "test$(q$|$) $0, $0; jns ${:private}keep${:uid}; neg $0; ${:private}keep${:uid}: $(shlq $$1, $0$|shl ${0:V}, 1$) ${:comment} doubles", "=r,0"(i64 %twice)
  ret i64 %again
}
