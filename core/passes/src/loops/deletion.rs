//! `loop-deletion`: removes a loop that nobody could miss, and the back edge of one that never takes it.

use passlens_analysis::values::{NoCount, ScalarEvolution};
use passlens_analysis::{Facts, LoopId, Loops};
use passlens_ir::{BlockId, Function, InstId, Intrinsic, Module, Op, RecordKind, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::rounds::prepare;
use super::shape::NOT_SIMPLIFIED;
use crate::editor::records::map_record;
use crate::evidence::evolution::{count_blocker, no_count};
use crate::evidence::memory::callee_remedies;
use crate::{Checked, Checklist, Editor, Explanation, Prose, Reason, Remedy, Ruling, prose, require};

/// Deleting a loop may free the one before it. That is followed so many times.
const ROUNDS: u32 = 4;

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "it has no side effect")]
    NoEffect,
    #[strum(serialize = "it is entered from one block, and left for one block")]
    OneWayThrough,
    #[strum(serialize = "nothing after it depends on what it computes")]
    Unused,
    #[strum(serialize = "it is sure to end")]
    Ends,
}

#[derive(Clone, Copy)]
pub(crate) struct Passage {
    preheader: BlockId,
    header: BlockId,
    exit: BlockId,
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Deleted(Passage),
    DeletedByForce(Passage, Blocker),
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Unlooping {
    RunsOnce { header: BlockId, latch: BlockId },
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    SideEffect { header: BlockId, inst: InstId },
    NoSingleWay { header: BlockId, exits: usize },
    UsedAfter { header: BlockId, user: InstId },
    MayNotEnd { passage: Passage, endless: BlockId, why: Option<NoCount> },
}

pub(crate) fn run(editor: &mut Editor) {
    let mut rounds = 0..ROUNDS - 1;
    editor.repeat_until_stable(|editor| prepare(editor) && round(editor) && rounds.next().is_some());
}

/// All loops are judged first, so that they are analysed once.
fn round(editor: &mut Editor) -> bool {
    let (facts, loops, evolution) =
        (editor.facts(), editor.facts().get::<Loops>(), editor.facts().scalar_evolution());
    let (mut verdicts, mut doomed) = (Vec::new(), None);
    for id in loops.outer_first() {
        let (header, mut checks) = (loops.header(id), editor.checklist::<Condition>());
        if doomed.is_some_and(|outer| loops.contains(outer, header)) {
            continue;
        }
        let subject = facts.func().terminator(header);
        let outcome = match can_delete(facts, &evolution, id, &mut checks) {
            Err(blocker @ Blocker::MayNotEnd { passage, .. }) if editor.is_forced(subject) => {
                Ok(Plan::DeletedByForce(passage, blocker))
            }
            outcome => outcome,
        };
        doomed = outcome.is_ok().then_some(id);
        verdicts.push((
            id,
            subject,
            checks,
            outcome,
            outcome.err().and_then(|_| runs_once(facts, &evolution, id)),
        ));
    }
    drop(evolution);
    let before = editor.func().epoch();
    // Later loops go first: while one is deleted, the blocks before it are still whole.
    for (id, subject, checks, outcome, unlooping) in verdicts.into_iter().rev() {
        match (outcome, unlooping) {
            (Ok(plan @ (Plan::Deleted(passage) | Plan::DeletedByForce(passage, _))), _) => {
                editor.commit(subject, checks.with(plan), |editor, _| {
                    delete(editor, passage, loops.blocks(id))
                });
            }
            (_, Some(plan @ Unlooping::RunsOnce { header, latch })) => {
                editor.commit(subject, plan, |editor, _| {
                    match editor.func().successors(latch).iter().find(|&&to| to != header) {
                        Some(&other) => editor.jump_to(latch, other),
                        None => editor.cut_off(editor.func().terminator(latch)),
                    }
                });
            }
            (Err(blocker), None) => editor.refuse(subject, checks.with(blocker)),
        }
    }
    editor.func().epoch() != before
}

fn can_delete(
    facts: Facts,
    evolution: &ScalarEvolution,
    id: LoopId,
    checks: &mut Checklist,
) -> Result<Plan, Blocker> {
    let (func, loops) = (facts.func(), evolution.loops());
    let header = loops.header(id);
    let effect = loops.blocks(id).iter().flat_map(|&block| func.insts(block)).find(|&inst| {
        let is_hint = matches!(facts.intrinsic(inst), Some(Intrinsic::Assume | Intrinsic::NoaliasScopeDecl));
        !(matches!(func[inst].op, Op::Br | Op::CondBr | Op::Switch) || is_hint || facts.is_removable(inst))
    });
    checks.check(
        Condition::NoEffect,
        effect.map_or(Ok(()), |inst| Err(Blocker::SideEffect { header, inst })),
    )?;
    let passage = checks.check(Condition::OneWayThrough, passage(func, loops, id))?;
    checks.check(Condition::Unused, is_unused(func, loops, id, passage))?;
    checks.prove(Condition::Ends, ends(facts, evolution, id, passage))?;
    Ok(Plan::Deleted(passage))
}

fn passage(func: &Function, loops: &Loops, id: LoopId) -> Result<Passage, Blocker> {
    let header = loops.header(id);
    match (loops.preheader(func, id), &loops.exit_blocks(func, id)[..]) {
        (Some(preheader), &[exit]) if loops.is_dedicated_exit(func, id, exit) => {
            Ok(Passage { preheader, header, exit })
        }
        (_, exits) => Err(Blocker::NoSingleWay { header, exits: exits.len() }),
    }
}

/// A phi at the exit depends on the loop if it takes a value from inside, or tells one way out from another.
fn is_unused(
    func: &Function,
    loops: &Loops,
    id: LoopId,
    Passage { header, exit, .. }: Passage,
) -> Result<(), Blocker> {
    let is_needed = |user: InstId| !(func[user].op.is_phi() && func.is_unused(user));
    let mut users =
        loops.blocks(id).iter().flat_map(|&block| func.insts(block)).flat_map(|inst| func.users(inst));
    let outside = users.find(|&user| !loops.contains(id, func.block_of(user)) && is_needed(user));
    let choosing = func
        .phis(exit)
        .find(|&phi| is_needed(phi) && func.operands(phi).windows(2).any(|pair| pair[0] != pair[1]));
    outside.or(choosing).map_or(Ok(()), |user| Err(Blocker::UsedAfter { header, user }))
}

fn ends(
    facts: Facts,
    evolution: &ScalarEvolution,
    id: LoopId,
    passage: Passage,
) -> Result<&'static str, Blocker> {
    let loops = evolution.loops();
    if facts.is_promised_to_end(loops, id) {
        return Ok("`mustprogress` or `willreturn` makes it undefined to go on for ever");
    }
    if let Some(&(_, endless)) = loops.irreducible_edges().iter().find(|&&(from, _)| loops.contains(id, from))
    {
        return Err(Blocker::MayNotEnd { passage, endless, why: None });
    }
    for each in std::iter::once(id).chain(loops.nested_in(id)) {
        let why = evolution.trips(each).exact.clone().err();
        require(
            evolution.is_finite(each) || facts.is_promised_to_end(loops, each),
            Blocker::MayNotEnd { passage, endless: loops.header(each), why },
        )?;
    }
    Ok("a counter is bound to end it")
}

fn runs_once(facts: Facts, evolution: &ScalarEvolution, id: LoopId) -> Option<Unlooping> {
    let (func, loops) = (facts.func(), evolution.loops());
    let latch = loops
        .only_latch(func, id)
        .filter(|&latch| matches!(func[func.terminator(latch)].op, Op::Br | Op::CondBr))?;
    evolution
        .trips(id)
        .most
        .as_ref()?
        .is_zero()
        .then_some(Unlooping::RunsOnce { header: loops.header(id), latch })
}

fn delete(editor: &mut Editor, Passage { preheader, exit, .. }: Passage, blocks: &[BlockId]) {
    for phi in editor.func().phis(exit).collect::<Vec<_>>() {
        editor.push_pair(phi, editor.func().operands(phi)[0], preheader);
    }
    // A debugger must not go on showing what a variable was before the loop.
    let func = editor.func();
    let records =
        blocks.iter().flat_map(|&block| func.insts(block)).flat_map(|inst| func.records_before(inst));
    let unknown = |value: Value| editor.module.constants.poison(editor.facts().type_of(value)).into();
    for record in records
        .filter(|record| record.kind == RecordKind::Value)
        .map(|record| map_record(record, unknown))
        .collect::<Vec<_>>()
    {
        editor.add_record(editor.func().first_non_phi(exit), record.into());
    }
    editor.set_named_block(editor.func().terminator(preheader), 0, exit);
    editor.erase_unreachable(blocks);
}

impl Reason for Checked<Plan> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let (Plan::Deleted(passage) | Plan::DeletedByForce(passage, _)) = self.reason;
        let headline = prose!(
            "loop {} is deleted: {} goes straight to {}",
            passage.header,
            passage.preheader,
            passage.exit
        );
        match self.reason {
            Plan::Deleted(_) => self.checks.done(headline),
            Plan::DeletedByForce(_, blocker) => {
                self.checks.clone().with(blocker).explain(module, func).overruled(headline)
            }
        }
    }
}

impl Reason for Unlooping {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Unlooping::RunsOnce { header, latch } = *self;
        Explanation::done(prose!("{} no longer goes back to {}", latch, header))
            .held("the first iteration always leaves the loop", "")
    }
}

impl Reason for Checked<Blocker> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let stays = |header: BlockId, ruling, objection: Prose| {
            self.checks.refused(ruling, prose!("loop {} stays", header), objection)
        };
        match self.reason {
            Blocker::SideEffect { header, inst } if module.call_site(func, inst).is_some() => {
                stays(header, Ruling::NotProven, prose!("{} may write memory, throw or never return", inst))
                    .blocked_by(inst)
                    .with_remedies(callee_remedies(module, func, inst, &["nounwind willreturn memory(read)"]))
            }
            Blocker::SideEffect { header, inst } => {
                stays(header, Ruling::Illegal, prose!("{} is one", inst)).blocked_by(inst)
            }
            Blocker::NoSingleWay { header, exits: 0 } => {
                stays(header, Ruling::Illegal, "nothing leaves it".into())
            }
            Blocker::NoSingleWay { header, exits: 1 } => {
                stays(header, Ruling::Illegal, NOT_SIMPLIFIED.into())
            }
            Blocker::NoSingleWay { header, exits } => {
                stays(header, Ruling::NotProven, prose!("it chooses among {} exits", exits))
            }
            Blocker::UsedAfter { header, user } => stays(header, Ruling::NotProven, prose!("{} does", user))
                .blocked_by(user)
                .with_remedies([Remedy::RunFirst("indvars")]),
            Blocker::MayNotEnd { passage, endless, why } => {
                let cause = why.map_or("it has several entries".into(), no_count);
                stays(
                    passage.header,
                    Ruling::NotProven,
                    prose!("the cycle through {} may go on for ever: {}", endless, cause),
                )
                .blocked_by_any(why.and_then(count_blocker))
                .with_remedies([Remedy::FunctionAttrs(func.id(), "mustprogress")])
                .forcible(true)
            }
        }
    }
}
