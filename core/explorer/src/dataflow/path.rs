//! The path that put a fact into a set, or that keeps it out.
//!
//! The search goes against the flow, through the sets that agree about the fact, to the nearest place that
//! decides it. It needs only the facts' text, so it serves any analysis.

use std::collections::VecDeque;

use passlens_analysis::dataflow::{Direction, Paths};
use passlens_ir::{BlockId, InstId};
use passlens_views::Span;
use passlens_views::graphs::{Note, Remark, Tone};
use rustc_hash::{FxHashMap, FxHashSet};

use super::desk::{caption, code};
use super::{BlockSets, Desk, Worked};
use crate::graphs::{block_item, inst_item};

const LONGEST_PATH: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Point {
    block: BlockId,
    /// Whether the flow has passed through the block.
    is_output: bool,
}

#[derive(Clone, Copy)]
enum Cause {
    Inst(InstId),
    Transfer,
    Boundary,
    /// The merge, the edges into the block, or widening.
    Entering,
    /// The solver has yet to bring this set up to date.
    Pending,
}

struct Search<'a, 'd> {
    desk: &'a Desk<'d>,
    worked: &'a Worked,
    sets: FxHashMap<BlockId, &'a BlockSets>,
    visited: FxHashSet<BlockId>,
    fact: &'a str,
}

/// `None` if the table has no such cell.
pub(super) fn explain(desk: &Desk, worked: &Worked, [at, set, fact]: [&str; 3]) -> Option<(BlockId, Remark)> {
    let block = desk.facts.func().blocks().find(|&block| desk.names.block(block) == at)?;
    let is_end = worked.columns.iter().rev().take(2).position(|&name| name == set)? == 0;
    let start = Point { block, is_output: is_end == (worked.direction == Direction::Forward) };
    let search = Search {
        desk,
        worked,
        sets: worked.blocks.iter().map(|it| (it.block, it)).collect(),
        visited: worked.visits[..worked.step].iter().map(|visit| visit.block).collect(),
        fact,
    };
    let holds = search.holds(start);
    let claim = format!("{} is {}in {set} of {}", code(fact), if holds { "" } else { "not " }, code(at));
    let remark = match (holds, worked.paths) {
        (false, Some(Paths::Some)) => caption(&[format!("{claim}: no path brings it there.")]),
        (false, None) => caption(&[format!("{claim}.")]),
        _ => search.describe(&claim, start),
    };
    Some((block, remark))
}

impl Search<'_, '_> {
    fn holds(&self, Point { block, is_output }: Point) -> bool {
        let end = usize::from(is_output == (self.worked.direction == Direction::Forward));
        self.sets[&block].ends()[end].iter().any(|fact| **fact == *self.fact)
    }

    /// What decides the fact at `point`, or else the points that it comes from.
    fn look_at(&self, point: Point, holds: bool) -> Result<Cause, Vec<Point>> {
        let (block, own) = (point.block, self.sets[&point.block]);
        let sources = self.worked.direction.sources(self.desk.facts.func(), block);
        if !point.is_output && sources.is_empty() {
            return Ok(Cause::Boundary);
        } else if !self.visited.contains(&block) {
            return Ok(Cause::Pending);
        }
        let maker = own.makers.iter().find(|(fact, _)| **fact == *self.fact).filter(|_| holds);
        let is_killed = || own.killed().iter().any(|fact| **fact == *self.fact);
        let earlier = match (point.is_output, maker) {
            (true, None) if !holds && is_killed() => return Ok(Cause::Transfer),
            (true, Some(&(_, maker))) => return Ok(Cause::Inst(maker)),
            (true, None) => vec![Point { block, is_output: false }],
            (false, _) => sources.iter().map(|&block| Point { block, is_output: true }).collect(),
        };
        let agreeing: Vec<Point> = earlier.into_iter().filter(|&it| self.holds(it) == holds).collect();
        match (agreeing.is_empty(), point.is_output) {
            (false, _) => Err(agreeing),
            (true, true) => Ok(Cause::Transfer),
            (true, false) if self.worked.worklist.contains(&block) => Ok(Cause::Pending),
            (true, false) => Ok(Cause::Entering),
        }
    }

    /// The cause, and the blocks from it to `start`. Without one, the fact only goes round a cycle.
    fn nearest_cause(&self, start: Point) -> Option<(Cause, Vec<BlockId>)> {
        let (holds, mut queue) = (self.holds(start), VecDeque::from([start]));
        let (mut next_of, mut found) = (FxHashMap::from_iter([(start, start)]), None);
        while let Some(point) = queue.pop_front() {
            match self.look_at(point, holds) {
                Ok(Cause::Pending) => found = found.or(Some((Cause::Pending, point))),
                Ok(cause) => {
                    found = Some((cause, point));
                    break;
                }
                Err(earlier) => earlier.into_iter().for_each(|earlier| {
                    next_of.entry(earlier).or_insert_with(|| {
                        queue.push_back(earlier);
                        point
                    });
                }),
            }
        }
        let (cause, origin) = found?;
        let points = std::iter::successors(Some(origin), |point| (*point != start).then(|| next_of[point]));
        // Each block but the first is entered at its input.
        let blocks = points.enumerate().filter(|(at, point)| *at == 0 || !point.is_output);
        Some((cause, blocks.map(|(_, point)| point.block).collect()))
    }

    fn describe(&self, claim: &str, start: Point) -> Remark {
        let (holds, names) = (self.holds(start), &self.desk.names);
        let Some((cause, mut path)) = self.nearest_cause(start) else {
            return caption(&[format!(
                "{claim}. It goes round a cycle, and comes from merging at its head."
            )]);
        };
        let origin = code(names.block(path[0]));
        let reason = match (cause, holds) {
            (Cause::Inst(_), _) => format!("it comes from {origin}, because of "),
            (Cause::Transfer, true) => format!("{origin} adds it."),
            (Cause::Transfer, false) => format!("{origin} removes it."),
            (Cause::Boundary, true) => format!("it holds where the flow starts, at {origin}."),
            (Cause::Boundary, false) => format!("nothing adds it on a path between there and {origin}."),
            (Cause::Entering, _) => format!("the edges into {origin} and their merge make it so."),
            (Cause::Pending, _) => {
                format!("that is left from the value of {origin}, which waits for a visit.")
            }
        };
        if self.worked.direction == Direction::Backward {
            path.reverse();
        }
        let mut lines = vec![format!("{claim}: {reason}")];
        if path.len() > 1 {
            let steps: Vec<_> =
                path.iter().take(LONGEST_PATH).map(|&block| code(names.block(block))).collect();
            let is_one_of_all =
                holds && self.worked.paths == Some(Paths::All) && self.worked.worklist.is_empty();
            let lead = if is_one_of_all { "It holds on every path. One of them" } else { "The path" };
            lines.push(format!(
                "{lead}: {}{}",
                steps.join(" → "),
                if path.len() > LONGEST_PATH { " → …" } else { "" }
            ));
        }
        let mut remark = caption(&lines);
        if let Cause::Inst(inst) = cause {
            remark
                .summary
                .0
                .extend([Span::Mention(self.desk.line(inst), inst_item(inst)), Span::Text(".".into())]);
        }
        let tone = if holds { Tone::Accent } else { Tone::Bad };
        let badge = |(number, block): (usize, BlockId)| {
            (block_item(block).to_string(), Note::new(number.to_string(), tone))
        };
        Remark { badges: (1..).zip(path).map(badge).collect(), ..remark }
    }
}
