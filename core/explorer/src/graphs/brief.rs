//! Instructions without their types, flags and attributes, short enough for two graphs on one screen.

use passlens_analysis::Facts;
use passlens_ir::{InstId, Op, Ordering, Type, Value};

use crate::Printer;

/// More operands than this would be cut off anyway.
const MOST_OPERANDS: usize = 16;
const LONGEST_PHI_PAIRS: usize = 36;
const LONGEST_PATH: usize = 28;

pub fn shorten(text: &str, longest: usize) -> String {
    match text.chars().nth(longest) {
        Some(_) => text.chars().take(longest - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// A long path loses its start, since its end says what the function does.
pub fn shorten_path(name: &str) -> String {
    if name.len() <= LONGEST_PATH {
        return name.into();
    }
    let tails = || name.match_indices("::").map(|(at, _)| &name[at..]);
    let is_whole =
        |tail: &&str| tail.len() <= LONGEST_PATH && tail.matches('<').count() >= tail.matches('>').count();
    tails().find(is_whole).or_else(|| tails().last()).map_or(name.into(), |tail| format!("@…{tail}"))
}

pub fn brief(facts: Facts, printer: &Printer, inst: InstId) -> String {
    let (op, operands) = (opcode(facts.func()[inst].op), operands(facts, printer, inst));
    let action = if operands.is_empty() { op } else { format!("{op} {operands}") };
    match facts.module().types[facts.func()[inst].ty] {
        Type::Void => action,
        _ => format!("{} = {action}", printer.value(inst)),
    }
}

/// The opcode, with the one word without which it would mislead.
fn opcode(op: Op) -> String {
    let qualifier = match (op, op.access()) {
        (Op::Gep { .. }, _) => return "gep".into(),
        (Op::ICmp(predicate), _) => predicate.into(),
        (Op::FCmp(predicate), _) => predicate.into(),
        (Op::AtomicRmw { op, .. }, _) => op.into(),
        (_, Some(access)) if access.volatile => "volatile",
        (Op::Load(access) | Op::Store(access), _) if access.ordering != Ordering::NotAtomic => "atomic",
        _ => return op.mnemonic().into(),
    };
    format!("{} {qualifier}", op.mnemonic())
}

/// The targets of a conditional branch are left to its edges.
fn operands(facts: Facts, printer: &Printer, inst: InstId) -> String {
    let func = facts.func();
    let list = |values: &[Value]| {
        values.iter().take(MOST_OPERANDS).map(|&value| printer.readable(value)).collect::<Vec<_>>().join(", ")
    };
    if let Some(site) = facts.call_site(inst) {
        return format!("{}({})", shorten_path(&printer.readable(site.callee)), list(site.args));
    }
    match func[inst].op {
        Op::Br => printer.block(func.named_blocks(inst)[0]),
        Op::Switch => list(&func.operands(inst)[..1]),
        Op::Alloca { .. } if func.operands(inst)[0].as_const().is_some() => String::new(),
        Op::Phi => {
            let pair = |(block, value)| format!("[{}, {}]", printer.value(value), printer.block(block));
            let pairs = func.incoming(inst).take(MOST_OPERANDS).map(pair).collect::<Vec<_>>().join(", ");
            // Cutting the line short would lose a value, which matters more than where it comes from.
            if pairs.len() <= LONGEST_PHI_PAIRS { pairs } else { list(func.operands(inst)) }
        }
        Op::ExtractValue(indices) | Op::InsertValue(indices) => {
            let indices: String =
                facts.module().indices[indices].iter().map(|index| format!(", {index}")).collect();
            list(func.operands(inst)) + &indices
        }
        _ => list(func.operands(inst)),
    }
}
