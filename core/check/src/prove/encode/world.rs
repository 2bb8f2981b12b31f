//! What the two sides have in common.

use rustc_hash::FxHashMap;

use super::calls::Confined;
use super::choices::{Choices, Freedom};
use super::control::Meeting;
use super::memory::{Layer, Objects};
use super::undef::Undef;
use super::{Byte, Lanes, Memory, Place, Scalar, Term};
use crate::prove::logic::{self, Symbol};

pub(crate) struct World {
    pub undef: Undef,
    pub choices: Choices,
    pub objects: Objects,
    pub args: Vec<Lanes>,
    /// What is true of every real run.
    pub axioms: Vec<Term>,
    /// Whether a function that the module defines was taken for an unknown one.
    pub has_skipped_callee: bool,
    /// Whether a foreign object is alive, given the last call that may have freed any.
    pub(super) lives: Symbol,
    pub(super) layers: Vec<Layer>,
    pub(super) reads: FxHashMap<(Memory, Place), Byte>,
    pub(super) confined: Vec<Confined>,
    pub(super) meetings: Vec<Meeting>,
    pub(super) steps: u64,
    pub(super) most_work: u64,
    names: FxHashMap<String, usize>,
    functions: FxHashMap<(usize, u32, Vec<u32>), Symbol>,
}

impl World {
    pub fn new(pointer_bits: u32, null_is_valid: bool, freedom: Freedom, most_work: u64) -> Self {
        Self {
            undef: Undef::default(),
            choices: Choices::new(freedom),
            objects: Objects::new(pointer_bits, null_is_valid),
            args: Vec::new(),
            axioms: Vec::new(),
            has_skipped_callee: false,
            lives: Symbol::new(1),
            layers: vec![Layer::Initial],
            reads: FxHashMap::default(),
            confined: Vec::new(),
            meetings: Vec::new(),
            steps: 0,
            most_work,
            names: FxHashMap::default(),
            functions: FxHashMap::default(),
        }
    }

    pub fn within_budget(&self) -> super::Encoding<()> {
        if self.work() > self.most_work { Err(crate::prove::SPENT.into()) } else { Ok(()) }
    }

    /// What the encoding has cost so far, in the solver's units.
    pub fn work(&self) -> u64 {
        2 * logic::size() as u64 + self.reads.len() as u64 / 2 + self.steps / 8 + self.undef.work()
    }

    /// Equal texts get equal numbers.
    pub fn number(&mut self, text: &str) -> usize {
        if let Some(&known) = self.names.get(text) {
            return known;
        }
        self.names.insert(text.into(), self.names.len());
        self.names.len() - 1
    }

    pub fn has_met(&self, text: &str) -> bool {
        self.names.contains_key(text)
    }

    fn function(&mut self, name: &str, width: u32, arguments: impl Iterator<Item = u32>) -> Symbol {
        let key = (self.number(name), width, arguments.collect());
        *self.functions.entry(key).or_insert_with(|| Symbol::new(width))
    }

    /// The result of an unknown function, which is the same for both sides if its name is.
    pub fn unknown(&mut self, name: &str, width: u32, arguments: &[Term]) -> Term {
        self.function(name, width, arguments.iter().map(|it| it.width())).apply(arguments)
    }

    /// The same for a result that may be poison, or partly undef.
    pub fn unknown_scalar(&mut self, name: &str, width: u32, arguments: &[Term]) -> Scalar {
        let all = self.unknown(name, width + 2, arguments);
        let members = self.function(name, width, arguments.iter().map(|it| it.width()).chain([0]));
        let bits = self.undef.input_at(all.extract(0, width), all.bit(width), members, arguments.to_vec());
        Scalar { bits, poison: all.bit(width + 1) }
    }
}
