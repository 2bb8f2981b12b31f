//! Edits that add, join and remove blocks.

use passlens_ir::{BlockId, Symbol};

use crate::Editor;

impl Editor<'_> {
    /// An empty block, before another or at the end of the function.
    pub fn add_block(&mut self, name: Option<Symbol>, before: Option<BlockId>) -> BlockId {
        let func = self.func_mut();
        let block = func.create_block(name);
        func.place_block(block, before);
        block
    }
}
