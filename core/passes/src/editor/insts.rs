//! Edits to instructions.

use std::sync::Arc;

use passlens_ir::{BlockId, DebugRecord, InsertPoint, Inst, InstId, MdId, MdKind, Op, Symbol, TypeId, Value};

use crate::{Edit, Editor, Event};

impl Editor<'_> {
    pub fn insert(&mut self, inst: Inst, operands: &[Value], place: InsertPoint) -> InstId {
        self.insert_with_blocks(inst, operands, &[], place)
    }

    /// For a phi or a terminator. Phis in the blocks that a terminator names are not updated.
    pub fn insert_with_blocks(
        &mut self,
        inst: Inst,
        operands: &[Value],
        blocks: &[BlockId],
        place: InsertPoint,
    ) -> InstId {
        let new = self.create_at(inst, operands, blocks, place);
        self.log(Event::Added(new));
        new
    }

    /// A phi with no incoming values yet.
    pub fn insert_phi(&mut self, block: BlockId, ty: TypeId, name: Option<Symbol>) -> InstId {
        self.insert(Inst { name, ..Inst::new(Op::Phi, ty) }, &[], InsertPoint::Start(block))
    }

    /// A copy of `original` under another name and with other operands.
    pub fn clone_with(
        &mut self,
        original: InstId,
        name: Option<Symbol>,
        operands: &[Value],
        place: InsertPoint,
    ) -> InstId {
        let blocks = self.func.named_blocks(original).to_vec();
        let copy = self.create_at(Inst { name, ..self.func[original] }, operands, &blocks, place);
        self.log(Event::Cloned { from: original, to: copy });
        copy
    }

    pub(super) fn create_at(
        &mut self,
        inst: Inst,
        operands: &[Value],
        blocks: &[BlockId],
        place: InsertPoint,
    ) -> InstId {
        let mut created = None;
        self.edit(|editor| {
            let func = editor.func_mut();
            let new = *created.insert(func.create(inst, operands, blocks));
            func.place(new, place);
            Edit::Inserted(new)
        });
        created.expect("the edit has run")
    }

    pub fn move_to(&mut self, inst: InstId, place: InsertPoint) {
        self.edit(|editor| {
            let from = editor.func.block_of(inst);
            editor.func_mut().place(inst, place);
            Edit::Moved { inst, from }
        });
        self.log(Event::Moved(inst));
    }

    /// Whatever still uses `inst` must be erased in the same commit.
    pub fn erase(&mut self, inst: InstId) {
        self.erase_as(inst, Event::Erased(inst));
    }

    /// Gives the users of `inst` another value, and erases it.
    pub fn replace(&mut self, inst: InstId, by: Value) {
        self.replace_uses(inst, by);
        self.erase_as(inst, Event::Replaced { inst, by });
    }

    /// As [`Self::replace`], when `into` now does the work of both.
    pub fn merge(&mut self, inst: InstId, into: InstId) {
        self.replace_uses(inst, into.into());
        self.erase_as(inst, Event::Merged { inst, into });
    }

    fn erase_as(&mut self, inst: InstId, event: Event) {
        self.edit(|editor| {
            let from = editor.func.block_of(inst);
            editor.func_mut().erase(inst);
            Edit::Erased { inst, from }
        });
        self.log(event);
    }

    pub fn replace_uses(&mut self, old: impl Into<Value>, new: Value) {
        let old = old.into();
        if self.options().record {
            self.report.lineage.extend(self.func.users(old).map(Event::Changed));
        }
        self.edit(|editor| {
            editor.func_mut().replace_all_uses(old, new);
            Edit::Renamed
        });
    }

    pub fn set_operand(&mut self, inst: InstId, index: usize, value: Value) {
        self.change(inst, |func| func.set_operand(inst, index, value));
    }

    /// Changes the operation, flags, name or metadata of `inst`.
    pub fn update(&mut self, inst: InstId, update: impl FnOnce(&mut Inst)) {
        let mut updated = self.func[inst];
        update(&mut updated);
        if updated != self.func[inst] {
            self.change(inst, |func| *func.inst_mut(inst) = updated);
        }
    }

    /// Sets or removes one attachment.
    pub fn set_metadata(&mut self, inst: InstId, kind: MdKind, node: Option<MdId>) {
        if self.facts().metadata(inst, kind) != node {
            let metadata = &self.module.metadata;
            self.update(inst, |inst| inst.metadata = metadata.with(inst.metadata, kind, node));
        }
    }

    /// Adds an incoming value to a phi, or a case to a switch.
    pub fn push_pair(&mut self, inst: InstId, value: Value, block: BlockId) {
        self.change(inst, |func| func.push_pair(inst, value, block));
    }

    /// Removes an incoming value of a phi or a case of a switch, and puts the last in its place.
    pub fn swap_remove_pair(&mut self, inst: InstId, index: usize) {
        self.change(inst, |func| func.swap_remove_pair(inst, index));
    }

    /// Redirects an edge of a terminator, or renames an incoming block of a phi.
    pub fn set_named_block(&mut self, inst: InstId, index: usize, block: BlockId) {
        self.change(inst, |func| func.set_named_block(inst, index, block));
    }

    fn change(&mut self, inst: InstId, change: impl FnOnce(&mut passlens_ir::Function)) {
        self.edit(|editor| {
            change(editor.func_mut());
            Edit::Changed(inst)
        });
        self.log(Event::Changed(inst));
    }

    pub fn add_record(&mut self, before: InstId, record: Arc<DebugRecord>) {
        self.edit(|editor| {
            editor.func_mut().add_record(before, record);
            Edit::Renamed
        });
    }

    pub fn take_records(&mut self, before: InstId) -> Vec<Arc<DebugRecord>> {
        let mut records = Vec::new();
        self.edit(|editor| {
            records = editor.func_mut().take_records(before);
            Edit::Renamed
        });
        records
    }
}
