//! Runs a function on all inputs at once, and writes down what it does as terms.
//!
//! The optimized function, the *target*, is encoded first, and then the original, the *source*. Both draw on one
//! [`World`]: the arguments, the memory that the caller provides, and the responses of the outside.
//!
//! The two sides may err in opposite directions only. The target may get more behaviours and more undefined
//! behaviour than it has, and the source fewer. Either can only cost a proof.

mod calls;
mod choices;
mod control;
mod memory;
mod promises;
mod trace;
mod undef;
mod values;
mod world;

use passlens_ir::{Function, GlobalId, InstId, Module, Op, Value};
use rustc_hash::FxHashMap;

pub(super) use self::calls::Licence;
pub(super) use self::choices::{Choice, Freedom};
pub(super) use self::control::{
    Context, Cycle, Fact, Guess, Header, Loops, Part, Rung, Shape, Sort, Variable, VariableId, What, reach,
};
use self::control::{Frame, State};
pub(super) use self::memory::{
    Byte, Kind, Memory, OBJECT_BITS, Objects, Place, Pointer, Region, Status, alternatives, same_object,
};
pub(super) use self::trace::{End, Event, Shown, Sight, Trace, Write};
pub(super) use self::values::{Lanes, Scalar, compare};
pub(super) use self::world::World;
use super::logic::Term;
use super::pair::{Pair, Side};

/// The error says what the encoding does not cover.
pub(super) type Encoding<T> = Result<T, String>;

macro_rules! uncovered {
    ($($text:tt)*) => { Err(format!("the prover does not cover {}", format_args!($($text)*))) };
}
pub(super) use uncovered;

struct Encoder<'a, 'p> {
    pair: &'p Pair<'p>,
    module: &'p Module,
    side: Side,
    world: &'a mut World,
    loops: &'a Loops,
    /// The function itself, and the callees that are followed into.
    frames: Vec<Frame<'p>>,
    /// The place of each global that was met among the world's.
    globals: FxHashMap<GlobalId, usize>,
    state: State,
    trace: Trace,
}

/// The source's trace, then the target's.
pub(super) fn encode<'p>(pair: &'p Pair<'p>, world: &mut World, loops: &Loops) -> Encoding<[Trace; 2]> {
    let mut run = |side| {
        let (module, state) = (pair.module(side), State::initial());
        let trace = Trace::default();
        let mut encoder = Encoder {
            pair,
            module,
            side,
            world,
            loops,
            frames: Vec::new(),
            globals: FxHashMap::default(),
            state,
            trace,
        };
        encoder.run_from_entry().map(|()| encoder.trace)
    };
    let target = run(Side::Target)?;
    Ok([run(Side::Source)?, target])
}

impl<'p> Encoder<'_, 'p> {
    fn func(&self) -> &'p Function {
        self.frames.last().expect("a function is running").func
    }

    fn is_source(&self) -> bool {
        self.side == Side::Source
    }

    /// The behaviour is undefined if the run gets here and `condition` can hold.
    fn undefined_if(&mut self, condition: Term) {
        let may_hold = self.world.may_hold(self.side, condition);
        self.trace.undefined.push(self.state.path & may_hold);
    }

    /// The one value that a branch, an address or `noundef` demands.
    fn settle(&mut self, scalar: Scalar) -> Term {
        let plain = self.world.undef.plain(scalar.bits);
        let varies = self.world.undef.varies(scalar.bits);
        self.undefined_if(scalar.poison | varies);
        plain
    }

    fn operand(&mut self, value: Value) -> Encoding<Lanes> {
        match value {
            Value::Const(constant) => self.constant(constant),
            Value::Arg(arg) => Ok(self.frame().args[arg.as_u32() as usize].clone()),
            Value::Inst(inst) => {
                self.state.values.get(&inst).cloned().map_or_else(|| uncovered!("this control flow"), Ok)
            }
        }
    }

    /// Each use of an `undef` may see another value.
    fn operands(&mut self, values: &[Value]) -> Encoding<Vec<Lanes>> {
        let mut operands = values.iter().map(|&value| self.operand(value)).collect::<Encoding<Vec<_>>>()?;
        self.world.undef.separate(&mut operands);
        Ok(operands)
    }

    fn define(&mut self, inst: InstId, mut result: Lanes) {
        for lane in &mut result {
            *lane = self.world.undef.limited(*lane);
            if !self.is_source() {
                self.world.choices.offer(lane.bits);
            }
        }
        self.state.values.insert(inst, result);
    }

    fn count_instruction(&mut self) -> Encoding<()> {
        self.world.steps += 32;
        self.world.within_budget()
    }

    /// An instruction that is neither a phi nor a terminator.
    fn execute(&mut self, inst: InstId) -> Encoding<()> {
        self.count_instruction()?;
        let func = self.func();
        let result = match func[inst].op {
            Op::Call(_) => self.call(inst, None)?,
            Op::Alloca { .. } => self.alloca(inst)?,
            Op::Load(access) if access.is_simple() => self.load(inst, access)?,
            Op::Store(access) if access.is_simple() => self.store(inst, access)?,
            Op::Load(_) | Op::Store(_) | Op::CmpXchg { .. } | Op::AtomicRmw { .. } | Op::Fence { .. } => {
                self.ordered_access(inst)?
            }
            Op::LandingPad { .. } => self.landing_pad(inst)?,
            _ => self.compute(&func[inst], func.operands(inst))?,
        };
        self.define(inst, result);
        Ok(())
    }
}
