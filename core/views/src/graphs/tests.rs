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
        kind: Kind::Cfg,
        side: Side::After,
        title: "CFG".into(),
        nodes: names.chars().map(node).collect(),
        edges: edges.iter().map(edge).collect(),
        groups: vec![group],
        caveat: None,
        folded: false,
    }
}

/// What Graphviz might answer: ranks 100 apart, blocks at x = 100, and passing edges at x = 20.
fn layout(frame: &Frame) -> Layout {
    let centre = |(index, slot): (usize, &frame::Slot)| Point {
        x: if index < frame.host.nodes.len() { 100.0 } else { 20.0 },
        y: 50.5 + 100.0 * slot.rank as f32,
    };
    let groups = vec![Rect { x: 50.0, y: 110.0, width: 100.0, height: 180.0 }];
    Layout {
        size: Point { x: 200.0, y: 500.0 },
        slots: frame.slots.iter().enumerate().map(centre).collect(),
        groups,
    }
}

fn pictures(graphs: &[Graph]) -> Vec<Picture> {
    Frame::for_each(graphs, &[])
        .iter()
        .zip(graphs)
        .map(|(frame, graph)| frame.picture(graph, &layout(frame)))
        .collect()
}

#[test]
fn an_exit_stands_below_its_whole_loop() {
    let picture = &pictures(&[cfg("eHBx", &["eH", "HB", "BH", "Hx"])])[0];
    assert_eq!(picture.nodes.iter().map(|node| node.y).collect::<Vec<_>>(), [40.0, 140.0, 240.0, 340.0]);
    let (back, exit) = (&picture.routes[2].line, &picture.routes[3].line);
    expect![
        "M117.0 255.8L139.0 255.8Q145.0 255.8 145.0 249.8L145.0 153.0Q145.0 147.0 139.0 147.0L124.0 147.0"
    ]
    .assert_eq(back);
    expect!["M101.0 161.0V161.0C101.0 200.5 20.0 200.5 20.0 240.0V261.0C20.0 297.0 101.0 297.0 101.0 333.0"]
        .assert_eq(exit);
}

#[test]
fn blocks_stay_put_when_a_step_splits_an_edge() {
    let (before, mut after) = (cfg("eHx", &["eH", "HH", "Hx"]), cfg("epHx", &["ep", "pH", "HH", "Hx"]));
    after.nodes[2].rows.push(Row { text: "a long row that widens its block".into(), ..Row::default() });
    let both = pictures(&[before, after]);
    let corner = |rect: &Rect| (rect.x, rect.y, rect.width);
    let kept = [0, 2, 3].map(|node| corner(&both[1].nodes[node]));
    assert_eq!(both[0].nodes.iter().map(corner).collect::<Vec<_>>(), kept);
}

#[test]
fn graphs_of_different_shapes_have_their_own_frames() {
    let frames =
        Frame::for_each(&[cfg("eHBx", &["eH", "HB", "BH", "Hx"]), cfg("eBx", &["eB", "BB", "Bx"])], &[]);
    assert_eq!(frames.iter().map(|frame| frame.host.nodes.len()).collect::<Vec<_>>(), [4, 3]);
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
