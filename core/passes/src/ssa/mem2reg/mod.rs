//! `mem2reg`: SSA construction for the stack slots that are only loaded and stored.
//!
//! This is the algorithm of Cytron and others, one variable at a time. Phis go on the iterated
//! dominance frontier of the stores, where the variable is live. Each load then takes the value of
//! the nearest store or phi that dominates it.

mod declarations;
mod placement;
mod reasons;

pub(crate) use declarations::Declarations;
use declarations::describe;
use passlens_analysis::Facts;
use passlens_ir::{
    BlockId, DomTree, InsertPoint, Inst, InstId, Intrinsic, Op, TypeId, Use, Value, sort_by_key,
};
pub(crate) use reasons::{Blocker, Condition, Plan};
use smallvec::SmallVec;

use crate::{Checklist, Editor};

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

pub(crate) fn run(editor: &mut Editor) {
    let mut declarations = Declarations::find(editor.func());
    // Promoting a slot that held the address of another may free that one in turn.
    editor.repeat_until_stable(|editor| {
        let func = editor.func();
        let slots: Vec<_> =
            func.insts(func.entry()).filter(|&inst| matches!(func[inst].op, Op::Alloca { .. })).collect();
        let mut changed = false;
        for slot in slots {
            let mut checks = editor.checklist::<Condition>();
            match can_promote(editor.facts(), slot, &mut checks) {
                Ok(variable) => changed |= promote(editor, variable, checks, &mut declarations),
                Err(blocker) => editor.refuse(slot, checks.with(blocker)),
            }
        }
        changed
    });
}

/// The users of a slot, with the first that is volatile and the first that has another type.
#[derive(Default)]
struct Users {
    accesses: Vec<InstId>,
    lifetime_ends: SmallVec<[InstId; 4]>,
    volatile: Option<InstId>,
    other_type: Option<InstId>,
}

pub(crate) fn can_promote(facts: Facts, slot: InstId, checks: &mut Checklist) -> Result<Variable, Blocker> {
    let func = facts.func();
    let Op::Alloca { allocated: ty, .. } = func[slot].op else { unreachable!("only an alloca is a slot") };
    let Users { mut accesses, lifetime_ends, volatile, other_type } =
        checks.check(Condition::OnlyAccessed, users(facts, slot, ty))?;
    checks
        .check(Condition::NotVolatile, volatile.map_or(Ok(()), |by| Err(Blocker::Volatile { slot, by })))?;
    checks.check(Condition::OwnType, other_type.map_or(Ok(()), |by| Err(Blocker::OtherType { slot, by })))?;

    let dominators = facts.dominators();
    // Uses are listed newest first, so this is nearly the order already.
    accesses.reverse();
    sort_by_key(&mut accesses, |&inst| (walk_order(&dominators, func.block_of(inst)), func.rank(inst)));
    let phis = placement::place_phis(func, &dominators, &accesses);
    Ok(Variable { slot, ty, accesses, lifetime_ends, phis })
}

fn users(facts: Facts, slot: InstId, ty: TypeId) -> Result<Users, Blocker> {
    let (func, mut users) = (facts.func(), Users { accesses: Vec::with_capacity(16), ..Users::default() });
    for Use { user, index } in func.uses(slot) {
        let (access, accessed) = match (func[user].op, index) {
            (Op::Load(access), _) => (access, func[user].ty),
            (Op::Store(access), 1) => (access, facts.type_of(func.operands(user)[0])),
            _ => {
                match facts.intrinsic(user) {
                    Some(Intrinsic::LifetimeStart) => users.accesses.push(user),
                    Some(Intrinsic::LifetimeEnd) => users.lifetime_ends.push(user),
                    _ => return Err(Blocker::AddressUsed { slot, by: user }),
                }
                continue;
            }
        };
        users.volatile = users.volatile.or(access.volatile.then_some(user));
        users.other_type = users.other_type.or((accessed != ty).then_some(user));
        users.accesses.push(user);
    }
    Ok(users)
}

/// Preorder in the dominator tree, and then the blocks that are not in it.
fn walk_order(dominators: &DomTree, block: BlockId) -> u64 {
    let place = if dominators.is_reachable(block) { dominators.preorder_index(block) } else { u32::MAX };
    u64::from(place) << 32 | u64::from(block.as_u32())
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

/// Gives whether the change was made.
pub(crate) fn promote(
    editor: &mut Editor,
    variable: Variable,
    checks: Checklist,
    declarations: &mut Declarations,
) -> bool {
    let done = editor.commit(variable.slot, checks.with(Plan::Promote(variable)), |editor, checked| {
        let Plan::Promote(variable) = &checked.reason;
        rename(editor, variable, declarations);
    });
    done.is_some()
}

fn rename(editor: &mut Editor, variable: &Variable, declarations: &mut Declarations) {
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
        let phi = editor.insert_with_blocks(phi, &values, &sources, InsertPoint::Start(block));
        steps.push((block, Step::Phi(phi)));
        edges.extend(sources.into_iter().zip(0..).map(|(source, index)| (source, Step::Edge { phi, index })));
    }
    steps.extend(variable.accesses.iter().map(|&inst| (editor.func().block_of(inst), Step::Access(inst))));
    steps.extend(edges);
    if !variable.phis.is_empty() {
        sort_by_key(&mut steps, |&(block, _)| walk_order(&dominators, block));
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
                    && let Some(InsertPoint::Before(first)) = editor.func().insertion_point(block)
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
