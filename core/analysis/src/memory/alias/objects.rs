//! The rules that show two pointers to lead into different objects.

use passlens_ir::attributes::Captured;
use passlens_ir::{Align, Op, Value};

use super::{Alias, AliasRule};
use crate::Facts;
use crate::memory::{Location, Moment, ObjectKind};

impl Facts<'_> {
    /// How large the object behind `location` must be.
    pub(super) fn least_extent(self, location: Location) -> u64 {
        let stated = location.pointer.as_arg().map_or(0, |arg| self.argument_attrs(arg).dereferenceable());
        location.size.exact().unwrap_or(0).max(stated)
    }

    /// `No` or `May`, for two different values. Each must have at least its `extent` in bytes.
    pub(super) fn alias_of_objects(self, objects: [Value; 2], extents: [u64; 2]) -> Alias {
        let kinds = objects.map(|object| self.object_kind(object));
        if kinds.iter().all(|kind| kind.is_identified()) {
            return Alias::no(AliasRule::DistinctObjects(objects[0], objects[1]));
        }
        let mut failure = AliasRule::Unrelated(objects[0], objects[1]);
        for (this, that) in [(0, 1), (1, 0)] {
            let (object, other) = (objects[this], objects[that]);
            match (kinds[this], kinds[that]) {
                (ObjectKind::Null, _) => return Alias::no(AliasRule::NoObject(object)),
                (kind, ObjectKind::Argument) if kind.is_local() => {
                    return Alias::no(AliasRule::LocalAndArgument { local: object, argument: other });
                }
                (kind, ObjectKind::Loaded) if kind.is_local() => {
                    let moment = other.as_inst().map_or(Moment::InFunction, Moment::UpTo);
                    match self.capture(object, Captured::PROVENANCE, moment) {
                        None => return Alias::no(AliasRule::NotEscaped { local: object, other }),
                        Some(capture) => failure = AliasRule::Escaped { local: object, other, capture },
                    }
                }
                _ => {}
            }
            if kinds[this].is_identified()
                && let Some(size) = self.object_size(object)
                && self.alignment_of(object).round_up(size).is_some_and(|padded| padded < extents[that])
            {
                return Alias::no(AliasRule::TooSmall { object, size });
            }
        }
        Alias::may(failure)
    }

    /// Compilers widen loads up to the alignment of an object, so its padding is not ruled out.
    fn alignment_of(self, object: Value) -> Align {
        match object.as_inst().map(|inst| self.func[inst].op) {
            Some(Op::Alloca { align, .. }) => align,
            _ => (self.module.constants.as_global(object).and_then(|global| self.module[global].align))
                .unwrap_or(Align::ONE),
        }
    }

    pub(super) fn all_objects_differ(self, pointers: [Value; 2], extents: [u64; 2]) -> bool {
        let [Some(first), Some(second)] = pointers.map(|pointer| self.underlying_objects(pointer)) else {
            return false;
        };
        first
            .iter()
            .all(|&a| second.iter().all(|&b| a != b && self.alias_of_objects([a, b], extents).is_no()))
    }

    /// `p->field` is at least the field's offset into whatever `p` points into, so it cannot be
    /// among the first bytes of a variable.
    pub(super) fn too_far_in(self, far: Location, near: Location, object: Value) -> Option<AliasRule> {
        if !matches!(self.object_kind(object), ObjectKind::Alloca | ObjectKind::Global) {
            return None;
        }
        far.size.upper_bound()?;
        let (far, start) = (self.decompose(far.pointer), self.decompose(near.pointer));
        let offset = far.offset.as_constant().filter(|&offset| offset > 0 && far.in_bounds)?;
        let end = start.offset.as_constant()?.checked_add_unsigned(near.size.upper_bound()?)?;
        (start.base == object && end <= offset).then_some(AliasRule::TooFarIn { object, offset })
    }
}
