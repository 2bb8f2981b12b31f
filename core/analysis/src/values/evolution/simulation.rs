//! Counts a short loop by running it, when its test depends on constants alone, as with `i *= 2`.

use passlens_ir::{ConstId, InstId, Value};

use super::Expr;
use super::exit_test::ExitTest;

const MOST_ITERATIONS: i64 = 100;
const MOST_INSTS: usize = 16;

impl ExitTest<'_> {
    /// The first iteration on which `condition` is not `truth`.
    pub(super) fn simulated(self, condition: Value, truth: bool) -> Option<Expr> {
        let (facts, func, loops) = (self.evolution.facts, self.evolution.facts.func, self.evolution.loops());
        let (header, latch) = (loops.header(self.id), loops.only_latch(func, self.id)?);
        // The instructions that the test depends on, and what each holds.
        let mut state: Vec<(InstId, Option<ConstId>)> = Vec::new();
        let mut work = vec![condition];
        while let Some(value) = work.pop() {
            if value.as_const().is_some() || state.iter().any(|&(inst, _)| value == inst.into()) {
                continue;
            }
            let inst =
                value.as_inst().filter(|&inst| loops.innermost(func.block_of(inst)) == Some(self.id))?;
            (state.len() < MOST_INSTS && !facts.memory_access(inst).reads()).then_some(())?;
            if func[inst].op.is_phi() {
                let mut starts = func.incoming(inst).filter(|&(from, _)| from != latch);
                let (_, start) =
                    starts.next().filter(|_| func.block_of(inst) == header && starts.next().is_none())?;
                state.push((inst, Some(start.as_const()?)));
                work.push(func.incoming_from(inst, latch)?);
            } else {
                state.push((inst, None));
                work.extend(func.operands(inst));
            }
        }
        for iteration in 0..MOST_ITERATIONS {
            let outcome = self.evaluated(condition, &mut state)?;
            if facts.module.constants.as_int(outcome)?.is_one() != truth {
                return Some(Expr::number(32, iteration));
            }
            let mut next = Vec::new();
            for (inst, _) in state.clone() {
                let incoming = func[inst].op.is_phi().then(|| func.incoming_from(inst, latch)).flatten();
                next.push((
                    inst,
                    match incoming {
                        Some(value) => Some(self.evaluated(value, &mut state)?),
                        None => None,
                    },
                ));
            }
            state = next;
        }
        None
    }

    fn evaluated(self, value: Value, state: &mut [(InstId, Option<ConstId>)]) -> Option<ConstId> {
        let facts = self.evolution.facts;
        let Some(at) = state.iter().position(|&(inst, _)| value == inst.into()) else {
            return value.as_const().filter(|_| !facts.module.constants.is_undef_or_poison(value));
        };
        if let (inst, None) = state[at] {
            let operands: Option<Vec<_>> =
                facts.func.operands(inst).iter().map(|&operand| self.evaluated(operand, state)).collect();
            state[at].1 = facts.fold(inst, &operands?);
        }
        state[at].1.filter(|&result| !facts.module.constants.is_undef_or_poison(result))
    }
}
