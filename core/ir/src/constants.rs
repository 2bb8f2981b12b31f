//! Constants. The constructors normalize, so that one value has one id.

use std::ops::Index;
use std::sync::Arc;

use crate::intern::interned_id;
use crate::{ApInt, BlockId, Flags, GlobalId, Interner, MdOperand, Op, Symbol, Type, TypeId, Types, Value};

interned_id!(
    /// Ordered only so that a [`Value`] can be.
    #[derive(PartialOrd, Ord)]
    ConstId,
    "const"
);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Const {
    pub ty: TypeId,
    pub kind: ConstKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    Int(ApInt),
    /// The bits of the value in its own format.
    Float(u128),
    /// `null`, `none` or `zeroinitializer`. Scalar numbers are never spelled so.
    Zero,
    Undef,
    Poison,
    /// A struct, array or vector that none of the shorter forms describes.
    Aggregate(Box<[ConstId]>),
    /// An array of `i8`.
    Bytes(Box<[u8]>),
    /// A vector with this in every lane.
    Splat(ConstId),
    /// The address of a global.
    Global(GlobalId),
    BlockAddress(GlobalId, BlockId),
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    PtrAuth(Box<[ConstId]>),
    Expr(Box<ConstExpr>),
    /// Only as a callee.
    InlineAsm(InlineAsm),
    /// Only as the argument of an intrinsic.
    Metadata(MdOperand),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    pub op: Op,
    pub flags: Flags,
    pub operands: Box<[ConstId]>,
    pub inrange: Option<(i64, i64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub template: Symbol,
    pub constraints: Symbol,
    pub side_effect: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwind: bool,
}

pub struct Constants {
    table: Interner<ConstId, Const>,
    types: Arc<Types>,
}

impl Index<ConstId> for Constants {
    type Output = Const;

    fn index(&self, constant: ConstId) -> &Const {
        &self.table[constant]
    }
}

impl Constants {
    pub(crate) fn new(types: Arc<Types>) -> Self {
        Self { table: Interner::default(), types }
    }

    /// For the kinds that have no constructor of their own below.
    pub fn intern(&self, ty: TypeId, kind: ConstKind) -> ConstId {
        self.table.intern(Const { ty, kind })
    }

    pub fn apint(&self, value: ApInt) -> ConstId {
        self.intern(self.types.int(value.width()), ConstKind::Int(value))
    }

    /// `value` as an integer of type `ty`, or in every lane if `ty` is a vector.
    ///
    /// # Panics
    /// If the scalar type is not an integer.
    pub fn int(&self, ty: TypeId, value: i64) -> ConstId {
        let scalar = self.types.scalar(ty);
        let width = self.types.int_width(scalar).expect("an integer type");
        self.splat(ty, self.intern(scalar, ConstKind::Int(ApInt::signed(width, value))))
    }

    pub fn bool(&self, value: bool) -> ConstId {
        self.int(TypeId::I1, value.into())
    }

    pub fn float(&self, ty: TypeId, bits: u128) -> ConstId {
        self.intern(ty, ConstKind::Float(bits))
    }

    pub fn zero(&self, ty: TypeId) -> ConstId {
        match self.types[ty] {
            Type::Int(width) => self.intern(ty, ConstKind::Int(ApInt::zero(width))),
            Type::Float(_) => self.float(ty, 0),
            _ => self.intern(ty, ConstKind::Zero),
        }
    }

    pub fn undef(&self, ty: TypeId) -> ConstId {
        self.intern(ty, ConstKind::Undef)
    }

    pub fn poison(&self, ty: TypeId) -> ConstId {
        self.intern(ty, ConstKind::Poison)
    }

    /// `lane` in every lane of the vector type `ty`; `lane` itself if `ty` is not a vector.
    pub fn splat(&self, ty: TypeId, lane: ConstId) -> ConstId {
        if !self.types.is_vector(ty) {
            return lane;
        }
        self.uniform(ty, &[lane]).unwrap_or_else(|| self.intern(ty, ConstKind::Splat(lane)))
    }

    pub fn bytes(&self, bytes: &[u8]) -> ConstId {
        let ty = self.types.intern(Type::Array { element: TypeId::I8, len: bytes.len() as u64 });
        if bytes.iter().all(|&byte| byte == 0) {
            self.zero(ty)
        } else {
            self.intern(ty, ConstKind::Bytes(bytes.into()))
        }
    }

    /// A struct, an array or a fixed vector of `members`.
    pub fn aggregate(&self, ty: TypeId, members: &[ConstId]) -> ConstId {
        if let Some(uniform) = self.uniform(ty, members) {
            return uniform;
        }
        if self.types.is_vector(ty) && members.iter().all(|&lane| lane == members[0]) {
            return self.splat(ty, members[0]);
        }
        let as_byte = |&member: &ConstId| Some(self.as_int(member)?.to_u64()? as u8);
        if matches!(self.types[ty], Type::Array { element: TypeId::I8, .. })
            && let Some(bytes) = members.iter().map(as_byte).collect::<Option<Vec<u8>>>()
        {
            return self.bytes(&bytes);
        }
        self.intern(ty, ConstKind::Aggregate(members.into()))
    }

    fn uniform(&self, ty: TypeId, members: &[ConstId]) -> Option<ConstId> {
        if members.iter().all(|&member| self.is_zero(member)) {
            return Some(self.zero(ty));
        }
        [ConstKind::Poison, ConstKind::Undef]
            .into_iter()
            .find(|kind| members.iter().all(|&member| self[member].kind == *kind))
            .map(|kind| self.intern(ty, kind))
    }

    /// A member of a constant struct, array or vector, in whichever form it is stored.
    pub fn member(&self, aggregate: ConstId, index: u64) -> Option<ConstId> {
        let Const { ty, kind } = &self[aggregate];
        if self.types.member_count(*ty).is_some_and(|count| index >= count) {
            return None;
        }
        let member_ty = self.types.member(*ty, index)?;
        Some(match kind {
            ConstKind::Zero => self.zero(member_ty),
            ConstKind::Undef | ConstKind::Poison => self.intern(member_ty, kind.clone()),
            ConstKind::Splat(lane) => *lane,
            ConstKind::Aggregate(members) => members[index as usize],
            ConstKind::Bytes(bytes) => self.int(TypeId::I8, bytes[index as usize].into()),
            _ => return None,
        })
    }

    pub fn kind_of(&self, value: impl Into<Value>) -> Option<&ConstKind> {
        Some(&self[value.into().as_const()?].kind)
    }

    /// The value of a scalar integer constant.
    pub fn as_int(&self, value: impl Into<Value>) -> Option<&ApInt> {
        if let ConstKind::Int(int) = self.kind_of(value)? { Some(int) } else { None }
    }

    /// The value of an integer constant, or of every lane of a vector.
    pub fn as_splat_int(&self, value: impl Into<Value>) -> Option<&ApInt> {
        let constant = value.into().as_const()?;
        match self[constant].kind {
            ConstKind::Splat(lane) => self.as_int(lane),
            ConstKind::Zero => self.as_int(self.zero(self.types.scalar(self[constant].ty))),
            _ => self.as_int(constant),
        }
    }

    pub fn as_global(&self, value: impl Into<Value>) -> Option<GlobalId> {
        if let ConstKind::Global(global) = self.kind_of(value)? { Some(*global) } else { None }
    }

    /// Whether it is a constant with no bit set: 0, +0.0, `null` or `zeroinitializer`.
    pub fn is_zero(&self, value: impl Into<Value>) -> bool {
        match self.kind_of(value) {
            Some(ConstKind::Int(int)) => int.is_zero(),
            kind => matches!(kind, Some(ConstKind::Zero | ConstKind::Float(0))),
        }
    }

    pub fn is_undef_or_poison(&self, value: impl Into<Value>) -> bool {
        matches!(self.kind_of(value), Some(ConstKind::Undef | ConstKind::Poison))
    }
}
