//! Assembly text for the GNU assembler.

mod data;
mod exceptions;
mod function;
mod inst;
mod lines;
mod sections;
mod symbols;

use std::collections::BTreeSet;
use std::fmt::{Arguments, Write};

use cranelift_entity::SecondaryMap;
pub use function::Body;
use passlens_ir::{BlockId, GlobalId, Module, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use symbols::Symbols;
pub use symbols::binds_locally;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Att,
    Intel,
}

pub struct Emitter<'a> {
    module: &'a Module,
    syntax: Syntax,
    symbols: Symbols,
    named_sections: FxHashMap<Symbol, sections::Needs>,
    /// Those that say `nodeduplicate`.
    unmerged_comdats: FxHashSet<Symbol>,
    /// Labels count functions and blocks by position, so that they do not depend on how the IR was edited.
    function_numbers: SecondaryMap<GlobalId, u32>,
    addressed_numbers: FxHashMap<(GlobalId, BlockId), u32>,
    /// Virtual registers are shown with numbers in the order in which they appear.
    virtual_numbers: FxHashMap<usize, u32>,
    /// Those of the current function.
    sites: Vec<exceptions::Site>,
    address_slots: BTreeSet<GlobalId>,
    lines: lines::Lines,
    names_a_block: bool,
    pub text: String,
}

impl<'a> Emitter<'a> {
    pub fn new(module: &'a Module, syntax: Syntax) -> Self {
        let (mut function_numbers, mut addressed_numbers) = (SecondaryMap::new(), FxHashMap::default());
        for (func, number) in module.functions().zip(0..) {
            function_numbers[func.id()] = number;
            for block in func.blocks().filter(|&block| func[block].address_taken) {
                addressed_numbers.insert((func.id(), block), addressed_numbers.len() as u32);
            }
        }
        let symbols = Symbols::new(module, syntax);
        let unmerged =
            module.preamble.comdats.iter().filter(|it| module.symbols[it.selection] == *b"nodeduplicate");
        let mut emitter = Self {
            module,
            syntax,
            symbols,
            named_sections: FxHashMap::default(),
            unmerged_comdats: unmerged.map(|comdat| comdat.name).collect(),
            function_numbers,
            addressed_numbers,
            virtual_numbers: FxHashMap::default(),
            sites: Vec::new(),
            address_slots: BTreeSet::new(),
            lines: lines::Lines::default(),
            names_a_block: false,
            text: String::new(),
        };
        emitter.survey_named_sections();
        emitter
    }

    /// One indented line.
    fn directive(&mut self, line: Arguments) {
        self.text.push('\t');
        self.text.write_fmt(line).expect("a string takes any text");
        self.text.push('\n');
    }

    fn number(&mut self, value: impl itoa::Integer) {
        self.text += itoa::Buffer::new().format(value);
    }

    /// `+8` or `-8` after a symbol, or nothing.
    fn addend(&mut self, offset: i64) {
        if offset != 0 {
            self.text += if offset > 0 { "+" } else { "" };
            self.number(offset);
        }
    }

    /// A block that was deleted after its address was taken shares one label with all such blocks.
    fn block_address(&mut self, function: GlobalId, block: BlockId) {
        self.text += ".Lblock";
        self.names_a_block = true;
        if let Some(&number) = self.addressed_numbers.get(&(function, block)) {
            self.number(number);
        }
    }

    pub fn open_file(&mut self) {
        for (id, global) in self.module.globals() {
            let symbol = self.symbols.of(id).clone();
            if let Some(alias) = symbol.alias {
                // `.set` would bind to this file's own definition, which the linker may yet replace.
                let directive = if global.is_declaration() { ".set" } else { ".weakref" };
                self.directive(format_args!("{directive}\t{alias}, {}", symbol.name));
            }
        }
        if self.syntax == Syntax::Intel {
            self.text += "\t.intel_syntax noprefix\n";
        }
    }

    pub fn close_file(&mut self) {
        self.address_slots();
        self.compile_unit();
        if self.names_a_block {
            self.text += "\t.text\n.Lblock:\n";
        }
        self.text += "\t.section\t.note.GNU-stack,\"\",@progbits\n";
    }
}
