//! Dead code elimination: erases an unused instruction, then looks again at its operands.

use cranelift_entity::EntitySet;
use passlens_analysis::{Facts, Interruption};
use passlens_ir::{BlockId, Function, InstId, Module, Op, TypeId, Value, cfg};
use strum::{AsRefStr, VariantNames};

use crate::evidence::memory::callee_remedies;
use crate::{Editor, Explanation, Prose, Reason, Ruling, prose};

pub(crate) fn run(editor: &mut Editor) {
    let insts: Vec<InstId> = editor.func().all_insts().collect();
    erase_dead(editor, insts.iter().map(|&inst| inst.into()));
    for inst in insts {
        if let Some(kept) = why_kept(editor.facts(), inst) {
            editor.refuse(inst, kept);
        }
    }
}

/// Erases those of `values` that are dead, and whatever only they used.
pub(crate) fn erase_dead(editor: &mut Editor, values: impl IntoIterator<Item = Value>) {
    let mut worklist: Vec<InstId> = values.into_iter().filter_map(Value::as_inst).collect();
    while let Some(inst) = worklist.pop() {
        if editor.func().has_inst(inst)
            && editor.facts().is_dead(inst)
            && editor.commit(inst, Dead::Unused(inst), |editor, _| editor.erase(inst)).is_some()
        {
            worklist.extend(editor.func().operands(inst).iter().filter_map(|operand| operand.as_inst()));
        }
    }
}

/// Erases the blocks that the entry does not reach, and says whether there were any.
pub(crate) fn erase_unreachable<R: Reason>(editor: &mut Editor, reason: fn(Vec<BlockId>) -> R) -> bool {
    let func = editor.func();
    let mut reachable = EntitySet::new();
    reachable.extend(cfg::postorder(func));
    let is_emptied = |block: BlockId| {
        func[block].address_taken && func.insts(block).all(|i| func[i].op == Op::Unreachable)
    };
    let blocks: Vec<BlockId> =
        func.blocks().filter(|&block| !reachable.contains(block) && !is_emptied(block)).collect();
    let Some(&first) = blocks.first() else { return false };
    editor.commit(first, reason(blocks.clone()), |editor, _| editor.erase_unreachable(&blocks)).is_some()
}

pub(crate) fn explain_unreachable(blocks: &[BlockId]) -> Explanation {
    let verb = if blocks.len() == 1 { "is" } else { "are" };
    let blocks = Prose::list(blocks.iter().copied());
    Explanation::done(prose!("{} {} removed: no path from the entry leads there", blocks, verb))
}

fn why_kept(facts: Facts, inst: InstId) -> Option<Kept> {
    let data = facts.func.has_inst(inst).then(|| facts.func[inst])?;
    let is_candidate = data.ty != TypeId::VOID && !data.op.is_terminator() && !data.op.is_pad();
    (is_candidate && facts.func.is_unused(inst) && !facts.is_removable(inst)).then(|| Kept::HasEffect {
        inst,
        interruption: facts.interruption(inst).filter(|_| !facts.memory_access(inst).writes()),
    })
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Dead {
    Unused(InstId),
}

impl Reason for Dead {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Dead::Unused(inst) = *self;
        Explanation::done(prose!("{} is erased: nothing uses it, and it has no side effect", inst))
    }
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Kept {
    HasEffect { inst: InstId, interruption: Option<Interruption> },
}

impl Reason for Kept {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let Kept::HasEffect { inst, interruption } = *self;
        let is_call = func[inst].op.call().is_some();
        let effect = match interruption {
            Some(Interruption::MayThrow) => "it may throw",
            Some(Interruption::MayNotReturn) => "it may never return",
            _ if is_call => "it may write memory, or act on the world outside",
            _ => "it writes memory, or is volatile or atomic",
        };
        let ruling = if is_call { Ruling::NotProven } else { Ruling::Illegal };
        Explanation::new(ruling, prose!("{} stays, although nothing uses it", inst))
            .held("nothing uses its value", "")
            .failed("it has no side effect", effect)
            .with_remedies(callee_remedies(module, func, inst, &[]))
    }
}
