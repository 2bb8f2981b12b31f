//! Takes in the dumps of functions and loops, which do not define the `#N` and `!N` that they mention.
//!
//! Those numbers need not be the ones of any whole dump, so none is believed. What goes with them is
//! noted as a [`Loss`].

use std::collections::{BTreeMap, BTreeSet};

use passlens_ir::parse::lexer::Kind;
use passlens_ir::print::FunctionPrinter;
use passlens_ir::repair::{guess_declarations, without_nodes};
use passlens_ir::{Attr, Call, Function, GlobalId, InstId, Module, Op};

use super::{Known, Loss, Record};
use crate::dump::{ATTRIBUTES_COMMENT, Dump, Entry, outline};
use crate::text::{lines, name_in, rewritten, tokens};

/// Attachments that say nothing of what the code may do.
const MEANINGLESS: &[&str] = &["!dbg", "!DIAssignID", "!srcloc", "!annotation", "!prof", "!nosanitize"];
const PROMISES: &[&str] = &["!range", "!align", "!dereferenceable", "!dereferenceable_or_null", "!nofpclass"];

impl Known {
    pub(super) fn take_functions(&mut self, dump: &Dump, has_changed: bool) -> Result<(), String> {
        for entry in dump.definitions() {
            let is_alike = self.records.get(&entry.name).is_some_and(|it| it.outline == outline(entry.text));
            // If it changed and yet looks the same, what the numbers stand for has changed.
            if !is_alike || has_changed && dump.entries.len() == 1 {
                self.read_function(entry)?;
            }
            self.function(&entry.name).map(|id| self.unseen.remove(&id));
        }
        Ok(())
    }

    fn read_function(&mut self, entry: &Entry) -> Result<(), String> {
        let old = self.function(&entry.name).map(|id| self.module()[id].clone());
        let (text, mut loss) = without_numbers(entry.text);
        self.read_declaring(text, &entry.name)?;
        let record = Record::of(entry);
        let Some(id) = self.function(&entry.name) else { return Ok(()) };
        if !self.has_module() || may_have_aligned(self.module(), id, &record.mentions) {
            loss = loss.max(Loss::Context);
        }
        self.records.insert(entry.name.clone(), Record { loss, ..record });
        let (Some(old), module) = (old, &mut self.reading.module) else { return Ok(()) };
        // The comment leaves out the attributes in quotes, which passes seldom change.
        let mut quoted = module[old.attrs].function.clone();
        quoted.retain(|attr| matches!(attr, Attr::String { .. }));
        module.global_mut(id).attrs = module.edited_attrs(module[id].attrs, |attrs| {
            quoted.valued().iter().for_each(|attr| attrs.function.insert(attr.clone()))
        });
        if module[id].value_type != old.value_type {
            // The pass has rewritten the callers too, and printed none of them.
            let callers = self.records.iter().filter(|(_, record)| record.mentions.contains(&entry.name));
            let callers: Vec<_> = callers.filter_map(|(name, _)| self.function(name)).collect();
            callers.into_iter().for_each(|caller| self.mark_unseen(caller));
        }
        Ok(())
    }

    /// Reads a function, and declares what it uses that no dump has shown.
    fn read_declaring(&mut self, mut text: Vec<u8>, name: &str) -> Result<(), String> {
        let (mut missing, mut comdat) = (BTreeMap::new(), None);
        for (kind, token) in tokens(&text) {
            match kind {
                Kind::Global if !token.starts_with(b"@llvm.") => {
                    let mentioned = name_in(token);
                    if mentioned != name && self.module().find_global(&mentioned).is_none() {
                        missing.insert(mentioned, [token, b" = external global [0 x i8]\n"].concat());
                    }
                }
                Kind::Comdat => comdat = Some(token.to_vec()),
                Kind::Word if token == b"comdat" => {
                    let own = tokens(&text).find(|&(kind, _)| kind == Kind::Global);
                    comdat = own.map(|(_, own)| [b"$", &own[1..]].concat());
                }
                _ => {}
            }
        }
        missing.values().for_each(|line| text.extend_from_slice(line));
        if let Some(comdat) = comdat.filter(|_| !self.has_module()) {
            text.extend([&comdat[..], b" = comdat any\n"].concat());
        }
        self.read(&self.reading.clone(), &text)?;
        let stand_ins: Vec<_> = missing.keys().filter_map(|name| self.module().find_global(name)).collect();
        if !stand_ins.is_empty() {
            guess_declarations(&mut self.reading.module, &stand_ins);
        }
        let guessed = |name| (name, Record { loss: Loss::Context, ..Record::default() });
        self.records.extend(missing.into_keys().map(guessed));
        Ok(())
    }

    /// Puts the blocks of a loop's dump into the guess at a function, if they fit.
    pub fn splice_loop(&mut self, function: GlobalId, blocks: &[u8]) {
        let Some(guess) = self.unseen.get(&function).cloned() else { return };
        let (module, name) = (self.module(), self.module().name_of(function).into_owned());
        let old = without_numbers(FunctionPrinter::numbering_afresh(module, &guess).function().as_bytes()).0;
        let Some(text) = crate::loops::spliced(&old, &without_numbers(blocks).0) else { return };
        let (global, body) = (module[function].clone(), module.body(function).cloned());
        if self.read_declaring(text, &name).is_ok() {
            let module = &mut self.reading.module;
            self.unseen.extend(module.take_body(function).map(|spliced| (function, spliced)));
            *module.global_mut(function) = global;
            body.into_iter().for_each(|body| module.set_body(body));
        }
    }
}

/// The text with the function's attributes in place of their number, and without any other number.
fn without_numbers(text: &[u8]) -> (Vec<u8>, Loss) {
    let (mut result, mut lost, mut attributes, mut has_lost_group) =
        (Vec::new(), BTreeSet::new(), None, false);
    for line in lines(text) {
        if let Some(listed) = line.strip_prefix(ATTRIBUTES_COMMENT.as_bytes()) {
            attributes = Some(listed.trim_ascii_end());
            continue;
        }
        let is_header = line.starts_with(b"define ");
        let line = without_nodes(line, |_| true, &mut lost);
        result.extend(rewritten(&line, |kind, _| {
            (kind == Kind::AttributeGroup).then(|| {
                has_lost_group |= !is_header;
                attributes.filter(|_| is_header).unwrap_or_default().to_vec()
            })
        }));
    }
    let loss_of = |kind: &String| match kind.as_str() {
        kind if MEANINGLESS.contains(&kind) => Loss::Nothing,
        kind if PROMISES.contains(&kind) => Loss::Promises,
        _ => Loss::Hints,
    };
    let of_groups = if has_lost_group { Loss::Context } else { Loss::Nothing };
    (result, lost.iter().map(loss_of).fold(of_groups, Loss::max))
}

/// A pass on a function may raise the alignment of a variable, and its dump shows only the accesses.
fn may_have_aligned(module: &Module, function: GlobalId, mentions: &[String]) -> bool {
    let strictest = |func: &Function| {
        let of_call = |call: Call| module[call.attrs].params.iter().filter_map(|it| it.align()).max();
        let of_inst = |inst: InstId| match func[inst].op {
            Op::Call(call) => of_call(call),
            op => op.access().map(|access| access.align),
        };
        func.all_insts().filter_map(of_inst).max()
    };
    let strictest = module.body(function).and_then(|func| strictest(func));
    let mut globals = mentions.iter().filter_map(|name| Some(&module[module.find_global(name)?]));
    globals
        .any(|global| global.as_variable().is_some() && !global.is_declaration() && global.align < strictest)
}
