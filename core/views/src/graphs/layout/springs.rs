//! Places points on a line, some held apart and some pulled together, so that the sum of pull times
//! distance is least.
//!
//! That is a linear program whose dual is a flow. An arc says `place[to] >= place[from] + length`, and
//! gives way once it carries all the force that it can. A cycle of positive length cannot be satisfied,
//! so force is sent round it until an arc gives way. With no such cycle left, longest paths are the answer.

/// In looks at an arc. When it is spent, the points are only held apart.
const BUDGET: usize = 20_000_000;
const UNBREAKABLE: u32 = u32::MAX / 2;

#[derive(Clone, Copy)]
struct Arc {
    from: usize,
    to: usize,
    length: i64,
    /// How much more force it can carry.
    strength: u32,
}

pub struct Springs {
    count: usize,
    /// In pairs: an arc, then its reverse, which gains what strength the arc loses.
    arcs: Vec<Arc>,
}

impl Springs {
    pub fn new(count: usize) -> Self {
        Springs { count, arcs: Vec::new() }
    }

    fn add(&mut self, from: usize, to: usize, length: i64, strengths: [u32; 2]) {
        self.arcs.push(Arc { from, to, length, strength: strengths[0] });
        self.arcs.push(Arc { from: to, to: from, length: -length, strength: strengths[1] });
    }

    /// These must form no cycle.
    pub fn hold_apart(&mut self, left: usize, right: usize, distance: f32) {
        self.add(left, right, distance.ceil() as i64, [UNBREAKABLE, 0]);
    }

    pub fn pull(&mut self, one: usize, other: usize, force: u32) {
        if one != other {
            self.add(one, other, 0, [force; 2]);
        }
    }

    /// Halfway between the leftmost and the rightmost best answer, so that a parent stands amid its children.
    pub fn settle(mut self) -> Vec<f32> {
        let unbreakable = self.arcs.iter().copied().filter(|arc| arc.strength == UNBREAKABLE).collect();
        if !self.balance() {
            self.arcs = unbreakable;
        }
        let from_left = self.longest_paths();
        self.arcs.iter_mut().for_each(|arc| (arc.from, arc.to) = (arc.to, arc.from));
        let (from_right, width) = (self.longest_paths(), from_left.iter().copied().max().unwrap_or(0));
        from_left.iter().zip(from_right).map(|(left, right)| ((left + width - right) / 2) as f32).collect()
    }

    /// One round of Bellman and Ford. It returns the last point that moved, and notes which arc moved each.
    fn relax(&self, places: &mut [i64], causes: &mut [Option<usize>]) -> Option<usize> {
        let mut moved = None;
        for (index, arc) in self.arcs.iter().enumerate() {
            if arc.strength > 0 && places[arc.to] < places[arc.from] + arc.length {
                (places[arc.to], causes[arc.to]) = (places[arc.from] + arc.length, Some(index));
                moved = Some(arc.to);
            }
        }
        moved
    }

    fn longest_paths(&self) -> Vec<i64> {
        let (mut places, mut causes) = (vec![0; self.count], vec![None; self.count]);
        while self.relax(&mut places, &mut causes).is_some() {}
        places
    }

    /// Whether every positive cycle was broken within the budget.
    fn balance(&mut self) -> bool {
        let (mut places, mut causes) = (vec![0; self.count], vec![None; self.count]);
        for _ in 0..BUDGET / self.arcs.len().max(1) {
            let Some(moved) = self.relax(&mut places, &mut causes) else { return true };
            let cycle = self.cycle_behind(moved, &causes);
            let Some(force) = cycle.iter().map(|&arc| self.arcs[arc].strength).min() else { continue };
            for arc in cycle {
                self.arcs[arc].strength -= force;
                self.arcs[arc ^ 1].strength += force;
                causes[self.arcs[arc].to] = None;
            }
        }
        false
    }

    /// The cycle, if any, into which the chain of causes of `point` leads.
    fn cycle_behind(&self, point: usize, causes: &[Option<usize>]) -> Vec<usize> {
        let mut chain = std::iter::successors(causes[point], |&arc| causes[self.arcs[arc].from]);
        let Some(first) = chain.nth(self.count) else { return Vec::new() };
        [first].into_iter().chain(chain.take_while(|&arc| arc != first)).collect()
    }
}
