//! The values of integer and floating-point literals.

use num_bigint::BigInt;
use rustc_apfloat::ieee::{Double, Quad, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::MAX_INT_WIDTH;
use super::lexer::decimal;
use crate::print::widen_to_double;
use crate::{ApInt, FloatKind};

/// As in LLVM, a literal that is too large wraps. `None` if it is too long for any type.
pub(super) fn integer(text: &[u8], width: u32) -> Option<ApInt> {
    let (negative, digits) = text.strip_prefix(b"-").map_or((false, text), |digits| (true, digits));
    if let Some(magnitude) = decimal(digits) {
        let value = ApInt::new(width, magnitude);
        return Some(if negative { value.neg() } else { value });
    }
    if text.len() > MAX_INT_WIDTH as usize / 3 {
        return None;
    }
    let value = match text {
        [b'u', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16)?,
        [b's', b'0', b'x', digits @ ..] => {
            // The highest bit that is set is the sign.
            let unsigned = BigInt::parse_bytes(digits, 16)?;
            let bits = unsigned.bits();
            if bits == 0 { unsigned } else { unsigned - (BigInt::from(1) << bits) }
        }
        _ => BigInt::parse_bytes(text, 10)?,
    };
    Some(ApInt::from_bigint(width, &value))
}

/// The bits of a literal in the format `kind`; `None` if that cannot hold it exactly.
pub(super) fn float(text: &[u8], kind: FloatKind) -> Option<u128> {
    let text = str::from_utf8(text).ok()?;
    let Some(hex) = text.strip_prefix("0x") else {
        return from_double(text.parse::<f64>().ok()?.to_bits(), kind);
    };
    let bits = |digits: &str| u128::from_str_radix(digits, 16).ok();
    match (hex.split_at(1), kind) {
        (("H", digits), FloatKind::Half)
        | (("R", digits), FloatKind::BFloat)
        | (("K", digits), FloatKind::X86Fp80) => bits(digits).filter(|bits| bits >> kind.bits() == 0),
        // These two are written with the low half first.
        (("L", digits), FloatKind::Fp128) | (("M", digits), FloatKind::PpcFp128) => {
            let (low, high) = digits.split_at_checked(16).unwrap_or(("", digits));
            let half =
                |digits: &str| if digits.is_empty() { Some(0) } else { u64::from_str_radix(digits, 16).ok() };
            Some(u128::from(half(high)?) << 64 | u128::from(half(low)?))
        }
        _ => from_double(u64::from_str_radix(hex, 16).ok()?, kind),
    }
}

fn from_double(bits: u64, kind: FloatKind) -> Option<u128> {
    use rustc_apfloat::ieee::{BFloat, Half, Single};
    fn convert<T: Float>(bits: u64) -> u128
    where
        Double: FloatConvert<T>,
    {
        Double::from_bits(bits.into()).convert(&mut false).value.to_bits()
    }
    let (narrowed, precision) = match kind {
        FloatKind::Double | FloatKind::PpcFp128 => return Some(bits.into()),
        FloatKind::X86Fp80 => return Some(convert::<X87DoubleExtended>(bits)),
        FloatKind::Fp128 => return Some(convert::<Quad>(bits)),
        FloatKind::Half => (convert::<Half>(bits), Half::PRECISION),
        FloatKind::BFloat => (convert::<BFloat>(bits), BFloat::PRECISION),
        FloatKind::Float => (convert::<Single>(bits), Single::PRECISION),
    };
    // Converting sets the quiet bit of a NaN, which a literal may have left clear.
    let signalling = Double::from_bits(bits.into()).is_signaling();
    let narrowed = narrowed & !(u128::from(signalling) << (precision - 2));
    (widen_to_double(narrowed, kind) == Some(bits)).then_some(narrowed)
}
