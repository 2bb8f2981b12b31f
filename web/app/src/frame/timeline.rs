//! The pipeline's steps in a row, each with what it did to the function. Quiet steps are folded.

use std::ops::Range;

use passlens_views::listing::Change;
use passlens_views::overview::{Step, Tally};
use yew::prelude::*;

use crate::run;
use crate::state::use_page;
use crate::widgets::{plural, use_current_in_sight, use_shortcuts};

/// Whether a step has a button of its own. The input always has.
fn is_shown(props: &Props, index: usize, unfolded: bool) -> bool {
    index == 0 || unfolded || !props.steps[index].is_quiet() || props.written.contains(&index)
}

fn tally(step: &Step) -> Html {
    let Tally { moved, added, removed, changed } = step.tally;
    let counts = [
        (Change::Moved, moved),
        (Change::Added, added),
        (Change::Removed, removed),
        (Change::Changed, changed),
    ];
    html! {
        <>
            for (change, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
                <span class="tally" data-change={change.name()} title={format!("{count} {}", change.name())}>
                    <span aria-hidden="true">{change.sign()}</span>{count}
                    <span class="visually-hidden">{" "}{change.name()}</span>
                </span>
            }
            if step.refused > 0 {
                <span class="tally" title="Changes considered and not made">{step.refused}{" kept"}</span>
            }
            if step.remarks > 0 {
                <span class="tally" title="Remarks by LLVM">{plural(step.remarks, "remark")}</span>
            }
            if step.forced {
                <span class="tally forced">{"forced"}</span>
            }
        </>
    }
}

fn step_button(props: &Props, index: usize) -> Html {
    let (step, is_written) = (&props.steps[index], props.written.contains(&index));
    html! {
        <li key={index} class={classes!("step", (index > 0 && step.is_quiet()).then_some("is-quiet"))}>
            <button aria-current={(index == props.current).then_some("step")} data-step={index.to_string()}
                onclick={props.onchoose.reform(move |_| index)}>
                <code>{&step.name}</code>
                if is_written { <span class="tally forced">{"yours"}</span> } else { {tally(step)} }
            </button>
            if props.is_main && (step.changed || is_written) {
                <run::StepBadge step={index} />
            }
        </li>
    }
}

fn fold_button(steps: &[Step], range: Range<usize>, onclick: Callback<MouseEvent>) -> Html {
    let names: Vec<&str> = steps[range.clone()].iter().map(|step| step.name.as_str()).collect();
    html! {
        <li key={range.start} class="step is-fold">
            <button title={names.join(", ")} {onclick}>{range.len()}{" unchanged"}</button>
        </li>
    }
}

#[component]
pub fn Timeline() -> Html {
    let page = use_page();
    let (Some(overview), Some(place)) = (&page.overview, &page.place) else { return html! {} };
    let onchoose = page.callback(|page, step| page.change_view(move |view| view.go_to_step(step)));
    let is_written = |&index: &usize| page.written_at(index).is_some();
    let written: Vec<usize> = (0..overview.steps.len()).filter(is_written).collect();
    html! { <Steps label="Timeline" steps={overview.steps.clone()} current={place.step} is_main=true {written} {onchoose} /> }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub label: AttrValue,
    pub steps: Vec<Step>,
    pub current: usize,
    pub onchoose: Callback<usize>,
    /// The document's own timeline takes the arrow keys, and has the checker's verdicts.
    #[prop_or_default]
    pub is_main: bool,
    /// The steps at which the user's own version is on show.
    #[prop_or_default]
    pub written: Vec<usize>,
}

#[component]
pub fn Steps(props: &Props) -> Html {
    let unfolded = use_state(|| false);
    let list = use_current_in_sight(props.current);
    let (steps, current) = (&props.steps, props.current);
    let shown = |index: usize| index == current || is_shown(props, index, *unfolded);
    let (previous, next) =
        ((0..current).rfind(|&it| shown(it)), (current + 1..steps.len()).find(|&it| shown(it)));
    use_shortcuts({
        let (onchoose, is_main) = (props.onchoose.clone(), props.is_main);
        move |key| {
            let to = if key == "ArrowRight" { next } else { previous.filter(|_| key == "ArrowLeft") };
            to.filter(|_| is_main).map(|step| onchoose.emit(step)).is_some()
        }
    });
    let toggle = Callback::from({
        let unfolded = unfolded.clone();
        move |_| unfolded.set(!*unfolded)
    });
    let indices: Vec<usize> = (0..steps.len()).collect();
    let entries = indices.chunk_by(|&a, &b| !shown(a) && !shown(b)).map(|run| match run[0] {
        index if shown(index) => step_button(props, index),
        first => fold_button(steps, first..first + run.len(), toggle.clone()),
    });
    html! {
        <nav class="timeline" aria-label={&props.label}>
            <ol ref={list}>{for entries}</ol>
            if *unfolded {
                <button class="quiet" onclick={toggle.clone()}>{"Fold"}</button>
            }
        </nav>
    }
}
