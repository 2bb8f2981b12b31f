//! Loops around loads, stores, divisions and calls, through pointers that may or may not alias.

use crate::{Generator, Phis, Style};

const DECLARATIONS: &str = "\
@g = global i32 0
@table = global [8 x i32] zeroinitializer
@fixed = constant i32 7
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @anything()
declare void @keep(ptr)
declare void @fill(ptr captures(none)) nounwind willreturn memory(argmem: write)
declare i32 @inspect(ptr captures(none)) nounwind willreturn memory(argmem: read)
declare i32 @peek() nounwind willreturn memory(read)
declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @total(i32) nounwind willreturn memory(none) speculatable
declare void @may_stop(i32) nounwind memory(none)
declare void @may_throw() willreturn nosync memory(inaccessiblemem: readwrite)
declare void @use(i32) nounwind willreturn nosync nofree memory(inaccessiblemem: readwrite)
!0 = !{}
";

const POINTER_ATTRIBUTES: &[&str] = &[
    "",
    "noalias",
    "dereferenceable(8) align 4",
    "noalias dereferenceable(8) align 4",
    "noalias writable dereferenceable(8) align 4",
];

const ENTRY: &str = "%sum = alloca i32
  %local = alloca [2 x i32]
  %heap = call noalias align 4 dereferenceable(8) ptr @malloc(i64 8)
  %p.next = getelementptr inbounds i8, ptr %p, i64 4
  store i32 0, ptr %sum
  store i64 0, ptr %local, align 4
  store i64 0, ptr %heap, align 4
  %constant = load i32, ptr %fixed, !invariant.load !0";

const POINTERS: &[&str] = &["%p", "%q", "%p.next", "@g", "%local", "%heap"];
const DEEPEST: u32 = 3;

static STYLE: Style = Style {
    simple: &[(16, compute), (10, store), (4, call), (2, Generator::early_exit)],
    compound: &[(5, Generator::branch), (1, Generator::switch), (2, Generator::counted_loop)],
    body: 0..3,
    widths: &[32],
    int: |generator, bits| {
        let value = generator.pick(&generator.pool.clone());
        generator.resized(value.name, 32, bits)
    },
    condition,
    bound: |generator| generator.pick(&["%n", "%n", "3"]).into(),
    phis: Phis::Counters,
};

/// A module whose function `@f` has a loop. On some inputs it is undefined.
pub fn effects(seed: u64) -> String {
    let mut generator = Generator::new(&STYLE, seed, DECLARATIONS);
    // It uses only a few pointers, so that its accesses meet.
    generator.names_in_use = (0..3).map(|_| generator.pick(POINTERS).into()).collect();
    let ([p, q], own) =
        ([(); 2].map(|()| generator.pick(POINTER_ATTRIBUTES)), generator.pick(&["", "nofree nosync"]));
    let params =
        format!("ptr {p} %p, ptr {q} %q, ptr dereferenceable(4) align 4 %fixed, i32 %n, i32 %x, i1 %c");
    generator.define(&format!("i32 @f({params}) {own}"), |generator| {
        generator.line(ENTRY);
        ["%n", "%x", "%constant", "2"].into_iter().for_each(|name| generator.keep(name.into(), 32));
        generator.depth = DEEPEST;
        generator.statements(0..2);
        generator.counted_loop();
        generator.statements(0..3);
        format!("i32 {}", value!(generator, "load i32, ptr %sum"))
    });
    generator.text
}

fn pointer(generator: &mut Generator) -> String {
    let base = generator.pick(&generator.names_in_use.clone());
    match (generator.rng.u8(..8), generator.counters.last().cloned()) {
        (0, Some(counter)) => {
            let base = generator.pick(&["%p", "%q", "@table"]);
            value!(generator, "getelementptr inbounds i32, ptr {base}, i32 {counter}")
        }
        (1, _) => value!(generator, "select i1 %c, ptr {base}, ptr %q"),
        _ => base,
    }
}

fn condition(generator: &mut Generator) -> String {
    let counter = generator.counters.last().cloned().filter(|_| generator.rng.bool());
    let (left, right) = (counter.unwrap_or_else(|| generator.int(32)), generator.int(32));
    let predicate = generator.pick(&["eq", "ne", "ult", "sgt"]);
    if generator.one_in(4) { "%c".into() } else { value!(generator, "icmp {predicate} i32 {left}, {right}") }
}

fn compute(generator: &mut Generator) {
    let (left, right) = (generator.int(32), generator.int(32));
    let value = match generator.rng.u8(..16) {
        0 => {
            let ordering = generator.pick(&["unordered", "acquire"]);
            value!(generator, "load atomic i32, ptr {} {ordering}, align 4", pointer(generator))
        }
        1 => value!(generator, "call i32 @{}(i32 {left})", generator.pick(&["pure", "total"])),
        2 if generator.rng.bool() => value!(generator, "call i32 @peek()"),
        2 => value!(generator, "call i32 @inspect(ptr {})", pointer(generator)),
        3..7 => {
            let op = generator.pick(&["add", "add nsw", "mul nuw", "xor", "udiv", "srem"]);
            value!(generator, "{op} i32 {left}, {right}")
        }
        _ => value!(generator, "load i32, ptr {}", pointer(generator)),
    };
    let sum = value!(generator, "load i32, ptr %sum");
    emit!(generator, "store i32 {}, ptr %sum", value!(generator, "add i32 {sum}, {value}"));
    generator.keep(value, 32);
}

fn store(generator: &mut Generator) {
    let (pointer, value) = (pointer(generator), generator.int(32));
    match generator.rng.u8(..12) {
        0 => emit!(generator, "store i8 1, ptr {pointer}"),
        1 => emit!(generator, "store volatile i32 {value}, ptr {pointer}"),
        2..7 => {
            let old = value!(generator, "load i32, ptr {pointer}");
            emit!(generator, "store i32 {}, ptr {pointer}", value!(generator, "add i32 {old}, {value}"));
        }
        _ => emit!(generator, "store i32 {value}, ptr {pointer}"),
    }
}

fn call(generator: &mut Generator) {
    let (pointer, value) = (pointer(generator), generator.int(32));
    let call = match generator.rng.u8(..10) {
        0 => "anything()".into(),
        1 => "may_throw()".into(),
        2 => format!("may_stop(i32 {value})"),
        3 => format!("keep(ptr {pointer})"),
        4 => format!("fill(ptr {pointer})"),
        5 if generator.depth < DEEPEST - 1 => format!("free(ptr {})", generator.pick(&["%heap", "%fixed"])),
        _ => format!("use(i32 {value})"),
    };
    emit!(generator, "call void @{call}");
}
