//! Vectors one lane at a time, which is how every operation that SSE2 lacks is done.

use passlens_ir::{BinOp, CallSite, GepStep, IntPredicate, Intrinsic, TypeId, Value};
use smallvec::{SmallVec, smallvec};

use super::Selector;
use super::shape::Kind;
use super::values::{Scalar, Scalars};
use crate::error::{Result, refuse};

impl Selector<'_> {
    /// Applies `operation` to scalars, or to each lane of vectors. It is told the kind of its result.
    pub(super) fn lanewise(
        &mut self,
        ty: TypeId,
        operands: &[Value],
        mut operation: impl FnMut(&mut Self, Kind, &[Scalar]) -> Result<Scalar>,
    ) -> Result<Scalars> {
        let kind = self.lane_kind(ty)?;
        if !self.module.types.is_vector(ty) {
            let args = self.scalars(operands)?;
            return Ok(smallvec![operation(self, kind, &args)?]);
        }
        let rows = self.rows(ty, operands)?;
        let results: Scalars = rows.iter().map(|args| operation(self, kind, args)).collect::<Result<_>>()?;
        self.regroup(&results, ty)
    }

    /// The operands of each lane of `shape`. A scalar, such as the flag of `llvm.abs`, goes to every lane.
    pub(super) fn rows(&mut self, shape: TypeId, operands: &[Value]) -> Result<Vec<SmallVec<[Scalar; 3]>>> {
        self.leaves(shape)?;
        let columns = operands.iter().map(|&operand| self.lanes(operand)).collect::<Result<Vec<_>>>()?;
        let row = |lane| columns.iter().map(|lanes| lanes[lane as usize % lanes.len()]).collect();
        Ok((0..self.lane_count(shape)).map(row).collect())
    }

    pub(super) fn lane_kind(&self, ty: TypeId) -> Result<Kind> {
        self.kind(self.module.types.scalar(ty))
    }

    pub(super) fn lane_count(&self, ty: TypeId) -> u32 {
        self.module.types.member_count(ty).unwrap_or(1) as u32
    }

    pub(super) fn lanes(&mut self, value: Value) -> Result<Scalars> {
        let ty = self.facts.type_of(value);
        let (pieces, kind) = (self.value(value)?, self.lane_kind(ty)?);
        Ok((0..self.lane_count(ty)).map(|lane| self.field(&pieces, lane * kind.bits, kind)).collect())
    }

    fn is_lane(&mut self, index: Scalar, lane: usize) -> Scalar {
        let index = self.resize(index, 32, false);
        self.compare(IntPredicate::Eq, index, index.like(lane as i128))
    }

    /// The index, if it is a constant within the vector.
    fn constant_lane(&self, vector: Value, index: Scalar) -> Option<u32> {
        let count = self.lane_count(self.facts.type_of(vector));
        index.unsigned_value().filter(|&lane| lane < count.into()).map(|lane| lane as u32)
    }

    pub(super) fn extract_element(&mut self, ty: TypeId, vector: Value, index: Value) -> Result<Scalar> {
        let (index, kind) = (self.scalar(index)?, self.kind(ty)?);
        if let Some(lane) = self.constant_lane(vector, index) {
            let pieces = self.value(vector)?;
            return Ok(self.field(&pieces, lane * kind.bits, kind));
        }
        let lanes = self.lanes(vector)?;
        Ok(lanes.iter().enumerate().skip(1).fold(lanes[0], |found, (at, &lane)| {
            let is_it = self.is_lane(index, at);
            self.choose(is_it, lane, found)
        }))
    }

    pub(super) fn insert_element(&mut self, ty: TypeId, operands: &[Value]) -> Result<Scalars> {
        let (mut pieces, new, index) =
            (self.value(operands[0])?, self.scalar(operands[1])?, self.scalar(operands[2])?);
        let (step, bits) = (pieces[0].bits(), self.lane_kind(ty)?.bits);
        if let Some(lane) = self.constant_lane(operands[0], index).filter(|_| step % bits == 0) {
            let piece = &mut pieces[(lane * bits / step) as usize];
            *piece = self.replace_field(*piece, lane * bits % step, new);
            return Ok(pieces);
        }
        let mut lanes = self.lanes(operands[0])?;
        for (at, lane) in lanes.iter_mut().enumerate() {
            let is_it = self.is_lane(index, at);
            *lane = self.choose(is_it, new, *lane);
        }
        self.regroup(&lanes, ty)
    }

    fn replace_field(&mut self, piece: Scalar, start: u32, new: Scalar) -> Scalar {
        let (old, new) = (self.bits_of(piece), self.bits_of(new));
        let [hole, placed] = [new.like(-1), new].map(|bits| {
            let bits = self.resize(bits, old.bits(), false);
            self.binary_imm(BinOp::Shl, bits, start)
        });
        let others = self.not(hole);
        let kept = self.binary(BinOp::And, old, others);
        let whole = self.binary(BinOp::Or, kept, placed);
        self.reinterpret(whole, piece.kind)
    }

    pub(super) fn shuffle(&mut self, ty: TypeId, operands: &[Value]) -> Result<Scalars> {
        let (kind, count) = (self.lane_kind(ty)?, self.lane_count(self.facts.type_of(operands[0])));
        let (leaves, sources) = (self.leaves(ty)?, [self.value(operands[0])?, self.value(operands[1])?]);
        let (constants, mask) = (&self.module.constants, operands[2].as_const().expect("a constant mask"));
        let origin = |entry| {
            let lane = constants.as_int(entry)?.to_u64()? as u32;
            Some((&sources.get((lane / count) as usize)?[..], lane % count * kind.bits))
        };
        let origins: Vec<_> = (0..).map_while(|lane| constants.member(mask, lane)).map(origin).collect();
        let lane = |origin: &Option<(&[Scalar], u32)>| match *origin {
            Some((pieces, start)) => self.field(pieces, start, kind),
            None => Scalar::constant(kind, 0),
        };
        let lanes: Scalars = origins.iter().map(lane).collect();
        let mut pieces = self.regroup(&lanes, ty)?;
        if self.is_packed(ty) && self.is_packed(self.facts.type_of(operands[0])) {
            let groups = origins.chunks((128 / kind.bits) as usize);
            for ((piece, leaf), origins) in pieces.iter_mut().zip(&*leaves).zip(groups) {
                if let Some(reg) = self.packed_shuffle(origins, kind.bits) {
                    *piece = Scalar::in_reg(leaf.kind, reg);
                }
            }
        }
        Ok(pieces)
    }

    pub(super) fn vector_gep(&mut self, ty: TypeId, base: Value, steps: &[GepStep]) -> Result<Scalars> {
        let (mut operands, mut strides, mut offset) = (vec![base], Vec::new(), 0u64);
        for &step in steps {
            match step {
                GepStep::Field(bytes) => offset = offset.wrapping_add(bytes),
                GepStep::Scaled { index, stride } => {
                    operands.push(index);
                    strides.push(stride);
                }
            }
        }
        self.lanewise(ty, &operands, |this, _, args| {
            let start = this.binary_imm(BinOp::Add, args[0], offset);
            Ok(args[1..].iter().zip(&strides).fold(start, |address, (&index, &stride)| {
                let index = this.resize(index, 64, true);
                let distance = this.binary_imm(BinOp::Mul, index, stride);
                this.binary(BinOp::Add, address, distance)
            }))
        })
    }

    /// `llvm.vector.reduce.NAME`, from the first lane to the last. A sum or a product of floats has a start.
    pub(super) fn reduce(&mut self, name: &str, args: &[Value]) -> Result<Option<Scalars>> {
        use Intrinsic::*;
        let mut lanes = Scalars::new();
        args.iter().try_for_each(|&arg| self.lanes(arg).map(|more| lanes.extend(more)))?;
        let like = [("fmax", Maxnum), ("fmin", Minnum), ("fmaximum", Maximum), ("fminimum", Minimum)];
        let intrinsic = like.into_iter().find(|it| it.0 == name).map(|it| it.1).or(name.parse().ok());
        let mut total = Some(lanes[0]);
        for &lane in &lanes[1..] {
            total = match (total, name.parse::<BinOp>(), intrinsic) {
                (Some(total), Ok(op), _) if op.is_float() => Some(self.float_binary(op, total, lane)),
                (Some(total), Ok(op), _) => Some(self.binary(op, total, lane)),
                (Some(total), _, Some(intrinsic)) => {
                    self.scalar_intrinsic(intrinsic, lane.kind, &[total, lane])?
                }
                _ => None,
            };
        }
        Ok(total.map(|total| smallvec![total]))
    }

    /// `llvm.masked.NAME`. A lane that is switched off goes to a scratch slot, so no branch is needed.
    pub(super) fn masked_access(&mut self, name: &str, site: CallSite) -> Result<Scalars> {
        let (args, is_store) = (site.args, self.func[site.inst].ty == TypeId::VOID);
        let last = args.len() - 1;
        let operands =
            if is_store { [args[1], args[last], args[0]] } else { [args[0], args[last - 1], args[last]] };
        let ty = self.facts.type_of(operands[2]);
        let kind = self.lane_kind(ty)?;
        if kind.bits < 8 || !kind.bits.is_power_of_two() {
            return refuse(format!("a masked access to lanes of {} bits", kind.bits));
        }
        let (scratch, mut results) = (self.scratch(), Scalars::new());
        let (scratch, mut offset) = (self.pointer_to(scratch), Scalar::constant(Kind::POINTER, 0));
        for row in self.rows(ty, &operands)? {
            let (pointer, is_on, value) = (self.binary(BinOp::Add, row[0], offset), row[1], row[2]);
            let target = self.choose(is_on, pointer, scratch);
            let address = self.address(target.low);
            if is_store {
                self.store(value, address, false);
            } else {
                let loaded = self.load(kind, address, false);
                results.push(self.choose(is_on, loaded, value));
            }
            let advances = match name {
                "gather" | "scatter" => Scalar::bool(false),
                "expandload" | "compressstore" => is_on,
                _ => Scalar::bool(true),
            };
            let step = self.choose(advances, offset.like((kind.bits / 8).into()), offset.like(0));
            offset = self.binary(BinOp::Add, offset, step);
        }
        if is_store { Ok(results) } else { self.regroup(&results, ty) }
    }
}
