//! Random programs without undefined behaviour. They mix every operation at many widths, keep more values
//! alive than there are registers, and print a hash of all that each function computed.

use std::collections::BTreeSet;

use fastrand::Rng;

const WIDTHS: [u32; 18] = [1, 3, 8, 8, 13, 16, 24, 32, 32, 32, 33, 48, 64, 64, 64, 65, 100, 128];
const PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const FLOAT_PREDICATES: [&str; 14] =
    ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];
const FLOATS: [f64; 9] =
    [0.0, -0.0, 1.0, -2.5, 0.375, 4294967296.0, 9223372036854775808.0, f64::INFINITY, f64::NAN];

#[derive(Clone)]
struct Int {
    name: String,
    bits: u32,
}

struct Generator {
    rng: Rng,
    text: String,
    declarations: BTreeSet<String>,
    /// The values that dominate the place that is being written.
    pool: Vec<Int>,
    names: u32,
    block: String,
}

pub fn program(seed: u64, functions: usize) -> String {
    let (text, declarations, pool, block) = Default::default();
    let mut generator = Generator { rng: Rng::with_seed(seed), text, declarations, pool, names: 0, block };
    let mut main = String::new();
    for index in 0..functions {
        generator.function(index);
        for _ in 0..4 {
            let args = [64, 64, 32].map(|bits| format!("i{bits} {}", generator.constant(bits))).join(", ");
            let hash = generator.fresh("%hash");
            main += &format!(
                "{hash} = call i64 @f{index}({args})\ncall i32 (ptr, ...) @printf(ptr @format, i32 {index}, i64 {hash})\n"
            );
        }
    }
    let declarations: String = generator.declarations.into_iter().collect();
    format!(
        "@format = constant [9 x i8] c\"f%d %lx\\0A\\00\"\n@memory = global [64 x i8] zeroinitializer, align 16\n\
         declare i32 @printf(ptr, ...)\n{declarations}define i64 @same(i64 %x) {{ ret i64 %x }}\n{}\
         define i32 @main() {{\n{main}ret i32 0\n}}\n",
        generator.text
    )
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn emit(&mut self, instruction: String) -> String {
        let name = self.fresh("%v");
        self.text += &format!("  {name} = {instruction}\n");
        name
    }

    fn start(&mut self, block: &str) {
        self.text += &format!("{block}:\n");
        self.block = block.into();
    }

    /// Mostly the values at which arithmetic has its edges.
    fn constant(&mut self, bits: u32) -> i128 {
        let power = 1i128 << self.rng.u32(..bits);
        let choices = [
            0,
            1,
            -1,
            self.rng.i128(-20..300),
            power,
            power.wrapping_sub(1),
            power.wrapping_neg(),
            self.rng.i128(..),
        ];
        self.pick(&choices) << (128 - bits) >> (128 - bits)
    }

    fn resized(&mut self, value: Int, bits: u32) -> String {
        let cast = if value.bits > bits { "trunc" } else { self.pick(&["zext", "sext"]) };
        if value.bits == bits {
            value.name
        } else {
            self.emit(format!("{cast} i{} {} to i{bits}", value.bits, value.name))
        }
    }

    fn int(&mut self, bits: u32) -> String {
        let oldest = if self.rng.bool() { self.pool.len() - 3 } else { 0 };
        let value = self.pool[self.rng.usize(oldest..self.pool.len())].clone();
        if self.rng.u8(..4) == 0 { self.constant(bits).to_string() } else { self.resized(value, bits) }
    }

    fn intrinsic(&mut self, result: &str, name: &str, args: &[(&str, &str)]) -> String {
        let types: Vec<_> = args.iter().map(|(ty, _)| *ty).collect();
        self.declarations.insert(format!("declare {result} @llvm.{name}({})\n", types.join(", ")));
        let args: Vec<_> = args.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        self.emit(format!("call {result} @llvm.{name}({})", args.join(", ")))
    }

    fn function(&mut self, index: usize) {
        self.text += &format!("define i64 @f{index}(i64 %a, i64 %b, i32 %c) {{\n");
        self.start("entry");
        self.pool =
            [("%a", 64), ("%b", 64), ("%c", 32)].map(|(name, bits)| Int { name: name.into(), bits }).into();
        let count = self.rng.usize(2..40);
        self.statements(count, 2);
        let hash = self.hash(3);
        self.text += &format!("  ret i64 {hash}\n}}\n");
    }

    /// Takes the values from `first` on out of the pool, and mixes most of them. The others stay free to be
    /// folded into their one user.
    fn hash(&mut self, first: usize) -> String {
        let mut hash = String::from("1");
        for value in self.pool.split_off(first) {
            if self.rng.u8(..4) > 0 {
                let wide = self.resized(value, 128);
                let upper = self.emit(format!("lshr i128 {wide}, 64"));
                for half in [wide, upper] {
                    let word = self.emit(format!("trunc i128 {half} to i64"));
                    let product = self.emit(format!("mul i64 {hash}, 1000003"));
                    hash = self.emit(format!("add i64 {product}, {word}"));
                }
            }
        }
        hash
    }

    fn statements(&mut self, count: usize, depth: u32) {
        for _ in 0..count {
            let mut bits = self.pick(&WIDTHS);
            let name = match self.rng.u8(..if depth > 0 { 22 } else { 19 }) {
                0..5 => self.arithmetic(bits),
                5..7 => self.division(bits),
                7..10 => self.integer_intrinsic(bits),
                10..12 => {
                    let (condition, yes, no) = (self.condition(2), self.int(bits), self.int(bits));
                    self.emit(format!("select i1 {condition}, i{bits} {yes}, i{bits} {no}"))
                }
                12..15 => self.memory(bits),
                15..17 => self.through_floats(bits),
                other => {
                    bits = 64;
                    self.word(other, depth)
                }
            };
            self.pool.push(Int { name, bits });
        }
    }

    fn word(&mut self, choice: u8, depth: u32) -> String {
        match choice {
            17 => self.vector(),
            18 => {
                let arg = self.int(64);
                self.emit(format!("call i64 @same(i64 {arg})"))
            }
            19 => self.repetition(depth - 1),
            _ => self.branches(choice == 20, depth - 1),
        }
    }

    fn arithmetic(&mut self, bits: u32) -> String {
        let op = self.pick(&["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr"]);
        let (left, right) =
            (self.int(bits), if op.contains("sh") { self.count(bits) } else { self.int(bits) });
        self.emit(format!("{op} i{bits} {left}, {right}"))
    }

    /// A number below the width.
    fn count(&mut self, bits: u32) -> String {
        let any = self.int(bits);
        if bits == 1 || self.rng.bool() {
            self.rng.u32(..bits).to_string()
        } else {
            self.emit(format!("urem i{bits} {any}, {bits}"))
        }
    }

    fn division(&mut self, bits: u32) -> String {
        if bits < 3 {
            return self.condition(2);
        }
        let (op, left, constant) =
            (self.pick(&["udiv", "sdiv", "urem", "srem"]), self.int(bits), self.constant(bits));
        let right = if matches!(constant, 0 | -1) {
            let any = self.int(bits);
            let even = self.emit(format!("and i{bits} {any}, -2"));
            self.emit(format!("or i{bits} {even}, 2"))
        } else {
            constant.to_string()
        };
        let result = self.emit(format!("{op} i{bits} {left}, {right}"));
        if !op.ends_with("rem") || self.rng.bool() {
            return result;
        }
        let multiple = self.emit(format!("sub i{bits} {left}, {result}"));
        self.emit(format!("{}div exact i{bits} {multiple}, {right}", &op[..1]))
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
                let name = self.emit(format!("extractvalue {pair} {both}, 1"));
                self.pool.push(Int { name, bits: 1 });
                return self.emit(format!("extractvalue {pair} {both}, 0"));
            }
        };
        let name = self.pick(names);
        self.intrinsic(&ty, &format!("{name}.{ty}"), args)
    }

    fn condition(&mut self, depth: u32) -> String {
        let (bits, float) = (self.pick(&WIDTHS), self.pick(&["float", "double"]));
        let instruction = match self.rng.u8(..if depth > 0 { 9 } else { 6 }) {
            0 => return self.int(1),
            1 => format!(
                "fcmp {} {float} {}, {}",
                self.pick(&FLOAT_PREDICATES),
                self.float(float),
                self.float(float)
            ),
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
            6 => format!("xor i1 {}, true", self.condition(depth - 1)),
            7 => {
                format!("select i1 {}, i1 {}, i1 false", self.condition(depth - 1), self.condition(depth - 1))
            }
            _ => format!("or i1 {}, {}", self.condition(depth - 1), self.condition(depth - 1)),
        };
        self.emit(instruction)
    }

    /// Whole bytes only, since the padding of another store would be undefined.
    fn memory(&mut self, bits: u32) -> String {
        let (stored, any) = (self.pick(&[8, 8, 16, 24, 32, 32, 56, 64, 64, 104, 128]), self.int(32));
        let (small, element) = (
            self.emit(format!("and i32 {any}, 3")),
            self.pick(&["i8", "i32", "i64", "[3 x i8]", "[6 x i16]"]),
        );
        let index = self.emit(format!("add nsw i32 {small}, 1"));
        let address = self.emit(format!("getelementptr {element}, ptr @memory, i32 {index}"));
        let other = self.int(stored);
        let old = self.emit(format!("load i{stored}, ptr {address}, align 1"));
        if self.rng.bool() {
            let (op, operands) = (
                self.pick(&["add", "sub", "xor", "or", "mul"]),
                self.pick(&[[&old, &other], [&other, &old]]),
            );
            let new = self.emit(format!("{op} i{stored} {}, {}", operands[0], operands[1]));
            self.text += &format!("  store i{stored} {new}, ptr {address}, align 1\n");
        }
        if self.rng.bool() { self.resized(Int { name: old, bits: stored }, bits) } else { self.int(bits) }
    }

    fn float(&mut self, ty: &str) -> String {
        let bits = self.pick(&WIDTHS);
        let instruction = match self.rng.u8(..8) {
            0 | 1 => return format!("{:#018X}", self.pick(&FLOATS).to_bits()),
            2..5 => format!("{} i{bits} {} to {ty}", self.pick(&["sitofp", "uitofp"]), self.int(bits)),
            5 => format!(
                "{} {ty} {}, {}",
                self.pick(&["fadd", "fsub", "fmul", "fdiv"]),
                self.float(ty),
                self.float(ty)
            ),
            6 if ty == "float" => format!("fptrunc double {} to float", self.float("double")),
            6 => format!("fpext float {} to double", self.float("float")),
            _ => format!("fneg {ty} {}", self.float(ty)),
        };
        self.emit(instruction)
    }

    fn through_floats(&mut self, bits: u32) -> String {
        let (ty, suffix, width) = self.pick(&[("float", "f32", 32), ("double", "f64", 64)]);
        let (first, second) = (self.float(ty), self.float(ty));
        let name = self.pick(&["fabs", "sqrt", "maximum", "minimum", "maximumnum", "minimumnum"]);
        let args = [(ty, first.as_str()), (ty, second.as_str())];
        let value =
            self.intrinsic(ty, &format!("{name}.{suffix}"), &args[..if name.len() > 4 { 2 } else { 1 }]);
        // The bits of a NaN are not fixed.
        let is_nan = self.emit(format!("fcmp uno {ty} {value}, 0.0"));
        let number = self.emit(format!("select i1 {is_nan}, {ty} 7.0, {ty} {value}"));
        let name = self.emit(format!("bitcast {ty} {number} to i{width}"));
        self.pool.push(Int { name, bits: width });
        let classes = (self.rng.u32(..256) << 2 | self.pick(&[0, 3])).to_string();
        let name = self.intrinsic("i1", &format!("is.fpclass.{suffix}"), &[(ty, &value), ("i32", &classes)]);
        self.pool.push(Int { name, bits: 1 });
        let cast = self.pick(&["fptosi", "fptoui"]);
        self.intrinsic(&format!("i{bits}"), &format!("{cast}.sat.i{bits}.{suffix}"), &[(ty, &value)])
    }

    fn vector(&mut self) -> String {
        let (ty, lane) = ("<4 x i16>", self.int(16));
        let [a, b] =
            [self.int(64), self.int(64)].map(|bits| self.emit(format!("bitcast i64 {bits} to {ty}")));
        let (op, predicate, index) = (self.pick(&["add", "mul", "xor"]), self.pick(&PREDICATES), self.int(2));
        let combined = self.emit(format!("{op} {ty} {a}, {b}"));
        let mask = self.emit(format!("icmp {predicate} {ty} {a}, {b}"));
        let inserted = self.emit(format!("insertelement {ty} {a}, i16 {lane}, i2 {index}"));
        let chosen = self.emit(format!("select <4 x i1> {mask}, {ty} {combined}, {ty} {inserted}"));
        let mixed = self
            .emit(format!("shufflevector {ty} {chosen}, {ty} {b}, <4 x i32> <i32 3, i32 0, i32 5, i32 1>"));
        self.emit(format!("bitcast {ty} {mixed} to i64"))
    }

    /// Some statements, and the hash of their values.
    fn body(&mut self, depth: u32) -> String {
        let (first, count) = (self.pool.len(), self.rng.usize(..5));
        self.statements(count, depth);
        self.hash(first)
    }

    fn branches(&mut self, is_switch: bool, depth: u32) -> String {
        let arms: Vec<String> =
            (0..if is_switch { self.rng.usize(2..6) } else { 2 }).map(|_| self.fresh("arm")).collect();
        let join = self.fresh("join");
        let terminator = if is_switch {
            self.switch(&arms)
        } else {
            format!("br i1 {}, label %{}, label %{}", self.condition(2), arms[0], arms[1])
        };
        self.text += &format!("  {terminator}\n");
        let mut incoming = Vec::new();
        for (position, arm) in arms.iter().enumerate() {
            self.start(arm);
            let hash = self.body(depth);
            let result = self.emit(format!("add i64 {hash}, {position}"));
            self.text += &format!("  br label %{join}\n");
            incoming.push(format!("[{result}, %{}]", self.block));
        }
        self.start(&join);
        self.emit(format!("phi i64 {}", incoming.join(", ")))
    }

    /// The cases and the value lie close to one base, so that some of them match.
    fn switch(&mut self, arms: &[String]) -> String {
        let bits = self.pick(&WIDTHS);
        let (base, step, any) = (self.constant(bits), self.pick(&[1, 1, 3, 50]), self.int(4));
        let near = self.resized(Int { name: any, bits: 4 }, bits);
        let wrap = |value: i128| value << (128 - bits) >> (128 - bits);
        let scaled = self.emit(format!("mul i{bits} {near}, {}", wrap(step)));
        let value = self.emit(format!("add i{bits} {scaled}, {base}"));
        let cases: BTreeSet<i128> = (0..self.rng.usize(..16))
            .map(|_| wrap(base.wrapping_add(step * self.rng.i128(-8..12))))
            .collect();
        let cases: String =
            cases.iter().map(|case| format!("i{bits} {case}, label %{} ", self.pick(arms))).collect();
        format!("switch i{bits} {value}, label %{} [{cases}]", arms[0])
    }

    /// The two carried values trade places in each round.
    fn repetition(&mut self, depth: u32) -> String {
        let [head, latch, exit] = ["head", "latch", "exit"].map(|name| self.fresh(name));
        let ([first, second], before) = ([self.int(64), self.int(64)], self.block.clone());
        let [next, mixed, x, y] = ["%next", "%mixed", "%x", "%y"].map(|name| self.fresh(name));
        self.text += &format!("  br label %{head}\n");
        self.start(&head);
        let round = self.emit(format!("phi i8 [3, %{before}], [{next}, %{latch}]"));
        self.text += &format!(
            "  {x} = phi i64 [{first}, %{before}], [{y}, %{latch}]\n  {y} = phi i64 [{second}, %{before}], [{mixed}, %{latch}]\n"
        );
        self.pool.push(Int { name: x.clone(), bits: 64 });
        let hash = self.body(depth);
        self.text += &format!(
            "  br label %{latch}\n{latch}:\n  {mixed} = xor i64 {x}, {hash}\n  {next} = sub i8 {round}, 1\n"
        );
        let again = self.emit(format!("icmp ne i8 {next}, 0"));
        self.text += &format!("  br i1 {again}, label %{head}, label %{exit}\n");
        self.start(&exit);
        self.emit(format!("sub i64 {mixed}, {y}"))
    }
}
