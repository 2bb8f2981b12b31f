//! One function on the two sides of a step: what every view is built from.

use std::cell::OnceCell;
use std::ops::Index;
use std::rc::Rc;
use std::sync::Arc;

use passlens_analysis::{Analyses, Facts};
use passlens_ir::{BlockId, Function, GlobalId, InstId, Module};
use passlens_passes::{Decision, Event, Explanation, FunctionReport};
use passlens_views::listing::Line;
use passlens_views::run::ForcedMove;
use passlens_views::{Item, Pair, Side, overview};

use super::lines::Lines;
use super::{Changes, Logged};
use crate::Printer;

pub struct Snapshot {
    /// It has every global as it is at this point, but need have no other function's body.
    pub module: Module,
    pub func: Arc<Function>,
    analyses: Analyses,
}

impl Snapshot {
    pub(crate) fn new(module: Module, function: GlobalId) -> Option<Rc<Self>> {
        let func = module.body(function)?.clone();
        Some(Snapshot { func, module, analyses: Analyses::default() }.into())
    }

    /// The same function in another module.
    pub(super) fn within(&self, mut module: Module) -> Rc<Self> {
        module.set_body(self.func.clone());
        Snapshot { module, func: self.func.clone(), analyses: Analyses::default() }.into()
    }

    pub fn facts(&self) -> Facts<'_> {
        Facts::new(&self.module, &self.func, &self.analyses)
    }

    /// Without `metadata`, debug and TBAA attachments are left out.
    pub fn printer(&self, metadata: bool) -> Printer<'_> {
        Printer::new(&self.module, &self.func, metadata)
    }

    /// The instruction that `item` names, if it is in the function on this side. A link can name anything.
    pub fn inst(&self, item: Item) -> Option<InstId> {
        let Item::Inst(id) = item else { return None };
        ((id as usize) < self.func.inst_capacity())
            .then(|| InstId::from_u32(id))
            .filter(|&inst| self.func.has_inst(inst))
    }

    /// The block that `item` names, if it is in the function on this side.
    pub fn block(&self, item: Item) -> Option<BlockId> {
        let Item::Block(id) = item else { return None };
        let block = ((id as usize) < self.func.block_capacity()).then(|| BlockId::from_u32(id));
        block.filter(|&block| self.func.has_block(block))
    }

    /// The block that `item` is, or is in.
    pub fn block_at(&self, item: Item) -> Option<BlockId> {
        self.block(item).or_else(|| Some(self.func.block_of(self.inst(item)?)))
    }
}

/// What became of each instruction and, if the source knows, why.
#[derive(Default)]
pub(crate) struct Record {
    pub changed: bool,
    pub lineage: Vec<Event>,
    pub decisions: Vec<Decision>,
    /// The moves that were made on request, each with the instruction that it was found to name.
    pub forced: Vec<(ForcedMove, InstId)>,
    /// Whether any decision is about more than the forms of loops.
    pub has_own_work: bool,
}

impl Record {
    pub fn add(&mut self, FunctionReport { changed, decisions, lineage, .. }: FunctionReport) {
        self.has_own_work |= decisions.iter().any(|it| !it.reason.is_scaffolding());
        let start = self.lineage.len();
        let shifted =
            |it: Decision| Decision { events: start + it.events.start..start + it.events.end, ..it };
        self.decisions.extend(decisions.into_iter().map(shifted));
        self.lineage.extend(lineage);
        self.changed |= changed;
    }

    /// For `lcssa` and `loop-simplify` themselves, nothing is.
    pub fn is_scaffolding(&self, decision: &Decision) -> bool {
        self.has_own_work && decision.reason.is_scaffolding()
    }

    pub fn events_of(&self, decision: &Decision) -> &[Event] {
        &self.lineage[decision.events.clone()]
    }
}

/// How a command would make the after side.
#[derive(Clone, Default)]
pub(crate) struct Recipe {
    /// The step of the document's pipeline to start after.
    pub start: usize,
    pub passes: Vec<String>,
    /// Whether the after side is only what somebody wants of those passes.
    pub is_wish: bool,
    /// Whether the passes are LLVM's, and start from the before side.
    pub is_for_llvm: bool,
}

/// An id means the same thing on both sides.
pub struct Step {
    pub name: String,
    /// The name, with `#2` for the second run of that pass. It is how links name the step.
    pub label: String,
    /// What each side is called, after the name of a graph: "before licm".
    pub titles: Pair<String>,
    pub(crate) sides: Pair<Rc<Snapshot>>,
    pub changes: Changes,
    pub(crate) record: Record,
    pub(crate) recipe: Recipe,
    pub(crate) logged: Option<Logged>,
    /// Why the two sides alone cannot tell whether the step is right.
    pub(crate) doubt: Option<String>,
    /// Whether the IR is to be read as Alive2 reads it.
    pub(crate) is_for_alive2: bool,
    lines: OnceCell<Lines>,
    pub(crate) summary: OnceCell<overview::Step>,
}

impl Index<Side> for Step {
    type Output = Snapshot;

    fn index(&self, side: Side) -> &Snapshot {
        &self.sides[side]
    }
}

impl Step {
    pub(crate) fn new(name: &str, sides: Pair<Rc<Snapshot>>, record: Record, recipe: Recipe) -> Self {
        Step {
            name: name.into(),
            label: name.into(),
            logged: None,
            doubt: None,
            is_for_alive2: false,
            titles: Pair::from_fn(|side| format!("{} {name}", side.name())),
            changes: Changes::new(sides.clone(), &record),
            sides,
            record,
            recipe,
            lines: OnceCell::new(),
            summary: OnceCell::new(),
        }
    }

    pub(crate) fn titled(self, titles: Pair<String>) -> Self {
        Step { titles, ..self }
    }

    pub fn function(&self) -> GlobalId {
        self[Side::Before].func.id()
    }

    /// An instruction as the printer's side has it, with what the step did to it.
    pub fn line(&self, printer: &Printer, inst: InstId) -> Line {
        Line { item: Item::Inst(inst.as_u32()), text: printer.inst(inst), change: self.changes.of_inst(inst) }
    }

    /// The text by which links name each item of the step.
    pub(crate) fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(self))
    }

    pub(crate) fn explain(&self, decision: &Decision) -> Explanation {
        decision.reason.explain(&self[Side::After].module, &self[Side::After].func)
    }

    pub(crate) fn printer_for_reasons(&self) -> Printer<'_> {
        self[Side::After].printer(false).naming_as(&self[Side::Before].func)
    }
}
