//! A prediction. The student chooses lines or facts, and the optimizer or the analysis marks them.

use std::collections::BTreeSet;
use std::rc::Rc;

use passlens_views::lesson::{Answer, Scene};
use yew::prelude::*;

use crate::state::{Page, use_page};
use crate::widgets::{Code, PlainProse};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scene: Rc<Scene>,
}

/// Shows the result and, for one of the choices, its reason.
fn show_answer(page: &Page, scene: Rc<Scene>, choice: Option<usize>) {
    page.change_view(move |view| {
        let answer = choice.map(|index| &scene.answers[index]);
        view.go_to_step(scene.pass_step);
        if let Some((settings, [at, set])) = &scene.solved {
            view.dataflow = settings.clone();
            view.dataflow.pick(answer.map(|answer| [at.as_str(), set, &answer.text]));
        } else if let Some(answer) = answer {
            view.select(answer.item);
        }
    });
}

#[component]
pub fn Question(Props { scene }: &Props) -> Html {
    let page = use_page();
    let chosen = use_state(BTreeSet::<usize>::new);
    let revealed = use_state(|| false);
    let choice = |(index, answer): (usize, &Answer)| {
        let is_chosen = chosen.contains(&index);
        let toggle = {
            let chosen = chosen.clone();
            move |_| chosen.set(&*chosen ^ &BTreeSet::from([index]))
        };
        let scene = scene.clone();
        let explain = page.callback(move |page, _| show_answer(page, scene.clone(), Some(index)));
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
        let (revealed, scene) = (revealed.setter(), scene.clone());
        move |page, _| {
            revealed.set(true);
            show_answer(page, scene.clone(), None);
        }
    });
    html! {
        <div class="question">
            <ul aria-label="Choices">{for scene.answers.iter().enumerate().map(choice)}</ul>
            if !*revealed {
                <button onclick={reveal}>{if scene.solved.is_some() { "Solve it and see" } else { "Run the pass and see" }}</button>
            }
        </div>
    }
}
