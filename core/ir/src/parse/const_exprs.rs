//! Constant expressions, those that LLVM 22 no longer has included.

use smallvec::SmallVec;

use super::{Kind, Parsed, Parser, Span, fault};
use crate::verify::computed_type;
use crate::{ConstExpr, ConstId, ConstKind, Flags, Op, TypeId, Value};

impl Parser<'_> {
    pub(super) fn constant_expression(&mut self, wanted: TypeId) -> Parsed<ConstId> {
        let start = self.start();
        let Some((mut op, flags)) = self.computation_opcode()? else {
            return Err(self.expected_value(wanted));
        };
        let inrange = self.eat_word("inrange").then(|| self.parenthesized(Self::offset_range)).transpose()?;
        self.expect(Kind::OpenParen)?;
        if let Op::Gep { source } = &mut op {
            *source = self.any_type()?;
            self.comma()?;
        }
        let (mut operands, mut indices, mut target) = (Vec::new(), Vec::new(), None);
        self.list(Kind::CloseParen, |parser| {
            if parser.at(Kind::Int) && matches!(op, Op::ExtractValue(_) | Op::InsertValue(_)) {
                return parser.number().map(|index| indices.push(index));
            }
            // The old `inrange` marked an index. Like LLVM, drop that promise.
            parser.eat_word("inrange");
            operands.push(parser.typed_constant()?);
            if matches!(op, Op::Cast(_)) {
                parser.expect_word("to")?;
                target = Some(parser.value_type()?);
            }
            Ok(())
        })?;
        if let Op::ExtractValue(path) | Op::InsertValue(path) = &mut op {
            *path = self.module.indices.intern(indices);
        }
        self.expression(
            ConstExpr { op, flags, operands: operands.into(), inrange },
            target,
            self.since(start),
        )
    }

    pub(super) fn offset_range(&mut self) -> Parsed<(i64, i64)> {
        let start = self.number()?;
        self.comma()?;
        Ok((start, self.number()?))
    }

    fn expression(&mut self, expr: ConstExpr, target: Option<TypeId>, span: Span) -> Parsed<ConstId> {
        let constants = &self.module.constants;
        let operands: SmallVec<[_; 4]> =
            expr.operands.iter().map(|&id| (Value::Const(id), constants[id].ty)).collect();
        let ty = computed_type(&self.module, expr.op, &operands, target)
            .map_err(|message| fault(span, message))?;
        if let Some(folded) = super::upgrade::fold_expression(&self.module, &expr, ty) {
            return Ok(folded);
        }
        let dropped =
            !expr.op.is_kept_in_constants() || expr.operands.iter().any(|id| self.dropped_exprs.contains(id));
        let constant = constants.intern(ty, ConstKind::Expr(Box::new(expr)));
        if dropped {
            self.dropped_exprs.insert(constant);
        }
        Ok(constant)
    }

    /// The keyword of an operation without side effects, with its flags and predicate.
    pub(super) fn computation_opcode(&mut self) -> Parsed<Option<(Op, Flags)>> {
        let op = match self.word() {
            b"getelementptr" => Op::Gep { source: TypeId::VOID },
            b"icmp" | b"fcmp" => return self.comparison().map(Some),
            b"select" => Op::Select,
            b"fneg" => Op::FNeg,
            b"extractelement" => Op::ExtractElement,
            b"insertelement" => Op::InsertElement,
            b"shufflevector" => Op::ShuffleVector,
            b"extractvalue" => Op::ExtractValue(self.module.indices.intern([])),
            b"insertvalue" => Op::InsertValue(self.module.indices.intern([])),
            word => {
                let word = str::from_utf8(word).unwrap_or_default();
                match word.parse().map(Op::Binary).or_else(|_| word.parse().map(Op::Cast)) {
                    Ok(op) => op,
                    Err(_) => return Ok(None),
                }
            }
        };
        self.advance();
        Ok(Some((op, self.flags(op)?)))
    }

    fn comparison(&mut self) -> Parsed<(Op, Flags)> {
        let is_integer = self.word() == b"icmp";
        self.advance();
        if is_integer {
            let flags = if self.eat_word("samesign") { Flags::SAMESIGN } else { Flags::empty() };
            return Ok((Op::ICmp(self.keyword("a predicate such as `eq` or `slt`")?), flags));
        }
        let flags = self.flags(Op::FNeg)?;
        Ok((Op::FCmp(self.keyword("a predicate such as `oeq` or `ult`")?), flags))
    }

    pub(super) fn flags(&mut self, op: Op) -> Parsed<Flags> {
        let mut flags = Flags::empty();
        while let Some(flag) = crate::print::keywords::flag_named(self.word()) {
            if !crate::verify::allowed_flags(op).contains(flag) {
                let span = self.token.span;
                return Err(fault(span, format!("{} is not a flag of this instruction", self.quote(span))));
            }
            flags |= flag;
            self.advance();
        }
        Ok(flags)
    }
}
