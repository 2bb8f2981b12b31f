//! Asks what the page asks to show a view. A link may name steps and items that do not exist.

use passlens_explorer::Session;
use passlens_views::assembly::CodeQuery;
use passlens_views::compare::CompareQuery;
use passlens_views::export::{ExportQuery, ExtractQuery, Format};
use passlens_views::graphs::{Extent, Kind, RemarksQuery, SceneQuery, Subject, pictures};
use passlens_views::listing::{ListingQuery, RelatedQuery};
use passlens_views::overview::OverviewQuery;
use passlens_views::run::{self, MomentQuery, OutcomesQuery};
use passlens_views::why::{DecisionsQuery, WhatIfQuery};
use passlens_views::{Place, Side, Tab, View};

pub fn show(session: &Session, view: &View) {
    let Ok(overview) = session.ask(OverviewQuery { function: view.function.clone() }) else { return };
    assert_eq!(overview.halt, None);
    let step = view.step.unwrap_or(overview.default_step());
    let Some(function) = overview.function else { return };
    let place = || Place { function: function.clone(), step, decision: view.decision };

    _ = session.ask(DecisionsQuery { place: place() });
    if let Some(item) = view.selection {
        _ = session.ask(RelatedQuery { place: place(), item });
    }
    if let Some(rival) = view.compare.clone() {
        _ = session.ask(CompareQuery { place: place(), rival, metadata: view.metadata });
    }
    match view.tab {
        Tab::Ir => {
            _ = session.ask(ListingQuery { place: place(), metadata: view.metadata });
            _ = session.ask(WhatIfQuery { place: place() });
            _ = session.ask(ExtractQuery { function: function.clone() });
            for format in [Format::OptCommand, Format::LitTest, Format::SourceAndTarget] {
                _ = session.ask(ExportQuery { place: place(), format });
            }
        }
        Tab::Cfg => draw(session, view, place(), Kind::Cfg),
        Tab::AliasSets => draw(session, view, place(), Kind::AliasSets),
        Tab::MemorySsa => draw(session, view, place(), Kind::MemorySsa),
        Tab::Dominators => draw(session, view, place(), Kind::Dominators),
        Tab::Run => {
            let subject = run::Subject { place: place(), edited: None };
            let input = view.run.inputs.get(&function).cloned().unwrap_or_default();
            let run = OutcomesQuery { subject, input };
            _ = session.ask(MomentQuery { run, side: Side::After, at: Some(200), metadata: view.metadata });
        }
        Tab::Assembly => _ = session.ask(CodeQuery { place: place(), settings: view.assembly.clone() }),
    }
}

fn draw(session: &Session, view: &View, place: Place, kind: Kind) {
    let subject = Subject { place, kind, settings: view.graphs.clone(), metadata: view.metadata };
    let query = SceneQuery { subject: subject.clone(), extent: Extent::Around(view.selection) };
    if let Ok(scene) = session.ask(query) {
        pictures(&scene.graphs, &scene.room_for);
    }
    if let Some(selection) = view.selection {
        _ = session.ask(RemarksQuery { subject, selection });
    }
}
