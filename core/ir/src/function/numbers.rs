//! Numbers for unnamed values that last as long as their ids.
//!
//! LLVM numbers a function afresh each time that it prints it, so `%5` means something else after a pass.
//! For people who read two versions side by side, a value keeps the number that it had in the text, and
//! what a pass makes gets the next one.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::{ArgId, BlockId, Function, InstId, id};

id!(Number, "%");

/// Something that is numbered if it has no name.
#[derive(Clone, Copy)]
pub(crate) enum Numbered {
    Arg(ArgId),
    Block(BlockId),
    Inst(InstId),
}

#[derive(Clone, Default)]
pub(crate) struct Numbers {
    args: SecondaryMap<ArgId, PackedOption<Number>>,
    blocks: SecondaryMap<BlockId, PackedOption<Number>>,
    insts: SecondaryMap<InstId, PackedOption<Number>>,
    next: u32,
}

impl Numbers {
    pub(crate) fn get(&self, of: Numbered) -> Option<u32> {
        let number = match of {
            Numbered::Arg(arg) => self.args[arg],
            Numbered::Block(block) => self.blocks[block],
            Numbered::Inst(inst) => self.insts[inst],
        };
        number.map(Number::as_u32)
    }

    pub(crate) fn set(&mut self, of: Numbered, number: u32) {
        let number = number.min(u32::MAX - 1);
        self.next = self.next.max(number + 1);
        *match of {
            Numbered::Arg(arg) => &mut self.args[arg],
            Numbered::Block(block) => &mut self.blocks[block],
            Numbered::Inst(inst) => &mut self.insts[inst],
        } = Number(number).into();
    }

    /// The first number that is not given out.
    pub(crate) fn next(&self) -> u32 {
        self.next
    }
}

impl Function {
    pub(crate) fn lasting_numbers(&self) -> Option<&Numbers> {
        self.numbers.as_deref()
    }

    pub(crate) fn keep_numbers(&mut self, numbers: Numbers) {
        self.numbers = Some(numbers.into());
    }

    pub(super) fn give_number(&mut self, to: Numbered) {
        if let Some(numbers) = &mut self.numbers {
            numbers.set(to, numbers.next);
        }
    }
}
