//! Runs function passes on several functions at once, which they allow since none reads another's body.

use std::cmp::Reverse;
use std::sync::Arc;

use passlens_ir::{Function, GlobalId, Module, sort_by_key};

use super::{FunctionReport, PassError, PassReport, Runner};
use crate::{Editor, Kind, Pass, parse_pipeline};

/// A function that the passes are done with, on the thread that ran them.
pub struct Edited<'a> {
    /// It lacks most bodies.
    pub module: &'a Module,
    /// Present if decisions are recorded.
    pub before: Option<&'a Function>,
    pub after: &'a Function,
    pub report: FunctionReport,
}

impl Runner {
    /// A pass cannot leave its thread, but one of the table can be made anew from its spelling.
    pub fn can_run_side_by_side(&self, passes: &[Pass]) -> bool {
        self.options.bisect_limit.is_none()
            && passes.iter().all(|pass| pass.is_in_table && matches!(pass.kind, Kind::Function(_)))
            && self.options.threads.are_many()
    }

    /// `digest` makes something of each function that can be handed to `take`, which gets the largest first.
    /// Gives the functions that were skipped.
    pub fn run_side_by_side<T: Send>(
        &mut self,
        passes: &[Pass],
        module: &mut Module,
        digest: impl Fn(Edited) -> T + Sync,
        mut take: impl FnMut(GlobalId, T),
    ) -> Result<Vec<GlobalId>, PassError> {
        assert!(self.can_run_side_by_side(passes));
        let (skipped, due): (Vec<_>, Vec<_>) =
            module.functions().map(|func| func.id()).partition(|&function| self.skips(module, function));
        let mut bodies: Vec<_> = due.into_iter().filter_map(|function| lend(module, function)).collect();
        // Or one thread may still be at a large one when the others have run out of work.
        sort_by_key(&mut bodies, |body| Reverse(body.inst_capacity()));

        let pipeline = passes.iter().map(Pass::spelling).collect::<Vec<_>>().join(",");
        let (options, mut finished) = (self.options.clone(), Vec::new());
        let outcome = options.threads.in_order(
            bodies.into_iter(),
            || (parse_pipeline(&pipeline).expect("they are in the table"), Runner::new(options.clone())),
            |(passes, runner), body| {
                let before = options.record.then(|| body.clone());
                let mut editor = Editor::new(module, body, runner);
                passes.iter().for_each(|pass| editor.run_pass(pass));
                let (after, report) = editor.finish();
                runner.take_failure(module)?;
                let digest = digest(Edited { module, before: before.as_deref(), after: &after, report });
                Ok((after, digest, runner.take_counts()))
            },
            |done| {
                let (body, digest, (edits, stats)) = done?;
                self.edits += edits;
                for (pass, counter, count) in stats {
                    *self.stats.entry((pass.into(), counter)).or_default() += count;
                }
                take(body.id(), digest);
                finished.push(body);
                Ok(())
            },
        );
        finished.into_iter().for_each(|body| module.set_body(body));
        outcome.map(|()| skipped)
    }

    pub(super) fn run_unrecorded(
        &mut self,
        passes: &[Pass],
        module: &mut Module,
    ) -> Result<PassReport, PassError> {
        let mut functions = Vec::new();
        let note = |function, changed: bool| {
            functions.extend(changed.then(|| FunctionReport { changed, ..FunctionReport::new(function) }))
        };
        let skipped = self.run_side_by_side(passes, module, |edited| edited.report.changed, note)?;
        Ok(PassReport { functions, skipped, printed: String::new() })
    }

    fn take_counts(&mut self) -> (u64, Vec<(String, String, u64)>) {
        let stats = std::mem::take(&mut self.stats).into_iter();
        let stats = stats.map(|((pass, counter), count)| (pass.to_string(), counter, count)).collect();
        (std::mem::take(&mut self.edits), stats)
    }
}

/// A body that the module gives up is edited without a copy. One whose labels others may name stays.
fn lend(module: &mut Module, function: GlobalId) -> Option<Arc<Function>> {
    let body = module.body(function)?;
    let is_named = body.blocks().any(|block| body[block].address_taken);
    if is_named { Some(body.clone()) } else { module.take_body(function) }
}
