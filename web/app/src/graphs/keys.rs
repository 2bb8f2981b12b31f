//! Working a graph with the keyboard. The left and right arrows are left to the timeline.

use passlens_views::Item;
use passlens_views::graphs::{Graph, Spot};
use web_sys::KeyboardEvent;

use super::camera::Motion;
use super::stage::Gesture;

pub const HELP: &str = "Up and down select a line, W, A, S and D pan, plus and minus zoom, and 0 fits.";

const PAN_STEP: f64 = 80.0;

pub enum Command {
    Camera(Motion),
    Pick(Spot, Gesture),
}

/// `cursor` is the spot picked last. It tells apart the spots of an item that is drawn twice.
pub fn command(
    event: &KeyboardEvent,
    graph: &Graph,
    selection: Option<Item>,
    cursor: Option<Spot>,
) -> Option<Command> {
    if event.ctrl_key() || event.meta_key() || event.alt_key() {
        return None;
    }
    let spots: Vec<Spot> = graph.spots().collect();
    let selected = || (0..spots.len()).filter(|&at| Some(spots[at].item) == selection);
    let at = selected().find(|&at| Some(spots[at]) == cursor).or_else(|| selected().next());
    let pick = |at: usize, gesture| Some(Command::Pick(*spots.get(at)?, gesture));
    let motion = match event.key().as_str() {
        "ArrowDown" => return pick(at.map_or(0, |at| (at + 1).min(spots.len() - 1)), Gesture::Move),
        "ArrowUp" => return pick(at.map_or(0, |at| at.saturating_sub(1)), Gesture::Move),
        "Enter" => return pick(at?, Gesture::Hold),
        "s" => Motion::Pan(0.0, PAN_STEP),
        "w" => Motion::Pan(0.0, -PAN_STEP),
        "d" => Motion::Pan(PAN_STEP, 0.0),
        "a" => Motion::Pan(-PAN_STEP, 0.0),
        "+" | "=" => Motion::ZoomIn,
        "-" => Motion::ZoomOut,
        "0" => Motion::Fit,
        _ => return None,
    };
    Some(Command::Camera(motion))
}
