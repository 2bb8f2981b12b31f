//! `gvn-hoist`: when every path from a branch does the same thing, do it once, before the branch.
//!
//! Branches are visited bottom up, so what rises out of an inner branch can rise again. Within one
//! branch, merging two instructions makes their users equal, so a whole chain follows at once.

mod arms;
mod legality;
mod numbering;
mod reasons;

use arms::Arm;
pub(crate) use legality::Blocker;
use legality::{Condition, Plan};
use numbering::{Number, Numbering};
use passlens_ir::{BlockId, InsertPoint, InstId, sort_by_key};
pub(crate) use reasons::Merger;
use reasons::Refusal;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Checked, Editor};

/// Instructions with one number, each with the index of its arm.
type Twins = SmallVec<[(usize, InstId); 2]>;

pub(crate) fn run(editor: &mut Editor) {
    hoist_to_fixed_point(editor, |_| {});
}

/// `after_hoist` lets a benchmark throw MemorySSA away.
pub fn hoist_to_fixed_point(editor: &mut Editor, after_hoist: fn(&Editor)) {
    let dominators = editor.facts().dominators();
    let bottom_up = dominators.reverse_postorder().iter().rev();
    let mut branches: Vec<_> = bottom_up
        .filter_map(|&block| Some((block, Arm::all_of(editor.func(), &dominators, block)?)))
        .collect();
    if branches.is_empty() {
        return;
    }
    let mut forced = Vec::new();
    editor.repeat_until_stable(|editor| {
        let mut numbering = Numbering::new(editor.facts());
        let mut changed = false;
        for (block, arms) in &mut branches {
            arms.iter_mut().for_each(Arm::forget_contents);
            let (block, numbering, forced) = (*block, &mut numbering, &mut forced);
            changed |= Branch { block, arms, numbering, forced, groups: FxHashMap::default() }
                .run(editor, after_hoist);
        }
        changed
    });
}

struct Branch<'a> {
    block: BlockId,
    arms: &'a [Arm],
    numbering: &'a mut Numbering,
    /// What has been forced already, and is not to be forced over the next branch too.
    forced: &'a mut Vec<InstId>,
    groups: FxHashMap<Number, Twins>,
}

impl Branch<'_> {
    fn run(mut self, editor: &mut Editor, after_hoist: fn(&Editor)) -> bool {
        let func = editor.func();
        // Most branches have no twins at all, and are only looked at to say so.
        let minds_loners = editor.options().record || !editor.options().forced.is_empty();
        let has_shared = |arm: &Arm| arm.insts(func).any(|inst| self.numbering.is_shared(inst));
        if !minds_loners && !self.arms.iter().all(has_shared) {
            return false;
        }
        let candidates: SmallVec<[(usize, InstId); 32]> = (self.arms.iter().enumerate())
            .flat_map(|(index, arm)| arm.insts(func).map(move |inst| (index, inst)))
            .filter(|&(_, inst)| self.numbering.number(inst).is_some())
            .collect();
        self.groups.reserve(candidates.len());
        for &(arm, inst) in &candidates {
            self.enlist(arm, inst);
        }
        let mut changed = false;
        for (arm, inst) in candidates {
            let number = self.numbering.number(inst).filter(|_| self.arms[arm].holds(editor.func(), inst));
            let Some((number, mut group)) = number.and_then(|number| self.groups.remove_entry(&number))
            else {
                continue;
            };
            if group.len() == 1 && !minds_loners {
                continue;
            }
            let members = self.first_twins(editor, inst, &mut group);
            // What blocks the first twins blocks the later ones, so those only get a turn after a success.
            if !members.is_empty() && self.decide(editor, &members) {
                self.groups.entry(number).or_default().extend(group);
                changed = true;
                after_hoist(editor);
            }
        }
        changed
    }

    fn enlist(&mut self, arm: usize, inst: InstId) {
        if let Some(number) = self.numbering.number(inst) {
            self.groups.entry(number).or_default().push((arm, inst));
        }
    }

    /// The first instruction of each arm that equals `inst`.
    fn first_twins(&self, editor: &Editor, inst: InstId, group: &mut Twins) -> Twins {
        let (func, dominators) = (editor.func(), editor.facts().dominators());
        group.retain(|&mut (arm, twin)| self.arms[arm].holds(func, twin));
        sort_by_key(group, |&(arm, _)| arm);
        let earlier =
            |a: (usize, InstId), b: (usize, InstId)| if dominators.precedes(func, b.1, a.1) { b } else { a };
        let firsts =
            group.chunk_by(|a, b| a.0 == b.0).filter_map(|twins| twins.iter().copied().reduce(earlier));
        firsts.filter(|&(_, twin)| self.numbering.same(func, inst, twin)).collect()
    }

    fn decide(&mut self, editor: &mut Editor, members: &[(usize, InstId)]) -> bool {
        let (facts, block, mut checks) = (editor.facts(), self.block, editor.checklist::<Condition>());
        let blocker = match self.can_hoist(facts, members, &mut checks) {
            Ok(plan) => return self.apply(editor, checks.with(Merger::new(plan))),
            Err(blocker) => blocker,
        };
        let wanted = members.iter().any(|(_, inst)| editor.is_forced(*inst) && !self.forced.contains(inst));
        let plan = (wanted || editor.options().record).then(|| self.plan(facts, members).ok()).flatten();
        let forcible = plan.is_some();
        if let Some(plan) = plan.filter(|_| wanted) {
            self.forced.extend(members.iter().map(|&(_, inst)| inst));
            return self.apply(editor, checks.with(Merger::Forced(plan, blocker)));
        }
        let alone = members.len() == 1;
        for &(arm, inst) in members {
            if !alone || editor.func().block_of(inst) == self.arms[arm].entry {
                editor.refuse(inst, checks.clone().with(Refusal { inst, block, blocker, alone, forcible }));
            }
        }
        false
    }

    fn apply(&mut self, editor: &mut Editor, checked: Checked<Merger>) -> bool {
        let Plan { keep, ref others, .. } = *checked.reason.plan();
        let users: Vec<InstId> = others.iter().flat_map(|&other| editor.func().users(other)).collect();
        let done = editor.commit(keep, checked, |editor, checked| {
            let plan = checked.reason.plan();
            for (index, &operand) in plan.operands.iter().enumerate() {
                if editor.func().operands(keep)[index] != operand {
                    editor.set_operand(keep, index, operand);
                }
            }
            editor.update(keep, |inst| *inst = plan.merged);
            editor.move_to(keep, InsertPoint::Before(editor.func().terminator(plan.block)));
            plan.others.iter().for_each(|&other| editor.merge(other, keep));
        });
        if done.is_none() {
            return false;
        }
        self.numbering.forget_leader(keep);
        let func = editor.func();
        for user in users.into_iter().filter(|&user| !func[user].op.is_phi()) {
            self.numbering.renumber(func, user);
            if let Some(arm) = Arm::holding(self.arms, editor.facts(), user) {
                self.enlist(arm, user);
            }
        }
        true
    }
}
