//! The user's work: what is optimized, and how.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::bookmark::Reference;
use crate::clang::CSource;
use crate::is_default;
use crate::run::ForcedMove;

/// The longest text that the page reads. The command line is the tool for more.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// Whose passes run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Optimizer {
    #[default]
    Passlens,
    /// The page runs it, and gives the explorer its log in place of the IR.
    Llvm,
}

/// Two modules as the log of one pass. `unit` is the function that it ran on, or `[module]`.
pub fn pair_text(pass: &str, unit: &str, before: &str, after: &str) -> String {
    let dump = |when: &str, module: &str| {
        // In a log, this line is what marks a whole module.
        let module = module.trim_start_matches('\u{feff}').trim();
        let mark = if module.starts_with("; ModuleID") { "" } else { "; ModuleID = 'pair'\n" };
        let module = module.replace("\n; ModuleID", "\n; Module");
        format!("; *** IR Dump {when} {pass} on {unit} ***\n{mark}{module}\n")
    };
    dump("Before", before) + &dump("After", after)
}

/// Everything that the optimizer's result depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// A module, or a log of LLVM's dumps.
    pub ir: Rc<str>,
    /// A pipeline, as `opt -passes=` spells it.
    pub passes: String,
    /// Whether functions marked `optnone` are optimized too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignore_optnone: bool,
    /// Whether functions marked `noinline` may be inlined too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignore_noinline: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub forced: Vec<ForcedMove>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub engine: Optimizer,
    /// Options of LLVM's libraries, such as `-unroll-count=4`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flags: String,
    /// A pass or an analysis in Python.
    #[serde(default, skip_serializing_if = "is_default")]
    pub script: Option<Rc<str>>,
}

/// The user's own version of a function after a step. It is kept even while no step has that name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub function: String,
    pub step: Reference,
    pub text: Rc<str>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub input: Rc<Input>,
    /// The C that the IR comes from, if it does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub c: Option<CSource>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub edits: Vec<Edit>,
    /// The open part of an assignment, which only the worker that has Python reads.
    #[serde(default, skip_serializing_if = "is_default")]
    pub assignment: Option<Rc<str>>,
}

impl Document {
    pub fn new(ir: &str, passes: &str) -> Self {
        let input = Input { ir: ir.into(), passes: passes.to_owned(), ..Input::default() };
        Document { input: Rc::new(input), ..Document::default() }
    }

    /// Replaces the IR. Forced moves go with the old text, since they name its instructions.
    pub fn set_ir(&mut self, ir: Rc<str>) {
        let input = Rc::make_mut(&mut self.input);
        input.ir = ir;
        input.forced.clear();
    }

    /// Replaces the pipeline. Forced moves go with the old one, since they name what its passes made.
    pub fn set_passes(&mut self, passes: String) {
        let input = Rc::make_mut(&mut self.input);
        input.passes = passes;
        input.forced.clear();
    }

    /// Forced moves go with the old script too, since they may name what it made.
    pub fn set_script(&mut self, script: Option<Rc<str>>) {
        let input = Rc::make_mut(&mut self.input);
        input.script = script;
        input.forced.clear();
    }

    pub fn set_engine(&mut self, engine: Optimizer) {
        let input = Rc::make_mut(&mut self.input);
        input.engine = engine;
        input.forced.clear();
    }

    /// The user's version of `function` after the step with this number and label.
    pub fn edit_at(&self, function: &str, step: usize, label: &str) -> Option<&Edit> {
        self.edits.iter().find(|edit| edit.function == function && edit.step.names_step(step, label))
    }
}
