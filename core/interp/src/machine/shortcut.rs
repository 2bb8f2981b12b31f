//! The usual case of the usual instructions, for speed. A shortcut decides nothing: at the first
//! sign of poison, undef or undefined behaviour it changes nothing and leaves the step to `execute`.

use std::rc::Rc;

use passlens_ir::{Access, CastOp, Flags, IntPredicate, Op};
use smallvec::SmallVec;

use super::code::{Code, Edge, PARTS_PER_STEP, Plan, Step};
use crate::memory::{Byte, Life, ObjectId, Provenance};
use crate::ops::{GepTerm, integer, plain_offset};
use crate::value::Pointer;
use crate::{Machine, Val};

fn sign_extend(word: u64, width: u32) -> i64 {
    (word as i64) << (64 - width) >> (64 - width)
}

impl Machine {
    /// Runs the step at `pc` and returns the next.
    #[inline(always)]
    pub(super) fn shortcut(&mut self, code: &Code, base: usize, pc: usize) -> Option<usize> {
        let step = &code.steps[pc];
        let operand = |index: usize| self.read(code, base, step.operands[index]);
        let word = |index| if let Val::Word(word) = *operand(index) { Some(word) } else { None };
        let result = match (&step.plan, &step.op) {
            (&Plan::Words { width, .. }, &Op::Binary(op)) => {
                Val::Word(integer::on_words(op, step.flags, width, word(0)?, word(1)?)?)
            }
            (&Plan::Words { width, .. }, &Op::ICmp(predicate)) if step.flags.is_empty() => {
                Val::Word(self.quick_compare(predicate, width, operand(0), operand(1))?.into())
            }
            (&Plan::Words { width, result_width }, &Op::Cast(op)) if step.flags.is_empty() => {
                let wide = match op {
                    CastOp::ZExt | CastOp::Trunc => word(0)?,
                    CastOp::SExt => sign_extend(word(0)?, width) as u64,
                    _ => return None,
                };
                Val::Word(wide & u64::MAX >> (64 - result_width))
            }
            (&Plan::Word { size }, Op::Load(access)) => {
                let (object, offset) = self.quick_place(operand(0), size, access)?;
                let value = Byte::read_word(self.memory[object].bytes.get(offset..offset + size)?);
                value.filter(|value| matches!(value, Val::Word(_)) || size == self.pointer_size())?
            }
            (&Plan::Word { size }, Op::Store(access)) => {
                let (word, provenance) = match *operand(0) {
                    Val::Word(word) => (word, Provenance::NONE),
                    Val::Ptr(pointer) if size == 8 => (pointer.address, pointer.provenance),
                    _ => return None,
                };
                let (object, offset) = self.quick_place(operand(1), size, access)?;
                let object =
                    Some(&mut self.memory[object]).filter(|it| !it.read_only && it.invariant.is_empty())?;
                Byte::spell(
                    word,
                    provenance,
                    Rc::get_mut(&mut object.bytes)?.get_mut(offset..offset + size)?,
                );
                return Some(pc + 1);
            }
            (Plan::Gep(terms), _) => Val::Ptr(self.quick_gep(code, base, step, terms)?),
            (Plan::General, Op::Select) if step.flags.is_empty() => operand(2 - word(0)? as usize).clone(),
            (Plan::General, Op::Br) => return Some(self.cross(code, base, &code.edges[step.first_edge])),
            (Plan::General, Op::CondBr) => {
                let edge = &code.edges[step.first_edge + 1 - word(0)? as usize];
                return Some(self.cross(code, base, edge));
            }
            _ => return None,
        };
        self.registers[base + step.result as usize] = result;
        Some(pc + 1)
    }

    #[inline(always)]
    fn quick_compare(&self, predicate: IntPredicate, width: u32, left: &Val, right: &Val) -> Option<bool> {
        // Comparing pointers may raise a doubt, which only a check cares about.
        let address = |value: &Val| match *value {
            Val::Word(word) => Some(word),
            Val::Ptr(pointer) if self.outside.is_none() => Some(pointer.address),
            _ => None,
        };
        let (left, right) = (address(left)?, address(right)?);
        let signed = || sign_extend(left, width).cmp(&sign_extend(right, width));
        Some(predicate.accepts(if predicate.is_signed() { signed() } else { left.cmp(&right) }))
    }

    #[inline(always)]
    fn quick_place(&self, pointer: &Val, size: usize, access: &Access) -> Option<(ObjectId, usize)> {
        let Val::Ptr(Pointer { address, provenance }) = *pointer else { return None };
        let id = self.memory.object_of(provenance);
        let object = &self.memory[id];
        let offset = address.wrapping_sub(object.base);
        let plain = object.life == Life::Live && object.base >= self.watched_below;
        let fits = offset < object.size && size as u64 <= object.size - offset;
        (plain && fits && address & (access.align.bytes() - 1) == 0).then_some((id, offset as usize))
    }

    #[inline(always)]
    fn quick_gep(&self, code: &Code, base: usize, step: &Step, terms: &[GepTerm]) -> Option<Pointer> {
        let Val::Ptr(mut pointer) = *self.read(code, base, step.operands[0]) else { return None };
        let object = &self.memory[self.memory.object_of(pointer.provenance)];
        if step.ty != passlens_ir::TypeId::PTR || !object.spans(pointer.address) || !self.program.wide_indices
        {
            return None;
        }
        let no_decrease = step.flags.contains(Flags::NUW);
        for (&term, &index) in terms.iter().zip(&step.operands[1..]) {
            pointer.address =
                plain_offset(pointer.address, term, self.read(code, base, index), no_decrease, object)?;
        }
        Some(pointer)
    }

    /// Sets the phis of the edge's target, all at once, and returns its first step.
    #[inline(always)]
    pub(super) fn cross(&mut self, code: &Code, base: usize, edge: &Edge) -> usize {
        match *edge.moves {
            [] => {}
            [(register, slot)] => {
                self.registers[base + register as usize] = self.read(code, base, slot).clone()
            }
            _ => {
                self.steps += edge.moves.len() as u64 / PARTS_PER_STEP;
                let values: SmallVec<[Val; 8]> =
                    edge.moves.iter().map(|&(_, slot)| self.read(code, base, slot).clone()).collect();
                for (&(register, _), value) in edge.moves.iter().zip(values) {
                    self.registers[base + register as usize] = value;
                }
            }
        }
        edge.target
    }
}
