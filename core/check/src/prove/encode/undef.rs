//! Values that may differ at each use: `undef`, and whatever may have been computed from it.
//!
//! Such a value is a set. Its term has a *marker* variable for each use of an *origin*, which is the constant
//! `undef`, or an input that may be any set at all. The set is what the term gives as each marker ranges over its
//! origin. Markers never reach the solver: where the value matters, members are put in their place.

use rustc_hash::FxHashMap;

use super::{Lanes, Scalar, Term};
use crate::prove::logic::{Marks, Symbol};

/// A value with more markers is taken for an unknown set, since they can double at each instruction.
const MOST_MARKERS: usize = 64;

struct Origin {
    /// One of its members; the only one, unless it `varies`.
    plain: Term,
    varies: Term,
    /// Gives a member for the `place` and any label.
    members: Symbol,
    place: Vec<Term>,
    /// Whether it is known to have every value.
    is_full: bool,
    /// Whether it only matters where another origin varies.
    is_dependent: bool,
    markers: Vec<Term>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Use {
    pub origin: usize,
    pub index: usize,
}

#[derive(Default)]
pub(crate) struct Undef {
    origins: Vec<Origin>,
    by_place: FxHashMap<(Symbol, Vec<Term>), usize>,
    full: FxHashMap<(u32, Vec<Term>), Symbol>,
    /// What stands for each value that had too many markers.
    summaries: FxHashMap<Term, Term>,
    marks: Marks,
    uses: FxHashMap<Term, Use>,
    plain: FxHashMap<Term, Term>,
}

impl Undef {
    pub fn work(&self) -> u64 {
        self.marks.visited / 8
    }

    fn origin(&mut self, origin: Origin) -> usize {
        *self.by_place.entry((origin.members, origin.place.clone())).or_insert_with(|| {
            self.origins.push(origin);
            self.origins.len() - 1
        })
    }

    fn marker(&mut self, Use { origin, index }: Use) -> Term {
        let Origin { plain, markers, .. } = &mut self.origins[origin];
        while markers.len() <= index {
            let marker = self.marks.variable(plain.width());
            self.uses.insert(marker, Use { origin, index: markers.len() });
            self.plain.insert(marker, *plain);
            markers.push(marker);
        }
        markers[index]
    }

    /// An input that is `plain`, unless it `varies`.
    pub fn input_at(&mut self, plain: Term, varies: Term, members: Symbol, place: Vec<Term>) -> Term {
        let origin = self.origin(Origin {
            plain,
            varies,
            members,
            place,
            is_full: false,
            is_dependent: false,
            markers: Vec::new(),
        });
        self.marker(Use { origin, index: 0 })
    }

    pub fn input(&mut self, plain: Term, varies: Term) -> Term {
        self.input_at(plain, varies, Symbol::new(plain.width()), Vec::new())
    }

    /// The constant. The lanes of one value are independent, so each has another `index`.
    pub fn constant(&mut self, width: u32, index: usize) -> Term {
        self.full(Term::zero(width), Vec::new(), index)
    }

    /// Like the constant, but independent of it and of those for other `key`s. The last of them is a member.
    pub fn any_value(&mut self, key: Vec<Term>) -> Term {
        self.full(key[key.len() - 1], key, 0)
    }

    fn full(&mut self, plain: Term, key: Vec<Term>, index: usize) -> Term {
        let is_dependent = !key.is_empty();
        let members = *self.full.entry((plain.width(), key)).or_insert_with(|| Symbol::new(plain.width()));
        let (varies, place) = (Term::TRUE, Vec::new());
        let origin = self.origin(Origin {
            plain,
            varies,
            members,
            place,
            is_full: true,
            is_dependent,
            markers: Vec::new(),
        });
        self.marker(Use { origin, index })
    }

    pub fn is_full(&self, origin: usize) -> bool {
        self.origins[origin].is_full
    }

    pub fn is_constant(&self, term: Term) -> bool {
        self.uses.get(&term).is_some_and(|it| self.is_full(it.origin))
    }

    pub fn width(&self, origin: usize) -> u32 {
        self.origins[origin].plain.width()
    }

    pub fn uses(&mut self, terms: impl IntoIterator<Item = Term>) -> Vec<Use> {
        let mut markers: Vec<Term> =
            terms.into_iter().flat_map(|term| self.marks.within(term).to_vec()).collect();
        markers.sort_unstable();
        markers.dedup();
        markers.iter().map(|marker| self.uses[marker]).collect()
    }

    /// One of the values.
    pub fn plain(&mut self, term: Term) -> Term {
        self.marks.replace(term, &mut self.plain)
    }

    /// A condition that can hold if, and only if, there is more than one value.
    pub fn varies(&mut self, term: Term) -> Term {
        match self.uses.get(&term) {
            Some(only) => self.origins[only.origin].varies,
            None => term.differs(self.plain(term)),
        }
    }

    /// Whether any of its origins has more than one member.
    pub fn any_varies(&mut self, term: Term) -> Term {
        let uses = self.uses([term]);
        let origins = uses.into_iter().map(|it| &self.origins[it.origin]);
        Term::any(origins.filter(|origin| !origin.is_dependent).map(|origin| origin.varies))
    }

    /// Any member at all. Those with different labels are independent.
    pub fn member(&self, origin: usize, label: Term) -> Term {
        let Origin { plain, varies, members, ref place, .. } = self.origins[origin];
        varies.select(members.apply(&[place, &[label][..]].concat()), plain)
    }

    pub fn plain_member(&self, origin: usize) -> Term {
        self.origins[origin].plain
    }

    /// The terms with something else for each of their markers.
    pub fn replace<const N: usize>(
        &mut self,
        terms: [Term; N],
        mut by: impl FnMut(&mut Self, Use) -> Term,
    ) -> [Term; N] {
        let uses = self.uses(terms);
        let mut known = uses.into_iter().map(|it| (self.marker(it), by(self, it))).collect();
        terms.map(|term| self.marks.replace(term, &mut known))
    }

    /// Gives the operands of one instruction different markers. Equal expressions still get equal terms.
    pub fn separate(&mut self, operands: &mut [Lanes]) {
        let mut taken: FxHashMap<usize, usize> = FxHashMap::default();
        for operand in operands {
            let uses = self.uses(operand.iter().flat_map(|lane| [lane.bits, lane.poison]));
            let shifted = |it: Use| Use { index: it.index + taken.get(&it.origin).unwrap_or(&0), ..it };
            if uses.iter().any(|it| taken.contains_key(&it.origin)) {
                for Scalar { bits, poison } in operand {
                    [*bits, *poison] = self.replace([*bits, *poison], |undef, it| undef.marker(shifted(it)));
                }
            }
            for Use { origin, index } in uses.into_iter().map(shifted).collect::<Vec<_>>() {
                taken.entry(origin).and_modify(|next| *next = (*next).max(index + 1)).or_insert(index + 1);
            }
        }
    }

    /// The same set, or an unknown one that stands for it.
    pub fn limited(&mut self, scalar: Scalar) -> Scalar {
        let mut limited = |term: Term| {
            let uses = self.uses([term]);
            if uses.len() <= MOST_MARKERS && uses.iter().all(|it| it.index < MOST_MARKERS) {
                return term;
            } else if let Some(&known) = self.summaries.get(&term) {
                return known;
            }
            let varies = Term::variable(1) & self.any_varies(term);
            let plain = self.plain(term);
            let summary = self.input(plain, varies);
            self.summaries.insert(term, summary);
            summary
        };
        Scalar { bits: limited(scalar.bits), poison: limited(scalar.poison) }
    }
}
