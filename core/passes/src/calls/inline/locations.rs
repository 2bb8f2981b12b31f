//! Debug locations of copied code: each keeps its line, and adds the call that it was inlined at.

use passlens_analysis::Facts;
use passlens_ir::metadata::{FieldValue, MdField};
use passlens_ir::{
    Attachments, DebugRecord, InstId, MdId, MdKind, MdNode, MdOperand, Module, RecordKind, RecordOperand,
};
use rustc_hash::FxHashMap;

/// Real chains of inlined calls are short. This cuts a malformed one that is a cycle.
const LONGEST_CHAIN: usize = 1000;

pub(super) struct Locations {
    /// Where the call is, and a distinct copy of that. `None` if the caller has no debug information.
    call: Option<(MdId, MdId)>,
    moved: FxHashMap<MdId, MdId>,
}

fn field(module: &Module, key: &str, node: MdId) -> MdField {
    MdField { key: Some(module.symbols.intern(key)), value: FieldValue::Operand(MdOperand::Node(node)) }
}

fn location(module: &Module, distinct: bool, fields: impl IntoIterator<Item = MdField>) -> MdId {
    let kind = module.symbols.intern("DILocation");
    module.metadata.add(MdNode::Specialized { distinct, kind, fields: fields.into_iter().collect() })
}

fn is_location(module: &Module, node: MdId) -> bool {
    matches!(module.metadata[node], MdNode::Specialized { kind, .. } if module.symbols[kind] == *b"DILocation")
}

impl Locations {
    pub fn new(facts: Facts, call: InstId) -> Self {
        let module = facts.module();
        let call = module.metadata.get(module[facts.func().id()].metadata, MdKind::Dbg).map(|subprogram| {
            let no_line = || location(module, false, [field(module, "scope", subprogram)]);
            let at = facts.func()[call].location.unwrap_or_else(no_line);
            (at, location(module, true, module.metadata[at].fields().iter().cloned()))
        });
        Self { call, moved: FxHashMap::default() }
    }

    /// What had no location of its own is put down to the call.
    pub fn of(&mut self, module: &Module, original: Option<MdId>) -> Option<MdId> {
        let (at, inlined_at) = self.call?;
        let key = Some(module.symbols.intern("inlinedAt"));
        let outer = |&node: &MdId| match module.md_field(node, "inlinedAt")? {
            FieldValue::Operand(operand) => operand.as_node(),
            _ => None,
        };
        let chain: Vec<MdId> = std::iter::successors(original, outer).take(LONGEST_CHAIN).collect();
        let mut outer = None;
        for node in chain.into_iter().rev() {
            let kept = module.metadata[node].fields().iter().filter(|field| field.key != key).cloned();
            let fields = kept.chain([field(module, "inlinedAt", outer.unwrap_or(inlined_at))]);
            outer = Some(
                *self
                    .moved
                    .entry(node)
                    .or_insert_with(|| location(module, module.metadata[node].is_distinct(), fields)),
            );
        }
        outer.or(Some(at))
    }

    /// `!llvm.loop` names the start and the end of its loop, and is distinct for each loop.
    pub fn in_loop_marking(&mut self, module: &Module, attachments: Attachments) -> Attachments {
        let Some(marking) = module.metadata.get(attachments, MdKind::Loop) else { return attachments };
        if !self.moved.contains_key(&marking) {
            let id = module.metadata.reserve();
            let mut operands = vec![MdOperand::Node(id)];
            for &operand in module.metadata[marking].operands().iter().skip(1) {
                match operand.as_node().filter(|&node| is_location(module, node)) {
                    Some(node) => operands.extend(self.of(module, Some(node)).map(MdOperand::Node)),
                    None => operands.push(operand),
                }
            }
            module.metadata.define(id, MdNode::Tuple { distinct: true, operands: operands.into() });
            self.moved.insert(marking, id);
        }
        module.metadata.with(attachments, MdKind::Loop, Some(self.moved[&marking]))
    }

    /// A record of an assignment is dropped, with the mark on its store: two copies could not be told apart.
    pub fn in_record(&mut self, module: &Module, mut record: DebugRecord) -> Option<DebugRecord> {
        let RecordOperand::Metadata(MdOperand::Node(at)) = record.operands.last_mut()? else { return None };
        *at = self.of(module, Some(*at))?;
        (record.kind != RecordKind::Assign).then_some(record)
    }
}
