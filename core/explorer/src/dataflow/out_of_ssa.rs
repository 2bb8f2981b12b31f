//! The board of leaving SSA form: the phis become copies, one edge at a time.

use passlens_analysis::registers::{EdgeCopies, Hazard, Method, Placement};
use passlens_ir::InstId;
use passlens_views::Problem;
use passlens_views::dataflow::{Board, Entry};

use super::Desk;
use super::desk::{caption, captioned, code, listed};
use crate::graphs::{block_item, count};

const METHODS: [(&str, &str, Method); 3] = [
    ("correct", "split edges, order the copies", Method::Correct),
    ("split-edges", "split edges only", Method::SplitEdges),
    ("naive", "naive", Method::Naive),
];
const RULES: [&str; 3] = [
    "x = φ(p: a, …) becomes the copy x = a on the edge from p.",
    "The lost copy: at the end of p, the copy also runs on p's other edges. So a critical edge gets a block of its own.",
    "The swap: phis all read before any writes. So the copies are ordered, and a cycle is broken by saving one value.",
];

pub(super) fn board(desk: &Desk) -> Result<Board, Problem> {
    let method = METHODS[desk.choose("method", "Method", &METHODS.map(|it| (it.0, it.1)), 0)?].2;
    let edges = desk.copies(method)?;
    let step = desk.stop(edges.len());
    let newest = step.checked_sub(1).filter(|_| desk.is_stopped());
    let is_wrong = |edge: &&EdgeCopies| edge.hazards.iter().any(|&hazard| !method.avoids(hazard));
    let lines = match newest {
        Some(at) => describe(desk, &edges[at], method),
        None if edges.is_empty() => vec!["There is no phi to replace. Run `mem2reg` first for some.".into()],
        None if step == 0 => vec![format!("Phis stand on {}.", count(edges.len(), "edge", "edges"))],
        None => match edges.iter().find(is_wrong) {
            Some(edge) => [
                vec!["The phis are gone, but the function may now be wrong.".into()],
                describe(desk, edge, method),
            ]
            .concat(),
            None => vec!["The phis are gone, and the function does what it did.".into()],
        },
    };
    let row = |at: usize| {
        let edge = &edges[at];
        let copies = edge.copies.iter().map(|&copy| (desk.assignment(copy), Entry::Member));
        let problems = edge.hazards.iter().map(|&hazard| {
            let name = if matches!(hazard, Hazard::Swap { .. }) { "swap" } else { "lost copy" };
            (format!("{name}{}", if method.avoids(hazard) { ", avoided" } else { "" }), Entry::Member)
        });
        let cells = if at < step { vec![copies.collect(), problems.collect()] } else { vec![Vec::new(); 2] };
        (desk.edge_name(edge), cells)
    };
    let graph = desk.code_with_copies(&edges, step, newest, method);
    Ok(Board {
        focus: newest.map(|at| block_item(edges[at].from)),
        step,
        steps: edges.len(),
        step_name: "Edge".into(),
        rules: RULES.map(String::from).into(),
        table: desk.table(&["Edge", "Copies", "Problems"], (edges.len(), newest), row, ""),
        ..captioned(graph, caption(&lines))
    })
}

fn describe(desk: &Desk, edge: &EdgeCopies, method: Method) -> Vec<String> {
    let (block, value) = (|it| code(desk.names.block(it)), |it: InstId| code(desk.names.value(it)));
    let place = match edge.placement {
        Placement::EndOfSource => format!("at the end of {}", block(edge.from)),
        Placement::StartOfTarget => format!("at the start of {}", block(edge.to)),
        Placement::OwnBlock => "in a new block, since the edge is critical".into(),
    };
    let copies = listed(edge.copies.iter().map(|&copy| desk.assignment(copy)));
    let hazard = |&hazard: &Hazard| {
        let (name, phi, victim) = match hazard {
            Hazard::LostCopy { phi, towards: Some(next) } => {
                ("lost copy", phi, format!("the way to {}", block(next)))
            }
            Hazard::LostCopy { phi, towards: None } => ("lost copy", phi, "the branch".into()),
            Hazard::Swap { phi, reader } => ("swap", phi, format!("the copy to {}", value(reader))),
        };
        match method.avoids(hazard) {
            true => format!("No {name} problem: {victim} still gets the old {}.", value(phi)),
            false => format!(
                "The {name} problem: {victim} wants the old {}, which is overwritten first.",
                value(phi)
            ),
        }
    };
    let summary = format!("For the edge {}: {copies}, {place}.", code(desk.edge_name(edge)));
    [summary].into_iter().chain(edge.hazards.iter().map(hazard)).collect()
}
