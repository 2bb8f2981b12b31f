//! The dominator and post-dominator trees, with each block's frontier.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use passlens_ir::{BlockId, DomTree};
use passlens_passes::{Prose, prose};
use passlens_views::Item;
use passlens_views::graphs::{Edge, EdgeKind, Extent, Graph, Node, NodeKind, Note, Remark, Row, Tone};
use passlens_views::listing::Change;
use rustc_hash::FxHashMap;

use super::region::{MOST_NODES, Region};
use super::sketch::{Sketch, block_item, count};
use super::{Kind, edge, word};
use crate::Snapshot;
use passlens_views::graphs::{Choice, Control, Shape};

pub const KIND: Kind = Kind {
    name: "dominators",
    title: "Dominators",
    variants: &[POST],
    shape: Shape::Tree,
    draw,
    remark,
    hint: |_| Some("Pick a block to see what it dominates, and its frontier."),
    controls: |_| {
        vec![Control::new("Tree", [(Choice::PostDominators(false), "dominators"), (POST.1, POST.0)])]
    },
    legend: &[
        (edge("is-plain"), "from a block's immediate dominator to the block"),
        (word("DF"), "dominance frontier: the first blocks that it does not strictly dominate"),
        (word("PDF"), "post-dominance frontier: the branches that decide whether it runs"),
    ],
};

const POST: (&str, Choice) = ("post-dominators", Choice::PostDominators(true));

const MOST_FRONTIER_ROWS: usize = 4;

fn tree_of(snapshot: &Snapshot, post: bool) -> Rc<DomTree> {
    if post { snapshot.facts().post_dominators() } else { snapshot.facts().dominators() }
}

/// Cooper, Harvey and Kennedy's walk: a join is in the frontier of each block from one of its
/// predecessors up to its own dominator. Each frontier is cut off at `most` blocks.
fn frontiers(sketch: &Sketch, tree: &DomTree, most: usize) -> SecondaryMap<BlockId, Vec<BlockId>> {
    let func = sketch.facts.func();
    let (mut frontiers, mut last_join) =
        (SecondaryMap::<_, Vec<_>>::new(), SecondaryMap::<_, Option<_>>::new());
    for join in func.blocks().filter(|&block| tree.is_reachable(block)) {
        let sources =
            if sketch.settings.post_dominators { func.successors(join) } else { func.predecessors(join) };
        for &source in sources.iter().filter(|&&source| tree.is_reachable(source)) {
            for block in tree.ancestors(source).take_while(|&block| Some(block) != tree.parent(join)) {
                if last_join[block].replace(join) == Some(join) {
                    break;
                }
                if frontiers[block].len() < most {
                    frontiers[block].push(join);
                }
            }
        }
    }
    frontiers
}

pub fn draw(mut sketch: Sketch, extent: Extent) -> Graph {
    let post = sketch.settings.post_dominators;
    let (tree, other_tree) = (tree_of(sketch.snapshot(), post), tree_of(sketch.other_side(), post));
    let region = Region::new(&mut sketch, extent, |_| 1);
    let frontiers = frontiers(&sketch, &tree, MOST_FRONTIER_ROWS + 1);
    let blocks: Vec<BlockId> =
        tree.preorder().iter().copied().filter(|&block| region.contains(block)).collect();

    let exit = Node { id: "exit".into(), kind: NodeKind::Boundary, title: "exit".into(), ..Node::default() };
    let root = (post && blocks.iter().any(|&block| tree.parent(block).is_none())).then(|| sketch.add(exit));
    let hidden_parent =
        blocks.iter().filter_map(|&block| tree.parent(block)).find(|&up| !region.contains(up));
    let fold =
        hidden_parent.map(|up| sketch.add_fold("above".into(), "folded blocks".into(), block_item(up), None));
    let mut node_of = FxHashMap::default();
    for block in blocks {
        let mut node = sketch.block_node(block);
        if node.change == Change::Same && tree.parent(block) != other_tree.parent(block) {
            node.change = Change::Changed;
        }
        node.rows = frontier_rows(&sketch, &frontiers[block]);
        let hidden: Vec<BlockId> = tree.children(block).filter(|&child| !region.contains(child)).collect();
        node.rows.extend(hidden.first().map(|&nearest| {
            let text = format!("… {}", count(hidden.len(), "more child", "more children"));
            Row { item: Some(block_item(nearest)), text, is_fold: true, ..Row::default() }
        }));
        let index = sketch.add(node);
        node_of.insert(block, index);
        let parent = tree.parent(block).map_or(root, |up| node_of.get(&up).copied().or(fold));
        sketch.edges.extend(parent.map(|parent| Edge::new(parent, index, EdgeKind::Plain)));
    }
    if tree.preorder().len() < region.order.len() {
        sketch.caveat.get_or_insert("Unreachable blocks are in no tree.".into());
    }
    sketch.finish(if post { "Post-dominator tree" } else { "Dominator tree" })
}

fn frontier_rows(sketch: &Sketch, frontier: &[BlockId]) -> Vec<Row> {
    let label = if sketch.settings.post_dominators { "PDF" } else { "DF" };
    let row = |(index, &block): (usize, &BlockId)| {
        let name = if index < MOST_FRONTIER_ROWS { sketch.block_name(block) } else { "…".into() };
        let text = format!("{:width$} {name}", if index == 0 { label } else { "" }, width = label.len());
        Row { text, ..Row::default() }
    };
    frontier.iter().enumerate().map(row).collect()
}

pub fn remark(sketch: &Sketch, selection: Item) -> Option<Remark> {
    let (block, post) = (sketch.block_at(selection)?, sketch.settings.post_dominators);
    let tree = tree_of(sketch.snapshot(), post);
    if !tree.is_reachable(block) {
        return Some(sketch.remark(prose!("No path from the entry reaches {}.", block), []));
    }
    let above: Vec<BlockId> = tree.ancestors(block).skip(1).collect();
    let (below, frontier) = (&tree.subtree(block)[1..], &frontiers(sketch, &tree, MOST_NODES)[block]);
    let list = |blocks: &[BlockId]| Prose::list(blocks.iter().copied());
    let summary = match (post, above.is_empty()) {
        (false, true) => prose!("Every path starts at {}.", block),
        (false, false) => prose!("Every path to {} first passes {}.", block, list(&above)),
        (true, true) => prose!("No other block post-dominates {}.", block),
        (true, false) => prose!("Every path from {} to an exit passes {}.", block, list(&above)),
    };
    let (verb, border) = match post {
        false => ("It dominates {}.", "Its dominance frontier is {}: a value set here meets others there."),
        true => ("It post-dominates {}.", "Its frontier is {}: a branch there decides whether it runs."),
    };
    let details = [(verb, below), (border, frontier)].into_iter().filter(|(_, blocks)| !blocks.is_empty());
    let mut remark = sketch.remark(summary, details.map(|(template, blocks)| prose!(template, list(blocks))));

    let mut badge = |blocks: &[BlockId], text: &str, tone| {
        let ids = blocks.iter().take(MOST_NODES).map(|&block| block_item(block).to_string());
        remark.badges.extend(ids.map(|id| (id, Note::new(text, tone))));
    };
    badge(frontier, "frontier", Tone::Bad);
    badge(&[block], "selected", Tone::Accent);
    badge(&above[..above.len().min(1)], if post { "ipdom" } else { "idom" }, Tone::Accent);
    badge(below, if post { "post-dominated" } else { "dominated" }, Tone::Good);
    Some(remark)
}
