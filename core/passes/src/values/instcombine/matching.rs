//! Lays the pattern of a row over an instruction, and tries its conditions.

use passlens_analysis::Facts;
use passlens_ir::fold::{fold, fold_intrinsic};
use passlens_ir::{ApInt, BinOp, CastOp, ConstId, Flags, InstId, Module, Op, TypeId, Value};
use smallvec::SmallVec;

use super::rows::{self, BOOLEAN, Head, Literal, MOST_TERMS, Row};

/// A row, with the values that its terms stand for.
#[derive(Clone)]
pub(crate) struct Match {
    pub row: &'static Row,
    pub root: InstId,
    pub values: [Option<Value>; MOST_TERMS],
    /// By class.
    types: [Option<TypeId>; MOST_TERMS + 1],
    /// The flags with a `?` that the instructions have wherever the pattern names them.
    kept: Flags,
}

/// What an instruction does and to what, in the terms of a row.
fn shape(facts: Facts<'_>, inst: InstId) -> (Head, &[Value]) {
    let (op, operands) = (facts.func()[inst].op, facts.func().operands(inst));
    match facts.intrinsic(inst) {
        Some(intrinsic) if matches!(op, Op::Call(_)) => (Head::Intrinsic(intrinsic), &operands[1..]),
        _ => (Head::Op(op), operands),
    }
}

/// Gives `visit` each way in which a pattern fits `root`, until it returns true.
pub(super) fn each_match(facts: Facts, root: InstId, visit: &mut dyn FnMut(Match) -> bool) {
    let (head, operands) = shape(facts, root);
    if head.key() == Head::Anything.key() {
        return;
    }
    let key = |operand: &Value| match *operand {
        Value::Inst(inst) => shape(facts, inst).0.key(),
        Value::Const(_) => Head::Constant.key(),
        Value::Arg(_) => Head::Anything.key(),
    };
    for row in rows::candidates(head, operands.iter().fold(0, |keys, operand| keys | 1 << key(operand))) {
        for swaps in 0..1 << row.commuting {
            let (values, mut types) = ([None; MOST_TERMS], [None; MOST_TERMS + 1]);
            types[BOOLEAN] = Some(TypeId::I1);
            let mut found = Match { row, root, values, types, kept: Flags::all() };
            if found.bind(facts, row.pattern, root.into(), swaps) && visit(found) {
                return;
            }
        }
    }
}

impl Match {
    fn bind(&mut self, facts: Facts, index: usize, value: Value, swaps: u32) -> bool {
        if let Some(bound) = self.values[index] {
            return bound == value;
        }
        let (module, term, ty) = (facts.module(), &self.row.terms[index], facts.type_of(value));
        if *self.types[term.class].get_or_insert(ty) != ty {
            return false;
        }
        let fits = match (term.head, value) {
            // A condition could take `undef` for one number, and the replacement for another.
            _ if module.constants.is_undef_or_poison(value) => false,
            (Head::Integer, _) => module.types.int_width(ty).is_some(),
            (Head::Anything, _) => !module.types.is_vector(ty),
            (Head::Constant, _) => module.constants.as_int(value).is_some(),
            (Head::Literal(literal), _) => {
                module.constants.as_int(value).is_some_and(|int| *int == literal.at_width(int.width()))
            }
            (_, Value::Inst(inst)) => self.bind_inst(facts, index, inst, swaps),
            _ => module.constants.as_int(value).and_then(|int| self.invert(facts, index, int)) == Some(true),
        };
        self.values[index] = Some(value);
        fits
    }

    fn bind_inst(&mut self, facts: Facts, index: usize, inst: InstId, swaps: u32) -> bool {
        let (term, (head, operands)) = (&self.row.terms[index], shape(facts, inst));
        let flags = facts.func()[inst].flags;
        if head != term.head
            || operands.len() != term.operands.len()
            || !flags.contains(term.flags)
            || term.once && facts.func().only_use(inst).is_none()
        {
            return false;
        }
        self.kept -= term.optional - flags;
        let swap = usize::from(swaps & term.swap_bit != 0);
        (0..operands.len()).all(|at| self.bind(facts, term.operands[at], operands[at ^ swap], swaps))
    }

    /// Takes a constant for the extension of a narrower one, or for `1 << k`.
    fn invert(&mut self, facts: Facts, index: usize, int: &ApInt) -> Option<bool> {
        let (module, terms) = (facts.module(), &self.row.terms);
        let (term, constants) = (&terms[index], &module.constants);
        let last = *term.operands.last()?;
        let operand = match term.head {
            Head::Op(Op::Cast(CastOp::ZExt | CastOp::SExt)) => {
                int.resize_unsigned(module.types.int_width(self.types[terms[last].class]?)?)
            }
            Head::Op(Op::Binary(BinOp::Shl)) if int.count_ones() == 1 => {
                ApInt::new(int.width(), int.trailing_zeros().into())
            }
            _ => return None,
        };
        self.kept -= term.optional;
        let is_bound = self.bind(facts, last, constants.apint(operand).into(), 0);
        Some(is_bound && constants.as_int(self.value(module, index)?)? == int)
    }

    pub fn type_of(&self, term: usize) -> TypeId {
        self.types[self.row.terms[term].class].expect("the pattern gives every term a type")
    }

    pub fn flags_of(&self, term: usize) -> Flags {
        self.row.terms[term].flags | self.row.terms[term].optional & self.kept
    }

    /// Whether the term can be written with these types: a cast must go the way that its name says.
    pub fn is_well_typed(&self, module: &Module, index: usize) -> bool {
        let (term, width) = (&self.row.terms[index], |term| module.types.int_width(self.type_of(term)));
        match term.head {
            Head::Op(Op::Cast(CastOp::Trunc)) => width(index) < width(term.operands[0]),
            Head::Op(Op::Cast(_)) => width(index) > width(term.operands[0]),
            _ => true,
        }
    }

    /// The value of a term, if it takes no new instruction.
    pub fn value(&mut self, module: &Module, index: usize) -> Option<Value> {
        if self.values[index].is_none() && self.is_well_typed(module, index) {
            self.values[index] = self.folded(module, index).map(Value::Const);
        }
        self.values[index]
    }

    fn folded(&mut self, module: &Module, index: usize) -> Option<ConstId> {
        let (term, ty, constants) = (&self.row.terms[index], self.type_of(index), &module.constants);
        let mut operands = SmallVec::<[ConstId; 4]>::new();
        for &operand in &term.operands {
            operands.push(self.value(module, operand)?.as_const()?);
        }
        match term.head {
            Head::Literal(literal) => Some(constants.apint(literal.at_width(module.types.int_width(ty)?))),
            Head::Op(op) => fold(module, op, self.flags_of(index), ty, &operands),
            Head::Intrinsic(intrinsic) => fold_intrinsic(module, intrinsic, ty, &operands),
            Head::Fits => Some(constants.bool(constants.as_int(operands[0]).is_some())),
            Head::Disjoint => {
                let [left, right] = [0, 1].map(|at| constants.as_int(operands[at]));
                Some(constants.bool(left?.and(right?).is_zero()))
            }
            _ => None,
        }
    }

    /// The outcome of a condition on constants, or `None` if it takes the analysis of values.
    pub fn constant_truth(&mut self, module: &Module, condition: usize) -> Option<bool> {
        let truth = self.value(module, condition);
        (truth.is_some() || self.row.variables(condition).is_empty())
            .then(|| truth.and_then(|truth| module.constants.as_int(truth)).is_some_and(ApInt::is_one))
    }

    /// Whether the condition holds at the root, unless one of its variables is poison.
    pub fn proves(&mut self, facts: Facts, condition: usize) -> Option<bool> {
        let (module, terms, values) = (facts.module(), &self.row.terms, facts.values_at(self.root));
        let &[left, right] = &terms[condition].operands[..] else { return None };
        let (left, right) = (self.value(module, left)?, self.value(module, right)?);
        match terms[condition].head {
            Head::Disjoint => Some(values.known_bits(right)?.max() & values.known_bits(left)?.max() == 0),
            Head::Op(Op::ICmp(predicate)) => values.compare(predicate, left, right),
            _ => None,
        }
    }
}

impl Literal {
    pub fn at_width(self, width: u32) -> ApInt {
        match self {
            Literal::Number(number) => ApInt::signed(width, number.into()),
            Literal::SignedMin => ApInt::signed_min(width),
            Literal::SignedMax => ApInt::signed_max(width),
            Literal::Width => ApInt::new(width, width.into()),
        }
    }
}
