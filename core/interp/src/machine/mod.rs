//! The state of a run, and the loop that advances it.
//!
//! Calls push frames on an explicit stack, so a run can stop after any step. It is deterministic:
//! to go back, run a fresh machine for fewer steps.

mod access;
mod annotations;
mod assembly;
mod calls;
mod choices;
mod code;
mod codec;
mod constants;
mod control;
mod describe;
mod effects;
mod endless;
mod globals;
mod heap;
mod inspect;
mod library;
mod means;
mod promises;
mod shortcut;
mod startup;
mod types;
mod varargs;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use annotations::Expectation;
pub use calls::Invocation;
pub use calls::listed_callees;
pub use choices::{Choices, Reading};
use code::{Code, Plan, Step};
pub(crate) use control::Mark;
pub use describe::Site;
pub(crate) use describe::arg_names;
use globals::Program;
pub use globals::{Layout, reachable};
pub use inspect::{ObjectState, Totals};
use passlens_ir::{GlobalId, InstId, Module, Op};
pub use promises::allowed_access;
use smallvec::SmallVec;
pub use startup::{constructors, is_main};

use crate::ending::{Budget, Ending, Run, end, unsupported};
use crate::libc::{Runtime, Task};
use crate::memory::{Memory, ObjectId};
use crate::ops::Operation;
use crate::outside::Outside;
use crate::value::{Pointer, Val};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Executed instructions. A block of memory costs a step more for each 16 bytes, a value for each
    /// 32 lanes, members or words, and an edge for each 32 phis.
    pub steps: u64,
    /// Bytes of live objects, frames and unread output.
    pub memory: u64,
}

#[derive(Clone)]
struct Frame {
    pub code: Rc<Code>,
    /// The step that runs next or, further down the stack, the call that is under way.
    pub pc: usize,
    /// The step count when it was pushed, which tells it from other frames at its depth.
    pub entered_at: u64,
    first_register: usize,
    first_local: usize,
    varargs: Option<Pointer>,
}

impl Frame {
    pub fn step(&self) -> &Step {
        &self.code.steps[self.pc]
    }
}

/// Only this module sees its fields. Operations get an `Evaluator`, and library functions a `Call`.
#[derive(Clone)]
pub struct Machine {
    program: Rc<Program>,
    /// The function that was called from outside.
    entry: GlobalId,
    memory: Memory,
    frames: Vec<Frame>,
    registers: Vec<Val>,
    /// The stack objects of all frames, oldest first.
    locals: Vec<ObjectId>,
    watches: Vec<promises::Watch>,
    /// An access to an object below this address has more to check than the object itself.
    watched_below: u64,
    runtime: Runtime,
    /// The library functions that wait for a function of the program, each with the depth of its call.
    tasks: Vec<(usize, Task)>,
    /// The exception that is in flight.
    exception: Val,
    /// Whether this is a whole program, which ends by `exit`.
    is_program: bool,
    /// The calls that the outside has played, with the name of each callee.
    invented: BTreeMap<(GlobalId, InstId), Rc<str>>,
    /// Plays the functions that are only declared. Without it, calling one ends the run.
    outside: Option<Box<dyn Outside>>,
    choices: Choices,
    luck: fastrand::Rng,
    /// Why a difference from this run would prove nothing.
    doubt: Option<&'static str>,
    steps: u64,
    step_limit: u64,
    counts: Vec<u64>,
    ending: Option<Ending>,
}

impl Machine {
    fn new(program: Rc<Program>, entry: GlobalId, memory: Memory, step_limit: u64) -> Self {
        Self {
            program,
            entry,
            memory,
            frames: Vec::new(),
            registers: Vec::new(),
            locals: Vec::new(),
            watches: Vec::new(),
            watched_below: 0,
            runtime: Runtime::default(),
            tasks: Vec::new(),
            exception: Val::VOID,
            is_program: false,
            invented: BTreeMap::new(),
            outside: None,
            choices: Choices::default(),
            luck: fastrand::Rng::with_seed(0),
            doubt: None,
            steps: 0,
            step_limit,
            counts: Vec::new(),
            ending: None,
        }
    }

    pub fn module(&self) -> &Module {
        &self.program.module
    }

    pub(crate) fn memory_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }

    pub(crate) fn has_outside(&self) -> bool {
        self.outside.is_some()
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// `None` while it can go on.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// Runs until it has taken `steps` steps in all, or ends.
    pub fn run_until(&mut self, steps: u64) {
        while self.ending.is_none() && self.steps < steps {
            if let Err(ending) = self.advance(steps) {
                self.ending = Some(*ending);
            }
        }
    }

    pub fn finish(&mut self) -> &Ending {
        self.run_until(u64::MAX);
        self.ending.as_ref().expect("a run ends with its budget at the latest")
    }

    /// Takes shortcuts for as long as there are any, and then one step in full.
    fn advance(&mut self, until: u64) -> Run<()> {
        if self.steps >= self.step_limit {
            return end(Ending::Spent(Budget::Steps(self.step_limit)));
        }
        let until = until.min(self.step_limit);
        let Frame { code, mut pc, first_register, .. } = self.frame().clone();
        while self.steps < until {
            self.steps += 1;
            self.counts[code.first_count + pc] += 1;
            let Some(next) = self.shortcut(&code, first_register, pc) else {
                self.frame_mut().pc = pc;
                return self.execute(&code, &code.steps[pc]);
            };
            pc = next;
        }
        self.frame_mut().pc = pc;
        Ok(())
    }

    fn execute(&mut self, code: &Code, step: &Step) -> Run<()> {
        self.steps = self.steps.saturating_add(step.surcharge);
        let base = self.frame().first_register;
        let operands: SmallVec<[Val; 4]> =
            step.operands.iter().map(|&slot| self.read(code, base, slot).clone()).collect();
        let operation =
            Operation { flags: step.flags, operands: &operands, types: &step.types, result: step.ty };
        let result = match (&step.plan, step.op) {
            (Plan::Fail(ending), _) => return Err(ending.clone()),
            (Plan::Call(contract), _) => return self.call(code, step, contract, operation),
            (_, op) if op.is_terminator() => return self.terminate(code, step, &operands),
            (_, Op::LandingPad { cleanup }) => return self.land(cleanup, operation),
            (Plan::Gep(terms), _) => self.evaluator().gep(terms, operation)?,
            (Plan::Alloca(local), _) => self.alloca(local, operation)?,
            (_, Op::Load(access)) => self.load(step, access, &operands[0])?,
            (_, Op::Store(access)) => self.store(access, operation)?,
            (_, Op::Fence { ordering, scope }) => self.fence(ordering, scope)?,
            (_, Op::CmpXchg { access, failure, weak }) => {
                self.compare_exchange(access, failure, weak, operation)?
            }
            (_, Op::AtomicRmw { op, access }) => self.modify(op, access, operation)?,
            (_, Op::Freeze) => self.evaluator().freeze(&operands[0], step.ty)?,
            (_, Op::Phi) => self.evaluator().obey_fast_math(operands[0].clone(), operation)?,
            (_, Op::VaArg) => self.next_vararg(&operands[0], step.ty)?,
            (_, op) if op.is_computation() => self.compute_instruction(op, operation)?,
            (_, op) => return unsupported!("the instruction {}", op.mnemonic()),
        };
        self.complete(result)
    }

    /// Gives the current step its result and moves past it.
    fn complete(&mut self, result: Val) -> Run<()> {
        let frame = self.frames.last_mut().expect("a step belongs to a frame");
        self.registers[frame.first_register + frame.step().result as usize] = result;
        if matches!(frame.step().op, Op::Invoke(_)) {
            self.take_edge(0);
        } else {
            frame.pc += 1;
        }
        Ok(())
    }

    fn frame(&self) -> &Frame {
        self.frames.last().expect("a run that has not ended has a frame")
    }

    fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a run that has not ended has a frame")
    }

    /// Counts work on a block of memory against the budget.
    pub fn spend(&mut self, bytes: usize) {
        self.steps += bytes as u64 / 16;
    }
}
