//! The instructions that wait to be visited. The earliest in reverse postorder goes first, so a phi mostly waits
//! until all its inputs are there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use passlens_analysis::Facts;
use passlens_ir::{InstId, dense_map};

pub(super) struct Worklist {
    order: Vec<InstId>,
    position: SecondaryMap<InstId, u32>,
    is_waiting: Vec<bool>,
    /// One sweep finds what waits from here on. What it has left behind is in the heap.
    sweep: u32,
    behind: BinaryHeap<Reverse<u32>>,
}

impl Worklist {
    pub fn new(facts: Facts) -> Self {
        let func = facts.func();
        let (mut order, mut position) = (Vec::new(), dense_map(func.inst_capacity()));
        for inst in facts.reverse_postorder().iter().flat_map(|&block| func.insts(block)) {
            position[inst] = order.len() as u32;
            order.push(inst);
        }
        Self { is_waiting: vec![false; order.len()], order, position, sweep: 0, behind: BinaryHeap::new() }
    }

    pub fn extend(&mut self, insts: impl Iterator<Item = InstId>) {
        for position in insts.map(|inst| self.position[inst]) {
            if !std::mem::replace(&mut self.is_waiting[position as usize], true) && position < self.sweep {
                self.behind.push(Reverse(position));
            }
        }
    }

    pub fn pop(&mut self) -> Option<InstId> {
        let position = self.behind.pop().map(|Reverse(position)| position).or_else(|| {
            let mut ahead = self.sweep..self.order.len() as u32;
            let found = ahead.find(|&position| self.is_waiting[position as usize]);
            self.sweep = ahead.start;
            found
        })?;
        self.is_waiting[position as usize] = false;
        Some(self.order[position as usize])
    }
}
