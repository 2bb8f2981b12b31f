//! Dead code elimination: erases an unused instruction, then looks again at its operands.

use cranelift_entity::EntitySet;
use passlens_analysis::{Facts, Interruption};
use passlens_ir::{BlockId, Function, InstId, Module, Op, TypeId, Value};
use smallvec::SmallVec;
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use crate::evidence::memory::callee_remedies;
use crate::{Checked, Checklist, Editor, Explanation, Prose, Reason, Ruling, prose, require};

pub(crate) fn run(editor: &mut Editor) {
    let insts: Vec<InstId> = editor.func().all_insts().collect();
    erase_dead(editor, insts.iter().map(|&inst| inst.into()));
    for inst in insts {
        let (facts, mut checks) = (editor.facts(), editor.checklist::<Condition>());
        if is_candidate(facts.func(), inst)
            && let Err(Some(kept)) = can_erase(facts, inst, &mut checks)
        {
            editor.refuse(inst, checks.with(kept));
        }
    }
}

/// Erases those of `values` that are dead, and whatever only they used.
pub(crate) fn erase_dead(editor: &mut Editor, values: impl IntoIterator<Item = Value>) {
    let mut worklist: SmallVec<[InstId; 8]> = values.into_iter().filter_map(Value::as_inst).collect();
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
    let (func, order) = (editor.func(), editor.facts().reverse_postorder());
    if order.len() == func.blocks().count() {
        return false;
    }
    let mut reachable = EntitySet::new();
    reachable.extend(order.iter().copied());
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

/// What makes an instruction dead.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "nothing uses its value")]
    Unused,
    #[strum(serialize = "it has no side effect")]
    NoEffect,
}

fn is_candidate(func: &Function, inst: InstId) -> bool {
    let data = func[inst];
    func.has_inst(inst) && data.ty != TypeId::VOID && !data.op.is_terminator() && !data.op.is_pad()
}

/// That an instruction with a user stays needs no saying, so that blocker is `None`.
fn can_erase(facts: Facts, inst: InstId, checks: &mut Checklist) -> Result<(), Option<Kept>> {
    checks.check(Condition::Unused, require(facts.func().is_unused(inst), None))?;
    let interruption = facts.interruption(inst).filter(|_| !facts.memory_access(inst).writes());
    checks.check(
        Condition::NoEffect,
        require(facts.is_removable(inst), Some(Kept::HasEffect { inst, interruption })),
    )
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

impl Reason for Checked<Kept> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let Kept::HasEffect { inst, interruption } = self.reason;
        let is_call = func[inst].op.call().is_some();
        let effect = match interruption {
            Some(Interruption::MayThrow) => "it may throw",
            Some(Interruption::MayNotReturn) => "it may never return",
            _ if is_call => "it may write memory, or act on the world outside",
            _ => "it writes memory, or is volatile or atomic",
        };
        let ruling = if is_call { Ruling::NotProven } else { Ruling::Illegal };
        self.checks
            .refused(ruling, prose!("{} stays, although nothing uses it", inst), effect)
            .with_remedies(callee_remedies(module, func, inst, &[]))
    }
}
