//! Global variables, aliases, and what callers can know of a function without its body.

use strum::{EnumString, IntoStaticStr};

use crate::{Align, Attachments, AttrListId, CallConv, ConstId, Intrinsic, Name, Symbol, TypeId, id};

id!(GlobalId, "global");

#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub name: Name,
    /// The type of the contents; a function type for a function.
    pub value_type: TypeId,
    pub address_space: u32,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// As written. Local linkage and visibility other than the default imply it.
    pub dso_local: bool,
    /// Whether the module has the `SemanticInterposition` flag, which the parser notes on each global.
    pub semantic_interposition: bool,
    /// `dllimport` or `dllexport`.
    pub dll_storage: Option<Symbol>,
    pub thread_local: Option<ThreadLocal>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub align: Option<Align>,
    pub section: Option<Symbol>,
    pub partition: Option<Symbol>,
    pub comdat: Option<Symbol>,
    pub attrs: AttrListId,
    pub metadata: Attachments,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GlobalKind {
    Variable(Variable),
    Function(FunctionHeader),
    Alias { aliasee: ConstId },
    IFunc { resolver: ConstId },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variable {
    pub constant: bool,
    pub externally_initialized: bool,
    pub initializer: Option<ConstId>,
    pub code_model: Option<Symbol>,
    /// Keywords such as `no_sanitize_address`.
    pub sanitizer_keywords: Vec<Symbol>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FunctionHeader {
    /// Whether it is a `define`. This stays true while a pass holds the body.
    pub defined: bool,
    pub intrinsic: Option<Intrinsic>,
    pub conv: CallConv,
    pub gc: Option<Symbol>,
    pub prefix: Option<ConstId>,
    pub prologue: Option<ConstId>,
    pub personality: Option<ConstId>,
}

impl Global {
    /// An external global with nothing else stated.
    pub fn new(name: Name, value_type: TypeId, kind: GlobalKind) -> Self {
        Self {
            name,
            value_type,
            address_space: 0,
            kind,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            semantic_interposition: false,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            align: None,
            section: None,
            partition: None,
            comdat: None,
            attrs: AttrListId::EMPTY,
            metadata: Attachments::NONE,
        }
    }

    pub fn as_function(&self) -> Option<&FunctionHeader> {
        if let GlobalKind::Function(header) = &self.kind { Some(header) } else { None }
    }

    pub fn as_variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(header) => !header.defined,
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => false,
        }
    }

    /// Whether the linker or the loader may put an unrelated definition in its place.
    pub fn is_interposable(&self) -> bool {
        let is_bound = self.dso_local || self.linkage.is_local() || self.visibility != Visibility::Default;
        self.linkage.is_interposable() || self.semantic_interposition && !is_bound
    }

    /// Whether this very definition is the one that runs, not an equivalent one optimized otherwise.
    pub fn is_exact(&self) -> bool {
        use Linkage::{Appending, External, Internal, Private};
        matches!(self.linkage, External | Private | Internal | Appending) && !self.is_interposable()
    }

    /// The initializer, if the program is sure to start with it.
    pub fn definitive_initializer(&self) -> Option<ConstId> {
        let variable = self.as_variable()?;
        let replaceable = self.is_interposable() || self.linkage == Linkage::Appending;
        variable.initializer.filter(|_| !replaceable && !variable.externally_initialized)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Linkage {
    External,
    Private,
    Internal,
    AvailableExternally,
    Linkonce,
    LinkonceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    ExternWeak,
}

impl Linkage {
    /// Whether an optimizer may drop the definition once its own module does not use it.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Self::Linkonce | Self::LinkonceOdr | Self::AvailableExternally)
    }

    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    fn is_interposable(self) -> bool {
        matches!(self, Self::Linkonce | Self::Weak | Self::Common | Self::ExternWeak)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Visibility {
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ThreadLocal {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum UnnamedAddr {
    #[strum(serialize = "unnamed_addr")]
    Global,
    #[strum(serialize = "local_unnamed_addr")]
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comdat {
    pub name: Symbol,
    /// `any`, `largest` and so on.
    pub selection: Symbol,
}
