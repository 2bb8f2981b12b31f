//! Dominators by their equation. The passes use a faster algorithm, which builds the tree at once.

use super::{Direction, Fact, GenKill, Paths, Unsolved};
use crate::Facts;

/// OUT is the blocks that dominate a block, and IN those that strictly do.
pub fn dominators(facts: Facts) -> Result<GenKill, Unsolved> {
    let func = facts.func;
    let mut sets =
        GenKill::new(func, Direction::Forward, Paths::All, func.blocks().map(Fact::Block).collect())?;
    func.blocks().enumerate().for_each(|(fact, block)| sets.generate(block, fact, None));
    Ok(sets)
}
