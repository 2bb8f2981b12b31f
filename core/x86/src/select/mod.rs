//! Instruction selection, in one forward walk over the function.
//!
//! Every IR instruction gets code of its own, and a later one may look through the registers that it
//! is given: a load repeats the address arithmetic in its addressing mode, and a branch repeats the
//! comparison. Whatever that leaves unused is removed afterwards, so no rule has to count uses.

mod abi;
mod address;
mod aggregate;
mod atomic;
mod bits;
mod builder;
mod call;
mod canned;
mod cast;
mod compare;
mod constraints;
mod control;
mod divide;
mod exceptions;
mod fields;
mod float;
mod huge;
mod huge_operations;
mod inline_assembly;
mod integer;
mod intrinsic;
mod lifetimes;
mod masks;
mod math;
mod memory;
mod order;
mod overflow;
mod packed;
mod protector;
mod repack;
mod shape;
mod soft_float;
mod stack;
mod switch;
mod tail_call;
mod template;
mod values;
mod variadic;
mod vector;
mod wide;

use std::rc::Rc;

use builder::Known;
use cranelift_entity::SecondaryMap;
use passlens_analysis::{Facts, Frequencies, Loops};
use passlens_ir::{self as ir, BlockId, Flags, Function, InstId, Module, TypeId, Value};
use rustc_hash::FxHashMap;
pub use shape::Shapes;
use smallvec::{SmallVec, smallvec};
use values::{Scalar, Scalars};

use crate::attributes::Wishes;
use crate::error::{Result, refuse};
use crate::machine::{Address, Block, Code, Label, Reg};

pub fn select(facts: Facts, wishes: Wishes, shapes: &Shapes, code: &mut Code) -> Result<()> {
    code.reset();
    (code.needs_frame_pointer, code.probe_step) = (wishes.frame_pointer, wishes.probe_step);
    let order = order::loops_together(facts);
    let mut selector = Selector::new(facts, wishes, shapes, code);
    selector.create_blocks(&order)?;
    selector.start_ir_block(order[0]);
    selector.receive_arguments()?;
    selector.place_allocas(&order)?;
    selector.place_canary();
    selector.select_block(order[0])?;
    for &block in &order[1..] {
        selector.start_ir_block(block);
        selector.select_block(block)?;
    }
    Ok(())
}

struct Selector<'a> {
    module: &'a Module,
    func: &'a Function,
    facts: Facts<'a>,
    wishes: Wishes,
    loops: Rc<Loops>,
    frequencies: Rc<Frequencies>,
    shapes: &'a Shapes,
    code: &'a mut Code,
    values: values::Table,
    /// By register number.
    known: Vec<Known>,
    meanings: Vec<compare::Meaning>,
    constant_indices: FxHashMap<u128, u32>,
    /// By SSE register and width: a block that has the same bits in general registers, and those.
    transfers: FxHashMap<(usize, u32), (Label, Scalar)>,
    /// What each comparison of vectors left in SSE registers, and the width of its lanes.
    masks: FxHashMap<InstId, (u32, Vec<Reg>)>,
    scratch: Option<Address>,
    unwinding: exceptions::Unwinding,
    labels: SecondaryMap<BlockId, Option<Label>>,
    edges: control::Edges,
    entry: call::Entry,
    /// What is being selected, and where its code goes.
    block: BlockId,
    origin: Option<InstId>,
    current: Label,
}

impl<'a> Selector<'a> {
    fn new(facts: Facts<'a>, wishes: Wishes, shapes: &'a Shapes, code: &'a mut Code) -> Self {
        Self {
            module: facts.module(),
            func: facts.func(),
            facts,
            wishes,
            loops: facts.get::<Loops>(),
            frequencies: facts.get::<Frequencies>(),
            shapes,
            values: values::Table::new(facts.func()),
            known: vec![Known::NOTHING; Reg::FIRST_VIRTUAL],
            meanings: Vec::new(),
            constant_indices: FxHashMap::default(),
            transfers: FxHashMap::default(),
            masks: FxHashMap::default(),
            scratch: None,
            unwinding: exceptions::Unwinding::default(),
            labels: SecondaryMap::new(),
            edges: control::Edges::default(),
            entry: call::Entry::default(),
            block: facts.func().entry(),
            origin: None,
            current: code.blocks.next_key(),
            code,
        }
    }

    fn create_blocks(&mut self, order: &[BlockId]) -> Result<()> {
        let rare = order::rare_blocks(self.facts, order);
        for &block in order {
            let label = self.code.blocks.push(Block {
                is_rare: rare[block],
                depth: self.loops.depth(block),
                loop_frequency: self
                    .loops
                    .innermost(block)
                    .map_or(1.0, |id| self.frequencies.of(self.loops.header(id))),
                ..Block::new(block)
            });
            self.labels[block] = Some(label);
            self.create_parameters(block, label)?;
        }
        Ok(())
    }

    fn label(&self, block: BlockId) -> Label {
        self.labels[block].expect("a reachable block")
    }

    fn start_ir_block(&mut self, block: BlockId) {
        self.block = block;
        self.start(self.label(block));
        self.code.blocks[self.current].frequency = self.frequencies.of(block);
    }

    fn select_block(&mut self, block: BlockId) -> Result<()> {
        for inst in self.func.insts(block) {
            self.origin = Some(inst);
            if self.func[inst].op.is_terminator() {
                self.terminator(inst)?;
            } else if self.try_tail_call(inst)? {
                break;
            } else if !self.values.has(inst) && !self.try_insert_in_place(inst)? {
                let result = self.instruction(inst)?;
                self.define(inst.into(), &result);
                self.keep_if_carried(inst, &result);
            }
        }
        Ok(())
    }

    fn instruction(&mut self, inst: InstId) -> Result<Scalars> {
        let ir::Inst { op, ty, flags, .. } = self.func[inst];
        let operands = self.func.operands(inst);
        match op {
            // A phi with several predecessors is a block parameter, and defined already.
            ir::Op::Phi => self.value(operands[0]),
            ir::Op::Alloca { allocated, align, .. } => {
                Ok(smallvec![self.dynamic_alloca(allocated, operands[0], align)?])
            }
            ir::Op::Load(access) => self.load_value(ty, operands[0], access),
            ir::Op::Store(access) => self.store_value(operands[0], operands[1], access).map(|()| smallvec![]),
            ir::Op::Fence { ordering, .. } => {
                self.fence(ordering);
                Ok(smallvec![])
            }
            ir::Op::CmpXchg { access, .. } => self.cmpxchg(operands, access),
            ir::Op::AtomicRmw { op, access } => Ok(smallvec![self.atomicrmw(op, operands, access)?]),
            ir::Op::Call(_) => self.call_instruction(inst),
            ir::Op::VaArg => Ok(smallvec![self.va_arg(ty, operands[0])?]),
            _ => self.compute(op, ty, flags, operands),
        }
    }

    /// The operations that a constant expression may have too.
    fn compute(&mut self, op: ir::Op, ty: TypeId, flags: Flags, operands: &[Value]) -> Result<Scalars> {
        let is_vector = |value: Value| self.module.types.is_vector(self.facts.type_of(value));
        match op {
            ir::Op::Freeze => Ok(self.value(operands[0])?.into_iter().map(Scalar::frozen).collect()),
            ir::Op::ExtractValue(path) => self.extract_value(operands[0], path),
            ir::Op::InsertValue(path) => self.insert_value(operands[0], operands[1], path),
            ir::Op::Select if !is_vector(operands[0]) => self.select_value(operands),
            ir::Op::Gep { source } => self.gep(ty, source, operands),
            ir::Op::Cast(ir::CastOp::Bitcast) => {
                let pieces = self.value(operands[0])?;
                self.regroup(&pieces, ty)
            }
            ir::Op::ExtractElement => Ok(smallvec![self.extract_element(ty, operands[0], operands[1])?]),
            ir::Op::InsertElement => self.insert_element(ty, operands),
            ir::Op::ShuffleVector => self.shuffle(ty, operands),
            _ if !op.is_computation() => refuse_funclets(op),
            _ if self.is_huge(ty) || self.is_huge(self.facts.type_of(operands[0])) => {
                self.huge_operation(op, ty, operands)
            }
            _ => match self.packed_operation(op, ty, operands)? {
                Some(result) => Ok(result),
                None => self.lanewise(ty, operands, |this, kind, args| {
                    Ok(this.scalar_operation(op, flags, kind, args))
                }),
            },
        }
    }

    fn scalar_operation(&mut self, op: ir::Op, flags: Flags, result: shape::Kind, args: &[Scalar]) -> Scalar {
        match op {
            ir::Op::FNeg => self.negate_float(args[0]),
            ir::Op::Binary(op) if op.is_float() => self.float_binary(op, args[0], args[1]),
            ir::Op::Binary(op) if op.is_division() => {
                self.divide(op, args[0], args[1], flags.contains(Flags::EXACT))
            }
            ir::Op::Binary(op) => self.binary(op, args[0], args[1]),
            ir::Op::ICmp(predicate) => self.compare(predicate, args[0], args[1]),
            ir::Op::FCmp(predicate) => self.compare_floats(predicate, args[0], args[1]),
            ir::Op::Cast(op) => self.cast(op, args[0], result),
            ir::Op::Select => self.choose(args[0], args[1], args[2]),
            _ => unreachable!("{op:?} does not work lane by lane"),
        }
    }

    fn scalars(&mut self, values: &[Value]) -> Result<SmallVec<[Scalar; 3]>> {
        values.iter().map(|&value| self.scalar(value)).collect()
    }
}

fn refuse_funclets<T>(op: ir::Op) -> Result<T> {
    refuse(format!("the exception handling of Windows (`{}`)", op.mnemonic()))
}
