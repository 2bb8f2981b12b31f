//! Shows that a run never ends.
//!
//! A run that comes back to the state that it was in goes round for ever. Most endless loops also
//! change something that their branches never look at, such as a sum. So whatever has changed in one
//! round is made poison, which stands for every value, and the round is run again. If it comes back
//! with the rest unchanged, and without branching on poison, every later round does the same.

use std::collections::BTreeMap;
use std::rc::Rc;

use passlens_ir::{Flag, GlobalId, MdKind, Op};

use crate::memory::{Byte, ObjectId};
use crate::{Budget, Ending, Machine, Reading, Val};

/// How often more of the state is made poison before the proof is given up.
const MOST_WIDENINGS: usize = 4;

/// The registers of the innermost call, and the bytes, in which a later state differs.
#[derive(Default)]
struct Changes {
    registers: Vec<usize>,
    bytes: Vec<(ObjectId, usize)>,
}

impl Changes {
    fn len(&self) -> usize {
        self.registers.len() + self.bytes.len()
    }
}

impl Machine {
    /// If the run goes on or has spent its steps, looks so many further for a cycle, and ends it as
    /// endless if there is one. Returns the steps that this took.
    pub fn recognize_endless_loop(&mut self, steps: u64) -> u64 {
        if !matches!(self.ending, None | Some(Ending::Spent(Budget::Steps(_)))) {
            return 0;
        }
        let mut ahead = self.clone();
        (ahead.ending, ahead.outside, ahead.step_limit) = (None, None, u64::MAX);
        // A concrete run that breaks `noundef` later on has no defined end either.
        ahead.choices.poison_is_any_value = self.reading() == Reading::Concrete;
        let mut search = Search { steps_left: steps };
        if self.choices.turns_taken == 0
            && let Some(looping) = search.find_cycle(ahead)
        {
            // Unlike `willreturn`, a caller's `mustprogress` does not bind the function that loops.
            let must_progress = self.module().attrs_of(looping).function.has(Flag::MustProgress);
            let promise = self
                .is_pledged(Flag::WillReturn)
                .then_some(Flag::WillReturn)
                .or(must_progress.then_some(Flag::MustProgress));
            self.ending = Some(promise.map_or(Ending::Endless, |flag| {
                Ending::Undefined(format!("it loops for ever, which {} forbids", <&str>::from(flag)))
            }));
        }
        steps - search.steps_left
    }

    /// Whether the next step depends on registers and memory alone, and changes nothing else.
    fn is_quiet(&self) -> bool {
        let (module, frame) = (self.module(), self.frame());
        let (func, step) = (&frame.code.func, frame.step());
        match step.op {
            Op::Load(access) | Op::Store(access) => access.is_simple(),
            // The loop may promise progress, and then the widest reading must not call it defined.
            Op::Br | Op::CondBr | Op::Switch => {
                self.reading() == Reading::Concrete
                    || module.metadata.get(func[step.inst].metadata, MdKind::Loop).is_none()
            }
            Op::Freeze => step
                .operands
                .iter()
                .all(|&slot| self.read(&frame.code, frame.first_register, slot).flaw().is_none()),
            Op::Call(_) | Op::Invoke(_) => module.call_site(func, step.inst).is_some_and(|site| {
                let is_defined = site.function.is_some_and(|callee| module.body(callee).is_some());
                is_defined || site.intrinsic().is_some() || !site.memory().overall().writes()
            }),
            Op::Alloca { .. } | Op::Ret | Op::Phi => true,
            op => op.is_computation(),
        }
    }

    /// `None` if an object has come or gone to life.
    fn changes_in(&self, later: &Self) -> Option<Changes> {
        let (first, later_first) = (self.frame().first_register, later.frame().first_register);
        let is_changed = |&index: &usize| {
            let value = &self.registers[index];
            *value != later.registers[later_first + index - first] && *value != poisoned(value)
        };
        let mut changes = Changes {
            registers: (first..self.registers.len()).filter(is_changed).collect(),
            ..Changes::default()
        };
        for (id, object) in self.memory.objects().filter(|(_, object)| !object.is_dead()) {
            let now = &later.memory[id];
            if now.life != object.life {
                return None;
            } else if !Rc::ptr_eq(&object.bytes, &now.bytes) {
                let pairs = object.bytes.iter().zip(&*now.bytes).enumerate();
                changes.bytes.extend(
                    pairs.filter(|(_, (old, new))| old != new && !old.poison).map(|(at, _)| (id, at)),
                );
            }
        }
        Some(changes)
    }

    fn make_poison(&mut self, changes: &Changes) {
        for &index in &changes.registers {
            self.registers[index] = poisoned(&self.registers[index]);
        }
        for &(object, offset) in &changes.bytes {
            Rc::make_mut(&mut self.memory[object].bytes)[offset] = Byte::POISON;
        }
    }
}

fn poisoned(value: &Val) -> Val {
    value.map_scalars(&mut |_| Val::Poison)
}

struct Search {
    steps_left: u64,
}

impl Search {
    /// The function that goes round for ever.
    fn find_cycle(&mut self, mut start: Machine) -> Option<GlobalId> {
        let anchor = self.anchor(start.clone())?;
        start.run_until(anchor);
        let (mut later, mut fewest) = (start.clone(), usize::MAX);
        // A counter that wraps makes the cycle many rounds long, and shows by coming back unchanged.
        for rounds in 1.. {
            let Some(changes) = self.go_round(&start, &mut later, 1) else { break };
            if changes.len() < fewest {
                fewest = changes.len();
                if self.repeats(start.clone(), changes, rounds) {
                    return Some(start.frame().code.func.id());
                }
            }
        }
        None
    }

    /// The step count at which the run is in its outermost loop or, if it nests ever deeper, enters a call.
    fn anchor(&mut self, mut scout: Machine) -> Option<u64> {
        let (until, mut shallowest) = (self.steps_left - self.steps_left / 4, scout.frames.len());
        let mut visits = BTreeMap::<usize, (u64, u64)>::new();
        while self.steps_left > until {
            if scout.frames.len() < shallowest {
                (shallowest, visits) = (scout.frames.len(), BTreeMap::new());
            }
            if scout.frames.len() == shallowest {
                visits.entry(scout.frame().pc).or_insert((0, scout.steps)).0 += 1;
            }
            self.step(&mut scout)?;
        }
        let in_loop = visits.into_values().filter(|&(count, _)| count > 1).min().map(|(_, steps)| steps);
        in_loop.or_else(|| Some(scout.frames.get(shallowest)?.entered_at))
    }

    fn repeats(&mut self, mut general: Machine, mut changes: Changes, rounds: u64) -> bool {
        for _ in 0..MOST_WIDENINGS {
            general.make_poison(&changes);
            match self.go_round(&general, &mut general.clone(), rounds) {
                Some(more) if more.len() == 0 => return true,
                Some(more) => changes = more,
                None => break,
            }
        }
        false
    }

    /// Runs `later` until it has come back so often to where `start` is, without leaving that call.
    fn go_round(&mut self, start: &Machine, later: &mut Machine, mut rounds: u64) -> Option<Changes> {
        while rounds > 0 {
            self.step(later).filter(|()| later.frames.len() >= start.frames.len())?;
            rounds -= u64::from(later.site() == start.site());
        }
        self.steps_left = self.steps_left.saturating_sub(start.memory.used() / 256);
        start.changes_in(later)
    }

    fn step(&mut self, machine: &mut Machine) -> Option<()> {
        let before = machine.steps;
        (self.steps_left > 0 && machine.is_quiet()).then(|| machine.run_until(before + 1))?;
        self.steps_left = self.steps_left.saturating_sub(machine.steps - before);
        (machine.ending.is_none() && machine.choices.turns_taken == 0).then_some(())
    }
}
