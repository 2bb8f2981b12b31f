//! Sorts a long list of decisions by loop and by blocker, with those that matter first.

use std::cmp::Reverse;

use passlens_analysis::Loops;
use passlens_ir::Op;
use passlens_passes::prose;
use passlens_views::why::{Decision, Filing, Ruling};
use passlens_views::{Item, Side};
use rustc_hash::FxHashMap;

use crate::graphs::loop_title;
use crate::{Printer, Step};

/// So many are read at a glance.
const FEW: usize = 6;

/// What people ask about most comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Interest {
    KeptLoad,
    KeptStore,
    KeptCall,
    DoneAccess,
    Kept,
    Done,
    Routine,
}

fn interest(step: &Step, decision: &Decision) -> Interest {
    let op =
        Side::BOTH.into_iter().find_map(|side| Some(step[side].func[step[side].inst(decision.subject)?].op));
    match (op, decision.ruling.is_refusal()) {
        _ if decision.routine => Interest::Routine,
        (Some(Op::Load(_)), true) => Interest::KeptLoad,
        (Some(Op::Store(_)), true) => Interest::KeptStore,
        (Some(Op::Call(_) | Op::Invoke(_)), true) => Interest::KeptCall,
        (Some(Op::Load(_) | Op::Store(_) | Op::Call(_) | Op::Invoke(_)), false) => Interest::DoneAccess,
        (_, true) => Interest::Kept,
        (_, false) => Interest::Done,
    }
}

/// The depth and the title of the loop that `subject` was in or, if it is new, is in.
fn place(step: &Step, printer: &Printer, subject: Item) -> (u32, String) {
    let in_loop = Side::BOTH.into_iter().find_map(|side| {
        let (block, loops) = (step[side].block_at(subject)?, step[side].facts().get::<Loops>());
        Some(
            loops
                .innermost(block)
                .map(|id| (loops.depth(block), loop_title(&step[side], printer, &loops, id))),
        )
    });
    let has_loops = !step[Side::Before].facts().get::<Loops>().is_empty();
    in_loop.flatten().unwrap_or_else(|| (0, if has_loops { "outside loops" } else { "" }.into()))
}

fn cause(step: &Step, printer: &Printer, decision: &Decision, blocker: Option<Item>) -> String {
    let blocker = blocker.into_iter().flat_map(|item| Side::BOTH.map(|side| (item, &step[side]))).find_map(
        |(item, side)| {
            let inst = side.inst(item).map(|inst| prose!("Blocked by {}", inst));
            inst.or_else(|| Some(prose!("Blocked at {}", side.block(item)?)))
        },
    );
    match (blocker, decision.ruling) {
        _ if decision.routine => "Routine".into(),
        (Some(blocker), _) => printer.prose(&blocker).to_string(),
        (None, Ruling::Remark) => "LLVM's remarks".into(),
        (None, Ruling::Opinion) => "Second opinions".into(),
        (None, ruling) => if ruling.is_refusal() { "Kept" } else { "Done" }.into(),
    }
}

pub(super) fn file(step: &Step, decisions: &mut [Decision]) {
    if decisions.iter().filter(|it| !it.routine).count() <= FEW {
        return;
    }
    let printer = step.printer_for_reasons();
    let blocker =
        |decision: &Decision| decision.blockers.first().copied().filter(|_| decision.keeps_subject());
    let mut blocked = FxHashMap::<Item, usize>::default();
    decisions.iter().filter_map(blocker).for_each(|it| *blocked.entry(it).or_default() += 1);
    let describe = |decision: &Decision| {
        let (interest, (depth, place)) = (interest(step, decision), place(step, &printer, decision.subject));
        // A heading for each lesser decision would only double the list.
        let is_telling = |it: &Item| blocked[it] > 1 || depth > 0 && interest <= Interest::KeptStore;
        (interest, depth, place, cause(step, &printer, decision, blocker(decision).filter(is_telling)))
    };
    let described: Vec<_> = decisions.iter().map(describe).collect();

    // A place, and a cause within it, goes by its most interesting decision.
    let mut best = FxHashMap::<(&str, &str), (Interest, usize)>::default();
    for (index, (interest, _, place, cause)) in described.iter().enumerate() {
        for key in [(&**place, ""), (place, cause)] {
            let entry = best.entry(key).or_insert((*interest, index));
            *entry = (*entry).min((*interest, index));
        }
    }
    let mut order: Vec<usize> = (0..decisions.len()).collect();
    order.sort_by_cached_key(|&index| {
        let (interest, depth, place, cause) = &described[index];
        let of_place = best[&(&**place, "")];
        let weight = (*depth == 0, of_place.0.max(Interest::KeptCall), Reverse(*depth));
        (weight, of_place, best[&(&**place, &**cause)], *interest)
    });
    for (rank, index) in order.into_iter().enumerate() {
        let (_, _, place, cause) = described[index].clone();
        decisions[index].filing = Some(Filing { rank, place, cause });
    }
}
