//! The assembler's name for each global. A name in the IR may hold any byte, and must stay a name.

use cranelift_entity::SecondaryMap;
use passlens_ir::{Global, GlobalId, Linkage, Module, Name, Visibility};
use rustc_hash::FxHashSet;

use super::Syntax;
use crate::runtime::is_runtime_name;

/// Whether the global is sure to end up in the same executable or library as the code that names it.
pub fn binds_locally(global: &Global) -> bool {
    // IR made for a fixed address calls even the C library's functions `dso_local`.
    let is_local = global.dso_local && !global.is_declaration()
        || global.linkage.is_local()
        || global.visibility != Visibility::Default;
    is_local
        && global.linkage != Linkage::ExternWeak
        && !matches!(global.kind, passlens_ir::GlobalKind::IFunc { .. })
}

#[derive(Clone, Default)]
pub struct Symbol {
    /// How directives and labels spell it.
    pub name: String,
    /// How expressions spell it, where the assembler would misread the name.
    pub alias: Option<String>,
}

pub struct Symbols(SecondaryMap<GlobalId, Symbol>);

impl Symbols {
    pub fn new(module: &Module, syntax: Syntax) -> Self {
        let (mut symbols, mut taken) = (SecondaryMap::<GlobalId, Symbol>::new(), FxHashSet::default());
        // Names that other files see come first: only the local ones can give way.
        let (local, shared): (Vec<_>, Vec<_>) =
            module.globals().partition(|(_, global)| global.linkage.is_local());
        let mut aliases = 0;
        for (id, global) in shared.into_iter().chain(local) {
            let bytes = name_bytes(module, global.name);
            let mut name = if global.linkage.is_local() {
                local_name(&bytes, global.linkage, syntax)
            } else {
                shared_name(&bytes, global.is_declaration())
            };
            while !taken.insert(name.clone()) && global.linkage.is_local() {
                name.push('_');
            }
            symbols[id] = if global.linkage.is_local() || is_plain(&name, syntax) {
                Symbol { name, alias: None }
            } else {
                aliases += 1;
                Symbol { name: quoted(&name), alias: Some(format!(".Lname{aliases}")) }
            };
        }
        Self(symbols)
    }

    pub fn of(&self, global: GlobalId) -> &Symbol {
        &self.0[global]
    }

    pub fn reference(&self, global: GlobalId) -> &str {
        self.0[global].alias.as_ref().unwrap_or(&self.0[global].name)
    }
}

fn name_bytes(module: &Module, name: Name) -> Vec<u8> {
    match name {
        // The byte 1 in front asks for the name exactly as it stands, which is what ELF does anyway.
        Name::Text(text) => {
            module.symbols[text].strip_prefix(b"\x01").unwrap_or(&module.symbols[text]).to_vec()
        }
        Name::Number(number) => format!("__unnamed_{number}").into_bytes(),
    }
}

fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.'
}

/// Letters, digits and dots stay, and any other byte becomes `_` and its code.
pub fn escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    for &byte in bytes {
        if byte != b'_' && is_identifier_byte(byte) {
            text.push(byte.into());
        } else {
            text += &format!("_{byte:02x}");
        }
    }
    text
}

fn local_name(bytes: &[u8], linkage: Linkage, syntax: Syntax) -> String {
    let is_identifier = bytes.iter().all(|&byte| is_identifier_byte(byte));
    let name = if is_identifier { String::from_utf8_lossy(bytes).into_owned() } else { escaped(bytes) };
    match linkage {
        Linkage::Private => format!(".L.{}", name.strip_prefix('.').unwrap_or(&name)),
        _ if is_plain(&name, syntax) && !is_runtime_name(bytes) => name,
        _ => format!("local.{name}"),
    }
}

/// The name itself, unless no assembly can spell it: then one that every module derives in the same way.
fn shared_name(bytes: &[u8], is_declaration: bool) -> String {
    // After an `@`, the linker reads a version.
    let is_spelled = |name: &&str| {
        !name.is_empty()
            && !name.starts_with(['.', '%'])
            && !name.contains(char::is_control)
            && (is_declaration || !name.contains('@'))
    };
    str::from_utf8(bytes)
        .ok()
        .filter(is_spelled)
        .map_or_else(|| format!("escaped.{}", escaped(bytes)), str::to_owned)
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

fn is_plain(name: &str, syntax: Syntax) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(is_identifier_byte)
        && (syntax == Syntax::Att
            || !is_intel_word(&name.split('.').next().unwrap_or(name).to_ascii_lowercase()))
}

/// Intel syntax has no sign that tells registers and operators from names.
fn is_intel_word(name: &str) -> bool {
    const WORDS: &str = "ah al and ax axl bh bl bp bpl bx bxl byte ch cl cs cx cxl dh di dil dl ds dword dx dxl eax ebp \
        ebx ecx edi edx eip eiz eq es esi esp far flat fs fword ge gs gt le lt mmword mod ne near not offset or oword ptr \
        qword rax rbp rbx rcx rdi rdx rip riz rsi rsp shl short shr si sil sp spl ss st tbyte word xmmword xor ymmword zmmword";
    const NUMBERED: [&str; 12] = ["bnd", "cr", "db", "dr", "k", "mm", "r", "tmm", "tr", "xmm", "ymm", "zmm"];
    let is_numbered =
        name.find(|it: char| it.is_ascii_digit()).is_some_and(|digit| NUMBERED.contains(&&name[..digit]));
    is_numbered || name.len() <= 7 && WORDS.split(' ').any(|word| word == name)
}
