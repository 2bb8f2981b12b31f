//! Attributes, in the order in which LLVM prints them.

use smallvec::SmallVec;

use super::keywords::{ACCESSES, ALLOC_KINDS, CAPTURED, FP_CLASSES, MEMORY_KINDS, names_in};
use super::numbering::Gap;
use super::writer::Writer;
use crate::attributes::{Captured, Captures};
use crate::{Attr, AttrSet, MemoryEffects, MemoryKind, ModRef, sort_by_key};

impl<'m> Writer<'m> {
    /// Each attribute after a space.
    pub(super) fn attrs(&mut self, set: &AttrSet) {
        if !set.is_empty() {
            self.attrs_in(set, false);
        }
    }

    /// A group's number in a whole module, and otherwise the attributes themselves.
    pub(super) fn function_attrs(&mut self, set: &'m AttrSet) {
        if self.is_in_whole_module() && !set.is_empty() {
            self.put(" #");
            self.leave_gap(Gap::Group(set));
        } else {
            self.attrs(set);
        }
    }

    pub(super) fn attrs_in(&mut self, set: &AttrSet, in_group: bool) {
        set.flags().for_each(|flag| self.word(flag));
        let shown = set.valued().iter().filter(|attr| !self.brief || !matches!(attr, Attr::String { .. }));
        let mut sorted: SmallVec<[_; 8]> = shown.map(|attr| (self.rank(attr), attr)).collect();
        sort_by_key(&mut sorted, |(rank, _)| *rank);
        for (_, attr) in sorted {
            self.put(" ");
            self.attr(attr, in_group);
        }
    }

    fn rank(&self, attr: &Attr) -> (u8, &'m [u8]) {
        let symbols = &self.module.symbols;
        let rank = match attr {
            Attr::Typed(kind, _) => *kind as u8,
            Attr::Align(_) => 10,
            Attr::AllocKind(_) => 11,
            Attr::AllocSize { .. } => 12,
            Attr::Captures(_) => 13,
            Attr::Dereferenceable(_) => 14,
            Attr::DereferenceableOrNull(_) => 15,
            Attr::Memory(_) => 16,
            Attr::NoFpClass(_) => 17,
            Attr::Other { name, .. } if &symbols[*name] == b"initializes" => 20,
            Attr::Other { name, .. } => return (18, &symbols[*name]),
            Attr::Range(..) => 19,
            Attr::String { key, .. } => return (21, &symbols[*key]),
        };
        (rank, &[])
    }

    fn attr(&mut self, attr: &Attr, in_group: bool) {
        match attr {
            Attr::Align(align) => {
                self.put(if in_group { "align=" } else { "align " });
                self.number(align.bytes());
            }
            Attr::String { key, value } => {
                self.string(*key);
                self.string_after("=", *value);
            }
            Attr::Other { name, argument } => {
                self.verbatim(*name);
                match *argument {
                    Some(argument) if in_group && &self.module.symbols[*name] == b"alignstack" => {
                        self.put("=");
                        self.verbatim(argument);
                    }
                    Some(argument) => self.applied("", |writer| writer.verbatim(argument)),
                    None => {}
                }
            }
            Attr::Dereferenceable(bytes) => self.applied("dereferenceable", |writer| writer.number(*bytes)),
            Attr::DereferenceableOrNull(bytes) => {
                self.applied("dereferenceable_or_null", |writer| writer.number(*bytes));
            }
            Attr::Memory(effects) => self.applied("memory", |writer| writer.memory_effects(*effects)),
            Attr::Captures(captures) => self.applied("captures", |writer| writer.captures(*captures)),
            Attr::Typed(kind, ty) => self.applied(kind.into(), |writer| writer.ty(*ty)),
            Attr::Range(start, end) => self.applied("range", |writer| {
                writer.ty(writer.module.types.int(start.width()));
                writer.put(" ");
                writer.list([start, end], Self::signed);
            }),
            Attr::NoFpClass(mask) => {
                self.applied("nofpclass", |writer| {
                    writer.joined(names_in(FP_CLASSES, *mask, |bits| bits), " ")
                });
            }
            Attr::AllocKind(kind) => self.applied("allockind", |writer| {
                writer.put("\"");
                writer.joined(names_in(ALLOC_KINDS, kind.bits().into(), |kind| kind.bits().into()), ",");
                writer.put("\"");
            }),
            Attr::AllocSize { size, count } => self.applied("allocsize", |writer| {
                writer.number(*size);
                writer.put_if(count.is_some(), ",");
                count.inspect(|&count| writer.number(count));
            }),
        }
    }

    fn applied(&mut self, name: &str, argument: impl FnOnce(&mut Self)) {
        self.put(name);
        self.put("(");
        argument(self);
        self.put(")");
    }

    fn joined(&mut self, words: impl Iterator<Item = &'static str>, separator: &str) {
        for (position, word) in words.enumerate() {
            self.put_if(position > 0, separator);
            self.put(word);
        }
    }

    fn memory_effects(&mut self, effects: MemoryEffects) {
        let name = |access: ModRef| ACCESSES[usize::from(access.bits())].0;
        let other = effects.get(MemoryKind::Other);
        let default = (!other.is_empty() || effects == MemoryEffects::NONE).then_some(("", other));
        let kinds = MEMORY_KINDS.iter().map(|&(key, kind)| (key, effects.get(kind)));
        self.list(
            default.into_iter().chain(kinds.filter(|(_, access)| *access != other)),
            |writer, (key, access)| {
                writer.put(key);
                writer.put_if(!key.is_empty(), ": ");
                writer.put(name(access));
            },
        );
    }

    fn captures(&mut self, Captures { ret, other }: Captures) {
        let states_other = !other.is_empty() || ret == other;
        if states_other {
            self.captured(other);
        }
        if ret != other {
            self.put(if states_other { ", ret: " } else { "ret: " });
            self.captured(ret);
        }
    }

    fn captured(&mut self, captured: Captured) {
        self.put_if(captured.is_empty(), "none");
        self.joined(names_in(CAPTURED, captured.bits().into(), |part| part.bits().into()), ", ");
    }
}
