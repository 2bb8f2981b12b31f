//! Instructions.

use cranelift_entity::EntityRef;

use super::keywords::{FLAGS, names_in};
use super::writer::Writer;
use crate::*;

/// How LLVM continues a long instruction.
const NEXT_LINE: &str = "\n          ";

impl Writer<'_> {
    pub(super) fn inst(&mut self, id: InstId) {
        let func = self.locals.as_ref().map(|(func, _)| *func);
        let Some(func) = func.filter(|func| id.index() < func.inst_capacity()) else {
            return self.value(id.into());
        };
        let inst = &func[id];
        if inst.ty != TypeId::VOID {
            self.value(id.into());
            self.put(" = ");
        }
        self.put(match inst.op {
            Op::Call(Call { tail: Tail::Tail, .. }) => "tail call",
            Op::Call(Call { tail: Tail::MustTail, .. }) => "musttail call",
            Op::Call(Call { tail: Tail::NoTail, .. }) => "notail call",
            op => op.mnemonic(),
        });
        self.flags(inst.flags);
        self.operands(inst, func.operands(id), func.named_blocks(id));
        inst.location.inspect(|&location| self.attachment(MdKind::Dbg, location, ", "));
        self.attachments(inst.metadata, ", ");
    }

    pub(super) fn flags(&mut self, flags: Flags) {
        if !flags.is_empty() {
            names_in(FLAGS, flags.bits(), |flag| flag.bits()).for_each(|name| self.word(name));
        }
    }

    fn operands(&mut self, inst: &Inst, operands: &[Value], blocks: &[BlockId]) {
        match inst.op {
            Op::Ret if operands.is_empty() => self.put(" void"),
            Op::Unreachable => {}
            Op::Br | Op::CondBr | Op::Switch | Op::IndirectBr => self.branch(inst.op, operands, blocks),
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                self.call(call, operands);
                self.call_targets(inst.op, blocks);
            }
            Op::Phi => self.phi(inst.ty, operands, blocks),
            Op::Binary(_) => self.pair(operands),
            Op::ICmp(predicate) => self.comparison(predicate.into(), operands),
            Op::FCmp(predicate) => self.comparison(predicate.into(), operands),
            Op::Cast(_) | Op::VaArg => {
                self.typed_values(operands);
                self.put(if inst.op == Op::VaArg { ", " } else { " to " });
                self.ty(inst.ty);
            }
            Op::Gep { source } => self.type_and_values(source, operands),
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                self.typed_values(operands);
                self.put(", ");
                self.list(self.module.indices[path].iter().copied(), Self::number);
            }
            Op::Alloca { .. } | Op::Load(_) | Op::Store(_) => self.memory_operands(inst, operands),
            Op::Fence { .. } | Op::CmpXchg { .. } | Op::AtomicRmw { .. } => {
                self.memory_operands(inst, operands)
            }
            Op::LandingPad { cleanup } => self.landing_pad(inst.ty, cleanup, operands),
            Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad | Op::CatchRet | Op::CleanupRet => {
                self.funclet_operands(inst.op, operands, blocks);
            }
            Op::Ret | Op::Resume | Op::FNeg | Op::Select | Op::Freeze => self.typed_values(operands),
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => self.typed_values(operands),
        }
    }

    fn typed_values(&mut self, values: &[Value]) {
        self.put(" ");
        self.list(values.iter().copied(), Self::typed_value);
    }

    fn type_and_values(&mut self, ty: TypeId, values: &[Value]) {
        self.put(" ");
        self.ty(ty);
        if !values.is_empty() {
            self.put(",");
            self.typed_values(values);
        }
    }

    /// Two operands that share their type.
    fn pair(&mut self, operands: &[Value]) {
        self.typed_values(&operands[..1]);
        self.put(", ");
        self.value(operands[1]);
    }

    fn comparison(&mut self, predicate: &'static str, operands: &[Value]) {
        self.word(predicate);
        self.pair(operands);
    }

    fn phi(&mut self, ty: TypeId, values: &[Value], blocks: &[BlockId]) {
        self.type_and_values(ty, &[]);
        self.put_if(!values.is_empty(), " ");
        self.list(values.iter().zip(blocks), |writer, (&value, &block)| {
            writer.put("[ ");
            writer.value(value);
            writer.put(", ");
            writer.block(block);
            writer.put(" ]");
        });
    }

    fn targets(&mut self, prefix: &str, blocks: &[BlockId]) {
        self.put(prefix);
        self.list(blocks, |writer, &block| {
            writer.put("label ");
            writer.block(block);
        });
    }

    fn target_list(&mut self, blocks: &[BlockId]) {
        self.targets(" [", blocks);
        self.put("]");
    }

    fn branch(&mut self, op: Op, operands: &[Value], blocks: &[BlockId]) {
        if op != Op::Br {
            self.typed_values(&operands[..1]);
            self.put(",");
        }
        match op {
            Op::IndirectBr => self.target_list(blocks),
            Op::Switch => {
                self.targets(" ", &blocks[..1]);
                self.put(" [");
                for (&case, &block) in operands.iter().zip(blocks).skip(1) {
                    self.put("\n    ");
                    self.typed_value(case);
                    self.targets(", ", &[block]);
                }
                self.put("\n  ]");
            }
            _ => self.targets(" ", blocks),
        }
    }

    fn memory_operands(&mut self, inst: &Inst, operands: &[Value]) {
        let access = match inst.op {
            Op::Alloca { allocated, align, inalloca, swifterror } => {
                self.put_if(inalloca, " inalloca");
                self.put_if(swifterror, " swifterror");
                let count = self.module.constants.as_int(operands[0]);
                let is_single = count.is_some_and(|count| count.width() == 32 && count.is_one());
                self.type_and_values(allocated, if is_single { &[] } else { operands });
                self.alignment(", align ", Some(align));
                if let Some(space @ 1..) = self.module.types.address_space(inst.ty) {
                    self.put(",");
                    self.address_space(space);
                }
                return;
            }
            Op::Fence { ordering, scope } => return self.ordering(ordering, scope),
            op => op.access().expect("the other memory operations have an access"),
        };
        let is_plain = matches!(inst.op, Op::Load(_) | Op::Store(_));
        self.put_if(is_plain && access.ordering != Ordering::NotAtomic, " atomic");
        self.put_if(matches!(inst.op, Op::CmpXchg { weak: true, .. }), " weak");
        self.put_if(access.volatile, " volatile");
        if let Op::AtomicRmw { op, .. } = inst.op {
            self.word(op);
        }
        if let Op::Load(_) = inst.op {
            self.type_and_values(inst.ty, operands)
        } else {
            self.typed_values(operands)
        }
        self.ordering(access.ordering, access.scope);
        if let Op::CmpXchg { failure, .. } = inst.op {
            self.word(failure);
        }
        self.alignment(", align ", Some(access.align));
    }

    pub(super) fn alignment(&mut self, prefix: &str, align: Option<Align>) {
        if let Some(align) = align {
            self.put(prefix);
            self.number(align.bytes());
        }
    }

    fn ordering(&mut self, ordering: Ordering, scope: Option<Symbol>) {
        if ordering != Ordering::NotAtomic {
            self.string_after(" syncscope(", scope);
            self.put_if(scope.is_some(), ")");
            self.word(ordering);
        }
    }

    pub(super) fn calling_convention(&mut self, conv: CallConv) {
        if conv == CallConv::C {
            return;
        }
        match conv.keyword() {
            Some(name) => self.word(name),
            None => {
                self.put(" cc");
                self.number(conv.0);
            }
        }
    }

    fn call(&mut self, call: Call, operands: &[Value]) {
        let module = self.module;
        let (attrs, signature) = (&module[call.attrs], module.types.signature(call.signature));
        let (args, mut bundle_operands) = operands[1..].split_at(call.arg_count.into());
        self.calling_convention(call.conv);
        self.attrs(&attrs.ret);
        self.code_address_space(
            self.type_of(operands[0]).and_then(|ty| module.types.address_space(ty)).unwrap_or(0),
        );
        self.type_and_values(if signature.variadic { call.signature } else { signature.ret }, &[]);
        self.put(" ");
        self.value(operands[0]);
        self.put("(");
        self.list(args.iter().enumerate(), |writer, (index, &arg)| {
            let is_wrapped = signature.params.get(index) == Some(&TypeId::METADATA);
            writer.put_if(is_wrapped && writer.type_of(arg) != Some(TypeId::METADATA), "metadata ");
            writer.type_of(arg).inspect(|&ty| writer.ty(ty));
            writer.attrs(attrs.param(index));
            writer.put(" ");
            writer.value(arg);
        });
        self.close_parameters(call.tail == Tail::MustTail && signature.variadic, args.len());
        self.function_attrs(&attrs.function);
        if call.bundles != Bundles::NONE {
            self.put(" [ ");
            self.list(&module.bundles[call.bundles], |writer, bundle| {
                writer.string(bundle.tag);
                writer.put("(");
                let own = bundle_operands.split_off(..bundle.len as usize).unwrap_or_default();
                writer.list(own.iter().copied(), Self::typed_value);
                writer.put(")");
            });
            self.put(" ]");
        }
    }

    pub(super) fn code_address_space(&mut self, space: u32) {
        if space != 0 || self.module.layout.program_address_space != 0 {
            self.address_space(space);
        }
    }

    fn call_targets(&mut self, op: Op, blocks: &[BlockId]) {
        let Some((normal, others)) = blocks.split_at_checked(1) else { return };
        self.put(NEXT_LINE);
        self.targets("to ", normal);
        if let Op::Invoke(_) = op { self.targets(" unwind ", others) } else { self.target_list(others) }
    }

    fn landing_pad(&mut self, ty: TypeId, cleanup: bool, clauses: &[Value]) {
        self.type_and_values(ty, &[]);
        self.put_if(cleanup, NEXT_LINE);
        self.put_if(cleanup, "cleanup");
        for &clause in clauses {
            let is_filter =
                self.type_of(clause).is_some_and(|ty| matches!(self.module.types[ty], Type::Array { .. }));
            self.put(NEXT_LINE);
            self.put(if is_filter { "filter " } else { "catch " });
            self.typed_value(clause);
        }
    }

    fn funclet_operands(&mut self, op: Op, operands: &[Value], blocks: &[BlockId]) {
        self.put(if op.is_pad() { " within " } else { " from " });
        self.value(operands[0]);
        let unwind = match op {
            Op::CatchRet => return self.targets(" to ", blocks),
            Op::CleanupRet => blocks,
            Op::CatchSwitch { unwinds_to_caller } => {
                let (handlers, unwind) = blocks.split_at(blocks.len() - usize::from(!unwinds_to_caller));
                self.target_list(handlers);
                unwind
            }
            _ => {
                self.put(" [");
                self.list(operands[1..].iter().copied(), Self::typed_value);
                return self.put("]");
            }
        };
        self.targets(if unwind.is_empty() { " unwind to caller" } else { " unwind " }, unwind);
    }
}
