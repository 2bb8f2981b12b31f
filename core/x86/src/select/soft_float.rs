//! The floats that SSE2 cannot compute with. They are held as their bits, in general registers.
//!
//! A `half` is computed as a `float`, an `x86_fp80` by the x87 unit, and an `fp128` by the compiler's runtime.

use passlens_ir::{BinOp, FloatPredicate, IntPredicate};

use super::Selector;
use super::shape::Kind;
use super::values::Scalar;
use crate::machine::{Arg, Cond, Inst, Op, Size, X87};

impl Selector<'_> {
    fn x87(&mut self, op: X87) {
        self.push(Inst::bare(Op::X87(op)).pin(true));
    }

    /// The x87 unit reads and writes only memory.
    fn x87_access(&mut self, op: X87, kind: Kind) {
        let (size, scratch) = (Size::exactly(kind.bits).unwrap_or(Size::Octa), self.scratch());
        self.push(Inst::effect(Op::X87(op), size, scratch, Arg::None).pin(true));
    }

    pub(super) fn push_x87(&mut self, value: Scalar) {
        let scratch = self.scratch();
        self.store(value, scratch, false);
        self.x87_access(X87::Load, value.kind);
    }

    pub(super) fn pop_x87(&mut self, kind: Kind) -> Scalar {
        self.x87_access(X87::Store, kind);
        let scratch = self.scratch();
        self.load(kind, scratch, false)
    }

    pub(super) fn in_x87(&mut self, op: X87, args: &[Scalar]) -> Scalar {
        args.iter().for_each(|&arg| self.push_x87(arg));
        self.x87(op);
        self.pop_x87(Kind::X87)
    }

    /// `fpext` and `fptrunc`, between any two types.
    pub(super) fn convert_float(&mut self, value: Scalar, to: Kind) -> Scalar {
        let name = match (value.bits(), to.bits) {
            (from, to) if from == to => return value,
            (16, _) => {
                let single = self.call_runtime("__extendhfsf2", &[value], Kind::float(32));
                return self.convert_float(single, to);
            }
            (_, 16) => value.name_from(["__truncsfhf2", "__truncdfhf2", "__truncxfhf2", "__trunctfhf2"]),
            (_, 128) => value.name_from(["__extendsftf2", "__extenddftf2", "__extendxftf2"]),
            (128, _) => Scalar::constant(to, 0).name_from(["__trunctfsf2", "__trunctfdf2", "__trunctfxf2"]),
            (80, _) | (_, 80) => {
                self.push_x87(value);
                return self.pop_x87(to);
            }
            _ => {
                let source = self.scalar_reg(value);
                return Scalar::in_reg(to, self.sse_unary(Op::FloatToFloat, to.size(), source));
            }
        };
        self.call_runtime(name, &[value], to)
    }

    /// A `half` as a `float`, and anything else as it is.
    pub(super) fn promoted(&mut self, value: Scalar) -> Scalar {
        if value.kind == Kind::HALF { self.convert_float(value, Kind::float(32)) } else { value }
    }

    /// Not for `frem`.
    pub(super) fn soft_binary(&mut self, op: BinOp, left: Scalar, right: Scalar) -> Scalar {
        let (x87, name) = match op {
            BinOp::FAdd => (X87::Add, "__addtf3"),
            BinOp::FSub => (X87::Subtract, "__subtf3"),
            BinOp::FMul => (X87::Multiply, "__multf3"),
            _ => (X87::Divide, "__divtf3"),
        };
        match left.kind {
            Kind::X87 => self.in_x87(x87, &[left, right]),
            Kind::FP128 => self.call_runtime(name, &[left, right], left.kind),
            half => {
                // A `float` has so many more bits that rounding twice does no harm.
                let [left, right] = [left, right].map(|value| self.promoted(value));
                let result = self.float_binary(op, left, right);
                self.convert_float(result, half)
            }
        }
    }

    /// What the flags say once they are set as `ucomisd` would set them.
    pub(super) fn compare_in_x87(&mut self, cond: Cond, left: Scalar, right: Scalar) -> Scalar {
        self.push_x87(right);
        self.push_x87(left);
        self.x87(X87::Compare);
        self.x87(X87::Drop);
        self.flag(cond)
    }

    pub(super) fn compare_fp128(&mut self, predicate: FloatPredicate, left: Scalar, right: Scalar) -> Scalar {
        use FloatPredicate::*;
        let (name, with_zero) = match predicate {
            Oeq => ("__eqtf2", IntPredicate::Eq),
            Ogt => ("__gttf2", IntPredicate::Sgt),
            Oge => ("__getf2", IntPredicate::Sge),
            Ord => ("__unordtf2", IntPredicate::Eq),
            Ueq => {
                let [equal, unordered] = [Oeq, Uno].map(|part| self.compare_floats(part, left, right));
                return self.binary(BinOp::Or, equal, unordered);
            }
            _ => {
                let opposite = self.compare_floats(predicate.inverse(), left, right);
                return self.not(opposite);
            }
        };
        let order = self.call_runtime(name, &[left, right], Kind::int(32));
        self.compare(with_zero, order, order.like(0))
    }
}
