//! Trivial unswitching: an invariant test that leaves the loop before anything has happened.
//!
//! If it ever leaves, it does so in the first iteration. So the loop need not be entered at all.

use passlens_analysis::Facts;
use passlens_ir::{BlockId, Function, InstId, MdKind, Op, Value};
use strum::{IntoStaticStr, VariantNames};

use super::{
    Blocker, Candidate, Decided, Plan, Test, Unswitcher, split_preheader, substitute, test_before_loop,
};
use crate::control_flow::simplifycfg::target_for;
use crate::loops::shape::{Shape, decide};
use crate::{Checklist, Editor, require};

/// How many other uses of the condition learn its value.
const MOST_USES: usize = 64;

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "its condition is loop-invariant (the same in every iteration)")]
    Invariant,
    #[strum(serialize = "the loop has a preheader, one latch and exits of its own")]
    Simplified,
    #[strum(serialize = "one outcome leaves the loop, with values that are known before it")]
    Leaves,
    #[strum(serialize = "every iteration comes to it before any other test or side effect")]
    ComesFirst,
    #[strum(serialize = "the options allow it")]
    Enabled,
}

pub(super) struct Exit {
    branch: InstId,
    test: Test,
    /// For each edge of the branch, whether it moves to before the loop.
    leaving: Vec<bool>,
}

/// The way from the header that every iteration takes.
pub(super) struct Path {
    next: Option<BlockId>,
    effect: Option<InstId>,
    last_branch: Option<InstId>,
}

impl Path {
    pub fn new(header: BlockId) -> Self {
        Self { next: Some(header), effect: None, last_branch: None }
    }

    /// Takes the loop's blocks in their order, and gives what may come before the branch of this one.
    pub fn enter(&mut self, facts: Facts, block: BlockId) -> Option<InstId> {
        let (func, branch) = (facts.func(), facts.func().terminator(block));
        if self.next != Some(block) {
            return self.effect.or(self.last_branch);
        }
        self.effect = self.effect.or_else(|| func.insts(block).find(|&inst| facts.has_side_effects(inst)));
        self.last_branch = Some(branch);
        self.next = match func.operands(branch).first() {
            Some(&condition) => target_for(facts, branch, condition),
            None => func.named_blocks(branch).first().copied(),
        };
        self.effect
    }

    /// Goes on past a branch that will be gone.
    pub fn pass(&mut self, func: &Function, exit: &Exit) {
        if self.last_branch == Some(exit.branch) {
            self.next = exit.only_way_on(func);
        }
    }
}

impl Exit {
    fn only_way_on(&self, func: &Function) -> Option<BlockId> {
        let edges = func.named_blocks(self.branch).iter().zip(&self.leaving);
        let mut staying = edges.filter(|&(_, &leaves)| !leaves).map(|(&target, _)| target);
        staying.next().filter(|&first| self.test.decisive.is_none() && staying.all(|other| other == first))
    }
}

pub(super) fn judge(
    editor: &Editor,
    candidate: Candidate,
    obstacle: Option<InstId>,
    options: &Unswitcher,
) -> (Decided, Option<Exit>) {
    let (mut checks, mut exit) = (editor.checklist::<Condition>(), None);
    let outcome = can_unswitch(candidate, obstacle, options.trivial, &mut checks, &mut exit);
    // With versions allowed, theirs is the refusal that is shown, and so the one to overrule.
    let exit = exit.filter(|_| outcome.is_ok() || !options.nontrivial);
    Decided::new(editor, candidate, checks, outcome, exit)
}

/// Fills in `exit` as soon as the change would give valid IR, so that it can be forced.
fn can_unswitch(
    candidate: Candidate,
    obstacle: Option<InstId>,
    is_enabled: bool,
    checks: &mut Checklist,
    exit: &mut Option<Exit>,
) -> Result<Plan, Blocker> {
    let test = checks.prove(Condition::Invariant, candidate.invariant_test())?;
    let shape = checks.check(Condition::Simplified, candidate.shape.ok_or(Blocker::NotSimplified))?;
    let leaving = checks.check(Condition::Leaves, leaving_edges(candidate, shape, test))?;
    *exit = Some(Exit { branch: candidate.branch, test, leaving });
    checks.check(Condition::ComesFirst, obstacle.map_or(Ok(()), |inst| Err(Blocker::ComesAfter(inst))))?;
    checks.check(Condition::Enabled, require(is_enabled, Blocker::TurnedOff { option: "trivial" }))?;
    Ok(Plan::TestMoved { condition: test.condition, is_frozen: needs_freeze(candidate.facts, test) })
}

fn leaving_edges(candidate: Candidate, shape: &Shape, test: Test) -> Result<Vec<bool>, Blocker> {
    let (func, branch) = (candidate.facts.func(), candidate.branch);
    let mut needed = None;
    let mut leaves = |(index, &target): (usize, &BlockId)| {
        // The default of a `switch` that covers all cases is no exit worth testing for.
        let is_filler =
            func[branch].op == Op::Switch && func[func.first_non_phi(target)].op == Op::Unreachable;
        if shape.contains(target) || is_filler || test.decisive == Some(index == 1) {
            return false;
        }
        let mut brought = func.phis(target).filter_map(|phi| func.incoming_from(phi, func.block_of(branch)));
        let computed = brought.find(|&value| shape.defines(func, shape.at_start(func, value)));
        needed = needed.or(computed);
        computed.is_none()
    };
    let leaving: Vec<bool> = func.named_blocks(branch).iter().enumerate().map(&mut leaves).collect();
    if leaving.contains(&true) { Ok(leaving) } else { Err(Blocker::NoTrivialExit(needed)) }
}

/// The program was sure to branch on the whole condition, but another part may have hidden this one.
fn needs_freeze(facts: Facts, test: Test) -> bool {
    test.decisive.is_some() && !facts.is_never_undef_or_poison(test.condition)
}

pub(super) fn apply(editor: &mut Editor, shape: &mut Shape, exit: &Exit) {
    let &Exit { branch, test, ref leaving } = exit;
    let (block, targets) = (editor.func().block_of(branch), editor.func().named_blocks(branch).to_vec());
    shape.forget_later_records(editor);
    let dispatch = split_preheader(editor, shape);
    let freeze_in = needs_freeze(editor.facts(), test).then_some(dispatch);
    let early = test_before_loop(editor, dispatch, branch, test, freeze_in);
    for index in (0..targets.len()).rev() {
        if leaving[index] {
            for phi in editor.func().phis(targets[index]).collect::<Vec<_>>() {
                let value = editor.func().incoming_from(phi, block).expect("the branch leads to the exit");
                editor.push_pair(phi, shape.at_start(editor.func(), value), dispatch);
            }
        } else if index > 0 && !leaving[0] && editor.func()[branch].op == Op::Switch {
            editor.swap_remove_pair(early, index);
        } else {
            editor.set_named_block(early, index, shape.preheader);
        }
    }

    if editor.func()[branch].op == Op::CondBr {
        let known = Value::from(editor.module.constants.bool(leaving[1]));
        let users = editor.func().users(test.condition).take(MOST_USES).chain([test.user]);
        for user in users.filter(|&user| shape.defines(editor.func(), user.into())).collect::<Vec<_>>() {
            substitute(editor, user, test.condition, known);
        }
    }
    match exit.only_way_on(editor.func()) {
        Some(target) => decide(editor, block, target),
        None if test.decisive.is_none() => remove_cases(editor, branch, leaving),
        None => {}
    }
}

/// If the default goes too, one of the remaining cases takes its place.
fn remove_cases(editor: &mut Editor, switch: InstId, leaving: &[bool]) {
    let block = editor.func().block_of(switch);
    for index in (0..leaving.len()).rev().filter(|&index| leaving[index]) {
        let targets = editor.func().named_blocks(switch);
        let (exit, last) = (targets[index], targets.len() - 1);
        if index == 0 {
            editor.set_named_block(switch, 0, targets[last]);
        }
        editor.swap_remove_pair(switch, if index == 0 { last } else { index });
        editor.remove_incoming(exit, |from| from == block);
    }
    editor.set_metadata(switch, MdKind::Prof, None);
}
