//! The instructions of one side, each beside the IR that it comes from.

use std::ops::Range;

use passlens_views::assembly::{Code, Line, Role, tokens};
use passlens_views::listing::Change;
use yew::prelude::*;

use crate::state::Page;

/// Operands start in this column, unless the mnemonic is longer.
const MNEMONIC_WIDTH: usize = 7;
/// A few long lines must not push every note out of sight.
const WIDEST_COLUMN: usize = 40;

fn parts(line: &Line) -> (&str, &str) {
    line.text.split_once('\t').unwrap_or((&line.text, ""))
}

/// The room to leave for the instructions, in characters.
pub fn width(code: &Code) -> usize {
    let widths = code
        .lines
        .iter()
        .map(parts)
        .map(|(mnemonic, operands)| mnemonic.len().max(MNEMONIC_WIDTH) + 1 + operands.len());
    widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(WIDEST_COLUMN)
}

pub fn draw(page: &Page, code: &Code, window: Range<usize>) -> Html {
    let row = |index: usize| {
        let line = &code.lines[index];
        let repeats_note = index > 0 && code.lines[index - 1].items == line.items;
        row(page, line, index, repeats_note)
    };
    window.map(row).collect()
}

fn row(page: &Page, line: &Line, index: usize, repeats_note: bool) -> Html {
    let item = line.items.first().copied();
    let marks = || line.items.iter().filter_map(|&item| page.marks.class(item));
    let mark = marks().find(|&class| class == "is-selected").or(marks().next());
    let onclick = item.map(|item| page.callback(move |page, _| page.select(Some(item))));
    let mut title = line.note.clone();
    title.extend(line.c_line.map(|number| format!("\nline {number} of the C source")));
    title.extend(line.symbol.iter().map(|symbol| format!("\nThe symbol is {symbol}")));
    html! {
        <div key={index} class={classes!("asm-line", mark)} style={format!("--at: {index}; --depth: {}", line.depth)}
            data-role={line.role.name()} data-depth={line.depth.to_string()} data-change={line.change.name()}
            data-item={item.map(|item| item.to_string())} {title} {onclick}>
            if line.change != Change::Same {
                <span class="sign" role="img" aria-label={line.change.name()}>{line.change.sign()}</span>
            }
            {text(line)}
            if matches!(line.role, Role::Spill | Role::Reload | Role::Copy) {
                <span class="asm-tag" data-role={line.role.name()}>{line.role.name()}</span>
            }
            if !repeats_note || line.role != Role::Plain { <span class="asm-note">{&line.note}</span> }
        </div>
    }
}

fn text(line: &Line) -> Html {
    let (mnemonic, operands) = parts(line);
    let padding = " ".repeat(MNEMONIC_WIDTH.saturating_sub(mnemonic.len()) + 1);
    let piece = |(class, text): (Option<&'static str>, &str)| html! { <span {class}>{text.replace('\t', "  ")}</span> };
    html! { <code><span class="tok-opcode">{mnemonic}</span>{padding}{for tokens(operands).into_iter().map(piece)}</code> }
}
