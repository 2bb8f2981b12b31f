//! An assignment's text, and the marks of the work so far on its open inputs.

use std::rc::Rc;

use passlens_views::link::Link;
use passlens_views::script::{Mark, MarkQuery, Outcome, SheetQuery, points};
use passlens_views::{Document, Input};
use wasm_bindgen::prelude::*;
use yew::prelude::*;

use crate::engine::{Engine, Job, use_answer};
use crate::lessons::paragraphs;
use crate::state::{Page, use_page};
use crate::widgets::with_code;

#[wasm_bindgen(raw_module = "./browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = fetchAssignments, catch)]
    async fn fetch_assignments() -> Result<JsValue, JsValue>;
}

#[derive(PartialEq, Properties)]
pub struct CardsProps {
    pub onchoose: Callback<Link>,
}

/// The assignments that come with the site, for the gallery.
#[component]
pub fn Cards(CardsProps { onchoose }: &CardsProps) -> Html {
    let cards = use_state(js_sys::Array::new);
    use_effect_with((), {
        let cards = cards.setter();
        |()| {
            wasm_bindgen_futures::spawn_local(async move {
                cards.set(
                    fetch_assignments().await.map_or_else(|_| js_sys::Array::new(), JsCast::unchecked_into),
                )
            })
        }
    });
    let card = |card: JsValue| {
        let [title, summary, link] =
            [0, 1, 2].map(|at| card.unchecked_ref::<js_sys::Array>().get(at).as_string().unwrap_or_default());
        let onclick = onchoose.reform(move |_| Link::from_json(link.as_bytes()).unwrap_or_default());
        html! { <li><button {onclick}><strong>{title}</strong>{with_code(&summary)}</button></li> }
    };
    html! {
        if cards.length() > 0 {
            <h3>{"Assignments"}</h3>
            <ol class="gallery" aria-label="Assignments">{for cards.iter().map(card)}</ol>
        }
    }
}

#[component]
pub fn Assignment() -> Html {
    let page = use_page();
    let engine = use_memo((), |()| Engine::new(Job::Grade));
    let handout = page.document.assignment.clone();
    let sheet = use_answer(&engine, handout.clone().map(|handout| (Rc::default(), SheetQuery(handout))));
    if handout.is_none() {
        return html! {};
    }
    let leave = page.callback(|page, _| {
        page.apply("Left the assignment.".into(), |document, _| document.assignment = None)
    });
    let inputs = sheet.current().map_or(&[][..], |sheet| &sheet.inputs);
    let is_own_ir = inputs.iter().all(|(_, ir)| *ir != page.document.input.ir);
    let row = |(input, (name, ir)): (usize, &(String, Rc<str>))| {
        let is_current = *ir == page.document.input.ir;
        html! { <Row engine={(*engine).clone()} {input} name={name.clone()} {is_current} {is_own_ir} /> }
    };
    html! {
        <section class="lesson assignment" aria-label="Assignment" aria-busy={sheet.pending.to_string()}>
            <header>
                <h2>{sheet.current().map_or("Assignment", |sheet| &sheet.title)}</h2>
                <button class="quiet" aria-label="Leave the assignment" onclick={leave}>{"×"}</button>
            </header>
            <div class="lesson-text" tabindex="0">
                {paragraphs(sheet.current().map_or("", |sheet| &sheet.text))}
                if let Some(problem) = &sheet.problem { <p class="lesson-fault" role="alert">{problem.to_string()}</p> }
            </div>
            <ul aria-label="Open inputs">{for inputs.iter().enumerate().map(row)}</ul>
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct RowProps {
    engine: Engine,
    input: usize,
    name: String,
    is_current: bool,
    /// Whether the editor holds IR that showing an input would replace.
    is_own_ir: bool,
}

/// All that a mark depends on, so that looking at another input marks nothing again.
fn work(document: &Document) -> Document {
    let script = document.input.script.clone();
    let ir = if script.is_some() { Rc::default() } else { document.input.ir.clone() };
    Document { input: Input { ir, script, ..Input::default() }.into(), c: None, ..document.clone() }
}

fn show(page: &Page, mark: &Mark, is_own_ir: bool) {
    let Some((scene, view)) = mark.scene.clone() else { return };
    let set_input = move |document: &mut Document| {
        document.set_ir(scene.input.ir.clone());
        document.set_passes(scene.input.passes.clone());
    };
    match is_own_ir {
        true => page.apply("The assignment's input has replaced your IR.".into(), move |document, _| {
            set_input(document)
        }),
        false => page.edit(set_input),
    }
    page.change_view(|shown| *shown = view);
}

#[component]
fn Row(&RowProps { ref engine, input, ref name, is_current, is_own_ir }: &RowProps) -> Html {
    let page = use_page();
    let reply =
        use_answer(engine, Some((Rc::default(), MarkQuery { document: work(&page.document), input })));
    let (outcome, sign, detail) = match (reply.current(), &reply.problem) {
        (Some(mark), _) => {
            let sign = format!("{} of {}", points(mark.points), points(mark.most));
            (mark.outcome.name(), sign, mark.detail.clone())
        }
        (_, Some(problem)) if !reply.pending => {
            (Outcome::Inconclusive.name(), "?".into(), problem.to_string())
        }
        _ => ("pending", "…".into(), String::new()),
    };
    let mark = reply.value.clone();
    let onclick = page.callback(move |page, _| mark.iter().for_each(|mark| show(page, mark, is_own_ir)));
    html! {
        <li data-outcome={outcome}>
            <button class="quiet" aria-current={is_current.then_some("true")} title={detail.clone()} {onclick}>
                <span>{name}</span><small>{outcome}</small><strong>{sign}</strong>
            </button>
            if is_current { <p>{with_code(&detail)}</p> }
        </li>
    }
}
