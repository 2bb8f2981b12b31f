//! The one place that knows where the step at a place comes from.

use std::rc::Rc;
use std::sync::Arc;

use passlens_ir::{GlobalId, Module};
use passlens_views::compare::Rival;
use passlens_views::overview::Maker;
use passlens_views::protocol::Origin;
use passlens_views::{After, Optimizer, Pair, Place, Problem, Side};

use super::{Recipe, Run, Snapshot, Step, Timeline, matcher, pair};
use crate::{IS_WHOLE, Session, text, too_small};

impl Session {
    /// `known` is the start of the timeline, if an earlier input has left one.
    pub(crate) fn make_timeline(&self, name: &str, mut known: Vec<Rc<Step>>) -> Result<Timeline, Problem> {
        if let Some(log) = self.log.as_ref().filter(|_| IS_WHOLE) {
            return log.timeline(name);
        }
        let function = self.defined(name)?;
        known.retain(|step| step.function() == function);
        let mut timeline = self.pipeline.timeline(self.module(), function, known);
        if self.maker() == Maker::Pair {
            if !IS_WHOLE {
                return too_small();
            }
            timeline.steps.extend(pair::step(self.module(), &timeline.steps[0]).map(Rc::new));
        }
        Ok(timeline)
    }

    pub fn maker(&self) -> Maker {
        match (&self.log, self.input().engine) {
            (Some(_), Optimizer::Llvm) => Maker::Llvm,
            (Some(_), Optimizer::Passlens) => Maker::Log,
            (None, _) if self.input().passes.trim().is_empty() && pair::has_pair(self.module()) => {
                Maker::Pair
            }
            (None, _) => Maker::Passlens,
        }
    }

    pub(crate) fn make_step(&self, place: &Place) -> Result<Rc<Step>, Problem> {
        let own = self.own_step(&place.function, place.step)?;
        Ok(match (&place.after, place.decision.filter(|&index| index < own.record.decisions.len())) {
            (After::Pass, None) => own,
            (After::Pass, Some(index)) => self.decision(place.step, &own, index)?.into(),
            _ if !IS_WHOLE => return too_small(),
            (After::Written(text), _) => self.written(&own, text)?.into(),
            (After::Rival(rival), _) => self.beside(&own, &place.function, rival)?.into(),
        })
    }

    fn own_step(&self, function: &str, step: usize) -> Result<Rc<Step>, Problem> {
        let step_of = self.timeline(function)?.steps.get(step).cloned();
        step_of.ok_or_else(|| Problem::new(format!("The pipeline has no step {step}.")))
    }

    fn decision(&self, step: usize, whole: &Step, index: usize) -> Result<Step, Problem> {
        let run = match self.pipeline.reads_callees(step) {
            true => self.run_to(whole.function(), step - 1)?,
            false => Run::resume(whole[Side::Before].module.clone(), step - 1, whole.function()),
        };
        self.pipeline
            .decision(&run, whole, index)
            .ok_or_else(|| Problem::new("The pass did not decide that again."))
    }

    /// The user's version in place of the pass's. What it lacks is as the pass left it.
    fn written(&self, own: &Step, text: &str) -> Result<Step, Problem> {
        let (base, function) = (&own[Side::After], own.function());
        text::check_length(text)?;
        let module = self.reading.read_over(&base.module, text.as_bytes()).map_err(text::problem)?;
        if module.body(function).is_none_or(|body| Arc::ptr_eq(body, &base.func)) {
            let message = format!("Your version does not define @{}.", module.name_of(function));
            return Err(Problem { message, origin: Origin::Ir(None) });
        }
        let recipe = Recipe { is_wish: true, ..own.recipe.clone() };
        let step = matcher::step("your version", own.sides.before.clone(), module, None, recipe);
        Ok(step.titled(Pair { before: own.titles.before.clone(), after: "in your version".into() }))
    }

    /// What two pipelines have made of the function.
    fn beside(&self, own: &Step, function: &str, wanted: &Rival) -> Result<Step, Problem> {
        let (rival, index) = self.rival_at(function, wanted)?;
        let theirs = rival.own_step(function, index)?;
        let passes = rival.pipeline.names()[..index].iter().map(|&name| name.into()).collect();
        let (module, input) = (theirs[Side::After].module.clone(), self.own_step(function, 0)?);
        let recipe = Recipe { passes, ..Recipe::default() };
        let step = matcher::step(
            &theirs.name,
            own.sides.after.clone(),
            module,
            Some(&input[Side::After].func),
            recipe,
        );
        let title = |which: &str, step: &Step| format!("in the {which} pipeline, after {}", step.name);
        Ok(step.titled(Pair { before: title("first", own), after: title("second", &theirs) }))
    }

    fn rival_at(&self, function: &str, wanted: &Rival) -> Result<(Rc<Session>, usize), Problem> {
        let rival = self.rival(function, &wanted.passes)?;
        let last = rival.timeline(function)?.last_step();
        Ok((rival, wanted.step.unwrap_or(last).min(last)))
    }

    /// A side with a body for every function, so that it can be run. The callees are as they were before
    /// the pass on both of its sides, so that a difference is this function's.
    pub(crate) fn program(&self, place: &Place, side: Side) -> Result<Module, Problem> {
        let step = self.step(place)?;
        if lacking_bodies(&step[side].module).is_empty() {
            return Ok(step[side].module.clone());
        }
        let run = match (&place.after, side) {
            (After::Rival(wanted), Side::After) => {
                let (rival, index) = self.rival_at(&place.function, wanted)?;
                let run = rival.run_to(step.function(), index)?;
                return Ok(with_bodies(&step[side], &[&run.module, rival.module()]));
            }
            (After::Rival(_), Side::Before) => self.run_to(step.function(), place.step)?,
            _ => self.run_to(step.function(), place.step.saturating_sub(1))?,
        };
        Ok(with_bodies(&step[side], &[&run.module, self.module()]))
    }

    /// A side as the whole module. For a pass's own step, it is what `opt` would print.
    pub(crate) fn whole_module(&self, place: &Place, side: Side) -> Result<Module, Problem> {
        if *place != Place::new(&place.function, place.step) || self.maker() != Maker::Passlens {
            return self.program(place, side);
        }
        self.step(place)?;
        self.module_after(place.step.saturating_sub(usize::from(side == Side::Before)))
    }
}

fn lacking_bodies(module: &Module) -> Vec<GlobalId> {
    let defined = module.globals().filter(|(_, global)| global.as_function().is_some_and(|it| it.defined));
    defined.map(|(id, _)| id).filter(|&id| module.body(id).is_none()).collect()
}

/// Each body that the snapshot lacks comes from the first of `others` that has it.
fn with_bodies(snapshot: &Snapshot, others: &[&Module]) -> Module {
    let mut module = snapshot.module.clone();
    for body in
        lacking_bodies(&module).into_iter().filter_map(|id| others.iter().find_map(|other| other.body(id)))
    {
        module.set_body(body.clone());
    }
    module
}
