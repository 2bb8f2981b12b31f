//! Constant addresses: a base, such as a global, plus an offset.

use super::Folder;
use crate::{
    ApInt, CastOp, ConstExpr, ConstId, ConstKind, Flags, GlobalKind, IntPredicate, Linkage, Op, TypeId, Value,
};

pub(super) struct Address {
    pub base: ConstId,
    pub offset: i64,
    /// Whether every step from the base was `inbounds`.
    inbounds: bool,
}

impl Folder<'_> {
    pub(super) fn expression(self, op: Op, flags: Flags, ty: TypeId, operands: &[ConstId]) -> ConstId {
        let expr = ConstExpr { op, flags, operands: operands.into(), inrange: None };
        self.module.constants.intern(ty, ConstKind::Expr(Box::new(expr)))
    }

    fn offset(self, source: TypeId, base: ConstId, indices: &[ConstId]) -> Option<i64> {
        let indices: Vec<Value> = indices.iter().map(|&index| self.picked(index).into()).collect();
        self.module.gep_constant_offset(
            source,
            &indices,
            self.module.types.address_space(self.type_of(base))?,
        )
    }

    pub(super) fn address(self, pointer: ConstId) -> Address {
        let mut address = Address { base: pointer, offset: 0, inbounds: true };
        while let ConstKind::Expr(expr) = self.kind(address.base)
            && let ConstExpr { op: Op::Gep { source }, flags, ref operands, .. } = **expr
            && let Some(step) = self.offset(source, operands[0], &operands[1..])
            && let Some(offset) = address.offset.checked_add(step)
        {
            let inbounds = address.inbounds && flags.contains(Flags::INBOUNDS);
            address = Address { base: operands[0], offset, inbounds };
        }
        address
    }

    /// Whether it is the same address in every thread, and is not itself built from other constants.
    pub(super) fn is_link_time_constant(self, base: ConstId) -> bool {
        self.module.constants.as_global(base).is_some_and(|global| self.module[global].thread_local.is_none())
    }

    /// Steps are added up, so a chain of them never makes a nested constant.
    pub(super) fn gep(
        self,
        source: TypeId,
        ty: TypeId,
        base: ConstId,
        indices: &[ConstId],
    ) -> Option<ConstId> {
        let Self { module, flags } = self;
        if self.is_poison(base) || indices.iter().any(|&index| self.is_poison(index)) {
            return Some(self.poison(ty));
        }
        if module.types.is_vector(ty) {
            return None;
        }
        let step = self.offset(source, base, indices)?;
        let inner = self.address(base);
        let offset = inner.offset.checked_add(step)?;
        if step == 0 {
            return Some(base);
        }
        if !self.is_link_time_constant(inner.base) && self.numeric_address(inner.base).is_none() {
            return None;
        }
        let width = module.layout.index_bits(module.types.address_space(ty)?);
        let offset = ApInt::signed(width, offset);
        let flags =
            if inner.inbounds && flags.contains(Flags::INBOUNDS) { Flags::INBOUNDS } else { Flags::empty() };
        Some(if offset.is_zero() {
            inner.base
        } else {
            self.expression(
                Op::Gep { source: TypeId::I8 },
                flags,
                ty,
                &[inner.base, module.constants.apint(offset)],
            )
        })
    }

    /// The address as a number, if it is counted from `null` or from an integer.
    pub(super) fn numeric_address(self, pointer: ConstId) -> Option<ApInt> {
        let (layout, space) = (&self.module.layout, self.module.types.address_space(self.type_of(pointer))?);
        let (width, address) = (layout.pointer_bits(space), self.address(pointer));
        if layout.is_non_integral(space) || layout.index_bits(space) != width {
            return None;
        }
        let start = match self.kind(address.base) {
            ConstKind::Zero => ApInt::zero(width),
            ConstKind::Expr(expr) if expr.op == Op::Cast(CastOp::IntToPtr) => {
                self.module.constants.as_int(expr.operands[0])?.resize_unsigned(width)
            }
            _ => return None,
        };
        Some(start.add(&ApInt::signed(width, address.offset)))
    }

    pub(super) fn compare_addresses(
        self,
        predicate: IntPredicate,
        left: ConstId,
        right: ConstId,
    ) -> Option<bool> {
        if left == right {
            return Some(predicate.accepts(std::cmp::Ordering::Equal));
        }
        if let (Some(left), Some(right)) = (self.numeric_address(left), self.numeric_address(right)) {
            return Some(predicate.holds(&left, &right));
        }
        let is_null = |pointer| self.module.constants.is_zero(pointer);
        let (first, second) = (self.address(left), self.address(right));
        let order = if predicate.is_signed() {
            return None;
        } else if first.base == second.base && self.is_inside(&first) && self.is_inside(&second) {
            first.offset.cmp(&second.offset)
        } else if is_null(right) && self.is_never_null(&first) {
            std::cmp::Ordering::Greater
        } else if is_null(left) && self.is_never_null(&second) {
            std::cmp::Ordering::Less
        } else {
            let differ = first.base != second.base && self.is_unique(&first) && self.is_unique(&second);
            return (predicate.is_equality() && differ).then_some(predicate == IntPredicate::Ne);
        };
        Some(predicate.accepts(order))
    }

    /// Whether it names a function, or a byte of a variable.
    fn is_inside(self, address: &Address) -> bool {
        let Some(global) = self.module.constants.as_global(address.base) else { return false };
        let size = match self.module[global].kind {
            GlobalKind::Variable(_) => self.module.layout.alloc_size(self.module[global].value_type),
            GlobalKind::Function(_) => Some(1),
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => None,
        };
        u64::try_from(address.offset).is_ok_and(|offset| offset < size.unwrap_or(0))
    }

    fn is_never_null(self, address: &Address) -> bool {
        self.is_inside(address)
            && self.module.constants.as_global(address.base).is_some_and(|global| {
                self.module[global].linkage != Linkage::ExternWeak && self.module[global].address_space == 0
            })
    }

    /// Whether no other global can have this address, be it by merging or at link time.
    fn is_unique(self, address: &Address) -> bool {
        self.is_inside(address)
            && self.module.constants.as_global(address.base).is_some_and(|global| {
                !self.module[global].is_interposable() && self.module[global].unnamed_addr.is_none()
            })
    }
}
