//! Finds the instructions that forced moves name.

use passlens_ir::{GlobalId, InstId, Module};
use passlens_passes::{Options, Runner};
use passlens_views::bookmark::Reference;
use passlens_views::run::ForcedMove;
use passlens_views::{Item, Pair};

use super::Pipeline;
use crate::timeline::{Record, Snapshot};

impl Pipeline {
    pub(super) fn forced_at(&self, step: usize) -> impl Iterator<Item = &ForcedMove> {
        self.forced.iter().filter(move |forced| forced.step.names_step(step, &self.label(step)))
    }

    /// The options for `step` on `module`, and the moves that they force. One that names nothing is left out.
    pub(super) fn forcing(&self, step: usize, module: &Module) -> (Options, Vec<(ForcedMove, InstId)>) {
        let Pipeline { ignore_optnone, ignore_noinline, .. } = *self;
        let (mut options, mut found) =
            (Options { ignore_optnone, ignore_noinline, ..Options::default() }, Vec::new());
        for forced in self.forced_at(step) {
            let Some(function) = module.find_global(&forced.function) else { continue };
            let inst = match &forced.inst {
                // The largest id is reserved, and a link can hold any number.
                &Reference::Number(id) => (id < u32::MAX).then(|| InstId::from_u32(id)),
                Reference::Text(line) => self.find_line(step, module, function, line, &options),
            };
            options.forced.extend(inst.map(|inst| (function, inst)));
            found.extend(inst.map(|inst| (forced.clone(), inst)));
        }
        (options, found)
    }

    /// The line may be one that the pass itself makes, so it is looked for in the step as the user saw
    /// it: with the earlier moves forced.
    fn find_line(
        &self,
        step: usize,
        module: &Module,
        function: GlobalId,
        line: &str,
        options: &Options,
    ) -> Option<InstId> {
        let (before, mut after) = (Snapshot::new(module.clone(), function)?, module.clone());
        Runner::new(options.clone()).run_on(&self.passes[step - 1], &mut after, function).ok()?;
        let sides = Pair { before, after: Snapshot::new(after, function)? };
        match self.step(step, sides, Record::default()).lines().find(line)? {
            Item::Inst(id) => Some(InstId::from_u32(id)),
            _ => None,
        }
    }
}
