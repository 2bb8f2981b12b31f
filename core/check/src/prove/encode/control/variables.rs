//! The parts of the state that a loop may change, and what each is taken to be at its header.

use passlens_ir::{IntPredicate, Op, TypeId};

use super::footprint::Cell;
use super::guess::What;
use super::header::Stage;
use super::{Cycle, Fact, Guess, Meeting, Rung, Sort, State, VariableId};
use crate::prove::encode::memory::{Kind, Objects, PROVENANCE_BITS};
use crate::prove::encode::undef::Undef;
use crate::prove::encode::{Encoder, Encoding, Lanes, Pointer, Scalar, Term, uncovered};

pub(crate) struct Variable {
    pub id: VariableId,
    pub sort: Sort,
    pub rung: Rung,
    pub at: [Scalar; 2],
    /// What it is taken to be at the header, and, if it is stepping, one iteration later.
    pub assumed: Scalar,
    pub stepped: Scalar,
    /// What the loop compares values of its width with, if the guess is arithmetic.
    pub bounds: Vec<Term>,
    /// The own objects that are no slots.
    pub objects: Vec<Term>,
    pub facts: Vec<(usize, Fact)>,
}

/// The unknown value that the variables of a class share.
#[derive(Clone, Copy)]
pub(super) struct Class {
    number: Scalar,
    provenance: Term,
    /// Both together, for a pointer whose provenance may be undef too.
    pointer: Term,
}

impl Class {
    fn new(undef: &mut Undef, width: u32) -> Self {
        let (plain, provenance) = (Term::variable(width), Term::variable(PROVENANCE_BITS));
        let number = Scalar { bits: undef.input(plain, Term::variable(1)), poison: Term::variable(1) };
        Self { number, provenance, pointer: undef.input(provenance.concat(plain), Term::variable(1)) }
    }
}

pub(super) type Observed = Vec<(What, Sort, Scalar)>;

impl Encoder<'_, '_> {
    /// All that the loop may change, apart from the memory that is not a cell.
    pub(super) fn observe(
        &mut self,
        cycle: &Cycle,
        cells: &[Cell],
        older: usize,
    ) -> Encoding<(Stage, Observed)> {
        let sort = |ty| if ty == TypeId::PTR { Sort::Pointer } else { Sort::Number };
        let (mut found, mut has_whole_cells) = (Vec::new(), Term::TRUE);
        for cell in cells {
            let (lanes, is_whole) = self.read_cell(cell)?;
            has_whole_cells &= is_whole;
            let lanes = lanes.into_iter().zip(self.scalar_types(cell.ty)?).enumerate();
            found.extend(lanes.map(|(lane, (value, ty))| (What::Cell(cell.store, lane), sort(ty), value)));
        }
        for (&inst, lanes) in
            self.state.values.iter().filter(|(inst, _)| self.is_inside(cycle, (**inst).into()).is_some())
        {
            let lanes = lanes.iter().zip(self.scalar_types(self.func()[inst].ty)?).enumerate();
            found.extend(lanes.map(|(lane, (&value, ty))| (What::Value(inst, lane), sort(ty), value)));
        }
        let mut control = vec![(What::Epoch, self.state.epoch), (What::Hidden, self.state.hidden)];
        for (own, status) in (0..older).map(|own| (own, self.state.status_of(own))) {
            control
                .extend([(What::IsAlive(own), status.is_alive), (What::HasEscaped(own), status.has_escaped)]);
        }
        found.extend(control.into_iter().map(|(what, bits)| (what, Sort::Control, Scalar::defined(bits))));
        if self.state.status.iter().skip(older).any(|status| status.is_alive != Term::FALSE) {
            return uncovered!("objects that outlive the iteration that made them");
        }
        let State { path, events, memory, .. } = self.state;
        Ok((Stage { path, events, memory, has_whole_cells }, found))
    }

    /// The values from outside the loop that it compares values as wide as `like` with.
    fn bounds(&mut self, cycle: &Cycle, sort: Sort, like: Term) -> Encoding<Vec<Term>> {
        let (func, mut bounds) = (self.func(), Vec::new());
        let insts = cycle.blocks.iter().flat_map(|&block| func.insts(block));
        for &bound in
            insts.filter(|&inst| matches!(func[inst].op, Op::ICmp(_))).flat_map(|inst| func.operands(inst))
        {
            if self.is_inside(cycle, bound).is_none()
                && let [lane] = self.operand(bound)?[..]
                && lane.bits.width() == like.width()
            {
                bounds.push(sort.number(self.world.undef.plain(lane.bits)));
            }
        }
        Ok(bounds)
    }

    pub(super) fn variable(
        &mut self,
        cycle: &Cycle,
        guess: &Guess,
        meeting: usize,
        (id, sort): (VariableId, Sort),
        [earlier, entry]: [Scalar; 2],
    ) -> Encoding<Variable> {
        let rung = guess.rungs.get(&id).copied().unwrap_or(Rung::Unchanged);
        let bounds = if guess.is_arithmetic { self.bounds(cycle, sort, entry.bits)? } else { Vec::new() };
        let all = match rung {
            Rung::Unchanged | Rung::Mirrors(_) => Vec::new(),
            _ => facts(sort, self.world.undef.plain(entry.bits), guess.is_arithmetic.then_some(&bounds)),
        };
        let facts: Vec<_> = all
            .into_iter()
            .enumerate()
            .filter(|&(index, _)| !guess.refuted.contains(&(id.clone(), index)))
            .collect();
        let objects: Vec<Term> =
            self.trace.own.iter().filter(|own| own.kind != Kind::Slot).map(|own| own.id).collect();
        let width = entry.bits.width() - if sort == Sort::Pointer { PROVENANCE_BITS } else { 0 };
        let with = |provenance: Term, number: Term| {
            if sort == Sort::Pointer { provenance.concat(number) } else { number }
        };
        let provenance =
            || if sort == Sort::Pointer { Pointer::of(entry.bits).provenance() } else { Term::FALSE };
        let (Meeting { count, classes, .. }, undef) =
            (&mut self.world.meetings[meeting], &mut self.world.undef);
        let step = undef.plain(entry.bits.extract(0, width) - earlier.bits.extract(0, width));
        let after = |steps: Term| Scalar {
            bits: with(provenance(), entry.bits.extract(0, width) + step * steps),
            ..entry
        };
        let (assumed, stepped) = match rung {
            Rung::Unchanged | Rung::Mirrors(_) => {
                (entry, if width <= count.width() { after(Term::int(width, 1)) } else { entry })
            }
            Rung::Stepping => (
                after(count.resize_unsigned(width)),
                after(count.resize_unsigned(width) + Term::int(width, 1)),
            ),
            Rung::Class(class) => {
                let Class { provenance: any_provenance, mut number, pointer } =
                    *classes.entry((class, sort, width)).or_insert_with(|| Class::new(undef, width));
                let is_defined = sort == Sort::Control || facts.iter().any(|it| it.1 == Fact::Defined);
                if is_defined {
                    number = Scalar::defined(undef.plain(number.bits));
                }
                let any = Pointer::new(any_provenance, Term::FALSE);
                let known = facts.iter().find_map(|it| match it.1 {
                    Fact::HasProvenance(known) => Some(known),
                    Fact::IsPublic { or_own } => {
                        let own = objects.iter().filter(|_| or_own).map(|&id| (id, Term::TRUE));
                        Some(any.basis.concat(Objects::among(any.place.object, own)))
                    }
                    _ => None,
                });
                let bits = match known {
                    None if sort == Sort::Pointer && !is_defined => pointer,
                    _ => with(known.unwrap_or(any_provenance), number.bits),
                };
                let value = Scalar { bits, ..number };
                (value, value)
            }
        };
        Ok(Variable { id, sort, rung, at: [entry, assumed], assumed, stepped, bounds, objects, facts })
    }

    /// Its value, and whether storing that again would leave its bytes as they are.
    fn read_cell(&mut self, cell: &Cell) -> Encoding<(Lanes, Term)> {
        let size = self.size_of(cell.ty, false)?;
        if let Some(stored) = self.forwarded(cell.place, cell.ty, size) {
            return Ok((stored.lanes, cell.tag.is_zero() | cell.tag.equals(stored.tag)));
        }
        let bytes = self.read_bytes(cell.place, size);
        let lanes = self.value_of(&bytes, cell.ty)?;
        let again = self.bytes_of(&lanes, cell.ty, cell.tag)?;
        let each: Vec<Term> =
            bytes.into_iter().zip(again).map(|(byte, again)| self.world.byte_refines(byte, again)).collect();
        Ok((lanes, Term::all(each)))
    }

    /// What a cell of the target holds, if that is one scalar.
    pub(super) fn peek(&mut self, cell: &Cell) -> Encoding<Option<Scalar>> {
        Ok(if let [only] = self.read_cell(cell)?.0[..] { Some(only) } else { None })
    }
}

/// What may be true of a variable, beyond its rung.
fn facts(sort: Sort, entry: Term, bounds: Option<&[Term]>) -> Vec<Fact> {
    use IntPredicate::*;
    let mut facts = match sort {
        Sort::Control => return vec![Fact::Compares(Eq, entry)],
        Sort::Pointer => vec![
            Fact::Defined,
            Fact::HasProvenance(Pointer::of(entry).provenance()),
            Fact::IsPublic { or_own: false },
            Fact::IsPublic { or_own: true },
        ],
        Sort::Number => vec![Fact::Defined],
    };
    if let Some(bounds) = bounds {
        let entry = sort.number(entry);
        facts.extend([Eq, Uge, Ule, Sge, Sle].map(|predicate| Fact::Compares(predicate, entry)));
        facts.extend([Sge, Sgt].map(|predicate| Fact::Compares(predicate, Term::zero(entry.width()))));
        for &bound in bounds {
            facts.extend(
                [Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge]
                    .map(|predicate| Fact::Compares(predicate, bound)),
            );
        }
    }
    facts
}
