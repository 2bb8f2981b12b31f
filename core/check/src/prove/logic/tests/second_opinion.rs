//! z3 knows nothing of our evaluator, so these tests judge that too.

#[path = "../../../../tests/judges/z3.rs"]
mod z3;

use super::super::arena::{Node, Op, Operands, with_arena};
use super::super::{Effort, FloatTerm, Symbol, Term, record_queries, scope, smtlib, solve};
use super::floats::{KINDS, MODES, bits, number};
use super::random::{Terms, value};
use super::rewriting::steps;
use z3::assert_z3_agrees;

/// The query whether the two can differ, which the rewriter is given no chance to answer.
fn difference((asked, result): (Term, Term)) -> (String, bool) {
    let equation = Node { op: Op::Equals, width: 1, operands: Operands::from_slice(&[asked, result]) };
    (smtlib(!with_arena(|arena| arena.push(equation))), false)
}

#[test]
fn z3_agrees_with_the_rewriter() {
    let sample = |seed: u64| {
        let mut terms = Terms::new(seed, [5, 8, 16, 32][seed as usize % 4]);
        (0..25).for_each(|_| _ = terms.grow());
        let mut steps = steps();
        terms.random.shuffle(&mut steps);
        steps.into_iter().take(8).map(difference).collect::<Vec<_>>()
    };
    assert_z3_agrees(&(0..120).flat_map(|seed| scope(|| sample(seed))).collect::<Vec<_>>());
}

#[test]
fn z3_agrees_with_the_solver() {
    let ask = |seed: u64| {
        let mut terms = Terms::new(seed, 8);
        terms.function = Some(Symbol::new(8));
        (0..25).for_each(|_| _ = terms.grow());
        solve(terms.goal(), &mut Effort::new(200_000));
    };
    assert_z3_agrees(&record_queries(|| (0..300).for_each(|seed| scope(|| ask(seed)))).1);
}

#[test]
fn z3_agrees_on_floats() {
    let random = &mut fastrand::Rng::with_seed(1);
    for (kind, mode) in KINDS.into_iter().flat_map(|kind| MODES.map(|mode| (kind, mode))) {
        let [a, b, c] =
            [kind; 3].map(|kind| FloatTerm { kind, bits: Term::constant(bits(number(random, kind))) });
        let (to, integer) = (KINDS[random.usize(..KINDS.len())], Term::constant(value(random, 64)));
        _ = (
            a.add(b),
            a.mul(b),
            a.div(b),
            a.rem(b),
            a.mul_add(b, c),
            a.sqrt(),
            b.sqrt(),
            a.round(mode),
            a.convert(to),
        );
        FloatTerm::from_int(kind, integer, random.bool());
    }
    let on_floats = steps().into_iter().filter(|step| matches!(step.0.op(), Op::Float(_)));
    assert_z3_agrees(&on_floats.map(difference).collect::<Vec<_>>());
}
