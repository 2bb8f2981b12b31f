//! Sinking: a value that is used only after the loop is computed once, at the exits.
//!
//! Its operands need not be invariant, since only their last values matter. In LCSSA form every
//! use after the loop is a phi at an exit, and a copy of the instruction takes that phi's place.

use passlens_analysis::Loops;
use passlens_analysis::memory::{Effect, Iteration};
use passlens_analysis::{Facts, Freeing, Obstacle};
use passlens_ir::{BlockId, Bundles, Flag, Function, InstId, Op, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::{Forced, Loop, movable};
use crate::{Checklist, Editor, require};

/// What sinking needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "it is used only after the loop, at exits that have a place for it")]
    PlaceAtExits,
    #[strum(serialize = "it is not pinned (nothing ties it to its place)")]
    Movable,
    #[strum(serialize = "it has no effect besides its value")]
    NoEffect,
    #[strum(serialize = "what it reads, if anything, is the same at the exit")]
    SameMemory,
}

/// The exits at which the value is needed.
#[derive(Clone)]
pub(super) struct Exits(pub Vec<BlockId>);

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(super) enum Plan {
    ErasedUnused,
    Sunk,
    SunkByForce(Blocker),
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(super) enum Blocker {
    NoPlaceAtExit { exit: BlockId },
    PinnedToLoop(movable::Pin),
    HasEffect,
    OverwrittenBeforeExit { by: InstId, effect: Effect },
    FreedBeforeExit { by: InstId, how: Freeing },
    SinkOutOfBudget,
}

impl Blocker {
    pub(super) fn is_forcible(self) -> bool {
        !matches!(self, Blocker::NoPlaceAtExit { .. } | Blocker::PinnedToLoop(movable::Pin::Structural))
    }
}

/// Goes backward, so that an instruction can follow its user out of the loop.
pub(super) fn run(editor: &mut Editor, nest: &mut Loop, forced: &mut Forced) {
    for inst in nest.candidates(editor.func()).into_iter().rev() {
        let (facts, mut checks) = (editor.facts(), editor.checklist::<Condition>());
        let plan = if facts.is_dead(inst) {
            Plan::ErasedUnused
        } else if !is_used_only_afterwards(facts, nest, inst) {
            continue;
        } else {
            match can_sink(facts, nest, inst, &mut checks) {
                Ok(plan) => plan,
                // With invariant operands it is a candidate for hoisting, which gives its own answer.
                Err(_) if nest.varying_operand(facts.func(), inst).is_none() => continue,
                Err(blocker) if blocker.is_forcible() && forced.claim(editor, inst) => {
                    Plan::SunkByForce(blocker)
                }
                Err(blocker) => {
                    editor.refuse(inst, checks.with(nest.about(inst, blocker)));
                    continue;
                }
            }
        };
        editor.commit(inst, checks.with(nest.about(inst, plan)), |editor, _| apply(editor, nest, inst));
    }
    nest.refresh(editor.facts());
}

fn is_used_only_afterwards(facts: Facts, nest: &Loop, inst: InstId) -> bool {
    let func = facts.func();
    !func.is_unused(inst)
        && func.users(inst).all(|user| !nest.contains(func.block_of(user)))
        && exit_phis(func, nest, inst).next().is_some()
}

/// Outside uses of any other kind can only be in unreachable code.
fn exit_phis(func: &Function, nest: &Loop, inst: InstId) -> impl Iterator<Item = InstId> {
    func.uses(inst).filter(|&site| nest.contains(func.block_of_use(site))).map(|site| site.user)
}

fn can_sink(facts: Facts, nest: &Loop, inst: InstId, checks: &mut Checklist) -> Result<Plan, Blocker> {
    let Exits(exits) = checks.prove(Condition::PlaceAtExits, has_place_at_exits(facts, nest, inst))?;
    checks.check(Condition::Movable, movable::check(facts, nest, inst).map_err(Blocker::PinnedToLoop))?;
    let is_unique = facts.call_site(inst).is_some_and(|site| site.has(Flag::NoDuplicate));
    checks.check(
        Condition::NoEffect,
        require(!facts.has_side_effects(inst) && !is_unique, Blocker::HasEffect),
    )?;
    let mut read_at = exits.into_iter().filter(|_| facts.memory_access(inst).reads());
    checks.check(
        Condition::SameMemory,
        read_at.try_for_each(|exit| reads_the_same_at(facts, nest, inst, exit)),
    )?;
    Ok(Plan::Sunk)
}

fn has_place_at_exits(facts: Facts, nest: &Loop, inst: InstId) -> Result<Exits, Blocker> {
    let mut exits = Vec::new();
    for phi in exit_phis(facts.func(), nest, inst) {
        let exit = facts.func().block_of(phi);
        require(has_place(facts, nest, inst, phi), Blocker::NoPlaceAtExit { exit })?;
        exits.push(exit);
    }
    exits.sort_unstable();
    exits.dedup();
    Ok(Exits(exits))
}

/// Whether there is, or can be made, a block that runs exactly when `phi` takes the value of `inst`.
fn has_place(facts: Facts, nest: &Loop, inst: InstId, phi: InstId) -> bool {
    let (func, exit) = (facts.func(), facts.func().block_of(phi));
    let is_funclet =
        |block| func.is_pad(block) && !matches!(func[func.first_non_phi(block)].op, Op::LandingPad { .. });
    // A call in a funclet has to name it, and the exit may lie in another.
    let changes_funclet = func[inst].op.call().is_some_and(|call| {
        call.bundles != Bundles::NONE
            || nest.loops.blocks(nest.id).iter().chain([&exit]).any(|&block| is_funclet(block))
    });
    let can_split = || {
        !is_funclet(exit)
            && func.predecessors(exit).iter().all(|&b| func[func.terminator(b)].op != Op::IndirectBr)
    };
    !changes_funclet
        && nest.suspend.is_none()
        && func.insertion_point(exit).is_some()
        && (takes_only(func, phi, inst.into()) && nest.loops.is_dedicated_exit(func, nest.id, exit)
            || can_split())
}

fn takes_only(func: &Function, phi: InstId, value: Value) -> bool {
    func.operands(phi).iter().all(|&operand| operand == value)
}

/// Whether memory is unchanged, and still there, from the last run of `reader` to the exit.
fn reads_the_same_at(facts: Facts, nest: &Loop, reader: InstId, exit: BlockId) -> Result<(), Blocker> {
    let (func, dominators) = (facts.func(), facts.dominators());
    let leaving = func.predecessors(exit).iter().filter(|&&from| nest.contains(from));
    for branch in
        leaving.map(|&from| func.terminator(from)).filter(|&branch| dominators.precedes(func, reader, branch))
    {
        let iteration = Iteration::Across(nest.header);
        let reuses =
            |writer| facts.overlap_if_retyped(writer, reader, iteration).filter(|e| e.access.writes());
        let clobbers = |writer| facts.clobbers(writer, reader, iteration).or_else(|| reuses(writer));
        let at_branch = clobbers(branch).map_or(Ok(()), |effect| Err(Obstacle::Found(branch, effect)));
        facts.search_between(Some(reader), branch, clobbers).and(at_branch).map_err(
            |obstacle| match obstacle {
                Obstacle::Found(by, effect) => Blocker::OverwrittenBeforeExit { by, effect },
                Obstacle::OutOfBudget => Blocker::SinkOutOfBudget,
            },
        )?;
        // Memory that never changes has no clobber, yet it can be freed.
        if let Some(pointer) = func.pointer_operand(reader) {
            let end = if func[branch].op.call().is_some() { func.first_non_phi(exit) } else { branch };
            facts.not_freed_between(pointer, Some(reader), end).map_err(|obstacle| match obstacle {
                Obstacle::Found(by, how) => Blocker::FreedBeforeExit { by, how },
                Obstacle::OutOfBudget => Blocker::SinkOutOfBudget,
            })?;
        }
    }
    Ok(())
}

fn apply(editor: &mut Editor, nest: &mut Loop, inst: InstId) {
    let mut copies: Vec<InstId> = Vec::new();
    while let Some(phi) = { exit_phis(editor.func(), nest, inst).next() } {
        let (func, exit) = (editor.func(), editor.func().block_of(phi));
        if !takes_only(func, phi, inst.into()) || !nest.loops.is_dedicated_exit(func, nest.id, exit) {
            separate_edges(editor, nest, phi, inst);
            continue;
        }
        let existing = copies.iter().copied().find(|&copy| func.block_of(copy) == exit);
        let copy = existing.unwrap_or_else(|| copy_into(editor, nest, inst, exit));
        copies.push(copy);
        editor.replace(phi, copy.into());
    }
    editor.replace_uses(inst, editor.module.constants.poison(editor.func()[inst].ty).into());
    match copies.first() {
        Some(&copy) => editor.merge(inst, copy),
        None => editor.erase(inst),
    }
}

/// Gives the edges on which `phi` takes `inst` an exit block of their own, and the others theirs.
fn separate_edges(editor: &mut Editor, nest: &mut Loop, phi: InstId, inst: InstId) {
    let exit = editor.func().block_of(phi);
    let name = editor.derived_name(editor.func()[exit].name, ".split");
    let from_loop = |editor: &Editor, nest: &Loop, with_inst: bool| -> Vec<BlockId> {
        let pairs = editor.func().incoming(phi);
        pairs
            .filter(|&(from, value)| nest.contains(from) && (value == inst.into()) == with_inst)
            .map(|(from, _)| from)
            .collect()
    };
    for with_inst in [true, false] {
        let sources = from_loop(editor, nest, with_inst);
        if !sources.is_empty() {
            editor.split_predecessors(exit, &sources, name, true);
        }
    }
    nest.refresh(editor.facts());
}

fn copy_into(editor: &mut Editor, nest: &Loop, inst: InstId, exit: BlockId) -> InstId {
    let operands: Vec<Value> = editor
        .func()
        .operands(inst)
        .to_vec()
        .into_iter()
        .map(|operand| value_at_exit(editor, nest, operand, exit))
        .collect();
    let name = editor.derived_name(editor.func()[inst].name, ".le");
    let place = editor.func().insertion_point(exit).expect("the plan has checked the exit");
    editor.clone_with(inst, name, &operands, place)
}

/// `value` as LCSSA form lets `exit` use it.
fn value_at_exit(editor: &mut Editor, nest: &Loop, value: Value, exit: BlockId) -> Value {
    let (func, loops) = (editor.func(), editor.facts().get::<Loops>());
    let Value::Inst(def) = value else { return value };
    let is_left = loops.innermost(func.block_of(def)).is_some_and(|id| !loops.contains(id, exit));
    if !is_left || func[def].ty == passlens_ir::TypeId::TOKEN {
        return value;
    }
    debug_assert!(func.predecessors(exit).iter().all(|&from| nest.contains(from)));
    crate::loops::lcssa::exit_phi(editor, def, exit).into()
}
