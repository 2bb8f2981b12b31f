//! Compiles the two sides of a step to x86-64.

#[cfg(test)]
mod tests;

use passlens_ir::Value;
use passlens_views::assembly::{
    Code, CodeQuery, FileQuery, Lane, Line, Request, Response, Role, Settings, Stay,
};
use passlens_views::listing::Change;
use passlens_views::{Item, Pair, Problem, Side};
use passlens_x86::listing::{self, Stage};
use passlens_x86::{Options, Syntax};

use crate::Step;
use crate::graphs::shorten_path;
use crate::names::{demangle, demangled_in};
use crate::text::item_of_value;
use crate::{Printer, Session};

/// More lanes than this would not fit beside the code.
const MOST_SLOT_LANES: usize = 12;

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Code(CodeQuery { place, settings }) => {
            let step = session.step(&place)?;
            Response::Code(Pair::from_fn(|side| code(&step, side, &settings)))
        }
        Request::File(FileQuery { place, intel }) => {
            let options = Options { syntax: syntax(intel), ..Options::default() };
            Response::File(
                passlens_x86::compile(&session.whole_module(&place, Side::After)?, options)
                    .map_err(problem)?,
            )
        }
    })
}

fn syntax(intel: bool) -> Syntax {
    if intel { Syntax::Intel } else { Syntax::Att }
}

fn problem(error: passlens_x86::Error) -> Problem {
    Problem::new(demangled_in(&error.to_string()))
}

fn code(step: &Step, side: Side, settings: &Settings) -> Result<Code, Problem> {
    let stage = if settings.before_allocation { Stage::Selected } else { Stage::Allocated };
    let listing = listing::list(&step[side].module, &step[side].func, syntax(settings.intel), stage)
        .map_err(problem)?;
    let describer = Describer { step, side, printer: step[side].printer(false) };
    let mut lines = Vec::new();
    let mut kept_before = vec![0];
    let mut previous_block = None;
    for line in &listing.lines {
        // A block that is only fallen into gets a heading if it starts another block of the IR.
        if !line.text.is_empty() || previous_block != Some(line.block) {
            lines.push(describer.line(line));
        }
        previous_block = Some(line.block);
        kept_before.push(lines.len());
    }
    let lanes = if settings.live_ranges { listing.lanes } else { Vec::new() };
    let hidden_slots = lanes.iter().filter(|lane| lane.is_spill_slot).count().saturating_sub(MOST_SLOT_LANES);
    let lanes =
        lanes[..lanes.len() - hidden_slots].iter().map(|lane| describer.lane(lane, &kept_before)).collect();
    Ok(Code { lines, lanes, hidden_slots })
}

struct Describer<'a> {
    step: &'a Step,
    side: Side,
    printer: Printer<'a>,
}

impl Describer<'_> {
    fn named(&self, value: Value) -> Option<(Item, String)> {
        Some((item_of_value(&self.step[self.side].module, value)?, self.printer.value(value)))
    }

    fn line(&self, line: &listing::Line) -> Line {
        let (snapshot, changes) = (&self.step[self.side], &self.step.changes);
        // A load that was folded in is what a reader looks for on the line.
        let insts = if line.role == listing::Role::Load {
            [line.folded, line.origin]
        } else {
            [line.origin, line.folded]
        };
        let insts: Vec<_> = insts.into_iter().flatten().collect();
        let mut items: Vec<Item> = insts.iter().map(|inst| Item::Inst(inst.as_u32())).collect();
        let mut note = insts.first().map(|&inst| self.printer.inst(inst)).unwrap_or_default();
        if line.role == listing::Role::Label {
            (items, note) = (vec![Item::Block(line.block.as_u32())], self.printer.block(line.block));
        } else if let Some((item, name)) = line.moved.and_then(|value| self.named(value)) {
            items.push(item);
            note = name;
        }
        let change = insts
            .iter()
            .map(|&inst| changes.of_inst(inst))
            .find(|&it| it != Change::Same && it != Change::Changed);
        let callee = line.origin.and_then(|inst| snapshot.module.call_site(&snapshot.func, inst)?.function);
        let callee = callee.filter(|_| line.text.starts_with("call")).map(|it| snapshot.module.name_of(it));
        let (text, symbol) = demangled(&line.text, callee.as_deref()).unzip();
        Line {
            text: text.unwrap_or_else(|| line.text.clone()),
            symbol,
            role: role(line),
            items,
            note: demangled_in(&note),
            c_line: insts.first().and_then(|&inst| snapshot.module.source_line(&snapshot.func[inst])),
            change: change.unwrap_or_default(),
            depth: line.depth,
        }
    }

    fn lane(&self, lane: &listing::Lane, kept_before: &[usize]) -> Lane {
        let stays = lane.stays.iter().map(|(lines, value)| Stay {
            lines: kept_before[lines.start]..kept_before[lines.end],
            value: value.and_then(|value| self.named(value)),
        });
        let stays = stays.filter(|stay| !stay.lines.is_empty()).collect();
        Lane { name: lane.name.clone(), is_spill_slot: lane.is_spill_slot, stays }
    }
}

/// An instruction with the name of its mangled symbol, as `objdump -C` shows it, and that symbol.
/// The backend calls a `callee` whose symbol needs quotes, as many of Rust's do, by an alias.
fn demangled(text: &str, callee: Option<&str>) -> Option<(String, String)> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_$.".contains(letter));
    words.map(|word| word.trim_start_matches('$')).find_map(|word| {
        let symbol = callee.filter(|_| word.starts_with(".Lname")).unwrap_or(word);
        let name = shorten_path(&demangle(symbol)?.short);
        Some((text.replacen(word, name.trim_start_matches('@'), 1), symbol.into()))
    })
}

fn role(line: &listing::Line) -> Role {
    match line.role {
        listing::Role::Label => Role::Label,
        listing::Role::Plain => Role::Plain,
        listing::Role::Load => Role::Load,
        listing::Role::Store if line.folded.is_some() => Role::Update,
        listing::Role::Store => Role::Store,
        listing::Role::Spill => Role::Spill,
        listing::Role::Reload => Role::Reload,
        listing::Role::Copy => Role::Copy,
        listing::Role::Frame => Role::Frame,
    }
}
