//! Metadata that claims that accesses do not overlap, or that memory never changes.
//!
//! An optimizer may rely on such claims, so a first run that breaks one is undefined and proves
//! nothing. The test errs toward calling it broken.

use passlens_ir::{ConstKind, MdId, MdKind, MdOperand, ModRef, Module, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{ByteSet, Outside};
use crate::ending::{Run, undefined};
use crate::memory::{ObjectId, Place};
use crate::{Machine, Reading};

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
    pub fn note(&mut self, machine: &mut Machine, place: &Place, mode: ModRef) -> Run<()> {
        if machine.reading() == Reading::Concrete {
            return Ok(());
        } else if mode.writes() {
            self.written.insert(place.object, place.range.clone());
        }
        let [tag, within, apart_from, group] =
            [MdKind::Tbaa, MdKind::AliasScope, MdKind::Noalias, MdKind::InvariantGroup]
                .map(|kind| machine.current_metadata(kind));
        let module = machine.module();
        let scoped = within.or(apart_from).map(|_| Claim::Scoped { within, apart_from });
        for claim in tag.map(Claim::Typed).into_iter().chain(scoped) {
            for offset in place.range.clone() {
                let made = self.made.entry((place.object, offset)).or_default();
                if made.contains(&(claim, mode)) {
                    continue;
                } else if made
                    .iter()
                    .any(|&(other, other_mode)| (mode | other_mode).writes() && claim.excludes(other, module))
                {
                    return undefined!("two accesses overlap whose metadata says that they do not");
                }
                made.push((claim, mode));
            }
        }
        let last_number = |tag| module.md_int(tag, module.metadata[tag].operands().len().max(4) - 1);
        let immutable = tag.and_then(last_number).is_some_and(|flag| flag.is_one());
        if immutable || group.is_some() {
            machine.doubt("an access has metadata that the checker does not model");
        }
        Ok(())
    }

    pub fn forget(&mut self, object: ObjectId) {
        self.made.retain(|(other, _), _| *other != object);
    }
}

impl Machine {
    /// What `!invariant.load` reads must have been the same all along.
    pub(crate) fn note_invariant(&self, place: &Place) -> Run<()> {
        match self.outside.as_deref() {
            Some(Outside::Recording(recorder))
                if place.range.clone().any(|at| recorder.claims.written.contains(place.object, at)) =>
            {
                undefined!(
                    "an invariant load reads {}, which has been written",
                    self.memory[place.object].name
                )
            }
            _ => Ok(()),
        }
    }

    /// `noalias.scope.decl`: the scope starts anew, and says nothing of the accesses so far.
    pub(crate) fn open_scope(&mut self, scopes: Value) {
        let module = &self.program.module;
        let Some(ConstKind::Metadata(MdOperand::Node(list))) = module.constants.kind_of(scopes) else {
            return;
        };
        let Some(Outside::Recording(recorder)) = self.outside.as_deref_mut() else { return };
        let only_about = |other: Option<MdId>| other.is_none_or(|other| other == *list);
        self.steps += recorder.claims.made.len() as u64 / 16;
        for made in recorder.claims.made.values_mut() {
            made.retain(|(claim, _)| !matches!(*claim, Claim::Scoped { within, apart_from } if only_about(within) && only_about(apart_from)));
        }
    }
}
