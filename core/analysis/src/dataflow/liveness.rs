//! Liveness: a name is live if some path leads to a read of it, with no write on the way.

use passlens_ir::{BlockId, Function, InstId, TypeId, Value};
use rustc_hash::FxHashMap;

use super::{Direction, Fact, GenKill, Paths, Unsolved, Variables};
use crate::Facts;

/// Of SSA values. A phi's operand is read at the end of its predecessor, and its result is not live-in.
pub fn live_values(facts: Facts) -> Result<GenKill, Unsolved> {
    let func = facts.func;
    let results = func.all_insts().filter(|&inst| func[inst].ty != TypeId::VOID).map(Value::Inst);
    let mut live = Liveness::new(func, func.args().map(Value::Arg).chain(results))?;
    let mut read_at_end: FxHashMap<BlockId, Vec<(Value, InstId)>> = FxHashMap::default();
    for phi in func.blocks().flat_map(|block| func.phis(block)) {
        func.incoming(phi).for_each(|(from, value)| read_at_end.entry(from).or_default().push((value, phi)));
    }
    for block in func.blocks() {
        for &(value, phi) in read_at_end.get(&block).into_iter().flatten() {
            live.read(block, value, phi);
        }
        for inst in func.insts_backward(block) {
            live.write(block, inst.into());
            if !func[inst].op.is_phi() {
                func.operands(inst).iter().for_each(|&operand| live.read(block, operand, inst));
            }
        }
    }
    Ok(live.sets)
}

/// Of the variables that are still in memory.
pub fn live_variables(facts: Facts) -> Result<GenKill, Unsolved> {
    let (func, variables) = (facts.func, Variables::of(facts));
    let mut live = Liveness::new(func, variables.all())?;
    for block in func.blocks() {
        for inst in func.insts_backward(block) {
            variables.written_by(inst).into_iter().for_each(|variable| live.write(block, variable));
            variables.read_by(inst).into_iter().for_each(|variable| live.read(block, variable, inst));
        }
    }
    Ok(live.sets)
}

struct Liveness {
    sets: GenKill,
    numbers: FxHashMap<Value, usize>,
}

impl Liveness {
    fn new(func: &Function, names: impl Iterator<Item = Value>) -> Result<Self, Unsolved> {
        let names: Vec<Value> = names.collect();
        let numbers = names.iter().copied().zip(0..).collect();
        let facts = names.into_iter().map(Fact::Value).collect();
        Ok(Liveness { sets: GenKill::new(func, Direction::Backward, Paths::Some, facts)?, numbers })
    }

    fn read(&mut self, block: BlockId, name: Value, reader: InstId) {
        if let Some(&fact) = self.numbers.get(&name) {
            self.sets.generate(block, fact, Some(reader));
        }
    }

    fn write(&mut self, block: BlockId, name: Value) {
        if let Some(&fact) = self.numbers.get(&name) {
            self.sets.kill(block, fact);
        }
    }
}
