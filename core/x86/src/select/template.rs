//! Fills in the text of inline assembly.

use super::shape::Kind;
use crate::error::{Result, refuse};
use crate::machine::{Reg, Size};

#[derive(Clone, Copy)]
pub enum Place {
    Reg(Reg, Kind),
    /// At the address in this register.
    Memory(Reg),
    Number(i128),
}

/// Puts the operands in for `$0` and `${0:k}`, and `unique` for `${:uid}`.
/// Of `$(one$|other$)`, the first is for AT&T syntax.
pub fn fill(template: &str, places: &[Place], unique: &str) -> Result<String> {
    let (mut text, mut rest, mut dialect) = (String::new(), template, None);
    while let Some((before, after)) = rest.split_once('$') {
        let is_ours = dialect.is_none_or(|number| number == 0);
        text.extend(is_ours.then_some(before));
        let reference;
        (reference, rest) = match after.strip_prefix('{').and_then(|inner| inner.split_once('}')) {
            Some(parts) => parts,
            None if after.starts_with(['$', '(', '|', ')']) => after.split_at(1),
            None => after.split_at(after.find(|it: char| !it.is_ascii_digit()).unwrap_or(after.len())),
        };
        match (reference, dialect) {
            ("(", None) => dialect = Some(0),
            ("|", Some(number)) => dialect = Some(number + 1),
            (")", Some(_)) => dialect = None,
            _ if !is_ours => {}
            ("$", _) => text += "$",
            (":uid", _) => text += unique,
            (":comment", _) => text += "#",
            (":private", _) => text += ".L",
            _ => match spell(reference, places) {
                Some(operand) => text += &operand,
                None => {
                    return refuse(format!(
                        "inline assembly with the operand `${{{}}}`",
                        reference.escape_debug()
                    ));
                }
            },
        }
    }
    if dialect.is_some() { refuse("inline assembly whose `$(` is never closed") } else { Ok(text + rest) }
}

fn spell(reference: &str, places: &[Place]) -> Option<String> {
    let (number, modifier) = reference.split_once(':').unwrap_or((reference, ""));
    let sizes = [("b", Size::Byte), ("w", Size::Word), ("k", Size::Long), ("q", Size::Quad)];
    let size = sizes.into_iter().find(|it| it.0 == modifier).map(|it| it.1);
    Some(match *places.get(number.parse::<usize>().ok()?)? {
        Place::Number(value) if modifier == "c" => value.to_string(),
        _ if size.is_none() && !modifier.is_empty() => return None,
        Place::Number(value) => format!("${value}"),
        Place::Memory(reg) => format!("(%{})", reg.name(Size::Quad)),
        Place::Reg(reg, kind) => {
            let own = Size::exactly(kind.bits.next_power_of_two().max(8)).unwrap_or(Size::Quad);
            format!("%{}", reg.name(size.unwrap_or(own)))
        }
    })
}
