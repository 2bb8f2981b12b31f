//! One side of a run: how it ends, and its instructions, values and memory at any step.

use std::rc::Rc;

use passlens_views::run::{Moment, MomentQuery, Object, Outcome, OutcomesQuery, Row, STEP_BUDGET, grouped};
use passlens_views::{Item, Side};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::use_run;
use crate::state::{Page, use_page};
use crate::widgets::{Code, plural, show_reply, use_current_in_sight};

const INVENTED: &str =
    "The module only declares this callee, so a model makes up its result and its effects.";

/// How many values of an object are shown at first. Each click shows four times as many, up to the most.
const FIRST_VALUES: usize = 32;
const MOST_VALUES: usize = 8192;

pub fn summary(outcome: &Outcome, is_wrong: bool) -> Html {
    let count = |count: u64, noun: &str| html! { <li><strong>{grouped(count)}</strong>{" "}{noun}{if count == 1 { "" } else { "s" }}</li> };
    html! {
        <div class={classes!("run-outcome", (is_wrong || !outcome.is_defined).then_some("is-wrong"))}>
            <p>{"It "}{&outcome.ending}{"."}</p>
            <ul aria-label="Executed" title={format!("A run is stopped after {} steps.", grouped(STEP_BUDGET))}>
                {count(outcome.instructions, "instruction")}{count(outcome.loads, "load")}{count(outcome.stores, "store")}
            </ul>
            if let Some(invented) = &outcome.invented {
                <small class="invented" title={INVENTED}>{"On this run, "}{invented}{"."}</small>
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub run: OutcomesQuery,
    pub side: Side,
    /// How many instructions the whole run has.
    pub length: u64,
}

fn controls(side: Side, at: u64, length: u64, go: Callback<u64>) -> Html {
    let button = |sign: &str, label: &str, to: u64| {
        html! {
            <button class="quiet" title={label.to_owned()} aria-label={label.to_owned()} aria-disabled={(to == at).to_string()}
                onclick={go.reform(move |_| to)}>{sign}</button>
        }
    };
    let slide = go.reform(|event: InputEvent| {
        event.target_unchecked_into::<HtmlInputElement>().value_as_number() as u64
    });
    html! {
        <div class="run-controls" role="group" aria-label={format!("Step through the {} side", side.name())}>
            {button("«", "Go to the start", 0)}
            {button("‹", "Step back", at.saturating_sub(1))}
            {button("›", "Step forward", length.min(at + 1))}
            {button("»", "Go to the end", length)}
            <input type="range" aria-label="Instructions run" min="0" max={length.to_string()} value={at.to_string()} oninput={slide} />
            <small>{grouped(at)}{" of "}{grouped(length)}</small>
        </div>
    }
}

fn row(page: &Page, moment: &Moment, Row { line, count, value, is_invented }: &Row) -> Html {
    let (item, is_current) = (line.item, moment.current == Some(line.item));
    let class = classes!(
        matches!(item, Item::Block(_)).then_some("is-label"),
        (*count == Some(0)).then_some("is-unreached"),
        (is_current && moment.has_failed).then_some("is-failed"),
        page.marks.class(item).filter(|_| moment.shares_items),
    );
    let onclick = moment.shares_items.then(|| page.callback(move |page, _| page.select(Some(item))));
    html! {
        <li {class} aria-current={is_current.then_some("step")} data-change={line.change.name()} title={line.text.clone()} {onclick}>
            <span class="count">{count.filter(|&count| count > 0).map(|count| format!("{}×", grouped(count)))}</span>
            <span class="sign" aria-hidden="true">{if is_current { "▶" } else { line.change.sign() }}</span>
            <Code text={line.text.clone()} />
            if *is_invented {
                <small class="invented" title={INVENTED}>{"invented"}</small>
            }
            if let Some(value) = value {
                <output aria-live="off">{value}</output>
            }
        </li>
    }
}

fn object(object: &Object, more: &Html) -> Html {
    html! {
        <tr>
            <th scope="row"><code title={object.name.clone()}>{&object.name}</code></th>
            <td class="shape">{&object.shape}</td>
            <td>
                if let Some(remark) = &object.remark {
                    <em>{remark}</em>
                }
                for (index, element) in object.elements.iter().enumerate() {
                    <code title={format!("[{index}] = {element}")}>{element}</code>
                }
                if object.is_cut_short { {more.clone()} }
            </td>
        </tr>
    }
}

#[component]
pub fn Stepper(Props { run, side, length }: &Props) -> Html {
    let page = use_page();
    // A position belongs to one run. Another starts at its end.
    let position = use_state(|| None::<(OutcomesQuery, u64)>);
    let at = position.as_ref().filter(|(of, at)| of == run && at < length).map(|(_, at)| *at);
    let values = use_state(|| FIRST_VALUES);
    let (metadata, shown) = (page.view.metadata, *values);
    let reply = use_run(Some(MomentQuery { run: run.clone(), side: *side, at, metadata, values: shown }));
    let more = html! {
        <button class="quiet" disabled={shown >= MOST_VALUES} onclick={move |_| values.set(4 * shown)}>
            {if shown < MOST_VALUES { "Show more" } else { "The rest is not shown" }}
        </button>
    };
    let list = use_current_in_sight(reply.value.as_ref().map(|moment| (moment.current, moment.rows.len())));
    let go = Callback::from({
        let run = run.clone();
        move |at| position.set(Some((run.clone(), at)))
    });
    let state = |moment: &Rc<Moment>| {
        let (args, code): (Vec<&Row>, Vec<&Row>) =
            moment.rows.iter().partition(|row| matches!(row.line.item, Item::Arg(_)));
        html! {
            <>
                <ol class="run-code" ref={list} tabindex="0" aria-label={format!("Instructions {}", side.name())}>
                    <li class="run-call">
                        <code>{moment.stack.iter().map(|name| format!("@{name}")).collect::<Vec<_>>().join(" › ")}</code>
                        for arg in args {
                            <span><Code text={arg.line.text.clone()} /><output aria-live="off">{arg.value.clone()}</output></span>
                        }
                    </li>
                    {for code.into_iter().map(|it| row(&page, moment, it))}
                </ol>
                if !moment.memory.is_empty() || !moment.output.is_empty() {
                    <div class="run-memory" tabindex="0" role="group" aria-label={format!("Memory and output {}", side.name())}>
                        if !moment.output.is_empty() {
                            <pre>{&moment.output}</pre>
                        }
                        <table>{for moment.memory.iter().map(|it| object(it, &more))}</table>
                        if moment.more_objects > 0 { <p>{plural(moment.more_objects, "more object")}{more.clone()}</p> }
                    </div>
                }
            </>
        }
    };
    html! { <>{controls(*side, at.unwrap_or(*length), *length, go)}{show_reply(&reply, state)}</> }
}
