//! Whether a cycle is sure to end. LLVM IR allows an endless loop unless it is told otherwise.

use passlens_ir::{BlockId, CastOp, Flag, InstId, IntPredicate, MemoryEffects, MemoryKind, Op, Value};

use crate::values::Step;
use crate::{Facts, LoopId, Loops};

/// Whether the edge back from `latch` to `header` can be taken only finitely often in a row.
pub(super) fn cycle_ends(facts: Facts, loops: &Loops, latch: BlockId, header: BlockId) -> bool {
    let Some(id) = loops.with_header(header).filter(|&id| loops.contains(id, latch)) else {
        return facts.attrs().function.has(Flag::WillReturn);
    };
    facts.loop_ends(loops, id)
}

impl Facts<'_> {
    /// Whether the loop runs finitely many iterations. Cycles inside it are a question of their own.
    pub fn loop_ends(self, loops: &Loops, id: LoopId) -> bool {
        is_counted(self, loops, id) || self.is_promised_to_end(loops, id)
    }

    /// Whether it would be undefined for the loop to go on for ever.
    pub fn is_promised_to_end(self, loops: &Loops, id: LoopId) -> bool {
        self.attrs().function.has(Flag::WillReturn) || must_progress(self, loops, id)
    }

    /// Whether the world outside the program could notice that it ran.
    pub fn is_observable(self, inst: InstId) -> bool {
        let writes_beyond_arguments = || {
            let memory = self.call_site(inst).map_or(MemoryEffects::NONE, |site| self.call_memory(site));
            memory.without(MemoryKind::Argument).overall().writes()
        };
        match self.func[inst].op {
            Op::Fence { .. } => true,
            op => {
                op.access().is_some_and(|access| !access.is_unordered())
                    || self.is_volatile(inst)
                    || writes_beyond_arguments()
            }
        }
    }
}

/// A `mustprogress` loop may go on for ever only if it keeps doing something observable.
fn must_progress(facts: Facts, loops: &Loops, id: LoopId) -> bool {
    let func = facts.func;
    (facts.attrs().function.has(Flag::MustProgress)
        || facts.loop_is_marked(loops, id, "llvm.loop.mustprogress"))
        && !loops.blocks(id).iter().flat_map(|&block| func.insts(block)).any(|inst| facts.is_observable(inst))
}

/// Whether every iteration tests a counter that is bound to make it leave.
fn is_counted(facts: Facts, loops: &Loops, id: LoopId) -> bool {
    let (func, dominators) = (facts.func, facts.dominators());
    let Some(latch) = loops.only_latch(func, id) else { return false };
    let mut always_run = dominators.ancestors(latch).take_while(|&block| loops.contains(id, block));
    always_run.any(|block| {
        let branch = func.terminator(block);
        let exit = func.named_blocks(branch).iter().position(|&to| !loops.contains(id, to));
        let test = ExitTest { facts, loops, id, latch, branch };
        func[branch].op == Op::CondBr
            && exit.is_some_and(|exit| test.must_fail(func.operands(branch)[0], exit == 1))
    })
}

/// A branch that leaves the loop, and that every iteration runs.
struct ExitTest<'a> {
    facts: Facts<'a>,
    loops: &'a Loops,
    id: LoopId,
    latch: BlockId,
    branch: InstId,
}

impl ExitTest<'_> {
    /// Whether `condition` cannot be `truth` for ever. A conjunction fails with either of its parts.
    fn must_fail(&self, condition: Value, truth: bool) -> bool {
        let func = self.facts.func;
        let is_finite = |part: Value| match part.as_inst().map(|part| (func[part].op, func.operands(part))) {
            Some((Op::ICmp(predicate), &[left, right])) => {
                let goes_on = if truth { predicate } else { predicate.inverse() };
                self.counter_ends(left, goes_on, right) || self.counter_ends(right, goes_on.swapped(), left)
            }
            _ => false,
        };
        is_finite(condition)
            || self.facts.values().logical_parts(condition, truth).into_iter().flatten().any(is_finite)
    }

    fn counter_ends(&self, counter: Value, goes_on: IntPredicate, bound: Value) -> bool {
        let (facts, func) = (self.facts, self.facts.func);
        let is_extension = |&inst: &InstId| matches!(func[inst].op, Op::Cast(CastOp::SExt | CastOp::ZExt));
        let narrow = counter.as_inst().filter(is_extension).map(|extension| func.operands(extension)[0]);
        let Some(step) = self.step_of(narrow.unwrap_or(counter)) else { return false };
        // Branching on poison is undefined.
        if step.ends_in_poison() {
            return true;
        }
        let is_plain = narrow.is_none() && facts.module.types.int_width(facts.type_of(counter)).is_some();
        let Some(step) = step.constant.filter(|&step| step != 0 && is_plain) else { return false };
        // An odd step takes every value in turn, the bound among them.
        let meets_bound = step % 2 != 0 && !goes_on.accepts(std::cmp::Ordering::Equal);
        let never_wraps = || {
            let values = facts.values_at(self.branch);
            let inside = values.range(counter)?.satisfying(goes_on, values.range(bound)?);
            Some([false, true].into_iter().any(|signed| inside.has_room_for(step.into(), signed)))
        };
        (meets_bound || goes_on == IntPredicate::Eq) && self.loops.is_invariant(func, self.id, bound)
            || never_wraps() == Some(true)
    }

    /// What each iteration of this loop adds to `counter`.
    fn step_of(&self, counter: Value) -> Option<Step> {
        let (func, evolution) = (self.facts.func, self.facts.values_at(self.branch).evolution(counter)?);
        let is_own = func.block_of(evolution.phi) == self.loops.header(self.id)
            && func.incoming_from(evolution.phi, self.latch) == Some(evolution.next);
        is_own.then_some(evolution.step)
    }
}
