//! The help sheet.

use passlens_views::listing::Change;
use yew::prelude::*;

const KEYS: [(&str, &str); 16] = [
    ("← →", "Previous or next pass"),
    ("Shift ← →", "Previous or next decision of the pass"),
    ("↑ ↓", "Select the line above or below, in the focused view"),
    ("+ − 0", "Zoom a focused graph, or fit it; W A S D pan it"),
    ("Enter", "In Alias sets, hold a member to compare the next with"),
    ("1 … 8", "Choose a tab"),
    (", .", "Previous or next step in the Dataflow tab"),
    ("PgUp PgDn", "Previous or next step of a lesson"),
    ("Esc", "Clear the selection, or close a menu"),
    ("/", "Edit the pipeline; ↓ then lists every pass"),
    ("e", "Show or hide the editor"),
    ("p", "Presentation mode"),
    ("m", "Show or hide debug and TBAA metadata"),
    ("t", "Textbook notation, or LLVM's"),
    ("Tab", "Move to the next control, even from the editor"),
    ("?", "This sheet"),
];

const VERDICTS: [(&str, &str); 6] = [
    ("done", "The change was made."),
    ("illegal", "The change would be wrong, or cannot be expressed."),
    ("not proven", "It might be right, but the analyses cannot show it."),
    ("not worth it", "It is allowed, but would not pay."),
    ("out of budget", "An analysis gave up, and gave its safe answer."),
    ("forced", "It was refused, and you had it made anyway."),
];

#[component]
pub fn Help() -> Html {
    html! {
        <div class="help">
            <section>
                <h3>{"Keys"}</h3>
                <dl>for (keys, action) in KEYS { <dt><kbd>{keys}</kbd></dt><dd>{action}</dd> }</dl>
            </section>
            <section>
                <h3>{"Verdicts"}</h3>
                <dl>
                    for (verdict, meaning) in VERDICTS {
                        <dt><span class="verdict" data-verdict={verdict}>{verdict}</span></dt><dd>{meaning}</dd>
                    }
                </dl>
                <h3>{"Changes"}</h3>
                <p>
                    for change in [Change::Moved, Change::Added, Change::Removed, Change::Changed] {
                        <span class="tally" data-change={change.name()}>{change.sign()}{" "}{change.name()}</span>
                    }
                </p>
                <p>
                    {"Everything runs in this browser, and nothing that you paste leaves it. "}
                    <a href="third-party-notices.txt">{"Third-party notices"}</a>
                </p>
            </section>
        </div>
    }
}
