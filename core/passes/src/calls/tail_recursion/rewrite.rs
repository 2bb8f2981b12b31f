//! The edits that turn recursion into a loop.

use passlens_ir::{ArgId, Attachments, AttrListId, BlockId, Flags, Function, InsertPoint, InstId, Intrinsic};
use passlens_ir::{MdKind, Op, Value};
use rustc_hash::FxHashSet;

use super::tail::{Accumulation, Way};
use crate::Editor;

/// The loop, which the first call to become a jump makes and the others join.
#[derive(Default)]
pub(super) struct Repetition {
    /// The arguments that some call changes. Each gets a phi.
    changing: Vec<ArgId>,
    phis: Vec<InstId>,
    header: Option<BlockId>,
    accumulator: Option<InstId>,
    /// Before each `ret`, what combines its value with the accumulator.
    totals: FxHashSet<InstId>,
}

fn passed(func: &Function, call: InstId, arg: ArgId) -> Value {
    func.operands(call)[1 + arg.as_u32() as usize]
}

impl Repetition {
    pub fn new<'a>(func: &Function, ways: impl Iterator<Item = &'a Way> + Clone) -> Self {
        let changes = |&arg: &ArgId| ways.clone().any(|way| passed(func, way.call, arg) != arg.into());
        Self { changing: func.args().filter(changes).collect(), ..Self::default() }
    }

    pub fn add(&mut self, editor: &mut Editor, way: &Way) {
        let header = self.header.unwrap_or_else(|| self.make_header(editor));
        let (call, block) = (way.call, editor.func().block_of(way.call));
        for &inst in &way.between {
            let unguarded = editor.facts().without_guarded_promises(inst);
            editor.update(inst, |inst| *inst = unguarded);
        }
        let end = editor.func().terminator(block);
        let total = editor.func().prev_inst(end).filter(|inst| self.totals.contains(inst));
        editor.cut_off(total.unwrap_or(end));
        editor.erase(editor.func().terminator(block));
        editor.append_jump(block, header, call);
        for (&arg, &phi) in self.changing.iter().zip(&self.phis) {
            editor.push_pair(phi, passed(editor.func(), call, arg), block);
        }
        if let Some(accumulation @ Accumulation { inst, .. }) = way.accumulation {
            forget_promises(editor, inst);
            let accumulator =
                self.accumulator.unwrap_or_else(|| self.make_accumulator(editor, header, accumulation));
            let site = editor.func().uses(call).find(|site| site.user == inst).expect("it takes the result");
            editor.set_operand(inst, site.index, accumulator.into());
            editor.push_pair(accumulator, inst.into(), block);
        } else if let Some(accumulator) = self.accumulator {
            editor.push_pair(accumulator, accumulator.into(), block);
        }
        // What still uses the result can no longer be reached.
        if !editor.func().is_unused(call) {
            editor.replace_uses(call, editor.module.constants.poison(editor.func()[call].ty).into());
        }
        editor.erase(call);
    }

    /// The slots stay in the entry, so that the stack does not grow.
    fn make_header(&mut self, editor: &mut Editor) -> BlockId {
        let (func, entry) = (editor.func(), editor.func().entry());
        let is_slot = |&inst: &InstId| matches!(func[inst].op, Op::Alloca { .. });
        let first = func.insts(entry).find(|inst| !is_slot(inst)).expect("a block ends in a terminator");
        let late_slots: Vec<InstId> = func.insts_after(first).filter(is_slot).collect();
        let header = editor.split_before(first, Some(editor.module.symbols.intern("tailrecurse")));
        let jump = editor.append_jump(entry, header, first);
        late_slots.into_iter().for_each(|slot| editor.move_to(slot, InsertPoint::Before(jump)));
        for &arg in self.changing.iter().rev() {
            let name = editor.derived_name(editor.func()[arg].name, ".tr");
            let phi = editor.insert_phi(header, editor.func()[arg].ty, name);
            editor.replace_uses(arg, phi.into());
            editor.push_pair(phi, arg.into(), entry);
            self.phis.insert(0, phi);
        }
        let current = |_: &Editor, value: Value| {
            let position = value.as_arg().and_then(|arg| self.changing.binary_search(&arg).ok());
            position.map_or(value, |position| self.phis[position].into())
        };
        for block in editor.func().blocks().skip(1).collect::<Vec<_>>() {
            editor.map_records(block, &current);
        }
        forget_undeclared_scopes(editor);
        *self.header.insert(header)
    }

    /// Every way out now combines its value with what has been gathered. The newest back edge is left to the caller.
    fn make_accumulator(
        &mut self,
        editor: &mut Editor,
        header: BlockId,
        accumulation: Accumulation,
    ) -> InstId {
        let (func, symbols) = (editor.func(), &editor.module.symbols);
        let (entry, block, sources) =
            (func.entry(), func.block_of(accumulation.inst), func.predecessors(header).to_vec());
        let returns: Vec<InstId> = func.all_insts().filter(|&inst| func[inst].op == Op::Ret).collect();
        let mut operands = func.operands(accumulation.inst).to_vec();
        let accumulator =
            editor.insert_phi(header, func[accumulation.inst].ty, Some(symbols.intern("accumulator")));
        for source in sources.into_iter().filter(|&source| source != block) {
            let value = if source == entry { accumulation.identity.into() } else { accumulator.into() };
            editor.push_pair(accumulator, value, source);
        }
        for ret in returns {
            // An intrinsic has its callee before them.
            operands.splice(operands.len() - 2.., [accumulator.into(), editor.func().operands(ret)[0]]);
            let name = Some(symbols.intern("accumulated"));
            let total = editor.clone_with(accumulation.inst, name, &operands, InsertPoint::Before(ret));
            editor.set_operand(ret, 0, total.into());
            self.totals.insert(total);
        }
        *self.accumulator.insert(accumulator)
    }
}

/// With no declaration to start it anew, a scope would now span all levels instead of one.
fn forget_undeclared_scopes(editor: &mut Editor) {
    let insts: Vec<InstId> = editor.func().all_insts().collect();
    if insts.iter().all(|&inst| editor.facts().intrinsic(inst) != Some(Intrinsic::NoaliasScopeDecl)) {
        insts.into_iter().for_each(|inst| editor.set_metadata(inst, MdKind::Noalias, None));
    }
}

/// That a sum does not overflow says nothing of its terms in another order.
fn forget_promises(editor: &mut Editor, operation: InstId) {
    editor.update(operation, |inst| {
        (inst.flags, inst.metadata) = (inst.flags - Flags::POISON, Attachments::NONE);
        if let Some(call) = inst.op.call_mut() {
            call.attrs = AttrListId::EMPTY;
        }
    });
}
