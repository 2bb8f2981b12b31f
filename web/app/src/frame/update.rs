//! Offline use, and the notice that a new release is ready.

use wasm_bindgen::prelude::*;
use yew::prelude::*;

use crate::widgets::{Notice, Tone};

#[wasm_bindgen(raw_module = "./offline.js")]
extern "C" {
    #[wasm_bindgen(js_name = keepOffline)]
    fn keep_offline(on_new_release: &JsValue);

    #[wasm_bindgen(js_name = switchToNewRelease)]
    fn switch_to_new_release();
}

#[component]
pub fn NewRelease() -> Html {
    let ready = use_state_eq(|| false);
    use_memo((), |()| {
        let ready = ready.setter();
        let on_new_release = Closure::<dyn Fn()>::new(move || ready.set(true));
        keep_offline(on_new_release.as_ref());
        on_new_release
    });
    html! {
        if *ready {
            <Notice tone={Tone::Info} ondismiss={move |()| ready.set(false)}>
                <span>{"A new version of passlens is ready."}</span>
                <button onclick={|_| switch_to_new_release()}>{"Reload"}</button>
            </Notice>
        }
    }
}
