//! `dse`: removes writes that nothing can observe.
//!
//! A write is dead if on every path its bytes are overwritten, or their object's life ends, before
//! anything may read them. It is also needless if the memory already holds what it writes.

mod liveness;
mod prospects;
mod reasons;

use std::cell::LazyCell;

use liveness::{KnownLive, find_ends, is_finished_with};
use passlens_analysis::Facts;
use passlens_analysis::memory::{Initial, Location, MemoryAccess};
use passlens_ir::{InstId, Intrinsic, Op, Value};
use prospects::Prospects;
pub(crate) use reasons::{Dead, Live};
use reasons::{DeadStore, HeldSince, NeedlessStore, Refusal};

use crate::values::gvn::is_unchanged_since;
use crate::{Checklist, Editor, require};

/// Bottom up, so that a load which only fed a dead store is gone before it keeps another alive.
pub(crate) fn run(editor: &mut Editor) {
    let (prospects, mut known_live) = (Prospects::find(editor.facts()), KnownLive::default());
    for &block in editor.facts().dominators().reverse_postorder().iter().rev() {
        // In the loop's head this would hold on to MemorySSA, which each block's first edit must then copy.
        let writes = editor.facts().memory_ssa().defs(block).to_vec();
        for write in writes.into_iter().rev() {
            let facts = editor.facts();
            let Some(location) =
                facts.func().has_inst(write).then(|| written_location(facts, write)).flatten()
            else {
                continue;
            };
            let mut checks = editor.checklist::<NeedlessStore>();
            let outcome = match changes_nothing(facts, &prospects, write, location, &mut checks) {
                Ok(dead) => Ok(dead),
                Err(()) => {
                    checks = editor.checklist::<DeadStore>();
                    match prospects.may_be_killed(facts, location) {
                        true => is_dead(facts, write, location, Some(&mut known_live), &mut checks),
                        // It stays in any case, but only the search can say what needs it.
                        false if editor.options().record => {
                            is_dead(facts, write, location, None, &mut checks)
                        }
                        false => continue,
                    }
                }
            };
            match outcome {
                Ok(dead) => {
                    _ = editor
                        .commit(write, checks.with(dead), |editor, _| erase_with_operands(editor, write))
                }
                Err(live) => editor.refuse(write, checks.with(Refusal { write, live })),
            }
        }
    }
}

fn erase_with_operands(editor: &mut Editor, write: InstId) {
    let mut dead = vec![write];
    while let Some(inst) = dead.pop() {
        if inst == write || editor.func().has_inst(inst) && editor.facts().is_dead(inst) {
            editor.erase(inst);
            dead.extend(editor.func().operands(inst).iter().filter_map(|operand| operand.as_inst()));
        }
    }
}

/// What a store, a `memset` or a `memcpy` writes.
fn written_location(facts: Facts, inst: InstId) -> Option<Location> {
    use Intrinsic::{Memcpy, MemcpyInline, Memmove, Memset, MemsetInline};
    match facts.func()[inst].op {
        Op::Store(_) => facts.location(inst),
        Op::Call(_) => (facts.call_site(inst))
            .filter(|site| {
                matches!(site.intrinsic(), Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline))
            })
            .map(|site| facts.argument_location(site, 0)),
        _ => None,
    }
}

fn is_plain(facts: Facts, inst: InstId) -> bool {
    !facts.is_volatile(inst) && facts.func()[inst].op.access().is_none_or(|access| access.is_simple())
}

fn changes_nothing(
    facts: Facts,
    prospects: &Prospects,
    write: InstId,
    location: Location,
    checks: &mut Checklist,
) -> Result<Dead, ()> {
    checks.check(NeedlessStore::Plain, require(is_plain(facts, write), ()))?;
    checks.prove(
        NeedlessStore::SameValue,
        holds_value_since(facts, prospects, write, location).map(HeldSince).ok_or(()),
    )?;
    Ok(Dead::ChangesNothing(write))
}

/// A write with no prospects gets no `known_live`, so that explaining it cannot change what is found for others.
fn is_dead(
    facts: Facts,
    write: InstId,
    location: Location,
    known_live: Option<&mut KnownLive>,
    checks: &mut Checklist,
) -> Result<Dead, Live> {
    let may_be_killed = known_live.is_some();
    checks.check(DeadStore::Plain, require(is_plain(facts, write), Live::VolatileOrAtomic))?;
    let ends = checks.check(DeadStore::NeverRead, find_ends(facts, write, location, known_live))?;
    checks.prove(
        DeadStore::Killed,
        require(may_be_killed, Live::NeverOverwritten).and(is_finished_with(facts, ends, location)),
    )?;
    Ok(Dead::NeverRead(write))
}

/// The instruction since which the memory has held what `store` writes.
fn holds_value_since(
    facts: Facts,
    prospects: &Prospects,
    store: InstId,
    location: Location,
) -> Option<InstId> {
    let (func, Op::Store(_)) = (facts.func(), facts.func()[store].op) else { return None };
    let (value, address) = (func.operands(store)[0], facts.constant_offset(location.pointer));
    let is_here = |inst| {
        func.pointer_operand(inst).is_some_and(|pointer| facts.constant_offset(pointer) == address)
            && is_plain(facts, inst)
    };
    // A store may change the type of its memory, so its tags say nothing of earlier accesses.
    let clobber = LazyCell::new(|| {
        facts.clobber_from(facts.memory_ssa().defining(func, store), store, location.without_tags())
    });
    if let Value::Inst(load) = value
        && matches!(func[load].op, Op::Load(_))
        && is_here(load)
    {
        // Storing the same bytes at another type changes the type, on which later reads may rely.
        let keeps_type = facts.tags(load).tbaa == location.tags.tbaa;
        return (keeps_type && is_unchanged_since(facts, *clobber, load)).then_some(load);
    }
    let is_zero = facts.module().constants.is_zero(value);
    if prospects.has_twin(facts, store)
        && let MemoryAccess::Def(def) = clobber.access
        && matches!(func[def].op, Op::Store(_))
    {
        // Later reads may rely on the tags of the second store.
        let is_same = func.operands(def)[0] == value && facts.tags(def) == location.tags;
        return (is_same && is_here(def)).then_some(def);
    }
    let allocation = facts.underlying_object(location.pointer).as_inst()?;
    let is_zeroed = is_zero && facts.allocation(allocation)?.initial == Initial::Zeroed;
    (is_zeroed && is_unchanged_since(facts, *clobber, allocation)).then_some(allocation)
}
