//! What the compared runs have reached. An input that reaches something new is worth varying.

use passlens_interp::Machine;
use passlens_ir::print::FunctionPrinter;
use passlens_ir::{BlockId, GlobalId, InstId, Op};
use rustc_hash::FxHashSet;

use super::Tester;
use crate::Unreached;

/// Only so many of the functions that a side can reach are followed.
const MOST_FUNCTIONS: usize = 64;
/// Counts between two of these are alike. That a run avoids an instruction is as new as that it runs it.
const THRESHOLDS: [u64; 13] = [1, 2, 3, 5, 9, 17, 33, 65, 129, 257, 513, 1025, 2049];

pub(super) struct Coverage([Vec<Followed>; 2]);

struct Followed {
    function: GlobalId,
    /// For each step, a bit for each class of counts that it has had.
    steps: Vec<(InstId, u16)>,
}

impl Coverage {
    pub fn new(tester: &Tester) -> Self {
        Self([0, 1].map(|side| {
            let module = tester.machines[side].module();
            let defined = tester.survey.used[side].iter().filter(|&&id| module.body(id).is_some());
            defined.take(MOST_FUNCTIONS).map(|&function| Followed { function, steps: Vec::new() }).collect()
        }))
    }

    /// Adds a run that has ended. Returns whether it did anything new, and the work of finding out.
    pub fn add(&mut self, side: usize, machine: &Machine) -> (bool, u64) {
        let (mut is_new, mut work) = (false, 0);
        for Followed { function, steps } in &mut self.0[side] {
            let counts = machine.counts(*function);
            if steps.is_empty() {
                steps.extend(counts.iter().map(|&(inst, _)| (inst, 0)));
            }
            work += counts.len() as u64;
            for ((_, seen), (_, count)) in steps.iter_mut().zip(counts) {
                let class = 1 << THRESHOLDS.partition_point(|&least| least <= count);
                is_new |= *seen & class == 0;
                *seen |= class;
            }
        }
        (is_new, work / 8)
    }

    /// The blocks that no run has entered, in the functions that no other check covers.
    pub fn unreached(&self, tester: &Tester) -> [Vec<Unreached>; 2] {
        [0, 1].map(|side| {
            let module = tester.machines[side].module();
            let mut unreached = Vec::new();
            for Followed { function, steps } in &self.0[side] {
                let (name, func) =
                    (module.name_of(*function), module.body(*function).expect("it is defined"));
                if *function != tester.functions[side] && !tester.survey.is_own(&name) {
                    continue;
                }
                let reached: FxHashSet<BlockId> = steps
                    .iter()
                    .filter(|(_, seen)| *seen > 1)
                    .map(|&(inst, _)| func.block_of(inst))
                    .collect();
                let does_something = |&block: &BlockId| {
                    func.insts(block).any(|inst| !matches!(func[inst].op, Op::Unreachable | Op::Br))
                };
                let printer = FunctionPrinter::new(module, func);
                for block in func.blocks().filter(|block| !reached.contains(block)).filter(does_something) {
                    let mut lines: Vec<u32> =
                        func.insts(block).filter_map(|inst| module.source_line(&func[inst])).collect();
                    lines.sort_unstable();
                    lines.dedup();
                    unreached.push(Unreached {
                        function: name.to_string(),
                        block: printer.block(block),
                        lines,
                    });
                }
            }
            unreached
        })
    }
}
