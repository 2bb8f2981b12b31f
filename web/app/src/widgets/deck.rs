//! Keeps what was drawn for each step, so that going back to one needs no new elements, styles or layout.

use yew::prelude::*;

use crate::state::{Page, use_page};

/// More than the steps at which a usual pipeline changes anything.
pub const KEPT_CARDS: usize = 16;

#[derive(PartialEq, Properties)]
pub struct Props {
    /// The step that the children show. While that is not known, they go on the card that is on show.
    pub step: Option<usize>,
    pub children: Html,
}

struct Card {
    step: Option<usize>,
    /// The page as it was when the card was last on show, so that nothing on a card that is away runs.
    page: Page,
    contents: Html,
}

#[derive(Default)]
struct Cards {
    /// In the order of their making: moving an element would throw its layout away.
    all: Vec<Card>,
    shown: Option<usize>,
}

impl Cards {
    fn show(&mut self, card: Card) {
        self.shown = card.step;
        self.all.retain(|other| other.step == card.step || other.page.input == card.page.input);
        match self.all.iter().position(|other| other.step == card.step) {
            Some(at) => self.all[at] = card,
            None => self.all.push(card),
        }
        self.all.drain(..self.all.len().saturating_sub(KEPT_CARDS));
    }
}

/// The cards are only a cache: the one on show always holds the present children.
#[component]
pub fn Deck(Props { step, children }: &Props) -> Html {
    let page = use_page();
    let cards = use_mut_ref(Cards::default);
    let cards = &mut *cards.borrow_mut();
    cards.show(Card { step: step.or(cards.shown), page, contents: children.clone() });
    let draw = |Card { step, page, contents }: &Card| {
        let state = if *step == cards.shown { "is-shown" } else { "is-away" };
        let step = step.map(|step| step.to_string());
        html! {
            <div key={step.clone().unwrap_or_default()} class={classes!("step-card", state)} data-step={step}>
                <ContextProvider<Page> context={page.clone()}>{contents.clone()}</ContextProvider<Page>>
            </div>
        }
    };
    cards.all.iter().map(draw).collect()
}
