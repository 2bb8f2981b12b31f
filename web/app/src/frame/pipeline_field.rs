//! The field that holds the pipeline. It completes the name at the caret, and lists every pass with its line.

use std::ops::Range;
use std::rc::Rc;

use passlens_views::opt_command::OptCommand;
use passlens_views::overview::PassEntry;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::use_page;
use crate::widgets::scroll_into_sight;

#[derive(PartialEq, Properties)]
pub struct Props {
    /// Also tells this field's list from another's.
    pub id: AttrValue,
    pub label: AttrValue,
    pub value: AttrValue,
    pub invalid: bool,
    pub onchange: Callback<String>,
    /// Called with the other flags of an `opt` command.
    #[prop_or_default]
    pub onflags: Callback<String>,
}

/// The bytes of the pass name that the caret is in or next to. Browsers count the caret in UTF-16.
fn word_at_caret(field: &HtmlInputElement) -> Range<usize> {
    let text = field.value();
    let units = field.selection_start().ok().flatten().unwrap_or(0) as usize;
    let caret = String::from_utf16_lossy(&text.encode_utf16().take(units).collect::<Vec<_>>()).len();
    let ends_word = |c: char| ",() ='\"".contains(c);
    let Some((left, right)) = text.split_at_checked(caret) else { return 0..0 };
    left.rfind(ends_word).map_or(0, |at| at + 1)..caret + right.find(ends_word).unwrap_or(right.len())
}

fn complete(field: &HtmlInputElement, name: &str) -> String {
    let (mut text, word) = (field.value(), word_at_caret(field));
    text.replace_range(word.clone(), name);
    let caret = text[..word.start + name.len()].encode_utf16().count() as u32;
    field.set_value(&text);
    field.set_selection_range(caret, caret).ok();
    text
}

/// The passes whose names hold `word`, or all of them once it is a whole name.
fn matching(catalog: &[PassEntry], word: &str) -> Vec<PassEntry> {
    let is_whole = catalog.iter().any(|pass| pass.name == word);
    let mut passes: Vec<_> =
        catalog.iter().filter(|pass| is_whole || pass.name.contains(word)).cloned().collect();
    passes.sort_by_key(|pass| !is_whole && !pass.name.starts_with(word));
    passes
}

#[component]
pub fn PipelineField(props: &Props) -> Html {
    let catalog = use_page().catalog.clone();
    let field = use_node_ref();
    let word = use_state_eq(|| None::<String>);
    let active = use_state_eq(|| None::<usize>);
    let options = Rc::new(word.as_ref().map(|word| matching(&catalog.passes, word)).unwrap_or_default());
    let option_id = |index: usize| format!("{}-{index}", props.id);
    use_effect_with(active.map(option_id), |id| {
        id.iter()
            .filter_map(|id| gloo_utils::document().get_element_by_id(id))
            .for_each(|it| scroll_into_sight(&it));
    });

    // A command stays in the field for as long as it is typed. Only its pipeline goes into the document.
    let command = use_state_eq(|| None::<String>);
    let onchange = Callback::from({
        let (command, onchange, onflags) = (command.setter(), props.onchange.clone(), props.onflags.clone());
        move |text: String| {
            let read = OptCommand::read(&text);
            command.set(read.is_some().then(|| text.clone()));
            read.iter().for_each(|it| onflags.emit(it.flags.join(" ")));
            onchange.emit(read.map_or(text, |it| it.passes));
        }
    });
    let value = (*command).clone().map_or(props.value.clone(), AttrValue::from);

    let show = Callback::from({
        let (field, word, active) = (field.clone(), word.setter(), active.setter());
        move |open: bool| {
            let field = field.cast::<HtmlInputElement>().filter(|_| open);
            word.set(field.map(|field| field.value()[word_at_caret(&field)].to_owned()));
            active.set(None);
        }
    });
    let choose = Callback::from({
        let (field, options, show, onchange) =
            (field.clone(), options.clone(), show.clone(), onchange.clone());
        move |index: usize| {
            if let (Some(field), Some(pass)) = (field.cast(), options.get(index)) {
                onchange.emit(complete(&field, &pass.name));
            }
            show.emit(false);
        }
    });
    let oninput = {
        let show = show.clone();
        move |event: InputEvent| {
            onchange.emit(event.target_unchecked_into::<HtmlInputElement>().value());
            show.emit(true);
        }
    };
    let onkeydown = {
        let (show, choose, active, count) = (show.clone(), choose.clone(), active.clone(), options.len());
        move |event: KeyboardEvent| {
            match (event.key().as_str(), *active) {
                ("ArrowDown", _) if count == 0 => show.emit(true),
                ("ArrowDown", at) => active.set(Some(at.map_or(0, |at| (at + 1) % count))),
                ("ArrowUp", at) if count > 0 => active.set(Some((at.unwrap_or(0) + count - 1) % count)),
                ("Enter" | "Tab", Some(at)) => choose.emit(at),
                ("Enter", None) if count == 1 => choose.emit(0),
                ("Enter" | "Escape", _) => show.emit(false),
                _ => return,
            }
            event.prevent_default();
        }
    };
    let option = |(index, pass): (usize, &PassEntry)| {
        // On mouse down, and prevented, so that the field keeps its focus and caret.
        let onmousedown = choose.reform(move |event: MouseEvent| {
            event.prevent_default();
            index
        });
        html! {
            <li id={option_id(index)} role="option" aria-selected={(*active == Some(index)).to_string()} {onmousedown}>
                <code>{&pass.name}</code><span>{&pass.summary}</span>
            </li>
        }
    };
    let onblur = show.reform(move |_| {
        command.set(None);
        false
    });
    let list_id = format!("{}-list", props.id);
    html! {
        <div class="pipeline-field">
            <label for={&props.id}>{&props.label}</label>
            <input ref={field} id={&props.id} {value} role="combobox" spellcheck="false"
                autocomplete="off" autocapitalize="off" aria-autocomplete="list" aria-controls={list_id.clone()}
                aria-expanded={(!options.is_empty()).to_string()} aria-activedescendant={active.map(option_id)}
                aria-invalid={props.invalid.to_string()} {oninput} {onkeydown}
                onclick={show.reform(|_| true)} {onblur} />
            <ul id={list_id} class="popup" role="listbox" aria-label="Available passes" hidden={options.is_empty()}>
                {for options.iter().enumerate().map(option)}
            </ul>
        </div>
    }
}
