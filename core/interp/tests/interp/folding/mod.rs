//! The constant folder and the interpreter give every operation the same meaning.

mod operations;

use passlens_interp::{Ending, Val};
use passlens_ir::float::Float;
use passlens_ir::fold::{fold, fold_intrinsic};
use passlens_ir::{ConstId, Module, TypeId};

use self::operations::{FLOATS, cases, machine_for, value_of};
use crate::parse;

/// The Language Reference leaves open which NaN a result is.
fn is_same(module: &Module, ty: TypeId, left: &Val, right: &Val) -> bool {
    let kind = module.types.float_kind(module.types.scalar(ty));
    let is_nan = |value: &Val| {
        let float = kind.and_then(|kind| Float::new(kind, value.bits(kind.bits())?.value.to_u128()?));
        float.is_some_and(Float::is_nan)
    };
    left == right || left.lanes().iter().chain(right.lanes()).all(is_nan)
}

fn compare_function(ir: &str) {
    let module = parse(ir);
    let func = module.body(module.find_global("f").unwrap()).unwrap();
    let inst = func.all_insts().next().unwrap();
    let (operation, call) = (&func[inst], module.call_site(func, inst));
    let mut machine = machine_for(&module, func);
    let mut folded_any = false;
    for case in cases(&module, func) {
        let mut args = case.iter().copied();
        let operands = call.map_or(func.operands(inst), |call| call.args).iter();
        let operands: Vec<ConstId> =
            operands.filter_map(|it| it.as_const().or_else(|| args.next())).collect();
        let folded = match call {
            Some(call) => fold_intrinsic(&module, call.intrinsic().unwrap(), operation.ty, &operands),
            None => fold(&module, operation.op, operation.flags, operation.ty, &operands),
        };
        let args: Vec<Val> = case.iter().map(|&arg| value_of(&module, arg)).collect();
        machine.call_function(func.id(), &args);
        let (folded, ending) = (folded.map(|it| value_of(&module, it)), machine.finish());
        let agree = match (&folded, ending) {
            (Some(folded), Ending::Returned(run)) => is_same(&module, operation.ty, folded, run),
            // It declines what targets disagree on, such as subnormal numbers, and intrinsics of poison.
            (None, Ending::Returned(_)) => call.is_some() || FLOATS.iter().any(|float| ir.contains(float)),
            (None, Ending::Undefined(_)) => true,
            _ => false,
        };
        assert!(agree, "{ir}\non {args:?}\nfolds to {folded:?}\nand runs to {ending:?}");
        folded_any |= folded.is_some();
    }
    assert!(folded_any, "{ir}\nis never folded");
}
