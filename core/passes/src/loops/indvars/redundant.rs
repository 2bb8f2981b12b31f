//! Merges two induction variables that are the same recurrence.

use passlens_analysis::values::{Expr, ScalarEvolution};
use passlens_analysis::{Facts, Loops};
use passlens_ir::{Flags, Function, InstId, Module, Op, Value};
use strum::{AsRefStr, VariantNames};

use crate::dead_code::dce::erase_dead;
use crate::{Editor, Explanation, Reason, prose};

/// How many of a header's phis a later one is compared with.
const MOST_KEPT: usize = 16;

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Redundant { twin: Variable, kept: Variable, recurrence: Expr },
}

#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub phi: InstId,
    pub start: Value,
    /// One instruction, of the phi and of values from outside the loop.
    pub next: InstId,
}

impl Variable {
    pub fn of(func: &Function, loops: &Loops, phi: InstId) -> Option<Self> {
        let (id, &[first, second]) = (loops.with_header(func.block_of(phi))?, func.operands(phi)) else {
            return None;
        };
        let (start, next) =
            if loops.contains(id, func.named_blocks(phi)[0]) { (second, first) } else { (first, second) };
        let next = next.as_inst().filter(|&next| matches!(func[next].op, Op::Binary(_) | Op::Gep { .. }))?;
        let varying = func.operands(next).iter().filter(|&&operand| !loops.is_invariant(func, id, operand));
        (loops.preheader(func, id).is_some() && varying.eq([&phi.into()])).then_some(Self {
            phi,
            start,
            next,
        })
    }

    /// Whether the two are advanced by the same operation on the same values.
    fn steps_like(self, func: &Function, other: Self) -> bool {
        let renamed = func
            .operands(self.next)
            .iter()
            .map(|&it| if it == self.phi.into() { other.phi.into() } else { it });
        func[self.next].op == func[other.next].op && renamed.eq(func.operands(other.next).iter().copied())
    }
}

pub(super) fn plan(facts: Facts, evolution: &ScalarEvolution) -> Vec<Plan> {
    let (func, loops, mut plans) = (facts.func(), evolution.loops(), Vec::new());
    for id in loops.inner_first() {
        let mut distinct: Vec<(Variable, Expr)> = Vec::new();
        for twin in func.phis(loops.header(id)).filter_map(|phi| Variable::of(func, loops, phi)) {
            let Some(recurrence) = evolution.of(twin.phi.into()) else { continue };
            // Equal expressions say nothing of poison, so the one that is kept may start from nothing else.
            let can_stand_in = |(kept, expr): &&(Variable, Expr)| {
                let is_harmless =
                    |&value: &Value| value == kept.phi.into() || facts.is_never_undef_or_poison(value);
                *expr == recurrence
                    && (kept.start == twin.start || is_harmless(&kept.start))
                    && (kept.steps_like(func, twin) || func.operands(kept.next).iter().all(is_harmless))
            };
            match distinct.iter().take(MOST_KEPT).find(can_stand_in) {
                Some(&(kept, _)) => plans.push(Plan::Redundant { twin, kept, recurrence }),
                None => distinct.push((twin, recurrence)),
            }
        }
    }
    plans
}

pub(super) fn apply(editor: &mut Editor, plans: Vec<Plan>) {
    for plan in plans {
        let Plan::Redundant { twin, kept, .. } = plan;
        editor.commit(twin.phi, plan, |editor, _| {
            let func = editor.func();
            let is_same_step = kept.steps_like(func, twin);
            let shared = if is_same_step { func[twin.next].flags } else { Flags::empty() };
            let is_available =
                is_same_step && editor.facts().dominators().precedes(func, kept.next, twin.next);
            editor.update(kept.next, |next| next.flags &= shared);
            editor.merge(twin.phi, kept.phi);
            if is_available {
                editor.merge(twin.next, kept.next);
            }
        });
        erase_dead(editor, [twin.next.into()]);
    }
}

impl Reason for Plan {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Plan::Redundant { twin, kept, recurrence } = self;
        Explanation::done(prose!("{} is replaced by {}", twin.phi, kept.phi))
            .held("they are the same recurrence", recurrence)
            .held(
                "the one that stays is poison no sooner",
                prose!("{} keeps only the flags that both had", kept.next),
            )
    }
}
