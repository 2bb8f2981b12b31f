//! The chance of each edge: from `!prof` weights, or else from the first heuristic that applies.

use cranelift_entity::SecondaryMap;
use passlens_ir::{BlockId, Flag, FloatPredicate, InstId, IntPredicate, Intrinsic, MdKind, Op};
use smallvec::{SmallVec, smallvec};

use crate::{Facts, Loops};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Heuristic {
    /// `!prof` branch weights.
    Profile,
    /// The condition is a constant, or comes from `llvm.expect`.
    Expected,
    /// Paths that end in `unreachable`, unwind, or make a `cold` call are rare.
    RarePath,
    /// Loops run many times.
    LoopExit,
    /// Two pointers are seldom equal, and a pointer is seldom null.
    PointerCompare,
    /// An integer is seldom zero or negative.
    ZeroCompare,
    /// Two floats are seldom equal, and hardly ever NaN.
    FloatCompare,
    /// Nothing tells the edges apart.
    #[default]
    Even,
}

impl Heuristic {
    pub fn describe(self) -> &'static str {
        match self {
            Heuristic::Profile => "from the branch weights",
            Heuristic::Expected => "the program says which way it goes",
            Heuristic::RarePath => "paths that fail, unwind or make a cold call are rare",
            Heuristic::LoopExit => "loops run many times",
            Heuristic::PointerCompare => "pointers are seldom equal",
            Heuristic::ZeroCompare => "integers are seldom zero or negative",
            Heuristic::FloatCompare => "floats are seldom equal or NaN",
            Heuristic::Even => "nothing tells the edges apart",
        }
    }
}

type Weights = SmallVec<[f64; 2]>;

/// The weights of an edge that is likely, and of others, against an ordinary one of 1.
const STAYS_IN_LOOP: f64 = 31.0;
const LIKELY: f64 = 20.0 / 12.0;
const EXPECTED: f64 = 2000.0;
const COLD: f64 = 1.0 / 16.0;
const ALMOST_NEVER: f64 = 1.0 / 1_048_576.0;

pub(super) struct Probabilities {
    pub of_edges: SecondaryMap<BlockId, Weights>,
    pub heuristics: SecondaryMap<BlockId, Heuristic>,
}

impl Probabilities {
    pub fn new(facts: Facts) -> Self {
        let (loops, rarity) = (facts.get::<Loops>(), rarity(facts));
        let mut result = Self { of_edges: SecondaryMap::new(), heuristics: SecondaryMap::new() };
        for block in facts.func.blocks() {
            let (heuristic, weights) = weigh(facts, &loops, &rarity, block);
            let total: f64 = weights.iter().sum();
            result.of_edges[block] = weights.iter().map(|weight| weight / total).collect();
            result.heuristics[block] = heuristic;
        }
        result
    }
}

fn weigh(
    facts: Facts,
    loops: &Loops,
    rarity: &SecondaryMap<BlockId, f64>,
    block: BlockId,
) -> (Heuristic, Weights) {
    let (branch, successors) = (facts.func.terminator(block), facts.func.successors(block));
    let two_way = |true_weight: f64| smallvec![true_weight, 1.0];
    if let Some(weights) = profile(facts, branch) {
        return (Heuristic::Profile, weights);
    }
    if let Some(true_weight) = expectation(facts, branch) {
        return (Heuristic::Expected, two_way(true_weight));
    }
    let stays = |next: BlockId| loops.innermost(block).is_some_and(|id| loops.contains(id, next));
    let weights: Weights =
        successors.iter().map(|&next| rarity[next] * if stays(next) { STAYS_IN_LOOP } else { 1.0 }).collect();
    if weights.iter().any(|&weight| weight != weights[0]) {
        let is_rarer = successors.iter().any(|&next| rarity[next] != rarity[successors[0]]);
        return (if is_rarer { Heuristic::RarePath } else { Heuristic::LoopExit }, weights);
    }
    comparison(facts, branch)
        .map_or((Heuristic::Even, weights), |(rule, true_weight)| (rule, two_way(true_weight)))
}

fn profile(facts: Facts, branch: InstId) -> Option<Weights> {
    let (module, node) = (facts.module, facts.metadata(branch, MdKind::Prof)?);
    if module.md_string(node, 0)? != b"branch_weights" {
        return None;
    }
    let weights: Weights = (1..module.metadata[node].operands().len())
        .filter_map(|index| module.md_int(node, index)?.to_u64())
        .map(|weight| (weight as f64).max(ALMOST_NEVER))
        .collect();
    (weights.len() == facts.func.named_blocks(branch).len()).then_some(weights)
}

/// The weight of the true edge when the program itself says which way it goes.
fn expectation(facts: Facts, branch: InstId) -> Option<f64> {
    let (func, constants) = (facts.func, &facts.module.constants);
    let condition = *func.operands(branch).first().filter(|_| func[branch].op == Op::CondBr)?;
    if let Some(constant) = constants.as_int(condition) {
        return Some(if constant.is_one() { 1.0 / ALMOST_NEVER } else { ALMOST_NEVER });
    }
    let expected_value = |inst: InstId| {
        let site = facts.call_site(inst).filter(|site| site.intrinsic() == Some(Intrinsic::Expect))?;
        constants.as_int(site.args[1])
    };
    let condition = condition.as_inst()?;
    let holds = match (func[condition].op, func.operands(condition)) {
        (Op::ICmp(predicate), &[left, right]) => {
            predicate.holds(expected_value(left.as_inst()?)?, constants.as_int(right)?)
        }
        _ => expected_value(condition)?.is_one(),
    };
    Some(if holds { EXPECTED } else { 1.0 / EXPECTED })
}

/// The weight of the true edge, guessed from the comparison that decides it.
fn comparison(facts: Facts, branch: InstId) -> Option<(Heuristic, f64)> {
    use {FloatPredicate as Float, IntPredicate as Int};
    let func = facts.func;
    let compare = func.operands(branch).first().filter(|_| func[branch].op == Op::CondBr)?.as_inst()?;
    let (heuristic, is_likely) = match (func[compare].op, func.operands(compare)) {
        (Op::ICmp(predicate), &[left, _]) if facts.module.types.is_pointer(facts.type_of(left)) => {
            (Heuristic::PointerCompare, predicate.is_equality().then_some(predicate == Int::Ne)?)
        }
        (Op::ICmp(predicate), &[_, right]) => {
            match (predicate, facts.module.constants.as_int(right)?.to_i64()?) {
                (Int::Eq, 0 | -1) | (Int::Slt, 0 | 1) => (Heuristic::ZeroCompare, false),
                (Int::Ne | Int::Sgt, 0 | -1) => (Heuristic::ZeroCompare, true),
                _ => return None,
            }
        }
        (Op::FCmp(Float::Oeq | Float::Ueq), _) => (Heuristic::FloatCompare, false),
        (Op::FCmp(Float::One | Float::Une), _) => (Heuristic::FloatCompare, true),
        (Op::FCmp(Float::Uno), _) => return Some((Heuristic::FloatCompare, ALMOST_NEVER)),
        (Op::FCmp(Float::Ord), _) => return Some((Heuristic::FloatCompare, 1.0 / ALMOST_NEVER)),
        _ => return None,
    };
    Some((heuristic, if is_likely { LIKELY } else { 1.0 / LIKELY }))
}

/// For each block, 1 if it is ordinary, and less if it is rare or leads only to rare blocks.
fn rarity(facts: Facts) -> SecondaryMap<BlockId, f64> {
    let func = facts.func;
    let mut rarity = SecondaryMap::with_default(1.0);
    for &block in facts.dominators().reverse_postorder().iter().rev() {
        let makes_cold_call =
            || func.insts(block).filter_map(|inst| facts.call_site(inst)).any(|site| site.has(Flag::Cold));
        let own = if func[func.terminator(block)].op == Op::Unreachable || func.is_pad(block) {
            ALMOST_NEVER
        } else if makes_cold_call() {
            COLD
        } else {
            1.0
        };
        let onward = func.successors(block).iter().map(|&next| rarity[next]).reduce(f64::max);
        rarity[block] = onward.map_or(own, |onward| onward.min(own));
    }
    rarity
}
