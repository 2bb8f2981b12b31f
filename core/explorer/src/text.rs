//! IR as text: reading the user's, and printing pieces of a function for people.

use passlens_ir::{BlockId, Function, GlobalId, InstId, Module, Value};
use passlens_passes::Span;
use passlens_views::{Item, Problem, Prose};

pub(crate) fn parse(_text: &str) -> Result<Module, Problem> {
    Err(Problem::new("The parser is not connected yet."))
}

/// Prints pieces of one function. Making one numbers the function's values, so make it once for a view.
pub struct Printer<'a> {
    module: &'a Module,
    func: &'a Function,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(module: &'a Module, func: &'a Function, _metadata: bool) -> Self {
        Printer { module, func }
    }

    pub fn inst(&self, inst: InstId) -> String {
        format!("{:?}", self.func[inst].op)
    }

    /// A value as an operand: `%x`, `@g` or `7`.
    pub fn value(&self, value: impl Into<Value>) -> String {
        format!("{:?}", value.into())
    }

    /// A block as an operand: `%loop`.
    pub fn block(&self, block: BlockId) -> String {
        format!("%{block}")
    }

    /// The `define` or `declare` line of a function.
    pub fn header(&self, function: GlobalId) -> String {
        self.module.name_of(function).into()
    }

    /// Prose with its ids turned into names that the page can point out.
    pub fn prose(&self, prose: &passlens_passes::Prose) -> Prose {
        Prose(prose.0.iter().map(|span| passlens_views::Span::Text(format!("{span:?}"))).collect())
    }
}

/// The item that a value is, unless it is a constant other than a global's address.
pub fn item_of_value(module: &Module, value: Value) -> Option<Item> {
    match value {
        Value::Inst(inst) => Some(Item::Inst(inst.as_u32())),
        Value::Arg(arg) => Some(Item::Arg(arg.as_u32())),
        Value::Const(constant) => match module.constants[constant].kind {
            passlens_ir::ConstKind::Global(global) => Some(Item::Global(global.as_u32())),
            _ => None,
        },
    }
}

pub(crate) fn item_of_span(module: &Module, span: &Span) -> Option<Item> {
    match *span {
        Span::Value(value) => item_of_value(module, value),
        Span::Inst(inst) => Some(Item::Inst(inst.as_u32())),
        Span::Block(block) => Some(Item::Block(block.as_u32())),
        Span::Global(global) => Some(Item::Global(global.as_u32())),
        Span::Text(_) | Span::Code(_) | Span::Type(_) => None,
    }
}

pub(crate) struct AttributeSites;

impl AttributeSites {
    pub fn find(_text: &str) -> Result<Self, Problem> {
        Ok(AttributeSites)
    }

    pub fn of_argument(&self, _function: GlobalId, _arg: passlens_ir::ArgId) -> Option<usize> {
        None
    }

    pub fn of_function(&self, _function: GlobalId) -> Option<usize> {
        None
    }
}
