//! What `!llvm.loop` asks of unrolling, and what it says of the loops that come out of it.

use passlens_analysis::Facts;
use passlens_ir::{BlockId, MdId, MdKind, MdOperand};

use super::Blocker;
use crate::editor::scopes::unique;

const DISABLE: &str = "llvm.loop.unroll.disable";

/// What `#pragma unroll` and its like have asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Request {
    None,
    Enable,
    Full,
    Count(u64),
}

impl Request {
    pub fn of(facts: Facts, latch: BlockId) -> Result<Self, Blocker> {
        let has = |name| facts.loop_property(latch, name).is_some();
        let forbidden = |property| Err(Blocker::Forbidden { property });
        let count = facts.loop_property(latch, "llvm.loop.unroll.count");
        match count.and_then(|entry| facts.module().md_int(entry, 1)?.to_u64()) {
            _ if has(DISABLE) => forbidden(DISABLE),
            Some(1) => forbidden("llvm.loop.unroll.count 1"),
            Some(copies @ 2..) => Ok(Request::Count(copies)),
            _ if has("llvm.loop.unroll.full") => Ok(Request::Full),
            _ if has("llvm.loop.unroll.enable") => Ok(Request::Enable),
            _ if has("llvm.loop.disable_nonforced") => forbidden("llvm.loop.disable_nonforced"),
            _ => Ok(Request::None),
        }
    }

    pub fn forbids_remainder(facts: Facts, latch: BlockId) -> bool {
        facts.loop_property(latch, "llvm.loop.unroll.runtime.disable").is_some()
    }
}

/// The marking for the `part` of a loop that is `unrolled` or the `remainder`.
///
/// It is what the program has laid down for that part. If it has not, the old one stays, but forbids unrolling.
pub(super) fn after_unrolling(facts: Facts, latch: BlockId, part: &str) -> MdId {
    let (module, metadata) = (facts.module(), &facts.module().metadata);
    let followup = |part: &str| facts.loop_property(latch, &format!("llvm.loop.unroll.followup_{part}"));
    let followups: Vec<MdId> = ["all", part].into_iter().filter_map(followup).collect();
    let entries = |node: MdId| metadata[node].operands().iter().skip(1).copied();
    if !followups.is_empty() {
        return unique(module, followups.into_iter().flat_map(entries));
    }
    let is_spent = |entry: &MdOperand| {
        entry
            .as_node()
            .and_then(|it| module.md_string(it, 0))
            .is_some_and(|it| it.starts_with(b"llvm.loop.unroll."))
    };
    let old = facts.metadata(facts.func().terminator(latch), MdKind::Loop).into_iter().flat_map(entries);
    let disable = metadata.tuple(&[MdOperand::String(module.symbols.intern(DISABLE))]);
    unique(module, old.filter(|entry| !is_spent(entry)).chain([MdOperand::Node(disable)]))
}
