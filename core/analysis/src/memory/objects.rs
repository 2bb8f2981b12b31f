//! The objects that pointers point into, and what is known of them.

use passlens_ir::attributes::TypedAttr;
use passlens_ir::{ArgId, CallSite, CastOp, ConstKind, Flag, GlobalKind, InstId, Intrinsic, Op, Value};
use smallvec::{SmallVec, smallvec};

use crate::Facts;

/// How many steps of address arithmetic are followed back.
pub(super) const LONGEST_CHAIN: usize = 24;
/// How many phis, selects and objects are collected for one pointer.
const MOST_CHOICES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Alloca,
    /// The result of an allocation function.
    Allocation,
    NoaliasCall,
    /// The function's own copy of an argument.
    ByVal,
    NoaliasArgument,
    Argument,
    Global,
    /// Null or undefined: nothing can be accessed through it.
    Null,
    /// From a load, a call or an integer, so it can only lead to objects that have escaped.
    Loaded,
    /// A phi, a select, or arithmetic that was not followed to its end.
    Unknown,
}

impl ObjectKind {
    /// Whether no other code can reach the object until this function lets its address escape.
    pub fn is_local(self) -> bool {
        use ObjectKind::*;
        matches!(self, Alloca | Allocation | NoaliasCall | ByVal | NoaliasArgument)
    }

    /// Whether it differs from every other identified object.
    pub fn is_identified(self) -> bool {
        self.is_local() || self == ObjectKind::Global
    }
}

impl Facts<'_> {
    /// The pointer from which `pointer` is derived by arithmetic and casts.
    pub fn underlying_object(self, mut pointer: Value) -> Value {
        for _ in 0..LONGEST_CHAIN {
            let Some(source) = self.derived_from(pointer) else { break };
            pointer = source;
        }
        pointer
    }

    /// Every object that `pointer` may point into, through phis and selects, unless they are many.
    pub fn underlying_objects(self, pointer: Value) -> Option<SmallVec<[Value; 4]>> {
        let mut found: SmallVec<[Value; MOST_CHOICES]> = smallvec![self.underlying_object(pointer)];
        let mut objects = SmallVec::new();
        let mut visited = 0;
        while let Some(&value) = found.get(visited) {
            visited += 1;
            let Some((_, choices)) = self.choices(value) else {
                objects.push(value);
                continue;
            };
            if choices.len() > 4 * MOST_CHOICES {
                return None;
            }
            for object in choices.iter().map(|&choice| self.underlying_object(choice)) {
                if !found.contains(&object) {
                    if found.len() == MOST_CHOICES {
                        return None;
                    }
                    found.push(object);
                }
            }
        }
        Some(objects)
    }

    fn derived_from(self, pointer: Value) -> Option<Value> {
        let moves = |op| matches!(op, Op::Gep { .. } | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast));
        match pointer {
            Value::Inst(inst) if moves(self.func[inst].op) => Some(self.func.operands(inst)[0]),
            Value::Inst(inst) => match self.call_site(inst) {
                Some(site) => self.returned_argument(site).map(|index| site.args[index]),
                None => self.same_address(pointer),
            },
            Value::Const(constant) => match &self.module.constants[constant].kind {
                ConstKind::Expr(expr) if moves(expr.op) => Some(expr.operands[0].into()),
                _ => self.same_address(pointer),
            },
            Value::Arg(_) => None,
        }
    }

    /// The value of which `pointer` is a mere copy.
    pub(super) fn same_address(self, pointer: Value) -> Option<Value> {
        let Value::Inst(inst) = pointer else {
            let global = &self.module[self.module.constants.as_global(pointer)?];
            let GlobalKind::Alias { aliasee } = global.kind else { return None };
            return (!global.is_interposable()).then_some(aliasee.into());
        };
        match (self.func[inst].op, self.func.operands(inst)) {
            (Op::Cast(CastOp::Bitcast) | Op::Phi, &[only]) => Some(only),
            _ => {
                let site =
                    self.call_site(inst).filter(|site| site.intrinsic() != Some(Intrinsic::Ptrmask))?;
                self.returned_argument(site).map(|index| site.args[index])
            }
        }
    }

    /// The argument whose object the result of a call is sure to point into.
    pub(super) fn returned_argument(self, site: CallSite) -> Option<usize> {
        use Intrinsic::*;
        match site.intrinsic() {
            Some(LaunderInvariantGroup | StripInvariantGroup | Ptrmask) => Some(0),
            // A coroutine may move to another thread, and so to another copy of the variable.
            Some(ThreadlocalAddress) => (!self.attrs().function.has(Flag::PresplitCoroutine)).then_some(0),
            _ => site.find_param(|set| set.has(Flag::Returned)),
        }
    }

    pub fn object_kind(self, object: Value) -> ObjectKind {
        match object {
            Value::Arg(arg) => match self.argument_attrs(arg) {
                attrs if attrs.typed(TypedAttr::ByVal).is_some() => ObjectKind::ByVal,
                attrs if attrs.has(Flag::NoAlias) => ObjectKind::NoaliasArgument,
                _ => ObjectKind::Argument,
            },
            Value::Inst(inst) => self.kind_of_result(inst),
            Value::Const(constant) => match self.module.constants[constant].kind {
                ConstKind::Global(global) => match self.module[global].kind {
                    GlobalKind::Variable(_) | GlobalKind::Function(_) => ObjectKind::Global,
                    _ => ObjectKind::Loaded,
                },
                ConstKind::Undef | ConstKind::Poison => ObjectKind::Null,
                ConstKind::Zero if !self.null_is_valid(object) => ObjectKind::Null,
                _ => ObjectKind::Loaded,
            },
        }
    }

    fn kind_of_result(self, inst: InstId) -> ObjectKind {
        match (self.func[inst].op, self.call_site(inst)) {
            (_, Some(site)) if self.returned_argument(site).is_some() => ObjectKind::Unknown,
            (_, Some(_)) if self.allocation(inst).is_some() => ObjectKind::Allocation,
            (_, Some(site)) if site.ret_has(Flag::NoAlias) => ObjectKind::NoaliasCall,
            (Op::Alloca { .. }, _) => ObjectKind::Alloca,
            (Op::Load(_) | Op::Cast(CastOp::IntToPtr) | Op::ExtractValue(_), _) | (_, Some(_)) => {
                ObjectKind::Loaded
            }
            _ => ObjectKind::Unknown,
        }
    }

    pub(super) fn null_is_valid(self, pointer: Value) -> bool {
        self.module.types.address_space(self.type_of(pointer)) != Some(0)
            || self.attrs().function.has(Flag::NullPointerIsValid)
    }

    /// The size in bytes of an object that starts at `object`.
    pub fn object_size(self, object: Value) -> Option<u64> {
        let (layout, constants) = (&self.module.layout, &self.module.constants);
        match object {
            Value::Arg(arg) => layout.alloc_size(self.argument_attrs(arg).typed(TypedAttr::ByVal)?),
            Value::Inst(inst) => match self.func[inst].op {
                Op::Alloca { allocated, .. } => {
                    let count = constants.as_int(self.func.operands(inst)[0])?.to_u64()?;
                    layout.alloc_size(allocated)?.checked_mul(count)
                }
                _ => self.allocation(inst)?.size,
            },
            Value::Const(_) => {
                // The definition behind a declaration may be larger than its type here.
                let global = &self.module[constants.as_global(object)?];
                global.definitive_initializer()?;
                layout.alloc_size(global.value_type)
            }
        }
    }

    /// Whether all of the object may be written for as long as it lives.
    pub fn is_writable(self, object: Value) -> bool {
        matches!(self.object_kind(object), ObjectKind::Alloca | ObjectKind::Allocation | ObjectKind::ByVal)
    }

    /// Whether nothing can read the object once an exception has left the function.
    pub fn is_gone_on_unwind(self, object: Value) -> bool {
        matches!(self.object_kind(object), ObjectKind::Alloca | ObjectKind::ByVal)
            || object.as_arg().is_some_and(|arg| self.argument_attrs(arg).has(Flag::DeadOnUnwind))
    }

    /// Whether what `pointer` points to stays the same while the function runs.
    pub fn is_constant_memory(self, pointer: Value) -> bool {
        let is_constant = |object: Value| match object {
            Value::Arg(arg) => {
                [Flag::NoAlias, Flag::ReadOnly].iter().all(|&f| self.argument_attrs(arg).has(f))
            }
            _ => {
                (self.module.constants.as_global(object).and_then(|global| self.module[global].as_variable()))
                    .is_some_and(|variable| variable.constant)
            }
        };
        let object = self.underlying_object(pointer);
        match self.choices(object) {
            None => is_constant(object),
            Some(_) => self.underlying_objects(object).is_some_and(|all| all.into_iter().all(is_constant)),
        }
    }
}

impl<'a> Facts<'a> {
    /// A phi or a select, with the values that it picks from.
    pub(super) fn choices(self, value: Value) -> Option<(InstId, &'a [Value])> {
        let inst = value.as_inst()?;
        match self.func[inst].op {
            Op::Phi => Some((inst, self.func.operands(inst))),
            Op::Select => Some((inst, &self.func.operands(inst)[1..])),
            _ => None,
        }
    }

    pub(super) fn argument_attrs(self, arg: ArgId) -> &'a passlens_ir::AttrSet {
        self.attrs().param(arg.as_u32() as usize)
    }
}
