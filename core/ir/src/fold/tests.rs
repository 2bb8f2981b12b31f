//! Cases that the fixtures of `instsimplify` cannot show, because they never reach the output.

use super::*;
use crate::BinOp;

#[test]
fn undefined_division_has_no_result() {
    let module = Module::default();
    let constants = &module.constants;
    let [min, minus_one, zero] = [-128, -1, 0].map(|value| constants.int(TypeId::I8, value));
    let (undef, poison) = (constants.undef(TypeId::I8), constants.poison(TypeId::I8));
    let divide =
        |op, operands: [ConstId; 2]| fold(&module, Op::Binary(op), Flags::empty(), TypeId::I8, &operands);
    for operands in
        [[min, minus_one], [min, zero], [min, undef], [min, poison], [poison, zero], [undef, minus_one]]
    {
        assert_eq!(divide(BinOp::SDiv, operands), None);
        assert_eq!(divide(BinOp::SRem, operands), None);
    }
    assert_eq!(divide(BinOp::UDiv, [min, minus_one]), Some(zero));
}

#[test]
fn a_read_may_span_members_and_padding() {
    let module = Module::default();
    let constants = &module.constants;
    let fields = [TypeId::I8, TypeId::I16].into();
    let ty = module.types.intern(Type::Struct(crate::StructType { name: None, fields, packed: false }));
    let contents =
        constants.aggregate(ty, &[constants.int(TypeId::I8, 0x11), constants.int(TypeId::I16, 0x3322)]);
    let read = |ty, offset| read_constant(&module, contents, ty, offset);
    assert_eq!(read(TypeId::I32, 0), Some(constants.int(TypeId::I32, 0x3322_0011)));
    assert_eq!(read(TypeId::I8, 3), Some(constants.int(TypeId::I8, 0x33)));
    assert_eq!(read(TypeId::I16, 3), None);
}
