//! Makes the run of a pass, and decides what it lacks for a verdict.

use std::collections::VecDeque;

use passlens_ir::Module;

use crate::dump::Dump;
use crate::known::{Known, Loss};
use crate::{PassRun, Recourse, Remark, UNLOGGED, differences, names};

const NO_START: &str = "the log does not have the IR before this pass; add -print-before-all -print-module-scope, \
                        or give the module with --base";
const NO_RESULT: &str =
    "the log does not have the IR after this pass; add -print-after-all -print-module-scope";
const ONLY_LOOP: &str = "the dump of a loop has only some blocks of its function; add -print-module-scope";
const AFTER_UNSEEN: &str = "the log does not have the result of an earlier pass, whose changes count in here; \
                            add -print-after-all -print-module-scope";
const NO_TABLES: &str = "the dump of a function leaves out metadata, the attributes of calls and the globals; \
                         add -print-module-scope";
const NO_PASS: &str = "the IR changed between two dumps, and the log does not say by which pass; \
                       use -print-after-all -print-module-scope";
const ON_PURPOSE: &str = "this pass changes what the program does on purpose; leave it out of the pipeline";

pub(super) struct Pass {
    pub logged: String,
    pub unit: String,
    /// None if it ran on the module.
    pub functions: Vec<String>,
    pub is_cycle: bool,
    pub remarks: Vec<Remark>,
}

/// What the log has in place of the result of a pass.
#[derive(PartialEq)]
pub(super) enum Sign {
    None,
    Unchanged,
    Loop(Vec<u8>),
}

#[derive(Default)]
pub(super) struct Runs {
    pub known: Known,
    pub ready: VecDeque<PassRun>,
    /// Whether the log is from `-print-changed`, and not its quiet form.
    pub prints_only_changes: bool,
    /// Whether it has passes that changed nothing, as all but `-print-changed=quiet` do.
    pub names_idle_passes: bool,
    has_begun: bool,
    /// What was still unseen of an earlier module when the log went on to another.
    never_seen: Vec<String>,
}

type Lack = Option<(&'static str, Recourse)>;

impl Runs {
    pub fn unseen(&self) -> Vec<String> {
        let names = self.known.unseen.keys().map(|&id| self.known.module().name_of(id).into_owned());
        names.chain(self.never_seen.iter().cloned()).collect()
    }

    /// A pass whose result is not in the log.
    pub fn unshown(&mut self, pass: Pass, sign: Sign) {
        let before = self.known.with_guesses();
        if sign == Sign::Unchanged {
            return self.add(pass, before, None);
        }
        let mut functions: Vec<_> =
            pass.functions.iter().filter_map(|name| self.known.function(name)).collect();
        if pass.functions.is_empty() {
            functions.extend(before.functions().map(|func| func.id()));
        }
        functions.iter().for_each(|&function| self.known.mark_unseen(function));
        if let (Sign::Loop(blocks), &[function]) = (&sign, &functions[..]) {
            self.known.splice_loop(function, blocks);
        }
        let why = if sign == Sign::None { NO_RESULT } else { ONLY_LOOP };
        let recourse = if functions.is_empty() { Recourse::None } else { Recourse::Later };
        self.add(pass, before, Some((why, recourse)));
    }

    /// The IR that no pass of the log answers for.
    pub fn between(&mut self, dump: &Dump) -> Result<(), String> {
        if !self.known.recognizes(dump) {
            if dump.module.is_some() && self.known.has_module() {
                self.never_seen = self.unseen();
            }
            return self.known.take_in(dump, false).or_else(|why| self.forgive(dump, why));
        }
        self.unlogged(dump, &[])
    }

    /// A function may use types that only a whole dump defines. Any other fault is one of the IR.
    fn forgive(&self, dump: &Dump, why: String) -> Result<(), String> {
        if dump.module.is_none() && !self.known.has_module() { Ok(()) } else { Err(why) }
    }

    /// Makes a run of what has changed in the dump, other than in the `spared` functions.
    fn unlogged(&mut self, dump: &Dump, spared: &[String]) -> Result<(), String> {
        if dump.module.is_some() {
            self.known.fill_in(dump);
        }
        let (before, seen_before) = (self.known.with_guesses(), self.known.module().clone());
        match dump.module {
            Some(_) => self.known.take_module(dump, spared)?,
            None => self.known.take_in(dump, false).or_else(|why| self.forgive(dump, why))?,
        }
        // The first dump may differ from the module that was given: `opt` upgrades it and adds a target.
        if self.has_begun && !changed_functions(&before, &self.known.with_guesses()).is_empty() {
            let functions: Vec<_> =
                dump.definitions().filter(|_| dump.module.is_none()).map(|it| it.name.clone()).collect();
            let unit =
                if functions.is_empty() { "[module]".into() } else { format!("({})", functions.join(", ")) };
            let pass = Pass { logged: UNLOGGED.into(), unit, functions, is_cycle: true, remarks: Vec::new() };
            let recourse = self.comparison(seen_before);
            self.add(pass, before, Some((NO_PASS, recourse)));
        }
        Ok(())
    }

    /// A pass, with the dump that has its result.
    pub fn shown(&mut self, pass: Pass, dump: &Dump, has_changed: bool) -> Result<(), String> {
        if !self.known.recognizes(dump) {
            self.between(dump)?;
            self.add(pass, self.known.with_guesses(), Some((NO_START, Recourse::None)));
            return Ok(());
        }
        if dump.module.is_some() {
            self.known.fill_in(dump);
            if self.has_changed_others(&pass, dump) {
                self.unlogged(dump, &pass.functions)?;
            }
        }
        let (before, seen_before) = (self.known.with_guesses(), self.known.module().clone());
        let is_whole = pass.functions.is_empty() || pass.is_cycle && dump.module.is_some();
        let names = if is_whole { self.known.names() } else { pass.functions.clone() };
        let (old_loss, was_unseen) = self.known.doubts(&names);
        if pass.functions.is_empty() && dump.module.is_none() {
            // Under `-filter-print-funcs` a pass on the module prints only some functions.
            before.functions().for_each(|func| self.known.mark_unseen(func.id()));
        }
        if let Err(why) = self.known.take_in(dump, has_changed) {
            self.forgive(dump, why)?;
            self.add(pass, before, Some((NO_START, Recourse::None)));
            return Ok(());
        }
        let (new_loss, is_unseen) = self.known.doubts(&pass.functions);
        let is_unchanged = differences(&before, &self.known.with_guesses()).is_empty();
        self.names_idle_passes |= is_unchanged;
        let lack = match () {
            _ if is_unchanged => None,
            _ if was_unseen => Some((AFTER_UNSEEN, self.comparison(seen_before))),
            _ if names::changes_meaning(&pass.logged) => Some((ON_PURPOSE, Recourse::None)),
            _ if is_unseen => Some((NO_TABLES, Recourse::None)),
            _ if old_loss > Loss::Nothing || new_loss > Loss::Hints => {
                Some((NO_TABLES, self.comparison(seen_before)))
            }
            _ => None,
        };
        self.add(pass, before, lack);
        Ok(())
    }

    /// A pass on one function changes no other, so such a change is by a pass that was not printed.
    fn has_changed_others(&mut self, pass: &Pass, dump: &Dump) -> bool {
        let [function] = &pass.functions[..] else { return false };
        let changed = if pass.is_cycle { Vec::new() } else { self.known.changed_entries(dump) };
        changed.iter().any(|entry| entry.name != *function && self.known.function(&entry.name).is_some())
    }

    fn comparison(&self, before: Module) -> Recourse {
        let after = self.known.module();
        let hides_promises = |&id: &_| self.known.loss(&after.name_of(id)) == Loss::Promises;
        if changed_functions(&before, after).iter().any(hides_promises) {
            return Recourse::None;
        }
        Recourse::Compare(Box::new([before, after.clone()]))
    }

    fn add(&mut self, pass: Pass, before: Module, lack: Lack) {
        let after = self.known.with_guesses();
        let (lacking, recourse) =
            lack.map_or((None, Recourse::None), |(why, recourse)| (Some(why.into()), recourse));
        let is_in_both = |&id: &_| before.body(id).is_some();
        self.has_begun = true;
        self.ready.push_back(PassRun {
            name: names::spelling(&pass.logged),
            functions: pass
                .functions
                .iter()
                .filter_map(|it| self.known.function(it))
                .filter(is_in_both)
                .collect(),
            changed: changed_functions(&before, &after),
            pass: pass.logged,
            unit: pass.unit,
            remarks: pass.remarks,
            before,
            after,
            lacking,
            recourse,
        });
    }
}

fn changed_functions(before: &Module, after: &Module) -> Vec<passlens_ir::GlobalId> {
    let mut changed = differences(before, after);
    changed.retain(|&id| before.body(id).or(after.body(id)).is_some());
    changed
}
