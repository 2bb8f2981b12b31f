//! The contents of memory at some time, as the changes that led to them.

use std::rc::Rc;

use super::bytes::{ORIGIN_BITS, TAG_BITS};
use super::shortcuts::Stored;
use super::{Byte, Encoder, OBJECT_BITS, Objects, PROVENANCE_BITS, Place, Pointer, Term, World, same_object};

/// A [`Layer`] of the world.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Memory(pub(super) usize);

#[derive(Clone)]
pub(crate) enum Layer {
    Initial,
    Either(Term, Memory, Memory),
    Over(Memory, Rc<Change>),
}

pub(crate) enum Change {
    Store(Place, Vec<Byte>, Stored),
    /// Every byte of an object.
    Reset(Term, Byte),
    Fill {
        to: Place,
        size: Term,
        byte: Byte,
    },
    Copy {
        to: Place,
        size: Term,
        from: Place,
        memory: Memory,
    },
    Unknown(Unknown),
}

/// What a callee or the earlier iterations of a loop may have written.
#[derive(Clone)]
pub(crate) struct Unknown {
    pub regions: Vec<Region>,
    /// Equal tokens give equal contents.
    pub token: Term,
    /// The own objects that it may point to, each with the condition for that.
    pub escaped: Vec<(Term, Term)>,
    /// Slots may point to any own object.
    pub slots: Vec<Term>,
    /// Only the function's own stores give memory a type.
    pub is_typed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Foreign,
    Object(Term),
    Bytes(Place, u64),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Region {
    pub when: Term,
    pub reach: Reach,
    /// If given, only the bytes that were last stored with this `!tbaa` tag belong to it.
    pub tag: Option<Term>,
}

impl Place {
    /// Whether it is one of the `size` bytes from `start`.
    pub fn is_within(self, start: Place, size: Term) -> Term {
        match same_object(self.object, start.object) {
            Term::FALSE => Term::FALSE,
            is_same => is_same & (self.offset - start.offset).ult(size),
        }
    }
}

impl Region {
    pub fn new(when: Term, reach: Reach) -> Self {
        Self { when, reach, tag: None }
    }

    pub fn has(self, place: Place) -> Term {
        self.when
            & match self.reach {
                Reach::Foreign => Objects::is_foreign(place.object),
                Reach::Object(object) => same_object(place.object, object),
                Reach::Bytes(start, size) => place.is_within(start, Term::int(start.offset.width(), size)),
            }
    }

    /// Whether it names that very object, or bytes of it.
    pub fn touches(self, object: Term) -> bool {
        matches!(self.reach, Reach::Object(it) | Reach::Bytes(Place { object: it, .. }, _) if it == object)
    }

    /// Whether any has the place, where `byte` is.
    pub fn any_has(regions: &[Self], place: Place, byte: Byte) -> Term {
        Term::any(
            regions.iter().map(|it| it.has(place) & it.tag.map_or(Term::TRUE, |tag| byte.tag.equals(tag))),
        )
    }
}

impl Memory {
    pub const INITIAL: Self = Self(0);
}

/// The byte at an offset that is known to be below their number.
fn byte_at(bytes: &[Byte], offset: Term) -> Byte {
    if let Some(known) = offset.as_constant() {
        return known
            .to_u64()
            .and_then(|at| bytes.get(usize::try_from(at).ok()?))
            .copied()
            .unwrap_or(bytes[0]);
    }
    let mut level = bytes.to_vec();
    for bit in 0..bytes.len().next_power_of_two().ilog2().min(offset.width()) {
        level = level
            .chunks(2)
            .map(|pair| Byte::select(offset.bit(bit), pair[pair.len() - 1], pair[0]))
            .collect();
    }
    level[0]
}

impl World {
    pub fn add_layer(&mut self, layer: Layer) -> Memory {
        self.layers.push(layer);
        Memory(self.layers.len() - 1)
    }

    /// The byte that a change writes, if it writes there.
    fn written(&mut self, change: &Change, place: Place) -> Option<(Term, Byte)> {
        let nonzero = |hits: Term| (hits != Term::FALSE).then_some(hits);
        Some(match *change {
            Change::Store(to, ref bytes, _) => {
                let hits = nonzero(place.is_within(to, Term::int(to.offset.width(), bytes.len() as u64)))?;
                (hits, byte_at(bytes, place.offset - to.offset))
            }
            Change::Reset(object, byte) => (nonzero(same_object(place.object, object))?, byte),
            Change::Fill { to, size, byte } => (nonzero(place.is_within(to, size))?, byte),
            Change::Copy { to, size, from, memory } => {
                let hits = nonzero(place.is_within(to, size))?;
                let byte =
                    self.read(memory, Place { offset: from.offset + (place.offset - to.offset), ..from });
                (hits, Byte { tag: Term::zero(TAG_BITS), ..byte })
            }
            Change::Unknown(ref unknown) => {
                nonzero(Term::any(unknown.regions.iter().map(|region| region.has(place))))?;
                let in_slot = Term::any(unknown.slots.iter().map(|&slot| same_object(place.object, slot)));
                let known = unknown.escaped.iter().map(|&(id, has_escaped)| (id, has_escaped | in_slot));
                let provenance = |it: Pointer| it.basis.concat(Objects::among(it.place.object, known));
                let arguments = [unknown.token, place.object, place.offset];
                let mut byte = self.unknown_byte("written memory", &arguments, provenance);
                if unknown.is_typed {
                    byte.tag = self.unknown("the type of written memory", TAG_BITS, &arguments);
                }
                (Region::any_has(&unknown.regions, place, byte), byte)
            }
        })
    }

    fn unknown_byte(
        &mut self,
        name: &str,
        arguments: &[Term],
        provenance: impl FnOnce(Pointer) -> Term,
    ) -> Byte {
        let (data, origin) =
            (self.unknown_scalar(name, 8, arguments), self.unknown(name, ORIGIN_BITS, arguments));
        let as_pointer =
            Term::TRUE.concat(provenance(Pointer::new(origin.extract(0, PROVENANCE_BITS), Term::FALSE)));
        let origin = origin.is_negative().select(as_pointer, Term::zero(ORIGIN_BITS));
        Byte { poison: data.poison, origin, ..Byte::known(data.bits) }
    }

    /// What the caller provides, or what is there for all time. It holds no pointer that is based on an argument.
    pub fn provided(&mut self, name: &str, place: Place) -> Byte {
        let foreign = |it: Pointer| Objects::among(it.place.object, []).resize_unsigned(PROVENANCE_BITS);
        debug_assert_eq!(place.object.width(), OBJECT_BITS);
        self.unknown_byte(name, &[place.object, place.offset], foreign)
    }

    pub fn read(&mut self, memory: Memory, place: Place) -> Byte {
        match self.objects.global(place.object) {
            Some(global) if let Some(bytes @ [_, ..]) = global.contents.as_deref() => {
                return byte_at(bytes, place.offset);
            }
            Some(global) if global.extent.is_read_only == Term::TRUE => {
                return self.provided("memory", place);
            }
            _ => {}
        }
        // Layers are worked out from the bottom up, without recursion: there may be thousands.
        let mut pending = vec![memory];
        while let Some(&next) = pending.last() {
            let mut below = |world: &Self, memory: Memory| {
                let known = world.reads.get(&(memory, place)).copied();
                pending.extend(known.is_none().then_some(memory));
                known
            };
            let byte = match self.layers[next.0].clone() {
                _ if let Some(&known) = self.reads.get(&(next, place)) => Some(known),
                Layer::Initial => Some(self.provided("memory", place)),
                Layer::Either(condition, then, otherwise) => {
                    below(self, then).zip(below(self, otherwise)).map(|(a, b)| Byte::select(condition, a, b))
                }
                Layer::Over(older, change) => match self.written(&change, place) {
                    Some((Term::TRUE, byte)) => Some(byte),
                    Some((hits, byte)) => below(self, older).map(|older| Byte::select(hits, byte, older)),
                    None => below(self, older),
                },
            };
            if let Some(byte) = byte {
                self.reads.insert((next, place), byte);
                pending.pop();
            }
        }
        self.reads[&(memory, place)]
    }
}

impl Encoder<'_, '_> {
    pub(in crate::prove::encode) fn change(&mut self, change: Change) {
        self.state.memory = self.world.add_layer(Layer::Over(self.state.memory, Rc::new(change)));
        self.trace.memories.push((self.state.path, self.state.memory));
    }

    pub(in crate::prove::encode) fn read_bytes(&mut self, start: Place, count: u64) -> Vec<Byte> {
        (0..count).map(|index| self.world.read(self.state.memory, start.plus(index))).collect()
    }
}
