//! A circuit in which equal gates are one gate. Only those that something depends on become clauses.

use rustc_hash::FxHashMap;

use super::super::effort::Effort;
use super::sat::{Batsat, Literal, SatSolver};

/// The output of the gate of that number, or its negation.
pub type Wire = Literal;

pub const LOW: Wire = Wire::new(0);
pub const HIGH: Wire = LOW.negated_if(true);

/// What the clauses of one gate cost, mostly for their memory.
const EFFORT_PER_GATE: u64 = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    Input,
    And([Wire; 2]),
    Xor([Wire; 2]),
    Select([Wire; 3]),
    Majority([Wire; 3]),
}

impl Gate {
    fn inputs(&self) -> &[Wire] {
        match self {
            Gate::Input => &[],
            Gate::And(inputs) | Gate::Xor(inputs) => inputs,
            Gate::Select(inputs) | Gate::Majority(inputs) => inputs,
        }
    }
}

pub struct Gates {
    /// Each with its variable in the solver, once it has one.
    gates: Vec<(Gate, Option<Literal>)>,
    outputs: FxHashMap<Gate, Wire>,
    solver: Batsat,
}

impl Gates {
    pub fn new() -> Self {
        let mut solver = Batsat::default();
        let low = solver.new_variable();
        solver.add_clause(&[!low]);
        Self { gates: vec![(Gate::Input, Some(low))], outputs: FxHashMap::default(), solver }
    }

    pub fn input(&mut self) -> Wire {
        self.gates.push((Gate::Input, None));
        Wire::new(self.gates.len() as u32 - 1)
    }

    fn gate(&mut self, gate: Gate) -> Wire {
        *self.outputs.entry(gate).or_insert_with(|| {
            self.gates.push((gate, None));
            Wire::new(self.gates.len() as u32 - 1)
        })
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (a, b) if a == LOW || a == !b => LOW,
            (a, b) if a == HIGH || a == b => b,
            (a, b) => self.gate(Gate::And([a, b])),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let plain = match (Wire::new(a.min(b).number()), Wire::new(a.max(b).number())) {
            (a, b) if a == b => LOW,
            (LOW, b) => b,
            (a, b) => self.gate(Gate::Xor([a, b])),
        };
        plain.negated_if(a.is_negated() != b.is_negated())
    }

    pub fn select(&mut self, condition: Wire, a: Wire, b: Wire) -> Wire {
        match () {
            _ if condition == LOW || a == b => b,
            _ if condition.is_negated() => self.select(!condition, b, a),
            _ if a == HIGH || a == condition => self.or(condition, b),
            _ if a == LOW || a == !condition => self.and(!condition, b),
            _ if b == LOW || b == condition => self.and(condition, a),
            _ if b == HIGH || b == !condition => self.or(!condition, a),
            _ if a == !b => self.xor(condition, b),
            _ if a.is_negated() => !self.gate(Gate::Select([condition, !a, !b])),
            _ => self.gate(Gate::Select([condition, a, b])),
        }
    }

    /// Whether two of the three are set: the carry of their sum.
    pub fn majority(&mut self, mut inputs: [Wire; 3]) -> Wire {
        inputs.sort_unstable();
        match inputs {
            [a, b, c] if a == b || b == c => b,
            [a, b, c] if a == !b => c,
            [a, b, c] if b == !c => a,
            [LOW, b, c] => self.and(b, c),
            [HIGH, b, c] => self.or(b, c),
            [a, b, c] if a.is_negated() => !self.gate(Gate::Majority([!a, !b, !c])),
            _ => self.gate(Gate::Majority(inputs)),
        }
    }

    fn known_literal(&self, wire: Wire) -> Option<Literal> {
        Some(self.gates[wire.number() as usize].1?.negated_if(wire.is_negated()))
    }

    /// Gives the solver the clauses of every gate that `wire` depends on.
    fn literal(&mut self, wire: Wire, effort: &mut Effort) -> Option<Literal> {
        let mut stack = vec![wire];
        while let Some(top) = stack.last().map(|wire| wire.number() as usize) {
            let ((gate, literal), height) = (self.gates[top], stack.len());
            if literal.is_some() {
                stack.pop();
                continue;
            }
            stack.extend(gate.inputs().iter().filter(|&&input| self.known_literal(input).is_none()));
            if stack.len() == height {
                effort.pay(EFFORT_PER_GATE)?;
                self.gates[top].1 = Some(self.encode(gate));
            }
        }
        self.known_literal(wire)
    }

    fn encode(&mut self, gate: Gate) -> Literal {
        let out = self.solver.new_variable();
        let input =
            |index| gate.inputs().get(index).and_then(|&wire| self.known_literal(wire)).unwrap_or(out);
        let (a, b, c) = (input(0), input(1), input(2));
        let clauses: &[&[Literal]] = match gate {
            Gate::Input => &[],
            Gate::And(_) => &[&[!out, a], &[!out, b], &[out, !a, !b]],
            Gate::Xor(_) => &[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]],
            Gate::Select(_) => {
                &[&[!out, !a, b], &[!out, a, c], &[!out, b, c], &[out, !a, !b], &[out, a, !c], &[out, !b, !c]]
            }
            Gate::Majority(_) => {
                &[&[!out, a, b], &[!out, a, c], &[!out, b, c], &[out, !a, !b], &[out, !a, !c], &[out, !b, !c]]
            }
        };
        clauses.iter().for_each(|clause| self.solver.add_clause(clause));
        out
    }

    fn literals(&mut self, wires: &[Wire], effort: &mut Effort) -> Option<Vec<Literal>> {
        wires.iter().map(|&wire| self.literal(wire, effort)).collect()
    }

    /// From now on, one of `wires` must be set.
    pub fn require_any(&mut self, wires: &[Wire], effort: &mut Effort) -> Option<()> {
        let clause = self.literals(wires, effort)?;
        self.solver.add_clause(&clause);
        Some(())
    }

    /// Whether all that is required can hold while `assumptions` are set.
    pub fn solve(&mut self, assumptions: &[Wire], effort: &mut Effort) -> Option<bool> {
        let assumptions = self.literals(assumptions, effort)?;
        self.solver.solve(&assumptions, effort)
    }

    /// The value of an input in the last solution. One that nothing depends on is low.
    pub fn value(&self, input: Wire) -> bool {
        self.known_literal(input).is_some_and(|literal| self.solver.value(literal))
    }
}
