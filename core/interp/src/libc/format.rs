//! The `printf` family.

use passlens_ir::float::Float;
use passlens_ir::{ApInt, TypeId};

use super::specifier::{Arguments, Format, integer_type};
use super::{Call, Stream, digits, heap, size, streams};
use crate::Val;
use crate::ending::{Run, unsupported};

/// The largest width and precision.
const WIDEST_FIELD: i32 = 60_000;

/// One `%...` of a format.
struct Conversion {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    length: Vec<u8>,
    letter: u8,
}

struct Formatter<'a, 'b> {
    call: &'a mut Call<'b>,
    format: Format,
    arguments: Arguments,
}

impl Formatter<'_, '_> {
    fn next(&mut self, ty: TypeId) -> Run<Val> {
        self.arguments.next(self.call, ty)
    }

    fn next_word(&mut self, ty: TypeId) -> Run<u64> {
        self.next(ty).and_then(|value| self.call.reveal(&value))
    }

    fn count(&mut self) -> Run<i32> {
        let count =
            if self.format.eat(b'*') { self.next_word(TypeId::I32)? as i32 } else { self.format.number() };
        if (-WIDEST_FIELD..=WIDEST_FIELD).contains(&count) {
            Ok(count)
        } else {
            unsupported!("a printf field of {count} characters")
        }
    }

    fn conversion(&mut self) -> Run<Conversion> {
        // The C locale groups no digits, so an apostrophe changes nothing.
        let mut flags = self.format.take(b"-+ #0'");
        let width = self.count()?;
        flags.extend((width < 0).then_some(b'-'));
        let precision = self.format.eat(b'.').then(|| self.count()).transpose()?;
        let precision = precision.and_then(|digits| usize::try_from(digits).ok());
        let (length, letter) = (self.format.length(), self.format.letter());
        Ok(Conversion { flags, width: width.unsigned_abs() as usize, precision, length, letter })
    }

    /// `written` is the length of the text so far.
    fn field(&mut self, conversion: &Conversion, written: usize) -> Run<Vec<u8>> {
        let Conversion { letter, precision, length, .. } = conversion;
        let (integer, width) = integer_type(self.call, length);
        Ok(match (letter, &length[..]) {
            (b'%', []) => b"%".to_vec(),
            (b'c', []) => conversion.pad("", &[self.next_word(TypeId::I32)? as u8], false),
            (b's', []) => {
                let address = self.next(TypeId::PTR)?;
                conversion.pad(
                    "",
                    &self.call.string(&address, precision.map_or(u64::MAX, |it| it as u64))?,
                    false,
                )
            }
            (b'p', []) => match self.next_word(TypeId::PTR)? {
                0 => conversion.pad("", b"(nil)", false),
                address => conversion.pad("0x", format!("{address:x}").as_bytes(), false),
            },
            (b'n', _) => {
                let target = self.next(TypeId::PTR)?;
                self.call.store(&target, 0, &Val::int(ApInt::new(width, written as u64)), integer)?;
                Vec::new()
            }
            (b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'b', _) => {
                let passed = if width == 64 { TypeId::I64 } else { TypeId::I32 };
                conversion.integer(ApInt::new(width, self.next_word(passed)?))
            }
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G', [] | b"l" | b"L") | (b'a' | b'A', [] | b"l") => {
                let ty = if length == b"L" { self.call.long_double()? } else { TypeId::DOUBLE };
                let value = self.next(ty)?;
                conversion.float(self.call.float(&value, ty)?)
            }
            _ => {
                return unsupported!(
                    "the printf conversion %{}{}",
                    length.escape_ascii(),
                    letter.escape_ascii()
                );
            }
        })
    }
}

impl Conversion {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, negative: bool) -> &'static str {
        let signs = [(negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        signs.into_iter().find(|(wanted, _)| *wanted).map_or("", |(_, sign)| sign)
    }

    fn pad(&self, prefix: &str, body: &[u8], zeros_allowed: bool) -> Vec<u8> {
        let fill = |byte| vec![byte; self.width.saturating_sub(prefix.len() + body.len())];
        let mut text = match (self.has(b'-'), self.has(b'0') && zeros_allowed) {
            (true, _) => [prefix.as_bytes(), body, &fill(b' ')].concat(),
            (false, true) => [prefix.as_bytes(), &fill(b'0'), body].concat(),
            (false, false) => [&fill(b' '), prefix.as_bytes(), body].concat(),
        };
        if self.letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        text
    }

    fn integer(&self, value: ApInt) -> Vec<u8> {
        let marked = |prefix| if self.has(b'#') && !value.is_zero() { prefix } else { "" };
        let (prefix, digits) = match self.letter {
            b'd' | b'i' => (self.sign(value.is_negative()), value.to_signed().magnitude().to_string()),
            b'u' => ("", value.to_unsigned().to_string()),
            b'o' => ("", value.to_unsigned().to_str_radix(8)),
            b'b' => (marked("0b"), value.to_unsigned().to_str_radix(2)),
            _ => (marked("0x"), value.to_unsigned().to_str_radix(16)),
        };
        let digits = digits.trim_start_matches('0');
        let leading_zero = usize::from(self.letter == b'o' && self.has(b'#'));
        let least = self.precision.unwrap_or(1).max(digits.len() + leading_zero);
        self.pad(prefix, format!("{digits:0>least$}").as_bytes(), self.precision.is_none())
    }

    fn float(&self, value: Float) -> Vec<u8> {
        let (mut prefix, precision) =
            (self.sign(value.is_negative()).to_owned(), self.precision.unwrap_or(6));
        let scientific = |(digits, exponent): (String, i64)| (digits, format!("e{exponent:+03}"));
        let letter = self.letter.to_ascii_lowercase();
        let (mut digits, exponent) = match letter {
            _ if value.is_nan() => return self.pad(&prefix, b"nan", false),
            _ if value.is_infinite() => return self.pad(&prefix, b"inf", false),
            b'f' => (digits::fixed(value, precision), String::new()),
            b'e' => scientific(digits::scientific(value, precision)),
            b'a' => {
                prefix += "0x";
                hexadecimal(value, self.precision)
            }
            _ => {
                let fraction = precision.max(1) - 1;
                match digits::scientific(value, fraction) {
                    (_, exponent @ -4..) if exponent <= fraction as i64 => {
                        (digits::fixed(value, (fraction as i64 - exponent) as usize), String::new())
                    }
                    both => scientific(both),
                }
            }
        };
        let is_shortest = letter == b'g' && !self.has(b'#') || letter == b'a' && self.precision.is_none();
        digits.extend((!digits.contains('.')).then_some('.'));
        digits.truncate(if is_shortest { digits.trim_end_matches('0').len() } else { digits.len() });
        digits.truncate(if self.has(b'#') { digits.len() } else { digits.trim_end_matches('.').len() });
        self.pad(&prefix, (digits + &exponent).as_bytes(), true)
    }
}

/// The digits and the exponent of a double, as `%a` prints them.
fn hexadecimal(value: Float, precision: Option<usize>) -> (String, String) {
    const PLACES: usize = 13;
    let bits = value.with_sign(false).bits() as u64;
    let (biased, places) = (bits >> 52, precision.unwrap_or(PLACES));
    let significand = bits & ((1 << 52) - 1) | biased.min(1) << 52;
    let kept = places.min(PLACES);
    let rounded = libm::rint(significand as f64 / (1u64 << (4 * (PLACES - kept))) as f64) as u64;
    let mut digits = format!("{rounded:00$x}", kept + 1) + &"0".repeat(places - kept);
    digits.insert(1, '.');
    (digits, format!("p{:+}", if bits == 0 { 0 } else { biased.max(1) as i64 - 1023 }))
}

/// Renders the format that is argument `index`.
fn render(call: &mut Call, index: usize) -> Run<Vec<u8>> {
    let (format, mut text) = (Format::of(call, index)?, Vec::new());
    let mut formatter = Formatter { call, format, arguments: Arguments::after(index) };
    while let Some(byte) = formatter.format.next() {
        if byte == b'%' {
            let conversion = formatter.conversion()?;
            text.extend(formatter.field(&conversion, text.len())?);
            formatter.call.afford(text.len() as u64)?;
        } else {
            text.push(byte);
        }
    }
    Ok(text)
}

pub(super) fn printf(call: &mut Call) -> Run<Val> {
    render(call, 0).and_then(|text| call.print(Stream::Output, &text))
}

pub(super) fn fprintf(call: &mut Call) -> Run<Val> {
    render(call, 1).and_then(|text| call.print(streams::output(call, 0)?, &text))
}

pub(super) fn sprintf(call: &mut Call) -> Run<Val> {
    let text = render(call, 1)?;
    call.write_string(call.arg(0), &text).map(|()| size(text.len()))
}

pub(super) fn snprintf(call: &mut Call) -> Run<Val> {
    let text = render(call, 2)?;
    call.spend(text.len());
    if let Some(room) = call.word(1)?.checked_sub(1) {
        call.write_string(call.arg(0), &text[..room.min(text.len() as u64) as usize])?;
    }
    Ok(size(text.len()))
}

pub(super) fn asprintf(call: &mut Call) -> Run<Val> {
    let text = render(call, 1)?;
    let copy = heap::copy_of(call, &text)?;
    call.store(call.arg(0), 0, &copy, TypeId::PTR).map(|()| size(text.len()))
}
