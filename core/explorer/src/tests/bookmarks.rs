//! What is stored finds its line again when ids have changed, or says that it cannot.

use std::rc::Rc;

use passlens_views::View;
use passlens_views::bookmark::{Bookmark, BookmarkQuery, RestoreQuery, Restored};
use passlens_views::overview::OverviewQuery;

use super::*;

const BODY: &str = "%x = load i32, ptr %p\nstore volatile i32 %x, ptr %q\nstore volatile i32 %x, ptr %q";

fn program(body: &str) -> String {
    in_loop("ptr %p, ptr %q", body)
}

fn bookmark(session: &Session, step: usize, selection: Item) -> Bookmark {
    let view = View { selection: Some(selection), ..View::default() };
    session.ask(BookmarkQuery { place: place(step), view }).unwrap()
}

fn restore(session: &Session, bookmark: Bookmark) -> Restored {
    let view = View { function: Some("f".into()), ..View::default() };
    session.ask(RestoreQuery { view, bookmark, edits: Vec::new() }).unwrap()
}

/// As in a later release: the step has another number, and the lines have other ids.
fn shifted(session: &Session, body: &str) -> Session {
    let input =
        Document::new(&program(&format!("%extra = freeze i1 %c\n{body}")), "dce,licm,verify,licm").input;
    Session::new(Rc::new(passlens_views::Input {
        forced: session.input().forced.clone(),
        ..(*input).clone()
    }))
    .unwrap()
}

#[test]
fn a_step_and_a_line_are_found_by_their_text() {
    let old = session(&program(BODY), "licm,licm");
    let Item::Inst(first_store) = item(&old, 2, "store") else { unreachable!() };
    let stored = bookmark(&old, 2, Item::Inst(first_store + 1));
    assert_eq!(stored.step.as_deref(), Some("licm#2"));
    assert_eq!(stored.selection.as_deref(), Some("store volatile i32 %x, ptr %q, align 4 ; 2 of 2"));
    let Restored { view, lost, .. } = restore(&shifted(&old, BODY), stored);
    assert_eq!((view.step, view.selection, lost), (Some(4), Some(Item::Inst(first_store + 2)), Vec::new()));
}

#[test]
fn a_forced_move_is_found_by_its_text() {
    let new = shifted(&forcing(&session(&program(BODY), "licm"), 1, "%x = load"), BODY);
    let steps = new.ask(OverviewQuery { function: None }).unwrap().steps;
    assert!(steps[2].forced && changes(&listing(&new, place(2))).contains("↕ %x = load"));
    assert!(restore(&new, Bookmark::default()).lost.is_empty());
}

#[test]
fn what_no_longer_exists_is_named_and_nothing_takes_its_place() {
    let old = forcing(&session(&program(BODY), "licm"), 1, "%x = load");
    let stored = bookmark(&old, 1, item(&old, 1, "store"));
    let new = shifted(&old, "%x = load i32, ptr %q\nstore volatile i32 %x, ptr %q");
    let Restored { view, forced, lost, .. } =
        restore(&new, Bookmark { decision: Some("%y".into()), ..stored });
    assert!(view.selection.is_none() && forced.is_empty());
    assert_eq!(
        lost,
        [
            "the forced move of `%x = load i32, ptr %p, align 4`",
            "the decision about `%y`",
            "the line `store volatile i32 %x, ptr %q, align 4 ; 1 of 2`"
        ]
    );
    assert_eq!(
        restore(&new, Bookmark { step: Some("gvn".into()), ..Bookmark::default() }).lost[1],
        "the step `gvn`"
    );
}
