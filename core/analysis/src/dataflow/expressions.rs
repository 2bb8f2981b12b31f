//! Available and very busy expressions: those that every path has computed, and those that every path will.
//!
//! An expression is an operation on SSA values or on variables. Writing one of its operands kills it. In SSA
//! form that still happens, whenever a loop comes round to the operand's definition.

use passlens_ir::{BlockId, InstId, Value};
use rustc_hash::FxHashMap;

use super::{Direction, Fact, GenKill, Paths, Unsolved, Variables};
use crate::{Expression, Facts};

pub fn available_expressions(facts: Facts) -> Result<GenKill, Unsolved> {
    Expressions::new(facts, Variables::of(facts)).available()
}

pub fn very_busy_expressions(facts: Facts) -> Result<GenKill, Unsolved> {
    Expressions::new(facts, Variables::of(facts)).anticipated(|_, _, _| {})
}

impl Facts<'_> {
    /// Whether its result depends on its operands alone.
    pub fn is_expression(self, inst: InstId) -> bool {
        self.func[inst].op.is_computation() && !self.is_thread_bound(inst)
    }
}

pub(super) struct Expressions<'a> {
    facts: Facts<'a>,
    variables: Variables<'a>,
    pub all: Vec<Fact>,
    /// The expression of each instruction that computes one.
    pub numbers: FxHashMap<InstId, usize>,
    /// The expressions that have each name as an operand.
    readers: FxHashMap<Value, Vec<usize>>,
}

impl<'a> Expressions<'a> {
    pub fn new(facts: Facts<'a>, variables: Variables<'a>) -> Self {
        let (all, numbers, readers) = Default::default();
        let mut expressions = Expressions { facts, variables, all, numbers, readers };
        let mut known = FxHashMap::default();
        facts.func.blocks().for_each(|block| expressions.number_block(block, &mut known));
        expressions
    }

    /// Forgets each expression that only one instruction computes, if that `never_repeats` its operands.
    pub fn drop_unrepeated(&mut self, never_repeats: impl Fn(InstId) -> bool) {
        let mut counts = vec![0; self.all.len()];
        for (&inst, &number) in &self.numbers {
            counts[number] += if never_repeats(inst) { 1 } else { 2 };
        }
        let mut renumbered = Vec::new();
        for (fact, count) in std::mem::take(&mut self.all).into_iter().zip(counts) {
            renumbered.push((count > 1).then_some(self.all.len()));
            self.all.extend((count > 1).then_some(fact));
        }
        let renumber = |number: &mut usize| renumbered[*number].map(|new| *number = new).is_some();
        self.numbers.retain(|_, number| renumber(number));
        self.readers.values_mut().for_each(|numbers| numbers.retain_mut(renumber));
    }

    fn number_block(&mut self, block: BlockId, known: &mut FxHashMap<Expression, usize>) {
        let func = self.facts.func;
        // A load stands for its variable until the block writes that, or ends.
        let mut loads: FxHashMap<Value, Value> = FxHashMap::default();
        let mut loads_of: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        for inst in func.insts(block) {
            if let Some(variable) = self.variables.read_by(inst) {
                loads.insert(inst.into(), variable);
                loads_of.entry(variable).or_default().push(inst.into());
            } else if let Some(variable) = self.variables.written_by(inst) {
                loads_of.remove(&variable).into_iter().flatten().for_each(|load| _ = loads.remove(&load));
            } else if self.facts.is_expression(inst) {
                let rename = |operand| loads.get(&operand).copied().unwrap_or(operand);
                let number = *known.entry(Expression::of(func, inst, rename)).or_insert(self.all.len());
                if number == self.all.len() {
                    let operands: Vec<Value> = func.operands(inst).iter().copied().map(rename).collect();
                    operands.iter().for_each(|&name| self.readers.entry(name).or_default().push(number));
                    self.all.push(Fact::Expression { first: inst, operands });
                }
                self.numbers.insert(inst, number);
            }
        }
    }

    /// The name that `inst` gives a new value.
    fn written_by(&self, inst: InstId) -> Value {
        self.variables.written_by(inst).unwrap_or(inst.into())
    }

    fn kill_readers(&self, sets: &mut GenKill, block: BlockId, name: Value) {
        self.readers.get(&name).into_iter().flatten().for_each(|&fact| sets.kill(block, fact));
    }

    fn empty_sets(&self, direction: Direction) -> Result<GenKill, Unsolved> {
        GenKill::new(self.facts.func, direction, Paths::All, self.all.clone())
    }

    pub fn available(&self) -> Result<GenKill, Unsolved> {
        let (func, mut sets) = (self.facts.func, self.empty_sets(Direction::Forward)?);
        for block in func.blocks() {
            for inst in func.insts(block) {
                self.numbers.get(&inst).into_iter().for_each(|&fact| sets.generate(block, fact, Some(inst)));
                self.kill_readers(&mut sets, block, self.written_by(inst));
            }
        }
        Ok(sets)
    }

    /// `obstruct` may kill more at each instruction.
    pub fn anticipated(&self, obstruct: impl Fn(&mut GenKill, BlockId, InstId)) -> Result<GenKill, Unsolved> {
        let (func, mut sets) = (self.facts.func, self.empty_sets(Direction::Backward)?);
        for block in func.blocks() {
            for inst in func.insts_backward(block) {
                obstruct(&mut sets, block, inst);
                self.kill_readers(&mut sets, block, self.written_by(inst));
                self.numbers.get(&inst).into_iter().for_each(|&fact| sets.generate(block, fact, Some(inst)));
            }
        }
        Ok(sets)
    }
}
