//! Replaces each instruction that [`Facts::simplify`](passlens_analysis::Facts::simplify) has a
//! value for, and looks again at its users.

use std::collections::VecDeque;

use cranelift_entity::EntitySet;
use passlens_analysis::simplify::Rule;
use passlens_ir::{Function, InstId, Module, Value};
use strum::{AsRefStr, VariantNames};

use crate::dead_code::dce::erase_dead;
use crate::{Editor, Explanation, Reason, prose};

pub(crate) fn run(editor: &mut Editor) {
    let dominators = editor.facts().dominators();
    let blocks = dominators.reverse_postorder().iter();
    let insts: Vec<InstId> = blocks.flat_map(|&block| editor.func().insts(block)).collect();
    let mut queued = EntitySet::new();
    queued.extend(insts.iter().copied());
    let mut worklist: VecDeque<InstId> = insts.iter().copied().collect();
    while let Some(inst) = worklist.pop_front() {
        queued.remove(inst);
        let func = editor.func();
        if !func.has_inst(inst) || func.is_unused(inst) || !dominators.is_reachable(func.block_of(inst)) {
            continue;
        }
        if let Some(users) = simplify(editor, inst) {
            worklist.extend(users.into_iter().filter(|&user| queued.insert(user)));
        }
    }
    erase_dead(editor, insts.into_iter().map(Value::Inst));
}

/// Replaces `inst` if a simpler value exists, and gives the users that it had.
pub(crate) fn simplify(editor: &mut Editor, inst: InstId) -> Option<Vec<InstId>> {
    let (value, rule) = editor.facts().simplify(inst)?;
    let users = editor.func().users(inst).collect();
    let reason = Simplification::Replaced { inst, value, rule };
    editor.commit(inst, reason, |editor, _| replace_value(editor, inst, value))?;
    Some(users)
}

/// Gives the users of `inst` another value, and erases it unless it has a side effect.
pub(crate) fn replace_value(editor: &mut Editor, inst: InstId, value: Value) {
    if editor.facts().is_removable(inst) {
        editor.replace(inst, value);
    } else {
        editor.replace_uses(inst, value);
    }
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Simplification {
    Replaced { inst: InstId, value: Value, rule: Rule },
}

impl Reason for Simplification {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Simplification::Replaced { inst, value, rule } = *self;
        Explanation::done(prose!("{} is replaced by {}: {}", Value::Inst(inst), value, rule.0))
    }
}
