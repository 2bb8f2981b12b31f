//! Declares the functions, variables, types and comdats that a lone function uses.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Repaired;
use super::text::{enumeration, tokens, with_lines_added};
use super::variables::usages;
use crate::parse::lexer::{Kind, Token, unescape};
use crate::parse::parse_module;
use crate::print::{global_name, global_to_string};
use crate::*;

/// What the text defines and what it mentions, each by its sigil and the bytes of its name.
#[derive(Default)]
struct Names<'t> {
    defined: FxHashSet<(u8, Cow<'t, [u8]>)>,
    /// With a line that would define it.
    mentioned: BTreeMap<(u8, Cow<'t, [u8]>), String>,
}

impl Repaired {
    pub(super) fn declare_what_is_missing(&mut self) {
        let names = Names::of(&self.text);
        let [comdats, types, globals] = [b'$', b'%', b'@'].map(|sigil| names.definitions_lacking(sigil));
        let defined_by =
            |lines: &[String]| enumeration(lines.iter().filter_map(|line| Some(line.rsplit_once(" = ")?.0)));
        let repair = format!("Defined the missing comdats: {}.", defined_by(&comdats));
        self.change(with_lines_added(&self.text, comdats), repair);
        let repair = format!("Declared the missing types as opaque: {}.", defined_by(&types));
        self.change(with_lines_added(&self.text, types), repair);
        if globals.is_empty() {
            return;
        }
        // With a stand-in for each, the parser can tell how they are used.
        let (repair, count) = (format!("Declared {}.", defined_by(&globals)), globals.len());
        let with_stand_ins = with_lines_added(&self.text, globals);
        let Ok(module) = parse_module(&with_stand_ins) else { return self.change(with_stand_ins, repair) };
        let variables: Vec<_> =
            module.globals().filter(|(_, global)| global.as_variable().is_some()).map(|(id, _)| id).collect();
        self.declare_by_use(module, &variables[variables.len().saturating_sub(count)..]);
    }

    fn declare_by_use(&mut self, mut module: Module, missing: &[GlobalId]) {
        guess_declarations(&mut module, missing);
        for (are_functions, consequence) in [
            (true, "Nothing is known of these functions, so a call may throw or write any memory"),
            (
                false,
                "These variables may have been constant or local to the module, which would let passes do more",
            ),
        ] {
            let ids =
                missing.iter().copied().filter(|&id| module[id].as_function().is_some() == are_functions);
            let names = enumeration(ids.clone().map(|id| global_name(&module, id)));
            if !names.is_empty() {
                let text = with_lines_added(&self.text, ids.map(|id| global_to_string(&module, id)));
                self.change(text, format!("Declared {names}, with types that follow from the uses."));
                self.warnings.push(format!("{consequence}: {names}."));
            }
        }
    }
}

/// Turns each of the stand-ins, `external global [0 x i8]`, into what its uses show it to be.
pub fn guess_declarations(module: &mut Module, stand_ins: &[GlobalId]) {
    for (id, declaration) in guesses(module, stand_ins) {
        *module.global_mut(id) = declaration;
    }
}

/// A declaration for each of `missing` whose uses show what it is. The first call of a function decides.
fn guesses(module: &Module, missing: &[GlobalId]) -> FxHashMap<GlobalId, Global> {
    let missing: BTreeSet<_> = missing.iter().copied().collect();
    let mut guesses = FxHashMap::default();
    let mut guess = |callee: Value, value_type: TypeId, conv: CallConv| {
        let Some(id) = module.constants.as_global(callee).filter(|id| missing.contains(id)) else { return };
        let kind = GlobalKind::Function(FunctionHeader { conv, ..FunctionHeader::default() });
        guesses.entry(id).or_insert_with(|| Global { value_type, kind, ..module[id].clone() });
    };
    for func in module.functions() {
        if let Some(personality) = module[func.id()].as_function().and_then(|header| header.personality) {
            let signature = Signature { ret: TypeId::I32, params: [].into(), variadic: true };
            guess(personality.into(), module.types.intern(Type::Function(signature)), CallConv::C);
        }
        for inst in func.all_insts() {
            if let (Op::Call(call) | Op::Invoke(call), &[callee, ..]) = (func[inst].op, func.operands(inst)) {
                guess(callee, call.signature, call.conv);
            }
        }
    }
    for (id, usage) in usages(module, &missing) {
        guesses.entry(id).or_insert_with(|| usage.declare(module, &module[id]));
    }
    guesses
}

impl<'t> Names<'t> {
    fn of(text: &'t [u8]) -> Self {
        let (mut names, tokens) = (Self::default(), tokens(text));
        let spelling = |token: &Token| &text[token.span.range()];
        let (mut in_header, mut latest_definition) = (false, &b"@"[..]);
        for (position, token) in tokens.iter().enumerate() {
            let (own, next) = (spelling(token), tokens.get(position + 1).map_or(&[][..], spelling));
            match token.kind {
                Kind::Word if matches!(own, b"define" | b"declare") => in_header = true,
                Kind::Word
                    if own == b"comdat"
                        && next != b"("
                        && position > 0
                        && tokens[position - 1].kind != Kind::Equals =>
                {
                    names.mention(b'$', latest_definition, "comdat any");
                }
                Kind::Global if next == b"=" || std::mem::take(&mut in_header) => {
                    latest_definition = own;
                    names.define(own);
                }
                Kind::Comdat | Kind::Local if next == b"=" => names.define(own),
                Kind::Comdat => names.mention(b'$', own, "comdat any"),
                Kind::Local if next == b"*" => names.mention(b'%', own, "type opaque"),
                // The parser declares intrinsics itself.
                Kind::Global if !own.starts_with(b"@llvm.") => {
                    let before: Vec<_> =
                        tokens[position.saturating_sub(5)..position].iter().map(spelling).collect();
                    // Its size is not known, and a size of zero promises nothing.
                    names.mention(b'@', own, &format!("external {}global [0 x i8]", address_space(&before)));
                }
                _ => {}
            }
        }
        names
    }

    fn define(&mut self, name: &'t [u8]) {
        self.defined.insert((name[0], unescape(&name[1..])));
    }

    fn mention(&mut self, sigil: u8, name: &'t [u8], definition: &str) {
        let line = || format!("{}{} = {definition}", char::from(sigil), String::from_utf8_lossy(&name[1..]));
        self.mentioned.entry((sigil, unescape(&name[1..]))).or_insert_with(line);
    }

    fn definitions_lacking(&self, sigil: u8) -> Vec<String> {
        let lacking =
            self.mentioned.iter().filter(|(name, _)| name.0 == sigil && !self.defined.contains(*name));
        lacking.map(|(_, line)| line.clone()).collect()
    }
}

/// The address space of the pointer type that ends with these tokens, as it is written in a definition.
fn address_space(before: &[&[u8]]) -> String {
    match before {
        [.., b"addrspace", b"(", space, b")"] | [.., b"addrspace", b"(", space, b")", b"*"] => {
            format!("addrspace({}) ", String::from_utf8_lossy(space))
        }
        _ => String::new(),
    }
}
