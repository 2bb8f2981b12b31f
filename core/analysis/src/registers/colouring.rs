//! Colours an interference graph with k registers, one move at a time: George and Appel's iterated
//! coalescing, with Briggs's test and his optimism about spills.

use std::collections::BTreeSet;

use super::Interference;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    InGraph,
    OnStack,
    /// It shares the fate of this node.
    MergedInto(usize),
    Register(usize),
    Spilled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// It has fewer than k neighbours, so a register will be left for it.
    Simplify {
        node: usize,
        degree: usize,
    },
    /// Together they have fewer than k `crowded` neighbours, which are those of degree k or more.
    Coalesce {
        kept: usize,
        merged: usize,
        crowded: usize,
    },
    /// Its copies are given up, so that it can be simplified.
    Freeze {
        node: usize,
    },
    /// Every node has k neighbours or more. This is the cheapest to spill, for its degree.
    MaySpill {
        node: usize,
        degree: usize,
        cost: u64,
    },
    Select {
        node: usize,
        register: usize,
    },
    Spill {
        node: usize,
    },
}

pub struct Colouring {
    registers: usize,
    pub standings: Vec<Standing>,
    pub stack: Vec<usize>,
    /// With those of the nodes that have been merged in.
    conflicts: Vec<BTreeSet<usize>>,
    costs: Vec<u64>,
    /// The copies that may yet be coalesced.
    pub copies: Vec<(usize, usize)>,
}

impl Colouring {
    pub fn new(graph: &Interference, registers: usize, coalesces: bool) -> Self {
        let mut colouring = Colouring {
            registers,
            standings: vec![Standing::InGraph; graph.names.len()],
            stack: Vec::new(),
            conflicts: graph.conflicts.clone(),
            costs: graph.costs.clone(),
            copies: if coalesces { graph.copies.clone() } else { Vec::new() },
        };
        colouring.drop_hopeless_copies();
        colouring
    }

    /// The node that stands for `node`.
    pub fn leader(&self, mut node: usize) -> usize {
        while let Standing::MergedInto(kept) = self.standings[node] {
            node = kept;
        }
        node
    }

    /// Those that are not on the stack.
    pub fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        self.conflicts[node].iter().copied().filter(|&other| self.standings[other] != Standing::OnStack)
    }

    /// `None` once every node has a register or is spilled.
    pub fn advance(&mut self) -> Option<Move> {
        let nodes = (0..self.standings.len()).filter(|&node| self.standings[node] == Standing::InGraph);
        let degrees: Vec<(usize, usize)> = nodes.map(|node| (node, self.neighbours(node).count())).collect();
        let mut easy = degrees.iter().copied().filter(|&(_, degree)| degree < self.registers);
        let is_copied = |node| self.copies.iter().any(|&(one, other)| node == one || node == other);
        let cost_for_degree = |&(one, its): &(usize, usize), &(other, others): &(usize, usize)| {
            (self.costs[one] * others as u64).cmp(&(self.costs[other] * its as u64))
        };
        let next = if let Some((node, degree)) = easy.clone().find(|&(node, _)| !is_copied(node)) {
            Move::Simplify { node, degree }
        } else if let Some(merger) = self.copies.iter().find_map(|&(one, other)| self.safe_merger(one, other))
        {
            merger
        } else if let Some((node, _)) = easy.next() {
            Move::Freeze { node }
        } else if let Some((node, degree)) = degrees.iter().copied().min_by(cost_for_degree) {
            Move::MaySpill { node, degree, cost: self.costs[node] }
        } else {
            let node = *self.stack.last()?;
            let is_free = |&it: &usize| {
                self.neighbours(node).all(|other| self.standings[other] != Standing::Register(it))
            };
            (0..self.registers)
                .find(is_free)
                .map_or(Move::Spill { node }, |register| Move::Select { node, register })
        };
        self.make(next);
        Some(next)
    }

    fn safe_merger(&self, one: usize, other: usize) -> Option<Move> {
        let around: BTreeSet<usize> = self.neighbours(one).chain(self.neighbours(other)).collect();
        // A neighbour of both loses one edge by the merger.
        let is_shared = |node| [one, other].iter().all(|&end| self.conflicts[end].contains(&node));
        let is_crowded =
            |&node: &usize| self.neighbours(node).count() - usize::from(is_shared(node)) >= self.registers;
        let crowded = around.into_iter().filter(is_crowded).count();
        (crowded < self.registers).then_some(Move::Coalesce {
            kept: one.min(other),
            merged: one.max(other),
            crowded,
        })
    }

    fn make(&mut self, next: Move) {
        match next {
            Move::Simplify { node, .. } | Move::MaySpill { node, .. } => {
                self.standings[node] = Standing::OnStack;
                self.stack.push(node);
            }
            Move::Coalesce { kept, merged, .. } => {
                self.standings[merged] = Standing::MergedInto(kept);
                self.costs[kept] += self.costs[merged];
                for neighbour in std::mem::take(&mut self.conflicts[merged]) {
                    self.conflicts[neighbour].remove(&merged);
                    self.conflicts[neighbour].insert(kept);
                    self.conflicts[kept].insert(neighbour);
                }
                self.copies =
                    self.copies.iter().map(|&(one, other)| (self.leader(one), self.leader(other))).collect();
            }
            Move::Freeze { node } => self.copies.retain(|&(one, other)| node != one && node != other),
            Move::Select { node, register } => self.settle(node, Standing::Register(register)),
            Move::Spill { node } => self.settle(node, Standing::Spilled),
        }
        self.drop_hopeless_copies();
    }

    fn settle(&mut self, node: usize, standing: Standing) {
        self.stack.pop();
        self.standings[node] = standing;
    }

    fn drop_hopeless_copies(&mut self) {
        let is_in_graph = |node: usize| self.standings[node] == Standing::InGraph;
        self.copies.retain(|&(one, other)| {
            one != other && is_in_graph(one) && is_in_graph(other) && !self.conflicts[one].contains(&other)
        });
    }
}
