//! The two ways to solve the constraints. `p = q` makes p point to all that q does, for Andersen. For
//! Steensgaard it makes the two point to the same, which is nearly linear but blurs what was apart.

use std::collections::BTreeSet;

use super::{Constraint, Term};
use crate::dataflow::Set;

/// What each of `count` nodes may point to. It goes round the constraints until none adds anything.
pub fn andersen(count: usize, constraints: &[Constraint]) -> Vec<BTreeSet<usize>> {
    let mut sets = vec![Set::with_capacity(count); count];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &Constraint { target, source, .. } in constraints {
            let holders = |term| match term {
                Term::Address(_) => Vec::new(),
                Term::Direct(node) => vec![node],
                Term::Through(node) => sets[node].ones().collect(),
            };
            let mut flowing = Set::with_capacity(count);
            holders(source).into_iter().for_each(|node| flowing.union_with(&sets[node]));
            if let Term::Address(object) = source {
                flowing.insert(object);
            }
            for node in holders(target) {
                changed |= !flowing.is_subset(&sets[node]);
                sets[node].union_with(&flowing);
            }
        }
    }
    sets.iter().map(|set| set.ones().collect()).collect()
}

/// Classes of nodes, each of which points to at most one class.
pub struct Steensgaard {
    count: usize,
    /// Union and find. Those after `count` stand for targets that are not known yet.
    parents: Vec<usize>,
    targets: Vec<Option<usize>>,
}

impl Steensgaard {
    pub fn new(count: usize, constraints: &[Constraint]) -> Self {
        let mut classes = Steensgaard { count, parents: (0..count).collect(), targets: vec![None; count] };
        for constraint in constraints {
            let [one, other] = [constraint.target, constraint.source].map(|term| classes.pointed_to_by(term));
            classes.unify(one, other);
        }
        classes
    }

    /// The first node of its class.
    pub fn class(&self, mut node: usize) -> usize {
        while self.parents[node] != node {
            node = self.parents[node];
        }
        node
    }

    pub fn members(&self, class: usize) -> impl Iterator<Item = usize> {
        (0..self.count).filter(move |&node| self.class(node) == class)
    }

    pub fn points_to(&self, node: usize) -> BTreeSet<usize> {
        self.targets[self.class(node)]
            .into_iter()
            .flat_map(|target| self.members(self.class(target)))
            .collect()
    }

    fn pointed_to_by(&mut self, term: Term) -> usize {
        match term {
            Term::Address(object) => object,
            Term::Direct(node) => self.target(node),
            Term::Through(node) => {
                let middle = self.target(node);
                self.target(middle)
            }
        }
    }

    fn target(&mut self, node: usize) -> usize {
        let (class, fresh) = (self.class(node), self.parents.len());
        let target = *self.targets[class].get_or_insert(fresh);
        if target == fresh {
            self.parents.push(fresh);
            self.targets.push(None);
        }
        target
    }

    /// Merging two classes merges their targets too.
    fn unify(&mut self, one: usize, other: usize) {
        let mut pair = Some((one, other));
        while let Some((one, other)) =
            pair.map(|(a, b)| (self.class(a), self.class(b))).filter(|(a, b)| a != b)
        {
            let (kept, merged) = (one.min(other), one.max(other));
            self.parents[merged] = kept;
            pair = self.targets[kept].zip(self.targets[merged]);
            self.targets[kept] = self.targets[kept].or(self.targets[merged]);
        }
    }
}
