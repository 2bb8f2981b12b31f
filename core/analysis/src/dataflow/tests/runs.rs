//! Constants and intervals are not distributive, so they may know less than all paths do, but never more.

use std::collections::BTreeMap;

use fastrand::Rng;
use passlens_ir::{ApInt, BinOp, InstId, Op, Value};

use super::*;

/// The name that an instruction of a random function writes, and its value. A slot stands for its contents.
pub(crate) fn evaluate(
    func: &Function,
    inst: InstId,
    operand: impl Fn(usize) -> i8,
    garbage: impl FnOnce() -> i8,
) -> Option<(Value, i8)> {
    let wide = |index| ApInt::signed(8, operand(index).into());
    let value = match func[inst].op {
        Op::Store(_) => return Some((func.operands(inst)[1], operand(0))),
        Op::Alloca { .. } => garbage(),
        Op::Load(_) => operand(0),
        Op::Binary(BinOp::Add) => operand(0).wrapping_add(operand(1)),
        Op::Binary(BinOp::Sub) => operand(0).wrapping_sub(operand(1)),
        Op::Binary(BinOp::Mul) => operand(0).wrapping_mul(operand(1)),
        Op::Binary(_) => operand(0) & operand(1),
        Op::ICmp(predicate) => -i8::from(predicate.holds(&wide(0), &wide(1))),
        _ => return None,
    };
    Some((inst.into(), value))
}

/// Walks the function with random arguments, and shows `holds` each thing that is claimed on the way.
/// It returns their number. Without `obeys`, the walk takes any edge.
fn walk<D: Domain>(facts: Facts, text: &str, obeys: bool, holds: impl Fn(D::Known, i8) -> bool) -> usize {
    let (func, analysis) = (facts.func, Environment::<D>::new(facts).unwrap());
    let solutions = ORDERS.map(|order| solved_in(func, &analysis, order));
    let (mut rng, mut claims) = (Rng::with_seed(1), 0);
    for _ in 0..30 {
        let mut values: BTreeMap<Value, i8> =
            func.args().map(|arg| (arg.into(), rng.i8(..) >> rng.u8(..8))).collect();
        let get = |values: &BTreeMap<Value, i8>, value: Value| match facts.module.constants.as_int(value) {
            Some(constant) => constant.to_i64().unwrap() as i8,
            None => values[&value],
        };
        let mut check = |state: &State<D::Known>, values: &BTreeMap<Value, i8>| {
            for (name, &known) in state.as_ref().unwrap_or_else(|| panic!("it is reached\n{text}")) {
                assert!(holds(known, values[name]), "{name:?} is {}\n{text}", values[name]);
                claims += 1;
            }
        };
        let mut block = func.entry();
        for _ in 0..40 {
            solutions.iter().for_each(|solution| check(solution.at_start(block), &values));
            for inst in func.insts(block) {
                let operand = |index: usize| get(&values, func.operands(inst)[index]);
                values.extend(evaluate(func, inst, operand, || rng.i8(..)));
            }
            solutions.iter().for_each(|solution| check(solution.at_end(block), &values));
            let next = match *func.successors(block) {
                [] => break,
                [only] => only,
                [yes, no, ..] => {
                    let condition = get(&values, func.operands(func.terminator(block))[0]) != 0;
                    if (obeys && condition) || (!obeys && rng.bool()) { yes } else { no }
                }
            };
            let arriving = |phi| (Value::Inst(phi), get(&values, func.incoming_from(phi, block).unwrap()));
            let phis: Vec<_> = func.phis(next).map(arriving).collect();
            values.extend(phis);
            block = next;
        }
    }
    claims
}

fn count_claims(claims_of: impl Fn(Facts, &str) -> usize) -> usize {
    let claims = std::cell::Cell::new(0);
    for_random_functions(|facts, text| claims.update(|so_far| so_far + claims_of(facts, text)));
    claims.get()
}

#[test]
fn a_constant_is_the_value_on_every_path() {
    let claims = count_claims(|facts, text| {
        let number = |constant| facts.module.constants.as_int(constant).unwrap().to_i64();
        walk::<Constants>(facts, text, false, |constant, value| number(constant) == Some(value.into()))
    });
    assert!(claims > 100_000, "{claims}");
}

#[test]
fn an_interval_holds_the_value_in_every_run() {
    let holds = |bounds: Bounds, value: i8| {
        let [low, high] = bounds.ends();
        (low.unwrap_or(-128)..=high.unwrap_or(127)).contains(&value.into())
    };
    let claims = count_claims(|facts, text| walk::<Intervals>(facts, text, true, holds));
    assert!(claims > 100_000, "{claims}");
}
