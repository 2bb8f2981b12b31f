@word = private constant [6 x i8] c"%llx \00"
@narrow_lanes = constant <5 x i3> <i3 1, i3 -1, i3 2, i3 0, i3 -3>
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

define void @print(ptr %words, i64 %count) {
entry:
  br label %loop
loop:
  %at = phi i64 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr i64, ptr %words, i64 %at
  %word = load i64, ptr %address
  call i32 (ptr, ...) @printf(ptr @word, i64 %word)
  %next = add i64 %at, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; One line of results. The first round has equal operands.
define void @rounds(ptr %case, i64 %count, i64 %stride) {
entry:
  br label %loop
loop:
  %round = phi i64 [ 0, %entry ], [ %next, %loop ]
  %first = phi ptr [ @inputs, %entry ], [ %second, %loop ]
  %offset = mul i64 %round, %stride
  %second = getelementptr i8, ptr @inputs, i64 %offset
  call void %case(ptr %first, ptr %second)
  %next = add i64 %round, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  call i32 @putchar(i32 10)
  ret void
}
