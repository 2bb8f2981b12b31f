//! The CFG with its overlays, and the dominator trees.

use super::*;

#[test]
fn a_hoisted_load_is_shown_as_moved_into_the_preheader() {
    Probe::new(SUM, "licm", "cfg").check(expect![[r#"
        %entry
            %any = icmp sgt %n, 0
            br %any
          -T-> %loop.preheader
          -F-> %done
        +%loop.preheader [preheader]
          ↕ %k = load %scale
            br %loop
          --> %loop
        %loop [header] [latch] in loop %loop
            %i = phi [0, %loop.preheader], [%next, %loop]
            %p = gep %a, %i
            %x = load %p
            %term = mul %x, %k
            store %term, %sum
            %next = add %i, 1
            %more = icmp slt %next, %n
            br %more
          -T-> %loop (back)
          -F-> %done
        %done
            ret
        “full IR” shows 1 helper block."#]]);
}

#[test]
fn nested_loops_have_nested_boxes_and_cases_share_an_edge() {
    Probe::new(NEST, "verify", "cfg").with(|it| it.detail = Detail::Names).check(expect![[r#"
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
    let graph = Probe::new(ir, "verify", "cfg").after(None);
    assert_eq!((graph.groups.len(), graph.edges.len()), (0, 4));
    assert!(graph.edges.iter().all(|edge| !edge.is_back));
}

#[test]
fn must_execute_stops_at_a_call_that_may_not_return() {
    let probe = Probe::new(NEST, "verify", "cfg").with(|it| it.overlay = Overlay::MustExecute);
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
fn evolution_shows_recurrences_and_counts_or_why_there_is_none() {
    let probe = Probe::new(SUM, "verify", "cfg").with(|it| it.overlay = Overlay::Evolution);
    probe.check(expect![[r#"
        %entry
            %any = icmp sgt %n, 0
            br %any
          -T-> %loop
          -F-> %done
        %loop [header] [latch] in loop %loop  (×%n)
            %i = phi [0, %entry], [%next, %loop]  ({0,+,1})
            %k = load %scale
            %p = gep %a, %i  ({%a,+,4})
            %x = load %p
            %term = mul %x, %k
            store %term, %sum
            %next = add %i, 1  ({1,+,1})
            %more = icmp slt %next, %n
            br %more
          -T-> %loop (back)
          -F-> %done
        %done [exit]
            ret
    "#]]);
    expect![[r#"
        %p is {%a,+,4}<%loop>.
        It starts at %a, and each iteration adds 4. Nothing shows that it never wraps.
        Loop %loop takes its back edge (-1 + %n) times, and its header runs once more.
        In the last iteration it is (-4 + (4 * %n) + %a).
    "#]]
    .assert_eq(&probe.remark("%p"));
    let probe = Probe::new(NEST, "verify", "cfg")
        .with(|it| (it.overlay, it.detail) = (Overlay::Evolution, Detail::Names));
    probe.check(expect![[r#"
        %entry [preheader]
          --> %outer
        %dead [unreachable]
          --> %done
        %outer [header] [preheader] in loop %outer  (×? no counter)
          --> %inner
        %inner [header] in loop %inner in loop %outer  (×? no counter)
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
    expect![[r#"
        Loop %inner has no count: the switch in %inner can leave the loop, and tests no counter.
    "#]]
    .assert_eq(&probe.remark("%inner"));
}

#[test]
fn frequency_follows_branch_weights() {
    let weighted =
        SUM.replace("%more, label %loop, label %done", "%more, label %loop, label %done, !prof !0");
    let probe =
        Probe::new(&format!("{weighted}\n!0 = !{{!\"branch_weights\", i32 9, i32 1}}"), "verify", "cfg")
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
fn dominators_come_with_their_frontiers() {
    let probe = Probe::new(NEST, "verify", "dominators");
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
    Probe::new(SUM, "loop-simplify", "dominators").check(expect![[r#"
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
fn scaffolding_comes_back_with_the_full_ir_or_when_it_is_selected() {
    let probe = Probe::new(SUM, "licm", "cfg");
    let has_exit = |graph: Graph| graph.nodes.iter().any(|node| node.title == "%done.loopexit");
    assert!(!has_exit(probe.after(None)));
    assert!(has_exit(probe.after(Some(probe.item("%done.loopexit")))));
    assert!(has_exit(probe.with(|it| it.detail = Detail::Full).after(None)));
    assert!(has_exit(Probe::new(SUM, "loop-simplify", "cfg").after(None)));
}

#[test]
fn a_copy_names_its_original() {
    let ir = "
        define i32 @twice(i32 %x) {
          %double = shl i32 %x, 1
          ret i32 %double
        }
        define i32 @f(i1 noundef %c, ptr %p) {
        entry:
          br label %loop
        loop:
          %v = load volatile i32, ptr %p
          br i1 %c, label %loop, label %done
        done:
          %r = call i32 @twice(i32 %v)
          ret i32 %r
        }";
    Probe::new(ir, "simple-loop-unswitch<nontrivial>", "cfg").check(expect![[r#"
        %entry
          + br %c  (copy)
          -T-> %loop.ph
          -F-> %loop.ph.us
        +%loop.ph [preheader]
          + br %loop
          --> %loop
        %loop [header] [latch] in loop %loop
            %v = load volatile %p
          + br %loop
          --> %loop (back)
        +%loop.ph.us
          + br %loop.us
          --> %loop.us
        +%loop.us [copy of %loop]
          + %v.us = load volatile %p
          + br %done
          --> %done
        %done
            … 1 LCSSA phi
            %r = call @twice(%v.lcssa)
            ret %r
    "#]]);
    Probe::new(ir, "inline", "cfg").check(expect![[r#"
        %entry [preheader]
            br %loop
          --> %loop
        %loop [header] [latch] in loop %loop
            %v = load volatile %p
            br %c
          -T-> %loop (back)
          -F-> %done
        %done [exit]
          + %double.i = shl %v, 1  (from @twice)
          ~ ret %double.i
    "#]]);
}

#[test]
fn a_copy_counts_as_added_even_if_scaffolding_then_redirects_it() {
    let ir = "
        define void @f(i1 %c, ptr %p) {
        entry:
          br label %loop
        loop:
          %more = load volatile i1, ptr %p
          br i1 %c, label %write, label %latch
        write:
          store i8 0, ptr %p
          br label %latch
        latch:
          br i1 %more, label %loop, label %done
        done:
          ret void
        }";
    let graph = Probe::new(ir, "simple-loop-unswitch<nontrivial>", "cfg").after(None);
    let mut rows = graph.nodes.iter().flat_map(|node| &node.rows);
    assert_eq!(rows.find(|row| row.text == "br %more.us").unwrap().change.name(), "added");
}
