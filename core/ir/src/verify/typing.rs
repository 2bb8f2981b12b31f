//! The typing rules of the operations that only compute a value. Constant expressions share them.

use crate::print::type_to_string;
use crate::*;

pub(crate) fn allowed_flags(op: Op) -> Flags {
    use BinOp::*;
    match op {
        Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
        Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
        Op::Binary(Or) => Flags::DISJOINT,
        Op::Cast(CastOp::ZExt | CastOp::UiToFp) => Flags::NNEG,
        Op::ICmp(_) => Flags::SAMESIGN,
        Op::Gep { .. } => Flags::INBOUNDS | Flags::NUW,
        Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::Cast(CastOp::FpTrunc | CastOp::FpExt) => {
            Flags::FAST
        }
        Op::FNeg | Op::FCmp(_) | Op::Select | Op::Phi | Op::Call(_) => Flags::FAST,
        _ => Flags::empty(),
    }
}

/// The type of the result, or why the operands do not suit `op`. A cast needs its `target`.
pub(crate) fn computed_type(
    module: &Module,
    op: Op,
    operands: &[(Value, TypeId)],
    target: Option<TypeId>,
) -> Result<TypeId, String> {
    let typing = Typing { module, types: &module.types };
    typing.result(op, operands, target).map_err(|need| {
        let show = |ty: TypeId| format!("`{}`", type_to_string(module, ty));
        let found: Vec<_> = operands.iter().take(4).map(|(_, ty)| show(*ty)).collect();
        let to = target
            .filter(|_| matches!(op, Op::Cast(_)))
            .map_or(String::new(), |ty| format!(" to {}", show(ty)));
        format!("`{}` needs {need}, but has {}{to}", op.mnemonic(), found.join(", "))
    })
}

struct Typing<'m> {
    module: &'m Module,
    types: &'m Types,
}

/// A result type, or what the operation needs.
type Typed = Result<TypeId, &'static str>;

fn given(condition: bool, ty: TypeId, need: &'static str) -> Typed {
    if condition { Ok(ty) } else { Err(need) }
}

impl Typing<'_> {
    fn is_int(&self, ty: TypeId) -> bool {
        ty == TypeId::I32 || ty == TypeId::I64 || self.types.int_width(self.types.scalar(ty)).is_some()
    }

    fn is_float(&self, ty: TypeId) -> bool {
        self.types.float_kind(self.types.scalar(ty)).is_some()
    }

    fn is_pointer(&self, ty: TypeId) -> bool {
        ty == TypeId::PTR || self.types.address_space(ty).is_some()
    }

    /// The length of a vector and whether it is scalable.
    fn shape(&self, ty: TypeId) -> Option<(u32, bool)> {
        if let Type::Vector { len, scalable, .. } = self.types[ty] { Some((len, scalable)) } else { None }
    }

    fn result(&self, op: Op, operands: &[(Value, TypeId)], target: Option<TypeId>) -> Typed {
        let types = self.types;
        let truth = |ty| types.shaped_like(ty, TypeId::I1);
        let is_index = |ty| types.int_width(ty).is_some();
        match (op, operands) {
            (Op::FNeg, &[(_, ty)]) => given(self.is_float(ty), ty, "a floating-point value"),
            (Op::Binary(op), &[(_, a), (_, b)]) if op.is_float() => {
                given(a == b && self.is_float(a), a, "two floating-point values of one type")
            }
            (Op::Binary(_), &[(_, a), (_, b)]) => {
                given(a == b && self.is_int(a), a, "two integers of one type")
            }
            (Op::ICmp(_), &[(_, a), (_, b)]) => {
                let comparable = self.is_int(a) || self.is_pointer(a);
                given(a == b && comparable, truth(a), "two integers or pointers of one type")
            }
            (Op::FCmp(_), &[(_, a), (_, b)]) => {
                given(a == b && self.is_float(a), truth(a), "two floating-point values of one type")
            }
            (Op::Cast(cast), &[(_, from)]) => self.cast(cast, from, target.unwrap_or(from)),
            (Op::Select, &[(_, condition), (_, a), (_, b)]) => {
                let fits = (condition == TypeId::I1 || condition == truth(a)) && a == b && a != TypeId::TOKEN;
                given(fits, a, "an `i1` condition and two values of one type")
            }
            (Op::Gep { source }, [(_, base), indices @ ..]) => self.gep(source, *base, indices),
            (Op::ExtractElement, &[(_, vector), (_, index)]) => given(
                types.is_vector(vector) && is_index(index),
                types.scalar(vector),
                "a vector and an index",
            ),
            (Op::InsertElement, &[(_, vector), (_, lane), (_, index)]) => {
                let fits = types.is_vector(vector) && types.scalar(vector) == lane && is_index(index);
                given(fits, vector, "a vector, an element for it and an index")
            }
            (Op::ShuffleVector, &[(_, a), (_, b), (mask, mask_type)]) => {
                let fits = a == b && self.is_mask(mask, mask_type, a);
                let need = "two vectors of one type and a constant `i32` mask that picks their elements";
                given(fits, a, need).map(|_| types.shaped_like(mask_type, types.scalar(a)))
            }
            (Op::ExtractValue(path), &[(_, aggregate)]) => self.member(aggregate, path),
            (Op::InsertValue(path), &[(_, aggregate), (_, member)]) => {
                given(self.member(aggregate, path)? == member, aggregate, "a value of the member's type")
            }
            _ => Err("another number of operands"),
        }
    }

    fn member(&self, aggregate: TypeId, path: Indices) -> Typed {
        let step = |ty: TypeId, &index: &u32| {
            let exists = self.types.is_aggregate(ty) && u64::from(index) < self.types.member_count(ty)?;
            self.types.member(ty, index.into()).filter(|_| exists)
        };
        let path = &self.module.indices[path];
        let member = path.iter().try_fold(aggregate, step).filter(|_| !path.is_empty());
        member.ok_or("a struct or an array, and indices within it")
    }

    fn is_mask(&self, mask: Value, mask_type: TypeId, input: TypeId) -> bool {
        let constants = &self.module.constants;
        let (Some((len, scalable)), Some((_, mask_scalable))) = (self.shape(input), self.shape(mask_type))
        else {
            return false;
        };
        let picks = |lane: &ConstId| {
            let index = constants.as_int(*lane).and_then(ApInt::to_u64);
            constants.is_undef_or_poison(*lane) || index.is_some_and(|index| index < 2 * u64::from(len))
        };
        let lanes_fit = match constants.kind_of(mask) {
            Some(ConstKind::Zero | ConstKind::Undef | ConstKind::Poison) => true,
            Some(ConstKind::Splat(lane)) => !scalable && picks(lane),
            Some(ConstKind::Aggregate(lanes)) => lanes.iter().all(picks),
            _ => false,
        };
        lanes_fit && scalable == mask_scalable && self.types.scalar(mask_type) == TypeId::I32
    }

    fn gep(&self, source: TypeId, base: TypeId, indices: &[(Value, TypeId)]) -> Typed {
        let (mut result, mut indexed) =
            (given(self.is_pointer(base), base, "a pointer as its base")?, source);
        if !indices.is_empty() && !self.module.layout.is_sized(source) {
            return Err("an element type with a size");
        }
        for (position, &(index, ty)) in indices.iter().enumerate() {
            given(self.is_int(ty), ty, "integer indices")?;
            if let Some(shape) = self.shape(ty) {
                given(self.shape(result).is_none_or(|other| other == shape), ty, "vectors of one length")?;
                result = self.types.shaped_like(ty, self.types.scalar(base));
            }
            indexed = match &self.types[indexed] {
                _ if position == 0 => indexed,
                Type::Struct(_) => {
                    let field = self.module.constants.as_splat_int(index).filter(|field| field.width() == 32);
                    let member = field.and_then(|field| self.types.member(indexed, field.to_u64()?));
                    member.ok_or("the `i32` constant of an existing field to index a struct")?
                }
                _ => self
                    .types
                    .member(indexed, 0)
                    .ok_or("a struct, an array or a vector for each later index")?,
            };
        }
        Ok(result)
    }

    fn cast(&self, cast: CastOp, from: TypeId, to: TypeId) -> Typed {
        use CastOp::*;
        let layout = &self.module.layout;
        let [from_bits, to_bits] = [from, to].map(|ty| layout.size_in_bits(self.types.scalar(ty)));
        let both = |test: fn(&Self, TypeId) -> bool| test(self, from) && test(self, to);
        let [from_space, to_space] = [from, to].map(|ty| self.types.address_space(ty));
        let (fits, need) = match cast {
            Trunc => (both(Self::is_int) && from_bits > to_bits, "an integer and a narrower type"),
            ZExt | SExt => (both(Self::is_int) && from_bits < to_bits, "an integer and a wider type"),
            FpTrunc => {
                (both(Self::is_float) && from_bits > to_bits, "a floating-point value and a narrower type")
            }
            FpExt => (both(Self::is_float) && from_bits < to_bits, "a floating-point value and a wider type"),
            FpToUi | FpToSi => {
                (self.is_float(from) && self.is_int(to), "a floating-point value and an integer type")
            }
            UiToFp | SiToFp => {
                (self.is_int(from) && self.is_float(to), "an integer and a floating-point type")
            }
            PtrToInt | PtrToAddr => {
                (self.is_pointer(from) && self.is_int(to), "a pointer and an integer type")
            }
            IntToPtr => (self.is_int(from) && self.is_pointer(to), "an integer and a pointer type"),
            AddrSpaceCast => {
                (both(Self::is_pointer) && from_space != to_space, "a pointer and another address space")
            }
            Bitcast => {
                return given(
                    self.can_bitcast(from, to),
                    to,
                    "two numbers of one size or pointers of one space",
                );
            }
        };
        given(fits, to, need)?;
        given(self.shape(from) == self.shape(to), to, "vectors of one length")
    }

    fn can_bitcast(&self, from: TypeId, to: TypeId) -> bool {
        let lanes = |ty| self.shape(ty).unwrap_or((1, false));
        if self.is_pointer(from) || self.is_pointer(to) {
            return self.types.address_space(from) == self.types.address_space(to)
                && lanes(from) == lanes(to);
        }
        let size = |ty: TypeId| match self.types[self.types.scalar(ty)] {
            Type::Int(_) | Type::Float(_) => {
                let (len, scalable) = lanes(ty);
                Some((self.module.layout.size_in_bits(self.types.scalar(ty))? * u64::from(len), scalable))
            }
            Type::X86Amx => Some((8192, false)),
            _ => None,
        };
        size(from).is_some() && size(from) == size(to)
    }
}
