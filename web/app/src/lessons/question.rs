//! A prediction. The student chooses lines, and the optimizer then says which it acted on.

use std::collections::BTreeSet;
use std::rc::Rc;

use passlens_views::lesson::{Answer, Scene};
use yew::prelude::*;

use crate::state::use_page;
use crate::widgets::{Code, PlainProse};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scene: Rc<Scene>,
}

#[component]
pub fn Question(Props { scene }: &Props) -> Html {
    let page = use_page();
    let chosen = use_state(BTreeSet::<usize>::new);
    let revealed = use_state(|| false);
    let step = scene.pass_step;
    let choice = |(index, answer): (usize, &Answer)| {
        let is_chosen = chosen.contains(&index);
        let toggle = {
            let chosen = chosen.clone();
            move |_| chosen.set(&*chosen ^ &BTreeSet::from([index]))
        };
        let item = answer.item;
        let explain = page.callback(move |page, _| {
            page.change_view(move |view| {
                view.go_to_step(step);
                view.select(Some(item));
            })
        });
        let mark = if is_chosen == answer.is_so { "right" } else { "wrong" };
        html! {
            <li data-mark={revealed.then_some(mark)}>
                <label>
                    <input type="checkbox" checked={is_chosen} disabled={*revealed} onchange={toggle} />
                    <Code text={answer.text.clone()} />
                </label>
                if *revealed {
                    <button class="quiet" onclick={explain}>
                        <strong>{if answer.is_so { "Yes" } else { "No" }}</strong>
                        {if mark == "right" { ", as you said" } else { ", not as you said" }}
                        if let Some(reason) = &answer.reason { {": "}<PlainProse prose={reason.clone()} /> }
                    </button>
                }
            </li>
        }
    };
    let reveal = page.callback({
        let revealed = revealed.setter();
        move |page, _| {
            revealed.set(true);
            page.change_view(move |view| view.go_to_step(step));
        }
    });
    html! {
        <div class="question">
            <ul aria-label="Choices">{for scene.answers.iter().enumerate().map(choice)}</ul>
            if !*revealed {
                <button onclick={reveal}>{"Run the pass and see"}</button>
            }
        </div>
    }
}
