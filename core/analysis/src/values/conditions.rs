//! What the branches and assumes on the way to a point have established.
//!
//! The search starts from a value's users, so its cost does not grow with the function.

use passlens_ir::{BinOp, BlockId, Flags, InstId, IntPredicate, Intrinsic, Op, Use, Value};

use super::implication::{Comparison, Predicate};
use super::{Context, Known, ValueTracking};
use crate::Facts;

/// How many uses of one value are looked at.
const USES: usize = 32;
/// A larger switch is not searched for the case that leads to the point.
const CASES: usize = 256;

impl<'a> Facts<'a> {
    /// Answers for the moment when control goes from one block to the next.
    pub fn values_on_edge(self, from: BlockId, to: BlockId) -> ValueTracking<'a> {
        let values = self.values_at(self.func.terminator(from));
        values.context.update(|context| Context { towards: Some(to), ..context });
        values
    }
}

impl ValueTracking<'_> {
    /// The uses through which a branch or an assume before the point may have tested `value`.
    fn earlier_uses(&self, value: Value) -> impl Iterator<Item = Use> {
        let Context { point, towards, .. } = self.context.get();
        let uses = self.facts.func.uses(value).take(if point.is_some() { USES } else { 0 });
        uses.filter(move |site| Some(site.user) != point || towards.is_some())
    }

    /// Whether a test of its result could lie on every path to the point.
    fn may_be_tested(&self, inst: InstId) -> bool {
        let (func, point) = (self.facts.func, self.context.get().point);
        point.map(|point| [inst, point].map(|it| func.block_of(it))).is_some_and(|[own, here]| {
            own == here || self.dominators.get_or_init(|| self.facts.dominators()).dominates(own, here)
        })
    }

    /// The value of an `i1` that was branched on or assumed, alone or as part of a condition.
    pub(super) fn tested_truth(&self, condition: Value) -> Option<bool> {
        self.earlier_uses(condition).find_map(|site| self.step(|| self.truth_from_use(site)))
    }

    fn truth_from_use(&self, Use { user, index }: Use) -> Option<bool> {
        let (facts, func) = (self.facts, self.facts.func);
        let whole = || self.tested_truth(user.into());
        let is_constant = |index: usize, truth: bool| {
            facts.module.constants.as_int(func.operands(user)[index]).is_some_and(|int| int.is_one() == truth)
        };
        match func[user].op {
            Op::CondBr => self.edge_taken(user).map(|edge| edge == 0),
            Op::Call(_)
                if index == 1
                    && matches!(facts.intrinsic(user), Some(Intrinsic::Assume | Intrinsic::Guard)) =>
            {
                facts
                    .dominators()
                    .precedes(func, user, self.context.get().point?)
                    .then(|| self.rely_on(user))
                    .map(|()| true)
            }
            Op::Call(_) if index == 1 && facts.intrinsic(user) == Some(Intrinsic::Expect) => whole(),
            Op::Binary(BinOp::And) => whole().filter(|&all| all),
            Op::Binary(BinOp::Or) => whole().filter(|&any| !any),
            Op::Binary(BinOp::Xor) if is_constant(1 - index, true) => whole().map(|negated| !negated),
            Op::Select if index != 2 && func[user].ty == passlens_ir::TypeId::I1 && is_constant(2, false) => {
                whole().filter(|&all| all)
            }
            Op::Select if index != 1 && func[user].ty == passlens_ir::TypeId::I1 && is_constant(1, true) => {
                whole().filter(|&any| !any)
            }
            _ => None,
        }
    }

    /// The successor of `branch` that every path to the point has gone to.
    fn edge_taken(&self, branch: InstId) -> Option<usize> {
        let (func, Context { point, towards, .. }) = (self.facts.func, self.context.get());
        let (from, here, targets) = (func.block_of(branch), func.block_of(point?), func.named_blocks(branch));
        let edge = if targets.len() > CASES {
            return None;
        } else if point == Some(branch) {
            let mut edges = (0..targets.len()).filter(|&edge| Some(targets[edge]) == towards);
            edges.next().filter(|_| edges.next().is_none())?
        } else {
            let dominators =
                (from != here).then(|| self.facts.dominators()).filter(|tree| tree.dominates(from, here))?;
            targets.iter().position(|&to| dominators.edge_dominates(func, (from, to), here))?
        };
        self.rely_on(branch);
        Some(edge)
    }

    /// What a use shows of the value, as a predicate and the operands that it holds against.
    /// The default of a switch tells that the value is none of the cases.
    fn comparisons_from_use(&self, Use { user, index }: Use) -> Option<(Predicate, &[Value])> {
        let (op, operands) = (self.facts.func[user].op, self.facts.func.operands(user));
        if op == Op::Switch {
            return Some(match self.edge_taken(user)? {
                0 => (Predicate::Int(IntPredicate::Ne), &operands[1..operands.len().min(USES)]),
                case => (Predicate::Int(IntPredicate::Eq), &operands[case..=case]),
            });
        }
        let predicate =
            Predicate::of(op).filter(|_| self.may_be_tested(user))?.given(self.tested_truth(user.into())?);
        Some(if index == 0 { (predicate, &operands[1..]) } else { (predicate.swapped(), &operands[..1]) })
    }

    /// The outcome of a comparison, if an earlier one of the same value settles it.
    pub(super) fn tested_outcome(&self, asked: Comparison) -> Option<bool> {
        let from_use = |site| {
            let (predicate, others) = self.comparisons_from_use(site)?;
            let given = |&right| Comparison { predicate, left: asked.left, right: self.resolve(right) };
            others.iter().map(given).find_map(|given| self.implied(given, asked))
        };
        self.earlier_uses(asked.left).find_map(|site| self.discarding_failure(|| from_use(site)))
    }

    /// Whether a branch or an assume has shown that the comparison holds. Then neither value is poison.
    pub fn is_tested(&self, predicate: IntPredicate, left: Value, right: Value) -> bool {
        self.tested_outcome(Comparison::new(Predicate::Int(predicate), left, right)) == Some(true)
    }

    /// What the tests alone tell. If that is anything, the value is not poison.
    pub fn known_from_tests(&self, value: Value) -> Option<Known> {
        Some(self.narrowed_by_tests(value, self.nothing_known(value)?))
    }

    pub(super) fn narrowed_by_tests(&self, value: Value, mut known: Known) -> Known {
        for site in self.earlier_uses(value) {
            match self.facts.func[site.user].op {
                Op::Binary(op @ (BinOp::Add | BinOp::And)) => self.narrow_by_result(op, site, &mut known),
                Op::ICmp(_) | Op::Switch => self.narrow_by_use(site, &mut known),
                _ => None,
            };
        }
        known
    }

    fn narrow_by_use(&self, site: Use, known: &mut Known) -> Option<()> {
        let (Predicate::Int(predicate), others) = self.comparisons_from_use(site)? else { return None };
        // Two values tested against each other would otherwise ask about each other without end.
        let untested = Context { point: None, ..self.context.get() };
        for &other in others {
            *known = known.satisfying(predicate, self.within(untested, || self.known_within(other, 1))?);
        }
        Some(())
    }

    /// By the tests of the value plus a constant, or of some of its bits.
    fn narrow_by_result(&self, op: BinOp, Use { user, index }: Use, known: &mut Known) -> Option<()> {
        let constant =
            self.constant(self.facts.func.operands(user)[1 - index]).filter(|_| self.may_be_tested(user))?;
        for site in
            self.earlier_uses(user.into()).filter(|site| matches!(self.facts.func[site.user].op, Op::ICmp(_)))
        {
            let mut result = Known::nothing(known.width());
            if self.narrow_by_use(site, &mut result).is_some() {
                let constant = Known::exactly(constant)?;
                *known = match op {
                    BinOp::Add => known.meet(result.binary(BinOp::Sub, Flags::empty(), constant)),
                    _ => known.with_bits(result.bits().only(constant.bits().min())),
                };
            }
        }
        Some(())
    }
}
