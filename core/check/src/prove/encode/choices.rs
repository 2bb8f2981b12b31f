//! What the Language Reference leaves to a run: the result of `freeze`, the payload of a NaN, and so on.
//!
//! A proof must hold whatever the target chooses, so its choices are plain variables. The source has to follow
//! in just one way. It is first made to *copy* the target's choices. If that fails, its choices are left *open*
//! for `refine::instantiate` to search.

use rustc_hash::FxHashMap;

use super::undef::{Undef, Use};
use super::{Context, Pointer, Scalar, Shown, Side, Term, World};

/// How many of the target's values of one width are tried for an open choice.
const MOST_OFFERS: usize = 48;
/// A label is a group and an index in it. The groups of observations count up from zero.
const LABEL_BITS: u32 = 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Freedom {
    Copy,
    /// Only which member of a set each use sees. No state depends on that, so it is safe in induction.
    OpenUses,
    Open,
}

/// An open choice of the source.
pub(crate) struct Choice {
    pub variable: Term,
    /// The first is the one to try first.
    pub candidates: Vec<Term>,
    /// Whether any other value is allowed too.
    pub is_free: bool,
    /// Whether it picks a member for one observation, and so may depend on the member that the target shows.
    pub is_per_use: bool,
}

/// A choice of the target's, and where it was made.
type Made = (Context, Term);

pub(crate) struct Choices {
    freedom: Freedom,
    /// The group of the members that the target shows to observers.
    pub round: Term,
    pub open: Vec<Choice>,
    /// What the target has chosen on each occasion, and how often the source has met that occasion.
    made: FxHashMap<Vec<Term>, (Vec<Made>, usize)>,
    /// The innermost iteration that stands for many. What is chosen in it is chosen anew in each.
    pub iteration: Context,
    /// Every context that was entered, and the number of the present one.
    contexts: Vec<Context>,
    context: usize,
    offers: Vec<Term>,
    /// The groups of the members that the target has frozen.
    frozen: Vec<Term>,
    groups: u64,
    pub source_has_chosen: bool,
}

fn label(group: Term, index: usize) -> Term {
    group.concat(Term::int(LABEL_BITS, index as u64))
}

impl Choices {
    pub fn new(freedom: Freedom) -> Self {
        let round =
            if freedom == Freedom::Open { Term::variable(LABEL_BITS) } else { Term::zero(LABEL_BITS) };
        let (open, made, iteration, offers, frozen) = Default::default();
        Self {
            freedom,
            round,
            open,
            made,
            iteration,
            offers,
            frozen,
            contexts: vec![Context::new()],
            context: 0,
            groups: 0,
            source_has_chosen: false,
        }
    }

    pub fn enter(&mut self, context: &Context) {
        self.context = self.contexts.iter().position(|known| known == context).unwrap_or(self.contexts.len());
        self.contexts.extend((self.context == self.contexts.len()).then(|| context.clone()));
        self.iteration =
            context[..context.iter().rposition(|&(_, phase)| phase == 2).map_or(0, |at| at + 1)].to_vec();
    }

    /// A value of the target, which the source might choose.
    pub fn offer(&mut self, value: Term) {
        self.offers.push(value);
    }

    /// The group of the members that confined calls are given.
    pub fn argument_group(&self) -> Term {
        Term::ones(LABEL_BITS)
    }

    pub fn new_group(&mut self) -> Term {
        self.groups += 1;
        !Term::int(LABEL_BITS, self.groups)
    }

    fn leave_open(&mut self, candidates: Vec<Term>, is_free: bool, is_per_use: bool) -> Term {
        let variable = Term::variable(candidates[0].width());
        self.open.push(Choice { variable, candidates, is_free, is_per_use });
        variable
    }

    fn record(&mut self, occasion: Vec<Term>, choice: Term) -> Term {
        self.made.entry(occasion).or_default().0.push((self.iteration.clone(), choice));
        choice
    }

    /// What the target chose on the same occasion. It may have chosen once for many, as when it hoists.
    fn copy(&mut self, occasion: &[Term]) -> Option<Term> {
        self.source_has_chosen = true;
        let (made, met) = self.made.get_mut(occasion)?;
        *met += 1;
        let visible = made.iter().filter(|(iteration, _)| self.iteration.starts_with(iteration));
        visible.take(*met).last().map(|&(_, choice)| choice)
    }

    fn offers(&self, undef: &mut Undef, width: u32) -> Vec<Term> {
        let fitting = self.offers.iter().rev().filter(|offer| offer.width() == width).take(MOST_OFFERS);
        fitting.map(|&offer| undef.plain(offer)).chain([Term::zero(width), Term::ones(width)]).collect()
    }
}

impl World {
    /// Any value as wide as `usual`. The terms of the `occasion` tell it from other choices.
    pub fn choose(&mut self, side: Side, occasion: &[Term], usual: Term) -> Term {
        let Self { choices, undef, .. } = self;
        let usual = undef.plain(usual);
        let occasion: Vec<Term> = occasion.iter().map(|&term| undef.plain(term)).chain([usual]).collect();
        // Where the terms of the two sides differ, their choices may still come in the same order.
        let turn = [usual.width() as usize, occasion.len(), choices.context]
            .map(|it| Term::int(LABEL_BITS, it as u64));
        if side == Side::Target {
            let choice = Term::variable(usual.width());
            choices.offer(choice);
            choices.record(turn.into(), choice);
            return choices.record(occasion, choice);
        }
        let first = choices.copy(&occasion).or(choices.copy(&turn)).unwrap_or(usual);
        match choices.freedom {
            Freedom::Copy | Freedom::OpenUses => first,
            Freedom::Open => {
                let candidates = [vec![first, usual], choices.offers(undef, usual.width())].concat();
                choices.leave_open(candidates, true, false)
            }
        }
    }

    /// Whether an allocation fails. The source's does only if the target's does: left open, it would fail
    /// wherever the result is used unchecked, and that undefined behaviour would excuse any target.
    pub fn fails(&mut self, side: Side, object: Term) -> Term {
        match side {
            Side::Target => self.choose(side, &[object], Term::FALSE),
            Side::Source => self.choices.copy(&[object, Term::FALSE]).unwrap_or(Term::FALSE),
        }
    }

    /// A choice that an operation makes. On a set of values, it may make another for each.
    pub fn choose_for_each(&mut self, side: Side, occasion: &[Term], usual: Term) -> Term {
        let once = self.choose(side, occasion, usual);
        let operands = || occasion.iter().copied().chain([usual]);
        match Term::any(operands().map(|term| self.undef.any_varies(term)).collect::<Vec<_>>()) {
            Term::FALSE => once,
            varies => {
                let key = operands().map(|term| self.undef.plain(term)).collect();
                varies.select(self.undef.any_value(key), once)
            }
        }
    }

    /// One member of the set, the same for all uses.
    pub fn pick(&mut self, side: Side, scalar: Scalar) -> Scalar {
        let (Self { choices, undef, .. }, terms) = (self, [scalar.bits, scalar.poison]);
        if undef.uses(terms).is_empty() {
            return scalar;
        }
        let group = if side == Side::Target {
            let group = choices.new_group();
            choices.frozen.push(group);
            Some(choices.record(vec![scalar.bits], group))
        } else {
            choices.copy(&[scalar.bits])
        };
        let [bits, poison] = undef.replace(terms, |undef, Use { origin, index }| {
            let first = group.map_or(undef.plain_member(origin), |it| undef.member(origin, label(it, index)));
            if side == Side::Target || choices.freedom != Freedom::Open {
                return first;
            }
            let mut candidates = vec![first, undef.plain_member(origin)];
            for &group in &choices.frozen {
                candidates.extend((0..=index + 1).map(|index| undef.member(origin, label(group, index))));
            }
            if undef.is_full(origin) {
                candidates.extend(choices.offers(undef, first.width()));
            }
            choices.leave_open(candidates, undef.is_full(origin), false)
        });
        Scalar { bits, poison }
    }

    /// Any members of the sets. Those of different groups are independent.
    pub fn members_of<const N: usize>(&mut self, terms: [Term; N], group: Term) -> [Term; N] {
        self.undef.replace(terms, |undef, Use { origin, index }| undef.member(origin, label(group, index)))
    }

    /// The members that the target shows to an observer.
    pub fn shown<const N: usize>(&mut self, terms: [Term; N]) -> [Term; N] {
        self.members_of(terms, self.choices.round)
    }

    /// Members that the source shows, to match a target that has the uses `theirs` and shows `wanted`.
    fn answered<const N: usize>(
        &mut self,
        terms: [Term; N],
        theirs: &[Use],
        wanted: Option<Term>,
    ) -> [Term; N] {
        let Self { choices, undef, .. } = self;
        undef.replace(terms, |undef, Use { origin, index }| {
            choices.source_has_chosen = true;
            let last = theirs.iter().filter(|it| it.origin == origin).map(|it| it.index).max();
            let (is_full, width, round) = (undef.is_full(origin), undef.width(origin), choices.round);
            let wanted = wanted.filter(|wanted| is_full && wanted.width() == width);
            let first = match wanted {
                Some(wanted) if last.is_none() => wanted,
                _ => undef.member(origin, label(round, last.map_or(index, |last| last.min(index)))),
            };
            if choices.freedom == Freedom::Copy {
                return first;
            }
            let mut candidates = vec![first, undef.plain_member(origin)];
            candidates
                .extend((0..=last.unwrap_or(index + 2)).map(|it| undef.member(origin, label(round, it))));
            for &group in &choices.frozen {
                candidates
                    .extend((0..=index.min(2) + 1).map(|index| undef.member(origin, label(group, index))));
            }
            if is_full {
                candidates.extend(wanted.into_iter().chain(choices.offers(undef, width)));
            }
            choices.leave_open(candidates, is_full, true)
        })
    }

    /// Whether a condition holds for some of the members.
    pub fn may_hold(&mut self, side: Side, condition: Term) -> Term {
        let plain = self.undef.plain(condition);
        if plain == condition {
            return plain;
        }
        let [shown] = self.shown([condition]);
        if side == Side::Target {
            return plain | shown;
        }
        let [answered] = self.answered([condition], &[], None);
        let ones = |undef: &mut Undef, Use { origin, .. }| match undef.is_full(origin) {
            true => Term::ones(undef.width(origin)),
            false => undef.plain_member(origin),
        };
        plain | shown | answered | self.undef.replace([condition], ones)[0]
    }

    /// Whether whatever `target` may be, `source` may be too.
    pub fn refines(&mut self, source: Scalar, target: Scalar) -> Term {
        if source == target {
            return Term::TRUE;
        }
        let theirs = self.undef.uses([target.bits, target.poison]);
        let [bits, poison] = self.shown([target.bits, target.poison]);
        let [allowed, is_anything] = self.answered([source.bits, source.poison], &theirs, Some(bits));
        is_anything | !poison & allowed.equals(bits)
    }

    /// The same, where a pointer to no object may be replaced by any with its address.
    pub fn shown_refines(&mut self, source: Shown, target: Shown) -> Term {
        let (Some(one), Some(other), false) = (source.address, target.address, source.value == target.value)
        else {
            return self.refines(source.value, target.value);
        };
        let (source, target) = (source.value, target.value);
        let theirs = self.undef.uses([target.bits, target.poison]);
        let [bits, poison, address] = self.shown([target.bits, target.poison, other]);
        let [allowed, is_anything, wanted] =
            self.answered([source.bits, source.poison, one], &theirs, Some(bits));
        let is_bare = Pointer::of(allowed).place.object.is_zero();
        is_anything | !poison & (allowed.equals(bits) | is_bare & wanted.equals(address))
    }
}
