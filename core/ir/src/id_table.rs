//! A hash table of ids that only grows. Threads look things up in it without a lock or a write, which
//! matters since passes ask for the same few constants all the time.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, OnceLock};

const FIRST_SIZE: usize = 64;

/// The values live elsewhere, under their ids.
#[derive(Default)]
pub(crate) struct IdTable {
    /// Each is twice the size of the one before, which is kept for the readers that are still in it.
    generations: [OnceLock<Slots>; 26],
    newest: AtomicUsize,
    count: Mutex<usize>,
}

pub(crate) struct Writer<'a> {
    table: &'a IdTable,
    count: MutexGuard<'a, usize>,
}

/// Open addressing. A slot has a hash in its upper half and an id plus one in its lower, or else is zero.
struct Slots(Box<[AtomicU64]>);

impl Slots {
    fn new(size: usize) -> Self {
        Slots((0..size).map(|_| AtomicU64::new(0)).collect())
    }

    /// Endless, but at most half of the slots are full.
    fn starting_at(&self, hash: u32) -> impl Iterator<Item = &AtomicU64> {
        let mask = self.0.len() - 1;
        (hash as usize & mask..).map(move |position| &self.0[position & mask])
    }

    fn put(&self, entry: u64) {
        let free = self.starting_at((entry >> 32) as u32).find(|slot| slot.load(Relaxed) == 0);
        free.expect("some slots are free").store(entry, Release);
    }
}

/// Every bit of `hash` has a say in the low bits, which pick the slot.
fn mixed(hash: u64) -> u32 {
    ((hash ^ hash >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

impl IdTable {
    #[inline]
    pub fn find(&self, hash: u64, is_it: impl Fn(usize) -> bool) -> Option<usize> {
        let (hash, slots) = (mixed(hash), self.generations[self.newest.load(Acquire)].get()?);
        let entries = slots.starting_at(hash).map(|slot| slot.load(Acquire)).take_while(|&entry| entry != 0);
        let mut ids =
            entries.filter(|entry| (entry >> 32) as u32 == hash).map(|entry| entry as u32 as usize - 1);
        ids.find(|&id| is_it(id))
    }

    /// Shuts out all other writers. One of them may have just added what the caller did not find.
    pub fn lock(&self) -> Writer<'_> {
        Writer { table: self, count: self.count.lock().expect("adding does not panic") }
    }

    fn with_room_for(&self, count: usize) -> &Slots {
        let newest = self.newest.load(Relaxed);
        let slots = self.generations[newest].get_or_init(|| Slots::new(FIRST_SIZE));
        if 2 * count <= slots.0.len() {
            return slots;
        }
        let larger = self.generations[newest + 1].get_or_init(|| Slots::new(2 * slots.0.len()));
        slots
            .0
            .iter()
            .map(|slot| slot.load(Relaxed))
            .filter(|&entry| entry != 0)
            .for_each(|it| larger.put(it));
        self.newest.store(newest + 1, Release);
        larger
    }
}

impl Writer<'_> {
    pub fn add(&mut self, hash: u64, id: usize) {
        *self.count += 1;
        self.table.with_room_for(*self.count).put(u64::from(mixed(hash)) << 32 | (id as u64 + 1));
    }
}
