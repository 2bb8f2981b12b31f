//! Sizes, alignments and offsets, as the `target datalayout` string sets them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use cranelift_entity::EntityRef;

use crate::{Type, TypeId, Types};

/// A power of two, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Align(u8);

impl Align {
    pub const ONE: Self = Self(0);
    pub const MAX: Self = Self(32);

    pub fn new(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && bytes <= Self::MAX.bytes()).then(|| Self(bytes.trailing_zeros() as u8))
    }

    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The alignment of an address `offset` bytes from one with this alignment.
    pub fn at_offset(self, offset: u64) -> Self {
        Self(self.0.min(offset.trailing_zeros() as u8))
    }

    pub fn round_up(self, size: u64) -> Option<u64> {
        size.checked_next_multiple_of(self.bytes())
    }

    fn natural(bits: u64) -> Self {
        bits.div_ceil(8).checked_next_power_of_two().and_then(Self::new).unwrap_or(Self::MAX)
    }
}

#[derive(Clone, Copy)]
struct Aligns {
    abi: Align,
    preferred: Align,
}

impl From<Align> for Aligns {
    fn from(align: Align) -> Self {
        Self { abi: align, preferred: align }
    }
}

#[derive(Clone, Copy)]
struct PointerSpec {
    bits: u32,
    index_bits: u32,
    aligns: Aligns,
}

#[derive(Debug)]
pub struct StructLayout {
    pub size: u64,
    pub offsets: Box<[u64]>,
}

/// Sizes are `None` for types without a fixed one: unsized, scalable, or beyond 64 bits.
pub struct DataLayout {
    types: Arc<Types>,
    pub big_endian: bool,
    pub alloca_address_space: u32,
    pub program_address_space: u32,
    pub globals_address_space: u32,
    /// The widths that the target has registers for.
    pub native_widths: Vec<u32>,
    non_integral: Vec<u32>,
    ints: BTreeMap<u32, Aligns>,
    floats: BTreeMap<u32, Aligns>,
    vectors: BTreeMap<u32, Aligns>,
    /// That of address space 0 also serves the spaces that have none.
    usual_pointer: PointerSpec,
    other_pointers: BTreeMap<u32, PointerSpec>,
    aggregates: Aligns,
    /// By type.
    known: boxcar::Vec<Known>,
    growing: Mutex<()>,
}

/// What has been worked out about a type. Structs can nest as a graph, which as a tree would be huge.
#[derive(Default)]
struct Known {
    is_sized: OnceLock<bool>,
    alloc_size: OnceLock<Option<u64>>,
    strictest_field: OnceLock<Align>,
    layout: OnceLock<Option<StructLayout>>,
}

impl DataLayout {
    /// The layout of a module that states none.
    pub fn new(types: Arc<Types>) -> Self {
        let (four, eight) = (Align(2), Align(3));
        Self {
            types,
            big_endian: false,
            alloca_address_space: 0,
            program_address_space: 0,
            globals_address_space: 0,
            native_widths: Vec::new(),
            non_integral: Vec::new(),
            ints: [(8, Align::ONE.into()), (16, Align(1).into()), (32, four.into())]
                .into_iter()
                .chain([(64, Aligns { abi: four, preferred: eight })])
                .collect(),
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            usual_pointer: PointerSpec { bits: 64, index_bits: 64, aligns: eight.into() },
            other_pointers: BTreeMap::new(),
            aggregates: Aligns { abi: Align::ONE, preferred: eight },
            known: boxcar::Vec::new(),
            growing: Mutex::new(()),
        }
    }

    fn known(&self, ty: TypeId) -> &Known {
        self.known.get(ty.index()).unwrap_or_else(|| {
            let _alone = self.growing.lock();
            (self.known.count()..=ty.index()).for_each(|_| _ = self.known.push(Known::default()));
            &self.known[ty.index()]
        })
    }

    /// The error is the part of `text` that is malformed.
    pub fn parse(types: Arc<Types>, text: &str) -> Result<Self, &str> {
        let mut layout = Self::new(types);
        for part in text.split('-').filter(|_| !text.is_empty()) {
            layout.read_part(part).ok_or(part)?;
        }
        Ok(layout)
    }

    fn read_part(&mut self, part: &str) -> Option<()> {
        if part.starts_with(['m', 'F', 'S', 's']) {
            return Some(()); // Mangling, function pointers and the stack have no bearing on types.
        }
        let (kind, rest) = part.split_at(part.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(part.len()));
        let numbers: Vec<u32> = rest
            .split(':')
            .map(|number| if number.is_empty() { Some(0) } else { number.parse().ok() })
            .collect::<Option<_>>()?;
        let first = numbers[0];
        let aligns = |at: usize| {
            let align = |bits: &u32| Align::new(u64::from(*bits / 8).max(1));
            let abi = align(numbers.get(at)?)?;
            Some(Aligns { abi, preferred: numbers.get(at + 1).map_or(Some(abi), align)? })
        };
        match kind {
            "e" | "E" => self.big_endian = kind == "E",
            "A" => self.alloca_address_space = first,
            "P" => self.program_address_space = first,
            "G" => self.globals_address_space = first,
            "n" => self.native_widths = numbers,
            "ni" => self.non_integral.extend(&numbers[1..]),
            "a" => self.aggregates = aligns(1)?,
            "i" => drop(self.ints.insert(first, aligns(1)?)),
            "f" => drop(self.floats.insert(first, aligns(1)?)),
            "v" => drop(self.vectors.insert(first, aligns(1)?)),
            "p" | "pu" | "pe" | "pue" | "peu" => {
                let bits = *numbers.get(1).filter(|&&bits| (1..=1024).contains(&bits))?;
                let index_bits = Some(*numbers.get(4).unwrap_or(&bits)).filter(|i| (1..=bits).contains(i))?;
                let pointer = PointerSpec { bits, index_bits, aligns: aligns(2)? };
                match first {
                    0 => self.usual_pointer = pointer,
                    space => _ = self.other_pointers.insert(space, pointer),
                }
                self.non_integral.extend((kind != "p").then_some(first));
            }
            _ => return None,
        }
        Some(())
    }

    fn pointer(&self, address_space: u32) -> &PointerSpec {
        match address_space {
            0 => &self.usual_pointer,
            space => self.other_pointers.get(&space).unwrap_or(&self.usual_pointer),
        }
    }

    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    /// The width in which `getelementptr` computes offsets.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    /// Whether pointers here have no stable value as integers.
    pub fn is_non_integral(&self, address_space: u32) -> bool {
        self.non_integral.contains(&address_space)
    }

    /// Whether a value of this type can be in memory, even if its size is not fixed.
    pub fn is_sized(&self, ty: TypeId) -> bool {
        match &self.types[ty] {
            Type::Void | Type::Opaque(_) | Type::Function(_) | Type::Label | Type::Metadata | Type::Token => {
                false
            }
            Type::Array { element, .. } => self.is_sized(*element),
            Type::Struct(structure) => *self
                .known(ty)
                .is_sized
                .get_or_init(|| structure.fields.iter().all(|&field| self.is_sized(field))),
            _ => true,
        }
    }

    /// The size without padding: 1 for `i1`.
    pub fn size_in_bits(&self, ty: TypeId) -> Option<u64> {
        match self.types[ty] {
            Type::Int(width) => Some(width.into()),
            Type::Float(kind) => Some(kind.bits().into()),
            Type::Ptr { address_space } => Some(self.pointer_bits(address_space).into()),
            Type::Vector { element, len, scalable: false } => {
                self.size_in_bits(element)?.checked_mul(len.into())
            }
            Type::Array { element, len } => self.alloc_size(element)?.checked_mul(len)?.checked_mul(8),
            Type::Struct(_) => self.struct_layout(ty)?.size.checked_mul(8),
            _ => None,
        }
    }

    /// The bytes that a load or a store touches.
    pub fn store_size(&self, ty: TypeId) -> Option<u64> {
        Some(self.size_in_bits(ty)?.div_ceil(8))
    }

    /// The distance between the elements of an array.
    pub fn alloc_size(&self, ty: TypeId) -> Option<u64> {
        *self.known(ty).alloc_size.get_or_init(|| {
            let size = self.store_size(ty)?;
            // An array's elements are padded already, and asking at every level of a nest would be quadratic.
            let is_array = matches!(self.types[ty], Type::Array { .. });
            if is_array { Some(size) } else { self.abi_align(ty).round_up(size) }
        })
    }

    pub fn abi_align(&self, ty: TypeId) -> Align {
        self.aligns(ty).abi
    }

    pub fn preferred_align(&self, ty: TypeId) -> Align {
        self.aligns(ty).preferred
    }

    fn aligns(&self, ty: TypeId) -> Aligns {
        let exact_or_natural = |table: &BTreeMap<u32, Aligns>, bits: u64| {
            let listed = u32::try_from(bits).ok().and_then(|bits| table.get(&bits));
            listed.copied().unwrap_or(Align::natural(bits).into())
        };
        match &self.types[ty] {
            Type::Int(width) => {
                let next_wider = self.ints.range(width..).next().or(self.ints.last_key_value());
                next_wider.map_or(Align::ONE.into(), |(_, aligns)| *aligns)
            }
            Type::Float(kind) => exact_or_natural(&self.floats, kind.bits().into()),
            Type::Ptr { address_space } => self.pointer(*address_space).aligns,
            Type::Vector { element, len, .. } => {
                exact_or_natural(&self.vectors, self.size_in_bits(*element).unwrap_or(0) * u64::from(*len))
            }
            Type::Array { element, .. } => self.aligns(*element),
            Type::Struct(structure) if structure.packed => Aligns { abi: Align::ONE, ..self.aggregates },
            Type::Struct(structure) => {
                let fields = self.strictest_field(ty, &structure.fields);
                Aligns {
                    abi: fields.max(self.aggregates.abi),
                    preferred: fields.max(self.aggregates.preferred),
                }
            }
            Type::X86Amx => Align(6).into(),
            _ => self.pointer(0).aligns,
        }
    }

    fn strictest_field(&self, ty: TypeId, fields: &[TypeId]) -> Align {
        let strictest = || fields.iter().map(|&field| self.abi_align(field)).max().unwrap_or(Align::ONE);
        *self.known(ty).strictest_field.get_or_init(strictest)
    }

    pub fn struct_layout(&self, ty: TypeId) -> Option<&StructLayout> {
        self.known(ty).layout.get_or_init(|| self.lay_out_struct(ty)).as_ref()
    }

    fn lay_out_struct(&self, ty: TypeId) -> Option<StructLayout> {
        let Type::Struct(structure) = &self.types[ty] else { return None };
        let (mut size, mut strictest) = (0u64, Align::ONE);
        let mut offsets = Vec::with_capacity(structure.fields.len());
        for &field in &structure.fields {
            let align = if structure.packed { Align::ONE } else { self.abi_align(field) };
            let offset = align.round_up(size)?;
            offsets.push(offset);
            size = offset.checked_add(self.alloc_size(field)?)?;
            strictest = strictest.max(align);
        }
        Some(StructLayout { size: strictest.round_up(size)?, offsets: offsets.into() })
    }

    /// Where a member of a struct or an array starts.
    pub fn member_offset(&self, ty: TypeId, index: u64) -> Option<u64> {
        match self.types[ty] {
            Type::Struct(_) => self.struct_layout(ty)?.offsets.get(usize::try_from(index).ok()?).copied(),
            _ => self.alloc_size(self.types.member(ty, index)?)?.checked_mul(index),
        }
    }
}
