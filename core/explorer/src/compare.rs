//! Compares what two pipelines make of one function.
//!
//! Two runs share the ids of the input's instructions and blocks, and no others. What the passes added
//! is matched by its text, with the numbers of unnamed values left out.

use std::rc::Rc;

use passlens_ir::GlobalId;
use passlens_views::compare::{CompareQuery, Comparison, Request, Response};
use passlens_views::listing::{Change, Line, Listing};
use passlens_views::syntax::{Token, tokens};
use passlens_views::{Item, Pair, Place, Problem, Side};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::listing::{Entry, align, entries};
use crate::{Session, overview};

pub(crate) fn answer(session: &Session, Request::Compare(query): Request) -> Result<Response, Problem> {
    let CompareQuery { place, rival: wanted, metadata } = query;
    let function = session.function_at(&place)?;
    let rival = session.rival(&wanted.passes)?;
    let sessions = Pair { before: session, after: &*rival };
    let last_steps = Pair::from_fn(|side| sessions[side].modules().len() - 1);
    let step = wanted.step.unwrap_or(usize::MAX).min(last_steps.after);
    let lines = |session: &Session, step: usize| lines_after(session, &place.function, step, metadata);
    let listing =
        listing(session, function, Pair { before: lines(session, place.step)?, after: lines(&rival, step)? });
    let states = Pair::from_fn(|side| states(sessions[side], &place.function));
    Ok(Response::Compare(Comparison {
        steps: overview::steps(&rival, Some(function)),
        step,
        listing: Rc::new(listing),
        first_difference: first_difference(&states),
        last_steps,
        same_result: states.before.last().map(|state| &state.1) == states.after.last().map(|state| &state.1),
    }))
}

fn lines_after(
    session: &Session,
    function: &str,
    step: usize,
    metadata: bool,
) -> Result<Vec<Entry>, Problem> {
    let sides = session.sides(&Place { function: function.into(), step, decision: None })?;
    Ok(entries(&sides, Side::After, &sides[Side::After].printer(metadata), &[]))
}

/// The function's lines after a step. Once it is removed, it has none.
pub(crate) fn text_after(session: &Session, function: &str, step: usize) -> Vec<String> {
    lines_after(session, function, step, false).into_iter().flatten().map(|entry| entry.line.text).collect()
}

/// The function's text after each step that changes it, from the input on.
fn states(session: &Session, function: &str) -> Vec<(usize, Vec<String>)> {
    let mut states: Vec<_> =
        (0..session.modules().len()).map(|step| (step, text_after(session, function, step))).collect();
    states.dedup_by(|later, earlier| later.1 == earlier.1);
    states
}

fn first_difference(states: &Pair<Vec<(usize, Vec<String>)>>) -> Option<Pair<usize>> {
    let shared = states.before.iter().zip(&states.after).take_while(|(one, other)| one.1 == other.1).count();
    // A pipeline that has made all its changes is shown at its last.
    let steps = Pair::from_fn(|side| states[side][shared.min(states[side].len() - 1)].0);
    (shared < states.before.len().max(states.after.len())).then_some(steps)
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    OfInput(Item),
    /// The text, and how often it has occurred so far.
    Added(String, usize),
}

fn without_numbers(text: &str) -> String {
    let is_number = |name: &str| name.trim_matches(['%', ':']).parse::<u32>().is_ok();
    if is_number(text) {
        return ":".into();
    }
    tokens(text)
        .into_iter()
        .map(|(token, text)| if token == Token::Local && is_number(text) { "%" } else { text })
        .collect()
}

fn listing(session: &Session, function: GlobalId, mut entries: Pair<Vec<Entry>>) -> Listing {
    let input = session.body_for_reasons(0, function);
    let keys = Pair::from_fn(|side| {
        let mut seen: FxHashMap<String, usize> = FxHashMap::default();
        let key = |Entry { line, .. }: &Entry| match line.item {
            Item::Inst(id) if id as usize >= input.inst_capacity() => added(&mut seen, line),
            Item::Block(id) if id as usize >= input.block_capacity() => added(&mut seen, line),
            item => Key::OfInput(item),
        };
        entries[side].iter().map(key).collect::<Vec<_>>()
    });
    // From here on a line's item is its key's number, the same on both sides.
    let mut numbers: FxHashMap<&Key, u32> = FxHashMap::default();
    for (entry, key) in
        entries.before.iter_mut().chain(&mut entries.after).zip(keys.before.iter().chain(&keys.after))
    {
        let next = numbers.len() as u32;
        let number = *numbers.entry(key).or_insert(next);
        let item =
            if matches!(entry.line.item, Item::Inst(_)) { Item::Inst(number) } else { Item::Block(number) };
        (entry.line.item, entry.line.change) = (item, Change::Same);
    }
    let present =
        Pair::from_fn(|side| entries[side].iter().map(|entry| entry.line.item).collect::<FxHashSet<_>>());
    let mut rows = align(entries);
    for row in &mut rows {
        match (&mut row.lines.before, &mut row.lines.after) {
            (Some(one), Some(other)) if without_numbers(&one.text) != without_numbers(&other.text) => {
                (one.change, other.change) = (Change::Changed, Change::Changed);
            }
            (Some(line), None) => {
                line.change = if present.after.contains(&line.item) { Change::Moved } else { Change::Removed }
            }
            (None, Some(line)) => {
                line.change = if present.before.contains(&line.item) { Change::Moved } else { Change::Added }
            }
            _ => {}
        }
    }
    Listing { rows, loops: Vec::new() }
}

fn added(seen: &mut FxHashMap<String, usize>, line: &Line) -> Key {
    let text = without_numbers(&line.text);
    let count = seen.entry(text.clone()).or_default();
    *count += 1;
    Key::Added(text, *count)
}
