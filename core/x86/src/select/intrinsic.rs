//! Calls of intrinsics.

use passlens_ir::{BinOp, CallSite, IntPredicate, Intrinsic, TypeId, Value};
use smallvec::smallvec;

use super::shape::Kind;
use super::values::{Scalar, Scalars, Word};
use super::variadic::LIST_BYTES;
use super::{Selector, canned};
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
        if site.args.iter().any(|&arg| self.facts.type_of(arg) == TypeId::METADATA) {
            return Ok(None);
        }
        if let Some((template, constraints)) = canned::assembly_for(&name) {
            return self.assembly(template, constraints, site).map(Some);
        }
        if name.starts_with("llvm.load.relative.") {
            let args = self.scalars(site.args)?;
            return Ok(Some(smallvec![self.load_relative(args[0], args[1])]));
        }
        let part = |index| name.split('.').nth(index).unwrap_or_default();
        match (stem, part(2)) {
            ("eh", "typeid") => {
                let selector = self.type_selector(site.args[0])?;
                return Ok(Some(smallvec![Scalar::int(32, Word::Imm(selector.into()))]));
            }
            ("x86", "sse" | "sse2") => {
                return self.sse_intrinsic(name.splitn(4, '.').last().unwrap_or_default(), ty, site.args);
            }
            ("vector", "reduce") => return self.reduce(part(3), site.args),
            ("masked", "load" | "store" | "gather" | "scatter" | "expandload" | "compressstore") => {
                return self.masked_access(part(2), site).map(Some);
            }
            _ => {}
        }
        if site.args.first().is_some_and(|&arg| self.is_huge(self.facts.type_of(arg))) {
            return self.huge_intrinsic(intrinsic, site.args);
        }
        if ty == TypeId::VOID || site.args.iter().any(|&arg| self.is_aggregate(arg)) {
            return Ok(None);
        }
        if self.module.types.is_aggregate(ty) {
            return self.intrinsic_pair(intrinsic, stem, ty, site.args);
        }
        if let Some(result) = self.packed_intrinsic(intrinsic, ty, site.args)? {
            return Ok(Some(result));
        }
        let mut is_known = true;
        let result = self.lanewise(ty, site.args, |this, kind, args| {
            let result =
                this.scalar_intrinsic(intrinsic, kind, args)?.or_else(|| this.call_math(stem, kind, args));
            is_known &= result.is_some();
            Ok(result.unwrap_or(Scalar::constant(kind, 0)))
        })?;
        Ok(is_known.then_some(result))
    }

    /// The intrinsics that give two scalars, or two vectors.
    fn intrinsic_pair(
        &mut self,
        intrinsic: Intrinsic,
        stem: &str,
        ty: TypeId,
        args: &[Value],
    ) -> Result<Option<Scalars>> {
        let members = [0, 1].map(|index| self.module.types.member(ty, index));
        let ([Some(first), Some(second)], mut columns) = (members, [Scalars::new(), Scalars::new()]) else {
            return Ok(None);
        };
        for row in self.rows(first, args)? {
            let pair = match overflowing(intrinsic) {
                Some((op, signed)) => {
                    Some(Scalars::from_slice(&self.with_overflow(op, signed, row[0], row[1])))
                }
                None if matches!(stem, "frexp" | "modf" | "sincos") => {
                    self.call_math_for_pair(stem, row[0], self.lane_kind(second)?)
                }
                None => None,
            };
            let Some(pair) = pair else { return Ok(None) };
            columns.iter_mut().zip(pair).for_each(|(column, lane)| column.push(lane));
        }
        let mut result = self.regroup(&columns[0], first)?;
        result.extend(self.regroup(&columns[1], second)?);
        Ok(Some(result))
    }

    fn is_aggregate(&self, value: Value) -> bool {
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
            Canonicalize => self.float_binary(BinOp::FMul, args[0], Scalar::power_of_two(result, 0)),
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
pub fn overflowing(intrinsic: Intrinsic) -> Option<(BinOp, bool)> {
    use Intrinsic::*;
    let op = match intrinsic {
        SaddWithOverflow | UaddWithOverflow => BinOp::Add,
        SsubWithOverflow | UsubWithOverflow => BinOp::Sub,
        SmulWithOverflow | UmulWithOverflow => BinOp::Mul,
        _ => return None,
    };
    Some((op, matches!(intrinsic, SaddWithOverflow | SsubWithOverflow | SmulWithOverflow)))
}
