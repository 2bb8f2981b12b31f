//! Hoisting: an instruction that does the same in every iteration runs once, in the preheader.
//!
//! It must do the same: its operands are invariant, and so is the memory that it touches. And it
//! must be allowed to run there: the loop was sure to run it anyway, or it can do no harm.

use passlens_analysis::memory::{Effect, Iteration, LoopClobber, Tags};
use passlens_analysis::{Doubt, Facts, Harmless, Hazard, RuledOut};
use passlens_ir::{CastOp, InstId, Intrinsic, MdKind, ModRef, Op, Place, Value};
use strum::{AsRefStr, VariantNames};

use super::movable::{self, Tie};
use super::{Forced, InLoop, Loop, reassociate};
use crate::Editor;

/// How many other accesses a write is compared with before giving up.
const CONFLICT_BUDGET: usize = 500;
/// How many of the edges that were ruled out a plan keeps, to show.
const SHOWN_EDGES: usize = 4;

#[derive(AsRefStr, VariantNames)]
#[expect(clippy::enum_variant_names, reason = "`-stats` lists these beside the plans that sink and promote")]
pub(super) enum Plan {
    HoistedSureToRun { memory: Steady, ruled_out: Vec<RuledOut> },
    HoistedSpeculatively { memory: Steady, harmless: Harmless, doubt: Option<Doubt>, sheds_promises: bool },
    HoistedByForce(Blocker),
}

/// Why memory does not make one iteration's execution differ from the next one's.
#[derive(Clone, Copy)]
pub(super) enum Steady {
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

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(super) enum Blocker {
    Tied(Tie),
    VaryingOperand(Value),
    /// It may read what it writes, so running it once is not running it many times.
    Accumulates,
    Clobbered {
        by: InstId,
        effect: Effect,
    },
    SharesMemory {
        with: InstId,
        effect: Effect,
    },
    FenceAmongAccesses {
        with: InstId,
    },
    /// It may stop the program, and would do so before an effect that used to come first.
    WouldOvertake {
        earlier: InstId,
    },
    MayNotRun {
        doubt: Doubt,
        hazard: Hazard,
    },
    SpeculationOff(Doubt),
    HoistOutOfBudget,
}

impl Blocker {
    /// Whether the move would still give valid IR.
    pub(super) fn is_forcible(self) -> bool {
        !matches!(self, Blocker::VaryingOperand(_) | Blocker::Tied(Tie::Structural))
    }
}

/// Gives whether a write has left the loop.
pub(super) fn run(editor: &mut Editor, nest: &mut Loop, forced: &mut Forced) -> bool {
    let mut moved_write = false;
    for inst in nest.candidates(editor.func()) {
        let plan = match can_hoist(editor.facts(), nest, inst) {
            Ok(plan) => plan,
            Err(blocker) if blocker.is_forcible() && forced.claim(editor, inst) => {
                Plan::HoistedByForce(blocker)
            }
            Err(blocker) => {
                if !reassociate::run(editor, nest, inst) {
                    editor.refuse(inst, nest.about(inst, blocker));
                }
                continue;
            }
        };
        if editor.commit(inst, nest.about(inst, plan), |editor, plan| apply(editor, nest, plan)).is_some() {
            moved_write |= editor.facts().memory_access(inst).writes();
            if editor.facts().interruption(inst).is_some() {
                nest.refresh(editor.facts());
            }
        }
    }
    moved_write
}

fn can_hoist(facts: Facts, nest: &Loop, inst: InstId) -> Result<Plan, Blocker> {
    let func = facts.func;
    if let Some(operand) = nest.varying_operand(func, inst) {
        return Err(Blocker::VaryingOperand(operand));
    }
    movable::check(facts, nest, inst).map_err(Blocker::Tied)?;
    let memory = steady_memory(facts, nest, inst)?;

    let sheds_promises = facts.without_guarded_promises(inst) != func[inst];
    let speculation = || facts.can_speculate(inst, nest.entry(func));
    if nest.may_speculate
        && func[inst].op.is_computation()
        && !sheds_promises
        && speculation() == Ok(Harmless::Total)
    {
        return Ok(Plan::HoistedSpeculatively {
            memory,
            harmless: Harmless::Total,
            doubt: None,
            sheds_promises,
        });
    }
    let must_execute = nest.must_execute(facts);
    if let Err(doubt) = must_execute.reaches(facts, inst) {
        if !nest.may_speculate {
            return Err(Blocker::SpeculationOff(doubt));
        }
        let harmless = speculation().map_err(|hazard| Blocker::MayNotRun { doubt, hazard })?;
        return Ok(Plan::HoistedSpeculatively { memory, harmless, doubt: Some(doubt), sheds_promises });
    }
    keeps_order(facts, nest, inst)?;
    let position = |inst| nest.loops.position(func.block_of(inst));
    let on_the_way = must_execute.ruled_out.iter().take_while(|edge| position(edge.branch) < position(inst));
    Ok(Plan::HoistedSureToRun { memory, ruled_out: on_the_way.take(SHOWN_EDGES).cloned().collect() })
}

fn steady_memory(facts: Facts, nest: &Loop, inst: InstId) -> Result<Steady, Blocker> {
    let access = facts.memory_access(inst);
    match facts.intrinsic(inst) {
        Some(Intrinsic::Assume | Intrinsic::Guard) => return Ok(Steady::Statement),
        Some(Intrinsic::InvariantStart) if facts.func.is_unused(inst) => return Ok(Steady::Statement),
        _ => {}
    }
    if access.is_empty() {
        Ok(Steady::Untouched)
    } else if access == ModRef::REF {
        is_not_written(facts, nest, inst)
    } else if matches!(facts.func[inst].op, Op::Fence { .. }) {
        let other =
            nest.insts(facts.func).find(|&other| other != inst && !facts.memory_access(other).is_empty());
        other.map_or(Ok(Steady::SoleWriter), |with| Err(Blocker::FenceAmongAccesses { with }))
    } else if access == ModRef::MOD {
        is_sole_writer(facts, nest, inst)
    } else {
        Err(Blocker::Accumulates)
    }
}

fn is_not_written(facts: Facts, nest: &Loop, reader: InstId) -> Result<Steady, Blocker> {
    match facts.clobber_in_loop(reader, nest.id) {
        Ok(()) if facts.metadata(reader, MdKind::InvariantLoad).is_some() => Ok(Steady::InvariantLoad),
        Ok(()) => Ok(Steady::NotWritten),
        Err(_) if repeats_first_value(facts, nest, reader) => Ok(Steady::InvariantGroup),
        Err(clobber) => {
            invariant_start(facts, nest, reader).map(Steady::InvariantStart).ok_or(match clobber {
                LoopClobber::By(by, effect) => Blocker::Clobbered { by, effect },
                LoopClobber::OutOfBudget => Blocker::HoistOutOfBudget,
            })
        }
    }
}

/// A load with `!invariant.group` always gives what it first gave, so only earlier writes matter.
fn repeats_first_value(facts: Facts, nest: &Loop, load: InstId) -> bool {
    let mut earlier = nest.insts(facts.func).take_while(|&inst| inst != load);
    facts.metadata(load, MdKind::InvariantGroup).is_some()
        && nest.must_execute(facts).reaches(facts, load).is_ok()
        && earlier.all(|writer| facts.clobbers(writer, load, Iteration::Across(nest.header)).is_none())
}

/// A call before the loop that declares the loaded bytes constant, and that nothing ends.
fn invariant_start(facts: Facts, nest: &Loop, load: InstId) -> Option<InstId> {
    const USES: usize = 16;
    let Facts { module, func, .. } = facts;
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
fn is_sole_writer(facts: Facts, nest: &Loop, writer: InstId) -> Result<Steady, Blocker> {
    let (func, dominators) = (facts.func, facts.dominators());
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
    Ok(Steady::SoleWriter)
}

/// An instruction that may stop the program must not overtake what would have been seen first.
fn keeps_order(facts: Facts, nest: &Loop, inst: InstId) -> Result<(), Blocker> {
    let starts_invariance = facts.intrinsic(inst) == Some(Intrinsic::InvariantStart);
    if facts.interruption(inst).is_none() && !starts_invariance {
        return Ok(());
    }
    // A call that only reads and cannot throw can but spin, and then plain stores stay unseen.
    let can_only_spin = !facts.may_throw(inst) && !facts.memory_access(inst).writes() && !starts_invariance;
    let matters = |&earlier: &InstId| {
        let is_statement =
            matches!(facts.intrinsic(earlier), Some(Intrinsic::Assume | Intrinsic::NoaliasScopeDecl));
        !is_statement
            && if can_only_spin {
                facts.is_observable(earlier)
            } else {
                facts.memory_access(earlier).writes()
            }
    };
    let earlier = nest.insts(facts.func).take_while(|&earlier| earlier != inst).find(matters);
    earlier.map_or(Ok(()), |earlier| Err(Blocker::WouldOvertake { earlier }))
}

fn apply(editor: &mut Editor, nest: &Loop, &InLoop { inst, ref reason, .. }: &InLoop<Plan>) {
    let mut hoisted = match reason {
        Plan::HoistedSpeculatively { .. } => editor.facts().without_guarded_promises(inst),
        _ => editor.func()[inst],
    };
    // A noalias scope that the loop declares says nothing about what comes before the loop.
    let (facts, entry) = (editor.facts(), nest.entry(editor.func()));
    let tags = Tags::of(facts.module, hoisted.metadata);
    if facts.tags_valid_at(tags, entry) != tags {
        hoisted.metadata = facts.tags_valid_at(tags, entry).attach(facts.module, hoisted.metadata);
    }
    editor.update(inst, |inst| *inst = hoisted);
    editor.move_to(inst, Place::Before(entry));
}
