//! The machine code as `regalloc2` wants to see it: numbered in order, with a constraint on each operand.

use cranelift_entity::SecondaryMap;
use regalloc2::{self as ra, InstRange, Operand, PReg, PRegSet, RegClass, VReg};
use smallvec::SmallVec;

use crate::machine::{Code, Inst, Label, Op, Reg};

fn class(reg: Reg) -> RegClass {
    if reg.is_sse() { RegClass::Float } else { RegClass::Int }
}

fn vreg(reg: Reg) -> VReg {
    VReg::new(reg.number(), class(reg))
}

fn preg(reg: Reg) -> PReg {
    PReg::new(reg.number(), class(reg))
}

fn caller_saved() -> impl Iterator<Item = Reg> {
    let general =
        (0..16).map(Reg::general).filter(|reg| *reg != Reg::RSP && !Reg::CALLEE_SAVED.contains(reg));
    general.chain((0..Reg::SCRATCH.number()).map(Reg::sse))
}

pub fn environment(has_frame_pointer: bool) -> ra::MachineEnv {
    let of_class = |is_sse| caller_saved().filter(|reg| reg.is_sse() == is_sse).map(preg).collect();
    let callee_saved = Reg::CALLEE_SAVED.into_iter().filter(|&reg| reg != Reg::RBP || !has_frame_pointer);
    ra::MachineEnv {
        preferred_regs_by_class: [of_class(false), of_class(true), PRegSet::empty()],
        non_preferred_regs_by_class: [callee_saved.map(preg).collect(), PRegSet::empty(), PRegSet::empty()],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

#[derive(Default)]
struct Block {
    insts: (usize, usize),
    successors: SmallVec<[ra::Block; 2]>,
    predecessors: SmallVec<[ra::Block; 2]>,
    params: SmallVec<[VReg; 2]>,
    args: SmallVec<[VReg; 2]>,
    is_rare: bool,
}

#[derive(Default)]
pub struct Problem {
    /// Each instruction's operation, and where its operands start and end.
    insts: Vec<(Op, u32, u32)>,
    operands: Vec<Operand>,
    blocks: Vec<Block>,
    reg_count: usize,
    call_clobbers: PRegSet,
    has_vectors: bool,
    /// The registers whose live ranges are wanted.
    traced: Vec<(VReg, ra::Inst, ra::Inst, u32)>,
}

impl Problem {
    /// Also gives each instruction its point.
    pub fn describe(&mut self, code: &mut Code) {
        self.insts.clear();
        self.operands.clear();
        self.blocks.clear();
        self.traced.clear();
        self.has_vectors = code.has_vectors;
        self.blocks.resize_with(code.order.len(), Block::default);
        (self.reg_count, self.call_clobbers) = (code.reg_count(), caller_saved().map(preg).collect());
        let mut numbers: SecondaryMap<Label, u32> = SecondaryMap::with_capacity(code.blocks.len());
        code.order.iter().zip(0..).for_each(|(&label, number)| numbers[label] = number);
        for (number, &label) in code.order.iter().enumerate() {
            let (source, start) = (&code.blocks[label], self.insts.len());
            for index in source.insts.clone() {
                if code.insts[index].op != Op::Removed {
                    code.insts[index].point = Some(self.insts.len() as u32);
                    self.add_inst(code, &code.insts[index]);
                }
            }
            for edge in &source.successors {
                self.blocks[number].successors.push(ra::Block(numbers[edge.to]));
                self.blocks[numbers[edge.to] as usize].predecessors.push(ra::Block::new(number));
            }
            let block = &mut self.blocks[number];
            (block.insts, block.is_rare) = ((start, self.insts.len()), source.is_rare);
            block.params.extend(source.params.iter().copied().map(vreg));
            block.args.extend(source.args.iter().copied().map(vreg));
        }
    }

    /// The order of the operands is that of [`super::rewrite`].
    fn add_inst(&mut self, code: &Code, inst: &Inst) {
        let start = self.operands.len() as u32;
        // A spilled value may be read from its slot, by one operand at most.
        let from_slot = [1, 0].into_iter().find(|&position| inst.accepts_memory(position));
        for (position, mut arg) in inst.args.into_iter().enumerate() {
            self.operands.extend(arg.regs_mut().filter(|reg| reg.is_virtual()).map(
                |&mut reg| match position {
                    _ if from_slot == Some(position) && inst.result.is_none_or(Reg::is_virtual) => {
                        Operand::any_use(vreg(reg))
                    }
                    1 if inst.op.is_shift() => Operand::reg_fixed_use(vreg(reg), preg(Reg::RCX)),
                    _ => Operand::reg_use(vreg(reg)),
                },
            ));
        }
        if let Some(result) = inst.result.filter(|result| result.is_virtual()).map(vreg) {
            self.operands.push(if inst.tied {
                Operand::reg_reuse_def(result, 0)
            } else {
                Operand::reg_def(result)
            });
        }
        for implicit in code.implicit_of(inst) {
            let (value, reg) = (vreg(implicit.value), preg(implicit.reg));
            self.operands.push(match (inst.op, implicit.is_written) {
                (Op::ColdCall, true) => Operand::reg_def(value),
                (Op::ColdCall, false) => Operand::any_use(value),
                (_, true) => Operand::reg_fixed_def(value, reg),
                (_, false) => Operand::reg_fixed_use(value, reg),
            });
        }
        self.insts.push((inst.op, start, self.operands.len() as u32));
    }

    /// Asks where each register lives. That does not change the allocation.
    pub fn trace_registers(&mut self) {
        let defined = self.operands.iter().filter(|it| it.kind() == ra::OperandKind::Def).map(|it| it.vreg());
        let all = defined.chain(self.blocks.iter().flat_map(|block| block.params.iter().copied()));
        self.traced
            .extend(all.map(|reg| (reg, ra::Inst(0), ra::Inst::new(self.insts.len()), reg.vreg() as u32)));
        self.traced.sort_by_key(|entry| entry.0.vreg());
    }
}

impl ra::Function for Problem {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn num_vregs(&self) -> usize {
        self.reg_count
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block(0)
    }

    fn block_insns(&self, block: ra::Block) -> InstRange {
        let (start, end) = self.blocks[block.index()].insts;
        InstRange::new(ra::Inst::new(start), ra::Inst::new(end))
    }

    fn block_succs(&self, block: ra::Block) -> &[ra::Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: ra::Block) -> &[ra::Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: ra::Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn branch_blockparams(&self, block: ra::Block, _: ra::Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].args
    }

    fn is_block_cold(&self, block: ra::Block) -> bool {
        self.blocks[block.index()].is_rare
    }

    fn is_ret(&self, inst: ra::Inst) -> bool {
        self.insts[inst.index()].0.leaves_function()
    }

    fn is_branch(&self, inst: ra::Inst) -> bool {
        self.insts[inst.index()].0.goes_to_successor()
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[Operand] {
        let (_, start, end) = self.insts[inst.index()];
        &self.operands[start as usize..end as usize]
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> PRegSet {
        if !self.insts[inst.index()].0.clobbers_registers() {
            return PRegSet::empty();
        }
        let mut clobbers = self.call_clobbers;
        for operand in self.inst_operands(inst) {
            if let (ra::OperandKind::Def, ra::OperandConstraint::FixedReg(reg)) =
                (operand.kind(), operand.constraint())
            {
                clobbers.remove(reg);
            }
        }
        clobbers
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        1 + usize::from(self.has_vectors && class == RegClass::Float)
    }

    fn debug_value_labels(&self) -> &[(VReg, ra::Inst, ra::Inst, u32)] {
        &self.traced
    }
}
