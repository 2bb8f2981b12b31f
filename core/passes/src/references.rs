//! Which globals a global names.

use passlens_ir::{ConstId, ConstKind, GlobalId, GlobalKind, MdOperand, Module};
use rustc_hash::FxHashSet;

/// The constants in a global's initializer, or in its header and body.
pub fn constants_of(module: &Module, global: GlobalId) -> Vec<ConstId> {
    match &module[global].kind {
        GlobalKind::Variable(variable) => variable.initializer.into_iter().collect(),
        GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target } => vec![*target],
        GlobalKind::Function(header) => {
            let Some(func) = module.body(global) else { return Vec::new() };
            let mut constants = Vec::with_capacity(func.inst_capacity());
            func.all_insts()
                .for_each(|inst| constants.extend(func.operands(inst).iter().filter_map(|it| it.as_const())));
            constants.extend([header.personality, header.prefix, header.prologue].into_iter().flatten());
            constants
        }
    }
}

/// The globals in those constants that are not `seen` yet, each with whether a block of it is named.
pub fn globals_in(
    module: &Module,
    mut pending: Vec<ConstId>,
    seen: &mut FxHashSet<ConstId>,
) -> Vec<(GlobalId, bool)> {
    let mut globals = Vec::new();
    while let Some(constant) = pending.pop() {
        match &module.constants[constant].kind {
            ConstKind::Int(_) | ConstKind::Zero => {}
            _ if !seen.insert(constant) => {}
            ConstKind::Global(global) | ConstKind::DsoLocalEquivalent(global) | ConstKind::NoCfi(global) => {
                globals.push((*global, false));
            }
            ConstKind::BlockAddress(function, _) => globals.push((*function, true)),
            ConstKind::Aggregate(parts) | ConstKind::PtrAuth(parts) => pending.extend(parts),
            ConstKind::Expr(expr) => pending.extend(&expr.operands),
            ConstKind::Splat(inner) | ConstKind::Metadata(MdOperand::Const(inner)) => pending.push(*inner),
            _ => {}
        }
    }
    globals
}
