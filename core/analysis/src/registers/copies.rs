//! Out of SSA form: each phi becomes a copy on each edge into its block.
//!
//! Two things can go wrong. A copy at the end of a predecessor also runs on that block's other edges, where
//! the old value may still be wanted: the lost copy. And the phis of a block all read before any of them
//! writes, which copies in a row do not: the swap.

use passlens_ir::{BlockId, InstId, Op, Value};

use crate::Facts;
use crate::dataflow::{Fact, Unsolved, live_values, solve};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// All copies go to the end of the predecessor, in the order of the phis.
    Naive,
    /// They run only on their own edge.
    SplitEdges,
    /// They are also put in an order in which none overwrites what a later one reads.
    Correct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    Value(Value),
    /// Holds the old value of this phi, to break a cycle of copies.
    Saved(InstId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub to: Name,
    pub from: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    EndOfSource,
    StartOfTarget,
    /// The edge is critical: its source has other successors, and its target other predecessors.
    OwnBlock,
}

/// What the naive method gets wrong on an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// The phi's old value is wanted on the way to another block or, without one, by the branch itself.
    LostCopy { phi: InstId, towards: Option<BlockId> },
    /// `reader` wants the old value of `phi`, which stands above it.
    Swap { phi: InstId, reader: InstId },
}

impl Method {
    pub fn avoids(self, hazard: Hazard) -> bool {
        self == Method::Correct || self == Method::SplitEdges && matches!(hazard, Hazard::LostCopy { .. })
    }
}

pub struct EdgeCopies {
    pub from: BlockId,
    pub to: BlockId,
    pub placement: Placement,
    pub copies: Vec<Assignment>,
    pub hazards: Vec<Hazard>,
}

/// For each edge into a block with phis. Copies that share the end of a block run in the order of this list.
pub fn out_of_ssa(facts: Facts, method: Method) -> Result<Vec<EdgeCopies>, Unsolved> {
    let (func, liveness) = (facts.func, live_values(facts)?);
    let live = solve(func, &liveness)?;
    let is_live_in = |block, phi: InstId| {
        live.at_start(block).ones().any(|fact| liveness.facts[fact] == Fact::Value(phi.into()))
    };
    let mut edges: Vec<EdgeCopies> = Vec::new();
    for to in func.blocks().filter(|&block| func.phis(block).next().is_some()) {
        let mut sources = func.predecessors(to).to_vec();
        sources.sort_unstable();
        sources.dedup();
        for &from in &sources {
            let branch = func.terminator(from);
            let changing =
                |phi: InstId| Some((phi, func.incoming_from(phi, from).filter(|&it| it != phi.into())?));
            let pairs: Vec<(InstId, Value)> = func.phis(to).filter_map(changing).collect();
            let is_wanted_by = |next: BlockId, phi: InstId| {
                let is_copied_later = !edges.iter().any(|edge| (edge.from, edge.to) == (from, next));
                is_live_in(next, phi)
                    || is_copied_later
                        && func.phis(next).any(|it| func.incoming_from(it, from) == Some(phi.into()))
            };
            let mut hazards = Vec::new();
            for (index, &(phi, _)) in pairs.iter().enumerate() {
                let towards =
                    func.successors(from).iter().copied().find(|&it| it != to && is_wanted_by(it, phi));
                if towards.is_some() || func.operands(branch).contains(&phi.into()) {
                    hazards.push(Hazard::LostCopy { phi, towards });
                }
                let readers = pairs[index + 1..].iter().filter(|(_, source)| *source == phi.into());
                hazards.extend(readers.map(|&(reader, _)| Hazard::Swap { phi, reader }));
            }
            // The result of an `invoke` does not exist yet at the end of its block.
            let is_too_early = pairs.iter().any(|&(_, source)| source == branch.into());
            let placement = match (method == Method::Naive && !is_too_early, func[branch].op, sources.len()) {
                (true, ..) | (_, Op::Br, _) => Placement::EndOfSource,
                (_, _, 1) => Placement::StartOfTarget,
                _ => Placement::OwnBlock,
            };
            let copy = |&(phi, source): &(InstId, Value)| Assignment {
                to: Name::Value(phi.into()),
                from: Name::Value(source),
            };
            let copies = pairs.iter().map(copy).collect();
            let copies = if method == Method::Correct { in_sequence(copies) } else { copies };
            if !pairs.is_empty() {
                edges.push(EdgeCopies { from, to, placement, copies, hazards });
            }
        }
    }
    Ok(edges)
}

/// Copies that do one after the other what `waiting` do all at once.
fn in_sequence(mut waiting: Vec<Assignment>) -> Vec<Assignment> {
    let mut sequence = Vec::new();
    while let Some(&Assignment { to: first, .. }) = waiting.first() {
        match waiting.iter().position(|copy| waiting.iter().all(|other| other.from != copy.to)) {
            Some(free) => sequence.push(waiting.remove(free)),
            // Only cycles are left.
            None => {
                let Name::Value(Value::Inst(phi)) = first else { unreachable!("each copy is for a phi") };
                sequence.push(Assignment { to: Name::Saved(phi), from: first });
                waiting.iter_mut().filter(|it| it.from == first).for_each(|it| it.from = Name::Saved(phi));
            }
        }
    }
    sequence
}
