//! A function that is undefined on every input is refined by anything. Runs cannot show that, but its
//! first instructions may.

use passlens_ir::{Flag, Function, InstId, MemoryKind, Module, Op, Value};

pub(crate) fn is_always_undefined(module: &Module, func: &Function) -> bool {
    let may_stop = |&inst: &InstId| {
        func[inst].op.call().is_some() || func[inst].op.access().is_some_and(|it| it.volatile)
    };
    let mut certain = func.insts(func.entry()).take_while(|inst| !may_stop(inst));
    certain.any(|inst| match (func[inst].op, func.operands(inst)) {
        (Op::Unreachable, _) => true,
        (Op::CondBr | Op::Switch, &[condition, ..]) => module.constants.is_undef_or_poison(condition),
        (Op::Ret, &[result]) => {
            module.constants.is_undef_or_poison(result) && module.attrs_of(func.id()).ret.has(Flag::NoUndef)
        }
        (Op::Store(_), &[value, pointer]) => {
            module.layout.store_size(module.type_of(func, value)) > Some(0)
                && is_unwritable(module, func, pointer)
        }
        _ => false,
    })
}

fn is_unwritable(module: &Module, func: &Function, pointer: Value) -> bool {
    let attrs = module.attrs_of(func.id());
    match pointer {
        Value::Arg(arg) => {
            let param = attrs.param(arg.as_u32() as usize);
            param.has(Flag::ReadOnly)
                || param.has(Flag::ReadNone)
                || !attrs.function.memory().get(MemoryKind::Argument).writes()
        }
        Value::Inst(inst) => {
            matches!(func[inst].op, Op::Gep { .. })
                && func.operands(inst)[0]
                    .as_arg()
                    .is_some_and(|arg| is_unwritable(module, func, Value::Arg(arg)))
        }
        Value::Const(_) => false,
    }
}
