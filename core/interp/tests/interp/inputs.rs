//! The text form of inputs.

use crate::{run, start};

const IR: &str = "
@g = global ptr null
define float @f(ptr %p, <2 x i8> %\"odd name\", float %0) {
  %q = load ptr, ptr @g
  %v = load float, ptr %q
  store float %v, ptr %p
  ret float %0
}
";

#[test]
fn spacing_order_and_line_ends_do_not_matter() {
    let tidy = "%p = &a; %odd\\20name = [1, 2]; %0 = 1.5; a = float [1]; @g = ptr [&a]";
    let loose = "\u{feff}@g=ptr[ &a ]\r\n\r\n\t%0=float 1.5\r\n a = 1 x float\r\n&a+0\r\n[1,2]";
    assert_eq!((run(IR, tidy), run(IR, loose)), ("returns 1.5".into(), "returns 1.5".into()));
}

#[test]
fn a_bad_input_is_explained() {
    for (input, problem) in [
        ("null; null", "%0 has no value"),
        ("null; null; 1; 2", "line 4: the function has no more arguments"),
        ("%x = 1", "line 1: the function has no argument %x"),
        ("p = 1", "line 1: the argument is called %p"),
        ("null; [1, 2", "line 2: expected `,` or `]` at the end of the line"),
        (r#""C:\qux""#, r"line 1: `\q` is no escape; a backslash is written \\"),
        (r#""a\""#, "line 1: expected a closing quote at the end of the line"),
        ("&b; null; 1", "%p: there is no buffer b"),
        ("null; [1, 256]; 1", "%odd\\20name: 256 does not fit the type i8"),
        ("1.5; null; 1", "%p: 1.5 is not a value of the type ptr"),
        (
            "outside = 1 explode",
            "line 1: expected write, free, throw, halt, poison or callback, but found `explode`",
        ),
    ] {
        assert_eq!(start(IR, input).err().as_deref(), Some(problem));
    }
    assert!(start(IR, &"[".repeat(100_000)).is_err());
}
