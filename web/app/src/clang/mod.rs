//! C in the page: the IR/C switch, the C editor and the compiler behind it.

mod compiler;
mod editor;
mod status;

use std::rc::Rc;

use passlens_views::clang::CSource;
use yew::prelude::*;

use crate::frame::example;
use crate::state::{Page, use_page};
use compiler::use_compiler;
use editor::CEditor;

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

/// Makes `text` the document's C. IR that the user wrote or changed would be lost to the compiler's,
/// so that work stays behind as a draft, and a copy of it goes on.
fn set_c(page: &Page, text: Rc<str>, oncopy: &Callback<()>) {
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
        document.c = Some(CSource { text, compiled: false });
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
    let is_browsing = use_state_eq(|| false);
    let shows_c = if c.is_some() { !page.view.clang.show_ir } else { *is_browsing };

    // The IR that the user agreed to replace. Nothing is downloaded or overwritten until they type or ask.
    let replaceable = use_state_eq(|| Rc::<str>::from(""));
    let wanted = c.as_ref().filter(|c| !c.compiled && *replaceable == ir).map(|c| c.text.clone());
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

    let text = c.as_ref().map_or_else(|| STARTER.into(), |c| c.text.clone());
    let onchange = page.callback({
        let (oncopy, replaceable) = (oncopy.clone(), replaceable.setter());
        move |page, text: Rc<str>| {
            replaceable.set(page.document.input.ir.clone());
            set_c(page, text, &oncopy);
        }
    });
    let oncompile = Callback::from({
        let (onchange, text) = (onchange.clone(), text.clone());
        move |()| {
            onchange.emit(text.clone());
            retry.emit(());
        }
    });
    let switch = |is_c: bool, name: &'static str| {
        let is_browsing = is_browsing.setter();
        let onclick = page.callback(move |page, _| {
            is_browsing.set(is_c);
            let show_ir = !is_c && page.document.c.is_some();
            page.change_view(move |view| view.clang.show_ir = show_ir);
        });
        html! { <button aria-pressed={(is_c == shows_c).to_string()} {onclick}>{name}</button> }
    };
    let forget_c = page.callback({
        let is_browsing = is_browsing.setter();
        move |page, _| {
            is_browsing.set(false);
            page.apply("Removed the C.".into(), |document, view| {
                (document.c, view.clang) = Default::default()
            });
        }
    });
    html! {
        <>
            <div class="pane-bar">
                <div class="language-switch" role="group" aria-label="Language">{switch(false, "IR")}{switch(true, "C")}</div>
                if c.is_some() && !shows_c {
                    {if page.view.clang.ir_edited { "Changed since compiling" } else { "Compiled from the C" }}
                    <button class="quiet" onclick={forget_c}>{"Remove the C"}</button>
                }
            </div>
            if shows_c {
                <CEditor text={text.clone()} messages={progress.messages_about(&text)} {onchange} />
                {status::status(&page, &text, &progress, oncompile)}
            } else {
                {children.clone()}
            }
        </>
    }
}
