//! What `_host(name, ...)` does. It trusts no argument, since a script can change the mirror's insides.

mod build;
mod edits;
mod mirror;
mod questions;
mod reason;

use monty_types::MontyObject;
use passlens_analysis::Facts;

use crate::interpreter::{Host, Refusal};
pub use edits::Workshop;
pub use mirror::{Mirror, block_id};

type Answer = Result<MontyObject, Refusal>;

/// The host of an analysis.
pub struct Reader<'a> {
    pub facts: Facts<'a>,
    pub mirror: Mirror,
}

impl Host for Reader<'_> {
    fn call(&mut self, name: &str, args: &[MontyObject], steps: &mut u64) -> Answer {
        match name {
            "edit" => Err("an analysis cannot change the function".into()),
            _ => questions::answer(self.facts, &mut self.mirror, name, args, steps),
        }
    }
}

fn text(text: impl Into<String>) -> MontyObject {
    MontyObject::String(text.into())
}

fn tuple(items: impl IntoIterator<Item = MontyObject>) -> MontyObject {
    MontyObject::Tuple(items.into_iter().collect())
}

fn optional(item: Option<MontyObject>) -> MontyObject {
    item.unwrap_or(MontyObject::None)
}

fn wrong_arguments() -> Refusal {
    "an argument is not of the kind that this method takes".into()
}

/// What a walk over the whole function is charged.
fn size_in_steps(facts: Facts) -> u64 {
    facts.func().inst_capacity() as u64
}
