//! Loads a module: the globals that a function can reach get their objects and their contents.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use passlens_ir::{ConstId, ConstKind, GlobalId, GlobalKind, Module, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Callee;
use super::{Code, Limits, Reading};
use crate::ending::{Run, unsupported};
use crate::libc::{fenv, replacement, stream_named};
use crate::memory::{Byte, Kind, Life, Memory, ObjectId};
use crate::{Machine, Val};

/// The size of a declared global whose type does not tell, such as `[0 x i8]`.
const UNSTATED_SIZE: u64 = 64;

/// No name in C is the same.
const ERRNO: &str = "libc.errno";

/// What all runs of one module share.
pub(crate) struct Program {
    pub module: Module,
    pub reading: Reading,
    pub pointer_size: usize,
    pub wide_indices: bool,
    /// Whether it can set the rounding mode or see the exception flags.
    pub has_float_environment: bool,
    /// The weak globals that a whole program leaves undefined. Their address is null.
    pub unresolved: Vec<GlobalId>,
    pub errno: Option<ObjectId>,
    pub objects: SecondaryMap<GlobalId, Option<ObjectId>>,
    /// What [`Machine::parts`] has counted.
    pub parts: RefCell<FxHashMap<TypeId, u64>>,
    pub(super) codes: RefCell<SecondaryMap<GlobalId, Option<Rc<Code>>>>,
    pub(super) callees: RefCell<SecondaryMap<GlobalId, Option<Rc<Callee>>>>,
    pub(super) step_count: Cell<usize>,
}

/// The size and alignment of each global, by name. Modules that are loaded with one layout have
/// their globals in the same objects at the same addresses.
#[derive(Default)]
pub struct Layout {
    shapes: BTreeMap<String, (u64, u64)>,
    pub(super) unresolved: Vec<GlobalId>,
}

impl Layout {
    pub fn add(&mut self, module: &Module, entry: GlobalId) {
        for id in reachable(module, entry) {
            let global = &module[id];
            if matches!(&*module.name_of(id), "__errno_location" | "perror") {
                self.shapes.entry(ERRNO.into()).or_insert((4, 4));
            }
            let (size, natural) = match global.kind {
                GlobalKind::Variable(_) => match module.layout.alloc_size(global.value_type) {
                    Some(0) | None if global.is_declaration() => (UNSTATED_SIZE, 16),
                    // LLVM gives a large variable 16 bytes of alignment, unless it states its own.
                    Some(size @ 17..) if !global.is_declaration() => {
                        (size, module.layout.preferred_align(global.value_type).bytes().max(16))
                    }
                    size => (size.unwrap_or(0), module.layout.preferred_align(global.value_type).bytes()),
                },
                GlobalKind::Function(_) => (0, 16),
                _ => continue,
            };
            let known = self.shapes.entry(module.name_of(id).into()).or_default();
            *known = (known.0.max(size), known.1.max(global.align.map_or(natural, |align| align.bytes())));
        }
    }
}

/// The globals that `entry` names, and those that they name in turn.
pub fn reachable(module: &Module, entry: GlobalId) -> Vec<GlobalId> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::<ConstId>::default());
    let mut pending = vec![module.address_of(entry)];
    while let Some(constant) = pending.pop() {
        match &module.constants[constant].kind {
            _ if !seen.insert(constant) => {}
            ConstKind::Aggregate(members) => pending.extend(members),
            ConstKind::Splat(lane) => pending.push(*lane),
            ConstKind::Expr(expression) => pending.extend(&expression.operands),
            ConstKind::DsoLocalEquivalent(global) | ConstKind::NoCfi(global) => {
                pending.push(module.address_of(*global))
            }
            &ConstKind::Global(global) => {
                found.push(global);
                match &module[global].kind {
                    GlobalKind::Variable(variable) => pending.extend(variable.initializer),
                    GlobalKind::Alias { aliasee } => pending.push(*aliasee),
                    _ => pending
                        .extend(replacement(module, &module.name_of(global)).map(|it| module.address_of(it))),
                }
                if let Some(func) = module.body(global) {
                    pending.extend(
                        func.all_insts()
                            .flat_map(|inst| func.operands(inst))
                            .filter_map(|value| value.as_const()),
                    );
                    let calls =
                        func.all_insts().map(|inst| &func[inst]).filter(|inst| inst.op.call().is_some());
                    let listed = calls.filter_map(|call| super::listed_callees(module, call)).flatten();
                    pending.extend(listed.filter_map(|callee| callee.as_const()));
                }
            }
            _ => {}
        }
    }
    found
}

impl Machine {
    /// A machine that has its globals and waits for an input.
    pub fn load_module(
        module: &Module,
        entry: GlobalId,
        layout: &Layout,
        reading: Reading,
        limits: Limits,
    ) -> Run<Self> {
        let pointer_bits = module.layout.pointer_bits(0);
        if pointer_bits > 64 || !pointer_bits.is_multiple_of(8) {
            return unsupported!("pointers of {pointer_bits} bits");
        }
        let (mut memory, mut objects) = (Memory::new(pointer_bits, limits.memory), SecondaryMap::new());
        let mut errno = None;
        for (name, &(size, align)) in &layout.shapes {
            let global = module.find_global(name);
            let kind = global
                .filter(|&global| module[global].as_function().is_some())
                .map_or(Kind::Global, Kind::Function);
            let defined = global.filter(|&global| kind == Kind::Global && !module[global].is_declaration());
            let own_size = defined.and_then(|global| module.layout.alloc_size(module[global].value_type));
            let object = memory.allocate(format!("@{name}").into(), kind, size, align, Byte::ZERO)?;
            memory.shorten(object, own_size.unwrap_or(size));
            memory.expose(memory.pointer_to(object).provenance);
            if let Some(global) = global {
                objects[global] = Some(object);
            } else if name == ERRNO {
                (errno, memory[object].element) = (Some(object), TypeId::I32);
            }
        }
        let program = Rc::new(Program {
            module: module.clone(),
            reading,
            pointer_size: pointer_bits as usize / 8,
            wide_indices: module.layout.index_bits(0) == 64,
            has_float_environment: fenv::FUNCTIONS.iter().any(|&name| layout.shapes.contains_key(name)),
            unresolved: layout.unresolved.clone(),
            errno,
            objects,
            parts: RefCell::default(),
            codes: RefCell::default(),
            callees: RefCell::default(),
            step_count: Cell::default(),
        });
        let mut machine = Self::new(program.clone(), entry, memory, limits.steps);
        for (global, object) in
            program.objects.iter().filter_map(|(global, object)| Some((global, (*object)?)))
        {
            machine.define_variable(global, object)?;
        }
        Ok(machine)
    }

    fn define_variable(&mut self, global: GlobalId, object: ObjectId) -> Run<()> {
        let Some(variable) = self.module()[global].as_variable().cloned() else { return Ok(()) };
        self.memory[object].read_only = variable.constant;
        self.memory[object].element = self.element_of(self.module()[global].value_type);
        match variable.initializer {
            Some(initializer) => self.initialize(object, 0, initializer)?,
            // A stream is known by the address of the variable that holds it.
            None if stream_named(&self.memory[object].name).is_some() => {
                let bytes = self.encode(&Val::Ptr(self.memory.pointer_to(object)), TypeId::PTR)?;
                self.memory[object].overwrite(0, &bytes);
            }
            None => self.memory[object].life = Life::Elsewhere,
        }
        Ok(())
    }
}
