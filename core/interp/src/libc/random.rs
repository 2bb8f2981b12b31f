//! `rand` and `drand48`, with the sequences of glibc.

use std::collections::VecDeque;

use super::{Call, int};
use crate::Val;
use crate::ending::Run;

#[derive(Clone, Default)]
pub(super) struct Random {
    /// The last 31 numbers of `rand`, oldest first, once it has a seed.
    recent: VecDeque<u32>,
    /// The state of `drand48`.
    congruential: u64,
}

impl Random {
    fn seed(&mut self, seed: u32) {
        let next = |&last: &u32| Some((i64::from(last as i32) * 16_807).rem_euclid(i32::MAX.into()) as u32);
        self.recent = std::iter::successors(Some(seed.max(1)), next).take(31).collect();
        self.recent.rotate_left(3);
        for _ in 0..310 {
            self.next();
        }
    }

    /// Each number is the sum of those 31 and 3 places before it.
    fn next(&mut self) -> u32 {
        if self.recent.is_empty() {
            self.seed(1);
        }
        let sum = self.recent[0].wrapping_add(self.recent[28]);
        self.recent.pop_front();
        self.recent.push_back(sum);
        sum >> 1
    }
}

pub(super) fn rand(call: &mut Call) -> Run<Val> {
    Ok(int(call.state().random.next()))
}

pub(super) fn srand(call: &mut Call) -> Run<Val> {
    let seed = call.word(0)? as u32;
    call.state().random.seed(seed);
    Ok(Val::VOID)
}

/// Also `lrand48`.
pub(super) fn drand48(call: &mut Call) -> Run<Val> {
    let (is_double, state) = (call.name == "drand48", &mut call.state().random.congruential);
    *state = state.wrapping_mul(0x5_DEEC_E66D).wrapping_add(11) % (1 << 48);
    Ok(Val::Word(if is_double { (*state as f64 / (1u64 << 48) as f64).to_bits() } else { *state >> 17 }))
}

pub(super) fn srand48(call: &mut Call) -> Run<Val> {
    call.state().random.congruential = u64::from(call.word(0)? as u32) << 16 | 0x330E;
    Ok(Val::VOID)
}
