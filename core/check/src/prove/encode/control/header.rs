//! Induction: one iteration from an unknown state stands for all.
//!
//! The first iteration is encoded as it is, since it is what justifies hoisting. Then all that the loop may change
//! is replaced by what the [`Guess`] says of it, and one more iteration is encoded. Its runs either leave the loop
//! or stop where the next would start. The [`Header`] notes the state before and after, to check the guess with.

use passlens_ir::{BlockId, Flag, MdKind};
use rustc_hash::FxHashMap;

use super::footprint::{Cell, Footprint};
use super::guess::What;
use super::variables::Class;
use super::{Context, Cycle, Guess, Rung, Sort, State, TOKEN_BITS, Variable, VariableId};
use crate::prove::encode::memory::{Change, Reach, Stored, Unknown};
use crate::prove::encode::{Encoder, Encoding, Kind, Lanes, Memory, Region, Scalar, Term, uncovered};
use crate::prove::plan::Cut;

/// The events after each header are numbered from a multiple of this.
const EVENTS_PER_HEADER: u64 = 1 << 22;

/// What the two sides share at the headers of one context.
pub(crate) struct Meeting {
    context: Context,
    token: Term,
    /// How many iterations have gone by since the first.
    pub(super) count: Term,
    pub(super) classes: FxHashMap<(u32, Sort, u32), Class>,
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

pub(crate) struct Header {
    pub context: Context,
    pub stages: [Stage; 2],
    pub variables: Vec<Variable>,
    /// For the target, the memory that both sides take for unknown and equal. For the source, what it has apart.
    pub regions: Vec<Region>,
    /// What each cell of the target holds at the two stages.
    pub cells: Vec<[Option<Scalar>; 2]>,
    /// How much of the trace's undefined behaviour comes before it.
    pub undefined_before: usize,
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
        let Some(&Cut { label, start, is_peeled }) =
            guess.plan.get(&(self.side, self.func().id(), cycle.header))
        else {
            return uncovered!("loops that do not correspond");
        };
        self.frame_mut().context.push((label, 0));
        let older = self.trace.own.len();
        let mut first = self.lap(cycle, start, 0, None)?;
        if is_peeled && first.is_some() {
            first = self.lap(cycle, start, 0, first)?;
        }
        if let Some(first) = first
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
        let mirrored = if self.is_source() { Vec::new() } else { footprint.cells.clone() };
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
        let mut contents =
            mirrored.iter().map(|cell| Ok([self.peek(cell)?; 2])).collect::<Encoding<Vec<_>>>()?;
        let undefined_before = self.trace.undefined.len();
        self.assume_header(&variables, &cells, own_regions.clone(), meeting, is_paired)?;
        for variable in &mut variables {
            if let (Rung::Mirrors(cell), What::Value(inst, lane)) = (variable.rung, variable.id.what) {
                let held = mirrored.get(cell).map(|cell| self.peek(cell)).transpose()?.flatten();
                let held = held.filter(|held| held.bits.width() == variable.assumed.bits.width());
                variable.assumed = held.map_or_else(|| uncovered!("this loop"), Ok)?;
                self.state.values.get_mut(&inst).expect("it was observed")[lane] = variable.assumed;
            }
        }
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
            for (cell, held) in mirrored.iter().zip(&mut contents) {
                held[1] = self.peek(cell)?;
            }
        }
        let (regions, is_quiet) =
            (cells.iter().map(|cell| cell.region).chain(own_regions).collect(), after.events == events);
        let progress = self.progress(cycle, is_quiet);
        let (stages, cells) = ([before, after], contents);
        let header =
            Header { context, stages, variables, regions, cells, undefined_before, is_quiet, progress };
        self.trace.headers.insert(index, header);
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
            let lanes: Lanes = lanes.map(|it| it.assumed).collect();
            let bytes = self.bytes_of(&lanes, cell.ty, cell.tag)?;
            self.change(Change::Store(cell.place, bytes, Stored { ty: cell.ty, lanes, tag: cell.tag }));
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
