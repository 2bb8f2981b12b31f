//! Lists and groups of attributes, with the spellings of old versions.

use super::{Kind, Parsed, Parser, Span, fail};
use crate::attributes::{Captures, TypedAttr};
use crate::{Attr, AttrSet, Flag, MemoryEffects, MemoryKind, ModRef};

impl Parser<'_> {
    pub(super) fn attribute_group(&mut self, name: Span) -> Parsed<()> {
        self.expect(Kind::OpenBrace)?;
        let set = self.function_attributes()?;
        if !self.eat(Kind::CloseBrace) {
            return Err(self.expected("an attribute or `}`"));
        }
        self.attribute_groups.entry(self.id_number(name)?).or_default().extend(&set);
        Ok(())
    }

    /// As in LLVM, a group that is never defined is empty.
    pub(super) fn function_attributes(&mut self) -> Parsed<AttrSet> {
        let mut set = AttrSet::default();
        let mut old_effects = MemoryEffects::ANY;
        loop {
            if self.at(Kind::AttributeGroup) {
                let span = self.advance().span;
                let number = self.id_number(span)?;
                let group =
                    self.attribute_groups.get(&number).or(self.inherited.attribute_groups.get(&number));
                group.inspect(|group| set.extend(group));
            } else if let Some(effects) = old_memory_attribute(self.word()) {
                old_effects = old_effects & effects;
                self.advance();
            } else if !self.attribute(&mut set, None)? {
                break;
            }
        }
        if old_effects != MemoryEffects::ANY {
            set.insert(Attr::Memory(old_effects & set.memory()));
        }
        Ok(set)
    }

    /// The attributes of a result, or of the parameter whose type was just read.
    pub(super) fn parameter_attributes(&mut self) -> Parsed<AttrSet> {
        let (mut set, pointee) = (AttrSet::default(), self.pointee);
        while self.attribute(&mut set, pointee)? {}
        Ok(set)
    }

    /// Only a single pointer can have `captures`. So the old `nocapture` on a vector of pointers is
    /// dropped, with the promises that came with it.
    pub(super) fn attributes_of_parameter(&mut self, ty: crate::TypeId) -> Parsed<AttrSet> {
        let (start, mut set) = (self.start(), self.parameter_attributes()?);
        let is_old = || memchr::memmem::find(self.text(self.since(start)), b"nocapture").is_some();
        if set.captures() == Captures::NONE && self.module.types.is_vector(ty) && is_old() {
            set.retain(|attr| !matches!(attr, Attr::Captures(_)));
            [Flag::ReadNone, Flag::ReadOnly, Flag::WriteOnly].into_iter().for_each(|flag| set.clear(flag));
        }
        Ok(set)
    }

    /// Reads one attribute into `set`, if there is one.
    fn attribute(&mut self, set: &mut AttrSet, pointee: Option<crate::TypeId>) -> Parsed<bool> {
        let span = self.token.span;
        let attr = match self.word() {
            b"" if self.at(Kind::String) => self.string_attribute()?,
            // The commonest words that end a list, and the commonest in it.
            b"" | b"ptr" | b"void" | b"null" | [b'i', b'0'..=b'9', ..] => return Ok(false),
            b"noundef" => {
                set.set(Flag::NoUndef);
                return Ok(self.eat(Kind::Word));
            }
            b"nocapture" => {
                self.advance();
                Attr::Captures(Captures::NONE)
            }
            _ if let Some(flag) = self.eat_keyword() => {
                set.set(flag);
                return Ok(true);
            }
            _ if let Some(kind) = self.eat_keyword::<TypedAttr>() => match pointee {
                Some(pointee) if !self.at(Kind::OpenParen) => Attr::Typed(kind, pointee),
                _ => Attr::Typed(kind, self.parenthesized(Self::any_type)?),
            },
            _ => match self.attribute_with_value()? {
                Some(attr) => attr,
                None => return Ok(false),
            },
        };
        if set.valued().len() == MAX_ATTRIBUTES {
            return fail(span, format!("a list can have at most {MAX_ATTRIBUTES} attributes"));
        }
        set.insert(attr);
        Ok(true)
    }

    fn string_attribute(&mut self) -> Parsed<Attr> {
        let key = self.string()?;
        let value = self.eat(Kind::Equals).then(|| self.string()).transpose()?;
        Ok(Attr::String { key, value: value.filter(|&value| !self.module.symbols[value].is_empty()) })
    }
}

/// Sets are searched from end to end.
const MAX_ATTRIBUTES: usize = 1000;

/// What a function attribute from before LLVM 16 says of memory.
fn old_memory_attribute(word: &[u8]) -> Option<MemoryEffects> {
    let only = |kind| MemoryEffects::only(kind, ModRef::all());
    Some(match word {
        b"readnone" => MemoryEffects::NONE,
        b"readonly" => MemoryEffects::everywhere(ModRef::REF),
        b"writeonly" => MemoryEffects::everywhere(ModRef::MOD),
        b"argmemonly" => only(MemoryKind::Argument),
        b"inaccessiblememonly" => only(MemoryKind::Inaccessible),
        b"inaccessiblemem_or_argmemonly" => only(MemoryKind::Argument) | only(MemoryKind::Inaccessible),
        _ => return None,
    })
}
