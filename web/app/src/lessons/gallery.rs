//! The lessons that come with the site, in teaching order.

use std::rc::Rc;

use passlens_views::lesson::template;
use wasm_bindgen::prelude::*;
use yew::prelude::*;

use super::{play, reader};
use crate::script;
use crate::state::use_page;
use crate::widgets::{Dialog, with_code};

#[wasm_bindgen(raw_module = "./browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = fetchLessons, catch)]
    async fn fetch_lessons() -> Result<JsValue, JsValue>;
}

#[component]
pub fn Gallery() -> Html {
    let page = use_page();
    let open = use_state(|| false);
    let set_open = Callback::from({
        let open = open.setter();
        move |to| open.set(to)
    });
    let onchoose = page.callback({
        let set_open = set_open.clone();
        move |page, text| {
            set_open.emit(false);
            play(page, text, false);
        }
    });
    let assign = page.callback({
        let set_open = set_open.clone();
        move |page, link| {
            set_open.emit(false);
            page.open(link, None);
        }
    });
    let write = page.callback({
        let set_open = set_open.clone();
        move |page, _| {
            set_open.emit(false);
            play(page, template(&page.document).into(), true);
        }
    });
    html! {
        <>
            <button onclick={set_open.reform(|_| true)}>{"Lessons"}</button>
            if *open {
                <Dialog title="Lessons" onclose={set_open.reform(|()| false)}>
                    <div class="galleries"><Cards {onchoose} /><script::Cards onchoose={assign} /></div>
                    <footer><button onclick={write}>{"Write a lesson about what is in the editor"}</button></footer>
                </Dialog>
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct CardsProps {
    onchoose: Callback<Rc<str>>,
}

#[component]
fn Cards(CardsProps { onchoose }: &CardsProps) -> Html {
    let files = use_state(|| None::<Result<Vec<Rc<str>>, JsValue>>);
    use_effect_with((), {
        let files = files.setter();
        |()| {
            wasm_bindgen_futures::spawn_local(async move {
                let texts = |list| {
                    js_sys::Array::from(&list).iter().filter_map(|it| it.as_string()).map(Rc::from).collect()
                };
                reader::load().await;
                files.set(Some(fetch_lessons().await.map(texts)));
            })
        }
    });
    let card = |text: &Rc<str>| {
        let (title, summary) = match reader::read(text) {
            Ok(lesson) => (lesson.title, lesson.summary),
            Err(error) => ("A lesson that cannot be read".into(), error),
        };
        let text = text.clone();
        html! {
            <li>
                <button onclick={onchoose.reform(move |_| text.clone())}>
                    <strong>{title}</strong>{with_code(&summary)}
                </button>
            </li>
        }
    };
    match &*files {
        Some(Ok(texts)) => html! { <ol class="gallery">{for texts.iter().map(card)}</ol> },
        Some(Err(_)) => {
            html! { <p class="placeholder">{"The lessons could not be fetched. Check the connection."}</p> }
        }
        None => html! { <p class="placeholder is-waiting">{"Fetching the lessons…"}</p> },
    }
}
