//! Makes a counterexample as small as it can be while it stays one.

use num_bigint::BigInt;

use super::{Buffer, Input, Literal};

impl Input {
    /// Takes each simplification that still `fails`, until there is none. `fails` answers `None`
    /// once its budget is spent.
    pub(crate) fn shrink(mut self, mut fails: impl FnMut(&Input) -> Option<bool>) -> Self {
        let mut tried = 0;
        let mut since_success = 0;
        loop {
            let mut candidates = self.simplifications();
            if since_success >= candidates.len() {
                return self;
            }
            // Going on from the same place spares trying again what has just failed.
            let mut candidate = self.clone();
            candidates.swap_remove(tried % candidates.len())(&mut candidate);
            match fails(&candidate) {
                None => return self,
                Some(true) => (self, since_success) = (candidate, 0),
                Some(false) => (tried, since_success) = (tried + 1, since_success + 1),
            }
        }
    }

    fn simplifications(&self) -> Vec<Simplification> {
        let mut all = Vec::new();
        let mut offer = |edit: Simplification| all.push(edit);
        for index in 0..self.conduct.acts.len() {
            offer(Box::new(move |input| _ = input.conduct.acts.remove(index)));
        }
        if self.conduct.seed != 0 && self.conduct.acts.is_empty() {
            offer(Box::new(|input| input.conduct.seed = 0));
        }
        for (index, (_, value)) in self.args.iter().enumerate() {
            for simpler in value.simpler() {
                offer(Box::new(move |input| input.args[index].1 = simpler));
            }
        }
        for (index, buffer) in self.buffers.iter().enumerate() {
            if buffer.is_global() || !self.mentions(buffer) {
                offer(Box::new(move |input| _ = input.buffers.remove(index)));
            }
            for simpler in buffer.simpler() {
                offer(Box::new(move |input| input.buffers[index] = simpler));
            }
        }
        all
    }

    fn mentions(&self, buffer: &Buffer) -> bool {
        let others =
            self.buffers.iter().filter(|other| other.name != buffer.name).flat_map(|other| &other.values);
        self.args.iter().map(|(_, value)| value).chain(others).any(|value| value.mentions(&buffer.name))
    }
}

type Simplification = Box<dyn FnOnce(&mut Input)>;

/// The lists that differ from `values` in one simpler member.
fn with_one_simpler(values: &[Literal]) -> impl Iterator<Item = Vec<Literal>> {
    values.iter().enumerate().flat_map(move |(index, value)| {
        value
            .simpler()
            .into_iter()
            .map(move |simpler| [&values[..index], &[simpler], &values[index + 1..]].concat())
    })
}

impl Literal {
    /// A pointer never becomes null: that would turn one fault into another.
    fn simpler(&self) -> Vec<Literal> {
        let mut simpler = match self {
            Self::Int(value) if *value != BigInt::ZERO => {
                let step = if *value > BigInt::ZERO { value - 1 } else { value + 1 };
                let near = (value.bits() <= 6).then_some(step);
                [BigInt::ZERO, 1.into(), value / 2].into_iter().chain(near).map(Self::Int).collect()
            }
            Self::Float(1..) => vec![Self::Float(0), Self::Float(1f64.to_bits())],
            Self::Poison | Self::Undef => vec![Self::int(0), Self::int(1)],
            Self::Address(name, offset) if *offset != 0 => vec![Self::Address(name.clone(), 0)],
            Self::List(members) if members.len() <= 16 => with_one_simpler(members).map(Self::List).collect(),
            _ => Vec::new(),
        };
        simpler.retain(|literal| literal != self);
        simpler.dedup();
        simpler
    }
}

impl Buffer {
    fn simpler(&self) -> Vec<Buffer> {
        let mut simpler = Vec::new();
        let count = self.values.len();
        if self.read_only {
            simpler.push(Buffer { read_only: false, ..self.clone() });
        }
        // It keeps an element, so that it stays a pointer to something.
        for len in [1, self.len / 2, self.len.saturating_sub(1)]
            .into_iter()
            .filter(|&len| 0 < len && len < self.len && !self.is_global())
        {
            simpler.push(Buffer {
                len,
                values: self.values[..count.min(len as usize)].to_vec(),
                ..self.clone()
            });
        }
        for kept in [1, count / 2].into_iter().filter(|&kept| 0 < kept && kept < count) {
            simpler.push(Buffer { values: self.values[..kept].to_vec(), ..self.clone() });
        }
        simpler.extend(with_one_simpler(&self.values).map(|values| Buffer { values, ..self.clone() }));
        simpler
    }
}
