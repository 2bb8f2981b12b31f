//! The instructions that allocate, access or order memory.

use super::body::Body;
use super::{Kind, Parsed, Parser};
use crate::{Access, Align, Inst, Op, Ordering, StructType, Symbol, Type, TypeId};

impl Parser<'_> {
    pub(super) fn alloca(&mut self, body: &mut Body) -> Parsed<Inst> {
        let (inalloca, swifterror) = (self.eat_word("inalloca"), self.eat_word("swifterror"));
        let allocated = self.value_type()?;
        let (mut align, mut address_space) = (None, 0);
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = self.alignment()?;
            } else if let Some(space) = self.address_space()? {
                address_space = space;
            } else if body.operands.is_empty() {
                self.typed_operand(body)?;
            } else {
                return Err(self.expected("`align` or `addrspace`"));
            }
        }
        if body.operands.is_empty() {
            body.operands.push((self.module.constants.int(TypeId::I32, 1).into(), TypeId::I32));
        }
        let align = align.unwrap_or_else(|| self.module.layout.preferred_align(allocated));
        let op = Op::Alloca { allocated, align, inalloca, swifterror };
        Ok(Inst::new(op, self.module.types.pointer(address_space)))
    }

    pub(super) fn load(&mut self, body: &mut Body) -> Parsed<Inst> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let ty = self.value_type()?;
        if !self.eat(Kind::Comma) {
            return Err(self.expected("`,` and the address after the loaded type"));
        }
        self.typed_operand(body)?;
        Ok(Inst::new(Op::Load(self.plain_or_atomic_access(ty, atomic, volatile)?), ty))
    }

    pub(super) fn store(&mut self, body: &mut Body) -> Parsed<Inst> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        self.typed_operands(body, 2)?;
        let access = self.plain_or_atomic_access(body.operands[0].1, atomic, volatile)?;
        Ok(Inst::new(Op::Store(access), TypeId::VOID))
    }

    fn plain_or_atomic_access(&mut self, ty: TypeId, atomic: bool, volatile: bool) -> Parsed<Access> {
        let (scope, ordering) = if atomic { self.scope_and_ordering()? } else { (None, Ordering::NotAtomic) };
        let align = self.stated_alignment()?.unwrap_or_else(|| self.module.layout.abi_align(ty));
        Ok(Access { align, volatile, ordering, scope })
    }

    pub(super) fn fence(&mut self, _: &mut Body) -> Parsed<Inst> {
        let (scope, ordering) = self.scope_and_ordering()?;
        Ok(Inst::new(Op::Fence { ordering, scope }, TypeId::VOID))
    }

    pub(super) fn cmpxchg(&mut self, body: &mut Body) -> Parsed<Inst> {
        let start = self.start();
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        let ty = self.typed_operands(body, 3)?;
        let (scope, ordering) = self.scope_and_ordering()?;
        let failure = self.ordering()?;
        let access = Access { align: self.atomic_alignment(ty)?, volatile, ordering, scope };
        let result = StructType { name: None, fields: [ty, TypeId::I1].into(), packed: false };
        let result = self.checked_type(Type::Struct(result), self.since(start))?;
        Ok(Inst::new(Op::CmpXchg { access, failure, weak }, result))
    }

    pub(super) fn atomicrmw(&mut self, body: &mut Body) -> Parsed<Inst> {
        let volatile = self.eat_word("volatile");
        let op = self.keyword("an operation such as `add` or `xchg`")?;
        let ty = self.typed_operands(body, 2)?;
        let (scope, ordering) = self.scope_and_ordering()?;
        let access = Access { align: self.atomic_alignment(ty)?, volatile, ordering, scope };
        Ok(Inst::new(Op::AtomicRmw { op, access }, ty))
    }

    fn stated_alignment(&mut self) -> Parsed<Option<Align>> {
        if !self.eat_operand_comma() {
            return Ok(None);
        }
        self.expect_word("align")?;
        self.alignment()
    }

    /// An atomic operation is aligned to its size unless it says otherwise.
    fn atomic_alignment(&mut self, ty: TypeId) -> Parsed<Align> {
        let stated = self.stated_alignment()?;
        Ok(stated.or_else(|| Align::new(self.module.layout.store_size(ty)?)).unwrap_or(Align::ONE))
    }

    fn scope_and_ordering(&mut self) -> Parsed<(Option<Symbol>, Ordering)> {
        let scope = if self.eat_word("syncscope") {
            Some(self.parenthesized(Self::string)?).filter(|&scope| !self.module.symbols[scope].is_empty())
        } else {
            self.eat_one_of(&["singlethread"])
        };
        Ok((scope, self.ordering()?))
    }

    fn ordering(&mut self) -> Parsed<Ordering> {
        let ordering = if self.word() == b"not_atomic" { None } else { self.eat_keyword() };
        ordering.ok_or_else(|| self.expected("an ordering such as `monotonic` or `seq_cst`"))
    }
}
