//! A graph in Graphviz's language, complete with its text, for use outside the page.

use std::fmt::Write as _;

use super::{Edge, EdgeKind, Graph, GroupKind, Node, NodeKind, Note, Shape};
use crate::listing::Change;

impl Graph {
    pub fn dot(&self) -> String {
        let caption =
            self.caveat.iter().fold(self.title.clone(), |title, caveat| format!("{title}. {caveat}"));
        let mut dot = format!(
            "digraph {{\nlabel=<{}> labelloc=t newrank=true fontname=monospace fontsize=12\n\
             node [shape=plain fontname=monospace fontsize=12]\nedge [fontname=monospace fontsize=11]\n",
            escape(&caption)
        );
        if self.shape == Shape::Ring {
            dot += "layout=circo\n";
        }
        let open = |group: usize| {
            let group = &self.groups[group];
            let line = if group.kind == GroupKind::Loop { "rounded,dashed" } else { "rounded" };
            format!("label=<{}> labeljust=l style=\"{line}\" color=gray50", escape(&group.title))
        };
        let nodes = self.nodes.iter().enumerate();
        write_groups(
            &mut dot,
            self,
            open,
            nodes.map(|(at, node)| (node.group, format!("n{at} [{}]", label(node)))),
        );
        for edge in &self.edges {
            // Graphviz puts an edge's tail above its head, so an edge that goes up is given the other way round.
            let (upper, lower) = (edge.from.min(edge.to), edge.from.max(edge.to));
            let attributes = edge_attributes(edge);
            let list =
                if attributes.is_empty() { String::new() } else { format!(" [{}]", attributes.join(" ")) };
            writeln!(dot, "n{upper} -> n{lower}{list}").ok();
        }
        dot + "}\n"
    }
}

/// Writes each node's statement inside the cluster of its group. `open` gives a cluster's attributes.
fn write_groups(
    dot: &mut String,
    graph: &Graph,
    open: impl Fn(usize) -> String,
    nodes: impl Iterator<Item = (Option<usize>, String)>,
) {
    let index = |group: Option<usize>| group.map_or(0, |group| group + 1);
    let mut statements = vec![String::new(); graph.groups.len() + 1];
    for (group, statement) in nodes {
        writeln!(statements[index(group)], "{statement}").ok();
    }
    let mut children = vec![Vec::new(); graph.groups.len() + 1];
    for (at, group) in graph.groups.iter().enumerate().rev() {
        children[index(group.parent)].push(at);
    }
    dot.push_str(&statements[0]);
    let mut path = vec![0];
    while let Some(&current) = path.last() {
        if let Some(child) = children[current].pop() {
            write!(dot, "subgraph cluster{child} {{ {}\n{}", open(child), statements[child + 1]).ok();
            path.push(child + 1);
        } else if path.pop() != Some(0) {
            dot.push_str("}\n");
        }
    }
}

fn label(node: &Node) -> String {
    let tags: String = node.tags.iter().map(|tag| format!(" [{tag}]")).collect();
    let shade = if node.kind == NodeKind::Use { "#ffffff" } else { "#eceef3" };
    let mut cells = cell(&format!("{}{tags}", node.title), node.change, node.note.as_ref(), shade);
    cells.extend(node.rows.iter().map(|row| cell(&row.text, row.change, row.note.as_ref(), "#ffffff")));
    format!("label=<<table cellborder=\"0\" cellspacing=\"0\">{cells}\n</table>>")
}

fn cell(text: &str, change: Change, note: Option<&Note>, unchanged: &str) -> String {
    let colour = match change {
        Change::Same => unchanged,
        Change::Moved => "#fff3cf",
        Change::Added => "#e1f6ee",
        Change::Removed => "#ffebe1",
        Change::Changed => "#faeef6",
    };
    let note = note.map_or(String::new(), |note| format!("  ({})", note.text));
    let text = escape(format!("{} {text}{note}", change.sign()).trim_start());
    format!("\n  <tr><td align=\"left\" bgcolor=\"{colour}\">{text}</td></tr>")
}

fn edge_attributes(edge: &Edge) -> Vec<String> {
    let look = match edge.kind {
        EdgeKind::Plain => None,
        EdgeKind::True => Some("color=\"#00694c\""),
        EdgeKind::False => Some("color=\"#ad3a00\""),
        EdgeKind::Unwind | EdgeKind::Memory => Some("style=dotted"),
        EdgeKind::Conflict => Some("dir=none"),
        EdgeKind::Use | EdgeKind::Control => Some("style=dashed"),
        EdgeKind::MustAlias => Some("dir=none penwidth=2"),
        EdgeKind::MayAlias => Some("dir=none style=dashed"),
        EdgeKind::Order => Some("style=invis"),
    };
    let direction = (edge.from > edge.to && edge.kind.has_arrow()).then_some("dir=back");
    let fixed =
        [look, direction, edge.is_back.then_some("penwidth=2")].into_iter().flatten().map(String::from);
    fixed.chain(edge.label.iter().map(|label| format!("label=< {}>", escape(label)))).collect()
}

/// Text for an HTML-like label. Graphviz would put a node's name for `\N`, so backslashes are doubled.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\\', "\\\\")
}
