//! The fixed point: every value starts unknown and every edge untaken, and evidence lowers them.

use std::collections::BTreeSet;

use cranelift_entity::{EntitySet, SecondaryMap};
use passlens_analysis::Facts;
use passlens_ir::{BlockId, ConstId, ConstKind, InstId, Op, TypeId, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::control_flow::simplifycfg::target_for;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Lattice {
    /// Top: nothing has been seen to give it a value.
    #[default]
    Unknown,
    Constant(ConstId),
    /// Bottom.
    Varying,
}

#[derive(Default)]
pub(super) struct Solution {
    values: SecondaryMap<InstId, Lattice>,
    executable: EntitySet<BlockId>,
    taken: FxHashSet<(BlockId, BlockId)>,
}

impl Solution {
    pub fn of(&self, value: Value) -> Lattice {
        match value {
            Value::Const(constant) => Lattice::Constant(constant),
            Value::Arg(_) => Lattice::Varying,
            Value::Inst(inst) => self.values[inst],
        }
    }

    pub fn is_executable(&self, block: BlockId) -> bool {
        self.executable.contains(block)
    }

    pub fn is_taken(&self, from: BlockId, to: BlockId) -> bool {
        self.taken.contains(&(from, to))
    }
}

struct Solver<'a> {
    facts: Facts<'a>,
    solution: Solution,
    /// The instructions in reverse postorder, and the position of each.
    order: Vec<InstId>,
    position: SecondaryMap<InstId, usize>,
    /// The earliest goes first, so a phi mostly waits until all its inputs are there.
    worklist: BTreeSet<usize>,
}

pub(super) fn solve(facts: Facts) -> Solution {
    let dominators = facts.dominators();
    let order: Vec<InstId> =
        dominators.reverse_postorder().iter().flat_map(|&b| facts.func().insts(b)).collect();
    let position = order.iter().copied().zip(0..).collect();
    let mut solver =
        Solver { facts, solution: Solution::default(), order, position, worklist: BTreeSet::new() };
    solver.enter(facts.func().entry());
    while let Some(next) = solver.worklist.pop_first() {
        solver.visit(solver.order[next]);
    }
    solver.solution
}

impl Solver<'_> {
    fn enter(&mut self, block: BlockId) {
        let func = self.facts.func();
        if self.solution.executable.insert(block) {
            self.worklist.extend(func.insts(block).map(|inst| self.position[inst]));
        } else {
            self.worklist.extend(func.phis(block).map(|phi| self.position[phi]));
        }
    }

    fn visit(&mut self, inst: InstId) {
        let func = self.facts.func();
        if func[inst].op.is_terminator() {
            self.take_edges(inst);
        }
        let old = self.solution.values[inst];
        if old == Lattice::Varying || func[inst].ty == TypeId::VOID {
            return;
        }
        let new = self.meet(old, self.evaluate(inst));
        if new != old {
            self.solution.values[inst] = new;
            let users = func.users(inst).filter(|&user| self.solution.is_executable(func.block_of(user)));
            self.worklist.extend(users.map(|user| self.position[user]));
        }
    }

    fn take_edges(&mut self, branch: InstId) {
        let func = self.facts.func();
        let only = match func.operands(branch).first().map(|&condition| self.solution.of(condition)) {
            Some(Lattice::Constant(value)) if func[branch].op != Op::IndirectBr => {
                target_for(self.facts, branch, value.into())
            }
            _ => None,
        };
        for &target in func.named_blocks(branch) {
            if only.is_none_or(|only| only == target)
                && self.solution.taken.insert((func.block_of(branch), target))
            {
                self.enter(target);
            }
        }
    }

    fn evaluate(&self, inst: InstId) -> Lattice {
        let (func, solution) = (self.facts.func(), &self.solution);
        if func[inst].op.is_phi() {
            let arriving =
                func.incoming(inst).filter(|&(from, _)| solution.is_taken(from, func.block_of(inst)));
            return arriving.fold(Lattice::Unknown, |met, (_, value)| self.meet(met, solution.of(value)));
        }
        let known = |&operand: &Value| match solution.of(operand) {
            Lattice::Constant(constant) => constant.into(),
            _ => operand,
        };
        let operands: SmallVec<[Value; 4]> = func.operands(inst).iter().map(known).collect();
        match self.facts.simplify_with(inst, &operands) {
            Some((Value::Const(constant), _)) => Lattice::Constant(constant),
            _ => Lattice::Varying,
        }
    }

    /// Poison may be any value and `undef` any but poison, so they give way to another constant.
    fn meet(&self, first: Lattice, second: Lattice) -> Lattice {
        let gives_way = |weak: ConstId, strong: ConstId| match self.facts.module().constants[weak].kind {
            ConstKind::Poison => true,
            ConstKind::Undef => self.facts.is_never_poison(strong.into()),
            _ => weak == strong,
        };
        match (first, second) {
            (Lattice::Unknown, other) | (other, Lattice::Unknown) => other,
            (Lattice::Constant(a), Lattice::Constant(b)) if gives_way(a, b) => second,
            (Lattice::Constant(a), Lattice::Constant(b)) if gives_way(b, a) => first,
            _ => Lattice::Varying,
        }
    }
}
