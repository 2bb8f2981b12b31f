//! Constants.

use std::rc::Rc;

use super::floats::float_literal;
use super::names::LocalNames;
use super::writer::{Writer, push_quoted};
use crate::{ApInt, BlockId, Const, ConstExpr, ConstId, ConstKind, GlobalId, InlineAsm, Op, Type, TypeId};

impl Writer<'_> {
    pub(super) fn typed_constant(&mut self, constant: ConstId) {
        self.typed_value(constant.into());
    }

    pub(super) fn constant(&mut self, constant: ConstId) {
        let Const { ty, kind } = &self.module.constants[constant];
        match kind {
            ConstKind::Int(int) if int.width() == 1 => self.put(if int.is_zero() { "false" } else { "true" }),
            ConstKind::Int(int) => self.signed(int),
            ConstKind::Global(global) => self.global_name(*global),
            ConstKind::Zero => self.put(match self.module.types[*ty] {
                Type::Ptr { .. } => "null",
                Type::Token => "none",
                _ => "zeroinitializer",
            }),
            ConstKind::Undef => self.put("undef"),
            ConstKind::Poison => self.put("poison"),
            ConstKind::Float(bits) => {
                self.module.types.float_kind(*ty).inspect(|&kind| self.put(&float_literal(*bits, kind)));
            }
            ConstKind::Aggregate(members) => self.aggregate(*ty, members),
            ConstKind::Bytes(bytes) => {
                self.put("c");
                push_quoted(&mut self.out, bytes);
            }
            ConstKind::Splat(lane) => self.constants_in("splat (", &[*lane], ")"),
            ConstKind::PtrAuth(parts) => self.constants_in("ptrauth (", parts, ")"),
            ConstKind::BlockAddress(function, block) => self.block_address(*function, *block, *ty),
            ConstKind::DsoLocalEquivalent(global) | ConstKind::NoCfi(global) => {
                self.put(if let ConstKind::NoCfi(_) = kind { "no_cfi " } else { "dso_local_equivalent " });
                self.global_name(*global);
            }
            ConstKind::Expr(expr) => self.expression(expr, *ty),
            ConstKind::InlineAsm(asm) => self.inline_asm(asm),
            ConstKind::Metadata(operand) => self.metadata_operand(*operand),
        }
    }

    pub(super) fn signed(&mut self, int: &ApInt) {
        match int.to_i64() {
            Some(small) => self.number(small),
            None => self.put(&int.to_signed().to_string()),
        }
    }

    fn constants_in(&mut self, open: &str, members: &[ConstId], close: &str) {
        self.put(open);
        self.list(members.iter().copied(), Self::typed_constant);
        self.put(close);
    }

    fn aggregate(&mut self, ty: TypeId, members: &[ConstId]) {
        match &self.module.types[ty] {
            Type::Struct(structure) => self.struct_body(structure.packed, members, Self::typed_constant),
            Type::Array { .. } => self.constants_in("[", members, "]"),
            _ => self.constants_in("<", members, ">"),
        }
    }

    fn block_address(&mut self, function: GlobalId, block: BlockId, ty: TypeId) {
        let module = self.module;
        let owner = match &self.locals {
            Some((func, names)) if func.id() == function => Some((*func, names.clone())),
            _ => module.body(function).map(|func| {
                let names = self
                    .other_locals
                    .entry(function)
                    .or_insert_with(|| Rc::new(LocalNames::new(module, func)));
                (&**func, names.clone())
            }),
        };
        if let Some((_, names)) = owner.filter(|(func, _)| func.has_block(block)) {
            self.put("blockaddress(");
            self.global_name(function);
            self.put(", %");
            self.label_in(&names, block);
        } else {
            // All that can still be said of the address of an erased block is that it is not null.
            self.put("inttoptr (i32 1 to ");
            self.ty(ty);
        }
        self.put(")");
    }

    fn expression(&mut self, expr: &ConstExpr, ty: TypeId) {
        self.put(expr.op.mnemonic());
        self.flags(expr.flags);
        if let Some((start, end)) = expr.inrange {
            self.put(" inrange(");
            self.list([start, end], Self::number);
            self.put(")");
        }
        self.put(" (");
        if let Op::Gep { source } = expr.op {
            self.ty(source);
            self.put(", ");
        }
        self.list(expr.operands.iter().copied(), Self::typed_constant);
        if let Op::Cast(_) = expr.op {
            self.put(" to ");
            self.ty(ty);
        }
        self.put(")");
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.put("asm ");
        self.put_if(asm.side_effect, "sideeffect ");
        self.put_if(asm.align_stack, "alignstack ");
        self.put_if(asm.intel_dialect, "inteldialect ");
        self.put_if(asm.unwind, "unwind ");
        self.list([asm.template, asm.constraints], Self::string);
    }
}
