//! Turns the numbered nodes of the text into uniqued ones.
//!
//! Two nodes are equal when their operands are, so operands must get their ids first. The nodes are
//! read as drafts, which refer to each other by position, and are then added in postorder.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::{Parsed, Parser, Span, fail};
use crate::metadata::Metadata;
use crate::{MdId, MdNode};

#[derive(Clone, Default)]
pub(super) struct Nodes {
    pub by_number: FxHashMap<u32, MdId>,
    /// The numbered nodes, then those written inside them. Empty once they have been added.
    drafts: Vec<Option<MdNode>>,
    defined: usize,
    /// The drafts that only stand for an inherited node, by position.
    inherited: Vec<(usize, MdId)>,
}

impl Parser<'_> {
    pub(super) fn declare_nodes(&mut self, names: &[Span]) -> Parsed<()> {
        self.nodes.by_number.reserve(names.len());
        for (position, &span) in names.iter().enumerate() {
            if self.nodes.by_number.insert(self.id_number(span)?, MdId::new(position)).is_some() {
                return self.redefined(span);
            }
        }
        self.nodes.drafts.resize_with(names.len(), || None);
        Ok(())
    }

    pub(super) fn define_next_node(&mut self, node: MdNode) {
        self.nodes.drafts[self.nodes.defined] = Some(node);
        self.nodes.defined += 1;
    }

    pub(super) fn numbered_node(&mut self, span: Span) -> Parsed<MdId> {
        let number = self.id_number(span)?;
        if let Some(&node) = self.nodes.by_number.get(&number) {
            return Ok(node);
        }
        let Some(&node) = self.inherited.nodes.get(&number) else {
            return fail(span, format!("the metadata {} is not defined", self.quote(span)));
        };
        let Nodes { drafts, inherited, .. } = &mut self.nodes;
        if drafts.is_empty() {
            return Ok(node);
        }
        inherited.push((drafts.len(), node));
        drafts.push(None);
        Ok(MdId::new(drafts.len() - 1))
    }

    pub(super) fn add_node(&mut self, node: MdNode) -> MdId {
        if self.nodes.drafts.is_empty() {
            return self.module.metadata.add(node);
        }
        self.nodes.drafts.push(Some(node));
        MdId::new(self.nodes.drafts.len() - 1)
    }

    pub(super) fn unique_nodes(&mut self) {
        let metadata = &self.module.metadata;
        let ids = add_in_postorder(metadata, std::mem::take(&mut self.nodes.drafts), &self.nodes.inherited);
        for node in self.nodes.by_number.values_mut() {
            *node = ids[node.index()];
        }
        metadata.set_written_numbers(self.nodes.by_number.iter().map(|(number, node)| (*node, *number)));
    }
}

fn add_in_postorder(
    metadata: &Metadata,
    mut drafts: Vec<Option<MdNode>>,
    inherited: &[(usize, MdId)],
) -> Vec<MdId> {
    let mut ids: Vec<Option<MdId>> = vec![None; drafts.len()];
    inherited.iter().for_each(|&(position, node)| ids[position] = Some(node));
    for (position, draft) in drafts.iter_mut().enumerate() {
        let Some(draft) = draft else { continue };
        // As in LLVM, a node that contains itself is distinct. Loop ids and alias scopes rely on it.
        if draft.children().any(|child| child.index() == position) {
            draft.make_distinct();
        }
        ids[position] = draft.is_distinct().then(|| metadata.reserve());
    }
    let mut entered = vec![false; drafts.len()];
    let mut stack: Vec<(usize, bool)> = (0..drafts.len()).rev().map(|position| (position, false)).collect();
    while let Some((position, children_done)) = stack.pop() {
        if children_done {
            let Some(mut node) = drafts[position].take() else { continue };
            // A child that still has no id is an ancestor: the cycle is closed with a reserved id.
            node.replace_children(|child| *ids[child.index()].get_or_insert_with(|| metadata.reserve()));
            match ids[position] {
                Some(reserved) => metadata.define(reserved, node),
                None => ids[position] = Some(metadata.add(node)),
            }
        } else if !std::mem::replace(&mut entered[position], true) {
            stack.push((position, true));
            let children = drafts[position].iter().flat_map(MdNode::children).map(MdId::index);
            stack.extend(children.filter(|&child| ids[child].is_none()).map(|child| (child, false)));
        }
    }
    ids.into_iter().flatten().collect()
}
