//! Register allocation, by `regalloc2`.

pub mod cold_calls;
pub mod crowding;
mod problem;

use cold_calls::Saver;
use problem::Problem;
use regalloc2::{self as ra, Allocation, Edit, InstOrEdit, RegClass};
use smallvec::SmallVec;

use crate::error::{Result, refuse};
use crate::machine::{Address, Arg, Base, Code, Inst, Op, Reg, RegSet, Size};

/// Holds the buffers that one function leaves to the next.
#[derive(Default)]
pub struct Allocator {
    problem: Problem,
    context: ra::Ctx,
}

/// The registers and the stack that an allocation takes.
pub struct Needs {
    pub callee_saved: Vec<Reg>,
    pub saved_at_calls: RegSet,
    pub spill_slots: u32,
}

/// One stretch of a live range. Each instruction has two times: twice its point, and one more.
pub struct Stay {
    pub reg_number: usize,
    pub home: Arg,
    pub times: std::ops::Range<u32>,
}

impl Allocator {
    /// Decides where each value lives, and leaves the code in its virtual registers.
    pub fn solve(&mut self, code: &mut Code, checked: bool, traced: bool) -> Result<()> {
        self.problem.describe(code);
        if traced {
            self.problem.trace_registers();
        }
        let environment = problem::environment(code.needs_frame_pointer);
        let options = ra::RegallocOptions { validate_ssa: checked, ..Default::default() };
        let output = match ra::run_with_ctx(&self.problem, &environment, &options, &mut self.context) {
            Ok(output) => output,
            Err(error) => return refuse(format!("this function, as register allocation failed ({error})")),
        };
        if checked {
            let mut checker = ra::checker::Checker::new(&self.problem, &environment);
            checker.prepare(output);
            checker.run().or_else(|errors| {
                refuse(format!("this function, as its allocation is wrong ({errors:?})"))
            })?;
        }
        Ok(())
    }

    pub fn stays(&self) -> impl Iterator<Item = Stay> {
        self.context.output.debug_locations.iter().map(|&(number, from, to, home)| Stay {
            reg_number: number as usize,
            home: location(home),
            times: from.to_index()..to.to_index(),
        })
    }

    /// Puts physical registers in, with the moves, spills and reloads that they need.
    pub fn apply(&self, code: &mut Code, old: &mut Vec<Inst>) -> Needs {
        let output = &self.context.output;
        std::mem::swap(&mut code.insts, old);
        code.insts.clear();
        let has_cold_calls = old.iter().any(|inst| inst.op == Op::ColdCall);
        let across = if has_cold_calls { cold_calls::live_across(&self.problem, output) } else { Vec::new() };
        let mut saver = Saver::new(code.has_vectors);
        for number in 0..code.order.len() {
            let (label, start) = (code.order[number], code.insts.len());
            let mut insts =
                old[code.blocks[label].insts.clone()].iter().filter(|it| it.op != Op::Removed).peekable();
            for item in output.block_insts_and_edits(&self.problem, ra::Block::new(number)) {
                let next = **insts.peek().expect("a terminator comes last");
                let (inst, point) = match item {
                    InstOrEdit::Inst(point) => {
                        (rewrite(next, output.inst_allocs(point)), insts.next().and(Some(point)))
                    }
                    InstOrEdit::Edit(&Edit::Move { from, to }) => {
                        (copy(location(from), location(to), code.has_vectors).added_before(&next), None)
                    }
                };
                if let (Op::ColdCall, Some(point)) = (inst.op, point) {
                    saver.call(code, inst, output.inst_allocs(point), across[point.index()]);
                    continue;
                }
                if has_cold_calls {
                    let touched = cold_calls::touched(&self.problem, output, &item);
                    saver.prepare(touched, &next, insts.peek().is_none(), &mut code.insts);
                }
                code.insts.push(inst);
            }
            let block = &mut code.blocks[label];
            (block.insts, block.params, block.args) =
                (start..code.insts.len(), SmallVec::new(), SmallVec::new());
        }
        let targets = output.edits.iter().map(|(_, Edit::Move { to, .. })| to);
        let used: ra::PRegSet =
            output.allocs.iter().chain(targets).filter_map(|home| home.as_reg()).collect();
        let is_used = |reg: &Reg| used.contains(ra::PReg::new(reg.number(), RegClass::Int));
        Needs {
            callee_saved: Reg::CALLEE_SAVED.into_iter().filter(is_used).collect(),
            saved_at_calls: saver.ever_saved,
            spill_slots: output.num_spillslots as u32,
        }
    }
}

fn location(home: Allocation) -> Arg {
    match home.as_reg() {
        Some(reg) => Reg::new(reg.hw_enc(), reg.class() == RegClass::Float).into(),
        None => Address::new(Base::Spill(home.index() as u32), 0).into(),
    }
}

/// Always all 64 bits, because the selector counts on what it knows of the upper ones.
fn copy(from: Arg, to: Arg, has_vectors: bool) -> Inst {
    let mov = |reg: Reg| match reg.is_sse() {
        true if has_vectors => (Op::Movups, Size::Octa),
        true => (Op::FloatMov, Size::Quad),
        false => (Op::Mov, Size::Quad),
    };
    match (from, to) {
        (Arg::Reg(from), Arg::Reg(to)) if to.is_sse() => Inst::unary(Op::Movaps, Size::Octa, to, from),
        (from, Arg::Reg(to)) => Inst::unary(mov(to).0, mov(to).1, to, from),
        (Arg::Reg(from), to) => Inst::effect(mov(from).0, mov(from).1, to, from),
        _ => unreachable!("the allocator never moves from slot to slot"),
    }
}

fn rewrite(mut inst: Inst, homes: &[Allocation]) -> Inst {
    let mut homes = homes.iter().map(|&home| location(home));
    let mut next = || homes.next().expect("an allocation for each operand");
    let in_reg = |home: Arg| home.as_reg().expect("a register constraint");
    for arg in &mut inst.args {
        match arg {
            Arg::Reg(reg) if reg.is_virtual() => *arg = next(),
            _ => arg.regs_mut().filter(|reg| reg.is_virtual()).for_each(|reg| *reg = in_reg(next())),
        }
    }
    inst.result = inst.result.map(|result| if result.is_virtual() { in_reg(next()) } else { result });
    if inst.tied {
        inst.args[0] = inst.result.expect("a tied instruction has a result").into();
    }
    inst
}
