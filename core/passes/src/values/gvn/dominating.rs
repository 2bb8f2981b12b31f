//! The walk down the dominator tree, with a table of what the dominating instructions computed.

use passlens_analysis::Expression;
use passlens_analysis::Facts;
use passlens_analysis::memory::AccessKind;
use passlens_ir::{Flag, Inst, InstId, Op, TypeId, Value};
use rustc_hash::FxHashMap;

use super::conditions::Conditions;
use super::history::History;
use super::loads::{Loads, Query, is_unchanged_since};
use super::reasons::{Condition, Redundant};
use crate::values::merge::{Position, merged};
use crate::{Checklist, Editor, require};

#[derive(Default)]
pub(super) struct Walk {
    /// The latest instruction with each expression. The walk never comes back to a subtree that it
    /// has left, so an entry that does not dominate the current instruction is of no more use.
    latest: FxHashMap<Expression, InstId>,
    conditions: Conditions,
    pub loads: Loads,
    /// The loads that no dominating instruction gives a value.
    pub remaining: Vec<InstId>,
}

/// Without a `history`, what reads memory is left alone.
pub(super) fn walk(editor: &mut Editor, mut history: Option<&mut History>) -> Walk {
    let mut walk = Walk::default();
    walk.latest.reserve(editor.func().inst_capacity() / 8);
    for &block in editor.facts().dominators().preorder() {
        walk.conditions.enter(editor, block);
        let mut next = editor.func().first_inst(block);
        while let Some(inst) = next {
            next = editor.func().next_inst(inst);
            walk.visit(editor, inst, history.as_deref_mut());
        }
    }
    walk
}

impl Walk {
    fn visit(&mut self, editor: &mut Editor, inst: InstId, history: Option<&mut History>) {
        if editor.facts().is_dead(inst) {
            editor.commit(inst, Redundant::Unused(inst), |editor, _| editor.erase(inst));
            return;
        }
        self.conditions.substitute_operands(editor, inst);
        let facts = editor.facts();
        if let Some((value, reason)) = self.known_value(facts, inst) {
            editor.commit(inst, reason, |editor, _| editor.replace(inst, value));
        } else if matches!(facts.func()[inst].op, Op::Load(access) if access.is_simple()) {
            history.into_iter().for_each(|history| self.visit_load(editor, inst, history));
        } else if matches!(facts.func()[inst].op, Op::Store(_))
            || facts.intrinsic(inst).is_some() && facts.func()[inst].ty == TypeId::VOID
        {
            self.loads.record_write(facts, inst);
        } else if is_repeatable(facts, inst) && (history.is_some() || facts.access_kind(inst).is_none()) {
            self.visit_expression(editor, inst);
        }
    }

    fn known_value(&self, facts: Facts, inst: InstId) -> Option<(Value, Redundant)> {
        // The simplifier may know this too, but cannot name the branch.
        if let Some((truth, branch)) = self.conditions.decide(facts, inst) {
            let value = facts.module().constants.bool(truth).into();
            return Some((value, Redundant::DecidedByBranch { inst, value, branch }));
        }
        let (value, rule) = facts.simplify(inst).filter(|_| facts.is_removable(inst))?;
        Some((value, Redundant::Simplified { inst, value, rule }))
    }

    fn visit_load(&mut self, editor: &mut Editor, load: InstId, history: &mut History) {
        let facts = editor.facts();
        let query = Query::of(facts, load);
        let is_hopeful = self.loads.may_have_dominating_source(facts, query);
        match is_hopeful.then(|| self.loads.source(facts, query, load, history.clobber(facts, load))) {
            Some(Ok(source)) => {
                editor.commit(load, Redundant::of_load(load, source), |editor, _| {
                    let value = source.materialize(editor, load);
                    editor.replace(load, value);
                });
            }
            _ => {
                self.loads.record(facts, query);
                self.remaining.push(load);
            }
        }
    }

    fn visit_expression(&mut self, editor: &mut Editor, inst: InstId) {
        let (facts, mut checks) = (editor.facts(), editor.checklist::<Condition>());
        let latest = self.latest.entry(Expression::of(facts.func(), inst, |operand| operand)).or_insert(inst);
        let earlier = *latest;
        match can_reuse(facts, earlier, inst, &mut checks) {
            Ok(weakened) => {
                editor.commit(inst, Redundant::SameAsEarlier { inst, earlier, checks }, |editor, _| {
                    editor.update(earlier, |earlier| *earlier = weakened);
                    editor.merge(inst, earlier);
                });
            }
            Err(()) => *latest = inst,
        }
    }
}

/// Gives what `earlier`, the latest instruction with the expression of `inst`, must become to stand for both.
fn can_reuse(facts: Facts, earlier: InstId, inst: InstId, checks: &mut Checklist) -> Result<Inst, ()> {
    let func = facts.func();
    let is_same =
        earlier != inst && (!func[inst].op.is_phi() || func.block_of(earlier) == func.block_of(inst));
    checks.check(Condition::SameExpression, require(is_same, ()))?;
    checks.check(Condition::Available, require(facts.dominators().precedes(func, earlier, inst), ()))?;
    let reads = facts.access_kind(inst) == Some(AccessKind::Use);
    checks.check(
        Condition::SameMemory,
        require(!reads || is_unchanged_since(facts, facts.clobber(inst), earlier), ()),
    )?;
    checks.check(Condition::Mergeable, merged(facts, earlier, inst, Position::Stays).ok_or(()))
}

/// Whether a second run with the same operands and the same memory only gives the same value again.
fn is_repeatable(facts: Facts, inst: InstId) -> bool {
    let Inst { op, ty, .. } = facts.func()[inst];
    let is_function_of_inputs = match (op, facts.call_site(inst)) {
        // The first call did return, so it does not matter that such a call might not.
        (Op::Call(_), Some(site)) => {
            !facts.memory_access(inst).writes()
                && !site.has(Flag::Convergent)
                && !site.ret_has(Flag::NoAlias)
                && !site.inline_asm().is_some_and(|asm| asm.side_effect)
        }
        _ => op.is_computation() || matches!(op, Op::Phi | Op::Freeze),
    };
    let may_change_thread =
        || facts.attrs().function.has(Flag::PresplitCoroutine) && facts.is_thread_bound(inst);
    is_function_of_inputs && ty != TypeId::TOKEN && ty != TypeId::VOID && !may_change_thread()
}
