//! The run as a whole: its budgets, its streams, its arithmetic and its stack.

use passlens_ir::{ApInt, Intrinsic, MemoryKind, Op};

use super::Call;
use crate::Val;
use crate::ending::{Run, undefined};
use crate::libc::{Runtime, Stream, replacement, size};
use crate::machine::Mark;
use crate::ops::Operation;

impl Call<'_> {
    pub fn state(&mut self) -> &mut Runtime {
        self.machine.runtime_mut()
    }

    /// Whether another run must be able to do the same, so that only what C specifies may show.
    pub fn is_compared(&self) -> bool {
        self.machine.has_outside()
    }

    pub fn steps(&self) -> u64 {
        self.machine.steps()
    }

    pub fn spend(&mut self, bytes: usize) {
        self.machine.spend(bytes);
    }

    pub fn afford(&self, bytes: u64) -> Run<()> {
        self.machine.memory().afford(bytes)
    }

    /// Counts memory that the library holds against the budget.
    pub fn keep(&mut self, bytes: usize) -> Run<()> {
        self.machine.memory_mut().charge(bytes as u64)
    }

    /// Returns the length.
    pub fn print(&mut self, stream: Stream, text: &[u8]) -> Run<Val> {
        if !text.is_empty() && !self.effects.without(MemoryKind::Argument).overall().writes() {
            return undefined!("@{} prints, which its memory attribute forbids", self.name);
        }
        self.keep(text.len())?;
        self.spend(text.len());
        self.state().printed[stream as usize].extend(text);
        Ok(size(text.len()))
    }

    /// Empty at the end of the input.
    pub fn ask_for_input(&mut self) -> Vec<u8> {
        self.state().input.terminal.clone().map(|terminal| terminal(self.machine)).unwrap_or_default()
    }

    pub fn either(&self, value: ApInt, open: ApInt) -> Val {
        self.machine.either(value, open)
    }

    pub fn compute(&mut self, op: Op, operation: Operation) -> Run<Val> {
        self.machine.evaluator().compute(op, operation)
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, operation: Operation) -> Run<Val> {
        self.machine.evaluator().compute_intrinsic(intrinsic, self.name, operation)
    }

    pub fn through_double(&mut self, function: &dyn Fn(&[f64]) -> f64) -> Run<Val> {
        self.machine.evaluator().through_double(self.operation, false, function)
    }

    /// The program's own version of the operator that is called.
    pub fn replacement(&mut self) -> Option<Val> {
        let own = self.module().address_of(replacement(self.module(), self.name)?);
        self.machine.constant(own).ok()
    }

    /// An address that stands for the frame of a call under way, or for the place that it returns to.
    pub fn frame_address(&mut self, of_return: bool) -> Run<Val> {
        self.machine.frame_address(self.word(0)?, of_return)
    }

    pub fn mark(&self) -> Run<Mark> {
        self.machine.mark().map_or_else(|| undefined!("a setjmp outside any function"), Ok)
    }

    /// In a whole program, the clauses of each `landingpad` that an exception would meet.
    pub fn landing_pads(&mut self) -> Option<Vec<Vec<Val>>> {
        self.machine.landing_pads()
    }

    pub fn type_id(&self, type_info: &Val) -> u64 {
        self.machine.type_id(type_info)
    }
}
