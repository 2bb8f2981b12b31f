//! What the prover needs to know of a function's body before it runs it. It asks no analysis of the optimizer.

use std::collections::BTreeSet;

use passlens_ir::cfg::reverse_postorder;
use passlens_ir::{BlockId, Function, InstId, Intrinsic, Module, Op, Use};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Block(BlockId),
    Cycle(usize),
}

/// A loop, or any other set of blocks that all reach each other.
pub(crate) struct Cycle {
    pub header: BlockId,
    /// The header first.
    pub blocks: Vec<BlockId>,
    /// Each before those that it leads to, apart from the header.
    pub parts: Vec<Part>,
}

pub(crate) struct Shape {
    pub parts: Vec<Part>,
    /// Each before those inside it.
    pub cycles: Vec<Cycle>,
    /// For each block, the values of other blocks that are still needed at its start.
    pub live: FxHashMap<BlockId, BTreeSet<InstId>>,
    /// The allocas whose address is only ever loaded from and stored to.
    pub slots: FxHashSet<InstId>,
}

/// The blocks that `next` leads to from `start`, without leaving `within`.
pub(crate) fn reach<'f>(
    start: BlockId,
    within: impl Fn(BlockId) -> bool,
    next: impl Fn(BlockId) -> &'f [BlockId],
) -> FxHashSet<BlockId> {
    let (mut pending, mut found) = (vec![start], FxHashSet::default());
    while let Some(block) = pending.pop() {
        pending.extend(next(block).iter().filter(|&&it| within(it) && found.insert(it)));
    }
    found
}

impl Shape {
    pub fn new(module: &Module, func: &Function) -> Self {
        let is_slot =
            |&inst: &InstId| matches!(func[inst].op, Op::Alloca { .. }) && is_slot(module, func, inst);
        let slots = func.all_insts().filter(is_slot).collect();
        let mut shape = Self { parts: Vec::new(), cycles: Vec::new(), live: liveness(func), slots };
        shape.parts = shape.divide(func, &reverse_postorder(func));
        shape
    }

    /// Finds the cycles among blocks that are in reverse postorder.
    fn divide(&mut self, func: &Function, blocks: &[BlockId]) -> Vec<Part> {
        let (mut left, mut parts) = (blocks.iter().copied().collect::<FxHashSet<_>>(), Vec::new());
        for &header in blocks {
            if !left.contains(&header) {
                continue;
            }
            // All that still leads to the first block of an order is also reached from it.
            let members = reach(header, |it| left.contains(&it), |it| func.predecessors(it));
            left.retain(|block| !members.contains(block));
            if left.remove(&header) {
                parts.push(Part::Block(header));
                continue;
            }
            let (index, blocks) = (
                self.cycles.len(),
                blocks.iter().copied().filter(|it| members.contains(it)).collect::<Vec<_>>(),
            );
            parts.push(Part::Cycle(index));
            self.cycles.push(Cycle { header, blocks: blocks.clone(), parts: Vec::new() });
            self.cycles[index].parts = [vec![Part::Block(header)], self.divide(func, &blocks[1..])].concat();
        }
        parts
    }
}

fn liveness(func: &Function) -> FxHashMap<BlockId, BTreeSet<InstId>> {
    let mut live: FxHashMap<BlockId, BTreeSet<InstId>> = FxHashMap::default();
    for inst in func.all_insts() {
        let mut pending: Vec<BlockId> = func.uses(inst).map(|site| func.block_of_use(site)).collect();
        while let Some(block) = pending.pop() {
            if block != func.block_of(inst) && live.entry(block).or_default().insert(inst) {
                pending.extend(func.predecessors(block));
            }
        }
    }
    live
}

fn is_slot(module: &Module, func: &Function, alloca: InstId) -> bool {
    let (mut pending, mut seen) = (vec![alloca], FxHashSet::default());
    while let Some(pointer) = pending.pop() {
        for Use { user, index } in func.uses(pointer) {
            let is_plain =
                |user| func.operands(user).last().is_some_and(|&volatile| module.constants.is_zero(volatile));
            match (func[user].op, module.intrinsic(func, user)) {
                (Op::Gep { .. } | Op::Phi | Op::Select, _) => {
                    pending.extend(seen.insert(user).then_some(user))
                }
                (Op::Load(access), _) if access.is_simple() => {}
                (Op::Store(access), _) if access.is_simple() && index == 1 => {}
                (Op::ICmp(_), _) | (_, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) => {}
                (_, Some(Intrinsic::Memset | Intrinsic::Memcpy | Intrinsic::Memmove))
                    if index == 1 && is_plain(user) => {}
                _ => return false,
            }
        }
    }
    true
}
