//! The C library as glibc has it on x86-64 Linux, and the runtime of C++.
//!
//! `table` names the functions. Each is given a [`Call`], which is all that it can reach of the machine.

mod call;
mod classes;
mod complex;
mod ctype;
mod digits;
mod errno;
mod exceptions;
pub(crate) mod fenv;
mod format;
mod heap;
mod math;
mod numbers;
mod process;
mod random;
mod scan;
mod sort;
mod specifier;
mod streams;
mod strings;
mod table;
mod time;

use std::collections::BTreeMap;

pub(crate) use call::Call;
pub(crate) use exceptions::selector;
pub(crate) use heap::replacement;
pub(crate) use math::math_function;
use passlens_ir::float::Float;
use passlens_ir::{ApInt, GlobalId, Module, TypeId};
pub use streams::{Stream, Terminal, stream_named};
pub use table::is_standard;
pub(crate) use table::is_unmodelled;

use crate::ending::Run;
use crate::machine::Mark;
use crate::{Ending, Val};

const NULL: Val = Val::Word(0);
const EOF: i32 = -1;

/// The state of the library.
#[derive(Clone, Default)]
pub(crate) struct Runtime {
    /// By [`Stream`], what has been printed and not yet taken.
    pub printed: [Vec<u8>; 2],
    pub allocations: u64,
    pub input: streams::StandardInput,
    pub process: process::Process,
    exceptions: exceptions::Exceptions,
    floats: fenv::Environment,
    random: random::Random,
    /// Where `strtok` goes on.
    tokens: Option<Val>,
    /// In nanoseconds.
    slept: u64,
    /// The library's own objects, by name.
    objects: BTreeMap<String, Val>,
}

#[derive(Clone, Copy)]
pub(crate) struct Library {
    action: Action,
    pub needs: Needs,
}

/// What a function needs besides the run itself. Where that is missing, the outside plays the function.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Needs {
    Nothing,
    StandardInput,
    /// A clock, signals or an exit: these are not the same for two runs that are compared.
    Process,
}

#[derive(Clone, Copy)]
enum Action {
    Returns(fn(&mut Call) -> Run<Val>),
    Steers(fn(&mut Call) -> Run<Next>),
}

/// How the run goes on after a piece of a library function.
pub(crate) enum Next {
    Return(Val),
    /// Calls a function of the program that has this prototype. The task gets its result.
    Call(Val, &'static str, Vec<Val>, Task),
    Throw(Val),
    Jump(Mark, Val),
    End(Ending),
    /// Calls `main`.
    Begin(Vec<Val>),
}

/// The rest of a library function that is waiting for a function of the program.
#[derive(Clone)]
pub(crate) enum Task {
    /// The constructors that are left, last first, and the arguments of `main`.
    Start(Vec<Val>, Vec<Val>),
    Exit(Ending),
    Abort,
    /// A signal handler is under way; these signals were blocked before.
    Handle {
        blocked: u128,
        then: Option<Ending>,
    },
    Sort(Box<sort::Sort>),
    Search(sort::Search),
    /// The program's function does all the work.
    Forward,
    /// An exception is being destroyed.
    Release(Val),
}

impl Task {
    pub fn resume(self, call: &mut Call, result: Val) -> Run<Next> {
        match self {
            Self::Start(mut constructors, args) => Ok(match constructors.pop() {
                Some(constructor) => {
                    Next::Call(constructor, "v", Vec::new(), Self::Start(constructors, args))
                }
                None => Next::Begin(args),
            }),
            Self::Exit(ending) => Ok(process::exit(call, ending)),
            Self::Abort => process::abort(call),
            Self::Handle { blocked, then } => Ok(process::handled(call, blocked, then)),
            Self::Sort(sort) => call.number(&result).and_then(|order| sort.compared(call, order as i32)),
            Self::Search(search) => {
                call.number(&result).and_then(|order| search.compared(call, order as i32))
            }
            Self::Forward => Ok(Next::Return(result)),
            Self::Release(exception) => exceptions::release(call, &exception),
        }
    }
}

impl Library {
    /// The library function that a declaration names, if it has that function's type.
    pub fn find(module: &Module, function: GlobalId) -> Option<Self> {
        module[function].as_function().filter(|_| module[function].is_declaration())?;
        let name = module.name_of(function);
        let (name, signature) = (plain_name(&name), module.types.signature(module[function].value_type));
        let fits = |prototype: &str| {
            let letters = prototype.trim_end_matches('.');
            let types = std::iter::once(&signature.ret).chain(&signature.params);
            let mut floats = types.clone().filter(|&&ty| module.types.float_kind(ty).is_some());
            floats.next().is_none_or(|first| floats.all(|ty| ty == first))
                && signature.variadic == prototype.ends_with('.')
                && letters.len() == signature.params.len() + 1
                && letters.bytes().zip(types).all(|(letter, &ty)| is_of_type(module, letter, ty))
        };
        let listed = table::rows(name).find(|(row, _)| fits(row.prototype));
        let listed = listed.map(|(row, needs)| Self { action: row.action, needs });
        let math = Self { action: Action::Returns(math::evaluate), needs: Needs::Nothing };
        listed.or_else(|| math::is_math(module, name, signature).then_some(math))
    }

    pub fn run(self, call: &mut Call) -> Run<Next> {
        match self.action {
            Action::Returns(function) => function(call).map(Next::Return),
            Action::Steers(function) => function(call),
        }
    }
}

/// Whether a run of the function may read the standard input.
pub fn reads_standard_input(module: &Module, function: GlobalId) -> bool {
    let reads = |global| Library::find(module, global).is_some_and(|it| it.needs == Needs::StandardInput);
    crate::reachable(module, function).into_iter().any(reads)
}

/// The name without what glibc's headers add to it, and without the types of an intrinsic of math.
fn plain_name(name: &str) -> &str {
    match name
        .strip_prefix("llvm.")
        .filter(|rest| !rest.starts_with("eh.") && !rest.contains("address"))
        .and_then(|rest| rest.split_once('.'))
    {
        Some((intrinsic, _)) => intrinsic,
        None => {
            name.trim_start_matches("__isoc99_").trim_start_matches("__isoc23_").trim_end_matches("_unlocked")
        }
    }
}

/// A prototype is the result, then the parameters: `v` void, `b` bool, `i` int, `l` long or long long,
/// `z` size_t, `p` a pointer, `d` double, `r` any one float, `a` anything, and `.` for more arguments.
pub(crate) fn is_of_type(module: &Module, letter: u8, ty: TypeId) -> bool {
    match letter {
        b'v' => ty == TypeId::VOID,
        b'b' => ty == TypeId::I1,
        b'i' => ty == TypeId::I32,
        b'l' | b'z' => ty == TypeId::I64 || ty == TypeId::I32,
        b'd' => ty == TypeId::DOUBLE,
        b'r' => module.types.float_kind(ty).is_some(),
        b'p' => module.types.is_pointer(ty),
        _ => true,
    }
}

fn int(value: impl Into<i64>) -> Val {
    Val::Word(value.into() as u64)
}

fn size(value: usize) -> Val {
    Val::Word(value as u64)
}

fn float_value(value: Float) -> Val {
    Val::int(ApInt::from_u128(value.kind().bits(), value.bits()))
}
