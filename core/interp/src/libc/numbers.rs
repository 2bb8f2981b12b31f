//! Reads numbers from a string or from the standard input: the `strtol` and `strtod` families.

use num_bigint::BigUint;
use passlens_ir::float::Float;
use passlens_ir::{ApInt, FloatKind, TypeId};

use super::ctype::is_space;
use super::errno::{EINVAL, ERANGE};
use super::{Call, digits, float_value, int, streams};
use crate::Val;
use crate::ending::{Run, unsupported};
use crate::ops::float::from_f64;

/// More digits than the exact value of any `long double` has.
const MOST_DIGITS: usize = 20_000;
/// An exponent beyond which so many digits are zero or infinite in any format.
const LARGEST_EXPONENT: i64 = 100_000;

pub(super) struct Scanner<'a, 'b> {
    pub call: &'a mut Call<'b>,
    /// The string, or else the standard input is read.
    text: Option<&'b Val>,
    pub at: usize,
    /// Where the present field ends at the latest.
    pub end: usize,
    /// Whether an `e` without digits counts as read, as it does for `scanf`.
    pub is_greedy: bool,
}

impl<'a, 'b> Scanner<'a, 'b> {
    pub fn new(call: &'a mut Call<'b>, text: Option<&'b Val>) -> Self {
        Self { call, text, at: 0, end: usize::MAX, is_greedy: false }
    }

    pub fn peek(&mut self) -> Run<Option<u8>> {
        match self.text {
            _ if self.at >= self.end => Ok(None),
            Some(text) => self.call.byte(text, self.at as u64).map(|byte| Some(byte).filter(|&it| it != 0)),
            None => streams::peek(self.call, self.at),
        }
    }

    pub fn take_if(&mut self, test: &dyn Fn(u8) -> bool) -> Run<Option<u8>> {
        Ok(self.peek()?.filter(|&byte| test(byte)).inspect(|_| self.at += 1))
    }

    pub fn take_while(&mut self, test: &dyn Fn(u8) -> bool) -> Run<Vec<u8>> {
        std::iter::from_fn(|| self.take_if(test).transpose()).collect()
    }

    /// Takes all of a word in either case, or nothing.
    fn take_word(&mut self, word: &str) -> Run<bool> {
        let start = self.at;
        for letter in word.bytes() {
            if self.take_if(&|byte| byte.eq_ignore_ascii_case(&letter))?.is_none() {
                self.at = start;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether there was a minus.
    fn take_sign(&mut self) -> Run<bool> {
        Ok(self.take_if(&|byte| matches!(byte, b'+' | b'-'))? == Some(b'-'))
    }

    fn take_digits(&mut self, base: u32) -> Run<Vec<u8>> {
        let digits = self.take_while(&|byte| char::from(byte).is_digit(base))?;
        Ok(digits.into_iter().filter_map(|byte| Some(char::from(byte).to_digit(base)? as u8)).collect())
    }

    /// Takes `0x`, say, if a digit follows or, in a `fraction`, a point and a digit.
    fn take_prefix(&mut self, prefix: &str, base: u32, fraction: bool) -> Run<bool> {
        let start = self.at;
        let mut is_there = self.take_word(prefix)?;
        if is_there && fraction {
            self.take_word(".")?;
        }
        is_there = is_there && self.take_if(&|byte| char::from(byte).is_digit(base))?.is_some();
        self.at = start + if is_there { prefix.len() } else { 0 };
        Ok(is_there)
    }

    /// An integer of that width, or the nearest one. Base 0 is the base that its prefix says.
    pub fn integer(&mut self, base: u32, width: u32, signed: bool) -> Run<Option<u64>> {
        let negative = self.take_sign()?;
        let base = match base {
            0 | 16 if self.take_prefix("0x", 16, false)? => 16,
            0 | 2 if self.call.is_c23 && self.take_prefix("0b", 2, false)? => 2,
            0 if self.peek()? == Some(b'0') => 8,
            0 => 10,
            _ => base,
        };
        let digits = self.take_digits(base)?;
        let append = |value: u64, &digit: &u8| value.checked_mul(base.into())?.checked_add(digit.into());
        let most = (u64::MAX >> (64 - width + u32::from(signed))) + u64::from(signed && negative);
        let magnitude = digits.iter().try_fold(0, append).filter(|&magnitude| magnitude <= most);
        if magnitude.is_none() {
            self.call.set_errno(ERANGE);
        }
        let value =
            magnitude.map_or(most, |magnitude| if negative { magnitude.wrapping_neg() } else { magnitude });
        Ok(Some(value).filter(|_| !digits.is_empty()))
    }

    pub fn float(&mut self, kind: FloatKind) -> Run<Option<Float>> {
        let negative = self.take_sign()?;
        let magnitude = if self.take_word("inf")? {
            self.take_word("inity")?;
            Some(from_f64(kind, f64::INFINITY))
        } else if self.take_word("nan(")? {
            return unsupported!("reading the payload of a NaN");
        } else if self.take_word("nan")? {
            Some(from_f64(kind, f64::from_bits(0x7ff8 << 48)))
        } else {
            self.finite(kind)?
        };
        Ok(magnitude.map(|magnitude| magnitude.with_sign(negative)))
    }

    fn finite(&mut self, kind: FloatKind) -> Run<Option<Float>> {
        let base = if self.take_prefix("0x", 16, true)? { 16 } else { 10 };
        let whole = self.take_digits(base)?;
        let fraction = if self.take_word(".")? { self.take_digits(base)? } else { Vec::new() };
        let (places, all) = (fraction.len() as i64, [whole, fraction].concat());
        if all.is_empty() {
            return Ok(None);
        } else if all.len() > MOST_DIGITS {
            return unsupported!("reading a number of {} digits", all.len());
        }
        let exponent = self.exponent(if base == 16 { "p" } else { "e" })?;
        let (twos, tens) = if base == 16 { (exponent - 4 * places, 0) } else { (0, exponent - places) };
        self.call.spend(tens.unsigned_abs() as usize);
        let value = BigUint::from_radix_be(&all, base).expect("they are digits");
        let is_zero = value.bits() == 0;
        let (value, is_exact) = digits::nearest(kind, value, twos, tens);
        if value.is_infinite() || !is_exact && !is_zero && (value.is_zero() || value.is_subnormal()) {
            self.call.set_errno(ERANGE);
        }
        Ok(Some(value))
    }

    fn exponent(&mut self, letter: &str) -> Run<i64> {
        let start = self.at;
        if !self.take_word(letter)? {
            return Ok(0);
        }
        let (negative, digits) = (self.take_sign()?, self.take_digits(10)?);
        if digits.is_empty() && !self.is_greedy {
            self.at = start;
        }
        let size = digits.iter().fold(0, |size, &digit| (size * 10 + i64::from(digit)).min(LARGEST_EXPONENT));
        Ok(if negative { -size } else { size })
    }
}

/// Reads a number from the first argument, and stores its end through the second, if there is one.
fn convert(call: &mut Call, read: &dyn Fn(&mut Scanner) -> Run<Option<Val>>, zero: Val) -> Run<Val> {
    let mut scanner = Scanner::new(call, Some(call.arg(0)));
    scanner.take_while(&is_space)?;
    let (value, length) = read(&mut scanner)?.map_or((zero, 0), |value| (value, scanner.at));
    if let Some(end) = call.optional(1) {
        call.store(end, 0, &call.advanced(call.arg(0), length as u64)?, TypeId::PTR)?;
    }
    Ok(value)
}

/// Also `atoi`, which glibc defines by it.
pub(super) fn strtol(call: &mut Call) -> Run<Val> {
    let base = if call.name.starts_with("ato") { 10 } else { call.int(2)? };
    if !matches!(base, 0 | 2..=36) {
        call.set_errno(EINVAL);
        return Ok(int(0));
    }
    let width = if call.operation.result == TypeId::I64 { 64 } else { call.long_bits() };
    let signed = !call.name.contains('u');
    convert(call, &|scanner| Ok(scanner.integer(base as u32, width, signed)?.map(Val::Word)), int(0))
}

pub(super) fn strtod(call: &mut Call) -> Run<Val> {
    let kind = call.float_kind(call.operation.result)?;
    convert(call, &|scanner| Ok(scanner.float(kind)?.map(float_value)), Val::int(ApInt::zero(kind.bits())))
}
