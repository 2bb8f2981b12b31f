//! Loads below a join. If each path into it knows the value, a phi takes the load's place. If all
//! but one do, the load moves onto that one: partial redundancy elimination.

use passlens_analysis::Facts;
use passlens_analysis::memory::{Clobber, Location, MemoryAccess, ObjectKind, Size, Tags};
use passlens_ir::{BlockId, InsertPoint, Inst, InstId, Op, TypeId, Value};

use super::history::History;
use super::loads::{Address, Loads, Query, Source};
use super::reasons::{AcrossPaths, LoadStays};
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

struct Search<'a> {
    facts: Facts<'a>,
    loads: &'a Loads,
    joins: Vec<Join>,
    budget: usize,
}

pub(super) fn eliminate_loads(
    editor: &mut Editor,
    loads: &Loads,
    remaining: Vec<(InstId, Clobber)>,
    history: &mut History,
) -> Vec<CriticalEdge> {
    let mut critical_edges = Vec::new();
    let may_load = editor.switch("pre") != Some(false) && editor.switch("load-pre") != Some(false);
    for (load, clobber) in remaining {
        let (facts, func) = (editor.facts(), editor.func());
        let query = Query::of(facts, load);
        let peers = loads.count_at(query.address);
        let is_hopeful = !history.was_searched(load, peers) && may_have_source(facts, loads, query);
        let search = Search { facts, loads, joins: Vec::new(), budget: EDGE_BUDGET };
        let Some(joins) = is_hopeful.then(|| search.run(query, clobber, may_load)).flatten() else {
            history.note_search(load, peers);
            editor.refuse(load, LoadStays::new(load, clobber));
            continue;
        };
        let missing = joins[0].incoming.iter().find(|(_, incoming)| matches!(incoming, Incoming::Missing(_)));
        let reason = match missing {
            Some(&(from, _)) if func.successors(from).len() > 1 => {
                critical_edges.push(CriticalEdge { load, from, to: joins[0].block });
                continue;
            }
            Some(&(from, _)) => AcrossPaths::KnownOnAllButOnePath { load, joins, from },
            None => AcrossPaths::KnownOnEveryPath { load, joins },
        };
        editor.commit(load, reason, |editor, reason| replace_by_phis(editor, load, reason.joins()));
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
        || matches!(facts.object_kind(facts.underlying_object(base)), ObjectKind::Alloca | ObjectKind::Allocation)
}

/// All at once, since each change to the CFG costs a new dominator tree.
pub(super) fn split_edges(editor: &mut Editor, edges: Vec<CriticalEdge>) {
    for CriticalEdge { load, from, to } in edges {
        if editor.func().successors(from).contains(&to) {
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
        self.join_above(self.facts.func().block_of(query.load), query, clobber, may_load)?;
        Some(self.joins)
    }

    /// Looks into the paths that meet above `block`, if nothing clobbers the memory from there on.
    fn join_above(
        &mut self,
        mut block: BlockId,
        query: Query,
        clobber: Clobber,
        may_load: bool,
    ) -> Option<usize> {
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
                _ => return self.join(block, query, may_load),
            }
        }
        None
    }

    fn join(&mut self, block: BlockId, query: Query, mut may_load: bool) -> Option<usize> {
        // Round a loop, the value is that of a join which is still being worked out.
        if let Some(index) =
            self.joins.iter().position(|join| (join.block, join.address) == (block, query.address))
        {
            return Some(index);
        }
        let (index, sources) = (self.joins.len(), self.facts.func().predecessors(block));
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
        match self.loads.source_at_end(self.facts, query, block) {
            Ok(source) => Some(Incoming::Known(source)),
            Err(clobber) => self.join_above(block, query, clobber, false).map(Incoming::Joined),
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

fn replace_by_phis(editor: &mut Editor, load: InstId, joins: &[Join]) {
    let Inst { ty, name, .. } = editor.func()[load];
    let name = editor.derived_name(name, ".phi");
    let mut phis: Vec<InstId> = joins.iter().map(|join| editor.insert_phi(join.block, ty, name)).collect();
    for (join, &phi) in joins.iter().zip(&phis) {
        let mut values = rustc_hash::FxHashMap::default();
        for &(from, incoming) in &join.incoming {
            // Two edges from one block must bring the very same value.
            let value = *values.entry(from).or_insert_with(|| match incoming {
                Incoming::Known(source) => source.materialize(editor, load),
                Incoming::Joined(index) => phis[index].into(),
                Incoming::Unreachable => editor.module.constants.poison(ty).into(),
                Incoming::Missing(query) => load_at_end(editor, query, from).into(),
            });
            editor.push_pair(phi, value, from);
        }
    }
    editor.replace(load, phis[0].into());
    while let Some((index, (value, _))) =
        phis.iter().enumerate().find_map(|(i, &phi)| Some((i, editor.facts().simplify(phi)?)))
    {
        editor.replace(phis.swap_remove(index), value);
    }
}

fn load_at_end(editor: &mut Editor, query: Query, block: BlockId) -> InstId {
    let (facts, module) = (editor.facts(), editor.module);
    let (end, (base, offset)) = (facts.func().terminator(block), query.address);
    let tags = facts.tags_valid_at(facts.tags(query.load), end);
    let is_at_hand = query.location.size.exact().is_some()
        && facts.dominators().is_available_at(facts.func(), query.location.pointer, end);
    let pointer = match offset {
        _ if is_at_hand => query.location.pointer,
        0 => base,
        _ => {
            let gep = Inst::new(Op::Gep { source: TypeId::I8 }, facts.type_of(base));
            let offset: Value = module.constants.int(TypeId::I64, offset).into();
            editor.insert(gep, &[base, offset], InsertPoint::Before(end)).into()
        }
    };
    let name = editor.derived_name(editor.func()[query.load].name, ".pre");
    let copy = editor.clone_with(query.load, name, &[pointer], InsertPoint::Before(end));
    editor.update(copy, |copy| copy.metadata = tags.attach(module, copy.metadata));
    copy
}
