//! The choices that the Language Reference leaves to a run.

use passlens_ir::ApInt;

use crate::memory::{Kind, Provenance};
use crate::value::Spread;
use crate::{Machine, Val};

/// How a run treats the choices that the Language Reference leaves to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// It makes them. Whatever it does, the program really can do.
    Concrete,
    /// It keeps them open. Whatever it rules out, the program really cannot do.
    Widest,
}

/// What the widest reading does where it cannot keep a choice open.
#[derive(Clone, Default)]
pub struct Choices {
    /// For each branch on a frozen value, whether to take the other edge.
    pub turns: Vec<bool>,
    pub turns_taken: usize,
    pub allocations_fail: bool,
    pub fresh_memory_is_poison: bool,
    /// Whether poison may be passed where `noundef` forbids it, as it stands for some defined value.
    pub poison_is_any_value: bool,
    /// Whether to doubt the runs on which Alive2 reads the IR otherwise than we do.
    pub defers_to_alive2: bool,
}

impl Machine {
    pub fn reading(&self) -> Reading {
        self.program.reading
    }

    /// The widest reading has had to make a choice that it cannot keep open.
    pub(crate) fn doubt(&mut self, reason: &'static str) {
        if self.reading() == Reading::Widest {
            self.doubt.get_or_insert(reason);
        }
    }

    /// A doubt that arises only under Alive2's reading of the IR.
    pub fn dispute(&mut self, reason: &'static str) {
        if self.choices.defers_to_alive2 {
            self.doubt.get_or_insert(reason);
        }
    }

    /// `value`, where the program was free to set the `open` bits otherwise.
    pub(crate) fn either(&self, value: ApInt, open: ApInt) -> Val {
        match self.reading() {
            Reading::Widest => Val::partly(value, open, Spread::Frozen),
            Reading::Concrete => Val::int(value),
        }
    }

    pub(crate) fn seed_choices(&mut self, seed: u64) {
        self.luck = fastrand::Rng::with_seed(seed);
    }

    /// Whether to make a free choice in the less usual way. Only a run that is compared with another does.
    pub(crate) fn toss(&mut self) -> bool {
        self.luck.bool() && self.outside.is_some() && self.reading() == Reading::Concrete
    }

    /// The program sees the address as a number, from which it can make the pointer again.
    pub(crate) fn observe_address(&mut self, provenance: Provenance) {
        self.memory.expose(provenance);
        self.note_capture(provenance);
        self.depend_on_address(provenance);
    }

    /// Where a run puts the objects that it makes is its own choice, and another run's may differ.
    pub(crate) fn depend_on_address(&mut self, provenance: Provenance) {
        let object = &self.memory[self.memory.object_of(provenance)];
        // Constants may be merged or renamed.
        if object.is_local() || object.kind == Kind::Global && object.read_only {
            self.doubt("the result depends on where an allocation lies");
        }
    }
}
