//! Aggressive dead code elimination, after Cytron and others: all is dead until proven live.
//!
//! Side effects are live. So are the operands of what is live, and the branches that decide whether
//! it runs. The branch that closes a cycle is live too, since a loop that never ends is observable.

use cranelift_entity::{EntitySet, SecondaryMap};
use passlens_analysis::Facts;
use passlens_ir::{BlockId, Function, InstId, Module, Op, Value};
use strum::{AsRefStr, VariantNames};

use super::dce::{erase_unreachable, explain_unreachable};
use crate::{Editor, Explanation, Prose, Reason, Ruling, prose};

/// A branch that controls more blocks along one edge is kept unseen, so that the work stays linear.
const LONGEST_CONTROLLED_PATH: usize = 128;

pub(crate) fn run(editor: &mut Editor) {
    erase_unreachable(editor, Liveness::Unreachable);
    let live = Marker::mark(editor.facts());
    let post_dominators = editor.facts().post_dominators();
    let order = editor.facts().dominators().reverse_postorder().to_vec();
    for &block in &order {
        let (branch, targets) = (editor.func().terminator(block), editor.func().successors(block));
        if live[branch].is_none() && is_choice(editor.func(), branch) {
            // Nothing live lies between here and the join, so any way there will do.
            let target =
                post_dominators.parent(block).filter(|join| targets.contains(join)).unwrap_or(targets[0]);
            editor.commit(branch, Liveness::DeadBranch { block, target }, |editor, _| {
                editor.jump_to(block, target)
            });
        }
    }
    let insts: Vec<InstId> = order.iter().flat_map(|&block| editor.func().insts(block)).collect();
    for &inst in insts.iter().rev() {
        if live[inst].is_none() && editor.func().has_inst(inst) && !editor.func()[inst].op.is_terminator() {
            erase_with_users(editor, inst);
        }
    }
    erase_unreachable(editor, Liveness::Unreachable);
    for inst in insts {
        if let Some(cause) = live[inst].filter(|_| editor.func()[inst].op != Op::Br) {
            editor.refuse(inst, Liveness::Live { inst, cause });
        }
    }
}

fn is_choice(func: &Function, inst: InstId) -> bool {
    matches!(func[inst].op, Op::CondBr | Op::Switch)
}

/// Users go before their operands, so the only users left are those on a cycle through a phi.
fn erase_with_users(editor: &mut Editor, inst: InstId) {
    let (mut group, mut next) = (vec![inst], 0);
    let mut seen = rustc_hash::FxHashSet::from_iter([inst]);
    while let Some(&member) = group.get(next) {
        group.extend(editor.func().users(member).filter(|&user| seen.insert(user)));
        next += 1;
    }
    let reason = if group.len() == 1 { Liveness::Dead(inst) } else { Liveness::DeadCycle(group.clone()) };
    editor.commit(inst, reason, |editor, _| group.iter().for_each(|&member| editor.erase(member)));
}

#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Effect,
    ClosesCycle,
    /// Its paths do not meet again, or not soon enough.
    NoJoin,
    OperandOf(InstId),
    /// It decides whether this instruction runs, or which value this phi takes.
    Controls(InstId),
}

struct Marker<'a> {
    func: &'a Function,
    live: SecondaryMap<InstId, Option<Cause>>,
    worklist: Vec<InstId>,
    /// For each block, the branches on which it is control dependent.
    controllers: SecondaryMap<BlockId, Vec<InstId>>,
    /// The blocks whose controllers are marked.
    needed: EntitySet<BlockId>,
}

impl<'a> Marker<'a> {
    fn mark(facts: Facts<'a>) -> SecondaryMap<InstId, Option<Cause>> {
        let (live, worklist, controllers, needed) = Default::default();
        let mut marker = Self { func: facts.func(), live, worklist, controllers, needed };
        let dominators = facts.dominators();
        for &block in dominators.reverse_postorder() {
            let branch = facts.func().terminator(block);
            for inst in facts.func().insts(block) {
                if !facts.is_removable(inst)
                    && !is_choice(facts.func(), inst)
                    && facts.func()[inst].op != Op::Br
                {
                    marker.set_live(inst, Cause::Effect);
                }
            }
            let goes_back = |&next: &BlockId| dominators.rpo_index(next) <= dominators.rpo_index(block);
            if facts.func().successors(block).iter().any(goes_back) {
                marker.set_live(branch, Cause::ClosesCycle);
            } else if is_choice(facts.func(), branch) && marker.note_controlled_blocks(facts, block).is_none()
            {
                marker.set_live(branch, Cause::NoJoin);
            }
        }
        marker.propagate();
        marker.live
    }

    /// A branch controls the post-dominators of its targets, up to its own post-dominator.
    fn note_controlled_blocks(&mut self, facts: Facts, block: BlockId) -> Option<()> {
        let (post_dominators, branch) = (facts.post_dominators(), self.func.terminator(block));
        let join = post_dominators.parent(block)?;
        for &target in self.func.successors(block) {
            for (length, controlled) in post_dominators.ancestors(target).enumerate() {
                if controlled == join || self.controllers[controlled].last() == Some(&branch) {
                    break;
                } else if length == LONGEST_CONTROLLED_PATH {
                    return None;
                }
                self.controllers[controlled].push(branch);
            }
        }
        Some(())
    }

    fn propagate(&mut self) {
        while let Some(inst) = self.worklist.pop() {
            for operand in self.func.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
                self.set_live(operand, Cause::OperandOf(inst));
            }
            self.need(self.func.block_of(inst), inst);
            if self.func[inst].op.is_phi() {
                self.func.named_blocks(inst).iter().for_each(|&source| self.need(source, inst));
            }
        }
    }

    fn need(&mut self, block: BlockId, by: InstId) {
        if self.needed.insert(block) {
            for branch in std::mem::take(&mut self.controllers[block]) {
                self.set_live(branch, Cause::Controls(by));
            }
        }
    }

    fn set_live(&mut self, inst: InstId, cause: Cause) {
        if self.live[inst].is_none() {
            self.live[inst] = Some(cause);
            self.worklist.push(inst);
        }
    }
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Liveness {
    Dead(InstId),
    DeadCycle(Vec<InstId>),
    DeadBranch { block: BlockId, target: BlockId },
    Unreachable(Vec<BlockId>),
    Live { inst: InstId, cause: Cause },
}

impl Reason for Liveness {
    fn explain(&self, _: &Module, func: &Function) -> Explanation {
        Explanation::done(match *self {
            Liveness::Dead(inst) => prose!("{} is erased: no side effect depends on it", inst),
            Liveness::DeadCycle(ref group) => prose!(
                "{} are erased: only they use each other, and no side effect depends on them",
                Prose::list(group.iter().map(|&inst| Value::Inst(inst)))
            ),
            Liveness::DeadBranch { block, target } => {
                prose!("{} now jumps to {}: nothing live depends on which way it goes", block, target)
            }
            Liveness::Unreachable(ref blocks) => return explain_unreachable(blocks),
            Liveness::Live { inst, cause } => return explain_live(func, inst, cause),
        })
    }

    fn is_plainly_routine(&self, _: &Function) -> bool {
        matches!(self, Liveness::Live { .. })
    }
}

fn explain_live(func: &Function, inst: InstId, cause: Cause) -> Explanation {
    let (why, needed_by) = match cause {
        Cause::Effect => (prose!("it may have a side effect, or leave the function"), None),
        Cause::ClosesCycle => (prose!("it closes a cycle, which may never end"), None),
        Cause::NoJoin => (prose!("its paths do not meet again nearby"), None),
        Cause::OperandOf(user) => (prose!("{} uses it", user), Some(user)),
        Cause::Controls(phi) if func[phi].op.is_phi() => {
            (prose!("{} depends on the path taken", phi), Some(phi))
        }
        Cause::Controls(other) => (prose!("it decides whether {} runs", other), Some(other)),
    };
    let explanation = Explanation::new(Ruling::NotProven, prose!("{} is live: {}", inst, why))
        .failed("no side effect depends on it", "")
        .routine();
    needed_by.into_iter().fold(explanation, Explanation::blocked_by)
}
