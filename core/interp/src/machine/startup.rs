//! The start of a run. The constructors of a whole program run before `main`, and its destructors when it exits.

use passlens_ir::{ConstId, ConstKind, GlobalId, Linkage, Module};

use super::{Layout, reachable};
use crate::ending::Run;
use crate::libc::{Library, Task};
use crate::{Machine, Val};

const CONSTRUCTORS: &str = "llvm.global_ctors";
const DESTRUCTORS: &str = "llvm.global_dtors";

/// The functions of such a list, by rising priority.
fn listed(module: &Module, list: &str) -> Vec<ConstId> {
    let members = |constant: ConstId| match &module.constants[constant].kind {
        ConstKind::Aggregate(members) => &members[..],
        _ => &[],
    };
    let entry = |&entry: &ConstId| match *members(entry) {
        [priority, function, ..] if !module.constants.is_zero(function) => {
            Some((module.constants.as_int(priority)?.to_u64()?, function))
        }
        _ => None,
    };
    let entries = module.find_global(list).and_then(|list| module[list].as_variable()?.initializer);
    let mut entries: Vec<_> = entries.into_iter().flat_map(members).filter_map(entry).collect();
    entries.sort_by_key(|(priority, _)| *priority);
    entries.into_iter().map(|(_, function)| function).collect()
}

/// The functions that run before `main`, in their order.
pub fn constructors(module: &Module) -> Vec<GlobalId> {
    let functions = listed(module, CONSTRUCTORS).into_iter().filter_map(|it| module.constants.as_global(it));
    functions.filter(|&function| module.body(function).is_some()).collect()
}

/// Whether a run of the function is a run of the whole program.
pub fn is_main(module: &Module, function: GlobalId) -> bool {
    module.name_of(function) == "main"
}

impl Layout {
    /// Adds what the program of this `main` needs, with its constructors and destructors.
    pub(crate) fn add_program(&mut self, module: &Module, main: GlobalId) {
        let lists = [CONSTRUCTORS, DESTRUCTORS].into_iter().filter_map(|list| module.find_global(list));
        let is_unresolved = |&global: &GlobalId| {
            module[global].linkage == Linkage::ExternWeak && Library::find(module, global).is_none()
        };
        for root in lists.chain([main]) {
            self.add(module, root);
            self.unresolved.extend(reachable(module, root).into_iter().filter(is_unresolved));
        }
    }
}

impl Machine {
    /// Puts the machine at the first step of a function of its layout, with memory as it is now.
    pub fn call_function(&mut self, function: GlobalId, args: &[Val]) {
        let func = self.module().body(function).expect("the function is defined").clone();
        self.ending = self.enter_first(&func, args).err().map(|ending| *ending);
        self.steps = 0;
    }

    /// Puts the machine at the first step of the first constructor, or else of `main`.
    pub(crate) fn call_program(&mut self, args: Vec<Val>) {
        self.is_program = true;
        self.ending = self.start_up(args).err().map(|ending| *ending);
        self.steps = 0;
    }

    fn start_up(&mut self, args: Vec<Val>) -> Run<()> {
        for destructor in listed(self.module(), DESTRUCTORS) {
            let destructor = self.constant(destructor)?;
            self.runtime.process.call_at_exit(destructor, Vec::new());
        }
        let constructors = listed(self.module(), CONSTRUCTORS).into_iter().rev();
        let constructors = constructors.map(|function| self.constant(function)).collect::<Run<_>>()?;
        self.resume(Task::Start(constructors, args), Val::VOID)
    }
}
