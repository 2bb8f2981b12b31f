//! Output. There are no files and there is no input.

use super::{Runtime, int, size};
use crate::ending::{Run, unsupported};
use crate::{Ending, Machine, Val};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

/// The stream that the C library keeps in the global of that name.
pub fn stream_named(name: &str) -> Option<Stream> {
    match name {
        "@stdout" | "@__stdoutp" => Some(Stream::Output),
        "@stderr" | "@__stderrp" => Some(Stream::Error),
        _ => None,
    }
}

impl Runtime {
    pub fn printed_length(&self) -> usize {
        self.printed.iter().map(Vec::len).sum()
    }
}

impl Machine {
    /// What the program has printed since this was last called.
    pub fn take_output(&mut self, stream: Stream) -> Vec<u8> {
        let text = std::mem::take(&mut self.runtime.printed[stream as usize]);
        self.memory.release(text.len() as u64);
        text
    }

    /// Prints to `file`, or else to the standard output, and returns the length.
    pub(super) fn print(&mut self, file: Option<&Val>, text: &[u8]) -> Run<Val> {
        let name =
            |file| Some(&self.memory[self.memory.object_of(self.memory.resolve(file)?.provenance)].name);
        let stream = file.map_or(Some(Stream::Output), |file| stream_named(name(file)?));
        let Some(stream) = stream else { return unsupported!("a stream other than stdout and stderr") };
        self.memory.charge(text.len() as u64)?;
        self.spend(text.len());
        self.runtime.printed[stream as usize].extend(text);
        Ok(size(text.len()))
    }
}

pub(super) fn puts(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let mut line = machine.string(&args[0], u64::MAX)?;
    line.push(b'\n');
    machine.print(None, &line)
}

pub(super) fn fputs(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let text = machine.string(&args[0], u64::MAX)?;
    machine.print(args.get(1), &text)
}

pub(super) fn putc(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let byte = machine.argument(args, 0)? as u8;
    machine.print(args.get(1), &[byte]).map(|_| int(byte))
}

pub(super) fn fwrite(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let length = machine.argument(args, 1)?.saturating_mul(machine.argument(args, 2)?);
    if length == 0 {
        return Ok(int(0));
    }
    let text = machine.read_bytes(&args[0], length)?.into_iter().map(|byte| machine.character(byte));
    let text = text.collect::<Run<Vec<u8>>>()?;
    machine.print(args.get(3), &text).map(|_| args[2].clone())
}

pub(super) fn assert_fail(machine: &mut Machine, args: &[Val]) -> Run<()> {
    let message = [b"assertion failed: ", &machine.string(&args[0], u64::MAX)?[..], b"\n"].concat();
    machine.memory.charge(message.len() as u64)?;
    machine.runtime.printed[Stream::Error as usize].extend(message);
    machine.halt(Ending::Aborted)
}
