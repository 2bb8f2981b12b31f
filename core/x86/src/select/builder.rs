//! Appends machine instructions and blocks, and remembers what is known of each new register.

use super::values::{Scalar, Word};
use super::{Selector, shape::Kind};
use crate::machine::{Address, Arg, Base, Block, Cond, Edge, Implicit, Inst, Label, Op, Reg, Size};

/// Facts about all 64 bits of a register. They never rest on a promise of the IR such as `nsw`.
#[derive(Clone, Copy)]
pub struct Known {
    /// The bits from this one up are zero.
    pub unsigned_bits: u8,
    /// The bits from this one up repeat the bit below it.
    pub signed_bits: u8,
    /// The instruction that defines it and that one's block, if users may repeat its work.
    pub definition: Option<(u32, Label)>,
    /// An index into the selector's meanings.
    pub meaning: Option<u32>,
}

impl Known {
    pub const NOTHING: Self = Self { unsigned_bits: 64, signed_bits: 64, definition: None, meaning: None };
}

impl Selector<'_> {
    pub(super) fn new_reg(&mut self, is_sse: bool) -> Reg {
        self.known.push(Known::NOTHING);
        self.code.new_reg(is_sse)
    }

    pub(super) fn push(&mut self, inst: Inst) {
        if let Some(result) = inst.result.filter(|result| result.is_virtual()) {
            self.code.has_vectors |= inst.size == Size::Octa;
            let unsigned_bits = self.result_bits(&inst) as u8;
            let signed_bits = if let Op::Movsx(from) = inst.op { from.bits() as u8 } else { 64 };
            let definition = Some((self.code.insts.len() as u32, self.current));
            self.known[result.number()] = Known { unsigned_bits, signed_bits, definition, meaning: None };
        }
        self.code.insts.push(Inst { origin: self.origin, ..inst });
    }

    pub(super) fn push_with(&mut self, inst: Inst, implicit: &[Implicit]) {
        let start = self.code.implicit.len() as u32;
        self.code.implicit.extend(implicit);
        self.push(Inst { implicit: (start, self.code.implicit.len() as u32), ..inst });
    }

    /// How many low bits of the result may be set.
    fn result_bits(&self, inst: &Inst) -> u32 {
        let most = inst.size.bits();
        let [left, right] = inst.args.map(|arg| match arg {
            Arg::Reg(reg) => self.unsigned_bits(Word::Reg(reg)).min(most),
            Arg::Imm(value) => self.unsigned_bits(Word::Imm(value)).min(most),
            _ => most,
        });
        match (inst.op, inst.args[1]) {
            // A narrow write leaves the rest of the register alone, as a bit scan of zero may.
            _ if inst.size < Size::Long => 64,
            (Op::Bsf | Op::Bsr | Op::Undefined, _) => 64,
            (Op::Movzx(from), _) => from.bits(),
            (Op::And, _) => left.min(right),
            (Op::Or | Op::Xor | Op::Cmov(_), _) => left.max(right),
            (Op::Add, _) => most.min(left.max(right) + 1),
            (Op::Shl, Arg::Imm(count)) => most.min(left + count as u32),
            (Op::Shr, Arg::Imm(count)) => left.saturating_sub(count as u32),
            _ => most,
        }
    }

    pub(super) fn unsigned_bits(&self, word: Word) -> u32 {
        match word {
            Word::Reg(reg) => self.known[reg.number()].unsigned_bits.into(),
            _ => word.as_imm().map_or(64, |value| 64 - value.leading_zeros()),
        }
    }

    /// The instruction that defines `reg`, and whether that is in the current block.
    pub(super) fn definition(&self, reg: Reg) -> Option<(&Inst, bool)> {
        let (index, block) = self.known[reg.number()].definition?;
        Some((&self.code.insts[index as usize], block == self.current))
    }

    pub(super) fn unary(&mut self, op: Op, size: Size, source: impl Into<Arg>) -> Reg {
        let result = self.new_reg(false);
        self.push(Inst::unary(op, size, result, source));
        result
    }

    pub(super) fn sse_unary(&mut self, op: Op, size: Size, source: impl Into<Arg>) -> Reg {
        let result = self.new_reg(true);
        self.push(Inst::unary(op, size, result, source));
        result
    }

    /// An instruction that overwrites `left`. The allocator copies it first if it is still needed.
    pub(super) fn tied(&mut self, op: Op, size: Size, left: Reg, right: impl Into<Arg>) -> Reg {
        let result = self.new_reg(left.is_sse());
        self.push(Inst::binary(op, size, result, left, right));
        result
    }

    pub(super) fn untied(&mut self, op: Op, size: Size, left: Reg, right: Arg) -> Reg {
        let result = self.new_reg(false);
        self.push(Inst::new(op, size, Some(result), [left.into(), right]));
        result
    }

    /// The condition as 0 or 1.
    pub(super) fn flag(&mut self, cond: Cond) -> Scalar {
        let byte = self.unary(Op::Set(cond), Size::Byte, Arg::None);
        let result = self.unary(Op::Movzx(Size::Byte), Size::Long, byte);
        self.known[result.number()].unsigned_bits = 1;
        Scalar::in_reg(Kind::int(1), result)
    }

    /// A general register whose low `size` holds the word. This leaves the flags alone.
    pub(super) fn reg(&mut self, word: Word, size: Size) -> Reg {
        match word {
            Word::Reg(reg) => reg,
            Word::Address(base, offset) => self.unary(Op::Lea, Size::Quad, Address::new(base, offset)),
            Word::Imm(value) if size == Size::Quad && u32::try_from(value).is_err() => {
                self.unary(Op::Mov, Size::Quad, Arg::Imm(value))
            }
            _ => self.unary(Op::Mov, Size::Long, Arg::Imm(Size::Long.immediate(word.as_imm().unwrap_or(0)))),
        }
    }

    /// An immediate if the word fits in one, and else a register.
    pub(super) fn operand(&mut self, word: Word, size: Size) -> Arg {
        match word.as_imm().map(|value| size.immediate(value)) {
            Some(value) if i32::try_from(value).is_ok() => Arg::Imm(value),
            _ => self.reg(word, size).into(),
        }
    }

    /// The register of a scalar that needs only one.
    pub(super) fn scalar_reg(&mut self, value: Scalar) -> Reg {
        let size = value.kind.size();
        match value.unsigned_value() {
            Some(0) if value.kind.is_sse() => self.sse_unary(Op::Clear, size, Arg::None),
            Some(bits) if value.kind.is_sse() => {
                let constants = &mut self.code.constants;
                let index = *self.constant_indices.entry(bits).or_insert_with(|| {
                    constants.push(bits);
                    constants.len() as u32 - 1
                });
                // A shorter load clears the rest of the register.
                let (op, size) =
                    if bits >> 64 == 0 { (Op::FloatMov, size) } else { (Op::Movups, Size::Octa) };
                self.sse_unary(op, size, Address::new(Base::Constant(index), 0))
            }
            _ => self.reg(value.low, size),
        }
    }

    /// A further block for the IR block that is being selected.
    pub(super) fn new_block(&mut self) -> Label {
        let Block { is_rare, depth, loop_frequency, .. } = self.code.blocks[self.current];
        self.code.blocks.push(Block { is_rare, depth, loop_frequency, ..Block::new(self.block) })
    }

    /// A block on the way from the current one to `target`.
    pub(super) fn new_block_towards(&mut self, target: Label) -> Label {
        self.code.blocks.push(self.code.blocks[self.current].towards(&self.code.blocks[target]))
    }

    /// Gives `block` a parameter.
    pub(super) fn parameter(&mut self, block: Label, kind: Kind) -> Scalar {
        let value = self.fresh(kind);
        self.code.blocks[block].params.extend(value.words().filter_map(Word::as_reg));
        value
    }

    pub(super) fn start(&mut self, block: Label) {
        self.current = block;
        self.code.order.push(block);
        self.code.blocks[block].insts.start = self.code.insts.len();
    }

    /// Ends the current block, whose terminator has been pushed. Each successor comes with its probability.
    pub(super) fn finish(&mut self, successors: &[(Label, f64)]) {
        self.code.blocks[self.current].insts.end = self.code.insts.len();
        for &(to, probability) in successors {
            let frequency = self.code.blocks[self.current].frequency * probability;
            self.code.blocks[self.current].successors.push(Edge { to, frequency });
            let next = &mut self.code.blocks[to];
            if next.insts.end == 0 {
                next.frequency += frequency;
            }
        }
    }

    pub(super) fn jump(&mut self, to: Label, args: &[Scalar]) {
        for &arg in args {
            for word in arg.words() {
                let reg = match word {
                    Word::Undefined if arg.kind.is_sse() => {
                        self.sse_unary(Op::Undefined, Size::Quad, Arg::None)
                    }
                    Word::Undefined => self.unary(Op::Undefined, Size::Quad, Arg::None),
                    _ => self.scalar_reg(Scalar { low: word, ..arg }.narrowed()),
                };
                self.code.blocks[self.current].args.push(reg);
            }
        }
        self.push(Inst::bare(Op::Jump));
        self.finish(&[(to, 1.0)]);
    }

    /// Neither block may have parameters.
    pub(super) fn branch(&mut self, cond: Cond, [taken, other]: [Label; 2], probability: f64) {
        self.push(Inst::bare(Op::Branch(cond)));
        self.finish(&[(taken, probability), (other, 1.0 - probability)]);
    }
}

impl Scalar {
    /// At most the low word.
    pub(super) fn narrowed(self) -> Self {
        if self.kind.is_wide() { self.truncated(64) } else { self }
    }
}
