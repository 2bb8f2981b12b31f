//! The control-flow graph: blocks with their instructions, in the boxes of their loops.

use std::collections::BTreeMap;

use passlens_analysis::Frequencies;
use passlens_ir::{BlockId, InstId, Op};
use passlens_views::Side;
use passlens_views::graphs::{Detail, Edge, EdgeKind, Extent, Graph, Node, Overlay, Row};
use rustc_hash::{FxHashMap, FxHashSet};

use super::brief::shorten;
use super::folds::{Fold, change_in};
use super::region::Region;
use super::sketch::{Sketch, block_item, count, inst_item};
use super::{DETAILS, Kind, edge, word};
use super::{copies, overlays};
use passlens_views::graphs::{Choice, Control, Shape};

pub const KIND: Kind = Kind {
    name: "cfg",
    title: "CFG",
    variants: &[("must-execute", MUST_EXECUTE), ("frequency", FREQUENCY), ("evolution", EVOLUTION)],
    shape: Shape::Flow,
    draw,
    remark: overlays::remark,
    hint: |settings| match settings.overlay {
        Overlay::None => None,
        Overlay::MustExecute => Some(
            "✓ must run in the first iteration of its innermost loop; ? may not. Pick an instruction to see why.",
        ),
        Overlay::Evolution => {
            Some("{start,+,step} for each value, and how often each header runs. Pick one to see more.")
        }
        Overlay::Frequency => Some("Expected runs for each call. Pick a block to see what its odds rest on."),
    },
    controls: |_| {
        let overlays = [
            (Choice::Overlay(Overlay::None), "none"),
            (MUST_EXECUTE, "must execute"),
            (FREQUENCY, "frequency"),
            (EVOLUTION, "evolution"),
        ];
        let details = DETAILS.into_iter().chain([(Choice::Detail(Detail::Names), "names only")]);
        vec![Control::new("Overlay", overlays), Control::new("Text", details)]
    },
    legend: &[
        (edge("is-true"), "T: taken if the condition is true"),
        (edge("is-false"), "F: taken if it is false"),
        (edge("is-back"), "a back edge, from a latch up to its header"),
        (word("preheader"), "the only way into a loop, leading nowhere else"),
        (word("exit"), "outside a loop, and entered from it"),
        (word("irreducible"), "a cycle with several entries, which is no loop"),
        (word("cold"), "reached only by an exception, or sure to fail"),
        (word("phi"), "a long one shows its values, without their blocks"),
        (word("gep"), "getelementptr; point at a line for its full IR"),
    ],
};

const MUST_EXECUTE: Choice = Choice::Overlay(Overlay::MustExecute);
const EVOLUTION: Choice = Choice::Overlay(Overlay::Evolution);
const FREQUENCY: Choice = Choice::Overlay(Overlay::Frequency);

const MOST_ROWS: usize = 60;
/// A long block takes as much room and time as several short ones, and counts as several.
const ROWS_PER_NODE: usize = 10;
const LONGEST_LABEL: usize = 14;

pub fn draw(mut sketch: Sketch, extent: Extent) -> Graph {
    let (facts, settings) = (sketch.facts, sketch.settings);
    let insts = |block| facts.func().insts(block).filter(|_| settings.detail != Detail::Names);
    let cost = |block| match settings.detail {
        Detail::Names => 1,
        _ => insts(block).take(MOST_ROWS).count().div_ceil(ROWS_PER_NODE),
    };
    let region = Region::new(&mut sketch, extent, cost);
    let near_folds: Vec<&Fold> = region.near_folds().collect();
    let in_folds = near_folds.iter().flat_map(|fold| fold.blocks.iter().copied());
    let near: FxHashSet<BlockId> = region.blocks().chain(in_folds).collect();
    let first = region.order.iter().position(|&block| region.contains(block)).unwrap_or(0);
    let far = |blocks: &[BlockId]| blocks.iter().copied().filter(|it| !near.contains(it)).collect::<Vec<_>>();

    let mut node_of = FxHashMap::default();
    fold(
        &mut sketch,
        &region,
        far(&region.order[..first]).into_iter().rev().collect(),
        "earlier",
        &mut node_of,
    );
    let (earlier, cycles) = (sketch.step[Side::Before].printer(false), facts.irreducible_cycles());
    let entries: FxHashSet<BlockId> = cycles.into_iter().flatten().collect();
    let mut passed_over = Vec::new();
    let add_folds = |sketch: &mut Sketch, after, node_of: &mut FxHashMap<_, _>| {
        for fold in near_folds.iter().filter(|fold| fold.after == after) {
            let node = add_fold(sketch, &region, fold);
            node_of.extend(fold.blocks.iter().map(|&block| (block, node)));
        }
    };
    for &block in region.order.iter().filter(|block| near.contains(block)) {
        if !region.contains(block) {
            add_folds(&mut sketch, Some(block), &mut node_of);
            continue;
        }
        if is_passed_over(&sketch, &region, block, extent) {
            passed_over.push(block);
            continue;
        }
        let rows = rows(&mut sketch, insts(block).collect(), extent);
        let group = sketch.loop_group(block, |header| region.contains(header));
        let mut node = Node { tags: roles(&sketch, block), rows, group, ..sketch.block_node(block) };
        node.tags.extend(entries.contains(&block).then(|| "irreducible entry".into()));
        copies::mark(&sketch, &earlier, block, &mut node);
        node_of.insert(block, sketch.add(node));
        add_folds(&mut sketch, Some(block), &mut node_of);
    }
    add_folds(&mut sketch, None, &mut node_of);
    if !passed_over.is_empty() {
        sketch.folded = true;
        let blocks = count(passed_over.len(), "helper block", "helper blocks");
        sketch.caveat.get_or_insert(format!("“full IR” shows {blocks}."));
    }
    fold(&mut sketch, &region, far(&region.order[first..]), "later", &mut node_of);
    add_edges(&mut sketch, &region, &near, &node_of);

    let mut graph = sketch.finish("CFG");
    overlays::paint(&mut graph, facts, settings.overlay);
    graph
}

/// Whether the edges into `block` are drawn straight to where it jumps.
fn is_passed_over(sketch: &Sketch, region: &Region, block: BlockId, extent: Extent) -> bool {
    let is_selected = matches!(extent, Extent::Around(Some(focus)) if sketch.block_at(focus) == Some(block));
    sketch.step.changes.scaffolding.has_block(block)
        && sketch.settings.detail != Detail::Full
        && !is_selected
        && matches!(*sketch.facts.func().successors(block), [next] if region.contains(next) && next != block)
}

fn rows(sketch: &mut Sketch, mut insts: Vec<InstId>, extent: Extent) -> Vec<Row> {
    let is_folded = |inst: &mut InstId| {
        sketch.step.changes.scaffolding.has_phi(*inst) && extent != Extent::Around(Some(inst_item(*inst)))
    };
    let phis: Vec<InstId> = match sketch.settings.detail {
        Detail::Full => Vec::new(),
        _ => insts.extract_if(.., is_folded).collect(),
    };
    let fold = phis.first().map(|&first| Row {
        item: Some(inst_item(first)),
        text: format!("… {}", count(phis.len(), "LCSSA phi", "LCSSA phis")),
        is_fold: true,
        ..Row::default()
    });
    sketch.folded |= fold.is_some();
    fold.into_iter().chain(sketch.rows(&insts, MOST_ROWS, extent)).collect()
}

fn add_fold(sketch: &mut Sketch, region: &Region, fold: &Fold) -> usize {
    let group = fold.after.and_then(|block| sketch.loop_group(block, |header| region.contains(header)));
    let node = sketch.add_fold(fold.id.clone(), fold.title.clone(), block_item(fold.blocks[0]), group);
    (sketch.nodes[node].change, sketch.nodes[node].rows) =
        (change_in(sketch, &fold.blocks), fold.rows.clone());
    node
}

/// One node for all of `hidden`. Picking it moves on to the first of them that borders on the region.
fn fold(
    sketch: &mut Sketch,
    region: &Region,
    hidden: Vec<BlockId>,
    when: &str,
    node_of: &mut FxHashMap<BlockId, usize>,
) {
    let func = sketch.facts.func();
    let borders = |&&block: &&BlockId| {
        func.predecessors(block).iter().chain(func.successors(block)).any(|&next| region.contains(next))
    };
    let Some(&nearest) = hidden.iter().find(borders).or(hidden.first()) else { return };
    let title = count(hidden.len(), &format!("{when} block"), &format!("{when} blocks"));
    let node = sketch.add_fold(when.into(), title, block_item(nearest), None);
    node_of.extend(hidden.into_iter().map(|block| (block, node)));
}

/// What a block is to the loops around it and next to it.
fn roles(sketch: &Sketch, block: BlockId) -> Vec<String> {
    let (func, loops) = (sketch.facts.func(), &sketch.loops);
    let (before, after) = (func.predecessors(block), func.successors(block));
    let is_left_for = |&from: &BlockId| loops.innermost(from).is_some_and(|id| !loops.contains(id, block));
    let is_preheader =
        |header| loops.with_header(header).is_some_and(|id| loops.preheader(func, id) == Some(block));
    let roles = [
        (!sketch.facts.dominators().is_reachable(block), "unreachable"),
        (before.iter().any(is_left_for), "exit"),
        (loops.with_header(block).is_some(), "header"),
        (matches!(*after, [next] if is_preheader(next)), "preheader"),
        (after.iter().any(|&to| loops.is_back_edge(block, to)), "latch"),
    ];
    roles.into_iter().filter(|&(applies, _)| applies).map(|(_, role)| role.into()).collect()
}

/// The edges between two nodes are drawn as one, with all their labels.
fn add_edges(
    sketch: &mut Sketch,
    region: &Region,
    near: &FxHashSet<BlockId>,
    node_of: &FxHashMap<BlockId, usize>,
) {
    let func = sketch.facts.func();
    let mut from_folds = Vec::new();
    // The last block that is passed over on the way, or else `from`, and the block that is drawn next.
    let drawn_edge = |mut from: BlockId, mut to: BlockId| {
        while !node_of.contains_key(&to) {
            (from, to) = (to, func.successors(to)[0]);
        }
        (from, to)
    };
    for &block in region.order.iter().filter(|block| node_of.contains_key(block)) {
        let mut targets = BTreeMap::<usize, Vec<usize>>::new();
        for (index, &next) in func.successors(block).iter().enumerate() {
            if near.contains(&block) || near.contains(&next) {
                targets.entry(node_of[&drawn_edge(block, next).1]).or_default().push(index);
            }
        }
        for (to, indices) in targets {
            let (from, (last, next)) =
                (node_of[&block], drawn_edge(block, func.successors(block)[indices[0]]));
            let is_back = region.contains(next) && sketch.loops.is_back_edge(last, next);
            if region.contains(block) {
                let (kind, label) = describe(sketch, block, &indices);
                sketch.edges.push(Edge { from, to, kind, label, is_back });
            } else if from != to {
                from_folds.push((from, to, is_back && sketch.nodes[from].group.is_some()));
            }
        }
    }
    from_folds.sort_unstable();
    from_folds.dedup();
    let edge = |(from, to, is_back)| Edge { is_back, ..Edge::new(from, to, EdgeKind::Plain) };
    sketch.edges.extend(from_folds.into_iter().map(edge));
    // The open case goes below the list of the others, since there is no room for both side by side.
    for fold in region.near_folds().filter(|fold| !fold.rows.is_empty()) {
        let (list, heads) = (node_of[&fold.blocks[0]], fold.after.map_or(&[][..], |it| func.successors(it)));
        for head in heads.iter().filter(|&&head| region.contains(head)).filter_map(|head| node_of.get(head)) {
            sketch.stack(&[list], *head);
        }
    }
}

/// The look and the label of the edges out of `block` that have these `indices`.
fn describe(sketch: &Sketch, block: BlockId, indices: &[usize]) -> (EdgeKind, Option<String>) {
    let func = sketch.facts.func();
    let each = indices.iter().take(LONGEST_LABEL).map(|&index| branch(sketch, func.terminator(block), index));
    let (kinds, names): (Vec<EdgeKind>, Vec<Option<String>>) = each.unzip();
    let mut label = shorten(&names.into_iter().flatten().collect::<Vec<_>>().join(","), LONGEST_LABEL);
    if sketch.settings.overlay == Overlay::Frequency && indices.len() < func.successors(block).len() {
        let frequencies = sketch.facts.get::<Frequencies>();
        let chance = indices.iter().map(|&index| frequencies.probability(block, index)).sum();
        label = format!("{label} {}", overlays::percent(chance)).trim_start().into();
    }
    (if let [only] = kinds[..] { only } else { EdgeKind::Plain }, (!label.is_empty()).then_some(label))
}

pub fn branch(sketch: &Sketch, terminator: InstId, index: usize) -> (EdgeKind, Option<String>) {
    let func = sketch.facts.func();
    match (func[terminator].op, index) {
        (Op::CondBr, 0) => (EdgeKind::True, Some("T".into())),
        (Op::CondBr, _) => (EdgeKind::False, Some("F".into())),
        (Op::Switch, 0) => (EdgeKind::Plain, Some("default".into())),
        (Op::Switch, _) => (EdgeKind::Plain, Some(sketch.printer.value(func.operands(terminator)[index]))),
        (Op::Invoke(_), 1) | (Op::CleanupRet, _) => (EdgeKind::Unwind, Some("unwind".into())),
        _ => (EdgeKind::Plain, None),
    }
}
