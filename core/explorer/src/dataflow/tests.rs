use expect_test::expect;
use passlens_views::dataflow::{Board, BoardQuery, Entry, Settings};
use passlens_views::graphs::{Extent, pictures};
use passlens_views::lesson::{Lesson, SceneQuery};
use passlens_views::listing::ListingQuery;
use passlens_views::{Document, Item, Place};

use super::topics;
use crate::Session;

fn lesson(name: &str) -> Lesson {
    let path = format!("{}/../../static/lessons/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    Lesson::parse(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn open(ir: &str, passes: &str) -> Session {
    Session::new(Document::new(ir, passes).input).unwrap()
}

/// Of the first function at the last step. `settings` is like `topic=liveness step=2`.
fn board(session: &Session, settings: &str, selection: Option<Item>) -> Board {
    let pairs = settings
        .split(' ')
        .filter_map(|it| it.split_once('='))
        .map(|(key, value)| (key.into(), value.into()));
    let (place, settings) =
        (Place::new(&session.functions()[0], session.last_step()), Settings(pairs.collect()));
    session
        .ask(BoardQuery { place, settings, selection, textbook: false, extent: Extent::Around(None) })
        .unwrap()
}

fn said(board: &Board) -> String {
    let captions = [&board.captions.before, &board.captions.after];
    let lines =
        captions.into_iter().flat_map(|caption| [&caption.summary].into_iter().chain(&caption.details));
    lines.map(ToString::to_string).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" | ")
}

fn story(name: &str, settings: &str) -> String {
    let session = open(&lesson(name).ir, "");
    let steps = 0..=board(&session, settings, None).steps;
    steps.map(|step| said(&board(&session, &format!("{settings} step={step}"), None)) + "\n").collect()
}

#[test]
fn each_step_says_what_it_did() {
    expect![[r#"
        Every block has its initial value. | The worklist: %done, %body, %head, %entry.
        IN of %done gains %sum, so its predecessors must be visited. | The worklist: %body, %head, %entry.
        IN of %body gains %k, %i, %sum, so its predecessors must be visited. | The worklist: %head, %entry.
        IN of %head gains %n, %k, so its predecessors must be visited. | The worklist: %entry, %body.
        IN of %entry gains %n, %k. | The worklist: %body.
        IN of %body gains %n, so its predecessors must be visited. | The worklist: %head.
        IN of %head stays as it was. | The worklist is empty: this is the fixed point, after 6 visits.
    "#]]
    .assert_eq(&story("20-liveness", "topic=liveness"));
    expect![[r#"
        Pairs of a pointer and a target: 0. | Pairs of a pointer and a target: 0.
        %p = &%a, from store %a, %p | %p may now point to %a. | %p = &%a, from store %a, %p | %p may now point to %a.
        %q = &%b, from store %b, %q | %q may now point to %b. | %q = &%b, from store %b, %q | %q may now point to %b.
        %pp = &%r, from store %r, %pp | %pp may now point to %r. | %pp = &%r, from store %r, %pp | %pp may now point to %r.
        %p = %q, from store %0, %p | %p may now point to %b. | %p = %q, from store %0, %p | %a, %b are now one node. | %p may now point to %b. | %q may now point to %a.
        *%pp = &%c, from store %c, %1 | %r may now point to %c. | *%pp = &%c, from store %c, %1 | %r may now point to %c.
    "#]].assert_eq(&story("26-points-to", "topic=points-to"));
    expect![[r#"
        Phis stand on 2 edges.
        For the edge entry→loop: x = 1, at the end of entry.
        For the edge loop→loop: x = next, at the end of loop. | The lost copy problem: the way to done wants the old x, which is overwritten first.
    "#]].assert_eq(&story("27-out-of-ssa", "topic=out-of-ssa method=naive"));
    expect![[r#"
        Each name that needs a register is a node.
        Build: liveness tells which names interfere.
        Freeze: no copy is safe to coalesce, so those of n are given up. | The stack, from its top: nothing.
        Simplify: n has 1 neighbour, fewer than 2, so it is pushed. | The stack, from its top: n.
        Every node has 2 neighbours or more. x is the cheapest, at 11 for 4 neighbours. It is pushed, and may have to spill. | The stack, from its top: x, n.
        Coalesce: q joins p. Together they have 0 neighbours of degree 2 or more. | The stack, from its top: x, n.
        Coalesce: left joins i. Together they have 0 neighbours of degree 2 or more. | The stack, from its top: x, n.
        Simplify: i has 1 neighbour, fewer than 2, so it is pushed. | The stack, from its top: i, x, n.
        Simplify: p has 0 neighbours, fewer than 2, so it is pushed. | The stack, from its top: p, i, x, n.
        Select: p gets r0, which no neighbour has. | The stack, from its top: i, x, n.
        Select: i gets r1, which no neighbour has. | The stack, from its top: x, n.
        Spill: the neighbours of x hold every register. | The stack, from its top: n.
        Select: n gets r0, which no neighbour has. | Done, with 2 registers. Copies between names that need no move: 2 of 3. | Spilled: x. An allocator would now add their loads and stores, and start again.
    "#]].assert_eq(&story("28-register-allocation", "topic=interference registers=2"));
}

#[test]
fn a_visit_marks_what_it_added() {
    let table = board(&open(&lesson("20-liveness").ir, ""), "step=5", None).table;
    let row = table.rows.iter().find(|row| row.is_current).unwrap();
    let added: Vec<_> =
        row.cells[2].iter().filter(|it| it.1 == Entry::Added).map(|it| it.0.as_str()).collect();
    assert_eq!((row.title.as_str(), added), ("%body", vec!["%n"]));
}

#[test]
fn a_question_about_a_set_is_marked_with_paths() {
    let marks = |name: &str, index: usize| -> String {
        let lesson = lesson(name);
        let scene =
            open(&lesson.ir, &lesson.passes).ask(SceneQuery { step: lesson.steps[index].clone() }).unwrap();
        assert_eq!(scene.view.dataflow.step(), Some(0));
        let reason = |it: &passlens_views::lesson::Answer| it.reason.clone().unwrap_or_default();
        scene.answers.iter().map(|it| format!("{} {}: {}\n", it.is_so, it.text, reason(it))).collect()
    };
    expect![[r#"
        true %i: %i is in IN of %body: it comes from %body, because of %term = mul %i, %k.
        true %k: %k is in IN of %body: it comes from %body, because of %term = mul %i, %k.
        false %more: %more is not in IN of %body: no path brings it there.
        true %n: %n is in IN of %body: it comes from %head, because of %more = icmp slt %i, %n.
        false %new: %new is not in IN of %body: no path brings it there.
        false %next: %next is not in IN of %body: no path brings it there.
        true %sum: %sum is in IN of %body: it comes from %body, because of %new = add %sum, %term.
        false %term: %term is not in IN of %body: no path brings it there.
    "#]]
    .assert_eq(&marks("20-liveness", 1));
    expect![[r#"
        false a & b: a & b is not in IN of join: nothing adds it on a path between there and entry.
        true a + b: a + b is in IN of join: it comes from entry, because of sum = a + b.
        true a - b: a - b is in IN of join: it comes from left, because of l1 = a - b.
        false a ^ b: a ^ b is not in IN of join: nothing adds it on a path between there and entry.
        false x * 2: x * 2 is not in IN of join: left removes it.
    "#]]
    .assert_eq(&marks("22-expressions", 1));
    expect![[r#"
        false %x = 2: %x = 2 is not in OUT of %join.
        true %k = 7: %k = 7 is in OUT of %join: it comes from %join, because of %k = phi [7, %left], [7, %right].
        true %twice = 14: %twice = 14 is in OUT of %join: it comes from %join, because of %twice = mul %k, 2.
        false %sum = 5: %sum = 5 is not in OUT of %join.
    "#]].assert_eq(&marks("23-constants-and-intervals", 0));
    expect![[r#"
        true %a * %b: %a * %b is in ANTIN of %join: it comes from %join, because of %p2 = mul %a, %b.
        false %a / %b: %a / %b is not in ANTIN of %join: %join removes it.
        false %p2 + %q2: %p2 + %q2 is not in ANTIN of %join: %join removes it.
    "#]]
    .assert_eq(&marks("25-lazy-code-motion", 0));
    expect![[r#"
        true %n: 
        false %out: 
        true %i: 
        true %sum: 
        false %product: 
        false %p: 
        true %next: 
        true %more: 
    "#]]
    .assert_eq(&marks("29-slices", 1));
}

#[test]
fn a_wrong_setting_is_named_and_the_menus_stay() {
    let session = open(&lesson("20-liveness").ir, "");
    for (settings, message) in [
        ("topic=magic", "`topic` cannot be `magic`"),
        ("oder=text", "there is no setting `oder`"),
        ("step=-1", "the step must be a number"),
        ("topic=interference registers=0", "`registers` cannot be `0`"),
    ] {
        let board = board(&session, settings, None);
        assert!(board.refusal.unwrap().starts_with(message) && board.menus[0].key == "topic", "{settings}");
    }
}

#[test]
fn a_large_function_is_cut_down_and_a_huge_one_refused() {
    let chain = |length: usize| {
        let link = |at| format!("b{at}:\n%v{} = add i8 %v{at}, 1\nbr label %b{}\n", at + 1, at + 1);
        let links: String = (0..length).map(link).collect();
        open(&format!("define i8 @f(i8 %v0) {{\n{links}b{length}:\nret i8 %v{length}\n}}"), "")
    };
    let large = board(&chain(500), "topic=dominators step=300", None);
    assert!(large.graphs[0].folded && large.table.rows.len() == 60);
    assert!(large.table.rows.iter().any(|row| row.is_current && row.cells[3].len() == 41));
    let refusal = board(&chain(2500), "", None).refusal.unwrap();
    assert_eq!(refusal, "this function has 5001 instructions, and this topic takes at most 5000");
}

#[test]
fn every_topic_can_be_laid_out_at_any_step_of_any_function() {
    let settings =
        topics().map(|(name, _)| format!("topic={name}")).chain(["topic=out-of-ssa method=naive".into()]);
    let settings: Vec<String> = settings.collect();
    for seed in 0..12 {
        let session = open(&passlens_generator::tangle(seed, "f"), "mem2reg,instsimplify");
        for settings in &settings {
            let steps = board(&session, settings, Some(Item::Inst(12))).steps;
            for step in [0, 1, steps / 2, steps + 1] {
                let board = board(&session, &format!("{settings} step={step}"), Some(Item::Inst(12)));
                assert_eq!((board.refusal, board.step), (None, step.min(steps)), "{settings}");
                for (graph, picture) in board.graphs.iter().zip(pictures(&board.graphs, &[])) {
                    assert_eq!(graph.nodes.len(), picture.nodes.len());
                }
            }
        }
    }
}

#[test]
fn textbook_notation_spells_each_kind_of_line() {
    let ir = "@g = global i32 0
        declare i32 @h(ptr, i32)
        define i32 @f(i32 %a, i32 %t0, ptr %p) {
        entry:
          %x = alloca i32
          store i32 %a, ptr %x
          %0 = load volatile i32, ptr @g
          %b = load i8, ptr %x
          %q = getelementptr i32, ptr %p, i32 %0
          store i32 %t0, ptr %q
          br label %1
        1:
          %i = phi i32 [ 0, %entry ], [ %r, %1 ]
          %w = zext i8 %b to i32
          %d = udiv i32 %i, %w
          %r = call i32 @h(ptr %x, i32 %d)
          %c = icmp slt i32 %r, %a
          br i1 %c, label %1, label %done
        done:
          switch i32 %r, label %end [ i32 1, label %end ]
        end:
          ret i32 %r }";
    let listing = open(ir, "")
        .ask(ListingQuery { place: Place::new("f", 0), metadata: false, textbook: true })
        .unwrap();
    let lines: Vec<String> = listing.rows.into_iter().map(|row| row.lines.after.unwrap().text).collect();
    assert_eq!(lines[listing.loops[0].clone()].len(), 6);
    expect![[r#"
        function f(a, %t0, p)
        entry:
        var x
        x = a
        t0 = @g (volatile)
        b = *&x
        q = &p[t0]
        *q = %t0
        goto L1
        L1:
        i = φ(entry: 0, L1: r)
        w = zext32(b)
        d = i /u w
        r = h(&x, d)
        if r < a goto L1 else done
        done:
        switch r goto 1: end, else end
        end:
        return r"#]]
    .assert_eq(&lines.join("\n"));
}
