//! Terminators and unwinding.

use passlens_ir::{BlockId, Flag, Function, Module, Op};

use super::Frame;
use super::code::{Code, Plan, Step};
use crate::ending::{Ending, Run, end, undefined, unsupported};
use crate::libc::{Call, selector};
use crate::ops::Operation;
use crate::value::Bits;
use crate::{Machine, Val};

/// A call of `setjmp`.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    depth: usize,
    entered_at: u64,
    pc: usize,
}

/// A `blockaddress`. It goes by the name, where there is one, to be the same in two modules.
pub(super) fn block_address(module: &Module, func: &Function, block: BlockId) -> u64 {
    let name = func[block].name.map(|name| &module.symbols[name]);
    let hash = |name: &[u8]| name.iter().fold(7u32, |hash, &byte| hash.wrapping_mul(33) ^ u32::from(byte));
    u64::from(name.map_or(block.as_u32(), hash) | 1 << 31)
}

impl Machine {
    pub(super) fn terminate(&mut self, code: &Code, step: &Step, operands: &[Val]) -> Run<()> {
        let edge = match (step.op, &step.plan) {
            (Op::Ret, _) => return self.leave(operands.first().cloned().unwrap_or(Val::VOID)),
            (Op::Resume, _) => return self.unwind(operands[0].lanes().first().cloned().unwrap_or(Val::VOID)),
            (Op::Unreachable, _) => return undefined!("unreachable is reached"),
            (Op::Br, _) => 0,
            (Op::CondBr, _) => usize::from(!self.decide(&operands[0], "a branch")?),
            (_, Plan::Switch(cases)) => {
                let bits = steady(&operands[0], self.width(step.types[0])?, "a switch")?;
                if !bits.unknown.is_zero() {
                    self.doubt("a switch depends on a frozen value");
                }
                cases.get(&bits.value).copied().unwrap_or(0)
            }
            (Op::IndirectBr, _) => {
                let address =
                    steady(&operands[0], self.width(step.types[0])?, "an indirectbr")?.value.to_u64();
                let is_target = |&block| Some(block_address(self.module(), &code.func, block)) == address;
                let target = code.func.named_blocks(step.inst).iter().position(is_target);
                target.map_or_else(|| undefined!("an indirectbr to an address that it does not list"), Ok)?
            }
            (op, _) => return unsupported!("the instruction {}", op.mnemonic()),
        };
        self.take_edge(edge);
        Ok(())
    }

    /// The truth of a condition on which `user` depends.
    pub(crate) fn decide(&mut self, condition: &Val, user: &str) -> Run<bool> {
        let bits = steady(condition, 1, user)?;
        let mut turn = false;
        if !bits.unknown.is_zero() {
            turn = self.choices.turns.get(self.choices.turns_taken) == Some(&true);
            self.choices.turns_taken += 1;
        }
        Ok(bits.value.is_one() != turn)
    }

    pub(super) fn take_edge(&mut self, index: usize) {
        let frame = self.frame().clone();
        let edge = &frame.code.edges[frame.step().first_edge + index];
        self.frame_mut().pc = self.cross(&frame.code, frame.first_register, edge);
    }

    /// Throws from the current step, a call or a `resume`, to the nearest `invoke`.
    pub(crate) fn unwind(&mut self, exception: Val) -> Run<()> {
        self.exception = exception;
        loop {
            let (module, frame) = (self.module(), self.frame());
            let function = frame.code.func.id();
            if module
                .call_site(&frame.code.func, frame.step().inst)
                .is_some_and(|site| site.has(Flag::NoUnwind))
            {
                return undefined!("an exception leaves a nounwind call");
            } else if matches!(frame.step().op, Op::Invoke(_)) {
                self.take_edge(1);
                return Ok(());
            } else if module.attrs_of(function).function.has(Flag::NoUnwind) {
                return undefined!("an exception leaves @{}, which is nounwind", module.name_of(function));
            }
            self.pop_frame();
            if self.frames.is_empty() {
                return end(Ending::Threw);
            }
        }
    }

    pub(super) fn land(&mut self, cleanup: bool, operation: Operation) -> Run<()> {
        let exception = self.exception.clone();
        let selector = match selector(&mut Call::bare(self), &exception, operation.operands)? {
            None if !cleanup => return self.unwind(exception),
            selector => selector.unwrap_or(0),
        };
        let is_pointer = |ty| self.module().types.is_pointer(ty);
        let part = &mut |ty| Ok(if is_pointer(ty) { exception.clone() } else { Val::Word(selector) });
        self.complete(self.build(operation.result, part)?)
    }

    /// In a whole program, the clauses of each `landingpad` that an exception would meet.
    pub(crate) fn landing_pads(&mut self) -> Option<Vec<Vec<Val>>> {
        let clauses = |frame: &Frame| {
            let code = &frame.code;
            let first = code.edges[frame.step().first_edge + 1].target;
            let pad =
                code.steps[first..].iter().find(|step| !step.op.is_phi()).expect("a block has a terminator");
            pad.operands.iter().map(|&slot| self.read(code, frame.first_register, slot).clone()).collect()
        };
        let invoking = self.frames.iter().rev().filter(|frame| matches!(frame.step().op, Op::Invoke(_)));
        let pads = self.is_program.then(|| invoking.map(clauses).collect())?;
        self.spend(self.frames.len());
        Some(pads)
    }

    /// The selector by which a `landingpad` reports that it has caught this type.
    pub(crate) fn type_id(&self, type_info: &Val) -> u64 {
        self.memory
            .resolve(type_info)
            .map_or(1, |pointer| u64::from(self.memory.object_of(pointer.provenance).as_u32()) + 2)
    }

    /// `None` if no call of the program is under way.
    pub(crate) fn mark(&self) -> Option<Mark> {
        let &Frame { entered_at, pc, .. } = self.frames.last()?;
        Some(Mark { depth: self.frames.len(), entered_at, pc })
    }

    /// Returns from the marked call once more.
    pub(super) fn jump(&mut self, Mark { depth, entered_at, pc }: Mark, result: Val) -> Run<()> {
        if self.frames.get(depth - 1).is_none_or(|frame| frame.entered_at != entered_at) {
            return undefined!("a longjmp into a function that has returned");
        }
        self.doubt("after a longjmp, the values that changed since the setjmp are indeterminate");
        while self.frames.len() > depth {
            self.pop_frame();
        }
        self.frame_mut().pc = pc;
        self.complete(result)
    }

    /// Whether a function or a call that is under way has the attribute.
    pub fn is_pledged(&self, flag: Flag) -> bool {
        let module = self.module();
        self.frames.iter().any(|frame| {
            let call = frame.step().op.call();
            module.attrs_of(frame.code.func.id()).function.has(flag)
                || call.is_some_and(|call| module[call.attrs].function.has(flag))
        })
    }

    pub fn is_in_speculatable_callee(&self) -> bool {
        let attrs = |frame: &Frame| &self.module().attrs_of(frame.code.func.id()).function;
        self.frames.iter().skip(1).any(|frame| attrs(frame).has(Flag::Speculatable))
    }

    /// Ends the run in something that does not return.
    pub(crate) fn halt<T>(&self, ending: Ending) -> Run<T> {
        if self.is_pledged(Flag::WillReturn) {
            return undefined!("a willreturn function does not return");
        }
        end(ending)
    }
}

/// The bits of a value that decides where `user` goes.
fn steady(value: &Val, width: u32, user: &str) -> Run<Bits> {
    match (value.flaw(), value.bits(width)) {
        (None, Some(bits)) => Ok(bits),
        (flaw, _) => undefined!("{user} on {}", flaw.unwrap_or("poison")),
    }
}
