//! Why `instcombine` rewrote an instruction, or did not. A row is quoted as it stands in the table.

use passlens_ir::{ApInt, Function, InstId, Module, Op, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::matching::Match;
use super::rows::Row;
use crate::{Checked, Explanation, Prose, Reason, Remedy, Ruling, Span, Witness, prose};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "it has the shape of a row's pattern")]
    Fits,
    #[strum(serialize = "the replacement makes the code no longer")]
    NoLonger,
    #[strum(serialize = "the row's condition holds")]
    Holds,
}

/// In instructions.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub new: usize,
    pub old: usize,
    /// A part of the pattern that stays, for another user.
    pub shared: Option<InstId>,
}

#[derive(Clone, Copy)]
pub(crate) enum Obstacle {
    Longer(Cost),
    /// The term of the condition.
    Unproven(usize),
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Fired(Match),
    FiredByForce(Match, Obstacle),
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    Missed(Match, Obstacle),
}

/// The rewrites that are not rows.
#[derive(AsRefStr, VariantNames)]
pub(crate) enum Combined {
    IntoPhi { inst: InstId, phi: InstId },
    BelowPhi { phi: InstId, insts: Vec<InstId> },
    Offsets { outer: InstId, inner: InstId },
    OffsetOutOfIndex { gep: InstId, sum: InstId },
    LoadOfChoice { load: InstId, select: InstId },
    NullTest { test: InstId, tested: Value },
    DistanceFromBase { difference: InstId, gep: InstId },
    BranchOnOpposite { branch: InstId, condition: Value },
    SwitchOnOperand { switch: InstId, old: InstId, new: Value },
}

fn code(text: &str) -> Span {
    Span::Code(text.to_owned().into())
}

impl Witness for Match {
    fn evidence(&self) -> Prose {
        let row = self.row;
        let variables = (0..row.pattern).filter(|&term| row.terms[term].head.is_variable());
        let bound = variables
            .filter_map(|term| Some(prose!("{} is {}", code(row.spelling(term)), self.values[term]?)));
        prose!("{}, where {}", code(&row.text), Prose::list(bound))
    }
}

impl Witness for Cost {
    fn evidence(&self) -> Prose {
        prose!("{} instruction{} in place of {}", self.new, if self.new == 1 { "" } else { "s" }, self.old)
    }
}

impl Witness for &'static Row {
    fn evidence(&self) -> Prose {
        match self.conditions[..] {
            [] => "it has none".into(),
            _ => Prose::list(self.conditions.iter().map(|&condition| code(self.spelling(condition)))),
        }
    }
}

impl Reason for Checked<Plan> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        match self.reason {
            Plan::Fired(ref found) => {
                self.checks.done(prose!("{} is rewritten: {}", Value::Inst(found.root), found.row.law))
            }
            Plan::FiredByForce(ref found, obstacle) => {
                let refusal = self.checks.clone().with(Blocker::Missed(found.clone(), obstacle));
                refusal
                    .explain(module, func)
                    .overruled(prose!("{} is rewritten by force", Value::Inst(found.root)))
            }
        }
    }
}

impl Reason for Checked<Blocker> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let Blocker::Missed(ref found, obstacle) = self.reason;
        let (row, root) = (found.row, Value::Inst(found.root));
        let explanation = match obstacle {
            Obstacle::Longer(cost) => {
                let stays =
                    cost.shared.map(|shared| prose!(", since {} has other uses", Value::Inst(shared)));
                let objection = prose!("{}{}", cost.evidence(), stays.unwrap_or_default());
                let headline = prose!("{} stays: the row that fits it would add an instruction", root);
                self.checks
                    .refused(Ruling::NotWorthIt, headline, objection)
                    .blocked_by_any(cost.shared)
                    .routine()
            }
            Obstacle::Unproven(condition) => {
                let headline = prose!("{} stays: a row fits it, but may not hold for its operands", root);
                let objection = prose!("nothing shows {}", code(row.spelling(condition)));
                let operands = row.variables(condition).into_iter().filter_map(|term| found.values[term]);
                let explanation = self.checks.refused(Ruling::NotProven, headline, objection);
                // Nearly every cast, mask and comparison just misses some row. Few divisions do.
                let is_notable = matches!(func[found.root].op, Op::Binary(op) if op.is_division());
                let remedies = operands.filter_map(|operand| non_negative(module, func, operand));
                let explanation =
                    explanation.with_remedies(remedies.filter(|_| is_sign_test(row, condition)));
                if is_notable { explanation } else { explanation.routine() }
            }
        };
        explanation.forcible(true)
    }
}

fn is_sign_test(row: &Row, condition: usize) -> bool {
    row.spelling(condition).starts_with("sge ") && row.spelling(condition).ends_with(" 0")
}

fn non_negative(module: &Module, func: &Function, operand: Value) -> Option<Remedy> {
    let arg = operand.as_arg()?;
    let width = module.types.int_width(func[arg].ty)?;
    Some(Remedy::ArgAttrs(arg, format!("range(i{width} 0, {})", ApInt::signed_min(width).to_i64()?)))
}

impl Reason for Combined {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        Explanation::done(match *self {
            Combined::LoadOfChoice { load, select } => prose!(
                "{} becomes a choice between two loads: both addresses of {} are safe to read",
                load,
                select
            ),
            Combined::NullTest { test, tested } => {
                prose!("{} tests for null, and now asks {} directly", test, tested)
            }
            Combined::IntoPhi { inst, phi } => prose!(
                "{} becomes a phi: it is worked out for each value of {}, and at most one takes an instruction",
                inst,
                phi
            ),
            Combined::BelowPhi { phi, ref insts } => prose!(
                "{} become one instruction after the join: they do the same, and only {} uses them",
                Prose::list(insts.iter().copied()),
                phi
            ),
            Combined::Offsets { outer, inner } => {
                prose!("{} now starts from the base of {}: their constant offsets add up", outer, inner)
            }
            Combined::OffsetOutOfIndex { gep, sum } => {
                prose!(
                    "{} now adds the constant in {} last, so that nearby elements can share the rest",
                    gep,
                    sum
                )
            }
            Combined::DistanceFromBase { difference, gep } => {
                prose!("{} becomes a product: it is the distance of {} from its own base", difference, gep)
            }
            Combined::BranchOnOpposite { branch, condition } => {
                prose!("{} now tests {} and not its opposite, with its targets swapped", branch, condition)
            }
            Combined::SwitchOnOperand { switch, old, new } => {
                prose!("{} now tests {} and not {}, with its cases changed to match", switch, new, old)
            }
        })
    }
}
