//! The loops of a function, and a search of its lines.

use passlens_analysis::{LoopId, Loops};
use passlens_ir::{BlockId, Op};
use passlens_views::graphs::{Landmark, Outline, OutlineQuery};
use passlens_views::search::Words;
use passlens_views::{Item, Problem, Side};
use rustc_hash::FxHashSet;

use super::brief::{brief, shorten};
use super::sketch::{LONGEST_NAME, block_item, count, inst_item};
use crate::{Printer, Session, Snapshot, Step};

/// A function with no more than this is taken in at a glance.
const FEW_BLOCKS: usize = 12;
const FEW_INSTS: usize = 150;
const MOST_LANDMARKS: usize = 100;
const LONGEST_LINE: usize = 80;

pub fn is_large(step: &Step) -> bool {
    let mut sides = Side::BOTH.into_iter().map(|side| &step[side].func);
    sides.any(|func| func.blocks().nth(FEW_BLOCKS).is_some() || func.all_insts().nth(FEW_INSTS).is_some())
}

/// `loop %22, line 4, inside %16`
pub fn loop_title(side: &Snapshot, printer: &Printer, loops: &Loops, id: LoopId) -> String {
    let name = |id| shorten(&printer.block(loops.header(id)), LONGEST_NAME);
    let mut lines =
        side.func.insts(loops.header(id)).filter_map(|inst| side.module.source_line(&side.func[inst]));
    let mut title = format!("loop {}", name(id));
    title.extend(lines.find(|&line| line > 0).map(|line| format!(", line {line}")));
    title.extend(loops.parent(id).map(|parent| format!(", inside {}", name(parent))));
    title
}

pub(super) fn outline(
    session: &Session,
    OutlineQuery { place, words }: &OutlineQuery,
) -> Result<Outline, Problem> {
    let (step, words) = (session.step(place)?, Words::new(words));
    let (mut landmarks, mut seen) = (Vec::new(), FxHashSet::default());
    let mut offer = |landmark: Landmark, more: &str| {
        if words.are_in(&format!("{} {more}", landmark.text)) && seen.insert(landmark.item) {
            landmarks.push(Landmark { text: shorten(&landmark.text, LONGEST_LINE), ..landmark });
        }
    };
    let after = &step[Side::After];
    let (printer, loops) = (after.printer(false), after.facts().get::<Loops>());
    for id in loops.outer_first() {
        let (header, text) = (loops.header(id), loop_title(after, &printer, &loops, id));
        let detail = count(loops.blocks(id).len(), "block", "blocks");
        offer(Landmark { item: block_item(header), text, detail, depth: loops.depth(header) }, "");
    }
    for side in [after, &step[Side::Before]].into_iter().filter(|_| !words.is_empty()) {
        let printer = side.printer(false);
        side.func.blocks().for_each(|block| lines(side, &printer, block, &mut offer));
    }
    let unlisted = landmarks.len().saturating_sub(MOST_LANDMARKS);
    landmarks.truncate(MOST_LANDMARKS);
    Ok(Outline { landmarks, unlisted })
}

/// Offers the block, its instructions and its cases. Each comes with more text by which it may be found.
fn lines(side: &Snapshot, printer: &Printer, block: BlockId, offer: &mut dyn FnMut(Landmark, &str)) {
    let (func, name) = (&side.func, printer.block(block));
    let landmark = |item: Item, text| Landmark { item, text, detail: format!("in {name}"), depth: 0 };
    offer(Landmark { detail: "block".into(), ..landmark(block_item(block), name.clone()) }, "");
    for inst in func.insts(block) {
        offer(landmark(inst_item(inst), brief(side.facts(), printer, inst)), &printer.inst(inst));
    }
    let last = func.terminator(block);
    if func[last].op == Op::Switch {
        for (&value, &target) in func.operands(last).iter().zip(func.successors(block)).skip(1) {
            let text = format!("case {}", printer.value(value));
            offer(landmark(block_item(target), text), "");
        }
    }
}
