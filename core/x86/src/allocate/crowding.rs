//! Sends values to the stack beforehand, where far more are live than there are registers.
//!
//! The allocator takes time for each value in each block where it is live. Most of so many would be spilled anyway.

use std::ops::Range;

use super::copy;
use crate::machine::{Address, Arg, Base, Code, Inst, Op, Reg, Slot};

/// How many values the allocator gets for the average block.
const MOST_LIVE: usize = 48;

#[derive(Clone, Default)]
struct Life {
    /// Positions in the order of the blocks.
    blocks: Range<usize>,
    /// How often it is expected to be read.
    reads: f64,
    /// Nothing can follow a terminator, so what that defines cannot be stored.
    is_storable: bool,
}

pub fn relieve(code: &mut Code, spare: &mut Vec<Inst>) {
    let (lives, mut room) = (lives(code), MOST_LIVE * code.order.len());
    if lives.iter().map(|life| life.blocks.len()).sum::<usize>() <= room {
        return;
    }
    let is_candidate = |&number: &usize| lives[number].is_storable && !lives[number].blocks.is_empty();
    let mut candidates: Vec<usize> = (0..lives.len()).filter(is_candidate).collect();
    let density = |number: usize| lives[number].reads / lives[number].blocks.len() as f64;
    candidates.sort_by(|&one, &other| density(other).total_cmp(&density(one)));
    let (mut slots, size) = (vec![None; lives.len()], if code.has_vectors { 16 } else { 8 });
    for number in candidates {
        match room.checked_sub(lives[number].blocks.len()) {
            Some(rest) => room = rest,
            None => {
                slots[number] =
                    Some(Address::new(Base::Slot(code.slots.push(Slot { size, align: 8 })), 0).into())
            }
        }
    }
    std::mem::swap(&mut code.insts, spare);
    code.insts.clear();
    Rewriter { code, slots }.rewrite(spare);
}

/// By register number.
fn lives(code: &Code) -> Vec<Life> {
    let blocks = || code.order.iter().map(|&label| &code.blocks[label]);
    let (mut lives, mut start) = (vec![Life::default(); code.reg_count()], 0);
    let depths: Vec<u32> = blocks().map(|block| block.depth).collect();
    for nest in depths.chunk_by(|&one, &next| one.min(next) > 0) {
        let end = start + nest.len() - 1;
        for (position, block) in (start..=end).map(|it| (it, &code.blocks[code.order[it]])) {
            let born = |is_storable| Life { blocks: position..position, reads: 0.0, is_storable };
            // What enters a loop is needed again in its next iteration.
            let read = |life: &mut Life| {
                life.blocks.end = if life.blocks.start < start { end } else { position };
                life.reads += block.frequency;
            };
            block.params.iter().for_each(|param| lives[param.number()] = born(true));
            for inst in &code.insts[block.insts.clone()] {
                code.for_each_read(inst, |reg| read(&mut lives[reg.number()]));
                let is_storable = |reg: Reg| reg.is_virtual() && !inst.op.goes_to_successor();
                code.written_by(inst).for_each(|reg| lives[reg.number()] = born(is_storable(reg)));
            }
            block.args.iter().for_each(|arg| read(&mut lives[arg.number()]));
        }
        start = end + 1;
    }
    lives
}

struct Rewriter<'a> {
    code: &'a mut Code,
    /// By register number.
    slots: Vec<Option<Arg>>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, old: &[Inst]) {
        for label in self.code.order.clone() {
            let (mut block, start) = (self.code.blocks[label].clone(), self.code.insts.len());
            block.params.iter().for_each(|&param| self.store(param, &old[block.insts.start]));
            for mut inst in old[block.insts.clone()].iter().copied().filter(|inst| inst.op != Op::Removed) {
                let beside = inst;
                let args = block.args.iter_mut().filter(|_| beside.op == Op::Jump);
                inst.args
                    .iter_mut()
                    .flat_map(Arg::regs_mut)
                    .chain(args)
                    .for_each(|reg| *reg = self.load(*reg, &beside));
                for index in inst.implicit.0 as usize..inst.implicit.1 as usize {
                    if !self.code.implicit[index].is_written {
                        self.code.implicit[index].value = self.load(self.code.implicit[index].value, &inst);
                    }
                }
                self.code.insts.push(inst);
                Vec::from_iter(self.code.written_by(&inst))
                    .into_iter()
                    .for_each(|reg| self.store(reg, &inst));
            }
            block.insts = start..self.code.insts.len();
            self.code.blocks[label] = block;
        }
    }

    fn push_copy(&mut self, from: Arg, to: Arg, beside: &Inst) {
        self.code.insts.push(Inst { origin: beside.origin, ..copy(from, to, self.code.has_vectors) });
    }

    fn store(&mut self, reg: Reg, beside: &Inst) {
        if let Some(slot) = self.slots[reg.number()] {
            self.push_copy(reg.into(), slot, beside);
        }
    }

    /// The register to read in place of `reg`.
    fn load(&mut self, reg: Reg, beside: &Inst) -> Reg {
        let Some(slot) = self.slots[reg.number()] else { return reg };
        let loaded = self.code.new_reg(reg.is_sse());
        self.code.reg_values[loaded.number()] = self.code.reg_values[reg.number()];
        self.push_copy(slot, loaded.into(), beside);
        loaded
    }
}
