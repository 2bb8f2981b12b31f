//! Builds the graphs of a step. A kind of graph is one builder, and one row of [`KINDS`].

mod alias_sets;
mod brief;
mod cfg;
mod copies;
mod dominators;
mod evolution;
mod folds;
mod memory_ssa;
mod outline;
mod overlays;
mod region;
mod sketch;

use std::borrow::Cow;
use std::rc::Rc;

use passlens_views::graphs::{
    Choice, Control, Detail, Extent, Graph, Remark, RemarksQuery, Request, Response,
};
use passlens_views::graphs::{Sample, Scene, SceneQuery, Settings, Shape, Subject};
use passlens_views::{Item, Pair, Problem, Side};

pub(crate) use brief::shorten_path;

use crate::{Session, Step};
pub(crate) use brief::{brief, shorten};
pub(crate) use outline::{is_large, loop_title};
use sketch::Sketch;
pub(crate) use sketch::{block_item, count, inst_item, window};

/// Each gets a tab in the page, in this order, and a name for `passlens graph --kind`, links and lessons.
pub const KINDS: &[Kind] = &[cfg::KIND, alias_sets::KIND, memory_ssa::KIND, dominators::KIND];

pub struct Kind {
    pub name: &'static str,
    pub title: &'static str,
    /// Further names for the command line, each for this graph with one setting changed.
    pub variants: &'static [(&'static str, Choice)],
    shape: Shape,
    draw: fn(Sketch, Extent) -> Graph,
    /// What it says of the selection.
    remark: fn(&Sketch, Item) -> Option<Remark>,
    /// What picking something shows. Without one, no remark is asked for.
    hint: fn(&Settings) -> Option<&'static str>,
    controls: fn(&Step) -> Vec<Control>,
    legend: &'static [(Sample, &'static str)],
}

const fn edge(style: &'static str) -> Sample {
    Sample::Edge(Cow::Borrowed(style))
}

const fn word(text: &'static str) -> Sample {
    Sample::Word(Cow::Borrowed(text))
}

const DETAILS: [(Choice, &str); 2] =
    [(Choice::Detail(Detail::Brief), "brief"), (Choice::Detail(Detail::Full), "full IR")];

pub(crate) fn find(name: &str) -> Result<&'static Kind, Problem> {
    KINDS
        .iter()
        .find(|kind| kind.name == name)
        .ok_or_else(|| Problem::new(format!("there is no tab `{name}`")))
}

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Scene(query) => Response::Scene(scene(session, &query)?),
        Request::Remarks(query) => Response::Remarks(remarks(session, &query)?),
        Request::Outline(query) => Response::Outline(outline::outline(session, &query)?),
    })
}

/// The plain CFG of one side. A large function is folded around `focus`.
pub fn cfg_of(step: &Step, side: Side, focus: Option<Item>) -> Graph {
    plain_cfg(step, side, Extent::Around(focus))
}

pub(crate) fn plain_cfg(step: &Step, side: Side, extent: Extent) -> Graph {
    let settings = Settings { side_paths: true, ..Settings::default() };
    cfg::draw(Sketch::new(&cfg::KIND, step, side, &settings, false), extent)
}

fn scene(session: &Session, SceneQuery { subject, extent }: &SceneQuery) -> Result<Scene, Problem> {
    let (kind, place) = (find(&subject.kind)?, &subject.place);
    let draw = |step: &Step| -> Rc<[Graph]> {
        let one = |&side: &Side| {
            let mut graph =
                (kind.draw)(Sketch::new(kind, step, side, &subject.settings, subject.metadata), *extent);
            graph.title = format!("{} {}", graph.title, step.titles[side]).trim_end().into();
            graph
        };
        Side::BOTH[usize::from(place.has_one_side())..].iter().map(one).collect()
    };
    let room_for = match (place.decision, kind.shape) {
        (Some(_), Shape::Flow) => draw(&*session.step(&place.clone().whole_step())?),
        _ => Rc::default(),
    };
    let step = session.step(place)?;
    let hint = (kind.hint)(&subject.settings).map(Into::into);
    let mut controls = (kind.controls)(&step);
    // Only a graph of blocks has paths to fold.
    controls.extend((kind.shape != Shape::Loose).then(|| folds::control(&step)).flatten());
    Ok(Scene { graphs: draw(&step), room_for, controls, hint })
}

fn remarks(
    session: &Session,
    RemarksQuery { subject, selection }: &RemarksQuery,
) -> Result<Pair<Remark>, Problem> {
    let (Subject { place, settings, metadata, .. }, kind) = (subject, find(&subject.kind)?);
    let step = session.step(place)?;
    Ok(Pair::from_fn(|side| {
        (kind.remark)(&Sketch::new(kind, &step, side, settings, *metadata), *selection).unwrap_or_default()
    }))
}

#[cfg(test)]
mod tests;
