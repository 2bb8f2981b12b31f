//! Whether a cycle is sure to end. LLVM IR allows an endless loop unless it is told otherwise.

use passlens_ir::{BinOp, BlockId, Flag, Flags, InstId, IntPredicate, MemoryEffects, MemoryKind, Op, Value};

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
        self.attrs().function.has(Flag::WillReturn)
            || is_counted(self, loops, id)
            || must_progress(self, loops, id)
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
    always_run.any(|block| exit_is_reached(facts, loops, id, latch, func.terminator(block)).unwrap_or(false))
}

fn exit_is_reached(facts: Facts, loops: &Loops, id: LoopId, latch: BlockId, branch: InstId) -> Option<bool> {
    let func = facts.func;
    let compare = func.operands(branch).first().filter(|_| func[branch].op == Op::CondBr)?.as_inst()?;
    let (Op::ICmp(predicate), &[left, right]) = (func[compare].op, func.operands(compare)) else {
        return None;
    };
    let exit = func.named_blocks(branch).iter().position(|&to| !loops.contains(id, to))?;
    let goes_on = if exit == 1 { predicate } else { predicate.inverse() };
    let (goes_on, counter, bound) = if loops.is_invariant(func, id, right) {
        (goes_on, left, right)
    } else {
        (goes_on.swapped(), right, left)
    };
    let (step, flags) = counter_step(facts, loops.header(id), latch, counter.as_inst()?)?;

    // A counter that may not wrap ends in poison, and branching on poison is undefined.
    let may_not_wrap = step != 0 && flags.intersects(Flags::NSW | Flags::NUW | Flags::NUSW);
    // One with an odd step takes every value in turn, the bound among them.
    let meets_bound =
        step % 2 != 0 && !goes_on.accepts(std::cmp::Ordering::Equal) && loops.is_invariant(func, id, bound);
    let leaves_at_once = step != 0 && goes_on == IntPredicate::Eq && loops.is_invariant(func, id, bound);
    Some(may_not_wrap || meets_bound || leaves_at_once)
}

/// The constant by which `counter`, a header phi or its next value, grows in each iteration.
fn counter_step(facts: Facts, header: BlockId, latch: BlockId, counter: InstId) -> Option<(i64, Flags)> {
    let Facts { module, func, .. } = facts;
    let phi = if func[counter].op.is_phi() { counter } else { func.operands(counter).first()?.as_inst()? };
    if !func[phi].op.is_phi() || func.block_of(phi) != header {
        return None;
    }
    let next = func.incoming_from(phi, latch)?.as_inst().filter(|&next| counter == phi || counter == next)?;
    let (&base, rest) = func.operands(next).split_first()?;
    let step = match func[next].op {
        Op::Binary(BinOp::Add | BinOp::Sub) => module.constants.as_int(rest[0])?.to_i64()?,
        Op::Gep { source } if func[next].flags.contains(Flags::NUSW) => {
            module.gep_constant_offset(source, rest, module.types.address_space(func[next].ty)?)?
        }
        _ => return None,
    };
    (base == Value::Inst(phi)).then_some((step, func[next].flags))
}
