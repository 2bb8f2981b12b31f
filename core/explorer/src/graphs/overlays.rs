//! What can be painted over the CFG: which instructions must execute, how often blocks run, and how values evolve.

use passlens_analysis::{Facts, Frequencies, Heuristic, Loops};
use passlens_ir::print::FunctionPrinter;
use passlens_ir::{BlockId, InstId};
use passlens_passes::{Prose, evidence, prose};
use passlens_views::Item;
use passlens_views::graphs::{Graph, Note, Overlay, Remark, Tone};
use rustc_hash::FxHashMap;

use super::evolution;
use super::sketch::Sketch;

/// How many of the loops around an instruction a remark covers.
const MOST_LOOPS: usize = 4;

pub fn paint(graph: &mut Graph, facts: Facts, overlay: Overlay) {
    match overlay {
        Overlay::None => {}
        Overlay::MustExecute => paint_must_execute(graph, facts),
        Overlay::Evolution => {
            evolution::paint(graph, facts, &FunctionPrinter::new(facts.module(), facts.func()))
        }
        Overlay::Frequency => paint_frequency(graph, facts),
    }
}

/// Each instruction is judged for its innermost loop. A block is judged by its first instruction.
fn paint_must_execute(graph: &mut Graph, facts: Facts) {
    let (func, loops) = (facts.func(), facts.get::<Loops>());
    let mut analyses = FxHashMap::default();
    let mut is_sure = |inst: InstId| {
        let id = loops.innermost(func.block_of(inst))?;
        Some(
            analyses.entry(id).or_insert_with(|| facts.must_execute(&loops, id)).reaches(facts, inst).is_ok(),
        )
    };
    graph.annotate(|item| {
        let (inst, yes, no) = match item {
            Item::Inst(inst) => (InstId::from_u32(inst), "✓", "?"),
            Item::Block(block) => (func.first_inst(BlockId::from_u32(block))?, "must", "maybe"),
            _ => return None,
        };
        Some(if is_sure(inst)? { Note::new(yes, Tone::Good) } else { Note::new(no, Tone::Bad) })
    });
}

fn paint_frequency(graph: &mut Graph, facts: Facts) {
    let frequencies = facts.get::<Frequencies>();
    let hottest = facts.func().blocks().map(|block| frequencies.of(block)).fold(1.0, f64::max);
    graph.annotate(|item| {
        let Item::Block(block) = item else { return None };
        let frequency = frequencies.of(BlockId::from_u32(block));
        let heat = 100.0 * frequency.ln_1p() / hottest.ln_1p();
        Some(Note::new(format!("×{}", rounded(frequency)), Tone::Heat(heat.round() as u8)))
    });
}

/// About three digits, however large or small the number is.
fn rounded(number: f64) -> String {
    let decimals = match number {
        0.0 => 0,
        ..1e-4 | 1e5.. => return format!("{number:.1e}"),
        ..0.01 => 4,
        ..10.0 => 2,
        ..100.0 => 1,
        _ => 0,
    };
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// Never 0% or 100% for an edge that is only very rare or very likely.
pub fn percent(chance: f64) -> String {
    match (chance * 100.0).round() {
        0.0 if chance > 0.0 => "<1%".into(),
        100.0 if chance < 1.0 => ">99%".into(),
        whole => format!("{whole}%"),
    }
}

pub fn remark(sketch: &Sketch, selection: Item) -> Option<Remark> {
    let block = sketch.block_at(selection)?;
    match sketch.settings.overlay {
        Overlay::None => None,
        Overlay::MustExecute => must_execute_remark(
            sketch,
            sketch.snapshot().inst(selection).or(sketch.facts.func().first_inst(block))?,
        ),
        Overlay::Evolution => evolution::remark(sketch, sketch.snapshot().inst(selection), block),
        Overlay::Frequency => Some(frequency_remark(sketch, block)),
    }
}

fn must_execute_remark(sketch: &Sketch, inst: InstId) -> Option<Remark> {
    let (facts, loops) = (sketch.facts, &sketch.loops);
    let verdict = |id| match facts.must_execute(loops, id).reaches(facts, inst) {
        Ok(()) => {
            prose!("In loop {} it must: every path of the first iteration reaches it.", loops.header(id))
        }
        Err(why_not) => {
            prose!("In loop {} it may not: {}.", loops.header(id), evidence::why_not_guaranteed(why_not))
        }
    };
    let verdicts: Vec<Prose> =
        loops.around(facts.func().block_of(inst)).take(MOST_LOOPS).map(verdict).collect();
    let summary = match verdicts.is_empty() {
        true => prose!("No loop holds {}.", inst),
        false => prose!("Must {} run once a loop is entered?", inst),
    };
    Some(sketch.remark(summary, verdicts))
}

fn frequency_remark(sketch: &Sketch, block: BlockId) -> Remark {
    let frequencies = sketch.facts.get::<Frequencies>();
    let summary = prose!("For each call, {} is expected to run ×{}.", block, rounded(frequencies.of(block)));
    let basis = match frequencies.heuristic(block) {
        Heuristic::Profile => "its `!prof` branch weights",
        Heuristic::Expected => "its condition, which is a constant or comes from `llvm.expect`",
        Heuristic::RarePath => {
            "a guess: paths that unwind, make a `cold` call or end in `unreachable` are rare"
        }
        Heuristic::LoopExit => "a guess: loops run many times",
        Heuristic::PointerCompare => "a guess: pointers are seldom equal or null",
        Heuristic::ZeroCompare => "a guess: integers are seldom zero or negative",
        Heuristic::FloatCompare => "a guess: floats are seldom equal, and hardly ever NaN",
        Heuristic::Even => "no evidence, so they are even",
    };
    let branches = sketch.facts.func().successors(block).len() > 1;
    sketch.remark(summary, branches.then(|| prose!("The odds of its branch rest on {}.", basis)))
}
