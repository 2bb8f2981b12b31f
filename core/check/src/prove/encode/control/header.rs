//! Induction: one iteration from an unknown state stands for all.
//!
//! The first iteration is encoded as it is, since it is what justifies hoisting. Then all that the loop may change
//! is replaced by what the [`Guess`] says of it, and one more iteration is encoded. Its runs either leave the loop
//! or stop where the next would start. The [`Header`] notes the state before and after, to check the guess with.

use passlens_ir::{BlockId, Flag, IntPredicate, MdKind, Op, TypeId};
use rustc_hash::FxHashMap;

use super::footprint::{Cell, Footprint};
use super::guess::What;
use super::{Context, Cycle, Fact, Guess, Rung, Sort, State, TOKEN_BITS, VariableId};
use crate::prove::encode::memory::{Change, PROVENANCE_BITS, Reach, Unknown};
use crate::prove::encode::{Encoder, Encoding, Kind, Memory, Pointer, Region, Scalar, Term, uncovered};

/// The events after each header are numbered from a multiple of this.
const EVENTS_PER_HEADER: u64 = 1 << 22;

/// What the two sides share at the headers of one context.
pub(crate) struct Meeting {
    context: Context,
    token: Term,
    /// How many iterations have gone by since the first.
    count: Term,
    classes: FxHashMap<(u32, Sort, u32), (Term, Scalar)>,
    written: Vec<Unknown>,
}

/// A time at which the guess must hold: after the first iteration, or after the one that stands for all.
#[derive(Clone, Copy)]
pub(crate) struct Stage {
    pub path: Term,
    pub events: Term,
    pub memory: Memory,
    /// Whether the cells hold whole values.
    pub has_whole_cells: Term,
}

pub(crate) struct Variable {
    pub id: VariableId,
    pub sort: Sort,
    pub rung: Rung,
    pub at: [Scalar; 2],
    /// What it is taken to be at the header, and, if it is stepping, one iteration later.
    pub assumed: Scalar,
    pub stepped: Scalar,
    pub facts: Vec<(usize, Fact)>,
}

pub(crate) struct Header {
    pub context: Context,
    pub stages: [Stage; 2],
    pub variables: Vec<Variable>,
    /// For the target, the memory that both sides take for unknown and equal. For the source, what it has apart.
    pub regions: Vec<Region>,
    /// Whether an iteration has no events.
    pub is_quiet: bool,
    /// 2 if running for ever is undefined, and 1 if it is without events.
    pub progress: u8,
}

impl Encoder<'_, '_> {
    /// Takes the waiting runs once round the loop, up to `start`.
    fn lap(
        &mut self,
        cycle: &Cycle,
        start: BlockId,
        phase: u8,
        from: Option<State>,
    ) -> Encoding<Option<State>> {
        self.frame_mut().context.last_mut().expect("it is in the loop").1 = phase;
        self.world.choices.enter(&self.frame().context.clone());
        if let Some(state) = from {
            self.frame_mut().waiting.insert(start, vec![state]);
            self.run_parts(&cycle.parts, None)?;
        }
        self.run_parts(&cycle.parts, Some(start))?;
        let arrived = self.arrivals(start);
        if self.waits_in(cycle) || self.func().is_pad(start) {
            return uncovered!("this control flow");
        }
        Ok(arrived)
    }

    pub(super) fn induct(&mut self, cycle: &Cycle, guess: &Guess) -> Encoding<()> {
        let Some(&(label, start)) = guess.plan.get(&(self.side, self.func().id(), cycle.header)) else {
            return uncovered!("loops that do not correspond");
        };
        self.frame_mut().context.push((label, 0));
        let older = self.trace.own.len();
        if let Some(first) = self.lap(cycle, start, 0, None)?
            && let Some(second) = self.lap(cycle, start, 1, Some(first.clone()))?
        {
            self.frame_mut().context.last_mut().expect("it was pushed").1 = 2;
            self.cut_open(cycle, start, guess, [first, second], older)?;
        }
        self.frame_mut().context.pop();
        self.world.choices.enter(&self.frame().context.clone());
        Ok(())
    }

    fn cut_open(
        &mut self,
        cycle: &Cycle,
        start: BlockId,
        guess: &Guess,
        [first, entry]: [State; 2],
        older: usize,
    ) -> Encoding<()> {
        self.state = entry;
        let (context, mut footprint) = (self.context().clone(), self.footprint(cycle)?);
        if guess.widened.contains(&context) {
            footprint
                .regions
                .extend(self.anywhere(|_| true).into_iter().map(|reach| Region::new(Term::TRUE, reach)));
        }
        let is_paired = !self.is_source() || self.world.meetings.iter().any(|it| it.context == context);
        if self.world.meetings.len() as u64 >= u64::from(u32::MAX) / EVENTS_PER_HEADER {
            return uncovered!("this many loops");
        }
        let meeting = self.meeting(&context);
        let (cells, own_regions) = self.divide(footprint, meeting, is_paired);
        let entry = std::mem::replace(&mut self.state, first);
        let earlier = self.observe(cycle, &cells, older)?.1;
        self.state = entry;
        let (before, observed) = self.observe(cycle, &cells, older)?;
        let mut variables = Vec::new();
        for &(what, sort, value) in &observed {
            let id = VariableId { side: self.side, context: context.clone(), header: cycle.header, what };
            let earlier = earlier.iter().find(|it| it.0 == what).map_or(value, |it| it.2);
            variables.push(self.variable(cycle, guess, meeting, (id, sort), [earlier, value])?);
        }
        self.assume_header(&variables, &cells, own_regions.clone(), meeting, is_paired)?;
        let (index, events) = (self.trace.headers.len(), self.state.events);
        let next = self.lap(cycle, start, 2, Some(self.state.clone()))?;
        let mut after = Stage { path: Term::FALSE, events, ..before };
        if let Some(state) = next {
            self.state = state;
            let observed;
            (after, observed) = self.observe(cycle, &cells, older)?;
            if observed.len() != variables.len() {
                return uncovered!("this control flow");
            }
            variables.iter_mut().zip(observed).for_each(|(variable, (.., value))| variable.at[1] = value);
        }
        let (regions, is_quiet) =
            (cells.iter().map(|cell| cell.region).chain(own_regions).collect(), after.events == events);
        let progress = self.progress(cycle, is_quiet);
        self.trace.headers.insert(
            index,
            Header { context, stages: [before, after], variables, regions, is_quiet, progress },
        );
        Ok(())
    }

    fn meeting(&mut self, context: &Context) -> usize {
        let meetings = &mut self.world.meetings;
        meetings.iter().position(|it| it.context == *context).unwrap_or_else(|| {
            let token = Term::int(TOKEN_BITS, (meetings.len() as u64 + 1) * EVENTS_PER_HEADER);
            let (classes, written) = Default::default();
            meetings.push(Meeting {
                context: context.clone(),
                token,
                count: Term::variable(64),
                classes,
                written,
            });
            meetings.len() - 1
        })
    }

    /// The cells that are variables, and the regions that this side takes for unknown on its own account.
    fn divide(
        &mut self,
        Footprint { cells, regions }: Footprint,
        meeting: usize,
        is_paired: bool,
    ) -> (Vec<Cell>, Vec<Region>) {
        if !self.is_source() {
            return (Vec::new(), cells.iter().map(|cell| cell.region).chain(regions).collect());
        }
        let shared: Vec<Region> =
            self.world.meetings[meeting].written.iter().flat_map(|it| it.regions.clone()).collect();
        let is_shared = |place| {
            shared
                .iter()
                .any(|it| it.tag.is_none() && Region { when: Term::TRUE, ..*it }.has(place) == Term::TRUE)
        };
        let is_private = |region: &Region| match region.reach {
            Reach::Object(object) if is_paired => {
                self.is_of_kind(object, &[Kind::Slot]) == Term::TRUE
                    && shared.iter().all(|it| !it.touches(object))
            }
            _ => !is_paired,
        };
        (
            cells.into_iter().filter(|cell| !is_shared(cell.place)).collect(),
            regions.into_iter().filter(is_private).collect(),
        )
    }

    /// All that the loop may change, apart from the memory that is not a cell.
    fn observe(
        &mut self,
        cycle: &Cycle,
        cells: &[Cell],
        older: usize,
    ) -> Encoding<(Stage, Vec<(What, Sort, Scalar)>)> {
        let sort = |ty| if ty == TypeId::PTR { Sort::Pointer } else { Sort::Number };
        let (mut found, mut has_whole_cells) = (Vec::new(), Term::TRUE);
        for cell in cells {
            let bytes = self.read_bytes(cell.place, self.size_of(cell.ty, false)?);
            let lanes = self.value_of(&bytes, cell.ty)?;
            for (byte, again) in bytes.into_iter().zip(self.bytes_of(&lanes, cell.ty, cell.tag)?) {
                has_whole_cells &= self.world.byte_refines(byte, again);
            }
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

    /// What may be true of a variable, beyond its rung.
    fn facts(&mut self, cycle: &Cycle, guess: &Guess, sort: Sort, entry: Term) -> Encoding<Vec<Fact>> {
        use IntPredicate::*;
        let (func, entry) = (self.func(), self.world.undef.plain(entry));
        let mut facts = match sort {
            Sort::Control => return Ok(vec![Fact::Compares(Eq, entry)]),
            Sort::Pointer => vec![Fact::Defined, Fact::HasProvenance(Pointer::of(entry).provenance())],
            Sort::Number => vec![Fact::Defined],
        };
        if guess.is_arithmetic {
            let number =
                |bits: Term| if sort == Sort::Pointer { Pointer::of(bits).place.offset } else { bits };
            facts.extend([Eq, Uge, Ule, Sge, Sle].map(|predicate| Fact::Compares(predicate, number(entry))));
            facts.extend(
                [Sge, Sgt].map(|predicate| Fact::Compares(predicate, Term::zero(number(entry).width()))),
            );
            let insts = cycle.blocks.iter().flat_map(|&block| func.insts(block));
            for &bound in insts
                .filter(|&inst| matches!(func[inst].op, Op::ICmp(_)))
                .flat_map(|inst| func.operands(inst))
            {
                if self.is_inside(cycle, bound).is_none()
                    && let [lane] = self.operand(bound)?[..]
                    && lane.bits.width() == entry.width()
                {
                    let bound = number(self.world.undef.plain(lane.bits));
                    facts.extend(
                        [Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge]
                            .map(|predicate| Fact::Compares(predicate, bound)),
                    );
                }
            }
        }
        Ok(facts)
    }

    fn variable(
        &mut self,
        cycle: &Cycle,
        guess: &Guess,
        meeting: usize,
        (id, sort): (VariableId, Sort),
        [earlier, entry]: [Scalar; 2],
    ) -> Encoding<Variable> {
        let rung = guess.rungs.get(&id).copied().unwrap_or(Rung::Unchanged);
        let all =
            if rung == Rung::Unchanged { Vec::new() } else { self.facts(cycle, guess, sort, entry.bits)? };
        let facts: Vec<_> = all
            .into_iter()
            .enumerate()
            .filter(|&(index, _)| !guess.refuted.contains(&(id.clone(), index)))
            .collect();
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
            Rung::Unchanged => {
                (entry, if width <= count.width() { after(Term::int(width, 1)) } else { entry })
            }
            Rung::Stepping => (
                after(count.resize_unsigned(width)),
                after(count.resize_unsigned(width) + Term::int(width, 1)),
            ),
            Rung::Class(class) => {
                let (any_provenance, mut number) =
                    *classes.entry((class, sort, width)).or_insert_with(|| {
                        let number = Scalar {
                            bits: undef.input(Term::variable(width), Term::variable(1)),
                            poison: Term::variable(1),
                        };
                        (Term::variable(PROVENANCE_BITS), number)
                    });
                if sort == Sort::Control || facts.iter().any(|it| it.1 == Fact::Defined) {
                    number = Scalar::defined(undef.plain(number.bits));
                }
                let known = facts
                    .iter()
                    .find_map(|it| if let Fact::HasProvenance(known) = it.1 { Some(known) } else { None });
                let value = Scalar { bits: with(known.unwrap_or(any_provenance), number.bits), ..number };
                (value, value)
            }
        };
        Ok(Variable { id, sort, rung, at: [entry, assumed], assumed, stepped, facts })
    }

    /// Turns the state into the one that stands for every later iteration.
    fn assume_header(
        &mut self,
        variables: &[Variable],
        cells: &[Cell],
        regions: Vec<Region>,
        meeting: usize,
        is_paired: bool,
    ) -> Encoding<()> {
        for Variable { id, assumed, .. } in variables {
            match id.what {
                What::Value(inst, lane) => {
                    self.state.values.get_mut(&inst).expect("it was observed")[lane] = *assumed
                }
                What::Cell(..) => {}
                What::Epoch => self.state.epoch = assumed.bits,
                What::Hidden => self.state.hidden = assumed.bits,
                What::IsAlive(own) => self.state.status_mut(own).is_alive = assumed.bits,
                What::HasEscaped(own) => self.state.status_mut(own).has_escaped = assumed.bits,
            }
        }
        let (is_source, own) = (self.is_source(), || self.trace.own.iter().zip(&self.state.status));
        let escaped = own()
            .filter(|(own, _)| own.kind != Kind::Slot)
            .map(|(own, status)| (own.id, status.has_escaped))
            .collect();
        let slots = own().filter(|(own, _)| own.kind == Kind::Slot).map(|(own, _)| own.id).collect();
        let Meeting { token, written, .. } = &mut self.world.meetings[meeting];
        // No event has a token just below a header's.
        let below = *token - Term::int(TOKEN_BITS, 1 + u64::from(is_source));
        let unknown = Unknown { regions, token: below, escaped, slots, is_typed: self.pair.tags.matter() };
        let mut changes = if is_source { written.clone() } else { Vec::new() };
        if !is_source {
            let entered =
                unknown.regions.iter().map(|&region| Region { when: self.state.path, ..region }).collect();
            written.push(Unknown { regions: entered, ..unknown.clone() });
        }
        if let [only] = &mut changes[..] {
            // The source is here just if the target is.
            only.regions.iter_mut().for_each(|region| region.when = Term::TRUE);
        }
        if is_paired {
            self.state.events = *token;
        }
        changes.push(unknown);
        changes.into_iter().for_each(|unknown| self.change(Change::Unknown(unknown)));
        for cell in cells {
            let lanes = variables
                .iter()
                .filter(|it| matches!(it.id.what, What::Cell(store, _) if store == cell.store));
            let bytes = self.bytes_of(&lanes.map(|it| it.assumed).collect::<Vec<_>>(), cell.ty, cell.tag)?;
            self.change(Change::Store(cell.place, bytes));
        }
        Ok(())
    }

    fn progress(&self, cycle: &Cycle, is_quiet: bool) -> u8 {
        let (module, func) = (self.module, self.func());
        let is_marked = |&block: &BlockId| {
            let is_latch = func.successors(block).contains(&cycle.header);
            let list =
                module.metadata.get(func[func.terminator(block)].metadata, MdKind::Loop).filter(|_| is_latch);
            let mut options = list
                .into_iter()
                .flat_map(|list| module.metadata[list].operands())
                .filter_map(|it| it.as_node());
            options.any(|option| module.md_string(option, 0) == Some(b"llvm.loop.mustprogress"))
        };
        let has = |flag| module.attrs_of(func.id()).function.has(flag);
        let must_progress = has(Flag::MustProgress) || cycle.blocks.iter().any(is_marked);
        if self.promises(Flag::WillReturn) || must_progress && is_quiet { 2 } else { must_progress.into() }
    }
}
