//! Steers inputs into the blocks that chance does not reach.
//!
//! A run is traced for comparisons that have only ever come out one way. Each number that may feed one
//! is raised by 1 and the run traced again. If that moves the operands closer or further apart, the slope
//! tells what the number must be for them to meet.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use passlens_interp::input::{Element, Literal, label};
use passlens_interp::{Input, Machine, Val};
use passlens_ir::{ApInt, GlobalId, InstId, Op};
use rustc_hash::FxHashSet;

use super::{Tester, watch};

const TRACED_STEPS: u64 = 3_000;
/// What a traced step costs, and setting a trace up, in steps.
const STEP_COST: u64 = 4;
const TRACE_COST: u64 = 1_000;
const MOST_KNOBS: usize = 12;
/// How many of the latest loads may feed a comparison.
const RECENT_LOADS: usize = 2;
/// How often the same comparison is aimed at.
const MOST_ATTEMPTS: u8 = 4;

/// The side, and the instruction.
type Comparison = (usize, GlobalId, InstId);

/// A number in an input.
#[derive(Clone, Copy, PartialEq)]
enum Knob {
    Argument(usize),
    Memory { buffer: usize, offset: u64 },
}

/// The first time that a comparison ran.
struct Sighting {
    /// The second operand less the first.
    gap: i128,
    loads: Vec<Knob>,
}

#[derive(Default)]
pub(super) struct Steering {
    /// Each comparison with each result that it has had.
    results: FxHashSet<(Comparison, bool)>,
    attempts: BTreeMap<Comparison, u8>,
    pub spent: u64,
}

impl Steering {
    /// Inputs like this one that may take a comparison the other way.
    pub fn suggest(&mut self, tester: &Tester, input: &Input) -> Vec<Input> {
        let mut targets = self.trace(tester, input);
        targets.retain(|&comparison, _| {
            let attempts = self.attempts.entry(comparison).or_default();
            *attempts = attempts.saturating_add(1);
            *attempts <= MOST_ATTEMPTS
                && [false, true].iter().any(|&result| !self.results.contains(&(comparison, result)))
        });
        let mut knobs = Vec::new();
        let arguments = (0..input.args.len())
            .filter(|&index| !targets.is_empty() && matches!(input.args[index].1, Literal::Int(_)));
        for knob in
            targets.values().rev().flat_map(|it| it.loads.clone()).chain(arguments.map(Knob::Argument))
        {
            knobs.extend((knobs.len() < MOST_KNOBS && !knobs.contains(&knob)).then_some(knob));
        }
        let mut suggestions = Vec::new();
        for knob in knobs {
            let Some(raised) = turned(tester, input, knob, 1) else { continue };
            let moved = self.trace(tester, &raised);
            for (comparison, Sighting { gap, .. }) in &targets {
                let Some(meeting) = moved.get(comparison).and_then(|it| gap.checked_div(gap - it.gap)) else {
                    continue;
                };
                let Op::ICmp(predicate) = op(tester, *comparison) else { continue };
                let nudges: &[i128] = if predicate.is_equality() { &[0] } else { &[-1, 0, 1] };
                suggestions
                    .extend(nudges.iter().filter_map(|nudge| turned(tester, input, knob, meeting + nudge)));
            }
        }
        suggestions
    }

    fn trace(&mut self, tester: &Tester, input: &Input) -> BTreeMap<Comparison, Sighting> {
        let mut sightings = BTreeMap::new();
        self.spent += TRACE_COST + 4 * input.args.len() as u64;
        for (side, mut machine) in watch(tester, input, TRACED_STEPS).into_iter().flatten().enumerate() {
            let mut loads = Vec::new();
            while let (None, Some(site)) = (machine.ending(), machine.site()) {
                let comparison = (side, site.function, site.inst);
                match op(tester, comparison) {
                    Op::Load(_) => {
                        loads.extend(machine.operands().first().and_then(|it| loaded(&machine, input, it)))
                    }
                    Op::ICmp(predicate) if let Some([left, right]) = compared(&machine) => {
                        self.results.insert((comparison, predicate.holds(&left, &right)));
                        let [left, right] =
                            [left, right].map(|it| i128::try_from(it.to_signed()).unwrap_or(0));
                        let loads = || loads.iter().rev().take(RECENT_LOADS).copied().collect();
                        sightings
                            .entry(comparison)
                            .or_insert_with(|| Sighting { gap: right - left, loads: loads() });
                    }
                    _ => {}
                }
                machine.run_until(machine.steps() + 1);
            }
            self.spent += machine.steps() * STEP_COST + machine.memory().used() / 8;
        }
        sightings
    }
}

fn op(tester: &Tester, (side, function, inst): Comparison) -> Op {
    tester.machines[side].module().body(function).expect("it has run")[inst].op
}

/// The operands of the next instruction, if they are integers that fit a word.
fn compared(machine: &Machine) -> Option<[ApInt; 2]> {
    let (module, site) = (machine.module(), machine.site()?);
    let func = module.body(site.function)?;
    let width = module.types.int_width(module.type_of(func, func.operands(site.inst)[0]))?;
    let [Val::Word(left), Val::Word(right)] = machine.operands()[..] else { return None };
    Some([left, right].map(|word| ApInt::new(width, word)))
}

fn loaded(machine: &Machine, input: &Input, address: &Val) -> Option<Knob> {
    let Val::Ptr(pointer) = address else { return None };
    let object = Some(&machine.memory()[machine.memory().object_of(pointer.provenance)])
        .filter(|it| !it.is_local())?;
    let buffer = input.buffers.iter().position(|buffer| buffer.name == label(&object.name))?;
    Some(Knob::Memory {
        buffer,
        offset: pointer.address.checked_sub(object.base).filter(|&offset| offset < 4096)?,
    })
}

/// The input with that much added to a number.
fn turned(tester: &Tester, input: &Input, knob: Knob, amount: i128) -> Option<Input> {
    let (module, mut input) = (tester.module(), input.clone());
    let (literal, width, shift) = match knob {
        Knob::Argument(index) => {
            let ty = module.types.signature(module[tester.functions[0]].value_type).params[index];
            (&mut input.args[index].1, module.types.int_width(ty)?, 0)
        }
        Knob::Memory { buffer, offset } => {
            let buffer = &mut input.buffers[buffer];
            let size = buffer.element.size(module);
            // Values that repeat are written out, so that only one of them changes.
            let count = buffer.values.len().max((offset / size + 16).min(buffer.len) as usize);
            buffer.values = buffer.values.iter().cloned().cycle().take(count).collect();
            let width = if let Element::Int(width) = buffer.element { width } else { size as u32 * 8 };
            (buffer.values.get_mut((offset / size) as usize)?, width, offset % size * 8)
        }
    };
    let Literal::Int(value) = literal else { return None };
    *value = ApInt::from_bigint(width, &(&*value + (BigInt::from(amount) << shift))).to_signed();
    Some(input)
}
