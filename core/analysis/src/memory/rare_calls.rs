//! Finds the few calls that change the rules for a whole function.
//!
//! Instruction ids only grow, so after an edit only the new ones have to be looked at.

use std::cell::RefCell;

use cranelift_entity::EntityRef;
use passlens_ir::{ConstKind, Flag, InstId, Intrinsic, MdId, MdOperand};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Analysis, Facts, Validity};

#[derive(Default)]
struct RareCalls {
    scanned: usize,
    returns_twice: Vec<InstId>,
    scope_declarations: FxHashMap<MdId, SmallVec<[InstId; 1]>>,
}

impl Analysis for RefCell<RareCalls> {
    const VALIDITY: Validity = Validity::Pass;

    fn compute(_: Facts) -> Self {
        Self::default()
    }
}

impl Facts<'_> {
    /// A call such as `setjmp`, to which any later call may jump back.
    pub fn returns_twice_call(self) -> Option<InstId> {
        self.ask_rare_calls(|calls| {
            calls.returns_twice.iter().copied().find(|&call| self.func.has_inst(call))
        })
    }

    /// The calls of `llvm.experimental.noalias.scope.decl` that name `scope`.
    pub(super) fn scope_declarations(self, scope: MdId) -> SmallVec<[InstId; 1]> {
        let mut calls =
            self.ask_rare_calls(|calls| calls.scope_declarations.get(&scope).cloned().unwrap_or_default());
        calls.retain(|call| self.func.has_inst(*call));
        calls
    }

    fn ask_rare_calls<T>(self, question: impl FnOnce(&RareCalls) -> T) -> T {
        let cell = self.get::<RefCell<RareCalls>>();
        let mut calls = cell.borrow_mut();
        let new = std::mem::replace(&mut calls.scanned, self.func.inst_capacity())..self.func.inst_capacity();
        for site in new.filter_map(|index| self.call_site(InstId::new(index))) {
            if site.has(Flag::ReturnsTwice) {
                calls.returns_twice.push(site.inst);
            } else if site.intrinsic() == Some(Intrinsic::NoaliasScopeDecl)
                && let Some(ConstKind::Metadata(MdOperand::Node(list))) =
                    site.args.first().and_then(|&arg| self.module.constants.kind_of(arg))
            {
                for scope in self.scopes_in(*list) {
                    calls.scope_declarations.entry(scope).or_default().push(site.inst);
                }
            }
        }
        question(&calls)
    }
}
