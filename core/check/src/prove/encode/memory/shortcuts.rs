//! What the layers of memory show plainly, without a look at single bytes.
//!
//! A variable in memory then has the very terms that it has as a phi, and the solver has nothing left to do.

use passlens_ir::TypeId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, Encoder, Lanes, Layer, Memory, Place, Reach, Region, Scalar, Term, World, same_object};

const DEEPEST_MERGE: u32 = 100;

/// A value as a store wrote it.
#[derive(Clone)]
pub(crate) struct Stored {
    pub ty: TypeId,
    pub lanes: Lanes,
    pub tag: Term,
}

/// Whether two ranges of bytes plainly have none in common.
fn are_apart((one, size): (Place, Term), (other, other_size): (Place, Term)) -> bool {
    one.is_within(other, other_size) == Term::FALSE && other.is_within(one, size) == Term::FALSE
}

impl Region {
    fn misses(self, place: Place, size: Term) -> bool {
        match self.reach {
            Reach::Bytes(start, length) => are_apart((place, size), (start, Term::int(size.width(), length))),
            _ => self.has(place) == Term::FALSE,
        }
    }

    fn includes(self, other: Self) -> bool {
        let object = match other.reach {
            Reach::Foreign => None,
            Reach::Object(object) | Reach::Bytes(Place { object, .. }, _) => Some(object),
        };
        let has_object = |object| self.has(Place { object, offset: Term::FALSE }) == Term::TRUE;
        self.when == Term::TRUE
            && self.tag.is_none_or(|tag| other.tag == Some(tag))
            && (self.reach == other.reach
                || !matches!(self.reach, Reach::Bytes(..)) && object.is_some_and(has_object))
    }
}

impl Change {
    /// Regions that have all that it writes.
    fn regions(&self) -> Vec<Region> {
        let whole = |object| vec![Region::new(Term::TRUE, Reach::Object(object))];
        match *self {
            Self::Store(to, ref bytes, Stored { tag, .. }) => {
                vec![Region { when: Term::TRUE, reach: Reach::Bytes(to, bytes.len() as u64), tag: Some(tag) }]
            }
            Self::Reset(object, _) => whole(object),
            Self::Fill { to, .. } | Self::Copy { to, .. } => whole(to.object),
            Self::Unknown(ref unknown) => unknown.regions.clone(),
        }
    }
}

impl World {
    /// Whether all that has been written between two times plainly lies in the regions.
    pub fn stays_within(&self, [before, now]: [Memory; 2], regions: &[Region]) -> bool {
        let (mut pending, mut seen) = (vec![now], FxHashSet::from_iter([before]));
        while let Some(memory) = pending.pop() {
            match &self.layers[memory.0] {
                _ if !seen.insert(memory) => {}
                Layer::Initial => return false,
                &Layer::Either(_, then, otherwise) => pending.extend([then, otherwise]),
                Layer::Over(older, change) => {
                    if !change
                        .regions()
                        .into_iter()
                        .all(|written| regions.iter().any(|it| it.includes(written)))
                    {
                        return false;
                    }
                    pending.push(*older);
                }
            }
        }
        true
    }
}

impl Encoder<'_, '_> {
    /// The value at the place, if on every path one store of its type wrote it, or none did.
    pub(in crate::prove::encode) fn forwarded(
        &mut self,
        place: Place,
        ty: TypeId,
        size: u64,
    ) -> Option<Stored> {
        self.stored(self.state.memory, (place, ty, size), &mut FxHashMap::default(), DEEPEST_MERGE)
    }

    fn stored(
        &mut self,
        start: Memory,
        wanted @ (place, ty, size): (Place, TypeId, u64),
        known: &mut FxHashMap<Memory, Stored>,
        depth: u32,
    ) -> Option<Stored> {
        let mut memory = start;
        let found = loop {
            self.world.steps += 1;
            let (older, change) = match self.world.layers[memory.0].clone() {
                _ if let Some(known) = known.get(&memory) => break known.clone(),
                Layer::Initial => return None,
                Layer::Either(condition, then, otherwise) => {
                    let then = self.stored(then, wanted, known, depth.checked_sub(1)?)?;
                    let otherwise = self.stored(otherwise, wanted, known, depth - 1)?;
                    let lanes = then
                        .lanes
                        .iter()
                        .zip(&otherwise.lanes)
                        .map(|(&a, &b)| Scalar::select(condition, a, b));
                    break Stored {
                        ty,
                        lanes: lanes.collect(),
                        tag: condition.select(then.tag, otherwise.tag),
                    };
                }
                Layer::Over(older, change) => (older, change),
            };
            match &*change {
                Change::Store(to, _, stored) if (*to, stored.ty) == (place, ty) => break stored.clone(),
                Change::Reset(object, byte) if same_object(*object, place.object) == Term::TRUE => {
                    break Stored {
                        ty,
                        lanes: self.value_of(&vec![*byte; size as usize], ty).ok()?,
                        tag: byte.tag,
                    };
                }
                _ if change.regions().iter().all(|region| region.misses(place, self.bytes(size))) => {
                    memory = older
                }
                _ => return None,
            }
        };
        known.extend([(start, found.clone()), (memory, found.clone())]);
        Some(found)
    }
}
