//! Offsets in addresses: two constant ones become one, one is taken out of an index, or a difference finds one.

use passlens_ir::{BinOp, CastOp, Flags, GepStep, InsertPoint, Inst, InstId, Op, TypeId, Value};

use super::Combined;
use crate::Editor;

/// An index with fewer uses is unlikely to have neighbours that could share an address.
const BUSY_INDEX: usize = 4;

pub(super) fn add_offsets(editor: &mut Editor, outer: InstId) -> Option<()> {
    let (module, func) = (editor.module, editor.func());
    let inner = func.operands(outer)[0].as_inst()?;
    let offset = |gep: InstId| match func[gep].op {
        Op::Gep { source } if func[gep].ty == TypeId::PTR => {
            module.gep_constant_offset(source, &func.operands(gep)[1..], 0)
        }
        _ => None,
    };
    let (first, second) = (offset(inner)?, offset(outer)?);
    let (sum, index_type) = (first.checked_add(second)?, module.types.int(module.layout.index_bits(0)));
    // Both ends are in bounds if both steps are. The other promises hold of steps that go one way.
    let common = func[outer].flags & func[inner].flags;
    let is_exact = module.layout.index_bits(0) == 64 || i16::try_from(sum).is_ok();
    let flags = match (is_exact, first >= 0 && second >= 0) {
        (true, true) => common,
        (true, false) if common.contains(Flags::INBOUNDS) => Flags::INBOUNDS,
        _ => Flags::empty(),
    };
    let operands = [func.operands(inner)[0], module.constants.int(index_type, sum).into()];
    let gep = Inst { op: Op::Gep { source: TypeId::I8 }, flags, ..func[outer] };
    editor.commit(outer, Combined::Offsets { outer, inner }, |editor, _| {
        let new = editor.insert(gep, &operands, InsertPoint::Before(outer));
        editor.replace(outer, new.into());
    })
}

/// `&a[i + 3]` becomes `&a[i] + 3`, so that `gvn` lets it share all but the last step with `&a[i + 4]`.
pub(super) fn take_offset_out(editor: &mut Editor, gep: InstId) -> Option<()> {
    let (module, func) = (editor.module, editor.func());
    let (Op::Gep { source }, [_, indices @ ..]) = (func[gep].op, func.operands(gep)) else { return None };
    let private = |value: Value| value.as_inst().filter(|&inst| func.only_use(inst).is_some());
    let index = private(*indices.last()?).filter(|&index| func[index].ty == TypeId::I64)?;
    let is_extended = func[index].op == Op::Cast(CastOp::SExt)
        || func[index].op == Op::Cast(CastOp::ZExt) && func[index].flags.contains(Flags::NNEG);
    let sum = match is_extended {
        true => private(func.operands(index)[0]).filter(|&sum| func[sum].flags.contains(Flags::NSW))?,
        false => index,
    };
    let (Op::Binary(BinOp::Add), &[variable, constant]) = (func[sum].op, func.operands(sum)) else {
        return None;
    };
    let addend = module.constants.as_int(constant)?.to_i64()?;
    let &GepStep::Scaled { stride, .. } = module.gep_steps(source, indices)?.last()? else { return None };
    let offset = addend.checked_mul(stride.try_into().ok()?)?;
    func.uses(variable)
        .nth(BUSY_INDEX - 1)
        .filter(|_| func[gep].ty == TypeId::PTR && module.layout.index_bits(0) == 64)?;
    // `&a[i]` may lie outside the object, although `&a[i + 3]` does not.
    let (plain, place) = (Inst { flags: Flags::empty(), ..func[gep] }, InsertPoint::Before(gep));
    let (extension, mut operands) = (func[index], func.operands(gep).to_vec());
    editor.commit(gep, Combined::OffsetOutOfIndex { gep, sum }, |editor, _| {
        let extension = Inst { op: Op::Cast(CastOp::SExt), flags: Flags::empty(), ..extension };
        operands.pop();
        operands.push(if is_extended {
            editor.insert(extension, &[variable], place).into()
        } else {
            variable
        });
        let name = editor.derived_name(plain.name, ".base");
        let base = editor.insert(Inst { name, ..plain }, &operands, place);
        let offset = module.constants.int(TypeId::I64, offset).into();
        let new = editor.insert(
            Inst { op: Op::Gep { source: TypeId::I8 }, ..plain },
            &[base.into(), offset],
            place,
        );
        editor.replace(gep, new.into());
    })
}

/// `&p[i] - p` is `i` times the size of an element. This is how a slice or a vector knows its length.
pub(super) fn subtract_addresses(editor: &mut Editor, difference: InstId) -> Option<()> {
    let (module, func) = (editor.module, editor.func());
    let address = |at: usize| {
        let cast = func.operands(difference)[at].as_inst()?;
        (func[cast].op == Op::Cast(CastOp::PtrToInt)).then(|| func.operands(cast)[0])
    };
    let (gep, base) = (address(0)?.as_inst()?, address(1)?);
    let (Op::Gep { source }, &[start, index]) = (func[gep].op, func.operands(gep)) else { return None };
    let is_plain = func[gep].ty == TypeId::PTR
        && [func[difference].ty, editor.facts().type_of(index)] == [TypeId::I64; 2]
        && [module.layout.pointer_bits(0), module.layout.index_bits(0)] == [64; 2];
    let stride = module.layout.alloc_size(source).filter(|_| is_plain && start == base)?.try_into().ok()?;
    // What the address promises of its offset, the product may promise too.
    let mut flags = func[gep].flags & Flags::NUW;
    flags.set(Flags::NSW, func[gep].flags.contains(Flags::NUSW));
    let stride = module.constants.int(TypeId::I64, stride).into();
    editor.commit(difference, Combined::DistanceFromBase { difference, gep }, |editor, _| {
        editor.update(difference, |inst| (inst.op, inst.flags) = (Op::Binary(BinOp::Mul), flags));
        editor.set_operand(difference, 0, index);
        editor.set_operand(difference, 1, stride);
    })
}
