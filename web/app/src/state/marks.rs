//! The one selection that every pane shares, and what is highlighted because of it.

use std::rc::Rc;

use passlens_views::Item;
use passlens_views::listing::Related;

#[derive(PartialEq)]
pub struct Marks {
    selection: Option<Item>,
    spotlight: Option<Item>,
    pub related: Rc<Related>,
}

impl Marks {
    pub fn new(selection: Option<Item>, spotlight: Option<Item>, related: Rc<Related>) -> Self {
        Marks { selection, spotlight, related }
    }

    /// The CSS class for whatever draws `item`, on either side.
    pub fn class(&self, item: Item) -> Option<&'static str> {
        let is_blocker = self.related.blockers.contains(&item);
        if self.spotlight == Some(item) {
            Some(if is_blocker { "is-blocker is-spotlight" } else { "is-spotlight" })
        } else if self.selection == Some(item) || self.related.same.contains(&item) {
            Some("is-selected")
        } else if is_blocker {
            Some("is-blocker")
        } else if self.related.operands.contains(&item) {
            Some("is-operand")
        } else {
            self.related.users.contains(&item).then_some("is-user")
        }
    }

    /// The item that a view should keep in sight.
    pub fn focus(&self) -> Option<Item> {
        match self.spotlight.or(self.selection) {
            Some(Item::Line(_)) => {
                self.related.same.iter().copied().find(|item| matches!(item, Item::Inst(_)))
            }
            item => item,
        }
    }
}
