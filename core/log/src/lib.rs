//! Replays what LLVM prints under `-print-changed`, `-print-after-all` and `-print-before-all`.
//!
//! A log is cut into `sections`, each a `banner` with a `dump`. What is `known` of the module takes in
//! one dump after another, and the `replay` makes a run of a pass from each difference. A log may leave
//! out much, so each run says whether it is all there.

mod banner;
mod dump;
mod known;
mod loops;
mod names;
mod notices;
mod replay;
mod sections;
mod text;

use passlens_ir::{GlobalId, Module};
pub use replay::Replay;

/// One pass on one module, part of the call graph, function or loop.
#[derive(Clone)]
pub struct PassRun {
    /// As logged, such as `LICMPass`. Changes that the log gives to no pass are by [`UNLOGGED`].
    pub pass: String,
    /// As `-passes=` spells it, such as `licm`, if that is known.
    pub name: String,
    /// As logged: `f`, `[module]`, `loop %x in function f` or `(f, g)`.
    pub unit: String,
    /// The defined functions that it ran on; none for a module pass.
    pub functions: Vec<GlobalId>,
    /// The two share their tables, and the bodies that have not changed.
    pub before: Module,
    pub after: Module,
    /// The functions whose body or header differs, with those that are added or removed.
    pub changed: Vec<GlobalId>,
    pub remarks: Vec<Remark>,
    /// Why no verdict may be given on this run, with the flag to add.
    pub lacking: Option<String>,
    /// What can still be done, if something is lacking.
    pub recourse: Recourse,
}

/// The name of the pass in a run that stands for passes whose dumps are not in the log.
pub const UNLOGGED: &str = "(unlogged passes)";

#[derive(Clone)]
pub enum Recourse {
    None,
    /// Its result is not in the log. A later [`Recourse::Compare`] takes it in, unless
    /// [`Replay::unseen`] says otherwise at the end.
    Later,
    /// Two modules that span this run and those that were left for later, and may lack metadata.
    /// If the second refines the first, those runs are cleared. If not, nobody can be accused.
    Compare(Box<[Module; 2]>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Complete,
    CutOff,
    Unreadable(String),
    Crash { pass: Option<String>, message: String },
}

impl PassRun {
    /// Whether the pass sees several functions, and so may fit an internal one to its callers.
    pub fn is_interprocedural(&self) -> bool {
        self.functions.is_empty() || self.unit.starts_with('(')
    }
}

/// Whether the text has banners of passes, and gives at least one step. A dump alone is no log.
pub fn is_log(text: &[u8]) -> bool {
    if !has_banner(text) {
        return false;
    }
    let (mut replay, mut has_step) = (Replay::new(text, None), false);
    for (index, run) in replay.by_ref().enumerate() {
        if !run.changed.is_empty() {
            return true;
        }
        has_step |= index > 0 || run.lacking.is_none();
    }
    match replay.ending() {
        Ending::Unreadable(why) => has_step && why != sections::IS_DIFF,
        _ => has_step,
    }
}

/// Whether a line announces a dump, as some line of every log does.
pub fn has_banner(text: &[u8]) -> bool {
    text::lines(text)
        .any(|line| banner::Banner::of(text::without_mark(&passlens_ir::repair::plain_line(line))).is_some())
}

/// The globals of any kind that differ between two modules of one run, or that only one has.
pub fn differences(before: &Module, after: &Module) -> Vec<GlobalId> {
    let has = |module: &Module, id: GlobalId, name| module.global_by_name(name) == Some(id);
    let body = |module: &Module, id| module.body(id).map(std::sync::Arc::as_ptr);
    let changed = after.globals().filter(|&(id, global)| {
        !has(before, id, global.name) || body(before, id) != body(after, id) || before[id] != *global
    });
    let removed = before.globals().filter(|&(id, global)| !has(after, id, global.name));
    changed.chain(removed).map(|(id, _)| id).collect()
}
