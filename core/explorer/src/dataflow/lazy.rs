//! The board of lazy code motion: its three analyses, and where they put each expression.

use passlens_analysis::dataflow::{LazyCodeMotion, Set, Unsolved};
use passlens_ir::BlockId;
use passlens_views::Problem;
use passlens_views::dataflow::{Board, Entry};
use passlens_views::graphs::{NodeKind, Note, Tone};
use passlens_views::listing::Change;
use rustc_hash::FxHashMap;

use super::analyses::Sets;
use super::desk::{caption, captioned};
use super::{Desk, Presented, Text};
use crate::graphs::{block_item, inst_item};

const VIEWS: [(&str, &str); 4] = [
    ("placement", "placement"),
    ("anticipated", "anticipated"),
    ("available", "available"),
    ("later", "later"),
];
const COLUMNS: [&str; 5] = ["Place", "EARLIEST", "LATER", "INSERT", "DELETE"];
const RULES: [&str; 5] = [
    "EARLIEST(p→b) = (ANTIN(b) − AVOUT(p)) − (ANTOUT(p) − KILL(p))",
    "LATER(p→b) = EARLIEST(p→b) ∪ (LATER(p) − ANTLOC(p))",
    "LATER(b) = ⋂ LATER(p→b) over the predecessors p of b, and ANTIN(b) for the entry",
    "INSERT(p→b) = LATER(p→b) − LATER(b)",
    "DELETE(b) = ANTLOC(b) − LATER(b)",
];
const CAPTIONS: [&str; 5] = [
    "The placement starts from two analyses: what is anticipated, and what is available. The menu Sets has both.",
    "EARLIEST: the first edge on which an expression is sure to be wanted, and has not been computed yet.",
    "LATER: how far down from there it can be put off. That ends at a use, and at a join with a path that has it.",
    "INSERT: the edges on which it cannot be put off any more, since the block below has it from another path.",
    "DELETE: the computations that every path now reaches with the value at hand.",
];

pub(super) fn board(desk: &Desk) -> Result<Board, Problem> {
    let view = desk.choose("sets", "Sets", &VIEWS, 0)?;
    let motion = LazyCodeMotion::new(desk.facts).map_err(|it: Unsolved| Problem::new(it.to_string()))?;
    let (sets, columns, about) = match VIEWS[view].0 {
        "anticipated" => (
            &motion.anticipation,
            ["ANTLOC", "KILL", "ANTIN", "ANTOUT"],
            "ANTLOC: computed in b, before any KILL. KILL: b defines an operand or, for a division, \
             has a call that may not return or a branch back round a cycle.",
        ),
        "available" => (
            &motion.availability,
            ["COMP", "KILL", "AVIN", "AVOUT"],
            "COMP: computed in b. KILL: b defines an operand.",
        ),
        "later" => (&motion.postponement, ["GEN", "ANTLOC", "LATERIN", "LATEROUT"], ""),
        _ => return Ok(placement(desk, &motion)),
    };
    let mut sets = Sets::new(&desk.names, sets, about);
    sets.columns = columns;
    let mut board = desk.solving(|plan| sets.work(plan))?;
    if about.is_empty() {
        let rules = [
            "LATERIN(b) = ⋂ (LATEROUT(p) ∪ EARLIEST(p→b)) over the predecessors p of b",
            "LATEROUT(b) = LATERIN(b) − ANTLOC(b)",
            "LATERIN of the entry is its ANTIN, and every other set starts full. Only edges add anything.",
        ];
        board.rules = rules.map(String::from).into();
    }
    Ok(board)
}

/// Each step adds one column.
fn placement(desk: &Desk, motion: &LazyCodeMotion) -> Board {
    let (func, step) = (desk.facts.func(), desk.stop(COLUMNS.len() - 1));
    let spelling = Sets::new(&desk.names, &motion.anticipation, "");
    let spell = |set: &Set| spelling.facts(set);
    let (mut rows, mut on_cfg) = (Vec::new(), FxHashMap::default());
    let mut add = |block: BlockId, to: Option<BlockId>, sets: [Vec<Text>; 4]| {
        let arrow = to.map(|to| format!("→{}", desk.names.block(to))).unwrap_or_default();
        let cell = |(column, set): (usize, &Vec<Text>)| {
            set.iter().filter(|_| column < step).map(|fact| (fact.to_string(), Entry::Member)).collect()
        };
        let (title, cells) = (desk.names.block(block) + &arrow, sets.iter().enumerate().map(cell).collect());
        rows.push((title, cells));
        // The CFG has the newest column, but keeps INSERT beside DELETE.
        if let Some(column) = step.min(3).checked_sub(1).filter(|&column| !sets[column].is_empty()) {
            let mut row = desk.set_row(&format!("{}{arrow}:", COLUMNS[column + 1]), &sets[column]);
            row.change = if column == 2 { Change::Added } else { Change::Same };
            on_cfg.entry(block_item(block)).or_insert_with(Vec::new).push((to.is_none(), row));
        }
    };
    let mut deleted = Vec::new();
    for block in func.blocks().filter(|&block| desk.facts.dominators().is_reachable(block)) {
        let mut delete = motion.anticipation.generated(block).clone();
        motion.anticipation.generated(block).ones().for_each(|it| delete.set(it, motion.deletes(block, it)));
        deleted.extend(delete.ones().filter_map(|it| motion.anticipation.maker(block, it)).map(inst_item));
        let later = spell(motion.later.at_start(block));
        let earliest = if block == func.entry() { later.clone() } else { Vec::new() };
        add(block, None, [earliest, later, Vec::new(), spell(&delete)]);
        let targets = func.successors(block);
        for (_, &to) in targets.iter().enumerate().filter(|(at, to)| !targets[..*at].contains(to)) {
            let sets = [motion.earliest(block, to), &motion.later_on(block, to), &motion.insert(block, to)];
            let [earliest, later, insert] = sets.map(spell);
            add(block, Some(to), [earliest, later, insert, Vec::new()]);
        }
    }
    let mut graph = desk.cfg("Lazy code motion", None);
    graph.annotate(|item| (step == 4 && deleted.contains(&item)).then(|| Note::new("DELETE", Tone::Bad)));
    for node in graph.nodes.iter_mut().filter(|node| node.kind == NodeKind::Block) {
        for (is_at_start, row) in node.item.and_then(|item| on_cfg.remove(&item)).into_iter().flatten() {
            node.rows.insert(if is_at_start { 0 } else { node.rows.len() }, row);
        }
    }
    let note = "These are the sets of the pass's first round. It goes round again while anything changes.";
    Board {
        step,
        steps: COLUMNS.len() - 1,
        step_name: "Set".into(),
        rules: RULES.map(String::from).into(),
        table: desk.table(&COLUMNS, (rows.len(), None), |at| rows[at].clone(), note),
        ..captioned(graph, caption(&[CAPTIONS[step].into()]))
    }
}
