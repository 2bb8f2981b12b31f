//! `loop-unroll` and `loop-unroll-full`: several iterations of a loop are written out one after another.
//!
//! ```text
//! fully:             for (i = 0; i < 2; i++) A(i)   =>  A(0) A(1)
//! partly:            for (i = 0; i < 80; i++) A(i)  =>  for (i = 0; i < 80; i += 2) { A(i) A(i+1) }
//! with a remainder:  for (i = 0; i < n; i++) A(i)   =>  for (i = 0; n - i >= 2; i += 2) { A(i) A(i+1) }
//!                                                       for (; i < n; i++) A(i)
//! peeled:            for (i = 0; i < n; i++) A(i)   =>  if (0 < n) { A(0)  for (i = 1; i < n; i++) A(i) }
//! ```
//!
//! Copying alone is always right. The gain comes from the exit tests that the trip count then decides.

mod choice;
mod copies;
mod marking;
mod peeling;
mod reasons;
mod rewrite;
mod scopes;

use passlens_analysis::values::{Expr, ScalarEvolution};
use passlens_analysis::{LoopId, Loops};
use passlens_ir::{BlockId, InsertPoint, Inst, InstId, Op, Value};
pub(crate) use reasons::REASONS;
use reasons::{Blocker, Condition, Decided, Plan, Preparation};

use self::choice::Candidate;
use super::expander::Expander;
use super::rounds::{self, LoopPass};
use super::shape::Shape;
use crate::Editor;

pub(crate) const OPTIONS: &[&str] = &[
    "O0",
    "O1",
    "O2",
    "O3",
    "full-unroll-max=N",
    "partial",
    "no-partial",
    "peeling",
    "no-peeling",
    "runtime",
    "no-runtime",
    "upperbound",
    "no-upperbound",
    "no-profile-peeling",
];

/// How large the copies of a loop may be together, unless the program asks for them.
const LIMIT: usize = 150;
const LIMIT_AT_O3: usize = 300;

#[derive(Clone, Copy)]
struct Unroller {
    limit: usize,
    /// `loop-unroll-full` only unrolls fully and peels, and has no options.
    only_fully: bool,
    most_trips: u64,
    partial: bool,
    peeling: bool,
    runtime: bool,
    upper_bound: bool,
}

/// What is to be done with one loop.
struct Unrolling {
    plan: Plan,
    /// The exits whose outcome is known in some copies.
    exits: Vec<CountedExit>,
    /// For a loop with a remainder: how many back edges are sure to be taken.
    count: Option<Expr>,
}

#[derive(Clone, Copy)]
struct CountedExit {
    block: BlockId,
    /// The edges of its branch that stay in the loop, and that leave it.
    stay: usize,
    leave: usize,
    /// The only copy in which it may leave, from 0.
    copy: u64,
}

pub(crate) fn run(editor: &mut Editor) {
    rounds::run(editor, &mut Unroller::new(editor));
}

pub(crate) fn run_fully(editor: &mut Editor) {
    rounds::run(editor, &mut Unroller { only_fully: true, ..Unroller::new(editor) });
}

impl Unroller {
    fn new(editor: &Editor) -> Self {
        let is_on = |option| editor.switch(option) == Some(true);
        Self {
            limit: if is_on("O3") { LIMIT_AT_O3 } else { LIMIT },
            only_fully: false,
            most_trips: editor.number("full-unroll-max").map_or(u64::MAX, u64::from),
            partial: is_on("partial"),
            peeling: editor.switch("peeling").unwrap_or(true),
            runtime: is_on("runtime"),
            upper_bound: is_on("upperbound"),
        }
    }
}

impl LoopPass for Unroller {
    type Plan = (Decided, Shape, Unrolling, Option<Value>);
    type Refusal = Decided;

    fn plan(
        &self,
        editor: &Editor,
        evolution: &ScalarEvolution,
        id: LoopId,
    ) -> Result<Self::Plan, Vec<(InstId, Decided)>> {
        let loops = evolution.loops();
        let (facts, header) = (editor.facts(), loops.header(id));
        let (test, shape) = (main_test(editor, loops, id), Shape::of(facts, loops, id));
        let mut checks = editor.checklist::<Condition>();
        let candidate = Candidate { facts, evolution, id, options: *self, shape: shape.as_ref() };
        let (unrolling, blocker) = match candidate.can_unroll(&mut checks) {
            Ok(unrolling) => (Some(unrolling), None),
            Err(blocker) if blocker.is_forcible() && editor.is_forced(test) => {
                (candidate.by_force(), Some(blocker))
            }
            Err(blocker) => (None, Some(blocker)),
        };
        let decided = Decided { test, header, checks, plan: unrolling.as_ref().map(|it| it.plan), blocker };
        match shape.zip(unrolling) {
            Some((shape, unrolling)) => Ok((decided, shape, unrolling, None)),
            None => Err(vec![(test, decided)]),
        }
    }

    fn anticipate(&self, editor: &mut Editor, (_, shape, unrolling, count): &mut Self::Plan) {
        *count = unrolling.count.as_ref().and_then(|count| compute_count(editor, shape, count));
    }

    /// Nothing is unrolled twice, be it the loop, its remainder or a copy of a loop inside it.
    fn apply(&mut self, editor: &mut Editor, plan: Self::Plan) -> Option<Vec<BlockId>> {
        let (decided, shape, unrolling, count) = plan;
        editor.commit(decided.test, decided, |editor, _| rewrite::apply(editor, &shape, &unrolling, count))
    }
}

/// The branch that stands for the loop in decisions: the latch's if it may leave, or else the header's.
fn main_test(editor: &Editor, loops: &Loops, id: LoopId) -> InstId {
    let func = editor.func();
    let may_leave = |&block: &BlockId| func.successors(block).iter().any(|&next| !loops.contains(id, next));
    let own = |block: &BlockId| loops.innermost(*block) == Some(id);
    func.terminator(loops.only_latch(func, id).filter(may_leave).filter(own).unwrap_or(loops.header(id)))
}

/// It is frozen, since the loop might have ended before it came to branch on poison.
fn compute_count(editor: &mut Editor, shape: &Shape, count: &Expr) -> Option<Value> {
    let reason = Preparation::CountComputed { header: shape.header, count: count.clone() };
    editor.commit(shape.header, reason, |editor, _| {
        let (end, name) =
            (editor.func().terminator(shape.preheader), Some(editor.module.symbols.intern("count")));
        let value = Expander::new(end, name).expand(editor, count);
        let freeze = Inst { name, ..Inst::new(Op::Freeze, editor.facts().type_of(value)) };
        editor.insert(freeze, &[value], InsertPoint::Before(end)).into()
    })
}
