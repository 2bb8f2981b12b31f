//! Reads a function as assignments of four forms: `p = &a`, `p = q`, `p = *q` and `*p = q`.
//!
//! A pointer that is read from memory as an integer, or written as one, is not followed.

use passlens_ir::{ConstKind, InstId, Intrinsic, Op, TypeId, Value};
use rustc_hash::FxHashMap;

use crate::Facts;

/// Something that can hold a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The memory that this `alloca`, global or allocating call stands for.
    Object(Value),
    Value(Value),
    /// All memory that the function did not make or name, and whatever code it calls.
    Outside,
}

/// Each holds a position in [`Constraints::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// `&a`, which is never assigned to.
    Address(usize),
    /// `p`
    Direct(usize),
    /// `*p`
    Through(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constraint {
    pub target: Term,
    pub source: Term,
    /// `None` for what holds of the world outside.
    pub inst: Option<InstId>,
}

#[derive(Default)]
pub struct Constraints {
    pub nodes: Vec<Node>,
    pub all: Vec<Constraint>,
}

struct Reader<'a> {
    facts: Facts<'a>,
    found: Constraints,
    numbers: FxHashMap<Node, usize>,
    /// What each pointer is. A load from a variable is that variable, since order does not count.
    terms: FxHashMap<Value, Term>,
    inst: Option<InstId>,
}

impl Constraints {
    pub fn of(facts: Facts) -> Self {
        let (found, numbers, terms) = Default::default();
        let mut reader = Reader { facts, found, numbers, terms, inst: None };
        for arg in facts.func.args().map(Value::Arg) {
            if reader.has_pointers(facts.type_of(arg)) && !facts.func.is_unused(arg) {
                let (own, outside) = (reader.term(arg), reader.outside());
                reader.add(own, outside);
            }
        }
        for &block in facts.dominators().reverse_postorder() {
            facts.func.insts(block).for_each(|inst| reader.read(inst));
        }
        // What is outside may point to itself, and may read and write all that it can reach.
        if let Some(&outside) = reader.numbers.get(&Node::Outside) {
            let [address, direct, through] =
                [Term::Address, Term::Direct, Term::Through].map(|form| Some(form(outside)));
            reader.inst = None;
            [(direct, address), (direct, through), (through, direct)]
                .into_iter()
                .for_each(|(to, from)| reader.add(to, from));
        }
        reader.found
    }
}

impl Reader<'_> {
    fn read(&mut self, inst: InstId) {
        use Intrinsic::{LifetimeEnd, LifetimeStart, Memcpy, MemcpyInline, Memmove, Memset, MemsetInline};
        let (facts, func) = (self.facts, self.facts.func);
        let (operands, is_pointer) = (func.operands(inst), self.has_pointers(func[inst].ty));
        self.inst = Some(inst);
        match (func[inst].op, facts.intrinsic(inst)) {
            (Op::Alloca { .. } | Op::ICmp(_) | Op::Ret, _) => {}
            (_, Some(LifetimeStart | LifetimeEnd | Memset | MemsetInline)) => {}
            (Op::Load(_), _) if !is_pointer => {}
            (Op::Load(_), _) => {
                let is_only_stored = func
                    .only_use(inst)
                    .is_some_and(|site| matches!(func[site.user].op, Op::Store(_)) && site.index == 0);
                match self.contents(operands[0]) {
                    Some(term) if is_only_stored || matches!(term, Term::Direct(_)) => {
                        self.define_as(inst, term)
                    }
                    contents => self.assign(inst, contents),
                }
            }
            (Op::Store(_) | Op::AtomicRmw { .. } | Op::CmpXchg { .. }, _) => {
                let (pointer, value) = match func[inst].op {
                    Op::Store(_) => (operands[1], operands[0]),
                    _ => (operands[0], operands[operands.len() - 1]),
                };
                if let Some(source) = self.term(value) {
                    let target = self.contents(pointer);
                    self.add(target, Some(source));
                }
                if is_pointer {
                    let old = self.contents(pointer);
                    self.assign(inst, old);
                }
            }
            (_, Some(Memcpy | MemcpyInline | Memmove)) => {
                let [target, source] = [1, 2].map(|index| self.contents(operands[index]));
                self.add(target, source);
            }
            (Op::Gep { .. }, _) => {
                self.term(operands[0]).into_iter().for_each(|base| self.define_as(inst, base))
            }
            (op, _) if is_pointer && (op.is_phi() || op == Op::Freeze || self.passes_on(inst)) => {
                for &operand in operands {
                    let source = self.term(operand);
                    self.assign(inst, source);
                }
            }
            _ => self.read_unknown(inst, is_pointer),
        }
    }

    /// Whether it is a computation that picks among pointers, and makes none from an integer.
    fn passes_on(&self, inst: InstId) -> bool {
        let func = self.facts.func;
        func[inst].op.is_computation()
            && func.operands(inst).iter().any(|&it| self.has_pointers(self.facts.type_of(it)))
    }

    /// Its operands become known outside, and its result comes from there.
    fn read_unknown(&mut self, inst: InstId, is_pointer: bool) {
        let facts = self.facts;
        let given = facts.call_site(inst).map_or(facts.func.operands(inst), |site| site.args);
        let is_fresh =
            facts.allocation(inst).is_some() && given.iter().all(|&it| !self.has_pointers(facts.type_of(it)));
        if is_fresh {
            let object = self.node(Node::Object(inst.into()));
            return self.define_as(inst, Term::Address(object));
        }
        let is_harmless = !is_pointer
            && (facts.freed_pointer(inst).is_some() || matches!(facts.func[inst].op, Op::ExtractValue(_)));
        for &operand in given.iter().filter(|_| !is_harmless) {
            if let Some(source) = self.term(operand) {
                let outside = self.outside();
                self.add(outside, Some(source));
            }
        }
        if is_pointer {
            let outside = self.outside();
            self.assign(inst, outside);
        }
    }

    /// A phi that was read earlier may have given the value a node already.
    fn define_as(&mut self, inst: InstId, term: Term) {
        match self.numbers.contains_key(&Node::Value(inst.into())) {
            true => self.assign(inst, Some(term)),
            false => _ = self.terms.insert(inst.into(), term),
        }
    }

    fn assign(&mut self, inst: InstId, source: Option<Term>) {
        let target = source.map(|_| Term::Direct(self.node(Node::Value(inst.into()))));
        self.add(target, source);
    }

    /// `None` stands for what points nowhere.
    fn add(&mut self, target: Option<Term>, source: Option<Term>) {
        if let Some((target, source)) = target.zip(source).filter(|(target, source)| target != source) {
            self.found.all.push(Constraint { target, source, inst: self.inst });
        }
    }

    fn node(&mut self, node: Node) -> usize {
        *self.numbers.entry(node).or_insert_with(|| {
            self.found.nodes.push(node);
            self.found.nodes.len() - 1
        })
    }

    fn outside(&mut self) -> Option<Term> {
        Some(Term::Direct(self.node(Node::Outside)))
    }

    fn term(&mut self, value: Value) -> Option<Term> {
        let facts = self.facts;
        if !self.has_pointers(facts.type_of(value)) {
            return None;
        }
        let value = if value.as_const().is_some() { facts.underlying_object(value) } else { value };
        match facts.module.constants.kind_of(value) {
            Some(ConstKind::Zero | ConstKind::Undef | ConstKind::Poison) => None,
            Some(ConstKind::Global(_)) => {
                let is_new = !self.numbers.contains_key(&Node::Object(value));
                let address = Some(Term::Address(self.node(Node::Object(value))));
                if is_new {
                    let (outside, inst) = (self.outside(), self.inst.take());
                    self.add(outside, address);
                    self.inst = inst;
                }
                address
            }
            Some(_) => self.outside(),
            None if value.as_inst().is_some_and(|inst| matches!(facts.func[inst].op, Op::Alloca { .. })) => {
                Some(Term::Address(self.node(Node::Object(value))))
            }
            None => {
                self.terms.get(&value).copied().or_else(|| Some(Term::Direct(self.node(Node::Value(value)))))
            }
        }
    }

    /// The memory that `pointer` points to.
    fn contents(&mut self, pointer: Value) -> Option<Term> {
        Some(match self.term(pointer)? {
            Term::Address(object) => Term::Direct(object),
            Term::Direct(node) => Term::Through(node),
            Term::Through(_) => unreachable!("such a value is only ever stored"),
        })
    }

    fn has_pointers(&self, ty: TypeId) -> bool {
        let types = &self.facts.module.types;
        types.is_pointer(types.scalar(ty)) || types.is_aggregate(ty)
    }
}
