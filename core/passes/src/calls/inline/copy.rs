//! What changes in the instructions of a callee as they are copied into its caller.

use passlens_ir::{DebugRecord, Inst, InstId, Intrinsic, MdKind, Module, Op, Tail, Value};

use super::callee::Callee;
use super::locations::Locations;
use super::scopes::Scopes;
use crate::{Adapter, Editor};

pub(super) struct AtCall<'a> {
    callee: &'a Callee,
    locations: Locations,
    scopes: Scopes,
    /// The landing pad of the call, if it is an `invoke`.
    outer_pad: Option<InstId>,
}

impl<'a> AtCall<'a> {
    pub fn new(editor: &mut Editor, call: InstId, callee: &'a Callee) -> Self {
        let func = editor.func();
        let outer_pad = func.named_blocks(call).get(1).map(|&unwind| func.first_non_phi(unwind));
        let locations = Locations::new(editor.facts(), call);
        Self { callee, locations, scopes: Scopes::declare(editor, call, callee), outer_pad }
    }
}

impl Adapter for AtCall<'_> {
    fn adapt_inst(&mut self, editor: &Editor, original: InstId, copy: &mut Inst, operands: &mut Vec<Value>) {
        let (module, is_slot) = (editor.module, matches!(copy.op, Op::Alloca { .. }));
        copy.location = self.locations.of(module, copy.location).filter(|_| !is_slot);
        copy.metadata = module.metadata.with(copy.metadata, MdKind::DiAssignId, None);
        copy.metadata = self.locations.in_loop_marking(module, copy.metadata);
        copy.metadata = self.scopes.tag(module, copy.metadata, self.callee.noalias.of(original));
        if module.intrinsic(&self.callee.body, original) == Some(Intrinsic::NoaliasScopeDecl) {
            operands[1] = self.scopes.declared(module, operands[1]);
        }
        // `tail` promised to leave the callee's slots alone, which says nothing of the caller's.
        if let Some(call) = copy.op.call_mut().filter(|call| call.tail == Tail::Tail) {
            call.tail = Tail::Unmarked;
        }
        // An inner pad must now stop whatever the outer one would have.
        if let (Op::LandingPad { cleanup }, Some(outer)) = (&mut copy.op, self.outer_pad) {
            *cleanup |= editor.func()[outer].op == Op::LandingPad { cleanup: true };
            operands.extend_from_slice(editor.func().operands(outer));
        }
    }

    fn adapt_record(&mut self, module: &Module, record: DebugRecord) -> Option<DebugRecord> {
        self.locations.in_record(module, record)
    }
}
