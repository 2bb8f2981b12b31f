//! Pointers that are not null.

use passlens_ir::{AttrSet, Flag, Flags, MdKind, Op, TypeId, Value};

use super::ValueTracking;

/// How many `getelementptr`s to look through.
const DEEPEST_ADDRESS: usize = 6;

impl ValueTracking<'_> {
    /// Whether `pointer` is either poison or not null.
    pub fn is_never_null(&self, mut pointer: Value) -> bool {
        let facts = self.facts;
        let ty = facts.type_of(pointer);
        let null_is_no_object = ty == TypeId::PTR && !facts.attrs().function.has(Flag::NullPointerIsValid);
        let is_promised =
            |attrs: &AttrSet| attrs.has(Flag::NonNull) || null_is_no_object && attrs.dereferenceable() > 0;
        for _ in 0..DEEPEST_ADDRESS {
            let inst = match pointer {
                Value::Arg(arg) => return is_promised(facts.attrs().param(arg.as_u32() as usize)),
                Value::Const(_) => return false,
                Value::Inst(inst) => inst,
            };
            match facts.func[inst].op {
                Op::Gep { .. } if null_is_no_object && facts.func[inst].flags.contains(Flags::INBOUNDS) => {
                    pointer = self.resolve(facts.func.operands(inst)[0]);
                }
                Op::Alloca { .. } => return null_is_no_object,
                Op::Load(_) => return facts.metadata(inst, MdKind::Nonnull).is_some(),
                _ => {
                    return facts
                        .call_site(inst)
                        .is_some_and(|site| site.ret_attrs().into_iter().any(is_promised));
                }
            }
        }
        false
    }
}
