//! Memory as separate objects of bytes, which only pointers with the right provenance can reach.
//!
//! Addresses are never reused, and objects touch only if an input says so. An address is as little aligned as was
//! asked for, so that a program which assumes more is caught.

mod byte;

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut, Range};
use std::rc::Rc;

use cranelift_entity::{EntityRef, PrimaryMap};
use passlens_ir::{GlobalId, TypeId, id};

pub use self::byte::Byte;
use crate::ending::{Budget, Ending, Run, end, undefined, unsupported};
use crate::value::{Pointer, Val};

id!(ObjectId, "object");

/// How many objects must have died since before a dead one's slot is taken again.
const QUARANTINE: usize = 1 << 16;
/// What an object costs in the budget besides its bytes.
const OVERHEAD: u64 = 16;

/// An object, or a tag that leads to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Provenance(u32);

impl Provenance {
    pub const NONE: Self = Self(u32::MAX);
    const FIRST_TAG: u32 = 1 << 30;

    fn tag_index(self) -> Option<usize> {
        (Self::FIRST_TAG..u32::MAX).contains(&self.0).then(|| (self.0 - Self::FIRST_TAG) as usize)
    }
}

/// Marks the pointers that are based on one parameter of one call.
#[derive(Clone)]
struct Tag {
    object: ObjectId,
    parent: Provenance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Global,
    Function(GlobalId),
    /// Memory that the caller provides.
    Buffer,
    Stack,
    Heap,
    /// What the C library keeps for itself, such as the tables of `ctype.h`.
    Library,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Live,
    /// A stack object outside its lifetime. Its bytes are poison.
    Dormant,
    /// Gone since the next address was `at`.
    Dead {
        at: u64,
    },
    /// A global that is only declared, so that nothing is known of its contents.
    Elsewhere,
}

#[derive(Clone)]
pub struct Object {
    pub name: Rc<str>,
    pub kind: Kind,
    pub life: Life,
    pub base: u64,
    pub size: u64,
    /// Shared with the snapshots that were taken since the last write.
    pub bytes: Rc<[Byte]>,
    pub read_only: bool,
    /// The scalar type in which its contents are shown.
    pub element: TypeId,
    /// The offsets that `!invariant.load` or `invariant.start` says do not change.
    pub invariant: Vec<Range<usize>>,
}

impl Object {
    /// Whether the run made it. All other objects have the same id and address in every run.
    pub fn is_local(&self) -> bool {
        matches!(self.kind, Kind::Stack | Kind::Heap | Kind::Library)
    }

    pub fn is_dead(&self) -> bool {
        matches!(self.life, Life::Dead { .. })
    }

    /// Whether the address is in the object or just past its end.
    pub fn spans(&self, address: u64) -> bool {
        address.wrapping_sub(self.base) <= self.size
    }

    /// Writes as much of `bytes` as fits, with no check.
    pub(crate) fn overwrite(&mut self, offset: usize, bytes: &[Byte]) {
        for (old, new) in Rc::make_mut(&mut self.bytes).iter_mut().skip(offset).zip(bytes) {
            *old = *new;
        }
    }

    pub(crate) fn fill(&mut self, byte: Byte) {
        Rc::make_mut(&mut self.bytes).fill(byte);
    }
}

/// Some bytes of an object, and the pointer by which they were reached.
#[derive(Clone)]
pub struct Region {
    pub pointer: Pointer,
    pub object: ObjectId,
    pub range: Range<usize>,
}

#[derive(Clone)]
pub struct Memory {
    objects: PrimaryMap<ObjectId, Object>,
    tags: Vec<Tag>,
    /// By base address, the objects that a pointer made from an integer may reach.
    exposed: BTreeMap<u64, Provenance>,
    dead: VecDeque<ObjectId>,
    next_address: u64,
    last_address: u64,
    used: u64,
    budget: u64,
}

impl Index<ObjectId> for Memory {
    type Output = Object;

    fn index(&self, object: ObjectId) -> &Object {
        &self.objects[object]
    }
}

impl IndexMut<ObjectId> for Memory {
    fn index_mut(&mut self, object: ObjectId) -> &mut Object {
        &mut self.objects[object]
    }
}

impl Memory {
    pub(crate) fn new(pointer_bits: u32, budget: u64) -> Self {
        let last_address = u64::MAX >> (64 - pointer_bits.min(64));
        Self {
            objects: PrimaryMap::new(),
            tags: Vec::new(),
            exposed: BTreeMap::new(),
            dead: VecDeque::new(),
            next_address: (last_address / 16).clamp(1, 0x10000),
            last_address,
            used: 0,
            budget,
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.objects.iter()
    }

    /// Every object that is made from now on lies above it.
    pub fn next_address(&self) -> u64 {
        self.next_address
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    pub(crate) fn afford(&self, bytes: u64) -> Run<()> {
        if bytes > self.budget - self.used { end(Ending::Spent(Budget::Memory(self.budget))) } else { Ok(()) }
    }

    pub(crate) fn charge(&mut self, bytes: u64) -> Run<()> {
        self.afford(bytes).map(|()| self.used += bytes)
    }

    pub(crate) fn release(&mut self, bytes: u64) {
        self.used -= bytes;
    }

    pub(crate) fn allocate(
        &mut self,
        name: Rc<str>,
        kind: Kind,
        size: u64,
        align: u64,
        fill: Byte,
    ) -> Run<ObjectId> {
        self.charge(size.saturating_add(OVERHEAD))?;
        let base = self.next_address.next_multiple_of(align) | align;
        self.next_address = base + size + 8;
        if self.next_address > self.last_address {
            return unsupported!("more memory than pointers of this width can address");
        }
        let bytes = std::iter::repeat_n(fill, size as usize).collect();
        let object = Object {
            name,
            kind,
            life: Life::Live,
            base,
            size,
            bytes,
            read_only: false,
            element: TypeId::I8,
            invariant: Vec::new(),
        };
        Ok(match (self.dead.len() > QUARANTINE).then(|| self.dead.pop_front()).flatten() {
            Some(slot) => {
                self.objects[slot] = object;
                slot
            }
            None => self.objects.push(object),
        })
    }

    /// Cuts off what a new object has beyond `size` bytes.
    pub(crate) fn shorten(&mut self, id: ObjectId, size: u64) {
        let object = &mut self.objects[id];
        if size < object.size {
            self.used -= object.size - size;
            (object.size, object.bytes) = (size, object.bytes[..size as usize].into());
        }
    }

    pub(crate) fn destroy(&mut self, id: ObjectId) {
        let object = &mut self.objects[id];
        object.life = Life::Dead { at: self.next_address };
        object.bytes = Rc::default();
        self.used -= object.size + OVERHEAD;
        self.exposed.remove(&object.base);
        self.dead.push_back(id);
    }

    /// The object that a byte of a pointer leads to.
    pub fn target_of(&self, byte: &Byte) -> Option<ObjectId> {
        (byte.provenance != Provenance::NONE).then(|| self.object_of(byte.provenance))
    }

    pub fn pointer_to(&self, object: ObjectId) -> Pointer {
        Pointer { address: self[object].base, provenance: Provenance(object.as_u32()) }
    }

    #[inline]
    pub fn object_of(&self, provenance: Provenance) -> ObjectId {
        provenance.tag_index().map_or(ObjectId::new(provenance.0 as usize), |tag| self.tags[tag].object)
    }

    /// A provenance of its own for the pointers based on `parent`, while there is room for one.
    pub(crate) fn tag(&mut self, parent: Provenance) -> Option<Provenance> {
        let index = u32::try_from(self.tags.len()).ok().filter(|&index| index < 1 << 21)?;
        self.tags.push(Tag { object: self.object_of(parent), parent });
        Some(Provenance(Provenance::FIRST_TAG + index))
    }

    /// The provenance itself, then those that it is based on.
    pub fn ancestry(&self, provenance: Provenance) -> impl Iterator<Item = Provenance> {
        std::iter::successors(Some(provenance), |child| Some(self.tags[child.tag_index()?].parent))
    }

    pub(crate) fn expose(&mut self, provenance: Provenance) {
        let object = &self.objects[self.object_of(provenance)];
        if !object.is_dead() {
            self.exposed.insert(object.base, provenance);
        }
    }

    /// The pointer that a value is, or that its address leads to.
    pub fn resolve(&self, value: &Val) -> Option<Pointer> {
        match *value {
            Val::Ptr(pointer) => Some(pointer),
            Val::Word(address) => {
                let (_, &provenance) = self.exposed.range(..=address).next_back()?;
                self[self.object_of(provenance)].spans(address).then_some(Pointer { address, provenance })
            }
            _ => None,
        }
    }

    /// The `size` bytes at `pointer`, if they exist. `action` names the access in the cause.
    pub(crate) fn locate(&self, pointer: Pointer, size: u64, action: &str) -> Run<Region> {
        let id = self.object_of(pointer.provenance);
        let Object { name, kind, life, base, size: length, .. } = &self[id];
        let offset = pointer.address.wrapping_sub(*base);
        match life {
            Life::Dead { .. } if *kind == Kind::Stack => {
                undefined!("{action} {name} after its function has returned")
            }
            Life::Dead { .. } => undefined!("use after free: {action} {name}, which has been freed"),
            Life::Elsewhere => unsupported!("{name}, which is declared but not defined"),
            _ if offset.checked_add(size).is_some_and(|end| end <= *length) => {
                Ok(Region { pointer, object: id, range: offset as usize..(offset + size) as usize })
            }
            // The slot may belong to another object by now.
            _ if self.dead.len() >= QUARANTINE && pointer.address < *base => {
                undefined!("{action} memory that is out of bounds or has been freed")
            }
            _ => undefined!(
                "out of bounds: {action} {} at offset {} of {name}, which has {}",
                count_bytes(size),
                offset as i64,
                count_bytes(*length)
            ),
        }
    }

    pub fn bytes(&self, region: &Region) -> &[Byte] {
        &self[region.object].bytes[region.range.clone()]
    }

    pub(crate) fn bytes_mut(&mut self, region: &Region) -> &mut [Byte] {
        &mut Rc::make_mut(&mut self.objects[region.object].bytes)[region.range.clone()]
    }

    /// As a person would write it: `&a+4`, or `@g`.
    pub fn show(&self, pointer: Pointer) -> String {
        let object = &self[self.object_of(pointer.provenance)];
        let sign = if object.name.starts_with('@') { "" } else { "&" };
        match pointer.address.wrapping_sub(object.base) as i64 {
            0 => format!("{sign}{}", object.name),
            offset => format!("{sign}{}{offset:+}", object.name),
        }
    }
}

pub(crate) fn count_bytes(count: u64) -> String {
    if count == 1 { "1 byte".into() } else { format!("{count} bytes") }
}
