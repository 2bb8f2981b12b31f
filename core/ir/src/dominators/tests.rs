//! The definitions, applied naively to random graphs, judge the fast algorithms.

use std::collections::BTreeSet;

use cranelift_entity::EntityRef;

use super::*;
use crate::{GlobalId, InsertPoint, Inst, TypeId};

fn random_cfg(seed: u64) -> Function {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut func = Function::new(GlobalId::new(0), []);
    let blocks: Vec<_> = (0..random.usize(2..14)).map(|_| func.create_block(None)).collect();
    for &block in &blocks {
        let count = random.usize(usize::from(block == blocks[0])..4);
        let targets: Vec<_> = (0..count).map(|_| blocks[random.usize(1..blocks.len())]).collect();
        let branch = func.create(Inst::new(Op::IndirectBr, TypeId::VOID), &[], &targets);
        func.place_block(block, None);
        func.place(branch, InsertPoint::End(block));
    }
    func
}

fn reached_avoiding(func: &Function, start: BlockId, avoided: BlockId) -> BTreeSet<BlockId> {
    let (mut seen, mut stack) = (BTreeSet::new(), vec![start]);
    while let Some(block) = stack.pop() {
        if block != avoided && seen.insert(block) {
            stack.extend(func.successors(block));
        }
    }
    seen
}

#[test]
fn a_block_dominates_what_cannot_be_reached_without_it() {
    for func in (0..500).map(random_cfg) {
        let tree = DomTree::new(&func);
        for above in func.blocks() {
            let reached = reached_avoiding(&func, func.entry(), above);
            for below in func.blocks() {
                assert_eq!(tree.dominates(above, below), !reached.contains(&below));
            }
        }
    }
}

#[test]
fn a_block_post_dominates_what_cannot_leave_without_it() {
    for func in (0..500).map(random_cfg) {
        let tree = DomTree::post_dominators(&func);
        let roots = exit_roots(&func, tree.reverse_postorder());
        for &above in tree.preorder() {
            for &below in tree.preorder() {
                let leaves = reached_avoiding(&func, below, above).iter().any(|block| roots.contains(block));
                assert_eq!(tree.dominates(above, below), !leaves);
            }
        }
    }
}

#[test]
fn the_iterated_frontier_is_the_closure_of_the_frontier() {
    for func in (0..500).map(random_cfg) {
        let tree = DomTree::new(&func);
        let in_frontier = |of: BlockId, join: BlockId| {
            let from_inside = |&block: &BlockId| tree.is_reachable(block) && tree.dominates(of, block);
            func.predecessors(join).iter().any(from_inside) && !tree.strictly_dominates(of, join)
        };
        let definitions: Vec<_> = tree.preorder().iter().copied().skip(1).step_by(3).collect();
        let (mut expected, mut work) = (BTreeSet::new(), definitions.clone());
        while let Some(block) = work.pop() {
            work.extend(func.blocks().filter(|&join| in_frontier(block, join) && expected.insert(join)));
        }
        let joins = |is_live: &dyn Fn(BlockId) -> bool| {
            let found = tree.iterated_frontier(&func, definitions.iter().copied(), is_live);
            assert!(found.iter().all(|&(join, cause)| in_frontier(cause, join)));
            found.iter().map(|&(join, _)| join).collect::<BTreeSet<_>>()
        };
        assert_eq!(joins(&|_| true), expected);

        for &reader in tree.preorder() {
            let (mut live, mut work) = (BTreeSet::new(), vec![reader]);
            while let Some(block) = work.pop() {
                if live.insert(block) {
                    work.extend(func.predecessors(block).iter().filter(|it| !definitions.contains(it)));
                }
            }
            assert_eq!(joins(&|block| live.contains(&block)), &expected & &live);
        }
    }
}
