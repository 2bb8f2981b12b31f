//! Proof by induction. It starts from the strongest guess, and weakens it until it holds after the first iteration
//! and after every other. What is left must then be enough to show refinement.

use passlens_ir::IntPredicate;

use super::instantiate::{Refutation, refute};
use super::{Failure, Problem};
use crate::prove::encode::{
    Context, Fact, Freedom, Guess, Header, Loops, Pointer, Region, Rung, Scalar, Sort, Variable, VariableId,
    compare,
};
use crate::prove::logic::{self, Effort, Model, Term};
use crate::prove::pair::{Pair, Side};
use crate::prove::plan::Plan;

/// The part of the guess that is wrong if a check fails.
#[derive(Clone)]
enum Blame {
    Rung(VariableId),
    Fact(VariableId, usize),
    Footprint(Context),
}

/// The checks of one loop at one stage, each with the condition under which it fails.
type Checks = Vec<(Term, Blame)>;

#[derive(Default)]
struct Induction {
    /// A group means something only if those before it hold.
    groups: Vec<Checks>,
    /// What no weaker guess can mend.
    faults: Vec<Term>,
    hypotheses: Vec<Term>,
    /// The runs that go on in a loop that only the source has.
    lagging: Vec<Term>,
}

fn no_proof() -> Failure {
    String::from("induction finds no proof").into()
}

pub(in crate::prove) fn induct(
    pair: &Pair,
    plan: &Plan,
    is_arithmetic: bool,
    effort: &mut Effort,
) -> Result<(), Failure> {
    let mut loops = Loops::Induct(Guess { plan: plan.clone(), is_arithmetic, ..Guess::default() });
    let mut freedom = Freedom::Copy;
    loop {
        let is_proved = logic::scope(|| {
            let mut problem = Problem::new(pair, &loops, freedom, effort)?;
            let Loops::Induct(guess) = &mut loops else { unreachable!() };
            if problem.give_up_unchanged(guess) {
                return Ok(false);
            }
            let induction = problem.induction()?;
            let differs =
                (problem.differences() | Term::any(induction.faults)) & !Term::any(induction.lagging);
            let fails = Term::any(induction.groups.iter().flatten().map(|check| check.0));
            let premise = problem.is_defined() & Term::all(induction.hypotheses);
            if freedom == Freedom::Copy
                && let Some(mut model) = problem.solve(premise & fails, effort)?
            {
                return weaken(guess, &induction.groups, &mut model).map(|()| false);
            }
            match refute(
                &problem,
                premise & if freedom == Freedom::Copy { differs } else { differs | fails },
                effort,
            )? {
                Refutation::Impossible => return Ok(true),
                _ if freedom == Freedom::Copy && problem.world.choices.source_has_chosen => {
                    freedom = Freedom::OpenUses
                }
                _ => return Err(no_proof()),
            }
            Ok(false)
        })?;
        if is_proved {
            return Ok(());
        }
    }
}

fn new_class(guess: &mut Guess) -> Rung {
    guess.classes += 1;
    Rung::Class(guess.classes)
}

fn weaken(guess: &mut Guess, groups: &[Checks], model: &mut Model) -> Result<(), Failure> {
    let failed = groups.iter().map(|checks| {
        checks.iter().filter(|it| model.holds(it.0)).map(|it| it.1.clone()).collect::<Vec<_>>()
    });
    let failed = failed.into_iter().find(|blames| !blames.is_empty()).expect("some check fails");
    let has = |wanted: fn(&Blame) -> bool| failed.iter().any(wanted);
    let (has_wrong_rung, has_wrong_fact) =
        (has(|it| matches!(it, Blame::Rung(_))), has(|it| matches!(it, Blame::Fact(..))));
    let mut splits: Vec<(Rung, Rung)> = vec![(Rung::Stepping, Rung::Class(0))];
    for blame in failed {
        match blame {
            // Those that leave a class together may still be equal.
            Blame::Rung(id) => {
                let old = guess.rungs[&id];
                let new = splits.iter().find(|it| it.0 == old).map_or_else(|| new_class(guess), |it| it.1);
                splits.push((old, new));
                guess.rungs.insert(id, new);
            }
            Blame::Fact(id, index) if !has_wrong_rung => _ = guess.refuted.insert((id, index)),
            Blame::Footprint(context)
                if !has_wrong_rung && !has_wrong_fact && !guess.widened.insert(context.clone()) =>
            {
                return Err(no_proof());
            }
            _ => {}
        }
    }
    Ok(())
}

impl Problem<'_> {
    /// Moves the variables that plainly change to the next rung. Returns whether there are any.
    fn give_up_unchanged(&mut self, guess: &mut Guess) -> bool {
        let variables =
            self.source.headers.iter().chain(&self.target.headers).flat_map(|header| &header.variables);
        let changing: Vec<&Variable> =
            variables.filter(|it| it.rung == Rung::Unchanged && it.at[0] != it.at[1]).collect();
        let mut classes: Vec<(&Context, Term, Rung)> = Vec::new();
        for variable in &changing {
            let (context, entry) = (&variable.id.context, variable.at[0].bits);
            let steps = variable.sort != Sort::Control && variable.stepped.bits == variable.at[1].bits;
            // Those that start as the same term are likely to go together. The rest start in one class.
            let is_twin = |other: &&Variable| {
                other.id.side != variable.id.side && (&other.id.context, other.at[0].bits) == (context, entry)
            };
            let rung = match classes.iter().find(|it| (it.0, it.1) == (context, entry)) {
                _ if guess.is_arithmetic && steps => Rung::Stepping,
                Some(known) => known.2,
                None if changing.iter().any(is_twin) => {
                    classes.push((context, entry, new_class(guess)));
                    classes[classes.len() - 1].2
                }
                None => Rung::Class(0),
            };
            guess.rungs.insert(variable.id.clone(), rung);
        }
        !changing.is_empty()
    }

    fn induction(&mut self) -> Result<Induction, Failure> {
        let (sources, targets) =
            (std::mem::take(&mut self.source.headers), std::mem::take(&mut self.target.headers));
        let (mut induction, mut later) = (Induction::default(), Vec::new());
        let is_alone = |target: &&Header| sources.iter().all(|source| source.context != target.context);
        induction.faults.extend(targets.iter().filter(is_alone).map(|target| target.stages[0].path));
        for (index, source) in sources.iter().enumerate() {
            let partners: Vec<&Header> =
                targets.iter().filter(|target| target.context == source.context).collect();
            let [start, end] = source.stages;
            // A loop that the target has deleted must end, and do nothing that shows.
            let is_deletable = source.progress == 2 && source.is_quiet;
            if sources[..index].iter().any(|other| other.context == source.context)
                || partners.iter().any(|target| target.progress > source.progress)
                || partners.is_empty() && !is_deletable
            {
                return Err(no_proof());
            }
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
                let checks = [0, 1].map(|stage| self.checks(source, target, stage));
                let is_reached = start.path & target.map_or(Term::TRUE, |it| it.stages[0].path);
                let variables =
                    source.variables.iter().chain(target.into_iter().flat_map(|it| &it.variables));
                let facts = variables.flat_map(|it| it.facts.iter().map(move |&(_, fact)| (it, fact)));
                let facts: Vec<Term> =
                    facts.map(|(it, fact)| self.holds(fact, it.sort, it.assumed)).collect();
                // Were they assumed in any case, false facts could hide what went wrong before the loop.
                let has_begun_well = is_reached & !Term::any(checks[0].iter().map(|check| check.0));
                induction.hypotheses.push(has_begun_well.implies(Term::all(facts)));
                let [first, second] = checks;
                induction.groups.push(first);
                later.push(second);
            }
        }
        induction.groups.extend(later.into_iter().rev());
        Ok(induction)
    }

    fn holds(&mut self, fact: Fact, sort: Sort, value: Scalar) -> Term {
        let (plain, varies) = (self.world.undef.plain(value.bits), self.world.undef.varies(value.bits));
        match fact {
            Fact::Defined => !self.world.may_hold(Side::Target, value.poison | varies),
            Fact::HasProvenance(provenance) => {
                compare(IntPredicate::Eq, Pointer::of(plain).provenance(), provenance)
            }
            Fact::Compares(predicate, bound) if sort == Sort::Pointer => {
                compare(predicate, Pointer::of(plain).place.offset, bound)
            }
            Fact::Compares(predicate, bound) => compare(predicate, plain, bound),
        }
    }

    /// That the state at a stage is one of those that the header stands for.
    ///
    /// A source that is given a more defined state does no more than it did, and a target that is given a less
    /// defined one no less. So it is enough that the guess lies between the two.
    fn checks(&mut self, source: &Header, target: Option<&Header>, stage: usize) -> Checks {
        let variables: Vec<&Variable> =
            target.into_iter().flat_map(|it| &it.variables).chain(&source.variables).collect();
        let mut checks = Vec::new();
        for &variable in variables.iter().filter(|it| it.rung != Rung::Unchanged) {
            let (actual, id) = (variable.at[stage], &variable.id);
            let kind = |it: &Variable| (it.rung, it.sort, it.assumed.bits.width());
            let mut guessed = match variable.rung {
                Rung::Stepping => [variable.at[0], variable.stepped][stage],
                _ => {
                    variables.iter().find(|other| kind(other) == kind(variable)).expect("it is one").at[stage]
                }
            };
            if variable.sort == Sort::Pointer {
                // The header's pointer has one provenance, even if it is undef.
                let pointer = Pointer::of(guessed.bits);
                guessed.bits = self.world.undef.plain(pointer.provenance()).concat(pointer.place.offset);
            }
            let mut is_right = Term::TRUE;
            if id.side == Side::Source {
                is_right &= self.world.refines(actual, guessed);
            }
            if id.side == Side::Target || variable.rung == Rung::Stepping {
                is_right &= self.world.refines(guessed, actual);
            }
            checks.push((is_right, Blame::Rung(id.clone())));
            for &(index, fact) in &variable.facts {
                checks.push((self.holds(fact, variable.sort, guessed), Blame::Fact(id.clone(), index)));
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
        let place = self.world.any_place();
        self.at_each_object(place, |world, place| {
            let [before, now] = [0, stage].map(|at| world.read(source.stages[at].memory, place));
            let (mut holds, mut guessed) = (Term::TRUE, before);
            if let Some(target) = target {
                let [before, now] = [0, stage].map(|at| world.read(target.stages[at].memory, place));
                let is_unknown = Region::any_has(&target.regions, place, now);
                holds = is_unknown | world.byte_refines(before, now);
                guessed = crate::prove::encode::Byte::select(is_unknown, now, guessed);
            }
            Some(holds & (Region::any_has(&source.regions, place, now) | world.byte_refines(now, guessed)))
        })
    }
}
