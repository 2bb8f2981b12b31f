//! How a slot was cut, or why it stays whole.

use passlens_ir::{Function, InstId, Module, Op, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::Split;
use super::parts::Home;
use crate::{Checked, Explanation, Prose, Reason, Remedy, Ruling, prose};

/// How many parts of a slot are listed.
const MOST_PARTS: usize = 12;

/// What splitting needs.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
pub(super) enum Condition {
    #[strum(serialize = "its address is used only to read and write it")]
    OnlyAccessed,
    #[strum(serialize = "every access is at a known place inside it")]
    KnownPlaces,
    #[strum(serialize = "no access is volatile or atomic")]
    Plain,
    #[strum(serialize = "some part of it fits in a value, or nothing reads it")]
    FitsValue,
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Split(Split),
}

impl Reason for Checked<Plan> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Plan::Split(Split { slot, parts, .. }) = &self.reason;
        let headline = match parts.iter().filter(|part| part.home != Home::Nowhere).count() {
            0 => prose!("the slot {} is removed: nothing reads it", Value::Inst(*slot)),
            1 => {
                prose!("the slot {} is replaced by a slot for the one part that is read", Value::Inst(*slot))
            }
            count => prose!("the slot {} is split into {} slots", Value::Inst(*slot), count),
        };
        parts.iter().take(MOST_PARTS).fold(self.checks.done(headline), |done, part| {
            let fate = match part.home {
                Home::Value(ty) => prose!("a value of type {} is enough", ty),
                Home::Memory => {
                    prose!("no value can stand for this part, so it gets a slot that stays in memory")
                }
                Home::Nowhere => prose!("nothing reads this part, so it is dropped"),
            };
            done.held(byte_range(part.bytes.start, part.bytes.end), fate)
        })
    }
}

fn byte_range(start: u64, end: u64) -> Prose {
    if end - start == 1 { prose!("byte {}", start) } else { prose!("bytes {} to {}", start, end - 1) }
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    AddressEscapes { slot: InstId, by: InstId },
    SizeUnknown { slot: InstId },
    VariableOffset { slot: InstId, by: InstId },
    OutOfBounds { slot: InstId, by: InstId },
    VolatileOrAtomic { slot: InstId, by: InstId },
    CopiedOntoItself { slot: InstId, by: InstId },
    CopiedThrough { slot: InstId, copy_in: InstId, copy_out: InstId },
    CutInside { slot: InstId, by: InstId },
    NoCommonType { slot: InstId, start: u64, end: u64 },
    TooManyParts { slot: InstId },
}

impl Reason for Checked<Blocker> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        use Ruling::{NotProven, OutOfBudget};
        let stays = |slot, ruling, objection: Prose| {
            self.checks.refused(ruling, prose!("the slot {} stays in memory", Value::Inst(slot)), objection)
        };
        let because_of =
            |slot, ruling, by: InstId, what| stays(slot, ruling, prose!(what, by)).blocked_by(by);
        match self.reason {
            Blocker::AddressEscapes { slot, by } if matches!(func[by].op, Op::Phi | Op::Select) => {
                because_of(slot, NotProven, by, "{} mixes its address with others")
            }
            Blocker::AddressEscapes { slot, by } => {
                let callee = module.call_site(func, by).and_then(|site| site.function);
                let can_be_inlined = callee.is_some_and(|callee| !module[callee].is_declaration());
                because_of(slot, NotProven, by, "{} uses the address itself")
                    .with_remedies(can_be_inlined.then_some(Remedy::RunFirst("inline")))
            }
            Blocker::SizeUnknown { slot } => stays(slot, NotProven, prose!("its size is not a constant")),
            Blocker::VariableOffset { slot, by } => {
                because_of(slot, NotProven, by, "{} has an index or a length that is not a constant")
            }
            Blocker::OutOfBounds { slot, by } => because_of(slot, NotProven, by, "{} reaches outside it"),
            Blocker::VolatileOrAtomic { slot, by } => because_of(slot, NotProven, by, "{} is one"),
            Blocker::CopiedOntoItself { slot, by } => {
                because_of(slot, NotProven, by, "{} copies within the slot")
            }
            Blocker::CopiedThrough { slot, copy_in, copy_out } => {
                let evidence = prose!(
                    "bytes are copied in and out again, and a value would let one poison byte spoil the rest"
                );
                stays(slot, NotProven, evidence).blocked_by(copy_in).blocked_by(copy_out)
            }
            Blocker::CutInside { slot, by } => because_of(
                slot,
                NotProven,
                by,
                "another access covers only some bytes of {}, whose type cannot be cut",
            ),
            Blocker::NoCommonType { slot, start, end } => stays(
                slot,
                NotProven,
                prose!("no one type can stand for all that is kept in {}", byte_range(start, end)),
            ),
            Blocker::TooManyParts { slot } => {
                stays(slot, OutOfBudget, prose!("it would fall into too many parts"))
            }
        }
    }
}
