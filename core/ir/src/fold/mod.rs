//! Constant folding: the result of an operation whose operands are all constants.
//!
//! A result may stand in place of the operation, so it may be more defined: where an operand is
//! `undef`, the folder picks a value for it. An operation that is undefined behaviour, such as a
//! division by zero, has no result and is never folded.

mod aggregate;
mod cast;
mod float;
mod integer;
mod intrinsic;
mod load;
mod pointer;
#[cfg(test)]
mod tests;

pub use integer::{UndefinedDivision, integer_binary, integer_resize};
use smallvec::SmallVec;

use crate::{ApInt, ConstId, ConstKind, Flags, Intrinsic, Module, Op, Type, TypeId};

/// Longer vectors and arrays are not taken apart, so that a few characters cannot ask for gigabytes.
const MOST_MEMBERS: u64 = 1024;

/// The result of `op`, which has type `ty`. `None` if it is not known, or `op` is no computation.
pub fn fold(module: &Module, op: Op, flags: Flags, ty: TypeId, operands: &[ConstId]) -> Option<ConstId> {
    let folder = Folder { module, flags };
    match (op, operands) {
        (Op::Binary(op), _) if op.is_float() => {
            folder.lanewise(ty, operands, |ty, lane| folder.float_binary(op, ty, lane[0], lane[1]))
        }
        (Op::Binary(op), _) => {
            folder.lanewise(ty, operands, |ty, lane| folder.int_binary(op, ty, lane[0], lane[1]))
        }
        (Op::FNeg, _) => folder.lanewise(ty, operands, |ty, lane| folder.negate(ty, lane[0])),
        (Op::ICmp(predicate), _) => {
            folder.lanewise(ty, operands, |_, lane| folder.int_compare(predicate, lane[0], lane[1]))
        }
        (Op::FCmp(predicate), _) => {
            folder.lanewise(ty, operands, |_, lane| folder.float_compare(predicate, lane[0], lane[1]))
        }
        (Op::Cast(op), &[value]) => folder.cast(op, ty, value),
        (Op::Select, &[condition, ..]) if !module.types.is_vector(folder.type_of(condition)) => {
            folder.select(ty, operands)
        }
        (Op::Select, _) => folder.lanewise(ty, operands, |ty, lane| folder.select(ty, lane)),
        (Op::Freeze, &[value]) => folder.freeze(value),
        (Op::Gep { source }, &[base, ref indices @ ..]) => folder.gep(source, ty, base, indices),
        (Op::ExtractElement, &[vector, index]) => folder.extract_element(ty, vector, index),
        (Op::InsertElement, &[vector, lane, index]) => folder.insert_element(ty, vector, lane, index),
        (Op::ShuffleVector, &[first, second, mask]) => folder.shuffle(ty, first, second, mask),
        (Op::ExtractValue(path), &[whole]) => {
            module.indices[path].iter().try_fold(whole, |part, &at| module.constants.member(part, at.into()))
        }
        (Op::InsertValue(path), &[whole, member]) => {
            folder.insert_value(whole, &module.indices[path], member)
        }
        _ => None,
    }
}

/// The result of a call to a pure intrinsic, in the default floating-point environment.
pub fn fold_intrinsic(
    module: &Module,
    intrinsic: Intrinsic,
    ty: TypeId,
    args: &[ConstId],
) -> Option<ConstId> {
    Folder { module, flags: Flags::empty() }.intrinsic(intrinsic, ty, args)
}

/// What a load of type `ty` gives, if `pointer` points into a constant global.
pub fn fold_load(module: &Module, ty: TypeId, pointer: ConstId) -> Option<ConstId> {
    let folder = Folder { module, flags: Flags::empty() };
    let address = folder.address(pointer);
    let global = &module[module.constants.as_global(address.base)?];
    let contents =
        global.definitive_initializer().filter(|_| global.as_variable().is_some_and(|v| v.constant))?;
    folder.read(contents, ty, u64::try_from(address.offset).ok()?)
}

/// What a load of type `ty` gives at `offset` bytes into memory that holds `contents`.
pub fn read_constant(module: &Module, contents: ConstId, ty: TypeId, offset: u64) -> Option<ConstId> {
    Folder { module, flags: Flags::empty() }.read(contents, ty, offset)
}

#[derive(Clone, Copy)]
struct Folder<'a> {
    module: &'a Module,
    flags: Flags,
}

impl<'a> Folder<'a> {
    fn kind(self, constant: ConstId) -> &'a ConstKind {
        &self.module.constants[constant].kind
    }

    fn type_of(self, constant: ConstId) -> TypeId {
        self.module.constants[constant].ty
    }

    fn is_poison(self, constant: ConstId) -> bool {
        *self.kind(constant) == ConstKind::Poison
    }

    fn is_undef(self, constant: ConstId) -> bool {
        *self.kind(constant) == ConstKind::Undef
    }

    fn poison(self, ty: TypeId) -> ConstId {
        self.module.constants.poison(ty)
    }

    /// Zero is the value that the folder picks for `undef`.
    fn picked(self, constant: ConstId) -> ConstId {
        if self.is_undef(constant) { self.module.constants.zero(self.type_of(constant)) } else { constant }
    }

    fn int(self, constant: ConstId) -> Option<&'a ApInt> {
        self.module.constants.as_int(self.picked(constant))
    }

    fn members(self, constant: ConstId) -> Option<Vec<ConstId>> {
        let count = self.module.types.member_count(self.type_of(constant)).filter(|&n| n <= MOST_MEMBERS)?;
        (0..count).map(|index| self.module.constants.member(constant, index)).collect()
    }

    /// Applies `scalar` to each lane if `ty` is a vector. A scalar operand serves every lane.
    fn lanewise(
        self,
        ty: TypeId,
        operands: &[ConstId],
        scalar: impl Fn(TypeId, &[ConstId]) -> Option<ConstId>,
    ) -> Option<ConstId> {
        let Module { types, constants, .. } = self.module;
        let Type::Vector { element, .. } = types[ty] else { return scalar(ty, operands) };
        let fold_lane = |index| {
            let lane = |&operand: &ConstId| {
                if types.is_vector(self.type_of(operand)) {
                    constants.member(operand, index)
                } else {
                    Some(operand)
                }
            };
            scalar(element, &operands.iter().map(lane).collect::<Option<SmallVec<[_; 3]>>>()?)
        };
        if operands.iter().all(|&operand| !matches!(self.kind(operand), ConstKind::Aggregate(_))) {
            return Some(constants.splat(ty, fold_lane(0)?));
        }
        let lanes = (0..types.member_count(ty)?).map(fold_lane).collect::<Option<Vec<_>>>()?;
        Some(constants.aggregate(ty, &lanes))
    }

    fn select(self, ty: TypeId, operands: &[ConstId]) -> Option<ConstId> {
        if self.is_poison(operands[0]) {
            return Some(self.poison(ty));
        }
        Some(if self.int(operands[0])?.is_one() { operands[1] } else { operands[2] })
    }

    fn freeze(self, value: ConstId) -> Option<ConstId> {
        let (constants, ty) = (&self.module.constants, self.type_of(value));
        match self.kind(value) {
            _ if matches!(self.module.types[ty], Type::Target { .. } | Type::X86Amx) => None,
            ConstKind::Undef | ConstKind::Poison => Some(constants.zero(ty)),
            ConstKind::Expr(_) => None,
            ConstKind::Splat(lane) => Some(constants.splat(ty, self.freeze(*lane)?)),
            ConstKind::Aggregate(members) => {
                let members =
                    members.iter().map(|&member| self.freeze(member)).collect::<Option<Vec<_>>>()?;
                Some(constants.aggregate(ty, &members))
            }
            _ => Some(value),
        }
    }
}
