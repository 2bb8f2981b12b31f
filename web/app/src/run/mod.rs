//! Running and checking: the Run tab, the checker's verdicts and forced moves.

use passlens_views::why::Decision;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct ProviderProps {
    pub children: Html,
}

/// Surrounds the whole page, to hold what the components below share.
#[component]
pub fn Provider(props: &ProviderProps) -> Html {
    props.children.clone()
}

#[component]
pub fn RunTab() -> Html {
    html! {}
}

#[derive(PartialEq, Properties)]
pub struct StepBadgeProps {
    pub step: usize,
}

/// The checker's verdict, beside each step of the timeline that changed the function.
#[component]
pub fn StepBadge(_props: &StepBadgeProps) -> Html {
    html! {}
}

#[derive(PartialEq, Properties)]
pub struct DecisionActionsProps {
    pub decision: Decision,
}

/// "Do it anyway", and what came of it, under the checklist of the open decision.
#[component]
pub fn DecisionActions(_props: &DecisionActionsProps) -> Html {
    html! {}
}

/// Buttons in the heading of the IR tab's after side.
#[component]
pub fn AfterActions() -> Html {
    html! {}
}
