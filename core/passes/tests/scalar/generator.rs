//! Random programs in the style of clang's raw output. They end, and do nothing undefined.
//!
//! Each function takes a number and a pointer to a `%record`, and returns a checksum of all its variables.

use std::fmt::Write;

use fastrand::Rng;

const RECORD: &str = "%record = type { i32, i16, i8, [2 x i32] }";
const RECORDS: [&str; 4] = ["%r0", "%r1", "%p", "@shared"];
const FUNCTIONS: usize = 4;
const DEEPEST: u32 = 3;

macro_rules! emit {
    ($generator:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        writeln!($generator.text, "  {line}").unwrap();
    }};
}

/// Emits an instruction, and gives the name of its result.
macro_rules! value {
    ($generator:expr, $($format:tt)*) => {{
        let (instruction, name) = (format!($($format)*), $generator.fresh("%v"));
        emit!($generator, "{name} = {instruction}");
        name
    }};
}

struct Generator {
    random: Rng,
    text: String,
    names: usize,
    block: String,
    /// Only the functions before this one are called.
    function: usize,
    /// Where `continue` and `break` go.
    loops: Vec<[String; 2]>,
}

pub fn program(seed: u64) -> String {
    let text = format!("{RECORD}\n@shared = global %record zeroinitializer\n@number = global i32 3\n");
    let random = Rng::with_seed(seed);
    let mut generator =
        Generator { random, text, names: 0, block: String::new(), function: 0, loops: Vec::new() };
    for function in 0..FUNCTIONS {
        generator.function = function;
        generator.define();
    }
    generator.text.push_str("define i32 @main() {\n");
    let mut sum = "0".to_string();
    for function in 0..FUNCTIONS {
        sum = value!(generator, "call i32 @f{function}(i32 {sum}, ptr @shared)");
    }
    generator.text + &format!("  ret i32 {sum}\n}}\n")
}

impl Generator {
    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn labels<const N: usize>(&mut self) -> [String; N] {
        std::array::from_fn(|_| self.fresh("b"))
    }

    fn start(&mut self, label: &str) {
        writeln!(self.text, "{label}:").unwrap();
        self.block = label.into();
    }

    fn jump(&mut self, target: &str, next: &str) {
        emit!(self, "br label %{target}");
        self.start(next);
    }

    fn define(&mut self) {
        writeln!(self.text, "define i32 @f{}(i32 %n, ptr %p) {{", self.function).unwrap();
        self.start("entry");
        for name in ["%x0", "%x1", "%x2", "%i0", "%i1", "%i2"] {
            let initial = self.pick(&["%n", "0", "1"]);
            emit!(self, "{name} = alloca i32\n  store i32 {initial}, ptr {name}");
        }
        emit!(self, "%r0 = alloca %record\n  %r1 = alloca %record\n  %pointer = alloca ptr");
        emit!(self, "store ptr %x0, ptr %pointer");
        emit!(self, "call void @llvm.memset.p0.i64(ptr %r0, i8 1, i64 16, i1 false)");
        emit!(self, "call void @llvm.memcpy.p0.p0.i64(ptr %r1, ptr %r0, i64 16, i1 false)");
        let depth = self.random.u32(..=DEEPEST);
        self.statements(depth);
        self.jump("exit", "exit");
        let mut sum = "0".to_string();
        let words = RECORDS.iter().flat_map(|record| [0, 4, 8, 12].map(|offset| (*record, offset)));
        for (variable, offset) in words.chain(["%x0", "%x1", "%x2", "@number"].map(|name| (name, 0))) {
            if self.function == FUNCTIONS - 1 || self.random.u8(..4) == 0 {
                let address = value!(self, "getelementptr i8, ptr {variable}, i64 {offset}");
                let (word, shifted) =
                    (value!(self, "load i32, ptr {address}"), value!(self, "mul i32 {sum}, 31"));
                sum = value!(self, "add i32 {shifted}, {word}");
            }
        }
        writeln!(self.text, "  ret i32 {sum}\n}}").unwrap();
    }

    /// The address of an integer, and its width.
    fn place(&mut self) -> (String, u32) {
        let record = self.pick(&RECORDS);
        let field = |path: &str| format!("getelementptr inbounds %record, ptr {record}, i32 0, i32 {path}");
        match self.random.u8(..24) {
            0 | 1 => (value!(self, "{}", field("0")), 32),
            2 => (value!(self, "{}", field("1")), 16),
            3 => (value!(self, "{}", field("2")), 8),
            4 => (value!(self, "{}", field("3")), 64),
            5 => (value!(self, "{}", field("3, i32 1")), 32),
            6 => {
                let number = self.expression(0);
                let index = value!(self, "and i32 {number}, 1");
                (value!(self, "{}", field(&format!("3, i32 {index}"))), 32)
            }
            7 | 8 => (value!(self, "load ptr, ptr %pointer"), 32),
            _ => (self.pick(&["%x0", "%x1", "%x2", "@number"]).into(), 32),
        }
    }

    fn resize(&mut self, value: String, from: u32, to: u32) -> String {
        let cast = if to < from { "trunc" } else { self.pick(&["zext", "sext"]) };
        if from == to { value } else { value!(self, "{cast} i{from} {value} to i{to}") }
    }

    fn expression(&mut self, depth: u32) -> String {
        match self.random.u8(..if depth == 0 { 3 } else { 8 }) {
            0 => self.pick(&["0", "1", "-1", "2", "7", "255", "-2147483648", "%n"]).into(),
            1 | 2 => {
                let (address, width) = self.place();
                let loaded = value!(self, "load i{width}, ptr {address}, align 1");
                self.resize(loaded, width, 32)
            }
            3 => {
                let truth = self.condition(depth - 1);
                self.resize(truth, 1, 32)
            }
            4 => {
                let [left, right] = [(); 2].map(|()| self.expression(depth - 1));
                let small = value!(self, "and i32 {right}, 15");
                let (op, positive) = (
                    self.pick(&["shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem"]),
                    value!(self, "add nsw i32 {small}, 1"),
                );
                value!(self, "{op} i32 {left}, {positive}")
            }
            _ => {
                let [left, right] = [(); 2].map(|()| self.expression(depth - 1));
                let op = self.pick(&["add", "sub", "mul", "and", "or", "xor"]);
                value!(self, "{op} i32 {left}, {right}")
            }
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let [left, right] = [depth, 0].map(|depth| self.expression(depth));
        let predicate = self.pick(&["eq", "ne", "slt", "sge", "ult", "ugt"]);
        let first = value!(self, "icmp {predicate} i32 {left}, {right}");
        if self.random.u8(..4) > 0 {
            return first;
        }
        let ([rest, join], shortcut, source) = (self.labels(), self.random.bool(), self.block.clone());
        let (yes, no) = if shortcut { (&join, &rest) } else { (&rest, &join) };
        emit!(self, "br i1 {first}, label %{yes}, label %{no}");
        self.start(&rest);
        let (second, last) = (self.condition(0), self.block.clone());
        self.jump(&join, &join);
        value!(self, "phi i1 [ {shortcut}, %{source} ], [ {second}, %{last} ]")
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.random.u8(..5) {
            match self.random.u8(..if depth == 0 { 8 } else { 14 }) {
                0 => self.bulk_write(),
                1 if self.function > 0 && self.loops.len() < 2 => {
                    let (callee, record) = (self.random.usize(..self.function), self.pick(&RECORDS));
                    let argument = self.expression(1);
                    let result = value!(self, "call i32 @f{callee}(i32 {argument}, ptr {record})");
                    emit!(self, "store i32 {result}, ptr %x1");
                }
                2 => self.leave_early(),
                8..=10 => self.choice(depth - 1),
                11.. => self.counted_loop(depth - 1),
                _ => {
                    let (number, (address, width)) = (self.expression(2), self.place());
                    let number = self.resize(number, 32, width);
                    emit!(self, "store i{width} {number}, ptr {address}, align 1");
                }
            }
        }
    }

    fn bulk_write(&mut self) {
        let (to, from, length) =
            (self.pick(&RECORDS), self.pick(&RECORDS), self.pick(&["16", "16", "8", "6", "3"]));
        match self.random.u8(..4) {
            0 => emit!(self, "store ptr {}, ptr %pointer", self.pick(&["%x2", "%r1", "%p", "@number"])),
            1 => {
                let number = self.expression(0);
                let byte = self.resize(number, 32, 8);
                emit!(self, "call void @llvm.memset.p0.i64(ptr {to}, i8 {byte}, i64 {length}, i1 false)");
            }
            _ => {
                emit!(self, "call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {from}, i64 {length}, i1 false)")
            }
        }
    }

    fn leave_early(&mut self) {
        let targets: Vec<String> = self.loops.iter().flatten().cloned().chain(["exit".into()]).collect();
        let (truth, [next]) = (self.condition(1), self.labels());
        emit!(self, "br i1 {truth}, label %{}, label %{next}", targets[self.random.usize(..targets.len())]);
        self.start(&next);
    }

    fn choice(&mut self, depth: u32) {
        let [first, second, join] = self.labels();
        if self.random.u8(..4) == 0 {
            let number = self.expression(1);
            emit!(
                self,
                "switch i32 {number}, label %{join} [i32 0, label %{first} i32 1, label %{second} i32 2, label %{first}]"
            );
        } else {
            let truth = self.condition(1);
            emit!(self, "br i1 {truth}, label %{first}, label %{second}");
        }
        self.start(&first);
        self.statements(depth);
        let falls_through = self.random.u8(..6) == 0;
        self.jump(if falls_through { &second } else { &join }, &second);
        self.statements(depth);
        self.jump(&join, &join);
    }

    fn counted_loop(&mut self, depth: u32) {
        let ([test, body, step, exit], counter) = (self.labels(), format!("%i{depth}"));
        let number = self.expression(0);
        let bound = value!(self, "and i32 {number}, 3");
        emit!(self, "store i32 0, ptr {counter}");
        let tests_first = self.random.u8(..4) > 0;
        self.jump(if tests_first { &test } else { &body }, &test);
        if self.random.bool() {
            self.statements(0);
        }
        let count = value!(self, "load i32, ptr {counter}");
        let more = value!(self, "icmp slt i32 {count}, {bound}");
        emit!(self, "br i1 {more}, label %{body}, label %{exit}");
        self.start(&body);
        self.loops.push([step.clone(), exit.clone()]);
        self.statements(depth);
        self.loops.pop();
        self.jump(&step, &step);
        let count = value!(self, "load i32, ptr {counter}");
        let next = value!(self, "add nsw i32 {count}, 1");
        emit!(self, "store i32 {next}, ptr {counter}");
        self.jump(&test, &exit);
    }
}
