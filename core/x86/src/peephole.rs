//! Shorter instructions for the same work, now that the registers are known.

use crate::machine::{Address, Arg, Base, Code, Cond, Inst, Op, Size};

pub fn improve(code: &mut Code) {
    for &label in &code.order {
        let insts = &mut code.insts[code.blocks[label].insts.clone()];
        let mut flags_are_live = false;
        for inst in insts.iter_mut().rev() {
            if let Some(better) = rewritten(inst, flags_are_live) {
                *inst = better.in_place_of(inst);
            }
            flags_are_live = inst.op.reads_flags() || flags_are_live && !inst.op.writes_flags();
        }
        for index in 1..insts.len() - 1 {
            if is_repeated_test(&insts[index - 1..]) {
                insts[index].remove();
            }
        }
    }
}

fn rewritten(inst: &Inst, flags_are_live: bool) -> Option<Inst> {
    let size = inst.size;
    let Some(result) = inst.result else {
        return match (inst.op, inst.args) {
            (Op::Cmp, [value @ Arg::Reg(_), Arg::Imm(0)]) => Some(Inst::effect(Op::Test, size, value, value)),
            (Op::Arguments, _) => Some(Inst::bare(Op::Removed)),
            _ => None,
        };
    };
    let add = |addend: Arg| Some(Inst::binary(Op::Add, size, result, result, addend));
    match (inst.op, inst.args) {
        (Op::Undefined, _) => Some(Inst::bare(Op::Removed)),
        (Op::Mov | Op::Movaps, [Arg::Reg(source), _]) if source == result => Some(Inst::bare(Op::Removed)),
        (Op::Add, [Arg::Reg(left), right]) if left == result => add(right),
        (Op::Add, [left, Arg::Reg(right)]) if right == result => add(left),
        (Op::Add, [Arg::Reg(left), Arg::Reg(right)]) => {
            Some(Inst::unary(Op::Lea, size, result, Address::indexed(Base::Reg(left), right, 1)))
        }
        (Op::Add, [Arg::Reg(left), Arg::Imm(right)]) => {
            Some(Inst::unary(Op::Lea, size, result, Address::new(Base::Reg(left), right as i32)))
        }
        _ if flags_are_live => None,
        (Op::Mov, [Arg::Imm(0), _]) => Some(Inst::binary(Op::Xor, Size::Long, result, result, result)),
        (Op::Lea, [Arg::Mem(Address { base, index, scale: 1, offset }), _]) if base == Base::Reg(result) => {
            match index {
                None => add(Arg::Imm(offset.into())),
                Some(index) if offset == 0 => add(index.into()),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether the second instruction compares with zero what the first computed, for a branch on equality.
fn is_repeated_test(insts: &[Inst]) -> bool {
    let [arithmetic, test, reader, ..] = insts else { return false };
    matches!(arithmetic.op, Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor | Op::Neg)
        && test.op == Op::Test
        && test.size == arithmetic.size
        && arithmetic.result.is_some_and(|result| test.args == [result.into(); 2])
        && matches!(reader.op, Op::Branch(Cond::E | Cond::Ne))
}
