//! Sparse conditional constant propagation, after Wegman and Zadeck.
//!
//! `solver` finds the values that are constant and the edges that can be taken. This file then
//! puts the constants in, and takes the other edges out.

mod reasons;
mod solver;
mod worklist;

use passlens_ir::{BlockId, InstId, Op, TypeId};
pub(crate) use reasons::Finding;
use reasons::Input;
pub(crate) use solver::{Lattice, Solution, Solver};

use super::instsimplify::replace_value;
use crate::Editor;
use crate::control_flow::simplifycfg::target_for;
use crate::dead_code::dce::erase_unreachable;

pub(crate) fn run(editor: &mut Editor) {
    let solution = solver::solve(editor.facts());
    rewrite(editor, &solution);
}

pub(crate) fn rewrite(editor: &mut Editor, solution: &Solution) {
    let mut blocks = editor.facts().reverse_postorder().to_vec();
    blocks.retain(|&block| solution.is_executable(block));
    let insts: Vec<InstId> = blocks.iter().flat_map(|&block| editor.func().insts(block)).collect();
    // The inputs are noted first, while operands still name the values that the solver saw.
    let findings: Vec<_> = insts.into_iter().filter_map(|inst| finding(editor, solution, inst)).collect();
    for finding in findings {
        match finding {
            Finding::Constant { inst, value, .. } => {
                editor.commit(inst, finding, |editor, _| replace_value(editor, inst, value.into()));
            }
            Finding::Varies { inst, .. } => editor.refuse(inst, finding),
            Finding::OneWay { branch, block, target, .. } => {
                editor.commit(branch, finding, |editor, _| editor.jump_to(block, target));
            }
            Finding::NeverRuns(_) => unreachable!("that is a finding about blocks"),
        }
    }
    erase_unreachable(editor, Finding::NeverRuns);
}

fn finding(editor: &Editor, solution: &Solution, inst: InstId) -> Option<Finding> {
    let func = editor.func();
    let block = func.block_of(inst);
    if matches!(func[inst].op, Op::CondBr | Op::Switch) {
        let condition = func.operands(inst)[0];
        let Lattice::Constant(value) = solution.of(condition) else { return None };
        let target = target_for(editor.facts(), inst, value.into())?;
        return Some(Finding::OneWay { branch: inst, block, target, condition, value });
    }
    let input = |(index, &value)| {
        let source: Option<BlockId> = (func[inst].op.is_phi()).then(|| func.named_blocks(inst)[index]);
        let arrives = source.is_none_or(|source| solution.is_taken(source, block));
        Input { value, source, state: arrives.then(|| solution.of(value)) }
    };
    let inputs = || func.operands(inst).iter().enumerate().map(input).collect();
    let is_removable = || func[inst].op.call().is_none() && editor.facts().is_removable(inst);
    match solution.of(inst.into()) {
        Lattice::Constant(value) if !func.is_unused(inst) || is_removable() => {
            Some(Finding::Constant { inst, value, inputs: inputs() })
        }
        Lattice::Varying if editor.options().record && func[inst].ty != TypeId::VOID => {
            Some(Finding::Varies { inst, inputs: inputs() })
        }
        _ => None,
    }
}
