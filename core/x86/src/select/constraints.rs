//! Reads the constraints of inline assembly, which say where each operand may be and what the code destroys.

use rustc_hash::FxHashSet;

use crate::error::{Result, refuse};
use crate::machine::{Reg, Size};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    /// An early one is written before all inputs are read, so it shares no register with them.
    Output {
        is_early: bool,
    },
}

pub struct Constraint<'a> {
    pub role: Role,
    /// Whether the call's argument is the address of the operand.
    pub is_indirect: bool,
    /// Whether it is an output whose register an input names as its own.
    pub is_tied: bool,
    /// Letters for the kinds of place that will do, or a register in braces, or the number of an output.
    pub code: &'a str,
}

impl Constraint<'_> {
    pub fn allows(&self, letters: &str) -> bool {
        self.code.bytes().all(|byte| byte.is_ascii_alphabetic())
            && self.code.contains(|it| letters.contains(it))
    }

    pub fn fixed_register(&self) -> Option<Reg> {
        register_named(self.code.strip_prefix('{')?.strip_suffix('}')?)
    }

    pub fn refuse<T>(&self) -> Result<T> {
        refuse(format!(
            "inline assembly with the constraint `{}` on such an operand",
            self.code.escape_debug()
        ))
    }
}

fn register_named(name: &str) -> Option<Reg> {
    let sizes = [Size::Byte, Size::Word, Size::Long, Size::Quad];
    let mut all = (0..16).flat_map(|number| [Reg::general(number), Reg::sse(number)]);
    all.find(|reg| sizes.iter().any(|&size| reg.name(size).eq_ignore_ascii_case(name)))
        .filter(|&reg| reg != Reg::RSP && reg != Reg::RBP)
}

/// The operands in their order, and the registers that the code destroys.
pub fn parse(text: &str) -> Result<(Vec<Constraint<'_>>, Vec<Reg>)> {
    let (mut operands, mut clobbers) = (Vec::new(), Vec::new());
    let tied: FxHashSet<usize> = text.split([',', '|', '%']).filter_map(|code| code.parse().ok()).collect();
    for item in text.split(',').filter(|item| !item.is_empty()) {
        let code = item.trim_start_matches(['=', '&', '*', '%', '~']);
        let has = |sign| item[..item.len() - code.len()].contains(sign);
        let is_tied = has('=') && tied.contains(&operands.len());
        let role = if has('=') { Role::Output { is_early: has('&') || is_tied } } else { Role::Input };
        // The first of several alternatives will do.
        let constraint =
            Constraint { role, is_indirect: has('*'), is_tied, code: code.split('|').next().unwrap_or(code) };
        // No value is ever kept in these, or in memory that the code may not change.
        let is_free =
            matches!(code, "{memory}" | "{cc}" | "{flags}" | "{eflags}" | "{dirflag}" | "{fpsr}" | "{fpcr}")
                || code.starts_with("{st");
        match constraint.fixed_register() {
            _ if !has('~') => operands.push(constraint),
            Some(reg) if !clobbers.contains(&reg) => clobbers.push(reg),
            None if !is_free => {
                return refuse(format!("inline assembly that clobbers `{}`", code.escape_debug()));
            }
            _ => {}
        }
    }
    Ok((operands, clobbers))
}
