//! Where in the source an instruction comes from, by its debug location.

use std::iter::successors;

use crate::metadata::FieldValue;
use crate::{Inst, MdId, MdOperand, Module};

pub struct SourceLine {
    pub file: String,
    pub line: u32,
    /// Whether the file is the one that was compiled, and not a header.
    pub is_in_main_file: bool,
}

/// More than code is ever inlined or scopes are nested. The text may hold a cycle.
const LONGEST_CHAIN: usize = 256;

fn node(module: &Module, of: MdId, key: &str) -> Option<MdId> {
    if let FieldValue::Operand(operand) = module.md_field(of, key)? { operand.as_node() } else { None }
}

fn file_name(module: &Module, scope: MdId) -> Option<String> {
    let FieldValue::Operand(MdOperand::String(name)) =
        module.md_field(node(module, scope, "file")?, "filename")?
    else {
        return None;
    };
    Some(module.symbols.text(*name).trim_start_matches("./").into())
}

fn describe(module: &Module, location: MdId) -> Option<SourceLine> {
    let FieldValue::Number(line @ 1..) = module.md_field(location, "line")? else { return None };
    let scopes = successors(node(module, location, "scope"), |&scope| node(module, scope, "scope"))
        .take(LONGEST_CHAIN);
    let main = scopes.clone().find_map(|scope| file_name(module, node(module, scope, "unit")?));
    let file = scopes.clone().find_map(|scope| file_name(module, scope)).or(main.clone())?;
    // A compiler may spell one file with its folder in one place and without it in another.
    let ends_in = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    let is_in_main_file = main.is_none_or(|main| ends_in(&main, &file) || ends_in(&file, &main));
    Some(SourceLine { file, line: u32::try_from(*line).ok()?, is_in_main_file })
}

impl Module {
    /// Where the instruction was written, which may be a header.
    pub fn source_origin(&self, inst: &Inst) -> Option<SourceLine> {
        describe(self, inst.location?)
    }

    /// Its line in the file that was compiled. For code from a header, that is the call which brought it in.
    pub fn source_line(&self, inst: &Inst) -> Option<u32> {
        let calls =
            successors(inst.location, |&location| node(self, location, "inlinedAt")).take(LONGEST_CHAIN);
        calls.filter_map(|location| describe(self, location)).find(|it| it.is_in_main_file).map(|it| it.line)
    }
}
