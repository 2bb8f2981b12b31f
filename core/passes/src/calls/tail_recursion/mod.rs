//! `tailcallelim`: a function whose last act is to call itself jumps back to its own start instead.
//!
//! ```text
//! f(n) { if (n == 0) return 1; return n * f(n - 1); }   =>   for (a = 1; n != 0; n--) a *= n;  return a;
//! ```
//!
//! The arguments become phis. An associative operation on the result is done on the way down, in an
//! accumulator, instead of on the way back.

mod frame;
mod reasons;
mod rewrite;
mod tail;

use passlens_analysis::Facts;
use passlens_ir::{Bundles, CallSite, Op, Tail};
pub(crate) use reasons::{Blocker, Plan};
use reasons::{Condition, Decided};

use self::frame::Frame;
use self::tail::{Accumulation, Way};
use crate::control_flow::simplifycfg::Cleanup;
use crate::dead_code::dce::erase_unreachable;
use crate::{Checklist, Editor, require};

pub(crate) fn run(editor: &mut Editor) {
    let (facts, func) = (editor.facts(), editor.func());
    let own_address = editor.module.address_of(func.id()).into();
    let calls = func.all_insts().filter(|&inst| func.operands(inst).first() == Some(&own_address));
    let mut sites: Vec<CallSite> = calls.filter_map(|inst| facts.call_site(inst)).collect();
    sites.retain(|site| site.function.is_some() && facts.dominators().is_reachable(func.block_of(site.inst)));
    if sites.is_empty() {
        return;
    }
    // All calls are judged first, while the arguments are still arguments.
    let (frame, mut accumulation) = (Frame::of(facts), None);
    let mut decisions = Vec::new();
    for site in sites {
        let (mut checks, mut way) = (editor.checklist::<Condition>(), None);
        let outcome = match can_eliminate(facts, &frame, site, accumulation, &mut checks, &mut way) {
            Err(blocker) if way.is_some() && editor.is_forced(site.inst) => Ok(Plan::LoopedByForce(blocker)),
            outcome => outcome,
        };
        let is_forcible = way.is_some();
        let way = way.filter(|_| outcome.is_ok());
        accumulation = accumulation.or(way.as_ref().and_then(|way| way.accumulation));
        decisions.push((Decided { call: site.inst, checks, outcome, is_forcible }, way));
    }
    let ways = decisions.iter().filter_map(|(_, way)| way.as_ref());
    let mut repetition = rewrite::Repetition::new(func, ways);
    let before = func.epoch();
    for (decided, way) in decisions {
        match way {
            Some(way) => _ = editor.commit(way.call, decided, |editor, _| repetition.add(editor, &way)),
            None => editor.refuse(decided.call, decided),
        }
    }
    if editor.func().epoch() != before {
        erase_unreachable(editor, Cleanup::Unreachable);
    }
}

/// Fills in `found` as soon as a jump would give valid IR, so that it can be forced.
fn can_eliminate(
    facts: Facts,
    frame: &Frame,
    site: CallSite,
    earlier: Option<Accumulation>,
    checks: &mut Checklist,
    found: &mut Option<Way>,
) -> Result<Plan, Blocker> {
    let is_plain = matches!(facts.func()[site.inst].op, Op::Call(_)) && site.call.bundles == Bundles::NONE;
    let misfit = frame.obstacle.or((!is_plain).then_some("the call is an `invoke`, or has operand bundles"));
    checks.check(Condition::Ordinary, misfit.map_or(Ok(()), |why| Err(Blocker::Unusual(why))))?;
    let way = found.insert(checks.prove(Condition::Returned, Way::find(facts, frame, site.inst, earlier))?);
    checks.check(Condition::NothingAfter, way.can_run_first(facts))?;
    checks.check(Condition::Regroupable, way.can_regroup())?;
    checks.check(Condition::SlotsUnseen, frame.is_unseen_by(facts, site))?;
    let is_replaceable = facts.module()[facts.func().id()].is_interposable();
    checks.check(Condition::SameFunction, require(!is_replaceable, Blocker::Replaceable))?;
    let is_forbidden = site.call.tail == Tail::NoTail || frame.forbids_tail_calls;
    checks.check(Condition::Allowed, require(!is_forbidden, Blocker::Forbidden))?;
    Ok(way.accumulation.map_or(Plan::Looped, |it| Plan::LoopedWithAccumulator(it.inst)))
}
