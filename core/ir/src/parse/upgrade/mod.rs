//! Brings what older versions of LLVM wrote, or what the text leaves out, up to LLVM 22.

mod calls;
mod declarations;
mod expressions;

pub(super) use calls::{OldCalls, add_element_type};
pub(super) use declarations::Successors;
pub(super) use expressions::fold_expression;

use super::body::Body;
use super::{Parsed, Parser};
use crate::{MdId, MdOperand, Module, TypeId};

impl Parser<'_> {
    pub(super) fn upgrade_body(&mut self, body: &mut Body) -> Parsed<()> {
        self.finish_old_calls(body);
        self.expand_dropped_expressions(&mut body.func, &mut body.spans)
    }
}

/// An old `!tbaa` attachment names a scalar type. Today's names a base type, an access type and an offset.
pub(super) fn access_tag(module: &Module, node: MdId) -> MdId {
    let metadata = &module.metadata;
    let offset = || MdOperand::Const(module.constants.zero(TypeId::I64));
    match *metadata[node].operands() {
        [MdOperand::Node(_), _, _, ..] | [] => node,
        [name, parent, is_constant] => {
            let scalar = MdOperand::Node(metadata.tuple(&[name, parent]));
            metadata.tuple(&[scalar, scalar, offset(), is_constant])
        }
        _ => metadata.tuple(&[MdOperand::Node(node), MdOperand::Node(node), offset()]),
    }
}
