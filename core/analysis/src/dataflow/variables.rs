//! The variables of a function that is not yet in SSA form: the stack slots that are only loaded and stored.
//!
//! A variable goes by the value of its slot, which nothing else can have as an operand.

use passlens_ir::{InstId, Intrinsic, Op, Use, Value};
use rustc_hash::FxHashSet;

use crate::Facts;

pub struct Variables<'a> {
    facts: Facts<'a>,
    slots: FxHashSet<Value>,
}

impl<'a> Variables<'a> {
    pub fn of(facts: Facts<'a>) -> Self {
        let slots = facts.func.all_insts().filter(|&inst| is_variable(facts, inst));
        Variables { facts, slots: slots.map(Value::Inst).collect() }
    }

    /// For seeing SSA values alone.
    pub(super) fn none(facts: Facts<'a>) -> Self {
        Variables { facts, slots: FxHashSet::default() }
    }

    /// In the order of the text.
    pub fn all(&self) -> impl Iterator<Item = Value> {
        self.facts.func.all_insts().map(Value::Inst).filter(|slot| self.slots.contains(slot))
    }

    pub fn read_by(&self, inst: InstId) -> Option<Value> {
        self.among_operands(inst).filter(|_| matches!(self.facts.func[inst].op, Op::Load(_)))
    }

    /// By a store, or by making its contents undefined as its life starts or ends.
    pub fn written_by(&self, inst: InstId) -> Option<Value> {
        match self.facts.func[inst].op {
            Op::Alloca { .. } => self.slots.get(&inst.into()).copied(),
            Op::Store(_) | Op::Call(_) => self.among_operands(inst),
            _ => None,
        }
    }

    fn among_operands(&self, inst: InstId) -> Option<Value> {
        self.facts.func.operands(inst).iter().copied().find(|operand| self.slots.contains(operand))
    }
}

fn is_variable(facts: Facts, slot: InstId) -> bool {
    let func = facts.func;
    let Op::Alloca { allocated, .. } = func[slot].op else { return false };
    func.uses(slot).all(|Use { user, index }| match func[user].op {
        Op::Load(access) => !access.volatile && func[user].ty == allocated,
        Op::Store(access) => {
            !access.volatile && index == 1 && facts.type_of(func.operands(user)[0]) == allocated
        }
        Op::Call(_) => {
            matches!(facts.intrinsic(user), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
        }
        _ => false,
    })
}
