//! The two runs on one input. They make the same calls in turn: the earlier ones, the function itself,
//! and perhaps a callback. Each call is recorded on the first side and replayed on the second.

use std::rc::Rc;

use passlens_interp::input::{Buffer, Call, Conduct, Literal, label};
use passlens_interp::{Choices, Ending, Input, Machine, Reading, Refusal, Val};
use passlens_ir::GlobalId;

use super::outside::{Escaped, Pairs, Recorder, Recording, Replayer};
use super::{Tester, load};

/// What it costs to set up a run, in steps, besides its input and its memory.
const SETUP_COST: u64 = 200;

/// A function of each side, and its named arguments.
pub(super) struct Planned {
    pub functions: [GlobalId; 2],
    pub args: Vec<(String, Literal)>,
}

/// One side between two calls.
pub(super) struct Run<'a> {
    pub tester: &'a Tester,
    input: &'a Input,
    pub machine: Machine,
    /// What the outside has got hold of in the calls so far.
    pub escaped: Escaped,
    /// The steps of setting it up.
    pub cost: u64,
}

/// The earlier calls of an input, and last the function itself.
pub(super) fn plan(tester: &Tester, input: &Input) -> Result<Vec<Planned>, String> {
    let module = tester.module();
    let earlier = |Call { function: name, args }: &Call| {
        let is_named = |pair: &&[GlobalId; 2]| label(&format!("@{}", module.name_of(pair[0]))) == *name;
        let Some(&functions) = tester.survey.earlier.iter().find(is_named) else {
            return Err(format!("{name} leaves no private state for this function"));
        };
        match module.types.signature(module[functions[0]].value_type).params.len() {
            count if count != args.len() => Err(format!("{name} takes {count} arguments")),
            _ => {
                Ok(Planned { functions, args: args.iter().map(|arg| (name.clone(), arg.clone())).collect() })
            }
        }
    };
    let itself = Planned { functions: tester.functions, args: input.args.clone() };
    input.earlier.iter().map(earlier).chain([Ok(itself)]).collect()
}

fn problem(refusal: Refusal) -> String {
    match refusal {
        Refusal::BadInput(problem) => problem,
        Refusal::Ended(ending) => ending.obstacle(),
    }
}

impl<'a> Run<'a> {
    /// `machine` is that of the side. The error says why the input does not fit.
    pub fn new(tester: &'a Tester, side: usize, machine: Machine, input: &'a Input) -> Result<Self, String> {
        let mut run = Self { tester, input, machine, escaped: Escaped::default(), cost: SETUP_COST };
        if tester.survey.constructors.iter().all(Vec::is_empty) {
            run.machine.install(input).map_err(problem)?;
        } else {
            // Buffers must come before all that a run allocates, and globals are overwritten after it.
            let (globals, buffers) = input.buffers.iter().cloned().partition(Buffer::is_global);
            let part = |buffers| Input { buffers, conduct: input.conduct.clone(), ..Input::default() };
            run.machine.install(&part(buffers)).map_err(problem)?;
            run.construct(side);
            run.machine.install(&part(globals)).map_err(problem)?;
        }
        let values = input.args.len() + input.buffers.iter().map(|buffer| buffer.values.len()).sum::<usize>();
        run.cost += 2 * values as u64 + run.machine.memory().used() / 16;
        Ok(run)
    }

    /// An optimizer may have run constructors itself, so only what they leave behind is compared.
    fn construct(&mut self, side: usize) {
        for &constructor in &self.tester.survey.constructors[side] {
            self.machine.set_step_limit(self.tester.options.steps / 16);
            self.machine.set_outside(Box::new(self.recorder(constructor, &[], Conduct::default())));
            self.machine.call_function(constructor, &[]);
            if !matches!(self.machine.finish(), Ending::Returned(_)) {
                self.machine.note_uncertainty("a constructor of globals could not be run to its end");
            }
            self.cost += self.machine.steps();
        }
    }

    fn recorder(&self, function: GlobalId, args: &[Val], conduct: Conduct) -> Recorder {
        let Tester { hints, globals, .. } = self.tester;
        Recorder::new(&self.machine, (function, args), conduct, hints.clone(), globals.clone(), &self.escaped)
    }

    pub fn arguments(&self, side: usize, call: &Planned) -> Result<Vec<Val>, String> {
        self.machine.arguments(call.functions[side], &call.args).map_err(problem)
    }

    /// Puts it at the first step of a call, which is recorded or, given a recording, replayed.
    pub fn call(
        &mut self,
        function: GlobalId,
        args: &[Val],
        steps: u64,
        replay: Option<(Rc<Recording>, Pairs)>,
    ) {
        let recorder = self.recorder(function, args, self.input.conduct.clone());
        self.machine.set_outside(match replay {
            Some((recording, pairs)) => Box::new(Replayer::new(recording, recorder, pairs)),
            None => Box::new(recorder),
        });
        self.machine.set_step_limit(steps);
        self.machine.call_function(function, args);
    }

    /// The record of a call that has ended in a defined way.
    pub fn recording(&mut self) -> Option<Rc<Recording>> {
        let recording = Recording::of(&mut self.machine)?;
        self.escaped = recording.escaped.clone();
        Some(Rc::new(recording))
    }
}

/// The machine of a side, which makes these choices.
pub(super) fn choosing(machine: &Machine, choices: Choices) -> Machine {
    let mut machine = machine.clone();
    machine.set_choices(choices);
    machine
}

/// Both sides at the first step of the function itself.
pub(crate) fn watch(tester: &Tester, input: &Input, steps: u64) -> Result<[Machine; 2], String> {
    let calls = plan(tester, input)?;
    if let Some(machines) = in_step(tester, input, &calls, steps)? {
        return Ok(machines);
    }
    // The widest reading also calls undefined what merely may be, so each now runs on its own.
    let alone = |side: usize, machine: Machine| {
        let mut run = Run::new(tester, side, machine, input)?;
        for (index, call) in calls.iter().enumerate() {
            run.call(call.functions[side], &run.arguments(side, call)?, steps, None);
            if index < input.earlier.len() {
                run.machine.finish();
            }
        }
        Ok::<_, String>(run.machine)
    };
    let first = (tester.module(), tester.functions[0]);
    let concrete = load(first, &tester.survey, Reading::Concrete, tester.options)?;
    Ok([alone(0, concrete)?, alone(1, tester.machines[1].clone())?])
}

/// `None` if the second has no recording to follow.
fn in_step(
    tester: &Tester,
    input: &Input,
    calls: &[Planned],
    steps: u64,
) -> Result<Option<[Machine; 2]>, String> {
    let start = |side: usize| Run::new(tester, side, tester.machines[side].clone(), input);
    let (mut first, mut second, mut pairs) = (start(0)?, start(1)?, Pairs::new(tester.globals.clone()));
    for (index, call) in calls.iter().enumerate() {
        first.call(call.functions[0], &first.arguments(0, call)?, steps, None);
        let at_start = first.machine.clone();
        first.machine.finish();
        first.machine.recognize_endless_loop(steps / 16);
        let Some(recording) = first.recording() else { break };
        second.call(call.functions[1], &second.arguments(1, call)?, steps, Some((recording, pairs)));
        if index == input.earlier.len() {
            return Ok(Some([at_start, second.machine]));
        }
        second.machine.finish();
        let Ok(known) = Replayer::conclude(&mut second.machine) else { break };
        pairs = known;
    }
    Ok(None)
}
