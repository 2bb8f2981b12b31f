//! The board of register allocation: the interference graph, coloured one move at a time.

use passlens_analysis::registers::{Colouring, Interference, Method, Move, Name, Standing};
use passlens_views::dataflow::{Board, Entry};
use passlens_views::graphs::{Edge, EdgeKind, Graph, Node, NodeKind, Note, Remark, Sample, Shape, Tone};
use passlens_views::{Pair, Problem, Side};

use super::Desk;
use super::desk::{Cells, caption, code, listed};
use crate::graphs::{count, shorten};
use crate::item_of_value;

const MOST_NAMES: usize = 300;
const LONGEST_NAME: usize = 16;
const REGISTERS: [&str; 12] = ["1", "2", "3", "4", "5", "6", "7", "8", "10", "12", "14", "16"];
const USUAL_REGISTERS: usize = 2;
const RULES: [&str; 6] = [
    "Two names interfere if one is live where the other is written, unless by a copy of it.",
    "1. Simplify: push a node that has fewer than k neighbours and no copy.",
    "2. Coalesce the ends of a copy, if fewer than k of their neighbours have degree k or more.",
    "3. Freeze: give up the copies of a node that has fewer than k neighbours.",
    "4. Push the node of the least cost for its degree. A read or a write costs 10 times more in each loop.",
    "5. Once the graph is empty, pop each node and give it a free register, or else spill it.",
];

struct Drawing<'a, 'd> {
    desk: &'a Desk<'d>,
    graph: &'a Interference,
    colouring: Colouring,
    names: Vec<String>,
    is_built: bool,
}

pub(super) fn board(desk: &Desk) -> Result<Board, Problem> {
    let registers =
        REGISTERS[desk.choose("registers", "k", &REGISTERS.map(|it| (it, it)), USUAL_REGISTERS)?];
    let registers: usize = registers.parse().expect("each is a number");
    let coalesces = desk.choose("coalesce", "Coalesce", &[("yes", "yes"), ("no", "no")], 0)? == 0;
    desk.limit(desk.facts.values_needing_registers().count(), MOST_NAMES, "values")?;
    let edges = desk.copies(Method::Correct)?;
    let graph = Interference::new(desk.facts, &edges).map_err(|it| Problem::new(it.to_string()))?;
    let [mut whole, mut colouring] = [(); 2].map(|()| Colouring::new(&graph, registers, coalesces));
    let moves: Vec<Move> = std::iter::from_fn(|| whole.advance()).collect();
    // The first step builds the graph, and each later one is a move.
    let (step, steps) = (desk.stop(moves.len() + 1), moves.len() + 1);
    (1..step).for_each(|_| _ = colouring.advance());
    let drawing = Drawing {
        desk,
        graph: &graph,
        colouring,
        is_built: step > 0,
        names: graph.names.iter().map(|&it| desk.name(it)).collect(),
    };

    let newest =
        step.checked_sub(2).filter(|_| desk.is_stopped()).map(|at| drawing.describe(moves[at], registers));
    let mut lines: Vec<String> = newest.iter().map(|(_, line)| line.clone()).collect();
    lines.extend(match step {
        0 => vec!["Each name that needs a register is a node.".into()],
        _ if step == steps => drawing.outcome(),
        1 => vec!["Build: liveness tells which names interfere.".into()],
        _ => vec![format!(
            "The stack, from its top: {}.",
            drawing.list(drawing.colouring.stack.iter().rev().copied())
        )],
    });
    let current = newest.map(|(node, _)| node);
    let badges =
        current.map(|node| (format!("name-{node}"), Note::new("now", Tone::Accent))).into_iter().collect();
    let code = desk.code_with_copies(&edges, edges.len(), None, Method::Correct);
    // The page shows the key of the first graph.
    let ring = drawing.ring();
    let legend = [&ring.legend[..], &code.legend].concat();
    let rows = (graph.names.len(), current);
    let note = "All values share one kind of register. Stack slots and the test of a branch need none.";
    Ok(Board {
        graphs: [Graph { side: Side::Before, legend, ..code }, ring].into(),
        captions: Pair { after: Remark { badges, ..caption(&lines) }, ..Pair::default() },
        step,
        steps,
        step_name: "Step".into(),
        rules: RULES.map(String::from).into(),
        table: desk.table(
            &["Name", "Interferes", "Copies", "Cost", "Place"],
            rows,
            |node| drawing.row(node),
            note,
        ),
        ..Board::default()
    })
}

impl Drawing<'_, '_> {
    fn list(&self, nodes: impl Iterator<Item = usize>) -> String {
        listed(nodes.map(|node| &self.names[node]))
    }

    fn home(&self, node: usize) -> Standing {
        self.colouring.standings[self.colouring.leader(node)]
    }

    /// The node that a move is about, and the move in words.
    fn describe(&self, next: Move, k: usize) -> (usize, String) {
        let name = |node: usize| code(&self.names[node]);
        let neighbours = |degree| count(degree, "neighbour", "neighbours");
        match next {
            Move::Simplify { node, degree } => (
                node,
                format!(
                    "Simplify: {} has {}, fewer than {k}, so it is pushed.",
                    name(node),
                    neighbours(degree)
                ),
            ),
            Move::Coalesce { kept, merged, crowded } => {
                let (one, other, crowded) = (name(kept), name(merged), neighbours(crowded));
                (
                    kept,
                    format!(
                        "Coalesce: {other} joins {one}. Together they have {crowded} of degree {k} or more."
                    ),
                )
            }
            Move::Freeze { node } => (
                node,
                format!("Freeze: no copy is safe to coalesce, so those of {} are given up.", name(node)),
            ),
            Move::MaySpill { node, degree, cost } => {
                let choice = format!("{} is the cheapest, at {cost} for {}", name(node), neighbours(degree));
                (
                    node,
                    format!(
                        "Every node has {k} neighbours or more. {choice}. It is pushed, and may have to spill."
                    ),
                )
            }
            Move::Select { node, register } => {
                (node, format!("Select: {} gets r{register}, which no neighbour has.", name(node)))
            }
            Move::Spill { node } => {
                (node, format!("Spill: the neighbours of {} hold every register.", name(node)))
            }
        }
    }

    fn outcome(&self) -> Vec<String> {
        let nodes = || 0..self.names.len();
        let register =
            |node| if let Standing::Register(register) = self.home(node) { Some(register + 1) } else { None };
        let used = count(nodes().filter_map(register).max().unwrap_or(0), "register", "registers");
        let is_gone = |&&(one, other): &&(usize, usize)| {
            self.colouring.leader(one) == self.colouring.leader(other)
                || register(one).is_some_and(|it| Some(it) == register(other))
        };
        let (gone, all) = (self.graph.copies.iter().filter(is_gone).count(), self.graph.copies.len());
        let mut lines =
            vec![format!("Done, with {used}. Copies between names that need no move: {gone} of {all}.")];
        if nodes().any(|node| register(node).is_none()) {
            let spilled = self.list(nodes().filter(|&node| register(node).is_none()));
            lines.push(format!(
                "Spilled: {spilled}. An allocator would now add their loads and stores, and start again."
            ));
        }
        lines
    }

    fn place(&self, node: usize) -> Note {
        match self.home(node) {
            Standing::Register(register) => Note::new(format!("r{register}"), Tone::Hue(register as u8)),
            Standing::Spilled => Note::new("spill", Tone::Bad),
            Standing::OnStack => Note::new("stack", Tone::Plain),
            Standing::InGraph | Standing::MergedInto(_) => Note::default(),
        }
    }

    fn row(&self, node: usize) -> (String, Cells) {
        let members =
            |nodes: Vec<usize>| nodes.into_iter().map(|it| (self.names[it].clone(), Entry::Member)).collect();
        let is_copied = |&other: &usize| {
            [(node, other), (other, node)].iter().any(|pair| self.graph.copies.contains(pair))
        };
        let leader = Some(self.colouring.leader(node)).filter(|&leader| leader != node);
        let place =
            [self.place(node).text].into_iter().chain(leader.map(|it| format!("with {}", self.names[it])));
        let cells = vec![
            members(self.graph.conflicts[node].iter().copied().filter(|_| self.is_built).collect()),
            members((0..self.names.len()).filter(is_copied).collect()),
            vec![(self.graph.costs[node].to_string(), Entry::Words)],
            place.map(|text| (text, Entry::Words)).collect(),
        ];
        (self.names[node].clone(), cells)
    }

    /// A node that is on the stack, or merged into another, keeps its place but has no edges.
    fn ring(&self) -> Graph {
        let legend = [
            (Sample::Edge("is-plain".into()), "they interfere"),
            (Sample::Edge("is-may".into()), "a copy that may be coalesced"),
        ];
        let mut ring = self.desk.graph("Interference graph", Shape::Ring, &legend);
        for (node, &name) in self.graph.names.iter().enumerate() {
            let is_absent =
                matches!(self.colouring.standings[node], Standing::OnStack | Standing::MergedInto(_));
            let (mut note, leader) = (self.place(node), self.colouring.leader(node));
            let tags = (leader != node).then(|| format!("= {}", shorten(&self.names[leader], LONGEST_NAME)));
            note.text = format!("{:>5}", note.text);
            ring.nodes.push(Node {
                id: format!("name-{node}"),
                kind: if is_absent { NodeKind::Fold } else { NodeKind::Block },
                item: if let Name::Value(value) = name {
                    item_of_value(self.desk.facts.module(), value)
                } else {
                    None
                },
                title: shorten(&self.names[node], LONGEST_NAME),
                tags: tags.into_iter().collect(),
                note: Some(note),
                ..Node::default()
            });
            let earlier =
                self.colouring.neighbours(node).filter(|&other| other < node && !is_absent && self.is_built);
            ring.edges.extend(earlier.map(|other| Edge::new(other, node, EdgeKind::Conflict)));
        }
        ring.edges.extend(
            self.colouring.copies.iter().map(|&(one, other)| Edge::new(one, other, EdgeKind::MayAlias)),
        );
        self.desk.within_limits(ring)
    }
}
