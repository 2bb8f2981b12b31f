//! The declarations of intrinsics.

use crate::parse::records::debug_intrinsic;
use crate::parse::{Parsed, Parser, Span};
use crate::*;

impl Parser<'_> {
    pub(in crate::parse) fn upgrade_declarations(&mut self) {
        for id in self.module.globals().map(|(id, _)| id).collect::<Vec<_>>() {
            let name = self.module.name_of(id).into_owned();
            if debug_intrinsic(name.as_bytes()).is_some() {
                self.module.remove_global(id);
            } else if let GlobalKind::Function(header) = &mut self.module.global_mut(id).kind {
                header.intrinsic = Intrinsic::named(&name);
            }
        }
    }

    pub(in crate::parse) fn is_declared(&self, span: Span) -> Parsed<bool> {
        Ok(self.module.global_by_name(self.name_in(span)?).is_some())
    }

    pub(in crate::parse) fn declare_called_intrinsic(
        &mut self,
        span: Span,
        signature: TypeId,
    ) -> Parsed<GlobalId> {
        let intrinsic = Intrinsic::named(&self.module.symbols.text(self.symbol_in(span)));
        let header = FunctionHeader { intrinsic, ..FunctionHeader::default() };
        let global = Global::new(self.name_in(span)?, signature, GlobalKind::Function(header));
        Ok(self.module.add_global(global))
    }
}
