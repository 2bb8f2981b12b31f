//! Varies an input: its values, to reach other blocks, and its lengths, to fit what the code reaches.

use passlens_interp::input::{Buffer, Element, Input, Literal};
use passlens_ir::{ApInt, Module, TypeId};

use super::Dice;
use super::hints::Root;
use crate::test::Tester;

const GROWTH: u64 = 16;
/// No input has more bytes in its buffers.
const MOST_BYTES: u64 = 1 << 20;
/// How many values a long buffer has before they repeat. No usual stride or mask is a multiple of these.
const PERIODS: [u64; 4] = [67, 101, 127, 251];

/// How many values a buffer of that length gets.
pub(super) fn value_count(len: u64, dice: &mut Dice) -> u64 {
    len.min(*dice.pick(&PERIODS).expect("there are periods"))
}

/// Makes the buffers longer. Returns false if there are none, or no room.
pub(crate) fn lengthen(module: &Module, input: &mut Input, most_bytes: u64, dice: &mut Dice) -> bool {
    let size = |buffer: &Buffer| buffer.len.saturating_mul(buffer.element.size(module));
    let bytes =
        input.buffers.iter().filter(|buffer| !buffer.is_global()).map(size).fold(0, u64::saturating_add);
    if bytes == 0
        || bytes > most_bytes.min(MOST_BYTES) / GROWTH
        || input.buffers.iter().any(|buffer| buffer.adjacent)
    {
        return false;
    }
    let (goes_backwards, mut dice) = (dice.one_in(4), dice.tame());
    for buffer in input.buffers.iter_mut().filter(|buffer| !buffer.is_global()) {
        let shift = size(buffer) * GROWTH / 2;
        buffer.len *= GROWTH;
        // Pointers are left to repeat, as each needs something to point to.
        if buffer.element != Element::Pointer && buffer.values.windows(2).any(|pair| pair[0] != pair[1]) {
            let count = (value_count(buffer.len, &mut dice) as usize).max(buffer.values.len());
            buffer.values.resize_with(count, || dice.number(module, buffer.element.ty(module)));
        }
        for (_, value) in input.args.iter_mut().filter(|_| goes_backwards) {
            if let Literal::Address(name, offset) = value
                && *name == buffer.name
            {
                *offset += shift as i64;
            }
        }
    }
    true
}

/// Cuts each buffer that is not a global to so many bytes.
pub(crate) fn trim(module: &Module, input: &mut Input, bytes: &[u64]) {
    for (buffer, bytes) in input.buffers.iter_mut().filter(|buffer| !buffer.is_global()).zip(bytes) {
        buffer.len = buffer.len.min(bytes.div_ceil(buffer.element.size(module)));
        buffer.values.truncate(buffer.len as usize);
    }
}

/// Changes a few values, or takes a part of `fresh`.
pub(crate) fn mutate(tester: &Tester, input: &mut Input, mut fresh: Input, dice: &mut Dice) {
    for _ in 0..dice.rng.u8(1..=3) {
        match dice.rng.u8(..8) {
            0 if tester.hints.meets_outside => input.conduct = std::mem::take(&mut fresh.conduct),
            1 if overlap(tester, input, dice).is_some() => {}
            0..4 if mutate_argument(tester, input, dice).is_some() => {}
            _ => {
                _ = mutate_buffer(tester.module(), input, dice)
                    .or_else(|| mutate_argument(tester, input, dice))
            }
        }
    }
}

/// Points an argument into what another points to, so that two accesses of the code meet.
fn overlap(tester: &Tester, input: &mut Input, dice: &mut Dice) -> Option<()> {
    let mut pointers = Vec::new();
    for (root, touches) in &tester.hints.touches {
        let (name, start) = match root {
            Root::Argument(index) if let Literal::Address(name, offset) = &input.args[*index].1 => {
                (name, *offset)
            }
            Root::Global(name) if tester.hints.addresses.contains(name) => (name, 0),
            _ => continue,
        };
        pointers.push((root, name.clone(), start, dice.pick(touches)?.offset.unwrap_or(0)));
    }
    let ((_, name, start, touched), (moved, _, _, own)) = dice.pick(&pointers).zip(dice.pick(&pointers))?;
    let Root::Argument(index) = **moved else { return None };
    let offset =
        start.checked_add(*touched)?.checked_sub(*own).filter(|offset| (0..1 << 20).contains(offset))?;
    input.args[index].1 = Literal::Address(name.clone(), offset);
    Some(())
}

fn is_number(literal: &Literal) -> bool {
    matches!(literal, Literal::Int(_) | Literal::Float(_))
}

fn mutate_argument(tester: &Tester, input: &mut Input, dice: &mut Dice) -> Option<()> {
    let (module, func) = (tester.module(), tester.func());
    let numbers: Vec<_> = func
        .args()
        .map(|arg| func[arg].ty)
        .enumerate()
        .filter(|&(index, _)| is_number(&input.args[index].1))
        .collect();
    let (&(index, ty), &(other, other_ty)) = dice.pick(&numbers).zip(dice.pick(&numbers))?;
    input.args[index].1 = match other != index && other_ty == ty && dice.one_in(4) {
        true => input.args[other].1.clone(),
        false => varied(module, &input.args[index].1, ty, dice),
    };
    Some(())
}

fn mutate_buffer(module: &Module, input: &mut Input, dice: &mut Dice) -> Option<()> {
    let index = dice.index(input.buffers.len());
    let Buffer { element, values, .. } = input.buffers.get_mut(index)?;
    // The first elements decide most.
    let among = if dice.one_in(2) { values.len().min(4) } else { values.len() };
    let slot = dice.index(among);
    let ty = if *element == Element::Pointer { TypeId::I32 } else { element.ty(module) };
    let value = varied(module, values.get(slot).filter(|value| is_number(value))?, ty, dice);
    match *element != Element::Pointer && dice.one_in(4) {
        true => values.fill(value),
        false => values[slot] = value,
    }
    Some(())
}

fn varied(module: &Module, value: &Literal, ty: TypeId, dice: &mut Dice) -> Literal {
    let (Literal::Int(old), Some(width @ 2..=128)) = (value, module.types.int_width(ty)) else {
        return dice.number(module, ty);
    };
    let old = ApInt::from_bigint(width, old);
    let new = match dice.rng.u8(..10) {
        0 => ApInt::zero(width),
        1 => old.add(&ApInt::signed(width, dice.rng.i64(-3..=3))),
        2 => old.shl(1).add(&ApInt::new(width, 1)),
        3 => old.xor(&ApInt::new(width, 1).shl(dice.rng.u32(..width))),
        4..8 => dice.constant(width).unwrap_or_else(|| old.neg()),
        _ => return dice.number(module, ty),
    };
    Literal::Int(new.to_signed())
}
