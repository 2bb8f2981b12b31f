//! Chaitin's interference graph: a name conflicts with all that is live where it is written.

use std::collections::{BTreeMap, BTreeSet};

use passlens_ir::{BlockId, InstId, Op, TypeId, Value};

use super::{Assignment, EdgeCopies, Name};
use crate::dataflow::{Fact, Unsolved, live_values, solve};
use crate::{Facts, Loops};

/// How much more a loop is taken to run than what is around it.
const LOOP_WEIGHT: u64 = 10;
const DEEPEST_WEIGHED_LOOP: u32 = 8;

/// The lists follow `names`, and hold positions in it.
pub struct Interference {
    pub names: Vec<Name>,
    pub conflicts: Vec<BTreeSet<usize>>,
    /// The pairs that a copy joins.
    pub copies: Vec<(usize, usize)>,
    /// The reads and writes that a spill would turn into loads and stores, weighed by their loops.
    pub costs: Vec<u64>,
    numbers: BTreeMap<Name, usize>,
}

impl Facts<'_> {
    /// The comparison that stands just above `branch` and has no other use, so that the two are one test.
    pub fn branch_test(self, branch: InstId) -> Option<InstId> {
        let func = self.func;
        let compare = func.prev_inst(branch).filter(|_| func[branch].op == Op::CondBr)?;
        let is_only_for_branch = func.only_use(compare).is_some_and(|site| site.user == branch);
        (is_only_for_branch && matches!(func[compare].op, Op::ICmp(_) | Op::FCmp(_))).then_some(compare)
    }

    /// All but the addresses of stack slots, which are offsets in the frame, and the tests of branches.
    pub fn values_needing_registers(self) -> impl Iterator<Item = Value> {
        let func = self.func;
        let needs_one = move |&inst: &InstId| match func[inst].op {
            Op::Alloca { .. } => func.block_of(inst) != func.entry(),
            _ => {
                func[inst].ty != TypeId::VOID
                    && func.next_inst(inst).and_then(|it| self.branch_test(it)).is_none()
            }
        };
        func.args().map(Value::Arg).chain(func.all_insts().filter(needs_one).map(Value::Inst))
    }
}

impl Interference {
    /// Of the function with the copies of `edges`, made by the correct method, in place of its phis.
    pub fn new(facts: Facts, edges: &[EdgeCopies]) -> Result<Self, Unsolved> {
        let (func, liveness, loops) = (facts.func, live_values(facts)?, facts.get::<Loops>());
        let solution = solve(func, &liveness)?;
        let written = edges.iter().flat_map(|edge| &edge.copies).map(|copy| copy.to);
        let saved: BTreeSet<Name> = written.filter(|name| matches!(name, Name::Saved(_))).collect();
        let names: Vec<Name> = facts.values_needing_registers().map(Name::Value).chain(saved).collect();
        let mut graph = Interference {
            conflicts: vec![BTreeSet::new(); names.len()],
            copies: Vec::new(),
            costs: vec![0; names.len()],
            numbers: names.iter().copied().zip(0..).collect(),
            names,
        };
        let live_in = |block: BlockId| -> BTreeSet<Name> {
            let values = solution.at_start(block).ones().filter_map(|fact| match liveness.facts[fact] {
                Fact::Value(value) => Some(value),
                _ => None,
            });
            let phis = func.phis(block).filter(|&phi| !func.is_unused(phi));
            values.chain(phis.map(Value::Inst)).map(Name::Value).collect()
        };
        let weight = |depth: u32| LOOP_WEIGHT.pow(depth.min(DEEPEST_WEIGHED_LOOP));
        for block in func.blocks() {
            let mut live = BTreeSet::new();
            for &next in func.successors(block).iter().collect::<BTreeSet<_>>() {
                let (mut on_edge, weight) =
                    (live_in(next), weight(loops.depth(block).min(loops.depth(next))));
                let own = edges.iter().filter(|edge| (edge.from, edge.to) == (block, next));
                for &Assignment { to, from } in own.flat_map(|edge| edge.copies.iter().rev()) {
                    graph.write(to, Some(from), &mut on_edge, weight);
                    graph.read(from, &mut on_edge, weight);
                }
                live.append(&mut on_edge);
            }
            let weight = weight(loops.depth(block));
            for inst in func.insts_backward(block).filter(|&inst| !func[inst].op.is_phi()) {
                graph.write(Name::Value(inst.into()), None, &mut live, weight);
                func.operands(inst)
                    .iter()
                    .for_each(|&value| graph.read(Name::Value(value), &mut live, weight));
            }
        }
        // The arguments all arrive at once.
        let mut live: BTreeSet<Name> = func.args().map(|arg| Name::Value(arg.into())).collect();
        func.args().for_each(|arg| graph.write(Name::Value(arg.into()), None, &mut live, 1));
        Ok(graph)
    }

    fn read(&mut self, name: Name, live: &mut BTreeSet<Name>, weight: u64) {
        if let Some(&number) = self.numbers.get(&name) {
            self.costs[number] += weight;
            live.insert(name);
        }
    }

    /// A copy makes no conflict with its `source`, since the two then hold the same.
    fn write(&mut self, name: Name, source: Option<Name>, live: &mut BTreeSet<Name>, weight: u64) {
        live.remove(&name);
        let Some(&number) = self.numbers.get(&name) else { return };
        self.costs[number] += weight;
        for &other in
            live.iter().filter(|&&other| Some(other) != source).filter_map(|it| self.numbers.get(it))
        {
            self.conflicts[number].insert(other);
            self.conflicts[other].insert(number);
        }
        self.copies.extend(source.and_then(|source| self.numbers.get(&source)).map(|&other| (number, other)));
    }
}
