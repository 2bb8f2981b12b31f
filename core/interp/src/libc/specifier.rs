//! What `printf` and `scanf` share: the parts of a format, and the arguments after it.

use passlens_ir::TypeId;

use super::Call;
use crate::Val;
use crate::ending::{Run, undefined};

/// What is left of a format.
pub(super) struct Format(std::vec::IntoIter<u8>);

impl From<&str> for Format {
    fn from(text: &str) -> Self {
        Self(Vec::from(text).into_iter())
    }
}

impl Format {
    pub fn of(call: &mut Call, index: usize) -> Run<Self> {
        call.text(index).map(|text| Self(text.into_iter()))
    }

    pub fn next(&mut self) -> Option<u8> {
        self.0.next()
    }

    pub fn peek(&self) -> Option<u8> {
        self.0.as_slice().first().copied()
    }

    pub fn eat(&mut self, wanted: u8) -> bool {
        self.peek() == Some(wanted) && self.next().is_some()
    }

    pub fn take(&mut self, allowed: &[u8]) -> Vec<u8> {
        std::iter::from_fn(|| self.peek().filter(|byte| allowed.contains(byte)).and_then(|_| self.next()))
            .collect()
    }

    /// 0 if there is none.
    pub fn number(&mut self) -> i32 {
        let append =
            |number: i32, digit: &u8| number.saturating_mul(10).saturating_add((digit - b'0').into());
        self.take(b"0123456789").iter().fold(0, append)
    }

    /// `h`, `ll` and so on.
    pub fn length(&mut self) -> Vec<u8> {
        self.take(b"hljztL")
    }

    pub fn letter(&mut self) -> u8 {
        self.next().unwrap_or(b' ')
    }
}

/// The integer type that a length stands for, and its width.
pub(super) fn integer_type(call: &Call, length: &[u8]) -> (TypeId, u32) {
    match length {
        b"hh" => (TypeId::I8, 8),
        b"h" => (TypeId::I16, 16),
        b"" => (TypeId::I32, 32),
        b"l" | b"z" | b"t" if call.long_bits() < 64 => (TypeId::I32, 32),
        _ => (TypeId::I64, 64),
    }
}

/// The index of the next argument or, in a function such as `vprintf`, of the list.
pub(super) struct Arguments(usize);

impl Arguments {
    pub fn after(format: usize) -> Self {
        Self(format + 1)
    }

    pub fn next(&mut self, call: &mut Call, ty: TypeId) -> Run<Val> {
        let (name, index) = (call.name, self.0);
        if name.starts_with('v') {
            return call.next_vararg(call.arg(index), ty);
        }
        self.0 += 1;
        let format = |ty| call.module().types.float_kind(ty);
        match call.operation.types.get(index) {
            Some(&given) if format(given) == format(ty) => Ok(call.arg(index).clone()),
            Some(_) => undefined!("an argument of {name} does not have the type that the format says"),
            None => undefined!("{name} has fewer arguments than its format asks for"),
        }
    }
}
