//! The C library and exceptions.

use passlens_interp::Stream;

use crate::{run, start};

fn printed(format: &str, args: &str) -> String {
    let ir = format!(
        "declare i32 @printf(ptr, ...)\ndefine void @f(ptr %s) {{\ncall i32 (ptr, ...) @printf(ptr %s{args})\nret void\n}}"
    );
    let mut machine = start(&ir, &format!("\"{format}\"")).unwrap();
    assert!(machine.finish().is_defined(), "{:?}", machine.ending());
    String::from_utf8(machine.take_output(Stream::Output)).unwrap()
}

#[test]
fn printf_formats_as_c_does() {
    assert_eq!(
        printed(
            "%d|%5u|%-3x|%+05ld|%#X|%hhd|%.0d|%#o",
            ", i32 -1, i32 7, i32 10, i64 42, i32 255, i32 200, i32 0, i32 8"
        ),
        "-1|    7|a  |+0042|0XFF|-56||010"
    );
    assert_eq!(
        printed(
            "%f|%.2e|%g|%g|%8.3g|%G",
            ", double 1.5, double 1234.5, double 100000.0, double 1.0e6, double 0.00012345, double 1.0e-10"
        ),
        "1.500000|1.23e+03|100000|1e+06|0.000123|1E-10"
    );
    assert_eq!(printed("%.3s|%*c|%%", ", ptr %s, i32 -2, i32 65"), "%.3|A |%");
}

#[test]
fn strings_and_the_heap() {
    let ir = "
declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare ptr @strcpy(ptr, ptr)
declare ptr @strcat(ptr, ptr)
declare i64 @strlen(ptr)
define i64 @f(ptr %s, i64 %size) {
  %small = call ptr @malloc(i64 4)
  call ptr @strcpy(ptr %small, ptr %s)
  %large = call ptr @realloc(ptr %small, i64 %size)
  call ptr @strcat(ptr %large, ptr %s)
  %length = call i64 @strlen(ptr %large)
  ret i64 %length
}";
    assert_eq!(run(ir, "\"abc\"; 7"), "returns 6");
    assert!(run(ir, "\"abc\"; 6").contains("out of bounds: a write to 4 bytes at offset 3 of heap2"));
}

#[test]
fn math_and_exit() {
    let ir = "declare float @powf(float, float)\ndeclare void @exit(i32)\n\
              define void @f() {\n%p = call float @powf(float 2.0, float 5.0)\n%n = fptosi float %p to i32\ncall void @exit(i32 %n)\nunreachable\n}";
    assert_eq!(run(ir, ""), "exits with status 32");
}

#[test]
fn an_exception_is_caught_by_its_type() {
    let ir = |clause: &str| {
        format!(
            "@_ZTIi = external constant ptr
@_ZTId = external constant ptr
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)
define void @g() {{
  %e = call ptr @__cxa_allocate_exception(i64 4)
  store i32 9, ptr %e
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
}}
define i32 @f() personality ptr @__gxx_personality_v0 {{
  invoke void @g() to label %done unwind label %pad
done:
  ret i32 0
pad:
  %caught = landingpad {{ ptr, i32 }} catch ptr {clause}
  %e = extractvalue {{ ptr, i32 }} %caught, 0
  %v = load i32, ptr %e
  ret i32 %v
}}"
        )
    };
    assert_eq!(run(&ir("@_ZTIi"), ""), "returns 9");
    assert_eq!(run(&ir("@_ZTId"), ""), "throws an exception");
}

#[test]
fn longjmp_returns_from_setjmp_again() {
    let ir = "
declare i32 @setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)
define i32 @f(ptr %env) {
  %code = call i32 @setjmp(ptr %env)
  %first = icmp eq i32 %code, 0
  br i1 %first, label %jump, label %done
jump:
  call void @longjmp(ptr %env, i32 4)
  unreachable
done:
  ret i32 %code
}";
    assert_eq!(run(ir, "25 x i64"), "returns 4");
}
