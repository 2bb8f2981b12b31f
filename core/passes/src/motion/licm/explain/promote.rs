//! Why a location was promoted to a register, or was not.

use passlens_analysis::NotGuaranteed;
use passlens_ir::{Function, InstId, Module, Value};

use crate::evidence::memory;
use crate::motion::licm::InLoop;
use crate::motion::licm::promote::{
    Accesses, Blocker, FirstLoad, Load, LoadProof, Plan, Refusal, StoreProof,
};
use crate::{Checked, Checklist, Explanation, Prose, Reason, Remedy, Ruling, Witness, evidence, prose};

impl Witness for Accesses {
    fn evidence(&self) -> Prose {
        Prose::list(self.0.iter().copied())
    }
}

impl Witness for Load {
    fn evidence(&self) -> Prose {
        match self.proof {
            LoadProof::SureToAccess(access) => prose!("the first iteration is sure to run {}", access),
            LoadProof::EveryPathAccesses => "every path of the first iteration accesses the location".into(),
            LoadProof::Unneeded => {
                "none is needed, since a store comes before every load and every exit".into()
            }
            LoadProof::Dereferenceable(guarantee) => evidence::dereferenceable(guarantee),
        }
    }
}

impl Witness for StoreProof {
    fn evidence(&self) -> Prose {
        match *self {
            Self::SureToStore(store) => prose!("the first iteration is sure to run {}", store),
            Self::EveryPathStores => "every path out of the loop has stored there already".into(),
            Self::ThreadLocal { object, kind, first_load } => prose!(
                "some runs do not store, but {} is {}, writable, and not captured before or in the loop, so no other thread can see a new store{}",
                object,
                memory::object_kind(kind),
                match first_load {
                    FirstLoad::Whole => "",
                    FirstLoad::ByBytes(_) =>
                        "; the first load freezes each byte, so that poison in one cannot spread",
                },
            ),
        }
    }
}

impl Reason for Checked<InLoop<Plan>> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let InLoop { inst, header, ref reason } = self.reason;
        match *reason {
            Plan::Promoted(ref promotion) => self.checks.done(prose!(
                "the memory at {} lives in a register during loop {}",
                promotion.pointer,
                header
            )),
            Plan::PromotedLoadsOnly(ref promotion) => self.checks.done(prose!(
                "the loads from {} leave loop {}, but its stores stay",
                promotion.pointer,
                header
            )),
            Plan::PromotedByForce(ref promotion, reason) => {
                refusal(module, func, &self.checks, &InLoop { inst, header, reason }).overruled(prose!(
                    "the memory at {} is forced into a register during loop {}",
                    promotion.pointer,
                    header
                ))
            }
        }
    }
}

impl Reason for Checked<InLoop<Refusal>> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let InLoop { inst, header, reason: Refusal { blocker, can_force } } = self.reason;
        refusal(module, func, &self.checks, &InLoop { inst, header, reason: blocker }).forcible(can_force)
    }
}

fn refusal(module: &Module, func: &Function, checks: &Checklist, blocker: &InLoop<Blocker>) -> Explanation {
    let InLoop { inst, header, reason } = *blocker;
    let stays = |ruling, objection: Prose| {
        checks.refused(
            ruling,
            prose!("{} stays in loop {}: its location is not promoted", inst, header),
            objection,
        )
    };
    let conflict = |by: InstId, effect| {
        stays(Ruling::NotProven, memory::effect(module, func, by, effect))
            .blocked_by(by)
            .with_remedies(memory::effect_remedies(module, func, by, effect))
    };
    let may_not_run = |why_not: NotGuaranteed, consequence: Prose| {
        let objection = prose!(
            "the store is not guaranteed to execute ({}), and {}",
            evidence::why_not_guaranteed(why_not),
            consequence
        );
        stays(Ruling::NotProven, objection)
            .blocked_by_any(evidence::execution_blocker(why_not))
            .with_remedies(evidence::execution_remedies(module, func, why_not))
    };
    match reason {
        Blocker::AccessPinned { access, pin } => {
            stays(Ruling::Illegal, prose!("{} cannot go: {}", access, pin.evidence()))
                .blocked_by(pin.blocker().unwrap_or(access.into()))
        }
        Blocker::MixedAccesses { other } => {
            stays(Ruling::NotProven, prose!("{} differs from it in type or in being atomic", other))
                .blocked_by(other)
        }
        Blocker::OtherWriter { by, effect } => conflict(by, effect),
        Blocker::PromotionOutOfBudget => {
            stays(Ruling::OutOfBudget, "there are too many accesses to compare it with".into())
        }
        Blocker::LoadMayTrap { why_not, hazard } => may_not_run(why_not, evidence::hazard(hazard))
            .blocked_by_any(evidence::hazard_blocker(hazard))
            .with_remedies(evidence::hazard_remedies(module, func, inst, hazard))
            .with_remedies(private_remedy(module, func, inst)),
        Blocker::ReusedAfterStore { by, effect } => conflict(by, effect),
        Blocker::LoadSpeculationOff(why_not) => {
            Explanation { ruling: Ruling::NotWorthIt, ..may_not_run(why_not, super::SPECULATION_OFF.into()) }
        }
        Blocker::OtherReader { by, effect } => conflict(by, effect),
        Blocker::SeenByCaller { after, how } => {
            stays(Ruling::NotProven, evidence::seen_by_caller(after, how))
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
            stays(Ruling::NotProven, evidence)
                .blocked_by(sync)
                .blocked_by_any(capture.map(|capture| capture.by))
                .with_remedies(memory::callee_remedies(module, func, sync, &["nosync"]))
        }
        Blocker::NoPlaceForStore { exit: None } => {
            stays(Ruling::Illegal, "the loop has no exit to store at".into())
        }
        Blocker::NoPlaceForStore { exit: Some(exit) } => {
            let evidence =
                prose!("an `indirectbr`, a funclet or a coroutine's suspend keeps it out of {}", exit);
            stays(Ruling::Illegal, evidence).blocked_by(exit)
        }
        Blocker::MayBeShared { why_not, object, capture } => {
            let reach = capture.map_or(prose!("{} is not private to this function", object), |capture| {
                memory::capture(module, func, object, capture)
            });
            may_not_run(why_not, prose!("a new store could race with another thread: {}", reach))
                .blocked_by_any(capture.map(|capture| capture.by))
                .with_remedies(private_remedy(module, func, inst))
        }
        Blocker::MayBeReadOnly { why_not, object } => {
            may_not_run(why_not, prose!("nothing shows that {} may be written", object))
                .with_remedies(object.as_arg().map(|arg| Remedy::ArgAttrs(arg, "writable".into())))
                .with_remedies(private_remedy(module, func, inst))
        }
        Blocker::MayNotComeBackAsItWas { why_not, object } => may_not_run(
            why_not,
            prose!(
                "{} may hold bytes of another type there, which a load and a store would not give back as they were",
                object
            ),
        ),
        Blocker::SlotMayBeDead { why_not, marker } => {
            may_not_run(why_not, prose!("by {} the slot may be outside its lifetime", marker))
                .blocked_by(marker)
        }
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
