//! The part of the C library that small programs use, and what C++ needs to throw.

mod format;
mod heap;
mod jumps;
mod math;
mod streams;
mod strings;
mod table;

pub(crate) use math::math_function;
use passlens_ir::{ApInt, GlobalId, MemoryKind, Module, Type, TypeId};
pub use streams::{Stream, stream_named};
pub(crate) use table::is_unmodelled;

use crate::ending::{Run, undefined};
use crate::machine::Invocation;
use crate::ops::Operation;
use crate::{Machine, Val};

/// The state of the library.
#[derive(Clone)]
pub(crate) struct Runtime {
    /// By [`Stream`], what has been printed and not yet taken.
    pub printed: [Vec<u8>; 2],
    pub allocations: u64,
    /// The exception that is in flight.
    pub exception: Val,
    jumps: jumps::Jumps,
    random: u64,
}

impl Default for Runtime {
    fn default() -> Self {
        Self {
            printed: Default::default(),
            allocations: 0,
            exception: Val::VOID,
            jumps: Default::default(),
            random: 1,
        }
    }
}

pub(crate) struct Library {
    name: &'static str,
    /// The result, then the parameters: `v` void, `i` int, `l` long or long long, `z` size_t,
    /// `p` a pointer, `d` double, and `.` for more arguments.
    prototype: &'static str,
    action: Action,
}

#[derive(Clone, Copy)]
enum Action {
    Returns(fn(&mut Machine, &[Val]) -> Run<Val>),
    /// It needs the types of its arguments.
    Formats(fn(&mut Machine, Operation) -> Run<Val>),
    /// Control goes on somewhere else, or nowhere.
    Leaves(fn(&mut Machine, &[Val]) -> Run<()>),
    Math,
}

impl Library {
    /// The library function that a declaration names, if it has that function's type.
    pub fn find(module: &Module, function: GlobalId) -> Option<&'static Self> {
        let name = module.name_of(function);
        let signature = module.types.signature(module[function].value_type);
        let types = || std::iter::once(&signature.ret).chain(&signature.params).copied();
        let fits = |library: &&Self| {
            let letters = library.prototype.trim_end_matches('.');
            signature.variadic == library.prototype.ends_with('.')
                && letters.len() == signature.params.len() + 1
                && letters.bytes().zip(types()).all(|(letter, ty)| is_of_type(module, letter, ty))
        };
        let listed = table::FUNCTIONS.iter().filter(|library| library.name == name).find(fits);
        let found = listed.or_else(|| math::is_math(&name, signature).then_some(&math::LIBRARY));
        found.filter(|_| module[function].is_declaration())
    }
}

fn is_of_type(module: &Module, letter: u8, ty: TypeId) -> bool {
    match letter {
        b'v' => ty == TypeId::VOID,
        b'i' => ty == TypeId::I32,
        b'l' | b'z' => ty == TypeId::I64 || ty == TypeId::I32,
        b'd' => ty == TypeId::DOUBLE,
        _ => matches!(module.types[ty], Type::Ptr { .. }),
    }
}

impl Machine {
    /// `None` if the function does not return to its call.
    pub(crate) fn call_library(&mut self, library: &Library, call: Invocation) -> Run<Option<Val>> {
        let (operation, printed) = (call.operation, self.runtime.printed_length());
        let result = match library.action {
            Action::Returns(function) => function(self, operation.operands)?,
            Action::Formats(function) => function(self, operation)?,
            Action::Leaves(function) => return function(self, operation.operands).map(|()| None),
            Action::Math => self.math(&call.name[1..], operation)?,
        };
        let hidden = call.site.memory().without(MemoryKind::Argument).overall();
        if self.runtime.printed_length() > printed && !hidden.writes() {
            return undefined!("{} prints, which its memory attribute forbids", call.name);
        }
        Ok(Some(match (result, self.module().types.int_width(operation.result)) {
            (Val::Word(word), Some(width)) => Val::int(ApInt::new(width, word)),
            (result, _) => result,
        }))
    }

    fn argument(&self, args: &[Val], index: usize) -> Run<u64> {
        self.number(&args[index], "an argument of a library function")
    }
}

fn int(value: impl Into<i64>) -> Val {
    Val::Word(value.into() as u64)
}

fn size(value: usize) -> Val {
    Val::Word(value as u64)
}
