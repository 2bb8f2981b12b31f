//! The intrinsics that do more than compute.

use passlens_ir::{Access, Align, ApInt, ConstKind, Intrinsic, MdOperand, ModRef, TypeId};

use super::Invocation;
use crate::ending::{Ending, Run, undefined, unsupported};
use crate::memory::{Byte, Kind, Life};
use crate::ops::Operation;
use crate::outside::Observation;
use crate::{Machine, Val};

impl Machine {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, call: Invocation) -> Run<Val> {
        use Intrinsic::*;
        let Operation { operands: args, result, .. } = call.operation;
        let any =
            |machine: &Self, value: ApInt| machine.either(value.clone(), ApInt::all_ones(value.width()));
        if matches!(intrinsic, IsConstant | Objectsize) {
            self.dispute("Alive2 knows more of the result of an intrinsic");
        }
        match intrinsic {
            Donothing | Sideeffect | FakeUse | Prefetch | Pseudoprobe | VaEnd => {}
            Assume => self.assume(call)?,
            Trap | Debugtrap | Ubsantrap => return self.halt(Ending::Aborted),
            Guard if self.decide(&args[0], "a guard")? => {}
            Guard | Deoptimize => return self.deoptimize(call),
            WidenableCondition | AllowRuntimeCheck | AllowUbsanCheck => {
                return Ok(any(self, ApInt::new(1, 1)));
            }
            IsConstant => return Ok(any(self, ApInt::zero(1))),
            Objectsize => {
                return Ok(any(
                    self,
                    ApInt::signed(self.width(result)?, -i64::from(args[1] == Val::Word(0))),
                ));
            }
            NoaliasScopeDecl => {
                if let Some(&ConstKind::Metadata(MdOperand::Node(list))) =
                    self.module().constants.kind_of(call.site.args[0])
                {
                    self.tell_outside(Observation::ScopesDeclared(list))?;
                }
            }
            LifetimeStart | LifetimeEnd => {
                self.set_lifetime(&args[args.len() - 1], intrinsic == LifetimeStart)?
            }
            InvariantStart | InvariantEnd => {
                self.set_invariant(&args[args.len() - 2..], intrinsic == InvariantStart)
            }
            Stacksave => return Ok(Val::Word(self.locals.len() as u64 + 1)),
            Stackrestore => {
                let saved = self.number(&args[0], "the saved stack pointer")?.saturating_sub(1) as usize;
                self.pop_locals(saved.max(self.frame().first_local));
            }
            Memcpy | MemcpyInline | MemcpyAtomic | Memmove | MemmoveAtomic | Memset | MemsetInline
            | MemsetAtomic => {
                match intrinsic {
                    Memset | MemsetInline | MemsetAtomic => self.set_bytes(args)?,
                    _ => self.copy_bytes(args, matches!(intrinsic, Memmove | MemmoveAtomic))?,
                }
                if call.operation.types[3] == TypeId::I1 && args[3] == Val::Word(1) {
                    self.doubt("the accesses of a volatile memory intrinsic are not specified");
                }
            }
            MaskedLoad | MaskedGather | MaskedStore | MaskedScatter => return self.masked(intrinsic, call),
            VaStart => self.start_varargs(&args[0])?,
            VaCopy => {
                self.copy_bytes(&[args[0].clone(), args[1].clone(), Val::Word(self.va_list().size)], true)?
            }
            Other if call.name.starts_with("@llvm.dbg.") => {}
            Other if call.name.starts_with("@llvm.eh.typeid.for") => {
                return Ok(Val::Word(self.type_id(&args[0])));
            }
            _ => return self.evaluator().compute_intrinsic(intrinsic, call.name, call.operation),
        }
        Ok(if result == TypeId::VOID { Val::VOID } else { self.build(result, &mut |_| Ok(Val::Word(0)))? })
    }

    fn assume(&mut self, call: Invocation) -> Run<()> {
        if !self.decide(&call.operation.operands[0], "an assumption")? {
            return undefined!("an assumption is false");
        }
        let mut rest = call.bundle_operands;
        for (tag, operands) in call.site.bundles() {
            let values;
            (values, rest) = rest.split_at(operands.len());
            let number = |index: usize| {
                values.get(index).map_or(Ok(0), |value| self.number(value, "an assumed value"))
            };
            let holds = match (tag, values) {
                (b"ignore" | b"cold", _) => true,
                (b"nonnull", [_]) => number(0)? != 0,
                (b"noundef", [value]) => value.flaw().is_none(),
                (b"align", [_, _, ..]) => {
                    number(0)?.wrapping_sub(number(2)?).is_multiple_of(number(1)?.max(1))
                }
                (b"dereferenceable", [pointer, _]) => {
                    number(1)? == 0 || self.is_dereferenceable(pointer, number(1)?, TypeId::PTR)?
                }
                _ => return unsupported!("the assumption \"{}\"", tag.escape_ascii()),
            };
            if !holds {
                return undefined!("the assumption \"{}\" is false", tag.escape_ascii());
            }
        }
        Ok(())
    }

    fn set_lifetime(&mut self, address: &Val, starts: bool) -> Run<()> {
        let Val::Ptr(pointer) = address else { return Ok(()) };
        let (id, fresh) = (self.memory.object_of(pointer.provenance), self.fresh_byte());
        let object = &mut self.memory[id];
        if object.kind != Kind::Stack || object.is_dead() || pointer.address != object.base {
            self.doubt("a lifetime marker is on something else than an alloca");
            return Ok(());
        }
        object.life = if starts { Life::Live } else { Life::Dormant };
        object.fill(if starts { fresh } else { Byte::POISON });
        object.invariant.clear();
        self.spend(self.memory[id].bytes.len());
        self.tell_outside(Observation::Lifetime(id))
    }

    /// `args` are the size and the pointer.
    fn set_invariant(&mut self, args: &[Val], starts: bool) {
        let (Some(size), Some(pointer)) = (args[0].word(), self.memory.resolve(&args[1])) else { return };
        let id = self.memory.object_of(pointer.provenance);
        let object = &mut self.memory[id];
        let start = pointer.address.wrapping_sub(object.base).min(object.size);
        let range = start as usize..start.saturating_add(size).min(object.size) as usize;
        object.invariant.retain(|known| *known != range);
        object.invariant.extend(starts.then_some(range));
    }

    /// `args` are the destination, the source and the length.
    pub(crate) fn copy_bytes(&mut self, args: &[Val], may_overlap: bool) -> Run<()> {
        let length = self.number(&args[2], "the length")?;
        let bytes = self.read_bytes(&args[1], length)?;
        let distance = args[0].word().zip(args[1].word()).map(|(to, from)| to.abs_diff(from));
        self.write_bytes(&args[0], &bytes)?;
        if !may_overlap && distance.is_some_and(|distance| 0 < distance && distance < length) {
            return undefined!("the source and the destination of a memcpy overlap");
        }
        Ok(())
    }

    /// `args` are the destination, the byte and the length.
    pub(crate) fn set_bytes(&mut self, args: &[Val]) -> Run<()> {
        let length = self.number(&args[2], "the length")?;
        if length > 0 {
            // Out of bounds is found before that many bytes are made.
            self.region(&args[0], length, ModRef::MOD)?;
        }
        let byte = self.encode(&args[1], TypeId::I8)?[0];
        self.write_bytes(&args[0], &vec![byte; length as usize])
    }

    fn masked(&mut self, intrinsic: Intrinsic, call: Invocation) -> Run<Val> {
        let Operation { operands, types, result, .. } = call.operation;
        let loads = result != TypeId::VOID;
        let at = usize::from(!loads);
        let mask = operands.len() - 1 - usize::from(loads);
        let stated = call.site.param_attrs(at).iter().find_map(|set| set.align());
        let older =
            Some(&operands[at + 1]).filter(|_| mask > at + 1).and_then(|align| Align::new(align.word()?));
        let align = stated.or(older).unwrap_or(Align::ONE);
        let data = if loads { operands.len() - 1 } else { 0 };
        let element = self.module().types.scalar(types[data]);
        if !self.width(element)?.is_multiple_of(8) {
            return unsupported!("{} on lanes that are not whole bytes", call.name);
        }
        let contiguous = matches!(intrinsic, Intrinsic::MaskedLoad | Intrinsic::MaskedStore);
        let mut lanes = operands[data].lanes().to_vec();
        for (index, lane) in lanes.iter_mut().enumerate() {
            if !self.decide(operands[mask].lane(index), "a masked access")? {
                continue;
            }
            let offset = if contiguous { index as u64 * self.store_size(element)? } else { 0 };
            let address =
                Val::Ptr(self.pointer(operands[at].lane(index), "a masked access to", 0)?.plus(offset));
            let access = Access::plain(align.at_offset(offset));
            if loads {
                *lane = self.load_value((&address, TypeId::PTR), element, access)?;
            } else {
                self.store_value((&address, TypeId::PTR), lane, element, access)?;
            }
        }
        Ok(if loads { Val::Members(lanes.into()) } else { Val::VOID })
    }
}
