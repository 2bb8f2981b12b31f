//! Copies the instructions of a callee into its caller.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use passlens_ir::{BlockId, DebugRecord, Inst, InstId, MdKind, Op, Place, Tail, Value};

use super::callee::Callee;
use super::locations::Locations;
use super::scopes::Scopes;
use crate::Editor;
use crate::editor::records::map_record;

pub(super) struct Copier<'a> {
    callee: &'a Callee,
    args: Vec<Value>,
    insts: SecondaryMap<InstId, Option<InstId>>,
    blocks: SecondaryMap<BlockId, Option<BlockId>>,
    locations: Locations,
    scopes: Scopes,
    /// The landing pad of the call, if it is an `invoke`.
    outer_pad: Option<InstId>,
    /// In the order of their making.
    pub copies: Vec<InstId>,
}

impl<'a> Copier<'a> {
    pub fn new(editor: &mut Editor, call: InstId, callee: &'a Callee, args: Vec<Value>) -> Self {
        let func = editor.func();
        let outer_pad = func.named_blocks(call).get(1).map(|&unwind| func.first_non_phi(unwind));
        let locations = Locations::new(editor.facts(), call);
        let scopes = Scopes::declare(editor, call, callee);
        let (insts, blocks, copies) = Default::default();
        Self { callee, args, insts, blocks, locations, scopes, outer_pad, copies }
    }

    pub fn value(&self, original: Value) -> Value {
        self.try_value(original).expect("a value is copied before those that it dominates")
    }

    fn try_value(&self, original: Value) -> Option<Value> {
        match original {
            Value::Const(_) => Some(original),
            Value::Arg(arg) => Some(self.args[arg.as_u32() as usize]),
            Value::Inst(inst) => self.insts[inst].map(Value::Inst),
        }
    }

    fn is_slot(&self, inst: InstId) -> bool {
        matches!(self.callee.body[inst].op, Op::Alloca { .. })
    }

    /// They go to the caller's entry, so that a call in a loop does not grow the stack.
    pub fn copy_slots(&mut self, editor: &mut Editor) {
        let body = &self.callee.body;
        for inst in body.insts_backward(body.entry()) {
            if self.is_slot(inst) {
                self.copy(editor, inst, Place::Start(editor.func().entry()));
            }
        }
    }

    /// Copies a body of one block to just before `next`, and gives what it returns.
    pub fn copy_straight(&mut self, editor: &mut Editor, next: InstId) -> Option<Value> {
        let body = &self.callee.body;
        let (own_records, ret) = (editor.take_records(next), body.terminator(body.entry()));
        for inst in body.insts(body.entry()) {
            if inst != ret && !self.is_slot(inst) {
                self.copy(editor, inst, Place::Before(next));
            }
        }
        let left = self.copy_records(editor, body.entry());
        left.into_iter().chain(own_records).for_each(|record| editor.add_record(next, record));
        body.operands(ret).first().map(|&result| self.value(result))
    }

    /// Copies the reachable blocks to just before `rest`, and gives the copy of the entry.
    pub fn copy_blocks(&mut self, editor: &mut Editor, rest: BlockId) -> BlockId {
        let Callee { body, blocks, .. } = self.callee;
        for &block in blocks {
            self.blocks[block] =
                Some(editor.add_block(editor.derived_name(body[block].name, ".i"), Some(rest)));
        }
        for inst in blocks.iter().flat_map(|&block| body.insts(block)) {
            if !self.is_slot(inst) {
                self.copy(editor, inst, Place::End(self.block(body.block_of(inst))));
            }
        }
        for &block in blocks {
            for phi in body.phis(block) {
                let copy = self.insts[phi].expect("it was copied");
                for (source, value) in body.incoming(phi).filter(|&(source, _)| self.blocks[source].is_some())
                {
                    editor.push_pair(copy, self.value(value), self.block(source));
                }
            }
            self.copy_records(editor, block);
        }
        self.block(body.entry())
    }

    fn block(&self, original: BlockId) -> BlockId {
        self.blocks[original].expect("it is reachable")
    }

    /// A phi is copied without its pairs, which may name values that come later.
    fn copy(&mut self, editor: &mut Editor, inst: InstId, place: Place) {
        let (module, body) = (editor.module, &self.callee.body);
        let mut data = Inst { name: editor.derived_name(body[inst].name, ".i"), ..body[inst] };
        data.location = self.locations.of(module, data.location).filter(|_| !self.is_slot(inst));
        data.metadata = module.metadata.with(data.metadata, MdKind::DiAssignId, None);
        data.metadata = self.locations.in_loop_marking(module, data.metadata);
        data.metadata = self.scopes.tag(module, data.metadata, self.callee.restrictions.of(inst));
        let (mut operands, mut targets) = (Vec::new(), Vec::new());
        if !data.op.is_phi() {
            operands.extend(body.operands(inst).iter().map(|&operand| self.value(operand)));
            targets.extend(body.named_blocks(inst).iter().map(|&target| self.block(target)));
        }
        if module.intrinsic(body, inst) == Some(passlens_ir::Intrinsic::NoaliasScopeDecl) {
            operands[1] = self.scopes.declared(module, operands[1]);
        }
        // `tail` promised to leave the callee's slots alone, which says nothing of the caller's.
        if let Some(call) = data.op.call_mut().filter(|call| call.tail == Tail::Tail) {
            call.tail = Tail::Unmarked;
        }
        // An inner pad must now stop whatever the outer one would have.
        if let (Op::LandingPad { cleanup }, Some(outer)) = (&mut data.op, self.outer_pad) {
            *cleanup |= editor.func()[outer].op == Op::LandingPad { cleanup: true };
            operands.extend_from_slice(editor.func().operands(outer));
        }
        let copy = editor.insert_with_blocks(data, &operands, &targets, place);
        self.insts[inst] = Some(copy);
        self.copies.push(copy);
    }

    /// Gives back the records after the last instruction that was copied.
    fn copy_records(&mut self, editor: &mut Editor, block: BlockId) -> Vec<Rc<DebugRecord>> {
        let (module, body, mut pending) = (editor.module, &self.callee.body, Vec::new());
        for inst in body.insts(block) {
            for record in body.records_before(inst) {
                let unknown = |value| module.constants.poison(module.type_of(body, value)).into();
                let copied = |value| body.described_value(value).and_then(|value| self.try_value(value));
                let record = map_record(record, |value| copied(value).unwrap_or_else(|| unknown(value)));
                pending.extend(self.locations.in_record(module, record).map(Rc::new));
            }
            if let Some(copy) = self.insts[inst].filter(|_| !self.is_slot(inst)) {
                pending.drain(..).for_each(|record| editor.add_record(copy, record));
            }
        }
        pending
    }
}
