//! Why a location was promoted to a register, or was not.

use passlens_analysis::Doubt;
use passlens_ir::{Function, InstId, Module, Value};

use crate::evidence::memory;
use crate::motion::licm::InLoop;
use crate::motion::licm::promote::{Blocker, LoadProof, Plan, Refusal, StoreProof};
use crate::{Explanation, Prose, Reason, Remedy, Ruling, evidence, prose};

const CLAIMS: [&str; 5] = [
    "the address is invariant, and its accesses are plain and alike",
    "nothing else in the loop may write there",
    "the load before the loop is safe",
    "nobody can read the location while it is out of date",
    "the store after the loop is safe",
];

fn load_evidence(proof: LoadProof) -> Prose {
    match proof {
        LoadProof::SureToAccess(access) => prose!("the first iteration is sure to run {}", access),
        LoadProof::EveryPathAccesses => "every path of the first iteration accesses the location".into(),
        LoadProof::Unneeded => "none is needed, since a store comes before every load and every exit".into(),
        LoadProof::Dereferenceable(voucher) => evidence::dereferenceable(voucher),
    }
}

fn store_evidence(proof: StoreProof) -> Prose {
    match proof {
        StoreProof::SureToStore(store) => prose!("the first iteration is sure to run {}", store),
        StoreProof::EveryPathStores => "every path out of the loop has stored there already".into(),
        StoreProof::ThreadLocal { object, kind } => prose!(
            "some runs do not store, but {} is {}, writable, and not captured before or in the loop, so no other thread can see a new store",
            object,
            memory::object_kind(kind),
        ),
    }
}

impl Reason for InLoop<Plan> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let InLoop { inst, header, .. } = *self;
        let refused = |blocker| {
            InLoop { inst, header, reason: Refusal { blocker, can_force: false } }.explain(module, func)
        };
        match self.reason {
            Plan::Promoted(ref promotion, load, store) => Explanation::done(prose!(
                "the memory at {} lives in a register during loop {}",
                promotion.pointer,
                header
            ))
            .held(CLAIMS[0], Prose::list(promotion.accesses.iter().copied()))
            .held(CLAIMS[1], "")
            .held(CLAIMS[2], load_evidence(load))
            .held(CLAIMS[3], "")
            .held(CLAIMS[4], store_evidence(store)),
            Plan::PromotedLoadsOnly(ref promotion, load, blocker) => {
                let headline =
                    prose!("the loads from {} leave loop {}, but its stores stay", promotion.pointer, header);
                let mut explanation = Explanation { ruling: Ruling::Done, headline, ..refused(blocker) };
                explanation.checks[2].evidence = load_evidence(load);
                explanation
            }
            Plan::PromotedByForce(ref promotion, blocker) => refused(blocker).overruled(prose!(
                "the memory at {} is forced into a register during loop {}",
                promotion.pointer,
                header
            )),
        }
    }
}

impl Reason for InLoop<Refusal> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let InLoop { inst, header, reason: Refusal { blocker, can_force } } = *self;
        let stays = |ruling, failed, evidence: Prose| {
            let headline = prose!("{} stays in loop {}: its location is not promoted", inst, header);
            Explanation::new(ruling, headline).stopped_at(CLAIMS, failed, evidence)
        };
        let conflict = |failed, by: InstId, effect| {
            let explanation =
                stays(Ruling::NotProven, failed, memory::effect(module, func, by, effect)).blocked_by(by);
            explanation.with_remedies(memory::effect_remedies(module, func, by, effect))
        };
        let may_not_run = |failed, doubt: Doubt, consequence: Prose| {
            stays(
                Ruling::NotProven,
                failed,
                prose!("the store may not run ({}), and {}", evidence::doubt(doubt), consequence),
            )
            .blocked_by_any(evidence::doubt_blocker(doubt))
            .with_remedies(evidence::doubt_remedies(module, func, doubt))
        };
        let explanation = match blocker {
            Blocker::AccessTied { access, tie } => {
                stays(Ruling::Illegal, 0, prose!("{} cannot go: {}", access, tie.evidence()))
                    .blocked_by(tie.blocker().unwrap_or(access.into()))
            }
            Blocker::MixedAccesses { other } => {
                stays(Ruling::NotProven, 0, prose!("{} differs from it in type or in being atomic", other))
                    .blocked_by(other)
            }
            Blocker::OtherWriter { by, effect } => conflict(1, by, effect),
            Blocker::PromotionOutOfBudget => {
                stays(Ruling::OutOfBudget, 1, "there are too many accesses to compare it with".into())
            }
            Blocker::LoadMayTrap { doubt, hazard } => may_not_run(2, doubt, evidence::hazard(hazard))
                .blocked_by_any(evidence::hazard_blocker(hazard))
                .with_remedies(evidence::hazard_remedies(module, func, inst, hazard))
                .with_remedies(private_remedy(module, func, inst)),
            Blocker::ReusedAfterStore { by, effect } => conflict(4, by, effect),
            Blocker::LoadSpeculationOff(doubt) => Explanation {
                ruling: Ruling::NotWorthIt,
                ..may_not_run(2, doubt, super::SPECULATION_OFF.into())
            },
            Blocker::OtherReader { by, effect } => conflict(3, by, effect),
            Blocker::SeenByCaller { after, how } => {
                stays(Ruling::NotProven, 3, evidence::seen_by_caller(after, how))
                    .blocked_by(after)
                    .with_remedies(memory::callee_remedies(module, func, after, &["nounwind willreturn"]))
            }
            Blocker::PublishedAfterSync { sync, capture } => {
                let later = capture.map_or("the caller may hand the pointer on".into(), |capture| {
                    prose!("{} lets the pointer out", capture.by)
                });
                let evidence = prose!(
                    "{} may synchronize and {}, so another thread may rely on the store coming first",
                    sync,
                    later
                );
                stays(Ruling::NotProven, 3, evidence)
                    .blocked_by(sync)
                    .blocked_by_any(capture.map(|capture| capture.by))
                    .with_remedies(memory::callee_remedies(module, func, sync, &["nosync"]))
            }
            Blocker::NoPlaceForStore { exit: None } => {
                stays(Ruling::Illegal, 4, "the loop has no exit to store at".into())
            }
            Blocker::NoPlaceForStore { exit: Some(exit) } => {
                let evidence =
                    prose!("an `indirectbr`, a funclet or a coroutine's suspend keeps it out of {}", exit);
                stays(Ruling::Illegal, 4, evidence).blocked_by(exit)
            }
            Blocker::MayBeShared { doubt, object, capture } => {
                let reach = capture.map_or(prose!("{} is not private to this function", object), |capture| {
                    memory::capture(module, func, object, capture)
                });
                may_not_run(4, doubt, prose!("a new store could race with another thread: {}", reach))
                    .blocked_by_any(capture.map(|capture| capture.by))
                    .with_remedies(private_remedy(module, func, inst))
            }
            Blocker::MayBeReadOnly { doubt, object } => {
                may_not_run(4, doubt, prose!("nothing shows that {} may be written", object))
                    .with_remedies(object.as_arg().map(|arg| Remedy::ArgAttrs(arg, "writable".into())))
                    .with_remedies(private_remedy(module, func, inst))
            }
            Blocker::SlotMayBeDead { doubt, marker } => {
                may_not_run(4, doubt, prose!("by {} the slot may be outside its lifetime", marker))
                    .blocked_by(marker)
            }
        };
        explanation.forcible(can_force && blocker.is_forcible())
    }
}

/// All that an argument needs for a store straight to it to be introduced.
fn private_remedy(module: &Module, func: &Function, store: InstId) -> Option<Remedy> {
    let (&[value, Value::Arg(arg)], Some(access)) = (func.operands(store), func[store].op.access()) else {
        return None;
    };
    let size = module.layout.store_size(module.type_of(func, value))?;
    Some(Remedy::ArgAttrs(
        arg,
        format!("noalias writable align {} dereferenceable({size})", access.align.bytes()),
    ))
}
