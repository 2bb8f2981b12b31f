//! One run of each function, with the choices of the first fixed.

use std::rc::Rc;

use passlens_interp::memory::Kind;
use passlens_interp::{Choices, Ending, Input, Machine, Val, is_standard};
use passlens_ir::GlobalId;

use super::{Finding, Footprint, Judge, doubtful};
use crate::Counterexample;
use crate::test::attributes::false_attribute;
use crate::test::callback;
use crate::test::outside::{Pairs, Recording, Replayer};
use crate::test::runs::{Run, choosing, plan};

/// How far a cycle is looked for in a first run that goes on, and in a second.
const CYCLE_STEPS: [u64; 2] = [400, 100_000];
/// A cycle is first looked for in a second run after so many steps more than twice those of the first.
const FIRST_LOOK: u64 = 2_000;
/// A second run is given up after so many steps more than 16 times those of the first.
const PATIENCE: u64 = 200_000;

/// The two runs, and which of their objects correspond.
struct Runs<'a> {
    input: &'a Input,
    first: Run<'a>,
    /// It is set up once the first has something to compare it with.
    second: Option<Run<'a>>,
    pairs: Pairs,
    steps: u64,
}

impl Judge<'_> {
    pub(super) fn attempt(&mut self, input: &Input, choices: Choices, steps: u64) -> Finding {
        let tester = self.tester;
        self.footprint = Footprint::default();
        let first = match Run::new(tester, 0, choosing(&tester.machines[0], choices), input) {
            Ok(first) => first,
            Err(problem) => return misfit(problem),
        };
        let mut runs = Runs { input, first, second: None, pairs: Pairs::new(tester.globals.clone()), steps };
        let finding = self.make_calls(&mut runs).err().unwrap_or(Finding::Agrees);
        self.spent += runs.first.cost + runs.second.map_or(0, |second| second.cost);
        self.footprint.branches_on_frozen = runs.first.machine.choices().turns_taken;
        self.footprint.has_allocated = runs.first.machine.has_allocated();
        finding
    }

    fn make_calls(&mut self, runs: &mut Runs<'_>) -> Result<(), Finding> {
        let mut last = None;
        for call in plan(self.tester, runs.input).map_err(misfit)? {
            if let Some(ending) =
                runs.first.machine.ending().filter(|it| last.is_some() && !matches!(it, Ending::Returned(_)))
            {
                return Err(Finding::Useless(ending.clone()));
            }
            let recording =
                self.record(runs, call.functions[0], &runs.first.arguments(0, &call).map_err(misfit)?)?;
            let args = runs.second()?.arguments(1, &call).map_err(misfit)?;
            match self.replay(runs, call.functions, &args, &recording) {
                // Another function is to blame, and has a verdict of its own.
                Err(Finding::Differs(_)) if call.functions != self.tester.functions => {
                    return Err(Finding::Useless(Ending::Halted("an earlier call differs".into())));
                }
                outcome => outcome?,
            }
            last = Some(recording);
        }
        let (recording, second) =
            last.zip(runs.second.as_ref()).expect("the function itself has been called");
        let machines = [&runs.first.machine, &second.machine];
        let Some(call) = callback::choose(self.tester, runs.input, machines, &recording, &runs.pairs) else {
            return Ok(());
        };
        let Ok(recording) = self.record(runs, call.functions[0], &call.args[0]) else { return Ok(()) };
        self.replay(runs, call.functions, &call.args[1], &recording).map_err(|mut finding| {
            if let Finding::Differs(example) = &mut finding {
                example.circumstances.insert(0, call.story);
            }
            finding
        })
    }

    fn record(
        &mut self,
        runs: &mut Runs,
        function: GlobalId,
        args: &[Val],
    ) -> Result<Rc<Recording>, Finding> {
        runs.first.call(function, args, runs.steps, None);
        let machine = &mut runs.first.machine;
        machine.finish();
        self.spent += machine.recognize_endless_loop(CYCLE_STEPS[0]);
        let recording = runs.first.recording();
        let machine = &mut runs.first.machine;
        self.spent += machine.steps();
        self.footprint.steps = self.footprint.steps.max(machine.steps());
        let recording = recording.ok_or_else(|| Finding::Useless(machine.finish().clone()))?;
        let buffers = machine.memory().objects().filter(|(_, object)| object.kind == Kind::Buffer);
        for (index, (id, _)) in buffers.enumerate() {
            self.footprint.reach.resize(self.footprint.reach.len().max(index + 1), 0);
            self.footprint.reach[index] = self.footprint.reach[index].max(recording.accesses.extent(id));
        }
        Ok(recording)
    }

    fn replay(
        &mut self,
        runs: &mut Runs,
        functions: [GlobalId; 2],
        args: &[Val],
        recording: &Rc<Recording>,
    ) -> Result<(), Finding> {
        let replay = (recording.clone(), runs.pairs.clone());
        let steps = self.patience(&runs.first.machine);
        let second = runs.second.as_mut().expect("it has been set up");
        second.call(functions[1], args, steps, Some(replay));
        let (first, second) = (&runs.first.machine, &mut second.machine);
        self.follow(first, second)?;
        let (difference, site) = match Replayer::conclude(second) {
            Ok(pairs) => match false_attribute([first, second], functions, args, recording) {
                Some(difference) => (difference, None),
                None => {
                    runs.pairs = pairs;
                    self.note_agreement([first, second], recording);
                    return Ok(());
                }
            },
            Err(difference) => difference,
        };
        let replayer = second.outside::<Replayer>().expect("it was replayed");
        if replayer.may_rely_on_types() {
            return Err(Finding::Useless(Ending::Undefined(
                "accesses overlap whose tbaa tags say that they do not".into(),
            )));
        }
        let mut circumstances = [&recording.story, replayer.remarks()].concat();
        if first.ending() == Some(&Ending::Endless) {
            circumstances.push("the original loops for ever, which is defined without mustprogress".into());
            second.dispute("Alive2 does not look at runs that never end");
        }
        let site = site.map(|site| site.describe(second.module()));
        let example = Box::new(Counterexample { input: runs.input.clone(), difference, site, circumstances });
        Err(
            match first
                .uncertainty()
                .or(second.uncertainty())
                .or_else(|| self.redefinition(first, functions[0]))
            {
                Some(reason) => doubtful(&example, reason),
                None => Finding::Differs(example),
            },
        )
    }

    /// An optimizer goes by the name of a standard function, even if the module defines it otherwise.
    fn redefinition(&self, first: &Machine, entry: GlobalId) -> Option<&'static str> {
        let has_run = |id| first.counts(id).first().is_some_and(|&(_, count)| count > 0);
        let mut callees = self.tester.survey.used[0].iter().filter(|&&id| id != entry && has_run(id));
        callees
            .any(|&id| is_standard(&first.module().name_of(id)))
            .then_some("the module defines a standard function")
    }

    /// The steps that the second run gets.
    fn patience(&self, first: &Machine) -> u64 {
        let least = first.steps() * 2 + FIRST_LOOK;
        match first.ending() != Some(&Ending::Endless) && (self.given_up + 1).is_power_of_two() {
            true => (first.steps() * 16 + PATIENCE).min(self.tester.options.steps).max(least),
            false => least,
        }
    }

    /// Runs the second to its end. That it has none within its steps is never taken for agreement.
    fn follow(&mut self, first: &Machine, second: &mut Machine) -> Result<(), Finding> {
        let mut until = first.steps() * 2 + FIRST_LOOK;
        while second.ending().is_none() {
            second.run_until(until);
            if !Replayer::is_in_step(second) {
                second.set_step_limit(0);
            } else if second.ending().is_none() {
                self.spent += second.recognize_endless_loop((until * 4).min(CYCLE_STEPS[1]));
            }
            until = until.saturating_mul(8);
        }
        self.spent += second.steps();
        match second.finish().clone() {
            // A function that claims to have no undefined behaviour is to blame, not its caller.
            ending @ Ending::Undefined(_) if second.is_in_speculatable_callee() => {
                Err(Finding::Useless(ending))
            }
            Ending::Spent(_) if !Replayer::is_in_step(second) => Ok(()),
            ending @ Ending::Spent(_) if first.ending() == Some(&Ending::Endless) => {
                Err(Finding::Useless(ending))
            }
            ending @ (Ending::Spent(_) | Ending::Unsupported(_)) => {
                self.given_up += 1;
                let (steps, obstacle) = (first.steps(), ending.obstacle());
                Err(Finding::Doubtful(format!(
                    "on an input on which the original ends after {steps} steps, the optimized function does not: {obstacle}"
                )))
            }
            _ => Ok(()),
        }
    }

    fn note_agreement(&mut self, machines: [&Machine; 2], recording: &Recording) {
        for (side, machine) in machines.into_iter().enumerate() {
            let (is_new, work) = self.coverage.add(side, machine);
            self.footprint.is_new |= is_new;
            self.spent += work;
        }
        let (memory, hints) = (machines[0].memory(), &self.tester.hints);
        let replayer = machines[1].outside::<Replayer>().expect("it was replayed");
        let mut touched = recording.accesses.objects().chain(replayer.accesses().objects());
        let given = |kind, name: &str| kind == Kind::Buffer || hints.is_variable(name);
        let is_callback = |&object: &_| {
            matches!(memory[object].kind, Kind::Function(_)) && self.tester.globals.is_own(memory, object)
        };
        self.footprint.needs_more |= !recording.is_quiet()
            || touched.any(|object| given(memory[object].kind, &memory[object].name))
            || recording.escaped.keys().any(is_callback);
    }
}

impl<'a> Runs<'a> {
    fn second(&mut self) -> Result<&Run<'a>, Finding> {
        let tester = self.first.tester;
        let second = self
            .second
            .take()
            .map_or_else(|| Run::new(tester, 1, tester.machines[1].clone(), self.input), Ok);
        Ok(self.second.insert(second.map_err(misfit)?))
    }
}

fn misfit(problem: String) -> Finding {
    Finding::Useless(Ending::Unsupported(problem))
}
