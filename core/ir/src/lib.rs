//! LLVM IR: its data structures, its text form and its verifier.
//!
//! Everything is named by a `u32` id. Types, constants, attributes and metadata are interned in
//! append-only tables that all snapshots of a [`Module`] share, so equal ids mean equal things and
//! a new constant can be made through `&Module`. Instructions and blocks live in the arenas of
//! their [`Function`], and their ids are never reused.

mod apint;
pub mod attributes;
mod call_site;
pub mod cfg;
mod constants;
mod data_layout;
mod dominators;
pub mod float;
pub mod fold;
mod function;
mod gep;
mod global;
mod id_table;
mod intern;
pub mod intrinsic;
pub mod metadata;
mod module;
mod op;
mod ordered;
pub mod parse;
pub mod print;
pub mod repair;
mod sort;
mod source_lines;
mod threads;
mod triples;
mod types;
mod value;
pub mod verify;

pub use apint::ApInt;
pub use attributes::{Attr, AttrList, AttrListId, AttrSet, Flag, MemoryEffects, MemoryKind, ModRef};
pub use call_site::CallSite;
pub use constants::{Const, ConstExpr, ConstId, ConstKind, Constants, InlineAsm};
pub use data_layout::{Align, DataLayout, StructLayout};
pub use dominators::DomTree;
pub use function::{
    Arg, Block, Counterparts, DebugRecord, Function, InsertPoint, Inst, RecordKind, RecordOperand, Use,
};
pub use gep::GepStep;
pub use global::{
    Comdat, FunctionHeader, Global, GlobalId, GlobalKind, Linkage, ThreadLocal, UnnamedAddr, Variable,
    Visibility,
};
pub use intern::{Interner, Name, Symbol, Symbols, dense_map};
pub use intrinsic::Intrinsic;
pub use metadata::{Attachments, MdId, MdKind, MdNode, MdOperand};
pub use module::{Module, Preamble};
pub use op::{
    Access, BinOp, Bundle, Bundles, Call, CallConv, CastOp, Flags, FloatPredicate, Indices, IntPredicate, Op,
    Ordering, RmwOp, Tail,
};
pub use ordered::Ordered;
pub use sort::sort_by_key;
pub use source_lines::SourceLine;
pub use threads::Threads;
pub use types::{FloatKind, Signature, StructType, Type, TypeId, Types};
pub use value::{ArgId, BlockId, InstId, Value};
