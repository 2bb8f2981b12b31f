//! The text of one function: its header, its blocks, and the constants and tables that it reads.

use passlens_ir::{BlockId, Function};
use rustc_hash::FxHashSet;

use super::Emitter;
use crate::error::Result;
use crate::frame::Frame;
use crate::linear::Linear;
use crate::machine::{Code, Inst, Label, Op};

const FUNCTION_ALIGN: u64 = 16;

/// Code that is ready to be printed. It has no frame before register allocation.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub func: &'a Function,
    pub code: &'a Code,
    pub linear: &'a Linear,
    pub frame: Option<&'a Frame>,
}

impl<'a> Body<'a> {
    pub fn new(func: &'a Function, code: &'a Code, frame: Option<&'a Frame>, linear: &'a mut Linear) -> Self {
        linear.fill(code, frame);
        Self { func, code, linear, frame }
    }
}

impl Emitter<'_> {
    /// `observe` sees the text of each block's label and of each instruction.
    pub fn function(
        &mut self,
        body: Body,
        mut observe: impl FnMut(Label, Option<&Inst>, &str),
    ) -> Result<()> {
        let id = body.func.id();
        self.enter_section(id)?;
        self.open_definition(
            id,
            "function",
            self.module[id].align.map_or(0, |it| it.bytes()).max(FUNCTION_ALIGN),
        );
        self.text += "\t.cfi_startproc\n";
        self.open_lines(body);
        self.name_personality(body);
        let mut addressed = body.code.addressed.clone();
        addressed.sort_by_key(|&(_, label)| label);
        for (label, insts) in body.linear.blocks() {
            if body.linear.loop_tops.contains(label) {
                // Longer padding would cost more, each time that the loop is entered, than it saves.
                self.text += "\t.p2align\t4,,7\n";
            }
            let here = addressed[addressed.partition_point(|it| it.1 < label)..]
                .iter()
                .take_while(|it| it.1 == label);
            here.for_each(|&(block, _)| self.define_block_address(body, block));
            let start = self.text.len();
            self.block_header(body, label);
            observe(label, None, &self.text[start..]);
            for inst in insts {
                self.state_line(body, inst);
                if inst.op == Op::Invoke {
                    self.open_site(body);
                }
                let start = self.text.len();
                self.inst(body, label, inst);
                observe(label, Some(inst), &self.text[start..]);
                if inst.op == Op::Invoke {
                    self.close_site(body, label, inst);
                }
            }
        }
        self.close_function(body);
        Ok(())
    }

    fn block_header(&mut self, body: Body, label: Label) {
        if body.linear.targets.contains(label) {
            self.label(body, label);
            self.reg_list(&body.code.blocks[label].params);
            self.text += ":\n";
        }
    }

    fn define_block_address(&mut self, body: Body, block: BlockId) {
        if body.func[block].address_taken {
            self.block_address(body.func.id(), block);
            self.text += ":\n";
        }
    }

    pub(super) fn numbered(&mut self, body: Body, prefix: &str, number: u32) {
        self.text += prefix;
        self.number(self.function_numbers[body.func.id()]);
        self.text.push('_');
        self.number(number);
    }

    pub(super) fn label(&mut self, body: Body, label: Label) {
        self.numbered(body, ".LBB", body.linear.positions[label]);
    }

    fn close_function(&mut self, body: Body) {
        // Nothing jumps to the other blocks whose address is taken, but each needs an address of its own.
        let placed: FxHashSet<BlockId> = body.code.addressed.iter().map(|&(block, _)| block).collect();
        for block in
            body.func.blocks().filter(|&block| body.func[block].address_taken && !placed.contains(&block))
        {
            self.define_block_address(body, block);
            self.text += "\tud2\n";
        }
        self.end_last_stretch(body);
        self.close_lines();
        let (name, start) =
            (self.symbols.of(body.func.id()).name.clone(), self.symbols.reference(body.func.id()).to_owned());
        self.directive(format_args!(".cfi_endproc\n\t.size\t{name}, .-{start}"));
        // Tables stay in the function's section if the linker may drop it.
        if !body.code.jump_tables.is_empty() {
            self.text +=
                if self.module[body.func.id()].comdat.is_none() { "\t.section\t.rodata\n" } else { "" };
            self.text += "\t.p2align\t2\n";
        }
        for (table, number) in body.code.jump_tables.iter().zip(0..) {
            self.numbered(body, ".LJTI", number);
            self.text += ":\n";
            for &entry in table {
                self.text += "\t.long\t";
                self.label(body, entry);
                self.numbered(body, "-.LJTI", number);
                self.text.push('\n');
            }
        }
        self.constants(body, 8);
        self.constants(body, 16);
        self.exception_table(body);
    }

    /// Those that take this many bytes.
    fn constants(&mut self, body: Body, bytes: u32) {
        let fits = |&(&bits, _): &(&u128, u32)| (bits >> 64 == 0) == (bytes == 8);
        for (position, (&bits, number)) in body.code.constants.iter().zip(0..).filter(fits).enumerate() {
            if position == 0 {
                self.directive(format_args!(".section\t.rodata.cst{bytes},\"aM\",@progbits,{bytes}"));
                self.directive(format_args!(".p2align\t{}", bytes.ilog2()));
            }
            self.numbered(body, ".LCPI", number);
            self.text += ":\n";
            for word in 0..bytes / 8 {
                self.directive(format_args!(".quad\t{:#x}", (bits >> (64 * word)) as u64));
            }
        }
    }
}
