//! Choosing the instruction by its keyword, and those that only compute a value.

use super::body::Body;
use super::{Kind, Parsed, Parser, fault};
use crate::verify::computed_type;
use crate::{Flags, Inst, Op, TypeId};

impl Parser<'_> {
    /// Leaves the operands in `body`. `None` for a call that has become a debug record.
    pub(super) fn instruction(&mut self, body: &mut Body) -> Parsed<Option<Inst>> {
        let rest: fn(&mut Self, &mut Body) -> Parsed<Inst> = match self.word() {
            b"load" => Self::load,
            b"store" => Self::store,
            b"alloca" => Self::alloca,
            b"fence" => Self::fence,
            b"cmpxchg" => Self::cmpxchg,
            b"atomicrmw" => Self::atomicrmw,
            b"br" => Self::branch,
            b"ret" => Self::ret,
            b"switch" => Self::switch,
            b"indirectbr" => Self::indirect_branch,
            b"unreachable" => |_, _| Ok(Inst::new(Op::Unreachable, TypeId::VOID)),
            b"resume" => {
                |parser, body| parser.typed_operand(body).map(|_| Inst::new(Op::Resume, TypeId::VOID))
            }
            b"landingpad" => Self::landing_pad,
            b"catchswitch" => Self::catch_switch,
            b"catchpad" => |parser, body| parser.funclet_pad(body, Op::CatchPad),
            b"cleanuppad" => |parser, body| parser.funclet_pad(body, Op::CleanupPad),
            b"catchret" => Self::catch_return,
            b"cleanupret" => Self::cleanup_return,
            b"phi" => Self::phi,
            b"freeze" => |parser, body| Ok(Inst::new(Op::Freeze, parser.typed_operand(body)?)),
            b"va_arg" => Self::va_arg,
            b"call" | b"tail" | b"musttail" | b"notail" | b"invoke" | b"callbr" => return self.call(body),
            _ => return self.computation(body).map(Some),
        };
        self.advance();
        rest(self, body).map(Some)
    }

    fn computation(&mut self, body: &mut Body) -> Parsed<Inst> {
        let start = self.start();
        let Some((mut op, flags)) = self.computation_opcode()? else {
            return Err(self.expected("an instruction"));
        };
        let mut target = None;
        match &mut op {
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) => {
                let ty = self.typed_operand(body)?;
                self.comma()?;
                self.operand(body, ty)?;
            }
            Op::Cast(_) => {
                self.typed_operand(body)?;
                self.expect_word("to")?;
                target = Some(self.value_type()?);
            }
            Op::Gep { source } => {
                *source = self.any_type()?;
                self.comma()?;
                self.typed_operand(body)?;
                while self.eat_operand_comma() {
                    self.typed_operand(body)?;
                }
            }
            Op::ExtractValue(path) => *path = self.member_path(body, 1)?,
            Op::InsertValue(path) => *path = self.member_path(body, 2)?,
            Op::FNeg => drop(self.typed_operands(body, 1)?),
            Op::ExtractElement => drop(self.typed_operands(body, 2)?),
            _ => drop(self.typed_operands(body, 3)?),
        }
        let ty = computed_type(&self.module, op, &body.operands, target);
        Ok(with_flags(op, ty.map_err(|message| fault(self.since(start), message))?, flags))
    }

    fn member_path(&mut self, body: &mut Body, operands: usize) -> Parsed<crate::Indices> {
        self.typed_operands(body, operands)?;
        self.comma()?;
        let mut path = smallvec::SmallVec::<[u32; 4]>::from_elem(self.number()?, 1);
        while self.eat_operand_comma() {
            path.push(self.number()?);
        }
        Ok(self.module.indices.intern(path))
    }

    fn phi(&mut self, body: &mut Body) -> Parsed<Inst> {
        let flags = self.flags(Op::Phi)?;
        let ty = self.value_type()?;
        let mut more = self.at(Kind::OpenBracket);
        while more {
            self.expect(Kind::OpenBracket)?;
            self.operand(body, ty)?;
            self.comma()?;
            self.block_operand(body)?;
            self.expect(Kind::CloseBracket)?;
            more = self.eat_operand_comma();
        }
        Ok(with_flags(Op::Phi, ty, flags))
    }

    fn va_arg(&mut self, body: &mut Body) -> Parsed<Inst> {
        self.typed_operand(body)?;
        self.comma()?;
        Ok(Inst::new(Op::VaArg, self.value_type()?))
    }
}

pub(super) fn with_flags(op: Op, ty: TypeId, flags: Flags) -> Inst {
    Inst { flags, ..Inst::new(op, ty) }
}
