; for (long i = 0; i < n; i++)
;   *sum += a[i] * (scale + 1);
;
; licm lifts scale + 1 out of the loop.
; Why does the store to *sum stay in it?

define void @sum(ptr %sum, ptr %a,
                 i64 %n, i32 %scale) {
entry:
  %i.addr = alloca i64
  store i64 0, ptr %i.addr
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %done

loop:
  %i = load i64, ptr %i.addr
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %factor = add i32 %scale, 1
  %term = mul i32 %x, %factor
  %old = load i32, ptr %sum
  %new = add i32 %old, %term
  store i32 %new, ptr %sum
  %next = add nsw i64 %i, 1
  store i64 %next, ptr %i.addr
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done

done:
  ret void
}
