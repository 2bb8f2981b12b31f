//! The shape of blocks, the edges between them, phis and dominance.

use std::cell::LazyCell;

use smallvec::SmallVec;

use super::{Checked, Flaw, Verifier, require};
use crate::*;

impl Verifier<'_> {
    pub(super) fn blocks_are_whole(&self) -> Result<(), Flaw> {
        let func = self.func;
        if func.blocks().next().is_none() {
            return Err(Flaw { inst: None, message: "a function needs at least one block".to_owned() });
        }
        let is_open =
            |block: &BlockId| func.last_inst(*block).is_none_or(|last| !func[last].op.is_terminator());
        func.blocks().find(is_open).map_or(Ok(()), |block| {
            let message = format!("the block {} does not end in a terminator", self.printer().block(block));
            Err(Flaw { inst: func.last_inst(block), message })
        })
    }

    /// Whether the instruction may stand where it does, and all that it names is in the function.
    pub(super) fn position(&self, inst: InstId) -> Checked {
        let (func, op) = (self.func, self.func[inst].op);
        require(self.has_its_operands(inst), "the instruction has the wrong number of operands or blocks")?;
        if op.is_phi() || op.is_pad() {
            let follows_phis = func.prev_inst(inst).is_none_or(|previous| func[previous].op.is_phi());
            require(follows_phis, "only phis can come before a phi or an exception pad in its block")?;
        }
        if op.is_terminator() {
            require(
                func.next_inst(inst).is_none(),
                "a terminator must be the last instruction of its block",
            )?;
            require(
                !func.named_blocks(inst).contains(&func.entry()),
                "no branch can lead to the entry block",
            )?;
        }
        require(
            func.named_blocks(inst).iter().all(|&block| func.has_block(block)),
            "this names an erased block",
        )?;
        let is_erased = |value: &Value| value.as_inst().is_some_and(|definition| !func.has_inst(definition));
        require(!func.operands(inst).iter().any(is_erased), "this uses an erased instruction")
    }

    pub(super) fn has_its_operands(&self, inst: InstId) -> bool {
        let counts @ (operands, blocks) =
            (self.func.operands(inst).len(), self.func.named_blocks(inst).len());
        let call_operands = |call: Call| {
            let bundled: usize =
                self.module.bundles[call.bundles].iter().map(|bundle| bundle.len as usize).sum();
            1 + usize::from(call.arg_count) + bundled
        };
        match self.func[inst].op {
            Op::Ret => operands <= 1 && blocks == 0,
            Op::Br => counts == (0, 1),
            Op::CondBr => counts == (1, 2),
            Op::Switch => operands == blocks && operands >= 1,
            Op::Phi => operands == blocks,
            Op::IndirectBr => operands == 1,
            Op::Call(call) => counts == (call_operands(call), 0),
            Op::Invoke(call) => counts == (call_operands(call), 2),
            Op::CallBr(call) => operands == call_operands(call) && blocks >= 1,
            Op::CatchSwitch { unwinds_to_caller } => {
                operands == 1 && blocks > usize::from(!unwinds_to_caller)
            }
            Op::CatchRet => counts == (1, 1),
            Op::CleanupRet => operands == 1 && blocks <= 1,
            Op::LandingPad { .. } => blocks == 0,
            Op::CatchPad | Op::CleanupPad | Op::Gep { .. } => operands >= 1 && blocks == 0,
            Op::Unreachable | Op::Fence { .. } => counts == (0, 0),
            Op::Resume | Op::FNeg | Op::Cast(_) | Op::Freeze | Op::Alloca { .. } => counts == (1, 0),
            Op::Load(_) | Op::ExtractValue(_) | Op::VaArg => counts == (1, 0),
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Store(_) | Op::AtomicRmw { .. } => {
                counts == (2, 0)
            }
            Op::ExtractElement | Op::InsertValue(_) => counts == (2, 0),
            Op::Select | Op::CmpXchg { .. } | Op::InsertElement | Op::ShuffleVector => counts == (3, 0),
        }
    }

    pub(super) fn control_flow(&self) -> Result<(), Flaw> {
        let func = self.func;
        // Most uses are plainly below their definitions, and many functions have no other.
        let dominators = LazyCell::new(|| DomTree::new(func));
        // Sorted once for all the phis of a block.
        let mut predecessors: Vec<BlockId> = Vec::new();
        self.each_inst(|inst| {
            if func[inst].op.is_phi() {
                if func.prev_inst(inst).is_none() {
                    func.predecessors(func.block_of(inst)).clone_into(&mut predecessors);
                    predecessors.sort_unstable();
                }
                self.phi_edges(inst, &predecessors)?;
            }
            if func[inst].op.is_terminator() || func[inst].op.is_pad() {
                self.unwinding(inst)?;
            }
            self.dominance(inst, &dominators)
        })
    }

    fn phi_edges(&self, phi: InstId, predecessors: &[BlockId]) -> Checked {
        let mut incoming: SmallVec<[_; 8]> = self.func.incoming(phi).collect();
        sort_by_key(&mut incoming, |&(block, _)| block);
        let name = |block: BlockId| self.printer().block(block);
        if let Some(pair) = incoming.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1)
        {
            return Err(format!("the phi has two different values for {}", name(pair[0].0)));
        }
        if incoming.iter().map(|(block, _)| block).eq(predecessors) {
            return Ok(());
        }
        let is_listed = |block: &BlockId| incoming.binary_search_by_key(block, |(block, _)| *block).is_ok();
        let stranger = incoming.iter().find(|(block, _)| predecessors.binary_search(block).is_err());
        Err(match (stranger, predecessors.iter().find(|block| !is_listed(block))) {
            (Some((block, _)), _) => {
                format!("the phi has a value for {}, which is not a predecessor", name(*block))
            }
            (_, Some(block)) => format!("the phi has no value for the predecessor {}", name(*block)),
            _ => "a phi needs exactly one value for each edge into its block".to_owned(),
        })
    }

    fn is_plainly_dominated(&self, site: Use, definition: InstId) -> bool {
        let func = self.func;
        let (defined_in, used_in) = (func.block_of(definition), func.block_of_use(site));
        if defined_in == used_in && !func[site.user].op.is_phi() {
            return func.comes_before(definition, site.user);
        }
        // The result of an `invoke` exists on one of its edges only.
        (defined_in == used_in || defined_in == func.entry()) && !func[definition].op.is_terminator()
    }

    fn dominance(&self, user: InstId, dominators: &LazyCell<DomTree, impl FnOnce() -> DomTree>) -> Checked {
        let func = self.func;
        for (index, &value) in func.operands(user).iter().enumerate() {
            let site = Use { user, index };
            if value.as_inst().is_some_and(|definition| !self.is_plainly_dominated(site, definition))
                && !dominators.dominates_use(func, value, site)
                && dominators.is_reachable(func.block_of_use(site))
            {
                let name = self.printer().value(value);
                return Err(format!(
                    "{name} does not dominate this use: a path gets here without defining it"
                ));
            }
        }
        Ok(())
    }

    /// Unwinding enters pads, and nothing else does.
    fn unwinding(&self, inst: InstId) -> Checked {
        let (func, op) = (self.func, self.func[inst].op);
        if op.is_pad() || op == Op::Resume {
            let personality = self.module[func.id()].as_function().and_then(|header| header.personality);
            require(personality.is_some(), "a function that handles exceptions needs a `personality`")?;
            require(
                op == Op::Resume || func.block_of(inst) != func.entry(),
                "the entry block cannot be a pad",
            )?;
        }
        if !op.is_terminator() {
            return Ok(());
        }
        let targets = func.named_blocks(inst);
        // Without a personality there is no pad, and no need to walk past the phis of each target.
        let has_pads =
            self.module[func.id()].as_function().is_some_and(|header| header.personality.is_some());
        for (position, &target) in targets.iter().enumerate() {
            let pad = has_pads.then(|| func.first_non_phi(target)).filter(|&first| func[first].op.is_pad());
            let (is_last, pad_op) = (position + 1 == targets.len(), pad.map(|pad| func[pad].op));
            match op {
                Op::Invoke(_) if is_last => require(
                    pad_op.is_some_and(|pad| pad != Op::CatchPad),
                    "an `invoke` must unwind to a `landingpad`, `cleanuppad` or `catchswitch`",
                ),
                Op::CleanupRet | Op::CatchSwitch { unwinds_to_caller: false } if is_last => require(
                    matches!(pad_op, Some(Op::CleanupPad | Op::CatchSwitch { .. })),
                    "this must unwind to a `cleanuppad` or a `catchswitch`",
                ),
                Op::CatchSwitch { .. } => require(
                    pad.is_some_and(|pad| {
                        func[pad].op == Op::CatchPad && func.operands(pad)[0] == inst.into()
                    }),
                    "each handler must start with a `catchpad` within this `catchswitch`",
                ),
                _ => {
                    require(pad.is_none(), "a block that starts with a pad can be entered only by unwinding")
                }
            }?;
        }
        Ok(())
    }
}
