//! The edges that the first iteration of a loop can take.
//!
//! On that iteration each phi of the header holds its start value. That is carried through whole
//! expressions and later phis, and then each branch is asked which ways it can go.

use passlens_ir::{BlockId, InstId, IntPredicate, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::values::ValueTracking;
use crate::{Facts, LoopId, Loops};

/// A switch with more cases is decided only when its value is a constant.
const CASES: usize = 32;

/// An edge that the first iteration does not take.
#[derive(Clone, Debug)]
pub struct RuledOut {
    pub branch: InstId,
    pub to: BlockId,
    /// The tests and stated ranges that the proof drew on, besides the start values.
    pub grounds: Vec<InstId>,
}

pub(super) struct Paths {
    /// The blocks that can be reached, in the loop's order, and where each can go.
    pub blocks: Vec<(BlockId, SmallVec<[BlockId; 2]>)>,
    pub ruled_out: Vec<RuledOut>,
}

pub(super) fn paths(facts: Facts, loops: &Loops, id: LoopId) -> Paths {
    let (func, header) = (facts.func, loops.header(id));
    // These may be entered along an edge that the sweep has not come to yet.
    let reentered: FxHashSet<BlockId> = loops.irreducible_edges().iter().map(|&(_, to)| to).collect();
    let mut values = FxHashMap::default();
    let mut taken = FxHashSet::default();
    let mut paths = Paths { blocks: Vec::new(), ruled_out: Vec::new() };
    for &block in loops.blocks(id) {
        let enters = |from: BlockId| {
            if block == header { !loops.contains(id, from) } else { taken.contains(&(from, block)) }
        };
        if !reentered.contains(&block) && !func.predecessors(block).iter().any(|&from| enters(from)) {
            continue;
        }
        let runs_repeatedly =
            block != header && (reentered.contains(&block) || loops.with_header(block).is_some());
        for inst in func.insts(block) {
            let current =
                |value: Value| value.as_inst().and_then(|inst| values.get(&inst).copied()).unwrap_or(value);
            let value = if func[inst].op.is_phi() {
                let mut incoming =
                    func.incoming(inst).filter(|&(from, _)| enters(from)).map(|(_, value)| current(value));
                incoming.next().filter(|&first| !runs_repeatedly && incoming.all(|other| other == first))
            } else {
                let operands: SmallVec<[Value; 4]> =
                    func.operands(inst).iter().map(|&value| current(value)).collect();
                let simplified =
                    (*operands != *func.operands(inst)).then(|| facts.simplify_with(inst, &operands));
                simplified.flatten().map(|(value, _)| current(value))
            };
            // Each use of undef may see another value, so it stands for no one value.
            if let Some(value) = value.filter(|&value| !facts.module.constants.is_undef_or_poison(value)) {
                values.insert(inst, value);
            }
        }

        let branch = func.terminator(block);
        let known = facts.values_at(branch).assuming(&values);
        let possible = possible_successors(facts, &known, branch);
        taken.extend(possible.iter().map(|&to| (block, to)));
        let mut listed = FxHashSet::default();
        let impossible =
            func.successors(block).iter().filter(|&&to| !taken.contains(&(block, to)) && listed.insert(to));
        paths.ruled_out.extend(impossible.map(|&to| RuledOut { branch, to, grounds: known.grounds() }));
        paths.blocks.push((block, possible));
    }
    paths
}

fn possible_successors(facts: Facts, known: &ValueTracking, branch: InstId) -> SmallVec<[BlockId; 2]> {
    let (operands, targets) = (facts.func.operands(branch), facts.func.named_blocks(branch));
    match facts.func[branch].op {
        Op::CondBr => {
            known.truth(operands[0]).map_or(targets.into(), |truth| [targets[usize::from(!truth)]][..].into())
        }
        Op::Switch if operands.len() <= CASES || known.constant(operands[0]).is_some() => {
            let mut possible = SmallVec::from_slice(&targets[..1]);
            for (&case, &target) in operands.iter().zip(targets).skip(1) {
                match known.compare(IntPredicate::Eq, operands[0], case) {
                    Some(true) => return [target][..].into(),
                    Some(false) => {}
                    None => possible.push(target),
                }
            }
            possible
        }
        _ => targets.into(),
    }
}
