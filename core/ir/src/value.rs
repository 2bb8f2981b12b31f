//! What an operand can be, and the ids of the things in a function.

use crate::{ConstId, id};

id!(
    /// An instruction of one function. It keeps its id when it moves, and after it is erased.
    InstId,
    "inst"
);
id!(
    /// A basic block of one function.
    BlockId,
    "block"
);
id!(
    /// A function's argument; its index is its position.
    ArgId,
    "arg"
);

/// Among constants, the order differs from run to run. It may pick the form of a key; what is put out goes
/// by [`Ordered`](crate::Ordered).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// Also the address of a global, inline assembly and a metadata operand.
    Const(ConstId),
    Arg(ArgId),
    Inst(InstId),
}

impl Value {
    pub fn as_inst(self) -> Option<InstId> {
        if let Value::Inst(inst) = self { Some(inst) } else { None }
    }

    pub fn as_const(self) -> Option<ConstId> {
        if let Value::Const(constant) = self { Some(constant) } else { None }
    }

    pub fn as_arg(self) -> Option<ArgId> {
        if let Value::Arg(arg) = self { Some(arg) } else { None }
    }
}

impl From<InstId> for Value {
    fn from(inst: InstId) -> Self {
        Value::Inst(inst)
    }
}

impl From<ConstId> for Value {
    fn from(constant: ConstId) -> Self {
        Value::Const(constant)
    }
}

impl From<ArgId> for Value {
    fn from(arg: ArgId) -> Self {
        Value::Arg(arg)
    }
}
