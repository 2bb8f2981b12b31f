//! Control flow. Each block is encoded once for all the paths that reach it, and a loop is either unrolled or
//! cut open at a header.

mod footprint;
mod guess;
mod header;
mod shape;
mod state;
mod variables;

use std::collections::BTreeMap;
use std::rc::Rc;

use passlens_ir::{BlockId, Function, InstId, Op};

pub(crate) use self::guess::{Context, Fact, Guess, Rung, Sort, VariableId, What};
pub(crate) use self::header::Header;
pub(super) use self::header::Meeting;
pub(crate) use self::shape::{Cycle, Part, Shape, reach};
pub(super) use self::state::{State, TOKEN_BITS};
pub(crate) use self::variables::Variable;
use super::memory::Kind;
use super::{Encoder, Encoding, End, Lanes, Term, uncovered};

/// An iteration from which no run leaves does not count against the bound, unless there are more than these.
const MOST_SURE_LAPS: u32 = 130;

pub(crate) enum Loops {
    /// So many iterations.
    Unroll(u32),
    Induct(Guess),
}

pub(super) struct Frame<'p> {
    pub func: &'p Function,
    pub shape: Rc<Shape>,
    pub args: Vec<Lanes>,
    /// The runs that wait at the start of each block.
    waiting: BTreeMap<BlockId, Vec<State>>,
    exits: Vec<(End, State, Lanes)>,
    /// The loops that induction is inside, from the outermost function on.
    context: Context,
}

impl<'p> Encoder<'_, 'p> {
    pub(super) fn frame(&self) -> &Frame<'p> {
        self.frames.last().expect("a function is running")
    }

    fn frame_mut(&mut self) -> &mut Frame<'p> {
        self.frames.last_mut().expect("a function is running")
    }

    pub(super) fn context(&self) -> &Context {
        &self.frame().context
    }

    /// Runs a function from the present state, and gives each way in which it is left.
    pub(super) fn run_body(
        &mut self,
        func: &'p Function,
        args: Vec<Lanes>,
    ) -> Encoding<Vec<(End, State, Lanes)>> {
        let (shape, first_own) = (self.pair.shape(self.side, func), self.trace.own.len());
        let waiting = BTreeMap::from([(func.entry(), vec![self.state.clone()])]);
        let context = self.frames.last().map(|caller| caller.context.clone()).unwrap_or_default();
        self.frames.push(Frame { func, shape: shape.clone(), args, waiting, exits: Vec::new(), context });
        self.run_parts(&shape.parts, None)?;
        let Frame { waiting, mut exits, .. } = self.frames.pop().expect("it was pushed");
        for (_, state, _) in &mut exits {
            let objects = self.trace.own.iter().zip(&mut state.status).skip(first_own);
            objects
                .filter(|(own, _)| own.kind != Kind::Heap)
                .for_each(|(_, status)| status.is_alive = Term::FALSE);
        }
        if waiting.is_empty() { Ok(exits) } else { uncovered!("this control flow") }
    }

    /// Runs all that waits in the parts, except at `stop`.
    fn run_parts(&mut self, parts: &[Part], stop: Option<BlockId>) -> Encoding<()> {
        for &part in parts {
            match part {
                Part::Block(block) if Some(block) == stop => {}
                Part::Block(block) => self.run_block(block)?,
                Part::Cycle(index) => {
                    let shape = self.frame().shape.clone();
                    match self.loops {
                        _ if !self.waits_in(&shape.cycles[index]) => {}
                        &Loops::Unroll(bound) => self.unroll(&shape.cycles[index], bound)?,
                        Loops::Induct(guess) => self.induct(&shape.cycles[index], guess)?,
                    }
                }
            }
        }
        Ok(())
    }

    fn waits_in(&self, cycle: &Cycle) -> bool {
        cycle.blocks.iter().any(|block| self.frame().waiting.contains_key(block))
    }

    fn arrivals(&mut self, block: BlockId) -> Option<State> {
        let states = self.frame_mut().waiting.remove(&block)?;
        self.merge(states)
    }

    fn unroll(&mut self, cycle: &Cycle, bound: u32) -> Encoding<()> {
        let departures = |encoder: &Self| {
            let outside = encoder.frame().waiting.iter().filter(|(block, _)| !cycle.blocks.contains(block));
            outside.map(|(_, states)| states.len()).sum::<usize>()
        };
        let (mut doubtful, mut sure) = (0, 0);
        // The header runs once more than a body that comes after the test.
        while self.waits_in(cycle) && doubtful <= bound && sure < MOST_SURE_LAPS.max(bound + 1) {
            let before = departures(self);
            self.run_parts(&cycle.parts, None)?;
            *(if departures(self) > before { &mut doubtful } else { &mut sure }) += 1;
        }
        let rest = self.arrivals(cycle.header);
        self.trace.cut_off.extend(rest.map(|state| state.path));
        Ok(())
    }

    fn run_block(&mut self, block: BlockId) -> Encoding<()> {
        let Some(state) = self.arrivals(block) else { return Ok(()) };
        self.state = state;
        let func = self.func();
        for inst in func.insts(block).filter(|&inst| !func[inst].op.is_phi()) {
            match func[inst].op.is_terminator() {
                _ if self.state.path == Term::FALSE => break,
                true => self.terminate(block, inst)?,
                false => self.execute(inst)?,
            }
        }
        Ok(())
    }

    fn terminate(&mut self, block: BlockId, inst: InstId) -> Encoding<()> {
        self.count_instruction()?;
        let (func, operands) = (self.func(), self.func().operands(inst));
        let mut edges: Vec<(BlockId, Term)> = Vec::new();
        match (func[inst].op, func.named_blocks(inst)) {
            (Op::Unreachable, _) => self.undefined_if(Term::TRUE),
            (Op::Ret | Op::Resume, _) => {
                let value =
                    operands.first().map_or_else(|| Ok(Lanes::new()), |&value| self.operand(value))?;
                if func[inst].op == Op::Ret { self.leave(End::Return, value) } else { self.resume(value) }
            }
            (Op::Br, &[next]) => edges.push((next, Term::TRUE)),
            (Op::Invoke(_), &[normal, unwind]) => {
                let result = self.call(inst, Some(unwind))?;
                self.define(inst, result);
                edges.push((normal, Term::TRUE));
            }
            (op @ (Op::CondBr | Op::Switch), targets) => {
                let value = self.operand(operands[0])?[0];
                let value = self.settle(value);
                for (index, &target) in targets.iter().enumerate().skip(1) {
                    edges.push((
                        target,
                        if op == Op::CondBr {
                            !value
                        } else {
                            value.equals(self.operand(operands[index])?[0].bits)
                        },
                    ));
                }
                edges.insert(0, (targets[0], !Term::any(edges.iter().map(|edge| edge.1))));
            }
            (op, _) => return uncovered!("{}", op.mnemonic()),
        }
        let mut by_target: Vec<(BlockId, Term)> = Vec::new();
        for (target, condition) in edges {
            match by_target.iter_mut().find(|known| known.0 == target) {
                Some(known) => known.1 |= condition,
                None => by_target.push((target, condition)),
            }
        }
        by_target.into_iter().try_for_each(|(target, condition)| self.take_edge(block, target, condition))
    }

    /// Sends the runs on which `condition` holds along an edge.
    pub(super) fn take_edge(&mut self, from: BlockId, to: BlockId, condition: Term) -> Encoding<()> {
        let (func, path, shape) = (self.func(), self.state.path & condition, self.frame().shape.clone());
        if path == Term::FALSE {
            return Ok(());
        }
        let live = shape.live.get(&to).into_iter().flatten();
        let mut values: BTreeMap<_, _> =
            live.filter_map(|inst| Some((*inst, self.state.values.get(inst)?.clone()))).collect();
        for phi in func.phis(to) {
            let value = self.operand(func.incoming_from(phi, from).expect("it has a value for each edge"))?;
            values.insert(phi, self.obey_fast_math(&func[phi], value)?);
        }
        let kept = std::mem::replace(&mut self.state.values, values);
        let state = State { path, ..self.state.clone() };
        self.state.values = kept;
        self.frame_mut().waiting.entry(to).or_default().push(state);
        Ok(())
    }

    /// The runs that are here leave the function.
    pub(super) fn leave(&mut self, end: End, result: Lanes) {
        let state = State { values: BTreeMap::new(), ..self.state.clone() };
        if state.path != Term::FALSE {
            self.frame_mut().exits.push((end, state, result));
        }
    }
}
