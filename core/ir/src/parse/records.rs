//! Debug records, and the calls of `llvm.dbg.*` that stood for them until LLVM 18.

use super::body::Body;
use super::{Kind, Parsed, Parser, Span, fail, fault};
use crate::metadata::{FieldValue, MdField};
use crate::{DebugRecord, MdNode, MdOperand, RecordKind, RecordOperand, TypeId};

/// The part after `llvm.dbg.`, if that makes `name` one of the old debug intrinsics.
pub(super) fn debug_intrinsic(name: &[u8]) -> Option<&[u8]> {
    let rest = name.strip_prefix(b"llvm.dbg.")?;
    matches!(rest, b"value" | b"declare" | b"assign" | b"label" | b"addr").then_some(rest)
}

impl Parser<'_> {
    pub(super) fn debug_record(&mut self, body: &mut Body) -> Parsed<()> {
        let span = self.advance().span;
        let kind = record_kind(&self.text(span)["#dbg_".len()..]);
        let kind = kind.ok_or_else(|| fault(span, format!("{} is not a debug record", self.quote(span))))?;
        self.expect(Kind::OpenParen)?;
        let operands = self.list_of(Kind::CloseParen, |parser| parser.record_operand(body))?;
        self.add_record(body, DebugRecord { kind, operands }, self.since(span.start))
    }

    fn record_operand(&mut self, body: &mut Body) -> Parsed<RecordOperand> {
        let mut typed_value = |parser: &mut Self| {
            let ty = parser.value_type()?;
            parser.value(body, ty)
        };
        if self.text(self.token.span) == b"!DIArgList" {
            self.advance();
            self.expect(Kind::OpenParen)?;
            self.list_of(Kind::CloseParen, typed_value).map(RecordOperand::ArgList)
        } else if self.at_metadata() {
            self.metadata_operand().map(RecordOperand::Metadata)
        } else {
            typed_value(self).map(RecordOperand::Value)
        }
    }

    fn add_record(&self, body: &mut Body, record: DebugRecord, span: Span) -> Parsed<()> {
        // Which operands may be values; all the others are nodes.
        let shape: &[bool] = match record.kind {
            RecordKind::Label => &[false, false],
            RecordKind::Assign => &[true, false, false, false, true, false, false],
            _ => &[true, false, false, false],
        };
        let fits = |(operand, may_be_value): (&RecordOperand, &bool)| {
            *may_be_value || matches!(operand, RecordOperand::Metadata(MdOperand::Node(_)))
        };
        if record.operands.len() != shape.len() || !record.operands.iter().zip(shape).all(fits) {
            return fail(span, "these are not the operands of this kind of debug record");
        }
        body.records.push((None, record));
        Ok(())
    }

    /// Reads the rest of a call as a record, if the callee is a debug intrinsic.
    pub(super) fn debug_intrinsic_call(&mut self, body: &mut Body) -> Parsed<bool> {
        let callee = self.text(self.token.span).strip_prefix(b"@");
        let Some(name) = callee.and_then(debug_intrinsic) else { return Ok(false) };
        let start = self.advance().span.start;
        self.expect(Kind::OpenParen)?;
        let (mut operands, mut has_offset) = (Vec::new(), false);
        self.list(Kind::CloseParen, |parser| {
            let ty = parser.value_type()?;
            parser.parameter_attributes()?;
            if ty == TypeId::METADATA {
                operands.push(parser.record_operand(body)?);
            } else {
                let offset = parser.constant(ty)?;
                has_offset = !parser.module.constants.is_zero(offset);
            }
            Ok(())
        })?;
        self.function_attributes()?;
        // Without a location the debug information is broken, and stays so.
        let location = self.instruction_attachments()?.0.unwrap_or_else(|| self.module.metadata.tuple(&[]));
        // No record can hold an offset, so LLVM drops such a call too.
        if has_offset {
            return Ok(true);
        }
        if let (b"addr", Some(RecordOperand::Metadata(MdOperand::Node(expression)))) =
            (name, operands.last_mut())
        {
            *expression = self.module.metadata.add(self.dereferenced(&self.module.metadata[*expression]));
        }
        operands.push(RecordOperand::Metadata(MdOperand::Node(location)));
        let kind = record_kind(name).unwrap_or(RecordKind::Value);
        self.add_record(body, DebugRecord { kind, operands }, self.since(start)).map(|()| true)
    }

    /// `llvm.dbg.addr` described an address, which a value record says with `DW_OP_deref`.
    fn dereferenced(&self, expression: &MdNode) -> MdNode {
        let word =
            |text: &str| MdField { key: None, value: FieldValue::Word(self.module.symbols.intern(text)) };
        let mut fields = expression.fields().to_vec();
        let fragment = word("DW_OP_LLVM_fragment");
        fields.insert(
            fields.iter().position(|field| *field == fragment).unwrap_or(fields.len()),
            word("DW_OP_deref"),
        );
        MdNode::Specialized {
            distinct: false,
            kind: self.module.symbols.intern("DIExpression"),
            fields: fields.into(),
        }
    }
}

fn record_kind(name: &[u8]) -> Option<RecordKind> {
    str::from_utf8(name).ok()?.parse().ok()
}
