//! The `printf` family.

use std::iter::Peekable;

use passlens_ir::{ApInt, TypeId};

use super::size;
use crate::ending::{Run, undefined, unsupported};
use crate::ops::Operation;
use crate::{Machine, Val};

/// The largest width and precision.
const WIDEST_FIELD: usize = 60_000;

enum Arguments<'a> {
    Direct(&'a [Val], &'a [TypeId]),
    List(&'a Val),
}

/// One `%...` of a format.
struct Conversion {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    /// `h`, `ll` and so on.
    length: Vec<u8>,
    letter: u8,
}

struct Formatter<'a> {
    machine: &'a mut Machine,
    format: Peekable<std::vec::IntoIter<u8>>,
    arguments: Arguments<'a>,
}

impl Formatter<'_> {
    fn next(&mut self, ty: TypeId) -> Run<Val> {
        match &mut self.arguments {
            Arguments::List(_) if !self.machine.passes_lists_by_address() => {
                unsupported!("vprintf on this target")
            }
            Arguments::List(list) => self.machine.next_vararg(list, ty),
            Arguments::Direct(values, types) => match (values.split_off_first(), types.split_off_first()) {
                (Some(value), Some(&given)) if (given == TypeId::DOUBLE) == (ty == TypeId::DOUBLE) => {
                    Ok(value.clone())
                }
                (Some(_), _) => {
                    undefined!("an argument of printf does not have the type that the format says")
                }
                _ => undefined!("printf has fewer arguments than its format asks for"),
            },
        }
    }

    fn next_word(&mut self, ty: TypeId) -> Run<u64> {
        let value = self.next(ty)?;
        if let Val::Ptr(pointer) = value {
            self.machine.observe_address(pointer.provenance);
        }
        self.machine.number(&value, "an argument of printf")
    }

    fn take(&mut self, allowed: &[u8]) -> Vec<u8> {
        std::iter::from_fn(|| self.format.next_if(|byte| allowed.contains(byte))).collect()
    }

    fn count(&mut self) -> Run<i64> {
        let count = match self.format.next_if_eq(&b'*') {
            Some(_) => (self.next_word(TypeId::I32)? as i32).into(),
            None => self
                .take(b"0123456789")
                .iter()
                .fold(0, |count, digit| (count * 10 + i64::from(digit - b'0')).min(1 << 32)),
        };
        if count.abs() > WIDEST_FIELD as i64 {
            unsupported!("a printf field of {count} characters")
        } else {
            Ok(count)
        }
    }

    fn conversion(&mut self) -> Run<Conversion> {
        let mut flags = self.take(b"-+ #0");
        let width = self.count()?;
        flags.extend((width < 0).then_some(b'-'));
        let precision = self.format.next_if_eq(&b'.').map(|_| self.count()).transpose()?;
        let precision = precision.and_then(|digits| usize::try_from(digits).ok());
        let (length, letter) = (self.take(b"hljztL"), self.format.next().unwrap_or(b' '));
        Ok(Conversion { flags, width: width.unsigned_abs() as usize, precision, length, letter })
    }

    fn field(&mut self, conversion: &Conversion) -> Run<Vec<u8>> {
        let Conversion { letter, precision, length, .. } = conversion;
        let long = self.machine.pointer_size() as u32 * 8;
        Ok(match (letter, &length[..]) {
            (b'%', []) => b"%".to_vec(),
            (b'c', []) => conversion.pad("", &[self.next_word(TypeId::I32)? as u8], false),
            (b's', []) => {
                let address = self.next(TypeId::PTR)?;
                conversion.pad(
                    "",
                    &self.machine.string(&address, precision.map_or(u64::MAX, |it| it as u64))?,
                    false,
                )
            }
            (b'p', []) => match self.next_word(TypeId::PTR)? {
                0 => conversion.pad("", b"(nil)", false),
                address => conversion.pad("0x", format!("{address:x}").as_bytes(), false),
            },
            (b'd' | b'i' | b'u' | b'x' | b'X' | b'o', _) => {
                let width = match &length[..] {
                    b"hh" => 8,
                    b"h" => 16,
                    b"" => 32,
                    b"l" | b"z" | b"t" => long,
                    _ => 64,
                };
                conversion.integer(ApInt::new(
                    width,
                    self.next_word(if width == 64 { TypeId::I64 } else { TypeId::I32 })?,
                ))
            }
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G', [] | b"l") => {
                conversion.float(f64::from_bits(self.next_word(TypeId::DOUBLE)?))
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
        let (prefix, digits) = match self.letter {
            b'd' | b'i' => (self.sign(value.is_negative()), value.to_signed().magnitude().to_string()),
            b'u' => ("", value.to_unsigned().to_string()),
            b'o' => ("", value.to_unsigned().to_str_radix(8)),
            _ => (
                if self.has(b'#') && !value.is_zero() { "0x" } else { "" },
                value.to_unsigned().to_str_radix(16),
            ),
        };
        let digits = digits.trim_start_matches('0');
        let leading_zero = usize::from(self.letter == b'o' && self.has(b'#'));
        let least = self.precision.unwrap_or(1).max(digits.len() + leading_zero);
        self.pad(prefix, format!("{digits:0>least$}").as_bytes(), self.precision.is_none())
    }

    fn float(&self, value: f64) -> Vec<u8> {
        let (size, precision) = (value.abs(), self.precision.unwrap_or(6));
        let (mut digits, exponent) = match self.letter.to_ascii_lowercase() {
            _ if !value.is_finite() => {
                return self.pad(
                    self.sign(value.is_sign_negative()),
                    if value.is_nan() { b"nan" } else { b"inf" },
                    false,
                );
            }
            b'f' => (format!("{size:.precision$}"), None),
            b'e' => scientific(size, precision),
            _ => {
                let fraction = precision.max(1) - 1;
                match scientific(size, fraction) {
                    (_, Some(exponent @ -4..)) if exponent <= fraction as i32 => {
                        (format!("{size:.0$}", (fraction as i32 - exponent) as usize), None)
                    }
                    both => both,
                }
            }
        };
        if self.has(b'#') {
            digits.extend((!digits.contains('.')).then_some('.'));
        } else if self.letter.eq_ignore_ascii_case(&b'g') && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        digits.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
        self.pad(self.sign(value.is_sign_negative()), digits.as_bytes(), true)
    }
}

fn scientific(value: f64, precision: usize) -> (String, Option<i32>) {
    let text = format!("{value:.precision$e}");
    let (digits, exponent) = text.split_once('e').expect("the format has an exponent");
    (digits.into(), exponent.parse().ok())
}

fn render(machine: &mut Machine, format: &Val, arguments: Arguments) -> Run<Vec<u8>> {
    let format = machine.string(format, u64::MAX)?.into_iter().peekable();
    let (mut formatter, mut text) = (Formatter { machine, format, arguments }, Vec::new());
    while let Some(byte) = formatter.format.next() {
        if byte == b'%' {
            let conversion = formatter.conversion()?;
            text.extend(formatter.field(&conversion)?);
            formatter.machine.memory.afford(text.len() as u64)?;
        } else {
            text.push(byte);
        }
    }
    Ok(text)
}

/// Renders the format that is argument `index`, with the arguments after it.
fn render_call(machine: &mut Machine, call: Operation, index: usize) -> Run<Vec<u8>> {
    render(
        machine,
        &call.operands[index],
        Arguments::Direct(&call.operands[index + 1..], &call.types[index + 1..]),
    )
}

/// Writes what fits into the buffer and the size that are the first two arguments.
fn write_within(machine: &mut Machine, args: &[Val], text: &[u8]) -> Run<Val> {
    if let Some(room) = machine.argument(args, 1)?.checked_sub(1) {
        machine.write_string(&args[0], &text[..room.min(text.len() as u64) as usize])?;
    }
    Ok(size(text.len()))
}

pub(super) fn printf(machine: &mut Machine, call: Operation) -> Run<Val> {
    render_call(machine, call, 0).and_then(|text| machine.print(None, &text))
}

pub(super) fn fprintf(machine: &mut Machine, call: Operation) -> Run<Val> {
    render_call(machine, call, 1).and_then(|text| machine.print(call.operands.first(), &text))
}

pub(super) fn sprintf(machine: &mut Machine, call: Operation) -> Run<Val> {
    let text = render_call(machine, call, 1)?;
    machine.write_string(&call.operands[0], &text).map(|()| size(text.len()))
}

pub(super) fn snprintf(machine: &mut Machine, call: Operation) -> Run<Val> {
    render_call(machine, call, 2).and_then(|text| write_within(machine, call.operands, &text))
}

pub(super) fn vprintf(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    render(machine, &args[0], Arguments::List(&args[1])).and_then(|text| machine.print(None, &text))
}

pub(super) fn vfprintf(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    render(machine, &args[1], Arguments::List(&args[2])).and_then(|text| machine.print(args.first(), &text))
}

pub(super) fn vsnprintf(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    render(machine, &args[2], Arguments::List(&args[3])).and_then(|text| write_within(machine, args, &text))
}
