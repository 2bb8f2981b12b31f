//! Addresses: `getelementptr`, globals, and the addressing modes that absorb them.

use passlens_ir::{self as ir, BinOp, CastOp, Flags, GepStep, GlobalId, InstId, TypeId, Value};
use smallvec::smallvec;

use super::Selector;
use super::shape::Kind;
use super::values::{Scalar, Scalars, Word};
use crate::emit::binds_locally;
use crate::error::{Result, refuse};
use crate::machine::{Address, Base, Op, Reg, Size};

/// Leaves room in a 32-bit displacement for the size of the frame, or the distance to a symbol.
const LARGEST_OFFSET: u64 = 1 << 24;

fn offset_by(address: Address, bytes: i64) -> Option<Address> {
    let offset =
        bytes.checked_add(address.offset.into()).filter(|sum| sum.unsigned_abs() < LARGEST_OFFSET)?;
    Some(Address { offset: offset as i32, ..address })
}

impl Selector<'_> {
    pub(super) fn global_address(&mut self, global: GlobalId) -> Word {
        if self.module[global].thread_local.is_some() {
            let thread = self.thread_pointer();
            Word::Reg(self.tied(Op::Add, Size::Quad, thread, Address::new(Base::ThreadOffset(global), 0)))
        } else if binds_locally(&self.module[global]) {
            Word::Address(Base::Global(global), 0)
        } else {
            Word::Reg(self.unary(Op::Mov, Size::Quad, Address::new(Base::Got(global), 0)))
        }
    }

    pub(super) fn thread_pointer(&mut self) -> Reg {
        self.unary(Op::Mov, Size::Quad, Address::new(Base::ThreadPointer, 0))
    }

    /// The addressing mode for an access through `pointer`.
    pub(super) fn address(&mut self, pointer: Word) -> Address {
        let address = self.base_and_offset(pointer);
        // An index is repeated only within a block. Further away it would keep two registers busy for one.
        let Base::Reg(base) = address.base else { return address };
        let sum = self.sum_in(base).filter(|&(_, is_here)| is_here);
        sum.and_then(|(sum, _)| offset_by(sum, address.offset.into())).unwrap_or(address)
    }

    fn base_and_offset(&mut self, pointer: Word) -> Address {
        if let Word::Address(base, offset) = pointer {
            return Address::new(base, offset);
        }
        let reg = self.reg(pointer, Size::Quad);
        let sum = self.sum_in(reg).map(|(sum, _)| sum).filter(|sum| sum.index.is_none());
        sum.unwrap_or(Address::new(Base::Reg(reg), 0))
    }

    /// The address that `reg` was computed as, and whether that happened in the current block.
    fn sum_in(&self, reg: Reg) -> Option<(Address, bool)> {
        let (inst, is_here) =
            self.definition(reg).filter(|(it, _)| it.op == Op::Lea && it.size == Size::Quad)?;
        Some((inst.args[0].as_address()?, is_here))
    }

    /// A pointer that flows into a phi needs its own register anyway. Looking through it would keep the
    /// old pointer alive as well.
    pub(super) fn keep_if_carried(&mut self, inst: InstId, result: &[Scalar]) {
        if let (ir::Op::Gep { .. }, [Scalar { low: Word::Reg(reg), .. }]) = (self.func[inst].op, result)
            && self.func.users(inst).any(|user| self.func[user].op == ir::Op::Phi)
        {
            self.known[reg.number()].definition = None;
        }
    }

    pub(super) fn pointer_to(&mut self, address: Address) -> Scalar {
        let word = match address {
            Address { base: Base::Reg(reg), index: None, offset: 0, .. } if reg.is_virtual() => {
                Word::Reg(reg)
            }
            Address { base: Base::Reg(_), .. } | Address { index: Some(_), .. } => {
                Word::Reg(self.unary(Op::Lea, Size::Quad, address))
            }
            Address { base, offset, .. } => Word::Address(base, offset),
        };
        Scalar::new(Kind::POINTER, word)
    }

    /// The same address, as a register alone.
    fn collapse(&mut self, address: Address) -> Address {
        let pointer = self.pointer_to(address);
        Address::new(Base::Reg(self.scalar_reg(pointer)), 0)
    }

    pub(super) fn gep(&mut self, ty: TypeId, source: TypeId, operands: &[Value]) -> Result<Scalars> {
        let Some(steps) = self.module.gep_steps(source, &operands[1..]) else {
            return refuse("`getelementptr` on a type without a fixed size");
        };
        if self.module.types.is_vector(ty) {
            return self.vector_gep(ty, operands[0], &steps);
        }
        let base = self.scalar(operands[0])?;
        let (mut address, mut offset) = (self.base_and_offset(base.low), 0i64);
        for step in steps {
            offset = offset.wrapping_add(match step {
                GepStep::Field(bytes) => bytes as i64,
                GepStep::Scaled { index, stride } => {
                    let (variable, constant) = self.split_index(index)?;
                    match variable.signed_value() {
                        Some(count) => (count as i64).wrapping_add(constant).wrapping_mul(stride as i64),
                        None => {
                            address = self.add_index(address, variable, stride);
                            constant.wrapping_mul(stride as i64)
                        }
                    }
                }
            });
        }
        Ok(smallvec![match offset_by(address, offset) {
            Some(address) => self.pointer_to(address),
            None => {
                let pointer = self.pointer_to(address);
                self.binary_imm(BinOp::Add, pointer, offset)
            }
        }])
    }

    /// The index as a 64-bit value plus a constant: `a[i + 1]` needs no addition of its own.
    fn split_index(&mut self, index: Value) -> Result<(Scalar, i64)> {
        let (variable, constant) = self.addend_of(index).unwrap_or((index, 0));
        let variable = self.scalar(variable)?;
        Ok((self.resize(variable, 64, true), constant))
    }

    fn addend_of(&self, index: Value) -> Option<(Value, i64)> {
        let func = self.func;
        let sole_use_here = |value: Value| {
            value.as_inst().filter(|&inst| func.block_of(inst) == self.block && func.only_use(inst).is_some())
        };
        let mut sum = sole_use_here(index)?;
        if func[sum].op == ir::Op::Cast(CastOp::SExt) {
            sum = sole_use_here(func.operands(sum)[0])?;
        }
        let &[variable, constant] = func.operands(sum) else { return None };
        let constant = self.module.constants.as_int(constant)?.to_i64()?;
        match func[sum].op {
            _ if func[sum].ty != TypeId::I64 && !func[sum].flags.contains(Flags::NSW) => None,
            ir::Op::Binary(BinOp::Add) => Some((variable, constant)),
            ir::Op::Binary(BinOp::Sub) => Some((variable, constant.wrapping_neg())),
            _ => None,
        }
    }

    fn add_index(&mut self, mut address: Address, index: Scalar, stride: u64) -> Address {
        if stride == 0 {
            return address;
        }
        if address.index.is_some() || address.base.is_symbol() {
            address = self.collapse(address);
        }
        let field = index.low.as_reg().filter(|_| stride > 8 && stride.is_power_of_two());
        if let Some(scaled) = field.and_then(|field| self.scaled_field(field, stride.ilog2())) {
            return Address { index: Some(scaled), scale: 1, ..address };
        }
        // The scale takes what it can, unless a shift or a multiplication is needed in any case.
        let scale = 1 << stride.trailing_zeros().min(3);
        let scale = if matches!(stride / scale, 1 | 2 | 3 | 5 | 9) { scale } else { 1 };
        let index = self.binary_imm(BinOp::Mul, index, stride / scale);
        Address { index: Some(self.scalar_reg(index)), scale: scale as u8, ..address }
    }
}
