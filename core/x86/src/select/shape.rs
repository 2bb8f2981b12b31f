//! How a value of each type is held: as a flat list of scalars. Types that have no such list are refused.

use std::cell::RefCell;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use passlens_ir::print::type_to_string;
use passlens_ir::{FloatKind, Module, Type, TypeId};

use super::Selector;
use crate::error::{Result, refuse};
use crate::machine::Size;

const MOST_LEAVES: usize = 4096;
const MOST_LANES: u32 = 1024;
const WIDEST_INTEGER: u32 = 4096;
const LARGEST_VALUE: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Also pointers, and vectors whose lanes SSE2 does not know. More than 64 bits take two registers.
    Int,
    Float,
    /// A float that SSE2 cannot compute with. It is held as an integer.
    Soft,
    /// Up to 128 bits of a vector, in one SSE register.
    Packed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    pub class: Class,
    pub bits: u32,
}

impl Kind {
    pub const POINTER: Self = Self::int(64);
    pub const HALF: Self = Self { class: Class::Soft, bits: 16 };
    pub const X87: Self = Self { class: Class::Soft, bits: 80 };
    pub const FP128: Self = Self { class: Class::Soft, bits: 128 };

    pub const fn int(bits: u32) -> Self {
        Self { class: Class::Int, bits }
    }

    pub const fn float(bits: u32) -> Self {
        Self { class: Class::Float, bits }
    }

    pub fn is_float(self) -> bool {
        matches!(self.class, Class::Float | Class::Soft)
    }

    pub fn is_soft(self) -> bool {
        self.class == Class::Soft
    }

    pub fn is_sse(self) -> bool {
        matches!(self.class, Class::Float | Class::Packed)
    }

    /// Whether it takes two registers.
    pub fn is_wide(self) -> bool {
        self.bits > 64 && self.class != Class::Packed
    }

    pub fn size(self) -> Size {
        Size::holding(self.bits)
    }
}

/// One scalar of a value, and where it lies when the value is in memory.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub kind: Kind,
    pub offset: u32,
}

/// The leaves of the types met so far in a module.
#[derive(Default)]
pub struct Shapes(RefCell<SecondaryMap<TypeId, Option<Rc<[Leaf]>>>>);

impl Shapes {
    fn leaves(&self, module: &Module, ty: TypeId) -> Result<Rc<[Leaf]>> {
        if let Some(leaves) = &self.0.borrow()[ty] {
            return Ok(leaves.clone());
        }
        let leaves: Rc<[Leaf]> = match module.types[ty] {
            Type::Void => [].into(),
            Type::Struct(_) | Type::Array { .. } => self.member_leaves(module, ty)?.into(),
            Type::Int(bits @ 129..=WIDEST_INTEGER) => cut(Class::Int, bits),
            Type::Vector { scalable: true, .. } => return refuse("a scalable vector"),
            Type::Vector { element, len: 1, .. } => self.leaves(module, element)?,
            Type::Vector { element, len: len @ ..=MOST_LANES, .. } => {
                let bits = kind_of(module, element)?.bits;
                cut(if Size::exactly(bits).is_some() { Class::Packed } else { Class::Int }, bits * len)
            }
            Type::Vector { .. } => return refuse(format!("a vector of more than {MOST_LANES} lanes")),
            _ => [Leaf { kind: kind_of(module, ty)?, offset: 0 }].into(),
        };
        self.0.borrow_mut()[ty] = Some(leaves.clone());
        Ok(leaves)
    }

    fn member_leaves(&self, module: &Module, ty: TypeId) -> Result<Vec<Leaf>> {
        let too_large = || refuse(format!("a struct or array value of more than {MOST_LEAVES} scalars"));
        let mut leaves = Vec::new();
        match module.layout.alloc_size(ty) {
            Some(0) => return Ok(leaves),
            Some(..=LARGEST_VALUE) => {}
            Some(_) => return too_large(),
            None => return refuse("a struct or array without a fixed size"),
        }
        for index in 0..module.types.member_count(ty).unwrap_or(0) {
            let member = module.types.member(ty, index).expect("a member within the count");
            let start = module.layout.member_offset(ty, index).expect("a sized aggregate") as u32;
            let moved = |leaf: &Leaf| Leaf { offset: start + leaf.offset, ..*leaf };
            leaves.extend(self.leaves(module, member)?.iter().map(moved));
            if leaves.len() > MOST_LEAVES {
                return too_large();
            }
        }
        Ok(leaves)
    }
}

/// The scalars that hold a vector or a huge integer.
fn cut(class: Class, bits: u32) -> Rc<[Leaf]> {
    let step = if class == Class::Int && bits > 128 { 64 } else { 128 };
    let leaf = |start: u32| Leaf { kind: Kind { class, bits: step.min(bits - start) }, offset: start / 8 };
    (0..bits).step_by(step as usize).map(leaf).collect()
}

fn kind_of(module: &Module, ty: TypeId) -> Result<Kind> {
    match module.types[ty] {
        Type::Int(bits @ ..=128) => Ok(Kind::int(bits)),
        Type::Int(bits @ ..=WIDEST_INTEGER) => {
            refuse(format!("this use of an integer of over 128 bits (`i{bits}`)"))
        }
        Type::Int(bits) => refuse(format!("an integer wider than {WIDEST_INTEGER} bits (`i{bits}`)")),
        Type::Ptr { address_space: 0 } => Ok(Kind::POINTER),
        Type::Ptr { address_space } => refuse(format!("a pointer into `addrspace({address_space})`")),
        Type::Float(kind @ (FloatKind::Float | FloatKind::Double)) => Ok(Kind::float(kind.bits())),
        Type::Float(FloatKind::Half) => Ok(Kind::HALF),
        Type::Float(FloatKind::X86Fp80) => Ok(Kind::X87),
        Type::Float(FloatKind::Fp128) => Ok(Kind::FP128),
        Type::Float(kind) => refuse(format!("the type `{}`", <&str>::from(kind))),
        _ => refuse(format!("a value of type `{}`", type_to_string(module, ty))),
    }
}

impl Selector<'_> {
    pub(super) fn leaves(&self, ty: TypeId) -> Result<Rc<[Leaf]>> {
        self.shapes.leaves(self.module, ty)
    }

    /// Refuses a type that takes several scalars.
    pub(super) fn kind(&self, ty: TypeId) -> Result<Kind> {
        if self.module.types.is_vector(ty)
            && let [leaf] = *self.leaves(ty)?
        {
            return Ok(leaf.kind);
        }
        kind_of(self.module, ty)
    }
}
