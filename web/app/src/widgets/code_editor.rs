//! A CodeMirror editor. web/js/editor.ts is its other half.

use std::cell::RefCell;
use std::rc::Rc;

use passlens_views::protocol::Position;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

#[wasm_bindgen(raw_module = "./editor.js")]
extern "C" {
    type Editor;

    #[wasm_bindgen(constructor)]
    fn new(parent: &Element, language: &str, label: &str, on_change: &JsValue, on_line: &JsValue) -> Editor;
    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &Editor, text: &str);
    #[wasm_bindgen(method, js_name = setDiagnostics)]
    fn set_diagnostics(this: &Editor, json: &str);
    #[wasm_bindgen(method, js_name = markLines)]
    fn mark_lines(this: &Editor, json: &str);
    #[wasm_bindgen(method)]
    fn destroy(this: &Editor);
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Ir,
    C,
    Python,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Diagnostic {
    pub at: Position,
    pub severity: Severity,
    pub message: String,
}

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub language: Language,
    /// The editor's accessible name.
    pub label: AttrValue,
    pub text: Rc<str>,
    pub onchange: Callback<Rc<str>>,
    /// Called in place of `onchange` when most of the new text was pasted.
    #[prop_or_default]
    pub onpaste: Option<Callback<Rc<str>>>,
    #[prop_or_default]
    pub diagnostics: Vec<Diagnostic>,
    /// Lines to highlight, counted from 1, each with its CSS class. The first is scrolled into sight.
    #[prop_or_default]
    pub marked_lines: Vec<(u32, &'static str)>,
    /// Called with the line when the user moves the caret without typing.
    #[prop_or_default]
    pub online: Callback<u32>,
}

type OnChange = Closure<dyn Fn(String, bool)>;

struct Mounted {
    editor: Editor,
    _callbacks: (OnChange, Closure<dyn Fn(u32)>),
}

impl Mounted {
    /// `shown` is kept as the text that the editor is known to hold, so that typing is not echoed back.
    fn new(parent: &Element, props: Rc<RefCell<Props>>, shown: Rc<RefCell<Rc<str>>>) -> Self {
        let on_change = OnChange::new({
            let props = props.clone();
            move |text: String, pasted: bool| {
                let (text, Props { onchange, onpaste, .. }) = (Rc::<str>::from(text), props.borrow().clone());
                shown.replace(text.clone());
                onpaste.filter(|_| pasted).unwrap_or(onchange).emit(text);
            }
        });
        let Props { language, label, .. } = props.borrow().clone();
        let on_line = Closure::<dyn Fn(u32)>::new(move |line| {
            let online = props.borrow().online.clone();
            online.emit(line);
        });
        let language = ["ir", "c", "python"][language as usize];
        let editor = Editor::new(parent, language, &label, on_change.as_ref(), on_line.as_ref());
        Mounted { editor, _callbacks: (on_change, on_line) }
    }
}

impl Drop for Mounted {
    fn drop(&mut self) {
        self.editor.destroy();
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data is valid JSON")
}

/// The language and label are read once. Give the component a `key` to start afresh, with no undo history.
#[component]
pub fn CodeEditor(props: &Props) -> Html {
    let parent = use_node_ref();
    let mounted = use_mut_ref(|| None::<Mounted>);
    let shown = use_mut_ref(|| Rc::<str>::from(""));
    let latest = use_mut_ref(|| props.clone());
    let before = latest.replace(props.clone());
    use_effect({
        let (parent, props) = (parent.clone(), props.clone());
        move || {
            let Some(parent) = parent.cast::<Element>() else { return };
            let mut mounted = mounted.borrow_mut();
            let is_new = mounted.is_none();
            let editor = &mounted.get_or_insert_with(|| Mounted::new(&parent, latest, shown.clone())).editor;
            let replaced = shown.replace(props.text.clone()) != props.text;
            if replaced {
                editor.set_text(&props.text);
            }
            if is_new || replaced || before.diagnostics != props.diagnostics {
                editor.set_diagnostics(&json(&props.diagnostics));
            }
            if is_new || replaced || before.marked_lines != props.marked_lines {
                editor.mark_lines(&json(&props.marked_lines));
            }
        }
    });
    html! { <div class="code-editor" ref={parent} /> }
}
