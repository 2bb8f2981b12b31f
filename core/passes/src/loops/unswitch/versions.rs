//! Nontrivial unswitching: each outcome of an invariant test gets a version of the loop.

use passlens_ir::{BlockId, Flag, Function, InstId, Op, Value};
use rustc_hash::FxHashSet;
use strum::{IntoStaticStr, VariantNames};

use super::reasons::Growth;
use super::{Blocker, Candidate, Decided, Plan, Test, split_preheader, substitute, test_before_loop};
use crate::loops::shape::{Shape, block_size, decide, fold_constants};
use crate::{Checklist, Cloner, Editor, require};

/// Pricing a test walks the whole loop, so in a larger one none is priced.
const LARGEST_LOOP: usize = 500;

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "its condition is loop-invariant (the same in every iteration)")]
    Invariant,
    #[strum(serialize = "the loop has a preheader, one latch and exits of its own")]
    Simplified,
    #[strum(serialize = "the loop can be copied")]
    Copyable,
    #[strum(serialize = "the options allow a version of the loop for each outcome")]
    Enabled,
    #[strum(serialize = "the versions add little code")]
    Small,
}

pub(super) struct Split {
    branch: InstId,
    test: Test,
    /// The first is made of the loop itself.
    versions: Vec<Version>,
    freeze_in: Option<BlockId>,
    pub allowance_of_each: usize,
}

struct Version {
    /// The edge of the test before the loop that leads to it. So does every other with that target.
    edge: usize,
    /// The value of the condition, if only one leads here.
    known: Option<Value>,
    /// Where the branch then goes, unless other parts of its condition still count.
    target: Option<BlockId>,
}

pub(super) fn judge(
    editor: &Editor,
    candidate: Candidate,
    allowance: usize,
    is_enabled: bool,
) -> (Decided, Option<Split>) {
    let mut checks = editor.checklist::<Condition>();
    let outcome = can_unswitch(candidate, allowance, is_enabled, &mut checks);
    let is_forced = |blocker: &Blocker| blocker.allows_versions() && editor.is_forced(candidate.branch);
    let left = outcome.as_ref().map_or_else(|blocker| is_forced(blocker).then_some(0), |&left| Some(left));
    let split = left.zip(candidate.invariant_test().ok()).map(|(left, test)| {
        let (versions, freeze_in) = (versions(candidate, test), freeze_in(candidate, test));
        Split {
            branch: candidate.branch,
            test,
            allowance_of_each: left / versions.len(),
            versions,
            freeze_in,
        }
    });
    let plan = |split: &Split| Plan::LoopSplit {
        condition: split.test.condition,
        versions: split.versions.len(),
        is_frozen: split.freeze_in.is_some(),
    };
    let outcome = outcome.map(|_| plan(split.as_ref().expect("it has passed every check")));
    Decided::new(editor, candidate, checks, outcome, split)
}

/// Gives what will be left of the allowance.
fn can_unswitch(
    candidate: Candidate,
    allowance: usize,
    is_enabled: bool,
    checks: &mut Checklist,
) -> Result<usize, Blocker> {
    let test = checks.prove(Condition::Invariant, candidate.invariant_test())?;
    let shape = checks.check(Condition::Simplified, candidate.shape.ok_or(Blocker::NotSimplified))?;
    checks
        .check(Condition::Copyable, shape.can_be_copied(candidate.facts).map_err(Blocker::CannotBeCopied))?;
    checks.check(Condition::Enabled, require(is_enabled, Blocker::TurnedOff { option: "nontrivial" }))?;
    let growth = checks.prove(Condition::Small, is_small(candidate, shape, test, allowance))?;
    Ok(allowance - growth.added)
}

fn is_small(candidate: Candidate, shape: &Shape, test: Test, allowance: usize) -> Result<Growth, Blocker> {
    let (func, attrs) = (candidate.facts.func(), &candidate.facts.attrs().function);
    require(!attrs.has(Flag::OptSize) && !attrs.has(Flag::MinSize), Blocker::OptimizedForSize)?;
    require(shape.size.max(shape.blocks.len()) <= LARGEST_LOOP, Blocker::LoopTooLarge { size: shape.size })?;
    let branching = func.block_of(candidate.branch);
    let size = |version: &Version| -> usize {
        let live = live_blocks(func, shape, branching, version.target);
        live.into_iter().map(|block| block_size(func, block)).sum()
    };
    let total: usize = versions(candidate, test).iter().map(size).sum();
    let growth = Growth { added: total.saturating_sub(shape.size), allowance };
    if growth.added <= allowance { Ok(growth) } else { Err(Blocker::TooMuchGrowth(growth)) }
}

fn versions(Candidate { facts, branch, .. }: Candidate, test: Test) -> Vec<Version> {
    let (func, targets) = (facts.func(), facts.func().named_blocks(branch));
    let mut versions: Vec<Version> = Vec::new();
    for (edge, &target) in targets.iter().enumerate() {
        let known = match func[branch].op {
            Op::CondBr => Some(facts.module().constants.bool(edge == 0).into()),
            _ => (edge > 0).then(|| func.operands(branch)[edge]),
        };
        let is_decided = test.decisive.is_none_or(|decisive| decisive == (edge == 0));
        match versions.iter_mut().find(|version| targets[version.edge] == target) {
            Some(shared) => shared.known = None,
            None => versions.push(Version { edge, known, target: is_decided.then_some(target) }),
        }
    }
    versions
}

/// The blocks of the loop that can still run once `branching` always goes to `target`.
fn live_blocks(
    func: &Function,
    shape: &Shape,
    branching: BlockId,
    target: Option<BlockId>,
) -> FxHashSet<BlockId> {
    let (mut live, mut work) = (FxHashSet::default(), vec![shape.header]);
    while let Some(block) = work.pop() {
        if shape.contains(block) && live.insert(block) {
            match target.filter(|_| block == branching) {
                Some(target) => work.push(target),
                None => work.extend(func.successors(block)),
            }
        }
    }
    live
}

/// It goes before as many loops as it can, so that the frozen condition is invariant in them too.
fn freeze_in(Candidate { facts, loops, id, branch, .. }: Candidate, test: Test) -> Option<BlockId> {
    let is_tested_anyway =
        || test.decisive.is_none() && facts.must_execute(loops, id).reaches(facts, branch).is_ok();
    if facts.is_never_undef_or_poison(test.condition) || is_tested_anyway() {
        return None;
    }
    let around = loops.around(loops.header(id));
    let invariant_in = around.take_while(|&id| loops.is_invariant(facts.func(), id, test.condition));
    invariant_in.map_while(|id| loops.preheader(facts.func(), id)).last()
}

/// Gives the blocks of each version, its header first.
pub(super) fn apply(editor: &mut Editor, shape: &mut Shape, split: &Split) -> Vec<Vec<BlockId>> {
    let &Split { branch, test, ref versions, freeze_in, .. } = split;
    shape.forget_later_records(editor);
    let dispatch = split_preheader(editor, shape);
    let func = editor.func();
    let (branching, targets) = (func.block_of(branch), func.named_blocks(branch).to_vec());
    let live: Vec<_> = versions.iter().map(|it| live_blocks(func, shape, branching, it.target)).collect();
    let (region, end) = ([&[shape.preheader], &shape.blocks[..]].concat(), shape.end(func));

    // A cloner that has copied nothing stands for the loop itself.
    let mut cloners: Vec<Cloner> = versions.iter().map(|_| Cloner::within_function(".us")).collect();
    for cloner in &mut cloners[1..] {
        cloner.clone_blocks(editor, &region, end);
        shape.join_exits(editor, cloner);
    }
    let early = test_before_loop(editor, dispatch, branch, test, freeze_in);
    for (edge, &target) in targets.iter().enumerate() {
        let version = versions.iter().position(|it| targets[it.edge] == target).expect("each target has one");
        editor.set_named_block(early, edge, cloners[version].block(shape.preheader));
    }

    let mut made = Vec::new();
    for ((version, cloner), live) in versions.iter().zip(&cloners).zip(live) {
        let (mut kept, mut dead) = (Vec::new(), Vec::new());
        for &block in &shape.blocks {
            if live.contains(&block) { &mut kept } else { &mut dead }.push(cloner.block(block));
        }
        if let Some(target) = version.target {
            decide(editor, cloner.block(branching), cloner.block(target));
        }
        editor.erase_unreachable(&dead);
        if let Some(known) = version.known {
            for user in kept.iter().flat_map(|&block| editor.func().insts(block)).collect::<Vec<_>>() {
                substitute(editor, user, test.condition, known);
            }
            fold_constants(editor, &kept);
        }
        made.push(kept);
    }
    made
}
