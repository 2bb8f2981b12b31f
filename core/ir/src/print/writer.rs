//! The output buffer, and the smallest pieces of the syntax: names, strings and types.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::names::LocalNames;
use super::numbering::Gap;
use crate::{Function, GlobalId, Module, Name, StructType, Symbol, Type, TypeId};

pub(super) struct Writer<'m> {
    pub module: &'m Module,
    pub out: Vec<u8>,
    pub locals: Option<(&'m Function, Rc<LocalNames>)>,
    /// The names in the other functions that a `blockaddress` has pointed into.
    pub other_locals: FxHashMap<GlobalId, Rc<LocalNames>>,
    /// Their numbers. Present while a whole module is printed.
    pub unnamed_globals: Option<&'m SecondaryMap<GlobalId, u32>>,
    pub gaps: Vec<(usize, Gap<'m>)>,
    pub brief: bool,
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_')
}

pub(super) fn push_escape(out: &mut Vec<u8>, byte: u8) {
    let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
    out.extend([b'\\', digit(byte >> 4), digit(byte & 15)]);
}

pub(super) fn push_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    // A call of `memcpy` would take longer than these few bytes do.
    itoa::Buffer::new().format(number).bytes().for_each(|digit| out.push(digit));
}

pub(crate) fn push_quoted(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'\\' => out.extend(br"\\"),
            b' '..=b'~' if byte != b'"' => out.push(byte),
            _ => push_escape(out, byte),
        }
    }
    out.push(b'"');
}

impl<'m> Writer<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        let other_locals = FxHashMap::default();
        Self {
            module,
            out: Vec::new(),
            locals: None,
            other_locals,
            unnamed_globals: None,
            gaps: Vec::new(),
            brief: false,
        }
    }

    #[inline]
    pub(super) fn put(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    #[inline]
    pub(super) fn put_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.put(text);
        }
    }

    /// A space and a keyword.
    pub(super) fn word(&mut self, word: impl Into<&'static str>) {
        self.put(" ");
        self.put(word.into());
    }

    pub(super) fn number(&mut self, number: impl itoa::Integer) {
        push_number(&mut self.out, number);
    }

    pub(super) fn is_in_whole_module(&self) -> bool {
        self.unnamed_globals.is_some()
    }

    pub(super) fn leave_gap(&mut self, gap: Gap<'m>) {
        self.gaps.push((self.out.len(), gap));
    }

    /// A symbol that holds a keyword or other text of the syntax.
    pub(super) fn verbatim(&mut self, symbol: Symbol) {
        self.out.extend_from_slice(&self.module.symbols[symbol]);
    }

    pub(super) fn string(&mut self, symbol: Symbol) {
        push_quoted(&mut self.out, &self.module.symbols[symbol]);
    }

    /// `prefix` and the string, if there is one.
    pub(super) fn string_after(&mut self, prefix: &str, symbol: Option<Symbol>) {
        if let Some(symbol) = symbol {
            self.put(prefix);
            self.string(symbol);
        }
    }

    /// A name without its sigil, in quotes if it needs them.
    pub(super) fn identifier(&mut self, name: &[u8]) {
        if name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().copied().all(is_name_byte)
        {
            self.out.extend_from_slice(name);
        } else {
            push_quoted(&mut self.out, name);
        }
    }

    pub(super) fn name(&mut self, sigil: &str, name: Name) {
        self.put(sigil);
        match name {
            Name::Text(text) => self.identifier(&self.module.symbols[text]),
            Name::Number(number) => self.number(number),
        }
    }

    pub(super) fn global_name(&mut self, global: GlobalId) {
        let name = match (self.module[global].name, self.unnamed_globals) {
            (Name::Number(_), Some(numbers)) => Name::Number(numbers[global]),
            (name, _) => name,
        };
        self.name("@", name);
    }

    pub(super) fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (position, item) in items.into_iter().enumerate() {
            self.put_if(position > 0, ", ");
            write(self, item);
        }
    }

    pub(super) fn address_space(&mut self, space: u32) {
        self.put(" addrspace(");
        self.number(space);
        self.put(")");
    }

    pub(super) fn ty(&mut self, ty: TypeId) {
        match ty {
            TypeId::PTR => self.put("ptr"),
            TypeId::I32 => self.put("i32"),
            TypeId::I64 => self.put("i64"),
            _ => self.any_type(&self.module.types[ty]),
        }
    }

    fn any_type(&mut self, ty: &Type) {
        match ty {
            Type::Void => self.put("void"),
            Type::Label => self.put("label"),
            Type::Metadata => self.put("metadata"),
            Type::Token => self.put("token"),
            Type::X86Amx => self.put("x86_amx"),
            Type::Float(kind) => self.put(kind.into()),
            Type::Int(width) => {
                self.put("i");
                self.number(*width);
            }
            Type::Ptr { address_space } => {
                self.put("ptr");
                self.address_space(*address_space);
            }
            Type::Vector { element, len, scalable } => {
                self.sequence_type(if *scalable { "<vscale x " } else { "<" }, (*len).into(), *element, ">");
            }
            Type::Array { element, len } => self.sequence_type("[", *len, *element, "]"),
            Type::Opaque(name) | Type::Struct(StructType { name: Some(name), .. }) => self.name("%", *name),
            Type::Struct(structure) => self.struct_body(structure.packed, &structure.fields, Self::ty),
            Type::Function(signature) => {
                self.ty(signature.ret);
                self.put(" (");
                self.list(signature.params.iter().copied(), Self::ty);
                self.close_parameters(signature.variadic, signature.params.len());
            }
            Type::Target { name, types, ints } => self.target_type(*name, types, ints),
        }
    }

    fn sequence_type(&mut self, open: &str, len: u64, element: TypeId, close: &str) {
        self.put(open);
        self.number(len);
        self.put(" x ");
        self.ty(element);
        self.put(close);
    }

    fn target_type(&mut self, name: Symbol, types: &[TypeId], ints: &[u32]) {
        self.string_after("target(", Some(name));
        self.put_if(!types.is_empty(), ", ");
        self.list(types.iter().copied(), Self::ty);
        self.put_if(!ints.is_empty(), ", ");
        self.list(ints.iter().copied(), Self::number);
        self.put(")");
    }

    pub(super) fn close_parameters(&mut self, variadic: bool, count: usize) {
        self.put_if(variadic, if count == 0 { "..." } else { ", ..." });
        self.put(")");
    }

    /// The braces and members of a struct type or constant.
    pub(super) fn struct_body<T: Copy>(&mut self, packed: bool, members: &[T], write: fn(&mut Self, T)) {
        self.put_if(packed, "<");
        self.put(if members.is_empty() { "{" } else { "{ " });
        self.list(members.iter().copied(), write);
        self.put(if members.is_empty() { "}" } else { " }" });
        self.put_if(packed, ">");
    }
}
