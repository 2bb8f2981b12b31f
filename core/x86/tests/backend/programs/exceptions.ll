@_ZTIc = external constant ptr
@_ZTIi = external constant ptr
@_ZTIl = external constant ptr
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i64 @may_throw(i32)
declare void @cleaned(i64)

; The first call is in no site's range. The values live across the others in registers and in spill slots.
define i64 @catch_some(i32 %kind, i64 %kept, double %spilled) personality ptr @__gxx_personality_v0 {
entry:
  %early = sub i32 %kind, 10
  call i64 @may_throw(i32 %early)
  %first = invoke i64 @may_throw(i32 0) to label %again unwind label %pad
again:
  %second = invoke i64 @may_throw(i32 %kind) to label %done unwind label %pad
pad:
  %progress = phi i64 [ -1, %entry ], [ %first, %again ]
  %exception = landingpad { ptr, i32 } cleanup catch ptr @_ZTIc catch ptr @_ZTIl
  %whole = fptosi double %spilled to i64
  %sum = add i64 %whole, %kept
  %total = add i64 %sum, %progress
  call void @cleaned(i64 %total)
  %selector = extractvalue { ptr, i32 } %exception, 1
  %long = call i32 @llvm.eh.typeid.for(ptr @_ZTIl)
  %is_long = icmp eq i32 %selector, %long
  br i1 %is_long, label %catch, label %onward
catch:
  %pointer = extractvalue { ptr, i32 } %exception, 0
  %object = call ptr @__cxa_begin_catch(ptr %pointer)
  %thrown = load i64, ptr %object
  call void @__cxa_end_catch()
  br label %done
onward:
  resume { ptr, i32 } %exception
done:
  %r = phi i64 [ %second, %again ], [ %thrown, %catch ]
  ret i64 %r
}

; 1 if a filter that lets `int` pass has stopped the exception, 2 if the clause for all has caught it.
define i32 @filter(i32 %kind) personality ptr @__gxx_personality_v0 {
  invoke i64 @may_throw(i32 %kind) to label %done unwind label %pad
done:
  ret i32 0
pad:
  %exception = landingpad { ptr, i32 } filter [1 x ptr] [ptr @_ZTIi] catch ptr null
  %pointer = extractvalue { ptr, i32 } %exception, 0
  call ptr @__cxa_begin_catch(ptr %pointer)
  call void @__cxa_end_catch()
  %selector = extractvalue { ptr, i32 } %exception, 1
  %is_filter = icmp slt i32 %selector, 0
  %r = select i1 %is_filter, i32 1, i32 2
  ret i32 %r
}
