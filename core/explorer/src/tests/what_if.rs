use expect_test::expect;
use passlens_views::why::{DecisionsQuery, WhatIfQuery};

use super::*;

/// The offers for the line that starts with `start`. Each is applied, and must make the pass act on it.
fn offers(ir: &str, passes: &str, start: &str) -> String {
    let session = session(ir, passes);
    let step = session.modules().len() - 1;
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
                .find(|line| line.item == subject);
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
        %p were noalias and @g were nounwind willreturn
        %p were noalias and %p were align 4 dereferenceable(4)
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
