//! MemorySSA: a node for each def, use and phi, in the box of its block, and the walk from a use to its clobber.

use std::rc::Rc;

use passlens_analysis::memory::{AccessKind, Clobber, MemoryAccess, MemorySsa, StepOutcome, WalkStep};
use passlens_ir::{BlockId, InstId};
use passlens_passes::evidence::memory::effect;
use passlens_passes::{Prose, prose};
use passlens_views::graphs::{Edge, EdgeKind, Extent, Graph, Group, GroupKind, Node, NodeKind};
use passlens_views::graphs::{Note, Remark, Row, Tone};
use passlens_views::listing::Change;
use passlens_views::{Item, Side};
use rustc_hash::{FxHashMap, FxHashSet};

use super::region::Region;
use super::sketch::{Sketch, block_item, count, inst_item};
use super::{DETAILS, Kind, edge, word};
use passlens_views::graphs::{Choice, Control, Shape};

pub const KIND: Kind = Kind {
    name: "memoryssa",
    title: "MemorySSA",
    variants: &[],
    shape: Shape::Dense,
    draw,
    remark,
    hint: |_| Some("Pick a use to see the walk to its clobber."),
    controls: |_| {
        let targets =
            [(Choice::NearestDef(false), "its clobber"), (Choice::NearestDef(true), "the nearest def")];
        vec![Control::new("A use names", targets), Control::new("Text", DETAILS)]
    },
    legend: &[
        (edge("is-plain"), "from a version of memory to a def or phi that builds on it"),
        (edge("is-use"), "from a version to a use of it"),
        (edge("is-back"), "to a phi, from the previous iteration"),
        (word("clobber"), "the nearest version that may change what an access sees"),
    ],
};

const MOST_ACCESSES_OF_BLOCK: usize = 40;
const MOST_PHI_ROWS: usize = 6;
/// How many uses stand side by side.
const USES_IN_A_ROW: usize = 2;
const MOST_STEPS: usize = 40;

/// MemorySSA with the numbers that `print<memoryssa>` gives its versions.
struct Versions {
    ssa: Rc<MemorySsa>,
    numbers: FxHashMap<MemoryAccess, u32>,
}

impl Versions {
    fn of(sketch: &Sketch) -> Self {
        let ssa = sketch.facts.memory_ssa();
        Versions { numbers: ssa.numbering(sketch.facts.func()), ssa }
    }

    fn name(&self, access: MemoryAccess) -> String {
        self.numbers.get(&access).map_or("liveOnEntry".into(), u32::to_string)
    }

    fn full_name(&self, access: MemoryAccess) -> String {
        match access {
            MemoryAccess::LiveOnEntry => self.name(access),
            MemoryAccess::Def(_) => format!("{} = MemoryDef", self.name(access)),
            MemoryAccess::Phi(_) => format!("{} = MemoryPhi", self.name(access)),
        }
    }
}

fn item_of(access: MemoryAccess) -> Option<Item> {
    match access {
        MemoryAccess::LiveOnEntry => None,
        MemoryAccess::Def(inst) => Some(inst_item(inst)),
        MemoryAccess::Phi(block) => Some(block_item(block)),
    }
}

fn node_id(item: Option<Item>) -> String {
    item.map_or("live-on-entry".into(), |item| item.to_string())
}

struct Builder<'a> {
    sketch: Sketch<'a>,
    versions: Versions,
    node_of: FxHashMap<MemoryAccess, usize>,
    /// The operands of each node, and whether each comes round a back edge.
    operands: Vec<(MemoryAccess, usize, bool)>,
    /// The lowest nodes so far, which the next go below, and the row of uses that is being filled.
    above: Vec<usize>,
    uses: Vec<usize>,
}

pub fn draw(mut sketch: Sketch, extent: Extent) -> Graph {
    let (func, versions) = (sketch.facts.func(), Versions::of(&sketch));
    let ssa = versions.ssa.clone();
    let accesses = |block| func.insts(block).filter(|&inst| ssa.kind(inst).is_some());
    let cost = |block| accesses(block).take(MOST_ACCESSES_OF_BLOCK).count() + usize::from(ssa.has_phi(block));
    let region = Region::new(&mut sketch, extent, cost);
    let title = versions.name(MemoryAccess::LiveOnEntry);
    let entry = sketch.add(Node { id: node_id(None), kind: NodeKind::Boundary, title, ..Node::default() });
    let node_of = FxHashMap::from_iter([(MemoryAccess::LiveOnEntry, entry)]);
    let mut builder = Builder { sketch, versions, node_of, operands: vec![], above: vec![], uses: vec![] };

    // The lowest node of each block or, if it has none, of the blocks before it.
    let mut lowest = FxHashMap::<BlockId, usize>::default();
    for block in region.blocks() {
        builder.above =
            func.predecessors(block).iter().filter_map(|from| lowest.get(from).copied()).collect();
        builder.above.sort_unstable();
        builder.above.dedup();
        if builder.above.is_empty() {
            builder.above.push(entry);
        }
        if cost(block) > 0 {
            builder.add_block(block, &accesses(block).collect::<Vec<_>>(), &region, extent);
        }
        lowest.extend(builder.above.last().map(|&node| (block, node)));
    }
    builder.finish()
}

impl Builder<'_> {
    fn add_block(&mut self, block: BlockId, accesses: &[InstId], region: &Region, extent: Extent) {
        let parent = self.sketch.loop_group(block, |header| region.contains(header));
        let (item, title) = (block_item(block), self.sketch.block_name(block));
        let frame = Group { id: item.to_string(), kind: GroupKind::Block, item: Some(item), title, parent };
        let group = Some(self.sketch.add_group(frame));
        if self.versions.ssa.has_phi(block) {
            self.add_phi(block, group);
        }
        let shown = self.sketch.window_of(accesses, MOST_ACCESSES_OF_BLOCK, extent);
        self.add_fold(accesses[..shown.start].last(), shown.start, group);
        for &inst in &accesses[shown.clone()] {
            self.add_access(inst, group);
        }
        self.add_fold(accesses.get(shown.end), accesses.len() - shown.end, group);
        self.end_row();
    }

    fn end_row(&mut self) {
        if !self.uses.is_empty() {
            self.above = std::mem::take(&mut self.uses);
        }
    }

    /// Keeps the order of the program from top to bottom, except that uses in a row may stand side by side.
    fn place(&mut self, node: usize) {
        let is_use = self.sketch.nodes[node].kind == NodeKind::Use;
        if !is_use || self.uses.len() == USES_IN_A_ROW {
            self.end_row();
        }
        self.sketch.stack(&self.above, node);
        if is_use {
            self.uses.push(node);
        } else {
            self.above = vec![node];
        }
    }

    fn add_fold(&mut self, nearest: Option<&InstId>, hidden: usize, group: Option<usize>) {
        let Some(item) = nearest.map(|&inst| inst_item(inst)) else { return };
        let title = count(hidden, "more access", "more accesses");
        let node = self.sketch.add_fold(format!("fold-{item}"), title, item, group);
        self.place(node);
    }

    fn add_phi(&mut self, block: BlockId, group: Option<usize>) {
        let (sketch, access) = (&self.sketch, MemoryAccess::Phi(block));
        let incoming: Vec<_> = self.versions.ssa.incoming(sketch.facts.func(), block).collect();
        let row = |text| Row { text, ..Row::default() };
        let operand = |&(from, version)| {
            row(format!("{} from {}", self.versions.name(version), sketch.block_name(from)))
        };
        let mut rows: Vec<Row> = incoming.iter().take(MOST_PHI_ROWS).map(operand).collect();
        rows.extend(
            (incoming.len() > MOST_PHI_ROWS)
                .then(|| row(format!("… {} more", incoming.len() - MOST_PHI_ROWS))),
        );
        let other = sketch.other_side();
        let change =
            match (other.func.has_block(block) && other.facts().memory_ssa().has_phi(block), sketch.side) {
                (true, _) => Change::Same,
                (false, Side::Before) => Change::Removed,
                (false, Side::After) => Change::Added,
            };
        let (item, title) = (item_of(access), self.versions.full_name(access));
        let node = Node {
            id: node_id(item),
            kind: NodeKind::Phi,
            item,
            title,
            change,
            rows,
            group,
            ..Node::default()
        };
        let node = self.sketch.add(node);
        for (from, version) in incoming {
            self.operands.push((version, node, self.sketch.loops.is_back_edge(from, block)));
        }
        self.node_of.insert(access, node);
        self.place(node);
    }

    fn add_access(&mut self, inst: InstId, group: Option<usize>) {
        let (facts, versions) = (self.sketch.facts, &self.versions);
        let nearest = versions.ssa.defining(facts.func(), inst);
        let (kind, name, operand) = match versions.ssa.kind(inst) {
            Some(AccessKind::Def) => (NodeKind::Def, versions.full_name(MemoryAccess::Def(inst)), nearest),
            _ if self.sketch.settings.nearest_def => (NodeKind::Use, "MemoryUse".into(), nearest),
            _ => (NodeKind::Use, "MemoryUse".into(), facts.clobber(inst).access),
        };
        let (item, title) = (Some(inst_item(inst)), format!("{name}({})", versions.name(operand)));
        let rows = vec![self.sketch.row(inst)];
        let node =
            self.sketch.add(Node { id: node_id(item), kind, item, title, rows, group, ..Node::default() });
        if kind == NodeKind::Def {
            self.node_of.insert(MemoryAccess::Def(inst), node);
        }
        self.operands.push((operand, node, false));
        self.place(node);
    }

    /// A version that is not drawn has no edges: its number in the titles is all that is left of it.
    fn finish(mut self) -> Graph {
        let mut joined = FxHashSet::default();
        for (version, to, round_loop) in self.operands {
            let Some(&from) = self.node_of.get(&version) else { continue };
            if joined.insert((from, to)) {
                let kind =
                    if self.sketch.nodes[to].kind == NodeKind::Use { EdgeKind::Use } else { EdgeKind::Plain };
                self.sketch
                    .edges
                    .push(Edge { is_back: round_loop && from >= to, ..Edge::new(from, to, kind) });
            }
        }
        if self.sketch.nodes.len() == 1 {
            self.sketch.caveat.get_or_insert("No instruction accesses memory.".into());
        }
        self.sketch.finish("MemorySSA")
    }
}

pub fn remark(sketch: &Sketch, selection: Item) -> Option<Remark> {
    let (versions, inst) = (Versions::of(sketch), sketch.snapshot().inst(selection)?);
    versions.ssa.kind(inst)?;
    let (clobber, steps) = sketch.facts.clobber_walk(inst);
    let mut details: Vec<Prose> =
        steps.iter().take(MOST_STEPS).map(|step| tell(sketch, &versions, step)).collect();
    if steps.len() > MOST_STEPS {
        details.push(prose!("and {} more steps", steps.len() - MOST_STEPS));
    }
    let mut remark = Remark { numbered: true, ..sketch.remark(verdict(&versions, inst, clobber), details) };
    remark.badges.push((node_id(Some(selection)), Note::new("start", Tone::Accent)));
    for (number, step) in (1..).zip(&steps) {
        let (word, tone) = match step.outcome {
            _ if step.access == clobber.access && clobber.out_of_budget => ("gave up", Tone::Bad),
            _ if step.access == clobber.access => ("clobber", Tone::Bad),
            StepOutcome::Clobbers(_) => ("may write", Tone::Bad),
            StepOutcome::OutOfBudget => ("gave up", Tone::Bad),
            StepOutcome::Forked => ("fork", Tone::Accent),
            StepOutcome::Passed(_) | StepOutcome::Rejoined | StepOutcome::Entry => ("passed", Tone::Good),
        };
        remark.badges.push((node_id(item_of(step.access)), Note::new(format!("{number}. {word}"), tone)));
    }
    Some(remark)
}

fn verdict(versions: &Versions, inst: InstId, clobber: Clobber) -> Prose {
    let name = versions.full_name(clobber.access);
    match (clobber.access, clobber.cause) {
        _ if clobber.out_of_budget => prose!("The walk from {} ran out of budget at `{}`.", inst, name),
        (MemoryAccess::Phi(_), Some((cause, _))) => {
            prose!("The clobber of {} is `{}`: {} lies on a path into it.", inst, name, cause)
        }
        (_, Some((cause, _))) => prose!("The clobber of {} is `{}`, {}.", inst, name, cause),
        (_, None) => prose!("The clobber of {} is `{}`: nothing before it changes what it sees.", inst, name),
    }
}

fn tell(sketch: &Sketch, versions: &Versions, step: &WalkStep) -> Prose {
    let what = match (step.outcome, step.access) {
        (StepOutcome::Passed(found) | StepOutcome::Clobbers(found), MemoryAccess::Def(def)) => {
            effect(sketch.facts.module(), sketch.facts.func(), def, found)
        }
        (StepOutcome::Rejoined, _) => prose!("no path into it holds a clobber, so the walk goes on above it"),
        (StepOutcome::Entry, _) => prose!("memory as it was when the function was called"),
        (StepOutcome::OutOfBudget, _) => prose!("the walk has used up its budget, and must assume a clobber"),
        _ => prose!("the walk follows each path into it"),
    };
    prose!("`{}`: {}", versions.full_name(step.access), what)
}
