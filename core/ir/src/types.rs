//! Types. Pointers are opaque, so no type contains itself and all are immutable.

use std::ops::Index;

use strum::{EnumString, IntoStaticStr};

use crate::intern::interned_id;
use crate::{Interner, Name, Symbol};

interned_id!(TypeId, "type");

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const I1: Self = Self(1);
    pub const I8: Self = Self(2);
    pub const I16: Self = Self(3);
    pub const I32: Self = Self(4);
    pub const I64: Self = Self(5);
    /// A pointer in address space 0.
    pub const PTR: Self = Self(6);
    pub const FLOAT: Self = Self(7);
    pub const DOUBLE: Self = Self(8);
    pub const METADATA: Self = Self(9);
    pub const TOKEN: Self = Self(10);
}

/// The types behind the constants of [`TypeId`], in their order.
const WELL_KNOWN: [Type; 11] = [
    Type::Void,
    Type::Int(1),
    Type::Int(8),
    Type::Int(16),
    Type::Int(32),
    Type::Int(64),
    Type::Ptr { address_space: 0 },
    Type::Float(FloatKind::Float),
    Type::Float(FloatKind::Double),
    Type::Metadata,
    Type::Token,
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(u32),
    Float(FloatKind),
    Ptr {
        address_space: u32,
    },
    Vector {
        element: TypeId,
        len: u32,
        scalable: bool,
    },
    Array {
        element: TypeId,
        len: u64,
    },
    Struct(StructType),
    /// A named struct without a body.
    Opaque(Name),
    Function(Signature),
    Label,
    Metadata,
    Token,
    X86Amx,
    Target {
        name: Symbol,
        types: Box<[TypeId]>,
        ints: Box<[u32]>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    #[strum(serialize = "x86_fp80")]
    X86Fp80,
    Fp128,
    #[strum(serialize = "ppc_fp128")]
    PpcFp128,
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            FloatKind::Half | FloatKind::BFloat => 16,
            FloatKind::Float => 32,
            FloatKind::Double => 64,
            FloatKind::X86Fp80 => 80,
            FloatKind::Fp128 | FloatKind::PpcFp128 => 128,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// Named structs differ by name even when their fields are equal.
    pub name: Option<Name>,
    pub fields: Box<[TypeId]>,
    pub packed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub ret: TypeId,
    pub params: Box<[TypeId]>,
    pub variadic: bool,
}

pub struct Types(Interner<TypeId, Type>);

impl Default for Types {
    fn default() -> Self {
        let types = Self(Interner::default());
        for ty in WELL_KNOWN {
            types.intern(ty);
        }
        types
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, ty: TypeId) -> &Type {
        &self.0[ty]
    }
}

impl Types {
    pub fn intern(&self, ty: Type) -> TypeId {
        self.0.intern(ty)
    }

    pub fn int(&self, width: u32) -> TypeId {
        self.intern(Type::Int(width))
    }

    pub fn pointer(&self, address_space: u32) -> TypeId {
        self.intern(Type::Ptr { address_space })
    }

    pub fn int_width(&self, ty: TypeId) -> Option<u32> {
        if let Type::Int(width) = self[ty] { Some(width) } else { None }
    }

    pub fn float_kind(&self, ty: TypeId) -> Option<FloatKind> {
        if let Type::Float(kind) = self[ty] { Some(kind) } else { None }
    }

    /// The address space of a pointer or of a vector of pointers.
    pub fn address_space(&self, ty: TypeId) -> Option<u32> {
        if let Type::Ptr { address_space } = self[self.scalar(ty)] { Some(address_space) } else { None }
    }

    pub fn is_pointer(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Ptr { .. })
    }

    pub fn is_vector(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Vector { .. })
    }

    pub fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Array { .. } | Type::Struct(_))
    }

    /// The element of a vector, or else the type itself.
    pub fn scalar(&self, ty: TypeId) -> TypeId {
        if let Type::Vector { element, .. } = self[ty] { element } else { ty }
    }

    /// `scalar`, as a vector of the same length if `shape` is a vector.
    pub fn shaped_like(&self, shape: TypeId, scalar: TypeId) -> TypeId {
        match self[shape] {
            Type::Vector { len, scalable, .. } => {
                self.intern(Type::Vector { element: scalar, len, scalable })
            }
            _ => scalar,
        }
    }

    /// How many members a struct, an array or a fixed vector has.
    pub fn member_count(&self, ty: TypeId) -> Option<u64> {
        match &self[ty] {
            Type::Struct(structure) => Some(structure.fields.len() as u64),
            Type::Array { len, .. } => Some(*len),
            Type::Vector { len, scalable: false, .. } => Some(u64::from(*len)),
            _ => None,
        }
    }

    /// The type of a member. Only a struct's index is checked against its length.
    pub fn member(&self, ty: TypeId, index: u64) -> Option<TypeId> {
        match &self[ty] {
            Type::Struct(structure) => structure.fields.get(usize::try_from(index).ok()?).copied(),
            Type::Array { element, .. } | Type::Vector { element, .. } => Some(*element),
            _ => None,
        }
    }

    /// # Panics
    /// If `ty` is not a function type.
    pub fn signature(&self, ty: TypeId) -> &Signature {
        match &self[ty] {
            Type::Function(signature) => signature,
            other => panic!("{other:?} is not a function type"),
        }
    }
}
