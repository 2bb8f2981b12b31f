//! Integer arithmetic, and when its flags make it poison.

use passlens_ir::{ApInt, BinOp, Flags, IntPredicate, Intrinsic, Value};

use super::{Encoder, Encoding, Lane, Scalar, Term};

pub(super) fn binary(op: BinOp, lane: Lane) -> Scalar {
    let (a, b) = (lane.operands[0], lane.operands[1]);
    let wraps = |signed: fn(Term, Term) -> Term, unsigned: fn(Term, Term) -> Term| {
        lane.breaks(Flags::NSW, || signed(a, b)) | lane.breaks(Flags::NUW, || unsigned(a, b))
    };
    let shifted_right =
        |bits: Term| (bits, is_too_far(b) | lane.breaks(Flags::EXACT, || bits.shl(b).differs(a)));
    let (bits, poison) = match op {
        BinOp::Add => (a + b, wraps(Term::sadd_overflows, Term::uadd_overflows)),
        BinOp::Sub => (a - b, wraps(Term::ssub_overflows, Term::usub_overflows)),
        BinOp::Mul => (a * b, wraps(Term::smul_overflows, Term::umul_overflows)),
        BinOp::UDiv => (a.udiv(b), lane.breaks(Flags::EXACT, || !a.urem(b).is_zero())),
        BinOp::SDiv => (a.sdiv(b), lane.breaks(Flags::EXACT, || !a.srem(b).is_zero())),
        BinOp::URem => (a.urem(b), Term::FALSE),
        BinOp::SRem => (a.srem(b), Term::FALSE),
        BinOp::Shl => (a.shl(b), is_too_far(b) | wraps(sshl_overflows, ushl_overflows)),
        BinOp::LShr => shifted_right(a.lshr(b)),
        BinOp::AShr => shifted_right(a.ashr(b)),
        BinOp::And => (a & b, Term::FALSE),
        BinOp::Or => (a | b, lane.breaks(Flags::DISJOINT, || !(a & b).is_zero())),
        BinOp::Xor => (a ^ b, Term::FALSE),
        _ => unreachable!("{op:?} is on floats"),
    };
    Scalar { bits, poison }
}

fn is_too_far(amount: Term) -> Term {
    let width = amount.width();
    Term::int(width, width.into()).ule(amount)
}

fn sshl_overflows(value: Term, amount: Term) -> Term {
    value.shl(amount).ashr(amount).differs(value)
}

fn ushl_overflows(value: Term, amount: Term) -> Term {
    value.shl(amount).lshr(amount).differs(value)
}

fn signed_min(width: u32) -> Term {
    Term::constant(ApInt::signed_min(width))
}

pub(crate) fn compare(predicate: IntPredicate, left: Term, right: Term) -> Term {
    match predicate {
        IntPredicate::Eq => left.equals(right),
        IntPredicate::Ult => left.ult(right),
        IntPredicate::Slt => left.slt(right),
        IntPredicate::Ugt | IntPredicate::Sgt => compare(predicate.swapped(), right, left),
        _ => !compare(predicate.inverse(), left, right),
    }
}

impl Encoder<'_, '_> {
    pub(super) fn check_division(&mut self, op: BinOp, values: &[Value]) -> Encoding<()> {
        let operands = self.operands(values)?;
        for (dividend, divisor) in operands[0].iter().zip(&operands[1]) {
            self.undefined_if(divisor.poison | divisor.bits.is_zero());
            if matches!(op, BinOp::SDiv | BinOp::SRem) {
                let is_least = dividend.poison | dividend.bits.equals(signed_min(divisor.bits.width()));
                self.undefined_if(is_least & (!divisor.bits).is_zero());
            }
        }
        Ok(())
    }
}

/// `None` for an intrinsic that is not one on integers. The result has `width` bits.
pub(super) fn intrinsic(intrinsic: Intrinsic, operands: &[Term], width: u32) -> Option<Scalar> {
    use Intrinsic::*;
    let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
    let reversed = |piece: u32| {
        Term::concat_all(&(0..width / piece).map(|index| a.extract(index * piece, piece)).collect::<Vec<_>>())
    };
    let signed_limit = || a.is_negative().select(signed_min(width), !signed_min(width));
    let order = |less: Term, greater: Term| less.select(Term::ones(width), greater.resize_unsigned(width));
    let funnel = || operands[2].urem(Term::int(width, width.into())).resize_unsigned(2 * width);
    let bits = match intrinsic {
        Abs => a.is_negative().select(-a, a),
        Smax => a.slt(b).select(b, a),
        Smin => a.slt(b).select(a, b),
        Umax => a.ult(b).select(b, a),
        Umin => a.ult(b).select(a, b),
        Scmp => order(a.slt(b), b.slt(a)),
        Ucmp => order(a.ult(b), b.ult(a)),
        Ctpop => a.count_ones(),
        Ctlz => a.leading_zeros(),
        Cttz => a.trailing_zeros(),
        Bswap => reversed(8),
        Bitreverse => reversed(1),
        Fshl => a.concat(b).shl(funnel()).extract(width, width),
        Fshr => a.concat(b).lshr(funnel()).extract(0, width),
        UaddSat => a.uadd_overflows(b).select(Term::ones(width), a + b),
        UsubSat => a.usub_overflows(b).select(Term::zero(width), a - b),
        SaddSat => a.sadd_overflows(b).select(signed_limit(), a + b),
        SsubSat => a.ssub_overflows(b).select(signed_limit(), a - b),
        UshlSat => ushl_overflows(a, b).select(Term::ones(width), a.shl(b)),
        SshlSat => sshl_overflows(a, b).select(signed_limit(), a.shl(b)),
        _ => return None,
    };
    let poison = match intrinsic {
        Abs => b & a.equals(signed_min(width)),
        Ctlz | Cttz => b & a.is_zero(),
        UshlSat | SshlSat => is_too_far(b),
        _ => Term::FALSE,
    };
    Some(Scalar { bits, poison })
}
