//! The `scanf` family.

use passlens_ir::TypeId;

use super::ctype::is_space;
use super::numbers::Scanner;
use super::specifier::{Arguments, Format, integer_type};
use super::{Call, EOF, float_value, int, streams};
use crate::Val;
use crate::ending::{Run, undefined, unsupported};

/// What one conversion has read.
enum Item {
    Number(Val, TypeId),
    Characters(Vec<u8>),
}

/// Why a scan stops before the end of its format.
enum Stop {
    Mismatch,
    EndOfInput,
}

struct Scan<'a, 'b> {
    input: Scanner<'a, 'b>,
    format: Format,
    targets: Arguments,
    assigned: i32,
}

impl Scan<'_, '_> {
    fn directive(&mut self, byte: u8) -> Run<Result<(), Stop>> {
        if is_space(byte) {
            return self.input.take_while(&is_space).map(|_| Ok(()));
        } else if byte != b'%' {
            return self.literal(byte);
        }
        let is_wanted = !self.format.eat(b'*');
        let (width, length, letter) = (self.format.number(), self.format.length(), self.format.letter());
        if !b"c[n".contains(&letter) {
            self.input.take_while(&is_space)?;
        }
        if letter == b'%' {
            return self.literal(letter);
        } else if letter != b'n' && self.input.peek()?.is_none() {
            return Ok(Err(Stop::EndOfInput));
        }
        self.input.end = self.input.at.saturating_add(match (width, letter) {
            (0, b'c') => 1,
            (0, _) => usize::MAX,
            _ => width as usize,
        });
        let item = self.item(&length, letter)?;
        self.input.end = usize::MAX;
        let Some(item) = item else { return Ok(Err(Stop::Mismatch)) };
        if is_wanted {
            let call = &mut *self.input.call;
            let target = self.targets.next(call, TypeId::PTR)?;
            match item {
                Item::Number(value, ty) => call.store(&target, 0, &value, ty)?,
                Item::Characters(text) if letter == b'c' => call.write(&target, &text)?,
                Item::Characters(text) => call.write_string(&target, &text)?,
            }
            self.assigned += i32::from(letter != b'n');
        }
        Ok(Ok(()))
    }

    fn literal(&mut self, wanted: u8) -> Run<Result<(), Stop>> {
        if self.input.peek()?.is_none() {
            return Ok(Err(Stop::EndOfInput));
        }
        Ok(self.input.take_if(&|byte| byte == wanted)?.map(|_| ()).ok_or(Stop::Mismatch))
    }

    fn item(&mut self, length: &[u8], letter: u8) -> Run<Option<Item>> {
        let (ty, width) = integer_type(self.input.call, length);
        let integer = |value: u64| Item::Number(Val::Word(value & u64::MAX >> (64 - width)), ty);
        let characters = |text: Vec<u8>| (!text.is_empty()).then_some(Item::Characters(text));
        Ok(match (letter, length) {
            (b'n', _) => Some(integer(self.input.at as u64)),
            (b'c', []) => characters(self.input.take_while(&|_| true)?),
            (b's', []) => characters(self.input.take_while(&|byte| !is_space(byte))?),
            (b'[', []) => {
                let (is_inverted, set) = (self.format.eat(b'^'), self.set()?);
                characters(self.input.take_while(&|byte| set.contains(&byte) != is_inverted)?)
            }
            (b'd' | b'u', _) => self.input.integer(10, 64, letter == b'd')?.map(integer),
            (b'i', _) => self.input.integer(0, 64, true)?.map(integer),
            (b'o', _) => self.input.integer(8, 64, false)?.map(integer),
            (b'x' | b'X', _) => self.input.integer(16, 64, false)?.map(integer),
            _ if b"aefg".contains(&letter.to_ascii_lowercase()) => {
                let ty = match length {
                    [] => TypeId::FLOAT,
                    b"l" => TypeId::DOUBLE,
                    _ => self.input.call.long_double()?,
                };
                let kind = self.input.call.float_kind(ty)?;
                self.input.float(kind)?.map(|value| Item::Number(float_value(value), ty))
            }
            _ => {
                return unsupported!(
                    "the scanf conversion %{}{}",
                    length.escape_ascii(),
                    letter.escape_ascii()
                );
            }
        })
    }

    /// The characters between `[` and `]`. The first may be a `]`, and a `-` between two makes a range.
    fn set(&mut self) -> Run<Vec<u8>> {
        let mut set = vec![self.format.letter()];
        loop {
            match (self.format.next(), set[set.len() - 1], self.format.peek()) {
                (None, ..) => return undefined!("a %[ of scanf has no ]"),
                (Some(b']'), ..) => return Ok(set),
                (Some(b'-'), low, Some(high)) if high != b']' && low <= high => set.extend(low..high),
                (Some(member), ..) => set.push(member),
            }
        }
    }
}

/// Scans `text`, or else the standard input, by the format that is argument `index`.
fn scan<'a>(call: &mut Call<'a>, text: Option<&'a Val>, index: usize) -> Run<Val> {
    let (format, targets) = (Format::of(call, index)?, Arguments::after(index));
    let mut scan = Scan { input: Scanner::new(call, text), format, targets, assigned: 0 };
    scan.input.is_greedy = true;
    let mut outcome = Ok(());
    while let (Ok(()), Some(byte)) = (&outcome, scan.format.next()) {
        outcome = scan.directive(byte)?;
    }
    let (assigned, length) = (scan.assigned, scan.input.at);
    if text.is_none() {
        streams::take(call, length);
    }
    Ok(int(if assigned == 0 && matches!(outcome, Err(Stop::EndOfInput)) { EOF } else { assigned }))
}

pub(super) fn scanf(call: &mut Call) -> Run<Val> {
    scan(call, None, 0)
}

pub(super) fn fscanf(call: &mut Call) -> Run<Val> {
    streams::expect_input(call, 0).and_then(|()| scan(call, None, 1))
}

pub(super) fn sscanf(call: &mut Call) -> Run<Val> {
    scan(call, Some(call.arg(0)), 1)
}
