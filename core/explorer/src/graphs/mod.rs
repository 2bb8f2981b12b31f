//! Builds the CFG, alias sets, MemorySSA and dominator trees of a step.

mod alias_sets;
mod brief;
mod cfg;
mod dominators;
mod memory_ssa;
mod overlays;
mod region;
mod sketch;

use std::rc::Rc;

use passlens_views::graphs::{Extent, Graph, Kind, LoopChoice, Remark, RemarksQuery, Request, Response};
use passlens_views::graphs::{Scene, SceneQuery, Settings, Subject};
use passlens_views::{Item, Pair, Place, Problem, Side};

use crate::{Session, Sides};
use sketch::{Sketch, block_item};

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Scene(query) => Response::Scene(scene(session, &query)?),
        Request::Remarks(query) => Response::Remarks(remarks(session, &query)?),
    })
}

/// The plain CFG of one side. A large function is folded around `focus`.
pub fn cfg_of(sides: &Sides, side: Side, focus: Option<Item>) -> Graph {
    cfg::draw(Sketch::new(sides, side, &Settings::default(), false), Extent::Around(focus))
}

fn scene(session: &Session, SceneQuery { subject, extent }: &SceneQuery) -> Result<Scene, Problem> {
    let room_for = match (subject.place.decision, subject.kind) {
        (Some(_), Kind::Cfg) => {
            let whole_step = Place { decision: None, ..subject.place.clone() };
            graphs(session, &Subject { place: whole_step, ..subject.clone() }, *extent)?
        }
        _ => Rc::default(),
    };
    let loops = match subject.kind {
        Kind::AliasSets => loop_choices(&*session.sides(&subject.place)?),
        _ => Vec::new(),
    };
    Ok(Scene { graphs: graphs(session, subject, *extent)?, room_for, loops })
}

fn graphs(session: &Session, subject: &Subject, extent: Extent) -> Result<Rc<[Graph]>, Problem> {
    let (place, sides) = (&subject.place, session.sides(&subject.place)?);
    let draw = |&side: &Side| {
        let sketch = Sketch::new(&sides, side, &subject.settings, subject.metadata);
        let mut graph = match subject.kind {
            Kind::Cfg => cfg::draw(sketch, extent),
            Kind::AliasSets => alias_sets::draw(sketch, extent),
            Kind::MemorySsa => memory_ssa::draw(sketch, extent),
            Kind::Dominators => dominators::draw(sketch, extent),
        };
        let (when, pass) = (side.name(), session.step_name(place.step));
        graph.title += &match (place.step, place.decision) {
            (0, _) => String::new(),
            (_, None) => format!(" {when} {pass}"),
            (_, Some(_)) => format!(" {when} a decision of {pass}"),
        };
        graph
    };
    Ok(Side::BOTH[usize::from(place.step == 0)..].iter().map(draw).collect())
}

/// The loops of the after side, then those that only the before side has.
fn loop_choices(sides: &Sides) -> Vec<LoopChoice> {
    let after = sides[Side::After].facts().loops();
    let mut choices = Vec::new();
    for side in [Side::After, Side::Before] {
        let (loops, printer) = (sides[side].facts().loops(), sides[side].printer(false));
        let headers = loops.outer_first().map(|id| loops.header(id));
        for header in headers.filter(|&header| side == Side::After || after.with_header(header).is_none()) {
            let (name, depth) = (printer.block(header), loops.depth(header));
            choices.push(LoopChoice { header: block_item(header), name, depth });
        }
    }
    choices
}

fn remarks(session: &Session, query: &RemarksQuery) -> Result<Pair<Remark>, Problem> {
    let (subject, sides) = (&query.subject, session.sides(&query.subject.place)?);
    Ok(Pair::from_fn(|side| {
        let sketch = Sketch::new(&sides, side, &subject.settings, subject.metadata);
        let remark = match subject.kind {
            Kind::Cfg => overlays::remark,
            Kind::AliasSets => alias_sets::remark,
            Kind::MemorySsa => memory_ssa::remark,
            Kind::Dominators => dominators::remark,
        };
        remark(&sketch, query.selection).unwrap_or_default()
    }))
}

#[cfg(test)]
mod tests;
