//! Where the selector keeps each IR value.

use cranelift_entity::{EntityRef, SecondaryMap};
use passlens_ir::{ConstId, ConstKind, Function, InstId, Value};
use smallvec::{SmallVec, smallvec};

use super::Selector;
use super::shape::Kind;
use crate::error::{Result, refuse};
use crate::machine::{Base, Reg};

/// Up to 64 bits. What is cheap to make again is made at each use, and so holds no register meanwhile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Reg(Reg),
    /// Also the bits of a float.
    Imm(i64),
    /// An address in the frame or of a symbol.
    Address(Base, i32),
    Undefined,
}

impl Word {
    pub const ZERO: Self = Self::Imm(0);

    pub fn as_reg(self) -> Option<Reg> {
        if let Word::Reg(reg) = self { Some(reg) } else { None }
    }

    pub fn as_imm(self) -> Option<i64> {
        match self {
            Word::Imm(value) => Some(value),
            Word::Undefined => Some(0),
            _ => None,
        }
    }
}

/// An integer, a pointer, a float or a part of a vector. The bits above its width may hold anything.
#[derive(Clone, Copy, Debug)]
pub struct Scalar {
    pub kind: Kind,
    pub low: Word,
    /// Only for more than 64 bits, and not if they are in an SSE register.
    pub high: Word,
}

pub type Scalars = SmallVec<[Scalar; 1]>;

impl Scalar {
    pub fn new(kind: Kind, low: Word) -> Self {
        Self { kind, low, high: Word::Undefined }
    }

    pub fn int(bits: u32, low: Word) -> Self {
        Self::new(Kind::int(bits), low)
    }

    pub fn in_reg(kind: Kind, reg: Reg) -> Self {
        Self::new(kind, Word::Reg(reg))
    }

    pub fn constant(kind: Kind, bits: u128) -> Self {
        Self { kind, low: Word::Imm(bits as i64), high: Word::Imm((bits >> 64) as i64) }
    }

    pub fn bool(value: bool) -> Self {
        Self::constant(Kind::int(1), value.into())
    }

    /// A constant of the same type.
    pub fn like(self, value: i128) -> Self {
        Self::constant(self.kind, value as u128)
    }

    pub fn bits(self) -> u32 {
        self.kind.bits
    }

    /// The same bits, or the low ones of them, as an integer.
    pub fn truncated(self, bits: u32) -> Self {
        Self { kind: Kind::int(bits), ..self }
    }

    pub fn signed_value(self) -> Option<i128> {
        let high = if self.bits() > 64 { self.high.as_imm()? } else { 0 };
        let spare = 128 - self.bits();
        Some((i128::from(high) << 64 | i128::from(self.low.as_imm()? as u64)) << spare >> spare)
    }

    pub fn unsigned_value(self) -> Option<u128> {
        Some(self.signed_value()? as u128 & ones(self.bits()))
    }

    pub fn frozen(self) -> Self {
        let freeze = |word| if word == Word::Undefined { Word::ZERO } else { word };
        Self { low: freeze(self.low), high: freeze(self.high), ..self }
    }

    pub fn words(self) -> impl Iterator<Item = Word> {
        [self.low, self.high].into_iter().take(1 + usize::from(self.kind.is_wide()))
    }
}

/// The mask of the low `bits` bits.
pub fn ones(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits).unwrap_or(0)
}

pub struct Table {
    pool: Vec<Scalar>,
    of_inst: SecondaryMap<InstId, Option<(u32, u32)>>,
    of_arg: Vec<(u32, u32)>,
}

impl Table {
    pub fn new(func: &Function) -> Self {
        let count = func.inst_capacity();
        Self {
            pool: Vec::with_capacity(count),
            of_inst: SecondaryMap::with_capacity(count),
            of_arg: Vec::new(),
        }
    }

    pub fn has(&self, inst: InstId) -> bool {
        self.of_inst[inst].is_some()
    }

    pub fn of(&self, value: Value) -> &[Scalar] {
        let (start, end) = match value {
            Value::Inst(inst) => self.of_inst[inst].expect("a definition comes before its uses"),
            Value::Arg(arg) => self.of_arg[arg.index()],
            Value::Const(_) => unreachable!("a constant is made at each use"),
        };
        &self.pool[start as usize..end as usize]
    }

    /// Defines `new` by the scalars of `old`, to be changed in place.
    pub fn take_over(&mut self, old: InstId, new: InstId) -> &mut [Scalar] {
        let (start, end) = self.of_inst[old].take().expect("a definition comes before its uses");
        self.of_inst[new] = Some((start, end));
        &mut self.pool[start as usize..end as usize]
    }
}

impl Selector<'_> {
    /// Arguments must be defined in their order.
    pub(super) fn define(&mut self, value: Value, scalars: &[Scalar]) {
        let table = &mut self.values;
        let range = (table.pool.len() as u32, (table.pool.len() + scalars.len()) as u32);
        table.pool.extend(scalars);
        match value {
            Value::Inst(inst) => table.of_inst[inst] = Some(range),
            _ => table.of_arg.push(range),
        }
        for reg in scalars.iter().flat_map(|scalar| scalar.words()).filter_map(Word::as_reg) {
            self.code.reg_values[reg.number()].get_or_insert(value);
        }
    }

    pub(super) fn value(&mut self, value: Value) -> Result<Scalars> {
        match value {
            Value::Const(constant) => self.constant(constant),
            _ => Ok(Scalars::from_slice(self.values.of(value))),
        }
    }

    /// For a value that is neither an aggregate nor a vector. Of a huge integer, this is the lowest word.
    pub(super) fn scalar(&mut self, value: Value) -> Result<Scalar> {
        Ok(self.value(value)?[0])
    }

    fn constant(&mut self, id: ConstId) -> Result<Scalars> {
        let constant = &self.module.constants[id];
        if self.module.types.is_aggregate(constant.ty) {
            return self.constant_aggregate(id);
        }
        if let ConstKind::Expr(expr) = &constant.kind {
            let operands: SmallVec<[Value; 4]> = expr.operands.iter().map(|&id| id.into()).collect();
            return self.compute(expr.op, constant.ty, expr.flags, &operands);
        }
        if self.module.types.is_vector(constant.ty) || self.is_huge(constant.ty) {
            return self.constant_in_pieces(id);
        }
        let kind = self.kind(constant.ty)?;
        Ok(smallvec![match &constant.kind {
            ConstKind::Int(int) => Scalar::constant(kind, int.to_u128().expect("at most 128 bits")),
            ConstKind::Float(bits) => Scalar::constant(kind, *bits),
            ConstKind::Zero => Scalar::constant(kind, 0),
            ConstKind::Undef | ConstKind::Poison => Scalar::new(kind, Word::Undefined),
            ConstKind::Global(global) | ConstKind::NoCfi(global) | ConstKind::DsoLocalEquivalent(global) => {
                Scalar::new(kind, self.global_address(*global))
            }
            ConstKind::BlockAddress(function, block) => {
                Scalar::new(kind, Word::Address(Base::BlockAddress(*function, *block), 0))
            }
            _ => return refuse("a signed pointer (`ptrauth`)"),
        }])
    }

    /// A vector or a huge integer.
    fn constant_in_pieces(&mut self, id: ConstId) -> Result<Scalars> {
        let ty = self.module.constants[id].ty;
        let leaves = self.leaves(ty)?;
        let pieces = leaves.iter();
        match &self.module.constants[id].kind {
            ConstKind::Undef | ConstKind::Poison => {
                Ok(pieces.map(|it| Scalar::new(it.kind, Word::Undefined)).collect())
            }
            ConstKind::Zero => Ok(pieces.map(|it| Scalar::constant(it.kind, 0)).collect()),
            ConstKind::Int(int) => {
                let word = |offset: u32| int.lshr(8 * offset).resize_unsigned(64).to_u128().expect("64 bits");
                Ok(pieces.map(|it| Scalar::constant(it.kind, word(it.offset))).collect())
            }
            _ => {
                let lanes = self.constant_members(id)?;
                self.regroup(&lanes, ty)
            }
        }
    }

    fn constant_aggregate(&mut self, id: ConstId) -> Result<Scalars> {
        let is_empty = self.leaves(self.module.constants[id].ty)?.is_empty();
        if is_empty { Ok(Scalars::new()) } else { self.constant_members(id) }
    }

    fn constant_members(&mut self, id: ConstId) -> Result<Scalars> {
        let mut scalars = Scalars::new();
        for member in (0..).map_while(|index| self.module.constants.member(id, index)) {
            scalars.extend(self.constant(member)?);
        }
        Ok(scalars)
    }

    /// A scalar in new registers, which the caller must define.
    pub(super) fn fresh(&mut self, kind: Kind) -> Scalar {
        self.code.has_vectors |= kind.is_sse() && kind.bits > 64;
        let low = Word::Reg(self.new_reg(kind.is_sse()));
        let high = if kind.is_wide() { Word::Reg(self.new_reg(false)) } else { Word::Undefined };
        Scalar { kind, low, high }
    }
}
