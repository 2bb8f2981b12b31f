//! Loads below a join. If each path into it knows the value, a phi takes the load's place. If all
//! but one do, the load moves onto that one: partial redundancy elimination.

use passlens_analysis::Facts;
use passlens_analysis::memory::{Clobber, Location, MemoryAccess, Size, Tags};
use passlens_ir::{Attachments, BlockId, Inst, InstId, Op, TypeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::history::History;
use super::loads::{Address, Loads, Query, Source, may_be_fresh};
use super::phis::replace_by_phis;
use super::reasons::AcrossPaths;
use crate::Editor;

/// How many edges are followed for one load.
const EDGE_BUDGET: usize = 200;
/// How far above a load a join, or an instruction that may not return, is looked for.
const FARTHEST: usize = 128;

/// What a load would give on entry to `block`.
pub(crate) struct Join {
    pub block: BlockId,
    address: Address,
    pub incoming: Vec<(BlockId, Incoming)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Incoming {
    Known(Source),
    /// The value of the join at this index.
    Joined(usize),
    /// The phi that an earlier load has left at a join.
    Merged(InstId),
    Unreachable,
    /// A new load has to provide it.
    Missing(Query),
}

/// An edge to split, so that `load` can move onto it in the next round.
pub(super) struct CriticalEdge {
    load: InstId,
    from: BlockId,
    to: BlockId,
}

/// A join, an address, and the type and metadata of a load: all that its value on entry depends on.
type Question = (BlockId, Address, TypeId, Attachments);

/// What the searches for earlier loads have found, so that a row of joins is not climbed again from each.
#[derive(Default)]
struct Answers {
    phis: FxHashMap<Question, InstId>,
    /// Some path into these lacks the value. An edit may change that.
    failures: FxHashSet<(Question, Location)>,
}

struct Search<'a> {
    facts: Facts<'a>,
    loads: &'a Loads,
    answers: &'a mut Answers,
    joins: Vec<Join>,
    budget: usize,
    is_cut_short: bool,
}

pub(super) fn eliminate_loads(
    editor: &mut Editor,
    loads: &Loads,
    remaining: Vec<InstId>,
    history: &mut History,
) -> Vec<CriticalEdge> {
    let (mut critical_edges, mut answers) = (Vec::new(), Answers::default());
    let may_load = editor.switch("pre") != Some(false) && editor.switch("load-pre") != Some(false);
    for load in remaining {
        let (facts, func) = (editor.facts(), editor.func());
        let query = Query::of(facts, load);
        let clobber = may_have_source(facts, loads, query).then(|| history.clobber(facts, load));
        let clobber = clobber.filter(|_| history.begin_search(load, loads.count_at(query.address)));
        let search = Search {
            facts,
            loads,
            answers: &mut answers,
            joins: Vec::new(),
            budget: EDGE_BUDGET,
            is_cut_short: false,
        };
        let Some(joins) = clobber.and_then(|clobber| search.run(query, clobber, may_load)) else {
            super::keep_load(editor, load);
            continue;
        };
        let missing = joins[0].incoming.iter().find(|(_, incoming)| matches!(incoming, Incoming::Missing(_)));
        let reason = match missing {
            Some(&(from, _)) if func.successors(from).len() > 1 => {
                history.search_again(load);
                critical_edges.push(CriticalEdge { load, from, to: joins[0].block });
                continue;
            }
            Some(&(from, _)) => AcrossPaths::KnownOnAllButOnePath { load, joins, from },
            None => AcrossPaths::KnownOnEveryPath { load, joins },
        };
        editor.commit(load, reason, |editor, reason| {
            let Inst { ty, metadata, .. } = editor.func()[load];
            let phis = replace_by_phis(editor, load, reason.joins());
            let questions = reason.joins().iter().map(|join| (join.block, join.address, ty, metadata));
            answers.phis.extend(questions.zip(phis));
            answers.failures = FxHashSet::default();
        });
    }
    critical_edges
}

/// Whether anything in the function could give the load its value on some path. Asking costs no walk.
fn may_have_source(facts: Facts, loads: &Loads, query: Query) -> bool {
    let (func, base, block) = (facts.func(), query.address.0, facts.func().block_of(query.load));
    let is_phi = |value: &Value| value.as_inst().is_some_and(|inst| func[inst].op.is_phi());
    let differs_by_path = is_phi(&base)
        || base.as_inst().is_some_and(|gep| {
            matches!(func[gep].op, Op::Gep { .. }) && func.operands(gep).iter().any(is_phi)
        });
    loads.count_at(query.address) > 1
        || loads.is_written(query.address)
        || differs_by_path
        // The load itself is a source on a back edge, and so is memory that has just been made.
        || func.predecessors(block).iter().any(|&from| facts.dominators().dominates(block, from))
        || may_be_fresh(facts, query)
}

/// All at once, since each change to the CFG costs a new dominator tree.
pub(super) fn split_edges(editor: &mut Editor, edges: Vec<CriticalEdge>) {
    for CriticalEdge { load, from, to } in edges {
        if editor.func().has_edge(from, to) {
            let name = editor.derived_name(editor.func()[to].name, ".edge");
            editor.commit(load, AcrossPaths::EdgeSplit { load, from, to }, |editor, _| {
                editor.split_predecessors(to, &[from], name, false)
            });
        }
    }
}

impl Search<'_> {
    /// The joins that give the load its value, the nearest first.
    fn run(mut self, mut query: Query, clobber: Clobber, may_load: bool) -> Option<Vec<Join>> {
        // A scope may be declared anew on the way round a loop.
        query.location.tags = Tags { tbaa: query.location.tags.tbaa, ..Tags::default() };
        let block = self.join_above(self.facts.func().block_of(query.load), clobber)?;
        self.join(block, query, may_load)?;
        Some(self.joins)
    }

    /// Where paths meet above `block`, if nothing clobbers the memory from there on.
    fn join_above(&self, mut block: BlockId, clobber: Clobber) -> Option<BlockId> {
        let func = self.facts.func();
        for _ in 0..FARTHEST {
            if clobber.out_of_budget
                || matches!(clobber.access, MemoryAccess::Def(def) if func.block_of(def) == block)
            {
                break;
            }
            match func.predecessors(block) {
                [] => break,
                &[only] => block = only,
                _ => return Some(block),
            }
        }
        None
    }

    fn question(&self, block: BlockId, query: Query) -> Question {
        let Inst { ty, metadata, .. } = self.facts.func()[query.load];
        (block, query.address, ty, metadata)
    }

    fn join(&mut self, block: BlockId, query: Query, may_load: bool) -> Option<usize> {
        // Round a loop, the value is that of a join which is still being worked out.
        if let Some(index) =
            self.joins.iter().position(|join| (join.block, join.address) == (block, query.address))
        {
            return Some(index);
        }
        let failure = (self.question(block, query), query.location);
        if !may_load && self.answers.failures.contains(&failure) {
            return None;
        }
        let found = self.follow_edges(block, query, may_load);
        if found.is_none() && !self.is_cut_short {
            self.answers.failures.insert(failure);
        }
        found
    }

    fn follow_edges(&mut self, block: BlockId, query: Query, mut may_load: bool) -> Option<usize> {
        let (index, sources) = (self.joins.len(), self.facts.func().predecessors(block));
        self.is_cut_short |= self.budget < sources.len();
        self.budget = self.budget.checked_sub(sources.len())?;
        self.joins.push(Join { block, address: query.address, incoming: Vec::new() });
        for &from in sources {
            let incoming = if self.facts.dominators().is_reachable(from) {
                let (query, found_so_far) = (translate(self.facts, query, block, from)?, self.joins.len());
                self.at_end(from, query).or_else(|| {
                    self.joins.truncate(found_so_far);
                    let may_load = std::mem::take(&mut may_load)
                        && can_load_on_edge(self.facts, query.load, from, block);
                    may_load.then_some(Incoming::Missing(query))
                })?
            } else {
                Incoming::Unreachable
            };
            self.joins[index].incoming.push((from, incoming));
        }
        Some(index)
    }

    fn at_end(&mut self, block: BlockId, query: Query) -> Option<Incoming> {
        let above = match self.loads.source_at_end(self.facts, query, block) {
            Ok(source) => return Some(Incoming::Known(source)),
            Err(clobber) => self.join_above(block, clobber)?,
        };
        match self.answers.phis.get(&self.question(above, query)) {
            Some(&phi) if self.facts.func().has_inst(phi) => Some(Incoming::Merged(phi)),
            _ => self.join(above, query, false).map(Incoming::Joined),
        }
    }
}

/// The query, taken backward over the edge from `from` to `block`.
fn translate(facts: Facts, query: Query, block: BlockId, from: BlockId) -> Option<Query> {
    let (old_base, offset) = query.address;
    let pointer = facts.translate(old_base, block, from)?;
    if pointer == old_base {
        return Some(query);
    }
    let (base, more) = facts.constant_offset(pointer);
    let location = match query.location.size.exact() {
        Some(_) if offset == 0 => Location { pointer, ..query.location },
        exact => (exact.and_then(|_| facts.translate(query.location.pointer, block, from))).map_or(
            Location { pointer, size: Size::Unknown, ..query.location },
            |pointer| Location { pointer, ..query.location },
        ),
    };
    Some(Query { address: (base, offset.checked_add(more)?), location, ..query })
}

/// The new load must not run where the old one would not have, nor chase it round a loop.
fn can_load_on_edge(facts: Facts, load: InstId, from: BlockId, to: BlockId) -> bool {
    let (func, dominators) = (facts.func(), facts.dominators());
    let mut above = func.insts_before(load);
    func.block_of(load) == to
        && dominators.rpo_index(from) < dominators.rpo_index(to)
        && matches!(func[func.terminator(from)].op, Op::Br | Op::CondBr | Op::Switch)
        && above
            .by_ref()
            .take(FARTHEST)
            .all(|inst| facts.interruption(inst).is_none() && !facts.is_suspend(inst))
        && above.next().is_none()
}
