//! The C editor, whose lines share the page's selection with the instructions made from them.

use std::rc::Rc;

use passlens_views::Item;
use passlens_views::clang::{FunctionQuery, Level, LinesQuery, Message};
use yew::prelude::*;

use crate::state::{Page, use_page, use_query};
use crate::widgets::{CodeEditor, Diagnostic, Language, Severity};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub text: Rc<str>,
    pub messages: Vec<Message>,
    pub onchange: Callback<Rc<str>>,
}

fn diagnostic(message: &Message) -> Diagnostic {
    let severity = match message.level {
        Level::Error => Severity::Error,
        Level::Warning => Severity::Warning,
        Level::Note => Severity::Info,
    };
    Diagnostic { at: message.at, severity, message: message.text.clone() }
}

/// The lines of what is pointed out, of the selection and of its blockers.
#[hook]
fn use_marked_lines(page: &Page, is_linked: bool) -> Vec<(u32, &'static str)> {
    let items: Vec<Item> = page.view.spotlight.iter().chain(&page.marks.related.blockers).copied().collect();
    let place = page.place.clone().filter(|_| is_linked && !items.is_empty());
    let lines = use_query(place.map(|place| LinesQuery { place, items: items.clone() }));
    let lines = lines.current().into_iter().flat_map(|lines| lines.iter());
    let mut marked: Vec<_> =
        lines.zip(items).filter_map(|(&line, item)| line.zip(page.marks.class(item))).collect();
    if let Some(line) = page.marks.related.line.filter(|_| is_linked) {
        marked.retain(|&(other, _)| other != line);
        // The editor keeps the first in sight.
        marked.insert(usize::from(page.view.spotlight.is_some()).min(marked.len()), (line, "is-selected"));
    }
    marked
}

/// Returns the way to select a line. A line of another function takes the views there.
#[hook]
fn use_line_selection(page: &Page, is_linked: bool) -> Callback<u32> {
    let picked = use_state_eq(|| None);
    let function = use_query(picked.map(|line| FunctionQuery { line }));
    use_effect_with((*picked, function.current().cloned()), {
        let (page, picked) = (page.clone(), picked.setter());
        move |(line, function)| {
            let Some((line, function)) = line.zip(function.clone()) else { return };
            let shown = page.place.as_ref().map(|place| place.function.clone());
            picked.set(None);
            page.change_view(move |view| {
                if let Some(function) =
                    function.as_ref().clone().filter(|function| Some(function) != shown.as_ref())
                {
                    view.go_to_function(function);
                }
                view.select(Some(Item::Line(line)));
            });
        }
    });
    Callback::from(move |line| picked.set(is_linked.then_some(line)))
}

#[component]
pub fn CEditor(Props { text, messages, onchange }: &Props) -> Html {
    let page = use_page();
    // Until the text is compiled, the IR's line numbers are those of another text.
    let is_linked = page.document.c.as_ref().is_some_and(|c| c.compiled);
    let (marked_lines, online) = (use_marked_lines(&page, is_linked), use_line_selection(&page, is_linked));
    let diagnostics: Vec<_> = messages.iter().map(diagnostic).collect();
    html! {
        <CodeEditor language={Language::C} label="C source" text={text.clone()} onchange={onchange.clone()}
            {diagnostics} {marked_lines} {online} />
    }
}
