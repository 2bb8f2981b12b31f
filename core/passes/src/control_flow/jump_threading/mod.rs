//! Jump threading: where the way into a block decides its branch, that way gets a copy of the block
//! that goes straight on.
//!
//! A round plans from one dominator tree, and then edits. Threading only takes paths away from a block, so
//! what was found of the edges that are left stays true.

mod decide;
mod reasons;
mod rewrite;

use std::collections::BTreeMap;

use cranelift_entity::EntitySet;
use passlens_analysis::Facts;
use passlens_ir::{BlockId, InstId, Op, Value};
pub(crate) use reasons::{Blocker, Plan};
use reasons::{Condition, Size};

use super::simplifycfg::{Cleanup, cycle_headers};
use crate::dead_code::dce::{erase_dead, erase_unreachable};
use crate::loops::shape::uniqueness;
use crate::values::instsimplify::simplify;
use crate::{Checked, Checklist, Editor, require};

/// How many instructions are worth copying to save a branch.
const MOST_COPIED: usize = 6;
/// Each round takes a way past one more block.
const MOST_ROUNDS: usize = 4;
/// A block with more ways in is left to `simplifycfg`.
const MOST_SOURCES: usize = 128;
/// How many blocks, for each one in the function, a round may search for places that need a phi.
const SEARCH_PER_BLOCK: usize = 64;

/// From each of `sources`, the branch of `block` goes to `target`.
#[derive(Clone)]
pub(crate) struct Thread {
    sources: Vec<BlockId>,
    block: BlockId,
    target: BlockId,
    branch: InstId,
    condition: Value,
    /// Whether the block had other ways in, when this was planned.
    is_copied: bool,
}

pub(crate) fn run(editor: &mut Editor) {
    let mut rounds = 0;
    editor.repeat_until_stable(|editor| {
        rounds += 1;
        round(editor) && rounds < MOST_ROUNDS
    });
}

fn round(editor: &mut Editor) -> bool {
    erase_unreachable(editor, Cleanup::Unreachable);
    let order = editor.facts().reverse_postorder();
    let headers = cycle_headers(editor.func(), &order);
    let (mut plans, mut budget) = (Vec::new(), SEARCH_PER_BLOCK * order.len());
    for &block in order.iter() {
        for thread in threads_through(editor.facts(), block) {
            let (branch, mut checks) = (thread.branch, editor.checklist::<Condition>());
            match can_thread(editor.facts(), &thread, &headers, &mut budget, &mut checks) {
                Ok(()) => plans.push(checks.with(Plan::Threaded(thread))),
                Err(blocker) if blocker.is_forcible() && editor.is_forced(branch) => {
                    plans.push(checks.with(Plan::ThreadedByForce(thread, blocker)));
                }
                Err(blocker) => {
                    editor.refuse(branch, reasons::Refusal { thread, blocker: checks.with(blocker) })
                }
            }
        }
    }
    let epoch = editor.func().epoch();
    let touched = thread_all(editor, plans);
    if editor.func().epoch() == epoch {
        return false;
    }
    erase_unreachable(editor, Cleanup::Unreachable);
    for &inst in &touched {
        if editor.func().has_inst(inst) && !editor.func().is_unused(inst) {
            simplify(editor, inst);
        }
    }
    erase_dead(editor, touched.into_iter().map(Value::Inst));
    true
}

/// Gives the instructions that may have become simple or dead.
fn thread_all(editor: &mut Editor, plans: Vec<Checked<Plan>>) -> Vec<InstId> {
    let (mut touched, records) = (Vec::new(), rewrite::FarRecords::find(editor.func()));
    for plan in plans {
        let (Plan::Threaded(thread) | Plan::ThreadedByForce(thread, _)) = &plan.reason;
        let thread = thread.clone();
        // An earlier thread may have settled the branch, or changed the ways to it.
        let func = editor.func();
        if func.has_inst(thread.branch)
            && (thread.is_copied || thread.takes_all(editor.facts()))
            && thread.sources.iter().all(|&it| func.successors(it).contains(&thread.block))
        {
            touched.extend(func.operands(thread.branch)[0].as_inst());
            editor.commit(thread.branch, plan, |editor, _| {
                touched.extend(rewrite::thread(editor, &thread, &records))
            });
        }
    }
    touched
}

/// One for each target that some ways into `block` are sure to go on to.
fn threads_through(facts: Facts, block: BlockId) -> Vec<Thread> {
    let (func, branch) = (facts.func(), facts.func().terminator(block));
    let mut sources = func.predecessors(block).to_vec();
    if !matches!(func[branch].op, Op::CondBr | Op::Switch)
        || sources.len() > MOST_SOURCES
        || func.is_pad(block)
    {
        return Vec::new();
    }
    sources.sort_unstable();
    sources.dedup();
    let mut by_target = BTreeMap::<BlockId, Vec<BlockId>>::new();
    for source in sources {
        if matches!(func[func.terminator(source)].op, Op::Br | Op::CondBr | Op::Switch | Op::Invoke(_))
            && let Some(target) = decide::target_from(facts, source, block)
        {
            by_target.entry(target).or_default().push(source);
        }
    }
    let condition = func.operands(branch)[0];
    let thread = |(target, sources): (BlockId, Vec<BlockId>)| {
        let thread = Thread { sources, block, target, branch, condition, is_copied: true };
        Thread { is_copied: !thread.takes_all(facts), ..thread }
    };
    by_target.into_iter().map(thread).collect()
}

impl Thread {
    /// Whether every way in is among the sources, so that the block itself can go straight on.
    fn takes_all(&self, facts: Facts) -> bool {
        facts.func().predecessors(self.block).iter().all(|source| self.sources.contains(source))
    }
}

fn can_thread(
    facts: Facts,
    thread: &Thread,
    headers: &EntitySet<BlockId>,
    budget: &mut usize,
    checks: &mut Checklist,
) -> Result<(), Blocker> {
    let func = facts.func();
    checks.prove(Condition::Decided, Ok(thread.clone()))?;
    let is_copied = thread.is_copied;
    let copied = || func.insts(thread.block).filter(move |_| is_copied);
    checks.check(
        Condition::NoHeader,
        require(!is_copied || !headers.contains(thread.block), Blocker::Header),
    )?;
    let unique = copied().find_map(|inst| uniqueness(facts, inst));
    checks.check(Condition::Copyable, unique.map_or(Ok(()), |unique| Err(Blocker::Unique(unique))))?;
    checks.check(
        Condition::NoNewEntry,
        require(!is_copied || !headers.contains(thread.target), Blocker::ToHeader),
    )?;
    let size = Size(copied().filter(|&inst| inst != thread.branch && !func[inst].op.is_phi()).count());
    checks.prove(Condition::Small, require(size.0 <= MOST_COPIED, Blocker::TooLarge(size)).map(|()| size))?;
    // A value that is used further on needs phis, which are sought from there back to the block.
    let position = |block| facts.dominators().rpo_index(block) as usize;
    let farthest = |inst| func.uses(inst).map(|site| position(func.block_of_use(site))).max();
    let search: usize =
        copied().filter_map(farthest).map(|use_| use_.saturating_sub(position(thread.block))).sum();
    *budget = checks.check(Condition::FewPhis, budget.checked_sub(search).ok_or(Blocker::OutOfBudget))?;
    Ok(())
}
