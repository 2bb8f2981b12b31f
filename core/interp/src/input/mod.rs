//! All that a run starts from: arguments, memory, and the conduct of the outside.
//!
//! An input names no types of a module, so that the same one can be given to two.

mod install;
mod quoted;
mod text;

pub use install::Refusal;
use num_bigint::BigInt;
use passlens_ir::{FloatKind, Module, Type, TypeId};
use strum::{EnumString, IntoStaticStr, VariantArray};
pub use text::{argument_labels, label};

/// Its text form is described in `text`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Input {
    /// Each with its name.
    pub args: Vec<(String, Literal)>,
    pub buffers: Vec<Buffer>,
    pub conduct: Conduct,
    /// All of the standard input, if it is given.
    pub stdin: Option<Vec<u8>>,
    /// The calls that come first, and may leave state behind. Only the checker makes them.
    pub earlier: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// With its `@`.
    pub function: String,
    pub args: Vec<Literal>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Int(BigInt),
    /// The bits of a double.
    Float(u64),
    Poison,
    Undef,
    Null,
    /// So many bytes into a buffer or a global.
    Address(String, i64),
    List(Vec<Literal>),
}

/// Memory that the caller provides or, if the name starts with `@`, the contents of a global.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Buffer {
    pub name: String,
    pub element: Element,
    pub len: u64,
    /// They repeat until the buffer is full. Without any it holds zeros.
    pub values: Vec<Literal>,
    pub read_only: bool,
    /// Whether it starts where the buffer before it ends.
    pub adjacent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Int(u32),
    Float(FloatKind),
    Pointer,
}

/// How the outside behaves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Conduct {
    /// With 0, external functions return zero.
    pub seed: u64,
    pub acts: Vec<Act>,
}

/// What the outside may do, where attributes allow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Act {
    Write,
    Free,
    Throw,
    /// Not return.
    Halt,
    /// Return poison.
    Poison,
    /// Call a function whose address it has been given.
    Callback,
}

impl Input {
    /// Whether it says how a model of the outside is to behave.
    pub fn needs_outside(&self) -> bool {
        self.conduct != Conduct::default() || !self.earlier.is_empty()
    }
}

impl Conduct {
    pub fn does(&self, act: Act) -> bool {
        self.acts.contains(&act)
    }
}

impl Literal {
    pub fn int(value: impl Into<BigInt>) -> Self {
        Self::Int(value.into())
    }
}

impl Buffer {
    pub fn is_global(&self) -> bool {
        self.name.starts_with('@')
    }
}

impl Element {
    /// The element for memory that is accessed as `ty`: its first scalar, in whole bytes.
    pub fn of(module: &Module, ty: TypeId) -> Self {
        let innermost =
            std::iter::successors(Some(ty), |&ty| module.types.member(ty, 0)).last().unwrap_or(ty);
        match module.types[innermost] {
            Type::Int(width @ (8 | 16 | 32 | 64 | 128)) => Self::Int(width),
            Type::Float(kind) if kind != FloatKind::PpcFp128 => Self::Float(kind),
            Type::Ptr { .. } => Self::Pointer,
            _ => Self::Int(8),
        }
    }

    pub fn ty(self, module: &Module) -> TypeId {
        match self {
            Self::Int(width) => module.types.int(width),
            Self::Float(kind) => module.types.intern(Type::Float(kind)),
            Self::Pointer => TypeId::PTR,
        }
    }

    pub fn size(self, module: &Module) -> u64 {
        module.layout.alloc_size(self.ty(module)).expect("a scalar is sized")
    }
}
