//! Drives the passes that copy loops.
//!
//! Changing one loop makes the dominators and the loops stale. So each round plans, from one analysis,
//! a change to as many loops as lie side by side, and then makes them all. A loop waits for those inside it.

use cranelift_entity::{EntitySet, SecondaryMap};
use passlens_analysis::values::ScalarEvolution;
use passlens_analysis::{LoopId, Loops};
use passlens_ir::{BlockId, Function, InstId, Module};
use strum::{AsRefStr, VariantNames};

use super::{irreducible, lcssa, simplify};
use crate::control_flow::simplifycfg::Cleanup;
use crate::dead_code::dce::erase_unreachable;
use crate::{Editor, Explanation, Reason, Ruling, prose};

/// Each round, and each level of a nest, looks at all the code again.
const MOST_ROUNDS: u32 = 32;
const DEEPEST_NEST: u32 = 8;

pub(crate) trait LoopPass {
    type Plan;
    type Refusal: Reason;

    /// With no plan, the loop is not asked about again. Each refusal comes with the branch that it is about.
    fn plan(
        &self,
        editor: &Editor,
        evolution: &ScalarEvolution,
        id: LoopId,
    ) -> Result<Self::Plan, Vec<(InstId, Self::Refusal)>>;

    /// For edits that need the analyses, and so cannot wait until other loops have changed.
    fn anticipate(&self, _: &mut Editor, _: &mut Self::Plan) {}

    /// Gives the blocks whose loops need no further look, or `None` if it made no change.
    fn apply(&mut self, editor: &mut Editor, plan: Self::Plan) -> Option<Vec<BlockId>>;
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    NestTooDeep { header: BlockId },
}

pub(crate) fn run(editor: &mut Editor, pass: &mut impl LoopPass) {
    irreducible::report(editor);
    let mut settled = EntitySet::new();
    for round in 0..=MOST_ROUNDS {
        if !prepare(editor) {
            return;
        }
        let mut plans = plan_round(editor, pass, &mut settled, round == MOST_ROUNDS);
        plans.iter_mut().for_each(|plan| pass.anticipate(editor, plan));
        let before = editor.func().epoch();
        for plan in plans {
            settled.extend(pass.apply(editor, plan).unwrap_or_default());
        }
        if editor.func().epoch() == before {
            return;
        }
        // An exit that no copy takes may have been the only way to the code behind it.
        erase_unreachable(editor, Cleanup::Unreachable);
    }
}

fn plan_round<P: LoopPass>(
    editor: &mut Editor,
    pass: &P,
    settled: &mut EntitySet<BlockId>,
    is_last: bool,
) -> Vec<P::Plan> {
    let (loops, evolution) = (editor.facts().get::<Loops>(), editor.facts().scalar_evolution());
    let (mut plans, mut refusals, mut too_deep) = (Vec::new(), Vec::new(), Vec::new());
    let (mut busy, mut levels_inside) = (EntitySet::new(), SecondaryMap::<LoopId, u32>::new());
    for id in loops.inner_first() {
        let header = loops.header(id);
        if !busy.contains(id) && !settled.contains(header) {
            let is_too_deep = levels_inside[id] > DEEPEST_NEST || is_last;
            too_deep.extend(is_too_deep.then_some(header));
            match if is_too_deep { Err(Vec::new()) } else { pass.plan(editor, &evolution, id) } {
                Ok(plan) => {
                    busy.insert(id);
                    plans.push(plan);
                }
                Err(reasons) => {
                    settled.insert(header);
                    refusals.extend(reasons);
                }
            }
        }
        if let Some(outer) = loops.parent(id) {
            levels_inside[outer] = levels_inside[outer].max(levels_inside[id] + 1);
            busy.extend(busy.contains(id).then_some(outer));
        }
    }
    refusals.into_iter().for_each(|(branch, reason)| editor.refuse(branch, reason));
    too_deep.into_iter().for_each(|header| editor.refuse(header, Blocker::NestTooDeep { header }));
    plans
}

/// Puts all loops in their canonical forms, and says whether there are any.
pub(super) fn prepare(editor: &mut Editor) -> bool {
    if editor.facts().get::<Loops>().is_empty() {
        return false;
    }
    // An edge from unreachable code into a loop would have no counterpart in a copy.
    if editor.facts().dominators().reverse_postorder().len() < editor.func().blocks().count() {
        erase_unreachable(editor, Cleanup::Unreachable);
    }
    simplify::run(editor);
    lcssa::run(editor);
    true
}

impl Reason for Blocker {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Blocker::NestTooDeep { header } = *self;
        Explanation::new(Ruling::OutOfBudget, prose!("loop {} is left as it is", header))
            .failed("it can be looked at within the budget", "the loops inside it have taken too much work")
            .blocked_by(header)
    }
}
