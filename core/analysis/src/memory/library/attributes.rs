//! The attributes that say what is known of a library function.

use passlens_ir::attributes::{AllocKind, Captured, Captures};
use passlens_ir::{Attr, AttrList, AttrSet, Flag, MemoryEffects, MemoryKind, ModRef, Module};

use super::{Behaviour, LibraryFunction};

impl LibraryFunction {
    /// Adds to `attrs`, and weakens nothing that is there.
    pub fn add_attributes(&self, module: &Module, attrs: &mut AttrList) {
        for &flag in self.flags() {
            attrs.function.set(flag);
        }
        let memory = attrs.function.memory() & self.memory();
        if memory != MemoryEffects::ANY {
            attrs.function.insert(Attr::Memory(memory));
        }
        for (index, letter) in self.prototype.chars().skip(1).enumerate() {
            describe_parameter(letter, attrs.param_mut(index));
        }
        self.describe_allocation(module, attrs);
    }

    /// What the attributes say, to follow the function's name in a sentence.
    pub fn summary(&self) -> &'static str {
        match self.behaviour {
            Behaviour::Pure => "computes its result from its arguments alone",
            Behaviour::SetsErrno => "accesses no memory except to set `errno`",
            Behaviour::OnArguments => "accesses only what its arguments point to, and always returns",
            Behaviour::ReadsLocale => "writes no memory, and always returns",
            Behaviour::InputOutput => "neither throws nor keeps its pointers, but may take a lock",
            Behaviour::Allocates { .. } | Behaviour::OperatorNew => "returns a fresh object",
            Behaviour::Reallocates => "frees its argument and returns another object",
            Behaviour::Frees | Behaviour::OperatorDelete => "frees its argument",
            Behaviour::ThreadIdentity => "accesses no memory, and cannot fail",
        }
    }

    fn flags(&self) -> &'static [Flag] {
        use Flag::{NoFree, NoSync, NoUnwind, WillReturn};
        match self.behaviour {
            Behaviour::Pure | Behaviour::SetsErrno | Behaviour::ThreadIdentity => {
                &[NoFree, NoSync, NoUnwind, WillReturn]
            }
            Behaviour::OnArguments | Behaviour::ReadsLocale => &[NoFree, NoSync, NoUnwind, WillReturn],
            Behaviour::InputOutput => &[NoFree, NoUnwind],
            Behaviour::Allocates { .. } => &[NoFree, NoUnwind, WillReturn],
            Behaviour::Reallocates | Behaviour::Frees => &[NoUnwind, WillReturn],
            Behaviour::OperatorNew | Behaviour::OperatorDelete => &[],
        }
    }

    fn memory(&self) -> MemoryEffects {
        let errno = MemoryEffects::only(MemoryKind::Errno, ModRef::MOD);
        let heap = MemoryEffects::only(MemoryKind::Inaccessible, ModRef::all());
        let writes = self.prototype.contains(['w', 'W', 'M', 'x']);
        let arguments =
            MemoryEffects::only(MemoryKind::Argument, if writes { ModRef::all() } else { ModRef::REF });
        match self.behaviour {
            Behaviour::Pure | Behaviour::ThreadIdentity => MemoryEffects::NONE,
            Behaviour::SetsErrno => errno,
            Behaviour::OnArguments => arguments,
            Behaviour::ReadsLocale => MemoryEffects::everywhere(ModRef::REF),
            Behaviour::Allocates { .. } => heap | errno,
            Behaviour::Reallocates => heap | errno | arguments,
            Behaviour::Frees => heap | arguments,
            Behaviour::InputOutput | Behaviour::OperatorNew | Behaviour::OperatorDelete => MemoryEffects::ANY,
        }
    }

    fn describe_allocation(&self, module: &Module, attrs: &mut AttrList) {
        let (kind, size) = match self.behaviour {
            Behaviour::Allocates { size, count, zeroed } => {
                let contents = if zeroed { AllocKind::ZEROED } else { AllocKind::UNINITIALIZED };
                (AllocKind::ALLOC | contents, Some(Attr::AllocSize { size, count }))
            }
            Behaviour::Reallocates => (AllocKind::REALLOC, Some(Attr::AllocSize { size: 1, count: None })),
            Behaviour::Frees => (AllocKind::FREE, None),
            _ => return,
        };
        let [key, family] = ["alloc-family", "malloc"].map(|text| module.symbols.intern(text));
        attrs.function.insert(Attr::AllocKind(kind));
        attrs.function.insert(Attr::String { key, value: Some(family) });
        if let Some(size) = size {
            attrs.function.insert(size);
            attrs.ret.set(Flag::NoAlias);
        }
        if !kind.contains(AllocKind::ALLOC) {
            attrs.param_mut(0).set(Flag::AllocPtr);
        }
    }
}

fn describe_parameter(letter: char, attrs: &mut AttrSet) {
    let (access, returned) = match letter {
        'r' => (Some(Flag::ReadOnly), false),
        'R' => (Some(Flag::ReadOnly), true),
        'w' => (Some(Flag::WriteOnly), false),
        'W' => (Some(Flag::WriteOnly), true),
        'x' => (None, false),
        'M' => (None, true),
        _ => return,
    };
    // The verifier rejects most pairs of these.
    if ![Flag::ReadNone, Flag::ReadOnly, Flag::WriteOnly, Flag::Writable].iter().any(|&flag| attrs.has(flag))
        && let Some(access) = access
    {
        attrs.set(access);
    }
    let ret = if returned { attrs.captures().ret } else { Captured::empty() };
    attrs.insert(Attr::Captures(Captures { ret, other: Captured::empty() }));
}
