//! `sink-invariant-load`: moves a `!invariant.load` down to the coldest block that can hold it.
//!
//! Such a load gives the same value wherever its memory is dereferenceable, so no store is in its
//! way. But only there: it must not move past anything that may free the memory.

use passlens_analysis::{Facts, Freeing, Frequencies, Heuristic, Obstacle};
use passlens_ir::{BlockId, Function, InsertPoint, InstId, MdKind, Module, Op, sort_by_key};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use crate::{
    Checked, Checklist, Editor, Explanation, Prose, Reason, Ruling, Witness, evidence, prose, require,
};

/// A block must be colder than this share of the load's own, so that rounding decides nothing.
const CLEARLY_COLDER: f64 = 0.99;
/// How many of the colder blocks are tried, and how far up the dominator tree they are sought.
const ATTEMPTS: usize = 4;
const CANDIDATES: usize = 256;

/// What sinking to one block needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "a later block dominates all its uses")]
    DominatesUses,
    #[strum(serialize = "that block runs less often")]
    Colder,
    #[strum(serialize = "it is an ordinary load of memory that never changes")]
    PlainLoad,
    #[strum(serialize = "the memory is still there when that block runs")]
    StillAlive,
}

#[derive(Clone, Copy)]
pub(crate) struct Target {
    load: InstId,
    from: (BlockId, f64),
    to: (BlockId, f64),
    /// The instruction that the load would stand before.
    before: InstId,
    /// What the odds of the last branch on the way rest on.
    heuristic: Option<Heuristic>,
}

/// A target that is clearly colder than the load's own block.
#[derive(Clone, Copy)]
struct Colder(Target);

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Sunk(Target),
    SunkByForce(Target, Blocker),
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    Unused { load: InstId },
    NeededInOwnBlock { load: InstId, block: BlockId },
    NoColderBlock(Target),
    VolatileOrOrdered(Target),
    MayBeFreed { target: Target, by: InstId, how: Freeing },
    CrossesSuspend { target: Target, suspend: InstId },
    OutOfBudget(Target),
}

impl Blocker {
    fn target(self) -> Option<Target> {
        match self {
            Blocker::Unused { .. } | Blocker::NeededInOwnBlock { .. } => None,
            Blocker::NoColderBlock(target)
            | Blocker::VolatileOrOrdered(target)
            | Blocker::OutOfBudget(target) => Some(target),
            Blocker::MayBeFreed { target, .. } | Blocker::CrossesSuspend { target, .. } => Some(target),
        }
    }
}

pub(crate) fn run(editor: &mut Editor) {
    let (facts, func) = (editor.facts(), editor.func());
    let is_invariant_load = |&inst: &InstId| {
        matches!(func[inst].op, Op::Load(_)) && facts.metadata(inst, MdKind::InvariantLoad).is_some()
    };
    let mut loads: Vec<InstId> = func.all_insts().filter(is_invariant_load).collect();
    loads.retain(|&load| facts.dominators().is_reachable(func.block_of(load)));
    // Users go first, so that the load of a pointer can follow the load through it.
    sort_by_key(&mut loads, |&load| facts.dominators().rpo_index(func.block_of(load)));
    for load in loads.into_iter().rev() {
        let (checks, outcome) = choose_target(editor, load);
        let plan = outcome.or_else(|blocker| {
            let target = blocker.target().filter(|_| editor.is_forced(load));
            target.map(|target| Plan::SunkByForce(target, blocker)).ok_or(blocker)
        });
        match plan {
            Ok(plan @ (Plan::Sunk(target) | Plan::SunkByForce(target, _))) => {
                editor.commit(load, checks.with(plan), |editor, _| {
                    editor.move_to(load, InsertPoint::Before(target.before))
                });
            }
            Err(blocker) => editor.refuse(load, checks.with(blocker)),
        }
    }
}

/// When something stands in the way to the coldest block, one before the obstacle may still do.
fn choose_target(editor: &Editor, load: InstId) -> (Checklist, Result<Plan, Blocker>) {
    let attempt = |target| {
        let mut checks = editor.checklist::<Condition>();
        let outcome = can_sink(editor.facts(), target, &mut checks);
        (checks, outcome)
    };
    match targets(editor.facts(), load) {
        Ok(targets) => {
            let mut attempts = targets.iter().take(ATTEMPTS).map(|&target| attempt(Ok(target)));
            attempts.find(|(_, outcome)| outcome.is_ok()).unwrap_or_else(|| attempt(Ok(targets[0])))
        }
        Err(blocker) => attempt(Err(blocker)),
    }
}

fn can_sink(facts: Facts, target: Result<Target, Blocker>, checks: &mut Checklist) -> Result<Plan, Blocker> {
    let target = checks.prove(Condition::DominatesUses, target)?;
    checks.prove(Condition::Colder, is_colder(target))?;
    checks.prove(Condition::PlainLoad, is_plain(facts, target))?;
    checks.prove(Condition::StillAlive, can_reach(facts, target))?;
    Ok(Plan::Sunk(target))
}

fn is_colder(target: Target) -> Result<Colder, Blocker> {
    require(target.to.1 < CLEARLY_COLDER * target.from.1, Blocker::NoColderBlock(target))?;
    Ok(Colder(target))
}

fn is_plain(facts: Facts, target: Target) -> Result<&'static str, Blocker> {
    let is_unordered = facts.func()[target.load].op.access().is_none_or(|access| access.is_unordered());
    require(is_unordered, Blocker::VolatileOrOrdered(target))?;
    Ok("it has `!invariant.load`, so no store is in its way")
}

/// The blocks below the load's own that dominate all its uses: coldest first, then nearest the uses.
fn targets(facts: Facts, load: InstId) -> Result<Vec<Target>, Blocker> {
    let (func, dominators, frequencies) = (facts.func(), facts.dominators(), facts.get::<Frequencies>());
    let home = func.block_of(load);
    let used_in =
        func.uses(load).map(|site| func.block_of_use(site)).filter(|&block| dominators.is_reachable(block));
    let lowest = used_in
        .reduce(|a, b| dominators.common_dominator(a, b).unwrap_or(home))
        .ok_or(Blocker::Unused { load })?;
    let target = |block: BlockId| {
        let InsertPoint::Before(before) = func.insertion_point(block)? else { return None };
        let branching = dominators
            .ancestors(block)
            .skip(1)
            .take(CANDIDATES)
            .take_while(|&above| dominators.dominates(home, above))
            .find(|&above| func.successors(above).len() > 1);
        let heuristic = branching.map(|above| frequencies.heuristic(above));
        Some(Target {
            load,
            from: (home, frequencies.of(home)),
            to: (block, frequencies.of(block)),
            before,
            heuristic,
        })
    };
    let mut targets: Vec<Target> =
        dominators.ancestors(lowest).take_while(|&b| b != home).take(CANDIDATES).filter_map(target).collect();
    // The bits of a number that is not negative grow with it.
    sort_by_key(&mut targets, |target| target.to.1.to_bits());
    if targets.is_empty() { Err(Blocker::NeededInOwnBlock { load, block: home }) } else { Ok(targets) }
}

/// The load itself shows that the memory was there, so it is enough that nothing frees it on the way.
fn can_reach(facts: Facts, target: Target) -> Result<&'static str, Blocker> {
    let Target { load, before, .. } = target;
    facts.not_freed_between(facts.func().operands(load)[0], Some(load), before).map_err(|obstacle| {
        match obstacle {
            Obstacle::Found(by, how) => Blocker::MayBeFreed { target, by, how },
            Obstacle::OutOfBudget => Blocker::OutOfBudget(target),
        }
    })?;
    if facts.is_thread_bound(load) {
        let suspend = facts.search_between(Some(load), before, |inst| facts.is_suspend(inst).then_some(()));
        suspend.map_err(|obstacle| match obstacle {
            Obstacle::Found(suspend, ()) => Blocker::CrossesSuspend { target, suspend },
            Obstacle::OutOfBudget => Blocker::OutOfBudget(target),
        })?;
    }
    Ok("the load shows that it was there, and nothing on any path can free it")
}

impl Witness for Target {
    fn evidence(&self) -> Prose {
        prose!("{} comes before them on every path", self.to.0)
    }
}

impl Witness for Colder {
    fn evidence(&self) -> Prose {
        self.0.frequencies()
    }
}

impl Target {
    fn frequencies(self) -> Prose {
        let times = |frequency: f64| format!("{}", (frequency * 1e4).round() / 1e4);
        let ((from, old), (to, new)) = (self.from, self.to);
        let rule = self.heuristic.map_or(Prose::default(), |rule| prose!(" ({})", rule.describe()));
        prose!(
            "the expected runs for one call are {} for {} and {} for {}{}",
            times(new),
            to,
            times(old),
            from,
            rule
        )
    }
}

impl Reason for Checked<Plan> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        match self.reason {
            Plan::Sunk(target) => self.checks.done(prose!("{} sinks to {}", target.load, target.to.0)),
            Plan::SunkByForce(target, blocker) => (self.checks.clone().with(blocker).explain(module, func))
                .overruled(prose!("{} is forced down to {}", target.load, target.to.0)),
        }
    }
}

impl Reason for Checked<Blocker> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let stays = |load: InstId, ruling, objection: Prose| {
            self.checks.refused(ruling, prose!("{} stays where it is", load), objection)
        };
        let explanation = match self.reason {
            Blocker::Unused { load } => stays(load, Ruling::NotWorthIt, "it has no use".into()),
            Blocker::NeededInOwnBlock { load, block } => stays(
                load,
                Ruling::NotWorthIt,
                prose!("no block below {} with room for it dominates them all", block),
            ),
            Blocker::NoColderBlock(target) => {
                stays(target.load, Ruling::NotWorthIt, target.frequencies()).blocked_by(target.to.0)
            }
            Blocker::VolatileOrOrdered(target) => stays(
                target.load,
                Ruling::Illegal,
                "a volatile or ordered load must run on every path that it ran on".into(),
            ),
            Blocker::MayBeFreed { target, by, how } => {
                let evidence = prose!("on a path to {}, {}", target.to.0, evidence::freeing(by, how));
                stays(target.load, Ruling::NotProven, evidence)
                    .blocked_by(by)
                    .with_remedies(evidence::freeing_remedies(module, func, by))
            }
            Blocker::CrossesSuspend { target, suspend } => {
                let evidence =
                    prose!("it is thread-local, and after {} another thread may be running", suspend);
                stays(target.load, Ruling::Illegal, evidence).blocked_by(suspend)
            }
            Blocker::OutOfBudget(target) => {
                stays(target.load, Ruling::OutOfBudget, evidence::TOO_MUCH_CODE.into())
            }
        };
        explanation.forcible(self.reason.target().is_some())
    }
}
