//! `string.h`.

use passlens_ir::{ApInt, CastOp, Flags, Op, TypeId};

use super::{Call, NULL, int, size};
use crate::Val;
use crate::ending::Run;
use crate::ops::Operation;

/// How many bytes at `start` pass the test, and at most `limit`. It reads no further than it must.
fn count_while(call: &mut Call, start: &Val, limit: u64, test: &dyn Fn(u8) -> bool) -> Run<usize> {
    call.bytes_while(start, limit, test).map(|bytes| bytes.len())
}

/// How many bytes at `start` are in the set or, unless `inside`, are not.
fn span_of(call: &mut Call, start: &Val, set: &[u8], inside: bool) -> Run<usize> {
    count_while(call, start, u64::MAX, &|byte| byte != 0 && set.contains(&byte) == inside)
}

/// The address that is `offset` bytes into the first argument, or null.
fn found(call: &Call, offset: Option<usize>) -> Run<Val> {
    offset.map_or(Ok(NULL), |offset| call.advanced(call.arg(0), offset as u64))
}

/// The result of a comparison. It is glibc's difference of two bytes, but C specifies only the sign.
fn order(call: &Call, difference: i64) -> Val {
    let open = if difference == 0 { ApInt::zero(32) } else { ApInt::signed_max(32) };
    call.either(ApInt::signed(32, difference), open)
}

/// `None` if the original of a checked pair depends on unknown bytes. Loads may take its place, so that is poison.
fn compare_blocks(call: &mut Call) -> Run<Option<i64>> {
    let length = call.word(2)?;
    for (left, right) in call.read(call.arg(0), length)?.into_iter().zip(call.read(call.arg(1), length)?) {
        if call.keeps_choices_open() && !(left.is_known() && right.is_known()) {
            return Ok(None);
        }
        let (left, right) = (call.character(left)?, call.character(right)?);
        if left != right {
            return Ok(Some(i64::from(left) - i64::from(right)));
        }
    }
    Ok(Some(0))
}

pub(super) fn copy(call: &mut Call, may_overlap: bool) -> Run<Val> {
    call.copy(call.arg(0), call.arg(1), call.word(2)?, may_overlap).map(|()| call.arg(0).clone())
}

pub(super) fn mempcpy(call: &mut Call) -> Run<Val> {
    let start = copy(call, false)?;
    call.advanced(&start, call.word(2)?)
}

pub(super) fn bcopy(call: &mut Call) -> Run<Val> {
    call.copy(call.arg(1), call.arg(0), call.word(2)?, true).map(|()| Val::VOID)
}

pub(super) fn memset(call: &mut Call) -> Run<Val> {
    let operands = std::slice::from_ref(call.arg(1));
    let narrowing = Operation { flags: Flags::empty(), operands, types: &[TypeId::I32], result: TypeId::I8 };
    let byte = call.compute(Op::Cast(CastOp::Trunc), narrowing)?;
    call.fill(call.arg(0), byte, call.word(2)?).map(|()| call.arg(0).clone())
}

pub(super) fn bzero(call: &mut Call) -> Run<Val> {
    call.fill(call.arg(0), int(0), call.word(1)?).map(|()| Val::VOID)
}

pub(super) fn memcmp(call: &mut Call) -> Run<Val> {
    Ok(compare_blocks(call)?.map_or(Val::Poison, |difference| order(call, difference)))
}

pub(super) fn bcmp(call: &mut Call) -> Run<Val> {
    let Some(differs) = compare_blocks(call)?.map(|difference| difference != 0) else {
        return Ok(Val::Poison);
    };
    Ok(call.either(ApInt::new(32, differs.into()), ApInt::signed(32, -i64::from(differs))))
}

pub(super) fn memchr(call: &mut Call) -> Run<Val> {
    let (wanted, limit) = (call.word(1)? as u8, call.word(2)?);
    let skipped = count_while(call, call.arg(0), limit, &|byte| byte != wanted)?;
    found(call, ((skipped as u64) < limit).then_some(skipped))
}

pub(super) fn strlen(call: &mut Call) -> Run<Val> {
    Ok(size(call.string(call.arg(0), call.limit(1)?)?.len()))
}

pub(super) fn wcslen(call: &mut Call) -> Run<Val> {
    let mut length = 0;
    while call.load_word(call.arg(0), 4 * length, TypeId::I32)? != 0 {
        length += 1;
    }
    Ok(Val::Word(length))
}

pub(super) fn strcmp(call: &mut Call) -> Run<Val> {
    let ignores_case = call.name.contains("case");
    let fold = |byte: u8| i64::from(if ignores_case { byte.to_ascii_lowercase() } else { byte });
    for offset in 0..call.limit(2)? {
        let (left, right) = (fold(call.byte(call.arg(0), offset)?), fold(call.byte(call.arg(1), offset)?));
        if left != right || left == 0 {
            return Ok(order(call, left - right));
        }
    }
    Ok(int(0))
}

pub(super) fn stpcpy(call: &mut Call) -> Run<Val> {
    let length = call.text(1)?.len();
    call.copy(call.arg(0), call.arg(1), length as u64 + 1, false)?;
    found(call, Some(length))
}

pub(super) fn strncpy(call: &mut Call) -> Run<Val> {
    let text = call.string(call.arg(1), call.word(2)?)?;
    call.fill(call.arg(0), int(0), call.word(2)?)?;
    call.write(call.arg(0), &text).map(|()| call.arg(0).clone())
}

pub(super) fn strcat(call: &mut Call) -> Run<Val> {
    let (length, text) = (call.text(0)?.len(), call.string(call.arg(1), call.limit(2)?)?);
    call.write_string(&found(call, Some(length))?, &text).map(|()| call.arg(0).clone())
}

pub(super) fn strchr(call: &mut Call) -> Run<Val> {
    let wanted = call.word(1)? as u8;
    let skipped = span_of(call, call.arg(0), &[wanted], false)?;
    let is_there = call.byte(call.arg(0), skipped as u64)? == wanted;
    found(call, is_there.then_some(skipped))
}

pub(super) fn strrchr(call: &mut Call) -> Run<Val> {
    let (mut text, wanted) = (call.text(0)?, call.word(1)? as u8);
    text.push(0);
    found(call, text.iter().rposition(|&byte| byte == wanted))
}

pub(super) fn strstr(call: &mut Call) -> Run<Val> {
    let (text, wanted) = (call.text(0)?, call.text(1)?);
    found(call, (0..=text.len()).find(|&start| text[start..].starts_with(&wanted)))
}

pub(super) fn span(call: &mut Call, inside: bool) -> Run<usize> {
    let set = call.text(1)?;
    span_of(call, call.arg(0), &set, inside)
}

pub(super) fn strpbrk(call: &mut Call) -> Run<Val> {
    let skipped = span(call, false)?;
    let is_there = call.byte(call.arg(0), skipped as u64)? != 0;
    found(call, is_there.then_some(skipped))
}

/// Ends the token at `start`. Returns its end, and whether a separator stood there.
fn cut_token(call: &mut Call, start: &Val, separators: &[u8]) -> Run<(Val, bool)> {
    let length = span_of(call, start, separators, false)?;
    let end = call.advanced(start, length as u64)?;
    if call.byte(&end, 0)? == 0 {
        return Ok((end, false));
    }
    call.write(&end, &[0])?;
    Ok((call.advanced(&end, 1)?, true))
}

/// Also `strtok_r`, whose third argument says where the rest of the text is kept.
pub(super) fn strtok(call: &mut Call) -> Run<Val> {
    let cell = call.optional(2);
    let rest = match (call.arg(0), cell) {
        (&Val::Word(0), Some(cell)) => call.load(cell, 0, TypeId::PTR)?,
        (&Val::Word(0), None) => call.state().tokens.clone().unwrap_or(NULL),
        (text, _) => text.clone(),
    };
    let separators = call.text(1)?;
    let skipped = span_of(call, &rest, &separators, true)?;
    let token = call.advanced(&rest, skipped as u64)?;
    let (rest, _) = cut_token(call, &token, &separators)?;
    let is_empty = rest == token;
    match cell {
        Some(cell) => call.store(cell, 0, &rest, TypeId::PTR)?,
        None => call.state().tokens = Some(rest),
    }
    Ok(if is_empty { NULL } else { token })
}

pub(super) fn strsep(call: &mut Call) -> Run<Val> {
    let (token, separators) = (call.load(call.arg(0), 0, TypeId::PTR)?, call.text(1)?);
    if token != NULL {
        let (rest, goes_on) = cut_token(call, &token, &separators)?;
        call.store(call.arg(0), 0, if goes_on { &rest } else { &NULL }, TypeId::PTR)?;
    }
    Ok(token)
}
