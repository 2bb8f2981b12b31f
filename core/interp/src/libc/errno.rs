//! The numbers of Linux's errors, and glibc's words for them.

use super::{Call, Stream};
use crate::Val;
use crate::ending::{Run, unsupported};

pub(super) const ENOMEM: i32 = 12;
pub(super) const EINVAL: i32 = 22;
pub(super) const EDOM: i32 = 33;
pub(super) const ERANGE: i32 = 34;
const LAST: i32 = 133;

const MESSAGES: &str = "Success|Operation not permitted|No such file or directory|No such process|\
    Interrupted system call|Input/output error|No such device or address|Argument list too long|\
    Exec format error|Bad file descriptor|No child processes|Resource temporarily unavailable|\
    Cannot allocate memory|Permission denied|Bad address|Block device required|Device or resource busy|\
    File exists|Invalid cross-device link|No such device|Not a directory|Is a directory|Invalid argument|\
    Too many open files in system|Too many open files|Inappropriate ioctl for device|Text file busy|\
    File too large|No space left on device|Illegal seek|Read-only file system|Too many links|Broken pipe|\
    Numerical argument out of domain|Numerical result out of range";

fn message(number: i32) -> Run<String> {
    match MESSAGES.split('|').nth(number as usize) {
        Some(message) => Ok(message.into()),
        None if (0..=LAST).contains(&number) => unsupported!("the message of error {number}"),
        None => Ok(format!("Unknown error {number}")),
    }
}

pub(super) fn strerror(call: &mut Call) -> Run<Val> {
    call.own_string(&message(call.int(0)?)?)
}

pub(super) fn perror(call: &mut Call) -> Run<Val> {
    let mut line = if call.optional(0).is_some() { call.text(0)? } else { Vec::new() };
    line.extend(if line.is_empty() { "" } else { ": " }.bytes());
    let number = call.load_word(&call.errno(), 0, passlens_ir::TypeId::I32)?;
    line.extend((message(number as i32)? + "\n").bytes());
    call.print(Stream::Error, &line)
}
