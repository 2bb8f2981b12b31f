//! What happens between a call and the return.

use passlens_analysis::Facts;
use passlens_analysis::memory::Iteration;
use passlens_ir::fold::fold;
use passlens_ir::{ApInt, BinOp, CastOp, ConstId, Flags, InstId, Intrinsic, Op, TypeId, Value};
use rustc_hash::FxHashMap;

use super::{Blocker, Frame};
use crate::require;

/// How many instructions may lie on the way.
const LONGEST_WAY: usize = 64;

/// The way from a recursive call to a `ret`.
#[derive(Clone)]
pub(super) struct Way {
    pub call: InstId,
    /// What stands after the call in its block, and will run before the next level instead.
    pub between: Vec<InstId>,
    pub accumulation: Option<Accumulation>,
}

/// `inst` combines the result of the call with some other value.
#[derive(Clone, Copy)]
pub(super) struct Accumulation {
    pub inst: InstId,
    /// The value with which the operation changes nothing.
    pub identity: ConstId,
    operation: (Option<BinOp>, Option<Intrinsic>),
    is_associative: bool,
}

impl Way {
    /// One accumulator serves all calls, so they must agree with the `earlier` one on its operation.
    pub fn find(
        facts: Facts,
        frame: &Frame,
        call: InstId,
        earlier: Option<Accumulation>,
    ) -> Result<Self, Blocker> {
        let (func, home) = (facts.func(), facts.func().block_of(call));
        let mut way = Way { call, between: Vec::new(), accumulation: None };
        let (mut result, mut phis) = (Value::from(call), FxHashMap::<Value, Value>::default());
        let (mut inst, mut from) = (call, home);
        for _ in 0..LONGEST_WAY {
            let block = func.block_of(inst);
            inst = func.next_inst(inst).unwrap_or_else(|| {
                from = block;
                func.first_inst(func.successors(block)[0]).expect("a block ends in a terminator")
            });
            let resolve = |value: Value| phis.get(&value).copied().unwrap_or(value);
            let operands = func.operands(inst);
            match func[inst].op {
                Op::Br if func.named_blocks(inst)[0] != home => {}
                Op::Phi => {
                    _ = phis.insert(inst.into(), resolve(func.incoming_from(inst, from).expect("an edge")))
                }
                Op::Ret => {
                    let is_always = |value| frame.returns.iter().all(|&ret| func.operands(ret) == [value]);
                    return match operands.first().map(|&value| resolve(value)) {
                        Some(value)
                            if value != result && !(value.as_const().is_some() && is_always(value)) =>
                        {
                            Err(Blocker::ReturnsOther(value))
                        }
                        Some(value) if value != result && way.accumulation.is_some() => {
                            Err(Blocker::UsesResult(inst))
                        }
                        _ => Ok(way),
                    };
                }
                op if op.is_terminator() => return Err(Blocker::MoreToDo(inst)),
                // The slots die with the frame anyway.
                _ if facts.intrinsic(inst) == Some(Intrinsic::LifetimeEnd) => {}
                _ if func.block_of(inst) != home || operands.first() == func.operands(call).first() => {
                    return Err(Blocker::MoreToDo(inst));
                }
                _ if operands.contains(&result) || operands.contains(&call.into()) => {
                    let fits = |new: &Accumulation| earlier.is_none_or(|it| it.operation == new.operation);
                    let is_first = way.accumulation.is_none() && func.only_use(call).is_some();
                    let found = Accumulation::of(facts, inst)
                        .filter(|new| fits(new) && is_first && !frame.has_musttail);
                    way.accumulation = Some(found.ok_or(Blocker::UsesResult(inst))?);
                    result = inst.into();
                }
                _ => way.between.push(inst),
            }
        }
        Err(Blocker::MoreToDo(inst))
    }

    /// The call may never return, and may write what those instructions read.
    pub fn can_run_first(&self, facts: Facts) -> Result<(), Blocker> {
        for &inst in &self.between {
            let is_reached = facts.interruption(self.call).is_none();
            let is_harmless =
                !facts.has_side_effects(inst) && (is_reached || self.can_speculate(facts, inst));
            let reads_the_same = || {
                !facts.memory_access(inst).reads()
                    || facts.clobbers(self.call, inst, Iteration::Same).is_none()
            };
            require(is_harmless && reads_the_same(), Blocker::CannotRunFirst(inst))?;
        }
        Ok(())
    }

    /// Nothing is known, at the call, of an operand that comes after it.
    fn can_speculate(&self, facts: Facts, inst: InstId) -> bool {
        let func = facts.func();
        let is_total =
            func[inst].op.is_computation() && !matches!(func[inst].op, Op::Binary(op) if op.is_division());
        let is_early = |&operand: &Value| operand.as_inst().is_none_or(|def| !self.between.contains(&def));
        is_total || func.operands(inst).iter().all(is_early) && facts.can_speculate(inst, self.call).is_ok()
    }

    pub fn can_regroup(&self) -> Result<(), Blocker> {
        self.accumulation
            .filter(|it| !it.is_associative)
            .map_or(Ok(()), |it| Err(Blocker::NotAssociative(it.inst)))
    }
}

impl Accumulation {
    fn of(facts: Facts, inst: InstId) -> Option<Self> {
        let (module, data) = (facts.module(), facts.func()[inst]);
        let binary = if let Op::Binary(op) = data.op { Some(op) } else { None };
        let operation = (binary, facts.intrinsic(inst));
        let is_float = binary.is_some_and(BinOp::is_float);
        let integer = if is_float { TypeId::I8 } else { module.types.scalar(data.ty) };
        let width = module.types.int_width(integer)?;
        let mut identity = module.constants.apint(match operation {
            (Some(BinOp::Add | BinOp::Or | BinOp::Xor | BinOp::FAdd), _) | (_, Some(Intrinsic::Umax)) => {
                ApInt::zero(width)
            }
            (Some(BinOp::Mul | BinOp::FMul), _) => ApInt::new(width, 1),
            (Some(BinOp::And), _) | (_, Some(Intrinsic::Umin)) => ApInt::all_ones(width),
            (_, Some(Intrinsic::Smax)) => ApInt::signed_min(width),
            (_, Some(Intrinsic::Smin)) => ApInt::signed_max(width),
            _ => return None,
        });
        if is_float {
            let scalar = module.types.scalar(data.ty);
            identity = fold(module, Op::Cast(CastOp::SiToFp), Flags::empty(), scalar, &[identity])?;
        }
        let is_associative = !is_float || data.flags.contains(Flags::REASSOC | Flags::NSZ);
        Some(Self { inst, identity: module.constants.splat(data.ty, identity), operation, is_associative })
    }
}
