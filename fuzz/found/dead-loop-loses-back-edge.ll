define void @f() {
entry:
  br i1 false, label %loop, label %done
loop:
  br i1 false, label %loop, label %done
done:
  ret void
}
