use passlens_ir::ApInt;

use super::super::arena::with_arena;
use super::super::{Model, Substitution, Term, scope, smtlib, variables};
use super::random::{TESTS, Terms};

/// Each step of the rewriter in this scope: the node as it was asked for, and what it became.
pub fn steps() -> Vec<(Term, Term)> {
    let built = with_arena(|arena| arena.built.clone());
    let changed = built.into_iter().filter(|(node, result)| result.node() != *node);
    changed.map(|(node, result)| (with_arena(|arena| arena.push(node)), result)).collect()
}

pub fn assert_steps_hold(steps: &[(Term, Term)], mut model: Model) {
    for &(asked, result) in steps {
        let context =
            || format!("{:?} became {result:?}\n{}", asked.node(), smtlib(asked.concat(result).is_zero()));
        assert_eq!(model.value(asked), model.value(result), "{}", context());
    }
}

#[test]
fn every_step_keeps_the_value() {
    for seed in 0..1500 {
        scope(|| {
            let width = [2, 3, 2, 4, 8, 8, 16, 32, 64, 70][seed as usize % 10];
            let mut terms = Terms::new(seed, width);
            (0..40).for_each(|_| _ = terms.grow());
            let steps = steps();
            if width <= 3 {
                terms.every_model().for_each(|model| assert_steps_hold(&steps, model));
            } else {
                (0..12).for_each(|_| assert_steps_hold(&steps, terms.random_model()));
            }
        });
    }
}

#[test]
fn derived_operations_agree_with_integers() {
    let overflows =
        [ApInt::uadd_overflows, ApInt::sadd_overflows, ApInt::usub_overflows, ApInt::ssub_overflows];
    for width in 1..=5 {
        let (a, b) = (Term::variable(width), Term::variable(width));
        for bits in 0..1 << (2 * width) {
            let (x, y) = (ApInt::new(width, bits), ApInt::new(width, bits >> width));
            let mut model = Model::new([(a, x.clone()), (b, y.clone())]);
            for (term, expected) in TESTS[5..].iter().zip(overflows) {
                assert_eq!(model.holds(term(a, b)), expected(&x, &y));
            }
            let counts =
                [a.count_ones(), a.leading_zeros(), a.trailing_zeros()].map(|count| model.value(count));
            let expected = [x.count_ones(), x.leading_zeros(), x.trailing_zeros()];
            assert_eq!(counts, expected.map(|count| ApInt::new(width, count.into())));
        }
    }
}

#[test]
fn equal_values_are_one_term() {
    let [a, b, c] = [64; 3].map(Term::variable);
    let [p, q] = [1; 2].map(Term::variable);
    let int = |value| Term::int(64, value);
    assert_eq!(a + b - a, b);
    assert_eq!(a * int(2) + a, a * int(3));
    assert_eq!(a.shl(int(3)), a * int(8));
    assert_eq!(a * (b + c), c * a + a * b);
    assert_eq!(!a + int(1), -a);
    assert_eq!(a.udiv(b) * b + a.urem(b), a);
    assert_eq!(a.srem(b), a - a.sdiv(b) * b);
    assert_eq!((a + int(4)).equals(a), Term::FALSE);
    assert_eq!((a + b * int(4)).equals(a + c * int(4) + int(1)), Term::FALSE);
    assert_eq!((a + int(1)).equals(b + int(1)), a.equals(b));
    assert_eq!(a & int(255), a.resize_unsigned(8).resize_unsigned(64));
    assert_eq!(a * p.resize_unsigned(64), p.select(a, int(0)));
    assert_eq!((p & q) | (p & !q), p);
    assert_eq!(p.select(p.select(a, b), c), p.select(a, c));
}

#[test]
fn bytes_give_their_word_back() {
    let (a, b, choice) = (Term::variable(32), Term::variable(32), Term::variable(1));
    let byte = |word: Term, index: u32| word.extract(8 * index, 8);
    let narrow = Term::variable(16);
    for word in [a, a + b, a * b, !a, a | b, narrow.resize_signed(32), narrow.resize_unsigned(32)] {
        assert_eq!((1..4).fold(byte(word, 0), |low, index| byte(word, index).concat(low)), word);
        assert_eq!((0..3).rev().fold(byte(word, 3), |high, index| high.concat(byte(word, index))), word);
    }
    let bytes = [3, 2, 1, 0].map(|index| choice.select(byte(a, index), byte(b, index)));
    assert_eq!(Term::concat_all(&bytes), choice.select(a, b));
}

#[test]
fn a_long_chain_needs_little_stack() {
    let work = || {
        let (start, step) = (Term::variable(8), Term::variable(8));
        let end = (0..50_000).fold(start, |value, _| value * step + Term::int(8, 1));
        assert_eq!(variables(&[end.extract(0, 4)]), [start, step]);
        assert_eq!(Model::default().value(end), ApInt::new(8, 1));
        assert_eq!(Substitution::new([(step, Term::int(8, 1))]).apply(end), start + Term::int(8, 50_000));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}
