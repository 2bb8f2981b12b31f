//! Calls that leave the function's frame behind, and so become jumps.

use passlens_ir::{self as ir, CallSite, InstId, Tail};

use super::Selector;
use super::abi::{ArgLocations, Passing, check_convention, result_regs};
use super::call::Outgoing;
use crate::attributes::check_call;
use crate::error::{Result, refuse};
use crate::machine::{Arg, Implicit, Inst, Op, Reg, Size};

impl Selector<'_> {
    /// Ends the block with a jump, if `inst` is a tail call that can leave this function's frame behind.
    pub(super) fn try_tail_call(&mut self, inst: InstId) -> Result<bool> {
        let ir::Op::Call(ir::Call { tail: tail @ (Tail::Tail | Tail::MustTail), .. }) = self.func[inst].op
        else {
            return Ok(false);
        };
        let site = self.facts.call_site(inst).expect("a call");
        if site.intrinsic().is_some()
            || site.inline_asm().is_some()
            || self.wishes.no_tail_calls && tail == Tail::Tail
        {
            return Ok(false);
        }
        let passings = self.passings(site)?;
        if !self.can_jump(site, &passings)? {
            return if tail == Tail::Tail {
                Ok(false)
            } else {
                refuse("a `musttail` call that needs the stack")
            };
        }
        check_convention(site.call.conv)?;
        check_call(self.module, site)?;
        self.check_canary();
        let (mut callee, mut implicit) = self.prepare_call(site, &passings, Outgoing::default())?;
        if let Arg::Reg(address) = callee {
            // The epilogue leaves this register alone.
            implicit.push(Implicit::read(address, Reg::R11));
            callee = Reg::R11.into();
        }
        self.push_with(Inst::effect(Op::TailCall, Size::Quad, callee, Arg::None), &implicit);
        self.finish(&[]);
        Ok(true)
    }

    fn can_jump(&self, site: CallSite, passings: &[Passing]) -> Result<bool> {
        let next = self.func.next_inst(site.inst).expect("a terminator follows");
        let ty = self.func[site.inst].ty;
        let returns_result = self.func[next].op == ir::Op::Ret
            && ty == self.result_type()
            && self.func.operands(next).iter().all(|&value| value == site.inst.into());
        let mut places = ArgLocations::default();
        for &arg in site.args {
            self.leaves(self.facts.type_of(arg))?
                .iter()
                .try_for_each(|leaf| places.next(leaf.kind).map(drop))?;
        }
        // `musttail` promises that both functions have the same `sret` parameter.
        let is_forced = site.call.tail == Tail::MustTail;
        let forwards_variadics = is_forced && self.module.types.signature(site.call.signature).variadic;
        Ok(returns_result
            && places.stack_bytes == 0
            && passings.iter().all(|passing| passing.copy.is_none())
            && result_regs(&self.leaves(ty)?).is_some()
            && (is_forced || self.entry.result_buffer.is_none() && !self.entry.calls_setjmp)
            && !forwards_variadics
            && Passing::new(self.module, &site.ret_attrs())?
                == Passing::new(self.module, &[&self.facts.attrs().ret])?)
    }
}
