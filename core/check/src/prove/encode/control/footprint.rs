//! A guess at the memory that a loop writes.

use passlens_ir::{InstId, Intrinsic, MemoryKind, Op, TypeId, Value};
use rustc_hash::FxHashSet;

use super::Cycle;
use crate::prove::encode::memory::Reach;
use crate::prove::encode::{Encoder, Encoding, Kind, Place, Pointer, Region, Term};

/// A store to the same place in every iteration.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub store: InstId,
    pub place: Place,
    pub ty: TypeId,
    pub tag: Term,
    pub region: Region,
}

#[derive(Default)]
pub(super) struct Footprint {
    pub cells: Vec<Cell>,
    pub regions: Vec<Region>,
}

impl Encoder<'_, '_> {
    pub(super) fn is_inside(&self, cycle: &Cycle, value: Value) -> Option<InstId> {
        value.as_inst().filter(|&inst| cycle.blocks.contains(&self.func().block_of(inst)))
    }

    /// Works out an address that is the same in every iteration, and adds it to the state's values.
    fn is_invariant(&mut self, cycle: &Cycle, value: Value) -> Encoding<bool> {
        let (Some(inst), func) = (self.is_inside(cycle, value), self.func()) else { return Ok(true) };
        if !matches!(func[inst].op, Op::Gep { .. }) {
            return Ok(false);
        }
        for &operand in func.operands(inst) {
            if !self.is_invariant(cycle, operand)? {
                return Ok(false);
            }
        }
        self.execute(inst).map(|()| true)
    }

    fn place_of(&mut self, pointer: Value) -> Encoding<Place> {
        let bits = self.operand(pointer)?[0].bits;
        Ok(Pointer::of(self.world.undef.plain(bits)).place)
    }

    /// All foreign memory, and the own objects that `may_be_reached` picks by whether they have escaped.
    pub(super) fn anywhere(&self, may_be_reached: impl Fn(bool) -> bool) -> Vec<Reach> {
        let own = self.trace.own.iter().zip(&self.state.status);
        let own = own.filter(|(own, status)| {
            own.kind != Kind::Slot && may_be_reached(status.has_escaped != Term::FALSE)
        });
        own.map(|(own, _)| Reach::Object(own.id)).chain([Reach::Foreign]).collect()
    }

    /// The objects that a pointer may lead into.
    fn objects_of(&mut self, cycle: &Cycle, pointer: Value) -> Encoding<Vec<Reach>> {
        let (func, mut pending, mut seen, mut found) =
            (self.func(), vec![pointer], FxHashSet::default(), Vec::new());
        while let Some(value) = pending.pop() {
            match self.is_inside(cycle, value).map(|inst| (inst, func[inst].op)) {
                _ if !seen.insert(value) => {}
                None => found.push(Reach::Object(self.place_of(value)?.object)),
                Some((inst, Op::Gep { .. })) => pending.push(func.operands(inst)[0]),
                Some((phi, Op::Phi)) if self.state.values.contains_key(&phi) => {
                    found.push(Reach::Object(self.place_of(value)?.object));
                }
                Some((inst, op @ (Op::Phi | Op::Select))) => {
                    pending.extend(&func.operands(inst)[usize::from(op == Op::Select)..])
                }
                Some(_) => found.extend(self.anywhere(|has_escaped| has_escaped)),
            }
        }
        Ok(found)
    }

    pub(super) fn footprint(&mut self, cycle: &Cycle) -> Encoding<Footprint> {
        let (module, func, values) = (self.module, self.func(), self.state.values.clone());
        let mut footprint = Footprint::default();
        for inst in cycle.blocks.iter().flat_map(|&block| func.insts(block)) {
            let tag = Some(self.tag_of(inst))
                .filter(|tag| tag.is_zero() == Term::FALSE && func[inst].op.call().is_none());
            let mut reaches = Vec::new();
            match (func[inst].op, module.call_site(func, inst)) {
                (Op::Store(access), _)
                    if access.is_simple() && self.is_invariant(cycle, func.operands(inst)[1])? =>
                {
                    let (place, ty) = (
                        self.place_of(func.operands(inst)[1])?,
                        module.type_of(func, func.operands(inst)[0]),
                    );
                    let region = Region::new(Term::TRUE, Reach::Bytes(place, self.size_of(ty, false)?));
                    if footprint.cells.iter().all(|cell| cell.region != region) {
                        let is_slot = self.is_of_kind(place.object, &[Kind::Slot]);
                        let tag = is_slot.select(Term::zero(self.tag_of(inst).width()), self.tag_of(inst));
                        footprint.cells.push(Cell { store: inst, place, ty, tag, region });
                    }
                }
                (Op::Load(access), _) if access.is_simple() => {}
                (Op::Store(access), _) if access.is_simple() => {
                    reaches = self.objects_of(cycle, func.operands(inst)[1])?
                }
                (_, Some(site)) if site.intrinsic() != Some(Intrinsic::LifetimeEnd) => {
                    if site.memory().get(MemoryKind::Other).writes()
                        || site.memory().get(MemoryKind::Errno).writes()
                    {
                        reaches = self.anywhere(|has_escaped| has_escaped);
                    }
                    for (index, &arg) in site.args.iter().enumerate() {
                        let access = passlens_interp::allowed_access(site.param_attrs(index))
                            & site.memory().get(MemoryKind::Argument);
                        if module.type_of(func, arg) == TypeId::PTR && access.writes() {
                            reaches.extend(self.objects_of(cycle, arg)?);
                        }
                    }
                }
                (op, _) if op.access().is_some() || matches!(op, Op::Fence { .. }) => {
                    if let Some(pointer) = func.pointer_operand(inst) {
                        reaches = self.objects_of(cycle, pointer)?;
                    }
                    if op.access().is_none_or(|access| access.ordering > passlens_ir::Ordering::Monotonic) {
                        reaches.extend(self.anywhere(|has_escaped| has_escaped));
                    }
                }
                _ => {}
            }
            for region in reaches.into_iter().map(|reach| Region { when: Term::TRUE, reach, tag }) {
                footprint.regions.extend((!footprint.regions.contains(&region)).then_some(region));
            }
        }
        self.state.values = values;
        Ok(footprint)
    }
}
