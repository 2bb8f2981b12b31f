//! Loop rotation: turns `while (c) body` into `if (c) do body while (c)`.
//!
//! The test in the header is copied before the loop, and the original moves to the bottom. The body
//! is then sure to run once the loop is entered, which is what hoisting out of it needs.

mod reasons;
mod records;
mod rewrite;

use passlens_analysis::{Facts, LoopId, Loops};
use passlens_ir::{BlockId, Flag, Function, InstId, Intrinsic, Op, TypeId};
pub(crate) use reasons::{Blocker, Plan};
use reasons::{Condition, Edges, HeaderSize, Test};

use crate::dead_code::dce::erase_dead;
use crate::loops::{irreducible, lcssa, simplify};
use crate::{Checklist, Editor, require};

/// How many instructions may be copied.
const LARGEST_HEADER: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Rotation {
    id: LoopId,
    preheader: BlockId,
    header: BlockId,
    /// Where the header goes to stay in the loop. It becomes the new header.
    body: BlockId,
    exit: BlockId,
    latch: BlockId,
}

pub(crate) fn run(editor: &mut Editor) {
    irreducible::report(editor);
    if editor.facts().get::<Loops>().is_empty() {
        return;
    }
    simplify::run(editor);
    lcssa::run(editor);
    // All loops are judged first, so that dominators and loops are computed once. Rotating one loop
    // leaves the shape of its neighbours, and of the loops inside it, as it was.
    let loops = editor.facts().get::<Loops>();
    let judge = |id| {
        let mut checks = editor.checklist::<Condition>();
        (id, can_rotate(editor.facts(), &loops, id, &mut checks), checks)
    };
    let outcomes: Vec<_> = loops.outer_first().map(judge).collect();
    let mut far_records = records::FarRecords::find(editor.func(), &loops);
    let mut leftovers = Vec::new();
    for (id, outcome, checks) in outcomes {
        match outcome {
            Ok(rotation) => leftovers.extend(editor.commit(
                rotation.header,
                checks.with(Plan::Rotate(rotation)),
                |editor, _| {
                    far_records.forget_stale(editor, &loops, &rotation);
                    rewrite::rotate(editor, &rotation)
                },
            )),
            Err(blocker) => editor.refuse(loops.header(id), checks.with(blocker)),
        }
    }
    if !leftovers.is_empty() {
        erase_dead(editor, leftovers.concat());
        simplify::run(editor);
    }
}

fn can_rotate(facts: Facts, loops: &Loops, id: LoopId, checks: &mut Checklist) -> Result<Rotation, Blocker> {
    let (func, header) = (facts.func(), loops.header(id));
    let Edges { preheader, latch } = checks.prove(Condition::Simplified, is_simplified(func, loops, id))?;
    let latch_stays = func.successors(latch).iter().all(|&next| loops.contains(id, next));
    checks.check(Condition::NotRotated, require(latch_stays, Blocker::TestsAtBottom { header, latch }))?;
    let Test { body, exit } = checks.prove(Condition::TestsAtTop, test_at_top(func, loops, id))?;
    let rotation = Rotation { id, preheader, header, body, exit, latch };
    checks.check(Condition::Copyable, can_copy_header(facts, loops, &rotation))?;
    checks.prove(Condition::Small, is_small(func, header))?;
    Ok(rotation)
}

fn is_simplified(func: &Function, loops: &Loops, id: LoopId) -> Result<Edges, Blocker> {
    let header = loops.header(id);
    let preheader = loops.preheader(func, id).filter(|&block| func[func.terminator(block)].op == Op::Br);
    match (preheader, loops.only_latch(func, id), func.predecessors(header).len()) {
        (Some(preheader), Some(latch), 2) => Ok(Edges { preheader, latch }),
        _ => Err(Blocker::NotSimplified { header }),
    }
}

fn test_at_top(func: &Function, loops: &Loops, id: LoopId) -> Result<Test, Blocker> {
    let header = loops.header(id);
    match (func[func.terminator(header)].op, func.successors(header)) {
        (Op::CondBr, &[body, exit]) if !loops.contains(id, exit) => Ok(Test { body, exit }),
        (Op::CondBr, &[exit, body]) if !loops.contains(id, exit) => Ok(Test { body, exit }),
        _ => Err(Blocker::NoTestAtTop { header }),
    }
}

fn can_copy_header(facts: Facts, loops: &Loops, rotation: &Rotation) -> Result<(), Blocker> {
    let (func, &Rotation { id, header, body, exit, .. }) = (facts.func(), rotation);
    let owns_edges = func.predecessors(body).len() == 1 && loops.is_dedicated_exit(func, id, exit);
    require(owns_edges && !func[header].address_taken, Blocker::NotSimplified { header })?;
    let unique = func.insts(header).find(|&inst| !can_be_copied(facts, inst));
    unique.map_or(Ok(()), |inst| Err(Blocker::CannotBeCopied { header, inst }))
}

fn is_small(func: &Function, header: BlockId) -> Result<HeaderSize, Blocker> {
    let size = func.insts(header).filter(|&inst| !func[inst].op.is_phi()).count();
    require(size <= LARGEST_HEADER, Blocker::HeaderTooLarge { header, size })?;
    Ok(HeaderSize(size))
}

/// A token or a slot may not pass through a phi, and a second declaration of a scope starts another.
fn can_be_copied(facts: Facts, inst: InstId) -> bool {
    let is_unique_call = facts.call_site(inst).is_some_and(|site| {
        site.has(Flag::NoDuplicate)
            || site.has(Flag::Convergent)
            || site.intrinsic() == Some(Intrinsic::NoaliasScopeDecl)
    });
    let data = facts.func()[inst];
    !(is_unique_call
        || facts.is_suspend(inst)
        || data.ty == TypeId::TOKEN
        || matches!(data.op, Op::Alloca { .. }))
}
