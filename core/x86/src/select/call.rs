//! Both ends of a call: passing arguments and receiving them, returning and taking the result.

use passlens_ir::{self as ir, CallSite, Flag, GlobalId, InstId, TypeId, Value};
use smallvec::SmallVec;

use super::Selector;
use super::abi::{ArgLocation, ArgLocations, Passing, check_convention, check_vectors, result_regs};
use super::shape::{Class, Kind, Leaf};
use super::values::{Scalar, Scalars, Word};
use crate::attributes::check_call;
use crate::error::{Result, refuse};
use crate::machine::{Address, Arg, Base, Implicit, Inst, Op, Reg, STACK_ALIGN, Size};

pub type Implicits = SmallVec<[Implicit; 8]>;

/// What the function's own entry tells its returns and its `va_start`.
#[derive(Default)]
pub struct Entry {
    /// The caller's buffer for the result, whose address is returned as well.
    pub result_buffer: Option<Scalar>,
    pub named_arguments: ArgLocations,
    pub saved_registers: Option<Address>,
    pub calls_setjmp: bool,
}

/// A call whose arguments are being gathered.
#[derive(Default)]
pub struct Outgoing {
    places: ArgLocations,
    /// Put into registers last, since copying a `byval` argument may itself call `memcpy`.
    in_regs: SmallVec<[(Scalar, [Reg; 2]); 6]>,
}

pub fn returns_twice(site: CallSite) -> bool {
    site.has(Flag::ReturnsTwice)
}

impl Kind {
    /// The kind in whose registers a value of this one crosses a call.
    fn in_transit(self) -> Kind {
        if self.is_soft() { Kind { class: Class::Packed, ..self } } else { self }
    }
}

impl Selector<'_> {
    fn send(&mut self, value: Scalar, regs: [Reg; 2], implicit: &mut Implicits) {
        let value = self.reinterpret(value, value.kind.in_transit());
        for (word, reg) in value.words().zip(regs) {
            implicit.push(Implicit::read(self.scalar_reg(Scalar { low: word, ..value }.narrowed()), reg));
        }
    }

    /// The result must go through [`Self::reinterpret`] once the instruction that writes it is pushed.
    fn receive(&mut self, kind: Kind, regs: [Reg; 2], implicit: &mut Implicits) -> Scalar {
        if kind == Kind::X87 {
            return Scalar::new(kind, Word::Undefined);
        }
        let value = self.fresh(kind.in_transit());
        implicit.extend(
            value.words().filter_map(Word::as_reg).zip(regs).map(|(it, reg)| Implicit::written(it, reg)),
        );
        value
    }

    fn extended(&mut self, value: Scalar, passing: Passing) -> Scalar {
        let bits = if value.kind.is_wide() { 128 } else { value.kind.size().bits() };
        match passing.extension {
            Some(signed) if value.kind.class == Class::Int => self.resize(value, bits, signed),
            _ => value,
        }
    }

    pub(super) fn result_type(&self) -> TypeId {
        self.module.types.signature(self.module[self.func.id()].value_type).ret
    }

    fn check_crossing(
        &self,
        function: Option<GlobalId>,
        mut types: impl Iterator<Item = TypeId>,
    ) -> Result<()> {
        let is_local = function.is_some_and(|it| self.module[it].linkage.is_local());
        types.try_for_each(|ty| {
            if self.module.types.member_count(ty).is_none() || self.leaves(ty)?.is_empty() {
                return Ok(());
            }
            check_vectors(self.module, ty, is_local, self.wishes.has_avx)
        })
    }

    pub(super) fn receive_arguments(&mut self) -> Result<()> {
        let header = self.module[self.func.id()].as_function().expect("a function has a header");
        check_convention(header.conv)?;
        let types = self.func.args().map(|arg| self.func[arg].ty);
        self.check_crossing(Some(self.func.id()), types.chain([self.result_type()]))?;
        let (mut places, mut implicit) = (ArgLocations::default(), Implicits::new());
        if result_regs(&self.leaves(self.result_type())?).is_none() {
            places.next(Kind::POINTER)?;
            self.entry.result_buffer = Some(self.receive(Kind::POINTER, [Reg::RDI; 2], &mut implicit));
        }
        let mut arrivals = Vec::new();
        for (index, arg) in self.func.args().enumerate() {
            let passing = Passing::new(self.module, &[self.facts.attrs().param(index)])?;
            arrivals.push((passing, self.locate(self.func[arg].ty, passing, &mut places, &mut implicit)?));
        }
        self.entry.named_arguments = places;
        self.save_variadic_registers();
        self.push_with(Inst::bare(Op::Arguments), &implicit);
        for (arg, (passing, arrival)) in self.func.args().zip(arrivals) {
            let fetch = |(kind, arrival)| match arrival {
                Arrival::Here(value) => self.reinterpret(value, kind),
                Arrival::OnStack(offset) => self.load(kind, Address::new(Base::Incoming, offset), false),
            };
            let scalars: Scalars = arrival.into_iter().map(fetch).collect();
            self.define(arg.into(), &scalars);
            if passing.is_result_buffer && self.result_type() == TypeId::VOID {
                self.entry.result_buffer = Some(scalars[0]);
            }
        }
        Ok(())
    }

    fn locate(
        &mut self,
        ty: TypeId,
        passing: Passing,
        places: &mut ArgLocations,
        implicit: &mut Implicits,
    ) -> Result<Vec<(Kind, Arrival)>> {
        let leaves = self.leaves(ty)?;
        let arrival = |leaf: &Leaf| {
            Ok((
                leaf.kind,
                match passing.copy {
                    Some((size, align)) => Arrival::Here(Scalar::new(
                        leaf.kind,
                        Word::Address(Base::Incoming, places.reserve(size, align)?),
                    )),
                    None => match places.next(leaf.kind)? {
                        ArgLocation::Regs(regs) => Arrival::Here(self.receive(leaf.kind, regs, implicit)),
                        ArgLocation::Stack(offset) => Arrival::OnStack(offset),
                    },
                },
            ))
        };
        leaves.iter().map(arrival).collect()
    }

    pub(super) fn return_value(&mut self, value: Option<Value>) -> Result<()> {
        self.check_canary();
        let (leaves, mut implicit) = (self.leaves(self.result_type())?, Implicits::new());
        let scalars = value.map_or(Ok(Scalars::new()), |value| self.value(value))?;
        if let Some(buffer) = self.entry.result_buffer {
            let address = self.address(buffer.low);
            leaves
                .iter()
                .zip(scalars)
                .for_each(|(leaf, it)| self.store(it, address.plus(leaf.offset), false));
            self.send(buffer, [Reg::RAX; 2], &mut implicit);
        } else {
            let passing = Passing::new(self.module, &[&self.facts.attrs().ret])?;
            let regs = result_regs(&leaves).expect("no buffer was needed");
            for (&scalar, regs) in scalars.iter().zip(regs).filter(|(it, _)| it.kind != Kind::X87) {
                let scalar = self.extended(scalar, passing);
                self.send(scalar, regs, &mut implicit);
            }
            scalars.into_iter().rev().filter(|it| it.kind == Kind::X87).for_each(|it| self.push_x87(it));
        }
        self.push_with(Inst::bare(Op::Ret), &implicit);
        self.finish(&[]);
        Ok(())
    }

    pub(super) fn call_instruction(&mut self, inst: InstId) -> Result<Scalars> {
        let site = self.facts.call_site(inst).expect("a call");
        check_call(self.module, site)?;
        if let Some(intrinsic) = site.intrinsic() {
            return self.intrinsic(intrinsic, site);
        }
        if let Some(assembly) = site.inline_asm() {
            return self.inline_assembly(assembly, site);
        }
        let passings = self.passings(site)?;
        let (ty, mut outgoing) = (self.func[inst].ty, Outgoing::default());
        check_convention(site.call.conv)?;
        Passing::new(self.module, &site.ret_attrs())?;
        let leaves = self.leaves(ty)?;
        let buffer = result_regs(&leaves)
            .is_none()
            .then(|| self.temporary(self.module.layout.alloc_size(ty).unwrap_or(0)));
        if let Some(buffer) = buffer {
            let pointer = self.pointer_to(buffer);
            self.pass(pointer, &mut outgoing)?;
        }
        let align = passings.iter().map(|passing| passing.stack_align()).max().unwrap_or(STACK_ALIGN);
        let stack = (align > STACK_ALIGN).then(|| self.align_stack(align));
        let (callee, implicit) = self.prepare_call(site, &passings, outgoing)?;
        let op = match self.func[inst].op {
            ir::Op::Invoke(_) => Op::Invoke,
            _ if returns_twice(site) => Op::CallReturningTwice,
            _ => Op::Call,
        };
        self.unwinding.stack = stack;
        let mut results = self.emit_call(op, callee, implicit, if buffer.is_some() { &[] } else { &leaves });
        if let Some(stack) = stack {
            self.set_stack_pointer(stack);
        }
        if let Some(buffer) = buffer {
            results.extend(leaves.iter().map(|leaf| self.load(leaf.kind, buffer.plus(leaf.offset), false)));
        }
        Ok(results)
    }

    pub(super) fn passings(&self, site: CallSite) -> Result<SmallVec<[Passing; 6]>> {
        let types = site.args.iter().map(|&arg| self.facts.type_of(arg));
        self.check_crossing(site.function, types.chain([self.func[site.inst].ty]))?;
        if let Some((tag, _)) = site.bundles().next() {
            return refuse(format!("the operand bundle \"{}\"", tag.escape_ascii()));
        }
        (0..site.args.len()).map(|index| Passing::new(self.module, &site.param_attrs(index))).collect()
    }

    /// Puts the arguments in their places, and gives what to call.
    pub(super) fn prepare_call(
        &mut self,
        site: CallSite,
        passings: &[Passing],
        mut outgoing: Outgoing,
    ) -> Result<(Arg, Implicits)> {
        for (&arg, &passing) in site.args.iter().zip(passings) {
            for scalar in self.value(arg)? {
                if let Some((size, align)) = passing.copy {
                    let copy = self
                        .pointer_to(Address::new(Base::Reg(Reg::RSP), outgoing.places.reserve(size, align)?));
                    self.copy_memory(copy, scalar, copy.like(size.into()), false);
                } else {
                    let scalar = self.extended(scalar, passing);
                    self.pass(scalar, &mut outgoing)?;
                }
            }
        }
        let direct = self
            .module
            .constants
            .as_global(site.callee)
            .filter(|&it| self.module[it].as_function().is_some());
        let callee = match direct {
            Some(function) => Arg::Function(function),
            None => {
                let address = self.scalar(site.callee)?;
                self.scalar_reg(address).into()
            }
        };
        let mut implicit = self.load_registers(&outgoing);
        if self.module.types.signature(site.call.signature).variadic {
            implicit
                .push(Implicit::read(self.reg(Word::Imm(outgoing.places.sse as i64), Size::Long), Reg::RAX));
        }
        Ok((callee, implicit))
    }

    fn pass(&mut self, value: Scalar, outgoing: &mut Outgoing) -> Result<()> {
        match outgoing.places.next(value.kind)? {
            ArgLocation::Regs(regs) => outgoing.in_regs.push((value, regs)),
            ArgLocation::Stack(offset) => self.store(value, Address::new(Base::Reg(Reg::RSP), offset), false),
        }
        Ok(())
    }

    fn load_registers(&mut self, outgoing: &Outgoing) -> Implicits {
        self.code.outgoing_bytes = self.code.outgoing_bytes.max(outgoing.places.stack_bytes);
        let mut implicit = Implicits::new();
        outgoing.in_regs.iter().for_each(|&(value, regs)| self.send(value, regs, &mut implicit));
        implicit
    }

    fn emit_call(&mut self, op: Op, callee: Arg, mut implicit: Implicits, results: &[Leaf]) -> Scalars {
        let regs = result_regs(results).expect("results that fit in registers");
        let mut received: Scalars = results
            .iter()
            .zip(regs)
            .map(|(leaf, regs)| self.receive(leaf.kind, regs, &mut implicit))
            .collect();
        if op == Op::Invoke {
            self.push_invoke(callee, implicit, &mut received);
        } else {
            self.push_with(Inst::effect(op, Size::Quad, callee, Arg::None), &implicit);
        }
        let take = |(leaf, value): (&Leaf, Scalar)| match leaf.kind {
            Kind::X87 => self.pop_x87(leaf.kind),
            kind => self.reinterpret(value, kind),
        };
        results.iter().zip(received).map(take).collect()
    }

    /// Calls a function of the C library or of the compiler's runtime.
    pub(super) fn call_runtime(&mut self, name: &'static str, args: &[Scalar], result: Kind) -> Scalar {
        debug_assert!(crate::runtime::is_runtime_name(name.as_bytes()), "{name} is not reserved");
        let mut outgoing = Outgoing::default();
        args.iter().for_each(|&arg| self.pass(arg, &mut outgoing).expect("a few arguments"));
        let implicit = self.load_registers(&outgoing);
        self.emit_call(Op::Call, Arg::Runtime(name), implicit, &[Leaf { kind: result, offset: 0 }])[0]
    }
}

enum Arrival {
    Here(Scalar),
    OnStack(i32),
}
