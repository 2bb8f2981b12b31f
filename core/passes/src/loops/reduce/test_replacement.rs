//! Linear function test replacement: a counter that only ends the loop leaves that job to a new variable.

use passlens_analysis::values::{Expr, ScalarEvolution};
use passlens_analysis::{Facts, Loops};
use passlens_ir::{Flags, InsertPoint, Inst, InstId, IntPredicate, Op, TypeId, Value};
use strum::{IntoStaticStr, VariantNames};

use super::{Blocker, DEAREST, Decided, Loop, Plan, Variable, add, erase_operands, only_counts};
use crate::loops::expander::Expander;
use crate::{Checklist, Editor, require};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "the iteration in which it ends the loop is known")]
    Counted,
    #[strum(serialize = "a new variable cannot wrap round to its last value before then")]
    Distinct,
    #[strum(serialize = "that last value is cheap to compute")]
    Cheap,
}

/// The loop is to end when `variable` is `distance` past its start.
struct Replacement<'a> {
    variable: &'a Variable,
    distance: Expr,
}

pub(super) fn run(editor: &mut Editor, nest: Loop, variables: &[Variable]) {
    for phi in editor.func().phis(nest.header).collect::<Vec<_>>() {
        let Some((test, branch)) = exit_test(editor.facts(), nest, phi) else { continue };
        if variables.iter().any(|variable| variable.phi == phi) {
            continue;
        }
        let (mut checks, mut found) = (editor.checklist::<Condition>(), None);
        let outcome = match can_replace(editor.facts(), nest, branch, variables, &mut checks, &mut found) {
            Err(blocker) if found.is_some() && editor.is_forced(test) => Ok(Plan::ByForce(blocker)),
            outcome => outcome,
        };
        let decided = Decided { inst: test, header: nest.header, checks, outcome };
        match found.filter(|_| outcome.is_ok()) {
            Some(found) => {
                _ = editor.commit(test, decided, |editor, _| apply(editor, nest, test, branch, &found))
            }
            None => editor.refuse(test, decided),
        }
    }
}

/// The comparison that is all that `phi` is good for, and the branch out of the loop that it decides.
fn exit_test(facts: Facts, nest: Loop, phi: InstId) -> Option<(InstId, InstId)> {
    let (func, loops) = (facts.func(), facts.get::<Loops>());
    let next = func.incoming_from(phi, nest.latch)?.as_inst()?;
    let test =
        func.users(phi).chain(func.users(next)).take(4).find(|&user| matches!(func[user].op, Op::ICmp(_)))?;
    only_counts(func, nest, phi, Some(test))?;
    let branch = func.only_use(test).map(|site| site.user).filter(|&user| func[user].op == Op::CondBr)?;
    let leaves = func.named_blocks(branch).iter().any(|&target| !loops.contains(nest.id, target));
    (leaves && loops.contains(nest.id, func.block_of(branch))).then_some((test, branch))
}

/// Fills in `found` as soon as the change would give valid IR, so that it can be forced.
fn can_replace<'a>(
    facts: Facts,
    nest: Loop,
    branch: InstId,
    variables: &'a [Variable],
    checks: &mut Checklist,
    found: &mut Option<Replacement<'a>>,
) -> Result<Plan, Blocker> {
    let (func, evolution) = (facts.func(), facts.scalar_evolution());
    let trips = evolution.trips(nest.id);
    let own = trips.exits.iter().find(|exit| exit.branch == branch).map_or(&trips.exact, |exit| &exit.exact);
    let is_available = |count: &Expr| Expander::can_expand(facts, count, func.terminator(nest.preheader));
    let count = own.clone().map_err(|why| Blocker::NoCount(Some(why)));
    let count = checks.prove(
        Condition::Counted,
        count.and_then(|it| Some(it).filter(is_available).ok_or(Blocker::NoCount(None))),
    )?;
    let proof = |variable| why_distinct(facts, &evolution, nest, &count, variable);
    let (variable, proof) =
        variables.iter().find_map(|it| Some((it, Some(proof(it)?)))).unwrap_or((&variables[0], None));
    // The latch tests the value for the next iteration, so that the old one need not be kept.
    let step = &variable.stride.step;
    let steps = count.resized(step.width(), false).offset((func.block_of(branch) == nest.latch).into());
    let distance = &found.insert(Replacement { variable, distance: steps.times(step) }).distance;
    checks.prove(Condition::Distinct, proof.ok_or(Blocker::MayWrap { variable: variable.phi }))?;
    checks.check(Condition::Cheap, require(Expander::cost(distance) <= DEAREST, Blocker::TooCostly))?;
    Ok(Plan::TestReplaced { variable: variable.phi })
}

/// A variable whose step ends in `z` zero bits comes back to each of its values after `2^(width - z)` iterations.
fn why_distinct(
    facts: Facts,
    evolution: &ScalarEvolution,
    nest: Loop,
    count: &Expr,
    variable: &Variable,
) -> Option<&'static str> {
    let step = &variable.stride.step;
    let period = 1u128 << (step.width() - step.as_signed()?.trailing_zeros());
    let (trips, loops) = (evolution.trips(nest.id), evolution.loops());
    let is_alone = trips.exits.len() == 1;
    let most = count.as_unsigned().or_else(|| evolution.most_back_edges(nest.id).filter(|_| is_alone));
    if most.map_or((1 << count.width()) - 1, u128::from) < period {
        return Some("the loop ends too soon for that");
    }
    let mut insts = loops.blocks(nest.id).iter().flat_map(|&block| facts.func().insts(block));
    let runs_to_its_end = is_alone
        && period > 2
        && loops.irreducible_edges().is_empty()
        && loops.nested_in(nest.id).next().is_none()
        && insts.all(|inst| facts.interruption(inst).is_none());
    (runs_to_its_end && variable.stays_in_object)
        .then_some("each iteration accesses one object through it, `inbounds`")
}

/// Whether every iteration that goes round again has accessed memory at `address`, within one object.
pub(super) fn stays_in_object(facts: Facts, nest: Loop, address: InstId) -> bool {
    let (func, dominators, loops) = (facts.func(), facts.dominators(), facts.get::<Loops>());
    let is_in_bounds = |inst: &InstId| {
        matches!(func[*inst].op, Op::Gep { .. }) && func[*inst].flags.contains(Flags::INBOUNDS)
    };
    let chain = std::iter::successors(Some(address).filter(is_in_bounds), |&it| {
        func.operands(it)[0].as_inst().filter(is_in_bounds)
    });
    let accesses = |user: InstId| {
        func.pointer_operand(user) == Some(address.into())
            && loops.contains(nest.id, func.block_of(user))
            && dominators.dominates(func.block_of(user), nest.latch)
    };
    chain.take(4).any(|gep| loops.is_invariant(func, nest.id, func.operands(gep)[0]))
        && func.users(address).any(accesses)
}

fn apply(editor: &mut Editor, nest: Loop, test: InstId, branch: InstId, replacement: &Replacement) {
    let Variable { phi, next, .. } = *replacement.variable;
    let (func, entry) = (editor.func(), editor.func().terminator(nest.preheader));
    let (mut start, name) = (func.operands(phi)[0], editor.derived_name(func[phi].name, ".span"));
    // The program may never have used the variable, and a branch on poison is undefined.
    if !editor.facts().is_never_undef_or_poison(start) {
        let freeze =
            Inst { name: editor.derived_name(func[phi].name, ".fr"), ..Inst::new(Op::Freeze, func[phi].ty) };
        start = editor.insert(freeze, &[start], InsertPoint::Before(entry)).into();
        editor.set_operand(phi, 0, start);
    }
    let mut last = Expander::new(entry, name).expand(editor, &replacement.distance);
    if !editor.module.constants.is_zero(start) || editor.module.types.is_pointer(editor.func()[phi].ty) {
        last = add(editor, start, last, (phi, ".end"), entry).into();
    }
    let (func, loops) = (editor.func(), editor.facts().get::<Loops>());
    let current = Value::from(if func.block_of(branch) == nest.latch { next } else { phi });
    let predicate = if loops.contains(nest.id, func.named_blocks(branch)[0]) {
        IntPredicate::Ne
    } else {
        IntPredicate::Eq
    };
    let new = Inst {
        name: func[test].name,
        location: func[test].location,
        ..Inst::new(Op::ICmp(predicate), TypeId::I1)
    };
    let new = editor.insert(new, &[current, last], InsertPoint::Before(branch));
    editor.replace(test, new.into());
    erase_operands(editor, test);
}
