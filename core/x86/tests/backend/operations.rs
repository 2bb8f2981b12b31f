//! Each operation of `programs/operations.txt`, on each of its types, gives what the interpreter gives.

use std::fmt::Write;

const ROUNDS: usize = 12;
/// Room for the widest operand.
const STRIDE: usize = 136;

/// The number of lanes, and their type.
fn lanes(ty: &str) -> (usize, &str) {
    let vector = ty.strip_prefix('<').and_then(|inner| inner.strip_suffix('>')?.split_once(" x "));
    vector.map_or((1, ty), |(count, lane)| (count.parse().unwrap(), lane))
}

fn bits(ty: &str) -> usize {
    match lanes(ty) {
        (count, "float") => count * 32,
        (count, "double") => count * 64,
        (count, integer) => count * integer[1..].parse::<usize>().unwrap(),
    }
}

fn fill(case: &str, ty: &str) -> String {
    let (count, lane) = lanes(ty);
    let mask = |index: fn(usize, usize) -> usize| {
        let entries: Vec<_> = (0..count).map(|at| format!("i32 {}", index(at, count))).collect();
        format!("<{count} x i32> <{}>", entries.join(", "))
    };
    let shuffled = case
        .replace("$REVERSE", &mask(|at, count| count - 1 - at))
        .replace("$ZIP", &mask(|at, count| at / 2 + at % 2 * count))
        .replace("$EVEN", &mask(|at, _| 2 * at))
        .replace("$SLIDE", &mask(|at, count| at + count / 2));
    let widths = shuffled.replace("$W", &bits(lane).to_string()).replace("$BITS", &bits(ty).to_string());
    widths.replace("$T", ty).replace("$E", lane).replace("$N", &count.to_string())
}

/// A function that computes the case, and one that feeds it from memory and prints its result.
fn define(ir: &mut String, number: usize, ty: &str, case: &str) {
    let (result, body) = case.split_once(" | ").unwrap();
    let (body, width, result_width) = (body.replace("; ", "\n"), bits(ty), bits(result));
    let (whole, words) = (width / 64 * 64 + 64, result_width / 64 + 1);
    writeln!(ir, "define internal {result} @op{number}({ty} %a, {ty} %b) {{\n{body}\nret {result} %r\n}}")
        .unwrap();
    writeln!(ir, "define internal void @case{number}(ptr %a, ptr %b) {{").unwrap();
    for name in ["%a", "%b"] {
        writeln!(
            ir,
            "{name}1 = load i{whole}, ptr {name}, align 1\n{name}2 = trunc i{whole} {name}1 to i{width}"
        )
        .unwrap();
        writeln!(ir, "{name}3 = bitcast i{width} {name}2 to {ty}").unwrap();
    }
    writeln!(
        ir,
        "%r = call {result} @op{number}({ty} %a3, {ty} %b3)\n%bits = bitcast {result} %r to i{result_width}
        %words = zext i{result_width} %bits to i{0}\n%out = alloca i{0}\nstore i{0} %words, ptr %out
        call void @print(ptr %out, i64 {words})\nret void\n}}",
        64 * words
    )
    .unwrap();
}

/// Runs of the bytes that make extreme values, among random ones.
fn inputs() -> String {
    let (mut state, mut bytes) = (1u64, Vec::new());
    while bytes.len() < STRIDE * (ROUNDS + 1) {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let [.., random, length, _, choice] = state.to_le_bytes();
        match [0, 0, 0xff, 0xff, 0x80, 0x7f].get(usize::from(choice >> 4)) {
            Some(&byte) => bytes.extend(vec![byte; if byte % 0xff == 0 { 1 << (length % 5) } else { 1 }]),
            None => bytes.push(random),
        }
    }
    let text: String = bytes.iter().map(|byte| format!("\\{byte:02x}")).collect();
    format!("@inputs = constant [{} x i8] c\"{text}\"\n", bytes.len())
}

fn check(types: &str, cases: &[&str]) {
    let mut ir = inputs() + &crate::program_text("operations.ll");
    let all = types.split(", ").flat_map(|ty| cases.iter().map(move |case| (ty, fill(case, ty))));
    let all: Vec<_> = all.collect();
    all.iter().enumerate().for_each(|(number, (ty, case))| define(&mut ir, number, ty, case));
    ir += "define i32 @main() {\n";
    for number in 0..all.len() {
        writeln!(ir, "call void @rounds(ptr @case{number}, i64 {ROUNDS}, i64 {STRIDE})").unwrap();
    }
    let module = crate::parse(&(ir + "ret i32 0\n}"));
    let (expected, printed) = (crate::interpret(&module), crate::run(&module, &[]));
    assert_eq!((printed.lines().count(), expected.lines().count()), (all.len(), all.len()));
    let outcomes = printed.lines().zip(expected.lines()).zip(&all);
    let wrong: Vec<_> = outcomes.filter(|((ours, theirs), _)| ours != theirs).map(|(_, case)| case).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The paragraph that starts with `# NAME`.
fn check_paragraph(name: &str) {
    let table = crate::program_text("operations.txt");
    let mut lines = table.lines().skip_while(|line| *line != format!("# {name}")).skip(1);
    let types = lines.next().unwrap();
    let mut cases = Vec::new();
    for line in lines.take_while(|line| !line.is_empty()) {
        let (case, choices) = line.split_once(" for ").unwrap_or((line, ""));
        cases.extend(choices.split(' ').map(|choice| case.replace("$OP", choice)));
    }
    check(types, &cases.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn integer_vectors() {
    check_paragraph("integer vectors");
}

#[test]
fn lanes_change_their_type() {
    check_paragraph("conversions");
}

#[test]
fn float_vectors() {
    check_paragraph("float vectors");
}

#[test]
fn huge_integers() {
    check_paragraph("huge integers");
}
