//! The verifier: what every pass may assume of a module, and must leave true.

mod attachments;
mod control;
mod globals;
mod operations;
mod typing;

use std::fmt;

use cranelift_entity::EntitySet;
pub(crate) use globals::verify_globals;
pub(crate) use typing::{allowed_flags, computed_type};

use crate::print::{FunctionPrinter, global_name};
use crate::{Function, GlobalId, InstId, Module, Op};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub message: String,
    /// The function or other global that is at fault.
    pub global: GlobalId,
    pub inst: Option<InstId>,
    /// The global's name and the instruction's text.
    place: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.place, self.message)
    }
}

impl std::error::Error for VerifyError {}

pub fn verify_module(module: &Module) -> Result<(), VerifyError> {
    verify_globals(module)?;
    module.functions().try_for_each(|func| verify_function(module, func))
}

pub fn verify_function(module: &Module, func: &Function) -> Result<(), VerifyError> {
    verify_with_repeats(module, func, &EntitySet::new())
}

/// Each of `repeats` has the operation, the types and the constants of an instruction that is verified before it.
pub(crate) fn verify_with_repeats(
    module: &Module,
    func: &Function,
    repeats: &EntitySet<InstId>,
) -> Result<(), VerifyError> {
    let verifier = Verifier { module, func };
    verifier.body(repeats).map_err(|Flaw { inst, message }| {
        let mut place = format!("in {}", global_name(module, func.id()));
        // An instruction with too few operands cannot be printed.
        if let Some(inst) = inst.filter(|&inst| verifier.has_its_operands(inst)) {
            place += &format!(", at `{}`", FunctionPrinter::new(module, func).brief(true).inst(inst));
        }
        VerifyError { message, global: func.id(), inst, place }
    })
}

struct Verifier<'m> {
    module: &'m Module,
    func: &'m Function,
}

struct Flaw {
    inst: Option<InstId>,
    message: String,
}

/// Nothing, or what is wrong.
type Checked = Result<(), String>;

fn require(condition: bool, message: &str) -> Checked {
    if condition { Ok(()) } else { Err(message.to_owned()) }
}

impl Verifier<'_> {
    /// Each round relies on those before it.
    fn body(&self, repeats: &EntitySet<InstId>) -> Result<(), Flaw> {
        self.blocks_are_whole()?;
        let mut operands = Vec::new();
        self.each_inst(|inst| {
            // The rules for these ask nothing of the function around them.
            let op = self.func[inst].op;
            let stands_alone =
                op.is_computation() || matches!(op, Op::Load(_) | Op::Store(_) | Op::Alloca { .. });
            if !(stands_alone && repeats.contains(inst)) {
                self.position(inst)?;
                self.operation(inst, &mut operands)?;
            }
            self.attachments(&self.func[inst])
        })?;
        self.control_flow()
    }

    fn each_inst(&self, mut check: impl FnMut(InstId) -> Checked) -> Result<(), Flaw> {
        for block in self.func.blocks() {
            for inst in self.func.insts(block) {
                check(inst).map_err(|message| Flaw { inst: Some(inst), message })?;
            }
        }
        Ok(())
    }

    fn printer(&self) -> FunctionPrinter<'_> {
        FunctionPrinter::new(self.module, self.func)
    }
}
