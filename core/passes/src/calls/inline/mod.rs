//! Inlining: puts a copy of a small function's body in place of a call to it.
//!
//! Callees come first, so a body is copied once the calls in it are dealt with, and never looked at
//! again. Each caller may grow by a fixed amount plus its own size, which bounds the whole.

mod callee;
mod copy;
mod cost;
mod intrinsics;
mod legality;
mod locations;
mod modes;
mod reasons;
mod scopes;
mod splice;
mod unwind;

use std::rc::Rc;

use callee::Callee;
use legality::Caller;
use passlens_ir::{Flag, GlobalId, GlobalKind, InstId, cfg};
use reasons::Condition;
pub(crate) use reasons::{Blocker, Plan, Preparation};
use rustc_hash::FxHashMap;

use super::call_graph;
use crate::{Checklist, ModuleEditor};

pub(crate) struct Inlining {
    call: InstId,
    callee: Rc<Callee>,
}

pub(crate) fn run(editor: &mut ModuleEditor) {
    let mut callees = FxHashMap::default();
    for group in call_graph::bottom_up(editor.module()) {
        for &function in &group {
            if !editor.is_skipped(function) {
                inline_into(editor, function, &callees);
            }
        }
        callees.extend(
            group.into_iter().map(|function| (function, Rc::new(Callee::new(editor.module(), function)))),
        );
    }
}

/// `callees` lacks the functions that may call `function` back.
fn inline_into(editor: &mut ModuleEditor, function: GlobalId, callees: &FxHashMap<GlobalId, Rc<Callee>>) {
    let body = editor.module().body(function).expect("it is defined").clone();
    let mut caller = Caller::new(editor.module(), &body, editor.options());
    let (mut plans, mut refusals) = (Vec::new(), Vec::new());
    for call in cfg::reverse_postorder(&body).into_iter().flat_map(|block| body.insts(block)) {
        let module = editor.module();
        let Some(site) = module.call_site(&body, call) else { continue };
        let Some(callee) = site.function.filter(|&callee| module.body(callee).is_some()) else { continue };
        if editor.switch("only-mandatory") == Some(true) && !site.has(Flag::AlwaysInline) {
            continue;
        }
        let mut checks = Checklist::of::<Condition>(editor.options().record);
        match caller.can_inline(module, site, callees.get(&callee), &mut checks) {
            Ok(inlining) => {
                plans.extend(prepare(editor, function, &inlining.callee).map(|()| (inlining, checks)))
            }
            Err(blocker) => refusals.push((call, checks.with(blocker))),
        }
    }
    drop(body);
    editor.edit_function(function, |editor| {
        // Last first, so that splitting a block at each of its calls moves no instruction twice.
        for (inlining, checks) in plans.into_iter().rev() {
            let (call, callee) = (inlining.call, inlining.callee.clone());
            editor.commit(call, checks.with(Plan::Inline(inlining)), |editor, _| {
                splice::inline(editor, call, &callee)
            });
        }
        refusals.into_iter().for_each(|(call, blocker)| editor.refuse(call, blocker));
    });
}

/// Makes the changes outside the caller's body that the copy needs.
fn prepare(editor: &mut ModuleEditor, caller: GlobalId, callee: &Callee) -> Option<()> {
    for helper in intrinsics::needed_by(callee) {
        if helper.find(editor.module()).is_none() {
            editor.commit(caller, Preparation::Declared(helper), |module, _| helper.declare(module))?;
        }
    }
    let personality_of =
        |function: GlobalId| editor.module()[function].as_function().and_then(|header| header.personality);
    if let (None, Some(personality), Some(_)) =
        (personality_of(caller), personality_of(callee.id), callee.pad_type)
    {
        editor.commit(caller, Preparation::Personality { caller, callee: callee.id }, |module, _| {
            if let GlobalKind::Function(header) = &mut module.global_mut(caller).kind {
                header.personality = Some(personality);
            }
        })?;
    }
    let must_progress = |function| editor.module().attrs_of(function).function.has(Flag::MustProgress);
    if must_progress(caller) && !must_progress(callee.id) && callee.has_cycle {
        editor.commit(caller, Preparation::MayLoopForEver { caller, callee: callee.id }, |module, _| {
            let attrs =
                module.edited_attrs(module[caller].attrs, |attrs| attrs.function.clear(Flag::MustProgress));
            module.global_mut(caller).attrs = attrs;
        })?;
    }
    Some(())
}
