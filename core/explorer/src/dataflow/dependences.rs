//! The board of the dependence graph, with the slice of the selection growing one wave at a time.

use passlens_analysis::{Dependence, Dependences, Way};
use passlens_ir::{TypeId, Value};
use passlens_views::Problem;
use passlens_views::dataflow::{Board, Entry};
use passlens_views::graphs::{Edge, EdgeKind, Graph, Node, NodeKind, Note, Remark, Sample, Shape, Tone};

use super::Desk;
use super::desk::{caption, captioned, code, listed};
use crate::graphs::{count, shorten};
use crate::item_of_value;

/// Each read searches all that may run before it.
const MOST_INSTRUCTIONS: usize = 1500;
const MOST_NODES: usize = 50;
const LONGEST_TITLE: usize = 42;
const KINDS: [Dependence; 3] = [Dependence::Data, Dependence::Memory, Dependence::Control];
const RULES: [&str; 4] = [
    "Data: it has the other as an operand.",
    "Memory: it may read what the other wrote.",
    "Control: the other is a branch that decides whether it runs or, for a phi, which value it takes.",
    "The backward slice of an instruction is all that it depends on, however indirectly. The forward slice is all that depends on it.",
];

pub(super) fn board(desk: &Desk) -> Result<Board, Problem> {
    let ways = [("backward", "backward"), ("forward", "forward")];
    let way = [Way::Backward, Way::Forward][desk.choose("slice", "Slice", &ways, 0)?];
    desk.limit(desk.facts.func().all_insts().count(), MOST_INSTRUCTIONS, "instructions")?;
    let dependences = Dependences::of(desk.facts);
    let (nodes, module) = (&dependences.nodes, desk.facts.module());
    let start = nodes.iter().position(|&node| item_of_value(module, node) == desk.query.selection);
    let waves = start.map_or(Vec::new(), |start| dependences.slice(start, way));
    let steps = waves.len().saturating_sub(1);
    let step = desk.stop(steps);
    let reached = &waves[..waves.len().min(step + 1)];
    let name = |node: usize| match nodes[node] {
        Value::Inst(inst) if desk.facts.func()[inst].ty == TypeId::VOID => {
            shorten(&desk.line(inst), LONGEST_TITLE)
        }
        value => desk.names.value(value),
    };

    let mut lines = Vec::new();
    if let Some(newest) = reached.last().filter(|_| step > 0 && desk.is_stopped()) {
        lines.push(format!("One edge further: {}.", listed(newest.iter().map(|&node| name(node)))));
    }
    let size = format!("{} of {}", reached.concat().len(), count(nodes.len(), "node", "nodes"));
    lines.push(match start.map(|start| code(name(start))) {
        Some(start) if step == steps => format!("The slice of {start} has {size}."),
        Some(start) => format!("The slice of {start} has {size} so far."),
        None => "Select an instruction, here or in another tab, to see its slice.".into(),
    });
    let badge = |(distance, wave): (usize, &Vec<usize>)| {
        wave.iter()
            .map(|node| (format!("node-{node}"), Note::new(distance.to_string(), Tone::Accent)))
            .collect::<Vec<_>>()
    };
    let remark = Remark { badges: reached.iter().enumerate().flat_map(badge).collect(), ..caption(&lines) };
    let row = |node: usize| {
        let member = |node: usize| (name(node), Entry::Member);
        let sources = |kind| {
            dependences.sources[node].iter().filter(|it| it.1 == kind).map(|it| member(it.0)).collect()
        };
        let slice = reached.iter().flatten().copied().filter(|_| Some(node) == start).map(member).collect();
        let cells = KINDS.into_iter().map(sources).chain([slice]).collect();
        (name(node), cells)
    };
    let note = "A call that may not return is no dependence of what follows it.";
    Ok(Board {
        step,
        steps,
        step_name: "Distance".into(),
        rules: RULES.map(String::from).into(),
        table: desk.table(&["Node", "Data", "Memory", "Control", "Slice"], (nodes.len(), start), row, note),
        ..captioned(graph(desk, &dependences, &waves), remark)
    })
}

/// A large graph is cut down to the near end of the slice or, without one, to the start of the function.
fn graph(desk: &Desk, Dependences { nodes, sources }: &Dependences, waves: &[Vec<usize>]) -> Graph {
    let legend = [("is-plain", "data"), ("is-memory", "memory"), ("is-control", "control")];
    let mut graph = desk.graph(
        "Dependence graph",
        Shape::Arcs,
        &legend.map(|(style, it)| (Sample::Edge(style.into()), it)),
    );
    let mut drawn: Vec<usize> = (0..nodes.len()).collect();
    if nodes.len() > MOST_NODES && !desk.is_whole() {
        drawn = if waves.is_empty() { drawn } else { waves.concat() };
        drawn.truncate(MOST_NODES);
        drawn.sort_unstable();
        let which = if waves.is_empty() { "the first" } else { "the nearest of the slice" };
        graph.caveat = Some(format!("Showing {} of {} nodes, {which}.", drawn.len(), nodes.len()));
    }
    for (to, &node) in drawn.iter().enumerate() {
        let (title, kind) = match nodes[node] {
            Value::Inst(inst) => (desk.line(inst), NodeKind::Block),
            argument => (desk.names.value(argument), NodeKind::Boundary),
        };
        let (item, title) = (item_of_value(desk.facts.module(), nodes[node]), shorten(&title, LONGEST_TITLE));
        graph.nodes.push(Node { id: format!("node-{node}"), kind, item, title, ..Node::default() });
        for &(source, kind) in &sources[node] {
            let kind = match kind {
                Dependence::Data => EdgeKind::Plain,
                Dependence::Memory => EdgeKind::Memory,
                Dependence::Control => EdgeKind::Control,
            };
            graph.edges.extend(drawn.binary_search(&source).map(|from| Edge::new(from, to, kind)));
        }
    }
    desk.within_limits(graph)
}
