//! Decides where to cut a slot, and which parts can live in SSA values.
//!
//! The slot is cut wherever an access starts or ends, so no store ever changes only some bytes of a
//! part. That keeps poison in its place: in memory it is tracked byte by byte, but a value is poison
//! as a whole. For the same reason, bytes that `memcpy` carries both in and out stay in memory.

use std::ops::Range;

use passlens_ir::{FloatKind, InstId, Module, Type, TypeId, sort_by_key};
use smallvec::SmallVec;

use super::Blocker;
use super::slices::{Kind, Slice};

/// The size in bytes up to which a part that no load or store gives a type becomes an integer.
const WIDEST_INTEGER: u64 = 16;
/// How many parts the slices may cover: so many each, and a bonus.
const PARTS_PER_SLICE: usize = 16;
const SPARE_PARTS: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Value(TypeId),
    Memory,
    /// Nothing reads it, so the writes to it can go.
    Nowhere,
}

pub(super) struct Part {
    pub bytes: Range<u64>,
    pub home: Home,
}

/// The bytes between two neighbouring cuts, and what is done with them.
#[derive(Default)]
struct Cell {
    bytes: Range<u64>,
    is_read: bool,
    /// The types of the loads and stores that cover exactly this cell.
    types: SmallVec<[TypeId; 2]>,
    /// Whether `memset` or a wider load or store treats it as plain bits.
    needs_bits: bool,
    /// Whether one load or store covers both the cell before and this one.
    continues: bool,
    /// A wider load or store that cannot be done in pieces.
    inside: Option<InstId>,
    copy_in: Option<InstId>,
    copy_out: Option<InstId>,
}

pub(super) fn choose(module: &Module, slot: InstId, slices: &[Slice]) -> Result<Vec<Part>, Blocker> {
    let cells = cells(module, slices).ok_or(Blocker::TooManyParts { slot })?;
    let (mut parts, mut first_blocker): (Vec<Part>, _) = (Vec::new(), None);
    // Cells that one load or store holds together all become values, or all stay.
    for group in cells.chunk_by(|_, next| next.continues) {
        let part = |cell: &Cell| Ok(Part { bytes: cell.bytes.clone(), home: home(module, slot, cell)? });
        let bytes = group[0].bytes.start..group[group.len() - 1].bytes.end;
        match group.iter().map(part).collect::<Result<Vec<_>, Blocker>>() {
            Ok(found) => parts.extend(found),
            Err(_) if group.iter().all(|cell| !cell.is_read) => {
                parts.push(Part { bytes, home: Home::Nowhere })
            }
            Err(blocker) => {
                first_blocker.get_or_insert(blocker);
                let start = parts
                    .pop_if(|last| last.home == Home::Memory)
                    .map_or(bytes.start, |last| last.bytes.start);
                parts.push(Part { bytes: start..bytes.end, home: Home::Memory });
            }
        }
    }
    let gains = parts.iter().any(|part| matches!(part.home, Home::Value(_)));
    first_blocker.filter(|_| !gains).map_or(Ok(parts), Err)
}

fn cells(module: &Module, slices: &[Slice]) -> Option<Vec<Cell>> {
    let mut cuts: Vec<u64> = slices.iter().flat_map(|slice| [slice.bytes.start, slice.bytes.end]).collect();
    sort_by_key(&mut cuts, |&cut| cut);
    cuts.dedup();
    let mut cells: Vec<Cell> =
        cuts.windows(2).map(|ends| Cell { bytes: ends[0]..ends[1], ..Cell::default() }).collect();
    let mut budget = PARTS_PER_SLICE * slices.len() + SPARE_PARTS;
    for slice in slices {
        let [first, end] =
            [slice.bytes.start, slice.bytes.end].map(|at| cuts.partition_point(|&cut| cut < at));
        budget = budget.checked_sub(end - first)?;
        cells[first..end].iter_mut().for_each(|cell| cell.note(module, slice));
    }
    Some(cells)
}

impl Cell {
    fn note(&mut self, module: &Module, slice: &Slice) {
        self.is_read |= matches!(slice.kind, Kind::Load(_) | Kind::CopyOut);
        match slice.kind {
            Kind::Fill => self.needs_bits = true,
            Kind::CopyIn => self.copy_in = Some(slice.inst),
            Kind::CopyOut => self.copy_out = Some(slice.inst),
            Kind::Load(ty) | Kind::Store(ty) if slice.bytes == self.bytes => {
                if !self.types.contains(&ty) {
                    self.types.push(ty);
                }
            }
            Kind::Load(ty) | Kind::Store(ty) => {
                self.needs_bits = true;
                self.continues |= slice.bytes.start < self.bytes.start;
                if !matches!(shape(module, ty), Some(Shape::Integer | Shape::Float)) {
                    self.inside = Some(slice.inst);
                }
            }
        }
    }
}

/// The types that convert to and from an integer of their size. A later one tells more of its bits:
/// which lanes are poison, or which object they point into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Float,
    Integer,
    Vector,
    Pointer,
}

fn shape(module: &Module, ty: TypeId) -> Option<Shape> {
    module.layout.size_in_bits(ty).filter(|&bits| bits.is_multiple_of(8) && bits <= 1024)?;
    match (&module.types[module.types.scalar(ty)], module.types.is_vector(ty)) {
        (Type::Float(FloatKind::PpcFp128), _) => None,
        (Type::Int(_) | Type::Float(_), true) => Some(Shape::Vector),
        (Type::Int(_), false) => Some(Shape::Integer),
        (Type::Float(_), false) => Some(Shape::Float),
        (&Type::Ptr { address_space }, false) if !module.layout.is_non_integral(address_space) => {
            Some(Shape::Pointer)
        }
        _ => None,
    }
}

fn home(module: &Module, slot: InstId, cell: &Cell) -> Result<Home, Blocker> {
    if let Some(by) = cell.inside {
        return Err(Blocker::CutInside { slot, by });
    }
    if !cell.is_read {
        return Ok(Home::Nowhere);
    }
    if let (Some(copy_in), Some(copy_out)) = (cell.copy_in, cell.copy_out) {
        return Err(Blocker::CopiedThrough { slot, copy_in, copy_out });
    }
    let size = cell.bytes.end - cell.bytes.start;
    let ty = match cell.types[..] {
        [] if cell.copy_out.is_none() || size <= WIDEST_INTEGER => Some(module.types.int(8 * size as u32)),
        [only] if !cell.needs_bits => Some(only),
        _ => richest(module, &cell.types),
    };
    ty.map(Home::Value).ok_or(Blocker::NoCommonType { slot, start: cell.bytes.start, end: cell.bytes.end })
}

/// The one of `types` to which all the others convert without loss.
fn richest(module: &Module, types: &[TypeId]) -> Option<TypeId> {
    let shapes: Vec<(Shape, TypeId)> =
        types.iter().map(|&ty| Some((shape(module, ty)?, ty))).collect::<Option<_>>()?;
    let rich = shapes.iter().filter(|(shape, _)| *shape >= Shape::Vector).count();
    shapes.into_iter().max_by_key(|&(shape, _)| shape).filter(|_| rich <= 1).map(|(_, ty)| ty)
}
