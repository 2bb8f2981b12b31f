//! The attributes and metadata that say something of a value. A false one makes it poison or the
//! behaviour undefined.

use passlens_ir::attributes::{Captures, TypedAttr};
use passlens_ir::*;

use crate::ending::{Run, undefined};
use crate::memory::{Kind, Life, count_bytes};
use crate::ops::float;
use crate::{Machine, Reading, Val};

#[derive(Default)]
pub struct Expectation {
    pub noundef: bool,
    pub nonnull: bool,
    pub align: u64,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    /// The value lies in one range of each list.
    pub ranges: Vec<Vec<(ApInt, ApInt)>>,
    pub excluded_classes: u16,
}

const NOTHING: &Expectation = &Expectation {
    noundef: false,
    nonnull: false,
    align: 0,
    dereferenceable: 0,
    dereferenceable_or_null: 0,
    ranges: Vec::new(),
    excluded_classes: 0,
};

impl Expectation {
    pub fn of_metadata(module: &Module, attachments: Attachments) -> Self {
        let node = |kind| module.metadata.get(attachments, kind);
        let number = |kind| node(kind).and_then(|node| module.md_int(node, 0)?.to_u64()).unwrap_or(0);
        let ranges = |node| {
            let pair = |index: usize| {
                Some((module.md_int(node, 2 * index)?.clone(), module.md_int(node, 2 * index + 1)?.clone()))
            };
            (0..).map_while(pair).collect()
        };
        Self {
            noundef: node(MdKind::Noundef).is_some(),
            nonnull: node(MdKind::Nonnull).is_some(),
            align: number(MdKind::Align),
            dereferenceable: number(MdKind::Dereferenceable),
            dereferenceable_or_null: number(MdKind::DereferenceableOrNull),
            ranges: node(MdKind::Range).map(ranges).into_iter().collect(),
            excluded_classes: number(MdKind::Nofpclass) as u16,
        }
    }

    pub fn with(mut self, attrs: &AttrSet) -> Self {
        self.noundef |= attrs.has(Flag::NoUndef);
        self.nonnull |= attrs.has(Flag::NonNull);
        self.align = self.align.max(attrs.align().map_or(0, Align::bytes));
        self.dereferenceable = self.dereferenceable.max(attrs.dereferenceable());
        self.dereferenceable_or_null = self.dereferenceable_or_null.max(attrs.dereferenceable_or_null());
        self.ranges.extend(attrs.range().map(|(start, end)| vec![(start.clone(), end.clone())]));
        self.excluded_classes |= attrs.no_fp_class();
        self
    }

    fn may_poison(&self) -> bool {
        self.nonnull || self.align > 1 || !self.ranges.is_empty() || self.excluded_classes != 0
    }

    pub fn needs_definition(&self) -> bool {
        self.noundef || self.dereferenceable > 0 || self.dereferenceable_or_null > 0
    }

    pub fn is_empty(&self) -> bool {
        !self.may_poison() && !self.needs_definition()
    }

    fn admits(&self, value: &ApInt, kind: Option<FloatKind>) -> bool {
        let within = |(start, end): &(ApInt, ApInt)| {
            start.width() != value.width() || value.sub(start).ucmp(&end.sub(start)).is_lt()
        };
        !(self.nonnull && value.is_zero())
            && (self.align < 2 || value.is_zero() || value.trailing_zeros() >= self.align.ilog2())
            && self.ranges.iter().all(|ranges| ranges.iter().any(within))
            && kind
                .is_none_or(|kind| float::class(float::from_bits(kind, value)) & self.excluded_classes == 0)
    }
}

/// What one attribute list, a call's or a function's, says.
pub(crate) struct Contract {
    params: Vec<Expectation>,
    pub ret: Expectation,
    /// The parameter that is `returned`.
    pub returned: Option<usize>,
    pub copies_arguments: bool,
    /// Whether it restricts what the function does with memory and pointers.
    pub makes_promises: bool,
}

impl Contract {
    pub fn new(module: &Module, attrs: AttrListId, metadata: Attachments) -> Self {
        let AttrList { function, ret, params } = &module[attrs];
        let restricts = |param: &AttrSet| {
            [Flag::NoAlias, Flag::ReadNone, Flag::ReadOnly, Flag::WriteOnly]
                .iter()
                .any(|&flag| param.has(flag))
                || param.captures() != Captures::ALL
        };
        Self {
            params: params.iter().map(|param| Expectation::default().with(param)).collect(),
            ret: Expectation::of_metadata(module, metadata).with(ret),
            returned: params.iter().position(|param| param.has(Flag::Returned)),
            copies_arguments: params.iter().any(|param| param.typed(TypedAttr::ByVal).is_some()),
            makes_promises: function.memory() != MemoryEffects::ANY
                || function.has(Flag::NoFree)
                || params.iter().any(restricts),
        }
    }

    pub fn param(&self, index: usize) -> &Expectation {
        self.params.get(index).unwrap_or(NOTHING)
    }
}

impl Machine {
    /// The value as it is once the expectations are applied. `role` names it in the cause.
    pub(super) fn meet<'a>(
        &mut self,
        mut value: Val,
        ty: TypeId,
        expectations: impl Iterator<Item = &'a Expectation> + Clone,
        role: &dyn Fn() -> String,
    ) -> Run<Val> {
        for expectation in expectations.clone().filter(|expectation| expectation.may_poison()) {
            value = self.filter(&value, ty, expectation)?;
        }
        for expectation in expectations.filter(|expectation| expectation.needs_definition()) {
            if value == Val::Poison && self.choices.poison_is_any_value {
                break;
            } else if let Some(flaw) = value.flaw() {
                let attribute = if expectation.noundef { "noundef" } else { "dereferenceable" };
                return undefined!("{} is {flaw}, but is marked {attribute}", role());
            }
            let unless_null = if value == Val::Word(0) { 0 } else { expectation.dereferenceable_or_null };
            let size = expectation.dereferenceable.max(unless_null);
            if size > 0 && !self.is_dereferenceable(&value, size, ty)? {
                return undefined!(
                    "{} is not dereferenceable for {}, as it is marked",
                    role(),
                    count_bytes(size)
                );
            }
        }
        Ok(value)
    }

    fn filter(&self, value: &Val, ty: TypeId, expectation: &Expectation) -> Run<Val> {
        let (width, kind) = (self.width(ty)?, self.float_kind(ty).ok());
        Ok(value.map_scalars(&mut |lane| {
            let admitted = lane.bits(width).is_some_and(|bits| {
                (bits.unknown.is_zero() || self.reading() == Reading::Concrete)
                    && expectation.admits(&bits.value, kind)
                    && expectation.admits(&bits.value.xor(&bits.unknown), kind)
            });
            let lucky =
                matches!(lane, Val::Ptr(pointer) if self.is_aligned_by_chance(*pointer, expectation.align));
            if admitted && !lucky { lane.clone() } else { Val::Poison }
        }))
    }

    pub(super) fn is_dereferenceable(&self, value: &Val, size: u64, ty: TypeId) -> Run<bool> {
        let Some(pointer) = self.memory.resolve(value) else {
            self.rule_out_fixed_address(value, self.module().types.address_space(ty).unwrap_or(0))?;
            return Ok(false);
        };
        let object = &self.memory[self.memory.object_of(pointer.provenance)];
        let unknown = object.life == Life::Elsewhere && object.kind == Kind::Global;
        Ok(unknown || self.memory.locate(pointer, size, "").is_ok())
    }
}
