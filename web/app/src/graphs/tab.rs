//! One graph tab: what it asks the explorer, and what picking something in it means.

use std::rc::Rc;

use passlens_views::graphs::{Extent, Member, NodeKind, RemarksQuery, Scene, SceneQuery};
use passlens_views::graphs::{Graph, Settings, Subject};
use passlens_views::listing::Change;
use passlens_views::{Item, View};
use yew::prelude::*;

use super::Stage;
use super::controls::controls;
use super::outline::toggle_fold;
use super::stage::{Gesture, Pick};
use crate::engine::Reply;
use crate::state::{Page, use_notation, use_page, use_query};
use crate::widgets::show_reply;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub kind: String,
}

fn subject(page: &Page, kind: &str, settings: Settings) -> Option<Subject> {
    Some(Subject {
        place: page.place.clone()?,
        kind: kind.into(),
        settings,
        metadata: page.view.metadata,
        textbook: page.view.textbook,
    })
}

/// Whether a side that has `item` may have folded it away.
fn is_hidden(graphs: &[Graph], item: Item) -> bool {
    let is_on_one_side =
        graphs.iter().any(|graph| matches!(graph.change_of(item), Some(Change::Added | Change::Removed)));
    !is_on_one_side && graphs.iter().any(|graph| graph.folded && !graph.shows(item))
}

/// The scene of a large function is folded around an anchor, which stays until the focus leaves what is drawn.
#[hook]
fn use_scene(page: &Page, kind: &str) -> Reply<Scene> {
    let focus = page.marks.focus();
    let anchor = use_state_eq(|| focus);
    // Picking members changes no graph, so it should not ask for a new one.
    let settings = Settings { members: Vec::new(), ..page.view.graphs.clone() };
    let reply = use_notation(
        subject(page, kind, settings).map(|subject| SceneQuery { subject, extent: Extent::Around(*anchor) }),
    );
    let is_drawable = matches!(focus, Some(Item::Inst(_) | Item::Block(_)));
    if is_drawable && reply.current().zip(focus).is_some_and(|(scene, item)| is_hidden(&scene.graphs, item)) {
        anchor.set(focus);
    }
    let function = page.place.as_ref().map(|place| place.function.clone());
    use_memo((function, page.view.graphs.folded.clone()), |_| anchor.set(focus));
    reply
}

/// A click adds a second member to a first, and otherwise starts again. With the keyboard, the first
/// member is held while the arrows move the second.
fn pick_member(view: &mut View, graphs: &[Graph], member: Member, gesture: Gesture) {
    // What was selected in another view need not access memory at all.
    let selection = view.selection.filter(|&item| graphs.iter().any(|graph| graph.shows(item)));
    view.graphs.members = match (&view.graphs.picked(selection)[..], gesture) {
        (&[first], Gesture::Click) if first != member => vec![first, member],
        (&[first, _], Gesture::Move) => vec![first, member],
        (_, Gesture::Hold) => vec![member, member],
        _ => vec![member],
    };
}

fn pick(page: &Page, graphs: Rc<[Graph]>, Pick { item, node_kind, node_item, gesture }: Pick) {
    page.change_view(move |view| {
        if node_kind == NodeKind::Member {
            pick_member(view, &graphs, Member { inst: item, pointer: node_item }, gesture);
        }
        if node_kind == NodeKind::Fold && gesture != Gesture::Move && view.graphs.folded.contains(&item) {
            toggle_fold(view, item);
        }
        view.select(Some(item));
    });
}

#[component]
pub fn GraphTab(Props { kind }: &Props) -> Html {
    let page = use_page();
    let scene = use_scene(&page, kind);
    let hint = scene.value.as_ref().and_then(|scene| scene.hint.clone());
    let selection = page.view.selection.filter(|_| hint.is_some());
    let asked = subject(&page, kind, page.view.graphs.clone()).zip(selection);
    let remarks = use_query(asked.map(|(subject, selection)| RemarksQuery { subject, selection }));
    let step = page.step_of(&scene);
    show_reply(&scene, |scene| {
        let graphs = scene.graphs.clone();
        let onpick = page.callback(move |page, picked| pick(page, graphs.clone(), picked));
        html! {
            <Stage graphs={scene.graphs.clone()} room_for={scene.room_for.clone()} remarks={remarks.value.clone()}
                {step} {hint} {onpick}>
                {controls(&page, &scene.controls)}
            </Stage>
        }
    })
}
