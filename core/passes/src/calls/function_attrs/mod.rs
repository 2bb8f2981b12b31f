//! Infers attributes of functions from their bodies, callees first.
//!
//! Functions that call each other are judged together, on the assumption that those calls have the
//! attribute. If nothing else in the group breaks it, then by induction no call does. That argument
//! does not work for `willreturn`, since the recursion may never end.

mod memory;
mod promises;
mod reasons;

use passlens_analysis::memory::{Capture, Moment};
use passlens_analysis::{Analyses, Facts};
use passlens_ir::attributes::{Captured, Captures};
use passlens_ir::{ArgId, Attr, AttrList, Bundles, Flag, GlobalId, InstId, MemoryKind, Module};
use promises::Promise;
pub(crate) use reasons::{Inferred, NotInferred};
use rustc_hash::FxHashSet;

use super::call_graph;
use crate::ModuleEditor;

/// Functions that call each other, with bodies that can be trusted.
struct Group<'a> {
    module: &'a Module,
    members: &'a [GlobalId],
    set: &'a FxHashSet<GlobalId>,
}

/// An instruction in some member of a group.
#[derive(Clone, Copy)]
pub(crate) struct Culprit {
    function: GlobalId,
    inst: InstId,
}

fn with_facts<T>(module: &Module, function: GlobalId, ask: impl FnOnce(Facts) -> T) -> T {
    ask(Facts::new(module, module.body(function).expect("it is defined"), &Analyses::default()))
}

impl Group<'_> {
    /// Whether `inst` calls a member, and does nothing else.
    fn is_internal_call(&self, facts: Facts, inst: InstId) -> bool {
        let site = facts.call_site(inst).filter(|site| site.call.bundles == Bundles::NONE);
        site.and_then(|site| site.function).is_some_and(|callee| self.set.contains(&callee))
    }
}

pub(crate) fn run(editor: &mut ModuleEditor) {
    for mut members in call_graph::bottom_up(editor.module()) {
        members.retain(|&function| {
            let distrust = why_not_trusted(editor.module(), function);
            let is_trusted = distrust.is_none() && !editor.is_skipped(function);
            distrust.into_iter().for_each(|reason| editor.refuse(function, reason));
            is_trusted
        });
        if editor.switch("skip-non-recursive-function-attrs") == Some(true)
            && let [function] = members[..]
            && !calls_itself(editor.module(), function)
        {
            infer_captures(editor, function);
            continue;
        }
        let set = members.iter().copied().collect();
        infer_memory(editor, &members, &set);
        for promise in [Promise::NoUnwind, Promise::NoFree, Promise::NoSync] {
            let outcome = promises::holds_for(
                &Group { module: editor.module(), members: &members, set: &set },
                promise,
            );
            members.iter().for_each(|&function| settle(editor, function, promise, outcome));
        }
        for &function in &members {
            let outcome = with_facts(editor.module(), function, promises::will_return);
            settle(editor, function, Promise::WillReturn, outcome);
            infer_captures(editor, function);
        }
    }
}

fn calls_itself(module: &Module, function: GlobalId) -> bool {
    let func = module.body(function).expect("it is defined");
    func.all_insts()
        .any(|inst| module.call_site(func, inst).is_some_and(|site| site.function == Some(function)))
}

fn why_not_trusted(module: &Module, function: GlobalId) -> Option<NotInferred> {
    let attrs = &module.attrs_of(function).function;
    if !module[function].is_exact() {
        Some(NotInferred::Replaceable(function))
    } else {
        (attrs.has(Flag::Naked) || attrs.has(Flag::PresplitCoroutine))
            .then_some(NotInferred::Incomplete(function))
    }
}

fn add(editor: &mut ModuleEditor, function: GlobalId, reason: Inferred, edit: impl FnOnce(&mut AttrList)) {
    editor.commit(function, reason, |module, _| {
        module.global_mut(function).attrs = module.edited_attrs(module[function].attrs, edit);
    });
}

fn settle(editor: &mut ModuleEditor, function: GlobalId, promise: Promise, outcome: Result<(), Culprit>) {
    match outcome {
        _ if editor.module().attrs_of(function).function.has(promise.flag()) => {}
        Ok(()) => add(editor, function, Inferred::Promise { function, promise }, |attrs| {
            attrs.function.set(promise.flag())
        }),
        Err(culprit) => editor.refuse(function, NotInferred::Broken { function, promise, culprit }),
    }
}

fn infer_memory(editor: &mut ModuleEditor, members: &[GlobalId], set: &FxHashSet<GlobalId>) {
    let found = memory::effects_of(&Group { module: editor.module(), members, set });
    for &function in members {
        let stated = editor.module().attrs_of(function).function.memory();
        match found.map(|effects| effects & stated) {
            Ok(effects) if effects == stated => {}
            Ok(effects) => add(editor, function, Inferred::Memory { function, effects }, |attrs| {
                attrs.function.insert(Attr::Memory(effects));
                // The verifier rejects the two together.
                if !effects.get(MemoryKind::Argument).writes() {
                    attrs.params.iter_mut().for_each(|param| param.clear(Flag::Writable));
                }
            }),
            Err(culprit) => editor.refuse(function, NotInferred::AnyMemory { function, culprit }),
        }
    }
}

fn infer_captures(editor: &mut ModuleEditor, function: GlobalId) {
    let found: Vec<_> = with_facts(editor.module(), function, |facts| {
        let pointers =
            facts.func().args().filter(|&arg| facts.module().types.is_pointer(facts.func()[arg].ty));
        pointers.map(|arg| (arg, captures_of(facts, arg))).collect()
    });
    editor.edit_attrs(function, |editor, attrs| {
        for (arg, (found, first)) in found {
            let index = arg.as_u32() as usize;
            let stated = attrs.param(index).captures();
            let captures = Captures { ret: found.ret & stated.ret, other: found.other & stated.other };
            if captures != stated {
                editor.commit(function, Inferred::Captures { arg, captures }, |_, _| {
                    attrs.param_mut(index).insert(Attr::Captures(captures));
                });
            } else if let Some(capture) = first.filter(|_| stated == Captures::ALL) {
                editor.refuse(function, NotInferred::Captured { arg, capture });
            }
        }
    });
}

/// What leaks of `arg`, and a use that leaks its provenance.
fn captures_of(facts: Facts, arg: ArgId) -> (Captures, Option<Capture>) {
    let leaked = |moment| {
        let components = [Captured::ADDRESS, Captured::PROVENANCE].into_iter();
        components.filter(|&component| facts.capture(arg.into(), component, moment).is_some()).collect()
    };
    let captures = Captures { ret: leaked(Moment::Ever), other: leaked(Moment::InFunction) };
    (captures, facts.capture(arg.into(), Captured::PROVENANCE, Moment::InFunction))
}
