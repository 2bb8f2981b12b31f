//! Random numbers of the kinds that make programs take their different paths.

use num_bigint::BigInt;
use passlens_ir::{ApInt, Module, TypeId};

use passlens_interp::input::Literal;

use super::Hints;

const EDGE_FLOATS: [f64; 10] = [
    -0.0,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
    0.1,
    f64::MAX,
    f32::MAX as f64,
    1e-40,
    5e-324,
    16_777_217.0,
];

pub(crate) struct Dice<'a> {
    pub rng: fastrand::Rng,
    pub(super) hints: &'a Hints,
    /// From 0, where all values are ordinary, to 1.
    wildness: f32,
}

impl<'a> Dice<'a> {
    pub fn new(hints: &'a Hints, seed: u64, wildness: f32) -> Self {
        Self { rng: fastrand::Rng::with_seed(seed), hints, wildness }
    }

    /// Other dice, whose values are all ordinary.
    pub(super) fn tame(&mut self) -> Self {
        Self::new(self.hints, self.rng.u64(..), 0.0)
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    /// True with this probability at the wildest, and less often otherwise.
    pub(super) fn rarely(&mut self, probability: f32) -> bool {
        self.rng.f32() < probability * self.wildness
    }

    /// Draws the same whatever the width of `usize` is.
    pub(super) fn index(&mut self, count: usize) -> usize {
        self.rng.u32(..count.max(1) as u32) as usize
    }

    pub fn pick<'b, T>(&mut self, items: &'b [T]) -> Option<&'b T> {
        items.get(self.index(items.len()))
    }

    /// A value for an integer or floating-point type.
    pub fn number(&mut self, module: &Module, ty: TypeId) -> Literal {
        match (module.types.int_width(ty), module.types.float_kind(ty)) {
            (Some(1), _) => Literal::int(u8::from(self.rng.bool())),
            (Some(width), _) => Literal::Int(self.integer(width.min(1 << 16)).to_signed()),
            (_, Some(_)) => Literal::Float(self.float().to_bits()),
            _ => Literal::int(0),
        }
    }

    fn nudge(&mut self, width: u32) -> ApInt {
        ApInt::signed(width, if self.one_in(3) { self.rng.i64(-1..=1) } else { 0 })
    }

    /// A constant of the code, one next to it, or one well past it for a loop that it bounds.
    pub(super) fn constant(&mut self, width: u32) -> Option<ApInt> {
        let hints = self.hints;
        let constant = ApInt::from_bigint(width, self.pick(&hints.integers)?);
        Some(if self.one_in(6) {
            constant.add(&constant).add(&ApInt::new(width, 3))
        } else {
            constant.add(&self.nudge(width))
        })
    }

    fn integer(&mut self, width: u32) -> ApInt {
        if self.rarely(0.2) {
            self.any_bits(width).ashr(if self.one_in(2) { 0 } else { self.rng.u32(..width) })
        } else if self.rarely(0.3) {
            let power = ApInt::new(width, 1).shl(self.rng.u32(..width));
            let edges = [
                ApInt::all_ones(width),
                ApInt::signed_min(width),
                ApInt::signed_max(width),
                power,
                ApInt::new(width, width.into()),
            ];
            self.pick(&edges).expect("there are edges").add(&self.nudge(width))
        } else if let Some(constant) = self.rarely(0.5).then(|| self.constant(width)).flatten() {
            constant
        } else if self.rarely(0.3) {
            ApInt::signed(width, self.rng.i64(-16..72))
        } else {
            ApInt::new(width, if self.one_in(6) { self.rng.u64(..14) } else { self.rng.u64(..5) })
        }
    }

    fn any_bits(&mut self, width: u32) -> ApInt {
        ApInt::from_bigint(
            width,
            &(0..width.div_ceil(64)).fold(BigInt::ZERO, |bits, _| (bits << 64) + self.rng.u64(..)),
        )
    }

    /// A value from the start of a range that may wrap, up to its end.
    pub fn within(&mut self, (start, end): (&ApInt, &ApInt)) -> ApInt {
        let length = end.sub(start);
        let distance = if self.one_in(5) {
            ApInt::new(start.width(), 1).neg().add(&length)
        } else {
            self.integer(start.width())
        };
        start.add(&distance.urem(&length).unwrap_or(distance))
    }

    fn float(&mut self) -> f64 {
        let hints = self.hints;
        if self.rarely(0.35) {
            *self.pick(&EDGE_FLOATS).expect("there are edges")
        } else if self.rarely(0.3) {
            libm::ldexp(self.rng.f64() - 0.5, self.rng.i32(-20..40))
        } else if let Some(&constant) = self.pick(&hints.floats).filter(|_| self.rarely(0.4)) {
            constant
        } else {
            f64::from(self.rng.i32(-4..12)) / 2.0
        }
    }
}
