//! Graphs side by side under one bar, panned and zoomed together.

use std::rc::Rc;

use passlens_views::graphs::{Graph, NodeKind, Remark, Spot, pictures};
use passlens_views::{Item, Pair, Side};
use yew::prelude::*;

use super::camera::{Motion, use_camera};
use super::drawing::{Drawing, Drawn};
use super::export::export_menu;
use super::keys::{self, Command};
use super::legend::legend;
use crate::listing::SideTitle;
use crate::state::use_page;
use crate::widgets::{Deck, KEPT_CARDS, ProseText};

/// In pixels: a screen and a half.
const LONGEST_WITHOUT_MAP: f32 = 1000.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Gesture {
    Click,
    /// An arrow key.
    Move,
    /// Enter.
    Hold,
}

/// An item that the user picked, with the node that it was in.
pub struct Pick {
    pub item: Item,
    pub node_kind: NodeKind,
    pub node_item: Option<Item>,
    pub gesture: Gesture,
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub graphs: Rc<[Graph]>,
    #[prop_or_default]
    pub room_for: Rc<[Graph]>,
    /// The step that the graphs are of, if they are of one and that is known.
    #[prop_or_default]
    pub step: Option<usize>,
    #[prop_or_default]
    pub remarks: Option<Rc<Pair<Remark>>>,
    /// Stands under the graphs while there is no remark.
    #[prop_or_default]
    pub hint: Option<String>,
    /// Without one, picking an item selects it.
    #[prop_or_default]
    pub onpick: Option<Callback<Pick>>,
    /// Whether the graphs go by their own titles, since they are not the sides of a step.
    #[prop_or_default]
    pub is_board: bool,
    /// What to keep in sight, in place of the selection.
    #[prop_or_default]
    pub focus: Option<Item>,
    /// Goes at the start of the bar.
    #[prop_or_default]
    pub children: Html,
}

/// Lays graphs out, unless they are among the last that were.
#[hook]
fn use_layout(graphs: &Rc<[Graph]>, room_for: &Rc<[Graph]>) -> Rc<Drawn> {
    let recent = use_mut_ref(Vec::<Rc<Drawn>>::new);
    let recent = &mut *recent.borrow_mut();
    let drawn = match recent.iter().position(|it| it.graphs == *graphs && it.room_for == *room_for) {
        Some(at) => recent.remove(at),
        None => {
            let pictures = pictures(graphs, room_for);
            Rc::new(Drawn { graphs: graphs.clone(), room_for: room_for.clone(), pictures })
        }
    };
    recent.insert(0, drawn.clone());
    recent.truncate(KEPT_CARDS);
    drawn
}

/// One callback for the component's whole life, so that a child which takes it need not be drawn again.
#[hook]
fn use_lasting<T: 'static>(callback: Callback<T>) -> Callback<T> {
    let latest = use_mut_ref(Callback::noop);
    latest.replace(callback);
    use_callback((), move |argument, ()| {
        let callback = latest.borrow().clone();
        callback.emit(argument)
    })
}

#[component]
pub fn Stage(props: &Props) -> Html {
    let page = use_page();
    let root = use_node_ref();
    let drawn = use_layout(&props.graphs, &props.room_for);
    let focus = props.focus.or(page.marks.focus());
    let camera = use_camera(&page, &root, drawn.clone(), props.step, focus, props.remarks.clone());
    let onpick = props
        .onpick
        .clone()
        .unwrap_or_else(|| page.callback(|page, pick: Pick| page.select(Some(pick.item))));
    let remark = |side: Side| {
        props.remarks.as_ref().map(|remarks| &remarks[side]).filter(|it| !it.summary.0.is_empty())
    };
    let panel = |index: usize| {
        let remark = remark(drawn.graphs[index].side).cloned().map(Rc::new);
        html! { <Panel drawn={drawn.clone()} {index} {remark} is_board={props.is_board} onpick={onpick.clone()} camera={camera.clone()} /> }
    };
    let button = |motion: Motion, label: &'static str, text: &str| {
        let onclick = camera.reform(move |_| motion);
        html! { <button class="quiet" aria-label={label} title={label} {onclick}>{text}</button> }
    };
    let hint = props.hint.as_ref().filter(|_| props.graphs.iter().all(|graph| remark(graph.side).is_none()));
    let needs_map = page.overview.as_ref().is_some_and(|overview| overview.is_large)
        && drawn.pictures.iter().any(|it| it.size.x.max(it.size.y) > LONGEST_WITHOUT_MAP);
    html! {
        <div class="graph-stage" ref={root.clone()}>
            <div class="pane-bar">
                {props.children.clone()}
                <div class="graph-tools">
                    {button(Motion::ZoomOut, "Zoom out", "−")}
                    {button(Motion::ZoomIn, "Zoom in", "+")}
                    {button(Motion::Fit, "Fit the whole graph, or go back to a readable size", "Fit")}
                    {for props.graphs.first().map(legend)}
                    {export_menu(&page, &root, &props.graphs)}
                </div>
            </div>
            <Deck step={props.step}>
                <div class="graph-sides">
                    {for (0..drawn.graphs.len()).map(panel)}
                    if needs_map { <div class="graph-minimap" aria-hidden="true" /> }
                </div>
            </Deck>
            if let Some(hint) = hint { <p class="graph-hint">{hint}</p> }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct PanelProps {
    drawn: Rc<Drawn>,
    index: usize,
    remark: Option<Rc<Remark>>,
    is_board: bool,
    onpick: Callback<Pick>,
    camera: Callback<Motion>,
}

/// One side: its title, its graph, and what the graph says about the selection.
#[component]
fn Panel(PanelProps { drawn, index, remark, is_board, onpick, camera }: &PanelProps) -> Html {
    let page = use_page();
    let (graph, index) = (&drawn.graphs[*index], *index);
    let cursor = use_mut_ref(|| None);
    let pick = onpick.reform({
        let (drawn, cursor) = (drawn.clone(), cursor.clone());
        move |(spot, gesture): (Spot, Gesture)| {
            let node = &drawn.graphs[index].nodes[spot.node];
            cursor.replace(Some(spot));
            Pick { item: spot.item, node_kind: node.kind, node_item: node.item, gesture }
        }
    });
    let onkeydown = page.callback({
        let (drawn, pick, camera) = (drawn.clone(), pick.clone(), camera.clone());
        move |page, event: KeyboardEvent| {
            let command = keys::command(&event, &drawn.graphs[index], page.view.selection, *cursor.borrow());
            match command.inspect(|_| event.prevent_default()) {
                Some(Command::Camera(motion)) => camera.emit(motion),
                Some(Command::Pick(spot, gesture)) => pick.emit((spot, gesture)),
                None => {}
            }
        }
    });
    let onclick = use_lasting(pick.reform(|spot| (spot, Gesture::Click)));
    // Both sides get a canvas of one size, so that equal scrolling shows equal places.
    let (width, height) =
        drawn.pictures.iter().fold((0.0, 0.0), |(x, y), it| (it.size.x.max(x), it.size.y.max(y)));
    html! {
        <div class="graph-side" data-side={graph.side.name()}>
            <div class="side-title">
                if *is_board { <span>{&graph.title}</span> } else { <SideTitle side={graph.side} /> }
                {for graph.caveat.iter().map(|caveat| html! { <small>{caveat}</small> })}
            </div>
            <div class="graph-scroller" tabindex="0" role="group" {onkeydown}
                aria-label={format!("{}. {}", graph.title, keys::HELP)}>
                <div class="graph-canvas" style={format!("--width: {width}px; --height: {height}px")}>
                    <Drawing drawn={drawn.clone()} {index} marks={page.marks.clone()} remark={remark.clone()}
                        onpick={onclick} />
                </div>
                <span class="visually-hidden" aria-live="polite">{spoken(graph, page.view.selection)}</span>
            </div>
            if let Some(remark) = remark { {remark_text(remark, graph, *is_board)} }
        </div>
    }
}

/// The selected line, for a screen reader.
fn spoken(graph: &Graph, selection: Option<Item>) -> Option<String> {
    let spot = graph.spots().find(|spot| Some(spot.item) == selection)?;
    let node = &graph.nodes[spot.node];
    Some(match spot.row {
        Some(row) => format!("{}: {} in {}", graph.side.name(), node.rows[row].text, node.title),
        None => format!("{}: {} {}", graph.side.name(), node.title, node.tags.join(", ")),
    })
}

fn remark_text(remark: &Remark, graph: &Graph, is_board: bool) -> Html {
    let label = match is_board {
        true => format!("Caption: {}", graph.title),
        false => format!("About the selection, {}", graph.side.name()),
    };
    let details = remark.details.iter().map(|detail| html! { <li><ProseText prose={detail.clone()} /></li> });
    html! {
        <div class="graph-remark" role="note" tabindex="0" aria-label={label} aria-live={is_board.then_some("polite")}>
            <p><ProseText prose={remark.summary.clone()} /></p>
            if !remark.details.is_empty() {
                <@{if remark.numbered { "ol" } else { "ul" }}>{for details}</@>
            }
        </div>
    }
}
