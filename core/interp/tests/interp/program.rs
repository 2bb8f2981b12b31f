//! Whole programs. What they print is what glibc 2.36 prints on x86-64.

use passlens_interp::{Input, Machine, Stream};

use crate::{LIMITS, parse};

const DECLARATIONS: &str = "i32 @printf(ptr, ...)|i32 @puts(ptr)|i64 @strtol(ptr, ptr, i32)|double @strtod(ptr, ptr)|\
    ptr @__errno_location()|ptr @strerror(i32)|ptr @strtok(ptr, ptr)|ptr @strdup(ptr)|i32 @__isoc99_sscanf(ptr, ptr, ...)|\
    i32 @scanf(ptr, ...)|i32 @getchar()|ptr @fgets(ptr, i32, ptr)|i32 @feof(ptr)|ptr @__ctype_b_loc()|i32 @rand()|\
    void @srand(i32)|void @qsort(ptr, i64, i64, ptr)|ptr @bsearch(ptr, ptr, i64, i64, ptr)|i32 @strcmp(ptr, ptr)|\
    i32 @atexit(ptr)|void @exit(i32) noreturn|ptr @signal(i32, ptr)|i32 @raise(i32)|i64 @time(ptr)|i32 @sleep(i32)|\
    ptr @ctime(ptr)|double @sqrt(double)|i32 @fetestexcept(i32)|i32 @fesetround(i32)|ptr @_Znam(i64)|\
    void @_ZdaPvm(ptr, i64)|i32 @__cxa_guard_acquire(ptr)|void @__cxa_guard_release(ptr)|void @unknown()|\
    ptr @__cxa_allocate_exception(i64)|void @__cxa_throw(ptr, ptr, ptr)|ptr @__cxa_begin_catch(ptr)|\
    void @__cxa_end_catch()";

/// What `@main` prints and how it ends. In `ir`, `'text'` is a string, and `printf(..)` a call.
fn output(ir: &str, input: &str) -> String {
    let mut text: String = DECLARATIONS.split('|').map(|it| format!("declare {it}\n")).collect();
    let mut strings = String::from("@stdin = external global ptr\n");
    for (index, piece) in ir.replace("printf(", "call i32 (ptr, ...) @printf(").split('\'').enumerate() {
        if index % 2 == 0 {
            text += piece;
        } else {
            text += &format!("ptr @s{index}");
            strings += &format!("@s{index} = constant [{} x i8] c\"{piece}\\00\"\n", piece.len() + 1);
        }
    }
    let module = parse(&(strings + &text));
    let main = module.find_global("main").unwrap();
    let input = Input::parse(input, &module, module.body(main).unwrap()).unwrap();
    let mut machine = Machine::start(&module, main, &input, LIMITS).unwrap();
    let ending = machine.finish().clone();
    format!(
        "{}[{}]",
        String::from_utf8(machine.take_output(Stream::Output)).unwrap(),
        machine.describe(&ending)
    )
}

/// What a `@main` with this body prints. It has a buffer `%a` and a second one, `%b`.
fn printed(body: &str, input: &str) -> String {
    let ir = format!(
        "define void @main() {{\n%a = alloca [32 x i8], align 8\n%b = alloca [32 x i8], align 8\n{body}\nret void\n}}"
    );
    output(&ir, input).replace("[returns]", "")
}

const ERRNO: &str = "%at = call ptr @__errno_location()\n%errno = load i32, ptr %at";

#[test]
fn numbers_are_read_with_their_end_and_errno() {
    let long = |text: &str, base: u32| {
        let call = format!("%v = call i64 @strtol('{text}', ptr %a, i32 {base})\n%end = load ptr, ptr %a");
        printed(&format!("{call}\n{ERRNO}\nprintf('%ld|%s|%d', i64 %v, ptr %end, i32 %errno)"), "")
    };
    assert_eq!(long(" -0x1Fg", 0), "-31|g|0");
    assert_eq!(long("0xg", 16), "0|xg|0");
    assert_eq!(long(" +", 10), "0| +|0");
    assert_eq!(long("-9223372036854775808", 10), "-9223372036854775808||0");
    assert_eq!(long("9223372036854775808", 10), "9223372036854775807||34");
    let double = |text: &str| {
        let call = format!("%v = call double @strtod('{text}', ptr %a)\n%end = load ptr, ptr %a");
        printed(&format!("{call}\n{ERRNO}\nprintf('%a|%s|%d', double %v, ptr %end, i32 %errno)"), "")
    };
    assert_eq!(double("0.1e+"), "0x1.999999999999ap-4|e+|0");
    assert_eq!(double("9007199254740993"), "0x1p+53||0");
    assert_eq!(double("-0x.8p1x"), "-0x1p+0|x|0");
    assert_eq!(double("4.9e-324"), "0x0.0000000000001p-1022||34");
    assert_eq!(double("1e99999999999"), "inf||34");
}

#[test]
fn math_sets_errno() {
    let body = format!("%r = call double @sqrt(double -1.0)\n{ERRNO}\n%m = call ptr @strerror(i32 %errno)");
    assert_eq!(
        printed(&(body + "\nprintf('%f %s', double %r, ptr %m)"), ""),
        "-nan Numerical argument out of domain"
    );
}

#[test]
fn scanning_counts_what_it_assigns() {
    let scan = |text: &str, format: &str| {
        let call =
            format!("%n = call i32 (ptr, ptr, ...) @__isoc99_sscanf('{text}', '{format}', ptr %a, ptr %b)");
        let show = "%v = load i32, ptr %a\nprintf('%d %d %s', i32 %n, i32 %v, ptr %b)";
        printed(&format!("store i32 0, ptr %a\nstore i8 0, ptr %b\n{call}\n{show}"), "")
    };
    assert_eq!(scan(" 12 abc d", "%d%s"), "2 12 abc");
    assert_eq!(scan("7 0x1f,]b-z", "%*d%i,%[]a-c-]"), "2 31 ]b-");
    assert_eq!(scan("123", "%2d,%s"), "1 12 ");
    assert_eq!(scan("x", "%d"), "0 0 ");
    assert_eq!(scan("  ", "%d"), "-1 0 ");
}

#[test]
fn standard_input_is_shared_by_its_readers() {
    let body =
        "call i32 (ptr, ...) @scanf('%s', ptr %a)\n%c = call i32 @getchar()\n%in = load ptr, ptr @stdin
        call ptr @fgets(ptr %b, i32 9, ptr %in)\n%e = call i32 @feof(ptr %in)\n%d = call i32 @getchar()
        printf('%s|%d|%s|%d|%d', ptr %a, i32 %c, ptr %b, i32 %e, i32 %d)";
    assert_eq!(printed(body, r#"stdin = " ab\tc\"d\n""#), "ab|9|c\"d\n|0|-1");
    assert_eq!(printed(body, "stdin = \"a\\12\"\nstdin = \"\\x41\""), "a|10|A|1|-1");
}

#[test]
fn tokens_classes_random_numbers_and_the_clock() {
    let tokens = "%s = call ptr @strdup(',a,,b')\n%x = call ptr @strtok(ptr %s, ',')\n%y = call ptr @strtok(ptr null, ',')
        %z = call ptr @strtok(ptr null, ',')\nprintf('%s %s %p', ptr %x, ptr %y, ptr %z)";
    assert_eq!(printed(tokens, ""), "a b (nil)");
    let class =
        "%l = call ptr @__ctype_b_loc()\n%t = load ptr, ptr %l\n%p = getelementptr i16, ptr %t, i64 65
        %v = load i16, ptr %p\n%w = zext i16 %v to i32\nprintf('%x', i32 %w)";
    assert_eq!(printed(class, ""), "d508");
    let random = "%x = call i32 @rand()\ncall void @srand(i32 42)\n%y = call i32 @rand()\nprintf('%d %d', i32 %x, i32 %y)";
    assert_eq!(printed(random, ""), "1804289383 71876166");
    let clock =
        "call i32 @sleep(i32 5097601)\ncall i64 @time(ptr %a)\n%s = call ptr @ctime(ptr %a)\nprintf(ptr %s)";
    assert_eq!(printed(clock, ""), "Sun Mar  1 00:00:01 2026\n");
}

#[test]
fn sorting_is_stable_and_calls_back() {
    let ir = |compare: &str| {
        format!(
            "@a = global [15 x i8] c\"b2\\00a1\\00b1\\00c0\\00a0\\00\"
define i32 @first(ptr %x, ptr %y) {{\n%l = load i8, ptr %x\n%r = load i8, ptr %y
  %d = sub i8 %l, %r\n%e = sext i8 %d to i32\nret i32 %e\n}}
define void @main() {{
  call void @qsort(ptr @a, i64 5, i64 3, ptr {compare})
  %c = call ptr @bsearch('c0', ptr @a, i64 5, i64 3, ptr {compare})
  printf('%s %s %s', ptr @a, ptr getelementptr (i8, ptr @a, i64 6), ptr %c)\nret void\n}}"
        )
    };
    assert_eq!(output(&ir("@first"), ""), "a1 b2 c0[returns]");
    assert_eq!(output(&ir("@strcmp"), ""), "a0 b1 c0[returns]");
    assert!(output(&ir("@main"), "").contains("a call to @main that does not have its type"));
}

#[test]
fn constructors_and_exit_handlers_run_in_order() {
    let say = |name| format!("define void @{name}() {{\nprintf('{name} ')\nret void\n}}\n");
    let ir = |end: &str| {
        ["early", "late", "last", "handler"].map(say).concat()
            + "@llvm.global_ctors = appending global [2 x {i32, ptr, ptr}]
                [{i32, ptr, ptr} {i32 65535, ptr @late, ptr null}, {i32, ptr, ptr} {i32 101, ptr @early, ptr null}]
              @llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @last, ptr null}]
              define i32 @main() {\ncall i32 @atexit(ptr @handler)\nprintf('main ')\n"
            + end
            + "\nret i32 2\n}"
    };
    assert_eq!(output(&ir(""), ""), "early late main handler last [returns 2]");
    assert_eq!(
        output(&ir("call void @exit(i32 3)"), ""),
        "early late main handler last [exits with status 3]"
    );
    assert_eq!(
        output(&ir("call void @unknown()"), ""),
        "early late main [is stopped: the interpreter does not support a call to @unknown, which is declared but not defined]"
    );
}

#[test]
fn a_signal_calls_its_handler_or_ends_the_program() {
    let ir = "define void @h(i32 %n) {\nprintf('%d ', i32 %n)\nret void\n}
        define void @main() {\ncall ptr @signal(i32 2, ptr @h)\ncall i32 @raise(i32 2)\ncall i32 @raise(i32 2)
        call i32 @raise(i32 15)\nret void\n}";
    assert_eq!(output(ir, ""), "2 2 [is ended by signal 15]");
}

#[test]
fn the_rounding_mode_and_the_flags_are_those_of_x86() {
    let body = "%x = fmul double 0.5, 3.0\n%exact = call i32 @fetestexcept(i32 61)\ncall i32 @fesetround(i32 2048)
        %y = fdiv double 1.0, 3.0\n%z = fptrunc double 0x3690000000000001 to float\ncall i32 @fesetround(i32 0)
        %flags = call i32 @fetestexcept(i32 61)\nprintf('%d %x %a', i32 %exact, i32 %flags, double %y)";
    assert_eq!(printed(body, ""), "0 30 0x1.5555555555556p-2");
}

#[test]
fn replaced_operators_guards_weak_symbols_and_empty_assembly() {
    let ir = "@guard = global i64 0\n@weak = extern_weak global i32
        define ptr @_Znwm(i64 %n) {\nprintf('new %ld ', i64 %n)\nret ptr @guard\n}
        define void @_ZdlPv(ptr %p) {\nprintf('delete ')\nret void\n}
        define void @main() {\n%p = call ptr @_Znam(i64 8)\ncall void @_ZdaPvm(ptr %p, i64 8)
        %first = call i32 @__cxa_guard_acquire(ptr %p)\ncall void @__cxa_guard_release(ptr %p)
        %again = call i32 @__cxa_guard_acquire(ptr %p)\n%v = call i32 asm \"\", \"=r,r,0,~{memory}\"(i32 1, i32 7)
        printf('%d %d %d %p', i32 %first, i32 %again, i32 %v, ptr @weak)\nret void\n}";
    assert_eq!(output(ir, ""), "new 8 delete 1 0 7 (nil)[returns]");
}

#[test]
fn a_base_class_catches_an_exception_which_is_then_destroyed() {
    let ir = |flags: u32| {
        format!(
            "@_ZTVN10__cxxabiv121__vmi_class_type_infoE = external global ptr\n@_ZTV = external global ptr
@_ZTI1B = constant {{ptr, ptr}} {{ptr @_ZTV, ptr null}}
@_ZTI1D = constant {{ptr, ptr, i32, i32, ptr, i64}}
  {{ptr @_ZTVN10__cxxabiv121__vmi_class_type_infoE, ptr null, i32 0, i32 1, ptr @_ZTI1B, i64 {}}}
define void @destroy(ptr %d) {{\nprintf('~D')\nret void\n}}
define void @main() personality ptr @unknown {{
  %e = call ptr @__cxa_allocate_exception(i64 8)\nstore <2 x i32> <i32 1, i32 2>, ptr %e
  invoke void @__cxa_throw(ptr %e, ptr @_ZTI1D, ptr @destroy) to label %never unwind label %pad
never:\nunreachable
pad:\n%l = landingpad {{ptr, i32}} cleanup catch ptr @_ZTI1B\n%x = extractvalue {{ptr, i32}} %l, 0
  %b = call ptr @__cxa_begin_catch(ptr %x)\n%v = load i32, ptr %b\nprintf('%d ', i32 %v)
  call void @__cxa_end_catch()\nret void\n}}",
            4 << 8 | flags
        )
    };
    let (public, private) = (2, 0);
    assert_eq!(output(&ir(public), ""), "2 ~D[returns]");
    assert_eq!(output(&ir(private), ""), "[throws an exception]");
}
