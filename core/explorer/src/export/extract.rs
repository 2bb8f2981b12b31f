//! Cuts a module down to one function and what it needs.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use passlens_ir::print::module_to_string;
use passlens_ir::{Attachments, Global, GlobalId, GlobalKind, Linkage, Module};
use passlens_views::syntax::{Token, tokens};
use passlens_views::{Input, Place, Problem, Side};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::plain_text;
use crate::references::{constants_of, globals_in};
use crate::{Session, Step};

/// How many calls deep to keep the bodies of callees, in the order of trying.
pub(crate) const DEPTHS: [usize; 4] = [0, 1, 2, usize::MAX];

/// The step that a session ends with.
pub(super) fn last_step(session: &Session, function: &str) -> Result<Rc<Step>, Problem> {
    session.step(&Place::new(function, session.timeline(function)?.last_step()))
}

/// As little of `module` as `input`'s passes make the `expected` function of. Should no part do, it is the
/// smallest, and the flag is false.
pub(super) fn smallest(module: &Module, input: &Input, expected: &Step) -> Result<(Session, bool), Problem> {
    let (function, text) = (expected.function(), plain_text(&expected[Side::After]));
    let at_depth = |depth| {
        Session::new(
            Input { ir: print_part(module.clone(), &[function], depth).into(), ..input.clone() }.into(),
        )
    };
    let is_faithful = |part: &Session| {
        last_step(part, &module.name_of(function)).is_ok_and(|step| plain_text(&step[Side::After]) == text)
    };
    match DEPTHS.into_iter().filter_map(|depth| at_depth(depth).ok()).find(is_faithful) {
        Some(part) => Ok((part, true)),
        None => Ok((at_depth(0)?, false)),
    }
}

/// The text of `roots`, the globals that they name, and the bodies of functions up to `depth` calls away.
pub(crate) fn print_part(mut module: Module, roots: &[GlobalId], depth: usize) -> String {
    let distances = distances(&module, roots, depth);
    for global in module.globals().map(|(global, _)| global).collect::<Vec<_>>() {
        match distances.get(&global) {
            None => module.remove_global(global),
            Some(&distance) if distance > depth && module.take_body(global).is_some() => {
                declare(module.global_mut(global));
            }
            Some(_) => {}
        }
    }
    let comdats: FxHashSet<_> = module.globals().filter_map(|(_, global)| global.comdat).collect();
    Arc::make_mut(&mut module.preamble).comdats.retain(|comdat| comdats.contains(&comdat.name));
    without_unused_types(&module_to_string(&module))
}

fn declare(global: &mut Global) {
    if let GlobalKind::Function(header) = &mut global.kind {
        (header.defined, header.personality, header.prefix, header.prologue) = (false, None, None, None);
    }
    (global.linkage, global.comdat, global.metadata) = (Linkage::External, None, Attachments::NONE);
}

/// The globals that are needed, each with how many function bodies lie between it and a root.
fn distances(module: &Module, roots: &[GlobalId], depth: usize) -> FxHashMap<GlobalId, usize> {
    let mut distances = FxHashMap::default();
    let mut queue: VecDeque<(GlobalId, usize)> = roots.iter().map(|&root| (root, 0)).collect();
    while let Some((global, distance)) = queue.pop_front() {
        if distances.get(&global).is_some_and(|&known| known <= distance) {
            continue;
        }
        distances.insert(global, distance);
        let next = match &module[global].kind {
            GlobalKind::Variable(_) => distance,
            // An alias must name a definition.
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => 0,
            GlobalKind::Function(_) if distance > depth => continue,
            GlobalKind::Function(_) => distance + 1,
        };
        let named = globals_in(module, constants_of(module, global), &mut FxHashSet::default());
        queue.extend(named.into_iter().map(|(named, needs_body)| (named, if needs_body { 0 } else { next })));
    }
    distances
}

/// Types occur in so many places that the text is the simplest thing to search.
fn without_unused_types(text: &str) -> String {
    fn defined_by(line: &str) -> Option<&str> {
        line.split_once(" = type ").map(|(name, _)| name).filter(|name| name.starts_with('%'))
    }
    let mut unused: FxHashMap<&str, &str> =
        text.lines().filter_map(|line| Some((defined_by(line)?, line))).collect();
    let mut pending: Vec<&str> = text.lines().filter(|line| defined_by(line).is_none()).collect();
    while let Some(line) = pending.pop() {
        let names = tokens(line).into_iter().filter(|(token, _)| *token == Token::Local);
        pending.extend(names.filter_map(|(_, name)| unused.remove(name)));
    }
    text.split_inclusive('\n')
        .filter(|line| defined_by(line).is_none_or(|name| !unused.contains_key(name)))
        .collect()
}
