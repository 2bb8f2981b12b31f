//! The editor for the document's IR, with the error in it, if there is one.

use passlens_views::protocol::Origin;
use yew::prelude::*;

use super::repair::RepairOffer;
use crate::state::{Action, use_page};
use crate::widgets::{CodeEditor, Diagnostic, Language, Severity, with_code};

#[component]
pub fn IrEditor() -> Html {
    let page = use_page();
    let problem = page.problem.as_ref().filter(|problem| matches!(problem.origin, Origin::Ir(_)));
    let diagnostics = Vec::from_iter(problem.and_then(|problem| match problem.origin {
        Origin::Ir(Some(at)) => {
            Some(Diagnostic { at, severity: Severity::Error, message: problem.message.clone() })
        }
        _ => None,
    }));
    let onchange = page.callback(|page, text| page.edit(move |document| document.set_ir(text)));
    let onpaste = page.callback(|page, text| page.work.dispatch(Action::Paste(text)));
    html! {
        <>
            <CodeEditor key={page.work.opened} language={Language::Ir} label="LLVM IR"
                text={page.document.input.ir.clone()} {diagnostics} {onchange} {onpaste} />
            <div key="problem" class="source-problem" role="status">
                if let Some(problem) = problem {
                    <p>{with_code(&problem.to_string())}</p>
                    <RepairOffer />
                    if page.overview.is_some() {
                        <small>{"The views show the last text that could be read."}</small>
                    }
                }
            </div>
        </>
    }
}
