//! Allocation in C and C++.

use passlens_ir::{GlobalId, Module, TypeId};

use super::errno::{EINVAL, ENOMEM};
use super::{Call, NULL, Next, Task, int};
use crate::Val;
use crate::ending::Run;

/// The operators that C++ defines by calling another, which the program may have replaced.
const FORWARDED: [(&str, &str); 6] = [
    ("_Znam", "_Znwm"),
    ("_ZnwmRKSt9nothrow_t", "_Znwm"),
    ("_ZnamRKSt9nothrow_t", "_Znam"),
    ("_ZdaPv", "_ZdlPv"),
    ("_ZdlPvm", "_ZdlPv"),
    ("_ZdaPvm", "_ZdaPv"),
];

/// The program's own operator, in which a call of the library's operator `name` ends up.
pub(crate) fn replacement(module: &Module, name: &str) -> Option<GlobalId> {
    let (_, next) = FORWARDED.iter().find(|(operator, _)| *operator == name)?;
    module.find_global(next).filter(|&it| module.body(it).is_some()).or_else(|| replacement(module, next))
}

fn or_out_of_memory(call: &mut Call, block: Val) -> Val {
    if block == NULL {
        call.set_errno(ENOMEM);
    }
    block
}

pub(super) fn allocate(call: &mut Call, size: u64, align: u64) -> Run<Val> {
    call.try_allocate(size, align, call.name == "calloc").map(|block| or_out_of_memory(call, block))
}

pub(super) fn realloc(call: &mut Call) -> Run<Val> {
    // C leaves this case open, and glibc frees the block.
    if call.word(1)? == 0 && call.optional(0).is_some() && !call.is_compared() {
        return call.free(call.arg(0)).map(|_| NULL);
    }
    call.reallocate(call.arg(0), call.word(1)?).map(|block| or_out_of_memory(call, block))
}

pub(super) fn posix_memalign(call: &mut Call) -> Run<Val> {
    let align = call.word(1)?;
    if !align.is_power_of_two() || align < call.long_bits() as u64 / 8 {
        return Ok(int(EINVAL));
    }
    match call.try_allocate(call.word(2)?, align, false)? {
        Val::Word(0) => Ok(int(ENOMEM)),
        block => call.store(call.arg(0), 0, &block, TypeId::PTR).map(|()| int(0)),
    }
}

pub(super) fn strdup(call: &mut Call) -> Run<Val> {
    let text = call.string(call.arg(0), call.limit(1)?)?;
    copy_of(call, &text)
}

/// A new block that holds the string.
pub(super) fn copy_of(call: &mut Call, text: &[u8]) -> Run<Val> {
    let copy = call.allocate(text.len() as u64 + 1, 1)?;
    call.write_string(&copy, text).map(|()| copy)
}

pub(super) fn operator_new(call: &mut Call) -> Run<Next> {
    let align = if call.name.contains("align_val_t") { call.word(1)? } else { 1 };
    Ok(match call.replacement() {
        Some(own) => Next::Call(own, "pz", vec![call.arg(0).clone()], Task::Forward),
        None if align > 1 || call.name.contains("nothrow") => {
            Next::Return(call.try_allocate(call.word(0)?, align, false)?)
        }
        None => Next::Return(call.allocate(call.word(0)?, 1)?),
    })
}

pub(super) fn operator_delete(call: &mut Call) -> Run<Next> {
    match call.replacement() {
        Some(own) => Ok(Next::Call(own, "vp", vec![call.arg(0).clone()], Task::Forward)),
        None => call.free(call.arg(0)).map(Next::Return),
    }
}
