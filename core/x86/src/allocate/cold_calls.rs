//! Calls that seldom run save the registers themselves, so that the code around them can use all there are.
//!
//! The allocator sees such a call as an ordinary instruction that takes its arguments from anywhere. Here it gets
//! the moves that the ABI wants. A register that it clobbers is stored before it, and loaded when next needed.

use regalloc2::{self as ra, Allocation, Edit, Function, InstOrEdit, OperandKind};
use smallvec::SmallVec;

use super::problem::Problem;
use super::{copy, location};
use crate::machine::{Address, Arg, Base, Code, Inst, Op, Reg, RegSet};

/// A call is cold if it runs in less than this share of its loop's iterations, or of its function's calls.
const SELDOM: f64 = 0.12;

pub fn mark(code: &mut Code) {
    // After a `longjmp` the slots would be out of date.
    if code.insts.iter().any(|inst| inst.op == Op::CallReturningTwice) {
        return;
    }
    let calls = |label| code.insts_of(label).iter().filter(|inst| inst.op.is_call()).count() as f64;
    let expected: f64 = code.order.iter().map(|&label| calls(label) * code.blocks[label].frequency).sum();
    // Pushing and popping callee-saved registers costs as much as saving around one call.
    let are_all_cold = expected < 0.99;
    for block in code.order.iter().map(|&label| &code.blocks[label]) {
        if are_all_cold || block.frequency < SELDOM * block.loop_frequency {
            let insts = code.insts[block.insts.clone()].iter_mut();
            insts.filter(|inst| inst.op == Op::Call).for_each(|call| call.op = Op::ColdCall);
        }
    }
}

/// The registers that an instruction or a move reads, and those that it writes.
pub fn touched(problem: &Problem, output: &ra::Output, item: &InstOrEdit) -> [RegSet; 2] {
    let set = |home: Allocation| location(home).as_reg().into_iter().collect::<RegSet>();
    match *item {
        InstOrEdit::Edit(&Edit::Move { from, to }) => [set(from), set(to)],
        InstOrEdit::Inst(point) => {
            let mut sets = [RegSet::EMPTY; 2];
            for (operand, &home) in problem.inst_operands(point).iter().zip(output.inst_allocs(point)) {
                sets[usize::from(operand.kind() == OperandKind::Def)] |= set(home);
            }
            sets
        }
    }
}

/// For each instruction, the registers whose values pass it by and are read later.
pub fn live_across(problem: &Problem, output: &ra::Output) -> Vec<RegSet> {
    let blocks = (0..problem.num_blocks()).map(ra::Block::new);
    let mut across = vec![RegSet::EMPTY; problem.num_insts()];
    let (mut live_in, mut items) = (vec![RegSet::EMPTY; problem.num_blocks()], Vec::new());
    let (mut pending, mut is_pending) = (Vec::from_iter(blocks), vec![true; problem.num_blocks()]);
    while let Some(block) = pending.pop() {
        is_pending[block.index()] = false;
        let mut live = RegSet::EMPTY;
        problem.block_succs(block).iter().for_each(|next| live |= live_in[next.index()]);
        items.extend(output.block_insts_and_edits(problem, block));
        for item in items.drain(..).rev() {
            let [read, written] = touched(problem, output, &item);
            live = live - written;
            if let InstOrEdit::Inst(point) = item {
                across[point.index()] = live;
            }
            live |= read;
        }
        if std::mem::replace(&mut live_in[block.index()], live) != live {
            let before = problem.block_preds(block).iter();
            pending.extend(before.filter(|it| !std::mem::replace(&mut is_pending[it.index()], true)));
        }
    }
    across
}

/// Follows the registers through one block after another.
#[derive(Default)]
pub struct Saver {
    has_vectors: bool,
    /// All that need a slot.
    pub ever_saved: RegSet,
    /// The registers whose slots hold their values.
    saved: RegSet,
    /// Of those, the ones that a call has clobbered.
    clobbered: RegSet,
}

fn slot(reg: Reg) -> Arg {
    Address::new(Base::Saved(reg), 0).into()
}

impl Saver {
    pub fn new(has_vectors: bool) -> Self {
        Self { has_vectors, ..Self::default() }
    }

    fn save(&mut self, regs: RegSet, call: &Inst, out: &mut Vec<Inst>) {
        let store = |reg: Reg| copy(reg.into(), slot(reg), self.has_vectors).added_before(call);
        out.extend((regs - self.saved).iter().map(store));
        self.saved |= regs;
        self.ever_saved |= regs;
    }

    /// Loads what the next instruction reads, and all the rest if that ends the block.
    pub fn prepare(&mut self, [read, written]: [RegSet; 2], next: &Inst, is_last: bool, out: &mut Vec<Inst>) {
        let needed = if is_last { self.clobbered } else { self.clobbered & read };
        out.extend(needed.iter().map(|reg| copy(slot(reg), reg.into(), self.has_vectors).added_before(next)));
        self.saved = if is_last { RegSet::EMPTY } else { self.saved - written };
        self.clobbered = (self.clobbered - read) & self.saved;
    }

    /// `homes` are where the allocator has put the implicit operands, in their order.
    pub fn call(&mut self, code: &mut Code, mut call: Inst, homes: &[Allocation], across: RegSet) {
        let homes = &homes[homes.len() - code.implicit_of(&call).len()..];
        let (mut arguments, mut results) = (Moves::new(), Moves::new());
        for (implicit, &home) in code.implicit_of(&call).iter().zip(homes) {
            match location(home) {
                Arg::Reg(home) if implicit.is_written => results.push((implicit.reg.into(), home)),
                home => arguments.push((home, implicit.reg)),
            }
        }
        if let Arg::Reg(_) = call.args[0] {
            // No argument is passed in this register.
            arguments.push((std::mem::replace(&mut call.args[0], Reg::R11.into()), Reg::R11));
        }
        for (from, _) in &mut arguments {
            if let Some(reg) = from.as_reg().filter(|&reg| self.clobbered.contains(reg)) {
                *from = slot(reg);
            }
        }
        let across = across - Reg::CALLEE_SAVED.into_iter().collect();
        self.save(across, &call, &mut code.insts);
        self.move_at_once(arguments, &call, &mut code.insts);
        code.insts.push(call);
        self.saved = across;
        self.move_at_once(results, &call, &mut code.insts);
        (self.saved, self.clobbered) = (across, across);
    }

    /// A register is written only when no other move reads it. A cycle is broken through a slot.
    fn move_at_once(&mut self, mut moves: Moves, call: &Inst, out: &mut Vec<Inst>) {
        moves.retain(|&mut (from, to)| from != to.into());
        while let Some(&(_, first)) = moves.first() {
            let is_free = |&(_, to): &(Arg, Reg)| moves.iter().all(|&(from, _)| from != to.into());
            if let Some(free) = moves.iter().position(is_free) {
                let (from, to) = moves.remove(free);
                out.push(copy(from, to.into(), self.has_vectors).in_place_of(call));
            } else {
                self.save(RegSet::from_iter([first]), call, out);
                moves
                    .iter_mut()
                    .filter(|(from, _)| *from == first.into())
                    .for_each(|(from, _)| *from = slot(first));
            }
        }
    }
}

type Moves = SmallVec<[(Arg, Reg); 8]>;
