//! One side of the Assembly tab. All lines are equally tall, so only those near the screen are drawn.

use std::ops::Range;
use std::rc::Rc;

use passlens_views::assembly::{Code, Tally};
use passlens_views::listing::Change;
use passlens_views::{Item, Pair, Problem, Side};
use web_sys::HtmlElement;
use yew::prelude::*;

use super::{lanes, lines};
use crate::listing::SideTitle;
use crate::state::{Page, use_page};
use crate::widgets::{plural, with_code};

/// The lines are drawn in pages of this many: the one at the top of the screen, one above and two below.
const PAGE_LINES: usize = 50;

/// Code that is compared by identity, since it can be very long.
#[derive(Clone)]
pub struct Shared(pub Rc<Pair<Result<Code, Problem>>>);

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub code: Shared,
    pub side: Side,
}

/// The element that scrolls, and the one in it that is as tall as all the lines.
#[derive(Clone)]
struct Scroller {
    frame: NodeRef,
    sheet: NodeRef,
    line_count: usize,
}

impl Scroller {
    /// The frame, the height of a line, and the lines that are in sight.
    fn measure(&self) -> Option<(HtmlElement, f64, Range<f64>)> {
        let (frame, sheet) = (self.frame.cast::<HtmlElement>()?, self.sheet.cast::<HtmlElement>()?);
        let height = f64::from(sheet.offset_height()) / self.line_count as f64;
        let (top, room) =
            (f64::from(frame.scroll_top()), f64::from(frame.client_height() - sheet.offset_top()));
        Some((frame, height, top / height..(top + room) / height))
    }

    fn reveal(&self, line: usize) {
        let Some((frame, height, seen)) = self.measure() else { return };
        if !(seen.start..seen.end - 1.0).contains(&(line as f64)) {
            frame.set_scroll_top(((line as f64 - (seen.end - seen.start) / 3.0) * height) as i32);
        }
    }
}

/// The first line of the focus, or without one the first line that the step changed.
fn line_to_show(code: &Code, focus: Option<Item>) -> Option<usize> {
    code.lines
        .iter()
        .position(|line| focus.map_or(line.change != Change::Same, |item| line.items.contains(&item)))
}

fn select_with_keys(page: &Page, code: &Code, event: KeyboardEvent) {
    if matches!(event.key().as_str(), "ArrowDown" | "ArrowUp") {
        event.prevent_default();
        if let Some(item) = code.neighbour(page.view.selection, event.key() == "ArrowDown") {
            page.select(Some(item));
        }
    }
}

#[component]
pub fn Pane(Props { code, side }: &Props) -> Html {
    let (page, side) = (use_page(), *side);
    let top_page = use_state_eq(|| 0);
    let line_count = code.0[side].as_ref().map_or(0, |code| code.lines.len());
    let scroller = Scroller { frame: use_node_ref(), sheet: use_node_ref(), line_count };
    use_effect_with((code.clone(), page.marks.focus(), page.work.pointings), {
        let scroller = scroller.clone();
        move |(code, focus, _)| {
            if let Some(line) = code.0[side].as_ref().ok().and_then(|code| line_to_show(code, *focus)) {
                scroller.reveal(line);
            }
        }
    });
    let onscroll = {
        let (scroller, top_page) = (scroller.clone(), top_page.setter());
        move |_| top_page.set(scroller.measure().map_or(0, |(.., seen)| seen.start as usize / PAGE_LINES))
    };
    let onkeydown = page.callback({
        let code = code.clone();
        move |page, event| {
            code.0[side].iter().for_each(|code| select_with_keys(page, code, KeyboardEvent::clone(&event)))
        }
    });
    let top = (*top_page * PAGE_LINES).min(line_count);
    let window = top.saturating_sub(PAGE_LINES)..line_count.min(top + 3 * PAGE_LINES);
    html! {
        <div class="asm-side" data-side={side.name()}>
            <div class="side-title"><SideTitle side={side} />{code.0[side].as_ref().ok().map(summary)}</div>
            {match &code.0[side] {
                Err(problem) => html! { <p class="placeholder" role="status">{with_code(&problem.to_string())}</p> },
                Ok(code) => html! {
                    <div class="asm-frame" ref={scroller.frame} tabindex="0" role="group" style={sizes(code)}
                        aria-label={format!("Assembly {} the step", side.name())} {onscroll} {onkeydown}>
                        {lanes::headings(code)}
                        <div class="asm-sheet" ref={scroller.sheet}>
                            {lines::draw(&page, code, window.clone())}
                            {lanes::draw(&page, code, window)}
                        </div>
                    </div>
                },
            }}
        </div>
    }
}

fn sizes(code: &Code) -> String {
    format!("--lines: {}; --lanes: {}; --text: {}", code.lines.len(), code.lanes.len(), lines::width(code))
}

/// What the loops cost, or the whole function if it has none.
fn summary(code: &Code) -> Html {
    let in_loops = code.tally(1);
    let (scope, tally) =
        if in_loops.instructions > 0 { ("In loops: ", in_loops) } else { ("", code.tally(0)) };
    let Tally { instructions, loads, stores, spills, reloads } = tally;
    let count = |count: usize, noun: &'static str, always: bool| {
        html! { if always || count > 0 { {", "}<span data-role={noun}>{plural(count, noun)}</span> } }
    };
    html! {
        <span class="asm-summary">
            {scope}{plural(instructions, "instruction")}
            {count(loads, "load", true)}{count(stores, "store", false)}
            {count(spills, "spill", false)}{count(reloads, "reload", false)}
        </span>
    }
}
