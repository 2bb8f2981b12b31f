//! C in the page: the IR/C switch, the C editor and the compiler behind it.

mod compiler;
mod editor;
mod status;

use std::rc::Rc;

use passlens_views::clang::{CSource, FLAGS};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::frame::example;
use crate::script;
use crate::state::{Page, use_page};
pub use compiler::{Job, State, disassemble, is_available, stop, use_compiler};
use editor::CEditor;
pub use status::download_bar;

/// What the C editor holds before anything is typed into it.
const STARTER: &str = include_str!("../examples/example.c");

#[derive(PartialEq, Properties)]
pub struct SourcePaneProps {
    /// The IR editor.
    pub children: Html,
}

/// The contents of the left pane, which is a flex column.
#[component]
pub fn SourcePane(props: &SourcePaneProps) -> Html {
    let page = use_page();
    // A copy that is opened to spare the user's IR is the same work to the user, so the editor stays.
    let copies = use_mut_ref(|| 0);
    let key = page.work.opened - *copies.borrow();
    let oncopy = Callback::from(move |()| *copies.borrow_mut() += 1);
    html! { <><Pane {key} {oncopy}>{props.children.clone()}</Pane></> }
}

#[derive(PartialEq, Properties)]
struct PaneProps {
    oncopy: Callback<()>,
    children: Html,
}

/// Makes `c` the document's C. IR that the user wrote or changed would be lost to the compiler's,
/// so that work stays behind as a draft, and a copy of it goes on.
fn set_c(page: &Page, c: CSource, oncopy: &Callback<()>) {
    let is_own_ir = page.document.c.is_none() || page.view.clang.ir_edited;
    let is_example = *page.document == example().document;
    if is_own_ir && !is_example && (page.work.edited || page.work.draft.is_some()) {
        oncopy.emit(());
        page.open(page.work.to_link(), None);
        page.notify(
            "Compiling C replaces the IR. The IR that was here is among your drafts, under Open.".into(),
        );
    }
    page.change_view(move |view| {
        view.clang = Default::default();
        view.step = view.step.filter(|_| !is_example);
    });
    page.edit(move |document| {
        document.c = Some(CSource { compiled: false, ..c });
        // The example's two passes would leave clang's loops unrotated.
        if is_example {
            document.set_passes("default".into());
        }
    });
}

/// Keeps `ir_edited` true to the document, whoever changes its IR.
#[hook]
fn use_ir_edited(page: &Page, is_compiling: bool) {
    let ir = page.document.input.ir.clone();
    let from_clang = use_mut_ref(|| (!page.view.clang.ir_edited).then(|| ir.clone()));
    let was_compiled = use_mut_ref(|| true);
    let compiled = page.document.c.as_ref().map(|c| c.compiled);
    use_effect_with((ir, compiled, is_compiling), {
        let page = page.clone();
        move |&(ref ir, compiled, is_compiling)| {
            let is_new = !was_compiled.replace(compiled == Some(true)) && compiled == Some(true);
            if is_new || is_compiling {
                from_clang.replace(Some(ir.clone()));
            }
            let edited = compiled.is_some() && from_clang.borrow().as_ref() != Some(ir);
            if edited != page.view.clang.ir_edited {
                page.change_view(move |view| view.clang.ir_edited = edited);
            }
        }
    });
}

#[component]
fn Pane(PaneProps { oncopy, children }: &PaneProps) -> Html {
    let page = use_page();
    let (c, ir) = (page.document.c.clone(), page.document.input.ir.clone());
    // The language that is on show before anything is typed in it: whether that is C++.
    let browsed = use_state_eq(|| None::<bool>);
    let shows_c = if c.is_some() { !page.view.clang.show_ir } else { browsed.is_some() };
    let shows_script = script::is_on_show(&page);
    let source =
        c.clone().unwrap_or_else(|| CSource { is_cpp: *browsed == Some(true), ..CSource::new(STARTER) });
    let job = Job::Compile {
        file_name: source.file_name(),
        source: source.text.clone(),
        flags: format!("{FLAGS} {}", source.flags),
    };

    // The IR that the user agreed to replace. Nothing is downloaded or overwritten until they type or ask.
    let replaceable = use_state_eq(|| Rc::<str>::from(""));
    let wanted = c.as_ref().filter(|c| !c.compiled && *replaceable == ir).map(|_| job.clone());
    use_ir_edited(&page, wanted.is_some());
    let (progress, retry) = use_compiler(
        wanted,
        page.callback(|page, ir: Rc<str>| {
            page.edit(move |document| {
                document.set_ir(ir);
                document.c.iter_mut().for_each(|c| c.compiled = true);
            });
        }),
    );

    let change = page.callback({
        let (oncopy, replaceable) = (oncopy.clone(), replaceable.setter());
        move |page, c: CSource| {
            replaceable.set(page.document.input.ir.clone());
            set_c(page, c, &oncopy);
        }
    });
    let changed = |edit: fn(&mut CSource, Rc<str>)| {
        let source = source.clone();
        change.reform(move |text| {
            let mut source = source.clone();
            edit(&mut source, text);
            source
        })
    };
    let onchange = changed(|c, text| c.text = text);
    let onflags = changed(|c, flags| c.flags = flags.to_string());
    let onflags =
        onflags.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value().into());
    let oncompile = Callback::from({
        let (change, source) = (change.clone(), source.clone());
        move |()| {
            change.emit(source.clone());
            retry.emit(());
        }
    });
    let switch = |is_cpp: Option<bool>, name: &'static str| {
        let (browsed, change) = (browsed.setter(), change.clone());
        let onclick = page.callback(move |page, _| {
            browsed.set(is_cpp);
            let show_ir = is_cpp.is_none() && page.document.c.is_some();
            let hides_script = page.document.input.script.is_some();
            page.change_view(move |view| (view.clang.show_ir, view.hides_script) = (show_ir, hides_script));
            if let Some((c, is_cpp)) =
                page.document.c.clone().zip(is_cpp).filter(|(c, is_cpp)| c.is_cpp != *is_cpp)
            {
                change.emit(CSource { is_cpp, ..c });
            }
        });
        let is_pressed = !shows_script && is_cpp == shows_c.then_some(source.is_cpp);
        html! { <button aria-pressed={is_pressed.to_string()} {onclick}>{name}</button> }
    };
    let forget_c = page.callback({
        let browsed = browsed.setter();
        move |page, _| {
            browsed.set(None);
            page.apply("Removed the C.".into(), |document, view| {
                (document.c, view.clang) = Default::default()
            });
        }
    });
    html! {
        <>
            <div class="pane-bar">
                <div class="language-switch" role="group" aria-label="Language">
                    {switch(None, "IR")}{switch(Some(false), "C")}{switch(Some(true), "C++")}{script::switch(&page)}
                </div>
                if shows_script {
                    {script::remove_button(&page)}
                } else if shows_c {
                    <input class="c-flags" aria-label="Flags for clang" placeholder="Flags, such as -DN=8" spellcheck="false"
                        value={source.flags.clone()} oninput={onflags} />
                } else if c.is_some() {
                    {if page.view.clang.ir_edited { "Changed since compiling" } else { "Compiled from the C" }}
                    <button class="quiet" onclick={forget_c}>{"Remove the C"}</button>
                }
            </div>
            if shows_script {
                <script::ScriptEditor />
            } else if shows_c {
                <CEditor text={source.text.clone()} messages={progress.messages_about(&job)} {onchange} />
                {status::status(&page, &job, &progress, oncompile)}
            } else {
                {children.clone()}
            }
        </>
    }
}
