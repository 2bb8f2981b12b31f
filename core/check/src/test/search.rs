//! The search for an input that tells two functions apart.
//!
//! Most inputs are made afresh. The others vary one that has reached something new.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::mem::discriminant;

use passlens_interp::input::Literal;
use passlens_interp::{Ending, Input};
use rustc_hash::FxHashMap;

use super::Tester;
use super::fit::Fitter;
use super::inputs::{Dice, generate, mutate, shrink, trim};
use super::judge::Finding;
use super::steer::Steering;
use crate::{Counterexample, Proof, Verdict};

/// Fewer defined runs than this say too little, unless there are hardly any other inputs.
pub(super) const ENOUGH_RUNS: u64 = 10;
/// With no more different inputs than this in all rounds, there are hardly any others.
const FEW_INPUTS: u64 = 32;
const FIRST_VARIED_ROUND: u64 = 24;
const MOST_KEPT: usize = 64;
const FAR: i64 = 70_001;
const MOST_FAR_RUNS: usize = 3;
/// How often the same arguments are tried when only the outcomes of `freeze` can differ.
const FREEZE_REPEATS: u8 = 8;

pub(crate) struct Search<'a> {
    round: u64,
    /// The inputs that were tried, and how often their arguments were enough.
    seen: FxHashMap<u64, u8>,
    has_no_input: bool,
    fitter: Fitter<'a>,
    dice: Dice<'a>,
    /// The inputs that have reached something new, each with how far it went into its buffers.
    kept: Vec<(Input, Vec<u64>)>,
    steering: Steering,
    unsteered: Vec<Input>,
    /// The inputs that steering has suggested, and that are yet to be tried.
    suggested: VecDeque<Input>,
    tried: u64,
    defined: u64,
    doubt: Option<String>,
    /// The first of each kind of ending that made a run useless.
    obstacles: Vec<Ending>,
}

/// Stands for an input, which may be large, in the set of those that have been tried.
fn key(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl<'a> Search<'a> {
    pub fn new(tester: &'a Tester) -> Self {
        Self {
            round: 0,
            seen: FxHashMap::default(),
            has_no_input: false,
            fitter: Fitter::new(tester),
            dice: Dice::new(&tester.hints, tester.options.seed, 1.0),
            kept: Vec::new(),
            steering: Steering::default(),
            unsteered: Vec::new(),
            suggested: VecDeque::new(),
            tried: 0,
            defined: 0,
            doubt: None,
            obstacles: Vec::new(),
        }
    }

    pub fn spent(&self) -> u64 {
        self.fitter.judge.spent + self.fitter.judge.tester.survey.cost
    }

    /// The first of the inputs that tells the functions apart, made as small as it can be.
    pub fn confirm(&self, inputs: Vec<Input>) -> Option<Box<Counterexample>> {
        let mut search = Self::new(self.fitter.judge.tester);
        inputs.into_iter().find_map(|mut input| match search.fitter.fit(&mut input) {
            (Finding::Differs(example), steps) => Some(search.shrunk(example, steps)),
            _ => None,
        })
    }

    /// Tries a few long runs, each with one argument so large that its square overflows 32 bits. That is where the
    /// closed form of a sum goes wrong, far beyond any unrolling.
    pub fn run_far(&mut self) -> Option<Box<Counterexample>> {
        let usual = generate(self.fitter.judge.tester, 0);
        let integers = (0..usual.args.len()).filter(|&at| matches!(usual.args[at].1, Literal::Int(_)));
        integers.take(MOST_FAR_RUNS).find_map(|at| {
            let (mut input, steps) = (usual.clone(), self.fitter.steps_left() / 8);
            input.args[at].1 = Literal::int(FAR);
            let Finding::Differs(example) = self.fitter.judge.judge(&input, steps) else { return None };
            Some(self.shrunk(example, steps))
        })
    }

    /// Goes on until it has spent so many steps in all, or has nothing more to try.
    pub fn run(&mut self, until: u64) -> Option<Box<Counterexample>> {
        let tester = self.fitter.judge.tester;
        let repeats = if tester.hints.has_freeze { FREEZE_REPEATS } else { 1 };
        while self.round < tester.options.runs
            && self.fitter.steps_left() > 0
            && self.fitter.judge.spent < until
        {
            let mut input = self.next_input(self.round);
            self.round += 1;
            let (whole, arguments) = (key(&input), key(&input.args));
            let is_scalar =
                |(_, value): &(_, Literal)| !matches!(value, Literal::Address(..) | Literal::List(_));
            let is_bare = tester.survey.earlier.is_empty() && input.args.iter().all(is_scalar);
            if self.seen.insert(whole, 0).is_some() || self.seen.get(&arguments) >= Some(&repeats) {
                continue;
            }
            let finding = match self.fitter.fit(&mut input) {
                (Finding::Differs(example), steps) => return Some(self.shrunk(example, steps)),
                (finding, _) => finding,
            };
            // A run that has used nothing but its arguments is the same with any other memory and outside.
            if matches!(finding, Finding::Agrees) && !self.fitter.judge.footprint.needs_more {
                *self.seen.entry(arguments).or_default() += u8::from(is_bare);
                self.has_no_input |= tester.hints.ignores_arguments && tester.survey.earlier.is_empty();
            }
            self.add(finding, input);
            if self.has_no_input
                && tester.hints.labels.is_empty()
                && self.seen.get(&arguments) == Some(&repeats)
            {
                self.round = tester.options.runs;
            }
        }
        None
    }

    fn next_input(&mut self, round: u64) -> Input {
        let (tester, fresh) = (self.fitter.judge.tester, generate(self.fitter.judge.tester, round));
        if round < FIRST_VARIED_ROUND || round % 5 < 3 || self.kept.is_empty() {
            return fresh;
        } else if let Some(input) = self.steered() {
            return input;
        }
        // What was reached last is most likely on the way to more.
        let recent = if self.dice.one_in(2) { self.kept.len().saturating_sub(3) } else { 0 };
        let (mut input, reach) = self.dice.pick(&self.kept[recent..]).expect("some are kept").clone();
        if self.dice.one_in(6) {
            trim(tester.module(), &mut input, &reach);
        } else {
            mutate(tester, &mut input, fresh, &mut self.dice);
        }
        input
    }

    /// An input aimed at a comparison, from the latest kept input that has not been used for that yet.
    fn steered(&mut self) -> Option<Input> {
        let tester = self.fitter.judge.tester;
        while self.suggested.is_empty() && self.steering.spent < tester.options.steps / 4 {
            let (input, before) = (self.unsteered.pop()?, self.steering.spent);
            self.suggested.extend(self.steering.suggest(tester, &input).into_iter().take(MOST_KEPT));
            self.fitter.judge.spent += self.steering.spent - before;
        }
        self.suggested.pop_front()
    }

    fn add(&mut self, finding: Finding, input: Input) {
        self.tried += 1;
        match finding {
            Finding::Agrees => {
                self.defined += 1;
                if self.fitter.judge.footprint.is_new {
                    self.kept.drain(..usize::from(self.kept.len() == MOST_KEPT));
                    self.unsteered.drain(..usize::from(self.unsteered.len() == MOST_KEPT));
                    self.unsteered.push(input.clone());
                    self.kept.push((input, self.fitter.judge.footprint.reach.clone()));
                }
            }
            Finding::Doubtful(reason) => _ = self.doubt.get_or_insert(reason),
            Finding::Useless(ending)
                if self.obstacles.iter().all(|known| discriminant(known) != discriminant(&ending)) =>
            {
                self.obstacles.push(ending)
            }
            _ => {}
        }
    }

    fn shrunk(&mut self, mut example: Box<Counterexample>, steps: u64) -> Box<Counterexample> {
        let until = self.fitter.judge.spent + self.fitter.judge.tester.options.steps / 2;
        // The fault stays the same, whatever numbers it is about.
        let kind = |example: &Counterexample| -> String {
            example.difference.chars().filter(|it| it.is_alphabetic()).take(30).collect()
        };
        shrink(example.input.clone(), |input| {
            match (self.fitter.judge.spent < until).then(|| self.fitter.judge.judge(input, steps))? {
                Finding::Differs(smaller) if kind(&smaller) == kind(&example) => {
                    example = smaller;
                    Some(true)
                }
                _ => Some(false),
            }
        });
        example
    }

    /// What the runs so far come to, with what the prover has found.
    pub fn verdict(mut self, proof: Result<Proof, String>) -> Verdict {
        let (tester, tried, defined) = (self.fitter.judge.tester, self.tried, self.defined);
        let is_exhausted = self.has_no_input || self.round == tester.options.runs && tried <= FEW_INPUTS;
        if proof == Ok(Proof::Complete) {
            return Verdict::NoneFound { proof, defined, tried, unreached: Default::default() };
        }
        let find = |wanted: fn(&Ending) -> bool| self.obstacles.iter().find(|ending| wanted(ending));
        let obstacle = find(|it| matches!(it, Ending::Unsupported(_)))
            .or(find(|it| matches!(it, Ending::Spent(_))))
            .or(find(|it| matches!(it, Ending::Undefined(_))));
        let cause = obstacle.map_or_else(
            || format!("the budget of {} steps is spent", tester.options.steps),
            Ending::obstacle,
        );
        Verdict::Inconclusive(match (self.doubt.take(), obstacle) {
            (Some(reason), _) => reason,
            _ if defined >= ENOUGH_RUNS || defined > 0 && is_exhausted => {
                return Verdict::NoneFound {
                    proof,
                    defined,
                    tried,
                    unreached: self.fitter.judge.coverage.unreached(tester),
                };
            }
            _ if defined > 0 => format!("only {defined} of {tried} runs could be compared: {cause}"),
            (_, Some(Ending::Undefined(cause))) => {
                format!("the original is undefined on every input that was tried: {cause}")
            }
            (_, Some(_)) => format!("no run could be compared: {cause}"),
            (_, None) => "the budget allows no run".into(),
        })
    }
}
