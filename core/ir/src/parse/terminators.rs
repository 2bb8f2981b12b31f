//! Branches, returns and the instructions that handle exceptions.

use super::body::Body;
use super::{Kind, Parsed, Parser};
use crate::{Inst, Op, TypeId};

impl Parser<'_> {
    pub(super) fn ret(&mut self, body: &mut Body) -> Parsed<Inst> {
        let ty = self.any_type()?;
        if ty != TypeId::VOID {
            self.operand(body, ty)?;
        }
        Ok(Inst::new(Op::Ret, TypeId::VOID))
    }

    pub(super) fn branch(&mut self, body: &mut Body) -> Parsed<Inst> {
        if self.word() == b"label" {
            self.target(body)?;
            return Ok(Inst::new(Op::Br, TypeId::VOID));
        }
        self.operand_and_target(body)?;
        self.comma()?;
        self.target(body)?;
        Ok(Inst::new(Op::CondBr, TypeId::VOID))
    }

    fn operand_and_target(&mut self, body: &mut Body) -> Parsed<()> {
        self.typed_operand(body)?;
        self.comma()?;
        self.target(body)
    }

    pub(super) fn switch(&mut self, body: &mut Body) -> Parsed<Inst> {
        self.operand_and_target(body)?;
        self.expect(Kind::OpenBracket)?;
        while !self.eat(Kind::CloseBracket) {
            self.operand_and_target(body)?;
        }
        Ok(Inst::new(Op::Switch, TypeId::VOID))
    }

    pub(super) fn indirect_branch(&mut self, body: &mut Body) -> Parsed<Inst> {
        self.typed_operand(body)?;
        self.comma()?;
        self.target_list(body)?;
        Ok(Inst::new(Op::IndirectBr, TypeId::VOID))
    }

    pub(super) fn target_list(&mut self, body: &mut Body) -> Parsed<()> {
        self.expect(Kind::OpenBracket)?;
        self.list(Kind::CloseBracket, |parser| parser.target(body))
    }

    pub(super) fn landing_pad(&mut self, body: &mut Body) -> Parsed<Inst> {
        let ty = self.value_type()?;
        let cleanup = self.eat_word("cleanup");
        while self.eat_word("catch") || self.eat_word("filter") {
            let clause = self.static_constant(None)?;
            body.operands.push((clause.into(), self.module.constants[clause].ty));
        }
        Ok(Inst::new(Op::LandingPad { cleanup }, ty))
    }

    fn pad_after(&mut self, word: &str, body: &mut Body) -> Parsed<()> {
        self.expect_word(word)?;
        self.operand(body, TypeId::TOKEN)
    }

    /// Reads `unwind label %block` or `unwind to caller`, and tells whether it was the latter.
    fn unwind_target(&mut self, body: &mut Body) -> Parsed<bool> {
        self.expect_word("unwind")?;
        let to_caller = self.eat_word("to");
        if to_caller { self.expect_word("caller") } else { self.target(body) }.map(|()| to_caller)
    }

    pub(super) fn catch_switch(&mut self, body: &mut Body) -> Parsed<Inst> {
        self.pad_after("within", body)?;
        self.target_list(body)?;
        Ok(Inst::new(Op::CatchSwitch { unwinds_to_caller: self.unwind_target(body)? }, TypeId::TOKEN))
    }

    pub(super) fn funclet_pad(&mut self, body: &mut Body, op: Op) -> Parsed<Inst> {
        self.pad_after("within", body)?;
        self.expect(Kind::OpenBracket)?;
        self.list(Kind::CloseBracket, |parser| {
            let ty = parser.value_type()?;
            parser.argument_value(body, ty)
        })?;
        Ok(Inst::new(op, TypeId::TOKEN))
    }

    pub(super) fn catch_return(&mut self, body: &mut Body) -> Parsed<Inst> {
        self.pad_after("from", body)?;
        self.expect_word("to")?;
        self.target(body)?;
        Ok(Inst::new(Op::CatchRet, TypeId::VOID))
    }

    pub(super) fn cleanup_return(&mut self, body: &mut Body) -> Parsed<Inst> {
        self.pad_after("from", body)?;
        self.unwind_target(body)?;
        Ok(Inst::new(Op::CleanupRet, TypeId::VOID))
    }
}
