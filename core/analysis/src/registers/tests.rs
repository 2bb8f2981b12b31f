//! Runs random functions with their phis, with copies in their place, and in registers.

use std::cell::Cell;
use std::collections::BTreeMap;

use passlens_ir::Value;

use super::*;
use crate::Facts;
use crate::dataflow::tests::for_random_functions;
use crate::dataflow::tests::runs::evaluate;

/// Every value that is computed in the first blocks of a run. `home` says where each name is kept.
fn run(
    facts: Facts,
    edges: Option<&[EdgeCopies]>,
    seed: i8,
    home: &dyn Fn(Name) -> Result<usize, Name>,
) -> Vec<i8> {
    let (func, mut trace) = (facts.func(), Vec::new());
    let arguments = func.args().zip([seed, seed.wrapping_mul(37)]);
    let mut held: BTreeMap<_, i8> =
        arguments.map(|(arg, value)| (home(Name::Value(arg.into())), value)).collect();
    let get = |held: &BTreeMap<_, i8>, name: Name| match name {
        Name::Value(Value::Const(it)) => facts.module().constants.as_int(it).unwrap().to_i64().unwrap() as i8,
        _ => held[&home(name)],
    };
    let mut block = func.entry();
    for _ in 0..30 {
        for inst in func.insts(block) {
            let operand = |index: usize| get(&held, Name::Value(func.operands(inst)[index]));
            if let Some((name, value)) = evaluate(func, inst, operand, || seed) {
                held.insert(home(Name::Value(name)), value);
                trace.push(value);
            }
        }
        let next = match *func.successors(block) {
            [] => break,
            [only] => only,
            [yes, no, ..] => [no, yes][usize::from(trace.last() != Some(&0))],
        };
        let Some(edges) = edges else {
            let arriving = |phi| get(&held, Name::Value(func.incoming_from(phi, block).unwrap()));
            let phis: Vec<_> =
                func.phis(next).map(|phi| (home(Name::Value(phi.into())), arriving(phi))).collect();
            held.extend(phis);
            block = next;
            continue;
        };
        let runs = |edge: &&EdgeCopies| {
            edge.from == block && (edge.to == next || edge.placement == Placement::EndOfSource)
        };
        for copy in edges.iter().filter(runs).flat_map(|edge| &edge.copies) {
            held.insert(home(copy.to), get(&held, copy.from));
        }
        block = next;
    }
    trace
}

fn agrees(facts: Facts, edges: &[EdgeCopies], home: &dyn Fn(Name) -> Result<usize, Name>) -> bool {
    (-8..8).all(|seed| run(facts, None, seed, &Err) == run(facts, Some(edges), seed, home))
}

#[test]
fn copies_go_wrong_only_where_a_hazard_is_named() {
    for (method, least_wrong) in [(Method::Naive, 5), (Method::SplitEdges, 2), (Method::Correct, 0)] {
        let wrong = Cell::new(0);
        for_random_functions(|facts, text| {
            let edges = out_of_ssa(facts, method).unwrap();
            if !agrees(facts, &edges, &Err) {
                assert!(edges.iter().flat_map(|edge| &edge.hazards).any(|&it| !method.avoids(it)), "{text}");
                wrong.update(|count| count + 1);
            }
        });
        assert!(wrong.get() >= least_wrong, "{method:?}: {}", wrong.get());
    }
}

#[test]
fn a_function_does_the_same_in_its_registers() {
    let (spills, mergers) = (Cell::new(0), Cell::new(0));
    for_random_functions(|facts, text| {
        let edges = out_of_ssa(facts, Method::Correct).unwrap();
        let graph = Interference::new(facts, &edges).unwrap();
        for (registers, coalesces) in [(2, true), (4, true), (4, false), (40, true)] {
            let mut colouring = Colouring::new(&graph, registers, coalesces);
            let moves: Vec<Move> = std::iter::from_fn(|| colouring.advance()).collect();
            for next in &moves {
                match *next {
                    Move::Spill { node } => {
                        assert!(
                            moves
                                .iter()
                                .any(|it| matches!(*it, Move::MaySpill { node: it, .. } if it == node))
                        );
                        spills.update(|count| count + 1);
                    }
                    Move::Coalesce { .. } => mergers.update(|count| count + 1),
                    _ => {}
                }
            }
            let home = |name: Name| {
                let leader = colouring.leader(graph.names.iter().position(|&it| it == name).ok_or(name)?);
                match colouring.standings[leader] {
                    Standing::Register(register) if register < registers => Ok(register),
                    Standing::Spilled => Err(graph.names[leader]),
                    other => panic!("{other:?}"),
                }
            };
            assert!(agrees(facts, &edges, &home), "{registers} registers\n{text}");
        }
    });
    assert!(spills.get() > 100 && mergers.get() > 100);
}
