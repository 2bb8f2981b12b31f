//! The attributes that hold unless some instruction breaks them.

use passlens_analysis::Facts;
use passlens_ir::{Flag, InstId, Op};

use super::{Culprit, Group, with_facts};

#[derive(Clone, Copy)]
pub(crate) enum Promise {
    NoUnwind,
    NoFree,
    NoSync,
    WillReturn,
}

impl Promise {
    pub(super) fn flag(self) -> Flag {
        match self {
            Promise::NoUnwind => Flag::NoUnwind,
            Promise::NoFree => Flag::NoFree,
            Promise::NoSync => Flag::NoSync,
            Promise::WillReturn => Flag::WillReturn,
        }
    }

    fn is_broken_by(self, facts: Facts, inst: InstId) -> bool {
        let call = facts.call_site(inst).filter(|site| !site.has(self.flag()));
        match self {
            // The search for a handler goes on past a pad that only cleans up.
            Promise::NoUnwind => facts.may_throw(inst) || call.is_some() && !is_always_caught(facts, inst),
            Promise::NoFree => call.is_some_and(|site| facts.call_memory(site).overall().writes()),
            Promise::NoSync => {
                facts.may_synchronize(inst)
                    || facts.is_volatile(inst)
                    || facts.func()[inst].op.access().is_some_and(|access| !access.is_unordered())
                    || call.is_some_and(|site| site.has(Flag::Convergent))
            }
            Promise::WillReturn => {
                call.is_some() || facts.is_volatile(inst) && !matches!(facts.func()[inst].op, Op::Load(_))
            }
        }
    }
}

fn is_always_caught(facts: Facts, call: InstId) -> bool {
    let func = facts.func();
    matches!(func[call].op, Op::Invoke(_)) && {
        let pad = func.first_non_phi(func.named_blocks(call)[1]);
        matches!(func[pad].op, Op::LandingPad { .. })
            && func.operands(pad).iter().any(|&clause| {
                facts.module().types.is_pointer(facts.type_of(clause))
                    && facts.module().constants.is_zero(clause)
            })
    }
}

pub(super) fn holds_for(group: &Group, promise: Promise) -> Result<(), Culprit> {
    group.members.iter().try_for_each(|&function| {
        with_facts(group.module, function, |facts| {
            let breaks =
                |&inst: &InstId| promise.is_broken_by(facts, inst) && !group.is_internal_call(facts, inst);
            facts.func().all_insts().find(breaks).map_or(Ok(()), |inst| Err(Culprit { function, inst }))
        })
    })
}

pub(super) fn will_return(facts: Facts) -> Result<(), Culprit> {
    let (func, attrs) = (facts.func(), &facts.attrs().function);
    // Such a function may not run for ever without acting on the world, and it has no way to act.
    if attrs.has(Flag::MustProgress) && !attrs.memory().overall().writes() {
        return Ok(());
    }
    let dominators = facts.dominators();
    let closes_cycle = |inst: InstId| {
        let here = dominators.rpo_index(func.block_of(inst));
        func[inst].op.is_terminator()
            && func.named_blocks(inst).iter().any(|&next| dominators.rpo_index(next) <= here)
    };
    let returns_twice = |inst| facts.call_site(inst).is_some_and(|site| site.has(Flag::ReturnsTwice));
    let mut insts = dominators.reverse_postorder().iter().flat_map(|&block| func.insts(block));
    let culprit = insts.find(|&inst| {
        Promise::WillReturn.is_broken_by(facts, inst) || closes_cycle(inst) || returns_twice(inst)
    });
    culprit.map_or(Ok(()), |inst| Err(Culprit { function: func.id(), inst }))
}
