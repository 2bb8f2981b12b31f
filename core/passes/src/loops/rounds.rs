//! Drives the passes that copy loops.
//!
//! Changing one loop makes the dominators and the loops stale. So each round plans, from one analysis,
//! a change to as many loops as lie side by side, and then makes them all. A loop waits for those inside it.

use cranelift_entity::{EntitySet, SecondaryMap};
use passlens_analysis::{LoopId, Loops};
use passlens_ir::{BlockId, Function, Module};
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

    /// With no plan, the loop is not asked about again, so this is the time to say why.
    fn plan(&mut self, editor: &mut Editor, loops: &Loops, id: LoopId) -> Option<Self::Plan>;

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
        let loops = editor.facts().get::<Loops>();
        let (mut plans, mut busy) = (Vec::new(), EntitySet::new());
        let mut levels_inside = SecondaryMap::<LoopId, u32>::new();
        for id in loops.inner_first() {
            let header = loops.header(id);
            if !busy.contains(id) && !settled.contains(header) {
                let plan = if levels_inside[id] > DEEPEST_NEST || round == MOST_ROUNDS {
                    editor.refuse(header, Blocker::NestTooDeep { header });
                    None
                } else {
                    pass.plan(editor, &loops, id)
                };
                _ = if plan.is_some() { busy.insert(id) } else { settled.insert(header) };
                plans.extend(plan);
            }
            if let Some(outer) = loops.parent(id) {
                levels_inside[outer] = levels_inside[outer].max(levels_inside[id] + 1);
                busy.extend(busy.contains(id).then_some(outer));
            }
        }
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
