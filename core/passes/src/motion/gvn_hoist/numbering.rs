//! Gives one number to instructions that apply the same operation to equal values.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use passlens_analysis::Expression;
use passlens_analysis::Facts;
use passlens_ir::{Function, InstId, Op, TypeId, Value, dense_map, id};
use rustc_hash::{FxBuildHasher, FxHashMap};

id!(Number, "number");

pub(super) struct Numbering {
    table: FxHashMap<Expression, Number>,
    numbers: SecondaryMap<InstId, PackedOption<Number>>,
    /// Whether more than one instruction has had the number.
    shared: SecondaryMap<Number, bool>,
    /// An earlier computation of the same value that dominates this one, and may stand for it.
    leaders: SecondaryMap<InstId, PackedOption<InstId>>,
}

impl Numbering {
    pub fn new(facts: Facts) -> Self {
        let (func, dominators) = (facts.func(), facts.dominators());
        let count = func.inst_capacity();
        let mut numbering = Self {
            table: FxHashMap::with_capacity_and_hasher(count / 2, FxBuildHasher),
            numbers: dense_map(count),
            shared: dense_map(count),
            leaders: dense_map(count),
        };
        let mut latest = dense_map::<Number, PackedOption<InstId>>(count);
        for inst in dominators.preorder().iter().flat_map(|&block| func.insts(block)) {
            let Some(number) = numbering.renumber(func, inst) else { continue };
            let stands_in = |&earlier: &InstId| {
                func[inst].op.is_computation()
                    && dominators.precedes(func, earlier, inst)
                    && func[inst].flags.contains(func[earlier].flags)
                    && func[inst].metadata == func[earlier].metadata
                    && !facts.is_thread_bound(inst)
            };
            match latest[number].expand().filter(stands_in) {
                Some(earlier) => numbering.leaders[inst] = earlier.into(),
                None => latest[number] = inst.into(),
            }
        }
        numbering
    }

    /// `None` for what is tied to its place: phis, allocas, terminators, tokens and the like.
    pub fn renumber(&mut self, func: &Function, inst: InstId) -> Option<Number> {
        let op = func[inst].op;
        let may_move =
            op.is_computation() || matches!(op, Op::Freeze | Op::Load(_) | Op::Store(_) | Op::Call(_));
        if !may_move || func[inst].ty == TypeId::TOKEN {
            return None;
        }
        let fresh = Number::from_u32(self.table.len() as u32);
        let number = *self.table.entry(self.expression(func, inst)).or_insert(fresh);
        if number != fresh {
            self.shared[number] = true;
        }
        self.numbers[inst] = number.into();
        Some(number)
    }

    pub fn number(&self, inst: InstId) -> Option<Number> {
        self.numbers[inst].expand()
    }

    pub fn is_shared(&self, inst: InstId) -> bool {
        self.number(inst).is_some_and(|number| self.shared[number])
    }

    /// Whether two instructions are equal now, whatever edits have followed their numbering.
    pub fn same(&self, func: &Function, a: InstId, b: InstId) -> bool {
        a == b || self.expression(func, a) == self.expression(func, b)
    }

    pub fn leader(&self, func: &Function, value: Value) -> Value {
        let leader = value.as_inst().and_then(|inst| self.leaders[inst].expand());
        leader.filter(|&leader| func.has_inst(leader)).map_or(value, Value::Inst)
    }

    /// For an instruction that has moved and taken over the users of others.
    pub fn forget_leader(&mut self, inst: InstId) {
        self.leaders[inst] = None.into();
    }

    fn expression(&self, func: &Function, inst: InstId) -> Expression {
        Expression::of(func, inst, |operand| self.leader(func, operand))
    }
}
