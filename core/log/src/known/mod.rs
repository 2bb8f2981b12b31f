//! The module as far as the dumps have shown it, and how sure each part is.

mod functions;
mod modules;

use std::collections::BTreeMap;
use std::sync::Arc;

use passlens_ir::parse::Reading;
use passlens_ir::parse::lexer::Kind;
use passlens_ir::print::module_to_string;
use passlens_ir::{Function, GlobalId, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dump::{Dump, Entry, outline};
use crate::text::{name_in, tokens};

/// What the dump of a function alone does not say of it, from the least to the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Loss {
    #[default]
    Nothing,
    /// Metadata on aliasing and loops. Without it, the function is only defined more often.
    Hints,
    /// The attributes of calls, or what is so of the globals that it uses.
    Context,
    /// Metadata on values, such as `!range`, which passes often get wrong.
    Promises,
}

/// The text from which a global was read.
#[derive(Default)]
struct Record {
    /// Of the very text of its last dump, numbers and all.
    text: u64,
    outline: u64,
    /// Only if it was read from a whole module.
    fingerprint: Option<u64>,
    mentions: Vec<String>,
    loss: Loss,
}

impl Record {
    fn of(entry: &Entry) -> Self {
        let globals = tokens(entry.text).filter(|&(kind, _)| kind == Kind::Global);
        let mut mentions: Vec<_> = globals.map(|(_, token)| name_in(token)).collect();
        mentions.sort_unstable();
        mentions.dedup();
        Self { outline: outline(entry.text), mentions, ..Self::default() }
    }
}

#[derive(Default)]
pub(crate) struct Known {
    /// Each function is as its last full dump had it.
    reading: Reading,
    records: FxHashMap<String, Record>,
    /// The definition of each named type.
    types: FxHashMap<Vec<u8>, Vec<u8>>,
    preamble: u64,
    /// The `; ModuleID` line of the last whole dump. It is empty for a module that was given.
    module_id: Option<Vec<u8>>,
    /// The functions that may have changed since their last full dump, with the best guess at them.
    pub unseen: BTreeMap<GlobalId, Arc<Function>>,
    /// How much text the tables have taken in since they were new.
    pub bytes_read: usize,
}

impl Known {
    pub fn starting_from(base: Reading) -> Self {
        let text = module_to_string(&base.module);
        let mut known = Self { reading: base, module_id: Some(Vec::new()), ..Self::default() };
        let dump = Dump::new(text.as_bytes());
        known.note(&dump, &dump.entries.iter().collect::<Vec<_>>());
        known
    }

    /// Without any guess at what has changed unseen.
    pub fn module(&self) -> &Module {
        &self.reading.module
    }

    pub fn with_guesses(&self) -> Module {
        let mut module = self.module().clone();
        self.unseen.values().for_each(|guess| module.set_body(guess.clone()));
        module
    }

    pub fn function(&self, name: &str) -> Option<GlobalId> {
        self.module().find_global(name).filter(|&id| self.module().body(id).is_some())
    }

    pub fn has_module(&self) -> bool {
        self.module_id.is_some()
    }

    /// Whether the dump is a later state of something that is known.
    pub fn recognizes(&self, dump: &Dump) -> bool {
        match (dump.module, &self.module_id) {
            (Some(new), Some(old)) => old.is_empty() || old == new,
            (Some(_), None) => false,
            (None, _) => self.has_module() || dump.definitions().all(|it| self.function(&it.name).is_some()),
        }
    }

    pub fn mark_unseen(&mut self, function: GlobalId) {
        if let Some(body) = self.reading.module.body(function) {
            self.unseen.entry(function).or_insert_with(|| body.clone());
        }
    }

    /// The worst loss in these globals and all that they lead to, and whether any has changed unseen.
    pub fn doubts(&self, names: &[String]) -> (Loss, bool) {
        let mut seen: FxHashSet<&String> = names.iter().collect();
        let (mut pending, mut loss, mut is_unseen) = (Vec::from_iter(names), Loss::Nothing, false);
        while let Some(name) = pending.pop() {
            is_unseen |= self.function(name).is_some_and(|id| self.unseen.contains_key(&id));
            let Some(record) = self.records.get(name) else { continue };
            loss = loss.max(record.loss);
            pending.extend(record.mentions.iter().filter(|mentioned| seen.insert(mentioned)));
        }
        (loss, is_unseen)
    }

    pub fn loss(&self, name: &str) -> Loss {
        self.records.get(name).map_or(Loss::Nothing, |record| record.loss)
    }

    pub fn names(&self) -> Vec<String> {
        self.records.keys().cloned().collect()
    }

    /// `has_changed` is LLVM's word that the dump differs from the last.
    pub fn take_in(&mut self, dump: &Dump, has_changed: bool) -> Result<(), String> {
        match dump.module {
            Some(_) => self.take_module(dump, &[]),
            None => self.take_functions(dump, has_changed),
        }
    }

    fn read(&mut self, over: &Reading, text: &[u8]) -> Result<(), String> {
        self.bytes_read += text.len();
        self.reading = over.followed_by(text).map_err(|error| {
            let line = crate::text::lines(text).nth(error.line - 1).unwrap_or_default();
            let line: String = String::from_utf8_lossy(line.trim_ascii()).chars().take(200).collect();
            format!("{}, in `{line}`", error.message)
        })?;
        Ok(())
    }
}
