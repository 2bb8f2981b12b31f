//! What a step does to the subject of a refusal, and whether that is progress.

use passlens_analysis::Loops;
use passlens_passes::{Decision, Prose, Remedy, Ruling, Subject};
use passlens_views::{Item, Side};
use rustc_hash::FxHashMap;

use crate::{Step, why};

pub(super) struct Fate {
    /// The headline of the first change that was made to it.
    pub action: Option<Prose>,
    is_refused: bool,
    /// For what stands in its way.
    pub remedies: Vec<Remedy>,
    /// In how many loops an instruction ends up. One that is erased has none, which is less than 0.
    depth: Option<u32>,
}

impl Fate {
    /// Being acted on is not enough: a store stays in its loop when only the loads beside it are promoted.
    pub fn is_better_than(&self, earlier: &Fate) -> bool {
        self.action.is_some() && (!self.is_refused || self.depth < earlier.depth)
    }
}

pub(super) struct Fates<'a> {
    step: &'a Step,
    about: FxHashMap<Item, Vec<&'a Decision>>,
}

impl<'a> Fates<'a> {
    pub fn of(step: &'a Step) -> Self {
        let mut about = FxHashMap::<Item, Vec<&Decision>>::default();
        for decision in &step.record.decisions {
            let touched = why::touched(step.record.events_of(decision)).map(Subject::from);
            for subject in touched.filter(|&it| it != decision.subject).chain([decision.subject]) {
                about.entry(why::subject(subject)).or_default().push(decision);
            }
        }
        Fates { step, about }
    }

    pub fn get(&self, subject: Subject) -> Fate {
        let (item, after) = (why::subject(subject), &self.step[Side::After]);
        let depth =
            after.inst(item).map(|inst| after.facts().get::<Loops>().depth(after.func.block_of(inst)));
        let mut fate = Fate { action: None, is_refused: false, remedies: Vec::new(), depth };
        for decision in self.about.get(&item).into_iter().flatten() {
            let explanation = self.step.explain(decision);
            match decision.edit_number {
                Some(_) if explanation.ruling == Ruling::Done => {
                    _ = fate.action.get_or_insert(explanation.headline)
                }
                None if !explanation.routine => {
                    fate.is_refused = true;
                    fate.remedies.extend(explanation.remedies);
                }
                _ => {}
            }
        }
        fate
    }
}
