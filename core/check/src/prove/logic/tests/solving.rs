use passlens_ir::ApInt;

use super::super::blast::{Blaster, is_deferred};
use super::super::solve::meaning::{facts, meaning, theorems};
use super::super::{Answer, Effort, Model, Symbol, Term, scope, solve};
use super::is_satisfiable;
use super::random::{TESTS, Terms, WORDS, value};

/// Checks the facts of `term`, and its meaning or its circuit, where its variables have these values.
fn check_operation(term: Term, cases: impl Iterator<Item = Vec<(Term, ApInt)>>) {
    let (mut blaster, effort) = (Blaster::new(), &mut Effort::new(u64::MAX));
    let (term, result) = (term.without_not().0, Term::variable(term.width()));
    let meaning = meaning(term);
    if is_deferred(&term.node()) && meaning.is_none() {
        blaster.define(term, None, effort).unwrap();
    }
    blaster.require(term.equals(result), effort).unwrap();
    for mut case in cases {
        let mut model = Model::new(case.clone());
        assert!(facts(term).into_iter().all(|fact| model.holds(fact)), "{:?} {case:?}", term.node());
        if let Some(meaning) = meaning {
            assert_eq!(model.value(meaning), model.value(term), "{:?} {case:?}", term.node());
        } else {
            case.push((result, model.value(term)));
            assert_eq!(blaster.solve(&case, effort), Some(true), "{:?} {case:?}", term.node());
            case.pop();
            case.push((term.equals(Term::constant(model.value(term))), ApInt::zero(1)));
            assert_eq!(blaster.solve(&case, effort), Some(false), "{:?} {case:?}", term.node());
        }
    }
}

#[test]
fn every_circuit_computes_its_operation() {
    let random = &mut fastrand::Rng::with_seed(1);
    for operation in WORDS.iter().chain(&TESTS) {
        for width in [1, 2, 3, 4, 5, 13, 66] {
            let (a, b) = (Term::variable(width), Term::variable(width));
            let pairs: Vec<(ApInt, ApInt)> = match width {
                ..=5 => (0..1 << (2 * width))
                    .map(|bits| (ApInt::new(width, bits), ApInt::new(width, bits >> width)))
                    .collect(),
                _ => (0..30).map(|_| (value(random, width), value(random, width))).collect(),
            };
            check_operation(operation(a, b), pairs.into_iter().map(|(x, y)| vec![(a, x), (b, y)]));
        }
    }
}

#[test]
fn theorems_hold() {
    for width in 2..=4 {
        let terms = Terms::new(0, width);
        let (a, b) = (terms.variables[0], terms.variables[1]);
        let factors = || (0..1 << width).map(|value| Term::int(width, value)).chain([a, b]);
        let mut subjects = Vec::new();
        for (factor, divisor) in factors().flat_map(|factor| factors().map(move |divisor| (factor, divisor)))
        {
            subjects.extend(WORDS[9..].iter().map(|divide| divide(a * factor, divisor)));
        }
        for (factor, wide) in
            factors().flat_map(|factor| (width + 1..=2 * width + 1).map(move |wide| (factor, wide)))
        {
            for left in [a.resize_signed(wide), a.resize_unsigned(wide)] {
                subjects.extend([left * factor.resize_signed(wide), left * factor.resize_unsigned(wide)]);
            }
        }
        let theorems: Vec<Term> = subjects.into_iter().flat_map(theorems).collect();
        assert!(theorems.len() > 20);
        terms
            .every_model()
            .for_each(|mut model| assert!(theorems.iter().all(|&theorem| model.holds(theorem))));
    }
}

#[test]
fn answers_agree_with_trying_every_value() {
    let mut unsatisfiable = 0;
    for seed in 0..1200 {
        scope(|| {
            let mut terms = Terms::new(seed, 2 + seed as u32 % 3);
            (0..25).for_each(|_| _ = terms.grow());
            let goal = terms.goal();
            let expected = terms.every_model().any(|mut model| model.holds(goal));
            assert_eq!(is_satisfiable(goal), expected, "seed {seed}");
            unsatisfiable += u32::from(!expected && goal != Term::FALSE);
        });
    }
    assert!(unsatisfiable > 100, "only {unsatisfiable} needed a proof");
}

#[test]
fn what_has_a_model_is_satisfiable() {
    for seed in 0..400 {
        scope(|| {
            let mut terms = Terms::new(seed, 8);
            terms.function = Some(Symbol::new(8));
            (0..30).for_each(|_| _ = terms.grow());
            let mut model = terms.random_model();
            let goal = Term::all(
                terms.made.iter().rev().take(5).map(|&term| term.equals(Term::constant(model.value(term)))),
            );
            assert!(is_satisfiable(goal), "seed {seed}");
        });
    }
}

#[test]
fn equal_operands_need_no_multiplier() {
    let [a, b, c] = [64; 3].map(Term::variable);
    let same = a.ule(b) & b.ule(a);
    let function = Symbol::new(64);
    for differ in [
        (a * c).differs(c * b),
        a.sdiv(c).differs(b.sdiv(c)),
        function.apply(&[a]).differs(function.apply(&[b])),
    ] {
        assert!(matches!(solve(same & differ, &mut Effort::new(15_000)), Answer::Unsatisfiable));
    }
}

#[test]
fn a_model_gives_later_terms_consistent_values() {
    let (a, b, function) = (Term::variable(8), Term::variable(8), Symbol::new(8));
    let goal = function.apply(&[a]).equals(Term::int(8, 7)) & a.equals(b + Term::int(8, 1));
    let Answer::Satisfiable(mut model) = solve(goal, &mut Effort::new(10_000)) else {
        panic!("it has a model")
    };
    let argument = Term::constant(model.value(a));
    assert_eq!(model.value(function.apply(&[argument])), ApInt::new(8, 7));
    assert!(model.holds(function.apply(&[b]).is_zero() & Term::variable(3).is_zero()));
}

#[test]
fn a_hard_or_huge_query_runs_out_of_effort() {
    for width in [64, 100_000] {
        let (a, b) = (Term::variable(width), Term::variable(width));
        let goal = ((a | b) * (a & b) + (a & !b) * (!a & b)).differs(a * b);
        assert!(matches!(solve(goal, &mut Effort::new(200_000)), Answer::OutOfEffort));
    }
}
