//! Metadata that claims that accesses do not overlap, or that memory never changes.
//!
//! An optimizer may rely on such claims, so a first run that breaks one is undefined and proves
//! nothing. The test errs toward calling it broken.

use passlens_ir::{MdId, MdKind, ModRef, Module};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{ByteSet, end};
use passlens_interp::Machine;
use passlens_interp::memory::{ObjectId, Region};
use passlens_interp::{Ending, Run};

/// How many parents of a type are looked at.
const DEEPEST_TYPE: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Typed(MdId),
    Scoped { within: Option<MdId>, apart_from: Option<MdId> },
}

type ByteClaims = SmallVec<[(Claim, ModRef); 2]>;

#[derive(Clone, Default)]
pub(super) struct Claims {
    made: FxHashMap<(ObjectId, usize), ByteClaims>,
    pub written: ByteSet,
}

fn node(module: &Module, parent: MdId, index: usize) -> Option<MdId> {
    module.metadata[parent].operands().get(index)?.as_node()
}

/// Whether `general` is the plain tag of the type that `tag` accesses, or of a parent of that type.
fn covers(module: &Module, general: MdId, tag: MdId) -> bool {
    let parent = |ty: &MdId| node(module, *ty, 0).or_else(|| node(module, *ty, 1));
    let mut types = std::iter::successors(node(module, tag, 1), parent).take(DEEPEST_TYPE);
    node(module, general, 0) == node(module, general, 1)
        && types.any(|ty| Some(ty) == node(module, general, 1))
}

fn share_a_scope(module: &Module, left: Option<MdId>, right: Option<MdId>) -> bool {
    let scopes = |list: Option<MdId>| list.map_or(&[][..], |list| module.metadata[list].operands());
    scopes(left).iter().any(|scope| scopes(right).contains(scope))
}

impl Claim {
    fn excludes(self, other: Self, module: &Module) -> bool {
        match (self, other) {
            (Self::Typed(a), Self::Typed(b)) => a != b && !covers(module, a, b) && !covers(module, b, a),
            (
                Self::Scoped { within, apart_from },
                Self::Scoped { within: other_within, apart_from: other_apart },
            ) => {
                share_a_scope(module, within, other_apart) || share_a_scope(module, other_within, apart_from)
            }
            _ => false,
        }
    }
}

impl Claims {
    pub fn note(&mut self, machine: &mut Machine, region: &Region, mode: ModRef) -> Run<()> {
        if mode.writes() {
            self.written.insert(region.object, region.range.clone());
        }
        let [tag, within, apart_from, group] =
            [MdKind::Tbaa, MdKind::AliasScope, MdKind::Noalias, MdKind::InvariantGroup]
                .map(|kind| machine.current_metadata(kind));
        let module = machine.module();
        let scoped = within.or(apart_from).map(|_| Claim::Scoped { within, apart_from });
        for claim in tag.map(Claim::Typed).into_iter().chain(scoped) {
            for offset in region.range.clone() {
                let made = self.made.entry((region.object, offset)).or_default();
                if made.contains(&(claim, mode)) {
                    continue;
                } else if made
                    .iter()
                    .any(|&(other, other_mode)| (mode | other_mode).writes() && claim.excludes(other, module))
                {
                    return end(Ending::Undefined(
                        "two accesses overlap whose metadata says that they do not".into(),
                    ));
                }
                made.push((claim, mode));
            }
        }
        let last_number = |tag| module.md_int(tag, module.metadata[tag].operands().len().max(4) - 1);
        let immutable = tag.and_then(last_number).is_some_and(|flag| flag.is_one());
        if immutable || group.is_some() {
            machine.note_uncertainty("an access has metadata that the checker does not model");
        }
        Ok(())
    }

    pub fn forget(&mut self, object: ObjectId) {
        self.made.retain(|(other, _), _| *other != object);
    }

    /// What `!invariant.load` reads must have been the same all along.
    pub fn note_invariant(&self, machine: &Machine, region: &Region) -> Run<()> {
        if region.range.clone().any(|at| self.written.contains(region.object, at)) {
            let name = &machine.memory()[region.object].name;
            return end(Ending::Undefined(format!("an invariant load reads {name}, which has been written")));
        }
        Ok(())
    }

    /// The scopes start anew, and say nothing of the accesses so far.
    pub fn open_scopes(&mut self, machine: &mut Machine, list: MdId) {
        let only_about = |other: Option<MdId>| other.is_none_or(|other| other == list);
        machine.spend(self.made.len());
        for made in self.made.values_mut() {
            made.retain(|(claim, _)| !matches!(*claim, Claim::Scoped { within, apart_from } if only_about(within) && only_about(apart_from)));
        }
    }
}
