//! Pointers that are not null.

use passlens_ir::{AttrSet, Flag, Flags, InstId, MdKind, Op, TypeId, Value};
use smallvec::SmallVec;

use super::ValueTracking;

/// How many `getelementptr`s, phis and selects to look through, and how many edges into a phi.
const MOST_STEPS: usize = 8;
const WIDEST_PHI: usize = 4;

impl ValueTracking<'_> {
    /// Whether `pointer` is either poison or not null.
    pub fn is_never_null(&self, pointer: Value) -> bool {
        self.comes_from_non_null(pointer, &mut SmallVec::new())
    }

    /// By induction, a pointer that leads back to one in `passed` adds no way to be null.
    fn comes_from_non_null(&self, pointer: Value, passed: &mut SmallVec<[InstId; MOST_STEPS]>) -> bool {
        let (facts, func) = (self.facts, self.facts.func);
        let null_is_no_object =
            facts.type_of(pointer) == TypeId::PTR && !facts.attrs().function.has(Flag::NullPointerIsValid);
        let is_promised =
            |attrs: &AttrSet| attrs.has(Flag::NonNull) || null_is_no_object && attrs.dereferenceable() > 0;
        let inst = match pointer {
            Value::Arg(arg) => return is_promised(facts.attrs().param(arg.as_u32() as usize)),
            Value::Const(_) => return false,
            Value::Inst(inst) if passed.contains(&inst) => return true,
            Value::Inst(inst) => inst,
        };
        let sources = match (func[inst].op, func.operands(inst)) {
            (Op::Gep { .. }, operands) if null_is_no_object && func[inst].flags.contains(Flags::INBOUNDS) => {
                &operands[..1]
            }
            (Op::Select, operands) => &operands[1..],
            (Op::Phi, operands) if operands.len() <= WIDEST_PHI => operands,
            (Op::Alloca { .. }, _) => return null_is_no_object,
            (Op::Load(_), _) => return facts.metadata(inst, MdKind::Nonnull).is_some(),
            _ => {
                return facts
                    .call_site(inst)
                    .is_some_and(|site| site.ret_attrs().into_iter().any(is_promised));
            }
        };
        if passed.len() == MOST_STEPS {
            return false;
        }
        // What is so on one iteration is no ground for an induction over all of them.
        if func[inst].op.is_phi() && self.context.get().equalities.is_some() {
            return false;
        }
        passed.push(inst);
        sources.iter().all(|&source| self.comes_from_non_null(self.resolve(source), passed))
    }
}
