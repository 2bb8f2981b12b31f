//! Makes the instructions that convert values, cut them into bytes and join them again.

use std::ops::Range;

use passlens_ir::fold::fold;
use passlens_ir::{
    Access, Align, ApInt, BinOp, CastOp, ConstId, Flags, InsertPoint, Inst, InstId, Op, TypeId, Value,
};

use crate::Editor;

/// Inserts before the access that is being rewritten, with its debug location.
pub(super) struct Builder<'e, 'm> {
    pub editor: &'e mut Editor<'m>,
    pub at: InstId,
}

impl Builder<'_, '_> {
    fn insert(&mut self, inst: Inst, operands: &[Value]) -> Value {
        let location = self.editor.func()[self.at].location;
        self.editor.insert(Inst { location, ..inst }, operands, InsertPoint::Before(self.at)).into()
    }

    /// Constants are folded on the spot.
    pub fn compute(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        let constants: Option<Vec<ConstId>> = operands.iter().map(|operand| operand.as_const()).collect();
        match constants.and_then(|constants| fold(self.editor.module, op, Flags::empty(), ty, &constants)) {
            Some(folded) => folded.into(),
            None => self.insert(Inst::new(op, ty), operands),
        }
    }

    pub fn type_of(&self, value: Value) -> TypeId {
        self.editor.facts().type_of(value)
    }

    pub fn load(&mut self, ty: TypeId, (pointer, align): (Value, Align)) -> Value {
        self.insert(Inst::new(Op::Load(Access::plain(align)), ty), &[pointer])
    }

    pub fn store(&mut self, value: Value, (pointer, align): (Value, Align)) {
        self.insert(Inst::new(Op::Store(Access::plain(align)), TypeId::VOID), &[value, pointer]);
    }

    /// The address `offset` bytes further on, which is known to be accessed, and its alignment.
    pub fn offset(&mut self, (pointer, align): (Value, Align), offset: u64) -> (Value, Align) {
        if offset == 0 {
            return (pointer, align);
        }
        let (module, ty) = (self.editor.module, self.type_of(pointer));
        let width = module.layout.index_bits(module.types.address_space(ty).expect("it is a pointer"));
        let index = module.constants.apint(ApInt::new(width, offset));
        let gep = Inst { flags: Flags::INBOUNDS, ..Inst::new(Op::Gep { source: TypeId::I8 }, ty) };
        (self.insert(gep, &[pointer, index.into()]), align.at_offset(offset))
    }

    pub fn integer_for(&self, bytes: &Range<u64>) -> TypeId {
        self.editor.module.types.int(8 * (bytes.end - bytes.start) as u32)
    }

    /// What a load of type `ty` would give after a store of `value`, which has the same size.
    pub fn convert(&mut self, value: Value, ty: TypeId) -> Value {
        let (module, from) = (self.editor.module, self.type_of(value));
        if from == ty {
            return value;
        }
        let integer = self.integer_for(&(0..module.layout.store_size(ty).expect("it has a size")));
        if module.types.is_pointer(from) {
            let bits = self.compute(Op::Cast(CastOp::PtrToInt), integer, &[value]);
            self.convert(bits, ty)
        } else if module.types.is_pointer(ty) {
            let bits = self.convert(value, integer);
            self.compute(Op::Cast(CastOp::IntToPtr), ty, &[bits])
        } else {
            self.compute(Op::Cast(CastOp::Bitcast), ty, &[value])
        }
    }

    /// Shifts by the distance between the lowest bits of the integers that hold `whole` and `part`.
    fn shift(&mut self, op: BinOp, value: Value, whole: &Range<u64>, part: &Range<u64>) -> Value {
        let (module, ty) = (self.editor.module, self.type_of(value));
        match if module.layout.big_endian { whole.end - part.end } else { part.start - whole.start } {
            0 => value,
            bytes => {
                self.compute(Op::Binary(op), ty, &[value, module.constants.int(ty, 8 * bytes as i64).into()])
            }
        }
    }

    /// The bytes `part` of the integer `bits`, which holds the bytes `whole`.
    pub fn cut(&mut self, bits: Value, whole: &Range<u64>, part: &Range<u64>) -> Value {
        let shifted = self.shift(BinOp::LShr, bits, whole, part);
        self.compute(Op::Cast(CastOp::Trunc), self.integer_for(part), &[shifted])
    }

    /// An integer for the bytes `whole` that has `value` as its bytes `part`, and zeros elsewhere.
    pub fn widen(&mut self, value: Value, whole: &Range<u64>, part: &Range<u64>) -> Value {
        let bits = self.convert(value, self.integer_for(part));
        let wide = self.compute(Op::Cast(CastOp::ZExt), self.integer_for(whole), &[bits]);
        self.shift(BinOp::Shl, wide, whole, part)
    }

    /// An integer for `bytes` that has `byte` in each of them.
    pub fn repeat(&mut self, byte: Value, bytes: &Range<u64>) -> Value {
        let (ty, width) = (self.integer_for(bytes), 8 * (bytes.end - bytes.start) as u32);
        if ty == TypeId::I8 {
            return byte;
        }
        let ones = ApInt::all_ones(width).udiv(&ApInt::new(width, 0xff)).expect("the divisor is not zero");
        let wide = self.compute(Op::Cast(CastOp::ZExt), ty, &[byte]);
        self.compute(Op::Binary(BinOp::Mul), ty, &[wide, self.editor.module.constants.apint(ones).into()])
    }
}
