
define i32 @arithmetic(i32 %a, i32 %0, float %x, <4 x i32> %v) {
  %2 = add nuw nsw i32 %a, %0
  %"two words" = sdiv exact i32 %2, -3
  %3 = or disjoint i32 %"two words", 1
  %less = icmp samesign ult i32 %3, %a
  %y = fmul fast float %x, 2.500000e+00
  %z = fneg nnan nsz float %y
  %unordered = fcmp ninf uno float %y, %z
  %short = trunc nuw i32 %a to i8
  %long = zext nneg i8 %short to i64
  %double = fpext contract float %z to double
  %picked = select afn i1 %less, float %y, float %z
  %frozen = freeze i32 %a
  %lane = extractelement <4 x i32> %v, i64 %long
  %w = insertelement <4 x i32> %v, i32 %lane, i8 0
  %mixed = shufflevector <4 x i32> %v, <4 x i32> %w, <2 x i32> <i32 7, i32 poison>
  %bits = bitcast <2 x i32> %mixed to double
  %pair = insertvalue { i1, [2 x i32] } poison, i32 %a, 1, 0
  %back = extractvalue { i1, [2 x i32] } %pair, 1, 0, !note !0
  ret i32 %back
}

define void @memory(ptr %p, i64 %n, <2 x i64> %offsets) {
entry:
  %one = alloca i32, align 4
  %many = alloca [2 x i8], i64 %n, align 1, addrspace(5)
  %field = getelementptr inbounds nuw { i8, [4 x i16] }, ptr %p, i64 0, i32 1, i64 %n
  %lanes = getelementptr nusw i8, ptr %p, <2 x i64> %offsets
  %address = ptrtoaddr ptr %p to i64
  %old = load atomic volatile i32, ptr %one syncscope("agent") acquire, align 4
  store volatile i32 %old, ptr %field, align 2, !nontemporal !1
  store atomic ptr %p, ptr %p unordered, align 8
  fence syncscope("singlethread") seq_cst
  %swapped = cmpxchg weak volatile ptr %p, i32 %old, i32 1 acq_rel monotonic, align 4
  %wrapped = atomicrmw volatile uinc_wrap ptr %p, i64 %n release, align 8
  %next = va_arg ptr %p, double
  ret void
}

define i8 @control(i8 %n) {
entry:
  switch i8 %n, label %loop [
    i8 0, label %exit
    i8 -1, label %exit
  ]

loop:                                             ; preds = %loop, %entry
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %done = icmp eq i8 %next, %n
  br i1 %done, label %exit, label %loop

exit:                                             ; preds = %loop, %entry, %entry
  %result = phi i8 [ 1, %entry ], [ 1, %entry ], [ %next, %loop ]
  ret i8 %result

dead:                                             ; No predecessors!
  %self = add i8 %self, 1
  unreachable
}

define i32 @calls(ptr %f, ...) {
entry:
  %root = notail call nnan coldcc noundef float %f(i32 zeroext 1, ptr null) #0 [ "deopt"(i32 1, ptr %f), "empty"() ]
  call void asm sideeffect inteldialect "inc $0", "=*m"(ptr elementtype(i32) %f)
  callbr void asm "", "!i"()
          to label %fall [label %jump]

fall:                                             ; preds = %entry
  %same = musttail call i32 (ptr, ...) @calls(ptr %f, ...)
  ret i32 %same

jump:                                             ; preds = %entry
  ret i32 0
}

define void @itanium() personality ptr @personality {
entry:
  %value = invoke i8 @control(i8 1)
          to label %ok unwind label %pad

ok:                                               ; preds = %entry
  ret void

pad:                                              ; preds = %entry
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
entry:
  invoke void @itanium()
          to label %ok unwind label %dispatch

dispatch:                                         ; preds = %entry
  %switch = catchswitch within none [label %handler] unwind label %clean

handler:                                          ; preds = %dispatch
  %catch = catchpad within %switch [ptr null, i32 64]
  call void @itanium() [ "funclet"(token %catch) ]
  catchret from %catch to label %ok

clean:                                            ; preds = %dispatch
  %cleanup = cleanuppad within none []
  cleanupret from %cleanup unwind to caller

ok:                                               ; preds = %handler, %entry
  ret void
}

declare i32 @personality(...)

attributes #0 = { nounwind }

!0 = !{}
!1 = !{i32 1}
