//! Real LLVM as the engine: the switch, running it in clang's worker, and saying who made the steps.
//!
//! LLVM only makes a log. The explorer then reads that as it reads one that the user has pasted.

use std::rc::Rc;

use passlens_views::clang::first_error;
use passlens_views::overview::Maker;
use passlens_views::protocol::Origin;
use passlens_views::run::FirstBadQuery;
use passlens_views::{Input, Optimizer, Problem, Tab};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use crate::clang::{Job, State, download_bar, is_available, stop, use_compiler};
use crate::engine::use_answer;
use crate::frame::base;
use crate::state::{Action, Page, use_page};
use crate::widgets::{Dialog, Notice, Tone, preview, with_code};

/// What the explorer is to be given for the document.
#[derive(Clone, PartialEq)]
pub struct Outcome {
    /// There is none while LLVM is at work, or when it has refused.
    pub input: Option<Rc<Input>>,
    pub problem: Option<Problem>,
    state: State,
    retry: Callback<()>,
}

/// A pasted log is shown as it is, whichever engine is chosen.
fn needs_llvm(input: &Input) -> bool {
    input.engine == Optimizer::Llvm && input.ir.matches("*** IR Dump ").nth(1).is_none()
}

#[hook]
pub fn use_llvm(input: &Rc<Input>) -> Rc<Outcome> {
    let job = use_memo(input.clone(), |input| {
        needs_llvm(input).then(|| Job::Optimize {
            ir: input.ir.clone(),
            passes: input.passes.clone(),
            flags: input.flags.clone(),
        })
    });
    let (progress, retry) = use_compiler((*job).clone(), Callback::noop());
    let state = job.as_ref().as_ref().map(|job| progress.state_of(job).clone());
    use_memo((input.clone(), state), |(input, state)| {
        let (input, problem) = match state {
            None if input.engine == Optimizer::Llvm => {
                (Some(Input { engine: Optimizer::Passlens, ..(**input).clone() }.into()), None)
            }
            None => (Some(input.clone()), None),
            Some(_) if !is_available() => (None, Some(Problem::new("This site does not include LLVM."))),
            Some(State::Finished { ir: Some(log), .. }) => {
                (Some(Input { ir: log.clone(), ..(**input).clone() }.into()), None)
            }
            Some(State::Finished { ir: None, log }) => (None, Some(first_error(log, &input.ir))),
            Some(State::Failed { problem }) => (None, Some(Problem::new(problem))),
            Some(_) => (None, None),
        };
        Outcome { input, problem, state: state.clone().unwrap_or_default(), retry }
    })
}

/// Switches to LLVM, with the pipeline and flags that a RUN line gave if there are any.
pub fn switch_to(page: &Page, command: Option<(String, String)>) {
    // What was said of our own passes no longer holds.
    page.work.dispatch(Action::Notify(None));
    page.apply("LLVM 22 now runs the passes.".into(), move |document, view| {
        document.set_engine(Optimizer::Llvm);
        if let Some((passes, flags)) = command {
            document.set_passes(passes);
            Rc::make_mut(&mut document.input).flags = flags;
        }
        view.step = None;
        view.forget_items();
    });
}

pub fn set_flags(page: &Page, flags: String) {
    if !flags.is_empty() && page.document.input.engine == Optimizer::Passlens {
        page.notify("The other flags of that command count only when the engine is LLVM 22.".into());
    }
    page.edit(move |document| Rc::make_mut(&mut document.input).flags = flags);
}

/// In the toolbar.
#[component]
pub fn EngineSwitch() -> Html {
    let page = use_page();
    let (select, is_llvm) = (use_node_ref(), page.document.input.engine == Optimizer::Llvm);
    // Once the user has chosen, the browser ignores the `selected` attribute.
    use_effect_with((select.clone(), is_llvm), |(select, is_llvm)| {
        select.cast::<HtmlSelectElement>().inspect(|select| select.set_selected_index((*is_llvm).into()));
    });
    let onchange = page.callback(|page, event: Event| {
        let is_llvm = event.target_unchecked_into::<HtmlSelectElement>().selected_index() == 1;
        page.edit(move |document| {
            document.set_engine(if is_llvm { Optimizer::Llvm } else { Optimizer::Passlens })
        });
        page.change_view(|view| {
            view.step = None;
            view.forget_items();
        });
    });
    html! {
        <select ref={select} class="engine-switch" aria-label="Engine" title="Whose passes run" {onchange}>
            <option>{"passlens"}</option><option disabled={!is_available()}>{"LLVM 22"}</option>
        </select>
    }
}

/// Above the timeline, unless our own passes have made it and are meant to.
#[component]
pub fn MakerBar() -> Html {
    let page = use_page();
    let maker = page.overview.as_ref().map_or(Maker::Passlens, |overview| overview.maker);
    let is_asked = needs_llvm(&page.document.input);
    if maker == Maker::Passlens && page.document.input.engine == Optimizer::Passlens {
        return html! {};
    }
    let (name, more) = match maker {
        Maker::Passlens => ("passlens", " made the steps on show."),
        Maker::Llvm => ("LLVM 22", " made these steps. The analyses drawn are ours."),
        Maker::Log => ("Your log", " holds these steps. The analyses drawn are ours."),
        Maker::Pair => ("Your pair", " is this step. Type a pipeline to run passes on it instead."),
    };
    let oninput = page.callback(|page, event: InputEvent| {
        set_flags(page, event.target_unchecked_into::<HtmlInputElement>().value());
    });
    let cancel = html! { <button onclick={|_| stop()}>{"Cancel"}</button> };
    let caveat = page
        .overview
        .as_ref()
        .zip(page.place.as_ref())
        .and_then(|(it, place)| it.steps[place.step].caveat.clone());
    html! {
        <section class="maker" aria-label="Engine">
            <div class="maker-bar">
                if page.overview.is_some() { <p><strong>{name}</strong>{more}</p> }
                if is_asked {
                    <input aria-label="Flags for LLVM" placeholder="Flags, such as -unroll-count=4" spellcheck="false"
                        value={page.document.input.flags.clone()} {oninput} />
                }
                {match page.llvm.state {
                    State::Downloading { done, total } => html! { <div role="status">{download_bar(done, total)}{cancel}</div> },
                    State::Compiling => html! { <div role="status"><p class="is-waiting">{"LLVM is running…"}</p>{cancel}</div> },
                    State::Failed { .. } => html! { <button onclick={page.llvm.retry.reform(|_| ())}>{"Run LLVM again"}</button> },
                    _ if matches!(maker, Maker::Llvm | Maker::Log) && page.is_current() => html! { <FirstBad /> },
                    _ => html! {},
                }}
            </div>
            {caveat.map(|caveat| html! { <small>{with_code(&caveat)}</small> })}
        </section>
    }
}

#[component]
fn FirstBad() -> Html {
    let page = use_page();
    let (asked_about, is_reporting) = (use_state(|| None), use_state(|| false));
    let question = page.input.clone().filter(|input| asked_about.as_ref() == Some(input));
    let reply = use_answer(&page.tools, question.map(|input| (input, FirstBadQuery { base_url: base() })));
    use_effect_with(reply.current().cloned(), {
        let page = page.clone();
        move |found| {
            let Some(culprit) = found.as_ref().and_then(|found| found.culprit.clone()) else { return };
            page.change_view(move |view| {
                view.go_to_function(culprit.function.clone());
                view.go_to_step(culprit.step);
                view.run.inputs.insert(culprit.function, culprit.input);
                (view.tab, view.run.pane, view.run.replay, view.compare) =
                    (Tab::Run, Default::default(), false, None);
            });
        }
    });
    let show_report = |shown: bool| {
        let is_reporting = is_reporting.setter();
        Callback::from(move |()| is_reporting.set(shown))
    };
    let ask = page.callback(move |page, _| asked_about.set(page.input.clone()));
    match (reply.current(), &reply.problem) {
        (Some(found), _) => html! {
            <div role="status">
                <p>{with_code(&found.summary)}</p>
                if let Some(culprit) = &found.culprit {
                    <button class="primary" onclick={show_report(true).reform(|_| ())}>{"Report"}</button>
                    if *is_reporting {
                        <Dialog title="A report for a bug tracker" onclose={show_report(false)}>{preview(&culprit.report, "report.md")}</Dialog>
                    }
                }
            </div>
        },
        _ if reply.pending => html! { <p class="is-waiting" role="status">{"Checking every step…"}</p> },
        (_, Some(problem)) => html! { <p role="status">{problem.to_string()}</p> },
        _ => html! { <button onclick={ask}>{"Find the first bad pass"}</button> },
    }
}

/// What is wrong with the document. LLVM may well have a pass that we lack.
pub fn problem_notice(page: &Page, problem: &Problem) -> Html {
    let may_help = problem.origin == Origin::Pipeline
        && page.document.input.engine == Optimizer::Passlens
        && is_available();
    html! {
        <Notice tone={Tone::Error}>
            {with_code(&problem.to_string())}
            if may_help { <button onclick={page.callback(|page, _| switch_to(page, None))}>{"Run it with LLVM"}</button> }
        </Notice>
    }
}
