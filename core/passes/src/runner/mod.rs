//! Runs passes over a module, and gathers what they did.

mod side_by_side;

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use passlens_analysis::{Analyses, Facts};
use passlens_ir::{AttrList, Flag, GlobalId, InstId, Module, Threads};
pub use side_by_side::Edited;

use crate::{Decision, Editor, Event, Kind, Pass, Reason, Subject, script};

/// In a debug build, and so in every test, the verifier sees whatever a pass has changed.
pub(crate) const VERIFY_EACH: bool = cfg!(debug_assertions);

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Keeps decisions and lineage. The resulting IR is the same either way.
    pub record: bool,
    /// Makes no more than this many edits in the whole run.
    pub bisect_limit: Option<u64>,
    pub ignore_optnone: bool,
    /// Lets `inline` copy a function that is marked `noinline` and not `optnone`.
    pub ignore_noinline: bool,
    /// Compares the maintained MemorySSA with a rebuilt one after every edit.
    pub verify_memory_ssa: bool,
    pub count_stats: bool,
    /// Instructions whose refused move is to be made anyway.
    pub forced: Vec<(GlobalId, InstId)>,
    /// For [`Runner::run_all`], when nothing is recorded, and for [`Runner::run_side_by_side`].
    pub threads: Threads,
}

/// The state of one run of a pipeline.
#[derive(Default)]
pub struct Runner {
    /// May be changed between passes.
    pub options: Options,
    /// By pass and counter.
    pub stats: BTreeMap<(Rc<str>, String), u64>,
    edits: u64,
    pub(crate) pass: Option<Pass>,
    failure: Option<(Rc<str>, Option<GlobalId>, String)>,
}

/// What one pass did to the module.
#[derive(Default)]
pub struct PassReport {
    /// The functions that were changed or have decisions, in the order of the work. A module pass
    /// may come back to a function, which then has several entries.
    pub functions: Vec<FunctionReport>,
    /// The `optnone` functions that were left alone.
    pub skipped: Vec<GlobalId>,
    /// The output of a printing pass.
    pub printed: String,
}

pub struct FunctionReport {
    pub function: GlobalId,
    pub changed: bool,
    pub decisions: Vec<Decision>,
    pub lineage: Vec<Event>,
}

impl FunctionReport {
    pub(crate) fn new(function: GlobalId) -> Self {
        Self { function, changed: false, decisions: Vec::new(), lineage: Vec::new() }
    }
}

/// A fault of passlens itself, found by one of its own checks, or else one of a script.
#[derive(Debug)]
pub struct PassError {
    pub pass: String,
    pub message: String,
}

impl fmt::Display for PassError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} failed: {}", self.pass, self.message)
    }
}

impl Runner {
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// Clone the module first to keep a snapshot: only the functions that change are copied.
    pub fn run(&mut self, pass: &Pass, module: &mut Module) -> Result<PassReport, PassError> {
        self.pass = Some(pass.clone());
        let mut editor = ModuleEditor { module, runner: self, report: PassReport::default() };
        match &pass.kind {
            Kind::Module(run) => {
                run(&mut editor);
                if VERIFY_EACH && editor.report.functions.iter().any(|function| function.changed) {
                    editor.verify();
                }
            }
            Kind::Function(_) => editor.edit_each_function(|editor| editor.run_pass(pass)),
            Kind::Print(print) => {
                for func in editor.module.functions() {
                    print(Facts::new(editor.module, func, &Analyses::default()), &mut editor.report.printed);
                }
            }
        }
        editor.finish()
    }

    /// Runs a function pass on `function` alone. Any other pass runs on the module.
    pub fn run_on(
        &mut self,
        pass: &Pass,
        module: &mut Module,
        function: GlobalId,
    ) -> Result<PassReport, PassError> {
        let Kind::Function(_) = pass.kind else { return self.run(pass, module) };
        self.pass = Some(pass.clone());
        let mut editor = ModuleEditor { module, runner: self, report: PassReport::default() };
        editor.edit_function(function, |editor| editor.run_pass(pass));
        editor.finish()
    }

    /// Gives the same module as running each pass in turn, but sooner: function passes that follow one
    /// another finish one function before the next, which keeps it in the cache and its dominators known.
    pub fn run_all(&mut self, passes: &[Pass], module: &mut Module) -> Result<PassReport, PassError> {
        // The limit counts edits in the order of the passes.
        let may_interleave = self.options.bisect_limit.is_none();
        // A script that fails may leave IR that no other pass should see.
        let is_local = |pass: &Pass| {
            may_interleave && matches!(pass.kind, Kind::Function(_)) && *pass.name != *script::NAME
        };
        let mut whole = PassReport::default();
        for group in passes.chunk_by(|one, next| is_local(one) && is_local(next)) {
            let report = match group {
                _ if !self.options.record && self.can_run_side_by_side(group) => {
                    self.run_side_by_side(group, module, &|_| {})?
                }
                [pass] => self.run(pass, module)?,
                _ => self.run_interleaved(group, module)?,
            };
            whole.functions.extend(report.functions);
            whole.skipped.extend(report.skipped);
            whole.printed += &report.printed;
        }
        Ok(whole)
    }

    fn run_interleaved(&mut self, passes: &[Pass], module: &mut Module) -> Result<PassReport, PassError> {
        let mut editor = ModuleEditor { module, runner: self, report: PassReport::default() };
        editor.edit_each_function(|editor| passes.iter().for_each(|pass| editor.run_pass(pass)));
        editor.finish()
    }

    /// The number of the next edit, unless the limit is reached.
    pub(crate) fn admit(&mut self, reason: &impl Reason) -> Option<u64> {
        if self.options.bisect_limit.is_some_and(|limit| self.edits >= limit) {
            return None;
        }
        self.edits += 1;
        self.count(reason.as_ref(), 1);
        Some(self.edits)
    }

    pub(crate) fn count(&mut self, counter: &str, amount: u64) {
        if self.options.count_stats && amount > 0 {
            *self.stats.entry((self.pass_name(), counter.into())).or_default() += amount;
        }
    }

    pub(crate) fn fail(&mut self, function: GlobalId, message: String) {
        let pass = self.pass_name();
        self.failure.get_or_insert((pass, Some(function), message));
    }

    fn take_failure(&mut self, module: &Module) -> Result<(), PassError> {
        let Some((pass, function, message)) = self.failure.take() else { return Ok(()) };
        let place = function.map(|function| format!("in @{}: ", module.name_of(function)));
        Err(PassError { pass: pass.to_string(), message: place.unwrap_or_default() + &message })
    }

    fn skips(&self, module: &Module, function: GlobalId) -> bool {
        !self.options.ignore_optnone && module.attrs_of(function).function.has(Flag::OptNone)
    }

    fn pass_name(&self) -> Rc<str> {
        self.pass.as_ref().map(|pass| pass.name.clone()).unwrap_or_default()
    }
}

/// What a module pass works through.
pub struct ModuleEditor<'a> {
    module: &'a mut Module,
    runner: &'a mut Runner,
    report: PassReport,
}

impl ModuleEditor<'_> {
    pub fn module(&self) -> &Module {
        self.module
    }

    pub fn options(&self) -> &Options {
        &self.runner.options
    }

    /// See [`Pass::switch`].
    pub fn switch(&self, name: &str) -> Option<bool> {
        self.runner.pass.as_ref()?.switch(name)
    }

    pub fn is_skipped(&self, function: GlobalId) -> bool {
        self.runner.skips(self.module, function)
    }

    /// Edits a body, which `Module::body` does not find meanwhile. `None` if it has none or is skipped.
    pub fn edit_function<T>(&mut self, function: GlobalId, edit: impl FnOnce(&mut Editor) -> T) -> Option<T> {
        if self.is_skipped(function) {
            self.report.skipped.push(function);
            return None;
        }
        let body = self.module.take_body(function)?;
        let mut editor = Editor::new(self.module, body, self.runner);
        let result = edit(&mut editor);
        let (body, report) = editor.finish();
        self.module.set_body(body);
        if report.changed || !report.decisions.is_empty() {
            self.report.functions.push(report);
        }
        Some(result)
    }

    /// Lets many commits edit one copy of a function's attributes. A list for each would take quadratic memory.
    pub fn edit_attrs(&mut self, function: GlobalId, edit: impl FnOnce(&mut Self, &mut AttrList)) {
        let mut attrs = self.module.attrs_of(function).clone();
        edit(self, &mut attrs);
        if attrs != *self.module.attrs_of(function) {
            self.module.global_mut(function).attrs = self.module.intern_attrs(attrs);
        }
    }

    fn edit_each_function(&mut self, edit: impl Fn(&mut Editor)) {
        for function in self.module.functions().map(|func| func.id()).collect::<Vec<_>>() {
            if self.runner.failure.is_none() {
                self.edit_function(function, &edit);
            }
        }
    }

    fn finish(self) -> Result<PassReport, PassError> {
        self.runner.take_failure(self.module).map(|()| self.report)
    }

    /// As [`Editor::commit`], for a change to `function` outside its body: its attributes, or its removal.
    ///
    /// If `function` has no body afterwards, the reason is explained with an empty one.
    pub fn commit<R: Reason, T>(
        &mut self,
        function: GlobalId,
        reason: R,
        edit: impl FnOnce(&mut Module, &R) -> T,
    ) -> Option<T> {
        let edit_number = self.runner.admit(&reason)?;
        let result = edit(self.module, &reason);
        self.record(function, reason, Some(edit_number));
        Some(result)
    }

    pub fn refuse(&mut self, function: GlobalId, reason: impl Reason) {
        self.record(function, reason, None);
    }

    fn record(&mut self, function: GlobalId, reason: impl Reason, edit_number: Option<u64>) {
        let mut report = FunctionReport { changed: edit_number.is_some(), ..FunctionReport::new(function) };
        if self.runner.options.record {
            let subject = Subject::Function(function);
            report.decisions.push(Decision { subject, reason: Rc::new(reason), edit_number, events: 0..0 });
        }
        self.report.functions.push(report);
    }

    pub(crate) fn verify(&mut self) {
        if let Err(error) = passlens_ir::verify::verify_module(self.module) {
            self.runner.failure = Some((self.runner.pass_name(), None, error.to_string()));
        }
    }
}
