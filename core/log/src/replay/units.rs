//! Finds the functions that a pass ran on, which older banners leave out.

use super::Pairing;
use super::runs::Pass;
use crate::banner::{Moment, Scope};
use crate::dump::Dump;
use crate::names;
use crate::sections::Section;

impl Pairing {
    pub(super) fn pass_of(&mut self, section: &mut Section, dump: &Dump) -> Pass {
        let (banner, is_whole) = (&section.banner, dump.module.is_some());
        let printed = || dump.definitions().map(|entry| entry.name.clone()).collect::<Vec<_>>();
        let is_function = |name: &String| {
            self.runs.known.function(name).is_some() || dump.definitions().any(|entry| entry.name == *name)
        };
        let is_loop = match &banner.scope {
            // Before LLVM 19, a loop may go by the name of its header alone.
            Scope::Function(name) if *name == banner.unit => {
                section.is_loop || self.runs.known.has_module() && !is_function(name)
            }
            Scope::Function(_) => false,
            scope => section.is_loop || *scope == Scope::Loop,
        };
        let (functions, is_cycle) = match &banner.scope {
            Scope::Module => (Vec::new(), false),
            Scope::Cycle(names) => (names.clone(), true),
            Scope::Untold if !is_loop && is_whole => (Vec::new(), false),
            Scope::Untold if !is_loop => {
                (printed(), dump.entries.len() > 1 || names::runs_on_cycles(&banner.pass))
            }
            _ if !is_whole && !dump.entries.is_empty() => (printed(), false),
            Scope::Function(name) if !is_loop => (vec![name.clone()], false),
            _ => (Vec::from_iter(self.function_of_loop(banner.moment, dump)), false),
        };
        if let ([function], false) = (&functions[..], is_cycle) {
            self.function = Some(function.clone());
        }
        let unit = match functions.join(", ") {
            _ if !banner.unit.is_empty() => banner.unit.clone(),
            _ if functions.is_empty() && is_whole => "[module]".into(),
            list if is_cycle && !functions.is_empty() => format!("({list})"),
            function if is_loop && !functions.is_empty() => format!("loop in function {function}"),
            function => function,
        };
        Pass {
            logged: banner.pass.clone(),
            unit,
            functions,
            is_cycle,
            remarks: std::mem::take(&mut section.remarks),
        }
    }

    /// Passes on a function come before those on its loops, but `-print-changed=quiet` may print none.
    fn function_of_loop(&mut self, moment: Moment, dump: &Dump) -> Option<String> {
        if moment == Moment::After && dump.module.is_some() {
            let mut changed = self.runs.known.changed_entries(dump);
            changed.retain(|entry| entry.has_body);
            if let [only] = changed[..] {
                return Some(only.name.clone());
            }
        }
        let module = self.runs.known.module();
        match module.functions().next().filter(|_| module.functions().nth(1).is_none()) {
            Some(only) => Some(module.name_of(only.id()).into_owned()),
            None => self.function.clone().filter(|_| self.runs.names_idle_passes),
        }
    }
}
