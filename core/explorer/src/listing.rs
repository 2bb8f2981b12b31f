//! Lays the two sides of a step next to each other, line by line.

use std::ops::Range;

use passlens_analysis::Loops;
use passlens_ir::{BlockId, GlobalId, InstId};
use passlens_passes::Event;
use passlens_views::listing::{Change, Line, Listing, Request, Response, Row};
use passlens_views::{Item, Pair, Problem, Side};
use rustc_hash::FxHashMap;

use crate::names::demangled_in;
use crate::overview::{changed_callees, header_differs};
use crate::timeline::{Origin, longest_rising};
use crate::{Printer, Session, Step, related};

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Listing(query) => Response::Listing(listing(&*session.step(&query.place)?, query.metadata)),
        Request::Related(query) => Response::Related(related::related(session, &query.place, query.item)?),
    })
}

/// A line of one side, before it has a row.
pub(crate) struct Entry {
    pub line: Line,
    depth: u32,
}

fn listing(step: &Step, metadata: bool) -> Listing {
    let printers = Pair::from_fn(|side| step[side].printer(metadata));
    let (before, after) = (&step[Side::Before], &step[Side::After]);
    let callees = changed_callees(&before.module, &after.module, &after.func);
    let mut rows = align(Pair::from_fn(|side| entries(step, side, &printers[side], &callees)));
    let fates = fates(&step.record.lineage);
    for row in &mut rows {
        row.note = note(step, &printers, &fates, row);
        // With its metadata, a line is exactly as LLVM writes it.
        if !metadata {
            for line in [&mut row.lines.before, &mut row.lines.after].into_iter().flatten() {
                line.text = demangled_in(&line.text);
            }
        }
    }
    Listing { loops: loop_rows(step, &rows), rows }
}

pub(crate) fn entries(step: &Step, side: Side, printer: &Printer, callees: &[GlobalId]) -> Vec<Entry> {
    let (func, loops) = (&step[side].func, step[side].facts().get::<Loops>());
    let header = |global: GlobalId| {
        let same = !header_differs(&step[Side::Before].module, &step[Side::After].module, global);
        let change = if same { Change::Same } else { Change::Changed };
        Entry {
            line: Line { item: Item::Global(global.as_u32()), text: printer.header(global), change },
            depth: 0,
        }
    };
    let mut entries = vec![header(func.id())];
    for block in func.blocks() {
        let text = format!("{}:", &printer.block(block)[1..]);
        let label = Line { item: Item::Block(block.as_u32()), text, change: step.changes.of_block(block) };
        let lines = [label].into_iter().chain(
            func.insts(block).map(|inst| with_records(step.line(printer, inst), printer.records(inst))),
        );
        let depth = loops.depth(block);
        entries.extend(lines.map(|line| Entry { line, depth }));
    }
    entries.extend(callees.iter().copied().map(header));
    entries
}

/// Debug records have no identity of their own, so they share the line of the instruction below them.
fn with_records(line: Line, records: Vec<String>) -> Line {
    Line { text: records.into_iter().chain([line.text]).collect::<Vec<_>>().join("\n"), ..line }
}

/// Puts as many unmoved lines as possible level with themselves, and gives each other line a row alone.
fn align(entries: Pair<Vec<Entry>>) -> Vec<Row> {
    let positions: FxHashMap<Item, usize> =
        entries.after.iter().enumerate().map(|(at, it)| (it.line.item, at)).collect();
    let unmoved = entries.before.iter().enumerate().filter(|(_, entry)| entry.line.change != Change::Moved);
    let candidates: Vec<_> =
        unmoved.filter_map(|(at, entry)| Some((at, *positions.get(&entry.line.item)?))).collect();
    let ends = (entries.before.len(), entries.after.len());

    let mut rows = Vec::new();
    let mut push = |before: Option<Entry>, after: Option<Entry>| {
        if let Some(depth) = after.as_ref().or(before.as_ref()).map(|entry| entry.depth) {
            let lines = Pair { before: before.map(|it| it.line), after: after.map(|it| it.line) };
            rows.push(Row { lines, note: None, depth });
        }
    };
    let (mut before, mut after) = (entries.before.into_iter(), entries.after.into_iter());
    let mut next = (0, 0);
    for (old, new) in longest_rising(&candidates).into_iter().chain([ends]) {
        before.by_ref().take(old - next.0).for_each(|entry| push(Some(entry), None));
        after.by_ref().take(new - next.1).for_each(|entry| push(None, Some(entry)));
        push(before.next(), after.next());
        next = (old + 1, new + 1);
    }
    rows
}

/// The event that says what became of each instruction that is gone.
fn fates(lineage: &[Event]) -> FxHashMap<InstId, Event> {
    let subject = |event: &Event| match *event {
        Event::Merged { inst, .. } | Event::Replaced { inst, .. } => Some((inst, *event)),
        _ => None,
    };
    lineage.iter().filter_map(subject).collect()
}

fn note(
    step: &Step,
    printers: &Pair<Printer>,
    fates: &FxHashMap<InstId, Event>,
    row: &Row,
) -> Option<String> {
    let (line, side) = match (&row.lines.before, &row.lines.after) {
        (Some(line), None) => (line, Side::Before),
        (None, Some(line)) => (line, Side::After),
        _ => return None,
    };
    let inst = step[side].inst(line.item)?;
    let block_on = |side: Side, inst: InstId| {
        let func = &step[side].func;
        func.has_inst(inst).then(|| printers[side].block(func.block_of(inst)))
    };
    match (line.change, side, fates.get(&inst)) {
        (Change::Moved, Side::Before, _) => Some(format!("moved to {}", block_on(Side::After, inst)?)),
        (Change::Moved, Side::After, _) => Some(format!("moved from {}", block_on(Side::Before, inst)?)),
        (Change::Added, ..) => Some(match step.changes.origin(inst)? {
            Origin::Here(original) => format!("copied from {}", block_on(Side::Before, original)?),
            Origin::Callee(callee, _) => {
                demangled_in(&format!("copied from @{}", step[Side::Before].module.name_of(callee)))
            }
        }),
        (Change::Same, ..) if step.changes.scaffolding.has_inst(inst) => Some("for the loop's form".into()),
        (Change::Removed, _, Some(&Event::Merged { into, .. })) => {
            Some(format!("now done once, in {}", block_on(Side::After, into)?))
        }
        (Change::Removed, _, Some(&Event::Replaced { by, .. })) => {
            let survives = by.as_inst().is_none_or(|inst| step[Side::After].func.has_inst(inst));
            survives.then(|| format!("replaced by {}", printers.after.value(by)))
        }
        _ => None,
    }
}

fn loop_rows(step: &Step, rows: &[Row]) -> Vec<Range<usize>> {
    let after = &step[Side::After];
    let items = rows.iter().enumerate().filter_map(|(at, row)| Some((row.lines.after.as_ref()?.item, at)));
    let row_of: FxHashMap<Item, usize> = items.collect();
    let first = |block: &BlockId| row_of[&Item::Block(block.as_u32())];
    let last = |block: &BlockId| row_of[&Item::Inst(after.func.terminator(*block).as_u32())];
    let loops = after.facts().get::<Loops>();
    let span = |blocks: &[BlockId]| Some(blocks.iter().map(first).min()?..blocks.iter().map(last).max()? + 1);
    loops.outer_first().filter_map(|id| span(loops.blocks(id))).collect()
}
