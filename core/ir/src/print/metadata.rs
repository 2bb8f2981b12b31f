//! Metadata nodes, attachments and debug records.

use super::numbering::Gap;
use super::writer::{Writer, is_name_byte, push_escape};
use crate::metadata::{FieldValue, MdField};
use crate::{Attachments, DebugRecord, MdId, MdKind, MdNode, MdOperand, Module, RecordOperand, Value};

/// Whether LLVM writes the node in place and gives it no number. Such a node refers to no other.
pub(super) fn is_written_in_place(module: &Module, node: &MdNode) -> bool {
    matches!(node, MdNode::Specialized { kind, distinct: false, .. } if &module.symbols[*kind] == b"DIExpression")
        && node.children().next().is_none()
}

impl Writer<'_> {
    pub(super) fn node(&mut self, node: MdId) {
        let module = self.module;
        if is_written_in_place(module, &module.metadata[node]) {
            return self.node_contents(&module.metadata[node]);
        }
        self.put("!");
        if self.is_in_whole_module() {
            self.leave_gap(Gap::Node(node));
        } else if let Some(number) = module.metadata.lasting_number(node) {
            self.number(number);
        } else {
            self.put("{...}");
        }
    }

    pub(super) fn node_definition(&mut self, node: MdId) {
        self.node(node);
        self.put(" = ");
        self.node_contents(&self.module.metadata[node]);
    }

    fn node_contents(&mut self, node: &MdNode) {
        self.put(if node.is_distinct() { "distinct !" } else { "!" });
        match node {
            MdNode::Tuple { operands, .. } => self.metadata_list(operands),
            MdNode::Specialized { kind, fields, .. } => {
                self.verbatim(*kind);
                self.put("(");
                self.list(fields, Self::field);
                self.put(")");
            }
        }
    }

    fn metadata_list(&mut self, operands: &[MdOperand]) {
        self.put("{");
        self.list(operands.iter().copied(), Self::metadata_operand);
        self.put("}");
    }

    pub(super) fn metadata_operand(&mut self, operand: MdOperand) {
        match operand {
            MdOperand::Null => self.put("null"),
            MdOperand::Node(node) => self.node(node),
            MdOperand::String(text) => self.string_after("!", Some(text)),
            MdOperand::Const(constant) => self.typed_constant(constant),
        }
    }

    fn field(&mut self, field: &MdField) {
        if let Some(key) = field.key {
            self.identifier(&self.module.symbols[key]);
            self.put(": ");
        }
        match &field.value {
            FieldValue::Operand(MdOperand::String(text)) => self.string(*text),
            FieldValue::Operand(operand) => self.metadata_operand(*operand),
            FieldValue::Number(number) => self.number(*number),
            FieldValue::Word(text) => self.verbatim(*text),
            FieldValue::List(operands) => self.metadata_list(operands),
        }
    }

    pub(super) fn metadata_name(&mut self, name: &[u8]) {
        self.put("!");
        for (position, &byte) in name.iter().enumerate() {
            if (is_name_byte(byte) || byte == b'$') && !(position == 0 && byte.is_ascii_digit()) {
                self.out.push(byte);
            } else {
                push_escape(&mut self.out, byte);
            }
        }
    }

    pub(super) fn attachments(&mut self, attachments: Attachments, separator: &str) {
        if attachments != Attachments::NONE {
            for &(kind, node) in &self.module.metadata[attachments] {
                self.attachment(kind, node, separator);
            }
        }
    }

    pub(super) fn attachment(&mut self, kind: MdKind, node: MdId, separator: &str) {
        use MdKind::*;
        if self.brief && matches!(kind, Dbg | Tbaa | TbaaStruct | Loop | DiAssignId) {
            return;
        }
        self.put(separator);
        match kind {
            Other(name) => self.metadata_name(&self.module.symbols[name]),
            known => self.metadata_name(<&str>::from(known).as_bytes()),
        }
        self.put(" ");
        self.node(node);
    }

    pub(super) fn record(&mut self, record: &DebugRecord) {
        self.put("#dbg_");
        self.put(record.kind.into());
        self.put("(");
        self.list(&record.operands, |writer, operand| match operand {
            RecordOperand::Value(value) => writer.described_value(*value),
            RecordOperand::Metadata(operand) => writer.metadata_operand(*operand),
            RecordOperand::ArgList(values) => {
                writer.put("!DIArgList(");
                writer.list(values.iter().copied(), Self::described_value);
                writer.put(")");
            }
        });
        self.put(")");
    }

    fn described_value(&mut self, value: Value) {
        let described = self.locals.as_ref().and_then(|(func, _)| func.described_value(value));
        let poison = || Some(self.module.constants.poison(self.type_of(value)?).into());
        self.typed_value(described.or_else(poison).unwrap_or(value));
    }
}
