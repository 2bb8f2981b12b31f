//! Writes LLVM IR at random, for tests. The same seed gives the same text.
//!
//! One generator writes the control flow of every program. A [`Style`] says what goes between the branches:
//!
//! | Function | Is made for | Has |
//! |---|---|---|
//! | [`variables`] | The scalar passes | Locals and structs in memory, as clang leaves them |
//! | [`effects`] | Code motion | Pointers that may alias, unknown callees and undefined behaviour |
//! | [`tangle`] | MemorySSA | A few accesses on any CFG |
//! | [`arithmetic`] | The backend | Every operation at many widths, and more live values than registers |

/// Adds an instruction that has no result.
macro_rules! emit {
    ($generator:expr, $($format:tt)*) => {{
        let instruction = format!($($format)*);
        $generator.line(&instruction)
    }};
}

/// Adds an instruction, and gives the name of its result.
macro_rules! value {
    ($generator:expr, $($format:tt)*) => {{
        let (instruction, name) = (format!($($format)*), $generator.fresh("%v"));
        $generator.line(&format!("{name} = {instruction}"));
        name
    }};
}

mod arithmetic;
mod control;
mod effects;
mod floats;
mod tangle;
mod variables;

use std::ops::Range;

pub use arithmetic::arithmetic;
pub use effects::effects;
use fastrand::Rng;
pub use tangle::tangle;
pub use variables::variables;

/// Statements, each with how often it is chosen.
type Choices = &'static [(u32, fn(&mut Generator))];

struct Style {
    /// Those that have no statements inside.
    simple: Choices,
    compound: Choices,
    /// How many statements the body of a branch or a loop has.
    body: Range<u32>,
    widths: &'static [u32],
    /// Gives an integer of a width.
    int: fn(&mut Generator, u32) -> String,
    condition: fn(&mut Generator) -> String,
    /// Gives the `i32` up to which a loop counts.
    bound: fn(&mut Generator) -> String,
    phis: Phis,
}

/// What goes through phis, and not through memory.
#[derive(Clone, Copy, PartialEq)]
enum Phis {
    Nothing,
    Counters,
    /// Also a hash of the values that a branch or a loop has computed.
    Everything,
}

#[derive(Clone)]
struct Int {
    name: String,
    bits: u32,
}

struct Generator {
    style: &'static Style,
    rng: Rng,
    text: String,
    names: u32,
    block: String,
    /// Values that dominate the place that is being written.
    pool: Vec<Int>,
    /// How many more levels statements may nest.
    depth: u32,
    /// The counters of the enclosing loops.
    counters: Vec<String>,
    /// Where `continue`, `break` and `return` can go.
    exits: Vec<String>,
    /// The pointers or the callees that the function chooses from.
    names_in_use: Vec<String>,
}

impl Generator {
    fn new(style: &'static Style, seed: u64, preamble: &str) -> Self {
        let (names, block, pool, depth, counters, exits, names_in_use) = Default::default();
        let (rng, text) = (Rng::with_seed(seed), preamble.into());
        Self { style, rng, text, names, block, pool, depth, counters, exits, names_in_use }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize].clone()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    /// Writes the same whenever it is given the same seed and the same values to choose from.
    fn repeatably(&mut self, seed: u64, write: impl FnOnce(&mut Self)) {
        let rng = std::mem::replace(&mut self.rng, Rng::with_seed(seed));
        write(self);
        self.rng = rng;
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn line(&mut self, instruction: &str) {
        self.text += &format!("  {instruction}\n");
    }

    fn start(&mut self, block: &str) {
        self.text += &format!("{block}:\n");
        self.block = block.into();
    }

    fn jump(&mut self, target: &str, next: &str) {
        emit!(self, "br label %{target}");
        self.start(next);
    }

    /// `body` writes the function and gives the operand of its `ret`.
    fn define(&mut self, header: &str, body: impl FnOnce(&mut Self) -> String) {
        self.text += &format!("define {header} {{\n");
        self.start("entry");
        let result = body(self);
        self.text += &format!("  ret {result}\n}}\n");
    }

    fn int(&mut self, bits: u32) -> String {
        (self.style.int)(self, bits)
    }

    fn condition(&mut self) -> String {
        (self.style.condition)(self)
    }

    fn width(&mut self) -> u32 {
        self.pick(self.style.widths)
    }

    fn keep(&mut self, name: String, bits: u32) {
        self.pool.push(Int { name, bits });
    }

    /// Mostly the values at which arithmetic has its edges.
    fn constant(&mut self, bits: u32) -> i128 {
        let power = 1i128 << self.rng.u32(..bits);
        let (small, any) = (self.rng.i128(-20..300), self.rng.i128(..));
        wrapped(self.pick(&[0, 1, -1, small, power, power.wrapping_sub(1), power.wrapping_neg(), any]), bits)
    }

    fn resized(&mut self, value: String, from: u32, to: u32) -> String {
        let cast = if to < from { "trunc" } else { self.pick(&["zext", "sext"]) };
        if from == to { value } else { value!(self, "{cast} i{from} {value} to i{to}") }
    }

    fn mixed(&mut self, bits: u32, hash: &str, value: &str) -> String {
        let product = value!(self, "mul i{bits} {hash}, 1000003");
        value!(self, "add i{bits} {product}, {value}")
    }
}

fn wrapped(value: i128, bits: u32) -> i128 {
    value << (128 - bits) >> (128 - bits)
}
