//! Reduces crossings by sifting: each part in turn is tried in every place among its siblings.

use super::nest::Nest;
use crate::graphs::Frame;
use crate::graphs::frame::Link;

/// In comparisons. When it is spent, the order found so far stands.
const BUDGET: usize = 3_000_000;

struct Sifter<'a> {
    nest: &'a mut Nest,
    /// For the gap above each rank, the columns at the two ends of each link across it.
    gaps: Vec<Vec<(usize, usize)>>,
    spent: usize,
}

pub fn untangle(nest: &mut Nest, frame: &Frame, links: &[Link]) {
    let mut gaps = vec![Vec::new(); frame.rank_heights.len() + 1];
    for link in links.iter().filter(|link| frame.slots[link.upper].rank + 1 == frame.slots[link.lower].rank) {
        gaps[frame.slots[link.lower].rank].push((nest.part_of[link.upper], nest.part_of[link.lower]));
    }
    let mut sifter = Sifter { nest, gaps, spent: 0 };
    let mut improved = true;
    while std::mem::take(&mut improved) {
        for group in (0..=sifter.nest.root).rev() {
            for part in sifter.nest.parts[group].children.clone() {
                improved |= sifter.sift(group, part);
            }
        }
    }
}

impl Sifter<'_> {
    /// Moves `part` to its best place, and says whether that is better than where it was.
    fn sift(&mut self, group: usize, part: usize) -> bool {
        if self.spent > BUDGET {
            return false;
        }
        let (first, ranks) = (self.crossings(part), self.nest.parts[part].ranks.clone());
        let mut best = (first, self.nest.parts[group].children.clone());
        let siblings: Vec<usize> = best.1.iter().copied().filter(|&it| it != part).collect();
        for place in 0..=siblings.len() {
            // Passing a sibling that shares no rank with it changes nothing.
            let passed = place.checked_sub(1).map_or(&ranks, |at| &self.nest.parts[siblings[at]].ranks);
            if best.0 == 0 || self.spent > BUDGET || passed.end <= ranks.start || ranks.end <= passed.start {
                continue;
            }
            let order = [&siblings[..place], &[part], &siblings[place..]].concat();
            self.nest.parts[group].children.clone_from(&order);
            let crossings = self.crossings(part);
            if crossings < best.0 {
                best = (crossings, order);
            }
        }
        self.nest.parts[group].children = best.1;
        best.0 < first
    }

    /// The crossings in the gaps next to the ranks of `part`.
    fn crossings(&mut self, part: usize) -> usize {
        let (at, ranks) = (self.nest.positions(), &self.nest.parts[part].ranks);
        self.spent += at.len();
        let mut count = 0;
        for links in &self.gaps[ranks.start..=ranks.end] {
            self.spent += links.len().pow(2);
            for &(upper, lower) in links {
                count +=
                    links.iter().filter(|other| at[upper] < at[other.0] && at[lower] > at[other.1]).count();
            }
        }
        count
    }
}
