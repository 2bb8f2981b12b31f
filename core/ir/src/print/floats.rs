//! Floating-point literals: decimal where that is exact, and otherwise the bits.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use crate::FloatKind;

/// The bits of the `double` that the text uses for a value of a narrower format.
pub(crate) fn widen_to_double(bits: u128, kind: FloatKind) -> Option<u64> {
    fn widen<T: FloatConvert<Double>>(bits: u128) -> u64 {
        let narrow = T::from_bits(bits);
        let wide: Double = narrow.convert(&mut false).value;
        // Converting sets the quiet bit of a NaN.
        wide.to_bits() as u64 & !(u64::from(narrow.is_signaling()) << (Double::PRECISION - 2))
    }
    match kind {
        FloatKind::Half => Some(widen::<Half>(bits)),
        FloatKind::BFloat => Some(widen::<BFloat>(bits)),
        FloatKind::Float => Some(widen::<Single>(bits)),
        FloatKind::Double => Some(bits as u64),
        _ => None,
    }
}

pub(super) fn float_literal(bits: u128, kind: FloatKind) -> String {
    let (low, high) = (bits as u64, (bits >> 64) as u64);
    match kind {
        FloatKind::Half => format!("0xH{bits:04X}"),
        FloatKind::BFloat => format!("0xR{bits:04X}"),
        FloatKind::X86Fp80 => format!("0xK{bits:020X}"),
        FloatKind::Fp128 => format!("0xL{low:016X}{high:016X}"),
        FloatKind::PpcFp128 => format!("0xM{low:016X}{high:016X}"),
        FloatKind::Float | FloatKind::Double => {
            let wide = widen_to_double(bits, kind).unwrap_or(low);
            short_decimal(f64::from_bits(wide)).unwrap_or_else(|| format!("0x{wide:X}"))
        }
    }
}

/// Such as `1.500000e+00`, if six significant digits give the value back.
fn short_decimal(value: f64) -> Option<String> {
    let text = format!("{value:.5e}");
    let (digits, exponent) = text.split_once('e')?;
    let exponent: i32 = exponent.parse().ok()?;
    (text.parse() == Ok(value)).then(|| format!("{digits}0e{exponent:+03}"))
}
