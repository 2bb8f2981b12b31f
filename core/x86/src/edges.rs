//! Splits critical edges, since the register allocator needs a block on each edge for its moves.

use cranelift_entity::SecondaryMap;
use smallvec::smallvec;

use crate::machine::{Block, Code, Edge, Inst, Label, Op};

pub fn split_critical(code: &mut Code) {
    let mut incoming: SecondaryMap<Label, u32> = SecondaryMap::with_capacity(code.blocks.len());
    code.blocks.values().flat_map(|block| &block.successors).for_each(|edge| incoming[edge.to] += 1);
    for label in std::mem::take(&mut code.order) {
        code.order.push(label);
        let terminator = *code.terminator(label);
        if terminator.op == Op::Jump {
            continue;
        }
        for position in 0..code.blocks[label].successors.len() {
            let edge = code.blocks[label].successors[position];
            if incoming[edge.to] > 1 {
                let between = code.blocks.push(Block {
                    insts: code.insts.len()..code.insts.len() + 1,
                    successors: smallvec![edge],
                    frequency: edge.frequency,
                    ..code.blocks[label].towards(&code.blocks[edge.to])
                });
                code.insts.push(Inst::bare(Op::Jump).in_place_of(&terminator));
                code.blocks[label].successors[position] = Edge { to: between, ..edge };
                code.order.push(between);
            }
        }
    }
}
