//! Judges the rules about offsets by trying every value of small random index expressions.

use std::fmt::Write;

use fastrand::Rng;
use passlens_analysis::memory::{AliasKind, Iteration};

use crate::{ask, named};

/// Pointers have 8 bits, so that offsets wrap often. The two variables have 4.
const BITS: u32 = 8;

/// A value for each of the 256 pairs of inputs; `None` is poison.
type Table = Vec<Option<i64>>;

fn signed(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

fn unsigned(value: i64, bits: u32) -> i64 {
    value & ((1 << bits) - 1)
}

struct Generator {
    rng: Rng,
    text: String,
    count: usize,
}

impl Generator {
    fn emit(&mut self, inst: String) -> String {
        self.count += 1;
        writeln!(self.text, "%v{} = {inst}", self.count).unwrap();
        format!("%v{}", self.count)
    }

    fn arithmetic(&mut self, (name, table): (String, Table), bits: u32) -> (String, Table) {
        let (op, apply): (_, fn(i64, i64) -> i64) = match self.rng.u8(..8) {
            0 => ("add", |a, b| a + b),
            1 => ("sub", |a, b| a - b),
            2 => ("mul", |a, b| a * b),
            3 => ("shl", |a, b| a << b),
            4 => ("and", |a, b| a & b),
            5 => ("or", |a, b| a | b),
            _ => return (name, table),
        };
        let right = if op == "shl" { self.rng.i64(0..4) } else { self.rng.i64(-4..8) };
        let flag = if op == "and" || op == "or" { "" } else { ["", "nsw", "nuw"][self.rng.usize(..3)] };
        let view = if flag == "nuw" { unsigned } else { signed };
        let result = |left: Option<i64>| {
            let exact = apply(view(left?, bits), view(right, bits));
            (flag.is_empty() || view(exact, bits) == exact).then_some(signed(exact, bits))
        };
        let is_swapped = ["add", "mul", "and", "or"].contains(&op) && self.rng.bool();
        let operands = if is_swapped { format!("{right}, {name}") } else { format!("{name}, {right}") };
        (self.emit(format!("{op} {flag} i{bits} {operands}")), table.into_iter().map(result).collect())
    }

    fn index(&mut self) -> (String, Table) {
        let (name, shift) = [("%x", 0), ("%x", 0), ("%y", 4)][self.rng.usize(..3)];
        let input = (name.to_string(), (0..256).map(|pair| Some(signed(pair >> shift, 4))).collect());
        let (name, table) = self.arithmetic(input, 4);
        let (cast, view): (_, fn(i64, u32) -> i64) =
            if self.rng.bool() { ("zext", unsigned) } else { ("sext", signed) };
        let wide = self.emit(format!("{cast} i4 {name} to i{BITS}"));
        self.arithmetic((wide, table.into_iter().map(|value| Some(view(value?, 4))).collect()), BITS)
    }

    /// A load of `size` bytes, and its address when `%p` is `base`.
    fn load(&mut self, name: &str, size: i64, base: i64) -> Table {
        let (mut pointer, mut address) = ("%p".to_string(), vec![Some(base); 256]);
        for _ in 0..self.rng.usize(..3) {
            let constant = self.rng.i64(-8..24);
            let (index, table) = if self.rng.bool() {
                self.index()
            } else {
                (constant.to_string(), vec![Some(constant); 256])
            };
            let (stride, flags) =
                ([1, 2, 3, 6, 8][self.rng.usize(..5)], ["", "nusw", "nusw nuw"][self.rng.usize(..3)]);
            pointer =
                self.emit(format!("getelementptr {flags} [{stride} x i8], ptr {pointer}, i{BITS} {index}"));
            let step = |(start, index): (Option<i64>, Option<i64>)| {
                let (start, offset) = (start?, index? * stride);
                let wraps =
                    signed(offset, BITS) != offset || unsigned(start + offset, BITS) != start + offset;
                let is_poison = flags.contains("nusw") && wraps || flags.contains("nuw") && offset < 0;
                (!is_poison).then_some(unsigned(start + offset, BITS))
            };
            address = address.into_iter().zip(table).map(step).collect();
        }
        writeln!(self.text, "%{name} = load [{size} x i8], ptr {pointer}").unwrap();
        // No object wraps round the end of the address space.
        address.into_iter().map(|start| start.filter(|start| start + size <= 1 << BITS)).collect()
    }
}

#[test]
fn offset_rules_hold_for_every_input() {
    let mut decided = 0;
    for seed in 0..4000 {
        let mut generator = Generator { rng: Rng::with_seed(seed), text: String::new(), count: 0 };
        let (base, sizes) = (generator.rng.i64(0..256), [generator.rng.i64(1..4), generator.rng.i64(1..4)]);
        let (a, b) = (generator.load("a", sizes[0], base), generator.load("b", sizes[1], base));
        let text = format!(
            "target datalayout = \"p:{BITS}:8\" \n define void @f(ptr %p, i4 %x, i4 %y) {{\n{}ret void }}",
            generator.text
        );
        let alias = ask(&text, |facts| {
            let [a, b] = ["a", "b"].map(|name| facts.location(named(facts, name)).unwrap());
            facts.alias(a, b, Iteration::Same)
        });
        for (a, b) in a.into_iter().zip(b).filter_map(|(a, b)| a.zip(b)) {
            let truth = match a - b {
                0 => AliasKind::Must,
                gap if -sizes[0] < gap && gap < sizes[1] => AliasKind::Partial,
                _ => AliasKind::No,
            };
            assert!([AliasKind::May, truth].contains(&alias.kind), "{alias:?} at {a} and {b}:\n{text}");
        }
        decided += usize::from(alias.kind != AliasKind::May && text.contains("ext"));
    }
    assert!(decided > 200, "only {decided} cases with variables were decided");
}
