//! The CFG of both sides, with how often each block ran.

use std::rc::Rc;

use passlens_interp::Machine;
use passlens_ir::{BlockId, InstId};
use passlens_views::graphs::{Graph, Note, Tone};
use passlens_views::run::{CountsQuery, grouped};
use passlens_views::{Pair, Problem, Side};
use rustc_hash::FxHashMap;

use super::Contest;
use crate::graphs::cfg_of;
use crate::{Session, Step};

pub(super) fn graphs(session: &Session, CountsQuery { run }: &CountsQuery) -> Result<Rc<[Graph]>, Problem> {
    let contest = Contest::new(session, &run.place)?;
    let (_, input) = contest.prepare(&run.input)?;
    let Pair { before, after } = contest.machines(&input)?;
    Ok([counted(&contest.step, Side::Before, before), counted(&contest.step, Side::After, after)].into())
}

fn counted(step: &Step, side: Side, mut machine: Machine) -> Graph {
    machine.finish();
    let func = &step[side].func;
    let counts: FxHashMap<InstId, u64> = machine.counts(func.id()).into_iter().collect();
    let entered = |block: BlockId| counts.get(&func.first_non_phi(block)).copied().unwrap_or(0);
    let hottest = func.blocks().map(entered).max().unwrap_or(0).max(1);
    let mut graph = cfg_of(step, side, None);
    graph.title += &format!(" with counts, {}", side.name());
    graph.annotate(|item| {
        let count = entered(step[side].block(item)?);
        let heat = 100.0 * (count as f64).ln_1p() / (hottest as f64).ln_1p();
        Some(Note::new(format!("{}×", grouped(count)), Tone::Heat(heat.round() as u8)))
    });
    graph
}
