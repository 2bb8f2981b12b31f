//! A function made ready to run: operands become slots, phis become moves along edges, and
//! whatever can be looked up once is looked up.

use std::rc::Rc;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use passlens_ir::*;
use rustc_hash::FxHashMap;

use super::annotations::{Contract, Expectation};
use crate::ending::{Ending, Run};
use crate::ops::GepTerm;
use crate::{Machine, Val};

/// Work on so many parts of values, or phis, counts as one more step.
pub(super) const PARTS_PER_STEP: u64 = 32;

/// A register of the frame or, with the highest bit set, a constant of the code.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Slot(u32);

impl Slot {
    const CONSTANT: u32 = 1 << 31;
}

pub(crate) struct Code {
    pub func: Arc<Function>,
    pub steps: Vec<Step>,
    pub edges: Vec<Edge>,
    constants: Vec<Val>,
    /// The arguments have the first registers, and all instructions without a result share the last.
    pub registers: SecondaryMap<InstId, u32>,
    pub register_count: usize,
    /// The [parts](Machine::parts) of all the values that a frame can hold.
    pub frame_size: u64,
    /// Where the counts of its steps start among those of the machine.
    pub first_count: usize,
}

pub(crate) struct Step {
    pub inst: InstId,
    pub op: Op,
    pub ty: TypeId,
    pub flags: Flags,
    pub result: u32,
    pub first_edge: usize,
    pub operands: Box<[Slot]>,
    pub types: Box<[TypeId]>,
    pub plan: Plan,
    /// The further steps that it counts for, if it works on very wide values.
    pub surcharge: u64,
}

pub(crate) struct Edge {
    pub target: usize,
    /// For each phi of the target, its register and its value.
    pub moves: Rc<[(u32, Slot)]>,
}

/// What was worked out about a step beforehand.
pub(crate) enum Plan {
    General,
    /// Its operands and its result are scalars that fit a word.
    Words {
        width: u32,
        result_width: u32,
    },
    /// A load or a store, with nothing special about it, of a scalar that fills `size` bytes.
    Word {
        size: usize,
    },
    /// A load whose metadata says something of its result.
    Annotated(Box<Expectation>),
    Gep(Box<[GepTerm]>),
    Alloca(Local),
    /// The edge of each case.
    Switch(FxHashMap<ApInt, usize>),
    Call(Box<Contract>),
    /// It cannot be run, which matters only if it is reached.
    Fail(Box<Ending>),
}

pub(crate) struct Local {
    pub name: Rc<str>,
    pub size: u64,
    pub align: u64,
    pub element: TypeId,
    /// Whether it waits for a `lifetime.start`.
    pub dormant: bool,
}

type Moves = FxHashMap<(BlockId, BlockId), Run<Rc<[(u32, Slot)]>>>;

struct Compiler<'a> {
    machine: &'a mut Machine,
    module: &'a Module,
    func: &'a Function,
    code: Code,
    slots: FxHashMap<ConstId, Slot>,
}

impl Machine {
    pub(super) fn code(&mut self, func: &Arc<Function>) -> Rc<Code> {
        let program = self.program.clone();
        let known = program.codes.borrow()[func.id()].clone();
        let code = known.unwrap_or_else(|| {
            let code = Rc::new(compile(self, &program.module, func, program.step_count.get()));
            program.step_count.set(code.first_count + code.steps.len());
            program.codes.borrow_mut()[func.id()] = Some(code.clone());
            code
        });
        self.counts.resize(program.step_count.get(), 0);
        code
    }

    #[inline(always)]
    pub(super) fn read<'a>(&'a self, code: &'a Code, first_register: usize, slot: Slot) -> &'a Val {
        match slot.0.checked_sub(Slot::CONSTANT) {
            Some(constant) => &code.constants[constant as usize],
            None => &self.registers[first_register + slot.0 as usize],
        }
    }
}

fn compile(machine: &mut Machine, module: &Module, func: &Arc<Function>, first_count: usize) -> Code {
    let results: Vec<InstId> = func.all_insts().filter(|&inst| func[inst].ty != TypeId::VOID).collect();
    let register_count = func.args().len() + results.len() + 1;
    let mut registers = SecondaryMap::with_default(register_count as u32 - 1);
    for (register, &inst) in (func.args().len() as u32..).zip(&results) {
        registers[inst] = register;
    }
    let (steps, edges, constants, frame_size, slots) = Default::default();
    let code = Code {
        func: func.clone(),
        steps,
        edges,
        constants,
        registers,
        register_count,
        frame_size,
        first_count,
    };
    let mut compiler = Compiler { machine, module, func, code, slots };
    // A value that is too large is never made, and takes only its register.
    let sizes = results.iter().map(|&inst| compiler.machine.parts(func[inst].ty).unwrap_or(1));
    compiler.code.frame_size = sizes.sum::<u64>() + func.args().len() as u64 + 1;
    let moves = compiler.moves();
    let mut starts = SecondaryMap::<BlockId, usize>::new();
    let mut targets = Vec::new();
    for block in func.blocks() {
        starts[block] = compiler.code.steps.len();
        // A phi needs a step of its own only to apply fast-math flags.
        for inst in func.insts(block).filter(|&inst| !func[inst].op.is_phi() || !func[inst].flags.is_empty())
        {
            compiler.add_step(inst, &moves);
        }
        targets.extend(func.successors(block));
    }
    for (edge, target) in compiler.code.edges.iter_mut().zip(targets) {
        edge.target = starts[target];
    }
    compiler.code
}

impl Compiler<'_> {
    fn slot(&mut self, value: Value) -> Run<Slot> {
        Ok(match value {
            Value::Arg(arg) => Slot(arg.as_u32()),
            Value::Inst(inst) => Slot(self.code.registers[inst]),
            Value::Const(constant) if self.slots.contains_key(&constant) => self.slots[&constant],
            Value::Const(constant) => {
                let slot = Slot(Slot::CONSTANT + self.code.constants.len() as u32);
                self.code.constants.push(self.machine.constant(constant)?);
                *self.slots.entry(constant).or_insert(slot)
            }
        })
    }

    fn moves(&mut self) -> Moves {
        let func = self.func;
        let mut moves = FxHashMap::<_, Vec<Run<(u32, Slot)>>>::default();
        for phi in func.blocks().flat_map(|block| func.phis(block)) {
            for (from, value) in func.incoming(phi) {
                let entry = self.slot(value).map(|slot| (self.code.registers[phi], slot));
                let list = moves.entry((from, func.block_of(phi))).or_default();
                if list.last() != Some(&entry) {
                    list.push(entry);
                }
            }
        }
        moves.into_iter().map(|(edge, list)| (edge, list.into_iter().collect())).collect()
    }

    fn add_step(&mut self, inst: InstId, moves: &Moves) {
        let Inst { op, ty, flags, .. } = self.func[inst];
        let itself = [inst.into()];
        let values = match op {
            Op::Phi => &itself,
            Op::Switch => &self.func.operands(inst)[..1],
            _ => self.func.operands(inst),
        };
        let types: Box<[TypeId]> =
            values.iter().map(|&value| self.module.type_of(self.func, value)).collect();
        let first_edge = self.code.edges.len();
        let edges = if op.is_terminator() { self.add_edges(inst, moves) } else { Ok(()) };
        let operands = edges.and_then(|()| values.iter().map(|&value| self.slot(value)).collect());
        let widest = types.iter().chain([&ty]).try_fold(0, |most, &ty| Ok(self.machine.parts(ty)?.max(most)));
        let surcharge = widest.as_ref().map_or(0, |parts| parts / PARTS_PER_STEP);
        let planned = widest.and(operands).and_then(|operands| Ok((operands, self.plan(inst, &types)?)));
        let (operands, plan) = planned.unwrap_or_else(|ending| (Box::default(), Plan::Fail(ending)));
        let result = self.code.registers[inst];
        self.code.steps.push(Step {
            inst,
            op,
            ty,
            flags,
            result,
            first_edge,
            operands,
            types,
            plan,
            surcharge,
        });
    }

    fn add_edges(&mut self, terminator: InstId, moves: &Moves) -> Run<()> {
        let mut outcome = Ok(());
        for &target in self.func.named_blocks(terminator) {
            let found = moves.get(&(self.func.block_of(terminator), target)).cloned().transpose();
            let moves = found.map_err(|ending| outcome = Err(ending)).ok().flatten().unwrap_or_default();
            self.code.edges.push(Edge { target: 0, moves });
        }
        outcome
    }

    fn plan(&mut self, inst: InstId, types: &[TypeId]) -> Run<Plan> {
        let (func, module, machine) = (self.func, self.module, &*self.machine);
        let Inst { op, ty, metadata, .. } = func[inst];
        let word_width =
            |ty| machine.width(ty).ok().filter(|&width| width <= 64 && !module.types.is_vector(ty));
        Ok(match op {
            Op::Binary(_) | Op::ICmp(_) | Op::Cast(_) => match (word_width(types[0]), word_width(ty)) {
                (Some(width), Some(result_width)) => Plan::Words { width, result_width },
                _ => Plan::General,
            },
            Op::Load(access) | Op::Store(access) => {
                let expectation = Expectation::of_metadata(module, metadata);
                let invariant = module.metadata.get(metadata, MdKind::InvariantLoad).is_some();
                let plain = access.ordering == Ordering::NotAtomic && !invariant && !module.layout.big_endian;
                match word_width(if ty == TypeId::VOID { types[0] } else { ty }) {
                    _ if !expectation.is_empty() => Plan::Annotated(Box::new(expectation)),
                    Some(width) if plain && width.is_multiple_of(8) => {
                        Plan::Word { size: width as usize / 8 }
                    }
                    _ => Plan::General,
                }
            }
            Op::Gep { source } => {
                Plan::Gep(machine.gep_terms(source, &func.operands(inst)[1..], &types[1..])?)
            }
            Op::Alloca { allocated, align, .. } => Plan::Alloca(Local {
                name: func[inst]
                    .name
                    .map_or("an alloca".into(), |name| format!("%{}", module.symbols.text(name)).into()),
                size: machine.alloc_size(allocated)?,
                align: align.bytes(),
                element: machine.element_of(allocated),
                dormant: func
                    .users(inst)
                    .any(|user| module.intrinsic(func, user) == Some(Intrinsic::LifetimeStart)),
            }),
            Op::Switch => {
                let case = |(index, &value)| Some((module.constants.as_int(value)?.clone(), index));
                Plan::Switch(func.operands(inst).iter().enumerate().skip(1).filter_map(case).collect())
            }
            Op::Call(call) | Op::Invoke(call) => {
                Plan::Call(Box::new(Contract::new(module, call.attrs, metadata)))
            }
            _ => Plan::General,
        })
    }
}
