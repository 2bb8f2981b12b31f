//! The editor, through which a pass makes every change to a function.
//!
//! It copies the function on the first edit, keeps live MemorySSA right, and records each decision
//! with the lineage of the instructions that it touched.

mod blocks;
mod cloner;
mod insts;
mod memory_ssa;
pub(crate) mod records;
pub(crate) mod scopes;
mod split;

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

pub use cloner::{Adapter, Cloner};
use passlens_analysis::{Analyses, Facts};
use passlens_ir::verify::verify_function;
use passlens_ir::{BlockId, Function, GlobalId, InstId, Module, Symbol, Value};

use crate::runner::VERIFY_EACH;
use crate::{Checklist, FunctionReport, Kind, Options, Pass, Reason, Runner};

/// What a decision is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Inst(InstId),
    Block(BlockId),
    Function(GlobalId),
}

impl From<InstId> for Subject {
    fn from(inst: InstId) -> Self {
        Subject::Inst(inst)
    }
}

impl From<BlockId> for Subject {
    fn from(block: BlockId) -> Self {
        Subject::Block(block)
    }
}

#[derive(Clone)]
pub struct Decision {
    pub subject: Subject,
    pub reason: Rc<dyn Reason>,
    /// Which edit of the whole run this is, from 1, as `-opt-bisect-limit` counts. A refusal has none.
    pub edit_number: Option<u64>,
    /// Its part of [`FunctionReport::lineage`].
    pub events: Range<usize>,
}

/// One step in the history of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Added(InstId),
    Cloned {
        from: InstId,
        to: InstId,
    },
    /// A copy of the instruction `from` of another function.
    Inlined {
        callee: GlobalId,
        from: InstId,
        to: InstId,
    },
    Moved(InstId),
    /// Its operands, targets, flags or metadata changed.
    Changed(InstId),
    Merged {
        inst: InstId,
        into: InstId,
    },
    Replaced {
        inst: InstId,
        by: Value,
    },
    Erased(InstId),
}

/// An edit that has just been made, in the terms that MemorySSA needs to follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Inserted(InstId),
    Moved {
        inst: InstId,
        from: BlockId,
    },
    Erased {
        inst: InstId,
        from: BlockId,
    },
    /// Flags, attributes, metadata or an operand of this instruction.
    Changed(InstId),
    /// Uses of one value now use an equal one, or only debug records changed.
    Renamed,
    /// Some edges into `block` now go through `new`, which holds only phis, a pad and a branch.
    SplitPredecessors {
        block: BlockId,
        new: BlockId,
    },
}

pub struct Editor<'a> {
    pub module: &'a Module,
    func: Arc<Function>,
    analyses: Analyses,
    runner: &'a mut Runner,
    report: FunctionReport,
    committing: bool,
    /// Where [`Self::edges_between`] begins to look.
    last_edge_found: Cell<usize>,
}

impl<'a> Editor<'a> {
    pub(crate) fn new(module: &'a Module, func: Arc<Function>, runner: &'a mut Runner) -> Self {
        let report = FunctionReport::new(func.id());
        Self {
            module,
            func,
            analyses: Analyses::default(),
            runner,
            report,
            committing: false,
            last_edge_found: Cell::new(0),
        }
    }

    /// Like a pass that starts afresh, the next one gets a MemorySSA of its own.
    pub(crate) fn run_pass(&mut self, pass: &Pass) {
        let Kind::Function(run) = &pass.kind else { unreachable!("only a function pass edits one function") };
        self.runner.pass = Some(pass.clone());
        let epoch = self.func.epoch();
        run(self);
        memory_ssa::count_builds(self);
        self.analyses.begin_pass();
        if VERIFY_EACH
            && self.func.epoch() != epoch
            && let Err(error) = verify_function(self.module, &self.func)
        {
            self.fail(error.to_string());
        }
    }

    pub(crate) fn finish(mut self) -> (Arc<Function>, FunctionReport) {
        memory_ssa::count_builds(&mut self);
        (self.func, self.report)
    }

    pub(crate) fn snapshot(&self) -> Arc<Function> {
        self.func.clone()
    }

    /// What has happened since the last call.
    pub(crate) fn take_report(&mut self) -> FunctionReport {
        std::mem::replace(&mut self.report, FunctionReport::new(self.func.id()))
    }

    pub fn func(&self) -> &Function {
        &self.func
    }

    pub fn facts(&self) -> Facts<'_> {
        Facts::new(self.module, &self.func, &self.analyses)
    }

    pub fn options(&self) -> &Options {
        &self.runner.options
    }

    /// An empty record for a legality function whose conditions are `C`.
    pub fn checklist<C: strum::VariantNames>(&self) -> Checklist {
        Checklist::of::<C>(self.options().record)
    }

    /// See [`Pass::switch`].
    pub fn switch(&self, name: &str) -> Option<bool> {
        self.runner.pass.as_ref()?.switch(name)
    }

    /// See [`Pass::number`].
    pub fn number(&self, name: &str) -> Option<u32> {
        self.runner.pass.as_ref()?.number(name)
    }

    /// Makes one change for `reason`. Past `-opt-bisect-limit` it makes none, and gives `None`.
    ///
    /// The function must be valid, and mean the same, once `edit` returns.
    pub fn commit<R: Reason, T>(
        &mut self,
        subject: impl Into<Subject>,
        reason: R,
        edit: impl FnOnce(&mut Self, &R) -> T,
    ) -> Option<T> {
        debug_assert!(!self.committing, "commits do not nest");
        let edit_number = self.runner.admit(&reason)?;
        let first_event = self.report.lineage.len();
        self.committing = true;
        let result = edit(self, &reason);
        self.committing = false;
        self.report.changed = true;
        self.record(subject.into(), reason, Some(edit_number), first_event);
        Some(result)
    }

    /// Notes why `subject` was left alone, or a fact that the pass found about it.
    pub fn refuse(&mut self, subject: impl Into<Subject>, reason: impl Reason) {
        self.record(subject.into(), reason, None, self.report.lineage.len());
    }

    fn record(
        &mut self,
        subject: Subject,
        reason: impl Reason,
        edit_number: Option<u64>,
        first_event: usize,
    ) {
        if self.options().record {
            let events = first_event..self.report.lineage.len();
            self.report.decisions.push(Decision { subject, reason: Rc::new(reason), edit_number, events });
        }
    }

    /// Runs `round` until it reports no change, and keeps the refusals of the last round only.
    pub fn repeat_until_stable(&mut self, mut round: impl FnMut(&mut Self) -> bool) {
        loop {
            let first = self.report.decisions.len();
            if !round(self) {
                return;
            }
            let stale = self.report.decisions.split_off(first);
            self.report.decisions.extend(stale.into_iter().filter(|decision| decision.edit_number.is_some()));
        }
    }

    /// Whether the user asked for the refused move of `inst` to be made anyway.
    pub fn is_forced(&self, inst: InstId) -> bool {
        self.options().forced.contains(&(self.func.id(), inst))
    }

    /// Adds to a counter that `-stats` prints. Committed reasons are counted by themselves.
    pub fn count(&mut self, counter: &str, amount: u64) {
        self.runner.count(counter, amount);
    }

    /// Reports a fault of passlens itself, which ends the run after this pass.
    pub fn fail(&mut self, message: String) {
        self.runner.fail(self.func.id(), message);
    }

    /// `base` with `suffix` added. What is derived from an unnamed value stays unnamed.
    pub fn derived_name(&self, base: Option<Symbol>, suffix: &str) -> Option<Symbol> {
        let symbols = &self.module.symbols;
        Some(symbols.intern([&symbols[base?], suffix.as_bytes()].concat()))
    }

    /// An edit that MemorySSA does not follow. If there was one, it goes stale by its epoch.
    fn func_mut(&mut self) -> &mut Function {
        debug_assert!(self.committing, "edits are made inside `commit`");
        Arc::make_mut(&mut self.func)
    }

    /// An edit that MemorySSA follows.
    fn edit(&mut self, change: impl FnOnce(&mut Self) -> Edit) {
        let epoch_before = self.func.epoch();
        let edit = change(self);
        memory_ssa::after_edit(self, epoch_before, edit);
    }

    fn log(&mut self, event: Event) {
        if self.options().record {
            self.report.lineage.push(event);
        }
    }
}
