//! The functions as people know them: by their demangled names, and their own before the library's.

use passlens_views::Problem;
use passlens_views::overview::{FunctionEntry, FunctionName, Maker, NamesQuery};
use rustc_hash::FxHashSet;

use super::{functions, header_differs};
use crate::Session;
use crate::names::demangle;
use crate::timeline::Run;

/// So many are quicker to read than to search.
const FEW: usize = 12;
/// The namespaces of C++'s and Rust's standard libraries. All that start with `__` are theirs too.
const LIBRARIES: [&str; 4] = ["std", "core", "alloc", "hashbrown"];

/// `<words::Word as core::fmt::Debug>::fmt` is the user's, since one of its paths is.
fn is_of_library(short: &str) -> bool {
    let pieces = short.split(|letter: char| !(letter.is_alphanumeric() || "_:".contains(letter)));
    let mut roots =
        pieces.filter_map(|path| Some(path.split_once("::")?.0)).filter(|it| !it.is_empty()).peekable();
    let is_reserved = ["__", "@__", "@_GLOBAL__", "std::"].iter().any(|start| short.starts_with(start));
    is_reserved || roots.peek().is_some() && roots.all(|root| LIBRARIES.contains(&root))
}

fn name(FunctionEntry { name: symbol, changed }: &FunctionEntry) -> FunctionName {
    let (short, mut full) =
        demangle(symbol).map_or((format!("@{symbol}"), String::new()), |it| (it.short, it.full));
    if full == short {
        full.clear();
    }
    // The standard library defines placement `new` in a header, outside its namespace.
    let is_placement =
        ["operator new(unsigned long, void*)", "operator delete(void*, void*)"].contains(&&*full);
    let is_library = is_placement || is_of_library(&short);
    FunctionName { symbol: symbol.clone(), short, full, is_library, changed: *changed }
}

fn own_first<'a>(functions: impl Iterator<Item = &'a FunctionEntry>) -> Vec<FunctionName> {
    let (library, own): (Vec<_>, Vec<_>) = functions.map(name).partition(|it| it.is_library);
    own.into_iter().chain(library).collect()
}

/// The first of the user's own functions that some step changes. Failing that, the nearest to it.
pub(super) fn first(functions: &[FunctionEntry]) -> Option<&FunctionEntry> {
    let changed_first = || functions.iter().filter(|it| it.changed).chain(functions);
    changed_first().find(|function| !name(function).is_library).or_else(|| changed_first().next())
}

/// Demangling thousands of names would slow down each keystroke, so a long list waits to be asked for.
pub(super) fn at_a_glance(functions: &[FunctionEntry], shown: Option<&String>) -> Vec<FunctionName> {
    own_first(functions.iter().filter(|it| functions.len() <= FEW || Some(&it.name) == shown))
}

pub(super) fn names(
    session: &Session,
    NamesQuery { changed_by }: NamesQuery,
) -> Result<Vec<FunctionName>, Problem> {
    let wanted = changed_by.map(|step| changed_at(session, step)).transpose()?;
    Ok(own_first(
        functions(session).iter().filter(|it| wanted.as_ref().is_none_or(|all| all.contains(&it.name))),
    ))
}

fn changed_at(session: &Session, step: usize) -> Result<FxHashSet<String>, Problem> {
    if session.maker() != Maker::Passlens || !(1..=session.last_step()).contains(&step) {
        return Err(Problem::new(format!("The pipeline has no step {step}.")));
    }
    let mut run = Run::of_everything(session.module().clone());
    run.advance_to(&session.pipeline, step - 1)?;
    let before = run.module.clone();
    let mut changed = run.advance(&session.pipeline, &|_| false, &mut |_, _, _| {})?;
    let is_touched = |&id: &_| run.module.body(id).is_none() || header_differs(&before, &run.module, id);
    changed.extend(before.functions().map(|func| func.id()).filter(is_touched));
    Ok(changed.into_iter().map(|id| run.module.name_of(id).into()).collect())
}
