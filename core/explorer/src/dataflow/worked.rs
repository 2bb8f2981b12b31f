//! A solved analysis as plain data, with its facts as text. Every view of an analysis is made from this.

use std::rc::Rc;

use passlens_analysis::dataflow::{Dataflow, Direction, Order, Paths, Solution, Solver, Unsolved, Visit};
use passlens_ir::{BlockId, Function, InstId};

/// In all sets together. Each takes some memory here, and more once it is printed.
const MOST_FACTS: usize = 30_000_000;

/// One fact.
pub type Text = Rc<str>;

/// How an analysis is shown. Only the first two methods are needed.
pub trait Presented {
    type Analysis: Dataflow;

    fn analysis(&self) -> &Self::Analysis;

    /// Equal texts are taken for the same fact.
    fn facts(&self, value: &<Self::Analysis as Dataflow>::Value) -> Vec<Text>;

    fn equations(&self) -> Vec<String> {
        equations(self.analysis().direction(), ["IN", "OUT"], "merge of", "transfer(b, {})")
    }

    /// The names of the sets of [`Self::local_sets`], and then those of IN and OUT.
    fn columns(&self) -> &[&'static str] {
        &["IN", "OUT"]
    }

    /// GEN and KILL, if it has them.
    fn local_sets(&self, _block: BlockId) -> Vec<Vec<Text>> {
        Vec::new()
    }

    /// The facts that the block itself adds to `output`, each with the instruction that does.
    fn makers(&self, _block: BlockId, _output: &<Self::Analysis as Dataflow>::Value) -> Vec<(Text, InstId)> {
        Vec::new()
    }

    /// The names that facts give to instructions.
    fn labels(&self) -> Vec<(InstId, String)> {
        Vec::new()
    }

    /// If its values are sets.
    fn paths(&self) -> Option<Paths> {
        None
    }
}

/// The two equations of a block. In `transfer`, `{}` stands for what flows in.
pub(super) fn equations(
    direction: Direction,
    [start, end]: [&str; 2],
    merge: &str,
    transfer: &str,
) -> Vec<String> {
    let (input, output, neighbour, neighbours) = match direction {
        Direction::Forward => (start, end, 'p', "predecessors"),
        Direction::Backward => (end, start, 's', "successors"),
    };
    vec![
        format!("{input}(b) = {merge} {output}({neighbour}) over the {neighbours} {neighbour} of b"),
        format!("{output}(b) = {}", transfer.replace("{}", &format!("{input}(b)"))),
    ]
}

/// How to solve. By default, to the end and in the best order for the direction.
#[derive(Clone, Copy, Default)]
pub struct Plan {
    pub order: Option<Order>,
    /// The sets are given as they are after so many visits.
    pub stop: Option<usize>,
}

pub struct Worked {
    pub direction: Direction,
    pub order: Order,
    pub paths: Option<Paths>,
    pub equations: Vec<String>,
    /// The last two are IN and OUT.
    pub columns: Vec<&'static str>,
    pub labels: Vec<(InstId, String)>,
    /// All of them, also those after `step`.
    pub visits: Vec<Visit>,
    /// Why the visits end short of a fixed point.
    pub failure: Option<Unsolved>,
    /// The rest is as it is after so many visits.
    pub step: usize,
    pub worklist: Vec<BlockId>,
    /// In the order of the text.
    pub blocks: Vec<BlockSets>,
    /// IN and OUT of the block that has just been visited, as they were before. Nothing if no stop was asked for.
    pub earlier: Option<[Vec<Text>; 2]>,
}

pub struct BlockSets {
    pub block: BlockId,
    /// One for each column.
    pub sets: Vec<Vec<Text>>,
    pub makers: Vec<(Text, InstId)>,
}

impl BlockSets {
    pub(super) fn killed(&self) -> &[Text] {
        if let [_, killed, _, _] = &self.sets[..] { killed } else { &[] }
    }

    /// IN and OUT.
    pub fn ends(&self) -> [&[Text]; 2] {
        [2, 1].map(|back| &self.sets[self.sets.len() - back][..])
    }
}

/// An analysis that fails on the way is shown as far as it came.
pub fn work<P: Presented>(func: &Function, shown: &P, plan: Plan) -> Result<Worked, Unsolved> {
    let (analysis, direction) = (shown.analysis(), shown.analysis().direction());
    let order = plan.order.unwrap_or(Order::best_for(direction));
    let mut solver = Solver::new(func, analysis, order)?;
    let ends = |solution: &Solution<_>, block| {
        [solution.at_start(block), solution.at_end(block)].map(|it| shown.facts(it))
    };

    let (mut earlier, mut outcome) = (None, Ok(()));
    while outcome.is_ok() && plan.stop != Some(solver.solution.visits.len()) {
        let Some(next) = solver.worklist().next() else { break };
        let is_last = plan.stop == Some(solver.solution.visits.len() + 1);
        let before = is_last.then(|| ends(&solver.solution, next));
        outcome = solver.visit().map(|_| earlier = before);
    }
    let (solution, worklist) = (&solver.solution, solver.worklist().collect());
    let mut room = MOST_FACTS;
    let sets_of = |block| {
        let output =
            if direction == Direction::Forward { solution.at_end(block) } else { solution.at_start(block) };
        let sets: Vec<Vec<Text>> = shown.local_sets(block).into_iter().chain(ends(solution, block)).collect();
        room = room.checked_sub(sets.iter().map(Vec::len).sum()).ok_or(Unsolved::TooLarge)?;
        Ok(BlockSets { block, sets, makers: shown.makers(block, output) })
    };
    let (step, blocks) = (solution.visits.len(), func.blocks().map(sets_of).collect::<Result<_, _>>()?);
    while outcome.is_ok() && solver.worklist().next().is_some() {
        outcome = solver.visit().map(drop);
    }
    Ok(Worked {
        direction,
        order,
        paths: shown.paths(),
        equations: shown.equations(),
        columns: shown.columns().into(),
        labels: shown.labels(),
        visits: solver.solution.visits,
        failure: outcome.err(),
        step,
        worklist,
        blocks,
        earlier,
    })
}
