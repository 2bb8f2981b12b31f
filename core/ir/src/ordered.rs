//! An order of values that is the same in every run, for choices that show in the output.

use crate::{ConstId, ConstKind, Module, Op, Value};

/// Globals come first, in the module's order, then other constants, arguments and instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ordered {
    place: u32,
    pub value: Value,
}

impl Module {
    pub fn ordered(&self, value: Value) -> Ordered {
        Ordered { place: value.as_const().map_or(u32::MAX, |constant| self.place_of(constant)), value }
    }

    /// It goes by what the constant is, since ids go by what was asked for first.
    fn place_of(&self, constant: ConstId) -> u32 {
        match &self.constants[constant].kind {
            ConstKind::Global(global) => global.as_u32(),
            ConstKind::BlockAddress(function, block) => {
                digest([function.as_u32(), block.as_u32()].map(u64::from))
            }
            ConstKind::Int(int) => digest(int.to_u64()),
            ConstKind::Expr(expr) => {
                let stride =
                    if let Op::Gep { source } = expr.op { self.layout.alloc_size(source) } else { None };
                let operands = expr.operands.iter().map(|&operand| self.place_of(operand).into());
                let operation = expr.op.mnemonic().bytes().map(u64::from).chain([expr.flags.bits().into()]);
                digest(operation.chain(stride).chain(operands))
            }
            ConstKind::Undef => digest([0, 0, 1]),
            ConstKind::Poison => digest([0, 0, 2]),
            _ => digest([]),
        }
    }
}

/// A place after those of all globals. A hasher would give another where `usize` has another width.
fn digest(numbers: impl IntoIterator<Item = u64>) -> u32 {
    let mix =
        |so_far: u64, number: u64| (so_far.rotate_left(23) ^ number).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (numbers.into_iter().fold(1, mix) >> 33) as u32 | 1 << 31
}
