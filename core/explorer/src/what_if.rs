//! Finds the smallest changes to the input that lift a refusal.
//!
//! A pass only guesses at remedies. Each guess is applied to the user's own text or pipeline and the whole
//! run is repeated, so that what is offered is exactly what was seen to work. A guess that gets past one
//! blocker and meets another is extended with the remedies for that one, breadth first.

use std::collections::VecDeque;
use std::mem::discriminant;

use passlens_ir::GlobalId;
use passlens_ir::parse::{SourceMap, parse_module_with_spans};
use passlens_passes::{Explanation, Prose, Remedy, Ruling, Subject, parse_pipeline, prose};
use passlens_views::why::{Patch, WhatIf};
use passlens_views::{Document, Input, Place, Problem};

use crate::{Session, text, why};

const MOST_REMEDIES_AT_ONCE: usize = 3;
const MOST_TRIALS: usize = 24;
/// Each trial runs the pipeline again, so a long input gets fewer of them, though never fewer than three.
const BYTES_FOR_TRIALS: usize = 8 << 20;

struct Refusal<'a> {
    session: &'a Session,
    step: usize,
    function: GlobalId,
    subject: Subject,
    spans: SourceMap,
}

enum Trial {
    Lifted(WhatIf),
    /// With the remedies for what stands in the way now.
    Refused(Vec<Remedy>),
}

pub(crate) fn search(session: &Session, place: &Place) -> Result<Vec<WhatIf>, Problem> {
    let (step, function) = (place.step, session.function_at(place)?);
    let decision = place.decision.and_then(|index| session.decisions(step, function).nth(index));
    let (decision, _) = decision.ok_or_else(|| Problem::new("This step made no such decision."))?;
    let remedies = why::explain(session, step, function, decision).remedies;
    let (_, spans) = parse_module_with_spans(session.input().ir.as_bytes()).map_err(text::problem)?;
    let refusal = Refusal { session, step, function, subject: decision.subject, spans };

    let mut queue: VecDeque<Vec<Remedy>> = remedies.into_iter().map(|remedy| vec![remedy]).collect();
    let mut tried: Vec<(Vec<Remedy>, bool)> = Vec::new();
    let mut found: Vec<(Vec<Remedy>, WhatIf)> = Vec::new();
    let budget = (BYTES_FOR_TRIALS / session.input().ir.len()).clamp(3, MOST_TRIALS);
    while let Some(guess) = queue.pop_front().filter(|_| tried.len() < budget) {
        let is_needless = |(earlier, worked): &(Vec<Remedy>, bool)| {
            earlier.iter().all(|remedy| guess.contains(remedy)) && (*worked || earlier.len() == guess.len())
        };
        if tried.iter().any(is_needless) {
            continue;
        }
        let trial = refusal.try_with(&guess);
        tried.push((guess.clone(), matches!(trial, Some(Trial::Lifted(_)))));
        match trial {
            Some(Trial::Lifted(what_if)) => {
                // A later remedy may do the work of an earlier one too.
                (0..guess.len() - 1)
                    .for_each(|at| queue.push_front([&guess[..at], &guess[at + 1..]].concat()));
                found.retain(|(larger, _)| !guess.iter().all(|remedy| larger.contains(remedy)));
                found.push((guess, what_if));
            }
            Some(Trial::Refused(more)) if guess.len() < MOST_REMEDIES_AT_ONCE => {
                let fresh = more.into_iter().filter(|remedy| !guess.contains(remedy));
                queue.extend(fresh.map(|remedy| [guess.clone(), vec![remedy]].concat()));
            }
            _ => {}
        }
    }
    Ok(found.into_iter().map(|(_, what_if)| what_if).collect())
}

impl Refusal<'_> {
    /// Gives nothing if the remedies cannot be applied, or the subject is not there to be judged again.
    fn try_with(&self, remedies: &[Remedy]) -> Option<Trial> {
        let (patch, step) = self.patch(remedies)?;
        let mut document = Document { input: self.session.input().clone(), c: None };
        patch.apply(&mut document);
        // The passes after the step cannot change what it does.
        let names = parse_pipeline(&document.input.passes)
            .ok()?
            .into_iter()
            .take(step)
            .map(|pass| pass.spelling().to_owned());
        let passes = names.collect::<Vec<_>>().join(",");
        let rerun = self.session.variant(Input { passes, ..(*document.input).clone() }).ok()?;
        if rerun.modules().len() <= step || !self.has_same_subject(&rerun, step) {
            return None;
        }
        let was_acted_on = self.outcome(self.session, self.step).0.is_some();
        Some(match self.outcome(&rerun, step) {
            (Some(action), refusals) if !was_acted_on || refusals.is_empty() => {
                let premise =
                    self.session.printer_for_reasons(self.step, self.function).prose(&premise(remedies));
                let result = rerun.printer_for_reasons(step, self.function).prose(&action.headline);
                Trial::Lifted(WhatIf { premise, result: result.without_mentions(), patch, step })
            }
            (_, refusals) => {
                Trial::Refused(refusals.into_iter().flat_map(|refusal| refusal.remedies).collect())
            }
        })
    }

    /// The edit that makes the remedies true, and the step's number after it.
    fn patch(&self, remedies: &[Remedy]) -> Option<(Patch, usize)> {
        let mut patch = Patch::default();
        let mut passes = self.session.pass_names();
        let mut step = self.step;
        for remedy in remedies {
            match remedy {
                Remedy::ArgAttrs(arg, attrs) => {
                    let at =
                        self.spans.function(self.function)?.args.get(arg.as_u32() as usize)?.attributes_at;
                    patch.insertions.push((at as usize, format!(" {attrs}")));
                }
                Remedy::FunctionAttrs(function, attrs) => {
                    patch
                        .insertions
                        .push((self.spans.function(*function)?.attributes_at as usize, format!(" {attrs}")));
                }
                Remedy::RunFirst(first) => {
                    passes.splice(step - 1..step - 1, first.split(','));
                    step += first.split(',').count();
                    patch.passes = Some(passes.join(","));
                }
            }
        }
        patch.insertions.sort();
        Some((patch, step))
    }

    /// An instruction of the input keeps its id in any run. One that a pass made may not.
    fn has_same_subject(&self, rerun: &Session, step: usize) -> bool {
        let Subject::Inst(inst) = self.subject else { return true };
        let describe = |session: &Session, step: usize| {
            let func = session.body_for_reasons(step, self.function);
            let inst = ((inst.as_u32() as usize) < func.inst_capacity()).then(|| func[inst])?;
            let name = inst.name.map(|name| session.modules()[step].symbols.text(name).into_owned());
            Some((discriminant(&inst.op), name))
        };
        describe(self.session, 0).is_some() || describe(self.session, self.step) == describe(rerun, step)
    }

    /// What a step did to the subject, and what it refused to do.
    fn outcome(&self, session: &Session, step: usize) -> (Option<Explanation>, Vec<Explanation>) {
        let (mut action, mut refusals) = (None, Vec::new());
        for (decision, events) in session.decisions(step, self.function) {
            if decision.subject == self.subject
                || why::touched(events).any(|inst| self.subject == inst.into())
            {
                let explanation = why::explain(session, step, self.function, decision);
                match decision.edit_number {
                    Some(_) if explanation.ruling == Ruling::Done => action = action.or(Some(explanation)),
                    None if !explanation.routine => refusals.push(explanation),
                    _ => {}
                }
            }
        }
        (action, refusals)
    }
}

fn premise(remedies: &[Remedy]) -> Prose {
    Prose::list(remedies.iter().map(|remedy| match remedy {
        Remedy::ArgAttrs(arg, attrs) => prose!("{} were `{}`", *arg, attrs.clone()),
        Remedy::FunctionAttrs(function, attrs) => prose!("{} were `{}`", *function, *attrs),
        Remedy::RunFirst(passes) => prose!("`{}` ran first", *passes),
    }))
}
