//! Exact conversion between floating-point numbers of any format and decimal digits.

use num_bigint::BigUint;
use passlens_ir::float::Float;
use passlens_ir::{ApInt, BinOp, FloatKind};

/// Every supported format fits into `fp128`, which has this many bits after the point.
const FRACTION: i64 = 112;
const BIAS: i64 = 16_383;

/// `value * 2^twos * 10^tens`, as a numerator and a denominator.
fn fraction(value: BigUint, twos: i64, tens: i64) -> (BigUint, BigUint) {
    let power = |twos: i64, tens: i64| BigUint::from(10u8).pow(tens.max(0) as u32) << twos.max(0) as usize;
    (value * power(twos, tens), power(-twos, -tens))
}

/// The magnitude of a finite number is `significand * 2^exponent`.
pub(super) fn decompose(value: Float) -> (u128, i64) {
    let bits = value.with_sign(false).convert(FloatKind::Fp128).expect("fp128 is supported").bits();
    let biased = (bits >> FRACTION) as i64;
    (bits & ((1 << FRACTION) - 1) | u128::from(biased > 0) << FRACTION, biased.max(1) - BIAS - FRACTION)
}

/// The digits of `|value| * 10^tens`, rounded to an integer.
fn scaled(value: Float, tens: i64) -> String {
    let (significand, twos) = decompose(value);
    let (above, below) = fraction(significand.into(), twos, tens);
    divided(above, &below, None).0.to_string()
}

/// The quotient, and whether it is inexact. Unless told whether to round up, it is the nearest, ties to even.
pub(super) fn divided(above: BigUint, below: &BigUint, rounds_up: Option<bool>) -> (BigUint, bool) {
    let quotient = &above / below;
    let twice_left = (above - &quotient * below) << 1usize;
    let is_inexact = twice_left.bits() > 0;
    let is_up = rounds_up.unwrap_or_else(|| twice_left > *below || twice_left == *below && quotient.bit(0));
    (quotient + BigUint::from(u8::from(is_inexact && is_up)), is_inexact)
}

fn with_point(digits: &str, precision: usize) -> String {
    let mut text = "0".repeat((precision + 1).saturating_sub(digits.len())) + digits;
    if precision > 0 {
        text.insert(text.len() - precision, '.');
    }
    text
}

/// As `%f` prints a magnitude.
pub(super) fn fixed(value: Float, precision: usize) -> String {
    with_point(&scaled(value, precision as i64), precision)
}

/// As `%e` prints a magnitude, with the exponent apart.
pub(super) fn scientific(value: Float, precision: usize) -> (String, i64) {
    let (significand, twos) = decompose(value);
    let highest_bit = twos + 127 - i64::from(significand.leading_zeros());
    // An estimate by log10(2) that is never too high.
    let mut exponent = if value.is_zero() { 0 } else { (highest_bit * 30_103).div_euclid(100_000) - 1 };
    loop {
        let digits = scaled(value, precision as i64 - exponent);
        if digits.len() <= precision + 1 {
            return (with_point(&digits, precision), exponent);
        }
        exponent += 1;
    }
}

/// The number of that format which is nearest to `digits * 2^twos * 10^tens`, and whether it is exact.
pub(super) fn nearest(kind: FloatKind, digits: BigUint, twos: i64, tens: i64) -> (Float, bool) {
    let (above, below) = fraction(digits, twos, tens);
    // The quotient fits fp128. Its last bit notes a remainder, so that only the last step rounds.
    let shift = FRACTION + below.bits() as i64 - above.bits() as i64;
    let (above, below) = (above << shift.max(0) as usize, below << (-shift).max(0) as usize);
    let (quotient, has_remainder) = divided(above, &below, Some(false));
    let quotient = u128::try_from(quotient).expect("the shift makes it fit") | u128::from(has_remainder);
    let wide = Float::from_int(FloatKind::Fp128, &ApInt::from_u128(128, quotient), false).expect("it fits");
    let power =
        |twos: i64| Float::new(FloatKind::Fp128, ((BIAS + twos.clamp(1 - BIAS, BIAS)) as u128) << FRACTION);
    let halves = [-shift / 2, -shift - -shift / 2].into_iter().filter_map(power);
    let wide = halves.fold(wide, |product, factor| product.binary(BinOp::FMul, factor));
    let result = wide.convert(kind).expect("the format is supported");
    (result, result.convert(FloatKind::Fp128) == Some(wide) && !wide.is_zero())
}
