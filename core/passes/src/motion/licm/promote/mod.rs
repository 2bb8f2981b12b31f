//! Promotion: a location that the loop keeps loading and storing lives in a register meanwhile.
//!
//! ```text
//! for (...) { if (c) *p += 1; }    =>    t = *p;  for (...) { if (c) t += 1; }  *p = t;
//! ```
//!
//! [`can_promote`] lists the five conditions. With the first three alone, the loads still leave the
//! loop, and the stores stay where they are.

mod accesses;
mod candidate;
mod load;
mod plan;
mod readers;
mod rewrite;
mod store;
mod write_back;

use std::cell::Cell;

use passlens_ir::InstId;
use strum::{IntoStaticStr, VariantNames};

pub(super) use self::accesses::Accesses;
use self::candidate::{Candidate, group_by_address, is_store};
pub(super) use self::load::{Load, LoadProof};
pub(super) use self::plan::{Blocker, Plan, Refusal};
pub(super) use self::store::StoreProof;
pub(super) use self::write_back::FirstLoad;
use super::{Forced, Loop};
use crate::{Checked, Checklist, Editor};

/// Alias questions allowed in one loop: a base, and so many for each access in it.
const BASE_BUDGET: usize = 20_000;
const BUDGET_PER_ACCESS: usize = 50;

/// What promotion needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "the address is loop-invariant, and its accesses are plain and alike")]
    PlainAccesses,
    #[strum(serialize = "no other write in the loop may alias it")]
    NoOtherWriter,
    #[strum(
        serialize = "the load before the loop is safe (an access is guaranteed to execute, or it can be speculated)"
    )]
    SafeLoad,
    #[strum(serialize = "nobody can read the location while it is out of date")]
    NoStaleRead,
    #[strum(
        serialize = "the store after the loop is safe (a store is guaranteed to execute, or no other thread can tell)"
    )]
    SafeStore,
}

fn can_promote(location: &Candidate, checks: &mut Checklist) -> Result<Plan, Blocker> {
    checks.prove(Condition::PlainAccesses, location.has_plain_accesses())?;
    let reader = checks.check(Condition::NoOtherWriter, location.has_no_other_writer())?;
    let load = checks.prove(Condition::SafeLoad, location.can_load_before_loop())?;
    checks.check(Condition::NoStaleRead, location.has_no_stale_read(reader, load))?;
    let store = checks.prove(Condition::SafeStore, location.can_store_after_loop(load))?;
    Ok(Plan::Promoted(location.promotion(load, Some(store))))
}

/// For a location whose `checks` have failed, but only after its load was shown to be safe.
fn promote_loads_only(location: &Candidate, checks: &Checklist) -> Option<Checked<Plan>> {
    let checks = checks.held_through(Condition::SafeLoad).filter(|_| location.has_loads())?;
    let load = location.can_load_before_loop().ok()?;
    Some(checks.with(Plan::PromotedLoadsOnly(location.promotion(load, None))))
}

/// Gives whether anything was promoted. The next round then says why any stores have stayed.
pub(super) fn run(editor: &mut Editor, nest: &mut Loop, forced: &mut Forced) -> bool {
    let facts = editor.facts();
    let has_effect =
        |&inst: &InstId| !facts.memory_access(inst).is_empty() || facts.interruption(inst).is_some();
    let mut effects: Vec<InstId> = nest.insts(facts.func()).filter(has_effect).collect();
    let groups = group_by_address(facts, nest, &effects);
    if groups.is_empty() {
        return false;
    }
    let exits = nest.loops.exit_blocks(facts.func(), nest.id);
    let budget = Cell::new(nest.promotion_budget.unwrap_or(BASE_BUDGET + BUDGET_PER_ACCESS * effects.len()));
    let mut changed = false;
    for (store, accesses) in groups {
        let (facts, mut checks) = (editor.facts(), editor.checklist::<Condition>());
        let location =
            Candidate { facts, nest, accesses: &accesses, effects: &effects, exits: &exits, budget: &budget };
        let Checked { reason: plan, checks } = match can_promote(&location, &mut checks) {
            Ok(plan) => checks.with(plan),
            Err(blocker) if location.can_be_rewritten() && forced.claim(editor, store) => {
                checks.with(Plan::PromotedByForce(location.unproven_promotion(), blocker))
            }
            Err(blocker) => match promote_loads_only(&location, &checks) {
                Some(loads_only) => loads_only,
                None => {
                    let can_force =
                        location.can_be_rewritten() && nest.varying_operand(facts.func(), store).is_some();
                    let refusal =
                        |checks: Checklist| checks.with(nest.about(store, Refusal { blocker, can_force }));
                    let blocked = accesses.iter().filter_map(|load| nest.blocked_loads.get(load));
                    for (_, sequel) in blocked.filter(|(by, _)| *by == store || accesses.contains(by)) {
                        sequel.get_or_init(|| refusal(checks.clone()));
                    }
                    editor.refuse(store, refusal(checks));
                    continue;
                }
            },
        };
        let reason = checks.with(nest.about(store, plan));
        let exit_stores = editor.commit(store, reason, |editor, checked| {
            rewrite::apply(editor, nest, &exits, &checked.reason.reason)
        });
        if let Some(exit_stores) = exit_stores {
            nest.sunk_stores.extend(exit_stores);
            effects.retain(|&inst| editor.func().has_inst(inst));
            changed = true;
        }
    }
    nest.promotion_budget = Some(budget.get());
    changed
}
