//! All that an operation can ask of the machine, and do to it.

use passlens_ir::{ApInt, FloatKind, Module, TypeId};

use crate::ending::Run;
use crate::memory::{Memory, Provenance};
use crate::value::Val;
use crate::{Machine, Reading};

/// Computes results from operands. It cannot read or write the contents of memory, nor see a frame.
pub(crate) struct Evaluator<'a> {
    machine: &'a mut Machine,
}

impl Machine {
    pub(crate) fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator { machine: self }
    }
}

impl Evaluator<'_> {
    pub(super) fn module(&self) -> &Module {
        self.machine.module()
    }

    /// The objects, for their bounds.
    pub(super) fn memory(&self) -> &Memory {
        self.machine.memory()
    }

    pub(super) fn is_null_valid(&self, space: u32) -> bool {
        self.machine.is_null_valid(space)
    }

    pub(super) fn width(&self, ty: TypeId) -> Run<u32> {
        self.machine.width(ty)
    }

    pub(super) fn float_kind(&self, ty: TypeId) -> Run<FloatKind> {
        self.machine.float_kind(ty)
    }

    pub(super) fn member_count(&self, ty: TypeId) -> Run<Option<usize>> {
        self.machine.member_count(ty)
    }

    pub(super) fn poison(&self, ty: TypeId) -> Run<Val> {
        self.machine.build(ty, &mut |_| Ok(Val::Poison))
    }

    pub(super) fn reinterpret(&mut self, value: &Val, from: TypeId, to: TypeId) -> Run<Val> {
        self.machine.reinterpret(value, from, to)
    }

    pub(super) fn reading(&self) -> Reading {
        self.machine.reading()
    }

    pub(super) fn doubt(&mut self, reason: &'static str) {
        self.machine.doubt(reason);
    }

    pub(super) fn either(&self, value: ApInt, open: ApInt) -> Val {
        self.machine.either(value, open)
    }

    /// Whether to make a free choice in the less usual way.
    pub(super) fn toss(&mut self) -> bool {
        self.machine.toss()
    }

    pub(super) fn observe_address(&mut self, provenance: Provenance) {
        self.machine.observe_address(provenance);
    }

    pub(super) fn depend_on_address(&mut self, provenance: Provenance) {
        self.machine.depend_on_address(provenance);
    }
}
