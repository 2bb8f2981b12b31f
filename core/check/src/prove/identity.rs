//! When a global of one side is the same thing as one of the other.

use std::sync::Arc;

use passlens_interp::reachable;
use passlens_ir::print::{FunctionPrinter, attrs_to_string, constant_to_string, type_to_string};
use passlens_ir::{AttrList, ConstId, Function, Global, GlobalId, MdKind, Module, Variable};

use super::attributes::{ALIASING, attachments_in_words};
use super::encode::{Encoding, uncovered};
use super::pair::{Pair, Side};
use crate::test::is_own;

/// Functions that reach more globals than this are not compared.
const MOST_COMPARED: usize = 200;

pub(super) fn attrs_in_words(module: &Module, list: &AttrList) -> String {
    let sets = [&list.function, &list.ret].into_iter().chain(&list.params);
    sets.map(|set| attrs_to_string(module, set)).collect::<Vec<_>>().join(",")
}

/// The function without the numbers of attribute groups and metadata, which differ from file to file.
fn body_in_words(module: &Module, func: &Function) -> String {
    use MdKind::*;
    let kinds =
        [&ALIASING[..], &[Range, Nonnull, Noundef, Nofpclass, Align, Dereferenceable, DereferenceableOrNull]]
            .concat();
    let (printer, mut text) = (FunctionPrinter::numbering_afresh(module, func), String::new());
    text.extend(func.args().map(|arg| printer.typed_value(arg)));
    for inst in func.all_insts() {
        let line = printer.inst(inst);
        let is_numbered = |word: &&str| {
            word.strip_prefix(['#', '!']).is_some_and(|rest| rest.starts_with(char::is_numeric))
        };
        text.extend(line.split_whitespace().filter(|word| !is_numbered(word)));
        text.extend(attachments_in_words(module, func[inst].metadata, &kinds));
        text.extend(func[inst].op.call().map(|call| attrs_in_words(module, &module[call.attrs])));
        text += &printer.block(func.block_of(inst));
    }
    text
}

impl Pair<'_> {
    /// The other side's global of the same name.
    pub(super) fn counterpart(&self, side: Side, id: GlobalId) -> Option<GlobalId> {
        self.module(side.other()).find_global(&self.module(side).name_of(id))
    }

    fn has_same_types(&self) -> bool {
        let [first, second] = Side::BOTH.map(|side| {
            let module = self.module(side);
            let members = move |ty| {
                (0..module.types.member_count(ty).unwrap_or(0))
                    .filter_map(move |it| module.types.member(ty, it))
            };
            let in_words = move |&ty| {
                (
                    type_to_string(module, ty),
                    members(ty).map(|it| type_to_string(module, it)).collect::<Vec<_>>(),
                )
            };
            move || {
                module.preamble.named_types.iter().map(in_words).collect::<std::collections::BTreeMap<_, _>>()
            }
        });
        Arc::ptr_eq(&self.module(Side::Source).types, &self.module(Side::Target).types) || {
            let known = first();
            second().iter().all(|(name, members)| known.get(name).is_none_or(|it| it == members))
        }
    }

    /// Whether the other side has the same definition, without regard to what that names in turn.
    fn is_alike(&self, side: Side, id: GlobalId) -> bool {
        let Some(other) = self.counterpart(side, id) else { return false };
        let sides = [(self.module(side), id), (self.module(side.other()), other)];
        let [one, two] = sides.map(|(module, id)| {
            let (global, variable) = (&module[id], module[id].as_variable());
            let contents =
                variable.map(|it| (it.constant, it.initializer.map(|it| constant_to_string(module, it))));
            (type_to_string(module, global.value_type), attrs_in_words(module, module.attrs_of(id)), contents)
        });
        let bodies = sides.map(|(module, id)| module.body(id));
        one == two
            && match bodies {
                [Some(one), Some(two)] => {
                    Arc::ptr_eq(one, two) || body_in_words(sides[0].0, one) == body_in_words(sides[1].0, two)
                }
                _ => bodies.iter().all(Option::is_none),
            }
    }

    /// Whether it is the same on the other side, with all that it names and that has no verdict of its own.
    pub(super) fn is_unchanged(&self, side: Side, id: GlobalId) -> bool {
        let module = self.module(side);
        *self.unchanged.borrow_mut().entry((side, id)).or_insert_with(|| {
            let mut named = reachable(module, id);
            named.retain(|&other| other == id || module[other].linkage.is_local());
            named.len() <= MOST_COMPARED
                && named.iter().all(|&it| self.is_alike(side, it))
                && self.has_same_types()
        })
    }

    /// A text that is equal for the two sides' globals if they are one object.
    pub(super) fn identity(&self, side: Side, id: GlobalId) -> Encoding<String> {
        let (module, other) =
            (self.module(side), self.counterpart(side, id).map(|it| &self.module(side.other())[it]));
        let (global, name) = (&module[id], module.name_of(id));
        let changed = || uncovered!("@{name}, which is not the same on both sides");
        let Some(variable) = global.as_variable() else {
            let is_fit = global.is_declaration() || !global.linkage.is_local() || self.is_unchanged(side, id);
            return if is_fit { Ok(format!("function {name}")) } else { changed() };
        };
        if let Some(initializer) = global.definitive_initializer().filter(|_| variable.constant) {
            let contents = constant_to_string(module, initializer);
            let names_others = !contents.starts_with("c\"") && contents.contains('@');
            return match other {
                _ if names_others && !self.is_unchanged(side, id) => changed(),
                None if global.unnamed_addr.is_some() && global.linkage.is_local() => {
                    Ok(format!("a constant {contents}"))
                }
                _ => Ok(format!("constant {name} {contents}")),
            };
        }
        let size = |module: &Module, ty| module.layout.alloc_size(ty);
        let is_like = |other: &Global| {
            let text = |module, it: Option<ConstId>| it.map(|it| constant_to_string(module, it));
            let starts_alike = |it: &Variable| {
                text(module, variable.initializer) == text(self.module(side.other()), it.initializer)
            };
            other.as_variable().is_some_and(|it| it.constant == variable.constant && starts_alike(it))
                && size(module, global.value_type) == size(self.module(side.other()), other.value_type)
                && other.thread_local.is_some() == global.thread_local.is_some()
        };
        match other.is_none_or(is_like)
            && !is_own(Side::BOTH.map(|side| self.module(side)), &name, self.kinship)
        {
            true => Ok(format!("variable {name}")),
            false => changed(),
        }
    }

    /// What the address is a multiple of. A definition may be given more alignment, but a declaration may not.
    pub(super) fn alignment(&self, side: Side, id: GlobalId) -> u64 {
        let of = |side: Side, id: GlobalId| {
            let (layout, global) = (&self.module(side).layout, &self.module(side)[id]);
            let is_ours = !global.is_declaration() && global.is_exact();
            let usual = || {
                if is_ours {
                    layout.preferred_align(global.value_type)
                } else {
                    layout.abi_align(global.value_type)
                }
            };
            let usual = (global.as_variable().is_some() && layout.is_sized(global.value_type)).then(usual);
            (global.align.or(usual).map_or(1, |it| it.bytes()), is_ours)
        };
        let mut both =
            [of(side, id), self.counterpart(side, id).map_or(of(side, id), |other| of(side.other(), other))];
        both.rotate_left(side as usize);
        let [(source, _), (target, is_ours)] = both;
        if is_ours { target } else { source.min(target) }
    }
}
