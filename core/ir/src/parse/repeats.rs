//! A compiler writes the same few instructions over and over, with other numbers: `load i32, ptr %8`
//! reads just as `load i32, ptr %5` did. So each wording is parsed once, and then only filled in.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::body::Body;
use super::lexer::token_at;
use super::{Kind, Parsed, Parser, Span, Token};
use crate::{Inst, Name, TypeId, Value};

/// Few enough to stay in the processor's cache. Nine in ten of clang's instructions are still found.
const MOST_WORDINGS: usize = 1792;
const LONGEST_WORDING: usize = 400;

#[derive(Clone, Default)]
pub(super) struct Repeats {
    readings: FxHashMap<Box<[u8]>, Reading>,
    /// The present instruction without its attachments, and with `%0` for each numbered local.
    wording: Vec<u8>,
    /// The locals that were taken out of `wording`.
    numbers: Vec<(u32, Span)>,
}

/// What a wording meant when it was parsed.
#[derive(Clone)]
struct Reading {
    inst: Inst,
    operands: SmallVec<[(Value, TypeId); 3]>,
    /// For each numbered local, which operand it is. `None` for a block.
    roles: SmallVec<[Option<u16>; 4]>,
}

/// A local that the parser has read as a part of the present instruction.
#[derive(Clone, Copy)]
pub(super) enum Mention {
    Operand(Span, usize),
    Block(Span),
}

impl Repeats {
    /// Takes the wording that starts at `start`, and gives its end. `None` if it is not of the usual form.
    fn scan(&mut self, source: &[u8], start: usize) -> Option<u32> {
        self.wording.clear();
        self.numbers.clear();
        let (source, mut at) = (&source[..source.len().min(start + LONGEST_WORDING)], start);
        loop {
            let stop = at + memchr::memchr3(b'%', b'!', b'\n', &source[at..])?;
            if source[stop] != b'%' {
                let text = &source[at..stop];
                let text = match source[stop] {
                    b'!' => text.strip_suffix(b", ")?,
                    _ => text.strip_suffix(b"\r").unwrap_or(text),
                };
                self.wording.extend_from_slice(text);
                return Some((at + text.len()) as u32);
            }
            self.wording.extend_from_slice(&source[at..=stop]);
            at = stop + 1;
            let mut number = 0u32;
            while let Some(digit) = source.get(at).filter(|byte| byte.is_ascii_digit()) {
                number = Some(number * 10 + u32::from(digit - b'0')).filter(|&number| number < 1 << 28)?;
                at += 1;
            }
            if at > stop + 1 {
                self.wording.push(b'0');
                self.numbers.push((number, Span { start: stop as u32, end: at as u32 }));
            }
        }
    }

    /// Keeps the reading only if the numbers were all of its locals, and nothing else: a `%5` can
    /// also be a type, or stand in a string.
    fn remember(&mut self, inst: Inst, body: &Body) {
        let role = |(&mention, &(_, number)): (&Mention, &(u32, Span))| match mention {
            Mention::Operand(span, index) if span == number => u16::try_from(index).ok().map(Some),
            Mention::Block(span) if span == number => Some(None),
            _ => None,
        };
        let is_local = |(value, _): &&(Value, TypeId)| value.as_const().is_none();
        let locals = body.operands.iter().filter(is_local).count() + body.blocks.len();
        if [body.mentions.len(), self.numbers.len()] == [locals; 2]
            && let Some(roles) = body.mentions.iter().zip(&self.numbers).map(role).collect()
        {
            if self.readings.len() == MOST_WORDINGS {
                self.readings.clear();
            }
            let operands = SmallVec::from_slice(&body.operands);
            self.readings.insert(self.wording[..].into(), Reading { inst, operands, roles });
        }
    }
}

impl Parser<'_> {
    /// As [`Self::instruction`].
    pub(super) fn instruction_or_repeat(&mut self, body: &mut Body) -> Parsed<Option<Inst>> {
        body.mentions.clear();
        // Where values have names, few wordings come twice.
        let start = Some(self.start() as usize).filter(|_| !body.locals.has_names());
        let Some(end) = start.and_then(|start| self.repeats.scan(self.source, start)) else {
            return self.instruction(body);
        };
        if let Some(reading) = self.repeats.readings.get(&self.repeats.wording[..])
            && let Some(next) = self.token_after_instruction(end)
        {
            let inst = self.repeat(reading, body)?;
            (self.previous_end, self.token) = (end, next);
            return Ok(Some(inst));
        }
        let rewritten = body.old_calls.count();
        let inst = self.instruction(body)?;
        if let Some(inst) = inst.filter(|_| self.previous_end == end && body.old_calls.count() == rewritten) {
            self.repeats.remember(inst, body);
        }
        Ok(inst)
    }

    /// `None` if the instruction may go on in the next line.
    fn token_after_instruction(&self, end: u32) -> Option<Token> {
        let next = token_at(self.source, end);
        let is_over = match next.kind {
            Kind::Local | Kind::Label | Kind::CloseBrace | Kind::Record => true,
            Kind::Comma => next.span.start == end,
            _ => matches!(self.text(next.span), b"store" | b"call" | b"br" | b"ret" | b"switch"),
        };
        is_over.then_some(next)
    }

    fn repeat(&self, reading: &Reading, body: &mut Body) -> Parsed<Inst> {
        body.operands.extend(reading.operands.iter().copied());
        for (&role, &(number, span)) in reading.roles.iter().zip(&self.repeats.numbers) {
            let name = Name::Number(number);
            if let Some(index) = role.map(usize::from) {
                body.operands[index].0 =
                    self.local_value(&mut body.locals, name, body.operands[index].1, span)?;
            } else {
                let block = self.block_named(body, name, span)?;
                body.blocks.push(block);
            }
        }
        body.note_repeat();
        Ok(reading.inst)
    }
}
