//! Asks what the page asks to show a view. A link may name steps and items that do not exist.

use passlens_explorer::Session;
use passlens_views::assembly::CodeQuery;
use passlens_views::bookmark::BookmarkQuery;
use passlens_views::compare::CompareQuery;
use passlens_views::dataflow::BoardQuery;
use passlens_views::export::{ExportQuery, ExtractQuery, Format};
use passlens_views::graphs::{Extent, RemarksQuery, SceneQuery, Subject, pictures};
use passlens_views::listing::{ListingQuery, RelatedQuery};
use passlens_views::overview::OverviewQuery;
use passlens_views::run::{MomentQuery, OutcomesQuery};
use passlens_views::why::{DecisionsQuery, WhatIfQuery};
use passlens_views::{Document, Place, Side, Tab, View};

pub fn show(session: &Session, view: &View, document: &Document) {
    let Ok(overview) = session.ask(OverviewQuery { function: view.function.clone() }) else { return };
    assert_eq!(overview.halt.as_ref().filter(|halt| halt.pass != passlens_views::script::NAME), None);
    let Some(place) = view.place(&overview, document) else { return };
    let (function, place) = (place.function.clone(), || place.clone());

    _ = session.ask(BookmarkQuery { place: place(), view: view.clone() });
    _ = session.ask(DecisionsQuery { place: place() });
    if let Some(item) = view.selection {
        _ = session.ask(RelatedQuery { place: place(), item });
    }
    if let Some(rival) = view.compare.clone() {
        _ = session.ask(CompareQuery { function: function.clone(), passes: rival.passes });
    }
    match &view.tab {
        Tab::Ir => {
            _ = session.ask(ListingQuery {
                place: place(),
                metadata: view.metadata,
                textbook: view.textbook,
            });
            _ = session.ask(WhatIfQuery { place: place() });
            _ = session.ask(ExtractQuery { function: function.clone(), step: 1 });
            for format in [Format::OptCommand, Format::LitTest, Format::SourceAndTarget] {
                _ = session.ask(ExportQuery { place: place(), format });
            }
        }
        Tab::Graph(kind) => draw(session, view, place(), kind.clone()),
        Tab::Run => {
            let input = view.run.inputs.get(&function).cloned().unwrap_or_default();
            let run = OutcomesQuery { place: place(), input };
            _ = session.ask(MomentQuery {
                run,
                side: Side::After,
                at: Some(200),
                metadata: view.metadata,
                values: 24,
            });
        }
        Tab::Dataflow => {
            let (settings, selection, textbook) = (view.dataflow.clone(), view.selection, view.textbook);
            _ = session.ask(BoardQuery {
                place: place(),
                settings,
                selection,
                textbook,
                extent: Extent::Around(None),
            });
        }
        Tab::Assembly => _ = session.ask(CodeQuery { place: place(), settings: view.assembly.clone() }),
    }
}

fn draw(session: &Session, view: &View, place: Place, kind: String) {
    let subject = Subject {
        place,
        kind,
        settings: view.graphs.clone(),
        metadata: view.metadata,
        textbook: view.textbook,
    };
    let query = SceneQuery { subject: subject.clone(), extent: Extent::Around(view.selection) };
    if let Ok(scene) = session.ask(query) {
        pictures(&scene.graphs, &scene.room_for);
    }
    if let Some(selection) = view.selection {
        _ = session.ask(RemarksQuery { subject, selection });
    }
}
