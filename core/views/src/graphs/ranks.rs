//! How far down each node of a graph stands.

use std::cmp::Reverse;

use super::frame::goes_round;
use super::{Edge, EdgeKind, Graph, Shape};

/// More branches than this stand one below the other, along one trunk, and not side by side.
const MOST_ABREAST: usize = 4;
/// In pixels: what half of a laptop's screen shows beside the edges that pass.
const WIDEST_EXITS: f32 = 400.0;

/// For each node, whether control leaves it in too many ways for them to stand side by side.
pub(super) fn fans(graph: &Graph) -> Vec<bool> {
    let is_branch = |edge: &&Edge| match graph.shape {
        Shape::Flow | Shape::Tree => edge.kind != EdgeKind::Order,
        Shape::Dense => edge.kind == EdgeKind::Order,
        _ => false,
    };
    let mut branches = vec![0; graph.nodes.len()];
    graph
        .edges
        .iter()
        .filter(is_branch)
        .filter(|edge| edge.from < edge.to)
        .for_each(|it| branches[it.from] += 1);
    branches.into_iter().map(|count| count > MOST_ABREAST).collect()
}

/// Where a way out of a loop starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Exit {
    /// The loop's last node.
    after: usize,
    /// The lower it leaves, the nearer to the loop it can stand without crossing another.
    from: Reverse<usize>,
}

/// For each node, the exit that alone leads to it, if that is one of more than two of its loop.
fn ways_out(graph: &Graph, above: &[Vec<usize>]) -> Vec<Option<Exit>> {
    let (nodes, groups) = (&graph.nodes, &graph.groups);
    let left = |upper: usize, lower: usize| {
        let is_outermost = |&group: &usize| groups[group].parent == nodes[lower].group;
        graph.enclosing(nodes[upper].group).find(is_outermost).filter(|_| graph.shape == Shape::Flow)
    };
    let (mut exits, mut ends) = (vec![0; groups.len()], vec![0; groups.len()]);
    let mut ways: Vec<Option<Exit>> = Vec::new();
    for (node, above) in above.iter().enumerate() {
        graph.enclosing(nodes[node].group).for_each(|group| ends[group] = node);
        above.iter().find_map(|&upper| left(upper, node)).into_iter().for_each(|group| exits[group] += 1);
    }
    for (node, above) in above.iter().enumerate() {
        let group = above.first().and_then(|&upper| left(upper, node));
        let group = group.filter(|&group| exits[group] > 2 && ends[group] < node);
        ways.push(match (group, &above[..]) {
            (Some(group), _)
                if above.iter().all(|&it| left(it, node) == Some(group) && ways[it].is_none()) =>
            {
                above.iter().max().map(|&from| Exit { after: ends[group], from: Reverse(from) })
            }
            (_, &[upper]) if nodes[upper].group == nodes[node].group => ways[upper],
            _ => None,
        });
    }
    ways
}

/// Each node goes as high as it can: below what leads to it, and below all of each group that it follows.
/// A branch of a fan goes below all the branches before it.
pub(super) fn ranks(graph: &Graph, fans: &[bool]) -> Vec<usize> {
    let mut above = vec![Vec::new(); graph.nodes.len()];
    for edge in graph.edges.iter().filter(|edge| !goes_round(edge)) {
        if edge.kind != EdgeKind::Order || edge.from < edge.to {
            above[edge.from.max(edge.to)].push(edge.from.min(edge.to));
        }
    }
    let ways = ways_out(graph, &above);
    let widths: Vec<f32> = graph.nodes.iter().map(|node| node.width()).collect();
    let mut order: Vec<usize> = (0..graph.nodes.len()).collect();
    order.sort_by_key(|&node| (ways[node].map_or(node, |exit| exit.after), ways[node]));
    let (mut ranks, mut group_ends) = (vec![0; order.len()], vec![0; graph.groups.len()]);
    for (at, &node) in order.iter().enumerate() {
        let (placed, above) = (&order[..at], &above[node]);
        let own: Vec<usize> = graph.enclosing(graph.nodes[node].group).collect();
        let below = |&upper: &usize| {
            let left = graph.enclosing(graph.nodes[upper].group).take_while(|group| !own.contains(group));
            left.last().map_or(ranks[upper], |group| group_ends[group]) + 1
        };
        // A block that only folded ones lead to stays among its neighbours.
        let unled = placed.last().filter(|_| graph.shape == Shape::Flow).map_or(0, |&last| ranks[last] + 1);
        let lowest = above.iter().any(|&upper| fans[upper]).then(|| ranks.iter().max()).flatten();
        let rank = above.iter().map(below).chain(lowest.map(|last| last + 1)).max().unwrap_or(unled);
        // The many exits of one loop would all stand in the rank below it.
        let is_full = |rank| {
            let abreast = || placed.iter().copied().filter(|&other| ranks[other] == rank);
            let is_too_wide = abreast().any(|other| ways[other].is_some() && ways[other] != ways[node])
                && abreast().map(|other| widths[other]).sum::<f32>() + widths[node] > WIDEST_EXITS;
            graph.shape == Shape::Flow && (is_too_wide || abreast().count() >= MOST_ABREAST)
        };
        let rank = (rank..).find(|&rank| !is_full(rank)).unwrap_or(rank);
        own.iter().for_each(|&group| group_ends[group] = rank.max(group_ends[group]));
        ranks[node] = rank;
    }
    ranks
}
