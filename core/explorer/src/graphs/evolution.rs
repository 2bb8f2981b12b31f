//! The overlay of scalar evolution: each value's recurrence, and each loop's count or why it has none.

use passlens_analysis::values::{Expr, NoCount, ScalarEvolution};
use passlens_analysis::{Facts, LoopId};
use passlens_ir::print::FunctionPrinter;
use passlens_ir::{BlockId, InstId};
use passlens_passes::evidence::evolution::no_count;
use passlens_passes::{Prose, prose};
use passlens_views::Item;
use passlens_views::graphs::{Graph, Note, Remark, Tone};

use super::brief::shorten;
use super::sketch::Sketch;

/// The remark has the whole of a longer note.
const LONGEST_NOTE: usize = 32;

pub fn paint(graph: &mut Graph, facts: Facts, names: &FunctionPrinter) {
    let evolution = facts.scalar_evolution();
    graph.annotate(|item| {
        let (text, tone) = match item {
            Item::Inst(inst) => {
                let inst = InstId::from_u32(inst);
                let expr = evolution
                    .of(inst.into())
                    .filter(|expr| expr.any(&mut |atom| atom.counter().is_some()))?;
                // The box around it already names the loop, unless it belongs to another.
                let own = evolution
                    .loops()
                    .around(facts.func().block_of(inst))
                    .next()
                    .map(|id| evolution.loops().header(id));
                let own = own.map(|header| format!("<{}>", names.block(header))).unwrap_or_default();
                (expr.text(names, "").replace(&own, ""), Tone::Accent)
            }
            Item::Block(block) => {
                count_note(&evolution, evolution.loops().with_header(BlockId::from_u32(block))?, names)
            }
            _ => return None,
        };
        Some(Note::new(shorten(&without_types(&text), LONGEST_NOTE), tone))
    });
}

/// `(sext i32 %n to i64)` becomes `sext(%n)`.
fn without_types(text: &str) -> String {
    let (mut short, mut words) = (String::new(), text.split(' '));
    while let Some(word) = words.next() {
        let mut casts = ["sext", "zext", "trunc", "ptrtoint"].into_iter();
        if let Some((start, cast)) =
            casts.find_map(|it| Some((word.strip_suffix(it)?.strip_suffix('(')?, it)))
        {
            words.next();
            short.extend([start, cast, "("]);
        } else if word == "to" {
            short.pop();
            short.extend([words.next().unwrap_or_default().trim_start_matches(char::is_alphanumeric), " "]);
        } else {
            short.extend([word, " "]);
        }
    }
    short.pop();
    short
}

#[test]
fn a_cast_is_written_as_a_call() {
    assert_eq!(without_types("{%p,+,(8 * (sext i32 (1 + %n) to i64))}"), "{%p,+,(8 * sext((1 + %n)))}");
    assert_eq!(without_types("(zext i8 (trunc i64 %n to i8) to i32)"), "zext(trunc(%n))");
}

fn count_note(evolution: &ScalarEvolution, id: LoopId, names: &FunctionPrinter) -> (String, Tone) {
    let trips = evolution.trips(id);
    let runs = |count: &Expr| match count.as_unsigned() {
        Some(number) => (u128::from(number) + 1).to_string(),
        None => count.clone().offset(1).text(names, ""),
    };
    let why = match (&trips.exact, &trips.most) {
        (Ok(count), _) => return (format!("×{}", runs(count)), Tone::Good),
        (_, Some(most)) => return (format!("at most ×{}", runs(most)), Tone::Plain),
        (Err(NoCount::NeverLeaves), _) => "no exit",
        (Err(NoCount::Skippable { .. }), _) => "exit may be skipped",
        (Err(NoCount::NotAComparison { .. } | NoCount::NoCounter { .. }), _) => "no counter",
        (Err(NoCount::BoundVaries { .. }), _) => "bound varies",
        (Err(NoCount::MayWrap { .. }), _) => "may wrap",
        (Err(NoCount::MayMiss { .. }), _) => "may miss its bound",
        (Err(NoCount::OutOfBudget), _) => "too involved",
    };
    (format!("×? {why}"), Tone::Bad)
}

pub fn remark(sketch: &Sketch, inst: Option<InstId>, block: BlockId) -> Option<Remark> {
    let evolution = sketch.facts.scalar_evolution();
    let id = evolution.loops().innermost(block);
    let count = id.map(|id| count_in_words(&evolution, id));
    let Some((inst, expr)) = inst.and_then(|inst| Some((inst, evolution.of(inst.into())?))) else {
        return Some(sketch.remark(count?, []));
    };
    let value = passlens_ir::Value::Inst(inst);
    let Some(id) = id.filter(|&id| !evolution.is_invariant(&expr, id) && evolution.is_computable(&expr, id))
    else {
        let is_opaque = expr.as_atom().and_then(|atom| atom.value()) == Some(value);
        let summary = if is_opaque {
            prose!("{} follows no recurrence.", value)
        } else {
            prose!("{} is {}.", value, &expr)
        };
        return Some(sketch.remark(summary, count));
    };
    let steps = evolution.affine(&expr, id).map(|(start, step)| {
        let wrapping = match evolution.flags_text(inst) {
            "<nuw><nsw>" => "It never wraps.",
            "<nuw>" => "It never wraps as an unsigned number.",
            "<nsw>" => "It never wraps as a signed number.",
            _ => "Nothing shows that it never wraps.",
        };
        prose!("It starts at {}, and each iteration adds {}. {}", &start, &step, wrapping)
    });
    let last =
        evolution.on_leaving(&expr, id, None).map(|last| prose!("In the last iteration it is {}.", &last));
    Some(sketch.remark(prose!("{} is {}.", value, &expr), [steps, count, last].into_iter().flatten()))
}

fn count_in_words(evolution: &ScalarEvolution, id: LoopId) -> Prose {
    let (trips, header) = (evolution.trips(id), evolution.loops().header(id));
    let times = |count: &Expr| count.as_unsigned().map_or(count.into(), Prose::from);
    match (&trips.exact, &trips.most) {
        (Ok(count), _) => prose!(
            "Loop {} takes its back edge {} times, and its header runs once more.",
            header,
            times(count)
        ),
        (Err(why), Some(most)) => {
            prose!(
                "Loop {} takes its back edge at most {} times. It has no exact count: {}.",
                header,
                times(most),
                no_count(*why)
            )
        }
        (Err(why), None) => prose!("Loop {} has no count: {}.", header, no_count(*why)),
    }
}
