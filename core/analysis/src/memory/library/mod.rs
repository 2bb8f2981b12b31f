//! What is known of the functions of the C and C++ libraries, and of allocation in general.
//!
//! A name alone proves nothing: a program may define its own `malloc`, or ask for the plain call.
//! So the question is put for each call.

mod attributes;
mod table;

use std::sync::LazyLock;

use passlens_ir::attributes::AllocKind;
use passlens_ir::{
    Align, Attr, AttrListId, AttrSet, CallConv, CallSite, Flag, GlobalId, InstId, Linkage, Module, Name,
    TypeId, Value,
};
use rustc_hash::FxHashMap;

use crate::Facts;

#[derive(Debug, PartialEq, Eq)]
pub struct LibraryFunction {
    pub name: &'static str,
    /// The result, then the parameters, a letter each: see [`table`].
    prototype: &'static str,
    behaviour: Behaviour,
    posix: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Behaviour {
    /// The result depends on the arguments alone.
    Pure,
    /// As `Pure`, but it may set `errno`.
    SetsErrno,
    /// It accesses only what its arguments point to.
    OnArguments,
    /// It also reads the locale, and writes nothing.
    ReadsLocale,
    /// It cannot throw or free, but may do anything else, such as take a lock.
    InputOutput,
    /// The size is the parameter at `size`, times that at `count`.
    Allocates {
        size: u32,
        count: Option<u32>,
        zeroed: bool,
    },
    Reallocates,
    Frees,
    /// C++ lets a program replace these with functions that have any effect.
    OperatorNew,
    OperatorDelete,
    /// It names the running thread, and cannot fail.
    ThreadIdentity,
}

/// Why library knowledge does not apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotLibrary {
    Unknown,
    Defined,
    WrongPrototype,
    NotOnTarget,
    NoBuiltinCall,
    NoBuiltinCaller,
    NoBuiltinDeclaration,
}

/// A fresh, writable object, unless the call returns null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub size: Option<u64>,
    pub align: Option<Align>,
    pub initial: Initial,
    /// `operator new` throws instead, unless it is given `nothrow`.
    pub may_be_null: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Initial {
    Uninitialized,
    Zeroed,
    Unknown,
}

static BY_NAME: LazyLock<FxHashMap<&[u8], &LibraryFunction>> =
    LazyLock::new(|| table::FUNCTIONS.iter().map(|function| (function.name.as_bytes(), function)).collect());

impl LibraryFunction {
    /// The library function that `global` declares, whatever its calls say.
    pub fn declared_by(module: &Module, global: GlobalId) -> Result<&'static Self, NotLibrary> {
        let declared = &module[global];
        let (Name::Text(name), Some(header)) = (declared.name, declared.as_function()) else {
            return Err(NotLibrary::Unknown);
        };
        let function = *BY_NAME.get(&module.symbols[name]).ok_or(NotLibrary::Unknown)?;
        match function {
            _ if header.defined => Err(NotLibrary::Defined),
            // A weak declaration may resolve to null.
            _ if declared.linkage != Linkage::External || header.conv != CallConv::C => {
                Err(NotLibrary::WrongPrototype)
            }
            _ if !function.has_type(module, declared.value_type) => Err(NotLibrary::WrongPrototype),
            _ if !function.is_on(&module.triple()) => Err(NotLibrary::NotOnTarget),
            _ if function.is_disowned_by(module, declared.attrs) => Err(NotLibrary::NoBuiltinDeclaration),
            _ => Ok(function),
        }
    }

    /// Whether `attrs` has `"no-builtins"`, or `"no-builtin-NAME"` with this function's name.
    fn is_disowned_by(&self, module: &Module, attrs: AttrListId) -> bool {
        module[attrs].function.valued().iter().any(|attr| {
            let Attr::String { key, .. } = attr else { return false };
            let rest = module.symbols[*key].strip_prefix(b"no-builtin");
            rest.is_some_and(|rest| rest == b"s" || rest.strip_prefix(b"-") == Some(self.name.as_bytes()))
        })
    }

    /// Whether a call is harmless wherever it is made.
    pub fn speculatable(&self) -> bool {
        self.behaviour == Behaviour::ThreadIdentity
    }

    fn is_on(&self, triple: &str) -> bool {
        let has_no_library =
            ["amdgcn", "r600", "nvptx", "spir", "dxil"].iter().any(|gpu| triple.starts_with(gpu));
        let is_windows = || ["windows", "win32", "mingw"].iter().any(|system| triple.contains(system));
        !(has_no_library || self.posix && is_windows())
    }

    fn has_type(&self, module: &Module, ty: TypeId) -> bool {
        let signature = module.types.signature(ty);
        let letters = self.prototype.trim_end_matches('.');
        let is_size = |ty| module.types.int_width(ty) == Some(module.layout.index_bits(0));
        let fits = |(letter, &ty): (char, &TypeId)| match letter {
            'v' => ty == TypeId::VOID,
            'i' => ty == TypeId::I32,
            'l' => ty == TypeId::I32 || ty == TypeId::I64,
            'z' => is_size(ty),
            'f' => ty == TypeId::FLOAT,
            'd' => ty == TypeId::DOUBLE,
            't' => ty == TypeId::PTR || ty == TypeId::I32 || ty == TypeId::I64,
            _ => ty == TypeId::PTR,
        };
        signature.variadic == self.prototype.ends_with('.')
            && letters.len() == 1 + signature.params.len()
            && letters.chars().zip([&signature.ret].into_iter().chain(&signature.params)).all(fits)
    }
}

impl Facts<'_> {
    /// The library function that `inst` calls.
    pub fn library_function(self, inst: InstId) -> Result<&'static LibraryFunction, NotLibrary> {
        let site = self.call_site(inst).ok_or(NotLibrary::Unknown)?;
        let function = LibraryFunction::declared_by(self.module, site.function.ok_or(NotLibrary::Unknown)?)?;
        let opts_out = |attrs| function.is_disowned_by(self.module, attrs);
        match function {
            _ if is_no_builtin(site) || opts_out(site.call.attrs) => Err(NotLibrary::NoBuiltinCall),
            _ if site.call.conv != CallConv::C => Err(NotLibrary::WrongPrototype),
            _ if opts_out(self.module[self.func.id()].attrs) => Err(NotLibrary::NoBuiltinCaller),
            _ => Ok(function),
        }
    }

    pub fn allocation(self, inst: InstId) -> Option<Allocation> {
        let site = self.call_site(inst).filter(|_| self.module.types.is_pointer(self.func[inst].ty))?;
        let stated = || site.attr_lists().iter().find_map(|list| list.function.alloc_size());
        let (parameters, initial) = match self.library_function(inst).map(|function| function.behaviour) {
            Ok(Behaviour::Allocates { size, count, zeroed }) => {
                (Some((size, count)), if zeroed { Initial::Zeroed } else { Initial::Uninitialized })
            }
            Ok(Behaviour::OperatorNew) => (Some((0, None)), Initial::Uninitialized),
            _ => match alloc_kind(site) {
                kind if !kind.contains(AllocKind::ALLOC) || !site.ret_has(Flag::NoAlias) => return None,
                kind if kind.contains(AllocKind::ZEROED) => (stated(), Initial::Zeroed),
                kind if kind.contains(AllocKind::UNINITIALIZED) => (stated(), Initial::Uninitialized),
                _ => (stated(), Initial::Unknown),
            },
        };
        let argument = |index: u32| self.module.constants.as_int(*site.args.get(index as usize)?)?.to_u64();
        let size = parameters
            .and_then(|(size, count)| argument(size)?.checked_mul(count.map_or(Some(1), argument)?));
        let is_new =
            self.library_function(inst).is_ok_and(|known| matches!(known.behaviour, Behaviour::OperatorNew));
        let may_be_null =
            !is_new || site.args.iter().any(|&arg| self.module.types.is_pointer(self.type_of(arg)));
        Some(Allocation { size, align: self.allocation_align(site, size), initial, may_be_null })
    }

    /// What was asked for. Otherwise C and C++ promise enough for any basic type that fits the size.
    fn allocation_align(self, site: CallSite, size: Option<u64>) -> Option<Align> {
        let known = self.library_function(site.inst).ok();
        let asked = match known.map(|known| (known.behaviour, known.prototype)) {
            Some((Behaviour::Allocates { size: 1, .. }, _)) => Some(0),
            Some((Behaviour::OperatorNew, "pzz")) => Some(1),
            _ => site.find_param(|set| set.has(Flag::AllocAlign)),
        };
        if let Some(index) = asked {
            return Align::new(self.module.constants.as_int(site.args[index])?.to_u64()?);
        }
        let basic =
            self.module.layout.abi_align(TypeId::DOUBLE).max(self.module.layout.abi_align(TypeId::PTR));
        Align::new(1 << size.filter(|_| known.is_some())?.min(basic.bytes()).checked_ilog2()?)
    }

    /// The object whose life `inst` ends without reading it.
    pub fn freed_pointer(self, inst: InstId) -> Option<Value> {
        let site = self.call_site(inst)?;
        let index = match self.library_function(inst).map(|function| function.behaviour) {
            Ok(Behaviour::Frees | Behaviour::OperatorDelete) => 0,
            _ if !alloc_kind(site).contains(AllocKind::FREE) => return None,
            _ => site.find_param(|set| set.has(Flag::AllocPtr))?,
        };
        Some(site.args[index])
    }
}

fn is_no_builtin(site: CallSite) -> bool {
    site.has(Flag::NoBuiltin) && !site.has(Flag::Builtin)
}

fn alloc_kind(site: CallSite) -> AllocKind {
    site.attr_lists().iter().map(|list| AttrSet::alloc_kind(&list.function)).collect()
}
