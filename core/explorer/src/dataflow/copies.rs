//! Draws a function with copies in place of its phis.

use passlens_analysis::registers::{Assignment, EdgeCopies, Hazard, Method, Name, Placement, out_of_ssa};
use passlens_ir::{BlockId, InstId};
use passlens_views::Problem;
use passlens_views::graphs::{Edge, EdgeKind, Graph, Node, NodeKind, Note, Row, Tone};
use passlens_views::listing::Change;

use super::Desk;
use crate::graphs::{block_item, inst_item, shorten};
use crate::textbook::LONGEST_ROW;

const MOST_PHI_OPERANDS: usize = 300;

impl Desk<'_> {
    pub(super) fn copies(&self, method: Method) -> Result<Vec<EdgeCopies>, Problem> {
        let func = self.facts.func();
        let operands = func.blocks().flat_map(|block| func.phis(block)).map(|phi| func.operands(phi).len());
        self.limit(operands.sum(), MOST_PHI_OPERANDS, "operands of phis")?;
        let edges = out_of_ssa(self.facts, method).map_err(|it| Problem::new(it.to_string()))?;
        match edges
            .iter()
            .find(|it| it.placement == Placement::OwnBlock && !self.facts.is_splittable(it.from, it.to))
        {
            Some(edge) => Err(Problem::new(format!(
                "the edge {} needs a block of its own, but it unwinds or is indirect",
                self.edge_name(edge)
            ))),
            None => Ok(edges),
        }
    }

    pub(super) fn name(&self, name: Name) -> String {
        match name {
            Name::Value(value) => self.names.value(value),
            Name::Saved(phi) => self.names.value(phi) + "′",
        }
    }

    pub(super) fn assignment(&self, Assignment { to, from }: Assignment) -> String {
        let source = if let Name::Value(value) = from { self.names.operand(value) } else { self.name(from) };
        format!("{} = {source}", self.name(to))
    }

    pub(super) fn edge_name(&self, edge: &EdgeCopies) -> String {
        format!("{}→{}", self.names.block(edge.from), self.names.block(edge.to))
    }

    /// The CFG with the copies of the first `done` edges.
    pub(super) fn code_with_copies(
        &self,
        edges: &[EdgeCopies],
        done: usize,
        newest: Option<usize>,
        method: Method,
    ) -> Graph {
        let func = self.facts.func();
        let mut graph = self.cfg("The code", newest.map(|at| block_item(edges[at].from)));
        // A block on an edge may take over as the latch, the preheader or the exit.
        graph.nodes.iter_mut().for_each(|node| node.tags.clear());
        for block in
            func.blocks().filter(|&block| done > 0 && edges[done..].iter().all(|edge| edge.to != block))
        {
            let phis: Vec<_> = func.phis(block).map(|phi| Some(inst_item(phi))).collect();
            node_of(&graph, block)
                .into_iter()
                .for_each(|at| graph.nodes[at].rows.retain(|row| row.is_fold || !phis.contains(&row.item)));
        }
        for (at, edge) in edges[..done].iter().enumerate() {
            let row = |&copy: &Assignment| {
                let harms = |&hazard: &Hazard| {
                    let (Hazard::LostCopy { phi, .. } | Hazard::Swap { phi, .. }) = hazard;
                    copy.to == Name::Value(phi.into()) && !method.avoids(hazard)
                };
                Row {
                    text: shorten(&self.assignment(copy), LONGEST_ROW),
                    change: if newest.is_none_or(|it| it == at) { Change::Added } else { Change::Same },
                    note: edge.hazards.iter().any(harms).then(|| Note::new("too early", Tone::Bad)),
                    ..Row::default()
                }
            };
            let rows: Vec<Row> = edge.copies.iter().map(row).collect();
            match (edge.placement, node_of(&graph, edge.from), node_of(&graph, edge.to)) {
                (Placement::EndOfSource, Some(from), _) => {
                    self.keep_test_above(&mut graph.nodes[from], edge.from);
                    let branch = graph.nodes[from].rows.len() - 1;
                    graph.nodes[from].rows.splice(branch..branch, rows);
                }
                (Placement::StartOfTarget, _, Some(to)) => _ = graph.nodes[to].rows.splice(0..0, rows),
                (Placement::OwnBlock, Some(from), Some(to)) => {
                    let is_split = |to| {
                        edges[..=at]
                            .iter()
                            .find(|it| (it.from, it.to, it.placement) == (edge.from, to, edge.placement))
                    };
                    let label =
                        |to| is_split(to).map_or_else(|| self.names.block(to), |it| self.edge_name(it));
                    let branch = func.terminator(edge.from);
                    for row in
                        graph.nodes[from].rows.iter_mut().filter(|row| row.item == Some(inst_item(branch)))
                    {
                        row.text = shorten(&self.names.statement_with(branch, &label, true), LONGEST_ROW);
                    }
                    let jump = Row { text: format!("goto {}", self.names.block(edge.to)), ..Row::default() };
                    let (title, rows) =
                        (shorten(&self.edge_name(edge), LONGEST_ROW), [rows, vec![jump]].concat());
                    put_on_edge(
                        &mut graph,
                        from,
                        to,
                        Node { id: format!("edge-{at}"), title, rows, ..Node::default() },
                    );
                }
                _ => {}
            }
        }
        graph
    }

    /// Copies are about to come between a comparison and its branch, so each needs a line of its own.
    fn keep_test_above(&self, node: &mut Node, block: BlockId) {
        let branch = self.facts.func().terminator(block);
        let is_hidden = |&test: &InstId| node.rows.iter().all(|row| row.item != Some(inst_item(test)));
        if let Some(test) = self.facts.branch_test(branch).filter(is_hidden)
            && node.rows.pop_if(|row| row.item == Some(inst_item(branch)) && !row.is_fold).is_some()
        {
            node.rows.extend([test, branch].map(|inst| {
                let text = self.names.statement_with(inst, &|to| self.names.block(to), false);
                Row { item: Some(inst_item(inst)), text: shorten(&text, LONGEST_ROW), ..Row::default() }
            }));
        }
    }
}

fn node_of(graph: &Graph, block: BlockId) -> Option<usize> {
    graph.nodes.iter().position(|node| node.kind == NodeKind::Block && node.item == Some(block_item(block)))
}

/// The new node is in the loops that hold both ends, and comes after those that hold only `from`.
fn put_on_edge(graph: &mut Graph, from: usize, to: usize, node: Node) {
    let around = |node: usize| graph.enclosing(graph.nodes[node].group).collect::<Vec<_>>();
    let (shared, left): (Vec<usize>, Vec<usize>) =
        around(from).into_iter().partition(|it| around(to).contains(it));
    let last_left =
        left.last().and_then(|group| (0..graph.nodes.len()).rfind(|&it| around(it).contains(group)));
    let new = last_left.unwrap_or(from) + 1;
    graph.nodes.insert(new, Node { group: shared.first().copied(), ..node });
    let shifted = |node: usize| node + usize::from(node >= new);
    let mut onward = Edge::new(new, shifted(to), EdgeKind::Plain);
    for edge in &mut graph.edges {
        let is_split = (edge.from, edge.to) == (from, to);
        (edge.from, edge.to) = (shifted(edge.from), if is_split { new } else { shifted(edge.to) });
        onward.is_back |= is_split && std::mem::take(&mut edge.is_back);
    }
    graph.edges.push(onward);
}
