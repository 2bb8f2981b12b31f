//! Folds a load into the one instruction that reads it, and a load, an operation and a store into one
//! instruction on memory. This also picks which operand of a commutative operation is overwritten.

use crate::dead_code::{Definition, Usage};
use crate::machine::{Address, Arg, Base, Code, Inst, Op, Size};

struct Folder<'a> {
    insts: &'a mut [Inst],
    usage: &'a Usage,
    /// No instruction from this one up to the current one may write memory, and all are in one block.
    quiet_from: usize,
}

pub fn fold_loads(code: &mut Code, usage: &Usage) {
    let mut folder = Folder { insts: &mut code.insts, usage, quiet_from: 0 };
    for index in 0..folder.insts.len() {
        let has_effect = folder.insts[index].has_effect();
        if !folder.insts[index].pinned {
            folder.fold_source(index);
            folder.fold_update(index);
        }
        if has_effect {
            folder.quiet_from = index + 1;
        }
    }
}

impl Folder<'_> {
    /// The instruction that defines the argument, if that is its only reader and it may move down to here.
    fn movable_definition(&self, arg: Arg) -> Option<usize> {
        let reg = arg.as_reg()?;
        let Definition::Inst(index) = self.usage.definitions[reg.number()] else { return None };
        (self.usage.reads[reg.number()] == 1 && index as usize >= self.quiet_from).then_some(index as usize)
    }

    /// The load that gives the low `size` of the argument.
    fn load_of(&self, arg: Arg, size: Size) -> Option<(usize, Address)> {
        let index = self.movable_definition(arg)?;
        let load = &self.insts[index];
        let address = load.args[0].as_address().filter(|it| !matches!(it.base, Base::Got(_)))?;
        let is_load = matches!(load.op, Op::Mov | Op::FloatMov | Op::Movzx(_) | Op::Movsx(_));
        (is_load && size <= load.arg_size(0)).then_some((index, address))
    }

    /// How much is gained by overwriting this operand and not the other.
    fn wish_to_overwrite(&self, arg: Arg, size: Size) -> u32 {
        let Some(reg) = arg.as_reg() else { return 0 };
        match self.usage.definitions[reg.number()] {
            _ if self.load_of(arg, size).is_some() => 1,
            _ if self.usage.reads[reg.number()] > 1 => 2,
            // It is probably a sum that goes round a loop.
            Definition::Parameter(..) => 4,
            _ => 3,
        }
    }

    fn fold_source(&mut self, index: usize) {
        let mut inst = self.insts[index];
        let [first, second] = inst.args;
        if inst.op.is_commutative()
            && self.wish_to_overwrite(second, inst.size) > self.wish_to_overwrite(first, inst.size)
        {
            inst.args = [second, first];
            self.insts[index] = inst;
        }
        inst.tied |= inst.op == Op::Add;
        for position in [1, 0] {
            if inst.accepts_memory(position)
                && let Some((load, address)) = self.load_of(inst.args[position], inst.arg_size(position))
            {
                inst.args[position] = address.into();
                inst.folded = self.insts[load].origin;
                self.insts[load].remove();
                self.insts[index] = inst;
                return;
            }
        }
    }

    fn fold_update(&mut self, index: usize) {
        let store = self.insts[index];
        let (Op::Mov, Arg::Mem(address)) = (store.op, store.args[0]) else { return };
        let Some(position) = self.movable_definition(store.args[1]) else { return };
        let operation = self.insts[position];
        let is_suitable = matches!(operation.op, Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor);
        if !is_suitable || store.size > operation.size || self.flags_are_read(position) {
            return;
        }
        let [first, second] = operation.args;
        let load_of =
            |arg| self.load_of(arg, store.size).filter(|&(_, from)| from == address).map(|(load, _)| load);
        let (load, operand) = match (load_of(first), load_of(second)) {
            (Some(load), _) if second.as_address().is_none() => (Some(load), second),
            (_, Some(load)) if operation.op.is_commutative() => (Some(load), first),
            // The load was folded into the operation already.
            _ if second == address.into() && operation.op.is_commutative() => (None, first),
            _ => return,
        };
        let operand =
            if let Arg::Imm(value) = operand { Arg::Imm(store.size.immediate(value)) } else { operand };
        let folded = load.map_or(operation.folded, |load| self.insts[load].origin);
        self.insts[index] = Inst { op: operation.op, args: [address.into(), operand], folded, ..store };
        load.into_iter().chain([position]).for_each(|gone| self.insts[gone].remove());
    }

    fn flags_are_read(&self, writer: usize) -> bool {
        let is_relevant = |inst: &&Inst| inst.op.reads_flags() || inst.op.writes_flags() || inst.has_effect();
        self.insts[writer + 1..].iter().find(is_relevant).is_some_and(|inst| inst.op.reads_flags())
    }
}
