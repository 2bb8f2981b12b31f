//! Refinement: the target must show the outside one of the things that the source may show.

use passlens_ir::Flag;
use rustc_hash::FxHashSet;

use super::Problem;
use crate::prove::encode::{
    Encoding, End, Event, Kind, Memory, OBJECT_BITS, Objects, Place, Region, Shown, Sight, Status, Trace,
    World, Write, same_object,
};
use crate::prove::logic::Term;
use crate::prove::pair::Side;

impl World {
    /// Stands for every byte: the solver picks one that shows a difference, if there is one.
    pub(super) fn any_place(&mut self) -> Place {
        let round = self.choices.round;
        let offset = self.unknown("any offset", self.objects.pointer_bits, &[round]);
        Place { object: self.unknown("any object", OBJECT_BITS, &[round]), offset }
    }

    fn all_refine(&mut self, source: &[Shown], target: &[Shown]) -> Term {
        let each = source.iter().zip(target).map(|(&source, &target)| self.shown_refines(source, target));
        Term::all(each.collect::<Vec<_>>()) & (source.len() == target.len()).into()
    }
}

/// Whether a store of the run writes the place, of those that `counts` picks.
fn writes(trace: &Trace, place: Place, counts: impl Fn(&Write) -> Term) -> Term {
    Term::any(trace.writes.iter().map(|it| match counts(it) {
        Term::FALSE => Term::FALSE,
        counts => it.path & counts & place.is_within(it.pointer.place, it.size),
    }))
}

impl Problem<'_> {
    /// Whether the target is undefined, or shows anything that the source does not.
    pub(super) fn differences(&mut self) -> Encoding<Term> {
        let excused: FxHashSet<Term> = self.source.undefined.iter().copied().collect();
        let mut differences: Vec<Term> =
            self.target.undefined.iter().copied().filter(|it| !excused.contains(it)).collect();
        for index in 0..self.target.events.len() {
            let is_matched = Term::any(
                (0..self.source.events.len())
                    .map(|other| self.is_same_event(other, index))
                    .collect::<Vec<_>>(),
            );
            differences.push(self.target.events[index].path & !is_matched);
        }
        for index in 0..self.target.endings.len() {
            let is_matched = Term::any(
                (0..self.source.endings.len())
                    .map(|other| self.is_same_ending(other, index))
                    .collect::<Vec<_>>(),
            );
            differences.push(self.target.endings[index].path & !is_matched);
        }
        for claim in &self.target.claims {
            let alike = || self.source.claims.iter().filter(|it| it.kind == claim.kind);
            let is_same = |place: Place| {
                same_object(place.object, claim.place.object) & place.offset.equals(claim.place.offset)
            };
            if !alike().any(|it| (it.path, it.place) == (claim.path, claim.place)) {
                differences.push(claim.path & !Term::any(alike().map(|it| it.path & is_same(it.place))));
            }
        }
        let place = self.world.any_place();
        // A store to an object that has yet to escape says nothing of what other threads do with it later.
        let excuses = |write: &Write| write.is_shared | Objects::is_foreign(write.pointer.place.object);
        differences
            .push(writes(&self.target, place, |it| it.is_shared) & !writes(&self.source, place, excuses));
        differences
            .push(self.is_dead_on_return(Side::Target, place) & !self.is_dead_on_return(Side::Source, place));
        differences.push(self.breaks_invariance(place));
        self.world.within_budget().map(|()| Term::any(differences))
    }

    /// Whether the target changes, even for a moment, what it calls invariant. If the source does so too, that is
    /// undefined, since the target may claim only what the source claims.
    fn breaks_invariance(&mut self, place: Place) -> Term {
        let covers = |&(path, start, size): &(Term, Place, Term)| path & place.is_within(start, size);
        let is_invariant = Term::any(self.target.invariant.iter().map(covers));
        if is_invariant == Term::FALSE {
            return Term::FALSE;
        }
        let mut byte_in = |memory| {
            let byte = self.world.read(memory, place);
            self.world.fingerprint(byte, self.world.choices.round)
        };
        let initial = byte_in(Memory::INITIAL);
        let [source, target] = [&self.source, &self.target].map(|trace| {
            let changes =
                trace.memories.iter().map(|&(path, memory)| path & byte_in(memory).differs(initial));
            Term::any(Vec::from_iter(changes))
        });
        is_invariant & target & !source
    }

    fn is_dead_on_return(&self, side: Side, place: Place) -> Term {
        let (attrs, trace) =
            (self.pair.attrs(side), if side == Side::Source { &self.source } else { &self.target });
        let dead = || (0..attrs.params.len()).filter(|&index| attrs.param(index).has(Flag::DeadOnReturn));
        writes(trace, place, |write| Term::any(dead().map(|index| write.pointer.is_based_on(index))))
    }

    fn is_same_event(&mut self, source: usize, target: usize) -> Term {
        let (Event { path, number, kind, args, copies, sight, licence }, other) =
            (&self.source.events[source], &self.target.events[target]);
        let is_in_turn =
            if *kind == other.kind { *path & same_object(*number, other.number) } else { Term::FALSE };
        if is_in_turn == Term::FALSE {
            return Term::FALSE;
        }
        let copies: Vec<Term> = copies
            .iter()
            .zip(&other.copies)
            .map(|(&one, &other)| self.world.byte_refines(one, other))
            .collect();
        let is_alike =
            other.licence.covers(licence) & self.world.all_refine(args, &other.args) & Term::all(copies);
        is_in_turn & is_alike & self.shows_the_same([sight.clone(), other.sight.clone()], false)
    }

    fn is_same_ending(&mut self, source: usize, target: usize) -> Term {
        let (one, other) = (&self.source.endings[source], &self.target.endings[target]);
        let is_in_turn =
            if one.end == other.end { one.path & same_object(one.events, other.events) } else { Term::FALSE };
        if is_in_turn == Term::FALSE || one.end == End::Halt {
            return is_in_turn;
        }
        is_in_turn
            & self.world.all_refine(&one.result, &other.result)
            & self.shows_the_same([one.sight.clone(), other.sight.clone()], true)
    }

    /// Whether the memory that the source shows is refined by the target's.
    fn shows_the_same(&mut self, [source, target]: [Sight; 2], is_last: bool) -> Term {
        if self.world.within_budget().is_err() {
            return Term::FALSE;
        }
        let (place, mut conditions) = (self.world.any_place(), Vec::new());
        let is_seen = |place: Place| Term::any(source.regions.iter().map(|&it| Region::has(it, place)));
        let mut is_visible = is_seen(place);
        for (own, status) in self.source.own.iter().zip(&source.status) {
            let is_shown = is_seen(Place { object: own.id, ..place });
            let partner = self.target.own.iter().zip(&target.status).find(|(other, _)| other.id == own.id);
            let (is_as_long, Status { is_alive, .. }) = partner
                .map_or((Term::FALSE, Status::UNBORN), |(other, status)| {
                    (other.extent.size.equals(own.extent.size), *status)
                });
            let is_leaked = Term::from(own.kind == Kind::Heap) & is_alive;
            conditions.push(is_shown.implies(status.is_alive.select(is_alive & is_as_long, !is_leaked)));
            if is_shown != Term::FALSE {
                is_visible &= place.object.equals(own.id).implies(status.is_alive);
            }
        }
        if is_last {
            is_visible &= !self.is_dead_on_return(Side::Source, place);
        }
        if is_visible != Term::FALSE {
            conditions.push(
                self.at_each_object(place, |world, place| {
                    (is_seen(place) != Term::FALSE).then(|| {
                        let [one, other] = [&source, &target].map(|sight| world.read(sight.memory, place));
                        world.byte_refines(one, other)
                    })
                }) | !is_visible,
            );
        }
        Term::all(conditions)
    }

    /// `holds` at the place, asked for a foreign object and each own one apart, so that most stores fold away.
    pub(super) fn at_each_object(
        &mut self,
        place: Place,
        mut holds: impl FnMut(&mut World, Place) -> Option<Term>,
    ) -> Term {
        let foreign = place.object.extract(0, OBJECT_BITS - 1).resize_unsigned(OBJECT_BITS);
        let mut objects: Vec<Term> =
            self.source.own.iter().chain(&self.target.own).map(|own| own.id).chain([foreign]).collect();
        objects.sort_unstable();
        objects.dedup();
        let each = objects.into_iter().filter_map(|object| {
            Some(place.object.equals(object).implies(holds(&mut self.world, Place { object, ..place })?))
        });
        Term::all(each.collect::<Vec<_>>())
    }
}
