//! The intrinsics that only compute.

use passlens_ir::{BinOp, Flags, Inst, Intrinsic, Value};

use super::{Encoder, Encoding, Lane, Lanes, Scalar, Term, integer};
use crate::prove::encode::Pointer;

impl Encoder<'_, '_> {
    /// `None` for any other intrinsic.
    pub(in crate::prove::encode) fn compute_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        inst: &Inst,
        args: &[Value],
    ) -> Encoding<Option<Lanes>> {
        use Intrinsic::*;
        self.scalar_types(inst.ty)?;
        let lanes = match intrinsic {
            SaddWithOverflow => self.with_overflow(BinOp::Add, Flags::NSW, inst, args),
            UaddWithOverflow => self.with_overflow(BinOp::Add, Flags::NUW, inst, args),
            SsubWithOverflow => self.with_overflow(BinOp::Sub, Flags::NSW, inst, args),
            UsubWithOverflow => self.with_overflow(BinOp::Sub, Flags::NUW, inst, args),
            SmulWithOverflow => self.with_overflow(BinOp::Mul, Flags::NSW, inst, args),
            UmulWithOverflow => self.with_overflow(BinOp::Mul, Flags::NUW, inst, args),
            ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSmax | ReduceSmin
            | ReduceUmax | ReduceUmin => {
                self.operand(args[0]).map(|lanes| Lanes::from_buf([reduce(intrinsic, &lanes)]))
            }
            Expect | ExpectWithProbability | ThreadlocalAddress => self.operand(args[0]),
            Ptrmask => self.lanewise(inst, args, |it, lane| {
                let (pointer, address) =
                    (Pointer::of(lane.operands[0]), it.reveal_address(lane.operands[0], false));
                let cleared = address & !lane.operands[1].resize_signed(address.width());
                Ok(Scalar::defined(pointer.plus(-cleared).bits()))
            }),
            Abs | Smax | Smin | Umax | Umin | Scmp | Ucmp | Ctpop | Ctlz | Cttz | Bswap | Bitreverse
            | Fshl | Fshr | UaddSat | UsubSat | SaddSat | SsubSat | UshlSat | SshlSat => {
                self.lanewise(inst, args, |it, lane| {
                    Ok(integer::intrinsic(intrinsic, lane.operands, it.width(lane.to)?).expect("it is one"))
                })
            }
            Fabs | Copysign | Canonicalize | Floor | Ceil | Trunc | Round | Roundeven | Rint | Nearbyint
            | Sqrt | Fma | Fmuladd | Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum
            | IsFpclass | FptosiSat | FptouiSat => {
                self.lanewise(inst, args, |it, lane| it.float_intrinsic(intrinsic, lane))
            }
            _ => return Ok(None),
        };
        lanes.map(Some)
    }

    /// The operation overflows where the flag would make it poison.
    fn with_overflow(&mut self, op: BinOp, flags: Flags, inst: &Inst, args: &[Value]) -> Encoding<Lanes> {
        let mut overflows = Vec::new();
        let mut lanes = self.lanewise(inst, args, |_, lane| {
            let Scalar { bits, poison } = integer::binary(op, Lane { flags, ..lane });
            overflows.push(poison);
            Ok(Scalar::defined(bits))
        })?;
        let overflows: Lanes =
            lanes.iter().zip(overflows).map(|(&lane, bits)| Scalar { bits, ..lane }).collect();
        lanes.extend(overflows);
        Ok(lanes)
    }
}

fn reduce(intrinsic: Intrinsic, lanes: &[Scalar]) -> Scalar {
    let combine = |a: Term, b: Term| {
        let extremum = |which| integer::intrinsic(which, &[a, b], a.width()).expect("it is one").bits;
        match intrinsic {
            Intrinsic::ReduceAdd => a + b,
            Intrinsic::ReduceMul => a * b,
            Intrinsic::ReduceAnd => a & b,
            Intrinsic::ReduceOr => a | b,
            Intrinsic::ReduceXor => a ^ b,
            Intrinsic::ReduceSmax => extremum(Intrinsic::Smax),
            Intrinsic::ReduceSmin => extremum(Intrinsic::Smin),
            Intrinsic::ReduceUmax => extremum(Intrinsic::Umax),
            _ => extremum(Intrinsic::Umin),
        }
    };
    let bits = lanes.iter().map(|lane| lane.bits).reduce(combine).expect("a vector has lanes");
    Scalar { bits, poison: Term::any(lanes.iter().map(|lane| lane.poison)) }
}
