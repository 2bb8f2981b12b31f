//! `simple-loop-unswitch`: a test that comes out the same in every iteration is made once, before the loop.
//!
//! ```text
//! trivial:     for (...) { if (c) break; A }       =>   if (!c) for (...) A
//! nontrivial:  for (...) { if (c) A else B }       =>   if (c) for (...) A  else  for (...) B
//! ```
//!
//! The first copies nothing, so it always pays. The second makes a version of the loop for each outcome.

mod reasons;
mod trivial;
mod versions;

use passlens_analysis::values::ScalarEvolution;
use passlens_analysis::{Facts, LoopId, Loops};
use passlens_ir::{BlockId, InsertPoint, Inst, InstId, MdKind, Op, Value};
use reasons::Decided;
pub(crate) use reasons::{Blocker, Plan};
use rustc_hash::FxHashMap;

use super::rounds::{self, LoopPass};
use super::shape::{Shape, name_of};
use crate::Editor;

/// How many instructions a loop may gain, over all its versions.
const ALLOWANCE: usize = 100;
/// How many `and`s or `or`s of a condition are searched for an invariant part.
const MOST_PARTS: usize = 8;

/// What a branch tests that is the same in every iteration.
#[derive(Clone, Copy)]
struct Test {
    condition: Value,
    /// The branch itself, or the `and` or `or` that `condition` is a part of.
    user: InstId,
    /// For such a part: the value with which it alone decides the branch, which then goes the same way.
    decisive: Option<bool>,
}

/// A branch, and the loop that it might leave.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    facts: Facts<'a>,
    loops: &'a Loops,
    id: LoopId,
    shape: Option<&'a Shape>,
    branch: InstId,
}

enum Change {
    Exit(trivial::Exit),
    Split(versions::Split),
}

struct Unswitcher {
    trivial: bool,
    nontrivial: bool,
    /// What is left of [`ALLOWANCE`] for each version, by its header.
    allowances: FxHashMap<BlockId, usize>,
}

pub(crate) fn run(editor: &mut Editor) {
    let trivial = editor.switch("trivial").unwrap_or(true);
    let nontrivial = editor.switch("nontrivial").unwrap_or(false);
    rounds::run(editor, &mut Unswitcher { trivial, nontrivial, allowances: FxHashMap::default() });
}

impl LoopPass for Unswitcher {
    type Plan = (Shape, Vec<(Decided, Change)>);
    type Refusal = Decided;

    /// All the trivial tests, or else the first of the others.
    fn plan(
        &self,
        editor: &Editor,
        evolution: &ScalarEvolution,
        id: LoopId,
    ) -> Result<Self::Plan, Vec<(InstId, Decided)>> {
        let loops = evolution.loops();
        let (facts, header) = (editor.facts(), loops.header(id));
        let shape = Shape::of(facts, loops, id);
        let allowance = self.allowances.get(&header).copied().unwrap_or(ALLOWANCE);
        let mut path = trivial::Path::new(header);
        let (mut exits, mut split, mut refusals) = (Vec::new(), None, Vec::new());
        for &block in loops.blocks(id) {
            let branch = facts.func().terminator(block);
            let obstacle = path.enter(facts, block);
            if !is_conditional(facts, branch) || loops.innermost(block) != Some(id) {
                continue;
            }
            let candidate = Candidate { facts, loops, id, shape: shape.as_ref(), branch };
            let (decided, exit) = trivial::judge(editor, candidate, obstacle, self);
            if let Some(exit) = exit {
                path.pass(facts.func(), &exit);
                exits.push((decided, Change::Exit(exit)));
            } else if !self.nontrivial && !decided.needs_versions() {
                refusals.push(decided);
            } else if split.is_none() && exits.is_empty() {
                match versions::judge(editor, candidate, allowance, self.nontrivial) {
                    (decided, Some(plan)) => split = Some((decided, Change::Split(plan))),
                    (decided, None) => refusals.push(decided),
                }
            }
        }
        let changes = if exits.is_empty() { Vec::from_iter(split) } else { exits };
        match shape.filter(|_| !changes.is_empty()) {
            Some(shape) => Ok((shape, changes)),
            None => Err(refusals.into_iter().map(|refusal| (refusal.branch, refusal)).collect()),
        }
    }

    fn apply(&mut self, editor: &mut Editor, (mut shape, changes): Self::Plan) -> Option<Vec<BlockId>> {
        let mut inner_copies = Vec::new();
        for (decided, change) in changes {
            editor.commit(decided.branch, decided, |editor, _| match change {
                Change::Exit(exit) => trivial::apply(editor, &mut shape, &exit),
                Change::Split(split) => {
                    for blocks in versions::apply(editor, &mut shape, &split) {
                        self.allowances.insert(blocks[0], split.allowance_of_each);
                        inner_copies.extend(&blocks[1..]);
                    }
                }
            })?;
        }
        Some(inner_copies)
    }
}

fn is_conditional(facts: Facts, branch: InstId) -> bool {
    let (func, targets) = (facts.func(), facts.func().named_blocks(branch));
    matches!(func[branch].op, Op::CondBr | Op::Switch)
        && func.operands(branch)[0].as_const().is_none()
        && targets.iter().any(|&target| target != targets[0])
}

impl Candidate<'_> {
    fn invariant_test(self) -> Result<Test, Blocker> {
        let (func, values) = (self.facts.func(), self.facts.values());
        let whole = func.operands(self.branch)[0];
        let is_invariant = |value| self.loops.is_invariant(func, self.id, value);
        if is_invariant(whole) {
            return Ok(Test { condition: whole, user: self.branch, decisive: None });
        }
        for decisive in [false, true].into_iter().filter(|_| func[self.branch].op == Op::CondBr) {
            let mut work = vec![whole];
            for _ in 0..MOST_PARTS {
                let Some(Value::Inst(user)) = work.pop() else { break };
                let parts = values.logical_parts(user.into(), !decisive).into_iter().flatten();
                for condition in parts.filter(|part| part.as_const().is_none()) {
                    if is_invariant(condition) {
                        return Ok(Test { condition, user, decisive: Some(decisive) });
                    }
                    work.push(condition);
                }
            }
        }
        Err(Blocker::ConditionVaries { could_be_hoisted: self.has_invariant_sources(whole) })
    }

    /// Whether `value` comes of invariant values and of memory alone, so that `licm` has a chance.
    fn has_invariant_sources(self, value: Value) -> bool {
        let (func, mut work) = (self.facts.func(), vec![value]);
        for _ in 0..2 * MOST_PARTS {
            match work.pop() {
                None => return true,
                Some(Value::Inst(inst)) if self.loops.contains(self.id, func.block_of(inst)) => {
                    if func[inst].op.is_phi() || self.facts.has_side_effects(inst) {
                        return false;
                    }
                    work.extend(func.operands(inst));
                }
                Some(_) => {}
            }
        }
        false
    }
}

/// Makes the test in the preheader, and gives the copy of `branch` that does so. It still has the old targets.
///
/// A branch on poison or `undef` is undefined. `freeze_in` is the block in which to turn those into some
/// fixed value, for a test that the program might never have made.
fn test_before_loop(
    editor: &mut Editor,
    dispatch: BlockId,
    branch: InstId,
    test: Test,
    freeze_in: Option<BlockId>,
) -> InstId {
    let mut operands = editor.func().operands(branch).to_vec();
    operands[0] = test.condition;
    if let Some(block) = freeze_in {
        let name = editor.derived_name(name_of(editor.func(), test.condition), ".fr");
        let freeze = Inst { name, ..Inst::new(Op::Freeze, editor.facts().type_of(test.condition)) };
        let place = InsertPoint::Before(editor.func().terminator(block));
        operands[0] = editor.insert(freeze, &[test.condition], place).into();
    }
    editor.erase(editor.func().terminator(dispatch));
    let copy = editor.clone_with(branch, None, &operands, InsertPoint::End(dispatch));
    editor.set_metadata(copy, MdKind::Loop, None);
    editor.set_metadata(copy, MdKind::Prof, None);
    copy
}

/// Gives the loop a new preheader, and returns the old one, whose jump is to become the test.
fn split_preheader(editor: &mut Editor, shape: &mut Shape) -> BlockId {
    let name = editor.derived_name(editor.func()[shape.header].name, ".ph");
    let new = editor.split_predecessors(shape.header, &[shape.preheader], name, false);
    std::mem::replace(&mut shape.preheader, new)
}

fn substitute(editor: &mut Editor, user: InstId, condition: Value, known: Value) {
    while let Some(index) = editor.func().operands(user).iter().position(|&operand| operand == condition) {
        editor.set_operand(user, index, known);
    }
}
