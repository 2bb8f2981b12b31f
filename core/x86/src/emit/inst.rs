//! One instruction, in AT&T or Intel syntax. Before allocation, registers are `v1`, `v2` and so on, and
//! an instruction that overwrites an operand shows both its old and its new name.

use passlens_ir::{Flag, GlobalId};
use smallvec::SmallVec;

use super::{Body, Emitter, Syntax, binds_locally};
use crate::machine::{Address, Arg, Base, Implicit, Inst, Label, Op, Reg, Size, X87};

fn int_suffix(size: Size) -> &'static str {
    ["b", "w", "l", "q", ""][size as usize]
}

fn float_suffix(size: Size) -> &'static str {
    if size == Size::Long { "ss" } else { "sd" }
}

/// With the registers that it names. AT&T syntax swaps the names of the two orders of subtraction and division.
fn x87_mnemonic(op: X87, size: Size, is_att: bool) -> [&'static str; 3] {
    let either = |att, intel| if is_att { att } else { intel };
    let suffix = either(["", "", "s", "l", "t"][size as usize], "");
    let whole = match op {
        X87::Load => return ["fld", suffix, ""],
        X87::Store => return ["fstp", suffix, ""],
        X87::Drop => either("fstp\t%st(0)", "fstp\tst(0)"),
        X87::Sqrt => "fsqrt",
        X87::Add => either("faddp\t%st, %st(1)", "faddp\tst(1), st"),
        X87::Subtract => either("fsubrp\t%st, %st(1)", "fsubp\tst(1), st"),
        X87::Multiply => either("fmulp\t%st, %st(1)", "fmulp\tst(1), st"),
        X87::Divide => either("fdivrp\t%st, %st(1)", "fdivp\tst(1), st"),
        X87::Compare => either("fucomip\t%st(1), %st", "fucomip\tst, st(1)"),
    };
    [whole, "", ""]
}

/// The parts of the mnemonic.
fn mnemonic(inst: &Inst, syntax: Syntax) -> [&'static str; 3] {
    use Op::*;
    let (stem, size, is_att) = (<&str>::from(inst.op), inst.size, syntax == Syntax::Att);
    let sized = |size| if is_att { int_suffix(size) } else { "" };
    let by_size = |long, quad| [if size == Size::Long { long } else { quad }, "", ""];
    match inst.op {
        Mov if matches!(inst.args[0], Arg::Imm(value) if i32::try_from(value).is_err()) => {
            ["movabs", sized(size), ""]
        }
        Movzx(Size::Long) => ["mov", sized(size), ""],
        Movzx(from) | Movsx(from) if is_att => [&stem[..4], int_suffix(from), int_suffix(size)],
        Movsx(Size::Long) => ["movsxd", "", ""],
        Set(cond) | Branch(cond) => [stem, cond.into(), ""],
        Cmov(cond) => [stem, cond.into(), sized(size)],
        SignFill if is_att => by_size("cltd", "cqto"),
        SignFill => by_size("cdq", "cqo"),
        Packed(op) => [op.mnemonic(), "", ""],
        Shufps(_) => [stem, "", ""],
        X87(op) => x87_mnemonic(op, size, is_att),
        Transfer => by_size("movd", "movq"),
        FloatToFloat => by_size("cvtsd2ss", "cvtss2sd"),
        IntToFloat(from) => ["cvtsi2", float_suffix(size), sized(from)],
        FloatToInt(from) => ["cvtt", float_suffix(from), "2si"],
        FloatMov | FloatAdd | FloatSub | FloatMul | FloatDiv | Sqrt | Ucomi => [stem, float_suffix(size), ""],
        Movzx(_) | Movsx(_) | Movaps | Movups | Andps | Orps | Xorps | Clear | Mfence | Prefetcht0 | Nop
        | ProbeTop | Int3 | Trap | Call | ColdCall | CallReturningTwice | Arguments | Undefined => {
            [stem, "", ""]
        }
        op if op.is_directive() || op.leaves_function() || op.goes_to_successor() => [stem, "", ""],
        _ => [stem, sized(size), ""],
    }
}

/// In Intel's order, the destination first.
fn operands(inst: &Inst) -> SmallVec<[(Arg, Size); 3]> {
    let result = inst.result.map(|result| (result.into(), inst.size));
    let is_implied = inst.tied && inst.result.is_some_and(|result| !result.is_virtual());
    let args = (usize::from(is_implied)..2).map(|position| (inst.args[position], inst.arg_size(position)));
    let mut operands: SmallVec<_> =
        result.into_iter().chain(args.filter(|(arg, _)| *arg != Arg::None)).collect();
    match inst.op {
        Op::Clear if !inst.result.is_some_and(Reg::is_virtual) => operands.extend(result),
        Op::Xadd => operands.reverse(),
        Op::Shufps(order) => operands.push((Arg::Imm(order.into()), Size::Byte)),
        _ => {}
    }
    operands
}

impl Emitter<'_> {
    pub(super) fn inst(&mut self, body: Body, block: Label, inst: &Inst) {
        if let (Op::Assembly, Arg::Imm(index)) = (inst.op, inst.args[0]) {
            return self.inline_assembly(&body.code.assemblies[index as usize]);
        }
        self.text.push('\t');
        self.text.extend(mnemonic(inst, self.syntax));
        let mut operands = operands(inst);
        if self.syntax == Syntax::Att && !inst.op.is_directive() {
            operands.reverse();
        }
        for (position, (arg, size)) in operands.into_iter().enumerate() {
            self.text += if position == 0 { "\t" } else { ", " };
            self.operand(body, inst.op, arg, size);
        }
        if body.frame.is_none() {
            self.reg_list(if inst.op == Op::Jump { &body.code.blocks[block].args } else { &[] });
            self.implicit_operands(body.code.implicit_of(inst));
        }
        self.text.push('\n');
    }

    fn inline_assembly(&mut self, text: &str) {
        match self.syntax {
            _ if text.trim().is_empty() => self.directive(format_args!("# empty inline assembly")),
            Syntax::Att => self.directive(format_args!("{text}")),
            Syntax::Intel => self.directive(format_args!(".att_syntax\n\t{text}\n\t.intel_syntax noprefix")),
        }
    }

    /// The parameters of a block, or the values passed to them.
    pub(super) fn reg_list(&mut self, regs: &[Reg]) {
        for (position, &reg) in regs.iter().enumerate() {
            self.text += if position == 0 { "(" } else { ", " };
            self.reg(reg, Size::Quad);
        }
        self.text += if regs.is_empty() { "" } else { ")" };
    }

    fn implicit_operands(&mut self, operands: &[Implicit]) {
        for (position, operand) in operands.iter().enumerate() {
            self.text += if position == 0 { "\t# " } else { ", " };
            let (to, from) =
                if operand.is_written { (operand.value, operand.reg) } else { (operand.reg, operand.value) };
            self.reg(to, Size::Quad);
            self.text += " = ";
            self.reg(from, Size::Quad);
        }
    }

    fn operand(&mut self, body: Body, op: Op, arg: Arg, size: Size) {
        let is_att = self.syntax == Syntax::Att;
        let arg = match arg {
            Arg::Function(function) if self.is_bound_at_load(function) => {
                Address::new(Base::Got(function), 0).into()
            }
            _ => arg,
        };
        let is_indirect = op.is_call() || matches!(op, Op::TailCall | Op::IndirectJump);
        if is_att && is_indirect && matches!(arg, Arg::Reg(_) | Arg::Mem(_)) {
            self.text.push('*');
        }
        match arg {
            Arg::None => {}
            Arg::Reg(reg) => self.reg(reg, size),
            Arg::Imm(value) => {
                self.text += if is_att && !op.is_directive() { "$" } else { "" };
                self.number(value);
            }
            Arg::Mem(address) => {
                let address = body.frame.map_or(address, |frame| frame.resolve(address));
                if is_att {
                    self.att_address(body, address)
                } else {
                    self.intel_address(body, op, address, size)
                }
            }
            Arg::ProbeTop => self.text += "2b",
            Arg::Label(label) => self.label(body, label),
            Arg::Function(function) => {
                self.text += self.symbols.reference(function);
                self.text += if binds_locally(&self.module[function]) { "" } else { "@PLT" };
            }
            Arg::Runtime(name) => self.text.extend([name, "@PLT"]),
        }
    }

    /// A call of a `nonlazybind` function goes through the global offset table, and not through a stub.
    fn is_bound_at_load(&self, function: GlobalId) -> bool {
        self.module.attrs_of(function).function.has(Flag::NonLazyBind)
            && !binds_locally(&self.module[function])
    }

    fn reg(&mut self, reg: Reg, size: Size) {
        self.text += if self.syntax == Syntax::Att { "%" } else { "" };
        if reg.is_virtual() {
            self.text.push('v');
            let next = self.virtual_numbers.len() as u32 + 1;
            let number = *self.virtual_numbers.entry(reg.number()).or_insert(next);
            self.number(number);
        } else {
            self.text += reg.name(size);
        }
    }

    /// A base that is not a register.
    fn named_base(&mut self, body: Body, base: Base) {
        match base {
            Base::Global(global) => self.text += self.symbols.reference(global),
            Base::Got(global) => self.text.extend([self.symbols.reference(global), "@GOTPCREL"]),
            Base::ThreadOffset(global) => self.text.extend([self.symbols.reference(global), "@GOTTPOFF"]),
            Base::BlockAddress(function, block) => self.block_address(function, block),
            Base::Constant(number) => self.numbered(body, ".LCPI", number),
            Base::JumpTable(number) => self.numbered(body, ".LJTI", number),
            Base::Slot(slot) => self.text += &slot.to_string(),
            Base::Incoming => self.text += "incoming",
            Base::AboveOutgoing => self.text += "top",
            Base::Reg(_) | Base::Spill(_) | Base::Saved(_) | Base::ThreadPointer => {
                unreachable!("{base:?} has no name")
            }
        }
    }

    fn att_address(&mut self, body: Body, Address { base, index, scale, offset }: Address) {
        match base {
            Base::ThreadPointer => {
                self.text += "%fs:";
                return self.number(offset);
            }
            Base::Reg(_) if offset == 0 => {}
            Base::Reg(_) => self.number(offset),
            _ => {
                self.named_base(body, base);
                self.addend(offset.into());
            }
        }
        self.text.push('(');
        match base {
            Base::Reg(reg) => self.reg(reg, Size::Quad),
            _ => self.text += if base.is_symbol() { "%rip" } else { "%rsp" },
        }
        if let Some(index) = index {
            self.text.push(',');
            self.reg(index, Size::Quad);
            if scale > 1 {
                self.text.push(',');
                self.number(scale);
            }
        }
        self.text.push(')');
    }

    fn intel_address(
        &mut self,
        body: Body,
        op: Op,
        Address { base, index, scale, offset }: Address,
        size: Size,
    ) {
        if op != Op::Lea {
            let widest = if matches!(op, Op::X87(_)) { "tbyte" } else { "xmmword" };
            self.text.extend([["byte", "word", "dword", "qword", widest][size as usize], " ptr "]);
        }
        if base == Base::ThreadPointer {
            self.text += "fs:";
            return self.number(offset);
        }
        self.text += if base.is_symbol() { "[rip + " } else { "[" };
        match base {
            Base::Reg(reg) => self.reg(reg, Size::Quad),
            _ => self.named_base(body, base),
        }
        if let Some(index) = index {
            self.text += " + ";
            self.reg(index, Size::Quad);
            if scale > 1 {
                self.text.push('*');
                self.number(scale);
            }
        }
        if offset != 0 {
            self.text += if offset > 0 { " + " } else { " - " };
            self.number(offset.unsigned_abs());
        }
        self.text.push(']');
    }
}
