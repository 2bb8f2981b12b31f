//! A loop in its canonical forms, as the passes that copy it need it.
//!
//! Every value that outlives the loop goes through a phi at an exit. So a copy of the loop joins
//! the rest of the function just by adding its own values to those phis.

use std::cell::OnceCell;

use passlens_analysis::{Analysis, Facts, LoopId, Loops, Validity};
use passlens_ir::{BlockId, Flag, Function, InstId, MdKind, Op, Symbol, TypeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::editor::records::described_values;
use crate::{Adapter, Cloner, Editor, Prose, prose};

/// It stays right while the loops beside it change.
pub(crate) struct Shape {
    pub header: BlockId,
    pub preheader: BlockId,
    pub latch: BlockId,
    /// The header first, and each block after those that dominate it.
    pub blocks: Vec<BlockId>,
    inside: FxHashSet<BlockId>,
    /// See [`block_size`].
    pub size: usize,
    unique: OnceCell<Result<(), Unique>>,
    described_in: Vec<BlockId>,
}

pub(crate) const NOT_SIMPLIFIED: &str = "an `indirectbr`, a funclet or a token keeps it from that form";

/// An instruction that keeps a loop from being copied.
#[derive(Clone, Copy)]
pub(crate) struct Unique {
    pub inst: InstId,
    why: &'static str,
    /// Whether a copy would at least be valid IR.
    pub is_forcible: bool,
}

impl Unique {
    pub fn evidence(self) -> Prose {
        prose!("{} {}", self.inst, self.why)
    }
}

/// Counts instructions and the cases of a `switch`. Phis and jumps seldom become machine code.
pub(crate) fn block_size(func: &Function, block: BlockId) -> usize {
    let size = |inst: InstId| match func[inst].op {
        Op::Phi | Op::Br => 0,
        Op::Switch => func.operands(inst).len(),
        _ => 1,
    };
    func.insts(block).map(size).sum()
}

impl Shape {
    pub fn of(facts: Facts, loops: &Loops, id: LoopId) -> Option<Self> {
        let (func, header, blocks) = (facts.func(), loops.header(id), loops.blocks(id));
        let (preheader, latch) = (loops.preheader(func, id)?, loops.only_latch(func, id)?);
        let is_closed = |inst: InstId| {
            func[inst].ty != TypeId::TOKEN
                || func.users(inst).all(|user| loops.contains(id, func.block_of(user)))
        };
        let is_canonical = func.predecessors(header).len() == 2
            && loops.exit_blocks(func, id).into_iter().all(|exit| loops.is_dedicated_exit(func, id, exit))
            && blocks.iter().all(|&block| func.insts(block).all(is_closed));
        is_canonical.then(|| Self {
            header,
            preheader,
            latch,
            blocks: blocks.to_vec(),
            inside: blocks.iter().copied().collect(),
            size: blocks.iter().map(|&block| block_size(func, block)).sum(),
            unique: OnceCell::new(),
            described_in: facts.get::<LaterRecords>().0.get(&id).cloned().unwrap_or_default(),
        })
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.inside.contains(&block)
    }

    pub fn defines(&self, func: &Function, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.contains(func.block_of(inst)))
    }

    /// What `value` is in the first iteration, if it is a phi of the header. Any other stands for itself.
    pub fn at_start(&self, func: &Function, value: Value) -> Value {
        let phi =
            value.as_inst().filter(|&inst| func[inst].op.is_phi() && func.block_of(inst) == self.header);
        phi.and_then(|phi| func.incoming(phi).find(|&(from, _)| !self.contains(from)))
            .map_or(value, |pair| pair.1)
    }

    /// What rules a copy out for good comes before what may be overruled.
    pub fn can_be_copied(&self, facts: Facts) -> Result<(), Unique> {
        *self.unique.get_or_init(|| {
            let insts = self.blocks.iter().flat_map(|&block| facts.func().insts(block));
            insts
                .filter_map(|inst| uniqueness(facts, inst))
                .min_by_key(|it| it.is_forcible)
                .map_or(Ok(()), Err)
        })
    }

    /// The block before which copies go, so that they follow the loop in the text.
    pub fn end(&self, func: &Function) -> Option<BlockId> {
        std::iter::successors(Some(self.latch), |&block| func.next_block(block))
            .find(|&it| !self.contains(it))
    }

    /// Lets the phis of the exits take their values from the copy that `cloner` has made, too.
    pub fn join_exits<A: Adapter>(&self, editor: &mut Editor, cloner: &Cloner<A>) {
        for &block in &self.blocks {
            for exit in editor.func().successors(block).to_vec() {
                if !self.contains(exit) {
                    cloner.extend_phis(editor, exit, block, cloner.block(block));
                }
            }
        }
    }

    /// A debug record is no use, so no phi tells it from which copy its value comes.
    pub fn forget_later_records(&self, editor: &mut Editor) {
        for &block in &self.described_in {
            editor.map_records(block, &|editor, value| match self.defines(editor.func(), value) {
                true => editor.module.constants.poison(editor.facts().type_of(value)).into(),
                false => value,
            });
        }
    }
}

pub(crate) fn uniqueness(facts: Facts, inst: InstId) -> Option<Unique> {
    let (func, op) = (facts.func(), facts.func()[inst].op);
    let has = |flag| facts.call_site(inst).is_some_and(|site| site.has(flag));
    let is_addressed = op.is_terminator() && func[func.block_of(inst)].address_taken;
    let (why, is_forcible) = if is_addressed || matches!(op, Op::IndirectBr | Op::CallBr(_)) {
        ("depends on the addresses of blocks, which a copy would not have", false)
    } else if func[inst].ty == TypeId::TOKEN || facts.is_suspend(inst) || matches!(op, Op::Alloca { .. }) {
        ("must stay the only one of its kind", false)
    } else if has(Flag::NoDuplicate) {
        ("is `noduplicate`", true)
    } else if has(Flag::Convergent) {
        ("is `convergent`: threads that run it together might end up in different copies", true)
    } else {
        return None;
    };
    Some(Unique { inst, why, is_forcible })
}

pub(crate) fn name_of(func: &Function, value: Value) -> Option<Symbol> {
    match value {
        Value::Inst(inst) => func[inst].name,
        Value::Arg(arg) => func[arg].name,
        Value::Const(_) => None,
    }
}

/// As [`Editor::jump_to`], but a latch keeps what it says about its loop.
pub(crate) fn decide(editor: &mut Editor, block: BlockId, target: BlockId) {
    let marking = editor.facts().metadata(editor.func().terminator(block), MdKind::Loop);
    editor.jump_to(block, target);
    editor.set_metadata(editor.func().terminator(block), MdKind::Loop, marking);
}

/// Replaces each instruction of `blocks` that a constant operand has made needless.
pub(crate) fn fold_constants(editor: &mut Editor, blocks: &[BlockId]) {
    for inst in blocks.iter().flat_map(|&block| editor.func().insts(block)).collect::<Vec<_>>() {
        let (facts, operands) = (editor.facts(), editor.func().operands(inst));
        if !facts.func()[inst].op.is_phi()
            && operands.iter().any(|operand| operand.as_const().is_some())
            && facts.is_removable(inst)
            && let Some((value, _)) = facts.simplify_with(inst, operands)
            && value != inst.into()
        {
            editor.replace(inst, value);
        }
    }
}

/// For each loop, the blocks outside it with a debug record that describes one of its values.
struct LaterRecords(FxHashMap<LoopId, Vec<BlockId>>);

impl Analysis for LaterRecords {
    const VALIDITY: Validity = Validity::CfgAndPass;

    fn compute(facts: Facts) -> Self {
        let (func, loops) = (facts.func(), facts.get::<Loops>());
        let mut blocks = FxHashMap::<_, Vec<_>>::default();
        for inst in func.all_insts().take_while(|_| func.has_records()) {
            let here = func.block_of(inst);
            let values = func.records_before(inst).iter().flat_map(|record| described_values(record));
            for def in values.filter_map(|value| func.described_value(value)?.as_inst()) {
                for id in loops.around(func.block_of(def)).take_while(|&id| !loops.contains(id, here)) {
                    blocks.entry(id).or_default().push(here);
                }
            }
        }
        blocks.values_mut().for_each(Vec::dedup);
        Self(blocks)
    }
}
