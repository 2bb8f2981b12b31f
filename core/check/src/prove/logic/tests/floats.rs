use fastrand::Rng;
use passlens_ir::float::{Float, Round};
use passlens_ir::{ApInt, BinOp, FloatKind};

use super::super::arena::Op;
use super::super::float::field_widths;
use super::super::solve::meaning::{facts, meaning, theorems};
use super::super::walk::subterms;
use super::super::{FloatTerm, Model, Term};
use super::is_satisfiable;
use super::random::value;
use super::rewriting::{assert_steps_hold, steps};

pub const KINDS: [FloatKind; 5] =
    [FloatKind::Half, FloatKind::BFloat, FloatKind::Float, FloatKind::Double, FloatKind::Fp128];

pub const MODES: [Round; 5] = [
    Round::NearestTiesToEven,
    Round::NearestTiesToAway,
    Round::TowardPositive,
    Round::TowardNegative,
    Round::TowardZero,
];

fn variable(kind: FloatKind) -> FloatTerm {
    FloatTerm { kind, bits: Term::variable(kind.bits()) }
}

/// Mostly near zero, one and infinity, where the cases are.
pub fn number(random: &mut Rng, kind: FloatKind) -> Float {
    let (exponent_width, fraction_width) = field_widths(kind);
    let exponent = match random.u8(..3) {
        0 => ApInt::signed_max(exponent_width)
            .add(&ApInt::signed(exponent_width, random.i64(-3..i64::from(fraction_width) + 3))),
        _ => value(random, exponent_width),
    };
    let fields =
        exponent.to_u128().unwrap() << fraction_width | value(random, fraction_width).to_u128().unwrap();
    Float::new(kind, fields).unwrap().with_sign(random.bool())
}

pub fn bits(float: Float) -> ApInt {
    ApInt::from_u128(float.kind().bits(), float.bits())
}

/// The term has the expected value, and so has the circuit of each operation in it.
fn check(model: &mut Model, term: FloatTerm, expected: Float, operands: &dyn std::fmt::Debug) {
    let expected =
        if expected.is_nan() { model.value(FloatTerm::nan(term.kind).bits) } else { bits(expected) };
    assert_eq!(model.value(term.bits), expected, "{operands:x?}");
    for part in subterms(&[term.bits]).into_iter().filter(|part| matches!(part.op(), Op::Float(_))) {
        assert_eq!(model.value(meaning(part).unwrap()), model.value(part), "{:?} {operands:x?}", part.op());
        assert!(
            facts(part).into_iter().chain(theorems(part)).all(|fact| model.holds(fact)),
            "{:?} {operands:x?}",
            part.op()
        );
    }
}

#[test]
fn arithmetic_agrees_with_software_floats() {
    let random = &mut Rng::with_seed(1);
    for kind in KINDS {
        let [a, b, c] = [kind; 3].map(variable);
        for _ in 0..if kind == FloatKind::Half { 1200 } else { 150 } {
            let (x, y, mut z) = (number(random, kind), number(random, kind), number(random, kind));
            if random.u8(..4) == 0 {
                z = x.binary(BinOp::FMul, y).negated();
            }
            let model = &mut Model::new([(a.bits, bits(x)), (b.bits, bits(y)), (c.bits, bits(z))]);
            let (mode, to) = (MODES[random.usize(..5)], KINDS[random.usize(..5)]);
            for (term, expected) in [
                (a.add(b), x.binary(BinOp::FAdd, y)),
                (a.sub(b), x.binary(BinOp::FSub, y)),
                (b.sub(a), y.binary(BinOp::FSub, x)),
                (a.mul(b), x.binary(BinOp::FMul, y)),
                (a.div(b), x.binary(BinOp::FDiv, y)),
                (a.rem(b), x.binary(BinOp::FRem, y)),
                (a.mul_add(b, c), x.mul_add(y, z)),
                (a.round(mode), x.round(mode)),
                (a.convert(to), x.convert(to).unwrap()),
            ] {
                check(model, term, expected, &(x, y, z));
            }
            // Rounding twice does no harm to the root of a format with under half the digits.
            if kind != FloatKind::Fp128 {
                check(model, a.sqrt(), Float::from_f64(x.to_f64().sqrt()).convert(kind).unwrap(), &x);
            }
            let tests = [
                a.less(b),
                a.equal(b),
                a.is_nan(),
                a.is_signaling(),
                a.is_infinite(),
                a.is_zero(),
                a.is_subnormal(),
            ];
            let is = |order| x.compare(y) == Some(order);
            let (less, equal) = (is(std::cmp::Ordering::Less), is(std::cmp::Ordering::Equal));
            let expected =
                [less, equal, x.is_nan(), x.is_signaling(), x.is_infinite(), x.is_zero(), x.is_subnormal()];
            assert_eq!(tests.map(|test| model.holds(test)), expected, "{x:?} {y:?}");
        }
    }
}

#[test]
fn conversions_agree_with_software_floats() {
    let random = &mut Rng::with_seed(2);
    for (kind, width) in
        KINDS.into_iter().flat_map(|kind| [1, 2, 8, 17, 32, 64, 128].map(|width| (kind, width)))
    {
        let (float, integer) = (variable(kind), Term::variable(width));
        for _ in 0..100 {
            let (n, signed) = (value(random, width), random.bool());
            let converted = Float::from_int(kind, &n, signed).unwrap();
            let x = if random.bool() { converted } else { number(random, kind) };
            let model = &mut Model::new([(float.bits, bits(x)), (integer, n.clone())]);
            check(model, FloatTerm::from_int(kind, integer, signed), converted, &n);
            let (result, fits) = float.to_int(width, signed);
            assert_eq!(
                model.holds(fits).then(|| model.value(result)),
                x.to_int(width, signed),
                "{x:?} {width}"
            );
        }
    }
}

#[test]
fn rewrites_keep_the_value() {
    let (random, kind) = (&mut Rng::with_seed(3), FloatKind::Half);
    let a = variable(kind);
    for sign_and_exponent in 0..64 {
        let constant = FloatTerm { kind, bits: Term::int(16, sign_and_exponent << 10) };
        _ = (a.add(constant), a.mul(constant), a.div(constant), constant.div(a), a.add(a), a.convert(kind));
    }
    let steps = steps();
    (0..300).for_each(|_| assert_steps_hold(&steps, Model::new([(a.bits, bits(number(random, kind)))])));
}

#[test]
fn the_solver_decides_floats() {
    let [a, b, c] = [FloatKind::Half; 3].map(variable);
    let back = a.convert(FloatKind::Float).convert(FloatKind::Half);
    assert!(!is_satisfiable(!a.is_nan() & back.bits.differs(a.bits)));
    assert!(!is_satisfiable(a.mul(a).less(a.sub(a))));
    assert!(is_satisfiable(a.add(b).add(c).less(a.add(b.add(c)))));
}
