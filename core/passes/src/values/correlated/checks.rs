//! Finds the comparisons that guard a panic, a throw or an abort, and the fact that one of them lacks.

use std::cmp::Ordering;

use passlens_analysis::values::{Expr, NoCount, ScalarEvolution};
use passlens_analysis::{Facts, LoopId};
use passlens_ir::{BlockId, Flag, Function, InstId, IntPredicate, Module, Op, TypeId, Value};
use strum::{AsRefStr, VariantNames};

use crate::evidence::evolution::{count_blocker, count_remedies, no_count};
use crate::{Checked, Explanation, Prose, Reason, Remedy, Ruling, prose};

/// How many instructions or blocks are followed, and how many uses of each.
const FARTHEST: u32 = 4;
const USES: usize = 4;

/// The program fails unless `left needs right`. The order is never `>` or `>=`.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub test: InstId,
    pub passes_if: bool,
    left: Value,
    needs: IntPredicate,
    right: Value,
}

#[derive(Clone, AsRefStr, VariantNames)]
pub(crate) enum Stays {
    MayBeEqual(Check),
    BoundIsReadAnew { check: Check, read: InstId },
    LoopHasNoCount { check: Check, header: BlockId, why: NoCount },
    EndIsNotCovered { check: Check, index: Value, is_first: bool, end: Expr },
    Unrelated { check: Check, ranges: Vec<(Value, i128, i128)> },
}

impl Check {
    pub fn of(facts: Facts, test: InstId) -> Option<Self> {
        let (Op::ICmp(predicate), &[left, right]) = (facts.func()[test].op, facts.func().operands(test))
        else {
            return None;
        };
        let passes_if = passing_value(facts, test, FARTHEST)?;
        let needs = if passes_if { predicate } else { predicate.inverse() };
        Some(match needs.accepts(Ordering::Greater) && !needs.is_equality() {
            true => Self { test, passes_if, left: right, needs: needs.swapped(), right: left },
            false => Self { test, passes_if, left, needs, right },
        })
    }

    pub fn missing_fact(self, facts: Facts, evolution: &ScalarEvolution) -> Stays {
        let Self { test, left, needs, right, .. } = self;
        let in_loop = |index, bound| self.missing_in_loop(facts, evolution, index, bound);
        let may_be_equal = || {
            let proof = self
                .is_strict()
                .then(|| evolution.compare(needs.swapped().inverse(), left, right, test))??;
            proof.outcome.then_some(Stays::MayBeEqual(self))
        };
        let range = |value: Value| {
            let (low, high) = facts.values_at(test).range(value)?.bounds(needs.is_signed());
            value.as_const().is_none().then_some((value, low, high))
        };
        let unrelated = || Stays::Unrelated {
            check: self,
            ranges: [left, right].into_iter().filter_map(range).collect(),
        };
        in_loop(left, right).or_else(|| in_loop(right, left)).or_else(may_be_equal).unwrap_or_else(unrelated)
    }

    fn is_strict(self) -> bool {
        matches!(self.needs, IntPredicate::Ult | IntPredicate::Slt)
    }

    /// For an index that moves by a fixed step.
    fn missing_in_loop(
        self,
        facts: Facts,
        evolution: &ScalarEvolution,
        index: Value,
        bound: Value,
    ) -> Option<Stays> {
        let (func, expr) = (facts.func(), evolution.of(index).filter(|_| !self.needs.is_equality())?);
        let header = expr.innermost()?.header;
        let id = evolution.loops().with_header(header)?;
        if let Some(read) = read_within(facts, evolution, id, bound, FARTHEST) {
            return Some(Stays::BoundIsReadAnew { check: self, read });
        }
        let (start, step) = evolution.affine(&expr, id)?;
        evolution.of(bound).filter(|bound| evolution.is_invariant(bound, id))?;
        // One that moves away from the bound is nearest to it at its start.
        let is_first = (step.as_signed()? > 0) != (index == self.left);
        // A check is an exit too, but says nothing of how far the loop means to go.
        let is_check = |branch| func.named_blocks(branch).iter().any(|&to| fails(facts, to, FARTHEST));
        let trips = evolution.trips(id);
        let mut exits = trips.first_exits().iter().filter(|exit| !is_check(exit.branch));
        let end = match exits.clone().find_map(|exit| Some((exit.branch, exit.most.clone()?))) {
            _ if is_first => start,
            Some((branch, most)) => {
                let is_cut_short = facts.dominators().precedes(func, branch, self.test);
                evolution.at_iteration(&expr, id, &most.offset(-i64::from(is_cut_short)))?
            }
            None => {
                let why = exits.find_map(|exit| exit.exact.clone().err());
                return Some(Stays::LoopHasNoCount { check: self, header, why: why? });
            }
        };

        Some(match evolution.of(bound).as_ref() == Some(&end) && self.is_strict() {
            true => Stays::MayBeEqual(self),
            false => Stays::EndIsNotCovered { check: self, index, is_first, end },
        })
    }

    fn claim(self, needs: IntPredicate, left: impl Into<Prose>, right: impl Into<Prose>) -> Prose {
        let sign = match (needs.accepts(Ordering::Less), needs.accepts(Ordering::Equal)) {
            _ if needs == IntPredicate::Ne => "≠",
            (false, _) => "=",
            (true, true) => "≤",
            (true, false) => "<",
        };
        prose!("{} {} {}", left.into(), sign, right.into())
    }
}

/// The value that `condition` must have for the program to go on.
fn passing_value(facts: Facts, condition: InstId, depth: u32) -> Option<bool> {
    let (func, depth) = (facts.func(), depth.checked_sub(1)?);
    func.users(condition).take(USES).find_map(|user| match (func[user].op, func.named_blocks(user)) {
        (Op::CondBr, &[yes, no]) => {
            Some(fails(facts, no, FARTHEST)).filter(|&passes| passes != fails(facts, yes, FARTHEST))
        }
        (Op::Binary(_) | Op::Select | Op::Call(_), _) if func[user].ty == TypeId::I1 => {
            let whole = passing_value(facts, user, depth)?;
            let restated = facts.values().restated(user.into()).map(|(_, is_negated)| whole != is_negated);
            restated.or_else(|| facts.values().logical_parts(user.into(), whole).map(|_| whole))
        }
        _ => None,
    })
}

/// Whether the block leads straight to a call that does not return.
fn fails(facts: Facts, block: BlockId, depth: u32) -> bool {
    let (func, last) = (facts.func(), facts.func().terminator(block));
    match func[last].op {
        Op::Unreachable => func.prev_inst(last).is_some_and(|call| facts.call_site(call).is_some()),
        Op::Br => depth > 0 && fails(facts, func.named_blocks(last)[0], depth - 1),
        _ => facts.call_site(last).is_some_and(|site| site.has(Flag::NoReturn)),
    }
}

/// A load or a call in the loop that `value` is computed from.
fn read_within(
    facts: Facts,
    evolution: &ScalarEvolution,
    id: LoopId,
    value: Value,
    depth: u32,
) -> Option<InstId> {
    let func = facts.func();
    let inst = value.as_inst().filter(|_| depth > 0 && !evolution.loops().is_invariant(func, id, value))?;
    match func[inst].op {
        Op::Binary(_) | Op::Cast(_) => func
            .operands(inst)
            .iter()
            .find_map(|&operand| read_within(facts, evolution, id, operand, depth - 1)),
        _ => facts.memory_access(inst).reads().then_some(inst),
    }
}

impl Stays {
    pub fn check(&self) -> Check {
        use Stays::*;
        let (MayBeEqual(check)
        | BoundIsReadAnew { check, .. }
        | LoopHasNoCount { check, .. }
        | EndIsNotCovered { check, .. }
        | Unrelated { check, .. }) = self;
        *check
    }
}

impl Reason for Checked<Stays> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let check @ Check { test, left, needs, right, .. } = self.reason.check();
        let reading = if needs.is_signed() || needs.is_equality() { "" } else { ", as unsigned numbers" };
        let headline = prose!(
            "the check {} stays: nothing shows that {}{}",
            test,
            check.claim(needs, left, right),
            reading
        );
        let stays =
            |objection: Prose| self.checks.refused(Ruling::NotProven, headline, objection).forcible(true);
        match self.reason {
            Stays::MayBeEqual(_) => {
                stays(prose!("{} may get as far as {}, which is one too far", left, right))
            }
            Stays::BoundIsReadAnew { read, .. } => {
                let first = if matches!(func[read].op, Op::Load(_)) { "licm,gvn" } else { "inline" };
                stays(prose!("the bound comes from {} in each iteration, and nothing ties that to the test of the loop", read))
                    .blocked_by(read)
                    .with_remedies([Remedy::RunFirst(first)])
            }
            Stays::LoopHasNoCount { header, why, .. } => stays(prose!(
                "nothing else is known to limit how often loop {} runs: {}",
                header,
                no_count(why)
            ))
            .blocked_by_any(count_blocker(why))
            .with_remedies(count_remedies(why)),
            Stays::EndIsNotCovered { index, is_first, ref end, .. } => {
                let side = |value: Value| if value == index { Prose::from(end) } else { value.into() };
                let claim = check.claim(needs, side(left), side(right));
                stays(match is_first {
                    true => prose!(
                        "{} starts at {}, so it takes {}, and that it never wraps round",
                        index,
                        end,
                        claim
                    ),
                    false => prose!("{} may reach {}, so the missing fact is {}", index, end, claim),
                })
            }
            Stays::Unrelated { ref ranges, .. } => {
                let each = ranges.iter().map(|&(value, low, high)| {
                    prose!("; {} may be from {} to {}", value, low.to_string(), high.to_string())
                });
                let bound = module
                    .constants
                    .as_int(right)
                    .filter(|bound| needs == IntPredicate::Ult && !bound.is_zero());
                let promise = left.as_arg().zip(bound).map(|(arg, bound)| {
                    Remedy::ArgAttrs(arg, format!("range(i{} 0, {})", bound.width(), bound.to_signed()))
                });
                stays(each.fold("no test on the way is enough".into(), |all, one| prose!("{}{}", all, one)))
                    .with_remedies(promise)
            }
        }
    }
}
