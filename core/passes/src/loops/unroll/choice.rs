//! Whether a loop is unrolled, in which way, and into how many copies.

use passlens_analysis::values::{Exit, Expr, ScalarEvolution};
use passlens_analysis::{Facts, LoopId};
use passlens_ir::{Flag, InstId};

use super::marking::Request;
use super::reasons::{Knowledge, Size};
use super::{Blocker, Condition, CountedExit, Plan, Unroller, Unrolling, peeling};
use crate::loops::expander::Expander;
use crate::loops::shape::Shape;
use crate::{Checklist, require};

/// The most copies of a loop that stays one, and of one whose trip count is only bounded.
const FACTOR: u64 = 4;
const MOST_BOUNDED_TRIPS: u64 = 8;
/// What even a request cannot exceed.
const MOST_COPIES: u64 = 1024;
const MOST_INSTRUCTIONS: usize = 16_384;
/// How much it may cost to compute a trip count.
const DEAREST_COUNT: usize = 8;

pub(super) struct Candidate<'a, 'f> {
    pub facts: Facts<'a>,
    pub evolution: &'a ScalarEvolution<'f>,
    pub id: LoopId,
    pub options: Unroller,
    pub shape: Option<&'a Shape>,
}

impl Candidate<'_, '_> {
    pub fn can_unroll(&self, checks: &mut Checklist) -> Result<Unrolling, Blocker> {
        let shape = checks.check(Condition::Simplified, self.shape.ok_or(Blocker::NotSimplified))?;
        checks
            .check(Condition::Copyable, shape.can_be_copied(self.facts).map_err(Blocker::CannotBeCopied))?;
        let request = checks.prove(Condition::Allowed, Request::of(self.facts, shape.latch))?;
        let knowledge = checks.prove(Condition::Counted, self.knowledge(shape, request))?;
        let plan = checks.check(Condition::Enabled, self.way(shape, request, &knowledge))?;
        checks.prove(Condition::Small, self.size(shape, request, plan))?;
        Ok(self.unrolling(shape, plan))
    }

    /// As if the program had asked for it. Two copies that keep their tests need no knowledge at all.
    pub fn by_force(&self) -> Option<Unrolling> {
        let (shape, request) = (self.shape?, Request::Enable);
        let chosen = self.counted(shape, request).and_then(|knowledge| self.way(shape, request, &knowledge));
        let plan = chosen.ok().filter(|&plan| self.size(shape, request, plan).is_ok());
        Some(self.unrolling(shape, plan.unwrap_or(Plan::Partly { copies: 2 })))
    }

    /// A count that allows full unrolling comes first, then a reason to peel, then any other count.
    fn knowledge(&self, shape: &Shape, request: Request) -> Result<Knowledge, Blocker> {
        let counted = self.counted(shape, request);
        let goes_away = |knowledge| matches!(self.way(shape, request, knowledge), Ok(Plan::Fully { .. }));
        if request == Request::None
            && self.options.peeling
            && !counted.as_ref().is_ok_and(goes_away)
            && let Some(peeling) = peeling::find(self.facts, self.evolution, self.id, shape)
            && self.size(shape, request, Plan::Peeled { copies: peeling.copies }).is_ok()
        {
            return Ok(Knowledge::Settles(peeling));
        }
        match request {
            Request::Count(_) => counted.or(Ok(Knowledge::Needless)),
            _ => counted,
        }
    }

    fn counted(&self, shape: &Shape, request: Request) -> Result<Knowledge, Blocker> {
        let trips = self.evolution.trips(self.id);
        if let Some(least) = trips.exits.iter().filter_map(constant_count).min() {
            return Ok(Knowledge::Constant { trips: least.saturating_add(1), is_exact: trips.exact.is_ok() });
        }
        // A bound that is no constant takes a proof, which is of no use unless something may come of it.
        let is_of_use = request != Request::None || self.options.upper_bound || self.options.runtime;
        let most = match is_of_use {
            true => self.evolution.most_back_edges(self.id),
            false => trips.most.as_ref().and_then(Expr::as_unsigned),
        };
        let most = most.map(|most| most.saturating_add(1));
        let most_trips = match request {
            Request::Count(copies) => copies,
            Request::Full => MOST_COPIES,
            _ => MOST_BOUNDED_TRIPS,
        };
        let count = self.computable_count(shape, request);
        let wants_remainder = request == Request::None && self.options.runtime && !self.options.upper_bound;
        match most.filter(|&most| most <= most_trips) {
            Some(most) if most <= FACTOR || count.is_err() || !wants_remainder => {
                Ok(Knowledge::Bounded(most))
            }
            _ => count.map(Knowledge::AtRunTime),
        }
    }

    /// The back edges that the whole loop takes, or else that its last counted exit allows.
    fn computable_count(&self, shape: &Shape, request: Request) -> Result<Expr, Blocker> {
        let trips = self.evolution.trips(self.id);
        let of_one_exit = |why| trips.exits.iter().rev().find_map(|exit| exit.exact.clone().ok()).ok_or(why);
        let count = trips.exact.clone().or_else(of_one_exit).map_err(Blocker::NoCount)?;
        let is_cheap = request != Request::None || Expander::cost(&count) <= DEAREST_COUNT;
        let entry = self.facts.func().terminator(shape.preheader);
        require(is_cheap && Expander::can_expand(self.facts, &count, entry), Blocker::CountTooCostly)?;
        Ok(count)
    }

    fn way(&self, shape: &Shape, request: Request, knowledge: &Knowledge) -> Result<Plan, Blocker> {
        let (options, is_requested) = (self.options, request != Request::None);
        let fully = |trips: u64| match request {
            Request::Count(copies) if copies < trips => Err(None),
            _ if trips > options.most_trips && !is_requested => Err(None),
            _ => self.size(shape, request, Plan::Fully { copies: trips }).map_err(|it| it.size()),
        };
        let fitting = |copies: &u64| self.size(shape, request, Plan::Partly { copies: *copies }).is_ok();
        let copies = if let Request::Count(copies) = request {
            copies
        } else {
            Some(FACTOR).filter(fitting).unwrap_or(2)
        };
        let allows = |is_on: bool, option, whole| match request {
            _ if options.only_fully => Err(Blocker::TurnedOff { option: None, whole }),
            Request::Full if whole.is_none() => Err(Blocker::OnlyFullyRequested),
            _ => require(is_on || is_requested, Blocker::TurnedOff { option: Some(option), whole }),
        };
        match *knowledge {
            Knowledge::Settles(peeling) => Ok(Plan::Peeled { copies: peeling.copies }),
            Knowledge::Constant { trips, .. } => match fully(trips) {
                Err(whole) if trips > copies && request != Request::Full => {
                    allows(options.partial, "partial", whole).map(|()| Plan::Partly { copies })
                }
                Err(None) if trips > options.most_trips => Err(Blocker::TooManyTrips),
                _ => Ok(Plan::Fully { copies: trips }),
            },
            Knowledge::Bounded(_) if !is_requested && !options.upper_bound => {
                Err(Blocker::TurnedOff { option: (!options.only_fully).then_some("upperbound"), whole: None })
            }
            Knowledge::Bounded(most) if most > options.most_trips && !is_requested => {
                Err(Blocker::TooManyTrips)
            }
            Knowledge::Bounded(most) => Ok(Plan::Fully { copies: most }),
            Knowledge::AtRunTime(_) if self.runs_multiple_of(copies) => {
                allows(options.partial || options.runtime, "partial", None).map(|()| Plan::Partly { copies })
            }
            Knowledge::AtRunTime(_) if !Request::forbids_remainder(self.facts, shape.latch) => {
                allows(options.runtime, "runtime", None).map(|()| Plan::WithRemainder { copies })
            }
            _ if matches!(request, Request::Count(_)) => {
                allows(true, "partial", None).map(|()| Plan::Partly { copies })
            }
            _ => Err(Blocker::Forbidden { property: "llvm.loop.unroll.runtime.disable" }),
        }
    }

    fn runs_multiple_of(&self, copies: u64) -> bool {
        self.evolution.trips(self.id).exits.len() == 1
            && self.evolution.trip_multiple(self.id).is_multiple_of(copies)
    }

    /// What all copies come to, once what turns into a constant is gone.
    fn size(&self, shape: &Shape, request: Request, plan: Plan) -> Result<Size, Blocker> {
        let (func, attrs, copies) = (self.facts.func(), &self.facts.attrs().function, plan.copies());
        let insts = || shape.blocks.iter().flat_map(|&block| func.insts(block));
        let times = |each: usize| (each as u64).saturating_mul(copies);
        let limit = match request {
            Request::None if attrs.has(Flag::OptSize) || attrs.has(Flag::MinSize) => {
                shape.size.min(self.options.limit)
            }
            Request::None => self.options.limit,
            _ => MOST_INSTRUCTIONS,
        };
        let work = times(insts().count().max(shape.size));
        let is_feasible = copies <= MOST_COPIES && work <= MOST_INSTRUCTIONS as u64;
        let folded = match plan {
            Plan::Fully { .. } => insts().filter(|&inst| self.turns_constant(inst)).count(),
            _ => 0,
        };
        let size = Size { copies, total: times(shape.size.saturating_sub(folded).max(1)), limit };
        require(size.total <= limit as u64, Blocker::TooLarge(size))?;
        require(is_feasible, Blocker::TooMuchWork { copies }).map(|()| size)
    }

    /// Whether it follows from the number of the iteration alone.
    fn turns_constant(&self, inst: InstId) -> bool {
        let func = self.facts.func();
        let is_known = |&value: &_| {
            let parts = self.evolution.of(value).and_then(|expr| self.evolution.affine(&expr, self.id));
            parts.is_some_and(|(start, step)| start.as_signed().and(step.as_signed()).is_some())
        };
        let is_decided = |exit: &Exit| exit.branch == inst && constant_count(exit).is_some();
        match func[inst].op {
            op if op.is_terminator() => self.evolution.trips(self.id).exits.iter().take(32).any(is_decided),
            op => op.is_computation() && func.operands(inst).iter().all(is_known),
        }
    }

    fn unrolling(&self, shape: &Shape, plan: Plan) -> Unrolling {
        let (func, trips, copies) = (self.facts.func(), self.evolution.trips(self.id), plan.copies());
        let count = matches!(plan, Plan::WithRemainder { .. })
            .then(|| self.computable_count(shape, Request::Enable).ok())
            .flatten();
        let counted = |exit: &Exit| {
            let exact = exit.exact.as_ref().ok()?;
            let copy = match (plan, constant_count(exit)) {
                (Plan::WithRemainder { .. }, _) => {
                    (trips.exact.is_ok() || count.as_ref() == Some(exact)).then_some(copies)?
                }
                (Plan::Partly { .. }, Some(count)) => count % copies,
                (Plan::Partly { .. }, None) => self.runs_multiple_of(copies).then_some(copies - 1)?,
                (_, count) => count?,
            };
            let &[first, second] = func.named_blocks(exit.branch) else { return None };
            let stay = usize::from(shape.contains(second));
            let is_plain = shape.contains(first) != shape.contains(second);
            is_plain.then(|| CountedExit { block: func.block_of(exit.branch), stay, leave: 1 - stay, copy })
        };
        Unrolling { plan, exits: trips.exits.iter().filter_map(counted).collect(), count }
    }
}

fn constant_count(exit: &Exit) -> Option<u64> {
    exit.exact.as_ref().ok()?.as_unsigned()
}
