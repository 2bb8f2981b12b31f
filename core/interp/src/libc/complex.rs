//! The compiler's helpers that multiply and divide complex numbers.

use passlens_ir::float::Float;
use passlens_ir::{BinOp, FloatKind};

use super::{Call, float_value};
use crate::Val;
use crate::ending::{Run, unsupported};

/// `(a + bi) * (c + di)` or `(a + bi) / (c + di)`, by the textbook's formulas in a wider format.
pub(super) fn combine(call: &mut Call) -> Run<Val> {
    let ty = call.operation.types[0];
    let kind = call.float_kind(ty)?;
    let convert = |value: Float, kind| value.convert(kind).expect("the format is supported");
    let part = |index| call.float(call.arg(index), ty).map(|value| convert(value, FloatKind::Fp128));
    let (a, b, c, d) = (part(0)?, part(1)?, part(2)?, part(3)?);
    let sum =
        |[p, q, r, s]: [Float; 4]| p.binary(BinOp::FMul, q).binary(BinOp::FAdd, r.binary(BinOp::FMul, s));
    let parts = if call.name.starts_with("__mul") {
        [sum([a, c, b.negated(), d]), sum([a, d, b, c])]
    } else {
        [sum([a, c, b, d]), sum([b, c, a.negated(), d])].map(|it| it.binary(BinOp::FDiv, sum([c, c, d, d])))
    };
    if !call.returns_pair(ty, ty) {
        return unsupported!("@{} on this target", call.name);
    } else if parts.iter().all(|part| part.is_nan()) {
        return unsupported!("@{} of numbers that are not finite", call.name);
    }
    Ok(Val::Members(parts.map(|part| float_value(convert(part, kind))).into()))
}
