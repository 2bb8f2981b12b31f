//! `print<scalar-evolution>`, in the layout of LLVM's.

use passlens_analysis::values::{Expr, ScalarEvolution};
use passlens_analysis::{Facts, LoopId};
use passlens_ir::print::FunctionPrinter;
use passlens_ir::{InstId, Op};

/// No more of the loops around a value are listed, so that the output stays linear.
const MOST_LOOPS: usize = 16;

pub(crate) fn scalar_evolution(facts: Facts, out: &mut String) {
    let (func, name) = (facts.func(), facts.module().name_of(facts.func().id()));
    let (evolution, names) = (facts.scalar_evolution(), FunctionPrinter::new(facts.module(), func));
    let global = names.value(facts.module().address_of(func.id()));
    *out += &format!("Printing analysis 'Scalar Evolution Analysis' for function '{name}':\n");
    // The loops come first, so that how deep their questions may go does not depend on what is printed.
    let counts: String =
        evolution.loops().inner_first().into_iter().map(|id| counts(facts, &evolution, &names, id)).collect();
    *out += &format!("Classifying expressions for: {global}\n");
    let is_listed = |&inst: &InstId| !matches!(func[inst].op, Op::ICmp(_) | Op::FCmp(_));
    out.extend(
        func.all_insts().filter(is_listed).filter_map(|inst| classified(facts, &evolution, &names, inst)),
    );
    *out += &format!("Determining loop execution counts for: {global}\n{counts}");
}

fn classified(
    facts: Facts,
    evolution: &ScalarEvolution,
    names: &FunctionPrinter,
    inst: InstId,
) -> Option<String> {
    let (expr, loops, block) = (evolution.of(inst.into())?, evolution.loops(), facts.func().block_of(inst));
    let mut text = format!("  {}\n  -->  {}", names.inst(inst), expr.text(names, evolution.flags_text(inst)));
    for (label, signed) in [("U", false), ("S", true)] {
        let (width, (low, high)) = (expr.width(), evolution.range(inst, signed)?);
        let [start, end] = [low, high + 1].map(|bound| Expr::number(width, bound as i64).constant());
        text +=
            &if start == end { format!(" {label}: full-set") } else { format!(" {label}: [{start},{end})") };
    }
    if let Some(id) = loops.innermost(block) {
        let last =
            evolution.on_leaving(&expr, id, None).map_or("<<Unknown>>".into(), |last| last.text(names, ""));
        let disposition = |id| {
            let word = match (evolution.is_invariant(&expr, id), evolution.is_computable(&expr, id)) {
                (true, _) => "Invariant",
                (_, true) => "Computable",
                _ => "Variant",
            };
            format!("{}: {word}", names.block(loops.header(id)))
        };
        let all: Vec<String> =
            loops.around(block).chain(loops.nested_in(id)).take(MOST_LOOPS).map(disposition).collect();
        text += &format!("\t\tExits: {last}\t\tLoopDispositions: {{ {} }}", all.join(", "));
    }
    Some(text + "\n")
}

fn counts(facts: Facts, evolution: &ScalarEvolution, names: &FunctionPrinter, id: LoopId) -> String {
    let (trips, title) =
        (evolution.trips(id), format!("Loop {}:", names.block(evolution.loops().header(id))));
    let typed = |count: &Expr| match count.as_signed() {
        Some(number) => format!("i{} {number}", count.width()),
        None => count.text(names, ""),
    };
    let line = |prefix: &str, kind: &str, count: Option<&Expr>| match count {
        Some(count) => format!("{title} {prefix}{kind}backedge-taken count is {}\n", typed(count)),
        None => format!("{title} {prefix}Unpredictable {kind}backedge-taken count.\n"),
    };
    let exits = |is_exact: bool| {
        let lines = trips.exits.iter().filter(|_| trips.exits.len() > 1).map(|exit| {
            let (kind, count) =
                if is_exact { ("", exit.exact.as_ref().ok()) } else { ("symbolic max ", exit.most.as_ref()) };
            let block = names.label(facts.func().block_of(exit.branch));
            format!(
                "  {kind}exit count for {block}: {}\n",
                count.map_or("***COULDNOTCOMPUTE***".into(), typed)
            )
        });
        lines.collect::<String>()
    };
    let most = trips
        .most
        .as_ref()
        .zip(evolution.most_back_edges(id))
        .map(|(most, number)| Expr::number(most.width(), number as i64));
    let multiple =
        trips.exact.is_ok().then(|| format!("{title} Trip multiple is {}\n", evolution.trip_multiple(id)));
    [
        line(if trips.exits.len() == 1 { "" } else { "<multiple exits> " }, "", trips.exact.as_ref().ok()),
        exits(true),
        line("", "constant max ", most.as_ref()),
        line("", "symbolic max ", trips.most.as_ref()),
        exits(false),
        multiple.unwrap_or_default(),
    ]
    .concat()
}
