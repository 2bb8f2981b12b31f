//! Carries lattice values along calls and returns, between the solvers of the functions.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use passlens_analysis::{Analyses, Facts};
use passlens_ir::attributes::TypedAttr::{ByVal, InAlloca, Preallocated};
use passlens_ir::{
    ArgId, Bundles, CallSite, Flag, GlobalId, InstId, MemoryKind, Module, Op, Tail, TypeId, Value,
};
use rustc_hash::FxHashSet;

use super::{Blocker, Outcome};
use crate::ModuleEditor;
use crate::references::{constants_of, globals_in};
use crate::values::sccp::{Lattice, Solver};

struct Member<'a> {
    solver: Solver<'a>,
    outcome: Outcome,
    returned: Lattice,
    /// The calls whose result is `returned`, each with the index of its function.
    calls: Vec<(usize, InstId)>,
}

struct Flow<'a> {
    module: &'a Module,
    members: Vec<Member<'a>>,
    index: SecondaryMap<GlobalId, Option<usize>>,
    unsettled: BTreeSet<usize>,
}

/// An outcome for each of `functions`, which are all that the module defines.
pub(super) fn solve(editor: &ModuleEditor, functions: &[GlobalId]) -> Vec<Outcome> {
    let (module, analyses) = (editor.module(), Vec::from_iter(functions.iter().map(|_| Analyses::default())));
    let escapes = escapes(editor);
    let member = |(&function, analyses)| {
        let func = module.body(function).expect("it is defined");
        let is_open = !module[function].linkage.is_local() || is_opaque(editor, function);
        let unknown_callers =
            is_open.then_some(Blocker::Exported).or(escapes[function].map(Blocker::Escapes));
        let solver = Solver::across_calls(Facts::new(module, func, analyses), unknown_callers.is_none());
        let origins = vec![(None, None); func.args().len()];
        let outcome =
            Outcome { solution: Default::default(), unknown_callers, origins, followed_calls: Vec::new() };
        Member { solver, outcome, returned: Lattice::Unknown, calls: Vec::new() }
    };
    let members = functions.iter().zip(&analyses).map(member).collect();
    let index = functions.iter().copied().zip((0..).map(Some)).collect();
    let mut flow = Flow { module, members, index, unsettled: (0..functions.len()).collect() };
    flow.follow_results(editor);
    flow.settle();
    // What has no value yet belongs to a function that is never called or never returns. Its code stays,
    // so the calls in it must count.
    flow.members.iter_mut().for_each(|member| member.solver.give_up_on_unknowns());
    flow.unsettled.extend(0..functions.len());
    flow.settle();
    flow.members.into_iter().map(|it| Outcome { solution: it.solver.solution, ..it.outcome }).collect()
}

/// Whether its body does not show what it does with its arguments and its result, or is not to be touched.
fn is_opaque(editor: &ModuleEditor, function: GlobalId) -> bool {
    let attrs = &editor.module().attrs_of(function).function;
    editor.is_skipped(function)
        || [Flag::Naked, Flag::PresplitCoroutine, Flag::ReturnsTwice].iter().any(|&it| attrs.has(it))
}

/// For each global, one that does more with its address than call it.
fn escapes(editor: &ModuleEditor) -> SecondaryMap<GlobalId, Option<GlobalId>> {
    let (module, mut escapes, mut seen) = (editor.module(), SecondaryMap::new(), FxHashSet::default());
    for (user, global) in module.globals() {
        let constants = match (module.body(user).filter(|_| !editor.is_skipped(user)), global.as_function()) {
            (Some(func), Some(header)) => {
                let is_direct =
                    |inst| module.call_site(func, inst).is_some_and(|site| site.function.is_some());
                let operands =
                    func.all_insts().flat_map(|inst| &func.operands(inst)[is_direct(inst).into()..]);
                operands
                    .map(|it| it.as_const())
                    .chain([header.personality, header.prefix, header.prologue])
                    .flatten()
                    .collect()
            }
            _ => constants_of(module, user),
        };
        globals_in(module, constants, &mut seen)
            .into_iter()
            .for_each(|(named, _)| escapes[named] = Some(user));
    }
    escapes
}

impl<'a> Flow<'a> {
    fn callee(&self, caller: usize, inst: InstId) -> Option<(CallSite<'a>, usize)> {
        let site = self.members[caller].solver.facts.call_site(inst)?;
        Some((site, self.index[site.function?]?))
    }

    fn follow_results(&mut self, editor: &ModuleEditor) {
        for caller in 0..self.members.len() {
            let func = self.members[caller].solver.facts.func();
            for call in func.all_insts().filter(|&inst| func[inst].ty != TypeId::VOID) {
                if let Some((CallSite { function: Some(function), call: how, .. }, callee)) =
                    self.callee(caller, call)
                    && self.module[function].is_exact()
                    && !is_opaque(editor, function)
                    && how.tail != Tail::MustTail
                    && how.bundles == Bundles::NONE
                {
                    self.members[callee].calls.push((caller, call));
                    self.members[caller].solver.follow_result(call);
                    self.members[caller].outcome.followed_calls.push((call, function));
                }
            }
        }
    }

    fn settle(&mut self) {
        while let Some(index) = self.unsettled.pop_first() {
            for inst in self.members[index].solver.settle() {
                match self.members[index].solver.facts.func()[inst].op {
                    Op::Ret => self.pass_result(index, inst),
                    _ => self.pass_arguments(index, inst),
                };
            }
        }
    }

    fn pass_result(&mut self, index: usize, ret: InstId) -> Option<()> {
        let Member { solver, returned, calls, .. } = &mut self.members[index];
        let met = solver.meet(*returned, solver.solution.of(*solver.facts.func().operands(ret).first()?));
        if std::mem::replace(returned, met) != met {
            for (caller, call) in calls.clone() {
                self.members[caller].solver.lower(call.into(), met);
                self.unsettled.insert(caller);
            }
        }
        Some(())
    }

    fn pass_arguments(&mut self, caller: usize, call: InstId) -> Option<()> {
        let (site, callee) = self.callee(caller, call)?;
        let from = self.members[caller].solver.facts.func().id();
        for (arg, &value) in self.members[callee].solver.facts.func().args().zip(site.args) {
            let passed = self.members[caller].solver.solution.of(value);
            let special = self.special(site, arg, passed);
            let Member { solver, outcome, .. } = &mut self.members[callee];
            let old = solver.solution.of(arg.into());
            if solver.lower(Value::Arg(arg), if special.is_some() { Lattice::Varying } else { passed }) {
                self.unsettled.insert(callee);
                let (first, cause) = &mut outcome.origins[arg.as_u32() as usize];
                *cause = special.or(match (old, passed, *first) {
                    (Lattice::Constant(old), Lattice::Constant(new), Some(first)) => {
                        Some(Blocker::Disagree([(first, old), (from, new)]))
                    }
                    _ => Some(Blocker::Varies(from)),
                });
                first.get_or_insert(from);
            }
        }
        Some(())
    }

    /// Why the callee could not use an address that is passed to it under its own name.
    fn special(&self, site: CallSite, arg: ArgId, passed: Lattice) -> Option<Blocker> {
        let Lattice::Constant(value) = passed else { return None };
        self.module.types.address_space(self.module.constants[value].ty)?;
        let index = arg.as_u32() as usize;
        let is_copy =
            [ByVal, InAlloca, Preallocated].into_iter().any(|kind| site.param_type(index, kind).is_some());
        let is_confined = site
            .attr_lists()
            .iter()
            .map(|list| list.function.memory())
            .any(|memory| !memory.get(MemoryKind::Other).contains(memory.get(MemoryKind::Argument)));
        if is_copy || site.param_has(index, Flag::SwiftError) {
            Some(Blocker::Special("it is a place made for the call, not the address that is passed"))
        } else {
            (is_confined && !self.module.constants.is_zero(value)).then_some(Blocker::Special(
                "the `memory` attribute allows accesses only through the argument",
            ))
        }
    }
}
