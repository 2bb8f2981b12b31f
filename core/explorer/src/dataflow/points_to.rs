//! The board of points-to analysis: Andersen's graph beside Steensgaard's, one constraint at a time.

use std::collections::BTreeSet;

use passlens_analysis::memory::points_to::{
    Constraint, Constraints, Node as Holder, Steensgaard, Term, andersen,
};
use passlens_ir::{Op, Value};
use passlens_views::dataflow::Board;
use passlens_views::graphs::{Edge, EdgeKind, Graph, Node, NodeKind, Note, Remark, Sample, Shape, Tone};
use passlens_views::{Pair, Problem, Side, Span};

use super::desk::{caption, code, listed};
use super::solving::changed_cell;
use super::{Desk, Text};
use crate::graphs::{inst_item, shorten};
use crate::item_of_value;

const MOST_CONSTRAINTS: usize = 400;
const MOST_LISTED: usize = 40;
const SHORTEST_TITLE: usize = 7;
const LONGEST_TITLE: usize = 40;
const RULES: [&str; 5] = [
    "p = &a    a ∈ pts(p)",
    "p = q     pts(p) ⊇ pts(q)",
    "p = *q    pts(p) ⊇ pts(a) for each a ∈ pts(q)",
    "*p = q    pts(a) ⊇ pts(q) for each a ∈ pts(p)",
    "Steensgaard has = for each ⊇, and merges whatever one node points to.",
];

/// What each node points to.
type Targets = Vec<BTreeSet<usize>>;

struct Drawing<'a, 'd> {
    desk: &'a Desk<'d>,
    holders: &'a [Holder],
    names: Vec<Text>,
}

pub(super) fn board(desk: &Desk) -> Result<Board, Problem> {
    let Constraints { nodes, all } = Constraints::of(desk.facts);
    desk.limit(all.len(), MOST_CONSTRAINTS, "constraints")?;
    let (step, count) = (desk.stop(all.len()), nodes.len());
    let drawing = Drawing { desk, holders: &nodes, names: nodes.iter().map(|&it| name(desk, it)).collect() };
    let solve = |taken: usize| -> ([Targets; 2], Vec<usize>) {
        let classes = Steensgaard::new(count, &all[..taken]);
        let coarse = (0..count).map(|node| classes.points_to(node)).collect();
        ([andersen(count, &all[..taken]), coarse], (0..count).map(|node| classes.class(node)).collect())
    };
    let newest = step.checked_sub(1).filter(|_| desk.is_stopped());
    let ((now, classes), (before, old_classes), (last, _)) =
        (solve(step), solve(newest.unwrap_or(step)), solve(all.len()));

    let own_classes: Vec<usize> = (0..count).collect();
    let graphs = [
        Graph { side: Side::Before, ..drawing.graph("Andersen's graph", &own_classes, &now[0], &last[0]) },
        drawing.graph("Steensgaard's graph", &classes, &now[1], &now[1]),
    ];
    let captions = match newest.map(|at| all[at]) {
        Some(constraint) => Pair {
            before: drawing.news(constraint, [&before[0], &now[0]], [&own_classes; 2]),
            after: drawing.news(constraint, [&before[1], &now[1]], [&old_classes, &classes]),
        },
        None => {
            let [precise, coarse] = [0, 1].map(|way| now[way].iter().map(BTreeSet::len).sum::<usize>());
            let total = |pairs| caption(&[format!("Pairs of a pointer and a target: {pairs}.")]);
            Pair { before: total(precise), after: total(coarse) }
        }
    };
    let row = |node: usize| {
        let cell =
            |way: usize| changed_cell(&drawing.texts(&before[way][node]), &drawing.texts(&now[way][node]));
        (drawing.names[node].to_string(), vec![cell(0), cell(1)])
    };
    let listing = (1..).zip(&all).take(MOST_LISTED).map(|(number, &it)| {
        format!("{} {number}. {}", if newest == Some(number - 1) { '>' } else { ' ' }, drawing.spell(it))
    });
    let note = "The order of the instructions is ignored, and an object is one node. \
                (outside) is all other memory, and the code that is called.";
    Ok(Board {
        graphs: graphs.into(),
        captions,
        step,
        steps: all.len(),
        step_name: "Constraint".into(),
        rules: RULES.map(String::from).into_iter().chain(listing).collect(),
        table: desk.table(&["Pointer", "Andersen", "Steensgaard"], (count, None), row, note),
        ..Board::default()
    })
}

fn name(desk: &Desk, holder: Holder) -> Text {
    match holder {
        Holder::Outside => "(outside)".into(),
        Holder::Object(Value::Inst(inst)) if !matches!(desk.facts.func()[inst].op, Op::Alloca { .. }) => {
            format!("heap({})", desk.names.value(inst)).into()
        }
        Holder::Object(value) | Holder::Value(value) => desk.names.value(value).into(),
    }
}

impl Drawing<'_, '_> {
    fn texts<'n>(&self, nodes: impl IntoIterator<Item = &'n usize>) -> Vec<Text> {
        nodes.into_iter().map(|&node| self.names[node].clone()).collect()
    }

    fn spell(&self, constraint: Constraint) -> String {
        let term = |term| match term {
            Term::Address(node) => format!("&{}", self.names[node]),
            Term::Direct(node) => self.names[node].to_string(),
            Term::Through(node) => format!("*{}", self.names[node]),
        };
        format!("{} = {}", term(constraint.target), term(constraint.source))
    }

    fn members(classes: &[usize], class: usize) -> Vec<usize> {
        (0..classes.len()).filter(|&node| classes[node] == class).collect()
    }

    /// A node for each class. The edges of `last` that are still to come hold the nodes in their places.
    fn graph(&self, noun: &str, classes: &[usize], now: &Targets, last: &Targets) -> Graph {
        let legend = [(Sample::Edge("is-plain".into()), "may point to")];
        let mut graph = self.desk.graph(noun, Shape::Loose, &legend);
        let targets = |class: usize| last[class].iter().map(|&node| classes[node]).collect::<BTreeSet<_>>();
        // Pointers stand above what they point to, cycles aside.
        let (mut order, mut seen) = (Vec::new(), BTreeSet::new());
        let mut work: Vec<(usize, bool)> = classes.iter().map(|&class| (class, false)).collect();
        while let Some((class, is_finished)) = work.pop() {
            if is_finished {
                order.push(class);
            } else if seen.insert(class) {
                work.push((class, true));
                work.extend(targets(class).into_iter().map(|target| (target, false)));
            }
        }
        order.reverse();
        for (from, &class) in order.iter().enumerate() {
            let (item, kind) = match self.holders[class] {
                Holder::Object(value) => (item_of_value(self.desk.facts.module(), value), NodeKind::Block),
                Holder::Value(value) => (item_of_value(self.desk.facts.module(), value), NodeKind::Phi),
                Holder::Outside => (None, NodeKind::Boundary),
            };
            let title = shorten(&self.texts(&Self::members(classes, class)).join(", "), LONGEST_TITLE);
            // A node must be wide enough for its badge.
            let title = format!("{title:SHORTEST_TITLE$}");
            graph.nodes.push(Node { id: format!("node-{class}"), kind, item, title, ..Node::default() });
            for target in targets(class) {
                let to = order.iter().position(|&it| it == target).expect("every class is in the order");
                let kind = if now[class].contains(&target) { EdgeKind::Plain } else { EdgeKind::Order };
                graph.edges.push(Edge::new(from, to, kind));
            }
        }
        self.desk.within_limits(graph)
    }

    /// What a constraint has changed in one of the graphs. Each pair is before and after it.
    fn news(
        &self,
        constraint: Constraint,
        [old, new]: [&Targets; 2],
        [old_classes, classes]: [&[usize]; 2],
    ) -> Remark {
        let (mut lines, mut badges) = (vec![String::new()], Vec::new());
        for class in (0..classes.len()).filter(|&node| classes[node] == node) {
            let members = Self::members(classes, class);
            let (names, gained) =
                (listed(self.texts(&members)), self.texts(new[class].difference(&old[class])));
            let has_merged = members.iter().any(|&node| old_classes[node] != class);
            lines.extend(has_merged.then(|| format!("{names} are now one node.")));
            lines.extend(
                (!gained.is_empty()).then(|| format!("{names} may now point to {}.", listed(&gained))),
            );
            if has_merged || !gained.is_empty() {
                badges.push((
                    format!("node-{class}"),
                    Note::new(if has_merged { "merged" } else { "new" }, Tone::Accent),
                ));
            }
        }
        lines[0] = format!(
            "{}{}",
            code(self.spell(constraint)),
            if badges.is_empty() { " adds nothing yet" } else { "" }
        );
        let mut remark = Remark { badges, ..caption(&lines) };
        if let Some(inst) = constraint.inst {
            remark
                .summary
                .0
                .extend([Span::Text(", from ".into()), Span::Mention(self.desk.line(inst), inst_item(inst))]);
        }
        remark
    }
}
