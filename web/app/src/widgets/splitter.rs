//! The handle between two panes. It sets a CSS variable on their parent, in percent of the parent.

use web_sys::HtmlElement;
use yew::prelude::*;

const KEY_STEP: f64 = 3.0;
const SMALLEST: f64 = 10.0;
const LARGEST: f64 = 80.0;

/// Where the pane whose size is set lies.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Left,
    Bottom,
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub label: AttrValue,
    pub edge: Edge,
    pub variable: &'static str,
    pub initial: f64,
}

#[component]
pub fn Splitter(&Props { ref label, edge, variable, initial }: &Props) -> Html {
    let size = use_state_eq(|| initial);
    let handle = use_node_ref();
    use_effect_with(*size, {
        let handle = handle.clone();
        move |size| {
            if let Some(parent) = handle.cast::<HtmlElement>().and_then(|handle| handle.parent_element()) {
                parent.set_attribute("style", &format!("{variable}: {size}%")).ok();
            }
        }
    });
    let resize = Callback::from({
        let size = size.setter();
        move |to: f64| size.set(to.clamp(SMALLEST, LARGEST))
    });
    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        event.target_unchecked_into::<HtmlElement>().set_pointer_capture(event.pointer_id()).ok();
    };
    let drag = resize.filter_reform(move |event: PointerEvent| {
        let handle = event.target_unchecked_into::<HtmlElement>();
        let frame = handle.parent_element().filter(|_| handle.has_pointer_capture(event.pointer_id()))?;
        let frame = frame.get_bounding_client_rect();
        Some(match edge {
            Edge::Left => 100.0 * (f64::from(event.client_x()) - frame.left()) / frame.width(),
            Edge::Bottom => 100.0 * (frame.bottom() - f64::from(event.client_y())) / frame.height(),
        })
    });
    let now = *size;
    let nudge = resize.filter_reform(move |event: KeyboardEvent| {
        let change = match (edge, event.key().as_str()) {
            (Edge::Left, "ArrowRight") | (Edge::Bottom, "ArrowUp") => KEY_STEP,
            (Edge::Left, "ArrowLeft") | (Edge::Bottom, "ArrowDown") => -KEY_STEP,
            _ => return None,
        };
        event.prevent_default();
        Some(now + change)
    });
    html! {
        <div ref={handle} class="splitter" role="separator" tabindex="0" aria-label={label}
            aria-orientation={if edge == Edge::Left { "vertical" } else { "horizontal" }}
            aria-valuenow={format!("{now:.0}")} {onpointerdown}
            onpointermove={move |event| { drag.emit(event); }} onkeydown={move |event| { nudge.emit(event); }} />
    }
}
