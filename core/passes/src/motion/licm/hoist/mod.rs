//! Hoisting: an instruction that does the same in every iteration runs once, in the preheader.
//!
//! It must do the same: its operands are invariant, and so is the memory that it touches. And it
//! must be allowed to run there: the loop was sure to run it anyway, or it can do no harm.

mod memory;

use passlens_analysis::memory::{Effect, Tags};
use passlens_analysis::{Facts, NotGuaranteed, RuledOut, SafeToSpeculate, UnsafeToSpeculate};
use passlens_ir::{InsertPoint, InstId, Intrinsic, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

pub(super) use self::memory::InvariantMemory;
use self::memory::has_invariant_memory;
use super::movable::{self, Pin};
use super::{Forced, Loop, Sequel, reassociate};
use crate::{Checklist, Editor, require};

/// How many of the edges that were ruled out a plan keeps, to show.
const SHOWN_EDGES: usize = 4;

/// What hoisting needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "its operands are loop-invariant (the same in every iteration)")]
    InvariantOperands,
    #[strum(serialize = "it is not pinned (nothing ties it to its place)")]
    Movable,
    #[strum(serialize = "its memory is loop-invariant (no access that may alias it interferes)")]
    InvariantMemory,
    #[strum(
        serialize = "it is guaranteed to execute (sure to run), or safe to speculate (harmless to run anyway)"
    )]
    SafeToExecute,
    #[strum(serialize = "it overtakes no effect that must come first")]
    KeepsOrder,
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
#[expect(clippy::enum_variant_names, reason = "`-stats` lists these beside the plans that sink and promote")]
pub(super) enum Plan {
    HoistedSureToRun,
    HoistedSpeculatively,
    HoistedByForce(Blocker),
}

/// Why it may run in the preheader.
#[derive(Clone)]
pub(super) enum Execution {
    Guaranteed {
        ruled_out: Vec<RuledOut>,
    },
    /// With no `why_not`, nobody asked whether it is guaranteed to execute.
    Speculated {
        harmless: SafeToSpeculate,
        why_not: Option<NotGuaranteed>,
        sheds_promises: bool,
    },
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(super) enum Blocker {
    Pinned(Pin),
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
        why_not: NotGuaranteed,
        hazard: UnsafeToSpeculate,
    },
    SpeculationOff(NotGuaranteed),
    HoistOutOfBudget,
}

pub(super) struct Refusal {
    pub blocker: Blocker,
    pub sequel: Option<Sequel>,
}

impl AsRef<str> for Refusal {
    fn as_ref(&self) -> &str {
        self.blocker.as_ref()
    }
}

impl Blocker {
    /// Whether the move would still give valid IR.
    pub(super) fn is_forcible(self) -> bool {
        !matches!(self, Blocker::VaryingOperand(_) | Blocker::Pinned(Pin::Structural))
    }
}

/// Gives whether a write has left the loop.
pub(super) fn run(editor: &mut Editor, nest: &mut Loop, forced: &mut Forced) -> bool {
    let mut moved_write = false;
    for inst in nest.candidates(editor.func()) {
        let mut checks = editor.checklist::<Condition>();
        let plan = match can_hoist(editor.facts(), nest, inst, &mut checks) {
            Ok(plan) => plan,
            Err(blocker) if blocker.is_forcible() && forced.claim(editor, inst) => {
                Plan::HoistedByForce(blocker)
            }
            Err(blocker) => {
                if !reassociate::run(editor, nest, inst) {
                    let sequel = await_promotion(editor, nest, inst, blocker);
                    editor.refuse(inst, checks.with(nest.about(inst, Refusal { blocker, sequel })));
                }
                continue;
            }
        };
        let reason = checks.with(nest.about(inst, plan));
        if editor.commit(inst, reason, |editor, _| apply(editor, nest, inst, plan)).is_some() {
            moved_write |= editor.facts().memory_access(inst).writes();
            if editor.facts().interruption(inst).is_some() {
                nest.refresh(editor.facts());
            }
        }
    }
    moved_write
}

fn await_promotion(editor: &Editor, nest: &mut Loop, inst: InstId, blocker: Blocker) -> Option<Sequel> {
    let (Blocker::Clobbered { by, .. }, true) = (blocker, editor.options().record) else { return None };
    let sequel = Sequel::default();
    nest.blocked_loads.insert(inst, (by, sequel.clone()));
    Some(sequel)
}

fn can_hoist(facts: Facts, nest: &Loop, inst: InstId, checks: &mut Checklist) -> Result<Plan, Blocker> {
    checks.check(Condition::InvariantOperands, has_invariant_operands(facts, nest, inst))?;
    checks.check(Condition::Movable, movable::check(facts, nest, inst).map_err(Blocker::Pinned))?;
    checks.prove(Condition::InvariantMemory, has_invariant_memory(facts, nest, inst))?;
    let execution = checks.prove(Condition::SafeToExecute, is_safe_to_execute(facts, nest, inst))?;
    checks.check(Condition::KeepsOrder, keeps_order(facts, nest, inst))?;
    Ok(match execution {
        Execution::Guaranteed { .. } => Plan::HoistedSureToRun,
        Execution::Speculated { .. } => Plan::HoistedSpeculatively,
    })
}

fn has_invariant_operands(facts: Facts, nest: &Loop, inst: InstId) -> Result<(), Blocker> {
    nest.varying_operand(facts.func(), inst).map_or(Ok(()), |operand| Err(Blocker::VaryingOperand(operand)))
}

fn is_safe_to_execute(facts: Facts, nest: &Loop, inst: InstId) -> Result<Execution, Blocker> {
    let func = facts.func();
    let sheds_promises = facts.without_guarded_promises(inst) != func[inst];
    let speculation = || facts.can_speculate(inst, nest.entry(func));
    // Plain arithmetic loses nothing by being speculated, which saves asking the costlier question.
    let is_plain = nest.may_speculate && func[inst].op.is_computation() && !sheds_promises;
    if is_plain && speculation() == Ok(SafeToSpeculate::Total) {
        return Ok(Execution::Speculated { harmless: SafeToSpeculate::Total, why_not: None, sheds_promises });
    }
    let must_execute = nest.must_execute(facts);
    if let Err(why_not) = must_execute.reaches(facts, inst) {
        require(nest.may_speculate, Blocker::SpeculationOff(why_not))?;
        let harmless = speculation().map_err(|hazard| Blocker::MayNotRun { why_not, hazard })?;
        return Ok(Execution::Speculated { harmless, why_not: Some(why_not), sheds_promises });
    }
    let position = |inst| nest.loops.position(func.block_of(inst));
    let on_the_way = must_execute.ruled_out.iter().take_while(|edge| position(edge.branch) < position(inst));
    Ok(Execution::Guaranteed { ruled_out: on_the_way.take(SHOWN_EDGES).cloned().collect() })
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
    let earlier = nest.insts(facts.func()).take_while(|&earlier| earlier != inst).find(matters);
    earlier.map_or(Ok(()), |earlier| Err(Blocker::WouldOvertake { earlier }))
}

fn apply(editor: &mut Editor, nest: &Loop, inst: InstId, plan: Plan) {
    let mut hoisted = match plan {
        Plan::HoistedSpeculatively => editor.facts().without_guarded_promises(inst),
        _ => editor.func()[inst],
    };
    // A noalias scope that the loop declares says nothing about what comes before the loop.
    let (facts, entry) = (editor.facts(), nest.entry(editor.func()));
    let tags = Tags::of(facts.module(), hoisted.metadata);
    if facts.tags_valid_at(tags, entry) != tags {
        hoisted.metadata = facts.tags_valid_at(tags, entry).attach(facts.module(), hoisted.metadata);
    }
    editor.update(inst, |inst| *inst = hoisted);
    editor.move_to(inst, InsertPoint::Before(entry));
}
