//! The metadata that a copy of some code cannot share with its original.

use passlens_ir::{ConstKind, MdId, MdNode, MdOperand, Module, TypeId, Value};

/// A node that is unlike any other, as scopes, domains and the markings of loops are.
pub(crate) fn unique(module: &Module, rest: impl IntoIterator<Item = MdOperand>) -> MdId {
    let id = module.metadata.reserve();
    let operands = [MdOperand::Node(id)].into_iter().chain(rest).collect();
    module.metadata.define(id, MdNode::Tuple { distinct: true, operands });
    id
}

/// A list of scopes, as their declaration takes it.
pub(crate) fn as_argument(module: &Module, list: &[MdOperand]) -> Value {
    module
        .constants
        .intern(TypeId::METADATA, ConstKind::Metadata(MdOperand::Node(module.metadata.tuple(list))))
        .into()
}
