//! Everything outside a run: the functions that are only declared, other threads, and the devices
//! behind volatile accesses. The interpreter knows none of it. Whoever does implements [`Outside`].

mod interaction;

use std::any::Any;

pub use interaction::{Category, Handle, Interaction, Passed, USUAL_SIZE, hidden_access, wider_access};
use passlens_ir::{Access, MdId, ModRef, Ordering, Symbol};

use crate::ending::{Ending, Run, end, undefined, unsupported};
pub use crate::machine::Invocation;
use crate::memory::{Byte, ObjectId, Region};
use crate::{Machine, Val};

/// The address of an exception that the outside throws.
const EXCEPTION: Val = Val::Word(8);

/// A model of what lies outside a run. An error ends the run.
pub trait Outside: Any {
    /// Acts on the machine, as far as the interaction allows, and says how the run goes on.
    fn interact(&mut self, machine: &mut Machine, interaction: &Interaction) -> Run<Outcome>;

    fn observe(&mut self, machine: &mut Machine, observation: Observation) -> Run<()>;

    /// Whether other threads can reach the object.
    fn can_reach(&self, machine: &Machine, object: ObjectId) -> bool;

    /// What it has done so far, in words.
    fn story(&self) -> &[String];

    fn duplicate(&self) -> Box<dyn Outside>;
}

impl Clone for Box<dyn Outside> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

/// What a run does with memory.
pub enum Observation<'a> {
    /// An access is about to be made.
    Access(&'a Region, ModRef),
    /// A read has found these bytes, and gets them as the outside leaves them.
    Read(&'a Region, &'a mut [Byte]),
    InvariantLoad(&'a Region),
    /// The life of a stack object starts or ends.
    Lifetime(ObjectId),
    /// `noalias.scope.decl` starts the scopes of this list anew.
    ScopesDeclared(MdId),
}

/// How an interaction ends.
#[derive(Clone, PartialEq)]
pub enum Outcome {
    Value(Val),
    Argument(usize),
    /// A pointer to a new object of this size.
    Fresh(u64),
    Throw,
    Halt,
}

impl Default for Outcome {
    fn default() -> Self {
        Self::Value(Val::VOID)
    }
}

impl Machine {
    /// Lets the outside act. The result is `None` if it throws.
    fn occur(&mut self, interaction: &Interaction) -> Run<Option<Val>> {
        let outcome = self.with_outside(|machine, outside| outside.interact(machine, interaction))?;
        match outcome {
            Outcome::Value(value) => Ok(Some(value)),
            Outcome::Argument(index) => Ok(interaction.args[index].value().cloned()),
            Outcome::Fresh(size) => {
                self.new_block(size, interaction.result_align(), Byte::known(1)).map(Some)
            }
            Outcome::Throw => self.unwind(EXCEPTION).map(|()| None),
            Outcome::Halt => self.halt(Ending::Halted(format!("{} does not return", interaction.what))),
        }
    }

    pub(crate) fn call_outside(&mut self, call: Invocation) -> Run<Option<Val>> {
        if let Some(result) = self.call_allocator(call)? {
            return Ok(Some(result));
        }
        let interaction = self.call_interaction(call)?;
        if !(interaction.may_return || interaction.may_throw || interaction.may_halt) {
            return undefined!(
                "{} is noreturn, but its other attributes say that it returns",
                interaction.what
            );
        }
        self.occur(&interaction)
    }

    /// A guard has failed: the run goes on in another form, which can read all memory.
    pub(crate) fn deoptimize(&mut self, call: Invocation) -> Run<Val> {
        if !self.has_outside() {
            return unsupported!("the deoptimization that {} asks for", call.name);
        }
        self.occur(&Interaction::deoptimization(call.bundle_operands))?;
        end(Ending::Halted("it deoptimizes".into()))
    }

    /// Shows the outside an access that has just been made, if it is volatile or synchronizes.
    pub(crate) fn publish_access(&mut self, region: &Region, access: Access, mode: ModRef) -> Run<()> {
        if !self.has_outside() {
            return Ok(());
        } else if access.volatile {
            self.occur(&self.volatile_interaction(region, mode))?;
        }
        if access.ordering > Ordering::Monotonic && self.is_shared(region.object) {
            self.synchronize(access.ordering, access.scope, mode)?;
        }
        Ok(())
    }

    pub(crate) fn fence(&mut self, ordering: Ordering, scope: Option<Symbol>) -> Run<Val> {
        self.synchronize(ordering, scope, ModRef::all()).map(|()| Val::VOID)
    }

    fn synchronize(&mut self, ordering: Ordering, scope: Option<Symbol>, mode: ModRef) -> Run<()> {
        if scope.is_none_or(|scope| self.module().symbols[scope] != *b"singlethread") {
            self.occur(&self.synchronization(ordering, mode))?;
        }
        Ok(())
    }

    pub(crate) fn tell_outside(&mut self, observation: Observation) -> Run<()> {
        self.with_outside(|machine, outside| outside.observe(machine, observation))
    }
}
