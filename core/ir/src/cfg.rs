//! Orders in which to visit the blocks of a function.

use crate::{BlockId, Function, dense_map};

/// The blocks reachable from the entry, each after those that it reaches, back edges aside.
pub fn postorder(func: &Function) -> Vec<BlockId> {
    let mut order = Vec::with_capacity(func.block_capacity());
    let mut seen = dense_map::<BlockId, bool>(func.block_capacity());
    seen[func.entry()] = true;
    // Successors are taken last to first, so that the reversed order reads like the source.
    let mut stack = Vec::with_capacity(func.block_capacity());
    stack.push((func.entry(), func.successors(func.entry()).iter()));
    while let Some((block, successors)) = stack.last_mut() {
        match successors.next_back() {
            Some(&next) if !std::mem::replace(&mut seen[next], true) => {
                stack.push((next, func.successors(next).iter()))
            }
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
