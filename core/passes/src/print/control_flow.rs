//! The passes that print an analysis of the control flow.

use passlens_analysis::{Facts, Frequencies, Loops};
use passlens_ir::print::FunctionPrinter;
use rustc_hash::FxHashMap;

pub(crate) fn dominator_tree(facts: Facts, out: &mut String) {
    let (names, tree) = (FunctionPrinter::new(facts.module(), facts.func()), facts.dominators());
    *out += &format!("DominatorTree for function: {}\n", facts.module().name_of(facts.func().id()));
    for &block in tree.preorder() {
        let level = tree.depth(block) as usize + 1;
        *out += &format!("{}[{level}] {}\n", indent(level), names.block(block));
    }
}

pub(crate) fn loops(facts: Facts, out: &mut String) {
    let (func, names, loops) =
        (facts.func(), FunctionPrinter::new(facts.module(), facts.func()), facts.get::<Loops>());
    *out += &format!("Loop info for function '{}':\n", facts.module().name_of(func.id()));
    for id in loops.outer_first() {
        let (header, depth) = (loops.header(id), loops.depth(loops.header(id)) as usize);
        let describe = |&block| {
            let roles = [
                (block == header, "<header>"),
                (func.successors(block).contains(&header), "<latch>"),
                (func.successors(block).iter().any(|&next| !loops.contains(id, next)), "<exiting>"),
            ];
            roles
                .into_iter()
                .filter(|(holds, _)| *holds)
                .fold(names.block(block), |text, (_, role)| text + role)
        };
        let blocks: Vec<String> = loops.blocks(id).iter().map(describe).collect();
        *out +=
            &format!("{}Loop at depth {depth} containing: {}\n", indent(2 * (depth - 1)), blocks.join(","));
    }
    for &(from, to) in loops.irreducible_edges() {
        *out += &format!(
            "Irreducible cycle closed by the edge from {} to {}\n",
            names.block(from),
            names.block(to)
        );
    }
}

pub(crate) fn block_frequencies(facts: Facts, out: &mut String) {
    let (func, names, frequencies) =
        (facts.func(), FunctionPrinter::new(facts.module(), facts.func()), facts.get::<Frequencies>());
    *out += &format!("block-frequency-info: {}\n", facts.module().name_of(func.id()));
    for block in func.blocks() {
        *out += &format!(" - {}: float = {:.6}\n", names.label(block), frequencies.of(block));
        let successors = func.successors(block);
        for (index, &next) in successors.iter().enumerate().filter(|_| successors.len() > 1) {
            let (percent, rule) =
                (100.0 * frequencies.probability(block, index), frequencies.heuristic(block));
            *out += &format!("     to {}: {percent:.2}% ({})\n", names.label(next), rule.describe());
        }
    }
}

pub(crate) fn must_execute(facts: Facts, out: &mut String) {
    let (func, names, loops) =
        (facts.func(), FunctionPrinter::new(facts.module(), facts.func()), facts.get::<Loops>());
    let proofs: FxHashMap<_, _> =
        loops.outer_first().map(|id| (id, facts.must_execute(&loops, id))).collect();
    *out += &format!("{} {{\n", names.header());
    for block in func.blocks() {
        *out += &format!("{}:\n", names.label(block));
        for inst in func.insts(block) {
            let sure = loops.around(block).filter(|id| proofs[id].reaches(facts, inst).is_ok());
            let headers: Vec<String> = sure.map(|id| names.label(loops.header(id))).collect();
            let remark = match headers.len() {
                0 => String::new(),
                1 => format!(" ; (mustexec in: {})", headers[0]),
                count => format!(" ; (mustexec in {count} loops: {})", headers.join(", ")),
            };
            *out += &format!("  {}{remark}\n", names.inst(inst));
        }
    }
    *out += "}\n";
}

/// Stops growing at a depth that no reader follows, so that the output stays linear.
fn indent(level: usize) -> String {
    "  ".repeat(level.min(64))
}
