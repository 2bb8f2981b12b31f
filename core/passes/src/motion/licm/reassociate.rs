//! Regroups an expression so that its invariant operands meet, and can be combined before the loop.

use passlens_analysis::Facts;
use passlens_ir::{BinOp, Flags, InsertPoint, Inst, InstId, IntPredicate, Op, TypeId, Value};
use strum::{AsRefStr, VariantNames};

use super::{InLoop, Loop};
use crate::Editor;

/// How many additions and products a factor is spread over. Each product costs one more before the loop.
const MOST_PARTS: usize = 9;

/// In each, `x` varies and `a` and `b` do not. `inner` is the instruction that goes away.
#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(super) enum Plan {
    /// `(x + a) + b` becomes `x + (a + b)`.
    RegroupedOperation { inner: InstId, x: Value, a: Value, b: Value, flags: Flags },
    /// `(a * x + b * y) * factor` becomes `(a * factor) * x + (b * factor) * y`.
    DistributedFactor { sum: InstId, factor: Value },
    /// `&(&a[x])[b]` becomes `&(&a[b])[x]`.
    SwappedOffsets { inner: InstId },
    /// `x + a < b` becomes `x < b - a`: `x predicate (first op second)`.
    MovedAcrossComparison {
        inner: InstId,
        x: Value,
        predicate: IntPredicate,
        op: BinOp,
        first: Value,
        second: Value,
    },
    /// `x < a && x < b` becomes `x < min(a, b)`.
    JoinedBounds { tests: [InstId; 2], x: Value, a: Value, b: Value, predicate: IntPredicate, both: bool },
}

/// Gives whether `inst` was rewritten.
pub(super) fn run(editor: &mut Editor, nest: &Loop, inst: InstId) -> bool {
    let matcher = Matcher { facts: editor.facts(), nest };
    let rules = [Matcher::operation, Matcher::factor, Matcher::offsets, Matcher::comparison, Matcher::bounds];
    let Some(plan) = rules.iter().find_map(|rule| rule(&matcher, inst)) else { return false };
    // The invariant part is computed before the loop, whether or not the loop would have reached it.
    if !nest.may_speculate && nest.must_execute(matcher.facts).reaches(matcher.facts, inst).is_err() {
        return false;
    }
    editor.commit(inst, nest.about(inst, plan), |editor, plan| apply(editor, nest, plan)).is_some()
}

struct Matcher<'a> {
    facts: Facts<'a>,
    nest: &'a Loop,
}

impl Matcher<'_> {
    /// The varying operand, the invariant one, and whether they stand in that order.
    fn split(&self, inst: InstId) -> Option<(Value, Value, bool)> {
        let &[left, right] = self.facts.func().operands(inst) else { return None };
        match [left, right].map(|operand| self.nest.is_invariant(self.facts.func(), operand)) {
            [false, true] => Some((left, right, true)),
            [true, false] => Some((right, left, false)),
            _ => None,
        }
    }

    /// Regrouping pays only if the inner instruction has no other use.
    fn inner(&self, value: Value) -> Option<InstId> {
        self.facts.func().only_use(value).and(value.as_inst())
    }

    fn operation(&self, inst: InstId) -> Option<Plan> {
        let func = self.facts.func();
        let Op::Binary(op) = func[inst].op else { return None };
        let (varying, b, _) = self.split(inst).filter(|_| op.is_commutative())?;
        let inner = self.inner(varying).filter(|&inner| func[inner].op == func[inst].op)?;
        let (x, a, _) = self.split(inner)?;
        let shared = func[inst].flags & func[inner].flags;
        let flags = match op {
            // With no unsigned wrap in the whole sum there is none in any part of it.
            BinOp::Add if shared.contains(Flags::NUW) => shared,
            BinOp::Or => shared,
            BinOp::FAdd | BinOp::FMul if shared.contains(Flags::REASSOC | Flags::NSZ) => {
                shared - Flags::POISON
            }
            BinOp::FAdd | BinOp::FMul => return None,
            _ => Flags::empty(),
        };
        Some(Plan::RegroupedOperation { inner, x, a, b, flags })
    }

    fn factor(&self, inst: InstId) -> Option<Plan> {
        let (varying, factor, _) = self.split(inst)?;
        let sum = varying.as_inst()?;
        self.sum_of_products(inst, sum).map(|_| Plan::DistributedFactor { sum, factor })
    }

    /// The additions and products that make up `sum`, each product with its invariant operand.
    fn sum_of_products(&self, outer: InstId, sum: InstId) -> Option<Vec<(InstId, Option<Value>)>> {
        let (func, times) = (self.facts.func(), self.facts.func()[outer].op);
        let (plus, needed) = match times {
            Op::Binary(BinOp::Mul) => (BinOp::Add, Flags::empty()),
            Op::Binary(BinOp::FMul) => (BinOp::FAdd, Flags::REASSOC | Flags::NSZ),
            _ => return None,
        };
        let (mut parts, mut work) = (Vec::new(), vec![Value::from(sum)]);
        while let Some(value) = work.pop() {
            let part =
                self.inner(value).filter(|&part| (func[part].flags & func[outer].flags).contains(needed))?;
            if parts.len() == MOST_PARTS || !self.nest.contains(func.block_of(part)) {
                return None;
            } else if func[part].op == Op::Binary(plus) {
                work.extend(func.operands(part));
                parts.push((part, None));
            } else {
                parts.push((part, Some(self.split(part).filter(|_| func[part].op == times)?.1)));
            }
        }
        Some(parts)
    }

    fn offsets(&self, inst: InstId) -> Option<Plan> {
        let func = self.facts.func();
        let is_gep = |inst: InstId| {
            matches!(func[inst].op, Op::Gep { .. }) && !self.facts.module().types.is_vector(func[inst].ty)
        };
        let (&base, indices) = func.operands(inst).split_first().filter(|_| is_gep(inst))?;
        let inner =
            self.inner(base).filter(|&inner| is_gep(inner) && self.nest.contains(func.block_of(inner)))?;
        let is_invariant = |&value: &Value| self.nest.is_invariant(func, value);
        // A constant offset costs nothing where it is: it becomes part of the addressing mode.
        let is_worth_it = indices.iter().any(|index| index.as_const().is_none());
        (is_worth_it && indices.iter().all(is_invariant) && is_invariant(&func.operands(inner)[0]))
            .then_some(Plan::SwappedOffsets { inner })
    }

    fn comparison(&self, inst: InstId) -> Option<Plan> {
        let func = self.facts.func();
        let (varying, predicate, b) = self.bound(inst)?;
        let inner = self
            .inner(varying)
            .filter(|&inner| matches!(func[inner].op, Op::Binary(BinOp::Add | BinOp::Sub)))?;
        let (x, a, x_is_first) = self.split(inner)?;
        let (predicate, op, first, second) = match (func[inner].op, x_is_first) {
            (Op::Binary(BinOp::Add), _) => (predicate, BinOp::Sub, b, a),
            (_, true) => (predicate, BinOp::Add, b, a),
            (_, false) => (predicate.swapped(), BinOp::Sub, a, b),
        };
        // An order survives the move only if neither the old sum nor the new one wraps.
        let (signed, values) = (predicate.is_signed(), self.facts.values_at(self.nest.entry(func)));
        let no_wrap = if signed { Flags::NSW } else { Flags::NUW };
        let fits = func[inner].flags.contains(no_wrap)
            && values.range(first)?.never_wraps(op, signed, values.range(second)?);
        fits.then_some(Plan::MovedAcrossComparison { inner, x, predicate, op, first, second })
    }

    /// An ordering comparison, as `varying predicate invariant`.
    fn bound(&self, inst: InstId) -> Option<(Value, IntPredicate, Value)> {
        let Op::ICmp(predicate) = self.facts.func()[inst].op else { return None };
        let (varying, invariant, in_order) = self.split(inst).filter(|_| !predicate.is_equality())?;
        self.facts.module().types.int_width(self.facts.type_of(varying))?;
        Some((varying, if in_order { predicate } else { predicate.swapped() }, invariant))
    }

    fn bounds(&self, inst: InstId) -> Option<Plan> {
        let (module, func) = (self.facts.module(), self.facts.func());
        let is = |value: Value, truth: bool| value == module.constants.bool(truth).into();
        let (first, second, both) = match (func[inst].op, func.operands(inst)) {
            (Op::Binary(op @ (BinOp::And | BinOp::Or)), &[first, second]) => {
                (first, second, op == BinOp::And)
            }
            (Op::Select, &[first, second, otherwise]) if is(otherwise, false) => (first, second, true),
            (Op::Select, &[first, otherwise, second]) if is(otherwise, true) => (first, second, false),
            _ => return None,
        };
        let tests = [self.inner(first)?, self.inner(second)?];
        let [(x, predicate, a), (other_x, other_predicate, b)] =
            [self.bound(tests[0])?, self.bound(tests[1])?];
        ((x, predicate) == (other_x, other_predicate)).then_some(Plan::JoinedBounds {
            tests,
            x,
            a,
            b,
            predicate,
            both,
        })
    }
}

fn apply(editor: &mut Editor, nest: &Loop, &InLoop { inst, reason, .. }: &InLoop<Plan>) {
    let original = editor.func()[inst];
    let name = editor.derived_name(original.name, ".invariant");
    let before_loop = |editor: &mut Editor, op: Op, ty: TypeId, flags: Flags, operands: &[Value]| -> Value {
        let new = Inst { flags, name, location: original.location, ..Inst::new(op, ty) };
        editor.insert(new, operands, InsertPoint::Before(nest.entry(editor.func()))).into()
    };
    // For a value that gets more uses than it had: each use of `undef` may see another number.
    let frozen = |editor: &mut Editor, value: Value| match editor.facts().is_never_undef_or_poison(value) {
        true => value,
        false => before_loop(editor, Op::Freeze, editor.facts().type_of(value), Flags::empty(), &[value]),
    };
    let (op, flags, operands, unused) = match reason {
        Plan::DistributedFactor { sum, factor } => {
            let parts = Matcher { facts: editor.facts(), nest }.sum_of_products(inst, sum);
            let factor = frozen(editor, factor);
            for (part, invariant) in parts.expect("the plan has found them") {
                let flags = (editor.func()[part].flags & original.flags) - Flags::POISON;
                editor.update(part, |part| part.flags = flags);
                if let Some(invariant) = invariant {
                    let scaled = before_loop(editor, original.op, original.ty, flags, &[invariant, factor]);
                    editor.set_operand(
                        part,
                        usize::from(editor.func().operands(part)[1] == invariant),
                        scaled,
                    );
                }
            }
            return editor.replace(inst, sum.into());
        }
        Plan::RegroupedOperation { inner, x, a, b, flags } => (
            original.op,
            flags,
            vec![x, before_loop(editor, original.op, original.ty, flags, &[a, b])],
            vec![inner],
        ),
        Plan::SwappedOffsets { inner } => {
            // The new intermediate address may lie outside the object, so neither step is `inbounds`.
            let [mut invariant, mut varying] = [inst, inner].map(|gep| editor.func().operands(gep).to_vec());
            invariant[0] = varying[0];
            varying[0] = before_loop(editor, original.op, original.ty, Flags::empty(), &invariant);
            (editor.func()[inner].op, Flags::empty(), varying, vec![inner])
        }
        Plan::MovedAcrossComparison { inner, x, predicate, op, first, second } => {
            let bound = before_loop(
                editor,
                Op::Binary(op),
                editor.func()[inner].ty,
                Flags::empty(),
                &[first, second],
            );
            (Op::ICmp(predicate), Flags::empty(), vec![x, bound], vec![inner])
        }
        Plan::JoinedBounds { tests, x, a, b, predicate, both } => {
            // Each bound is now used twice, and also where a `select` used to ignore its poison.
            let ty = editor.facts().type_of(x);
            let [a, b] = [a, b].map(|bound| frozen(editor, bound));
            let a_is_tighter = before_loop(editor, Op::ICmp(predicate), TypeId::I1, Flags::empty(), &[a, b]);
            let choice = if both { [a_is_tighter, a, b] } else { [a_is_tighter, b, a] };
            let bound = before_loop(editor, Op::Select, ty, Flags::empty(), &choice);
            (Op::ICmp(predicate), Flags::empty(), vec![x, bound], tests.to_vec())
        }
    };
    let name = editor.derived_name(original.name, ".reass");
    let regrouped = Inst { flags, name, location: original.location, ..Inst::new(op, original.ty) };
    let regrouped = editor.insert(regrouped, &operands, InsertPoint::Before(inst));
    editor.replace(inst, regrouped.into());
    for inner in unused {
        editor.erase(inner);
    }
}
