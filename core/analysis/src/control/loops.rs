//! Natural loops: for each header, the blocks that reach one of its back edges without passing it.
//!
//! A cycle with several entries has no header, and is no loop. Its blocks still belong to the
//! loops around it, and [`Facts::irreducible_cycles`] finds it.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use passlens_ir::{BlockId, DomTree, Function, MdId, MdKind, Op, Value, id, sort_by_key};

use crate::{Analysis, Facts};

id!(
    /// A loop in one [`Loops`]. Its header names it more lastingly.
    LoopId,
    "loop"
);

pub struct Loops {
    /// Inner loops come before the loops around them.
    loops: PrimaryMap<LoopId, Loop>,
    innermost: SecondaryMap<BlockId, PackedOption<LoopId>>,
    /// The blocks that are in loops, arranged so that those of each loop are contiguous.
    order: Vec<BlockId>,
    position: SecondaryMap<BlockId, u32>,
    irreducible_edges: Vec<(BlockId, BlockId)>,
}

struct Loop {
    header: BlockId,
    parent: Option<LoopId>,
    depth: u32,
    start: u32,
    size: u32,
}

impl Analysis for Loops {
    fn compute(facts: Facts) -> Self {
        Self::new(facts.func, &facts.dominators())
    }
}

impl Facts<'_> {
    /// Whether the `!llvm.loop` node of every latch lists `property`.
    pub fn loop_is_marked(self, loops: &Loops, id: LoopId, property: &str) -> bool {
        loops.latches(self.func, id).all(|latch| self.loop_property(latch, property).is_some())
    }

    /// The entry of the `!llvm.loop` node of `latch` that starts with `name`.
    pub fn loop_property(self, latch: BlockId, name: &str) -> Option<MdId> {
        let node = self.metadata(self.func.terminator(latch), MdKind::Loop)?;
        self.module.metadata[node]
            .children()
            .find(|&entry| self.module.md_string(entry, 0) == Some(name.as_bytes()))
    }

    /// The entries of each cycle that is no loop: what is still strongly connected without the back edges.
    pub fn irreducible_cycles(self) -> Vec<Vec<BlockId>> {
        let (func, loops, dominators) = (self.func, self.get::<Loops>(), self.dominators());
        if loops.irreducible_edges.is_empty() {
            return Vec::new();
        }
        let mut root_of = SecondaryMap::<BlockId, PackedOption<BlockId>>::new();
        let mut cycles = Vec::new();
        // The second half of Kosaraju's algorithm.
        for &root in dominators.reverse_postorder() {
            let mut work = Vec::from_iter(root_of[root].is_none().then_some(root));
            root_of[root] = root_of[root].expand().unwrap_or(root).into();
            let mut entries = Vec::new();
            while let Some(block) = work.pop() {
                for &from in func.predecessors(block) {
                    match root_of[from].expand() {
                        _ if !dominators.is_reachable(from) || loops.is_back_edge(from, block) => {}
                        None => {
                            root_of[from] = root.into();
                            work.push(from);
                        }
                        Some(other) if other != root && entries.last() != Some(&block) => entries.push(block),
                        Some(_) => {}
                    }
                }
            }
            cycles.extend((entries.len() > 1).then_some(entries));
        }
        cycles
    }
}

impl Loops {
    fn new(func: &Function, dominators: &DomTree) -> Self {
        let mut loops = Self {
            loops: PrimaryMap::new(),
            innermost: SecondaryMap::new(),
            order: Vec::new(),
            position: SecondaryMap::with_default(u32::MAX),
            irreducible_edges: Vec::new(),
        };
        loops.innermost.resize(func.block_capacity());
        let mut outermost = SecondaryMap::new();
        for &header in dominators.reverse_postorder().iter().rev() {
            let retreating = func.predecessors(header).iter().copied().filter(|&from| {
                dominators.is_reachable(from) && dominators.rpo_index(from) >= dominators.rpo_index(header)
            });
            let (latches, others): (Vec<_>, Vec<_>) =
                retreating.partition(|&from| dominators.dominates(header, from));
            loops.irreducible_edges.extend(others.into_iter().map(|from| (from, header)));
            if !latches.is_empty() {
                loops.discover(func, dominators, header, latches, &mut outermost);
            }
        }
        loops.arrange(dominators);
        loops
    }

    /// Walks back from the latches to the header, stepping over each inner loop as a whole.
    fn discover(
        &mut self,
        func: &Function,
        dominators: &DomTree,
        header: BlockId,
        mut work: Vec<BlockId>,
        outermost: &mut SecondaryMap<LoopId, PackedOption<LoopId>>,
    ) {
        let new = self.loops.push(Loop { header, parent: None, depth: 0, start: 0, size: 1 });
        self.innermost[header] = new.into();
        while let Some(block) = work.pop() {
            let entry = match self.innermost[block].expand() {
                None if dominators.is_reachable(block) => {
                    self.innermost[block] = new.into();
                    self.loops[new].size += 1;
                    block
                }
                None => continue,
                Some(mut inner) => {
                    // Whatever is passed on the way up ends inside the new loop, so shorten the way.
                    while inner != new
                        && let Some(outer) = std::mem::replace(&mut outermost[inner], new.into()).expand()
                    {
                        inner = outer;
                    }
                    if inner == new {
                        continue;
                    }
                    self.loops[inner].parent = Some(new);
                    self.loops[new].size += self.loops[inner].size;
                    self.loops[inner].header
                }
            };
            work.extend(func.predecessors(entry));
        }
    }

    fn arrange(&mut self, dominators: &DomTree) {
        let mut next_free = SecondaryMap::<LoopId, u32>::new();
        let mut total = 0;
        for &block in dominators.reverse_postorder() {
            let Some(id) = self.innermost(block) else { continue };
            if self.header(id) == block {
                let Loop { parent, size, .. } = self.loops[id];
                let free = parent.map_or(&mut total, |parent| &mut next_free[parent]);
                self.loops[id].start = std::mem::replace(free, *free + size);
                self.loops[id].depth = parent.map_or(1, |parent| self.loops[parent].depth + 1);
                next_free[id] = self.loops[id].start;
                self.order.resize(total as usize, block);
            }
            self.position[block] = next_free[id];
            self.order[next_free[id] as usize] = block;
            next_free[id] += 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Each loop before the loops around it, and after the loops that come before it in the code.
    pub fn inner_first(&self) -> Vec<LoopId> {
        let mut ids: Vec<_> = self.loops.keys().collect();
        sort_by_key(&mut ids, |&id| (self.loops[id].start + self.loops[id].size, self.loops[id].size));
        ids
    }

    /// Each loop directly before the loops inside it.
    pub fn outer_first(&self) -> impl Iterator<Item = LoopId> {
        self.order.iter().filter_map(|&block| self.with_header(block))
    }

    /// The loops at any depth inside `id`, outer ones first.
    pub fn nested_in(&self, id: LoopId) -> impl Iterator<Item = LoopId> {
        self.blocks(id)[1..].iter().filter_map(|&block| self.with_header(block))
    }

    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block].expand()
    }

    pub fn with_header(&self, block: BlockId) -> Option<LoopId> {
        self.innermost(block).filter(|&id| self.header(id) == block)
    }

    pub fn header(&self, id: LoopId) -> BlockId {
        self.loops[id].header
    }

    pub fn parent(&self, id: LoopId) -> Option<LoopId> {
        self.loops[id].parent
    }

    /// The loops that hold `block`, from the innermost out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost(block), |&id| self.parent(id))
    }

    /// How many loops hold `block`.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id].depth)
    }

    /// The header first, and each block before those that it leads to within one iteration.
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        let Loop { start, size, .. } = self.loops[id];
        &self.order[start as usize..(start + size) as usize]
    }

    /// Where a block that is in some loop stands in the order of [`Self::blocks`].
    pub fn position(&self, block: BlockId) -> u32 {
        self.position[block]
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        let Loop { start, size, .. } = self.loops[id];
        (start..start + size).contains(&self.position[block])
    }

    /// Whether `value` is computed outside the loop, and so is the same in all its iterations.
    pub fn is_invariant(&self, func: &Function, id: LoopId, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| !self.contains(id, func.block_of(inst)))
    }

    /// The edges that close a cycle without going to a block that dominates it.
    pub fn irreducible_edges(&self) -> &[(BlockId, BlockId)] {
        &self.irreducible_edges
    }

    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.with_header(to).is_some_and(|id| self.contains(id, from))
    }

    /// The source of each back edge.
    pub fn latches(&self, func: &Function, id: LoopId) -> impl Iterator<Item = BlockId> {
        func.predecessors(self.header(id)).iter().copied().filter(move |&from| self.contains(id, from))
    }

    pub fn only_latch(&self, func: &Function, id: LoopId) -> Option<BlockId> {
        let mut latches = self.latches(func, id);
        latches.next().filter(|&first| latches.all(|other| other == first))
    }

    /// The only block that enters the loop, if all that it does next is to enter it.
    pub fn preheader(&self, func: &Function, id: LoopId) -> Option<BlockId> {
        let mut entering =
            func.predecessors(self.header(id)).iter().filter(|&&from| !self.contains(id, from));
        let only = *entering.next().filter(|_| entering.next().is_none())?;
        (func[func.terminator(only)].op == Op::Br).then_some(only)
    }

    pub fn exit_edges(&self, func: &Function, id: LoopId) -> impl Iterator<Item = (BlockId, BlockId)> {
        let edges =
            self.blocks(id).iter().flat_map(|&from| func.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(id, to))
    }

    /// The blocks outside the loop that it leads to, each once.
    pub fn exit_blocks(&self, func: &Function, id: LoopId) -> Vec<BlockId> {
        let mut seen = EntitySet::new();
        self.exit_edges(func, id).map(|(_, to)| to).filter(|&to| seen.insert(to)).collect()
    }

    /// Whether `exit` is entered from this loop alone.
    pub fn is_dedicated_exit(&self, func: &Function, id: LoopId, exit: BlockId) -> bool {
        func.predecessors(exit).iter().all(|&from| self.contains(id, from))
    }
}
