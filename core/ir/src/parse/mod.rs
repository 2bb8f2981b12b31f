//! The reader of textual IR, from LLVM 3.7 to 22.
//!
//! Anything may be used before it is defined, so the text is read in rounds. A fast scan finds the
//! top-level definitions (`outline`). Types, attribute groups and metadata are read next, then the
//! globals and the headers of functions, and last the bodies, with everything else known.

mod attribute_values;
mod attributes;
mod bodies;
mod body;
mod calls;
mod const_exprs;
mod constants;
mod cursor;
mod error;
mod functions;
mod globals;
mod instructions;
pub mod lexer;
mod literals;
mod locals;
mod memory_ops;
mod metadata;
mod named_types;
mod outline;
mod quick_tokens;
mod reading;
mod records;
mod repeats;
mod spans;
mod terminators;
mod top_level;
mod types;
mod uniquing;
mod upgrade;

use std::sync::Arc;

pub use error::ParseError;
use error::{Fault, Parsed, fail, fault};
pub use lexer::Span;
use lexer::{Kind, Token};
pub use reading::Reading;
use rustc_hash::{FxHashMap, FxHashSet};
use spans::SourceMap;
pub use spans::{ArgSpans, FunctionSpans};

use crate::{Attachments, AttrSet, ConstId, Module, Threads, TypeId};

/// The largest text that is read, in bytes.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;
/// How deeply types, constants and metadata written in place may nest.
const MAX_NESTING: u32 = 128;
/// The widest integer type. Arithmetic on wider ones would take too long to do on every keystroke.
const MAX_INT_WIDTH: u32 = 1 << 16;
/// The most parameters of a function, or arguments of a call.
const MAX_ARGUMENTS: usize = u16::MAX as usize;

/// Reads and verifies a module.
pub fn parse_module(source: &[u8]) -> Result<Module, ParseError> {
    parse_module_for(source, "", Threads::One)
}

/// As [`parse_module`], but a module that names no target gets the data layout of `triple`.
pub fn parse_module_for(source: &[u8], triple: &'static str, threads: Threads) -> Result<Module, ParseError> {
    let mut parser = Parser { assumed_triple: triple, threads, ..Parser::new(source, Module::default()) };
    parser.read().map(|_| parser.module)
}

/// Reads a list such as `nounwind memory(argmem: read)`.
pub fn parse_function_attributes(module: &Module, text: &str) -> Result<AttrSet, ParseError> {
    read_fragment(module, text, |parser| parser.function_attributes())
}

/// Reads the attributes of a parameter or a result, such as `noundef captures(none)`.
pub fn parse_parameter_attributes(module: &Module, text: &str) -> Result<AttrSet, ParseError> {
    read_fragment(module, text, |parser| parser.parameter_attributes())
}

fn check_size(source: &[u8]) -> Result<(), ParseError> {
    if source.len() > MAX_SOURCE_BYTES {
        let message = format!("the input is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        return Err(fault(Span::default(), message).locate(source));
    }
    Ok(())
}

fn read_fragment<T>(
    module: &Module,
    text: &str,
    read: impl FnOnce(&mut Parser) -> Parsed<T>,
) -> Result<T, ParseError> {
    let mut tables = Module::default();
    (tables.symbols, tables.types) = (module.symbols.clone(), module.types.clone());
    let mut parser = Parser::new(text.as_bytes(), tables);
    let result = read(&mut parser).and_then(|value| parser.expect(Kind::End).map(|_| value));
    result.map_err(|fault| fault.locate(text.as_bytes()))
}

#[derive(Clone)]
struct Parser<'s> {
    source: &'s [u8],
    token: Token,
    previous_end: u32,
    nesting: u32,
    module: Module,
    assumed_triple: &'static str,
    threads: Threads,
    named_types: named_types::NamedTypes,
    /// What the type that was read last points to, if it was a typed pointer.
    pointee: Option<TypeId>,
    attribute_groups: FxHashMap<u32, AttrSet>,
    nodes: uniquing::Nodes,
    addressed_blocks: locals::AddressedBlocks,
    repeats: repeats::Repeats,
    /// By their text, the attachments of earlier instructions that had a type tag alone.
    known_tags: FxHashMap<&'s [u8], Attachments>,
    /// Constant expressions that LLVM 22 no longer has. Bodies get instructions in their place.
    dropped_exprs: FxHashSet<ConstId>,
    successors: upgrade::Successors,
    /// What an earlier text defined, when this one is read over its module.
    inherited: Arc<reading::Definitions>,
    /// Whether to keep the spans of functions and the numbers of unnamed values.
    is_for_editor: bool,
}

impl<'s> Parser<'s> {
    fn new(source: &'s [u8], module: Module) -> Self {
        Self {
            source,
            token: lexer::token_at(source, 0),
            previous_end: 0,
            nesting: 0,
            module,
            assumed_triple: "",
            threads: Threads::One,
            named_types: Default::default(),
            pointee: None,
            attribute_groups: Default::default(),
            nodes: Default::default(),
            addressed_blocks: Default::default(),
            repeats: Default::default(),
            known_tags: Default::default(),
            dropped_exprs: Default::default(),
            successors: Default::default(),
            inherited: Arc::default(),
            is_for_editor: false,
        }
    }

    fn read(&mut self) -> Result<SourceMap, ParseError> {
        check_size(self.source)?;
        self.whole_module().map_err(|fault| fault.root_cause(self.source).locate(self.source))
    }
}
