; What each fuzzed pipeline runs on. Every pass has something to do here.
declare i64 @strlen(ptr)

define internal i32 @twice(i32 %x) {
  %two = add i32 1, 1
  %result = mul i32 %x, %two
  ret i32 %result
}

define i32 @f(ptr noalias %p, ptr %q, i32 %n) {
entry:
  %i = alloca i32
  %k = load i32, ptr %q, !invariant.load !{}
  store i32 1, ptr %i
  store i32 0, ptr %i
  br label %test
test:
  %at = load i32, ptr %i
  %more = icmp slt i32 %at, %n
  br i1 %more, label %body, label %done
body:
  %odd = trunc i32 %at to i1
  br i1 %odd, label %left, label %right
left:
  %a = load i32, ptr %p
  %doubled = call i32 @twice(i32 %a)
  store i32 %doubled, ptr %p
  br label %step
right:
  %b = load i32, ptr %p
  %unused = call i64 @strlen(ptr %q)
  store i32 %b, ptr %p
  br label %step
step:
  %next = add nsw i32 %at, 1
  store i32 %next, ptr %i
  br label %test
done:
  ret i32 %k
}
