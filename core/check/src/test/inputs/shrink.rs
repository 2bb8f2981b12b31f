//! Makes a counterexample as small as it can be while it stays one.

use num_bigint::BigInt;
use passlens_interp::input::{Input, Literal};
use rustc_hash::FxHashMap;

/// Takes each simplification that still `fails`, until there is none. `fails` answers `None`
/// once its budget is spent.
pub(crate) fn shrink(input: Input, mut fails: impl FnMut(&Input) -> Option<bool>) {
    let mut shrinker = Shrinker { input, fails: &mut fails, has_changed: true };
    while std::mem::take(&mut shrinker.has_changed) && shrinker.pass().is_some() {}
}

struct Shrinker<'a> {
    input: Input,
    fails: &'a mut dyn FnMut(&Input) -> Option<bool>,
    has_changed: bool,
}

/// Picks some values of an input.
type Values<'a> = &'a dyn Fn(&mut Input) -> Vec<&mut Literal>;

impl Shrinker<'_> {
    /// Keeps the edit if the input still fails, and says whether it did.
    fn attempt(&mut self, edit: &dyn Fn(&mut Input)) -> Option<bool> {
        let mut candidate = self.input.clone();
        edit(&mut candidate);
        let is_kept = candidate != self.input && (self.fails)(&candidate)?;
        if is_kept {
            (self.input, self.has_changed) = (candidate, true);
        }
        Some(is_kept)
    }

    fn pass(&mut self) -> Option<()> {
        while self.attempt(&|input| input.earlier.truncate(input.earlier.len() / 2))? {}
        for index in (0..self.input.earlier.len()).rev() {
            self.attempt(&|input| _ = input.earlier.remove(index))?;
        }
        for index in (0..self.input.conduct.acts.len()).rev() {
            self.attempt(&|input| _ = input.conduct.acts.remove(index))?;
        }
        if self.input.conduct.acts.is_empty() {
            self.attempt(&|input| input.conduct.seed = 0)?;
        }
        self.shrink_values(&|input| input.args.iter_mut().map(|(_, value)| value).collect())?;
        self.shrink_values(&|input| input.earlier.iter_mut().flat_map(|call| &mut call.args).collect())?;
        for index in (0..self.input.buffers.len()).rev() {
            if self.is_needed(index) || !self.attempt(&|input| _ = input.buffers.remove(index))? {
                self.shrink_buffer(index)?;
            }
        }
        self.attempt(&renumber).map(drop)
    }

    fn is_needed(&self, index: usize) -> bool {
        let (Input { args, buffers, earlier, .. }, buffer) = (&self.input, &self.input.buffers[index]);
        let others = buffers.iter().filter(|other| other.name != buffer.name).flat_map(|other| &other.values);
        let mut values = args
            .iter()
            .map(|(_, value)| value)
            .chain(earlier.iter().flat_map(|call| &call.args))
            .chain(others);
        !buffer.is_global() && values.any(|value| mentions(value, &buffer.name))
    }

    fn shrink_buffer(&mut self, index: usize) -> Option<()> {
        self.attempt(&|input| input.buffers[index].read_only = false)?;
        self.attempt(&|input| input.buffers[index].adjacent = false)?;
        // It keeps an element, so that it stays a pointer to something.
        let mut cut = if self.input.buffers[index].is_global() { 0 } else { self.input.buffers[index].len };
        while cut > 0 {
            let is_cut = self.attempt(&|input| {
                let buffer = &mut input.buffers[index];
                buffer.len = buffer.len.saturating_sub(cut).max(buffer.len.min(1));
                buffer.values.truncate(buffer.len as usize);
            })?;
            cut /= if is_cut { 1 } else { 2 };
        }
        for kept in [1, 2, 3, self.input.buffers[index].values.len().div_ceil(2)] {
            self.attempt(&|input| input.buffers[index].values.truncate(kept))?;
        }
        self.shrink_values(&|input| input.buffers[index].values.iter_mut().collect())
    }

    /// Zeroes long runs of them at once, and then simplifies each.
    fn shrink_values(&mut self, values: Values) -> Option<()> {
        let count = values(&mut self.input).len();
        for length in
            std::iter::successors(Some(count), |length| Some(length / 2)).take_while(|&length| length >= 8)
        {
            for start in (0..count).step_by(length).take(64) {
                self.attempt(&|input| values(input).into_iter().skip(start).take(length).for_each(zero))?;
            }
        }
        let all: Vec<_> = values(&mut self.input).into_iter().map(|value| simpler_literals(value)).collect();
        for (index, mut candidates) in all.into_iter().enumerate() {
            let mut next = 0;
            while let Some(simpler) = candidates.get(next) {
                next += 1;
                if self.attempt(&|input| *values(input)[index] = simpler.clone())? {
                    (candidates, next) = (simpler_literals(simpler), 0);
                }
            }
        }
        Some(())
    }
}

/// Closes the gaps that removed buffers have left in the names.
fn renumber(Input { args, buffers, earlier, .. }: &mut Input) {
    let mut names = FxHashMap::default();
    for (number, buffer) in (1..).zip(buffers.iter_mut().filter(|buffer| !buffer.is_global())) {
        let name = format!("mem{number}");
        names.insert(std::mem::replace(&mut buffer.name, name.clone()), name);
    }
    let stored = buffers.iter_mut().flat_map(|buffer| &mut buffer.values);
    let passed =
        args.iter_mut().map(|(_, value)| value).chain(earlier.iter_mut().flat_map(|call| &mut call.args));
    let mut pending: Vec<&mut Literal> = stored.chain(passed).collect();
    while let Some(literal) = pending.pop() {
        match literal {
            Literal::Address(name, _) if names.contains_key(name) => *name = names[name].clone(),
            Literal::List(members) => pending.extend(members),
            _ => {}
        }
    }
}

fn zero(literal: &mut Literal) {
    match literal {
        Literal::Int(_) => *literal = Literal::int(0),
        Literal::Float(bits) => *bits = 0,
        _ => {}
    }
}

/// The lists that differ from `values` in one simpler member.
fn with_one_simpler(values: &[Literal]) -> impl Iterator<Item = Vec<Literal>> {
    values.iter().enumerate().flat_map(move |(index, value)| {
        simpler_literals(value)
            .into_iter()
            .map(move |simpler| [&values[..index], &[simpler], &values[index + 1..]].concat())
    })
}

/// Whether it holds the address of that buffer.
fn mentions(literal: &Literal, buffer: &str) -> bool {
    match literal {
        Literal::Address(name, _) => name == buffer,
        Literal::List(members) => members.iter().any(|member| mentions(member, buffer)),
        _ => false,
    }
}

/// A pointer never becomes null: that would turn one fault into another.
fn simpler_literals(literal: &Literal) -> Vec<Literal> {
    let mut simpler = match literal {
        Literal::Int(value) if *value != BigInt::ZERO => {
            let sign = if *value > BigInt::ZERO { 1 } else { -1 };
            let near = (value.bits() <= 6).then(|| value - sign);
            [BigInt::ZERO, 1.into(), sign.into(), value / 2, value - value / 8]
                .into_iter()
                .chain(near)
                .map(Literal::Int)
                .collect()
        }
        Literal::Float(1..) => vec![Literal::Float(0), Literal::Float(1f64.to_bits())],
        Literal::Poison | Literal::Undef => vec![Literal::int(0), Literal::int(1)],
        Literal::Address(name, offset) if *offset != 0 => vec![Literal::Address(name.clone(), 0)],
        Literal::List(members) if members.len() <= 16 => {
            with_one_simpler(members).map(Literal::List).collect()
        }
        _ => Vec::new(),
    };
    simpler.retain(|other| other != literal);
    simpler.dedup();
    simpler
}
