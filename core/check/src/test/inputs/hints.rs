//! What the code suggests about inputs that are worth trying: its constants, and the types and
//! offsets at which it accesses memory.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use passlens_ir::float::Float;
use passlens_ir::*;

use passlens_interp::input::{Element, argument_labels, label};
use passlens_interp::{is_main, stream_named};

use crate::test::globals::Survey;

const MOST_CONSTANTS: usize = 64;
const MOST_ACCESSES: usize = 64;
/// How many instructions a pointer is followed back through.
const LONGEST_CHAIN: usize = 12;

/// Where a pointer comes from.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Root {
    Argument(usize),
    Global(String),
    /// From memory or from a call.
    Elsewhere,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Touch {
    pub offset: Option<i64>,
    pub element: Element,
    pub size: u64,
}

pub(super) struct Variable {
    pub size: u64,
    pub element: Element,
    /// Whether the module says what it starts with.
    pub initialized: bool,
}

#[derive(Default)]
pub(crate) struct Hints {
    pub(super) integers: Vec<BigInt>,
    pub(super) floats: Vec<f64>,
    pub(super) touches: BTreeMap<Root, Vec<Touch>>,
    /// The globals whose contents the function cannot be sure of.
    pub(super) variables: BTreeMap<String, Variable>,
    /// Every global that a pointer may be given to.
    pub(super) addresses: BTreeSet<String>,
    /// The names of the arguments.
    pub labels: Vec<String>,
    pub(super) meets_outside: bool,
    pub(super) receives_pointers: bool,
    /// Whether there is an internal function, whose address the outside may be given.
    pub(super) has_callbacks: bool,
    /// Whether pointers are tested for equality, and none is made from an integer.
    pub(super) compares_pointers: bool,
    makes_pointers: bool,
    pub has_freeze: bool,
    /// Whether neither side looks at an argument, as `main` often does not.
    pub ignores_arguments: bool,
}

impl Hints {
    pub(in crate::test) fn gather(sides: [(&Module, GlobalId); 2], survey: &Survey) -> Self {
        let (first, entry) = sides[0];
        let mut hints = Self {
            labels: argument_labels(first, first.body(entry).expect("it is defined")),
            ..Self::default()
        };
        for ((module, entry), used) in sides.into_iter().zip(&survey.used) {
            for &global in used {
                hints.note_global(sides, module, global, survey);
                for func in module.body(global).iter() {
                    func.all_insts().for_each(|inst| hints.note_inst(module, func, inst, global == entry));
                }
            }
        }
        hints.ignores_arguments = sides.iter().all(|&(module, entry)| {
            module.body(entry).is_some_and(|func| func.args().all(|arg| is_ignored(func, Value::Arg(arg))))
        });
        hints.compares_pointers &= !hints.makes_pointers;
        hints
    }

    /// Whether inputs give the global of that name its contents.
    pub fn is_variable(&self, name: &str) -> bool {
        name.starts_with('@') && self.variables.contains_key(&label(name))
    }

    fn note_global(
        &mut self,
        sides: [(&Module, GlobalId); 2],
        module: &Module,
        id: GlobalId,
        survey: &Survey,
    ) {
        let (global, plain_name) = (&module[id], module.name_of(id));
        let name = label(&format!("@{plain_name}"));
        if survey.is_own(&plain_name) {
            self.has_callbacks |= module.body(id).is_some();
        } else if let Some(header) = global.as_function() {
            self.addresses.extend((header.intrinsic.is_none() && !header.defined).then_some(name));
        } else if let Some(variable) = global.as_variable().filter(|_| stream_named(&name).is_none()) {
            self.addresses.extend(survey.is_addressable(&plain_name).then(|| name.clone()));
            let is_constant = |module: &Module| {
                let global = module.find_global(&plain_name).map(|id| &module[id]);
                global.is_some_and(|it| {
                    it.as_variable().is_some_and(|it| it.constant) && it.definitive_initializer().is_some()
                })
            };
            // An optimizer that runs a constructor may find that nothing else writes the variable.
            let is_constructed = !survey.constructors[0].is_empty() && is_constant(sides[1].0);
            // A function may be called at any time, but `main` only at the start.
            let initialized = variable.initializer.is_some();
            let is_fresh = initialized && is_main(sides[0].0, sides[0].1);
            if !is_constant(module) && !is_constructed && !is_fresh {
                let size = module.layout.alloc_size(global.value_type).unwrap_or(0);
                let element = Element::of(module, global.value_type);
                self.variables.entry(name).or_insert(Variable { size, element, initialized });
            }
        }
    }

    fn note_inst(&mut self, module: &Module, func: &Function, inst: InstId, is_entry: bool) {
        let (Inst { op, ty, .. }, operands) = (func[inst], func.operands(inst));
        if !matches!(op, Op::Alloca { .. } | Op::Gep { .. }) {
            operands.iter().for_each(|&operand| self.note_constant(module, operand));
        }
        let mut touch = |pointer, ty, size: Option<u64>| {
            let (root, offset) = origin(module, func, pointer);
            let root = if is_entry || !matches!(root, Root::Argument(_)) { root } else { Root::Elsewhere };
            let touch = Touch { offset, element: Element::of(module, ty), size: size.unwrap_or(1) };
            let touches = self.touches.entry(root).or_default();
            touches.extend((touches.len() < MOST_ACCESSES).then_some(touch));
        };
        if let Some(pointer) = func.pointer_operand(inst) {
            let value = operands.iter().find(|&&operand| operand != pointer).copied().unwrap_or(pointer);
            let ty = if matches!(op, Op::Load(_)) { ty } else { module.type_of(func, value) };
            touch(pointer, ty, module.layout.store_size(ty));
        }
        let site = module.call_site(func, inst);
        for site in
            site.iter().filter(|site| site.function.is_some_and(|it| module.name_of(it).contains("mem")))
        {
            let length = site.args.get(2).and_then(|&length| module.constants.as_int(length)?.to_u64());
            let pointers =
                site.args.iter().filter(|&&arg| module.types.is_pointer(module.type_of(func, arg)));
            pointers.for_each(|&pointer| touch(pointer, TypeId::I8, length));
        }
        let is_external = site.is_some_and(|site| {
            site.intrinsic().is_none() && site.function.is_none_or(|it| module.body(it).is_none())
        });
        self.meets_outside |= is_external
            || matches!(op, Op::Fence { .. } | Op::Freeze)
            || op.access().is_some_and(|it| !it.is_unordered());
        self.has_freeze |= op == Op::Freeze;
        self.makes_pointers |= op == Op::Cast(CastOp::IntToPtr);
        self.compares_pointers |= matches!(op, Op::ICmp(predicate) if predicate.is_equality())
            && operands
                .iter()
                .all(|&it| it.as_const().is_none() && module.types.is_pointer(module.type_of(func, it)));
        self.receives_pointers |= is_external && module.types.is_pointer(ty);
    }

    fn note_constant(&mut self, module: &Module, value: Value) {
        if let Some(int) = module.constants.as_splat_int(value).map(ApInt::to_signed) {
            if self.integers.len() < MOST_CONSTANTS && !self.integers.contains(&int) {
                self.integers.push(int);
            }
        } else if let Some(constant) = value.as_const().map(|constant| &module.constants[constant])
            && let (ConstKind::Float(bits), Some(kind)) =
                (&constant.kind, module.types.float_kind(constant.ty))
            && self.floats.len() < MOST_CONSTANTS
        {
            self.floats.extend(Float::new(kind, *bits).map(Float::to_f64).filter(|float| !float.is_nan()));
        }
    }
}

/// Where a pointer most likely comes from, and its offset if that is constant.
fn origin(module: &Module, func: &Function, mut pointer: Value) -> (Root, Option<i64>) {
    let mut offset = Some(0i64);
    for _ in 0..LONGEST_CHAIN {
        let inst = match pointer {
            Value::Arg(arg) => return (Root::Argument(arg.as_u32() as usize), offset),
            Value::Inst(inst) => inst,
            Value::Const(_) => match module.constants.as_global(pointer) {
                Some(global) => {
                    return (Root::Global(label(&format!("@{}", module.name_of(global)))), offset);
                }
                None => break,
            },
        };
        let operands = func.operands(inst);
        (pointer, offset) = match func[inst].op {
            Op::Gep { source } => {
                let step = module.gep_constant_offset(source, &operands[1..], 0);
                (operands[0], offset.zip(step).and_then(|(offset, step)| offset.checked_add(step)))
            }
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => (operands[0], offset),
            Op::Select => (operands[1], offset),
            Op::Phi if !operands.is_empty() => {
                (*operands.iter().find(|it| it.as_inst().is_none()).unwrap_or(&operands[0]), None)
            }
            Op::Load(_) => match spilled(func, operands[0]) {
                Some(value) => (value, offset),
                None => break,
            },
            _ => break,
        };
    }
    (Root::Elsewhere, offset)
}

/// Whether the value is at most stored to allocas that are never read.
fn is_ignored(func: &Function, value: Value) -> bool {
    let is_store = |inst: InstId| matches!(func[inst].op, Op::Store(_));
    let is_dead = |slot: Value| {
        slot.as_inst().is_some_and(|inst| matches!(func[inst].op, Op::Alloca { .. }))
            && func.users(slot).all(|user| is_store(user) && func.operands(user)[0] != slot)
    };
    func.users(value).all(|user| is_store(user) && is_dead(func.operands(user)[1]))
}

/// The argument that unoptimized code keeps in this alloca.
fn spilled(func: &Function, slot: Value) -> Option<Value> {
    slot.as_inst().filter(|&inst| matches!(func[inst].op, Op::Alloca { .. }))?;
    let stores = func.users(slot).take(MOST_ACCESSES).filter(|&user| matches!(func[user].op, Op::Store(_)));
    stores.map(|store| func.operands(store)[0]).find(|value| value.as_arg().is_some())
}
