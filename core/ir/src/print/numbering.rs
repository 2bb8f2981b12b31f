//! Attribute groups and metadata nodes are numbered as a module first mentions them. So that its parts can
//! be printed side by side, each leaves gaps for those numbers, which are then filled in order.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::metadata::is_written_in_place;
use super::writer::push_number;
use crate::{AttrSet, Global, GlobalId, MdId, Module};

#[derive(Clone, Copy)]
pub(super) enum Gap<'m> {
    Group(&'m AttrSet),
    Node(MdId),
}

pub(super) struct Part<'m> {
    pub text: Vec<u8>,
    /// Each with its offset in the text.
    pub gaps: Vec<(usize, Gap<'m>)>,
}

pub(super) struct Numbering<'m> {
    module: &'m Module,
    pub groups: Vec<&'m AttrSet>,
    group_numbers: FxHashMap<&'m AttrSet, u32>,
    pub nodes: Vec<MdId>,
    node_numbers: SecondaryMap<MdId, Option<u32>>,
}

impl<'m> Numbering<'m> {
    /// Takes what LLVM numbers before it prints anything.
    pub fn new(module: &'m Module, globals: &[(GlobalId, &'m Global)]) -> Self {
        let (groups, group_numbers, nodes, node_numbers) = Default::default();
        let mut numbering = Self { module, groups, group_numbers, nodes, node_numbers };
        for set in globals.iter().map(|(_, global)| &module[global.attrs].function) {
            if !set.is_empty() {
                numbering.group(set);
            }
        }
        let variables = globals.iter().filter(|(_, global)| global.as_function().is_none());
        let attached =
            variables.flat_map(|(_, global)| &module.metadata[global.metadata]).map(|(_, node)| node);
        for &node in attached.chain(module.preamble.named_metadata.iter().flat_map(|(_, nodes)| nodes)) {
            numbering.number_nodes_from(node);
        }
        numbering
    }

    pub fn fill(&mut self, Part { text, gaps }: Part<'m>, out: &mut Vec<u8>) {
        let mut copied = 0;
        for (offset, gap) in gaps {
            out.extend_from_slice(&text[std::mem::replace(&mut copied, offset)..offset]);
            let number = match gap {
                Gap::Group(set) => self.group(set),
                Gap::Node(node) => self.node_numbers[node].unwrap_or_else(|| self.number_nodes_from(node)),
            };
            push_number(out, number);
        }
        out.extend_from_slice(&text[copied..]);
    }

    fn group(&mut self, set: &'m AttrSet) -> u32 {
        *self.group_numbers.entry(set).or_insert_with(|| {
            self.groups.push(set);
            self.groups.len() as u32 - 1
        })
    }

    /// Numbers `root` and all that it reaches, in preorder, and gives the number of the first.
    fn number_nodes_from(&mut self, root: MdId) -> u32 {
        let (module, first) = (self.module, self.nodes.len() as u32);
        let mut stack = smallvec::SmallVec::<[MdId; 16]>::from_elem(root, 1);
        while let Some(node) = stack.pop() {
            if self.node_numbers[node].is_none() && !is_written_in_place(module, &module.metadata[node]) {
                self.node_numbers[node] = Some(self.nodes.len() as u32);
                self.nodes.push(node);
                stack.extend(module.metadata[node].children().rev());
            }
        }
        first
    }
}
