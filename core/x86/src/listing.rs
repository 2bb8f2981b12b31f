//! One function's code line by line, with what each line comes from and where each value lives.

use std::collections::BTreeMap;
use std::ops::Range;

use passlens_ir::{BlockId, Function, InstId, Module, Value};

use crate::compile::{Compiler, for_target, select_function};
use crate::emit::{Body, Emitter};
use crate::error::Result;
use crate::linear::Linear;
use crate::machine::{Arg, Base, Block, Code, Inst, Op, Size};
use crate::select::Shapes;
use crate::{Error, Syntax, layout};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// In virtual registers.
    Selected,
    Allocated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The start of a block. Its text is empty if nothing jumps there.
    Label,
    Plain,
    /// Reads memory of the program's own.
    Load,
    Store,
    /// Writes a value that has no register to the stack.
    Spill,
    /// Reads such a value, as a move or as an operand.
    Reload,
    /// Moves a value to the register in which it is needed.
    Copy,
    /// Builds or removes the stack frame.
    Frame,
}

#[derive(Clone, Debug)]
pub struct Line {
    /// As in the assembly file, without the indentation.
    pub text: String,
    pub role: Role,
    pub block: BlockId,
    /// How many loops it is in.
    pub depth: u32,
    pub origin: Option<InstId>,
    /// A load of the IR that the instruction performs as well.
    pub folded: Option<InstId>,
    /// What a spill, a reload or a copy moves.
    pub moved: Option<Value>,
}

/// A register or a spill slot, and the values that it holds in turn.
#[derive(Clone, Debug)]
pub struct Lane {
    pub name: String,
    pub is_spill_slot: bool,
    /// Ranges of lines. A temporary has no value in the IR.
    pub stays: Vec<(Range<usize>, Option<Value>)>,
}

#[derive(Clone, Debug)]
pub struct Listing {
    pub lines: Vec<Line>,
    pub lanes: Vec<Lane>,
}

pub fn list(
    module: &Module,
    func: &Function,
    syntax: Syntax,
    stage: Stage,
) -> std::result::Result<Listing, Error> {
    let module = &*for_target(module).map_err(|unsupported| unsupported.within(None))?;
    build(module, func, syntax, stage)
        .map_err(|unsupported| unsupported.within(Some(&module.name_of(func.id()))))
}

fn build(module: &Module, func: &Function, syntax: Syntax, stage: Stage) -> Result<Listing> {
    let (mut compiler, mut linear) = (Compiler::default(), Linear::default());
    let mut code = select_function(module, func, &Shapes::default(), Code::default())?;
    compiler.prepare(&mut code);
    compiler.allocator.solve(&mut code, false, true)?;
    let frame = match stage {
        Stage::Selected => {
            layout::arrange(&mut code);
            None
        }
        Stage::Allocated => Some(compiler.finish(&mut code)?),
    };
    let occupancy = Occupancy::new(&compiler);
    let (body, mut lines, mut insts) =
        (Body::new(func, &code, frame.as_ref(), &mut linear), Vec::new(), Vec::new());
    Emitter::new(module, syntax).function(body, |label, inst, text| {
        if !inst.is_some_and(|inst| inst.op.is_directive()) {
            let moved = inst
                .and_then(|inst| occupancy.moved_by(inst))
                .and_then(|number| body.code.reg_values[number]);
            lines.push(Line { moved, ..line(&body.code.blocks[label], inst, text) });
            insts.push(inst.copied());
        }
    })?;
    Ok(Listing { lines, lanes: occupancy.lanes(&insts, &body.code.reg_values) })
}

fn line(block: &Block, inst: Option<&Inst>, text: &str) -> Line {
    Line {
        text: text.trim().to_owned(),
        role: inst.map_or(Role::Label, role),
        block: block.origin,
        depth: block.depth,
        origin: inst.and_then(|inst| inst.origin),
        folded: inst.and_then(|inst| inst.folded),
        moved: None,
    }
}

fn role(inst: &Inst) -> Role {
    match inst.accessed().map(|address| address.base) {
        _ if inst.point.is_none() && inst.op != Op::Jump => Role::Frame,
        Some(Base::Spill(_) | Base::Saved(_)) if inst.is_added && inst.is_store() => Role::Spill,
        Some(Base::Spill(_) | Base::Saved(_)) => Role::Reload,
        Some(Base::Constant(_) | Base::Got(_) | Base::ThreadOffset(_) | Base::ThreadPointer) => Role::Plain,
        Some(_) if inst.is_store() => Role::Store,
        Some(_) => Role::Load,
        None if inst.is_added => Role::Copy,
        None => Role::Plain,
    }
}

/// General registers, then SSE registers, then spill slots.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Home {
    Reg { is_sse: bool, number: usize },
    Spill(u32),
}

impl Home {
    fn of(arg: Arg) -> Option<Self> {
        match arg {
            Arg::Reg(reg) => Some(Home::Reg { is_sse: reg.is_sse(), number: reg.number() }),
            _ => match arg.as_address()?.base {
                Base::Spill(slot) => Some(Home::Spill(slot)),
                // To the allocator the value has never left its register.
                Base::Saved(reg) => Self::of(reg.into()),
                _ => None,
            },
        }
    }

    fn name(self) -> String {
        match self {
            Home::Reg { is_sse, number } => {
                crate::machine::Reg::new(number, is_sse).name(Size::Quad).to_owned()
            }
            Home::Spill(slot) => format!("slot {}", slot + 1),
        }
    }
}

/// For each home, the virtual registers that it holds, in the order of the allocator's time.
struct Occupancy(BTreeMap<Home, Vec<(Range<u32>, usize)>>);

impl Occupancy {
    fn new(compiler: &Compiler) -> Self {
        let mut homes: BTreeMap<Home, Vec<_>> = BTreeMap::new();
        for stay in compiler.allocator.stays() {
            let home = Home::of(stay.home).expect("a register or a spill slot");
            homes.entry(home).or_default().push((stay.times, stay.reg_number));
        }
        homes.values_mut().for_each(|stays| stays.sort_by_key(|(times, _)| times.start));
        Self(homes)
    }

    fn at(&self, home: Home, time: u32) -> Option<usize> {
        let stays = self.0.get(&home)?;
        let (times, number) = stays.get(stays.partition_point(|(times, _)| times.end <= time))?;
        times.contains(&time).then_some(*number)
    }

    fn moved_by(&self, inst: &Inst) -> Option<usize> {
        let time = 2 * inst.point?;
        if !inst.is_added {
            let slot = Home::of(inst.accessed()?.into())?;
            return self.at(slot, time);
        }
        let (to, from) =
            inst.result.map_or((inst.args[0], inst.args[1]), |result| (result.into(), inst.args[0]));
        let source = Home::of(from)?;
        self.at(source, time.saturating_sub(1)).or(self.at(Home::of(to)?, time)).or(self.at(source, time))
    }

    /// An instruction's line shows what it leaves behind, or else what it reads for the last time.
    /// Any other line shows what the next instruction finds.
    fn lanes(&self, insts: &[Option<Inst>], values: &[Option<Value>]) -> Vec<Lane> {
        let mut times = vec![None; insts.len()];
        for (line, inst) in insts.iter().enumerate().rev() {
            let next_finds = times.get(line + 1).copied().flatten().map(|[_, before]: [u32; 2]| [before; 2]);
            times[line] = match inst {
                Some(inst) => inst.point.map(|point| [2 * point + u32::from(!inst.is_added), 2 * point]),
                None => next_finds,
            };
        }
        let lane = |&home: &Home| {
            let holder =
                |times: &Option<[u32; 2]>| times.as_ref()?.iter().find_map(|&time| self.at(home, time));
            let holders: Vec<Option<usize>> = times.iter().map(holder).collect();
            let (mut stays, mut start) = (Vec::new(), 0);
            for run in holders.chunk_by(|first, second| first == second) {
                stays.extend(run[0].map(|number| (start..start + run.len(), values[number])));
                start += run.len();
            }
            Lane { name: home.name(), is_spill_slot: matches!(home, Home::Spill(_)), stays }
        };
        self.0.keys().map(lane).filter(|lane| !lane.stays.is_empty()).collect()
    }
}
