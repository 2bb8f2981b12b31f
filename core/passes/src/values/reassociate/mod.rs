//! `reassociate`: reads a tree of one associative operation as a list of terms, and writes it anew.
//!
//! Terms that cancel go, constants become one, and the rest are sorted by rank, which is the order of their
//! definitions. So what a loop does not change comes first, for `licm`, and equal sums look equal, for `gvn`.

mod reasons;
mod tree;

use passlens_analysis::Loops;
use passlens_ir::{BinOp, Flags, InsertPoint, Inst, InstId, Op, Value, dense_map};
pub(crate) use reasons::{Blocker, Plan};
use reasons::{Condition, Gain};
use tree::{Chain, Tree};

use crate::dead_code::dce::erase_dead;
use crate::{Checklist, Editor};

pub(crate) fn run(editor: &mut Editor) {
    let (func, order) = (editor.func(), editor.facts().reverse_postorder());
    let (mut ranks, mut operations) = (dense_map::<InstId, u32>(func.inst_capacity()), Vec::new());
    for (inst, rank) in order.iter().flat_map(|&block| func.insts(block)).zip(0..) {
        ranks[inst] = rank;
        operations.extend(matches!(func[inst].op, Op::Binary(_)).then_some(inst));
    }
    for root in operations {
        let Some(tree) = Tree::at(editor.facts(), root) else { continue };
        let (func, loops) = (editor.func(), editor.facts().get::<Loops>());
        let around = loops.innermost(func.block_of(root));
        let is_invariant = |value| around.is_some_and(|around| loops.is_invariant(func, around, value));
        let chain = tree.chain(editor.module, &ranks, &is_invariant);
        if chain.is_written_at(func, root) {
            continue;
        }
        let mut checks = editor.checklist::<Condition>();
        let plan = match can_regroup(&tree, &chain, tree.invariant_nodes(func, &is_invariant), &mut checks) {
            Ok(_) => Plan::Regrouped { root },
            Err(blocker) if editor.is_forced(root) => Plan::RegroupedByForce(blocker),
            Err(blocker) => {
                editor.refuse(root, checks.with(blocker));
                continue;
            }
        };
        if let Some(Value::Inst(new)) =
            editor.commit(root, checks.with(plan), |editor, _| write(editor, &tree, &chain))
            && !chain.steps.is_empty()
        {
            ranks[new] = ranks[root];
        }
        erase_dead(editor, tree.terms.iter().map(|term| term.value));
    }
}

fn can_regroup(
    tree: &Tree,
    chain: &Chain,
    invariant: usize,
    checks: &mut Checklist,
) -> Result<Gain, Blocker> {
    let root = tree.nodes[0];
    let licence = match tree.op.is_float() {
        false => Ok("integers wrap around, so their order cannot matter"),
        true if tree.common_flags.contains(Flags::REASSOC | Flags::NSZ) => Ok("it has `reassoc` and `nsz`"),
        true => Err(Blocker::Rounds { root }),
    };
    checks.prove(Condition::Associative, licence)?;
    let gain = if chain.steps.len() < tree.nodes.len() {
        Ok(Gain::Shorter(tree.nodes.len() - chain.steps.len()))
    } else if chain.invariant_steps > invariant {
        Ok(Gain::Invariant(chain.invariant_steps - invariant))
    } else if tree.has_nsw {
        Err(Blocker::LosesNsw { root })
    } else {
        Ok(Gain::Sorted)
    };
    checks.prove(Condition::Worthwhile, gain)
}

/// Gives what now stands for the root.
fn write(editor: &mut Editor, tree: &Tree, chain: &Chain) -> Value {
    let root = tree.nodes[0];
    let original = editor.func()[root];
    // If the whole sum does not wrap, nor does any part of it. That is not so for `nsw`, or for a product with 0.
    let flags = match tree.op {
        BinOp::Add => tree.common_flags & Flags::NUW,
        BinOp::Or => tree.common_flags & Flags::DISJOINT,
        _ => tree.common_flags & (Flags::FAST - Flags::POISON),
    };
    let mut result = chain.first;
    for (index, step) in chain.steps.iter().enumerate() {
        let is_last = index + 1 == chain.steps.len();
        let name = if is_last { original.name } else { editor.derived_name(original.name, ".part") };
        let inst = Inst { op: Op::Binary(step.op), flags, name, ..original };
        result = editor.insert(inst, &step.operands(result), InsertPoint::Before(root)).into();
    }
    editor.replace(root, result);
    tree.nodes[1..].iter().for_each(|&node| editor.erase(node));
    result
}
