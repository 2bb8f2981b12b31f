//! Which graphs a scene holds, and how much of each.

use super::*;
use crate::graphs::region::MOST_NODES;

/// Loops in a row, each with one store. `%b7` heads the eighth.
fn chain_of_loops(count: usize) -> String {
    let one =
        |at: usize| format!("b{at}:\n store i32 {at}, ptr %p\n br i1 %c, label %b{at}, label %b{}\n", at + 1);
    let loops: String = (0..count).map(one).collect();
    format!("define void @f(ptr %p, i1 %c) {{\nentry:\n br label %b0\n{loops}b{count}:\n ret void\n}}")
}

#[test]
fn each_decision_has_its_own_graphs_and_room_for_the_whole_step() {
    let mut probe = Probe::new(SUM, "licm", "memoryssa");
    let decisions =
        probe.session.ask(passlens_views::why::DecisionsQuery { place: probe.subject.place.clone() });
    let load = probe.item("%k =");
    probe.subject.place.decision = decisions.unwrap().iter().position(|decision| decision.subject == load);
    let block_of_load = |graph: &Graph| {
        let node = graph.nodes.iter().find(|node| node.item == Some(load)).unwrap();
        graph.groups[node.group.unwrap()].title.clone()
    };
    let blocks: Vec<_> = probe.scene(Extent::Whole).graphs.iter().map(block_of_load).collect();
    assert_eq!(blocks, ["%loop", "%loop.preheader"]);
    probe.subject.kind = "cfg".into();
    assert_eq!(probe.scene(Extent::Whole).room_for.len(), 2);
}

#[test]
fn a_huge_function_opens_on_the_loop_around_the_focus() {
    let probe = Probe::new(&chain_of_loops(500), "verify", "cfg").with(|it| it.detail = Detail::Names);
    expect![[r#"
        250 earlier blocks
          --> %b249
        %b249 [exit] [header] [latch] in loop %b249
          -T-> %b249 (back)
          -F-> %b250
        %b250 [exit] [header] [latch] in loop %b250
          -T-> %b250 (back)
          -F-> %b251
        %b251 [exit] [header] [latch] in loop %b251
          -T-> %b251 (back)
          -F-> 249 later blocks
        249 later blocks
        Showing 3 of 502 blocks, around the loop %b250. At most 120 nodes are drawn at once."#]]
    .assert_eq(&outline(&probe.after(Some(probe.item("store i32 250,")))));
    assert_eq!(probe.scene(Extent::Whole).graphs[1].nodes.len(), 502);
}

#[test]
fn every_graph_keeps_to_the_limit_and_shows_the_focus() {
    let stores: String =
        (0..500).map(|at| format!("%p{at} = alloca i32\nstore i32 {at}, ptr %p{at}\n")).collect();
    let one_block = format!("define void @f() {{\nentry:\n{stores}ret void\n}}");
    for ir in [chain_of_loops(500), one_block] {
        for kind in ["cfg", "alias-sets", "memoryssa"] {
            let probe = Probe::new(&ir, "verify", kind);
            let focus = probe.item("store i32 333,");
            let graph = probe.after(Some(focus));
            assert!(
                graph.folded && graph.shows(focus) && graph.spots().count() <= 2 * MOST_NODES,
                "{kind:?}"
            );
        }
    }
}

#[test]
fn a_link_may_name_anything() {
    for kind in KINDS.iter().map(|kind| kind.name) {
        for item in [Item::Inst(u32::MAX), Item::Block(u32::MAX), Item::Block(0), Item::Arg(9), Item::Line(0)]
        {
            let probe = Probe::new(SUM, "licm", kind)
                .with(|it| (it.within, it.overlay) = (Some(item), Overlay::MustExecute));
            assert!(!probe.after(Some(item)).nodes.is_empty());
            assert!(
                probe.session.ask(RemarksQuery { subject: probe.subject.clone(), selection: item }).is_ok()
            );
        }
    }
}
