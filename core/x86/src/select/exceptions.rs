//! `invoke`, `landingpad` and `resume`, for the unwinder of the Itanium C++ ABI.
//!
//! An `invoke` is a call that ends its block. The unwinder restores the callee-saved registers and enters the
//! second successor with the exception in `rax` and its selector in `rdx`, so the call defines both.

use passlens_ir::{self as ir, BlockId, ConstId, GlobalId, InstId, Value};
use rustc_hash::FxHashMap;

use super::Selector;
use super::call::{Implicits, returns_twice};
use super::shape::{Class, Kind};
use super::values::{Scalar, Scalars, Word};
use crate::error::{Result, refuse};
use crate::machine::{Arg, Implicit, Inst, Label, Op, Reg, Size};

#[derive(Default)]
pub struct Unwinding {
    /// Where the `invoke` that is being selected goes on an exception, and what it finds there.
    landing: Option<(Label, [Reg; 2])>,
    /// The stack pointer to go back to, if the call has moved it.
    pub stack: Option<Scalar>,
    actions: FxHashMap<BlockId, Option<u32>>,
}

impl Selector<'_> {
    /// The exception and its selector are the last parameters of a pad's block.
    pub(super) fn receive_exception(&mut self, pad: InstId, label: Label) -> Result<()> {
        let leaves = self.leaves(self.func[pad].ty)?;
        if leaves.len() > 2 || leaves.iter().any(|it| it.kind.class != Class::Int || it.kind.is_wide()) {
            return refuse("a `landingpad` that gives more than a pointer and a selector");
        }
        let scalars: Scalars = leaves.iter().map(|leaf| self.parameter(label, leaf.kind)).collect();
        self.define(pad.into(), &scalars);
        Ok(())
    }

    pub(super) fn invoke(&mut self, inst: InstId, normal: BlockId, unwind: BlockId) -> Result<()> {
        let (site, pad) = (self.facts.call_site(inst).expect("a call"), self.func.first_non_phi(unwind));
        if !matches!(self.func[pad].op, ir::Op::LandingPad { .. }) {
            return super::refuse_funclets(self.func[pad].op);
        }
        if site.intrinsic().is_some() || site.inline_asm().is_some() || returns_twice(site) {
            return refuse(
                "an `invoke` of an intrinsic, of inline assembly or of a function that returns twice",
            );
        }
        self.register_handlers(inst, pad)?;
        let result = self.call_instruction(inst)?;
        self.define(inst.into(), &result);
        self.jump_to(normal, &[])?;
        let (landing, payload) = self.unwinding.landing.take().expect("the call has ended its block");
        self.start(landing);
        let payload = payload.map(|reg| Scalar::in_reg(Kind::POINTER, self.copy_of(reg)));
        if let Some(stack) = self.unwinding.stack.take() {
            self.set_stack_pointer(stack);
        }
        self.jump_to(unwind, &payload[..self.leaves(self.func[pad].ty)?.len()])
    }

    /// Ends the block with the call, and goes on where that returns.
    pub(super) fn push_invoke(&mut self, callee: Arg, mut implicit: Implicits, results: &mut [Scalar]) {
        let payload = [Reg::RAX, Reg::RDX].map(|reg| {
            let shared = implicit.iter().find(|it| it.is_written && it.reg == reg).map(|it| it.value);
            shared.unwrap_or_else(|| {
                let value = self.new_reg(false);
                implicit.push(Implicit::written(value, reg));
                value
            })
        });
        self.push_with(Inst::effect(Op::Invoke, Size::Quad, callee, Arg::None), &implicit);
        let [normal, landing] = [(); 2].map(|()| self.new_block());
        self.code.blocks[landing].is_rare = true;
        self.finish(&[(normal, 1.0), (landing, 0.0)]);
        self.unwinding.landing = Some((landing, payload));
        self.start(normal);
        for word in results.iter_mut().flat_map(|result| [&mut result.low, &mut result.high]) {
            if let Word::Reg(reg) = word {
                *reg = self.copy_of(*reg);
            }
        }
    }

    /// Nothing can follow the call in its own block, so its fixed registers are freed in the next.
    fn copy_of(&mut self, reg: Reg) -> Reg {
        if reg.is_sse() {
            self.sse_unary(Op::Movaps, Size::Quad, reg)
        } else {
            self.unary(Op::Mov, Size::Quad, reg)
        }
    }

    pub(super) fn resume(&mut self, exception: Value) -> Result<()> {
        let scalars = self.value(exception)?;
        let Some(&pointer) = scalars.first().filter(|it| it.kind == Kind::POINTER) else {
            return refuse("a `resume` of something that does not start with a pointer");
        };
        self.call_runtime("_Unwind_Resume", &[pointer], Kind::POINTER);
        self.unreachable();
        Ok(())
    }

    fn register_handlers(&mut self, invoke: InstId, pad: InstId) -> Result<()> {
        let header = self.module[self.func.id()].as_function().expect("a function has a header");
        self.code.handlers.personality =
            header.personality.and_then(|it| self.module.constants.as_global(it));
        if self.code.handlers.personality.is_none() {
            return refuse("a `personality` that is not a function");
        }
        let block = self.func.block_of(pad);
        if !self.unwinding.actions.contains_key(&block) {
            let action = self.add_action(pad)?;
            self.unwinding.actions.insert(block, action);
        }
        self.code.handlers.action_of_invoke.extend(self.unwinding.actions[&block].map(|it| (invoke, it)));
        Ok(())
    }

    fn add_action(&mut self, pad: InstId) -> Result<Option<u32>> {
        let clauses = self.func.operands(pad).iter().filter_map(|clause| clause.as_const());
        let mut selectors = clauses.map(|clause| self.clause_selector(clause)).collect::<Result<Vec<_>>>()?;
        if selectors.is_empty() {
            return Ok(None);
        }
        selectors.extend((self.func[pad].op == ir::Op::LandingPad { cleanup: true }).then_some(0));
        self.code.handlers.actions.push(selectors);
        Ok(Some(self.code.handlers.actions.len() as u32 - 1))
    }

    fn clause_selector(&mut self, clause: ConstId) -> Result<i32> {
        let constants = &self.module.constants;
        if !self.module.types.is_aggregate(constants[clause].ty) {
            return self.type_selector(clause.into());
        }
        self.leaves(constants[clause].ty)?;
        let members = (0..).map_while(|index| constants.member(clause, index));
        let allowed = members.map(|info| self.type_selector(info.into())).collect::<Result<Vec<_>>>()?;
        Ok(self.code.handlers.selector_of_filter(&allowed))
    }

    /// Also the value of `llvm.eh.typeid.for`.
    pub(super) fn type_selector(&mut self, info: Value) -> Result<i32> {
        let global: Option<GlobalId> = self.module.constants.as_global(info);
        if global.is_none() && !self.module.constants.is_zero(info) {
            return refuse("an exception type that is neither a global nor null");
        }
        Ok(self.code.handlers.selector_of_type(global))
    }
}
