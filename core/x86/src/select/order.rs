//! The order in which blocks are selected, which is also the register allocator's.

use cranelift_entity::SecondaryMap;
use passlens_analysis::{Facts, Frequencies, Heuristic, LoopId, Loops};
use passlens_ir::BlockId;

/// An edge is rare when another out of its block is this many times as likely.
const RARE_ODDS: f64 = 100.0;

/// Reverse postorder, but with no stranger among the blocks of a loop: the allocator tells loops by
/// their backward branches.
pub fn loops_together(facts: Facts) -> Vec<BlockId> {
    let loops = facts.get::<Loops>();
    let mut outermost = Vec::new();
    let mut members: SecondaryMap<LoopId, Vec<BlockId>> = SecondaryMap::new();
    for &block in facts.dominators().reverse_postorder().iter().rev() {
        // A header stands for its whole loop in the loop around it.
        match loops.with_header(block).map_or(loops.innermost(block), |id| loops.parent(id)) {
            Some(id) => members[id].push(block),
            None => outermost.push(block),
        }
    }
    let (mut order, mut stack) = (Vec::new(), outermost);
    while let Some(block) = stack.pop() {
        order.push(block);
        if let Some(id) = loops.with_header(block) {
            stack.append(&mut members[id]);
        }
    }
    order
}

/// The blocks that are reached only along edges that the program marks as unlikely, or that end in failure.
pub fn rare_blocks(facts: Facts, order: &[BlockId]) -> SecondaryMap<BlockId, bool> {
    let (frequencies, loops) = (facts.get::<Frequencies>(), facts.get::<Loops>());
    let mut rare = SecondaryMap::with_default(true);
    rare[order[0]] = false;
    for &block in order {
        if rare[block] {
            continue;
        }
        let successors = facts.func().successors(block);
        let heuristic = frequencies.heuristic(block);
        let is_stated = matches!(heuristic, Heuristic::Profile | Heuristic::Expected | Heuristic::RarePath);
        let likeliest =
            (0..successors.len()).map(|at| frequencies.probability(block, at)).fold(0.0, f64::max);
        for (at, &next) in successors.iter().enumerate() {
            // However unlikely each exit of a loop is, one of them is taken.
            let is_exit = heuristic != Heuristic::RarePath && loops.depth(next) < loops.depth(block);
            rare[next] &= is_stated && !is_exit && frequencies.probability(block, at) * RARE_ODDS < likeliest;
        }
    }
    rare
}
