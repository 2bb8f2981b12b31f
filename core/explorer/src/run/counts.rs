//! The CFG of both sides, with how often each block ran.

use std::rc::Rc;

use passlens_interp::Machine;
use passlens_ir::{BlockId, InstId};
use passlens_views::graphs::{Graph, Note, Tone};
use passlens_views::run::{CountsQuery, grouped};
use passlens_views::{Pair, Problem, Side};
use rustc_hash::FxHashMap;

use super::{Contest, machines};
use crate::graphs::cfg_of;
use crate::{Session, Sides};

pub(super) fn graphs(session: &Session, CountsQuery { run }: &CountsQuery) -> Result<Rc<[Graph]>, Problem> {
    let contest = Contest::new(session, &run.subject)?;
    let (checker, input) = contest.prepare(&run.input)?;
    let Pair { before, after } = machines(&checker, &input)?;
    let edited = contest
        .edited
        .as_ref()
        .and_then(|(module, function)| Sides::new(Pair::from_fn(|_| module.clone()), *function, Vec::new()));
    let mut graphs = [
        counted(&contest.sides, Side::Before, before),
        counted(edited.as_ref().unwrap_or(&contest.sides), Side::After, after),
    ];
    if edited.is_some() {
        make_unselectable(&mut graphs[1]);
    }
    Ok(graphs.into())
}

fn counted(sides: &Sides, side: Side, mut machine: Machine) -> Graph {
    machine.finish();
    let func = &sides[side].func;
    let counts: FxHashMap<InstId, u64> = machine.counts(func.id()).into_iter().collect();
    let entered = |block: BlockId| counts.get(&func.first_non_phi(block)).copied().unwrap_or(0);
    let hottest = func.blocks().map(entered).max().unwrap_or(0).max(1);
    let mut graph = cfg_of(sides, side, None);
    graph.title += &format!(" with counts, {}", side.name());
    graph.annotate(|item| {
        let count = entered(sides[side].block(item)?);
        let heat = 100.0 * (count as f64).ln_1p() / (hottest as f64).ln_1p();
        Some(Note::new(format!("{}×", grouped(count)), Tone::Heat(heat.round() as u8)))
    });
    graph
}

/// The user's version has ids of its own, which would select the wrong things in the other views.
fn make_unselectable(graph: &mut Graph) {
    for node in &mut graph.nodes {
        node.item = None;
        node.rows.iter_mut().for_each(|row| row.item = None);
    }
}
