//! Programs in the style of clang's raw output.

use crate::{Generator, Phis, Style};

const PREAMBLE: &str = "%record = type { i32, i16, i8, [2 x i32] }
@shared = global %record zeroinitializer
@number = global i32 3
";
const RECORDS: [&str; 4] = ["%r0", "%r1", "%p", "@shared"];
const NUMBERS: [&str; 4] = ["%x0", "%x1", "%x2", "@number"];
const FUNCTIONS: usize = 4;
const DEEPEST: u32 = 3;

static STYLE: Style = Style {
    simple: &[(5, assign), (1, bulk_write), (1, call), (1, Generator::early_exit)],
    compound: &[(2, Generator::branch), (1, Generator::switch), (3, Generator::counted_loop)],
    body: 0..5,
    widths: &[32],
    int: |generator, bits| {
        let number = expression(generator, 1);
        generator.resized(number, 32, bits)
    },
    condition: |generator| condition(generator, 1),
    bound: |generator| value!(generator, "and i32 {}, 3", expression(generator, 0)),
    phis: Phis::Nothing,
};

/// A program that ends, and does nothing undefined. Each function takes a number and a pointer to a `%record`, may
/// call those before it, and returns a checksum of its variables. `@main` calls them all.
pub fn variables(seed: u64) -> String {
    let mut generator = Generator::new(&STYLE, seed, PREAMBLE);
    generator.exits.push("return".into());
    for index in 0..FUNCTIONS {
        let name = format!("@f{index}");
        generator.define(&format!("i32 {name}(i32 %n, ptr %p)"), |it| body(it, index == FUNCTIONS - 1));
        generator.names_in_use.push(name);
    }
    generator.define("i32 @main()", |generator| {
        let call = |sum, index| value!(generator, "call i32 @f{index}(i32 {sum}, ptr @shared)");
        format!("i32 {}", (0..FUNCTIONS).fold("0".into(), call))
    });
    generator.text
}

fn body(generator: &mut Generator, sums_all: bool) -> String {
    for name in ["%x0", "%x1", "%x2", "%counter1", "%counter2", "%counter3"] {
        emit!(
            generator,
            "{name} = alloca i32\n  store i32 {}, ptr {name}",
            generator.pick(&["%n", "0", "1"])
        );
    }
    emit!(generator, "%r0 = alloca %record\n  %r1 = alloca %record\n  %pointer = alloca ptr");
    emit!(generator, "store ptr %x0, ptr %pointer");
    emit!(generator, "call void @llvm.memset.p0.i64(ptr %r0, i8 1, i64 16, i1 false)");
    emit!(generator, "call void @llvm.memcpy.p0.p0.i64(ptr %r1, ptr %r0, i64 16, i1 false)");
    generator.depth = generator.rng.u32(..=DEEPEST);
    generator.statements(STYLE.body.clone());
    generator.jump("return", "return");
    let mut sum = "0".to_string();
    let words = RECORDS.iter().flat_map(|record| [0, 4, 8, 12].map(|offset| (*record, offset)));
    for (variable, offset) in words.chain(NUMBERS.map(|name| (name, 0))) {
        if sums_all || generator.one_in(4) {
            let address = value!(generator, "getelementptr i8, ptr {variable}, i64 {offset}");
            let word = value!(generator, "load i32, ptr {address}");
            sum = generator.mixed(32, &sum, &word);
        }
    }
    format!("i32 {sum}")
}

/// The address of an integer, and its width.
fn place(generator: &mut Generator) -> (String, u32) {
    let (path, width) = match generator.rng.u8(..24) {
        0 | 1 => ("0".into(), 32),
        2 => ("1".into(), 16),
        3 => ("2".into(), 8),
        4 => ("3".into(), 64),
        5 => ("3, i32 1".into(), 32),
        6 => (format!("3, i32 {}", value!(generator, "and i32 {}, 1", expression(generator, 0))), 32),
        7 | 8 => return (value!(generator, "load ptr, ptr %pointer"), 32),
        _ => return (generator.pick(&NUMBERS).into(), 32),
    };
    let record = generator.pick(&RECORDS);
    (value!(generator, "getelementptr inbounds %record, ptr {record}, i32 0, i32 {path}"), width)
}

fn expression(generator: &mut Generator, depth: u32) -> String {
    match generator.rng.u8(..if depth == 0 { 3 } else { 8 }) {
        0 => generator.pick(&["0", "1", "-1", "2", "7", "255", "-2147483648", "%n"]).into(),
        1 | 2 => {
            let (address, width) = place(generator);
            let loaded = value!(generator, "load i{width}, ptr {address}, align 1");
            generator.resized(loaded, width, 32)
        }
        3 => {
            let truth = condition(generator, depth - 1);
            generator.resized(truth, 1, 32)
        }
        4 => {
            let [left, right] = [(); 2].map(|()| expression(generator, depth - 1));
            let small = value!(generator, "and i32 {right}, 15");
            let positive = value!(generator, "add nsw i32 {small}, 1");
            let op = generator.pick(&["shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem"]);
            value!(generator, "{op} i32 {left}, {positive}")
        }
        _ => {
            let [left, right] = [(); 2].map(|()| expression(generator, depth - 1));
            value!(
                generator,
                "{} i32 {left}, {right}",
                generator.pick(&["add", "sub", "mul", "and", "or", "xor"])
            )
        }
    }
}

/// A comparison, or two of them joined by `&&` or `||`.
fn condition(generator: &mut Generator, depth: u32) -> String {
    let [left, right] = [depth, 0].map(|depth| expression(generator, depth));
    let predicate = generator.pick(&["eq", "ne", "slt", "sge", "ult", "ugt"]);
    let first = value!(generator, "icmp {predicate} i32 {left}, {right}");
    if !generator.one_in(4) {
        return first;
    }
    let ([rest, join], source) = (["rest", "join"].map(|it| generator.fresh(it)), generator.block.clone());
    let shortcut = generator.rng.bool();
    let (yes, no) = if shortcut { (&join, &rest) } else { (&rest, &join) };
    emit!(generator, "br i1 {first}, label %{yes}, label %{no}");
    generator.start(&rest);
    let (second, last) = (condition(generator, 0), generator.block.clone());
    generator.jump(&join, &join);
    value!(generator, "phi i1 [{shortcut}, %{source}], [{second}, %{last}]")
}

fn assign(generator: &mut Generator) {
    let (number, (address, width)) = (expression(generator, 2), place(generator));
    emit!(generator, "store i{width} {}, ptr {address}, align 1", generator.resized(number, 32, width));
}

fn call(generator: &mut Generator) {
    if generator.names_in_use.is_empty() || generator.counters.len() >= 2 {
        return assign(generator);
    }
    let (callee, record) = (generator.pick(&generator.names_in_use.clone()), generator.pick(&RECORDS));
    let result = value!(generator, "call i32 {callee}(i32 {}, ptr {record})", generator.int(32));
    emit!(generator, "store i32 {result}, ptr %x1");
}

fn bulk_write(generator: &mut Generator) {
    let [to, from] = [(); 2].map(|()| generator.pick(&RECORDS));
    let rest = format!("i64 {}, i1 false", generator.pick(&[16, 16, 8, 6, 3]));
    match generator.rng.u8(..4) {
        0 => emit!(generator, "store ptr {}, ptr %pointer", generator.pick(&["%x2", "%r1", "%p", "@number"])),
        1 => emit!(generator, "call void @llvm.memset.p0.i64(ptr {to}, i8 {}, {rest})", generator.int(8)),
        _ => emit!(generator, "call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {from}, {rest})"),
    }
}
