//! What must hold for a guess about the loops to be true.

use super::Problem;
use crate::prove::encode::{
    Context, Fact, Guess, Header, Pointer, Region, Rung, Scalar, Variable, VariableId, alternatives, compare,
};
use crate::prove::logic::Term;
use crate::prove::pair::Side;

/// The part of the guess that is wrong if a check fails.
#[derive(Clone)]
pub(super) enum Blame {
    Rung(VariableId),
    Fact(VariableId, usize),
    Footprint(Context),
    Measure(Context),
}

/// The checks of one loop at one stage, each with the condition under which it fails.
pub(super) type Checks = Vec<(Term, Blame)>;

#[derive(Default)]
pub(super) struct Induction {
    /// A group means something only if those before it hold.
    pub first: Vec<Checks>,
    /// The same, after the iteration that stands for all.
    pub later: Vec<Checks>,
    /// The source's undefined behaviour, without what comes after a guess that is false from the start.
    pub undefined: Vec<Term>,
    /// What no weaker guess can mend.
    pub faults: Vec<Term>,
    pub hypotheses: Vec<Term>,
    /// The runs that go on in a loop that only the source has.
    pub lagging: Vec<Term>,
}

/// The target's first, since the first of a class stands for it.
fn variables<'a>(source: &'a Header, target: Option<&'a Header>) -> impl Iterator<Item = &'a Variable> {
    target.into_iter().flat_map(|it| &it.variables).chain(&source.variables)
}

impl Problem<'_> {
    /// `None` if the loops cannot go in step.
    pub(super) fn induction(&mut self, guess: &Guess) -> Option<Induction> {
        let (sources, targets) =
            (std::mem::take(&mut self.source.headers), std::mem::take(&mut self.target.headers));
        let mut induction = Induction { undefined: self.source.undefined.clone(), ..Induction::default() };
        let is_alone = |target: &&Header| sources.iter().all(|source| source.context != target.context);
        induction.faults.extend(targets.iter().filter(is_alone).map(|target| target.stages[0].path));
        for (index, source) in sources.iter().enumerate() {
            let partners: Vec<&Header> =
                targets.iter().filter(|target| target.context == source.context).collect();
            let [start, end] = source.stages;
            // A loop that the target has deleted must do nothing that shows, and must end.
            if sources[..index].iter().any(|other| other.context == source.context)
                || partners.is_empty() && !source.is_quiet
            {
                return None;
            }
            let must_end = source.progress < partners.iter().map(|target| target.progress).max().unwrap_or(2);
            induction.lagging.extend(partners.is_empty().then_some(end.path));
            for (stage, theirs) in [start, end].into_iter().enumerate().filter(|_| !partners.is_empty()) {
                let mut is_there = Term::FALSE;
                for ours in partners.iter().map(|target| target.stages[stage]) {
                    induction.faults.push(ours.path & (is_there | ours.events.differs(theirs.events)));
                    is_there |= ours.path;
                }
                induction.faults.push(is_there ^ theirs.path);
            }
            for target in partners.iter().copied().map(Some).chain(partners.is_empty().then_some(None)) {
                let mut checks = [0, 1].map(|stage| self.checks(source, target, stage));
                if must_end {
                    let tried = guess.measures.get(&source.context).copied().unwrap_or(0);
                    let falls = self.measures(source, target).into_iter().nth(tried)?;
                    let goes_on = end.path & target.map_or(Term::TRUE, |it| it.stages[1].path);
                    checks[1].push((goes_on & !falls, Blame::Measure(source.context.clone())));
                }
                let is_reached = start.path & target.map_or(Term::TRUE, |it| it.stages[0].path);
                let facts = variables(source, target)
                    .flat_map(|it| it.facts.iter().map(move |&(_, fact)| (it, fact)));
                let facts: Vec<Term> = facts.map(|(it, fact)| self.holds(fact, it, it.assumed)).collect();
                // A false guess may make the source undefined from here on, which must not hide that it is false.
                let begins_badly = Term::any(checks[0].iter().map(|check| check.0));
                induction.undefined[source.undefined_before..].iter_mut().for_each(|it| *it &= !begins_badly);
                induction.hypotheses.push((is_reached & !begins_badly).implies(Term::all(facts)));
                let [first, second] = checks;
                induction.first.push(first);
                induction.later.insert(0, second);
            }
        }
        Some(induction)
    }

    fn holds(&mut self, fact: Fact, variable: &Variable, value: Scalar) -> Term {
        let is_false = match fact {
            Fact::Defined => value.poison | self.world.undef.varies(value.bits),
            Fact::HasProvenance(known) => Pointer::of(value.bits).provenance().differs(known),
            Fact::IsPublic { or_own } => {
                let (provenance, object) =
                    (Pointer::of(value.bits).provenance(), Pointer::of(value.bits).place.object);
                let is_listed = |object: Term| {
                    Term::any(variable.objects.iter().filter(|_| or_own).map(|&id| object.equals(id)))
                };
                let is_private = |object: Term| object.is_negative() & !is_listed(object);
                let may_be_private = alternatives(object).into_iter().any(|it| is_private(it) != Term::FALSE);
                is_private(object) & may_be_private.into() | self.world.undef.varies(provenance)
            }
            Fact::Compares(predicate, bound) => {
                !value.poison & !compare(predicate, variable.sort.number(value.bits), bound)
            }
        };
        !self.world.may_hold(Side::Target, is_false)
    }

    /// What the header's variable stands for at a stage.
    fn guessed(&self, variable: &Variable, source: &Header, target: Option<&Header>, stage: usize) -> Scalar {
        let kind = |it: &Variable| (it.rung, it.sort, it.assumed.bits.width());
        match variable.rung {
            Rung::Unchanged => variable.at[0],
            Rung::Stepping => [variable.at[0], variable.stepped][stage],
            Rung::Mirrors(cell) => {
                target.and_then(|it| it.cells[cell][stage]).expect("the target has that cell")
            }
            Rung::Class(_) => {
                variables(source, target).find(|other| kind(other) == kind(variable)).expect("it is one").at
                    [stage]
            }
        }
    }

    /// That some number falls in an iteration, for each that might. None can fall for ever.
    fn measures(&mut self, source: &Header, target: Option<&Header>) -> Vec<Term> {
        let mut measures = Vec::new();
        for variable in source.variables.iter().filter(|it| it.rung == Rung::Stepping) {
            let values = [variable.assumed, self.guessed(variable, source, target, 1)];
            let [now, next] = values.map(|it| variable.sort.number(self.world.undef.plain(it.bits)));
            let distances = variable
                .bounds
                .iter()
                .map(|&bound| [(bound - next).ult(bound - now), (next - bound).ult(now - bound)]);
            measures.extend(distances.flatten().chain([
                now.ult(next),
                next.ult(now),
                now.slt(next),
                next.slt(now),
            ]));
        }
        measures
    }

    /// That the state at a stage is one of those that the header stands for.
    ///
    /// A source that is given a more defined state does no more than it did, and a target that is given a less
    /// defined one no less. So it is enough that the guess lies between the two.
    fn checks(&mut self, source: &Header, target: Option<&Header>, stage: usize) -> Checks {
        let mut checks = Vec::new();
        for variable in variables(source, target).filter(|it| it.rung != Rung::Unchanged) {
            let (actual, id, guessed) =
                (variable.at[stage], &variable.id, self.guessed(variable, source, target, stage));
            let mut is_right = Term::TRUE;
            if id.side == Side::Source {
                is_right &= self.world.refines(actual, guessed);
            }
            if id.side == Side::Target || variable.rung == Rung::Stepping {
                is_right &= self.world.refines(guessed, actual);
            }
            checks.push((is_right, Blame::Rung(id.clone())));
            for &(index, fact) in &variable.facts {
                checks.push((self.holds(fact, variable, guessed), Blame::Fact(id.clone(), index)));
            }
        }
        let is_described =
            source.stages[stage].has_whole_cells & self.keeps_to_footprint(source, target, stage);
        checks.push((is_described, Blame::Footprint(source.context.clone())));
        let is_there = source.stages[stage].path & target.map_or(Term::TRUE, |it| it.stages[stage].path);
        checks
            .into_iter()
            .map(|(holds, blame)| (is_there & !holds, blame))
            .filter(|it| it.0 != Term::FALSE)
            .collect()
    }

    /// The unknown memory of the header is taken to be the target's. The rest must be as it was at the start.
    fn keeps_to_footprint(&mut self, source: &Header, target: Option<&Header>, stage: usize) -> Term {
        let (place, shared) = (self.world.any_place(), target.map_or(&[][..], |it| &it.regions));
        let times = |header: &Header| [0, stage].map(|at| header.stages[at].memory);
        let source_stays = self.world.stays_within(times(source), &[shared, &source.regions].concat());
        let target_stays = target.is_none_or(|target| self.world.stays_within(times(target), shared));
        self.at_each_object(place, |world, place| {
            let may_be_shared = shared.iter().any(|region| region.has(place) != Term::FALSE);
            if source_stays && target_stays && !may_be_shared {
                return None;
            }
            let [before, now] = times(source).map(|memory| world.read(memory, place));
            let (mut holds, mut is_shared, mut is_alike) = (Term::TRUE, Term::FALSE, Term::TRUE);
            if let Some(target) = target {
                let [earlier, theirs] = times(target).map(|memory| world.read(memory, place));
                (is_shared, is_alike) =
                    (Region::any_has(shared, place, theirs), world.byte_refines(now, theirs));
                holds =
                    if target_stays { Term::TRUE } else { is_shared | world.byte_refines(earlier, theirs) };
                if source_stays && (now.tag == theirs.tag || shared.iter().all(|it| it.tag.is_none())) {
                    return Some(
                        holds & (Region::any_has(&source.regions, place, now) | is_shared.implies(is_alike)),
                    );
                }
            }
            let is_guessed = is_shared.select(is_alike, world.byte_refines(now, before));
            Some(holds & (Region::any_has(&source.regions, place, now) | is_guessed))
        })
    }
}
