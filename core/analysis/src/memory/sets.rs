//! Alias sets: the accesses of a function or a loop, split so that no two sets touch the same memory.

use std::collections::VecDeque;

use passlens_ir::{BlockId, InstId, MemoryKind, ModRef, sort_by_key};
use rustc_hash::FxHashMap;

use super::{Alias, AliasKind, Effect, Iteration, Location};
use crate::{Facts, LoopId, Loops};

/// Each member is compared with every other, so beyond this many all share one set.
const MOST_MEMBERS: usize = 250;

#[derive(Clone, Debug)]
pub struct AliasSets {
    /// In the order of their first accesses.
    pub sets: Vec<AliasSet>,
    /// Whether there were too many members to compare.
    pub saturated: bool,
    pub iteration: Iteration,
}

#[derive(Clone, Debug)]
pub struct AliasSet {
    /// Whether all members start at one address.
    pub must: bool,
    pub access: ModRef,
    pub members: Vec<Member>,
}

/// A location with the instructions that access it, or one instruction that has no single location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub location: Option<Location>,
    pub insts: Vec<InstId>,
    pub access: ModRef,
}

/// What joins two members, or keeps them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Alias(Alias),
    /// What `inst` does to the memory of the other member.
    Effect {
        inst: InstId,
        effect: Effect,
    },
}

impl Relation {
    pub fn joins(self) -> bool {
        match self {
            Relation::Alias(alias) => !alias.is_no(),
            Relation::Effect { effect, .. } => !effect.access.is_empty(),
        }
    }
}

impl Facts<'_> {
    /// The alias sets of one loop, or of the whole function.
    pub fn alias_sets(self, within: Option<LoopId>) -> AliasSets {
        let loops = self.get::<Loops>();
        let (members, iteration) = match within {
            Some(id) => (self.members(loops.blocks(id).iter().copied()), Iteration::Across(loops.header(id))),
            None => (self.members(self.func.blocks()), Iteration::Any),
        };
        let mut sets = AliasSets { sets: Vec::new(), saturated: members.len() > MOST_MEMBERS, iteration };
        let mut unplaced: VecDeque<Member> = members.into();
        while let Some(first) = unplaced.pop_front() {
            let set = sets.grow(self, first, &mut unplaced);
            sets.sets.push(set);
        }
        sets
    }

    fn members(self, blocks: impl Iterator<Item = BlockId>) -> Vec<Member> {
        let (mut members, mut by_location) = (Vec::new(), FxHashMap::default());
        let mut add = |inst, location: Option<Location>, access| {
            let index =
                location.map_or(members.len(), |key| *by_location.entry(key).or_insert(members.len()));
            if index == members.len() {
                members.push(Member { location, insts: Vec::new(), access });
            }
            members[index].access |= access;
            if members[index].insts.last() != Some(&inst) {
                members[index].insts.push(inst);
            }
        };
        let insts = blocks.flat_map(|block| self.func.insts(block));
        for inst in insts.filter(|&inst| self.access_kind(inst).is_some()) {
            match (self.call_site(inst), self.location(inst)) {
                (Some(site), _) => match self.real_effects(site) {
                    _ if self.synchronizes(site) => add(inst, None, ModRef::all()),
                    effects if effects.without(MemoryKind::Argument).overall().is_empty() => {
                        self.argument_accesses(site).for_each(|(at, access)| add(inst, Some(at), access));
                    }
                    effects => add(inst, None, effects.overall()),
                },
                (_, Some(at)) if !self.may_synchronize(inst) => add(inst, Some(at), self.own_access(inst)),
                _ => add(inst, None, ModRef::all()),
            }
        }
        members
    }
}

impl AliasSets {
    /// The set of `first`: all that it is joined to, directly or through others.
    fn grow(&self, facts: Facts, first: Member, unplaced: &mut VecDeque<Member>) -> AliasSet {
        let mut must = first.location.is_some() && !self.saturated;
        let mut members = vec![first];
        if self.saturated {
            members.extend(unplaced.drain(..));
        }
        let mut compared = 0;
        while compared < members.len() {
            for candidate in std::mem::take(unplaced) {
                let relation = self.relation(facts, &members[compared], &candidate);
                if relation.joins() {
                    must &= matches!(relation, Relation::Alias(Alias { kind: AliasKind::Must, .. }));
                    members.push(candidate);
                } else {
                    unplaced.push_back(candidate);
                }
            }
            compared += 1;
        }
        sort_by_key(&mut members, |member| member.insts[0]);
        AliasSet { must, access: members.iter().map(|member| member.access).collect(), members }
    }

    pub fn relation(&self, facts: Facts, a: &Member, b: &Member) -> Relation {
        let (inst, effect) = match (a.location, b.location) {
            (Some(a), Some(b)) => return Relation::Alias(facts.alias(a, b, self.iteration)),
            (None, Some(location)) => (a.insts[0], facts.mod_ref(a.insts[0], location, self.iteration)),
            (Some(location), None) => (b.insts[0], facts.mod_ref(b.insts[0], location, self.iteration)),
            (None, None) => (a.insts[0], facts.mod_ref_inst(a.insts[0], b.insts[0], self.iteration)),
        };
        Relation::Effect { inst, effect }
    }

    /// The shortest chain of members of `set`, ends included, in which each is joined to the next.
    /// It is empty if the sets are saturated and the two are not joined directly.
    pub fn chain(&self, facts: Facts, set: &AliasSet, from: usize, to: usize) -> Vec<usize> {
        let joined = |a: usize, b: usize| self.relation(facts, &set.members[a], &set.members[b]).joins();
        if self.saturated {
            return if joined(from, to) { vec![from, to] } else { Vec::new() };
        }
        let mut toward_end = vec![None; set.members.len()];
        let mut queue = VecDeque::from([to]);
        while let Some(member) = queue.pop_front().filter(|&member| member != from) {
            for (other, next) in toward_end.iter_mut().enumerate() {
                if other != to && next.is_none() && (joined(member, other) || joined(other, member)) {
                    *next = Some(member);
                    queue.push_back(other);
                }
            }
        }
        std::iter::successors(Some(from), |&member| toward_end[member]).collect()
    }
}
