//! One side of a run, stopped after some number of instructions.

use passlens_interp::{Machine, Stream};
use passlens_ir::{Function, InstId, Op, Value};
use passlens_views::listing::{Change, Line};
use passlens_views::run::{Moment, MomentQuery, Object, Row, STEP_BUDGET};
use passlens_views::{Item, Problem};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Contest;
use crate::names::{demangle, demangled_in};
use crate::{Printer, Session};

const MOST_ROWS: usize = 400;
const MOST_FRAMES: usize = 6;
const MOST_OUTPUT: usize = 20_000;

/// Runs to the end, or for `count` instructions.
fn advance(machine: &mut Machine, count: Option<u64>) {
    let Some(count) = count else { return machine.run_until(u64::MAX) };
    for _ in 0..count.min(STEP_BUDGET) {
        machine.run_until(machine.steps() + 1);
    }
}

pub(super) fn moment(session: &Session, query: &MomentQuery) -> Result<Moment, Problem> {
    let contest = Contest::new(session, &query.run.place)?;
    let (_, input) = contest.prepare(&query.run.input)?;
    let start = contest.machines(&input)?[query.side].clone();
    let mut machine = start.clone();
    advance(&mut machine, query.at);
    // A function that has returned has no values left, so they are those of one instruction earlier.
    let mut framed = if machine.site().is_some() { machine.clone() } else { start };
    if machine.site().is_none() {
        advance(&mut framed, Some(machine.totals().instructions.saturating_sub(1)));
    }
    let output = [Stream::Output, Stream::Error].map(|stream| machine.take_output(stream)).concat();
    let module = machine.module();
    let subject = &query.run.place.function;
    let function = framed.site().map(|site| site.function).or(module.find_global(subject));
    let func = function.and_then(|function| module.body(function)).expect("the function has run");
    let shares_items = module.name_of(func.id()) == **subject;
    let change = |inst| if shares_items { contest.step.changes.of_inst(inst) } else { Change::Same };
    let mut rows = rows(func, &Printer::new(module, func, query.metadata), &machine, &framed, &change);
    let current = machine.site().map(|site| Item::Inst(site.inst.as_u32()));
    let middle = rows.iter().position(|row| Some(row.line.item) == current).unwrap_or(0);
    rows.drain(..middle.saturating_sub(MOST_ROWS / 2).min(rows.len().saturating_sub(MOST_ROWS)));
    rows.truncate(MOST_ROWS);
    Ok(Moment {
        stack: framed
            .backtrace()
            .take(MOST_FRAMES)
            .rev()
            .map(|site| module.name_of(site.function))
            .map(|symbol| demangle(&symbol).map_or(symbol.into(), |name| name.short))
            .collect(),
        rows,
        current,
        has_failed: machine.ending().is_some_and(|ending| !ending.is_defined()),
        shares_items,
        memory: memory(&machine, query.values),
        more_objects: machine.objects(0).count().saturating_sub(query.values),
        output: String::from_utf8_lossy(&output[output.len().saturating_sub(MOST_OUTPUT)..]).into(),
    })
}

/// The counts are those of `machine`, and the values those of `framed`.
fn rows(
    func: &Function,
    printer: &Printer,
    machine: &Machine,
    framed: &Machine,
    change: &dyn Fn(InstId) -> Change,
) -> Vec<Row> {
    let counts: FxHashMap<InstId, u64> = machine.counts(func.id()).into_iter().collect();
    let values: FxHashMap<Value, String> = framed.values().into_iter().collect();
    let invented: FxHashSet<Value> = machine
        .invented()
        .filter(|(site, _)| site.function == func.id())
        .map(|(site, _)| site.inst.into())
        .collect();
    let row = |item, text: String, change, count, value: Option<Value>| Row {
        line: Line { item, text: demangled_in(&text), change },
        count,
        is_invented: value.is_some_and(|value| invented.contains(&value)),
        value: value.and_then(|value| values.get(&value)).map(|value| demangled_in(value)),
    };
    let mut rows: Vec<Row> = func
        .args()
        .map(|arg| row(Item::Arg(arg.as_u32()), printer.value(arg), Change::Same, None, Some(arg.into())))
        .collect();
    for block in func.blocks() {
        let entered = counts.get(&func.first_non_phi(block)).copied().unwrap_or(0);
        let label = format!("{}:", printer.block(block).trim_start_matches('%'));
        rows.push(row(Item::Block(block.as_u32()), label, Change::Same, Some(entered), None));
        for inst in func.insts(block) {
            let count =
                if func[inst].op == Op::Phi { entered } else { counts.get(&inst).copied().unwrap_or(0) };
            rows.push(row(
                Item::Inst(inst.as_u32()),
                printer.inst(inst),
                change(inst),
                Some(count),
                Some(inst.into()),
            ));
        }
    }
    rows
}

fn memory(machine: &Machine, most: usize) -> Vec<Object> {
    machine
        .objects(most)
        .take(most)
        .map(|object| Object {
            name: demangled_in(&object.name),
            shape: object.shape,
            remark: object.remark.map(Into::into),
            elements: object.elements.iter().map(|it| demangled_in(it)).collect(),
            is_cut_short: object.is_cut_short,
        })
        .collect()
}
