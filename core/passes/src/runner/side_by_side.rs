//! Runs function passes on several functions at once, which they allow since none reads another's body.

use std::cmp::Reverse;
use std::sync::Arc;

use passlens_ir::{Function, GlobalId, Module, sort_by_key};

use super::{FunctionReport, PassError, PassReport, Runner};
use crate::{Editor, Kind, Pass, parse_pipeline};

/// What one pass has done to one function, on the thread that ran it.
pub struct Edited<'a> {
    /// It lacks most bodies.
    pub module: &'a Module,
    /// Which of the passes it was.
    pub position: usize,
    pub before: &'a Function,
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

    /// If decisions are recorded, they go to `visit` after each pass, and the report lists only what was skipped.
    pub fn run_side_by_side(
        &mut self,
        passes: &[Pass],
        module: &mut Module,
        visit: &(dyn Fn(Edited) + Sync),
    ) -> Result<PassReport, PassError> {
        assert!(self.can_run_side_by_side(passes));
        let (skipped, due): (Vec<_>, Vec<_>) =
            module.functions().map(|func| func.id()).partition(|&function| self.skips(module, function));
        let mut bodies: Vec<_> = due.into_iter().filter_map(|function| lend(module, function)).collect();
        // Or one thread may still be at a large one when the others have run out of work.
        sort_by_key(&mut bodies, |body| Reverse(body.inst_capacity()));

        let pipeline = passes.iter().map(Pass::spelling).collect::<Vec<_>>().join(",");
        let (options, mut finished, mut functions) = (self.options.clone(), Vec::new(), Vec::new());
        let outcome = options.threads.in_order(
            bodies.into_iter(),
            || (parse_pipeline(&pipeline).expect("they are in the table"), Runner::new(options.clone())),
            |(passes, runner), body| {
                let mut editor = Editor::new(module, body, runner);
                for (position, pass) in passes.iter().enumerate() {
                    let before = options.record.then(|| editor.snapshot());
                    editor.run_pass(pass);
                    if let Some(before) = &before {
                        let report = editor.take_report();
                        visit(Edited { module, position, before, after: editor.func(), report });
                    }
                }
                let (mut body, report) = editor.finish();
                // Recording edits copies, whose lists double at the first addition.
                Arc::get_mut(&mut body).filter(|_| options.record).map(Function::shrink_to_fit);
                runner.take_failure(module)?;
                Ok((body, report.changed, runner.take_counts()))
            },
            |done| {
                let (body, changed, (edits, stats)) = done?;
                self.edits += edits;
                for (pass, counter, count) in stats {
                    *self.stats.entry((pass.into(), counter)).or_default() += count;
                }
                functions
                    .extend(changed.then(|| FunctionReport { changed, ..FunctionReport::new(body.id()) }));
                finished.push(body);
                Ok(())
            },
        );
        finished.into_iter().for_each(|body| module.set_body(body));
        outcome.map(|()| PassReport { functions, skipped, printed: String::new() })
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
