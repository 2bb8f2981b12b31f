//! Loop rotation: turns `while (c) body` into `if (c) do body while (c)`.
//!
//! The test in the header is copied before the loop, and the original moves to the bottom. The body
//! is then sure to run once the loop is entered, which is what hoisting out of it needs.

mod reasons;
mod records;
mod rewrite;

use passlens_analysis::{Facts, LoopId, Loops};
use passlens_ir::{BlockId, Flag, InstId, Intrinsic, Op, TypeId};
pub(crate) use reasons::{Blocker, Plan};

use crate::Editor;
use crate::dead_code::dce::erase_dead;
use crate::loops::{lcssa, simplify};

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
    size: usize,
}

pub(crate) fn run(editor: &mut Editor) {
    if editor.facts().loops().is_empty() {
        return;
    }
    simplify::run(editor);
    lcssa::run(editor);
    // All loops are judged first, so that dominators and loops are computed once. Rotating one loop
    // leaves the shape of its neighbours, and of the loops inside it, as it was.
    let loops = editor.facts().loops();
    let rulings: Vec<_> =
        loops.outer_first().map(|id| (id, can_rotate(editor.facts(), &loops, id))).collect();
    let mut far_records = records::FarRecords::find(editor.func(), &loops);
    let mut leftovers = Vec::new();
    for (id, ruling) in rulings {
        match ruling {
            Ok(rotation) => {
                leftovers.extend(editor.commit(rotation.header, Plan::Rotate(rotation), |editor, _| {
                    far_records.forget_stale(editor, &loops, &rotation);
                    rewrite::rotate(editor, &rotation)
                }))
            }
            Err(blocker) => editor.refuse(loops.header(id), blocker),
        }
    }
    if !leftovers.is_empty() {
        erase_dead(editor, leftovers.concat());
        simplify::run(editor);
    }
}

fn can_rotate(facts: Facts, loops: &Loops, id: LoopId) -> Result<Rotation, Blocker> {
    let (func, header) = (facts.func, loops.header(id));
    let preheader = loops.preheader(func, id).filter(|&block| func[func.terminator(block)].op == Op::Br);
    let (Some(preheader), Some(latch), 2) =
        (preheader, loops.only_latch(func, id), func.predecessors(header).len())
    else {
        return Err(Blocker::NotSimplified { header });
    };
    if func.successors(latch).iter().any(|&next| !loops.contains(id, next)) {
        return Err(Blocker::TestsAtBottom { header, latch });
    }
    let (body, exit) = match (func[func.terminator(header)].op, func.successors(header)) {
        (Op::CondBr, &[body, exit]) if !loops.contains(id, exit) => (body, exit),
        (Op::CondBr, &[exit, body]) if !loops.contains(id, exit) => (body, exit),
        _ => return Err(Blocker::NoTestAtTop { header }),
    };
    if func.predecessors(body).len() > 1
        || !loops.is_dedicated_exit(func, id, exit)
        || func[header].address_taken
    {
        return Err(Blocker::NotSimplified { header });
    }
    if let Some(inst) = func.insts(header).find(|&inst| !can_be_copied(facts, inst)) {
        return Err(Blocker::CannotBeCopied { header, inst });
    }
    match func.insts(header).filter(|&inst| !func[inst].op.is_phi()).count() {
        size if size > LARGEST_HEADER => Err(Blocker::HeaderTooLarge { header, size }),
        size => Ok(Rotation { id, preheader, header, body, exit, latch, size }),
    }
}

/// A token or a slot may not pass through a phi, and a second declaration of a scope starts another.
fn can_be_copied(facts: Facts, inst: InstId) -> bool {
    let is_unique_call = facts.call_site(inst).is_some_and(|site| {
        site.has(Flag::NoDuplicate)
            || site.has(Flag::Convergent)
            || site.intrinsic() == Some(Intrinsic::NoaliasScopeDecl)
    });
    let data = facts.func[inst];
    !(is_unique_call
        || facts.is_suspend(inst)
        || data.ty == TypeId::TOKEN
        || matches!(data.op, Op::Alloca { .. }))
}
