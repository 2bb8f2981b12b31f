//! Frames, pictures and DOT, on graphs made by hand.

use expect_test::expect;

use super::*;
use crate::Side;

/// Each letter of `names` is a block, and capitals are in a loop. An edge to an earlier block is a back edge.
fn cfg(names: &str, edges: &[&str]) -> Graph {
    let node = |name: char| {
        let group = name.is_uppercase().then_some(0);
        Node { id: name.into(), title: name.into(), group, ..Node::default() }
    };
    let edge = |pair: &&str| {
        let [from, to] = [&pair[..1], &pair[1..]].map(|name| names.find(name).unwrap());
        Edge { is_back: from >= to, ..Edge::new(from, to, EdgeKind::Plain) }
    };
    let group =
        Group { id: "loop".into(), kind: GroupKind::Loop, item: None, title: "loop".into(), parent: None };
    Graph {
        kind: "cfg".into(),
        shape: Shape::Flow,
        legend: Vec::new(),
        side: Side::After,
        title: "CFG".into(),
        nodes: names.chars().map(node).collect(),
        edges: edges.iter().map(edge).collect(),
        groups: vec![group],
        caveat: None,
        folded: false,
    }
}

fn holds(outer: Rect, inner: Rect) -> bool {
    let (right, bottom) = (outer.x + outer.width, outer.y + outer.height);
    outer.x <= inner.x
        && outer.y <= inner.y
        && inner.x + inner.width <= right
        && inner.y + inner.height <= bottom
}

fn overlap(one: Rect, other: Rect) -> bool {
    let before = |a: Rect, b: Rect| a.x + a.width <= b.x || a.y + a.height <= b.y;
    !before(one, other) && !before(other, one)
}

fn middle(rect: Rect) -> f32 {
    rect.x + rect.width / 2.0
}

#[test]
fn an_exit_stands_below_its_whole_loop() {
    let Picture { nodes, groups, .. } = &pictures(&[cfg("eHBx", &["eH", "HB", "BH", "Hx"])], &[])[0];
    assert!(nodes[3].y > groups[0].y + groups[0].height);
    assert_eq!([middle(nodes[0]), middle(nodes[2])], [middle(nodes[1]); 2]);
}

#[test]
fn the_wide_exits_of_a_loop_stand_one_below_the_other() {
    let mut graph = cfg("eHBCxyz", &["eH", "HB", "BC", "CH", "Hx", "By", "Cz"]);
    graph.nodes.iter_mut().for_each(|node| node.title = node.title.repeat(36));
    let Picture { size, nodes, .. } = &pictures(&[graph], &[])[0];
    assert!(nodes[6].y < nodes[5].y && nodes[5].y < nodes[4].y);
    assert!(size.x < 1.5 * nodes[0].width, "{}", size.x);
}

#[test]
fn a_wide_graph_draws_its_exits_in_under_their_loop() {
    let mut graph = cfg("eHBCDxy", &["eH", "HB", "BC", "CD", "DH", "Hy", "Bx", "Cx"]);
    graph
        .nodes
        .iter_mut()
        .for_each(|node| node.title = node.title.repeat(if node.group.is_some() { 48 } else { 14 }));
    assert!(pictures(&[graph], &[])[0].size.x < 510.0);
}

#[test]
fn a_diamond_is_symmetric() {
    let nodes = &pictures(&[cfg("abcD", &["ab", "ac", "bD", "cD"])], &[])[0].nodes;
    assert!(middle(nodes[1]) < middle(nodes[2]));
    assert!((middle(nodes[0]) - middle(nodes[1]).midpoint(middle(nodes[2]))).abs() <= 1.0);
    assert_eq!(middle(nodes[0]), middle(nodes[3]));
}

#[test]
fn edges_that_need_not_cross_do_not() {
    let nodes = &pictures(&[cfg("abcdeF", &["ab", "ac", "ad", "be", "cF", "de"])], &[])[0].nodes;
    assert_eq!(nodes[2].x < nodes[1].x, nodes[2].x < nodes[3].x);
}

/// Nodes of many sizes in nested groups, with edges between any two.
fn random_graph(random: &mut fastrand::Rng, size: usize) -> Graph {
    let mut graph = Graph { groups: Vec::new(), ..cfg("", &[]) };
    let mut group: Option<usize> = None;
    for index in 0..size {
        group = if random.u8(..4) == 0 { group.and_then(|it| graph.groups[it].parent) } else { group };
        if random.u8(..4) == 0 {
            let id = index.to_string();
            graph.groups.push(Group { id, parent: group, ..cfg("", &[]).groups[0].clone() });
            group = Some(graph.groups.len() - 1);
        }
        let (title, rows) = ("x".repeat(random.usize(1..30)), vec![Row::default(); random.usize(..4)]);
        graph.nodes.push(Node { id: index.to_string(), title, rows, group, ..Node::default() });
    }
    let edges = random.usize(..=2 * size);
    let edge = |_| Edge::new(random.usize(..size), random.usize(..size), EdgeKind::Plain);
    graph.edges = (0..edges).map(edge).collect();
    graph
}

#[test]
fn nothing_overlaps_and_each_box_holds_just_its_own() {
    let mut random = fastrand::Rng::with_seed(1);
    for size in (1..=30).cycle().take(200).chain([120; 3]) {
        let graph = random_graph(&mut random, size);
        let picture = &pictures(std::slice::from_ref(&graph), &[])[0];
        let whole = Rect { x: -1.0, y: -1.0, width: picture.size.x + 2.0, height: picture.size.y + 2.0 };
        for (index, &rect) in picture.nodes.iter().enumerate() {
            assert!(holds(whole, rect));
            assert!(picture.nodes[..index].iter().all(|&other| !overlap(rect, other)));
            for (group, &frame) in picture.groups.iter().enumerate() {
                let is_inside = graph.enclosing(graph.nodes[index].group).any(|it| it == group);
                assert!(if is_inside { holds(frame, rect) } else { !overlap(frame, rect) }, "{graph:?}");
            }
        }
    }
}

#[test]
fn blocks_stay_put_when_a_step_splits_an_edge() {
    let (before, mut after) = (cfg("eHx", &["eH", "HH", "Hx"]), cfg("epHx", &["ep", "pH", "HH", "Hx"]));
    after.nodes[2].rows.push(Row { text: "a long row that widens its block".into(), ..Row::default() });
    let both = pictures(&[before, after], &[]);
    let corner = |rect: &Rect| (rect.x, rect.y, rect.width);
    let kept = [0, 2, 3].map(|node| corner(&both[1].nodes[node]));
    assert_eq!(both[0].nodes.iter().map(corner).collect::<Vec<_>>(), kept);
}

#[test]
fn graphs_of_different_shapes_have_their_own_frames() {
    let graphs = [cfg("eHBx", &["eH", "HB", "BH", "Hx"]), cfg("eBx", &["eB", "BB", "Bx"])];
    assert!(Frame::shared(&graphs, &[]).is_none());
    let both = pictures(&graphs, &[]);
    assert!(both[0].size.y > both[1].size.y);
}

#[test]
fn a_name_stays_text_in_dot() {
    let mut graph = cfg("eH", &["eH", "HH"]);
    graph.nodes[0].title = r#"%"</td>\N&""#.into();
    expect![[r##"
        digraph {
        label=<CFG> labelloc=t newrank=true fontname=monospace fontsize=12
        node [shape=plain fontname=monospace fontsize=12]
        edge [fontname=monospace fontsize=11]
        n0 [label=<<table cellborder="0" cellspacing="0">
          <tr><td align="left" bgcolor="#eceef3">%"&lt;/td&gt;\\N&amp;"</td></tr>
        </table>>]
        subgraph cluster0 { label=<loop> labeljust=l style="rounded,dashed" color=gray50
        n1 [label=<<table cellborder="0" cellspacing="0">
          <tr><td align="left" bgcolor="#eceef3">H</td></tr>
        </table>>]
        }
        n0 -> n1
        n1 -> n1 [penwidth=2]
        }
    "##]]
    .assert_eq(&graph.dot());
}

#[test]
fn a_new_selection_starts_a_new_pair_of_members() {
    let member = |id| Member { inst: Item::Inst(id), pointer: None };
    let settings = Settings { members: vec![member(1), member(2)], ..Settings::default() };
    assert_eq!(settings.picked(Some(Item::Inst(2))), [member(1), member(2)]);
    assert_eq!(settings.picked(Some(Item::Inst(1))), [member(1)]);
    assert_eq!(settings.picked(Some(Item::Block(2))), []);
}
