//! What a value that is not poison tells of those that it is computed from: their flags have held.

use passlens_ir::{BinOp, CastOp, Flags, InstId, Intrinsic, Op, Value};

use super::inequalities::Form;
use super::prover::Prover;
use super::{Expr, no_wrap};

/// How many instructions are looked through.
const DEEPEST: u32 = 5;

impl Prover<'_> {
    /// The value must not be poison, so that the flags of all that it is computed from hold.
    pub(super) fn read_value(&mut self, value: Value, signed: bool) -> Option<Form> {
        self.read_within(value, signed, DEEPEST)
    }

    fn read_within(&mut self, value: Value, signed: bool, depth: u32) -> Option<Form> {
        let expr = self.expr(value)?;
        if let Some(inst) =
            value.as_inst().filter(|&inst| depth > 0 && !self.trusted.contains(&(inst, signed)))
        {
            self.trusted.push((inst, signed));
            self.learn_from_definition(inst, &expr, signed, depth - 1);
        }
        self.read(&expr, signed)
    }

    fn learn_from_definition(&mut self, inst: InstId, expr: &Expr, wanted: bool, depth: u32) -> Option<()> {
        let (facts, func) = (self.evolution.facts, self.evolution.facts.func);
        let (operands, flags) = (func.operands(inst), func[inst].flags);
        match func[inst].op {
            Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl | BinOp::Or)) => {
                let promises = |signed| flags.intersects(Flags::DISJOINT | no_wrap(signed));
                let signed = wanted ^ (!promises(wanted) && promises(!wanted));
                let (a, b) = (
                    self.read_within(operands[0], signed, depth)?,
                    self.read_within(operands[1], signed, depth)?,
                );
                let result = match op {
                    _ if !promises(signed) => None,
                    BinOp::Sub => a.plus(&b, -1),
                    BinOp::Mul => {
                        b.as_number().map_or_else(|| b.times(a.as_number()?), |factor| a.times(factor))
                    }
                    BinOp::Shl => a.times(1 << b.as_number().filter(|bits| (0..63).contains(bits))?),
                    _ => a.plus(&b, 1),
                };
                self.record(expr, signed, result?);
            }
            Op::Binary(op @ (BinOp::And | BinOp::URem | BinOp::LShr | BinOp::UDiv)) => {
                let (a, b) = (
                    self.read_within(operands[0], false, depth)?,
                    self.read_within(operands[1], false, depth)?,
                );
                let result = self.read(expr, false)?;
                self.system.assume(&result, 0, &a, None);
                if matches!(op, BinOp::And | BinOp::URem) {
                    self.system.assume(&result, (op == BinOp::URem).into(), &b, None);
                }
            }
            Op::Binary(op @ (BinOp::SDiv | BinOp::AShr | BinOp::SRem)) => {
                let (a, b) = (
                    self.read_within(operands[0], true, depth)?,
                    self.read_within(operands[1], true, depth)?,
                );
                let (result, zero) = (self.read(expr, true)?, Form::number(0));
                let rounds_down = op == BinOp::AShr || self.system.shows(&zero, 0, &a);
                if op == BinOp::SRem {
                    self.system.shows(&zero, 0, &b).then(|| self.system.assume(&result, 1, &b, None));
                    return rounds_down.then(|| self.system.assume(&zero, 0, &result, None));
                }
                let divisor = b.as_number().filter(|&b| b > 0 && (op == BinOp::SDiv || b < 63))?;
                let divisor = if op == BinOp::AShr { 1 << divisor } else { divisor };
                let (product, slack) =
                    (result.times(divisor)?, if flags.contains(Flags::EXACT) { 0 } else { divisor - 1 });
                self.system.assume(&product, if rounds_down { 0 } else { -slack }, &a, None);
                self.system.assume(&a, -slack, &product, None);
                if !rounds_down && slack > 0 {
                    self.conditional.push([a.clone(), a.plus(&product, -1)?]);
                }
            }
            Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)) => {
                if flags.contains(Flags::NNEG) {
                    let narrow = self.read_within(operands[0], true, depth)?;
                    self.system.assume(&Form::number(0), 0, &narrow, None);
                }
                let narrow = self.read_within(operands[0], cast == CastOp::SExt, depth)?;
                self.record(expr, wanted || cast == CastOp::SExt, narrow);
            }
            Op::Cast(CastOp::Trunc) => {
                let wide = self.read_within(operands[0], wanted, depth)?;
                flags.contains(no_wrap(wanted)).then(|| self.record(expr, wanted, wide));
            }
            Op::Call(_) if facts.intrinsic(inst) == Some(Intrinsic::UsubSat) => {
                let (a, b) = (
                    self.read_within(operands[1], false, depth)?,
                    self.read_within(operands[2], false, depth)?,
                );
                let result = self.pick([a.plus(&b, -1)?, Form::number(0)], false)?;
                self.record(expr, false, result);
            }
            Op::Phi => self.learn_from_phi(inst, expr, wanted, depth)?,
            _ => {}
        }
        Some(())
    }

    /// A phi that only adds, and does not wrap, stays on one side of its start.
    fn learn_from_phi(&mut self, phi: InstId, expr: &Expr, wanted: bool, depth: u32) -> Option<()> {
        let (evolution, func) = (self.evolution, self.evolution.facts.func);
        let id = evolution.loops.with_header(func.block_of(phi))?;
        let found = evolution.stepping(phi.into(), id, phi)?;
        let (signed, growth) =
            [wanted, !wanted].into_iter().find_map(|signed| Some((signed, found.step.growth(signed)?)))?;
        let start = self.read_within(found.start, signed, depth)?;
        if growth.low == growth.high {
            let now = start.plus(&self.iteration(evolution.counter(id)), growth.low)?;
            self.record(expr, signed, now);
        } else if growth.low >= 0 || growth.high <= 0 {
            let now = self.read(expr, signed)?;
            let (low, high) = if growth.low >= 0 { (&start, &now) } else { (&now, &start) };
            self.system.assume(low, 0, high, None);
        }
        Some(())
    }
}
