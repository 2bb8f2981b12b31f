//! Makes a counterexample as small as it can be while it stays one.

use num_bigint::BigInt;

use passlens_interp::input::{Buffer, Input, Literal};

/// Takes each simplification that still `fails`, until there is none. `fails` answers `None`
/// once its budget is spent.
pub(crate) fn shrink(mut input: Input, mut fails: impl FnMut(&Input) -> Option<bool>) -> Input {
    let mut tried = 0;
    let mut since_success = 0;
    loop {
        let mut candidates = simplifications(&input);
        if since_success >= candidates.len() {
            return input;
        }
        // Going on from the same place spares trying again what has just failed.
        let mut candidate = input.clone();
        candidates.swap_remove(tried % candidates.len())(&mut candidate);
        match fails(&candidate) {
            None => return input,
            Some(true) => (input, since_success) = (candidate, 0),
            Some(false) => (tried, since_success) = (tried + 1, since_success + 1),
        }
    }
}

fn simplifications(input: &Input) -> Vec<Simplification> {
    let mut all = Vec::new();
    let mut offer = |edit: Simplification| all.push(edit);
    for index in 0..input.conduct.acts.len() {
        offer(Box::new(move |input| _ = input.conduct.acts.remove(index)));
    }
    if input.conduct.seed != 0 && input.conduct.acts.is_empty() {
        offer(Box::new(|input| input.conduct.seed = 0));
    }
    for (index, (_, value)) in input.args.iter().enumerate() {
        for simpler in simpler_literals(value) {
            offer(Box::new(move |input| input.args[index].1 = simpler));
        }
    }
    for (index, buffer) in input.buffers.iter().enumerate() {
        if buffer.is_global() || !is_mentioned(input, buffer) {
            offer(Box::new(move |input| _ = input.buffers.remove(index)));
        }
        for simpler in simpler_buffers(buffer) {
            offer(Box::new(move |input| input.buffers[index] = simpler));
        }
    }
    all
}

fn is_mentioned(input: &Input, buffer: &Buffer) -> bool {
    let others =
        input.buffers.iter().filter(|other| other.name != buffer.name).flat_map(|other| &other.values);
    input.args.iter().map(|(_, value)| value).chain(others).any(|value| mentions(value, &buffer.name))
}

type Simplification = Box<dyn FnOnce(&mut Input)>;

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
            let step = if *value > BigInt::ZERO { value - 1 } else { value + 1 };
            let near = (value.bits() <= 6).then_some(step);
            [BigInt::ZERO, 1.into(), value / 2].into_iter().chain(near).map(Literal::Int).collect()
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

fn simpler_buffers(buffer: &Buffer) -> Vec<Buffer> {
    let mut simpler = Vec::new();
    let count = buffer.values.len();
    if buffer.read_only {
        simpler.push(Buffer { read_only: false, ..buffer.clone() });
    }
    // It keeps an element, so that it stays a pointer to something.
    for len in [1, buffer.len / 2, buffer.len.saturating_sub(1)]
        .into_iter()
        .filter(|&len| 0 < len && len < buffer.len && !buffer.is_global())
    {
        simpler.push(Buffer {
            len,
            values: buffer.values[..count.min(len as usize)].to_vec(),
            ..buffer.clone()
        });
    }
    for kept in [1, count / 2].into_iter().filter(|&kept| 0 < kept && kept < count) {
        simpler.push(Buffer { values: buffer.values[..kept].to_vec(), ..buffer.clone() });
    }
    simpler.extend(with_one_simpler(&buffer.values).map(|values| Buffer { values, ..buffer.clone() }));
    simpler
}
