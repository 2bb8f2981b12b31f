//! Operands, in one pool, and for each value the linked list of the slots that use it.

use std::iter::successors;
use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};

use crate::{ArgId, Function, InstId, Op, Value, id};

/// Operand number `index` of `user`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub user: InstId,
    pub index: usize,
}

id!(Slot, "slot");

#[derive(Clone, Default)]
pub(super) struct Operands {
    values: Vec<Value>,
    links: PrimaryMap<Slot, Link>,
    runs: PrimaryMap<InstId, Run>,
    first_use_of_arg: SecondaryMap<ArgId, PackedOption<Slot>>,
}

#[derive(Clone, Copy)]
struct Link {
    user: InstId,
    prev: PackedOption<Slot>,
    next: PackedOption<Slot>,
}

/// The slots of one instruction. A capacity of zero with operands means that it was erased.
#[derive(Clone, Copy, Default)]
struct Run {
    start: u32,
    len: u32,
    capacity: u32,
    first_use: PackedOption<Slot>,
}

impl Run {
    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

impl Operands {
    pub(super) fn add_inst(&mut self, inst: InstId, values: &[Value]) {
        self.runs.push(Run::default());
        self.allocate(inst, values, values.len());
    }

    /// Gives `inst` a new run of slots at the end of the pool.
    fn allocate(&mut self, inst: InstId, values: &[Value], capacity: usize) {
        let start = self.values.len();
        for index in 0..capacity {
            self.values.push(values.get(index).copied().unwrap_or(inst.into()));
            self.links.push(Link { user: inst, prev: None.into(), next: None.into() });
        }
        let run = &mut self.runs[inst];
        (run.start, run.len, run.capacity) = (start as u32, values.len() as u32, capacity as u32);
        run.range().for_each(|slot| self.link(slot));
    }

    pub(super) fn release(&mut self, inst: InstId) {
        if std::mem::take(&mut self.runs[inst].capacity) > 0 {
            self.runs[inst].range().for_each(|slot| self.unlink(slot));
        }
    }

    pub(super) fn reserve(&mut self, insts: usize) {
        let operands = insts * 7 / 4;
        self.values.reserve(operands);
        self.links.reserve(operands);
        self.runs.reserve(insts);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.values.shrink_to_fit();
        self.links.shrink_to_fit();
        self.runs.shrink_to_fit();
    }

    /// Constants have no use list.
    fn first_use_mut(&mut self, value: Value) -> Option<&mut PackedOption<Slot>> {
        match value {
            Value::Inst(inst) => Some(&mut self.runs[inst].first_use),
            Value::Arg(arg) => Some(&mut self.first_use_of_arg[arg]),
            Value::Const(_) => None,
        }
    }

    fn first_use(&self, value: Value) -> Option<Slot> {
        match value {
            Value::Inst(inst) => self.runs[inst].first_use.expand(),
            Value::Arg(arg) => self.first_use_of_arg[arg].expand(),
            Value::Const(_) => None,
        }
    }

    fn link(&mut self, index: usize) {
        let slot = Slot::new(index);
        let Some(first) = self.first_use_mut(self.values[index]) else { return };
        let next = std::mem::replace(first, slot.into());
        (self.links[slot].prev, self.links[slot].next) = (None.into(), next);
        if let Some(next) = next.expand() {
            self.links[next].prev = slot.into();
        }
    }

    fn unlink(&mut self, index: usize) {
        let Link { prev, next, .. } = self.links[Slot::new(index)];
        let Some(first) = self.first_use_mut(self.values[index]) else { return };
        match prev.expand() {
            Some(prev) => self.links[prev].next = next,
            None => *first = next,
        }
        if let Some(next) = next.expand() {
            self.links[next].prev = prev;
        }
    }

    fn set(&mut self, index: usize, value: Value) {
        self.unlink(index);
        self.values[index] = value;
        self.link(index);
    }
}

impl Function {
    /// In the order that [`Op`] documents.
    pub fn operands(&self, inst: InstId) -> &[Value] {
        &self.operands.values[self.operands.runs[inst].range()]
    }

    /// The address of a load, a store, an atomic operation or a `va_arg`.
    pub fn pointer_operand(&self, inst: InstId) -> Option<Value> {
        match self[inst].op {
            Op::Store(_) => Some(self.operands(inst)[1]),
            Op::Load(_) | Op::CmpXchg { .. } | Op::AtomicRmw { .. } | Op::VaArg => {
                Some(self.operands(inst)[0])
            }
            _ => None,
        }
    }

    /// The uses of an instruction or an argument, newest first. Debug records are not uses.
    pub fn uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> + Clone {
        let pool = &self.operands;
        successors(pool.first_use(value.into()), |&slot| pool.links[slot].next.expand()).map(|slot| {
            let user = pool.links[slot].user;
            Use { user, index: slot.index() - pool.runs[user].start as usize }
        })
    }

    /// The user of each use, so one instruction may come several times.
    pub fn users(&self, value: impl Into<Value>) -> impl Iterator<Item = InstId> + Clone {
        self.uses(value).map(|site| site.user)
    }

    pub fn is_unused(&self, value: impl Into<Value>) -> bool {
        self.operands.first_use(value.into()).is_none()
    }

    pub fn only_use(&self, value: impl Into<Value>) -> Option<Use> {
        let mut uses = self.uses(value);
        uses.next().filter(|_| uses.next().is_none())
    }

    pub fn set_operand(&mut self, inst: InstId, index: usize, value: Value) {
        self.epoch += 1;
        let slot = self.operands.runs[inst].range().nth(index).expect("the operand exists");
        self.operands.set(slot, value);
    }

    pub fn push_operand(&mut self, inst: InstId, value: Value) {
        self.epoch += 1;
        let run = self.operands.runs[inst];
        if run.len == run.capacity {
            let values = self.operands(inst).to_vec();
            self.operands.release(inst);
            self.operands.allocate(inst, &values, (2 * values.len()).max(2));
        }
        let slot = self.operands.runs[inst].range().end;
        self.operands.runs[inst].len += 1;
        self.operands.values[slot] = value;
        self.operands.link(slot);
    }

    /// Removes an operand, and puts the last one in its place.
    pub(super) fn swap_remove_operand(&mut self, inst: InstId, index: usize) {
        let last = self.operands.runs[inst].range().end - 1;
        self.set_operand(inst, index, self.operands.values[last]);
        self.operands.unlink(last);
        self.operands.runs[inst].len -= 1;
    }

    /// Also redirects the debug records that describe `old`.
    pub fn replace_all_uses(&mut self, old: impl Into<Value>, new: Value) {
        let old = old.into();
        if old == new {
            return;
        }
        self.epoch += 1;
        while let Some(slot) = self.operands.first_use(old) {
            self.operands.set(slot.index(), new);
        }
        self.forward_records(old, new);
    }
}
