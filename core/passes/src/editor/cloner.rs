//! Copies a region of code, from another function or within one, and says what stands for each of its values.
//!
//! Inlining copies a whole callee, and rotation the instructions of one header. To copy a block for
//! only one of its ways in, as unrolling and jump threading do, first [`Cloner::map`] its phis.

use std::sync::Arc;

use passlens_ir::{BlockId, DebugRecord, Function, InsertPoint, Inst, InstId, Module, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::records::map_record;
use crate::{Editor, Event};

/// What a pass changes in each copy, besides its name, operands and targets.
pub trait Adapter {
    fn adapt_inst(&mut self, _: &Editor, _original: InstId, _copy: &mut Inst, _operands: &mut Vec<Value>) {}

    /// `None` drops the record.
    fn adapt_record(&mut self, _: &Module, record: DebugRecord) -> Option<DebugRecord> {
        Some(record)
    }
}

impl Adapter for () {}

pub struct Cloner<A = ()> {
    /// `None` for the function being edited, where all that is not copied stands for itself.
    source: Option<Arc<Function>>,
    /// What the name of each copy ends in.
    suffix: Box<str>,
    adapter: A,
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<BlockId, BlockId>,
    /// Each original and its copy, in the order of their making.
    copies: Vec<(InstId, InstId)>,
}

impl Cloner {
    /// Its copies are recorded as clones of their originals.
    pub fn within_function(suffix: &str) -> Self {
        Self::adapting(suffix, ())
    }
}

impl<A: Adapter> Cloner<A> {
    /// As [`Cloner::within_function`].
    pub fn adapting(suffix: &str, adapter: A) -> Self {
        Self::new(None, suffix, adapter)
    }

    /// Its copies are recorded as inlined, since their originals are no part of the function being edited.
    pub fn from_callee(callee: Arc<Function>, args: &[Value], suffix: &str, adapter: A) -> Self {
        let mut values = FxHashMap::default();
        values.reserve(callee.all_insts().count() + args.len());
        values.extend(callee.args().map(Value::Arg).zip(args.iter().copied()));
        Self { values, ..Self::new(Some(callee), suffix, adapter) }
    }

    fn new(source: Option<Arc<Function>>, suffix: &str, adapter: A) -> Self {
        let (values, blocks, copies) = Default::default();
        Self { source, suffix: suffix.into(), adapter, values, blocks, copies }
    }

    /// Lets `value` stand for `original`, which then is left out when its block is copied.
    pub fn map(&mut self, original: InstId, value: Value) {
        self.values.insert(original.into(), value);
    }

    pub fn value(&self, original: Value) -> Value {
        self.try_value(original).expect("a value is copied before those that it dominates")
    }

    pub fn block(&self, original: BlockId) -> BlockId {
        self.try_block(original).expect("a callee's reachable blocks are all copied")
    }

    pub fn copies(&self) -> impl Iterator<Item = InstId> {
        self.copies.iter().map(|&(_, copy)| copy)
    }

    fn try_value(&self, original: Value) -> Option<Value> {
        let is_shared = self.source.is_none() || original.as_const().is_some();
        self.values.get(&original).copied().or(is_shared.then_some(original))
    }

    fn try_block(&self, original: BlockId) -> Option<BlockId> {
        self.blocks.get(&original).copied().or(self.source.is_none().then_some(original))
    }

    fn source<'a>(&'a self, editor: &'a Editor) -> &'a Function {
        self.source.as_deref().unwrap_or(editor.func())
    }

    /// A phi is copied without its pairs, which may name values that come later.
    pub fn clone_inst(&mut self, editor: &mut Editor, original: InstId, place: InsertPoint) -> InstId {
        let source = self.source(editor);
        let mut inst =
            Inst { name: editor.derived_name(source[original].name, &self.suffix), ..source[original] };
        let (mut operands, mut targets) =
            (Vec::with_capacity(source.operands(original).len()), SmallVec::<[_; 2]>::new());
        if !inst.op.is_phi() {
            operands.extend(source.operands(original).iter().map(|&operand| self.value(operand)));
            targets.extend(source.named_blocks(original).iter().map(|&target| self.block(target)));
        }
        self.adapter.adapt_inst(editor, original, &mut inst, &mut operands);
        let copy = editor.create_at(inst, &operands, &targets, place);
        editor.log(match &self.source {
            Some(callee) => Event::Inlined { callee: callee.id(), from: original, to: copy },
            None => Event::Cloned { from: original, to: copy },
        });
        self.map(original, copy.into());
        self.copies.push((original, copy));
        copy
    }

    /// Copies `region`, given in reverse postorder, to just before the block `before`.
    ///
    /// Edges that leave it keep their targets: see [`Self::extend_phis`]. Edges into it are the caller's to make.
    pub fn clone_blocks(&mut self, editor: &mut Editor, region: &[BlockId], before: Option<BlockId>) {
        for &block in region {
            let name = editor.derived_name(self.source(editor)[block].name, &self.suffix);
            self.blocks.insert(block, editor.add_block(name, before));
        }
        let mut made = Vec::new();
        for &block in region {
            let first = self.copies.len();
            for inst in self.unmapped(editor, block) {
                self.clone_inst(editor, inst, InsertPoint::End(self.block(block)));
            }
            made.push(first..self.copies.len());
        }
        for (&block, made) in region.iter().zip(made) {
            let made = self.copies[made].to_vec();
            made.iter().for_each(|&(original, copy)| self.fill_phi(editor, original, copy));
            self.clone_records(editor, block, &made);
        }
    }

    /// Copies all of a block but its terminator to just before `next`. Its phis must have been mapped.
    pub fn clone_straight(&mut self, editor: &mut Editor, block: BlockId, next: InstId) {
        let (own_records, first) = (editor.take_records(next), self.copies.len());
        let terminator = self.source(editor).terminator(block);
        for inst in self.unmapped(editor, block).into_iter().filter(|&inst| inst != terminator) {
            self.clone_inst(editor, inst, InsertPoint::Before(next));
        }
        let made = self.copies[first..].to_vec();
        let trailing = self.clone_records(editor, block, &made);
        trailing.into_iter().chain(own_records).for_each(|record| editor.add_record(next, record));
    }

    /// For a new edge from `copy` to `target`, which brings what stands for the values that `original` brings.
    pub fn extend_phis(&self, editor: &mut Editor, target: BlockId, original: BlockId, copy: BlockId) {
        for phi in editor.func().phis(target).collect::<Vec<_>>() {
            let value = editor.func().incoming_from(phi, original).expect("the original leads to the target");
            editor.push_pair(phi, self.value(value), copy);
        }
    }

    /// Copies of the debug records before `original`. A value that has no copy is unknown in them.
    pub fn records_before(&mut self, editor: &Editor, original: InstId) -> Vec<Arc<DebugRecord>> {
        let (module, source) = (editor.module, self.source(editor));
        let copied = |value| match source.described_value(value).and_then(|value| self.try_value(value)) {
            None if self.source.is_some() => module.constants.poison(module.type_of(source, value)).into(),
            copy => copy.unwrap_or(value),
        };
        let records: Vec<_> =
            source.records_before(original).iter().map(|record| map_record(record, copied)).collect();
        records
            .into_iter()
            .filter_map(|record| self.adapter.adapt_record(module, record).map(Arc::new))
            .collect()
    }

    fn unmapped(&self, editor: &Editor, block: BlockId) -> Vec<InstId> {
        self.source(editor).insts(block).filter(|&inst| !self.values.contains_key(&inst.into())).collect()
    }

    /// A pair from a block that a callee never reaches is left out.
    fn fill_phi(&self, editor: &mut Editor, original: InstId, copy: InstId) {
        if editor.func()[copy].op.is_phi() {
            let pairs = self.source(editor).incoming(original);
            let pairs: Vec<_> =
                pairs.filter_map(|(from, value)| Some((self.try_block(from)?, self.value(value)))).collect();
            pairs.into_iter().for_each(|(from, value)| editor.push_pair(copy, value, from));
        }
    }

    /// Gives back the records of `block` that come after the last of the copies `made` from it.
    fn clone_records(
        &mut self,
        editor: &mut Editor,
        block: BlockId,
        made: &[(InstId, InstId)],
    ) -> Vec<Arc<DebugRecord>> {
        let source = self.source(editor);
        let insts: Vec<InstId> = source.insts(block).take_while(|_| source.has_records()).collect();
        let (mut pending, mut made) = (Vec::new(), made.iter().peekable());
        for inst in insts {
            pending.extend(self.records_before(editor, inst));
            if let Some(&(_, copy)) = made.next_if(|&&(original, _)| original == inst) {
                pending.drain(..).for_each(|record| editor.add_record(copy, record));
            }
        }
        pending
    }
}
