//! The graphs of small functions, read back as text.

use std::fmt::Write as _;

use expect_test::{Expect, expect};
use passlens_views::Document;
use passlens_views::graphs::{Detail, Member, NodeKind, Note, Overlay};

use super::region::MOST_NODES;
use super::*;

const SUM: &str = "
define void @f(ptr noalias %scale, ptr %sum, ptr %a, i64 %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = load i32, ptr %scale
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %term = mul i32 %x, %k
  store i32 %term, ptr %sum
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}";

const NEST: &str = "
declare void @log()
define void @f(i1 %c, i32 %v) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  call void @log()
  switch i32 %v, label %next [ i32 1, label %rare  i32 2, label %rare  i32 3, label %done ]
rare:
  br label %inner
next:
  br i1 %c, label %outer, label %done
done:
  ret void
dead:
  br label %done
}";

/// The last step of a pipeline on `@f`.
struct Probe {
    session: Session,
    subject: Subject,
}

impl Probe {
    fn new(ir: &str, passes: &str, kind: Kind) -> Probe {
        let session = Session::new(Document::new(ir, passes).input).unwrap();
        let place = Place { function: "f".into(), step: session.modules().len() - 1, decision: None };
        Probe { session, subject: Subject { place, kind, settings: Settings::default(), metadata: false } }
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Probe {
        change(&mut self.subject.settings);
        self
    }

    fn scene(&self, extent: Extent) -> Scene {
        self.session.ask(SceneQuery { subject: self.subject.clone(), extent }).unwrap()
    }

    fn after(&self, focus: Option<Item>) -> Graph {
        self.scene(Extent::Around(focus)).graphs[1].clone()
    }

    /// The block of that name, or the instruction that starts with that text.
    fn item(&self, text: &str) -> Item {
        let sides = self.session.sides(&self.subject.place).unwrap();
        let (func, printer) = (&sides[Side::After].func, sides[Side::After].printer(false));
        let block = func.blocks().find(|&block| printer.block(block) == text).map(block_item);
        let inst = || func.all_insts().find(|&inst| printer.inst(inst).starts_with(text));
        block.unwrap_or_else(|| sketch::inst_item(inst().unwrap()))
    }

    fn remark(&self, text: &str) -> String {
        let selection = self.item(text);
        let remark =
            self.session.ask(RemarksQuery { subject: self.subject.clone(), selection }).unwrap().after;
        let lines = [&remark.summary].into_iter().chain(&remark.details).map(|line| format!("{line}\n"));
        let graph = self.after(None);
        let badges = graph
            .nodes
            .iter()
            .filter_map(|node| Some(format!("{}: {}\n", node.title, remark.badge(node)?.text)));
        lines.chain(badges).collect()
    }

    fn compare(mut self, first: &str, second: &str) -> String {
        let members = [first, second].map(|text| Member { inst: self.item(text), pointer: None });
        self.subject.settings.members = members.into();
        self.remark(second)
    }

    fn check(&self, expected: Expect) {
        expected.assert_eq(&outline(&self.after(None)));
    }
}

fn outline(graph: &Graph) -> String {
    let note = |note: &Option<Note>| note.as_ref().map_or(String::new(), |note| format!("  ({})", note.text));
    let mut text = String::new();
    for (index, node) in graph.nodes.iter().enumerate() {
        let tags: String = node.tags.iter().map(|tag| format!(" [{tag}]")).collect();
        let groups: String =
            graph.enclosing(node.group).map(|it| format!(" in {}", graph.groups[it].title)).collect();
        writeln!(text, "{}{}{tags}{groups}{}", node.change.sign(), node.title, note(&node.note)).unwrap();
        for row in &node.rows {
            writeln!(text, "  {:2}{}{}", row.change.sign(), row.text, note(&row.note)).unwrap();
        }
        for edge in graph.drawn_edges().filter(|edge| edge.from == index) {
            let (label, back) =
                (edge.label.as_deref().unwrap_or(""), if edge.is_back { " (back)" } else { "" });
            writeln!(text, "  -{label}-> {}{back}", graph.nodes[edge.to].title).unwrap();
        }
    }
    text + graph.caveat.as_deref().unwrap_or("")
}

/// Loops in a row, each with one store. `%b7` heads the eighth.
fn chain_of_loops(count: usize) -> String {
    let one =
        |at: usize| format!("b{at}:\n store i32 {at}, ptr %p\n br i1 %c, label %b{at}, label %b{}\n", at + 1);
    let loops: String = (0..count).map(one).collect();
    format!("define void @f(ptr %p, i1 %c) {{\nentry:\n br label %b0\n{loops}b{count}:\n ret void\n}}")
}

#[test]
fn a_hoisted_load_is_shown_as_moved_into_the_preheader() {
    Probe::new(SUM, "licm", Kind::Cfg).check(expect![[r#"
        %entry
            %any = icmp sgt %n, 0
          ~ br %any
          -T-> %loop.preheader
          -F-> %done
        +%loop.preheader [preheader]
          ↕ %k = load %scale
          + br %loop
          --> %loop
        %loop [header] [latch] in loop %loop
          ~ %i = phi [0, %loop.preheader], [%next, %loop]
            %p = gep %a, %i
            %x = load %p
            %term = mul %x, %k
            store %term, %sum
            %next = add %i, 1
            %more = icmp slt %next, %n
          ~ br %more
          -T-> %loop (back)
          -F-> %done.loopexit
        +%done.loopexit [exit]
          + br %done
          --> %done
        %done
            ret
    "#]]);
}

#[test]
fn nested_loops_have_nested_boxes_and_cases_share_an_edge() {
    Probe::new(NEST, "verify", Kind::Cfg).with(|it| it.detail = Detail::Names).check(expect![[r#"
        %entry [preheader]
          --> %outer
        %dead [unreachable]
          --> %done
        %outer [header] [preheader] in loop %outer
          --> %inner
        %inner [header] in loop %inner in loop %outer
          -1,2-> %rare
          -default-> %next
          -3-> %done
        %rare [latch] in loop %inner in loop %outer
          --> %inner (back)
        %next [exit] [latch] in loop %outer
          -T-> %outer (back)
          -F-> %done
        %done [exit]
    "#]]);
}

#[test]
fn a_cycle_with_two_entries_has_no_box_and_no_back_edge() {
    let ir =
        "define void @f(i1 %c) {\nentry: br i1 %c, label %a, label %b\na: br label %b\nb: br label %a\n}";
    let graph = Probe::new(ir, "verify", Kind::Cfg).after(None);
    assert_eq!((graph.groups.len(), graph.edges.len()), (0, 4));
    assert!(graph.edges.iter().all(|edge| !edge.is_back));
}

#[test]
fn must_execute_stops_at_a_call_that_may_not_return() {
    let probe = Probe::new(NEST, "verify", Kind::Cfg).with(|it| it.overlay = Overlay::MustExecute);
    probe.check(expect![[r#"
        %entry [preheader]
            br %outer
          --> %outer
        %dead [unreachable]
            br %done
          --> %done
        %outer [header] [preheader] in loop %outer  (must)
            br %inner  (✓)
          --> %inner
        %inner [header] in loop %inner in loop %outer  (must)
            call @log()  (✓)
            switch %v  (?)
          -1,2-> %rare
          -default-> %next
          -3-> %done
        %rare [latch] in loop %inner in loop %outer  (maybe)
            br %inner  (?)
          --> %inner (back)
        %next [exit] [latch] in loop %outer  (maybe)
            br %c  (?)
          -T-> %outer (back)
          -F-> %done
        %done [exit]
            ret
    "#]]);
    expect![[r#"
        Must the switch in %inner run once a loop is entered?
        In loop %inner it may not: before it, the call to @log may throw.
        In loop %outer it may not: before it, the call to @log may throw.
    "#]]
    .assert_eq(&probe.remark("switch"));
}

#[test]
fn frequency_follows_branch_weights() {
    let weighted =
        SUM.replace("%more, label %loop, label %done", "%more, label %loop, label %done, !prof !0");
    let probe =
        Probe::new(&format!("{weighted}\n!0 = !{{!\"branch_weights\", i32 9, i32 1}}"), "verify", Kind::Cfg)
            .with(|it| (it.overlay, it.detail) = (Overlay::Frequency, Detail::Names));
    probe.check(expect![[r#"
        %entry  (×1)
          -T 63%-> %loop
          -F 37%-> %done
        %loop [header] [latch] in loop %loop  (×6.25)
          -T 90%-> %loop (back)
          -F 10%-> %done
        %done [exit]  (×1)
    "#]]);
    expect![[r#"
        For each call, %loop is expected to run ×6.25.
        The odds of its branch rest on its !prof branch weights.
    "#]]
    .assert_eq(&probe.remark("%loop"));
}

#[test]
fn alias_sets_show_their_members_and_joins() {
    Probe::new(SUM, "verify", Kind::AliasSets).check(expect![[r#"
        %scale, 4 bytes [ref] in must alias, ref
            %k = load %scale
        %p, 4 bytes [ref] in may alias, mod/ref
            %x = load %p
          -may-> %sum, 4 bytes
        %sum, 4 bytes [mod] in may alias, mod/ref
            store %term, %sum
    "#]]);
}

#[test]
fn a_hoisted_load_leaves_the_sets_of_its_loop() {
    let probe = Probe::new(SUM, "licm", Kind::AliasSets);
    let header = probe.scene(Extent::Whole).loops[0].header;
    let scene = probe.with(|it| it.within = Some(header)).scene(Extent::Whole);
    let has_scale = |graph: &Graph| graph.nodes.iter().any(|node| node.title == "%scale, 4 bytes");
    assert_eq!(scene.graphs.iter().map(has_scale).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn two_members_tell_their_rule() {
    let sets = || Probe::new(SUM, "verify", Kind::AliasSets);
    expect![[r#"
        Joined: %p and %sum may alias, since nothing shows that %a and %sum point into different objects.
        %p, 4 bytes: picked
        %sum, 4 bytes: picked
    "#]]
    .assert_eq(&sets().compare("%x =", "store"));
    expect![[r#"
        Apart: %scale and %sum do not alias, since the attributes of %scale promise that %sum does not lead to the same memory.
        %scale, 4 bytes: picked
        %sum, 4 bytes: picked
    "#]].assert_eq(&sets().compare("%k =", "store"));
}

#[test]
fn members_that_are_apart_name_what_links_them() {
    let ir = "@a = global i32 0\n@b = global i32 0\ndefine void @f(ptr %p) {
        store i32 1, ptr @a\n store i32 2, ptr @b\n store i32 3, ptr %p\n ret void\n}";
    expect![[r#"
        Apart: @a and @b do not alias, since @a and @b are different objects. They share a set all the same, through other members:
        @a and %p may alias, since nothing shows that @a and %p point into different objects
        %p and @b may alias, since nothing shows that %p and @b point into different objects
        @a, 4 bytes: picked
        %p, 4 bytes: link
        @b, 4 bytes: picked
    "#]].assert_eq(&Probe::new(ir, "verify", Kind::AliasSets).compare("store i32 1", "store i32 2"));
}

#[test]
fn memory_ssa_joins_each_access_to_its_version() {
    Probe::new(SUM, "verify", Kind::MemorySsa).check(expect![[r#"
        liveOnEntry
          --> 2 = MemoryPhi
          --> MemoryUse(liveOnEntry)
          --> 3 = MemoryPhi
        2 = MemoryPhi in %loop in loop %loop
            liveOnEntry from %entry
            1 from %loop
          --> MemoryUse(2)
          --> 1 = MemoryDef(2)
        MemoryUse(liveOnEntry) in %loop in loop %loop
            %k = load %scale
        MemoryUse(2) in %loop in loop %loop
            %x = load %p
        1 = MemoryDef(2) in %loop in loop %loop
            store %term, %sum
          --> 2 = MemoryPhi (back)
          --> 3 = MemoryPhi
        3 = MemoryPhi in %done
            liveOnEntry from %entry
            1 from %loop
    "#]]);
    let nearest = Probe::new(SUM, "verify", Kind::MemorySsa).with(|it| it.nearest_def = true).after(None);
    let uses = nearest.nodes.iter().filter(|node| node.kind == NodeKind::Use);
    assert_eq!(uses.map(|node| &node.title).collect::<Vec<_>>(), ["MemoryUse(2)"; 2]);
}

#[test]
fn a_use_tells_the_walk_to_its_clobber() {
    let probe = Probe::new(SUM, "verify", Kind::MemorySsa);
    expect![[r#"
        The clobber of the load %k is liveOnEntry: nothing before it changes what it sees.
        2 = MemoryPhi: the walk follows each path into it
        1 = MemoryDef: the store to %sum does not interfere: the attributes of %scale promise that %sum does not lead to the same memory
        2 = MemoryPhi: the walk follows each path into it
        2 = MemoryPhi: no path into it holds a clobber, so the walk goes on above it
        liveOnEntry: memory as it was when the function was called
        liveOnEntry: 5. clobber
        2 = MemoryPhi: 1. fork
        MemoryUse(liveOnEntry): start
        1 = MemoryDef(2): 2. passed
    "#]].assert_eq(&probe.remark("%k ="));
    expect![[r#"
        The clobber of the load %x is 2 = MemoryPhi: the store to %sum lies on a path into it.
        2 = MemoryPhi: the walk follows each path into it
        1 = MemoryDef: the store to %sum may write it: nothing shows that %sum and %a point into different objects
        2 = MemoryPhi: 1. clobber
        MemoryUse(2): start
        1 = MemoryDef(2): 2. may write
    "#]]
    .assert_eq(&probe.remark("%x ="));
}

#[test]
fn dominators_come_with_their_frontiers() {
    let probe = Probe::new(NEST, "verify", Kind::Dominators);
    probe.check(expect![[r#"
        %entry
          --> %outer
        %outer
            DF %outer
          --> %inner
        %inner
            DF %outer
               %inner
          --> %next
          --> %rare
          --> %done
        %next
            DF %outer
               %done
        %rare
            DF %inner
        %done
        Unreachable blocks are in no tree."#]]);
    expect![[r#"
        Every path to %inner first passes %outer and %entry.
        It dominates %next, %rare and %done.
        Its dominance frontier is %outer and %inner: a value set here meets others there.
        %outer: frontier
        %inner: frontier
        %next: dominated
        %rare: dominated
        %done: dominated
    "#]]
    .assert_eq(&probe.remark("%inner"));
    probe.with(|it| it.post_dominators = true).check(expect![[r#"
        exit
          --> %done
        %done
          --> %inner
          --> %next
        %inner
            PDF %inner
                %next
          --> %outer
          --> %rare
        %outer
            PDF %next
          --> %entry
        %entry
        %rare
            PDF %inner
        %next
            PDF %inner
        Unreachable blocks are in no tree."#]]);
}

#[test]
fn a_block_with_a_new_dominator_is_marked() {
    Probe::new(SUM, "loop-simplify", Kind::Dominators).check(expect![[r#"
        %entry
          --> %loop.preheader
          --> %done
        +%loop.preheader
            DF %done
          --> %loop
        ~%loop
            DF %loop
               %done
          --> %done.loopexit
        +%done.loopexit
            DF %done
        %done
    "#]]);
}

#[test]
fn each_decision_has_its_own_graphs_and_room_for_the_whole_step() {
    let mut probe = Probe::new(SUM, "licm", Kind::MemorySsa);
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
    probe.subject.kind = Kind::Cfg;
    assert_eq!(probe.scene(Extent::Whole).room_for.len(), 2);
}

#[test]
fn a_huge_function_opens_on_the_loop_around_the_focus() {
    let probe = Probe::new(&chain_of_loops(500), "verify", Kind::Cfg).with(|it| it.detail = Detail::Names);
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
        for kind in [Kind::Cfg, Kind::AliasSets, Kind::MemorySsa] {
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
    for kind in [Kind::Cfg, Kind::AliasSets, Kind::MemorySsa, Kind::Dominators] {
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
