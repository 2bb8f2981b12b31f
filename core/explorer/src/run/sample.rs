//! Chooses the input on which the Run tab opens.

use std::cmp::Reverse;

use passlens_check::Checker;
use passlens_interp::Input;
use passlens_interp::input::{Buffer, Literal};
use passlens_views::run::{Sample, SampleQuery};
use passlens_views::{Place, Problem};

use super::Contest;
use crate::Session;

/// How many generated inputs are looked at for one that is worth showing.
const ROUNDS: u64 = 12;
/// How often that is done, while none of them runs to its end.
const BATCHES: u64 = 3;
const STEPS: u64 = 20_000;

/// Of the inputs that run to their end, the one that reaches the most code shows best what a pass has done.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    is_defined: bool,
    reached: usize,
    length: u64,
}

fn merit(checker: &Checker, input: &Input) -> Option<Merit> {
    let [mut before, _] = checker.machines(input, STEPS).ok()?;
    let function = before.site()?.function;
    Some(Merit {
        is_defined: before.finish().is_defined(),
        reached: before.counts(function).iter().filter(|(_, count)| *count > 0).count(),
        length: before.totals().instructions.min(100),
    })
}

/// Zeros are a valid state of most data structures, an empty one, where random contents are none.
/// Globals keep what they start with.
fn emptied(input: &Input) -> Input {
    let is_argument = |buffer: &&Buffer| {
        input.args.iter().any(|(_, value)| matches!(value, Literal::Address(name, _) if *name == buffer.name))
    };
    let buffers = input.buffers.iter().filter(is_argument).filter(|buffer| !buffer.is_global());
    let zeroed = |buffer: &Buffer| Buffer { values: Vec::new(), adjacent: false, ..buffer.clone() };
    calmed(Input { buffers: buffers.map(zeroed).collect(), ..input.clone() })
}

/// A run that ends only because the outside throws shows nothing of the function.
fn calmed(mut input: Input) -> Input {
    input.conduct.acts.clear();
    input.earlier.clear();
    input
}

pub(super) fn sample(
    session: &Session,
    SampleQuery { place, mut round }: SampleQuery,
) -> Result<Sample, Problem> {
    let contest = Contest::new(session, &Place::new(place.function, place.step))?;
    if let Some(input) = contest.usual_input() {
        return Ok(Sample { input: input.to_string(), round, tried_in_vain: 0 });
    }
    let checker = contest.checker()?;
    let rated = |input: Input| (merit(checker, &input).unwrap_or_default(), input);
    let has_defined = |tried: &[(Merit, Input)]| tried.iter().any(|(merit, _)| merit.is_defined);
    let mut tried = Vec::new();
    for number in 0..BATCHES {
        let batch = (0..ROUNDS).map(|at| checker.generate(round.wrapping_add(at)));
        let batch: Vec<Input> = batch.map(|input| if number == 0 { input } else { calmed(input) }).collect();
        round = round.wrapping_add(ROUNDS);
        tried.extend(batch.iter().cloned().map(rated));
        if !has_defined(&tried) {
            let plain = batch.iter().map(emptied).filter(|plain| !batch.contains(plain));
            tried.extend(plain.map(rated));
        }
        if has_defined(&tried) {
            break;
        }
    }
    let tried_in_vain = if has_defined(&tried) { 0 } else { tried.len() };
    // Among inputs that all fail, the shortest is the easiest to change.
    let size = |input: &Input| if tried_in_vain > 0 { input.to_string().len() } else { 0 };
    let best = tried.iter().min_by_key(|(merit, input)| (Reverse(*merit), size(input)));
    Ok(Sample { input: best.expect("some were tried").1.to_string(), round, tried_in_vain })
}
