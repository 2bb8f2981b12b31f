//! Which loops of the two sides go in step, and where their iterations are taken to start.

use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::Arc;

use passlens_ir::{BlockId, Function, GlobalId};
use rustc_hash::FxHashMap;

use super::encode::{Cycle, Part, Shape, reach};
use super::pair::{Pair, Side};

/// By side, function and header.
pub(super) type Plan = FxHashMap<(Side, GlobalId, BlockId), Cut>;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cut {
    /// The loops that go in step have the same one.
    pub label: usize,
    pub start: BlockId,
    /// Whether the other side makes the first iteration before its loop.
    pub is_peeled: bool,
}

impl Cut {
    fn at(label: usize, start: BlockId) -> Self {
        Self { label, start, is_peeled: false }
    }
}

struct Loop<'p> {
    side: Side,
    func: &'p Function,
    shape: Rc<Shape>,
    index: usize,
}

impl Loop<'_> {
    fn cycle(&self) -> &Cycle {
        &self.shape.cycles[self.index]
    }

    fn leaves(&self, block: BlockId) -> bool {
        self.func.successors(block).iter().any(|next| !self.cycle().blocks.contains(next))
    }

    /// Whether every way round passes the block once.
    fn can_start_at(&self, start: BlockId) -> bool {
        let Cycle { header, blocks, parts, .. } = self.cycle();
        let avoiding =
            reach(*header, |it| it != start && blocks.contains(&it), |it| self.func.successors(it));
        parts.iter().any(|&part| matches!(part, Part::Block(it) if it == start)) && !avoiding.contains(header)
    }

    fn tests_last(&self) -> bool {
        let Cycle { header, blocks, .. } = self.cycle();
        blocks.iter().any(|&block| self.func.successors(block).contains(header) && self.leaves(block))
    }

    /// The block that would be the header if the loop were rotated.
    fn after_first_test(&self) -> Option<BlockId> {
        let blocks = &self.cycle().blocks;
        let test = blocks.iter().find(|&&block| self.leaves(block))?;
        self.func
            .successors(*test)
            .iter()
            .copied()
            .find(|next| blocks.contains(next))
            .filter(|&it| self.can_start_at(it))
    }
}

/// The block of `original` that a block of `copy` comes from: the one with its id, or with the start of its name.
fn ancestor(pair: &Pair, copy: &Loop, block: BlockId, original: &Loop) -> Option<BlockId> {
    let name = |of: &Loop, block: BlockId| Some(pair.module(of.side).symbols.text(of.func[block].name?));
    let Some(full) = name(copy, block) else {
        let is_related = Arc::ptr_eq(&pair.module(Side::Source).types, &pair.module(Side::Target).types);
        return (is_related && copy.func.id() == original.func.id() && original.func.has_block(block))
            .then_some(block);
    };
    let mut stems = std::iter::successors(Some(&*full), |stem| Some(stem.rsplit_once('.')?.0));
    stems.find_map(|stem| {
        original.func.blocks().find(|&it| name(original, it).is_some_and(|name| name == stem))
    })
}

/// For each of the target's loops, the source's that it is most like.
fn partners(pair: &Pair, [sources, targets]: &[Vec<Loop>; 2]) -> Vec<usize> {
    let likeness = |source: &Loop, target: &Loop| {
        let blocks = &source.cycle().blocks;
        let is_shared =
            |&&block: &&BlockId| ancestor(pair, target, block, source).is_some_and(|it| blocks.contains(&it));
        let shared = target.cycle().blocks.iter().filter(is_shared).count();
        (shared > 0).then_some((shared, Reverse(blocks.len())))
    };
    let partner = |(position, target): (usize, &Loop)| {
        let best = sources
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((likeness(it, target)?, Reverse(index))))
            .max();
        best.map_or(position.min(sources.len() - 1), |(_, Reverse(index))| index)
    };
    let found: Vec<usize> = targets.iter().enumerate().map(partner).collect();
    let is_one_to_one = (0..sources.len()).all(|index| found.contains(&index));
    if sources.len() == targets.len() && !is_one_to_one { (0..targets.len()).collect() } else { found }
}

/// The most promising first. None if there is no loop.
pub(super) fn plans(pair: &Pair) -> Vec<Plan> {
    let loops = Side::BOTH.map(|side| {
        let of = |func| {
            let shape = pair.shape(side, func);
            (0..shape.cycles.len()).map(move |index| Loop { side, func, shape: shape.clone(), index })
        };
        pair.followed(side).into_iter().flat_map(of).collect::<Vec<_>>()
    });
    let [sources, targets] = &loops;
    if sources.is_empty() {
        return Vec::from_iter((!targets.is_empty()).then(Plan::default));
    }
    let (partners, mut plans) = (partners(pair, &loops), Vec::new());
    for heeds_names in [true, false] {
        let key = |of: &Loop| (of.side, of.func.id(), of.cycle().header);
        let mut plan: Plan = sources
            .iter()
            .enumerate()
            .map(|(label, it)| (key(it), Cut::at(label, it.cycle().header)))
            .collect();
        for (target, &label) in targets.iter().zip(&partners) {
            let source = &sources[label];
            plan.insert(key(target), Cut::at(label, target.cycle().header));
            let named = ancestor(pair, target, target.cycle().header, source).filter(|_| heeds_names);
            let rotated = match named.filter(|it| source.cycle().blocks.contains(it)) {
                Some(start) => source.can_start_at(start).then_some((source, start)),
                None if source.tests_last() == target.tests_last() => None,
                None => [source, target]
                    .into_iter()
                    .find(|it| !it.tests_last())
                    .and_then(|it| Some((it, it.after_first_test()?))),
            };
            plan.extend(rotated.map(|(of, start)| (key(of), Cut::at(label, start))));
        }
        plans.extend((!plans.contains(&plan)).then_some(plan));
    }
    let size = |side| pair.func(side).all_insts().count();
    if let ([source], [_]) = (&sources[..], &targets[..])
        && size(Side::Target) > size(Side::Source)
    {
        let mut plan = plans[0].clone();
        plan.entry((Side::Source, source.func.id(), source.cycle().header))
            .and_modify(|cut| cut.is_peeled = true);
        plans.push(plan);
    }
    plans
}
