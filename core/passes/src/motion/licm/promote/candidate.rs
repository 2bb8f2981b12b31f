//! The locations that might be promoted, and what the conditions ask about them.

use std::cell::Cell;

use passlens_analysis::{Facts, NotGuaranteed};
use passlens_ir::{Access, Align, BlockId, Function, InstId, Op, TypeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Loop;

/// The loads and stores of one loop-invariant address, with what the proofs ask about them.
pub(super) struct Candidate<'a> {
    pub facts: Facts<'a>,
    pub nest: &'a Loop,
    /// In the loop's order.
    pub accesses: &'a [InstId],
    /// Everything in the loop that touches memory or may not go on.
    pub effects: &'a [InstId],
    pub exits: &'a [BlockId],
    pub budget: &'a Cell<usize>,
}

pub(super) fn is_store(func: &Function, inst: InstId) -> bool {
    matches!(func[inst].op, Op::Store(_))
}

/// The accesses of each invariant address that is stored to, with the first store among them.
pub(super) fn group_by_address(facts: Facts, nest: &Loop, effects: &[InstId]) -> Vec<(InstId, Vec<InstId>)> {
    let func = facts.func();
    let mut groups: Vec<Vec<InstId>> = Vec::new();
    let mut numbers = FxHashMap::default();
    for &inst in effects.iter().filter(|&&inst| matches!(func[inst].op, Op::Load(_) | Op::Store(_))) {
        if let Some(pointer) = func.pointer_operand(inst).filter(|&pointer| nest.is_invariant(func, pointer))
        {
            let number = *numbers.entry(facts.constant_offset(pointer)).or_insert(groups.len());
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups[number].push(inst);
        }
    }
    groups
        .into_iter()
        .filter_map(|group| Some((*group.iter().find(|&&inst| is_store(func, inst))?, group)))
        .collect()
}

impl Candidate<'_> {
    /// What can be reached from the header, in any number of iterations, without passing a store.
    pub(super) fn before_any_store(&self) -> Unstored {
        let func = self.facts.func();
        let mut found = Unstored { reaches_load: false, reaches_exit: false };
        let mut first_access = FxHashMap::default();
        for &inst in self.accesses.iter().rev() {
            first_access.insert(func.block_of(inst), inst);
        }
        let storing: FxHashSet<BlockId> = self.stores().map(|store| func.block_of(store)).collect();
        let (mut seen, mut work) = (FxHashSet::default(), vec![self.nest.header]);
        while let Some(block) = work.pop() {
            if !self.nest.contains(block) {
                found.reaches_exit = true;
            } else if seen.insert(block) {
                found.reaches_load |= first_access.get(&block).is_some_and(|&first| !is_store(func, first));
                work.extend(func.successors(block).iter().filter(|_| !storing.contains(&block)));
            }
        }
        found
    }

    pub(super) fn has_loads(&self) -> bool {
        self.stores().count() < self.accesses.len()
    }

    /// The branch around the first store says more than the exit at which a path without it ends.
    pub(super) fn why_store_may_not_run(&self) -> Option<NotGuaranteed> {
        self.nest.must_execute(self.facts).reaches(self.facts, self.stores().next()?).err()
    }

    pub(super) fn stores(&self) -> impl Iterator<Item = InstId> {
        self.accesses.iter().copied().filter(|&inst| is_store(self.facts.func(), inst))
    }

    pub(super) fn pointer_of(&self, access: InstId) -> Value {
        self.facts.func().pointer_operand(access).expect("a load or a store")
    }

    pub(super) fn pointer(&self) -> Value {
        self.pointer_of(self.accesses[0])
    }

    pub(super) fn access_of(&self, access: InstId) -> Access {
        self.facts.func()[access].op.access().expect("a load or a store")
    }

    pub(super) fn type_of(&self, access: InstId) -> TypeId {
        let func = self.facts.func();
        if is_store(func, access) { self.facts.type_of(func.operands(access)[0]) } else { func[access].ty }
    }

    /// An access that may not run vouches for nothing, so only the least alignment is safe to claim.
    pub(super) fn least_align(&self) -> Align {
        self.accesses.iter().map(|&inst| self.access_of(inst).align).min().unwrap_or(Align::ONE)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Unstored {
    pub reaches_load: bool,
    pub reaches_exit: bool,
}
