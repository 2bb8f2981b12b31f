//! A noalias scope that a loop declares holds for one iteration, so each copy gets scopes of its own.

use passlens_analysis::Facts;
use passlens_ir::{ConstKind, InsertPoint, Inst, InstId, Intrinsic, MdId, MdKind, MdOperand, Module, Value};
use rustc_hash::FxHashMap;

use crate::editor::scopes::{as_argument, unique};
use crate::loops::shape::Shape;
use crate::{Adapter, Editor};

/// Each declared scope, and the one that stands for it in this copy.
#[derive(Default)]
pub(super) struct FreshScopes(FxHashMap<MdId, MdId>);

fn declared_list(facts: Facts, inst: InstId) -> Option<MdId> {
    let site = facts.call_site(inst).filter(|site| site.intrinsic() == Some(Intrinsic::NoaliasScopeDecl))?;
    let &ConstKind::Metadata(list) = facts.module().constants.kind_of(site.args[0])? else { return None };
    list.as_node()
}

impl FreshScopes {
    pub fn new(facts: Facts, shape: &Shape) -> Self {
        let (module, mut fresh) = (facts.module(), FxHashMap::default());
        let insts = shape.blocks.iter().flat_map(|&block| facts.func().insts(block));
        for scope in
            insts.filter_map(|inst| declared_list(facts, inst)).flat_map(|it| module.metadata[it].children())
        {
            fresh.insert(scope, unique(module, module.metadata[scope].operands().iter().skip(1).copied()));
        }
        Self(fresh)
    }

    fn renewed(&self, module: &Module, list: MdId) -> Vec<MdOperand> {
        let renew = |scope| MdOperand::Node(self.0.get(&scope).copied().unwrap_or(scope));
        module.metadata[list].children().map(renew).collect()
    }

    /// For a loop that stays as the first of its copies. Code after it may rely on the old scopes as those of
    /// the last iteration, so their declarations stay.
    pub fn renew_in_place(&mut self, editor: &mut Editor, shape: &Shape) {
        let blocks = shape.blocks.iter().take_while(|_| !self.0.is_empty());
        for inst in blocks.flat_map(|&block| editor.func().insts(block)).collect::<Vec<_>>() {
            let (mut data, mut operands) = (editor.func()[inst], editor.func().operands(inst).to_vec());
            self.adapt_inst(editor, inst, &mut data, &mut operands);
            if operands == editor.func().operands(inst) {
                editor.update(inst, |inst| *inst = data);
            } else {
                editor.clone_with(inst, None, &operands, InsertPoint::After(inst));
            }
        }
    }
}

impl Adapter for FreshScopes {
    fn adapt_inst(&mut self, editor: &Editor, original: InstId, copy: &mut Inst, operands: &mut Vec<Value>) {
        if self.0.is_empty() {
            return;
        }
        let (module, metadata) = (editor.module, &editor.module.metadata);
        for kind in [MdKind::AliasScope, MdKind::Noalias] {
            if let Some(list) = metadata.get(copy.metadata, kind) {
                copy.metadata =
                    metadata.with(copy.metadata, kind, Some(metadata.tuple(&self.renewed(module, list))));
            }
        }
        if let Some(list) = declared_list(editor.facts(), original) {
            operands[1] = as_argument(module, &self.renewed(module, list));
        }
    }
}
