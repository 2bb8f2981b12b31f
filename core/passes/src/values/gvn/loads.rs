//! Finds the dominating instruction that determines what a load would give at some point.

use passlens_analysis::Facts;
use passlens_analysis::memory::{
    AliasKind, Clobber, Initial, Iteration, Location, MemoryAccess, ObjectKind, WrittenPlaces,
};
use passlens_ir::fold::read_constant;
use passlens_ir::{
    BinOp, BlockId, CastOp, ConstId, InsertPoint, Inst, InstId, Intrinsic, Op, Type, TypeId, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::Editor;
use crate::values::merge::{Position, merged};

/// How many earlier loads of one address are tried.
const MOST_CANDIDATES: usize = 64;
/// The longest value that is put together from the byte of a `memset`.
const LONGEST_FILL: u64 = 64;

/// A base pointer and a number of bytes from it.
pub(super) type Address = (Value, i64);

/// What `load` reads, in the terms of some point before it.
#[derive(Clone, Copy)]
pub(crate) struct Query {
    pub load: InstId,
    pub address: Address,
    /// Covers the address. It is wider when no value points exactly there.
    pub location: Location,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    Load(InstId),
    /// The load starts `skip` bytes into the stored value.
    Store {
        store: InstId,
        skip: u64,
    },
    /// A `memset`, or a `memcpy` from a constant.
    Fill {
        call: InstId,
        value: ConstId,
    },
    /// Nothing has been written since the object's life began here.
    Fresh {
        start: InstId,
        value: ConstId,
    },
}

#[derive(Default)]
pub(super) struct Loads {
    /// In the preorder of the dominator tree.
    by_address: FxHashMap<Address, SmallVec<[(u32, InstId); 2]>>,
    /// Where stores begin, and with no offset the bases of `memset` and its like.
    written: FxHashSet<(Value, Option<i64>)>,
    covered: WrittenPlaces,
}

impl Query {
    pub fn of(facts: Facts, load: InstId) -> Self {
        let location = facts.location(load).expect("a load has a location");
        Self { load, address: facts.constant_offset(location.pointer), location }
    }
}

/// Whether nothing has clobbered the memory since `earlier`, which dominates the walk's start.
pub(crate) fn is_unchanged_since(facts: Facts, clobber: Clobber, earlier: InstId) -> bool {
    let (func, dominators) = (facts.func(), facts.dominators());
    match clobber.access {
        MemoryAccess::LiveOnEntry => true,
        MemoryAccess::Def(def) => def == earlier || dominators.precedes(func, def, earlier),
        MemoryAccess::Phi(block) => dominators.dominates(block, func.block_of(earlier)),
    }
}

impl Loads {
    pub fn record(&mut self, facts: Facts, query: Query) {
        let place = facts.dominators().preorder_index(facts.func().block_of(query.load));
        self.by_address.entry(query.address).or_default().push((place, query.load));
    }

    pub fn record_write(&mut self, facts: Facts, write: InstId) {
        // It is the address of a store, and the first argument of a call.
        if let Some(&pointer) =
            facts.func().operands(write).get(1).filter(|&&it| facts.type_of(it) == TypeId::PTR)
        {
            let (base, offset) = facts.constant_offset(pointer);
            self.written.insert((base, facts.func()[write].op.call().is_none().then_some(offset)));
            let of_call = || facts.call_site(write).map(|site| facts.argument_location(site, 0));
            facts.location(write).or_else(of_call).into_iter().for_each(|it| self.covered.add(facts, it));
        }
    }

    /// Whether the walk has met anything that could give the load its value. Asking costs no search for a clobber.
    pub fn may_have_dominating_source(&self, facts: Facts, query: Query) -> bool {
        self.nearest_load(facts, query, query.load).is_some()
            || may_be_fresh(facts, query)
            || self.covered.count_at(facts, query.location.pointer) > 0
    }

    pub fn count_at(&self, address: Address) -> usize {
        self.by_address.get(&address).map_or(0, SmallVec::len)
    }

    pub fn is_written(&self, (base, offset): Address) -> bool {
        [Some(offset), None].into_iter().any(|offset| self.written.contains(&(base, offset)))
    }

    pub fn source_at_end(&self, facts: Facts, query: Query, block: BlockId) -> Result<Source, Clobber> {
        let clobber = facts.clobber_from(facts.memory_ssa().on_exit(block), query.load, query.location);
        self.source(facts, query, facts.func().terminator(block), clobber)
    }

    /// `clobber` is that of the query at `point`.
    pub fn source(
        &self,
        facts: Facts,
        query: Query,
        point: InstId,
        clobber: Clobber,
    ) -> Result<Source, Clobber> {
        let written = match (clobber.access, clobber.cause) {
            (MemoryAccess::Def(def), Some(_)) => written_by(facts, query, def),
            _ => None,
        };
        let is_constant = || facts.loads_constant_memory(query.load);
        let loaded = || {
            let earlier = self.nearest_load(facts, query, point)?;
            (is_unchanged_since(facts, clobber, earlier) || is_constant()).then_some(Source::Load(earlier))
        };
        written
            .or_else(loaded)
            .or_else(|| fresh(facts, query, clobber).filter(|_| !is_constant()))
            .ok_or(clobber)
    }

    fn nearest_load(&self, facts: Facts, query: Query, point: InstId) -> Option<InstId> {
        let (func, dominators) = (facts.func(), facts.dominators());
        let (all, place) =
            (self.by_address.get(&query.address)?, dominators.preorder_index(func.block_of(point)));
        let candidates = all[..all.partition_point(|&(other, _)| other <= place)].iter().rev();
        candidates.take(MOST_CANDIDATES).map(|&(_, load)| load).find(|&load| {
            // One poison byte spoils all of a wider load, so only a load of the same size will do.
            let (from, to) = (func[load].ty, func[query.load].ty);
            let fits = from == to
                || scalar_bits(facts, from).is_some_and(|bits| scalar_bits(facts, to) == Some(bits));
            fits && func.has_inst(load) && dominators.precedes(func, load, point)
        })
    }
}

/// The width of an integer or a float that fills whole bytes. A pointer is more than its bits.
fn scalar_bits(facts: Facts, ty: TypeId) -> Option<u64> {
    let is_number = matches!(facts.module().types[ty], Type::Int(_) | Type::Float(_));
    facts.module().layout.size_in_bits(ty).filter(|bits| is_number && bits % 8 == 0)
}

/// How far into `written` the load starts, if it lies wholly within.
fn position_in(facts: Facts, query: Query, written: Location) -> Option<u64> {
    let (base, start) = facts.constant_offset(written.pointer);
    let skip = if base == query.address.0 {
        u64::try_from(query.address.1.checked_sub(start)?).ok()?
    } else {
        query.location.size.exact()?;
        (facts.alias(written, query.location, Iteration::Same).kind == AliasKind::Must).then_some(0)?
    };
    let size = facts.module().layout.store_size(facts.func()[query.load].ty)?;
    (skip.checked_add(size)? <= written.size.exact()?).then_some(skip)
}

fn written_by(facts: Facts, query: Query, def: InstId) -> Option<Source> {
    let (module, ty) = (facts.module(), facts.func()[query.load].ty);
    if matches!(facts.func()[def].op, Op::Store(access) if access.is_unordered()) {
        let (skip, value) = (position_in(facts, query, facts.location(def)?)?, facts.func().operands(def)[0]);
        let converts = facts.type_of(value) == ty
            || value.as_const().is_some_and(|value| read_constant(module, value, ty, skip).is_some())
            || scalar_bits(facts, facts.type_of(value)).and(scalar_bits(facts, ty)).is_some();
        return converts.then_some(Source::Store { store: def, skip });
    }
    let site = facts.call_site(def).filter(|_| !facts.is_volatile(def))?;
    let skip = || position_in(facts, query, facts.argument_location(site, 0));
    let value = match site.intrinsic()? {
        Intrinsic::Memset | Intrinsic::MemsetInline => {
            let byte = module.constants.as_int(site.args[1])?.to_u64()? as u8;
            let size = skip().and(module.layout.store_size(ty)).filter(|&size| size <= LONGEST_FILL)?;
            read_constant(module, module.constants.bytes(&vec![byte; size as usize]), ty, 0)?
        }
        Intrinsic::Memcpy | Intrinsic::MemcpyInline | Intrinsic::Memmove => {
            let (base, start) = facts.constant_offset(site.args[1]);
            let global = &module[module.constants.as_global(base)?];
            let contents = global
                .definitive_initializer()
                .filter(|_| global.as_variable().is_some_and(|v| v.constant))?;
            read_constant(module, contents, ty, u64::try_from(start).ok()?.checked_add(skip()?)?)?
        }
        _ => return None,
    };
    Some(Source::Fill { call: def, value })
}

pub(super) fn may_be_fresh(facts: Facts, query: Query) -> bool {
    matches!(
        facts.object_kind(facts.underlying_object(query.address.0)),
        ObjectKind::Alloca | ObjectKind::Allocation
    )
}

fn fresh(facts: Facts, query: Query, clobber: Clobber) -> Option<Source> {
    let (constants, ty) = (&facts.module().constants, facts.func()[query.load].ty);
    let object = facts.underlying_object(query.address.0);
    let created = object.as_inst()?;
    if let MemoryAccess::Def(start) = clobber.access
        && facts.intrinsic(start) == Some(Intrinsic::LifetimeStart)
        && facts.func().operands(start).last() == Some(&object)
    {
        return Some(Source::Fresh { start, value: constants.undef(ty) });
    }
    let value = match facts.object_kind(object) {
        ObjectKind::Alloca => constants.undef(ty),
        ObjectKind::Allocation => match facts.allocation(created)?.initial {
            Initial::Uninitialized => constants.undef(ty),
            Initial::Zeroed => constants.zero(ty),
            Initial::Unknown => return None,
        },
        _ => return None,
    };
    is_unchanged_since(facts, clobber, created).then_some(Source::Fresh { start: created, value })
}

impl Source {
    pub fn inst(self) -> InstId {
        let (Self::Load(inst)
        | Self::Store { store: inst, .. }
        | Self::Fill { call: inst, .. }
        | Self::Fresh { start: inst, .. }) = self;
        inst
    }

    /// The value with the type of `load`. Any conversion is put directly after the source.
    pub fn materialize(self, editor: &mut Editor, load: InstId) -> Value {
        let ty = editor.func()[load].ty;
        match self {
            Self::Fill { value, .. } | Self::Fresh { value, .. } => value.into(),
            Self::Store { store, skip } => extract(editor, editor.func().operands(store)[0], skip, ty, store),
            Self::Load(earlier) => {
                let weakened =
                    merged(editor.facts(), earlier, load, Position::Stays).expect("loads always merge");
                editor.update(earlier, |earlier| *earlier = weakened);
                extract(editor, earlier.into(), 0, ty, earlier)
            }
        }
    }
}

/// The `ty` that lies `skip` bytes into `value` in memory.
fn extract(editor: &mut Editor, mut value: Value, skip: u64, ty: TypeId, after: InstId) -> Value {
    let (module, from) = (editor.module, editor.facts().type_of(value));
    if from == ty {
        return value;
    }
    if let Some(constant) = value.as_const().and_then(|value| read_constant(module, value, ty, skip)) {
        return constant.into();
    }
    let [wide, narrow] =
        [from, ty].map(|ty| scalar_bits(editor.facts(), ty).expect("the source was checked"));
    let [wide_int, narrow_int] = [wide, narrow].map(|bits| module.types.int(bits as u32));
    let shift = if module.layout.big_endian { wide - narrow - 8 * skip } else { 8 * skip };
    let amount = module.constants.int(wide_int, shift as i64).into();
    let steps = [
        (wide != narrow && from != wide_int, Op::Cast(CastOp::Bitcast), wide_int, None),
        (shift > 0, Op::Binary(BinOp::LShr), wide_int, Some(amount)),
        (wide != narrow, Op::Cast(CastOp::Trunc), narrow_int, None),
        (wide == narrow || ty != narrow_int, Op::Cast(CastOp::Bitcast), ty, None),
    ];
    let place = InsertPoint::Before(editor.func().next_inst(after).expect("a block ends in a terminator"));
    for (_, op, ty, second) in steps.into_iter().filter(|step| step.0) {
        let operands: SmallVec<[Value; 2]> = [value].into_iter().chain(second).collect();
        value = editor.insert(Inst::new(op, ty), &operands, place).into();
    }
    value
}
