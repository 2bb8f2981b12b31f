//! Pairs instructions.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use cranelift_entity::EntityRef;
use passlens_ir::{Function, InstId, Op, Value};
use passlens_views::Side;
use rustc_hash::FxHasher;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Matcher;

/// How often pairs are followed to their users and operands before the next diff.
const ROUNDS: usize = 3;
/// A diff takes time in the product of the two lengths, so longer stretches are cut into pieces.
const LONGEST_DIFF: usize = 2_000;

/// What two instructions must have in common.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Likeness {
    /// The kind of operation, the type and the callee.
    Kind,
    /// The whole operation, and its constants.
    Operation,
    /// The operands too, as far as they are paired.
    Operands,
}

impl Likeness {
    pub const FALLING: [Likeness; 4] = [Self::Operands, Self::Operands, Self::Operation, Self::Kind];
}

impl Matcher<'_> {
    fn func(&self, side: Side) -> &Function {
        if side == Side::Before { self.before } else { self.after }
    }

    /// The id that a paired instruction has before the step.
    fn pair_of(&self, side: Side, inst: InstId) -> Option<InstId> {
        if side == Side::Before { self.insts.later(inst).map(|_| inst) } else { self.insts.earlier(inst) }
    }

    fn key(&self, side: Side, inst: InstId, likeness: Likeness) -> u64 {
        let (func, mut hasher) = (self.func(side), FxHasher::default());
        let (op, operands) = (func[inst].op, func.operands(inst));
        let callee = operands
            .first()
            .and_then(|it| it.as_const())
            .filter(|_| matches!(op, Op::Call(_) | Op::Invoke(_)));
        (discriminant(&op), func[inst].ty, callee).hash(&mut hasher);
        if likeness >= Likeness::Operation {
            op.hash(&mut hasher);
            for &operand in operands {
                let known = match operand {
                    Value::Const(_) => Some(operand),
                    _ if likeness < Likeness::Operands => None,
                    Value::Inst(inst) => self.pair_of(side, inst).map(Value::Inst),
                    Value::Arg(_) => Some(operand),
                };
                known.hash(&mut hasher);
            }
        }
        // The hasher mixes in another way where `usize` is narrower, but equal keys stay equal.
        hasher.finish()
    }

    /// The first `shared` ids mean the same on both sides.
    pub(super) fn pair_known_insts(&mut self, shared: usize) {
        let (before, after) = (self.before, self.after);
        for inst in after.all_insts().filter(|&inst| inst.index() < shared && before.has_inst(inst)) {
            self.insts.add(inst, inst);
        }
        let [old, new] = [before, after].map(|func| {
            func.all_insts().filter_map(move |it| Some((it, (func[it].name?, discriminant(&func[it].op)))))
        });
        self.insts.add_unique(old, new);
    }

    /// Pairs what looks like nothing else, wherever it is, and the operands of what is paired.
    pub(super) fn follow_operands(&mut self) {
        let (before, after) = (self.before, self.after);
        for _ in 0..ROUNDS {
            let [old, new] = Side::BOTH.map(|side| {
                let func = self.func(side);
                let free = func
                    .all_insts()
                    .filter(|&it| self.pair_of(side, it).is_none() && !func[it].op.is_terminator());
                free.map(|inst| (inst, self.key(side, inst, Likeness::Operands))).collect::<Vec<_>>()
            });
            self.insts.add_unique(old.into_iter(), new.into_iter());

            let mut users: Vec<_> =
                after.all_insts().filter_map(|new| Some((self.insts.earlier(new)?, new))).collect();
            while let Some((old, new)) = users.pop() {
                for operands in before.operands(old).iter().zip(after.operands(new)) {
                    if let (&Value::Inst(old), &Value::Inst(new)) = operands
                        && self.key(Side::Before, old, Likeness::Operation)
                            == self.key(Side::After, new, Likeness::Operation)
                        && self.is_only_heir(old, new)
                        && self.insts.add(old, new)
                    {
                        users.push((old, new));
                    }
                }
            }
        }
    }

    /// If `new` has more uses than `old`, it may have taken the place of `old` and be an earlier twin.
    fn is_only_heir(&self, old: InstId, new: InstId) -> bool {
        const MOST_COUNTED: usize = 16;
        self.after.uses(new).take(MOST_COUNTED).count() <= self.before.uses(old).take(MOST_COUNTED).count()
    }

    /// Diffs the stretches of text between the pairs that are in order.
    pub(super) fn pair_in_order(&mut self, likeness: Likeness) {
        let [old, new] = [self.before, self.after].map(|func| func.all_insts().collect::<Vec<_>>());
        let mut positions = cranelift_entity::SecondaryMap::<InstId, usize>::new();
        new.iter().enumerate().for_each(|(at, &inst)| positions[inst] = at);
        let paired: Vec<_> = old
            .iter()
            .enumerate()
            .filter_map(|(at, &it)| Some((at, positions[self.insts.later(it)?])))
            .collect();
        let mut start = (0, 0);
        for end in super::longest_rising(&paired).into_iter().chain([(old.len(), new.len())]) {
            let free = |side, insts: &[InstId]| {
                Vec::from_iter(insts.iter().copied().filter(|&it| self.pair_of(side, it).is_none()))
            };
            let (old, new) =
                (free(Side::Before, &old[start.0..end.0]), free(Side::After, &new[start.1..end.1]));
            let pieces = old.len().max(new.len()).div_ceil(LONGEST_DIFF).max(1);
            let [olds, news] = [&old, &new].map(|insts| insts.chunks(insts.len().div_ceil(pieces).max(1)));
            olds.zip(news).for_each(|(old, new)| self.diff(old, new, likeness));
            start = (end.0 + 1, end.1 + 1);
        }
    }

    fn diff(&mut self, old: &[InstId], new: &[InstId], likeness: Likeness) {
        let keys =
            |side, insts: &[InstId]| Vec::from_iter(insts.iter().map(|&inst| self.key(side, inst, likeness)));
        for part in capture_diff_slices(Algorithm::Myers, &keys(Side::Before, old), &keys(Side::After, new)) {
            if let DiffOp::Equal { old_index, new_index, len } = part {
                (0..len)
                    .for_each(|offset| _ = self.insts.add(old[old_index + offset], new[new_index + offset]));
            }
        }
    }
}
