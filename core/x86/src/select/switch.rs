//! `switch`: a binary search whose leaves are jump tables, bit tests and short runs of comparisons.

use passlens_ir::{BinOp, BlockId, IntPredicate, Value};
use rustc_hash::FxHashMap;

use super::Selector;
use super::values::{Scalar, Word};
use crate::error::Result;
use crate::machine::{Address, Arg, Base, Cond, Inst, Label, Op, Reg, Size};

const MOST_COMPARISONS: usize = 3;
/// A jump table may have this many entries for each run of cases.
const SPARSEST_TABLE: u128 = 10;
const MOST_BIT_TESTS: usize = 2;

/// Consecutive values with one target.
#[derive(Clone, Copy)]
struct Run {
    first: i128,
    last: i128,
    target: Label,
    weight: f64,
}

#[derive(Clone, Copy)]
struct Switch {
    value: Scalar,
    default: Label,
    /// The part of the default's probability that each leaf of the search gets.
    default_weight: f64,
}

fn weight(runs: &[Run]) -> f64 {
    runs.iter().map(|run| run.weight).sum()
}

fn share(part: f64, rest: f64) -> f64 {
    if part > 0.0 { part / (part + rest) } else { 0.0 }
}

/// The distance from the first value to the last.
fn span(runs: &[Run]) -> u128 {
    runs[runs.len() - 1].last.abs_diff(runs[0].first)
}

/// Each target once, with the sum of its weights.
fn targets(runs: &[Run]) -> Vec<(Label, f64)> {
    let mut targets: Vec<_> = runs.iter().map(|run| (run.target, run.weight)).collect();
    targets.sort_by_key(|&(target, _)| target);
    targets.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|it| it.1).sum())).collect()
}

impl Selector<'_> {
    pub(super) fn switch(&mut self, operands: &[Value], successors: &[BlockId]) -> Result<()> {
        self.kind(self.facts.type_of(operands[0]))?;
        let mut value = self.scalar(operands[0])?;
        // The search compares with sign. Opcodes in a byte lie closer together without one.
        let is_unsigned = value.bits() < 32 && self.unsigned_bits(value.low) <= value.bits();
        if is_unsigned && operands.len() > MOST_COMPARISONS + 1 {
            value = self.resize(value, 32, false);
        }
        let mut labels = FxHashMap::default();
        let mut label = |this: &mut Self, block| *labels.entry(block).or_insert_with(|| this.target(block));
        let default = label(self, successors[0]);
        let mut runs = Vec::with_capacity(operands.len());
        for index in 1..operands.len() {
            let case = self.scalar(operands[index])?;
            let case = self.resize(case, value.bits(), false).signed_value().expect("a constant case");
            let (target, weight) =
                (label(self, successors[index]), self.frequencies.probability(self.block, index));
            runs.push(Run { first: case, last: case, target, weight });
        }
        runs.sort_by_key(|run| run.first);
        runs.dedup_by(|next, run| {
            let continues = next.target == run.target && next.first - 1 == run.last;
            if continues {
                (run.last, run.weight) = (next.last, run.weight + next.weight);
            }
            continues
        });
        self.search(
            Switch { value, default, default_weight: self.frequencies.probability(self.block, 0) },
            &runs,
        );
        Ok(())
    }

    fn search(&mut self, switch: Switch, runs: &[Run]) {
        if runs.len() <= MOST_COMPARISONS {
            return self.compare_in_turn(switch, runs);
        }
        if span(runs) < 64 && targets(runs).len() <= MOST_BIT_TESTS {
            return self.test_bits(switch, runs);
        }
        if span(runs) < SPARSEST_TABLE * runs.len() as u128 && !self.wishes.no_jump_tables {
            return self.jump_table(switch, runs);
        }
        // Splitting at a wide gap keeps dense stretches whole, and staying near the middle bounds the depth.
        let gap = |&at: &usize| {
            (runs[at].first.abs_diff(runs[at - 1].last), usize::MAX - at.abs_diff(runs.len() / 2))
        };
        let middle = (runs.len().div_ceil(4)..=runs.len() * 3 / 4).max_by_key(gap).expect("several runs");
        let (lower, upper) = runs.split_at(middle);
        let sides = [self.new_block(), self.new_block()];
        let is_lower = self.compare(IntPredicate::Slt, switch.value, switch.value.like(upper[0].first));
        self.branch_on(is_lower, sides, share(weight(lower), weight(upper)));
        for (side, runs) in sides.into_iter().zip([lower, upper]) {
            self.start(side);
            self.search(Switch { default_weight: switch.default_weight / 2.0, ..switch }, runs);
        }
    }

    /// The distance of the value from `first`, and whether it is at most `last`.
    fn within(&mut self, value: Scalar, first: i128, last: i128) -> (Scalar, Scalar) {
        let distance = self.binary_imm(BinOp::Sub, value, first);
        (distance, self.compare(IntPredicate::Ule, distance, value.like(last.wrapping_sub(first))))
    }

    fn compare_in_turn(&mut self, switch: Switch, runs: &[Run]) {
        for (index, run) in runs.iter().enumerate() {
            let matches = if run.first == run.last {
                self.compare(IntPredicate::Eq, switch.value, switch.value.like(run.first))
            } else {
                self.within(switch.value, run.first, run.last).1
            };
            let (next, rest) = (self.new_block(), weight(&runs[index + 1..]) + switch.default_weight);
            self.branch_on(matches, [run.target, next], share(run.weight, rest));
            self.start(next);
        }
        self.jump(switch.default, &[]);
    }

    /// Goes to the default unless the value lies between `first` and the last run. Gives its distance from `first`.
    fn checked_index(&mut self, switch: Switch, runs: &[Run], first: i128) -> Reg {
        let (distance, is_within) = self.within(switch.value, first, runs[runs.len() - 1].last);
        let next = self.new_block();
        self.branch_on(is_within, [next, switch.default], share(weight(runs), switch.default_weight / 2.0));
        self.start(next);
        let index = self.resize(distance, 64, false);
        self.scalar_reg(index)
    }

    fn test_bits(&mut self, switch: Switch, runs: &[Run]) {
        let first = if runs[0].first >= 0 && runs[runs.len() - 1].last < 64 { 0 } else { runs[0].first };
        let index = self.checked_index(switch, runs, first);
        let mut rest = weight(runs) + switch.default_weight;
        for (target, weight) in targets(runs) {
            let values = runs.iter().filter(|run| run.target == target).flat_map(|run| run.first..=run.last);
            let mask =
                self.reg(Word::Imm(values.fold(0, |mask, value| mask | 1 << (value - first))), Size::Quad);
            self.push(Inst::effect(Op::Bt, Size::Quad, mask, index));
            rest = (rest - weight).max(0.0);
            let next = self.new_block();
            self.branch(Cond::B, [target, next], share(weight, rest));
            self.start(next);
        }
        self.jump(switch.default, &[]);
    }

    /// The entries are distances from the table, so that they need no relocation at load time.
    fn jump_table(&mut self, switch: Switch, runs: &[Run]) {
        let first = if (0..8).contains(&runs[0].first) { 0 } else { runs[0].first };
        let index = self.checked_index(switch, runs, first);
        let gaps = Run { first, last: first, target: switch.default, weight: switch.default_weight / 2.0 };
        let all = [&[gaps], runs].concat();
        // Each target gets a block of its own, since an edge out of a table cannot be split later.
        let landings: Vec<_> = targets(&all)
            .into_iter()
            .map(|(target, weight)| (target, self.new_block_towards(target), weight))
            .collect();
        let landing = |target| landings[landings.partition_point(|it| it.0 < target)].1;
        let mut entries = vec![landing(switch.default); (runs[runs.len() - 1].last - first) as usize + 1];
        for run in runs {
            entries[(run.first - first) as usize..=(run.last - first) as usize].fill(landing(run.target));
        }
        let table =
            self.reg(Word::Address(Base::JumpTable(self.code.jump_tables.len() as u32), 0), Size::Quad);
        self.code.jump_tables.push(entries);
        let distance =
            self.unary(Op::Movsx(Size::Long), Size::Quad, Address::indexed(Base::Reg(table), index, 4));
        let address = self.tied(Op::Add, Size::Quad, distance, table);
        self.push(Inst::effect(Op::IndirectJump, Size::Quad, address, Arg::None));
        let total = weight(&all);
        self.finish(
            &landings.iter().map(|&(_, landing, it)| (landing, share(it, total - it))).collect::<Vec<_>>(),
        );
        for (target, landing, _) in landings {
            self.start(landing);
            self.jump(target, &[]);
        }
    }
}
