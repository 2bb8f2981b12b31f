//! `string.h` and `ctype.h`.

use std::cmp::Ordering;

use passlens_ir::{ApInt, CastOp, Flags, ModRef, Op, TypeId};

use super::{int, size};
use crate::ending::{Run, undefined};
use crate::memory::Byte;
use crate::ops::Operation;
use crate::{Machine, Reading, Val};

const NULL: Val = Val::Word(0);

impl Machine {
    fn advanced(&self, address: &Val, offset: usize) -> Run<Val> {
        Ok(Val::Ptr(self.pointer(address, "a read of", 0)?.plus(offset as u64)))
    }

    /// The value of a byte on which a library function depends.
    pub(super) fn character(&self, byte: Byte) -> Run<u8> {
        // A concrete run only claims what is sure, and one more read of undef may change nothing.
        let tolerated = self.outside.is_some() && self.reading() == Reading::Concrete && !byte.poison;
        if byte.is_known() || tolerated {
            return Ok(byte.value);
        }
        undefined!(
            "a library function depends on a byte that is {}",
            if byte.poison { "poison" } else { "undef" }
        )
    }

    fn character_at(&mut self, address: &Val, offset: usize) -> Run<u8> {
        let region = self.region(&self.advanced(address, offset)?, 1, ModRef::REF)?;
        self.steps += u64::from(offset % 4 == 3);
        self.readable_bytes(&region).and_then(|bytes| self.character(bytes[0]))
    }

    /// The bytes before the first that is `end`, and at most `limit` of them.
    fn bytes_before(&mut self, address: &Val, end: u8, limit: u64) -> Run<Vec<u8>> {
        let mut text = Vec::new();
        while (text.len() as u64) < limit {
            match self.character_at(address, text.len())? {
                byte if byte == end => break,
                byte => text.push(byte),
            }
        }
        Ok(text)
    }

    pub(super) fn string(&mut self, address: &Val, limit: u64) -> Run<Vec<u8>> {
        self.bytes_before(address, 0, limit)
    }

    /// Writes the text and a terminator.
    pub(super) fn write_string(&mut self, address: &Val, text: &[u8]) -> Run<()> {
        self.write_bytes(address, &text.iter().chain(&[0]).copied().map(Byte::known).collect::<Vec<_>>())
    }

    /// The argument at `index` of the variant that has a limit.
    fn limit(&self, args: &[Val], index: usize) -> Run<u64> {
        if index < args.len() { self.argument(args, index) } else { Ok(u64::MAX) }
    }

    fn found(&self, address: &Val, offset: Option<usize>) -> Run<Val> {
        offset.map_or(Ok(NULL), |offset| self.advanced(address, offset))
    }

    /// The result of a comparison, of which only the sign is specified.
    fn order(&self, order: Ordering) -> Val {
        let open = if order.is_eq() { ApInt::zero(32) } else { ApInt::signed_max(32) };
        self.either(ApInt::signed(32, order as i64), open)
    }

    fn compare_blocks(&mut self, args: &[Val]) -> Run<Ordering> {
        let length = self.argument(args, 2)?;
        for (left, right) in
            self.read_bytes(&args[0], length)?.into_iter().zip(self.read_bytes(&args[1], length)?)
        {
            match self.character(left)?.cmp(&self.character(right)?) {
                Ordering::Equal => {}
                order => return Ok(order),
            }
        }
        Ok(Ordering::Equal)
    }
}

pub(super) fn memset(machine: &mut Machine, args: &[Val]) -> Run<()> {
    let narrowing =
        Operation { flags: Flags::empty(), operands: &args[1..2], types: &[TypeId::I32], result: TypeId::I8 };
    let byte = machine.compute(Op::Cast(CastOp::Trunc), narrowing)?;
    machine.set_bytes(&[args[0].clone(), byte, args[2].clone()])
}

pub(super) fn bzero(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    machine.set_bytes(&[args[0].clone(), Val::Word(0), args[1].clone()]).map(|()| Val::VOID)
}

pub(super) fn memcmp(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    machine.compare_blocks(args).map(|order| machine.order(order))
}

pub(super) fn bcmp(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let differs = machine.compare_blocks(args)?.is_ne();
    Ok(machine.either(ApInt::new(32, differs.into()), ApInt::signed(32, -i64::from(differs))))
}

pub(super) fn memchr(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let limit = machine.argument(args, 2)?;
    let skipped = machine.bytes_before(&args[0], machine.argument(args, 1)? as u8, limit)?.len();
    machine.found(&args[0], ((skipped as u64) < limit).then_some(skipped))
}

pub(super) fn strlen(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    Ok(size(machine.string(&args[0], machine.limit(args, 1)?)?.len()))
}

pub(super) fn strcmp(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    for offset in 0..machine.limit(args, 2)? {
        let left = machine.character_at(&args[0], offset as usize)?;
        let right = machine.character_at(&args[1], offset as usize)?;
        if left != right || left == 0 {
            return Ok(machine.order(left.cmp(&right)));
        }
    }
    Ok(int(0))
}

pub(super) fn stpcpy(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let length = machine.string(&args[1], u64::MAX)?.len();
    machine.copy_bytes(&[args[0].clone(), args[1].clone(), size(length + 1)], false)?;
    machine.advanced(&args[0], length)
}

pub(super) fn strncpy(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let text = machine.string(&args[1], machine.argument(args, 2)?)?;
    machine.set_bytes(&[args[0].clone(), Val::Word(0), args[2].clone()])?;
    machine.write_bytes(&args[0], &text.into_iter().map(Byte::known).collect::<Vec<_>>())?;
    Ok(args[0].clone())
}

pub(super) fn strcat(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let length = machine.string(&args[0], u64::MAX)?.len();
    let text = machine.string(&args[1], machine.limit(args, 2)?)?;
    machine.write_string(&machine.advanced(&args[0], length)?, &text).map(|()| args[0].clone())
}

/// The string with its terminator, and the character to look for in it.
fn search(machine: &mut Machine, args: &[Val]) -> Run<(Vec<u8>, u8)> {
    let mut text = machine.string(&args[0], u64::MAX)?;
    text.push(0);
    Ok((text, machine.argument(args, 1)? as u8))
}

pub(super) fn strchr(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let (text, wanted) = search(machine, args)?;
    machine.found(&args[0], text.iter().position(|&byte| byte == wanted))
}

pub(super) fn strrchr(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let (text, wanted) = search(machine, args)?;
    machine.found(&args[0], text.iter().rposition(|&byte| byte == wanted))
}

pub(super) fn strstr(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let (text, wanted) = (machine.string(&args[0], u64::MAX)?, machine.string(&args[1], u64::MAX)?);
    machine.found(&args[0], (0..=text.len()).find(|&start| text[start..].starts_with(&wanted)))
}

/// How many bytes at the start of the first string are in the second or, unless `inside`, are not.
pub(super) fn span(machine: &mut Machine, args: &[Val], inside: bool) -> Run<usize> {
    let (text, set) = (machine.string(&args[0], u64::MAX)?, machine.string(&args[1], u64::MAX)?);
    Ok(text.iter().take_while(|byte| set.contains(byte) == inside).count())
}

pub(super) fn strpbrk(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let skipped = span(machine, args, false)?;
    let found = machine.character_at(&args[0], skipped)? != 0;
    machine.found(&args[0], found.then_some(skipped))
}

pub(super) fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub(super) fn atoi(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let mut text = machine.string(&args[0], u64::MAX)?.into_iter().skip_while(is_space).peekable();
    let negative = text.next_if(|sign| b"+-".contains(sign)) == Some(b'-');
    let digits = text.take_while(u8::is_ascii_digit);
    let value = digits.fold(0i64, |value, digit| value.wrapping_mul(10).wrapping_add((digit - b'0').into()));
    Ok(int(if negative { value.wrapping_neg() } else { value }))
}

pub(super) fn classify(machine: &Machine, args: &[Val], test: fn(&u8) -> bool) -> Run<Val> {
    Ok(int(u8::try_from(machine.argument(args, 0)?).is_ok_and(|byte| test(&byte))))
}

pub(super) fn convert(machine: &Machine, args: &[Val], change: fn(&u8) -> u8) -> Run<Val> {
    let character = machine.argument(args, 0)?;
    Ok(Val::Word(u8::try_from(character).map_or(character, |byte| change(&byte).into())))
}
