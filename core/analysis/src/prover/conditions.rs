//! What the branches and assumes on the way to a point have established.
//!
//! The search starts from a value's users, so its cost does not grow with the function.

use std::cmp::Ordering;

use passlens_ir::{BinOp, FloatPredicate, InstId, IntPredicate, Intrinsic, Op, Use, Value};

use super::{Prover, Range};

/// How many uses of one value are looked at.
const USES: usize = 32;

impl Prover<'_> {
    /// The value of an `i1` that was branched on or assumed, alone or as part of a condition.
    pub(super) fn tested_truth(&self, condition: Value) -> Option<bool> {
        self.facts.func.uses(condition).take(USES).find_map(|site| self.step(|| self.truth_from_use(site)))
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
                facts.dominators().precedes(func, user, self.point).then(|| self.rely_on(user)).map(|()| true)
            }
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
        let (func, dominators) = (self.facts.func, self.facts.dominators());
        let (from, here) = (func.block_of(branch), func.block_of(self.point));
        let edge = func
            .named_blocks(branch)
            .iter()
            .position(|&to| dominators.edge_dominates(func, (from, to), here))?;
        self.rely_on(branch);
        Some(edge)
    }

    /// Each comparison of `value` that is known to hold, as the predicate and the other operand.
    fn known_comparisons(&self, value: Value) -> impl Iterator<Item = (IntPredicate, Value)> {
        let func = self.facts.func;
        func.uses(value).take(USES).flat_map(move |site| {
            let (predicate, others) = self.comparison_from_use(site).unwrap_or((IntPredicate::Eq, &[]));
            others.iter().take(USES).map(move |&other| (predicate, other))
        })
    }

    /// The default of a switch tells that the value is none of the cases.
    fn comparison_from_use(&self, Use { user, index }: Use) -> Option<(IntPredicate, &[Value])> {
        let (op, operands) = (self.facts.func[user].op, self.facts.func.operands(user));
        match op {
            Op::ICmp(predicate) => {
                let predicate = if self.tested_truth(user.into())? { predicate } else { predicate.inverse() };
                Some(if index == 0 {
                    (predicate, &operands[1..])
                } else {
                    (predicate.swapped(), &operands[..1])
                })
            }
            Op::Switch => Some(match self.edge_taken(user)? {
                0 => (IntPredicate::Ne, &operands[1..]),
                case => (IntPredicate::Eq, &operands[case..=case]),
            }),
            _ => None,
        }
    }

    pub(super) fn narrow_by_tests(&self, value: Value, range: Range) -> Range {
        self.known_comparisons(value).fold(range, |range, (predicate, other)| {
            // Two values tested against each other would otherwise ask for each other's range without end.
            let constant = self.facts.module.constants.as_int(self.resolve(other)).map(Range::exactly);
            let other = constant.or_else(|| self.stated_range(other)).unwrap_or(Range::full(range.width()));
            range.satisfying(predicate, other)
        })
    }

    pub(super) fn implied_comparison(&self, asked: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let (asked, left, right) =
            if left.as_const().is_some() { (asked.swapped(), right, left) } else { (asked, left, right) };
        let mut known = self.known_comparisons(left).filter(|&(_, other)| self.resolve(other) == right);
        known.find_map(|(known, _)| {
            let comparable =
                known.is_equality() || asked.is_equality() || known.is_signed() == asked.is_signed();
            let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
            agreed(orders.filter(|&order| known.accepts(order)).map(|order| asked.accepts(order)))
                .filter(|_| comparable)
        })
    }

    pub(super) fn implied_float_comparison(
        &self,
        asked: FloatPredicate,
        left: Value,
        right: Value,
    ) -> Option<bool> {
        let (func, left, right) = (self.facts.func, self.resolve(left), self.resolve(right));
        let variable = if left.as_const().is_some() { right } else { left };
        func.users(variable).take(USES).find_map(|user| {
            let known = match (func[user].op, func.operands(user)) {
                (Op::FCmp(known), &[a, b]) if (a, b) == (left, right) => known,
                (Op::FCmp(known), &[a, b]) if (b, a) == (left, right) => known.swapped(),
                _ => return None,
            };
            let known = if self.tested_truth(user.into())? { known } else { known.inverse() };
            let orders =
                [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None].into_iter();
            agreed(orders.filter(|&order| known.accepts(order)).map(|order| asked.accepts(order)))
        })
    }
}

fn agreed(mut answers: impl Iterator<Item = bool>) -> Option<bool> {
    let first = answers.next()?;
    answers.all(|answer| answer == first).then_some(first)
}
