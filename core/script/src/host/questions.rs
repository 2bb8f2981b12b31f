//! What a script can ask of our analyses.

use monty_types::MontyObject::{self, Bool};
use passlens_analysis::dataflow::{Fact, live_values, solve};
use passlens_analysis::memory::{AliasKind, Iteration};
use passlens_analysis::{Facts, Loops};
use passlens_ir::print::constant_to_string;
use passlens_ir::{ApInt, BlockId, InstId, Value};

use super::mirror::{self, Mirror, block};
use super::{Answer, optional, size_in_steps, text, tuple, wrong_arguments};

pub fn answer(
    facts: Facts,
    mirror: &mut Mirror,
    name: &str,
    args: &[MontyObject],
    steps: &mut u64,
) -> Answer {
    let func = facts.func();
    let inst = |object| mirror.inst(facts, object);
    if matches!(name, "text" | "live_in" | "always_runs") {
        *steps += size_in_steps(facts);
    }
    Ok(match (name, args) {
        ("function", []) => mirror.function(facts),
        ("value", [value]) => describe(facts, mirror, mirror.value(facts, value)?, steps),
        ("text", [value]) => text(match mirror.value(facts, value)? {
            Value::Inst(inst) => mirror::printer(facts).inst(inst).trim().to_owned(),
            other => mirror::printer(facts).typed_value(other),
        }),
        ("make_constant", [ty, MontyObject::String(digits)]) => {
            let width = facts.module().types.int_width(mirror.ty(facts, ty)?).filter(|&width| width <= 128);
            let (Some(width), Ok(number)) =
                (width, digits.parse::<i128>().or(digits.parse::<u128>().map(u128::cast_signed)))
            else {
                return Err("a constant needs an integer type and an integer, of at most 128 bits".into());
            };
            mirror.id(facts
                .module()
                .constants
                .apint(ApInt::from_u128(128, number.cast_unsigned()).resize_unsigned(width)))
        }
        ("dominates", [value, point]) => {
            Bool(facts.dominators().is_available_at(func, mirror.value(facts, value)?, inst(point)?))
        }
        ("post_dominates", [one, other]) => {
            Bool(facts.post_dominators().dominates(block(facts, one)?, block(facts, other)?))
        }
        ("live_in", [start]) => live_in(facts, mirror, block(facts, start)?)?,
        ("can_speculate", [moved, point]) => Bool(can_speculate(facts, inst(moved)?, inst(point)?)),
        ("always_runs", [header, member]) => Bool(always_runs(facts, block(facts, header)?, inst(member)?)),
        ("may_write", [writer, reader]) => {
            let (writer, reader) = (inst(writer)?, inst(reader)?);
            let may_meet = facts.memory_access(writer).writes() && facts.memory_access(reader).reads();
            Bool(may_meet && facts.clobbers(writer, reader, Iteration::Any).is_some())
        }
        ("alias", [one, other]) => {
            let [Some(one), Some(other)] = [inst(one)?, inst(other)?].map(|inst| facts.location(inst)) else {
                return Err("`alias` compares two loads, stores or atomic operations".into());
            };
            text(match facts.alias(one, other, Iteration::Same).kind {
                AliasKind::No => "no",
                AliasKind::May => "may",
                AliasKind::Partial => "partial",
                AliasKind::Must => "must",
            })
        }
        ("simplify", [simplified]) => {
            let simpler = facts.simplify(inst(simplified)?);
            optional(simpler.map(|(value, _)| mirror.id(value)))
        }
        _ => return Err(wrong_arguments()),
    })
}

/// An integer travels as its digits, since it can be of any width. `true` is 1.
fn describe(facts: Facts, mirror: &mut Mirror, value: Value, steps: &mut u64) -> MontyObject {
    let head = match value {
        Value::Const(constant) => mirror.head(facts, constant_to_string(facts.module(), constant), value),
        _ => {
            *steps += size_in_steps(facts);
            mirror.head(facts, mirror::name(&mirror::printer(facts), facts, value), value)
        }
    };
    let int = facts.module().constants.as_int(value);
    let number = int.map(|int| if int.width() == 1 { int.to_unsigned() } else { int.to_signed() });
    tuple(head.into_iter().chain([optional(number.map(|number| text(number.to_string())))]))
}

fn can_speculate(facts: Facts, inst: InstId, point: InstId) -> bool {
    let (func, tree) = (facts.func(), facts.dominators());
    func.operands(inst).iter().all(|&operand| tree.is_available_at(func, operand, point))
        && facts.can_speculate(inst, point).is_ok()
}

fn always_runs(facts: Facts, header: BlockId, inst: InstId) -> bool {
    let loops = facts.get::<Loops>();
    let id = loops.with_header(header).filter(|&id| loops.contains(id, facts.func().block_of(inst)));
    id.is_some_and(|id| facts.must_execute(&loops, id).reaches(facts, inst).is_ok())
}

fn live_in(facts: Facts, mirror: &mut Mirror, block: BlockId) -> Answer {
    let live = live_values(facts).map_err(|why| why.to_string())?;
    let solution = solve(facts.func(), &live).map_err(|why| why.to_string())?;
    let values = solution.at_start(block).ones().filter_map(|fact| match live.facts[fact] {
        Fact::Value(value) => Some(mirror.id(value)),
        _ => None,
    });
    Ok(tuple(values))
}
