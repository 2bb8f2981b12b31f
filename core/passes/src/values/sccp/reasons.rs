//! What `sccp` found, with the lattice values that it found it from.

use passlens_ir::{BlockId, ConstId, Function, InstId, Module, Op, Value};
use strum::{AsRefStr, VariantNames};

use super::solver::Lattice;
use crate::dead_code::dce::explain_unreachable;
use crate::{Explanation, Prose, Reason, Ruling, Status, prose};

/// How many inputs of a wide phi are listed.
const MOST_INPUTS: usize = 8;

const IS_CONSTANT: &str = "its lattice value is a constant";

pub(crate) struct Input {
    pub value: Value,
    /// For a phi, the block that brings it.
    pub source: Option<BlockId>,
    /// `None` if its edge is never taken.
    pub state: Option<Lattice>,
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Finding {
    Constant { inst: InstId, value: ConstId, inputs: Vec<Input> },
    Varies { inst: InstId, inputs: Vec<Input> },
    OneWay { branch: InstId, block: BlockId, target: BlockId, condition: Value, value: ConstId },
    NeverRuns(Vec<BlockId>),
}

impl Reason for Finding {
    fn explain(&self, _: &Module, func: &Function) -> Explanation {
        match *self {
            Finding::Constant { inst, value, ref inputs } => {
                let headline = prose!("{} is always {}, and is replaced by it", Value::Inst(inst), value);
                let descent =
                    prose!("it fell from ⊤ (no value yet) to {}, and not on to ⊥ (any value)", value);
                with_inputs(Explanation::done(headline), inputs, Status::Held).held(IS_CONSTANT, descent)
            }
            Finding::Varies { inst, ref inputs } => explain_varying(func, inst, inputs),
            Finding::OneWay { block, target, condition, value, .. } => {
                let explanation =
                    Explanation::done(prose!("{} now jumps to {}: no other edge is taken", block, target));
                explanation.held("the condition is constant", described(condition, Lattice::Constant(value)))
            }
            Finding::NeverRuns(ref blocks) => explain_unreachable(blocks),
        }
    }

    fn is_plainly_routine(&self, func: &Function) -> bool {
        matches!(self, Finding::Varies { inst, inputs } if has_varying(inputs) || is_opaque(func[*inst].op))
    }
}

fn has_varying(inputs: &[Input]) -> bool {
    inputs.iter().any(|input| input.state == Some(Lattice::Varying))
}

fn is_opaque(op: Op) -> bool {
    !op.is_phi() && !op.is_computation()
}

fn explain_varying(func: &Function, inst: InstId, inputs: &[Input]) -> Explanation {
    let op = func[inst].op;
    let varies = |why| {
        Explanation::new(
            Ruling::NotProven,
            prose!("{} is ⊥, not a known constant: {}", Value::Inst(inst), why),
        )
    };
    let has_varying_input = has_varying(inputs);
    let explanation = match op {
        Op::Phi if !has_varying_input => {
            with_inputs(varies("different constants meet in it"), inputs, Status::Failed)
        }
        _ if is_opaque(op) => varies("its value does not follow from its operands").routine(),
        _ if has_varying_input => with_inputs(varies("an operand is ⊥"), inputs, Status::Failed).routine(),
        _ => varies("its operands are constants, but it cannot be folded"),
    };
    explanation.failed(IS_CONSTANT, "")
}

fn described(value: Value, state: Lattice) -> Prose {
    match state {
        _ if value.as_const().is_some() => value.into(),
        Lattice::Unknown => prose!("{} is ⊤, without a value", value),
        Lattice::Constant(constant) => prose!("{} is {}", value, constant),
        Lattice::Varying => prose!("{} is ⊥", value),
    }
}

/// One line for each input. `if_varying` says whether an input that is ⊥ did any harm.
fn with_inputs(explanation: Explanation, inputs: &[Input], if_varying: Status) -> Explanation {
    let shown = inputs.iter().filter(|input| input.source.is_some() || input.value.as_const().is_none());
    shown.take(MOST_INPUTS).fold(explanation, |explanation, &Input { value, source, state }| {
        let status = if state == Some(Lattice::Varying) { if_varying } else { Status::Held };
        let claim = source.map_or_else(|| prose!("operand"), |source| prose!("from {}", source));
        let evidence = match state {
            Some(state) => described(value, state),
            None => prose!("the edge is never taken, so {} does not count", value),
        };
        explanation.check(status, claim, evidence)
    })
}
