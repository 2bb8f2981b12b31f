//! Turns an expression of scalar evolution into instructions.
//!
//! They carry no flags, and no division among them can trap. So they may run anywhere, and are
//! poison only if a value that they start from is.

use passlens_analysis::values::{Atom, Counter, Expr, Operation, Term};
use passlens_analysis::{Facts, Loops};
use passlens_ir::{BinOp, CastOp, InsertPoint, Inst, InstId, IntPredicate, Op, Symbol, TypeId, Value};

use crate::Editor;

/// What a division costs beside an addition.
const DIVISION: usize = 4;

/// Inserts before one instruction, and computes nothing twice.
pub struct Expander {
    before: InstId,
    pub name: Option<Symbol>,
    done: Vec<(Expr, Value)>,
}

impl Expander {
    /// `before` must be no phi and no pad. The new instructions are all called `name`.
    pub fn new(before: InstId, name: Option<Symbol>) -> Self {
        Self { before, name, done: Vec::new() }
    }

    /// Whether all its values are available there, and all its loops are running.
    pub fn can_expand(facts: Facts, expr: &Expr, before: InstId) -> bool {
        let (func, dominators, loops) = (facts.func(), facts.dominators(), facts.get::<Loops>());
        let is_running = |counter: Counter| {
            loops.with_header(counter.header).is_some_and(|id| loops.contains(id, func.block_of(before)))
                && func.insertion_point(counter.header).is_some()
        };
        !expr.any(&mut |atom| {
            atom.value().is_some_and(|value| !dominators.is_available_at(func, value, before))
                || atom.counter().is_some_and(|counter| !is_running(counter))
        })
    }

    /// About how many additions it is worth.
    pub fn cost(expr: &Expr) -> usize {
        let of_atom = |atom: &Atom| match atom {
            Atom::Apply(operation, operands) => {
                let own = match operation {
                    Operation::Freeze | Operation::Trunc => 0,
                    Operation::UDiv if !operands[1].as_unsigned().is_some_and(u64::is_power_of_two) => {
                        DIVISION
                    }
                    _ => 1,
                };
                own + operands.iter().map(Self::cost).sum::<usize>()
            }
            _ => atom.counter().map_or(0, |_| 2),
        };
        let of_term = |term: &Term| {
            term.atoms.len()
                + usize::from(term.factor.unsigned_abs() != 1)
                + term.atoms.iter().map(of_atom).sum::<usize>()
        };
        (expr.terms().iter().map(of_term).sum::<usize>() + usize::from(expr.constant() != 0))
            .saturating_sub(1)
    }

    /// A pointer if the expression has a base, and otherwise an integer of its width.
    pub fn expand(&mut self, editor: &mut Editor, expr: &Expr) -> Value {
        let expr = editor.facts().with_steps_frozen(expr);
        let Some(base) = expr.base() else { return self.sum(editor, &expr) };
        match expr.minus(&Expr::atom(expr.width(), Atom::Pointer(editor.module.ordered(base)))) {
            offset if offset.is_zero() => base,
            offset => {
                let (offset, ty) = (self.sum(editor, &offset), editor.facts().type_of(base));
                self.emit(editor, Op::Gep { source: TypeId::I8 }, ty, &[base, offset])
            }
        }
    }

    fn emit(&self, editor: &mut Editor, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        let inst =
            Inst { name: self.name, location: editor.func()[self.before].location, ..Inst::new(op, ty) };
        editor.insert(inst, operands, InsertPoint::Before(self.before)).into()
    }

    fn binary(&self, editor: &mut Editor, op: BinOp, a: Value, b: Value) -> Value {
        self.emit(editor, Op::Binary(op), editor.facts().type_of(a), &[a, b])
    }

    fn sum(&mut self, editor: &mut Editor, expr: &Expr) -> Value {
        if let Some((_, value)) = self.done.iter().find(|(known, _)| known == expr) {
            return *value;
        }
        let (module, width) = (editor.module, expr.width());
        let number = |number: i64| Value::from(module.constants.int(module.types.int(width), number));
        let (mut sum, mut constant) = (None, expr.constant());
        if let Some(atom) = expr.as_atom() {
            sum = Some(self.atom(editor, atom, width));
        }
        // What is added comes first, so that the rest has something to be subtracted from.
        for is_subtracted in [false, true] {
            for term in expr
                .terms()
                .iter()
                .filter(|term| expr.as_atom().is_none() && (term.factor < 0) == is_subtracted)
            {
                let product = self.product(editor, term, width);
                let earlier = sum.or_else(|| is_subtracted.then(|| number(std::mem::take(&mut constant))));
                let op = if is_subtracted { BinOp::Sub } else { BinOp::Add };
                sum = Some(earlier.map_or(product, |earlier| self.binary(editor, op, earlier, product)));
            }
        }
        let value = match sum {
            Some(sum) if constant == 0 => sum,
            Some(sum) => self.binary(editor, BinOp::Add, sum, number(constant)),
            None => number(constant),
        };
        self.done.push((expr.clone(), value));
        value
    }

    /// Without its sign.
    fn product(&mut self, editor: &mut Editor, term: &Term, width: u32) -> Value {
        let mut product = self.sum(editor, &Expr::atom(width, term.atoms[0].clone()));
        for atom in &term.atoms[1..] {
            let next = self.sum(editor, &Expr::atom(width, atom.clone()));
            product = self.binary(editor, BinOp::Mul, product, next);
        }
        self.by_constant(editor, [BinOp::Mul, BinOp::Shl], product, term.factor.unsigned_abs())
    }

    fn by_constant(&self, editor: &mut Editor, [op, shift]: [BinOp; 2], value: Value, number: u64) -> Value {
        let (op, number) = match number {
            1 => return value,
            _ if number.is_power_of_two() => (shift, number.ilog2().into()),
            _ => (op, number),
        };
        self.binary(
            editor,
            op,
            value,
            editor.module.constants.int(editor.facts().type_of(value), number as i64).into(),
        )
    }

    fn atom(&mut self, editor: &mut Editor, atom: &Atom, width: u32) -> Value {
        let ty = editor.module.types.int(width);
        let one = editor.module.constants.int(ty, 1).into();
        let (operation, operands) = match *atom {
            Atom::Value(it) | Atom::Pointer(it) => return it.value,
            Atom::Address(pointer) => {
                return self.emit(editor, Op::Cast(CastOp::PtrToInt), ty, &[pointer.value]);
            }
            Atom::Iteration(counter) => return self.counting(editor, counter, one),
            Atom::Triangle(counter) => {
                let iteration = self.counting(editor, counter, one);
                return self.counting(editor, counter, iteration);
            }
            Atom::Apply(operation, ref operands) => (operation, operands),
        };
        let first = self.sum(editor, &operands[0]);
        let op = match (operation, operands.last().and_then(Expr::as_unsigned)) {
            (Operation::ZExt, _) => Op::Cast(CastOp::ZExt),
            (Operation::SExt, _) => Op::Cast(CastOp::SExt),
            (Operation::Trunc, _) => Op::Cast(CastOp::Trunc),
            (Operation::Freeze, _) => Op::Freeze,
            (Operation::UDiv, Some(divisor @ 1..)) => {
                return self.by_constant(editor, [BinOp::UDiv, BinOp::LShr], first, divisor);
            }
            _ => {
                let second = self.sum(editor, &operands[1]);
                return match operation.order() {
                    Some(order) => self.pick(editor, order, first, second),
                    None if operation == Operation::Mul => self.binary(editor, BinOp::Mul, first, second),
                    None => {
                        let frozen = self.emit(editor, Op::Freeze, ty, &[second]);
                        let divisor = self.pick(editor, IntPredicate::Ugt, frozen, one);
                        self.binary(editor, BinOp::UDiv, first, divisor)
                    }
                };
            }
        };
        self.emit(editor, op, ty, &[first])
    }

    fn pick(&self, editor: &mut Editor, order: IntPredicate, a: Value, b: Value) -> Value {
        let test = self.emit(editor, Op::ICmp(order), TypeId::I1, &[a, b]);
        self.emit(editor, Op::Select, editor.facts().type_of(a), &[test, a, b])
    }

    /// A new phi that starts at 0 and adds `step`.
    fn counting(&self, editor: &mut Editor, Counter { header, .. }: Counter, step: Value) -> Value {
        let (ty, dominators) = (editor.facts().type_of(step), editor.facts().dominators());
        let phi = editor.insert_phi(header, ty, self.name);
        let place = editor.func().insertion_point(header).expect("the header has room");
        let next = editor.insert(
            Inst { name: self.name, ..Inst::new(Op::Binary(BinOp::Add), ty) },
            &[phi.into(), step],
            place,
        );
        for from in editor.func().predecessors(header).to_vec() {
            let is_back_edge = dominators.is_reachable(from) && dominators.dominates(header, from);
            editor.push_pair(
                phi,
                if is_back_edge { next.into() } else { editor.module.constants.zero(ty).into() },
                from,
            );
        }
        phi.into()
    }
}
