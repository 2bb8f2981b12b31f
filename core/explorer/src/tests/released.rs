//! Links and a draft as release cd71ba0 stored them. They must open as they did, in every later release.

use std::rc::Rc;

use expect_test::expect;
use passlens_views::bookmark::{RestoreQuery, Restored};
use passlens_views::link::Link;
use passlens_views::listing::ListingQuery;
use passlens_views::why::{DecisionsQuery, Ruling};
use passlens_views::{Item, Place};
use serde_json::Value;

use crate::Session;

fn stored() -> Value {
    serde_json::from_str(include_str!("released/cd71ba0.json")).unwrap()
}

/// The function, pass, tab, selection and forced moves that a link opens on.
fn shown(Link { mut document, view, lesson, at, .. }: Link) -> String {
    let query = RestoreQuery { view, bookmark: at, edits: document.edits };
    let Restored { view, forced, edits, lost, .. } =
        Session::new(document.input.clone()).unwrap().ask(query).unwrap();
    assert_eq!(lost, [""; 0]);
    Rc::make_mut(&mut document.input).forced = forced;
    let session = Session::new(document.input).unwrap();
    let place = Place::new(view.function.unwrap(), view.step.unwrap());
    let tab = crate::overview::catalog().tabs.into_iter().find(|(tab, _)| *tab == view.tab).unwrap().1;
    let listing =
        session.ask(ListingQuery { place: place.clone(), metadata: false, textbook: false }).unwrap();
    let text_of = |item: Item| {
        let mut lines = listing.rows.iter().filter_map(|row| row.lines.before.as_ref());
        lines.find(|line| line.item == item).unwrap().text.clone()
    };
    let mut text = format!("@{} at {}, {}\n", place.function, session.pipeline.name(place.step), tab);
    text += &format!("  selected: {}\n", text_of(view.selection.unwrap()));
    for decision in session.ask(DecisionsQuery { place }).unwrap() {
        if decision.ruling == Ruling::Forced {
            text += &format!("  forced: {}\n", text_of(decision.subject));
        }
    }
    if let Some(lesson) = lesson {
        text += &format!("  {}, step {}\n", lesson.lines().next().unwrap(), view.lesson_step + 1);
    }
    for edit in edits {
        let first_line = edit.text.lines().next().unwrap();
        text += &format!("  after side of {}: {first_line}\n", edit.step);
    }
    text
}

#[test]
fn released_links_open_as_they_did() {
    let open = |link: &Value| Link::from_fragment(&link["fragment"].as_str().unwrap()[1..]).unwrap();
    let shown: String = stored()["links"].as_array().unwrap().iter().map(open).map(shown).collect();
    expect![[r#"
        @sum at licm, CFG
          selected: store i32 %new, ptr %sum, align 4
        @sum at licm, IR
          selected: store i32 %new, ptr %sum, align 4
          forced: store i32 %new, ptr %sum, align 4
        @plain at licm, CFG
          selected: store i32 %add, ptr %sum, align 4
          forced: store i32 %add, ptr %sum, align 4
          title = "Store promotion", step 3
        @fill at licm, IR
          selected: %b.i = load i32, ptr %q, align 4
          forced: %b.i = load i32, ptr %q, align 4
    "#]]
    .assert_eq(&shown);
}

#[test]
fn the_released_draft_opens_as_it_did() {
    let stored = stored();
    let draft = stored["drafts"]["localStorage"]["passlens.draft.1123174094711760"].as_str().unwrap();
    expect![[r#"
        @sum at licm, IR
          selected: store i32 %new, ptr %sum, align 4
          forced: store i32 %new, ptr %sum, align 4
          after side of sroa: ; my own SSA form
    "#]]
    .assert_eq(&shown(Link::from_json(draft.as_bytes()).unwrap()));
}

#[test]
fn the_released_tabs_keep_their_names() {
    let tabs = crate::overview::catalog().tabs;
    for name in ["ir", "cfg", "alias-sets", "memoryssa", "dominators", "run", "assembly"] {
        assert!(tabs.iter().any(|(tab, _)| tab.name() == name), "{name}");
    }
}
