//! A pass: a row of the table, one that was added at run time, or an entry of a pipeline.

use std::rc::Rc;

use passlens_analysis::Facts;

use crate::{Editor, ModuleEditor};

#[derive(Clone)]
pub struct Pass {
    pub name: Rc<str>,
    /// One line, for `passlens passes` and the page.
    pub summary: Rc<str>,
    pub kind: Kind,
    /// The variant names of each enum of reasons that the pass records.
    pub reasons: &'static [&'static [&'static str]],
    /// Whether what it does to a function depends on more than what that can come to call.
    pub reads_callers: bool,
    pub(crate) is_in_table: bool,
    /// What may stand between `<` and `>` after its name. `NAME=N` takes a number.
    pub(super) accepted: &'static [&'static str],
    /// The name, with the options that a pipeline gave it.
    pub(super) spelling: Rc<str>,
}

#[derive(Clone)]
pub enum Kind {
    /// Runs on each function that is not `optnone`.
    Function(Rc<dyn Fn(&mut Editor)>),
    Module(Rc<dyn Fn(&mut ModuleEditor)>),
    /// Describes each function, and changes nothing.
    Print(Rc<Printer>),
}

type Printer = dyn Fn(Facts, &mut String);

impl Pass {
    fn new(name: &str, kind: Kind) -> Self {
        let name = Rc::<str>::from(name);
        Self {
            spelling: name.clone(),
            name,
            summary: Rc::default(),
            kind,
            reasons: &[],
            reads_callers: false,
            is_in_table: false,
            accepted: &[],
        }
    }

    pub fn function(name: &str, run: impl Fn(&mut Editor) + 'static) -> Self {
        Self::new(name, Kind::Function(Rc::new(run)))
    }

    pub fn module(name: &str, run: impl Fn(&mut ModuleEditor) + 'static) -> Self {
        Self::new(name, Kind::Module(Rc::new(run)))
    }

    pub fn printer(name: &str, print: impl Fn(Facts, &mut String) + 'static) -> Self {
        Self::new(name, Kind::Print(Rc::new(print)))
    }

    pub(crate) fn in_table(self) -> Self {
        Self { is_in_table: true, ..self }
    }

    pub fn about(self, summary: &str) -> Self {
        Self { summary: summary.into(), ..self }
    }

    pub fn accepting(self, options: &'static [&'static str]) -> Self {
        Self { accepted: options, ..self }
    }

    pub fn reading_callers(self) -> Self {
        Self { reads_callers: true, ..self }
    }

    pub fn giving(self, reasons: &'static [&'static [&'static str]]) -> Self {
        Self { reasons, ..self }
    }

    /// The text that a pipeline reads as this very entry, such as `licm<no-allowspeculation>`.
    pub fn spelling(&self) -> &str {
        &self.spelling
    }

    /// Whether the last of the options `NAME` and `no-NAME` is the first. `None` if it has neither.
    pub fn switch(&self, name: &str) -> Option<bool> {
        let mut options = self.spelling[self.name.len()..].rsplit(['<', ';', '>']);
        options.find(|option| option.strip_prefix("no-").unwrap_or(option) == name).map(|last| last == name)
    }

    /// The number in the last option `NAME=N`.
    pub fn number(&self, name: &str) -> Option<u32> {
        let mut options = self.spelling[self.name.len()..].rsplit(['<', ';', '>']);
        options.find_map(|option| option.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
    }
}
