//! C in the page: the IR/C switch, the C editor and the compiler behind it.

use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct SourcePaneProps {
    /// The IR editor.
    pub children: Html,
}

/// The contents of the left pane, which is a flex column.
#[component]
pub fn SourcePane(props: &SourcePaneProps) -> Html {
    html! {
        <>
            <div class="pane-bar">{"LLVM IR"}</div>
            {props.children.clone()}
        </>
    }
}
