//! Every integer operation at many widths, with more values alive than there are registers.

use crate::{Generator, Int, Phis, Style};

const PREAMBLE: &str = r#"@format = constant [9 x i8] c"f%d %lx\0A\00"
@memory = global [64 x i8] zeroinitializer, align 16
declare i32 @printf(ptr, ...)
define i64 @same(i64 %x) { ret i64 %x }
"#;
const PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];

static STYLE: Style = Style {
    simple: &[
        (5, |generator| generator.compute(Generator::arithmetic)),
        (2, |generator| generator.compute(Generator::division)),
        (3, |generator| generator.compute(Generator::integer_intrinsic)),
        (2, |generator| generator.compute(Generator::select)),
        (3, |generator| generator.compute(Generator::memory)),
        (2, |generator| generator.compute(Generator::through_floats)),
        (1, Generator::vector),
        (1, Generator::call),
    ],
    compound: &[(1, Generator::counted_loop), (1, Generator::switch), (1, Generator::branch)],
    body: 0..5,
    widths: &[1, 3, 8, 8, 13, 16, 24, 32, 32, 32, 33, 48, 64, 64, 64, 65, 100, 128],
    int: Generator::operand,
    condition: |generator| generator.test(2),
    bound: |_| "3".into(),
    phis: Phis::Everything,
};

/// A program without undefined behaviour. It calls each function four times, and prints a line with a hash of all
/// that the call has computed.
pub fn arithmetic(seed: u64, functions: usize) -> String {
    let mut generator = Generator::new(&STYLE, seed, PREAMBLE);
    generator.depth = 2;
    for index in 0..functions {
        generator.define(&format!("i64 @f{index}(i64 %a, i64 %b, i32 %c)"), |generator| {
            generator.pool = [("%a", 64), ("%b", 64), ("%c", 32)]
                .map(|(name, bits)| Int { name: name.into(), bits })
                .into();
            generator.statements(2..40);
            format!("i64 {}", generator.hash(3))
        });
    }
    generator.define("i32 @main()", |generator| {
        for index in (0..4 * functions).map(|call| call / 4) {
            let args = [64, 64, 32].map(|bits| format!("i{bits} {}", generator.constant(bits))).join(", ");
            let hash = value!(generator, "call i64 @f{index}({args})");
            emit!(generator, "call i32 (ptr, ...) @printf(ptr @format, i32 {index}, i64 {hash})");
        }
        "i32 0".into()
    });
    generator.text
}

impl Generator {
    fn compute(&mut self, write: fn(&mut Self, u32) -> String) {
        let bits = self.width();
        let name = write(self, bits);
        self.keep(name, bits);
    }

    /// Half the time one of the newest values.
    fn operand(&mut self, bits: u32) -> String {
        let oldest = if self.rng.bool() { self.pool.len() - 3 } else { 0 };
        let value = self.pool[self.rng.u32(oldest as u32..self.pool.len() as u32) as usize].clone();
        if self.one_in(4) {
            self.constant(bits).to_string()
        } else {
            self.resized(value.name, value.bits, bits)
        }
    }

    pub(crate) fn intrinsic(&mut self, result: &str, name: &str, args: &[(&str, &str)]) -> String {
        let args: Vec<_> = args.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        value!(self, "call {result} @llvm.{name}({})", args.join(", "))
    }

    fn select(&mut self, bits: u32) -> String {
        value!(self, "select i1 {}, i{bits} {}, i{bits} {}", self.condition(), self.int(bits), self.int(bits))
    }

    fn call(&mut self) {
        let result = value!(self, "call i64 @same(i64 {})", self.int(64));
        self.keep(result, 64);
    }

    fn arithmetic(&mut self, bits: u32) -> String {
        let op = self.pick(&["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr"]);
        let (left, right) =
            (self.int(bits), if op.contains("sh") { self.count(bits) } else { self.int(bits) });
        value!(self, "{op} i{bits} {left}, {right}")
    }

    /// A number below the width.
    fn count(&mut self, bits: u32) -> String {
        let any = self.int(bits);
        if bits == 1 || self.rng.bool() {
            self.rng.u32(..bits).to_string()
        } else {
            value!(self, "urem i{bits} {any}, {bits}")
        }
    }

    fn division(&mut self, bits: u32) -> String {
        if bits < 3 {
            return self.test(2);
        }
        let (op, left, constant) =
            (self.pick(&["udiv", "sdiv", "urem", "srem"]), self.int(bits), self.constant(bits));
        let right = if matches!(constant, 0 | -1) {
            let any = self.int(bits);
            let even = value!(self, "and i{bits} {any}, -2");
            value!(self, "or i{bits} {even}, 2")
        } else {
            constant.to_string()
        };
        let result = value!(self, "{op} i{bits} {left}, {right}");
        if !op.ends_with("rem") || self.rng.bool() {
            return result;
        }
        let multiple = value!(self, "sub i{bits} {left}, {result}");
        value!(self, "{}div exact i{bits} {multiple}, {right}", &op[..1])
    }

    fn integer_intrinsic(&mut self, bits: u32) -> String {
        let (ty, values) =
            (format!("i{bits}"), [self.int(bits), self.int(bits), self.int(bits), self.count(bits)]);
        let [a, b, c, count] = [0, 1, 2, 3].map(|at| (ty.as_str(), values[at].as_str()));
        let (names, args): (&[&str], &[_]) = match self.rng.u8(..8) {
            0 => (&["abs", "ctlz", "cttz"], &[a, ("i1", "false")]),
            1 if bits.is_multiple_of(16) => (&["bswap"], &[a]),
            1 | 2 => (&["ctpop", "bitreverse"], &[a]),
            3 => (&["smax", "smin", "umax", "umin", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"], &[a, b]),
            4 => (&["fshl", "fshr"], &[a, self.pick(&[a, b]), c]),
            5 => (&["sshl.sat", "ushl.sat"], &[a, count]),
            _ => {
                let (pair, name) =
                    (format!("{{ {ty}, i1 }}"), self.pick(&["sadd", "uadd", "ssub", "usub", "smul", "umul"]));
                let both = self.intrinsic(&pair, &format!("{name}.with.overflow.{ty}"), &[a, b]);
                let name = value!(self, "extractvalue {pair} {both}, 1");
                self.keep(name, 1);
                return value!(self, "extractvalue {pair} {both}, 0");
            }
        };
        let name = self.pick(names);
        self.intrinsic(&ty, &format!("{name}.{ty}"), args)
    }

    fn test(&mut self, depth: u32) -> String {
        let bits = self.width();
        let instruction = match self.rng.u8(..if depth > 0 { 9 } else { 6 }) {
            0 => return self.int(1),
            1 => return self.compare_floats(),
            2 => format!("icmp {} i{bits} {}, 0", self.pick(&PREDICATES), self.arithmetic(bits)),
            3 => format!(
                "icmp {} i{bits} {}, {}",
                self.pick(&PREDICATES),
                self.memory(bits),
                self.constant(bits)
            ),
            4 | 5 => {
                format!("icmp {} i{bits} {}, {}", self.pick(&PREDICATES), self.int(bits), self.int(bits))
            }
            6 => format!("xor i1 {}, true", self.test(depth - 1)),
            7 => {
                format!("select i1 {}, i1 {}, i1 false", self.test(depth - 1), self.test(depth - 1))
            }
            _ => format!("or i1 {}, {}", self.test(depth - 1), self.test(depth - 1)),
        };
        value!(self, "{instruction}")
    }

    /// Whole bytes only, since the padding of another store would be undefined.
    fn memory(&mut self, bits: u32) -> String {
        let (stored, any) = (self.pick(&[8, 8, 16, 24, 32, 32, 56, 64, 64, 104, 128]), self.int(32));
        let (small, element) =
            (value!(self, "and i32 {any}, 3"), self.pick(&["i8", "i32", "i64", "[3 x i8]", "[6 x i16]"]));
        let index = value!(self, "add nsw i32 {small}, 1");
        let address = value!(self, "getelementptr {element}, ptr @memory, i32 {index}");
        let other = self.int(stored);
        let old = value!(self, "load i{stored}, ptr {address}, align 1");
        if self.rng.bool() {
            let (op, operands) = (
                self.pick(&["add", "sub", "xor", "or", "mul"]),
                self.pick(&[[&old, &other], [&other, &old]]),
            );
            let new = value!(self, "{op} i{stored} {}, {}", operands[0], operands[1]);
            emit!(self, "store i{stored} {new}, ptr {address}, align 1");
        }
        if self.rng.bool() { self.resized(old, stored, bits) } else { self.int(bits) }
    }

    fn vector(&mut self) {
        let (ty, lane) = ("<4 x i16>", self.int(16));
        let [a, b] = [self.int(64), self.int(64)].map(|bits| value!(self, "bitcast i64 {bits} to {ty}"));
        let (op, predicate, index) = (self.pick(&["add", "mul", "xor"]), self.pick(&PREDICATES), self.int(2));
        let combined = value!(self, "{op} {ty} {a}, {b}");
        let mask = value!(self, "icmp {predicate} {ty} {a}, {b}");
        let inserted = value!(self, "insertelement {ty} {a}, i16 {lane}, i2 {index}");
        let chosen = value!(self, "select <4 x i1> {mask}, {ty} {combined}, {ty} {inserted}");
        let mixed =
            value!(self, "shufflevector {ty} {chosen}, {ty} {b}, <4 x i32> <i32 3, i32 0, i32 5, i32 1>");
        let word = value!(self, "bitcast {ty} {mixed} to i64");
        self.keep(word, 64);
    }
}
