//! Finds how many first iterations differ from all the others, and so are worth peeling off.

use passlens_analysis::values::ScalarEvolution;
use passlens_analysis::{Facts, LoopId};
use passlens_ir::{ApInt, BlockId, InstId, Op, Value};

use crate::loops::shape::Shape;

const MOST_PEELED: u64 = 3;

/// After `copies` iterations, `inst` always gives the same.
#[derive(Clone, Copy)]
pub(super) struct Peeling {
    pub inst: InstId,
    pub copies: u64,
}

pub(super) fn find(facts: Facts, evolution: &ScalarEvolution, id: LoopId, shape: &Shape) -> Option<Peeling> {
    let func = facts.func();
    evolution.loops().nested_in(id).next().is_none().then_some(())?;
    let phis = func.phis(shape.header).filter_map(|phi| settling_phi(facts, shape, phi));
    let tests = shape.blocks.iter().filter_map(|&block| settling_test(facts, evolution, id, shape, block));
    let best = phis.chain(tests).max_by_key(|peeling| peeling.copies)?;
    evolution.most_back_edges(id).is_none_or(|most| best.copies <= most).then_some(best)
}

/// A phi that takes an invariant value round the back edge, or another phi that does.
fn settling_phi(facts: Facts, shape: &Shape, phi: InstId) -> Option<Peeling> {
    let (func, mut value) = (facts.func(), Value::from(phi));
    if func.is_unused(phi) || func.operands(phi)[0] == func.operands(phi)[1] {
        return None;
    }
    for copies in 1..=MOST_PEELED {
        let link = value.as_inst().filter(|&it| func[it].op.is_phi() && func.block_of(it) == shape.header)?;
        value = func.incoming_from(link, shape.latch)?;
        if !shape.defines(func, value) {
            return Some(Peeling { inst: phi, copies });
        }
    }
    None
}

/// A branch within the loop on a test such as `i == 0` or `i < 2`.
fn settling_test(
    facts: Facts,
    evolution: &ScalarEvolution,
    id: LoopId,
    shape: &Shape,
    block: BlockId,
) -> Option<Peeling> {
    let (func, branch) = (facts.func(), facts.func().terminator(block));
    let stays =
        func[branch].op == Op::CondBr && func.successors(block).iter().all(|&next| shape.contains(next));
    let test = func.operands(branch).first().filter(|_| stays)?.as_inst()?;
    let (Op::ICmp(predicate), &[counter, bound]) = (func[test].op, func.operands(test)) else { return None };
    let bound = facts.module().constants.as_int(bound)?;
    // A counter that wraps comes back to its first values.
    let recurrence = evolution.recurrence(counter, id).filter(|recurrence| !recurrence.flags.is_empty())?;
    let (start, step) = (recurrence.start.as_signed()?, recurrence.step.as_signed()?);
    let outcome = |iteration: u64| {
        predicate.holds(
            &ApInt::signed(bound.width(), start.wrapping_add(step.wrapping_mul(iteration as i64))),
            bound,
        )
    };
    let settled = outcome(MOST_PEELED + 1);
    let last_other = (0..=MOST_PEELED).rfind(|&iteration| outcome(iteration) != settled)?;
    let is_final = settled == outcome(MOST_PEELED + 2) && last_other < MOST_PEELED;
    is_final.then_some(Peeling { inst: test, copies: last_other + 1 })
}
