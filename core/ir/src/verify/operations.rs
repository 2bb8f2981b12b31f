//! The operands and the result of each instruction.

use rustc_hash::FxHashSet;

use super::{Checked, Verifier, allowed_flags, computed_type, require};
use crate::print::type_to_string;
use crate::*;

impl Verifier<'_> {
    /// `operands` is room to work in.
    pub(super) fn operation(&self, id: InstId, operands: &mut Vec<(Value, TypeId)>) -> Checked {
        let (module, inst) = (self.module, &self.func[id]);
        self.flags(inst)?;
        operands.clear();
        for (index, &value) in self.func.operands(id).iter().enumerate() {
            operands.push((value, module.type_of(self.func, value)));
            if let Value::Const(constant) = value {
                // A bundle such as `clang.arc.attachedcall` names a function to be called.
                let is_callee =
                    inst.op.call().is_some_and(|call| index == 0 || index > call.arg_count.into());
                super::globals::constant_use(module, constant, is_callee)?;
            }
        }
        let result = if inst.op.is_computation() {
            computed_type(module, inst.op, operands, Some(inst.ty))?
        } else if let Some(call) = inst.op.call() {
            self.call(id, call, operands)?
        } else if inst.op.is_terminator() || inst.op.is_pad() {
            self.transfer(inst, operands)?
        } else {
            self.other(inst, operands)?
        };
        self.same_type("the result", inst.ty, result)
    }

    fn same_type(&self, what: &str, found: TypeId, wanted: TypeId) -> Checked {
        if found == wanted {
            return Ok(());
        }
        let [found, wanted] = [found, wanted].map(|ty| type_to_string(self.module, ty));
        Err(format!("{what} has type `{found}`, but must have type `{wanted}`"))
    }

    fn flags(&self, inst: &Inst) -> Checked {
        if inst.flags.is_empty() {
            return Ok(());
        }
        require(allowed_flags(inst.op).contains(inst.flags), "this instruction cannot have these flags")?;
        let by_type = matches!(inst.op, Op::Select | Op::Phi | Op::Call(_));
        require(!by_type || self.holds_floats(inst.ty), "fast-math flags need a floating-point result")
    }

    fn holds_floats(&self, ty: TypeId) -> bool {
        match &self.module.types[ty] {
            Type::Float(_) => true,
            Type::Array { element, .. } | Type::Vector { element, .. } => self.holds_floats(*element),
            Type::Struct(structure) => {
                structure.fields.first().is_some_and(|&first| self.holds_floats(first))
            }
            _ => false,
        }
    }

    fn address(&self, ty: TypeId) -> Checked {
        require(ty == TypeId::PTR || self.module.types.is_pointer(ty), "the address must be a pointer")
    }

    /// Checks what is neither a computation, a call, a terminator nor a pad, and gives its type.
    fn other(&self, inst: &Inst, operands: &[(Value, TypeId)]) -> Result<TypeId, String> {
        let types = &self.module.types;
        let ty = |index: usize| operands[index].1;
        match inst.op {
            Op::Phi => {
                let is_value =
                    !matches!(types[inst.ty], Type::Void | Type::Token | Type::Label | Type::Metadata);
                require(is_value, "a phi cannot have this type")?;
                operands.iter().try_for_each(|(_, ty)| self.same_type("an incoming value", *ty, inst.ty))?;
            }
            Op::Freeze => return Ok(ty(0)),
            Op::Alloca { allocated, .. } => {
                require(self.module.layout.is_sized(allocated), "the allocated type has no size")?;
                require(types.int_width(ty(0)).is_some(), "the number of elements must be an integer")?;
                self.address(inst.ty)?;
            }
            Op::Load(access) => self.access(access, ty(0), inst.ty, Ordering::Release)?,
            Op::Store(access) => {
                return self.access(access, ty(1), ty(0), Ordering::Acquire).map(|()| TypeId::VOID);
            }
            Op::Fence { ordering, .. } => {
                require(ordering > Ordering::Monotonic, "a fence must at least acquire or release")?;
                return Ok(TypeId::VOID);
            }
            Op::CmpXchg { access, failure, .. } => {
                self.update(access, ty(0), ty(1))?;
                self.same_type("the new value", ty(2), ty(1))?;
                require(
                    types.int_width(ty(1)).is_some() || types.is_pointer(ty(1)),
                    "this needs an integer or a pointer",
                )?;
                let only_reads =
                    matches!(failure, Ordering::Monotonic | Ordering::Acquire | Ordering::SeqCst);
                require(only_reads, "the ordering on failure must be `monotonic`, `acquire` or `seq_cst`")?;
                let fields = [ty(1), TypeId::I1].into();
                return Ok(types.intern(Type::Struct(StructType { name: None, fields, packed: false })));
            }
            Op::AtomicRmw { op, access } => {
                self.update(access, ty(0), ty(1))?;
                let fits = match <&str>::from(op) {
                    "xchg" => true,
                    name if name.starts_with('f') => types.float_kind(types.scalar(ty(1))).is_some(),
                    _ => types.int_width(ty(1)).is_some(),
                };
                return require(fits, "the operation does not suit the type of the value").map(|()| ty(1));
            }
            _ => self.address(ty(0))?,
        }
        Ok(inst.ty)
    }

    fn access(&self, access: Access, address: TypeId, ty: TypeId, impossible: Ordering) -> Checked {
        self.address(address)?;
        require(self.module.layout.is_sized(ty), "a value without a size cannot be in memory")?;
        if access.ordering == Ordering::NotAtomic {
            return Ok(());
        }
        require(
            ![impossible, Ordering::AcqRel].contains(&access.ordering),
            "this access cannot have this ordering",
        )?;
        self.atomic_type(ty)
    }

    fn update(&self, access: Access, address: TypeId, ty: TypeId) -> Checked {
        self.address(address)?;
        require(access.ordering >= Ordering::Monotonic, "the ordering must be at least `monotonic`")?;
        self.atomic_type(ty)
    }

    fn atomic_type(&self, ty: TypeId) -> Checked {
        let bits = self.module.layout.size_in_bits(ty).filter(|_| !self.module.types.is_aggregate(ty));
        let fits = bits.is_some_and(|bits| bits >= 8 && bits.is_power_of_two());
        require(fits, "an atomic value must be a number or a pointer of 1, 2, 4, 8 or more bytes")
    }

    /// Checks a terminator or a pad, and gives its type.
    fn transfer(&self, inst: &Inst, operands: &[(Value, TypeId)]) -> Result<TypeId, String> {
        let module = self.module;
        let first = operands.first().map_or(TypeId::VOID, |(_, ty)| *ty);
        let parent = operands.first().and_then(|(value, _)| value.as_inst()).map(|pad| self.func[pad].op);
        match inst.op {
            Op::Ret => {
                let wanted = module.types.signature(module[self.func.id()].value_type).ret;
                self.same_type("the returned value", first, wanted)?;
            }
            Op::CondBr => self.same_type("the condition", first, TypeId::I1)?,
            Op::Switch => self.switch(first, &operands[1..])?,
            Op::IndirectBr => self.address(first)?,
            Op::LandingPad { cleanup } => {
                require(cleanup || !operands.is_empty(), "a `landingpad` needs `cleanup` or a clause")?;
                return Ok(inst.ty);
            }
            Op::CatchRet => require(parent == Some(Op::CatchPad), "a `catchret` must leave a `catchpad`")?,
            Op::CleanupRet => {
                require(parent == Some(Op::CleanupPad), "a `cleanupret` must leave a `cleanuppad`")?
            }
            Op::CatchPad => {
                require(
                    matches!(parent, Some(Op::CatchSwitch { .. })),
                    "a `catchpad` must be within a `catchswitch`",
                )?;
            }
            Op::CleanupPad | Op::CatchSwitch { .. } => {
                let fits = module.constants.is_zero(operands[0].0)
                    || matches!(parent, Some(Op::CatchPad | Op::CleanupPad));
                require(fits, "this must be within `none`, a `catchpad` or a `cleanuppad`")?;
            }
            _ => {}
        }
        Ok(if inst.op.is_pad() { TypeId::TOKEN } else { TypeId::VOID })
    }

    fn switch(&self, ty: TypeId, cases: &[(Value, TypeId)]) -> Checked {
        require(self.module.types.int_width(ty).is_some(), "a `switch` needs an integer")?;
        let mut seen = FxHashSet::with_capacity_and_hasher(cases.len(), Default::default());
        for &(case, case_type) in cases {
            self.same_type("a case", case_type, ty)?;
            require(self.module.constants.as_int(case).is_some(), "each case must be an integer constant")?;
            if !seen.insert(case) {
                return Err(format!("the case {} comes twice", self.printer().value(case)));
            }
        }
        Ok(())
    }

    fn call(&self, id: InstId, call: Call, operands: &[(Value, TypeId)]) -> Result<TypeId, String> {
        let module = self.module;
        let Type::Function(signature) = &module.types[call.signature] else {
            return Err("a call needs a function type".to_owned());
        };
        let ((callee, callee_type), args) = (operands[0], &operands[1..=call.arg_count.into()]);
        require(module.types.is_pointer(callee_type), "the callee must be a pointer")?;
        let wanted = signature.params.len();
        if args.len() < wanted || args.len() > wanted && !signature.variadic {
            return Err(format!(
                "the call has {} arguments, but its type has {wanted} parameters",
                args.len()
            ));
        }
        args.iter()
            .zip(&signature.params)
            .filter(|(_, param)| **param != TypeId::METADATA)
            .try_for_each(|((_, ty), param)| self.same_type("an argument", *ty, *param))?;
        super::globals::attributes(
            module,
            &module[call.attrs],
            signature.ret,
            args.iter().map(|(_, ty)| *ty),
        )?;
        let target = module.constants.as_global(callee).map(|global| &module[global]);
        match target.filter(|global| global.as_function().is_some_and(|header| header.intrinsic.is_some())) {
            Some(intrinsic) => {
                self.same_type("the call of an intrinsic", call.signature, intrinsic.value_type)?;
                self.immediates(&module[intrinsic.attrs], args)?;
                self.lifetime_marker(id)?;
            }
            None => require(
                !signature
                    .params
                    .iter()
                    .chain(args.iter().map(|(_, ty)| ty))
                    .any(|ty| *ty == TypeId::METADATA),
                "only an intrinsic can take metadata",
            )?,
        }
        if call.tail == Tail::MustTail {
            let mut after = self.func.insts_after(id).map(|next| self.func[next].op);
            let returns = after.find(|&op| op != Op::Cast(CastOp::Bitcast)) == Some(Op::Ret);
            require(returns, "a `musttail` call must be followed by `ret`")?;
        }
        Ok(signature.ret)
    }

    fn lifetime_marker(&self, call: InstId) -> Checked {
        let (Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), &[_, object, ..]) =
            (self.module.intrinsic(self.func, call), self.func.operands(call))
        else {
            return Ok(());
        };
        let is_alloca = object.as_inst().is_some_and(|inst| matches!(self.func[inst].op, Op::Alloca { .. }));
        let is_poison = self.module.constants.kind_of(object) == Some(&ConstKind::Poison);
        require(is_alloca || is_poison, "a lifetime marker must name an `alloca`")
    }

    fn immediates(&self, declared: &AttrList, args: &[(Value, TypeId)]) -> Checked {
        let is_number = |value| {
            matches!(
                self.module.constants.kind_of(value),
                Some(ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Splat(_) | ConstKind::Zero)
            )
        };
        let is_variable =
            |&index: &usize| declared.param(index).has(Flag::ImmArg) && !is_number(args[index].0);
        (0..args.len())
            .find(is_variable)
            .map_or(Ok(()), |index| Err(format!("argument {} must be a literal number", index + 1)))
    }
}
