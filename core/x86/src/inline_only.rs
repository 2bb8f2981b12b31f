//! Functions that are both `available_externally` and `alwaysinline`.
//!
//! LLVM inlines them even when it does not optimize, so libraries such as libstdc++ need not define them, and
//! some do not. A call that is still there therefore goes to a local copy.

use std::borrow::Cow;
use std::sync::Arc;

use passlens_ir::{Flag, Function, Global, GlobalId, InstId, Linkage, Module, Name};
use rustc_hash::FxHashMap;

fn is_inline_only(module: &Module, id: GlobalId) -> bool {
    module[id].linkage == Linkage::AvailableExternally
        && module.attrs_of(id).function.has(Flag::AlwaysInline)
        && module.body(id).is_some_and(|body| !body.blocks().any(|block| body[block].address_taken))
}

fn calls(module: &Module, func: &Function) -> Vec<(InstId, GlobalId)> {
    let call = |inst| Some((inst, module.call_site(func, inst)?.function?));
    func.all_insts().filter_map(call).filter(|&(_, callee)| is_inline_only(module, callee)).collect()
}

fn add_copy(module: &mut Module, original: GlobalId) -> GlobalId {
    let mut name = format!("{}.inline", module.name_of(original));
    while module.find_global(&name).is_some() {
        name.push('_');
    }
    let name = Name::Text(module.symbols.intern(name.as_bytes()));
    let copy = module.add_global(Global { name, linkage: Linkage::Internal, ..module[original].clone() });
    module.set_body(Arc::new(module.body(original).expect("a definition").with_id(copy)));
    copy
}

pub fn call_copies(module: &mut Cow<Module>) {
    if !module.functions().any(|func| is_inline_only(module, func.id())) {
        return;
    }
    let (module, mut copies) = (module.to_mut(), FxHashMap::default());
    let mut pending: Vec<GlobalId> = module.functions().map(|func| func.id()).collect();
    pending.retain(|&id| module[id].linkage != Linkage::AvailableExternally);
    while let Some(id) = pending.pop() {
        let mut body = module.body(id).expect("a definition").clone();
        for (inst, callee) in calls(module, &body) {
            let copy = *copies.entry(callee).or_insert_with(|| {
                pending.push(add_copy(module, callee));
                pending[pending.len() - 1]
            });
            Arc::make_mut(&mut body).set_operand(inst, 0, module.address_of(copy).into());
        }
        module.set_body(body);
    }
}
