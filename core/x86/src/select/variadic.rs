//! Functions with a variable number of arguments.
//!
//! A `va_list` holds two offsets into an area where the entry saved the argument registers, a pointer to
//! the next argument on the stack, and a pointer to that area.

use passlens_ir::print::type_to_string;
use passlens_ir::{BinOp, IntPredicate, Intrinsic, TypeId, Value};

use super::Selector;
use super::shape::{Class, Kind};
use super::values::{Scalar, Word};
use crate::error::{Result, refuse};
use crate::machine::{Address, Base, Inst, Op, Reg, Size};

const GENERAL_OFFSET: u32 = 0;
const SSE_OFFSET: u32 = 4;
const NEXT_ON_STACK: u32 = 8;
const SAVE_AREA: u32 = 16;
pub const LIST_BYTES: u32 = 24;

fn general_slot(index: usize) -> u32 {
    8 * index as u32
}

fn sse_slot(index: usize) -> u32 {
    general_slot(Reg::ARGUMENTS.len()) + 16 * index as u32
}

impl Selector<'_> {
    /// This comes before any register is allocated, so it can name the physical ones.
    pub(super) fn save_variadic_registers(&mut self) {
        let is_variadic = self.module.types.signature(self.module[self.func.id()].value_type).variadic;
        if !is_variadic
            || !self.func.all_insts().any(|inst| self.facts.intrinsic(inst) == Some(Intrinsic::VaStart))
        {
            return;
        }
        let (area, named) =
            (self.temporary(sse_slot(Reg::SSE_ARGUMENT_COUNT).into()), self.entry.named_arguments);
        for index in named.general..Reg::ARGUMENTS.len() {
            self.push(Inst::effect(
                Op::Mov,
                Size::Quad,
                area.plus(general_slot(index)),
                Reg::ARGUMENTS[index],
            ));
        }
        for index in named.sse..Reg::SSE_ARGUMENT_COUNT {
            self.push(Inst::effect(Op::Movups, Size::Octa, area.plus(sse_slot(index)), Reg::sse(index)));
        }
        self.entry.saved_registers = Some(area);
    }

    pub(super) fn va_start(&mut self, list: Scalar) -> Result<()> {
        let Some(area) = self.entry.saved_registers else {
            return refuse("`llvm.va_start` in a function that is not variadic");
        };
        let (list, named) = (self.address(list.low), self.entry.named_arguments);
        for (field, value) in [
            (GENERAL_OFFSET, Scalar::int(32, Word::Imm(general_slot(named.general).into()))),
            (SSE_OFFSET, Scalar::int(32, Word::Imm(sse_slot(named.sse).into()))),
            (NEXT_ON_STACK, self.pointer_to(Address::new(Base::Incoming, named.stack_bytes as i32))),
            (SAVE_AREA, self.pointer_to(area)),
        ] {
            self.store(value, list.plus(field), false);
        }
        Ok(())
    }

    pub(super) fn va_arg(&mut self, ty: TypeId, list: Value) -> Result<Scalar> {
        let kind = self.kind(ty)?;
        let (field, step, end) = match kind.class {
            _ if self.module.types.is_vector(ty) => return refuse("`va_arg` of a vector"),
            Class::Int if !kind.is_wide() => (GENERAL_OFFSET, 8, sse_slot(0)),
            Class::Float => (SSE_OFFSET, 16, sse_slot(Reg::SSE_ARGUMENT_COUNT)),
            _ => return refuse(format!("`va_arg` of type `{}`", type_to_string(self.module, ty))),
        };
        let list = self.scalar(list)?;
        let list = self.address(list.low);
        let offset = self.load(Kind::int(32), list.plus(field), false);
        let is_saved = self.compare(IntPredicate::Ult, offset, offset.like(end.into()));
        let [area, on_stack] =
            [SAVE_AREA, NEXT_ON_STACK].map(|at| self.load(Kind::POINTER, list.plus(at), false));
        let distance = self.resize(offset, 64, false);
        let saved = self.binary(BinOp::Add, area, distance);
        let pointer = self.choose(is_saved, saved, on_stack);
        let (next_offset, next_on_stack) =
            (self.binary_imm(BinOp::Add, offset, step), self.binary_imm(BinOp::Add, on_stack, 8));
        for (field, if_saved, otherwise) in
            [(field, next_offset, offset), (NEXT_ON_STACK, on_stack, next_on_stack)]
        {
            let value = self.choose(is_saved, if_saved, otherwise);
            self.store(value, list.plus(field), false);
        }
        let address = self.address(pointer.low);
        Ok(self.load(kind, address, false))
    }
}
