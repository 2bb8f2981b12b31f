//! The board of a dataflow analysis: its sets on the CFG and in a table, and what the last visit did.

use passlens_analysis::dataflow::{Direction, Order, Unsolved};
use passlens_ir::BlockId;
use passlens_views::dataflow::{Board, Entry, Table};
use passlens_views::graphs::{Graph, NodeKind, Note, Remark, Row, Tone};
use passlens_views::listing::Change;
use passlens_views::{Item, Problem};
use rustc_hash::{FxHashMap, FxHashSet};

use super::desk::{Cells, caption, captioned, code, listed};
use super::{BlockSets, Desk, Plan, Text, Worked, path};
use crate::graphs::{block_item, count, inst_item, shorten};

/// Each with its name in the setting `order`.
pub const ORDERS: [(&str, Order); 3] =
    [("reverse-postorder", Order::ReversePostorder), ("postorder", Order::Postorder), ("text", Order::Text)];
/// A set on the CFG always takes so many characters, so that no block moves as the sets change.
const SET_WIDTH: usize = 38;

impl Desk<'_> {
    pub fn solving(&self, work: impl FnOnce(Plan) -> Result<Worked, Unsolved>) -> Result<Board, Problem> {
        let settings = &self.query.settings;
        let order = ORDERS.iter().find(|it| Some(it.0) == settings.get("order")).map(|it| it.1);
        let worked = work(Plan { order, stop: settings.step() });
        let usual = worked.as_ref().ok().and_then(|worked| ORDERS.iter().position(|it| it.1 == worked.order));
        let titles = ["reverse postorder", "postorder", "as in the text"];
        self.choose("order", "Order", &[0, 1, 2].map(|at| (ORDERS[at].0, titles[at])), usual.unwrap_or(0))?;
        let worked = worked.map_err(|unsolved| Problem::new(unsolved.to_string()))?;

        let visited = worked.earlier.as_ref().map(|_| worked.visits[worked.step - 1].block);
        let picked = settings.picked().and_then(|pick| path::explain(self, &worked, pick));
        let (current, remark) = match picked {
            Some((block, remark)) => (Some(block), remark),
            None => (visited, self.progress(&worked)),
        };
        let row = |at: usize| {
            let sets = &worked.blocks[at];
            (
                self.names.block(sets.block),
                cells(sets, worked.earlier.as_ref().filter(|_| Some(sets.block) == visited)),
            )
        };
        let rows = (worked.blocks.len(), worked.blocks.iter().position(|sets| Some(sets.block) == current));
        let columns = [&["Block"], &worked.columns[..]].concat();
        let hint = "Pick a fact to see the path that put it there.";
        let focus = current.map(block_item);
        Ok(Board {
            focus,
            step: worked.step,
            steps: worked.visits.len(),
            step_name: "Visit".into(),
            table: Table { has_paths: true, ..self.table(&columns, rows, row, hint) },
            rules: worked.equations.clone(),
            ..captioned(self.cfg_with_sets(&worked, focus, visited), remark)
        })
    }

    fn cfg_with_sets(&self, worked: &Worked, focus: Option<Item>, visited: Option<BlockId>) -> Graph {
        let mut graph = self.cfg("Dataflow", focus);
        let labels: FxHashMap<_, _> = worked.labels.iter().map(|(inst, it)| (inst_item(*inst), it)).collect();
        graph.annotate(|item| labels.get(&item).map(|&label| Note::new(label, Tone::Accent)));
        let sets: FxHashMap<_, _> = worked.blocks.iter().map(|it| (Some(block_item(it.block)), it)).collect();
        for node in graph.nodes.iter_mut().filter(|node| node.kind == NodeKind::Block) {
            let own = sets[&node.item];
            let named = worked.columns.iter().zip(&own.sets);
            let mut rows: Vec<Row> = named.map(|(name, set)| self.set_row(name, set)).collect();
            let start = rows.len() - 2;
            for (end, old) in
                worked.earlier.iter().flatten().enumerate().filter(|_| Some(own.block) == visited)
            {
                rows[start + end].change =
                    if own.ends()[end] == *old { Change::Same } else { Change::Changed };
            }
            node.rows.insert(0, rows.remove(start));
            node.rows.extend(rows);
        }
        graph
    }

    pub(super) fn set_row(&self, name: &str, set: &[Text]) -> Row {
        let members = if set.is_empty() { "∅".into() } else { set.join(", ") };
        let text = format!("{name:<4} {members}");
        let text = if self.is_whole() { text } else { format!("{:SET_WIDTH$}", shorten(&text, SET_WIDTH)) };
        Row { text, ..Row::default() }
    }

    fn progress(&self, worked: &Worked) -> Remark {
        let name = |&block: &BlockId| self.names.block(block);
        let (mut lines, mut badges) = (Vec::new(), Vec::new());
        if let Some(earlier) = &worked.earlier {
            let visit = worked.visits[worked.step - 1];
            let own = worked.blocks.iter().find(|it| it.block == visit.block).expect("it was visited");
            let (end, targets) = match worked.direction {
                Direction::Forward => (1, "successors"),
                Direction::Backward => (0, "predecessors"),
            };
            let (old, new, column) =
                (&earlier[end], own.ends()[end], worked.columns[own.sets.len() - 2 + end]);
            let changes = [("gains", missing(new, old)), ("loses", missing(old, new))];
            let changes = changes.iter().filter(|it| !it.1.is_empty());
            let changes: Vec<_> = changes.map(|(verb, facts)| format!("{verb} {}", listed(facts))).collect();
            let changes = if changes.is_empty() { "changes".into() } else { changes.join(" and ") };
            let has_targets = !worked.direction.targets(self.facts.func(), visit.block).is_empty();
            let effect = match (visit.changed, has_targets) {
                (true, true) => format!("{changes}, so its {targets} must be visited"),
                (true, false) => changes,
                (false, _) => "stays as it was".into(),
            };
            lines.push(format!("{column} of {} {effect}.", code(name(&visit.block))));
            badges.push((block_item(visit.block).to_string(), Note::new("visited", Tone::Accent)));
        } else if worked.step == 0 {
            lines.push("Every block has its initial value.".into());
        }
        let visits = count(worked.step, "visit", "visits");
        lines.push(match (&worked.failure, worked.step == worked.visits.len()) {
            (Some(failure), true) => format!("The analysis stopped after {visits}: {failure}"),
            (None, true) => format!("The worklist is empty: this is the fixed point, after {visits}."),
            (_, false) => format!("The worklist: {}.", listed(worked.worklist.iter().map(name))),
        });
        Remark { badges, ..caption(&lines) }
    }
}

/// The facts of `set` that `other` lacks.
fn missing<'a>(set: &'a [Text], other: &[Text]) -> Vec<&'a Text> {
    let other: FxHashSet<&Text> = other.iter().collect();
    set.iter().filter(|fact| !other.contains(fact)).collect()
}

/// `earlier` is IN and OUT before the visit, if this block has just had one.
fn cells(sets: &BlockSets, earlier: Option<&[Vec<Text>; 2]>) -> Cells {
    let start = sets.sets.len() - 2;
    let cell = |(column, set): (usize, &Vec<Text>)| match (column.checked_sub(start), earlier) {
        (None, _) => set.iter().map(|fact| (fact.to_string(), Entry::Member)).collect(),
        (Some(_), None) => set.iter().map(|fact| (fact.to_string(), Entry::Fact)).collect(),
        (Some(end), Some(earlier)) => changed_cell(&earlier[end], set),
    };
    sets.sets.iter().enumerate().map(cell).collect()
}

/// A set that was `old` a step ago.
pub(super) fn changed_cell(old: &[Text], new: &[Text]) -> Vec<(String, Entry)> {
    let added: FxHashSet<&Text> = missing(new, old).into_iter().collect();
    let members = new
        .iter()
        .map(|fact| (fact.to_string(), if added.contains(fact) { Entry::Added } else { Entry::Fact }));
    members.chain(missing(old, new).into_iter().map(|fact| (fact.to_string(), Entry::Dropped))).collect()
}
