//! `mem2reg`: SSA construction for the stack slots that are only loaded and stored.
//!
//! This is the algorithm of Cytron and others, one variable at a time. Phis go on the iterated
//! dominance frontier of the stores, where the variable is live. Each load then takes the value of
//! the nearest store or phi that dominates it.

use std::rc::Rc;

use cranelift_entity::EntitySet;
use passlens_analysis::Facts;
use passlens_ir::{
    BlockId, DebugRecord, DomTree, Function, Inst, InstId, Intrinsic, Module, Op, Place, RecordKind,
    RecordOperand, TypeId, Use, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use strum::{AsRefStr, VariantNames};

use crate::{Editor, Explanation, Prose, Reason, Ruling, Span, prose};

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Promote(Variable),
}

pub(crate) struct Variable {
    slot: InstId,
    ty: TypeId,
    /// Its loads and stores, in dominator-tree preorder, with the unreachable ones last. The start
    /// of its lifetime counts as a store of undef.
    accesses: Vec<InstId>,
    lifetime_ends: SmallVec<[InstId; 4]>,
    /// Each block that gets a phi, and the block in whose dominance frontier it lies.
    phis: Vec<(BlockId, BlockId)>,
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    AddressUsed { slot: InstId, by: InstId },
    OtherType { slot: InstId, by: InstId },
    Volatile { slot: InstId, by: InstId },
}

pub(crate) fn run(editor: &mut Editor) {
    let mut declarations = Declarations::find(editor.func());
    // Promoting a slot that held the address of another may free that one in turn.
    editor.repeat_until_stable(|editor| {
        let func = editor.func();
        let slots: Vec<_> =
            func.insts(func.entry()).filter(|&inst| matches!(func[inst].op, Op::Alloca { .. })).collect();
        let mut changed = false;
        for slot in slots {
            match can_promote(editor.facts(), slot) {
                Ok(variable) => {
                    let apply = |editor: &mut Editor, Plan::Promote(variable): &Plan| {
                        promote(editor, variable, &mut declarations);
                    };
                    changed |= editor.commit(slot, Plan::Promote(variable), apply).is_some();
                }
                Err(blocker) => editor.refuse(slot, blocker),
            }
        }
        changed
    });
}

pub(crate) fn can_promote(facts: Facts, slot: InstId) -> Result<Variable, Blocker> {
    let func = facts.func;
    let Op::Alloca { allocated: ty, .. } = func[slot].op else { unreachable!("only an alloca is a slot") };
    let (mut accesses, mut lifetime_ends) = (Vec::with_capacity(16), SmallVec::new());
    for Use { user, index } in func.uses(slot) {
        let (access, accessed) = match (func[user].op, index) {
            (Op::Load(access), _) => (access, func[user].ty),
            (Op::Store(access), 1) => (access, facts.type_of(func.operands(user)[0])),
            _ => {
                match facts.intrinsic(user) {
                    Some(Intrinsic::LifetimeStart) => accesses.push(user),
                    Some(Intrinsic::LifetimeEnd) => lifetime_ends.push(user),
                    _ => return Err(Blocker::AddressUsed { slot, by: user }),
                }
                continue;
            }
        };
        if access.volatile {
            return Err(Blocker::Volatile { slot, by: user });
        }
        if accessed != ty {
            return Err(Blocker::OtherType { slot, by: user });
        }
        accesses.push(user);
    }

    let dominators = facts.dominators();
    // Uses are listed newest first, so this is nearly the order already.
    accesses.reverse();
    accesses.sort_by_cached_key(|&inst| (walk_order(&dominators, func.block_of(inst)), func.rank(inst)));
    let phis = place_phis(func, &dominators, &accesses);
    Ok(Variable { slot, ty, accesses, lifetime_ends, phis })
}

/// Preorder in the dominator tree, and then the blocks that are not in it.
fn walk_order(dominators: &DomTree, block: BlockId) -> u64 {
    let place = if dominators.is_reachable(block) { dominators.preorder_index(block) } else { u32::MAX };
    u64::from(place) << 32 | u64::from(block.as_u32())
}

fn place_phis(func: &Function, dominators: &DomTree, accesses: &[InstId]) -> Vec<(BlockId, BlockId)> {
    let is_store = |inst: InstId| !matches!(func[inst].op, Op::Load(_));
    let (mut stored_in, mut work) = (SmallVec::<[BlockId; 8]>::new(), SmallVec::<[BlockId; 16]>::new());
    for in_block in accesses.chunk_by(|&a, &b| func.block_of(a) == func.block_of(b)) {
        let block = func.block_of(in_block[0]);
        if dominators.is_reachable(block) {
            stored_in.extend(in_block.iter().any(|&inst| is_store(inst)).then_some(block));
            work.extend((!is_store(in_block[0])).then_some(block));
        }
    }
    // One store that dominates every load, as for a parameter, needs no phi and no search.
    let only_store = stored_in.first().filter(|_| stored_in.len() == 1);
    if work.iter().all(|&load| only_store.is_some_and(|&store| dominators.strictly_dominates(store, load))) {
        return Vec::new();
    }
    let mut live_in = EntitySet::with_capacity(func.block_capacity());
    stored_in.sort_unstable();
    live_in.extend(work.iter().copied());
    while let Some(block) = work.pop() {
        for &before in func.predecessors(block) {
            if !live_in.contains(before) && stored_in.binary_search(&before).is_err() {
                live_in.insert(before);
                work.push(before);
            }
        }
    }
    dominators.iterated_frontier(func, stored_in, |block| live_in.contains(block))
}

/// A point at which the variable is defined or asked for, in the walk down the dominator tree.
#[derive(Clone, Copy)]
enum Step {
    Phi(InstId),
    Access(InstId),
    /// The end of a block, where a phi of its successor takes operand number `index`.
    Edge {
        phi: InstId,
        index: usize,
    },
}

pub(crate) fn promote(editor: &mut Editor, variable: &Variable, declarations: &mut Declarations) {
    let dominators = editor.facts().dominators();
    let Variable { slot, ty, .. } = *variable;
    // Memory that was never written reads as undef.
    let uninitialized = Value::from(editor.module.constants.undef(ty));
    let described = declarations.take(editor, slot);

    let (mut steps, mut edges) =
        (Vec::with_capacity(variable.accesses.len() + 4 * variable.phis.len()), SmallVec::<[_; 16]>::new());
    for (number, &(block, _)) in variable.phis.iter().enumerate() {
        let name =
            editor.func()[slot].name.and_then(|name| editor.derived_name(Some(name), &format!(".{number}")));
        let sources = SmallVec::<[BlockId; 4]>::from_slice(editor.func().predecessors(block));
        let values = SmallVec::<[Value; 4]>::from_elem(uninitialized, sources.len());
        let phi = Inst { name, ..Inst::new(Op::Phi, ty) };
        let phi = editor.insert_with_blocks(phi, &values, &sources, Place::Start(block));
        steps.push((block, Step::Phi(phi)));
        edges.extend(sources.into_iter().zip(0..).map(|(source, index)| (source, Step::Edge { phi, index })));
    }
    steps.extend(variable.accesses.iter().map(|&inst| (editor.func().block_of(inst), Step::Access(inst))));
    steps.extend(edges);
    if !variable.phis.is_empty() {
        steps.sort_by_key(|&(block, _)| walk_order(&dominators, block));
    }

    let mut definitions = SmallVec::<[(BlockId, Value); 8]>::new();
    for (block, step) in steps {
        let reachable = dominators.is_reachable(block);
        while definitions.last().is_some_and(|&(above, _)| !reachable || !dominators.dominates(above, block))
        {
            definitions.pop();
        }
        let current = definitions.last().map_or(uninitialized, |&(_, value)| value);
        match step {
            Step::Edge { phi, index } => editor.set_operand(phi, index, current),
            Step::Phi(phi) => {
                definitions.push((block, phi.into()));
                if !described.is_empty()
                    && let Some(Place::Before(first)) = editor.func().insertion_point(block)
                {
                    describe(editor, &described, phi.into(), first);
                }
            }
            Step::Access(store) if matches!(editor.func()[store].op, Op::Store(_)) => {
                let value = editor.func().operands(store)[0];
                definitions.push((block, value));
                describe(editor, &described, value, store);
                editor.erase(store);
            }
            Step::Access(load) if matches!(editor.func()[load].op, Op::Load(_)) => {
                editor.replace(load, current)
            }
            Step::Access(lifetime_start) => {
                definitions.push((block, uninitialized));
                editor.erase(lifetime_start);
            }
        }
    }
    for &inst in variable.lifetime_ends.iter().chain([&slot]) {
        editor.erase(inst);
    }
}

/// Tells a debugger that the source variables which lived in the slot now hold `value`.
fn describe(editor: &mut Editor, declarations: &[Rc<DebugRecord>], value: Value, before: InstId) {
    for declaration in declarations {
        let mut operands = declaration.operands.clone();
        operands[0] = RecordOperand::Value(value);
        editor.add_record(before, Rc::new(DebugRecord { kind: RecordKind::Value, operands }));
    }
}

/// The `#dbg_declare` records of a function, by the slot that they describe.
pub(crate) struct Declarations {
    blocks: FxHashMap<InstId, Vec<BlockId>>,
}

fn declared_slot(record: &DebugRecord) -> Option<InstId> {
    match record.operands.first()? {
        RecordOperand::Value(value) if record.kind == RecordKind::Declare => value.as_inst(),
        _ => None,
    }
}

impl Declarations {
    pub(crate) fn find(func: &Function) -> Self {
        let mut blocks = FxHashMap::<_, Vec<_>>::default();
        for inst in func.all_insts().take_while(|_| func.has_records()) {
            for slot in func.records_before(inst).iter().filter_map(|record| declared_slot(record)) {
                blocks.entry(slot).or_default().push(func.block_of(inst));
            }
        }
        Self { blocks }
    }

    /// Removes the declarations of `slot` from the function.
    pub(crate) fn take(&mut self, editor: &mut Editor, slot: InstId) -> Vec<Rc<DebugRecord>> {
        let declares_slot = |record: &Rc<DebugRecord>| declared_slot(record) == Some(slot);
        let mut taken = Vec::new();
        for block in self.blocks.remove(&slot).unwrap_or_default() {
            let func = editor.func();
            let Some(inst) =
                func.insts(block).find(|&inst| func.records_before(inst).iter().any(declares_slot))
            else {
                continue;
            };
            for record in editor.take_records(inst) {
                if declares_slot(&record) { taken.push(record) } else { editor.add_record(inst, record) }
            }
        }
        taken
    }
}

const CLAIMS: [&str; 3] = [
    "its address is only used to load and to store",
    "no access is volatile",
    "every access has the slot's own type",
];

impl Reason for Plan {
    fn explain(&self, _: &Module, func: &Function) -> Explanation {
        let Plan::Promote(Variable { slot, ty, accesses, phis, .. }) = self;
        let stores = accesses.iter().filter(|&&inst| matches!(func[inst].op, Op::Store(_))).count();
        let loads = accesses.iter().filter(|&&inst| matches!(func[inst].op, Op::Load(_))).count();
        let mut explanation = Explanation::done(prose!("the slot {} becomes SSA values", Value::from(*slot)))
            .held(CLAIMS[0], prose!("loads: {}, stores: {}", loads, stores))
            .held(CLAIMS[1], "")
            .held(CLAIMS[2], Prose::from(*ty));
        for &(block, cause) in phis {
            let has_phi = phis.iter().any(|&(other, _)| other == cause);
            let origin = Prose::from(if has_phi { "has a phi for it" } else { "defines it" });
            explanation = explanation.held(
                prose!("{} needs a phi", block),
                prose!(
                    "it is in the dominance frontier of {}, which {}, and the variable is live there",
                    cause,
                    origin
                ),
            );
        }
        if phis.is_empty() {
            explanation
                .held("no phi is needed", "the variable is not live on the dominance frontier of any store")
        } else {
            explanation
        }
    }
}

impl Reason for Blocker {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let (Blocker::AddressUsed { slot, by }
        | Blocker::Volatile { slot, by }
        | Blocker::OtherType { slot, by }) = *self;
        let (ruling, claim, evidence) = match self {
            Blocker::AddressUsed { .. } => (Ruling::NotProven, 0, prose!("{} uses the address itself", by)),
            Blocker::Volatile { .. } => (Ruling::Illegal, 1, prose!("{} is volatile", by)),
            Blocker::OtherType { .. } => (Ruling::NotProven, 2, prose!("{} accesses it as another type", by)),
        };
        Explanation::new(ruling, prose!("the slot {} stays in memory", Value::from(slot)))
            .failed(CLAIMS[claim], evidence)
            .blocked_by(Span::Inst(by))
    }
}
