//! The body of a function.

use super::writer::Writer;
use crate::{BlockId, Function, InstId};

/// What a comment line is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Annotated {
    Block(BlockId),
    Inst(InstId),
}

type Comments<'a> = &'a mut dyn FnMut(Annotated) -> Option<String>;

/// The column of the comment that lists a block's predecessors.
const PREDECESSORS_COLUMN: usize = 50;

impl Writer<'_> {
    pub(super) fn definition(&mut self, func: &Function, comments: Comments) {
        self.global(func.id());
        self.put(" {\n");
        for block in func.blocks() {
            self.label_line(func, block);
            comments(Annotated::Block(block)).inspect(|comment| self.comment(comment));
            for inst in func.insts(block) {
                if func.has_records() && !self.brief {
                    for record in func.records_before(inst) {
                        self.put("    ");
                        self.record(record);
                        self.put("\n");
                    }
                }
                comments(Annotated::Inst(inst)).inspect(|comment| self.comment(comment));
                self.put("  ");
                self.inst(inst);
                self.put("\n");
            }
        }
        self.put("}\n");
    }

    fn comment(&mut self, comment: &str) {
        for line in comment.lines() {
            self.put("; ");
            self.put(line);
            self.put("\n");
        }
    }

    fn label_line(&mut self, func: &Function, block: BlockId) {
        let is_entry = block == func.entry();
        if is_entry && func[block].name.is_none() {
            return;
        }
        self.put_if(!is_entry, "\n");
        let start = self.out.len();
        self.label(block);
        self.put(":");
        if !is_entry {
            self.out.resize((start + PREDECESSORS_COLUMN).max(self.out.len() + 1), b' ');
            let predecessors = func.predecessors(block);
            self.put(if predecessors.is_empty() { "; No predecessors!" } else { "; preds = " });
            self.list(predecessors.iter().rev().copied(), Self::block);
        }
        self.put("\n");
    }
}
