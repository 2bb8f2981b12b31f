//! Whether a callee is small enough to copy, counting what is left once constant arguments are folded into it.

use passlens_analysis::{Facts, Frequencies, Loops};
use passlens_ir::{CallSite, CastOp, Flag, InstId, Intrinsic, Op, Value};

use super::Blocker;
use super::callee::Callee;
use super::reasons::Cost;
use crate::require;
use crate::values::sccp::{Lattice, Solution, Solver};

/// The costs up to which a callee is worth inlining.
const SMALL: usize = 45;
const SMALL_IN_LOOP: usize = 60;
const SMALL_WITH_HINT: usize = 110;
/// A call that runs less often than this, for each call of its function, gains nothing from a larger body.
const SELDOM: f64 = 0.02;
/// All of a body is copied before the constants are folded, so it may be only this many times the limit.
const MOST_FOLDED: usize = 4;
/// What a call costs besides its operands, since the values that outlive it must be saved.
const CALL: usize = 3;

pub(super) fn is_small(caller: Facts, site: CallSite, callee: &Callee) -> Result<Cost, Blocker> {
    if site.has(Flag::AlwaysInline) {
        return Ok(Cost::Any);
    }
    let block = caller.func().block_of(site.inst);
    let measured = |limit: usize, place| {
        let is_bulky = callee.size > MOST_FOLDED * limit.max(SMALL);
        let cost = if is_bulky { callee.size } else { callee.cost(caller.module(), site.args) };
        (cost <= limit, Cost::Measured { cost, limit, place })
    };
    // Trivial callees are the most common, and need no analysis of the caller.
    let (is_trivial, as_call) = measured(CALL + 1 + site.args.len(), "for a call that seldom runs");
    let (fits, cost) = if !is_trivial && caller.get::<Frequencies>().of(block) < SELDOM {
        (false, as_call)
    } else if site.has(Flag::InlineHint) {
        measured(SMALL_WITH_HINT, "with `inlinehint`")
    } else if !is_trivial && caller.get::<Loops>().depth(block) > 0 {
        measured(SMALL_IN_LOOP, "in a loop")
    } else {
        measured(SMALL, "")
    };
    require(fits, Blocker::TooLarge { call: site.inst, cost }).map(|()| cost)
}

/// `arguments` are values of the caller.
pub(super) fn of_copy(callee: Facts, arguments: &[Value]) -> usize {
    let func = callee.func();
    let mut solver = Solver::across_calls(callee, true);
    for (parameter, argument) in func.args().zip(arguments) {
        solver.lower(parameter.into(), argument.as_const().map_or(Lattice::Varying, Lattice::Constant));
    }
    solver.settle();
    let solution = &solver.solution;
    let live = func.blocks().filter(|&block| solution.is_executable(block));
    live.flat_map(|block| func.insts(block)).map(|inst| of_inst(callee, solution, inst)).sum()
}

/// Roughly the number of machine instructions.
fn of_inst(facts: Facts, solution: &Solution, inst: InstId) -> usize {
    let (func, operands) = (facts.func(), facts.func().operands(inst));
    let is_known = |value: Value| matches!(solution.of(value), Lattice::Constant(_));
    match func[inst].op {
        Op::Call(_) | Op::Invoke(_) => match facts.intrinsic(inst) {
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::NoaliasScopeDecl) => 0,
            Some(Intrinsic::Assume | Intrinsic::Expect) => 0,
            Some(_) => operands.len() - 1,
            None => CALL + operands.len(),
        },
        _ if is_known(inst.into()) => 0,
        Op::Phi | Op::Br | Op::Ret | Op::Unreachable | Op::Alloca { .. } | Op::Freeze => 0,
        Op::ExtractValue(_) | Op::InsertValue(_) => 0,
        Op::Cast(CastOp::Bitcast | CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr) => 0,
        // An access adds a constant offset, and extends what it loads, at no cost.
        Op::Gep { .. } => operands[1..].iter().filter(|&&index| !is_known(index)).count(),
        Op::Cast(CastOp::ZExt | CastOp::SExt) => {
            usize::from(!operands[0].as_inst().is_some_and(|from| matches!(func[from].op, Op::Load(_))))
        }
        Op::CondBr | Op::Switch if is_known(operands[0]) => 0,
        Op::Switch => operands.len(),
        _ => 1,
    }
}
