//! Orders in which to visit the blocks of a function.

use cranelift_entity::EntitySet;

use crate::{BlockId, Function};

/// The blocks reachable from the entry, each after those that it reaches, back edges aside.
pub fn postorder(func: &Function) -> Vec<BlockId> {
    let mut order = Vec::with_capacity(func.block_capacity());
    let mut seen = EntitySet::with_capacity(func.block_capacity());
    seen.insert(func.entry());
    // Successors are taken last to first, so that the reversed order reads like the source.
    let mut stack = Vec::with_capacity(func.block_capacity());
    stack.push((func.entry(), func.successors(func.entry()).iter()));
    while let Some((block, successors)) = stack.last_mut() {
        match successors.next_back() {
            Some(&next) if seen.insert(next) => stack.push((next, func.successors(next).iter())),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order
}

/// The reachable blocks, each before those that it reaches, back edges aside.
pub fn reverse_postorder(func: &Function) -> Vec<BlockId> {
    let mut order = postorder(func);
    order.reverse();
    order
}
