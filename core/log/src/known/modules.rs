//! Takes in the dump of a whole module, and parses only what has changed.

use std::sync::Arc;

use passlens_ir::{GlobalKind, Module, Preamble, Variable};
use rustc_hash::FxHashSet;

use super::{Known, Record};
use crate::dump::{Dump, Entry, outline};
use crate::text::{hash, tokens};

impl Known {
    /// Leaves the `spared` functions as they are, and then removes nothing that they might use.
    pub fn take_module(&mut self, dump: &Dump, spared: &[String]) -> Result<(), String> {
        let has_new_types = dump
            .types
            .iter()
            .any(|&line| self.types.get(type_name(line)).is_some_and(|definition| definition != line));
        let wanted = || dump.entries.iter().filter(|entry| !spared.contains(&entry.name));
        let mut changed = self.changed_entries(dump);
        changed.retain(|entry| !spared.contains(&entry.name));
        if has_new_types || self.read_entries(dump, &changed).is_err() {
            // The addresses of blocks tie functions together, so that one cannot always be read alone.
            let all: Vec<_> = wanted().collect();
            for entry in &all {
                self.function(&entry.name).map(|id| self.reading.module.take_body(id));
            }
            self.read_entries(dump, &all)?;
        }
        self.module_id = dump.module.map(<[u8]>::to_vec);
        if spared.is_empty() && self.records.len() > dump.entries.len() {
            self.remove_all_but(dump)?;
        }
        let module = &self.reading.module;
        self.unseen
            .retain(|&id, _| module.body(id).is_some() && spared.iter().any(|it| *it == module.name_of(id)));
        Ok(())
    }

    /// Fills in what the dumps of single functions have left out, which is no pass's doing.
    pub fn fill_in(&mut self, dump: &Dump) {
        let is_filled_in = |entry: &&Entry| match self.records.get(&entry.name) {
            Some(record) if record.fingerprint.is_some() => false,
            Some(record) => !entry.has_body || record.outline == outline(entry.text),
            None => false,
        };
        let entries: Vec<_> = dump.entries.iter().filter(is_filled_in).collect();
        // If they need what is new in the dump, they are read with that, and count as changed.
        if !entries.is_empty() && self.read_entries(dump, &entries).is_ok() {
            for entry in entries {
                self.function(&entry.name).map(|id| self.unseen.remove(&id));
            }
        }
    }

    pub fn changed_entries<'d, 't>(&mut self, dump: &'d Dump<'t>) -> Vec<&'d Entry<'t>> {
        let numbering = dump.numbering();
        let has_changed = |entry: &&Entry<'t>| {
            let Some(record) = self.records.get_mut(&entry.name) else { return true };
            let text = hash((entry.text, numbering));
            let is_same = record.text == text || record.fingerprint == Some(dump.fingerprint(entry.text));
            record.text = if is_same { text } else { 0 };
            !is_same
        };
        dump.entries.iter().filter(has_changed).collect()
    }

    /// Whether a function is missing that no pass may remove, as when the dump is cut off.
    pub fn misses_function(&self, dump: &Dump, may_remove: bool) -> bool {
        let (module, names) = (self.module(), names_in(dump));
        module.functions().map(|func| func.id()).any(|id| {
            !names.contains(&*module.name_of(id))
                && (!may_remove || module[id].linkage == passlens_ir::Linkage::External)
        })
    }

    fn read_entries(&mut self, dump: &Dump, entries: &[&Entry]) -> Result<(), String> {
        let (mut over, mut text) = (self.reading.clone(), Vec::new());
        let has_new_preamble = dump.fingerprint(&dump.preamble) != self.preamble;
        if has_new_preamble {
            let named_types = over.module.preamble.named_types.clone();
            over.module.preamble = Arc::new(Preamble { named_types, ..Preamble::default() });
            text.extend_from_slice(&dump.preamble);
        }
        if dump.types.iter().any(|&line| self.types.get(type_name(line)).is_none_or(|old| old != line)) {
            text.extend(dump.types.concat());
        }
        if !has_new_preamble && text.is_empty() && entries.is_empty() {
            return Ok(());
        }
        for entry in entries {
            text.extend_from_slice(entry.text);
            if !entry.has_body {
                forget_definition(&mut over.module, &entry.name);
            }
        }
        // The calls of an intrinsic in an old form are upgraded together with its declaration.
        let included: FxHashSet<&str> = entries.iter().map(|entry| &*entry.name).collect();
        let is_intrinsic = |entry: &&Entry| entry.name.starts_with("llvm.") && !entry.text.starts_with(b"@");
        for entry in dump.entries.iter().filter(is_intrinsic).filter(|it| !included.contains(&*it.name)) {
            text.extend_from_slice(entry.text);
        }
        dump.append_numbered(&mut text);
        self.read(&over, &text)?;
        self.note(dump, entries);
        Ok(())
    }

    pub(super) fn note(&mut self, dump: &Dump, entries: &[&Entry]) {
        self.preamble = dump.fingerprint(&dump.preamble);
        self.types.extend(dump.types.iter().map(|&line| (type_name(line).to_vec(), line.to_vec())));
        for entry in entries {
            let record = Record { fingerprint: Some(dump.fingerprint(entry.text)), ..Record::of(entry) };
            self.records.insert(entry.name.clone(), record);
        }
    }

    fn remove_all_but(&mut self, dump: &Dump) -> Result<(), String> {
        let names = names_in(dump);
        let gone: FxHashSet<String> =
            self.records.extract_if(|name, _| !names.contains(name.as_str())).map(|(name, _)| name).collect();
        let in_metadata: Vec<_> = dump.globals_in_metadata().collect();
        let mentions = self.records.values().flat_map(|record| &record.mentions).chain(&in_metadata);
        if let Some(name) = mentions.filter(|&name| gone.contains(name)).min() {
            return Err(format!("@{name} is used, but not defined"));
        }
        let module = &mut self.reading.module;
        gone.iter().for_each(|name| _ = module.find_global(name).map(|id| module.remove_global(id)));
        Ok(())
    }
}

fn names_in<'d>(dump: &'d Dump) -> FxHashSet<&'d str> {
    dump.entries.iter().map(|entry| &*entry.name).collect()
}

fn type_name(line: &[u8]) -> &[u8] {
    tokens(line).next().map_or(line, |(_, name)| name)
}

/// The parser would not let a declaration take the place of a definition.
fn forget_definition(module: &mut Module, name: &str) {
    if let Some(id) = module.find_global(name).filter(|&id| !module[id].is_declaration()) {
        module.take_body(id);
        module.global_mut(id).kind = GlobalKind::Variable(Variable::default());
    }
}
