//! Alias analysis: may two accesses touch the same byte?
//!
//! The rules about addresses come first, since they need no promise from the source language:
//! `objects` for pointers into different objects, and `distance` for pointers from one base.
//! Where they cannot tell, type tags and scopes may.

mod distance;
mod objects;

use passlens_ir::{InstId, MdId, Value};

use super::{Capture, Iteration, Location, Size, Tags};
use crate::Facts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alias {
    pub kind: AliasKind,
    pub rule: AliasRule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AliasKind {
    No,
    May,
    /// They overlap, and start at different addresses.
    Partial,
    /// They start at the same address. Their sizes may differ.
    Must,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AliasRule {
    SamePointer(Value),
    /// The first starts `distance` bytes after the second, which with their sizes decides.
    Distance {
        base: Value,
        distance: i64,
    },
    /// The same answer holds for every value that this phi or select may pick.
    EveryChoice(InstId),

    // These prove `No`.
    EmptyAccess,
    NoObject(Value),
    DistinctObjects(Value, Value),
    /// The caller cannot have passed a pointer to what is this function's own.
    LocalAndArgument {
        local: Value,
        argument: Value,
    },
    /// `other` came from memory, a call or an integer before `local` had escaped.
    NotEscaped {
        local: Value,
        other: Value,
    },
    /// The other access needs more bytes than `object` has.
    TooSmall {
        object: Value,
        size: u64,
    },
    /// The other access is too far into its own object to reach the bytes used of `object`.
    TooFarIn {
        object: Value,
        offset: i64,
    },
    /// Whatever the indices, they keep to different parts of every `stride` bytes.
    Stride {
        base: Value,
        stride: u64,
    },
    /// No value that the indices can take brings them together.
    IndexRange {
        base: Value,
    },
    Types(MdId, MdId),
    Scopes {
        scope: MdId,
    },

    // These say why nothing could be proved.
    /// Nothing tells these two pointers apart.
    Unrelated(Value, Value),
    Escaped {
        local: Value,
        other: Value,
        capture: Capture,
    },
    VariableIndex {
        base: Value,
        index: Value,
    },
    /// It is not known how many bytes one of them covers.
    UnknownSize {
        base: Value,
    },
    /// Both derive from this value, which differs from one iteration to the next.
    Varies(Value),
    ScopePerIteration {
        declaration: InstId,
    },
    OutOfBudget,
}

impl Alias {
    fn no(rule: AliasRule) -> Self {
        Self { kind: AliasKind::No, rule }
    }

    fn may(rule: AliasRule) -> Self {
        Self { kind: AliasKind::May, rule }
    }

    pub fn is_no(self) -> bool {
        self.kind == AliasKind::No
    }
}

impl Facts<'_> {
    pub fn alias(self, a: Location, b: Location, iteration: Iteration) -> Alias {
        let by_address = self.alias_by_address(a, b, iteration);
        if by_address.kind != AliasKind::May {
            return by_address;
        }
        match self.apart_by_tags(a.tags, b.tags, iteration) {
            Ok(rule) => Alias::no(rule),
            Err(near_miss) => near_miss.map_or(by_address, Alias::may),
        }
    }

    /// The rule by which tags keep two accesses apart. The error tells of one that nearly did.
    pub(super) fn apart_by_tags(
        self,
        a: Tags,
        b: Tags,
        iteration: Iteration,
    ) -> Result<AliasRule, Option<AliasRule>> {
        match a.tbaa.zip(b.tbaa) {
            Some((a, b)) if self.apart_by_type(a, b) => Ok(AliasRule::Types(a, b)),
            _ => self.apart_by_scopes(a, b, iteration),
        }
    }

    fn alias_by_address(self, a: Location, b: Location, iteration: Iteration) -> Alias {
        if a.size == Size::Exact(0) || b.size == Size::Exact(0) {
            return Alias::no(AliasRule::EmptyAccess);
        }
        if a.pointer == b.pointer && self.is_stable(a.pointer, iteration) {
            return Alias { kind: AliasKind::Must, rule: AliasRule::SamePointer(a.pointer) };
        }
        let objects = [a, b].map(|location| self.underlying_object(location.pointer));
        let extents = [a, b].map(|location| self.least_extent(location));
        if objects[0] == objects[1] {
            return self.alias_by_distance(a, b, iteration);
        }
        let by_objects = self.alias_of_objects(objects, extents);
        if by_objects.is_no() {
            return by_objects;
        }
        let Some((choice, _)) = objects.iter().find_map(|&object| self.choices(object)) else {
            let too_far = self.too_far_in(a, b, objects[1]).or_else(|| self.too_far_in(b, a, objects[0]));
            return too_far.map_or(by_objects, Alias::no);
        };
        // Following phis and selects costs far more than asking the tags.
        if let Ok(rule) = self.apart_by_tags(a.tags, b.tags, iteration) {
            return Alias::no(rule);
        }
        if self.all_objects_differ(objects, extents) {
            return Alias::no(AliasRule::EveryChoice(choice));
        }
        self.alias_by_distance(a, b, iteration)
    }
}
