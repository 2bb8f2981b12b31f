//! Constants as values.

use passlens_ir::print::constant_to_string;
use passlens_ir::{ApInt, Const, ConstId, ConstKind, Inst, TypeId, Value};

use super::{Encoder, Encoding, Lanes, Scalar, Term, uncovered};

impl Encoder<'_, '_> {
    pub(in crate::prove::encode) fn constant(&mut self, constant: ConstId) -> Encoding<Lanes> {
        let mut lanes = Lanes::new();
        self.scalar_types(self.module.constants[constant].ty)?;
        self.add_scalars(constant, &mut lanes)?;
        Ok(lanes)
    }

    fn add_scalars(&mut self, constant: ConstId, lanes: &mut Lanes) -> Encoding<()> {
        let Const { ty, ref kind } = self.module.constants[constant];
        let member = |index| self.module.constants.member(constant, index);
        let scalar = match (kind, self.module.types.member_count(ty)) {
            (ConstKind::Expr(expression), _) if expression.inrange.is_none() => {
                let operands: Vec<Value> = expression.operands.iter().map(|&it| it.into()).collect();
                let inst = Inst { flags: expression.flags, ..Inst::new(expression.op, ty) };
                lanes.extend(self.compute(&inst, &operands)?);
                return Ok(());
            }
            (ConstKind::Metadata(_), _) => return Ok(()),
            (_, Some(count)) if let Some(members) = (0..count).map(member).collect::<Option<Vec<_>>>() => {
                return members.into_iter().try_for_each(|member| self.add_scalars(member, lanes));
            }
            (ConstKind::Int(value), _) => Scalar::defined(Term::constant(value.clone())),
            (&ConstKind::Float(bits), _) => {
                Scalar::defined(Term::constant(ApInt::from_u128(self.width(ty)?, bits)))
            }
            (ConstKind::Zero, None) if ty == TypeId::PTR => {
                Scalar::defined(self.pointer_from(Term::zero(self.world.objects.pointer_bits)).bits())
            }
            (ConstKind::Undef, None) => {
                Scalar::defined(self.world.undef.constant(self.width(ty)?, lanes.len()))
            }
            (ConstKind::Poison, None) => Scalar::poison(self.width(ty)?),
            (&ConstKind::Global(global), _) => Scalar::defined(self.global(global)?),
            _ => return uncovered!("the constant {}", constant_to_string(self.module, constant)),
        };
        lanes.push(scalar);
        Ok(())
    }
}
