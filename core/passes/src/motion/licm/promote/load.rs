//! The third condition: the location can be loaded before the loop without a trap.

use passlens_analysis::DereferenceableBy;
use passlens_ir::{Align, Function, InstId, Value};

use super::{Blocker, Candidate};

#[derive(Clone, Copy)]
pub(in crate::motion::licm) enum LoadProof {
    /// The first iteration is sure to make this access.
    SureToAccess(InstId),
    EveryPathAccesses,
    /// A store comes before every load and every exit, so no load is needed.
    Unneeded,
    Dereferenceable(DereferenceableBy),
}

/// A load that is safe in the preheader: the pointer and the alignment that the proof is good for.
#[derive(Clone, Copy)]
pub(in crate::motion::licm) struct Load {
    pub proof: LoadProof,
    pub pointer: Value,
    pub align: Align,
}

impl LoadProof {
    /// Whether some access of the original loop has run by the time that it exits.
    pub(super) fn shows_an_access(self) -> bool {
        !matches!(self, LoadProof::Dereferenceable(_))
    }
}

impl Candidate<'_> {
    pub(super) fn can_load_before_loop(&self) -> Result<Load, Blocker> {
        let (facts, must_execute) = (self.facts, self.nest.must_execute(self.facts));
        let sure = self.accesses.iter().rev().filter(|&&inst| must_execute.reaches(facts, inst).is_ok());
        if let Some(&access) = sure.max_by_key(|&&inst| self.access_of(inst).align) {
            return Ok(Load {
                proof: LoadProof::SureToAccess(access),
                pointer: self.pointer_of(access),
                align: self.access_of(access).align,
            });
        }

        // Equal addresses may be computed differently, and one of the ways may give poison.
        let (pointer, align) = (self.pointer(), self.least_align());
        let alike: Vec<InstId> = self
            .accesses
            .iter()
            .copied()
            .filter(|&inst| computed_alike(facts.func(), pointer, self.pointer_of(inst), 4))
            .collect();
        let Err(why_not) = must_execute.reaches_one_of(facts, &alike) else {
            return Ok(Load { proof: LoadProof::EveryPathAccesses, pointer, align });
        };
        let unstored = self.before_any_store();
        if !unstored.reaches_load && !unstored.reaches_exit && alike.len() == self.accesses.len() {
            return Ok(Load { proof: LoadProof::Unneeded, pointer, align });
        }
        let why_not = self.why_store_may_not_run().unwrap_or(why_not);
        if !self.nest.may_speculate {
            return Err(Blocker::LoadSpeculationOff(why_not));
        }
        let ty = self.type_of(self.accesses[0]);
        match facts.can_speculate_load(pointer, ty, align, self.nest.entry(facts.func())) {
            Ok(guarantee) => Ok(Load { proof: LoadProof::Dereferenceable(guarantee), pointer, align }),
            Err(hazard) => Err(Blocker::LoadMayTrap { why_not, hazard }),
        }
    }
}

fn computed_alike(func: &Function, a: Value, b: Value, depth: u32) -> bool {
    let (Value::Inst(first), Value::Inst(second), true) = (a, b, a != b && depth > 0) else { return a == b };
    let (left, right) = (func.operands(first), func.operands(second));
    func[first].op.is_computation()
        && (func[first].op, func[first].flags, left.len())
            == (func[second].op, func[second].flags, right.len())
        && left.iter().zip(right).all(|(&a, &b)| computed_alike(func, a, b, depth - 1))
}
