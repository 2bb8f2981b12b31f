//! One graph as SVG. It is plain shapes and text, so that it can be saved as it is.

use std::rc::Rc;

use passlens_views::graphs::size::{GUTTER, ROW_HEIGHT, TAG_GAP, TITLE_HEIGHT};
use passlens_views::graphs::size::{note_width, pill_width, row_top, text_width};
use passlens_views::graphs::{Edge, Graph, Group, Node, Note, Picture, Rect, Remark, Route, Row, Spot, Tone};
use passlens_views::listing::Change;
use passlens_views::syntax::{Token, tokens};
use yew::prelude::*;

use crate::state::Marks;

const RADIUS: f32 = 6.0;
const PILL_HEIGHT: f32 = 15.0;
/// From the middle of a line of text down to its baseline.
const BASELINE: f32 = 4.0;

/// Graphs with their pictures. Two are equal only if they are the same, since they can be large.
pub struct Drawn {
    pub graphs: Rc<[Graph]>,
    pub room_for: Rc<[Graph]>,
    pub pictures: Vec<Picture>,
}

impl PartialEq for Drawn {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub drawn: Rc<Drawn>,
    pub index: usize,
    pub marks: Rc<Marks>,
    pub remark: Option<Rc<Remark>>,
    pub onpick: Callback<Spot>,
}

fn px(length: f32) -> String {
    // Most lengths are whole, and integers are much quicker to print.
    let rounded = (length * 10.0).round() / 10.0;
    if rounded.fract() == 0.0 { (rounded as i32).to_string() } else { rounded.to_string() }
}

fn rect(class: &'static str, Rect { x, y, width, height }: Rect, radius: f32) -> Html {
    html! { <rect {class} x={px(x)} y={px(y)} width={px(width)} height={px(height)} rx={px(radius)} /> }
}

/// Boxes come before all text, so that a sliding instruction passes over them.
#[component]
pub fn Drawing(Props { drawn, index, marks, remark, onpick }: &Props) -> Html {
    let (graph, picture) = (&drawn.graphs[*index], &drawn.pictures[*index]);
    let badge = |node: usize| remark.as_ref().and_then(|remark| remark.badge(&graph.nodes[node]));
    let is_selected = |node: usize| {
        let node = &graph.nodes[node];
        let items = node.own_item().or_else(|| node.rows.first()?.item);
        items.is_some_and(|item| marks.class(item) == Some("is-selected"))
    };
    let is_lit = |edge: &Edge| match remark.as_ref().is_some_and(|remark| !remark.badges.is_empty()) {
        true => badge(edge.from).is_some() && badge(edge.to).is_some(),
        false => is_selected(edge.from) || is_selected(edge.to),
    };
    let routes = || graph.drawn_edges().zip(&picture.routes);
    let groups = || graph.groups.iter().zip(&picture.groups);
    let (width, height) = (picture.size.x, picture.size.y);
    html! {
        <svg class={classes!("graph", format!("is-{}", graph.kind))} viewBox={format!("0 0 {width} {height}")}
            style={format!("--width: {width}px; --height: {height}px")}>
            <g>{for groups().map(|(group, &place)| group_box(graph, group, place))}</g>
            <g>{for routes().filter(|(edge, _)| !is_lit(edge)).map(|(edge, route)| line(graph, edge, route, false))}</g>
            <g>{for routes().filter(|(edge, _)| is_lit(edge)).map(|(edge, route)| line(graph, edge, route, true))}</g>
            <g>{for groups().map(|(group, &place)| group_title(group, place, marks))}</g>
            <g>{for picture.nodes.iter().map(|&place| rect("graph-box", place, RADIUS))}</g>
            <g>{for picture.nodes.iter().enumerate().map(|(at, &place)| node(graph, at, place, marks, onpick))}</g>
            <g>{for (0..graph.nodes.len()).filter_map(|at| Some(node_badge(badge(at)?, graph, picture, at)))}</g>
        </svg>
    }
}

fn group_box(graph: &Graph, group: &Group, place: Rect) -> Html {
    let parent = group.parent.map(|parent| graph.groups[parent].title.clone());
    let depth = graph.enclosing(group.parent).count();
    html! {
        <g class={classes!("graph-group", format!("is-{}", group.kind.name()), (depth % 2 == 1).then_some("is-inner"))}
            data-title={group.title.clone()} data-within={parent}>
            {rect("area", place, RADIUS + 3.0)}
        </g>
    }
}

fn group_title(group: &Group, place: Rect, marks: &Marks) -> Html {
    let class = classes!(
        "graph-group-title",
        format!("is-{}", group.kind.name()),
        group.item.and_then(|it| marks.class(it))
    );
    html! { <text {class} x={px(place.x + 9.0)} y={px(place.y + 14.5)}>{&group.title}</text> }
}

fn line(graph: &Graph, edge: &Edge, route: &Route, is_lit: bool) -> Html {
    let (from, to) = (graph.nodes[edge.from].title.clone(), graph.nodes[edge.to].title.clone());
    let (back, lit) = (edge.is_back.then_some("is-back"), is_lit.then_some("is-lit"));
    let tooltip = format!("{from} → {to}{}", if edge.is_back { " (back edge)" } else { "" });
    html! {
        <g class={classes!("graph-edge", format!("is-{}", edge.kind.name()), back, lit)} data-from={from} data-to={to}>
            <title>{tooltip}</title>
            <path class="stroke" d={route.line.clone()} />
            {for route.arrow.iter().map(|arrow| html! { <path class="arrow" d={arrow.clone()} /> })}
            if let Some(label) = &edge.label {
                <text x={px(route.label.x)} y={px(route.label.y + BASELINE)}>{label}</text>
            }
        </g>
    }
}

fn node(graph: &Graph, index: usize, place: Rect, marks: &Marks, onpick: &Callback<Spot>) -> Html {
    let node = &graph.nodes[index];
    let onclick = |row: Option<usize>, item| onpick.reform(move |_| Spot { node: index, row, item });
    let first_row = node
        .rows
        .iter()
        .enumerate()
        .find_map(|(at, row)| Some((Some(at), row.item.filter(|_| !row.is_fold)?)));
    let on_title =
        node.own_item().map(|item| (None, item)).or(first_row).map(|(row, item)| onclick(row, item));
    let row = |(at, row): (usize, &Row)| {
        let class = classes!(
            "graph-row",
            row.is_fold.then_some("is-fold"),
            row.item.and_then(|item| marks.class(item))
        );
        let is_blocker = class.contains("is-blocker");
        html! {
            <g key={row.item.map_or_else(|| at.to_string(), |item| format!("{item}{}", row.is_fold))} {class} data-item={row.item.map(|item| item.to_string())} data-change={row.change.name()}
                onclick={row.item.map(|item| onclick(Some(at), item))}>
                <g transform={format!("translate(0 {})", px(row_top(at)))}>
                    <RowText row={row.clone()} width={place.width} {is_blocker} />
                </g>
            </g>
        }
    };
    html! {
        <g key={node.id.as_str()} class={classes!("graph-node", format!("is-{}", node.kind.name()))} data-title={node.title.clone()}
            data-within={node.group.map(|group| graph.groups[group].title.clone())}
            transform={format!("translate({} {})", px(place.x), px(place.y))}>
            {title(node, place.width, marks, on_title)}
            {rect("outline", Rect { x: 0.0, y: 0.0, ..place }, RADIUS)}
            <g>{for node.rows.iter().enumerate().map(row)}</g>
        </g>
    }
}

fn title(node: &Node, width: f32, marks: &Marks, onclick: Option<Callback<MouseEvent>>) -> Html {
    let (middle, r) = (TITLE_HEIGHT / 2.0, RADIUS);
    let band = match node.rows.is_empty() {
        true => rect("band", Rect { x: 0.0, y: 0.0, width, height: TITLE_HEIGHT }, r),
        false => {
            let d = format!(
                "M0 {TITLE_HEIGHT}V{r}A{r} {r} 0 0 1 {r} 0H{}A{r} {r} 0 0 1 {width} {r}V{TITLE_HEIGHT}Z",
                width - r
            );
            html! { <path class="band" {d} /> }
        }
    };
    let mut right = width - note_width(node.note.as_ref()) - TAG_GAP;
    let tags: Vec<Html> = (node.tags.iter().rev())
        .map(|tag| {
            right -= pill_width(tag) + TAG_GAP / 2.0;
            pill(classes!("graph-tag"), tag, right + TAG_GAP / 2.0, middle)
        })
        .collect();
    let class = classes!("graph-title", node.item.and_then(|item| marks.class(item)));
    html! {
        <g {class} data-item={node.own_item().map(|item| item.to_string())} data-change={node.change.name()}
            style={heat(node.note.as_ref())} {onclick}>
            {band}
            {rect("mark", Rect { x: 1.5, y: 1.5, width: width - 3.0, height: TITLE_HEIGHT - 3.0 }, r - 1.5)}
            {sign(node.change, middle)}
            <text class="name" x={px(GUTTER)} y={px(middle + BASELINE)}>{&node.title}</text>
            {for tags.into_iter().rev()}
            {note(node.note.as_ref(), width, middle)}
        </g>
    }
}

#[derive(PartialEq, Properties)]
struct RowProps {
    row: Row,
    width: f32,
    is_blocker: bool,
}

/// A component of its own, so that a new selection does not colour every row again.
#[component]
fn RowText(&RowProps { ref row, width, is_blocker }: &RowProps) -> Html {
    let middle = ROW_HEIGHT / 2.0;
    let is_code = (row.item.is_some() || row.full.is_some()) && !row.is_fold;
    html! {
        <g style={heat(row.note.as_ref())}>
            {for row.full.iter().map(|full| html! { <title>{full}</title> })}
            {rect("wash", Rect { x: 2.0, y: 0.0, width: width - 4.0, height: ROW_HEIGHT }, 3.0)}
            {sign(row.change, middle)}
            <text class={if is_code { "code" } else { "aside" }} x={px(GUTTER)} y={px(middle + BASELINE)}>
                if is_code { <Tokens text={row.text.clone()} /> } else { {&row.text} }
            </text>
            {note(row.note.as_ref(), width, middle)}
            if is_blocker { {blocker_badge(row, width, middle)} }
        </g>
    }
}

#[derive(PartialEq, Properties)]
struct TokensProps {
    text: String,
}

/// A component of its own, so that a row that only changes its place is not coloured again.
#[component]
fn Tokens(TokensProps { text }: &TokensProps) -> Html {
    let piece = |(token, text): (Token, &str)| match token.class() {
        Some(class) => html! { <tspan {class}>{text}</tspan> },
        None => text.into(),
    };
    tokens(text).into_iter().map(piece).collect()
}

/// The word where the row has room for it, and otherwise a sign on the node's edge.
fn blocker_badge(row: &Row, width: f32, middle: f32) -> Html {
    let x = width - note_width(row.note.as_ref()) - pill_width("blocker") - TAG_GAP;
    let (text, x) = if x > GUTTER + text_width(&row.text) { ("blocker", x) } else { ("!", width - RADIUS) };
    pill(classes!("graph-badge", "is-bad"), text, x, middle)
}

fn sign(change: Change, middle: f32) -> Html {
    html! {
        if change != Change::Same {
            <text class="sign" x={px(GUTTER / 2.0 + 1.0)} y={px(middle + BASELINE)}>{change.sign()}</text>
        }
    }
}

fn tone_class(tone: Tone) -> Option<&'static str> {
    match tone {
        Tone::Plain | Tone::Heat(_) | Tone::Hue(_) => None,
        Tone::Accent => Some("is-accent"),
        Tone::Good => Some("is-good"),
        Tone::Bad => Some("is-bad"),
    }
}

fn heat(note: Option<&Note>) -> Option<String> {
    /// The golden angle keeps any number of hues apart.
    const DEGREES_APART: u32 = 137;
    match note?.tone {
        Tone::Heat(heat) => Some(format!("--heat: {heat}%")),
        Tone::Hue(hue) => {
            Some(format!("--heat: 35%; --hot: hsl({} 80% 50%)", 210 + u32::from(hue) * DEGREES_APART))
        }
        _ => None,
    }
}

fn note(note: Option<&Note>, width: f32, middle: f32) -> Html {
    let Some(Note { text, tone }) = note else { return html! {} };
    let class = classes!("graph-note", tone_class(*tone));
    html! { <text {class} x={px(width - 7.0)} y={px(middle + BASELINE)}>{text}</text> }
}

fn pill(class: Classes, text: &str, x: f32, middle: f32) -> Html {
    let (width, y) = (pill_width(text), middle - PILL_HEIGHT / 2.0);
    html! {
        <g {class}>
            {rect("pill", Rect { x, y, width, height: PILL_HEIGHT }, PILL_HEIGHT / 2.0)}
            <text x={px(x + width / 2.0)} y={px(middle + BASELINE - 0.3)}>{text}</text>
        </g>
    }
}

fn node_badge(badge: &Note, graph: &Graph, picture: &Picture, node: usize) -> Html {
    let (x, middle) = (picture.badge_left(node, pill_width(&badge.text)), picture.nodes[node].y - 4.0);
    html! {
        <g data-badge-of={graph.nodes[node].title.clone()}>
            {pill(classes!("graph-badge", tone_class(badge.tone)), &badge.text, x, middle)}
        </g>
    }
}
