//! The fixed point: every value starts unknown and every edge untaken, and evidence lowers them.

use cranelift_entity::{EntitySet, SecondaryMap};
use passlens_analysis::Facts;
use passlens_ir::{BlockId, ConstId, ConstKind, InstId, Op, TypeId, Value, dense_map};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::worklist::Worklist;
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
pub(crate) struct Solution {
    /// Empty if they may be anything.
    args: Vec<Lattice>,
    values: SecondaryMap<InstId, Lattice>,
    executable: EntitySet<BlockId>,
    taken: FxHashSet<(BlockId, BlockId)>,
}

impl Solution {
    pub fn of(&self, value: Value) -> Lattice {
        match value {
            Value::Const(constant) => Lattice::Constant(constant),
            Value::Arg(arg) => self.args.get(arg.as_u32() as usize).copied().unwrap_or(Lattice::Varying),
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

pub(crate) struct Solver<'a> {
    pub facts: Facts<'a>,
    pub solution: Solution,
    worklist: Worklist,
    /// The calls whose results `ipsccp` works out.
    followed: EntitySet<InstId>,
}

pub(super) fn solve(facts: Facts) -> Solution {
    let mut solver = Solver::across_calls(facts, false);
    solver.settle();
    solver.solution
}

impl<'a> Solver<'a> {
    /// With `follows_args` the arguments start unknown, and wait to be [lowered](Self::lower).
    pub fn across_calls(facts: Facts<'a>, follows_args: bool) -> Self {
        let func = facts.func();
        let args = vec![Lattice::Unknown; if follows_args { func.args().len() } else { 0 }];
        let solution = Solution { args, values: dense_map(func.inst_capacity()), ..Solution::default() };
        let mut solver =
            Solver { facts, solution, worklist: Worklist::new(facts), followed: EntitySet::new() };
        solver.enter(func.entry());
        solver
    }

    /// The result of `call` starts unknown, and waits to be [lowered](Self::lower).
    pub fn follow_result(&mut self, call: InstId) {
        self.followed.insert(call);
    }

    /// Lets the arguments and the results of calls that are still unknown be anything.
    pub fn give_up_on_unknowns(&mut self) {
        let calls: Vec<Value> = self.followed.iter().map(Value::Inst).collect();
        for value in self.facts.func().args().map(Value::Arg).chain(calls) {
            if self.solution.of(value) == Lattice::Unknown {
                self.lower(value, Lattice::Varying);
            }
        }
    }

    /// Works until nothing changes. Gives the calls and returns whose operands may have.
    pub fn settle(&mut self) -> Vec<InstId> {
        let mut outward = Vec::new();
        while let Some(inst) = self.worklist.pop() {
            self.visit(inst);
            let op = self.facts.func()[inst].op;
            outward.extend((matches!(op, Op::Ret) || op.call().is_some()).then_some(inst));
        }
        outward
    }

    /// Says whether the state of `value` has changed.
    pub fn lower(&mut self, value: Value, by: Lattice) -> bool {
        let (func, old) = (self.facts.func(), self.solution.of(value));
        let new = self.meet(old, by);
        match value {
            _ if new == old => return false,
            Value::Inst(inst) => self.solution.values[inst] = new,
            Value::Arg(arg) => self.solution.args[arg.as_u32() as usize] = new,
            Value::Const(_) => unreachable!("a constant has no state"),
        }
        let users = func.users(value).filter(|&user| self.solution.is_executable(func.block_of(user)));
        self.worklist.extend(users);
        true
    }

    fn enter(&mut self, block: BlockId) {
        let func = self.facts.func();
        if self.solution.executable.insert(block) {
            self.worklist.extend(func.insts(block));
        } else {
            self.worklist.extend(func.phis(block));
        }
    }

    fn visit(&mut self, inst: InstId) {
        let func = self.facts.func();
        if func[inst].op.is_terminator() {
            self.take_edges(inst);
        }
        let is_open = self.solution.values[inst] != Lattice::Varying && func[inst].ty != TypeId::VOID;
        if is_open && !self.followed.contains(inst) {
            self.lower(inst.into(), self.evaluate(inst));
        }
    }

    fn take_edges(&mut self, branch: InstId) {
        let func = self.facts.func();
        let only = match func.operands(branch).first().map(|&condition| self.solution.of(condition)) {
            Some(Lattice::Unknown) => return,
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
        if func.operands(inst).iter().any(|&operand| solution.of(operand) == Lattice::Unknown) {
            return Lattice::Unknown;
        }
        let known = |&operand: &Value| match solution.of(operand) {
            Lattice::Constant(constant) => constant.into(),
            _ => operand,
        };
        let mut operands = SmallVec::<[Value; 4]>::from_slice(func.operands(inst));
        operands.iter_mut().for_each(|operand| *operand = known(operand));
        match self.facts.simplify_with(inst, &operands) {
            Some((Value::Const(constant), _)) => Lattice::Constant(constant),
            _ => Lattice::Varying,
        }
    }

    /// Poison may be any value and `undef` any but poison, so they give way to another constant.
    pub fn meet(&self, first: Lattice, second: Lattice) -> Lattice {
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
