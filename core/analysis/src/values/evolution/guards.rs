//! Finds the comparisons on the way to a point that bear on a question.

use passlens_ir::{BlockId, InstId, IntPredicate, Op, Value};

use super::{Atom, Expr, ScalarEvolution};

/// How far up the dominator tree tests are sought, and how many are used.
const FARTHEST: usize = 40;
const MOST_TESTS: usize = 16;
/// How many levels of `and`, `or` and `not` are looked through.
const DEEPEST_CONDITION: u32 = 5;

/// `left predicate right` holds since `branch` went the way it did.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub branch: InstId,
    pub predicate: IntPredicate,
    pub left: Value,
    pub right: Value,
}

impl ScalarEvolution<'_> {
    /// The nearest first. With `towards`, the point is a branch that goes there.
    pub(super) fn relevant_tests(
        &self,
        point: InstId,
        towards: Option<BlockId>,
        subjects: &[&Expr],
    ) -> Vec<Test> {
        let mut topics = subjects.iter().fold(0, |topics, subject| topics | self.topics(subject, true));
        if topics == 0 {
            return Vec::new();
        }
        let of_value = |value| self.of(value).map_or(0, |expr| self.topics(&expr, true));
        let tests: Vec<_> = self
            .tests_before(point, towards)
            .into_iter()
            .map(|test| (test, of_value(test.left) | of_value(test.right)))
            .collect();
        for &(_, own) in tests.iter().chain(tests.iter().rev()) {
            topics |= if own & topics == 0 { 0 } else { own };
        }
        tests
            .into_iter()
            .filter(|(_, own)| own & topics != 0)
            .take(MOST_TESTS)
            .map(|(test, _)| test)
            .collect()
    }

    /// A bit for each value and loop that it speaks of. Two may share one, which only costs time.
    fn topics(&self, expr: &Expr, goes_deeper: bool) -> u128 {
        let (func, mut topics) = (self.facts.func, 0);
        expr.any(&mut |atom: &Atom| {
            let mut deeper = |expr: Option<&Expr>| topics |= expr.map_or(0, |expr| self.topics(expr, false));
            let number = match (atom.value(), atom.counter()) {
                (Some(Value::Inst(inst)), _) => {
                    if goes_deeper && matches!(func[inst].op, Op::Binary(_)) {
                        func.operands(inst).iter().for_each(|&operand| deeper(self.of(operand).as_ref()));
                    }
                    inst.as_u32()
                }
                (Some(Value::Arg(arg)), _) => !arg.as_u32(),
                (_, Some(counter)) => {
                    let id = self.loops.with_header(counter.header).filter(|_| goes_deeper);
                    id.inspect(|&id| deeper(self.trips(id).most.as_ref()));
                    counter.header.as_u32().wrapping_add(64)
                }
                _ => return false,
            };
            topics |= 1 << (number % 128);
            false
        });
        topics
    }

    /// The nearest first.
    fn tests_before(&self, point: InstId, towards: Option<BlockId>) -> Vec<Test> {
        let (func, dominators) = (self.facts.func, self.facts.dominators());
        let here = func.block_of(point);
        let edges = dominators.ancestors(here).take(FARTHEST).filter_map(|to| {
            let from = dominators.parent(to).filter(|&from| func.successors(from).len() == 2)?;
            (func.successors(from).contains(&to) && dominators.edge_dominates(func, (from, to), to))
                .then_some((from, to))
        });
        let mut tests = Vec::new();
        for (from, to) in towards.map(|to| (here, to)).into_iter().chain(edges) {
            let branch = func.terminator(from);
            if let (Op::CondBr, &[yes, no]) = (func[branch].op, func.named_blocks(branch))
                && yes != no
            {
                self.add_tests(branch, func.operands(branch)[0], to == yes, DEEPEST_CONDITION, &mut tests);
            }
        }
        tests
    }

    fn add_tests(&self, branch: InstId, condition: Value, truth: bool, depth: u32, tests: &mut Vec<Test>) {
        let (func, values) = (self.facts.func, self.facts.values());
        let Some((inst, depth)) = condition.as_inst().zip(depth.checked_sub(1)) else { return };
        if let Some((inner, is_negated)) = values.restated(condition) {
            self.add_tests(branch, inner, truth != is_negated, depth, tests);
        } else if let (Op::ICmp(predicate), &[left, right]) = (func[inst].op, func.operands(inst)) {
            tests.push(Test {
                branch,
                predicate: if truth { predicate } else { predicate.inverse() },
                left,
                right,
            });
        } else {
            for part in values.logical_parts(condition, truth).into_iter().flatten().rev() {
                self.add_tests(branch, part, truth, depth, tests);
            }
        }
    }
}
