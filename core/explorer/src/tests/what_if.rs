use expect_test::expect;
use passlens_views::why::WhatIfQuery;

use super::*;

/// The offers for the line that starts with `start`. Each is applied, and must make the pass act on it.
fn offers(ir: &str, passes: &str, start: &str) -> String {
    let session = session(ir, passes);
    let step = session.last_step();
    let subject = item(&session, step, start);
    let decisions = session.ask(DecisionsQuery { place: place(step) }).unwrap();
    let mut text = String::new();
    for refusal in decisions.iter().filter(|decision| decision.subject == subject && decision.keeps_subject())
    {
        for offer in session
            .ask(WhatIfQuery { place: Place { decision: Some(refusal.index), ..place(step) } })
            .unwrap()
        {
            let mut document = Document::new(ir, passes);
            offer.patch.apply(&mut document);
            let after = listing(&Session::new(document.input).unwrap(), place(offer.step));
            let line = after
                .rows
                .iter()
                .filter_map(|row| row.lines.before.as_ref())
                .find(|line| line.item == offer.subject);
            assert!(matches!(line.unwrap().change, Change::Moved | Change::Removed), "{}", offer.premise);
            text += &format!("{}\n", offer.premise);
        }
    }
    text
}

#[test]
fn either_argument_may_be_noalias() {
    let ir = in_loop("ptr %p, ptr %q", "%x = load i32, ptr %p\nstore volatile i32 %x, ptr %q");
    expect![[r#"
        %q were noalias
        %p were noalias
    "#]]
    .assert_eq(&offers(&ir, "licm", "%x = load"));
}

#[test]
fn offsets_survive_other_line_ends_and_wide_characters() {
    let ir = in_loop("ptr %p, ptr %q", "%x = load i32, ptr %p\nstore volatile i32 %x, ptr %q");
    let saved = format!("\u{feff}; größer → kleiner\n{ir}").replace('\n', "\r\n");
    assert_eq!(offers(&saved, "licm", "%x = load"), offers(&ir, "licm", "%x = load"));
}

#[test]
fn two_blockers_need_two_changes() {
    let body = "call void @g()\n%x = load i32, ptr %p\nstore volatile i32 %x, ptr %q";
    let ir = in_loop("ptr %p, ptr %q", body) + "declare void @g() memory(inaccessiblemem: readwrite)";
    expect![[r#"
        @g were nosync, %q were noalias and @g were nounwind willreturn
        @g were nosync, %q were noalias and %p were align 4 dereferenceable(4)
        %p were noalias and %p were align 4 dereferenceable(4)
        %p were noalias and @g were nounwind willreturn
    "#]]
    .assert_eq(&offers(&ir, "licm", "%x = load"));
}

#[test]
fn a_change_that_does_not_help_is_not_offered() {
    let body = "%x = load i32, ptr %p\nstore volatile i32 %x, ptr %q\nstore volatile i8 0, ptr %p";
    assert_eq!(offers(&in_loop("ptr %p, ptr %q", body), "licm", "%x = load"), "");
}

#[test]
fn another_pass_may_run_first() {
    let ir = "define void @f(ptr noalias %p, ptr %q, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %x = load i32, ptr %p
  store volatile i32 %x, ptr %q
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}";
    expect![[r#"
        loop-rotate ran first
        %p were align 4 dereferenceable(4)
    "#]]
    .assert_eq(&offers(ir, "dce,licm", "%x = load"));
}

#[test]
fn promoting_only_the_loads_lifts_nothing_for_the_store() {
    let ir = "declare void @g() memory(none) willreturn
define void @f(ptr %p, ptr %q, i1 %c) {
entry:
  br label %loop
loop:
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  store volatile i32 %y, ptr %q
  br i1 %c, label %write, label %done
write:
  store i32 %y, ptr %p
  br label %loop
done:
  ret void
}";
    // With `noalias` alone the value is kept in a register, and the store stays.
    let offered = offers(ir, "licm", "store i32 %y, ptr %p");
    assert!(!offered.is_empty() && offered.lines().all(|premise| premise.contains("writable")), "{offered}");
}

#[test]
fn a_line_that_a_pass_made_is_followed_into_the_rerun() {
    let callee = "define internal i32 @get(ptr %p) {\n%v = load i32, ptr %p\nret i32 %v\n}\n";
    let ir = callee.to_owned()
        + &in_loop("ptr %p, ptr %q", "%x = call i32 @get(ptr %p)\nstore volatile i32 %x, ptr %q");
    assert_eq!(offers(&ir, "inline,simplifycfg,licm", "%v.i = load"), "%q were noalias\n%p were noalias\n");
}

#[test]
fn the_search_over_all_refusals_is_complete_on_examples_and_bounded_on_giants() {
    let search = |count: usize| {
        let pair = |n| format!("%a{n} = load i32, ptr %p\ncall void @g{n}(i32 %a{n})\n");
        let body: String = (0..count).map(pair).collect();
        let callees: String = (0..count).map(|n| format!("declare void @g{n}(i32)\n")).collect();
        let session =
            session(&format!("define void @f(ptr %p) {{\n{body}ret void\n}}\n{callees}"), "early-cse");
        let mut offers = 0;
        let mut add = |_: &str, _, _, found: Vec<_>| offers += found.len();
        (crate::why::for_one_function(&session, "f", false, true, &mut add).unwrap(), offers)
    };
    assert!(matches!(search(10), (0, 9..)));
    assert!(matches!(search(500), (1.., 1..)));
}
