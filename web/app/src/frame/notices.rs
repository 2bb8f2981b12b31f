//! What the user should know about the result on show.

use std::rc::Rc;

use passlens_views::Problem;
use passlens_views::overview::Overview;
use passlens_views::protocol::Origin;
use passlens_views::script::NAME;
use yew::prelude::*;

use crate::state::{Action, Page, use_page};
use crate::widgets::{Notice, Tone, plural, with_code};
use crate::{llvm, script};

#[derive(PartialEq, Properties)]
pub struct Props {
    /// Whether the editor is on show.
    pub with_source: bool,
}

#[component]
pub fn Notices(Props { with_source }: &Props) -> Html {
    let page = use_page();
    let dispatch = |action: fn() -> Action| page.callback(move |page, ()| page.work.dispatch(action()));
    // An error in the IR is shown under the editor, where it does not shift the views at each key.
    let shows_script = *with_source && script::is_on_show(&page);
    let is_under_editor = |problem: &Problem| match problem.origin {
        Origin::Ir(_) => *with_source && !shows_script,
        Origin::Script(_) => shows_script,
        _ => false,
    };
    html! {
        <>
            if let Some(notice) = &page.work.notice {
                <Notice tone={Tone::Warning} ondismiss={dispatch(|| Action::Notify(None))}>{with_code(notice)}</Notice>
            }
            if let Some(remark) = &page.work.remark {
                <Notice tone={Tone::Info} ondismiss={dispatch(|| Action::DismissRemark)}>{with_code(remark)}</Notice>
            }
            if let Some(undo) = page.work.undo.last() {
                <Notice tone={Tone::Info} ondismiss={dispatch(|| Action::KeepChanges)}>
                    {with_code(&undo.summary)}
                    <button onclick={dispatch(|| Action::Undo).reform(|_| ())}>{"Undo"}</button>
                </Notice>
            }
            if let Some(problem) = page.problem.as_ref().filter(|problem| !is_under_editor(problem)) {
                {llvm::problem_notice(&page, problem)}
            }
            if let Some(overview) = &page.overview { {about_result(&page, overview, shows_script)} }
        </>
    }
}

fn about_result(page: &Page, overview: &Overview, shows_script: bool) -> Html {
    let optimize_anyway = page.callback(|page, _| {
        page.apply("Functions marked optnone are now optimized, and may be inlined.".into(), |document, _| {
            Rc::make_mut(&mut document.input).ignore_optnone = true;
        })
    });
    let inline_anyway = page.callback(|page, _| {
        page.apply("Functions marked noinline may now be inlined.".into(), |document, _| {
            Rc::make_mut(&mut document.input).ignore_noinline = true;
        })
    });
    html! {
        <>
            if let Some(halt) = overview.halt.as_ref().filter(|halt| !shows_script || halt.pass != NAME) {
                <Notice tone={Tone::Error}>
                    <span>
                        {"The pass "}<code>{&halt.pass}</code>{" "}{&halt.cause}
                        {". The steps before it are shown, and your text is untouched."}
                        {(halt.pass != NAME).then_some(" This is a bug in passlens.")}
                    </span>
                </Notice>
            }
            for ending in &overview.endings {
                <Notice tone={Tone::Warning}>{with_code(ending)}</Notice>
            }
            if overview.skipped_optnone > 0 {
                <Notice tone={Tone::Warning}>
                    <span>
                        {"The passes skipped "}{plural(overview.skipped_optnone, "function")}{" marked "}
                        <code>{"optnone"}</code>{", which clang adds at -O0."}
                    </span>
                    <button onclick={optimize_anyway}>{"Optimize anyway"}</button>
                </Notice>
            }
            if overview.is_all_noinline {
                <Notice tone={Tone::Warning}>
                    {with_code("Every function is marked `noinline`, which clang adds at -O0, so `inline` keeps their calls.")}
                    <button onclick={inline_anyway}>{"Inline anyway"}</button>
                </Notice>
            }
        </>
    }
}
