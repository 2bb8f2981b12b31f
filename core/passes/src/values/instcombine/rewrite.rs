//! Decides whether a row that fits may fire, and builds its replacement.

use passlens_analysis::Facts;
use passlens_ir::{Attachments, Function, InsertPoint, Inst, InstId, Module, Value};
use smallvec::SmallVec;

use super::matching::{Match, each_match};
use super::reasons::{Blocker, Condition, Cost, Obstacle};
use super::rows::Head;
use crate::{Checked, Checklist, Editor, require};

pub(super) enum Choice {
    Fires(Match, Checklist),
    /// The first row that only just failed.
    Refused(Checked<Blocker>),
}

/// The first row that may fire on `root`.
pub(super) fn choose_row(editor: &Editor, root: InstId) -> Option<Choice> {
    let (facts, mut choice) = (editor.facts(), None);
    let explains = editor.options().record || editor.is_forced(root);
    each_match(facts, root, &mut |mut found| {
        let Some(cost) = cost_of(facts, &mut found) else { return false };
        let mut checks = editor.checklist::<Condition>();
        match can_fire(facts, &mut found, cost, &mut checks) {
            Ok(()) => choice = Some(Choice::Fires(found, checks)),
            Err(obstacle) if explains && choice.is_none() => {
                choice = Some(Choice::Refused(checks.with(Blocker::Missed(found, obstacle))));
            }
            Err(_) => {}
        }
        matches!(choice, Some(Choice::Fires(..)))
    });
    choice
}

fn can_fire(facts: Facts, found: &mut Match, cost: Cost, checks: &mut Checklist) -> Result<(), Obstacle> {
    checks.prove(Condition::Fits, Ok(found.clone()))?;
    checks
        .prove(Condition::NoLonger, require(cost.new <= cost.old, Obstacle::Longer(cost)).map(|()| cost))?;
    let mut conditions = found.row.conditions.iter().copied();
    let open = conditions.find(|&it| found.values[it].is_none() && found.proves(facts, it) != Some(true));
    checks.prove(Condition::Holds, open.map_or(Ok(found.row), |open| Err(Obstacle::Unproven(open))))?;
    Ok(())
}

/// `None` if the row is not meant for these constants and types.
fn cost_of(facts: Facts, found: &mut Match) -> Option<Cost> {
    let (module, row) = (facts.module(), found.row);
    if row.conditions.iter().any(|&condition| found.constant_truth(module, condition) == Some(false)) {
        return None;
    }
    let mut used = 0;
    let new = count_new(module, found, row.replacement, &mut used)?;
    let (old, shared) = count_dying(facts.func(), found, used);
    Some(Cost { new, old, shared })
}

/// How many instructions the term takes. `used` gains a bit for each term that is needed.
fn count_new(module: &Module, found: &mut Match, index: usize, used: &mut u32) -> Option<usize> {
    let is_counted = *used & 1 << index != 0;
    *used |= 1 << index;
    if is_counted || found.value(module, index).is_some() {
        return Some(0);
    }
    let term = &found.row.terms[index];
    let mut count = (matches!(term.head, Head::Op(_)) && found.is_well_typed(module, index)).then_some(1)?;
    for &operand in &term.operands {
        count += count_new(module, found, operand, used)?;
    }
    Some(count)
}

/// How many instructions of the pattern go with the root, and one that stays for another user.
fn count_dying(func: &Function, found: &Match, used: u32) -> (usize, Option<InstId>) {
    let (mut dying, mut shared) = (SmallVec::<[InstId; 4]>::from_slice(&[found.root]), None);
    for index in (0..found.row.pattern).rev().filter(|index| used & 1 << index == 0) {
        if let (Some(Value::Inst(inst)), false) =
            (found.values[index], found.row.terms[index].head.is_variable())
            && !dying.contains(&inst)
        {
            match func.users(inst).all(|user| dying.contains(&user)) {
                true => dying.push(inst),
                false => shared = shared.or(Some(inst)),
            }
        }
    }
    (dying.len(), shared)
}

/// Puts the replacement in the place of the root, which keeps its id if it keeps its number of operands.
pub(super) fn replace_root(editor: &mut Editor, mut found: Match) {
    let (root, index) = (found.root, found.row.replacement);
    if let Some(value) = found.values[index] {
        return editor.replace(root, value);
    }
    let (inst, operands) = instruction(editor, &mut found, index);
    let (inst, old) = (Inst { name: editor.func()[root].name, ..inst }, editor.func().operands(root));
    if old.len() != operands.len() || editor.func()[root].op.call().is_some() {
        let new = editor.insert(inst, &operands, InsertPoint::Before(root));
        return editor.replace(root, new.into());
    }
    editor.update(root, |root| *root = inst);
    for (at, operand) in operands.into_iter().enumerate() {
        if editor.func().operands(root)[at] != operand {
            editor.set_operand(root, at, operand);
        }
    }
}

/// The instruction for a term, whose operands are made first.
fn instruction(editor: &mut Editor, found: &mut Match, index: usize) -> (Inst, SmallVec<[Value; 4]>) {
    let (term, root) = (&found.row.terms[index], editor.func()[found.root]);
    let Head::Op(op) = term.head else { unreachable!("`count_new` has seen it") };
    let mut operands = SmallVec::new();
    for &operand in &term.operands {
        if found.values[operand].is_none() {
            let (inst, inner) = instruction(editor, found, operand);
            found.values[operand] = Some(editor.insert(inst, &inner, InsertPoint::Before(found.root)).into());
        }
        operands.extend(found.values[operand]);
    }
    let name = editor.derived_name(root.name, ".part");
    let (ty, flags) = (found.type_of(index), found.flags_of(index));
    (Inst { op, ty, flags, name, metadata: Attachments::NONE, ..root }, operands)
}
