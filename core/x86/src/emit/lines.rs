//! Debug information: which source line each instruction comes from, and which function holds it.
//!
//! The assembler builds the line table from `.file` and `.loc`. One unit of DWARF 4 points a debugger to it.

use std::iter::successors;

use passlens_ir::metadata::FieldValue;
use passlens_ir::{MdId, MdKind, MdOperand, Module};
use rustc_hash::FxHashMap;

use super::{Body, Emitter};
use crate::machine::Inst;

/// More than scopes are ever nested. The text may hold a cycle.
const DEEPEST_SCOPE: usize = 256;

/// Each has a number, a tag, whether it has children, and pairs of an attribute and its form.
const ABBREVIATIONS: &str = "\t# compile unit: name, language, line table, base address, ranges\n\
    \t.byte\t1, 0x11, 1, 0x03,0x08, 0x13,0x0b, 0x10,0x17, 0x11,0x01, 0x55,0x17, 0,0\n\
    \t# subprogram: name, linkage name, start, length\n\
    \t.byte\t2, 0x2e, 0, 0x03,0x08, 0x6e,0x08, 0x11,0x01, 0x12,0x06, 0,0\n\
    \t.byte\t0\n";

#[derive(Default)]
pub struct Lines {
    file_numbers: FxHashMap<MdId, usize>,
    /// The `DISubprogram` of each function so far.
    functions: Vec<MdId>,
    is_in_function: bool,
    /// The file and the line of the last instruction, or `None` in the prologue.
    current: Option<(usize, u64)>,
}

fn node(module: &Module, of: MdId, key: &str) -> Option<MdId> {
    if let FieldValue::Operand(operand) = module.md_field(of, key)? { operand.as_node() } else { None }
}

fn number(module: &Module, of: MdId, key: &str) -> Option<u64> {
    if let &FieldValue::Number(number @ 1..0x8000_0000) = module.md_field(of, key)? {
        Some(number)
    } else {
        None
    }
}

/// Up to a zero byte, which would end it in DWARF.
fn text<'a>(module: &'a Module, of: MdId, key: &str) -> &'a [u8] {
    match module.md_field(of, key) {
        Some(&(FieldValue::Operand(MdOperand::String(text)) | FieldValue::Word(text))) => {
            module.symbols[text].split(|&byte| byte == 0).next().unwrap_or_default()
        }
        _ => b"",
    }
}

fn path(module: &Module, file: MdId) -> Vec<u8> {
    match (text(module, file, "directory"), text(module, file, "filename")) {
        (_, b"") => b"unknown".into(),
        (b"", name) | (_, name @ [b'/', ..]) => name.into(),
        (directory, name) => [directory, b"/", name].concat(),
    }
}

impl Emitter<'_> {
    fn file_number(&mut self, scope: MdId) -> Option<usize> {
        let module = self.module;
        let mut scopes = successors(Some(scope), |&scope| node(module, scope, "scope")).take(DEEPEST_SCOPE);
        let (file, next) =
            (scopes.find_map(|scope| node(module, scope, "file"))?, self.lines.file_numbers.len() + 1);
        if !self.lines.file_numbers.contains_key(&file) {
            self.text += &format!("\t.file\t{next} ");
            self.quoted(&path(module, file));
        }
        Some(*self.lines.file_numbers.entry(file).or_insert(next))
    }

    pub(super) fn open_lines(&mut self, body: Body) {
        let module = self.module;
        let subprogram = module.metadata.get(module[body.func.id()].metadata, MdKind::Dbg);
        let start = subprogram.and_then(|it| Some((it, self.file_number(it)?)));
        (self.lines.is_in_function, self.lines.current) = (start.is_some(), None);
        let Some((subprogram, file)) = start else { return };
        let line = ["scopeLine", "line"].into_iter().find_map(|key| number(module, subprogram, key));
        self.text +=
            &format!(".Lbegin{}:\n\t.loc\t{file} {}\n", self.lines.functions.len(), line.unwrap_or(0));
        self.lines.functions.push(subprogram);
    }

    /// An instruction without a line of its own goes with the one before it.
    pub(super) fn state_line(&mut self, body: Body, inst: &Inst) -> Option<()> {
        let location = body.func[inst.origin.filter(|_| self.lines.is_in_function)?].location?;
        let line = number(self.module, location, "line")?;
        let file = self.file_number(node(self.module, location, "scope")?)?;
        let previous = self.lines.current.replace((file, line));
        if previous != self.lines.current {
            let column = number(self.module, location, "column").unwrap_or(0);
            let mark = if previous.is_none() { " prologue_end" } else { "" };
            self.directive(format_args!(".loc\t{file} {line} {column}{mark}"));
        }
        Some(())
    }

    pub(super) fn close_lines(&mut self) {
        if self.lines.is_in_function {
            self.text += &format!(".Lend{}:\n", self.lines.functions.len() - 1);
        }
    }

    fn debug_section(&mut self, name: &str) {
        self.text += &format!("\t.section\t.debug_{name},\"\",@progbits\n.Ldebug_{name}:\n");
    }

    fn debug_string(&mut self, bytes: &[u8]) {
        self.text += "\t.asciz\t";
        self.quoted(bytes);
    }

    pub(super) fn compile_unit(&mut self) {
        let (module, functions) = (self.module, std::mem::take(&mut self.lines.functions));
        let Some(&first) = functions.first() else { return };
        let unit = node(module, first, "unit").unwrap_or(first);
        let language = match text(module, unit, "language") {
            b"DW_LANG_Rust" => 0x1c,
            name if name.starts_with(b"DW_LANG_C_plus_plus") => 0x04,
            _ => 0x0c,
        };
        self.debug_section("abbrev");
        self.text += ABBREVIATIONS;
        self.debug_section("info");
        self.text +=
            "\t.long\t.Ldebug_end-.Ldebug_info-4\n\t.short\t4\n\t.long\t.Ldebug_abbrev\n\t.byte\t8, 1\n";
        self.debug_string(&path(module, node(module, unit, "file").unwrap_or(unit)));
        self.directive(format_args!(
            ".byte\t{language}\n\t.long\t.Ldebug_line\n\t.quad\t0\n\t.long\t.Ldebug_ranges"
        ));
        for (at, &subprogram) in functions.iter().enumerate() {
            let [name, linkage_name] = ["name", "linkageName"].map(|key| text(module, subprogram, key));
            self.text += "\t.byte\t2\n";
            self.debug_string(name);
            self.debug_string(if linkage_name.is_empty() { name } else { linkage_name });
            self.directive(format_args!(".quad\t.Lbegin{at}\n\t.long\t.Lend{at}-.Lbegin{at}"));
        }
        self.text += "\t.byte\t0\n.Ldebug_end:\n";
        self.debug_section("ranges");
        (0..functions.len()).for_each(|at| self.directive(format_args!(".quad\t.Lbegin{at}, .Lend{at}")));
        self.text += "\t.quad\t0, 0\n";
        self.debug_section("line");
    }
}
