//! Pan and zoom for all sides of a stage. web/js/graphs/camera.ts is the other half.

use std::cell::RefCell;
use std::rc::Rc;

use passlens_views::graphs::Remark;
use passlens_views::{Item, Pair};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use super::drawing::Drawn;
use crate::state::Page;

const ZOOM_STEP: f64 = 1.25;

#[wasm_bindgen(raw_module = "./graphs.js")]
extern "C" {
    #[wasm_bindgen(js_name = Camera)]
    type Lens;

    #[wasm_bindgen(constructor, js_class = "Camera")]
    fn new(stage: &Element) -> Lens;
    #[wasm_bindgen(method, js_class = "Camera")]
    fn pan(this: &Lens, right: f64, down: f64);
    #[wasm_bindgen(method, js_class = "Camera", js_name = zoomBy)]
    fn zoom_by(this: &Lens, factor: f64);
    #[wasm_bindgen(method, js_class = "Camera")]
    fn fit(this: &Lens, focus: Option<String>);
    #[wasm_bindgen(method, js_class = "Camera")]
    fn drawn(this: &Lens, stepped: bool, focus: Option<String>);
    #[wasm_bindgen(method, js_class = "Camera")]
    fn follow(this: &Lens, focus: Option<String>);
    #[wasm_bindgen(method, js_class = "Camera")]
    fn destroy(this: &Lens);
}

#[derive(Clone, Copy)]
pub enum Motion {
    ZoomIn,
    ZoomOut,
    Fit,
    Pan(f64, f64),
}

fn name(focus: Option<Item>) -> Option<String> {
    focus.map(|item| item.to_string())
}

/// Keeps `focus` in sight, also when `remarks` take room from the graphs, and returns the way to move the camera.
#[hook]
pub fn use_camera(
    page: &Page,
    stage: &NodeRef,
    drawn: Rc<Drawn>,
    step: Option<usize>,
    focus: Option<Item>,
    remarks: Option<Rc<Pair<Remark>>>,
) -> Callback<Motion> {
    let lens: Rc<RefCell<Option<Lens>>> = use_mut_ref(|| None);
    // Another function starts afresh, at a readable size and at the top.
    let function = page.place.as_ref().map(|place| place.function.clone());
    use_effect_with((stage.clone(), function), {
        let lens = lens.clone();
        move |(stage, _)| {
            lens.replace(stage.cast().map(|stage| Lens::new(&stage)));
            move || lens.take().iter().for_each(Lens::destroy)
        }
    });
    // Typing redraws the same place, and should not set instructions sliding.
    let last_place = use_mut_ref(|| None);
    let last_step = use_mut_ref(|| None);
    let card = step.or(*last_step.borrow());
    last_step.replace(card);
    use_effect_with((drawn, card), {
        let (lens, place) = (lens.clone(), page.place.clone());
        move |_| {
            if let Some(lens) = lens.borrow().as_ref() {
                lens.drawn(last_place.replace(place.clone()) != place, name(focus));
            }
        }
    });
    use_effect_with((focus, page.work.pointings, remarks), {
        let lens = lens.clone();
        move |&(focus, ..)| lens.borrow().iter().for_each(|lens| lens.follow(name(focus)))
    });
    Callback::from(move |motion| {
        let Some(lens) = &*lens.borrow() else { return };
        match motion {
            Motion::ZoomIn => lens.zoom_by(ZOOM_STEP),
            Motion::ZoomOut => lens.zoom_by(1.0 / ZOOM_STEP),
            Motion::Fit => lens.fit(name(focus)),
            Motion::Pan(right, down) => lens.pan(right, down),
        }
    })
}
