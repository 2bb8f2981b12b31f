//! The analyses that know something of what each name holds, such as a constant or an interval.
//!
//! A name is an SSA value or a variable. What is known holds unless the value is poison.

use std::collections::BTreeMap;

use passlens_ir::{BlockId, InstId, IntPredicate, Op, Value};
use rustc_hash::FxHashMap;

use super::{Dataflow, Direction, Fact, Set, Solution, Unsolved, Variables, live_values, solve};
use crate::Facts;

/// How many names all blocks together may have to keep.
const MOST_ENTRIES: u64 = 4_000_000;

/// What can be known of one value. `None` always means that nothing is.
pub trait Domain {
    type Known: Copy + PartialEq;

    fn constant(facts: Facts, constant: Value) -> Option<Self::Known>;
    fn result(facts: Facts, inst: InstId, operands: &[Option<Self::Known>]) -> Option<Self::Known>;
    fn join(one: Self::Known, other: Self::Known) -> Option<Self::Known>;

    fn widen(_old: Self::Known, new: Self::Known) -> Option<Self::Known> {
        Some(new)
    }

    /// What is known of two values once they have compared so. `None` if they cannot.
    fn assume(
        _facts: Facts,
        _compare: InstId,
        _predicate: IntPredicate,
        operands: [Option<Self::Known>; 2],
    ) -> Option<[Option<Self::Known>; 2]> {
        Some(operands)
    }
}

type Names<K> = BTreeMap<Value, K>;
/// `None` until the flow reaches the block. Nothing is known of a name that is left out.
pub type State<K> = Option<Names<K>>;

pub struct Environment<'a, D> {
    facts: Facts<'a>,
    pub variables: Variables<'a>,
    /// An SSA value is forgotten once it is dead, or every block would list all that came before.
    live: Solution<Set>,
    numbers: FxHashMap<Value, usize>,
    domain: std::marker::PhantomData<D>,
}

impl<'a, D: Domain> Environment<'a, D> {
    pub fn new(facts: Facts<'a>) -> Result<Self, Unsolved> {
        let (func, liveness, variables) = (facts.func, live_values(facts)?, Variables::of(facts));
        let live = solve(func, &liveness)?;
        let count = variables.all().count();
        let entries = func.blocks().map(|block| (count + live.at_start(block).count_ones(..)) as u64);
        if entries.sum::<u64>() > MOST_ENTRIES {
            return Err(Unsolved::TooLarge);
        }
        let name = |(number, fact): (usize, &Fact)| match *fact {
            Fact::Value(value) => Some((value, number)),
            _ => None,
        };
        let mut numbers: FxHashMap<_, _> = liveness.facts.iter().enumerate().filter_map(name).collect();
        variables.all().for_each(|variable| _ = numbers.remove(&variable));
        Ok(Environment { facts, variables, live, numbers, domain: std::marker::PhantomData })
    }

    fn look_up(&self, names: &Names<D::Known>, value: Value) -> Option<D::Known> {
        if value.as_const().is_some() { D::constant(self.facts, value) } else { names.get(&value).copied() }
    }

    /// Adds what the branch at the end of `from` shows. `None` if it cannot go to `to`.
    fn branch(&self, names: &mut Names<D::Known>, from: BlockId, to: BlockId) -> Option<()> {
        let (func, branch) = (self.facts.func, self.facts.func.terminator(from));
        if let (Op::CondBr, &[yes, no]) = (func[branch].op, func.named_blocks(branch))
            && yes != no
            && let Value::Inst(compare) = func.operands(branch)[0]
            && let (Op::ICmp(predicate), &[left, right]) = (func[compare].op, func.operands(compare))
        {
            let predicate = if to == yes { predicate } else { predicate.inverse() };
            let before = [left, right].map(|operand| self.look_up(names, operand));
            for (operand, known) in
                [left, right].into_iter().zip(D::assume(self.facts, compare, predicate, before)?)
            {
                if let (Some(known), None) = (known, operand.as_const()) {
                    names.insert(operand, known);
                    names.extend(self.variable_holding(operand, from).map(|variable| (variable, known)));
                }
            }
        }
        Some(())
    }

    /// The variable that `value` was loaded from in `block`, if that still holds it at the block's end.
    fn variable_holding(&self, value: Value, block: BlockId) -> Option<Value> {
        let load = value.as_inst().filter(|&load| self.facts.func.block_of(load) == block)?;
        let variable = self.variables.read_by(load)?;
        let mut later = self.facts.func.insts_after(load);
        later.all(|inst| self.variables.written_by(inst) != Some(variable)).then_some(variable)
    }
}

fn assign<K>(names: &mut Names<K>, name: Value, known: Option<K>) {
    match known {
        Some(known) => names.insert(name, known),
        None => names.remove(&name),
    };
}

/// What `combine` makes of each name that both know.
fn combined<K: Copy>(one: State<K>, other: &State<K>, combine: impl Fn(K, K) -> Option<K>) -> State<K> {
    let (Some(names), Some(others)) = (&one, other) else { return one.or_else(|| other.clone()) };
    Some(
        names
            .iter()
            .filter_map(|(name, &known)| Some((*name, combine(known, *others.get(name)?)?)))
            .collect(),
    )
}

impl<D: Domain> Dataflow for Environment<'_, D> {
    type Value = State<D::Known>;

    fn direction(&self) -> Direction {
        Direction::Forward
    }

    fn initial(&self) -> Result<Self::Value, Unsolved> {
        Ok(None)
    }

    fn boundary(&self) -> Result<Self::Value, Unsolved> {
        Ok(Some(Names::new()))
    }

    fn merge(&self, one: Self::Value, other: &Self::Value) -> Result<Self::Value, Unsolved> {
        Ok(combined(one, other, D::join))
    }

    fn transfer(&self, block: BlockId, input: &Self::Value) -> Result<Self::Value, Unsolved> {
        let (func, Some(mut names)) = (self.facts.func, input.clone()) else { return Ok(None) };
        for inst in func.insts(block).filter(|&inst| !func[inst].op.is_phi()) {
            let operands: Vec<_> = func.operands(inst).iter().map(|&it| self.look_up(&names, it)).collect();
            let (name, known) = match (func[inst].op, self.variables.written_by(inst)) {
                (Op::Store(_), Some(variable)) => (variable, operands[0]),
                (_, Some(variable)) => (variable, None),
                _ if self.variables.read_by(inst).is_some() => (inst.into(), operands[0]),
                _ => (inst.into(), D::result(self.facts, inst, &operands)),
            };
            assign(&mut names, name, known);
        }
        Ok(Some(names))
    }

    /// The phis of a block take their values on the way into it, all at once.
    fn along(&self, from: BlockId, to: BlockId, value: &Self::Value) -> Result<Self::Value, Unsolved> {
        let (func, Some(mut names)) = (self.facts.func, value.clone()) else { return Ok(None) };
        if self.branch(&mut names, from, to).is_none() {
            return Ok(None);
        }
        let arriving = |phi| (phi, func.incoming_from(phi, from).and_then(|it| self.look_up(&names, it)));
        let phis: Vec<_> = func.phis(to).map(arriving).collect();
        let live = self.live.at_start(to);
        names.retain(|name, _| self.numbers.get(name).is_none_or(|&number| live.contains(number)));
        phis.into_iter().for_each(|(phi, known)| assign(&mut names, phi.into(), known));
        Ok(Some(names))
    }

    fn widen(&self, old: &Self::Value, new: Self::Value) -> Result<Self::Value, Unsolved> {
        Ok(combined(new, old, |new, old| D::widen(old, D::join(old, new)?)))
    }
}
