//! What `!tbaa` tags say of each other.

use passlens_ir::{MdId, Module};

/// How many parents of a type are looked at.
const DEEPEST_TYPE: usize = 64;

fn node(module: &Module, parent: MdId, index: usize) -> Option<MdId> {
    module.metadata[parent].operands().get(index)?.as_node()
}

fn number(module: &Module, node: MdId, index: usize) -> u64 {
    module.md_int(node, index).and_then(|it| it.to_u64()).unwrap_or(0)
}

/// Whether the checker knows what the tag means: it neither has sizes nor calls memory immutable.
pub(crate) fn is_modelled(module: &Module, tag: MdId) -> bool {
    let Tag { base, .. } = Tag::new(module, tag);
    node(module, base, 0).is_none() && number(module, tag, if base == tag { 2 } else { 3 }) == 0
}

pub(crate) fn type_name(module: &Module, tag: MdId) -> Vec<u8> {
    module.md_string(Tag::new(module, tag).access, 0).unwrap_or_default().to_vec()
}

/// An access of a scalar type, at an offset in a base type.
#[derive(Clone, Copy)]
struct Tag {
    base: MdId,
    access: MdId,
    offset: u64,
}

impl Tag {
    fn new(module: &Module, tag: MdId) -> Self {
        match node(module, tag, 0).zip(node(module, tag, 1)) {
            Some((base, access)) => Self { base, access, offset: number(module, tag, 2) },
            None => Self { base: tag, access: tag, offset: 0 },
        }
    }

    /// The base type, the member of it that is accessed, and so on up to the root, each with the offset in it.
    fn path(self, module: &Module) -> impl Iterator<Item = (MdId, u64)> {
        let inner = |&(ty, offset): &(MdId, u64)| {
            let members = (1..)
                .step_by(2)
                .map_while(|index| Some((node(module, ty, index)?, number(module, ty, index + 1))));
            members
                .take_while(|&(_, start)| start <= offset)
                .last()
                .map(|(member, start)| (member, offset - start))
        };
        std::iter::successors(Some((self.base, self.offset)), inner).take(DEEPEST_TYPE)
    }

    fn root(self, module: &Module) -> Option<MdId> {
        Self { base: self.access, offset: 0, ..self }.path(module).last().map(|(root, _)| root)
    }
}

/// Two tags of one tree alias if the path of one leads through the other.
pub(crate) fn may_alias(module: &Module, left: MdId, right: MdId) -> bool {
    if left == right || !is_modelled(module, left) || !is_modelled(module, right) {
        return true;
    }
    let [left, right] = [left, right].map(|tag| Tag::new(module, tag));
    let leads_through = |one: Tag, other: Tag| {
        let is_whole = |ty| ty == one.access || other.base == other.access;
        one.path(module).any(|(ty, offset)| ty == other.base && (offset == other.offset || is_whole(ty)))
    };
    leads_through(left, right) || leads_through(right, left) || left.root(module) != right.root(module)
}
