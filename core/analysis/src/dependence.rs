//! The program dependence graph of Ferrante, Ottenstein and Warren, and slices as walks in it.
//!
//! As in Weiser's slices, what only decides whether the function goes on, such as a call that may not return,
//! is no dependence.

use std::collections::{BTreeMap, BTreeSet};

use passlens_ir::{BlockId, InstId, Intrinsic, Op, Value};
use rustc_hash::FxHashSet;

use crate::Facts;
use crate::dataflow::fixed_place;
use crate::memory::Iteration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependence {
    /// It has the other as an operand.
    Data,
    /// It may read what the other wrote.
    Memory,
    /// The other is a branch that decides whether it runs or, for a phi, which value it takes.
    Control,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// To what the start depends on.
    Backward,
    Forward,
}

pub struct Dependences {
    /// The arguments, then the reachable instructions in reverse postorder. Plain jumps, stack slots and the
    /// marks of their lifetimes are left out.
    pub nodes: Vec<Value>,
    /// For each node, those that it depends on.
    pub sources: Vec<BTreeSet<(usize, Dependence)>>,
}

impl Dependences {
    /// Each read searches all that may run before it, so this is for small functions.
    pub fn of(facts: Facts) -> Self {
        let (func, dominators, deciders) = (facts.func, facts.dominators(), deciders(facts));
        let is_node = |&inst: &InstId| match func[inst].op {
            Op::Alloca { .. } => func.operands(inst)[0].as_const().is_none(),
            op => {
                op != Op::Br
                    && !matches!(
                        facts.intrinsic(inst),
                        Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
                    )
            }
        };
        let insts =
            dominators.reverse_postorder().iter().flat_map(|&block| func.insts(block)).filter(is_node);
        let nodes: Vec<Value> = func.args().map(Value::Arg).chain(insts.map(Value::Inst)).collect();
        let numbers: BTreeMap<Value, usize> = nodes.iter().copied().zip(0..).collect();
        let deciding = |block: BlockId| deciders.get(&block).into_iter().flatten().copied();
        let sources_of = |node: &Value| {
            let Value::Inst(inst) = *node else { return BTreeSet::new() };
            let mut branches: Vec<InstId> = deciding(func.block_of(inst)).collect();
            for &from in func.named_blocks(inst).iter().filter(|_| func[inst].op.is_phi()) {
                match func.successors(from) {
                    [_] => branches.extend(deciding(from)),
                    _ => branches.push(func.terminator(from)),
                }
            }
            let data = func.operands(inst).iter().map(|&operand| (operand, Dependence::Data));
            let memory = writers(facts, inst).into_iter().map(|writer| (writer.into(), Dependence::Memory));
            let control = branches.into_iter().map(|branch| (branch.into(), Dependence::Control));
            data.chain(memory)
                .chain(control)
                .filter_map(|(source, kind)| Some((*numbers.get(&source)?, kind)))
                .collect()
        };
        Dependences { sources: nodes.iter().map(sources_of).collect(), nodes }
    }

    /// The slice in waves: `start`, then the nodes one edge from it, and so on.
    pub fn slice(&self, start: usize, way: Way) -> Vec<Vec<usize>> {
        let mut next = vec![Vec::new(); self.nodes.len()];
        for (node, sources) in self.sources.iter().enumerate() {
            for &(source, _) in sources {
                if way == Way::Backward { next[node].push(source) } else { next[source].push(node) }
            }
        }
        let mut seen = BTreeSet::from([start]);
        let onward = |wave: &Vec<usize>| {
            let wave: Vec<usize> =
                wave.iter().flat_map(|&node| &next[node]).copied().filter(|&it| seen.insert(it)).collect();
            (!wave.is_empty()).then_some(wave)
        };
        std::iter::successors(Some(vec![start]), onward).collect()
    }
}

/// For each block, the branches with one edge after which it must run and one after which it need not.
fn deciders(facts: Facts) -> BTreeMap<BlockId, BTreeSet<InstId>> {
    let (func, post_dominators) = (facts.func, facts.post_dominators());
    let mut deciders = BTreeMap::<_, BTreeSet<_>>::new();
    for &block in facts.dominators().reverse_postorder().iter().filter(|&&it| func.successors(it).len() > 1) {
        let join = post_dominators.parent(block);
        for &next in func.successors(block) {
            for decided in post_dominators.ancestors(next).take_while(|&it| Some(it) != join) {
                deciders.entry(decided).or_default().insert(func.terminator(block));
            }
        }
    }
    deciders
}

/// The writes that `reader` may see. A path is followed back until a store surely writes the same bytes.
fn writers(facts: Facts, reader: InstId) -> Vec<InstId> {
    let (func, mut found) = (facts.func, Vec::new());
    if !facts.memory_access(reader).reads() {
        return found;
    }
    let feeds = |writer: InstId| match (facts.location(reader), facts.location(writer)) {
        (Some(read), _) => facts.mod_ref(writer, read, Iteration::Any).access.writes(),
        (None, Some(written)) => facts.mod_ref(reader, written, Iteration::Any).access.reads(),
        (None, None) => true,
    };
    let (place, mut seen) = (fixed_place(facts, reader), FxHashSet::default());
    let mut work = vec![(func.block_of(reader), func.prev_inst(reader))];
    'paths: while let Some((block, last)) = work.pop() {
        for inst in std::iter::successors(last, |&inst| func.prev_inst(inst)) {
            if facts.memory_access(inst).writes() && feeds(inst) {
                found.push(inst);
                if matches!(func[inst].op, Op::Store(_))
                    && place.is_some()
                    && fixed_place(facts, inst) == place
                {
                    continue 'paths;
                }
            }
        }
        let sources = func.predecessors(block).iter().filter(|&&source| seen.insert(source));
        work.extend(sources.map(|&source| (source, func.last_inst(source))));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dataflow::tests::for_random_functions;
    use crate::dataflow::tests::runs::evaluate;

    /// The values that `watched` takes, if the run ends. Whatever `is_kept` rejects computes nonsense.
    fn history(facts: Facts, watched: Value, seed: i8, is_kept: impl Fn(Value) -> bool) -> Option<Vec<i8>> {
        let (func, mut history) = (facts.func, Vec::new());
        let mut held: BTreeMap<Value, i8> = func.args().map(Value::Arg).zip([seed, seed ^ 5]).collect();
        let get = |held: &BTreeMap<Value, i8>, value| match facts.module.constants.as_int(value) {
            Some(constant) => constant.to_i64().unwrap() as i8,
            None => held[&value],
        };
        let mut block = func.entry();
        for _ in 0..60 {
            for inst in func.insts(block) {
                let result = evaluate(func, inst, |index| get(&held, func.operands(inst)[index]), || seed);
                let is_spoiled = !is_kept(inst.into()) && !matches!(func[inst].op, Op::Alloca { .. });
                held.extend(result.map(|(name, value)| (name, if is_spoiled { !value } else { value })));
                history.extend((watched == inst.into()).then(|| held[&watched]));
            }
            let next = match *func.successors(block) {
                [] => return Some(history),
                [only] => only,
                [yes, no, ..] => {
                    [no, yes][usize::from(get(&held, func.operands(func.terminator(block))[0]) != 0)]
                }
            };
            let arriving = |phi: InstId| (phi.into(), get(&held, func.incoming_from(phi, block).unwrap()));
            let phis: Vec<_> = func.phis(next).map(arriving).collect();
            held.extend(phis);
            block = next;
        }
        None
    }

    #[test]
    fn nothing_outside_a_slice_changes_its_value() {
        let (compared, left_out) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
        for_random_functions(|facts, text| {
            let graph = Dependences::of(facts);
            let has_value =
                |inst: InstId| matches!(facts.func[inst].op, Op::Binary(_) | Op::Load(_) | Op::Phi);
            for (start, &watched) in
                graph.nodes.iter().enumerate().filter(|it| it.1.as_inst().is_some_and(has_value))
            {
                let slice: Vec<Value> =
                    graph.slice(start, Way::Backward).concat().iter().map(|&it| graph.nodes[it]).collect();
                left_out.update(|count| count + graph.nodes.len() - slice.len());
                for seed in [-3, 0, 2] {
                    let sliced = history(facts, watched, seed, |value| slice.contains(&value));
                    if let (Some(whole), Some(sliced)) = (history(facts, watched, seed, |_| true), sliced) {
                        assert_eq!(whole, sliced, "{watched:?}\n{text}");
                        compared.update(|count| count + 1);
                    }
                }
            }
        });
        assert!(compared.get() > 1000 && left_out.get() > 10_000);
    }
}
