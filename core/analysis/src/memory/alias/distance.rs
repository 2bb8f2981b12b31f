//! The rules for two pointers from one base: subtract their offsets, and compare with the sizes.
//! A base that is a phi or a select is replaced in turn by each value that it may pick.

use passlens_ir::{InstId, Op, Value};
use smallvec::SmallVec;

use super::{Alias, AliasKind, AliasRule};
use crate::Facts;
use crate::memory::{Decomposed, Iteration, Location, Offset, Size, Term};
use crate::values::{Interval, Step, gcd};

/// How many pairs of bases one question may compare.
const PAIR_BUDGET: u32 = 24;

/// The first address minus the second is `bases[0] - bases[1] + gap`.
#[derive(Clone)]
struct Pair {
    bases: [Value; 2],
    gap: Offset,
    iteration: Iteration,
}

struct Comparison<'a> {
    facts: Facts<'a>,
    sizes: [Size; 2],
    budget: u32,
}

impl Facts<'_> {
    pub(super) fn alias_by_distance(self, a: Location, b: Location, iteration: Iteration) -> Alias {
        let (first, second) = (self.decompose(a.pointer), self.decompose(b.pointer));
        let mut pair = Pair { bases: [first.base, b.pointer], gap: first.offset, iteration };
        pair.substitute(self, 1, &second);
        Comparison { facts: self, sizes: [a.size, b.size], budget: PAIR_BUDGET }.compare(&pair)
    }
}

impl Pair {
    fn substitute(&mut self, facts: Facts, side: usize, value: &Decomposed) {
        self.bases[side] = value.base;
        let iteration = self.iteration;
        self.gap.add(&value.offset, [1, -1][side], |index| facts.is_stable(index, iteration));
    }
}

impl Comparison<'_> {
    fn compare(&mut self, pair: &Pair) -> Alias {
        let Some(budget) = self.budget.checked_sub(1) else { return Alias::may(AliasRule::OutOfBudget) };
        self.budget = budget;
        let (facts, [a, b]) = (self.facts, pair.bases);
        match (facts.choices(a), facts.choices(b)) {
            _ if a == b && facts.is_stable(a, pair.iteration) => self.measure(a, pair),
            _ if a == b => Alias::may(AliasRule::Varies(a)),
            (Some((a, _)), Some((b, _))) if self.pick_together(a, b, pair.iteration) => {
                self.in_step(pair, a, b)
            }
            (Some((choice, values)), _) => self.each_choice(pair, 0, choice, values),
            (_, Some((choice, values))) => self.each_choice(pair, 1, choice, values),
            (None, None) => match pair.bases.map(|base| facts.underlying_object(base)) {
                [first, second] if first == second => Alias::may(AliasRule::Unrelated(a, b)),
                objects => facts.alias_of_objects(objects, self.sizes.map(|size| size.exact().unwrap_or(0))),
            },
        }
    }

    /// Whether two phis take the same edge, or two selects the same arm.
    fn pick_together(&self, a: InstId, b: InstId, iteration: Iteration) -> bool {
        let func = self.facts.func;
        match (func[a].op, func[b].op) {
            (Op::Phi, Op::Phi) => {
                func.block_of(a) == func.block_of(b) && self.facts.is_stable(a.into(), iteration)
            }
            (Op::Select, Op::Select) => {
                let condition = func.operands(a)[0];
                // Each use of `undef` may pick another value.
                condition == func.operands(b)[0]
                    && condition.as_const().is_none()
                    && self.facts.is_stable(condition, iteration)
            }
            _ => false,
        }
    }

    /// `pair`, ready for the operands of `choice`. Those of a phi may be from an earlier iteration.
    fn entering(&self, pair: &Pair, choice: InstId) -> Pair {
        let (facts, mut pair) = (self.facts, pair.clone());
        if facts.func[choice].op.is_phi() {
            pair.iteration = facts.widen(pair.iteration, facts.func.block_of(choice));
        }
        pair
    }

    fn in_step(&mut self, pair: &Pair, a: InstId, b: InstId) -> Alias {
        let (facts, func) = (self.facts, self.facts.func);
        if func.operands(a).len() > PAIR_BUDGET as usize {
            return Alias::may(AliasRule::OutOfBudget);
        }
        let picks: SmallVec<[[Value; 2]; 4]> = match func[a].op {
            Op::Phi => {
                func.incoming(a).filter_map(|(from, v)| Some([v, func.incoming_from(b, from)?])).collect()
            }
            _ => (1..3).map(|arm| [func.operands(a)[arm], func.operands(b)[arm]]).collect(),
        };
        let mut entered = self.entering(pair, a);
        let mut starts = SmallVec::<[_; 2]>::new();
        for [first, second] in picks.into_iter().map(|pick| pick.map(|value| facts.decompose(value))) {
            // By induction, pointers that advance by the same step stay as far apart as they start.
            let step = first.offset.as_constant();
            if [first.base, second.base] == pair.bases
                && step.is_some()
                && step == second.offset.as_constant()
            {
                entered.gap.exact &= first.offset.exact && second.offset.exact;
            } else {
                starts.push([first, second]);
            }
        }
        self.agree(
            a,
            starts.iter().map(|[first, second]| {
                let mut pair = entered.clone();
                pair.substitute(facts, 0, first);
                pair.substitute(facts, 1, second);
                pair
            }),
        )
    }

    fn each_choice(&mut self, pair: &Pair, side: usize, choice: InstId, values: &[Value]) -> Alias {
        if values.len() > PAIR_BUDGET as usize {
            return Alias::may(AliasRule::OutOfBudget);
        }
        let facts = self.facts;
        let mut entered = self.entering(pair, choice);
        let mut starts = SmallVec::<[_; 2]>::new();
        for value in values.iter().map(|&value| facts.decompose(value)) {
            if value.base != choice.into() {
                starts.push(value);
                continue;
            }
            // A pointer that advances round a loop is its start plus some number of steps.
            let step = Step::of_pointer(facts, &value);
            let direction = if step.never_rises(false) { -1 } else { 1 };
            let scale = step.constant.unwrap_or(direction).wrapping_mul([1, -1][side]);
            let non_negative = step.constant.is_some() || step.never_falls(false) || step.never_rises(false);
            let steps = Term { value: value.base, zero_extended: false, scale, non_negative, gep: None };
            entered.gap.exact &= value.offset.exact && step.constant != Some(i64::MIN);
            entered.gap.add_term(steps, false);
        }
        self.agree(
            choice,
            starts.iter().map(|start| {
                let mut pair = entered.clone();
                pair.substitute(facts, side, start);
                pair
            }),
        )
    }

    fn agree(&mut self, choice: InstId, pairs: impl Iterator<Item = Pair>) -> Alias {
        let varies = Alias::may(AliasRule::Varies(choice.into()));
        let mut agreed = None;
        for pair in pairs {
            let answer = self.compare(&pair);
            if answer.kind == AliasKind::May {
                return answer;
            }
            if agreed.replace(answer.kind).is_some_and(|earlier| earlier != answer.kind) {
                return varies;
            }
        }
        agreed.map_or(varies, |kind| Alias { kind, rule: AliasRule::EveryChoice(choice) })
    }

    fn measure(&self, base: Value, Pair { gap, iteration, .. }: &Pair) -> Alias {
        let unknown_size = Alias::may(AliasRule::UnknownSize { base });
        let Some(distance) = gap.as_constant() else {
            let [Some(first), Some(second)] = self.sizes.map(Size::upper_bound) else { return unknown_size };
            let failure = AliasRule::VariableIndex { base, index: gap.terms[0].value };
            let apart = by_stride(base, gap, first, second)
                .or_else(|| self.by_range(base, gap, first, second))
                .or_else(|| by_stride(base, &self.facts.with_low_bits_known(gap), first, second))
                .or_else(|| {
                    let question = (base, gap.clone(), *iteration, [first, second]);
                    self.facts
                        .remembered(question, || self.by_evolution(base, gap, *iteration, [first, second]))
                });
            return apart.map_or(Alias::may(failure), Alias::no);
        };
        let [later, earlier] = if distance > 0 { self.sizes } else { [self.sizes[1], self.sizes[0]] };
        let kind = match earlier.upper_bound() {
            _ if distance == 0 => AliasKind::Must,
            Some(size) if size <= distance.unsigned_abs() && later != Size::Unknown => AliasKind::No,
            _ if earlier.exact().and(later.exact()).is_some() => AliasKind::Partial,
            _ => return unknown_size,
        };
        Alias { kind, rule: AliasRule::Distance { base, distance } }
    }

    fn by_range(&self, base: Value, gap: &Offset, first: u64, second: u64) -> Option<AliasRule> {
        let Interval { low: least, high: greatest } = self.facts.offset_bounds(gap)?;
        let half = 1i128 << (gap.bits - 1);
        let cannot_wrap = gap.exact || (-half <= least && greatest < half);
        let is_clear = least >= second.into() || greatest <= -i128::from(first);
        (cannot_wrap && (is_clear || self.skips_overlap(gap, first, second)))
            .then_some(AliasRule::IndexRange { base })
    }

    /// Asks how the indices relate where the later address is computed, as `i < n` does `a[i]` and `a[n]`.
    fn by_evolution(
        &self,
        base: Value,
        gap: &Offset,
        iteration: Iteration,
        [first, second]: [u64; 2],
    ) -> Option<AliasRule> {
        let (facts, func) = (self.facts, self.facts.func);
        // Only a counter can be related to more than its range.
        let counter = gap.terms.iter().find(|term| facts.values().evolution(term.value).is_some())?;
        // What holds there holds of another iteration only for what is the same in both.
        let mut varying = gap.terms.iter().filter(|term| !facts.is_stable(term.value, iteration));
        let point = varying.next().unwrap_or(counter).gep.filter(|_| varying.next().is_none())?;
        let is_there =
            |term: &Term| term.gep.is_some() && facts.dominators().is_available_at(func, term.value, point);
        let fits = |term: &Term| {
            facts.module.types.int_width(facts.type_of(term.value)).is_some_and(|width| width <= gap.bits)
        };
        gap.terms.iter().all(|term| is_there(term) && fits(term)).then_some(())?;
        let reach = 1i128 << if gap.exact { 116 } else { gap.bits - 1 };
        let apart = [
            Interval { low: second.into(), high: reach - 1 },
            Interval { low: -reach, high: -i128::from(first) },
        ];
        let terms: SmallVec<[_; 2]> =
            gap.terms.iter().map(|term| (term.value, !term.zero_extended, term.scale)).collect();
        let apart = apart.map(|interval| interval.shifted(-i128::from(gap.constant)));
        facts
            .scalar_evolution()
            .sum_is_within(&terms, &apart, point)?
            .then_some(AliasRule::IndexRange { base })
    }

    /// Whether a lone index cannot take the one value that would bring them together, such as 0.
    fn skips_overlap(&self, gap: &Offset, first: u64, second: u64) -> bool {
        let &[term] = &gap.terms[..] else { return false };
        let (constant, scale) = (i128::from(gap.constant), i128::from(term.scale));
        let overlaps =
            |index: i128| (1 - i128::from(first)..second.into()).contains(&(constant + index * scale));
        // With steps as long as both accesses, only the indices nearest to a gap of 0 can overlap.
        let nearest = -constant / scale;
        first.max(second) <= term.scale.unsigned_abs()
            && self.facts.known_of_term(term, gap.bits).is_some_and(|known| {
                (nearest - 1..=nearest + 1).all(|index| !overlaps(index) || !known.may_be(index as i64))
            })
    }
}

/// The gap is its constant, modulo the greatest common divisor of the scales.
fn by_stride(base: Value, gap: &Offset, first: u64, second: u64) -> Option<AliasRule> {
    let mut stride = gap.terms.iter().fold(0, |stride, term| gcd(stride, term.scale.unsigned_abs()));
    if stride == 0 {
        return None;
    }
    if !gap.exact {
        // Wrapping keeps only the remainders by powers of two.
        stride = 1 << stride.trailing_zeros();
    }
    let remainder = i128::from(gap.constant).rem_euclid(stride.into()) as u64;
    (remainder >= second && stride - remainder >= first).then_some(AliasRule::Stride { base, stride })
}
