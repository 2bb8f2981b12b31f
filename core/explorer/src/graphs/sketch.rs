//! A graph in the making, and the pieces that all kinds are made of.

use std::ops::Range;
use std::rc::Rc;

use passlens_analysis::{Facts, LoopId, Loops};
use passlens_ir::{BlockId, InstId};
use passlens_passes::Prose;
use passlens_views::graphs::{Detail, Edge, EdgeKind, Extent, Graph, Group, GroupKind, Node, NodeKind};
use passlens_views::graphs::{Remark, Row, Settings};
use passlens_views::listing::Change;
use passlens_views::{Item, Side};
use rustc_hash::FxHashMap;

use super::Kind;
use super::brief::{brief, shorten};
use crate::names::demangled_in;
use crate::{Printer, Snapshot, Step};

/// Longer text is cut, so that one line cannot make its block wider than the screen.
pub const LONGEST_NAME: usize = 32;
const LONGEST_BRIEF_ROW: usize = 52;
const LONGEST_FULL_ROW: usize = 120;
const LONGEST_TOOLTIP: usize = 400;

pub struct Sketch<'a> {
    kind: &'static Kind,
    pub step: &'a Step,
    pub side: Side,
    pub facts: Facts<'a>,
    pub loops: Rc<Loops>,
    pub printer: Printer<'a>,
    pub settings: &'a Settings,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub groups: Vec<Group>,
    pub caveat: Option<String>,
    pub folded: bool,
    loop_groups: FxHashMap<LoopId, usize>,
}

pub fn inst_item(inst: InstId) -> Item {
    Item::Inst(inst.as_u32())
}

pub fn block_item(block: BlockId) -> Item {
    Item::Block(block.as_u32())
}

pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// At most `most` of `0..length`, around `focus`. It moves in strides, so a nearby focus gives the same.
pub fn window(length: usize, most: usize, focus: Option<usize>) -> Range<usize> {
    let stride = (most / 2).max(1);
    let start =
        (focus.unwrap_or(0).saturating_sub(stride / 2) / stride * stride).min(length.saturating_sub(most));
    start..length.min(start.saturating_add(most))
}

impl<'a> Sketch<'a> {
    pub fn new(
        kind: &'static Kind,
        step: &'a Step,
        side: Side,
        settings: &'a Settings,
        metadata: bool,
    ) -> Self {
        let (facts, printer) = (step[side].facts(), step[side].printer(metadata));
        Sketch {
            kind,
            step,
            side,
            facts,
            loops: facts.get::<Loops>(),
            printer,
            settings,
            nodes: Vec::new(),
            edges: Vec::new(),
            groups: Vec::new(),
            caveat: None,
            folded: false,
            loop_groups: FxHashMap::default(),
        }
    }

    pub fn finish(self, noun: &str) -> Graph {
        let Sketch { kind, side, nodes, edges, groups, caveat, folded, facts, .. } = self;
        let title = demangled_in(&format!("{noun} of @{}", facts.module().name_of(facts.func().id())));
        let legend =
            kind.legend.iter().map(|(sample, meaning)| (sample.clone(), (*meaning).into())).collect();
        Graph {
            kind: kind.name.into(),
            shape: kind.shape,
            side,
            title,
            nodes,
            edges,
            groups,
            caveat,
            folded,
            legend,
        }
    }

    pub fn snapshot(&self) -> &'a Snapshot {
        &self.step[self.side]
    }

    pub fn other_side(&self) -> &'a Snapshot {
        &self.step[if self.side == Side::Before { Side::After } else { Side::Before }]
    }

    /// The block that `item` is, or is in.
    pub fn block_at(&self, item: Item) -> Option<BlockId> {
        self.snapshot().block_at(item)
    }

    pub fn block_name(&self, block: BlockId) -> String {
        shorten(&self.printer.block(block), LONGEST_NAME)
    }

    pub fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn add_fold(&mut self, id: String, title: String, nearest: Item, group: Option<usize>) -> usize {
        self.folded = true;
        self.add(Node { id, kind: NodeKind::Fold, item: Some(nearest), title, group, ..Node::default() })
    }

    pub fn add_group(&mut self, group: Group) -> usize {
        self.groups.push(group);
        self.groups.len() - 1
    }

    /// Puts `lower` below each of `upper`, with no line between them.
    pub fn stack(&mut self, upper: &[usize], lower: usize) {
        self.edges.extend(upper.iter().map(|&upper| Edge::new(upper, lower, EdgeKind::Order)));
    }

    /// A node that has only the name of `block` so far.
    pub fn block_node(&self, block: BlockId) -> Node {
        let (item, change) = (block_item(block), self.step.changes.of_block(block));
        Node {
            id: item.to_string(),
            item: Some(item),
            title: self.block_name(block),
            change,
            ..Node::default()
        }
    }

    /// The box of the innermost loop around `block`. A loop has one only if its header `is_drawn`.
    pub fn loop_group(&mut self, block: BlockId, is_drawn: impl Fn(BlockId) -> bool) -> Option<usize> {
        let loops = self.loops.clone();
        let mut parent = None;
        let around = loops.around(block).filter(|&id| is_drawn(loops.header(id)));
        let is_new = |id: &LoopId| {
            parent = self.loop_groups.get(id).copied();
            parent.is_none()
        };
        for id in around.take_while(is_new).collect::<Vec<_>>().into_iter().rev() {
            let (header, kind) = (loops.header(id), GroupKind::Loop);
            let title = format!("loop {}", self.block_name(header));
            let group =
                self.add_group(Group { id: format!("loop-{header}"), kind, item: None, title, parent });
            self.loop_groups.insert(id, group);
            parent = Some(group);
        }
        parent
    }

    pub fn row(&self, inst: InstId) -> Row {
        let (line, change) = (self.printer.inst(inst), self.step.changes.of_inst(inst));
        let line = line.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        let text = match self.settings.detail {
            Detail::Full => shorten(&line, LONGEST_FULL_ROW),
            Detail::Brief | Detail::Names => {
                shorten(&brief(self.facts, &self.printer, inst), LONGEST_BRIEF_ROW)
            }
        };
        let full = (text != line).then(|| shorten(&line, LONGEST_TOOLTIP));
        Row { item: Some(inst_item(inst)), text, full, change, ..Row::default() }
    }

    /// The part of `insts` to draw: at most `most`, around the focus or else the first change.
    pub fn window_of(&self, insts: &[InstId], most: usize, extent: Extent) -> Range<usize> {
        let Extent::Around(focus) = extent else { return 0..insts.len() };
        let focused = insts.iter().position(|&inst| Some(inst_item(inst)) == focus);
        let changed = || insts.iter().position(|&inst| self.step.changes.of_inst(inst) != Change::Same);
        window(insts.len(), most, focused.or_else(changed))
    }

    /// A row for each of `insts` in [`Self::window_of`], and one for the rest on either side of it.
    pub fn rows(&mut self, insts: &[InstId], most: usize, extent: Extent) -> Vec<Row> {
        let shown = self.window_of(insts, most, extent);
        self.folded |= shown.len() < insts.len();
        let fold = |hidden: usize, &nearest: &InstId| Row {
            item: Some(inst_item(nearest)),
            text: format!("… {hidden} more"),
            is_fold: true,
            ..Row::default()
        };
        let before = insts[..shown.start].last().map(|nearest| fold(shown.start, nearest));
        let after = insts.get(shown.end).map(|nearest| fold(insts.len() - shown.end, nearest));
        before.into_iter().chain(insts[shown].iter().map(|&inst| self.row(inst))).chain(after).collect()
    }

    pub fn remark(&self, summary: Prose, details: impl IntoIterator<Item = Prose>) -> Remark {
        let details = details.into_iter().map(|detail| self.printer.prose(&detail)).collect();
        Remark { summary: self.printer.prose(&summary), details, ..Remark::default() }
    }
}
