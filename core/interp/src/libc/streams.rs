//! The three standard streams. There are no files.

use std::collections::VecDeque;
use std::rc::Rc;

use passlens_ir::TypeId;

use super::{Call, EOF, NULL, int, size};
use crate::ending::{Run, unsupported};
use crate::{Machine, Val};

/// The size of the first buffer of glibc's `getline`.
const FIRST_LINE_BUFFER: u64 = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

/// Waits for more of the standard input, and returns nothing at its end.
pub type Terminal = Rc<dyn Fn(&mut Machine) -> Vec<u8>>;

#[derive(Clone, Default)]
pub(crate) struct StandardInput {
    /// Whether the run's input has any.
    pub is_given: bool,
    pub unread: VecDeque<u8>,
    pub terminal: Option<Terminal>,
    /// What `feof` tells: a read has found nothing more.
    is_at_end: bool,
}

/// The file descriptor of the stream that the C library keeps in the global of that name.
pub fn stream_named(name: &str) -> Option<usize> {
    let names = [["@stdin", "@__stdinp"], ["@stdout", "@__stdoutp"], ["@stderr", "@__stderrp"]];
    names.iter().position(|names| names.contains(&name))
}

/// The descriptor that an argument is, or that its `FILE` has. Without the argument it is `usual`.
fn descriptor_of(call: &Call, index: usize, usual: usize) -> Run<Option<usize>> {
    Ok(match call.operation.types.get(index) {
        None => Some(usual),
        Some(&TypeId::I32) => Some(call.word(index)? as usize),
        Some(_) => call.name_of(call.arg(index)).and_then(|name| stream_named(&name)),
    })
}

pub(super) fn output(call: &Call, index: usize) -> Run<Stream> {
    match descriptor_of(call, index, 1)? {
        Some(1) => Ok(Stream::Output),
        Some(2) => Ok(Stream::Error),
        _ => unsupported!("writing to a stream other than stdout and stderr"),
    }
}

pub(super) fn expect_input(call: &Call, index: usize) -> Run<()> {
    match descriptor_of(call, index, 0)? {
        Some(0) => Ok(()),
        _ => unsupported!("reading from a stream other than stdin"),
    }
}

pub(super) fn puts(call: &mut Call) -> Run<Val> {
    let mut line = call.text(0)?;
    line.push(b'\n');
    call.print(Stream::Output, &line)
}

pub(super) fn fputs(call: &mut Call) -> Run<Val> {
    call.text(0).and_then(|text| call.print(output(call, 1)?, &text)).map(|_| int(1))
}

pub(super) fn putc(call: &mut Call) -> Run<Val> {
    let byte = call.word(0)? as u8;
    call.print(output(call, 1)?, &[byte]).map(|_| int(byte))
}

fn print_block(call: &mut Call, stream: Stream, block: &Val, length: u64) -> Run<Val> {
    let text = call.read(block, length)?.into_iter().map(|byte| call.character(byte));
    call.print(stream, &text.collect::<Run<Vec<u8>>>()?)
}

pub(super) fn fwrite(call: &mut Call) -> Run<Val> {
    match call.word(1)?.saturating_mul(call.word(2)?) {
        0 => Ok(int(0)),
        length => print_block(call, output(call, 3)?, call.arg(0), length).map(|_| call.arg(2).clone()),
    }
}

pub(super) fn write(call: &mut Call) -> Run<Val> {
    print_block(call, output(call, 0)?, call.arg(1), call.word(2)?)
}

/// The unread byte at `offset`. More input is asked for only now.
pub(super) fn peek(call: &mut Call, offset: usize) -> Run<Option<u8>> {
    while offset >= call.state().input.unread.len() && !call.state().input.is_at_end {
        call.afford(offset as u64)?;
        let more = call.ask_for_input();
        let input = &mut call.state().input;
        input.is_at_end = more.is_empty();
        input.unread.extend(more);
    }
    Ok(call.state().input.unread.get(offset).copied())
}

pub(super) fn take(call: &mut Call, length: usize) -> Vec<u8> {
    call.spend(length);
    call.state().input.unread.drain(..length).collect()
}

/// Reads at most `limit` bytes, and none after the `last`.
fn take_through(call: &mut Call, last: Option<u8>, limit: u64) -> Run<Vec<u8>> {
    let mut length = 0;
    while (length as u64) < limit {
        let Some(byte) = peek(call, length)? else { break };
        length += 1;
        if Some(byte) == last {
            break;
        }
    }
    Ok(take(call, length))
}

pub(super) fn getc(call: &mut Call) -> Run<Val> {
    expect_input(call, 0)?;
    Ok(int(take_through(call, None, 1)?.first().map_or(EOF, |&byte| byte.into())))
}

pub(super) fn ungetc(call: &mut Call) -> Run<Val> {
    expect_input(call, 1)?;
    let unread = call.state().input.unread.len();
    call.afford(unread as u64)?;
    let (character, input) = (call.int(0)?, &mut call.state().input);
    if character == EOF {
        return Ok(int(EOF));
    }
    input.unread.push_front(character as u8);
    input.is_at_end = false;
    Ok(int(character as u8))
}

pub(super) fn fgets(call: &mut Call) -> Run<Val> {
    expect_input(call, 2)?;
    let Ok(room) = u64::try_from(i64::from(call.int(1)?) - 1) else { return Ok(NULL) };
    match take_through(call, Some(b'\n'), room)? {
        line if line.is_empty() && room > 0 => Ok(NULL),
        line => call.write_string(call.arg(0), &line).map(|()| call.arg(0).clone()),
    }
}

pub(super) fn gets(call: &mut Call) -> Run<Val> {
    let line = take_through(call, Some(b'\n'), u64::MAX)?;
    if line.is_empty() {
        return Ok(NULL);
    }
    call.write_string(call.arg(0), line.strip_suffix(b"\n").unwrap_or(&line)).map(|()| call.arg(0).clone())
}

/// Also `getdelim`, which has the last byte as one more argument.
pub(super) fn getline(call: &mut Call) -> Run<Val> {
    let stream = call.operation.operands.len() - 1;
    expect_input(call, stream)?;
    let last = if stream == 3 { call.word(2)? as u8 } else { b'\n' };
    let line = take_through(call, Some(last), u64::MAX)?;
    let (mut buffer, needed) = (call.load(call.arg(0), 0, TypeId::PTR)?, line.len() as u64 + 1);
    let room = if buffer == NULL { 0 } else { call.load_word(call.arg(1), 0, call.long())? };
    if room < needed {
        let room = needed.max(if room == 0 { FIRST_LINE_BUFFER } else { 2 * room });
        buffer = call.reallocate(&buffer, room)?;
        call.store(call.arg(0), 0, &buffer, TypeId::PTR)?;
        call.store(call.arg(1), 0, &Val::Word(room), call.long())?;
    }
    if line.is_empty() { Ok(int(EOF)) } else { call.write_string(&buffer, &line).map(|()| size(line.len())) }
}

pub(super) fn fread(call: &mut Call) -> Run<Val> {
    expect_input(call, 3)?;
    let each = call.word(1)?;
    let bytes = take_through(call, None, each.saturating_mul(call.word(2)?))?;
    call.write(call.arg(0), &bytes).map(|()| Val::Word(bytes.len() as u64 / each.max(1)))
}

/// It takes what is there, and waits only if nothing is.
pub(super) fn read(call: &mut Call) -> Run<Val> {
    expect_input(call, 0)?;
    peek(call, 0)?;
    let length = call.word(2)?.min(call.state().input.unread.len() as u64);
    let bytes = take(call, length as usize);
    call.write(call.arg(1), &bytes).map(|()| Val::Word(length))
}

/// `feof`, `ferror` and `clearerr`. The standard streams have no errors.
pub(super) fn indicator(call: &mut Call) -> Run<Val> {
    let (is_input, name) = (descriptor_of(call, 0, 0)? == Some(0), call.name);
    if !is_input {
        return output(call, 0).map(|_| int(0));
    }
    let is_at_end = &mut call.state().input.is_at_end;
    *is_at_end &= name != "clearerr";
    Ok(int(*is_at_end && name == "feof"))
}
