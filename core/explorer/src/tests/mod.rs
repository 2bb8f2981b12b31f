//! Tests through the queries that the page asks. Those that read the site's own files are here too.

mod bookmarks;
mod export;
mod finding;
mod lessons;
mod logs;
mod names;
mod released;
mod timeline;
mod views;
mod what_if;

use passlens_views::listing::{Change, Listing, ListingQuery};
use passlens_views::why::DecisionsQuery;
use passlens_views::{After, Document, Item, Place, Side};

use crate::Session;

fn session(ir: &str, passes: &str) -> Session {
    Session::new(Document::new(ir, passes).input).unwrap_or_else(|problem| panic!("{problem}\n{ir}"))
}

/// A step of `@f`.
fn place(step: usize) -> Place {
    Place::new("f", step)
}

fn listing(session: &Session, place: Place) -> Listing {
    session.ask(ListingQuery { place, metadata: false, textbook: false }).unwrap()
}

/// The item of the first line that starts with `start`, before the step.
fn item(session: &Session, step: usize, start: &str) -> Item {
    let mut lines = listing(session, place(step)).rows.into_iter().filter_map(|row| row.lines.before);
    lines.find(|line| line.text.starts_with(start)).unwrap().item
}

/// The same input, with the refused move of a line made anyway.
fn forcing(session: &Session, step: usize, start: &str) -> Session {
    let (subject, mut input) = (item(session, step, start), (**session.input()).clone());
    let decisions = session.ask(DecisionsQuery { place: place(step) }).unwrap();
    input
        .forced
        .push(decisions.into_iter().filter(|it| it.subject == subject).find_map(|it| it.force).unwrap());
    Session::new(input.into()).unwrap()
}

/// The lines that a step changed, each with its side, its sign and its note.
fn changes(listing: &Listing) -> String {
    let mut text = String::new();
    for (row, side) in listing.rows.iter().flat_map(|row| Side::BOTH.map(|side| (row, side))) {
        if let Some(line) = row.lines[side].as_ref().filter(|line| line.change != Change::Same) {
            let note = row.note.as_ref().map(|note| format!("  ({note})")).unwrap_or_default();
            text += &format!("{:6} {} {}{note}\n", side.name(), line.change.sign(), line.text);
        }
    }
    text
}

/// `@f`, with a loop of one block around `body`.
fn in_loop(parameters: &str, body: &str) -> String {
    format!(
        "define void @f({parameters}, i1 %c) {{\nentry:\n  br label %loop\nloop:\n  {body}\n  \
         br i1 %c, label %loop, label %done\ndone:\n  ret void\n}}\n"
    )
}
