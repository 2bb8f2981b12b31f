//! Whether an instruction may run at a point where the program would not have run it.
//!
//! That is so when it can neither be undefined nor do anything but give a value. Poison is a value
//! like any other. Whether a load gives the *same* value there is a separate question.

use passlens_ir::{Attr, AttrSet, BinOp, CallSite, Flag, Inst, InstId, MdKind, Op, Value};

use crate::memory::NotLibrary;
use crate::values::Known;
use crate::{DereferenceableBy, Facts, Undereferenceable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SafeToSpeculate {
    /// It is defined for all operands.
    Total,
    SafeDivisor,
    Dereferenceable(DereferenceableBy),
    SpeculatableCallee,
    /// The C library is known to promise as much.
    LibraryFunction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnsafeToSpeculate {
    DivisorMayBeZero(Value),
    DivisorMayBePoison(Value),
    /// The least integer divided by -1.
    DivisionMayOverflow(Value),
    Undereferenceable(Undereferenceable),
    /// A sanitizer would report the read as a fault of the program.
    Sanitized,
    /// `memory(none) nounwind willreturn` still allows undefined behaviour for some arguments.
    NotSpeculatable(Option<NotLibrary>),
    /// The callee's declaration makes a bad value of this argument undefined behaviour.
    ArgumentRequirement(Value),
    SideEffect,
}

impl Facts<'_> {
    /// Whether `inst` may run just before `point`, given that its operands are available there and
    /// that it first sheds what [`Self::without_guarded_promises`] takes off.
    pub fn can_speculate(self, inst: InstId, point: InstId) -> Result<SafeToSpeculate, UnsafeToSpeculate> {
        let (func, operands) = (self.func, self.func.operands(inst));
        match func[inst].op {
            Op::Binary(op) if op.is_division() => self.can_divide(op, operands[0], operands[1], point),
            op if op.is_computation() || op == Op::Freeze => Ok(SafeToSpeculate::Total),
            Op::Load(access) if access.is_unordered() => self
                .can_speculate_load(operands[0], func[inst].ty, access.align, point)
                .map(SafeToSpeculate::Dereferenceable),
            Op::Call(_) => self
                .call_site(inst)
                .map_or(Err(UnsafeToSpeculate::SideEffect), |site| self.can_speculate_call(site)),
            _ => Err(UnsafeToSpeculate::SideEffect),
        }
    }

    pub fn can_speculate_load(
        self,
        pointer: Value,
        ty: passlens_ir::TypeId,
        align: passlens_ir::Align,
        point: InstId,
    ) -> Result<DereferenceableBy, UnsafeToSpeculate> {
        let sanitizers = [Flag::SanitizeAddress, Flag::SanitizeHwAddress, Flag::SanitizeThread];
        if sanitizers.iter().any(|&flag| self.attrs().function.has(flag)) {
            return Err(UnsafeToSpeculate::Sanitized);
        }
        let size = self.module.layout.store_size(ty).unwrap_or(u64::MAX);
        self.dereferenceable_at(pointer, size, align, point).map_err(UnsafeToSpeculate::Undereferenceable)
    }

    fn can_divide(
        self,
        op: BinOp,
        dividend: Value,
        divisor: Value,
        point: InstId,
    ) -> Result<SafeToSpeculate, UnsafeToSpeculate> {
        let (constants, values) = (&self.module.constants, self.values_at(point));
        let excludes = |known: Option<Known>, value| known.is_some_and(|known| !known.may_be(value));
        // A range holds unless the value is poison, and dividing by poison is undefined too.
        let never = |value: i64, hazard: UnsafeToSpeculate| match constants.as_splat_int(divisor) {
            Some(constant) => (constant.to_i64() != Some(value)).then_some(()).ok_or(hazard),
            None if excludes(values.known_from_tests(divisor), value) => Ok(()),
            None if !excludes(values.known(divisor), value) => Err(hazard),
            None => self
                .is_never_undef_or_poison(divisor)
                .then_some(())
                .ok_or(UnsafeToSpeculate::DivisorMayBePoison(divisor)),
        };
        never(0, UnsafeToSpeculate::DivisorMayBeZero(divisor))?;
        let may_be_least = constants.as_splat_int(dividend).is_none_or(|constant| constant.is_signed_min());
        if matches!(op, BinOp::SDiv | BinOp::SRem) && may_be_least {
            never(-1, UnsafeToSpeculate::DivisionMayOverflow(divisor))?;
        }
        Ok(SafeToSpeculate::SafeDivisor)
    }

    fn can_speculate_call(self, site: CallSite) -> Result<SafeToSpeculate, UnsafeToSpeculate> {
        let [_, declared] = site.attr_lists();
        let harmless = match self.library_function(site.inst) {
            Ok(known) if known.speculatable() => SafeToSpeculate::LibraryFunction,
            _ if declared.function.has(Flag::Speculatable) => SafeToSpeculate::SpeculatableCallee,
            Ok(_) | Err(NotLibrary::Unknown) => return Err(UnsafeToSpeculate::NotSpeculatable(None)),
            Err(reason) => return Err(UnsafeToSpeculate::NotSpeculatable(Some(reason))),
        };
        if self.has_side_effects(site.inst) {
            return Err(UnsafeToSpeculate::SideEffect);
        }
        // The call can shed its own attributes, but not those of the declaration.
        for (index, &arg) in site.args.iter().enumerate() {
            let is_strict =
                makes_poison_undefined(declared.param(index)) || makes_poison_undefined(&declared.ret);
            let may_become_poison =
                site.param_attrs(index).iter().any(|set| set.has(Flag::NonNull) || !set.valued().is_empty());
            if is_strict && (may_become_poison || !self.is_never_undef_or_poison(arg)) {
                return Err(UnsafeToSpeculate::ArgumentRequirement(arg));
            }
        }
        Ok(harmless)
    }

    /// `inst` without the attributes and metadata whose breach is undefined behaviour. They were
    /// promised only of the runs that reached it. Those whose breach gives poison may stay.
    pub fn without_guarded_promises(self, inst: InstId) -> Inst {
        use MdKind::{Align, Annotation, Fpmath, Nofpclass, Nonnull, Prof, Range};
        let (module, mut result) = (self.module, self.func[inst]);
        let stays = |kind| matches!(kind, Range | Nonnull | Align | Nofpclass | Fpmath | Prof | Annotation);
        result.metadata = module.metadata.filtered(result.metadata, stays);
        if let (Some(call), Some(site)) = (result.op.call_mut(), self.call_site(inst)) {
            let declared_ret_is_strict = makes_poison_undefined(&site.attr_lists()[1].ret);
            call.attrs = module.edited_attrs(call.attrs, |list| {
                for set in list.params.iter_mut().chain([&mut list.ret]) {
                    set.clear(Flag::NoUndef);
                    set.retain(|attr| {
                        !matches!(attr, Attr::Dereferenceable(_) | Attr::DereferenceableOrNull(_))
                    });
                }
                if declared_ret_is_strict {
                    list.ret.clear(Flag::NonNull);
                    list.ret.retain(|_| false);
                }
            });
            if declared_ret_is_strict {
                result.metadata = passlens_ir::Attachments::NONE;
            }
        }
        result
    }
}

fn makes_poison_undefined(set: &AttrSet) -> bool {
    set.has(Flag::NoUndef) || set.dereferenceable() > 0 || set.dereferenceable_or_null() > 0
}
