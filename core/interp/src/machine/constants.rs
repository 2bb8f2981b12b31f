//! The values of constants.

use passlens_ir::{ApInt, ConstExpr, ConstId, ConstKind, GlobalId, GlobalKind, Op, Type, TypeId, Value};

use super::control::block_address;
use crate::ending::{Run, unsupported};
use crate::memory::{Byte, ObjectId};
use crate::ops::Operation;
use crate::{Machine, Val};

/// Aliases can chain where the parser's limit on nesting does not see it.
const DEEPEST: u32 = 400;

impl Machine {
    pub(crate) fn constant(&mut self, constant: ConstId) -> Run<Val> {
        self.constant_at(constant, 0)
    }

    fn constant_at(&mut self, constant: ConstId, depth: u32) -> Run<Val> {
        let program = self.program.clone();
        let module = &program.module;
        let (ty, kind) = (module.constants[constant].ty, &module.constants[constant].kind);
        let int = |machine: &Self, ty, bits| Ok(Val::int(ApInt::from_u128(machine.width(ty)?, bits)));
        match kind {
            _ if depth > DEEPEST => unsupported!("constants that are nested more than {DEEPEST} deep"),
            _ if matches!(module.types[ty], Type::Token | Type::Metadata | Type::Label) => Ok(Val::VOID),
            ConstKind::Metadata(_) | ConstKind::InlineAsm(_) => Ok(Val::VOID),
            ConstKind::Int(value) => self.width(ty).map(|_| Val::int(value.clone())),
            ConstKind::Float(bits) => int(self, ty, *bits),
            ConstKind::Zero => self.build(ty, &mut |ty| int(self, ty, 0)),
            ConstKind::Undef => self.build(ty, &mut |ty| self.width(ty).map(Val::undef)),
            ConstKind::Poison => self.build(ty, &mut |_| Ok(Val::Poison)),
            ConstKind::Aggregate(members) => members
                .iter()
                .map(|&member| self.constant_at(member, depth + 1))
                .collect::<Run<_>>()
                .map(Val::Members),
            ConstKind::Bytes(bytes) => {
                Ok(Val::Members(bytes.iter().map(|&byte| Val::Word(byte.into())).collect()))
            }
            ConstKind::Splat(lane) => {
                let lane = self.constant_at(*lane, depth + 1)?;
                self.build(ty, &mut |_| Ok(lane.clone()))
            }
            ConstKind::Global(global) | ConstKind::DsoLocalEquivalent(global) | ConstKind::NoCfi(global) => {
                self.address_at(*global, depth)
            }
            ConstKind::BlockAddress(function, block) => match module.body(*function) {
                Some(func) if func.has_block(*block) => {
                    int(self, ty, block_address(module, func, *block).into())
                }
                _ => Ok(Val::Word(1)),
            },
            ConstKind::PtrAuth(_) => unsupported!("ptrauth constants"),
            ConstKind::Expr(expression) => self.expression(expression, ty, depth),
        }
    }

    fn address_at(&mut self, global: GlobalId, depth: u32) -> Run<Val> {
        match (&self.module()[global].kind, self.program.objects[global]) {
            (&GlobalKind::Alias { aliasee }, _) => self.constant_at(aliasee, depth + 1),
            _ if self.program.unresolved.contains(&global) => Ok(Val::Word(0)),
            (GlobalKind::Variable(_) | GlobalKind::Function(_), Some(object)) => {
                Ok(Val::Ptr(self.memory.pointer_to(object)))
            }
            _ => unsupported!("the address of @{}", self.module().name_of(global)),
        }
    }

    fn expression(&mut self, expression: &ConstExpr, result: TypeId, depth: u32) -> Run<Val> {
        let ConstExpr { op, flags, operands, .. } = expression;
        let types: Vec<TypeId> =
            operands.iter().map(|&operand| self.module().constants[operand].ty).collect();
        let values =
            operands.iter().map(|&operand| self.constant_at(operand, depth + 1)).collect::<Run<Vec<_>>>()?;
        let operation = Operation { flags: *flags, operands: &values, types: &types, result };
        let Op::Gep { source } = *op else { return self.evaluator().compute(*op, operation) };
        let indices: Vec<Value> = operands[1..].iter().map(|&index| index.into()).collect();
        let terms = self.gep_terms(source, &indices, &types[1..])?;
        self.evaluator().gep(&terms, operation)
    }

    /// Writes an initializer into an object that holds zeros, without making one value of it all.
    pub(super) fn initialize(&mut self, object: ObjectId, offset: u64, constant: ConstId) -> Run<()> {
        let program = self.program.clone();
        let module = &program.module;
        let ty = module.constants[constant].ty;
        let bytes = match &module.constants[constant].kind {
            ConstKind::Zero => return Ok(()),
            ConstKind::Undef => vec![Byte::UNDEF; self.alloc_size(ty)? as usize],
            ConstKind::Poison => vec![Byte::POISON; self.alloc_size(ty)? as usize],
            ConstKind::Bytes(bytes) => bytes.iter().copied().map(Byte::known).collect(),
            ConstKind::Aggregate(members) if module.types.is_aggregate(ty) => {
                return (0..).zip(members).try_for_each(|(index, &member)| {
                    let start = module.layout.member_offset(ty, index).expect("a global is sized");
                    self.initialize(object, offset + start, member)
                });
            }
            _ => self.constant(constant).and_then(|value| self.encode(&value, ty))?,
        };
        self.memory[object].overwrite(offset as usize, &bytes);
        Ok(())
    }
}
