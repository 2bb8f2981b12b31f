//! Each analysis of sets equals its definition over paths, which is worked out here with no GEN or KILL.

use passlens_ir::{BinOp, InstId, Op, Value};

use super::*;

/// The paths of blocks that start at `first` and go with the flow, with no block more than twice. A fact
/// depends on the last instruction that touches it, and two simple paths joined there show any such case.
fn paths_from(func: &Function, direction: Direction, first: BlockId) -> Vec<Vec<BlockId>> {
    let mut paths = vec![vec![first]];
    let mut next = 0;
    while let Some(path) = paths.get(next).cloned() {
        for &block in direction.targets(func, path[path.len() - 1]) {
            let longer = [&path[..], &[block]].concat();
            if path.iter().filter(|&&it| it == block).count() < 2 && paths.last() != Some(&longer) {
                paths.push(longer);
            }
        }
        next += 1;
    }
    paths
}

/// `effect` says whether a fact holds once the flow has passed an instruction, if the instruction decides that.
fn check(
    build: fn(Facts) -> Result<GenKill, Unsolved>,
    effect: impl Fn(&Function, &Fact, InstId) -> Option<bool>,
) {
    for_random_functions(|facts, text| {
        let (func, sets) = (facts.func, build(facts).unwrap());
        let direction = sets.direction();
        // A name is live even on a path that never ends, so a path to it may start anywhere.
        let starts = func.blocks().filter(|&block| direction == Direction::Backward || block == func.entry());
        let paths: Vec<_> = starts.flat_map(|start| paths_from(func, direction, start)).collect();
        let solutions = ORDERS.map(|order| solved_in(func, &sets, order));
        for (number, fact) in sets.facts.iter().enumerate() {
            let decides = |block: BlockId| match direction {
                Direction::Forward => func.insts_backward(block).find_map(|inst| effect(func, fact, inst)),
                Direction::Backward => func.insts(block).find_map(|inst| effect(func, fact, inst)),
            };
            let decisions: std::collections::BTreeMap<_, _> =
                func.blocks().map(|it| (it, decides(it))).collect();
            for (block, skipped) in func.blocks().flat_map(|block| [(block, 0), (block, 1)]) {
                let mut outcomes = (paths.iter().filter(|path| path.last() == Some(&block)))
                    .map(|path| path.iter().rev().skip(skipped).find_map(|it| decisions[it]) == Some(true));
                let expected =
                    if sets.paths == Paths::All { outcomes.all(|it| it) } else { outcomes.any(|it| it) };
                let is_end = (direction == Direction::Forward) == (skipped == 0);
                for solution in &solutions {
                    let set = if is_end { solution.at_end(block) } else { solution.at_start(block) };
                    assert_eq!(set.contains(number), expected, "{fact:?} at {block}, end: {is_end}\n{text}");
                }
            }
        }
    });
}

fn stores_to(func: &Function, inst: InstId, variable: Value) -> bool {
    matches!(func[inst].op, Op::Store(_)) && func.operands(inst)[1] == variable
}

fn writes(func: &Function, inst: InstId, name: Value) -> bool {
    name == inst.into() || stores_to(func, inst, name)
}

#[test]
fn live_values_are_read_on_some_path() {
    check(live_values, |func, fact, inst| {
        let (&Fact::Value(value), block) = (fact, func.block_of(inst)) else { unreachable!() };
        let mut phis = func.successors(block).iter().flat_map(|&next| func.phis(next));
        let is_read = !func[inst].op.is_phi() && func.operands(inst).contains(&value)
            || inst == func.terminator(block)
                && phis.any(|phi| func.incoming_from(phi, block) == Some(value));
        (is_read || value == inst.into()).then_some(is_read)
    });
}

#[test]
fn live_variables_are_loaded_on_some_path() {
    check(live_variables, |func, fact, inst| {
        let &Fact::Value(variable) = fact else { unreachable!() };
        let is_read = matches!(func[inst].op, Op::Load(_)) && func.operands(inst) == [variable];
        (is_read || writes(func, inst, variable)).then_some(is_read)
    });
}

#[test]
fn a_definition_reaches_on_some_path() {
    check(reaching_definitions, |func, fact, inst| {
        let &Fact::Store(store) = fact else { unreachable!() };
        stores_to(func, inst, func.operands(store)[1]).then_some(inst == store)
    });
}

fn on_expression(func: &Function, fact: &Fact, inst: InstId) -> Option<bool> {
    let Fact::Expression { first, operands } = fact else { unreachable!() };
    let name = |&operand: &Value| {
        let load = operand.as_inst().filter(|&load| matches!(func[load].op, Op::Load(_)));
        let variable = load.map(|load| func.operands(load)[0]);
        let decisive =
            |&it: &InstId| Some(it) == load || variable.is_some_and(|name| stores_to(func, it, name));
        let is_fresh = load.is_some() && func.insts_before(inst).find(decisive) == load;
        variable.filter(|_| is_fresh).unwrap_or(operand)
    };
    let own: Vec<Value> = func.operands(inst).iter().map(name).collect();
    let swapped = match func[*first].op {
        Op::ICmp(predicate) if operands[0] != operands[1] => Some(Op::ICmp(predicate.swapped())),
        op => Some(op).filter(|&op| op != Op::Binary(BinOp::Sub)),
    };
    let computes = func[inst].op == func[*first].op && own == *operands
        || Some(func[inst].op) == swapped && own.iter().rev().eq(operands);
    (computes || operands.iter().any(|&name| writes(func, inst, name))).then_some(computes)
}

#[test]
fn available_expressions_have_been_computed_on_every_path() {
    check(available_expressions, on_expression);
}

#[test]
fn dominators_are_on_every_path() {
    check(dominators, |func, fact, inst| (*fact == Fact::Block(func.block_of(inst))).then_some(true));
}

#[test]
fn very_busy_expressions_will_be_computed_on_every_path() {
    for_random_functions(|facts, text| {
        let (func, sets) = (facts.func, very_busy_expressions(facts).unwrap());
        let solutions = ORDERS.map(|order| solved_in(func, &sets, order));
        for block in func.blocks() {
            let paths = paths_from(func, Direction::Forward, block);
            for (number, fact) in sets.facts.iter().enumerate() {
                // A path that has decided nothing counts against it only if it has come to its end.
                let is_busy_on = |path: &Vec<BlockId>| {
                    let mut insts = path.iter().flat_map(|&block| func.insts(block));
                    let goes_on = !func.successors(path[path.len() - 1]).is_empty();
                    insts.find_map(|inst| on_expression(func, fact, inst)).unwrap_or(goes_on)
                };
                let expected = paths.iter().all(is_busy_on);
                for solution in &solutions {
                    assert_eq!(
                        solution.at_start(block).contains(number),
                        expected,
                        "{fact:?} {block}\n{text}"
                    );
                }
            }
        }
    });
}
