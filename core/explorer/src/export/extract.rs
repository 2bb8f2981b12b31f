//! Cuts a module down to one function and what it needs.

use std::collections::VecDeque;
use std::rc::Rc;

use passlens_ir::print::module_to_string;
use passlens_ir::{Attachments, ConstId, ConstKind, Global, GlobalId, GlobalKind, Linkage, Module};
use passlens_views::syntax::{Token, tokens};
use passlens_views::{Input, Place, Problem};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Session;
use crate::compare::text_after;

/// How many calls deep to keep the bodies of callees, in the order of trying.
const DEPTHS: [usize; 4] = [0, 1, 2, usize::MAX];

/// Runs the passes after step `first`, up to the place's, on as little of the module as gives the same
/// function. Should no part do so, the run is on the smallest, and the flag is false.
pub(super) fn smallest_run(
    session: &Session,
    place: &Place,
    first: usize,
) -> Result<(Session, bool), Problem> {
    let function = session.function_at(place)?;
    let expected = text_after(session, &place.function, place.step);
    let passes = session.pass_names()[first..place.step].join(",");
    let run_at = |depth| {
        let ir = print_part(session.modules()[first].clone(), &[function], depth).into();
        // A forced move names a step of the whole pipeline.
        let forced = if first == 0 { session.input().forced.clone() } else { Vec::new() };
        Session::new(Rc::new(Input { ir, passes: passes.clone(), forced, ..(**session.input()).clone() }))
    };
    let is_faithful = |run: &Session| text_after(run, &place.function, run.modules().len() - 1) == expected;
    match DEPTHS.into_iter().filter_map(|depth| run_at(depth).ok()).find(is_faithful) {
        Some(run) => Ok((run, true)),
        None => Ok((run_at(0)?, false)),
    }
}

/// The text of `roots`, the globals that they name, and the bodies of functions up to `depth` calls away.
pub(super) fn print_part(mut module: Module, roots: &[GlobalId], depth: usize) -> String {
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
    Rc::make_mut(&mut module.preamble).comdats.retain(|comdat| comdats.contains(&comdat.name));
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
        let (constants, next): (Vec<ConstId>, usize) = match &module[global].kind {
            GlobalKind::Variable(variable) => (variable.initializer.into_iter().collect(), distance),
            // An alias must name a definition.
            GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target } => {
                (vec![*target], 0)
            }
            GlobalKind::Function(header) => {
                let Some(func) = module.body(global).filter(|_| distance <= depth) else { continue };
                let operands =
                    func.all_insts().flat_map(|inst| func.operands(inst)).map(|operand| operand.as_const());
                (
                    operands.chain([header.personality, header.prefix, header.prologue]).flatten().collect(),
                    distance + 1,
                )
            }
        };
        queue.extend(
            globals_in(module, constants)
                .map(|(named, needs_body)| (named, if needs_body { 0 } else { next })),
        );
    }
    distances
}

/// The globals that constants name, each with whether a block of it is named.
fn globals_in(module: &Module, mut pending: Vec<ConstId>) -> impl Iterator<Item = (GlobalId, bool)> {
    let (mut seen, mut globals) = (FxHashSet::default(), Vec::new());
    while let Some(constant) = pending.pop() {
        if !seen.insert(constant) {
            continue;
        }
        match &module.constants[constant].kind {
            ConstKind::Global(global) | ConstKind::DsoLocalEquivalent(global) | ConstKind::NoCfi(global) => {
                globals.push((*global, false));
            }
            ConstKind::BlockAddress(function, _) => globals.push((*function, true)),
            ConstKind::Aggregate(parts) | ConstKind::PtrAuth(parts) => pending.extend(parts),
            ConstKind::Expr(expr) => pending.extend(&expr.operands),
            ConstKind::Splat(lane) => pending.push(*lane),
            _ => {}
        }
    }
    globals.into_iter()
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
