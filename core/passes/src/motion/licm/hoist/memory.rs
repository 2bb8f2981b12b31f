//! Whether the memory that an instruction touches is loop-invariant, as far as the instruction can tell.

use passlens_analysis::Facts;
use passlens_analysis::memory::{Iteration, LoopClobber};
use passlens_ir::{CastOp, InstId, Intrinsic, MdKind, ModRef, Op, Value};

use super::{Blocker, Loop};

/// How many other accesses a write is compared with before giving up.
const CONFLICT_BUDGET: usize = 500;

/// Why memory does not make one iteration's execution differ from the next one's.
#[derive(Clone, Copy)]
pub(in crate::motion::licm) enum InvariantMemory {
    Untouched,
    NotWritten,
    InvariantLoad,
    InvariantStart(InstId),
    InvariantGroup,
    /// It writes, and nothing else in the loop could tell when.
    SoleWriter,
    /// An assume, a guard or an `invariant.start`: true once, true from then on.
    Statement,
}

pub(super) fn has_invariant_memory(
    facts: Facts,
    nest: &Loop,
    inst: InstId,
) -> Result<InvariantMemory, Blocker> {
    let access = facts.memory_access(inst);
    match facts.intrinsic(inst) {
        Some(Intrinsic::Assume | Intrinsic::Guard) => return Ok(InvariantMemory::Statement),
        Some(Intrinsic::InvariantStart) if facts.func().is_unused(inst) => {
            return Ok(InvariantMemory::Statement);
        }
        _ => {}
    }
    if access.is_empty() {
        Ok(InvariantMemory::Untouched)
    } else if access == ModRef::REF {
        is_not_written(facts, nest, inst)
    } else if matches!(facts.func()[inst].op, Op::Fence { .. }) {
        let other =
            nest.insts(facts.func()).find(|&other| other != inst && !facts.memory_access(other).is_empty());
        other.map_or(Ok(InvariantMemory::SoleWriter), |with| Err(Blocker::FenceAmongAccesses { with }))
    } else if access == ModRef::MOD {
        is_sole_writer(facts, nest, inst)
    } else {
        Err(Blocker::Accumulates)
    }
}

fn is_not_written(facts: Facts, nest: &Loop, reader: InstId) -> Result<InvariantMemory, Blocker> {
    match facts.clobber_in_loop(reader, nest.id) {
        Ok(()) if facts.metadata(reader, MdKind::InvariantLoad).is_some() => {
            Ok(InvariantMemory::InvariantLoad)
        }
        Ok(()) => Ok(InvariantMemory::NotWritten),
        Err(_) if repeats_first_value(facts, nest, reader) => Ok(InvariantMemory::InvariantGroup),
        Err(clobber) => {
            invariant_start(facts, nest, reader).map(InvariantMemory::InvariantStart).ok_or(match clobber {
                LoopClobber::By(by, effect) => Blocker::Clobbered { by, effect },
                LoopClobber::OutOfBudget => Blocker::HoistOutOfBudget,
            })
        }
    }
}

/// A load with `!invariant.group` always gives what it first gave, so only earlier writes matter.
fn repeats_first_value(facts: Facts, nest: &Loop, load: InstId) -> bool {
    let mut earlier = nest.insts(facts.func()).take_while(|&inst| inst != load);
    facts.metadata(load, MdKind::InvariantGroup).is_some()
        && nest.must_execute(facts).reaches(facts, load).is_ok()
        && earlier.all(|writer| facts.clobbers(writer, load, Iteration::Across(nest.header)).is_none())
}

/// A call before the loop that declares the loaded bytes constant, and that nothing ends.
fn invariant_start(facts: Facts, nest: &Loop, load: InstId) -> Option<InstId> {
    const USES: usize = 16;
    let (module, func) = (facts.module(), facts.func());
    let size = module.layout.store_size(func[load].ty).filter(|_| matches!(func[load].op, Op::Load(_)))?;
    let is_cast = |inst: &InstId| func[*inst].op == Op::Cast(CastOp::Bitcast);
    let pointer = func.operands(load)[0];
    let uncast = pointer.as_inst().filter(is_cast).map_or(pointer, |cast| func.operands(cast)[0]);
    let spellings = func.users(uncast).take(USES).filter(is_cast).map(Value::Inst).chain([uncast]);
    spellings.flat_map(|pointer| func.users(pointer).take(USES)).find(|&call| {
        let covers = || {
            module.constants.as_int(func.operands(call)[1])?.to_i64().filter(|&bytes| bytes >= size as i64)
        };
        facts.intrinsic(call) == Some(Intrinsic::InvariantStart)
            && func.is_unused(call)
            && covers().is_some()
            && facts.dominators().precedes(func, call, nest.entry(func))
    })
}

/// Whether nothing else in the loop writes the same memory, or reads it before `writer` has run.
fn is_sole_writer(facts: Facts, nest: &Loop, writer: InstId) -> Result<InvariantMemory, Blocker> {
    let (func, dominators) = (facts.func(), facts.dominators());
    let others = nest.insts(func).filter(|&other| other != writer && !facts.memory_access(other).is_empty());
    for (count, other) in others.enumerate() {
        if count == facts.search_budget(CONFLICT_BUDGET) {
            return Err(Blocker::HoistOutOfBudget);
        }
        let iteration = Iteration::Across(nest.header);
        let effect = (facts.overlap_if_retyped(other, writer, iteration))
            .unwrap_or_else(|| facts.mod_ref_inst(other, writer, iteration));
        let sees_it_anyway = || dominators.precedes(func, writer, other) && !facts.may_synchronize(writer);
        if effect.access.writes() || effect.access.reads() && !sees_it_anyway() {
            return Err(Blocker::SharesMemory { with: other, effect });
        }
    }
    Ok(InvariantMemory::SoleWriter)
}
