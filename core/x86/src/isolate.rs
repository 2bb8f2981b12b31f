//! Puts a copy between a long-lived value and each fixed register that it enters or leaves.
//!
//! The allocator splits a live range only twice before it gives up and reloads at every use. Without the
//! copies, a value that arrives in `rdi`, outlives a call and leaves in `rsi` spends both splits on that.

use crate::machine::{Code, Inst, Op, Reg, Size};

pub fn isolate_fixed_registers(code: &mut Code, spare: &mut Vec<Inst>) {
    let Some(outlives_call) = outliving_calls(code) else { return };
    std::mem::swap(&mut code.insts, spare);
    code.insts.clear();
    for position in 0..code.order.len() {
        let (label, start) = (code.order[position], code.insts.len());
        for inst in spare[code.blocks[label].insts.clone()].iter().filter(|inst| inst.op != Op::Removed) {
            let copy_around = |code: &mut Code, is_written: bool| {
                for index in inst.implicit.0 as usize..inst.implicit.1 as usize {
                    let operand = code.implicit[index];
                    if operand.is_written == is_written
                        && inst.op != Op::ColdCall
                        && outlives_call.get(operand.value.number()) == Some(&true)
                    {
                        insert_copy(code, index, inst);
                    }
                }
            };
            copy_around(code, false);
            code.insts.push(*inst);
            if inst.op != Op::Invoke {
                copy_around(code, true);
            }
        }
        code.blocks[label].insts = start..code.insts.len();
    }
}

fn insert_copy(code: &mut Code, index: usize, beside: &Inst) {
    let operand = code.implicit[index];
    let fixed = code.new_reg(operand.value.is_sse());
    code.reg_values[fixed.number()] = code.reg_values[operand.value.number()];
    code.implicit[index].value = fixed;
    let (to, from) = if operand.is_written { (operand.value, fixed) } else { (fixed, operand.value) };
    let op = if to.is_sse() { Op::Movaps } else { Op::Mov };
    code.insts.push(Inst { origin: beside.origin, ..Inst::unary(op, Size::Quad, to, from) });
}

/// By register number, a guess at whether it is live across a call. `None` if there are no calls.
fn outliving_calls(code: &Code) -> Option<Vec<bool>> {
    let (mut outlives, mut calls) = (vec![false; code.reg_count()], 0u32);
    // How many calls came before each definition, and how many loops are around it.
    let mut born = vec![(0, 0); code.reg_count()];
    for &label in &code.order {
        let block = &code.blocks[label];
        block.params.iter().for_each(|param| born[param.number()] = (calls, block.depth));
        let mut read = |reg: Reg, calls, born: &[(u32, u32)]| {
            let (calls_before, depth) = born[reg.number()];
            outlives[reg.number()] |= calls_before < calls || depth < block.depth;
        };
        for inst in code.insts_of(label) {
            code.for_each_read(inst, |reg| read(reg, calls, &born));
            calls += u32::from(inst.op.clobbers_registers());
            code.written_by(inst).for_each(|reg| born[reg.number()] = (calls, block.depth));
        }
        block.args.iter().for_each(|&arg| read(arg, calls, &born));
    }
    // The allocator joins a parameter with the values that are passed to it.
    for block in
        code.order.iter().rev().map(|&label| &code.blocks[label]).filter(|block| !block.args.is_empty())
    {
        for (arg, param) in block.args.iter().zip(&code.blocks[block.successors[0].to].params) {
            let either = outlives[arg.number()] || outlives[param.number()];
            (outlives[arg.number()], outlives[param.number()]) = (either, either);
        }
    }
    (calls > 0).then_some(outlives)
}
