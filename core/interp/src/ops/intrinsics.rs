//! The intrinsics that only compute.

use passlens_ir::{ApInt, BinOp, Flags, Intrinsic, Op, RmwOp, TypeId};

use super::{Dependence, Evaluator, Lane, Operation, Rule, float, integer};
use crate::ending::{Run, unsupported};
use crate::value::Val;

const TOTAL: Rule = Rule { dependence: Dependence::Any, may_poison: false };

impl Evaluator<'_> {
    pub(crate) fn compute_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        name: &str,
        operation: Operation,
    ) -> Run<Val> {
        use Intrinsic::*;
        let Operation { operands, types, result, .. } = operation;
        match intrinsic {
            Expect
            | ExpectWithProbability
            | LaunderInvariantGroup
            | StripInvariantGroup
            | ThreadlocalAddress => Ok(operands[0].clone()),
            Ptrmask if self.width(types[1])? == self.width(result)? => self.mask_pointer(operation),
            SaddWithOverflow => self.with_overflow(BinOp::Add, ApInt::sadd_overflows, operation),
            UaddWithOverflow => self.with_overflow(BinOp::Add, ApInt::uadd_overflows, operation),
            SsubWithOverflow => self.with_overflow(BinOp::Sub, ApInt::ssub_overflows, operation),
            UsubWithOverflow => self.with_overflow(BinOp::Sub, ApInt::usub_overflows, operation),
            SmulWithOverflow => self.with_overflow(BinOp::Mul, ApInt::smul_overflows, operation),
            UmulWithOverflow => self.with_overflow(BinOp::Mul, ApInt::umul_overflows, operation),
            ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSmax | ReduceSmin
            | ReduceUmax | ReduceUmin => self.reduce(intrinsic, operation),
            IsFpclass => {
                let kind = self.float_kind(types[0])?;
                self.lanewise(operation, Rule { dependence: Dependence::Numeric(kind), ..TOTAL }, &|values| {
                    let class = float::class(float::from_bits(kind, &values[0]));
                    Ok(Lane::truth(values[1].to_u64().is_some_and(|mask| mask & u64::from(class) != 0)))
                })
            }
            Ldexp | Powi if self.float_kind(result)?.bits() <= 64 => self.scale(intrinsic, operation),
            Abs | Smax | Smin | Umax | Umin | Scmp | Ucmp | Ctpop | Ctlz | Cttz | Bswap | Bitreverse
            | Fshl | Fshr | UaddSat | UsubSat | SaddSat | SsubSat | UshlSat | SshlSat => {
                let width = self.width(result)?;
                let is_partial = matches!(intrinsic, Abs | Ctlz | Cttz) && operands[1] != Val::Word(0);
                let rule = Rule { may_poison: is_partial || matches!(intrinsic, UshlSat | SshlSat), ..TOTAL };
                let evaluate = |values: &[ApInt]| integer::intrinsic(intrinsic, values, width);
                self.lanewise(operation, rule, &|values| {
                    evaluate(values).map_or_else(|| unsupported!("{name}"), Ok)
                })
            }
            _ => self
                .float_intrinsic(intrinsic, operation)
                .unwrap_or_else(|| unsupported!("the intrinsic {name}")),
        }
    }

    fn with_overflow(
        &mut self,
        op: BinOp,
        overflows: fn(&ApInt, &ApInt) -> bool,
        operation: Operation,
    ) -> Run<Val> {
        let value = self.compute(Op::Binary(op), Operation { result: operation.types[0], ..operation })?;
        let flag =
            self.lanewise(operation, TOTAL, &|values| Ok(Lane::truth(overflows(&values[0], &values[1]))))?;
        Ok(Val::Members([value, flag].into()))
    }

    fn reduce(&mut self, intrinsic: Intrinsic, operation: Operation) -> Run<Val> {
        let result: TypeId = operation.result;
        let lanes = operation.operands[0].lanes();
        lanes[1..].iter().try_fold(lanes[0].clone(), |so_far, lane| {
            let operands = &[so_far, lane.clone()];
            let step = Operation { flags: Flags::empty(), operands, types: &[result; 2], result };
            let op = match intrinsic {
                Intrinsic::ReduceAdd => BinOp::Add,
                Intrinsic::ReduceMul => BinOp::Mul,
                Intrinsic::ReduceAnd => BinOp::And,
                Intrinsic::ReduceOr => BinOp::Or,
                Intrinsic::ReduceXor => BinOp::Xor,
                Intrinsic::ReduceSmax => return self.compute_intrinsic(Intrinsic::Smax, "", step),
                Intrinsic::ReduceSmin => return self.compute_intrinsic(Intrinsic::Smin, "", step),
                Intrinsic::ReduceUmax => return self.compute_intrinsic(Intrinsic::Umax, "", step),
                _ => return self.compute_intrinsic(Intrinsic::Umin, "", step),
            };
            self.compute(Op::Binary(op), step)
        })
    }

    /// `ldexp` or `powi`: a float and an integer exponent.
    fn scale(&mut self, intrinsic: Intrinsic, operation: Operation) -> Run<Val> {
        let kind = self.float_kind(operation.result)?;
        let scaled = self.lanewise(operation, TOTAL, &|values| {
            let base = float::from_bits(kind, &values[0]);
            let exponent =
                values[1].to_i64().unwrap_or(i64::MAX).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            let rounded = |value| float::rounded(float::from_f64(kind, value), &[base]);
            Ok(match intrinsic {
                Intrinsic::Ldexp => rounded(libm::ldexp(base.to_f64(), exponent)),
                _ => rounded(libm::pow(base.to_f64(), exponent.into())).loosened(),
            })
        })?;
        self.obey_fast_math(scaled, operation)
    }

    /// The value that an `atomicrmw` makes of the old one and its operand.
    pub(crate) fn combine(&mut self, op: RmwOp, operation: Operation) -> Run<Val> {
        let intrinsic = match op {
            RmwOp::Xchg => return Ok(operation.operands[1].clone()),
            RmwOp::Add => return self.compute(Op::Binary(BinOp::Add), operation),
            RmwOp::Sub => return self.compute(Op::Binary(BinOp::Sub), operation),
            RmwOp::And => return self.compute(Op::Binary(BinOp::And), operation),
            RmwOp::Or => return self.compute(Op::Binary(BinOp::Or), operation),
            RmwOp::Xor => return self.compute(Op::Binary(BinOp::Xor), operation),
            RmwOp::Fadd => return self.compute(Op::Binary(BinOp::FAdd), operation),
            RmwOp::Fsub => return self.compute(Op::Binary(BinOp::FSub), operation),
            RmwOp::Nand | RmwOp::UincWrap | RmwOp::UdecWrap | RmwOp::UsubCond => {
                return self.lanewise(operation, TOTAL, &|values| {
                    Ok(rare_update(op, &values[0], &values[1]).into())
                });
            }
            RmwOp::Max => Intrinsic::Smax,
            RmwOp::Min => Intrinsic::Smin,
            RmwOp::Umax => Intrinsic::Umax,
            RmwOp::Umin => Intrinsic::Umin,
            RmwOp::Fmax => Intrinsic::Maxnum,
            RmwOp::Fmin => Intrinsic::Minnum,
            RmwOp::Fmaximum => Intrinsic::Maximum,
            RmwOp::Fminimum => Intrinsic::Minimum,
            RmwOp::UsubSat => Intrinsic::UsubSat,
        };
        self.compute_intrinsic(intrinsic, op.into(), operation)
    }
}

fn rare_update(op: RmwOp, old: &ApInt, operand: &ApInt) -> ApInt {
    let (one, order) = (ApInt::new(old.width(), 1), old.ucmp(operand));
    match op {
        RmwOp::Nand => old.and(operand).not(),
        RmwOp::UincWrap if order.is_ge() => ApInt::zero(old.width()),
        RmwOp::UincWrap => old.add(&one),
        RmwOp::UdecWrap if old.is_zero() || order.is_gt() => operand.clone(),
        RmwOp::UdecWrap => old.sub(&one),
        _ if order.is_ge() => old.sub(operand),
        _ => old.clone(),
    }
}
