//! Puts a finished listing or graph into textbook notation.
//!
//! This comes after the builders, and not within them, so that the worker of the first picture is without it.

use passlens_ir::{BlockId, InstId};
use passlens_views::Item;
use passlens_views::graphs::{Graph, GroupKind, NodeKind, Row};
use passlens_views::listing::Change;

use crate::Notation;
use crate::graphs::shorten;

const LONGEST_ROW: usize = 60;

fn inst_of(names: &Notation, item: Option<Item>) -> Option<InstId> {
    let Item::Inst(id) = item? else { return None };
    Some(InstId::from_u32(id)).filter(|&inst| names.facts.func().has_inst(inst))
}

fn block_of(names: &Notation, item: Option<Item>) -> Option<BlockId> {
    let Item::Block(id) = item? else { return None };
    Some(BlockId::from_u32(id)).filter(|&block| names.facts.func().has_block(block))
}

/// Whether the branch below spells it out, so that it needs no line of its own.
fn is_in_branch(names: &Notation, inst: InstId, change: Change) -> bool {
    change == Change::Same
        && names.facts.func().next_inst(inst).is_some_and(|next| names.test_of(next).is_some())
}

pub(crate) fn rewrite_graph(graph: &mut Graph, names: &Notation) {
    let inst_in = |row: &Row| inst_of(names, row.item).filter(|_| !row.is_fold);
    for node in &mut graph.nodes {
        if let (NodeKind::Block, Some(block)) = (node.kind, block_of(names, node.item)) {
            node.title = shorten(&names.block(block), LONGEST_ROW);
            node.rows.retain(|row| inst_in(row).is_none_or(|inst| !is_in_branch(names, inst, row.change)));
        }
        for row in &mut node.rows {
            if let Some(inst) = inst_in(row) {
                let ir = std::mem::replace(&mut row.text, shorten(&names.statement(inst), LONGEST_ROW));
                row.full.get_or_insert(ir);
            }
        }
    }
    for group in graph.groups.iter_mut().filter(|group| group.kind == GroupKind::Loop) {
        group.title = "loop".into();
    }
}
