//! Calls of intrinsics.

use passlens_ir::{BinOp, CallSite, IntPredicate, Intrinsic};
use smallvec::smallvec;

use super::Selector;
use super::shape::{Class, Kind};
use super::values::{Scalar, Scalars, Word};
use super::variadic::LIST_BYTES;
use crate::error::{Result, refuse};
use crate::machine::{Address, Arg, Base, Inst, Op, Size};

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, site: CallSite) -> Result<Scalars> {
        use Intrinsic::*;
        match intrinsic {
            Assume | Donothing | FakeUse | InvariantEnd | LifetimeEnd | LifetimeStart | NoaliasScopeDecl
            | Pseudoprobe | Sideeffect | VaEnd => Ok(smallvec![]),
            Expect
            | ExpectWithProbability
            | LaunderInvariantGroup
            | StripInvariantGroup
            | ThreadlocalAddress => self.value(site.args[0]),
            InvariantStart => Ok(smallvec![Scalar::new(Kind::POINTER, Word::Undefined)]),
            IsConstant => Ok(smallvec![Scalar::bool(self.module.constants.as_int(site.args[0]).is_some())]),
            AllowRuntimeCheck | AllowUbsanCheck | WidenableCondition => Ok(smallvec![Scalar::bool(true)]),
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline | VaStart | VaCopy | Stackrestore
            | Prefetch | Trap | Ubsantrap | Debugtrap => {
                let args = self.scalars(site.args)?;
                self.intrinsic_effect(intrinsic, &args).map(|()| smallvec![])
            }
            _ => match self.intrinsic_value(intrinsic, site)? {
                Some(result) => Ok(result),
                None => {
                    let name = self.module.name_of(site.function.expect("a direct call"));
                    refuse(format!("the intrinsic `{}`", name.escape_debug()))
                }
            },
        }
    }

    fn intrinsic_effect(&mut self, intrinsic: Intrinsic, args: &[Scalar]) -> Result<()> {
        use Intrinsic::*;
        let volatile = args.get(3).is_some_and(|flag| flag.unsigned_value() != Some(0));
        match intrinsic {
            Memcpy | MemcpyInline => self.copy_memory(args[0], args[1], args[2], volatile),
            Memmove => self.move_memory(args[0], args[1], args[2], volatile),
            Memset | MemsetInline => self.fill_memory(args[0], args[1], args[2], volatile),
            VaStart => self.va_start(args[0])?,
            VaCopy => self.copy_memory(args[0], args[1], args[0].like(LIST_BYTES.into()), false),
            Stackrestore => self.set_stack_pointer(args[0]),
            Prefetch => {
                let address = self.address(args[0].low);
                self.push(Inst::effect(Op::Prefetcht0, Size::Byte, address, Arg::None));
            }
            _ => self.push(Inst::bare(if intrinsic == Debugtrap { Op::Int3 } else { Op::Trap }).pin(true)),
        }
        Ok(())
    }

    /// `None` for an intrinsic that the backend does not know.
    fn intrinsic_value(&mut self, intrinsic: Intrinsic, site: CallSite) -> Result<Option<Scalars>> {
        let (ty, name) =
            (self.func[site.inst].ty, self.module.name_of(site.function.expect("a direct call")));
        let stem = name.split('.').nth(1).unwrap_or_default();
        if stem == "dbg" || name.starts_with("llvm.var.annotation") {
            return Ok(Some(smallvec![]));
        }
        if site.args.iter().any(|&arg| self.facts.type_of(arg) == passlens_ir::TypeId::METADATA) {
            return Ok(None);
        }
        if name.starts_with("llvm.load.relative.") {
            let args = self.scalars(site.args)?;
            return Ok(Some(smallvec![self.load_relative(args[0], args[1])]));
        }
        match *self.leaves(ty)? {
            [_] if let Some(op) = reduction(intrinsic) => {
                let lanes = self.lanes(site.args[0])?;
                Ok(lanes.into_iter().reduce(|sum, lane| op(self, sum, lane)).map(|result| smallvec![result]))
            }
            [_] if !self.module.types.is_aggregate(ty)
                && !site.args.iter().any(|&arg| self.is_aggregate(arg)) =>
            {
                let mut is_known = true;
                let result = self.lanewise(ty, site.args, |this, kind, args| {
                    let result = this
                        .scalar_intrinsic(intrinsic, kind, args)?
                        .or_else(|| this.call_math(stem, kind, args));
                    is_known &= result.is_some();
                    Ok(result.unwrap_or(Scalar::constant(kind, 0)))
                })?;
                Ok(is_known.then(|| smallvec![result]))
            }
            [first, second]
                if first.kind.class != Class::Vector && matches!(stem, "frexp" | "modf" | "sincos") =>
            {
                let value = self.scalar(site.args[0])?;
                Ok(self.call_math_for_pair(stem, value, second.kind))
            }
            [first, _]
                if first.kind.class == Class::Int
                    && let Some((op, signed)) = overflowing(intrinsic) =>
            {
                let args = self.scalars(site.args)?;
                Ok(Some(Scalars::from_slice(&self.with_overflow(op, signed, args[0], args[1]))))
            }
            _ => Ok(None),
        }
    }

    fn is_aggregate(&self, value: passlens_ir::Value) -> bool {
        self.module.types.is_aggregate(self.facts.type_of(value))
    }

    /// A table of 32-bit distances from itself, which is how clang lays out some tables of pointers.
    fn load_relative(&mut self, table: Scalar, offset: Scalar) -> Scalar {
        let offset = self.resize(offset, 64, true);
        let entry = self.binary(BinOp::Add, table, offset);
        let address = self.address(entry.low);
        let distance = self.load(Kind::int(32), address, false);
        let distance = self.resize(distance, 64, true);
        self.binary(BinOp::Add, table, distance)
    }

    pub(super) fn scalar_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        result: Kind,
        args: &[Scalar],
    ) -> Result<Option<Scalar>> {
        use Intrinsic::*;
        Ok(Some(match intrinsic {
            Stacksave => self.stack_pointer(),
            ThreadPointer => Scalar::in_reg(result, self.thread_pointer()),
            Frameaddress => self.frame_address(args[0])?,
            Returnaddress => {
                let frame = self.frame_address(args[0])?;
                let frame = self.scalar_reg(frame);
                self.load(result, Address::new(Base::Reg(frame), 8), false)
            }
            // "Unknown" is the least or the greatest size, as the second argument asks.
            Objectsize => {
                Scalar::constant(result, if args[1].unsigned_value() == Some(0) { u128::MAX } else { 0 })
            }
            _ => match self.integer_intrinsic(intrinsic, result, args) {
                Some(value) => value,
                None => return Ok(self.float_intrinsic(intrinsic, result, args)),
            },
        }))
    }

    fn integer_intrinsic(&mut self, intrinsic: Intrinsic, result: Kind, args: &[Scalar]) -> Option<Scalar> {
        use Intrinsic::*;
        Some(match intrinsic {
            Abs => self.magnitude(args[0]),
            Smax => self.pick(IntPredicate::Sgt, args[0], args[1]),
            Smin => self.pick(IntPredicate::Slt, args[0], args[1]),
            Umax => self.pick(IntPredicate::Ugt, args[0], args[1]),
            Umin => self.pick(IntPredicate::Ult, args[0], args[1]),
            Scmp | Ucmp => {
                let greater = if intrinsic == Scmp { IntPredicate::Sgt } else { IntPredicate::Ugt };
                let [above, below] = [greater, greater.swapped()].map(|predicate| {
                    let holds = self.compare(predicate, args[0], args[1]);
                    self.resize(holds, result.bits, false)
                });
                self.binary(BinOp::Sub, above, below)
            }
            Ptrmask => self.binary(BinOp::And, args[0], args[1]),
            Ctpop => self.count_ones(args[0]),
            Ctlz => self.count_leading_zeros(args[0], args[1].unsigned_value() == Some(0)),
            Cttz => self.count_trailing_zeros(args[0], args[1].unsigned_value() == Some(0)),
            Bswap => self.swap_bytes(args[0]),
            Bitreverse => self.reverse_bits(args[0]),
            Fshl | Fshr => self.funnel_shift(intrinsic == Fshl, args[0], args[1], args[2]),
            SaddSat | UaddSat => self.saturating(BinOp::Add, intrinsic == SaddSat, args[0], args[1]),
            SsubSat | UsubSat => self.saturating(BinOp::Sub, intrinsic == SsubSat, args[0], args[1]),
            SshlSat | UshlSat => self.saturating(BinOp::Shl, intrinsic == SshlSat, args[0], args[1]),
            _ => return None,
        })
    }

    fn float_intrinsic(&mut self, intrinsic: Intrinsic, result: Kind, args: &[Scalar]) -> Option<Scalar> {
        use Intrinsic::*;
        Some(match intrinsic {
            Fabs => self.float_magnitude(args[0]),
            Copysign => self.copy_sign(args[0], args[1]),
            Sqrt => self.square_root(args[0]),
            Canonicalize => self.float_binary(BinOp::FMul, args[0], Scalar::float(result, 1.0)),
            Fmuladd => {
                let product = self.float_binary(BinOp::FMul, args[0], args[1]);
                self.float_binary(BinOp::FAdd, product, args[2])
            }
            Maximum | Maximumnum | Maxnum => self.float_extreme(true, intrinsic == Maximum, args[0], args[1]),
            Minimum | Minimumnum | Minnum => {
                self.float_extreme(false, intrinsic == Minimum, args[0], args[1])
            }
            FptosiSat | FptouiSat => {
                self.saturating_float_to_int(args[0], result.bits, intrinsic == FptosiSat)
            }
            IsFpclass => self.is_in_classes(args[0], args[1].unsigned_value()?),
            _ => return None,
        })
    }
}

/// The operation of an intrinsic that reports overflow, and whether it is signed.
fn overflowing(intrinsic: Intrinsic) -> Option<(BinOp, bool)> {
    use Intrinsic::*;
    let op = match intrinsic {
        SaddWithOverflow | UaddWithOverflow => BinOp::Add,
        SsubWithOverflow | UsubWithOverflow => BinOp::Sub,
        SmulWithOverflow | UmulWithOverflow => BinOp::Mul,
        _ => return None,
    };
    Some((op, matches!(intrinsic, SaddWithOverflow | SsubWithOverflow | SmulWithOverflow)))
}

fn reduction(intrinsic: Intrinsic) -> Option<fn(&mut Selector, Scalar, Scalar) -> Scalar> {
    Some(match intrinsic {
        Intrinsic::ReduceAdd => |this, left, right| this.binary(BinOp::Add, left, right),
        Intrinsic::ReduceMul => |this, left, right| this.binary(BinOp::Mul, left, right),
        Intrinsic::ReduceAnd => |this, left, right| this.binary(BinOp::And, left, right),
        Intrinsic::ReduceOr => |this, left, right| this.binary(BinOp::Or, left, right),
        Intrinsic::ReduceXor => |this, left, right| this.binary(BinOp::Xor, left, right),
        Intrinsic::ReduceSmax => |this, left, right| this.pick(IntPredicate::Sgt, left, right),
        Intrinsic::ReduceSmin => |this, left, right| this.pick(IntPredicate::Slt, left, right),
        Intrinsic::ReduceUmax => |this, left, right| this.pick(IntPredicate::Ugt, left, right),
        Intrinsic::ReduceUmin => |this, left, right| this.pick(IntPredicate::Ult, left, right),
        _ => return None,
    })
}
