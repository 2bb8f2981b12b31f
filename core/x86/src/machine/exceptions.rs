//! What the personality routine must know of a function's landing pads.

use passlens_ir::{GlobalId, InstId};
use rustc_hash::FxHashMap;

/// A selector is what the personality routine hands to a landing pad: the number of a caught type, counted
/// from 1, or the negated place of a filter, or 0 for a cleanup.
#[derive(Default)]
pub struct Handlers {
    pub personality: Option<GlobalId>,
    /// `None` catches everything.
    pub types: Vec<Option<GlobalId>>,
    /// Lists of type numbers, each of which ends in 0.
    pub filters: Vec<i32>,
    /// For each landing pad, the selectors of its clauses.
    pub actions: Vec<Vec<i32>>,
    /// An index into the actions. A pad that only cleans up has none.
    pub action_of_invoke: FxHashMap<InstId, u32>,
    type_numbers: FxHashMap<Option<GlobalId>, i32>,
    filter_bytes: u32,
}

impl Handlers {
    pub fn selector_of_type(&mut self, info: Option<GlobalId>) -> i32 {
        *self.type_numbers.entry(info).or_insert_with(|| {
            self.types.push(info);
            self.types.len() as i32
        })
    }

    pub fn selector_of_filter(&mut self, allowed: &[i32]) -> i32 {
        let selector = -1 - self.filter_bytes as i32;
        for &number in allowed.iter().chain(&[0]) {
            self.filters.push(number);
            // The table holds seven bits in a byte.
            self.filter_bytes += 1 + number.max(1).ilog2() / 7;
        }
        selector
    }
}
