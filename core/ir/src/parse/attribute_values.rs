//! The attributes that take arguments, such as `memory(argmem: read)`.

use super::{Kind, Parsed, Parser, fail, fault};
use crate::attributes::{AllocKind, Captured, Captures};
use crate::print::keywords::{ACCESSES, ALLOC_KINDS, CAPTURED, FP_CLASSES, MEMORY_KINDS};
use crate::{ApInt, Attr, MemoryEffects};

impl Parser<'_> {
    pub(super) fn attribute_with_value(&mut self) -> Parsed<Option<Attr>> {
        let name = self.word();
        let value: fn(&mut Self) -> Parsed<Attr> = match name {
            b"align" => return self.align_attribute().map(Some),
            b"alignstack" | b"uwtable" | b"vscale_range" | b"initializes" => {
                return self.uninterpreted_attribute().map(Some);
            }
            b"dereferenceable" => |parser| parser.number().map(Attr::Dereferenceable),
            b"dereferenceable_or_null" => |parser| parser.number().map(Attr::DereferenceableOrNull),
            b"memory" => Self::memory_effects,
            b"captures" => Self::captures,
            b"range" => Self::range,
            b"nofpclass" => Self::fp_classes,
            b"allockind" => Self::alloc_kind,
            b"allocsize" => Self::alloc_size,
            _ => return Ok(None),
        };
        self.advance();
        self.parenthesized(value).map(Some)
    }

    /// `align 8`, `align(8)`, or `align=8` in a group.
    fn align_attribute(&mut self) -> Parsed<Attr> {
        self.advance();
        self.eat(Kind::Equals);
        let align =
            if self.at(Kind::OpenParen) { self.parenthesized(Self::alignment) } else { self.alignment() };
        Ok(Attr::Align(align?.unwrap_or(crate::Align::ONE)))
    }

    fn uninterpreted_attribute(&mut self) -> Parsed<Attr> {
        let name = self.word();
        self.advance();
        let argument = match name {
            b"uwtable" if !self.at(Kind::OpenParen) => None,
            b"uwtable" => self.parenthesized(|parser| {
                let kind = parser.eat_listed(&[("sync", Some("sync")), ("async", None)]);
                Ok(kind.ok_or_else(|| parser.expected("`sync` or `async`"))?.map(str::to_owned))
            })?,
            b"alignstack" if self.eat(Kind::Equals) => Some(self.number::<u32>()?.to_string()),
            b"alignstack" => Some(self.parenthesized(Self::number::<u32>)?.to_string()),
            b"vscale_range" => Some(self.parenthesized(|parser| {
                let least: u32 = parser.number()?;
                let most = if parser.eat(Kind::Comma) { parser.number()? } else { least };
                Ok(format!("{least},{most}"))
            })?),
            _ => {
                self.expect(Kind::OpenParen)?;
                let range = |parser: &mut Self| parser.parenthesized(Self::offset_range);
                let ranges = self.list_of(Kind::CloseParen, range)?;
                Some(ranges.iter().map(|range| format!("{range:?}")).collect::<Vec<_>>().join(", "))
            }
        };
        let symbols = &self.module.symbols;
        Ok(Attr::Other { name: symbols.intern(name), argument: argument.map(|text| symbols.intern(text)) })
    }

    fn memory_effects(&mut self) -> Parsed<Attr> {
        let (mut effects, mut first) = (MemoryEffects::NONE, true);
        while first || self.eat(Kind::Comma) {
            let (span, key) = (self.token.span, self.eat_key());
            let access = self.eat_listed(ACCESSES);
            let access = access.ok_or_else(|| self.expected("`none`, `read`, `write` or `readwrite`"))?;
            effects = match key.map(|key| MEMORY_KINDS.iter().find(|(name, _)| name.as_bytes() == key)) {
                Some(Some((_, kind))) => effects.with(*kind, access),
                Some(None) => return fail(span, "expected a kind of memory, such as `argmem:`"),
                None if first => MemoryEffects::everywhere(access),
                None => return fail(span, "the access to all other memory must come first"),
            };
            first = false;
        }
        Ok(Attr::Memory(effects))
    }

    fn captures(&mut self) -> Parsed<Attr> {
        let (mut other, mut ret) = (Captured::empty(), None);
        loop {
            let span = self.token.span;
            match self.eat_key() {
                Some(b"ret") if ret.is_none() => ret = Some(Captured::empty()),
                Some(_) => return fail(span, "the only location is `ret:`, and it can be given once"),
                None => {}
            }
            let component = self.eat_listed(CAPTURED);
            let component = component.ok_or_else(|| self.expected("`none`, `address` or `provenance`"))?;
            *ret.as_mut().unwrap_or(&mut other) |= component;
            if !self.eat(Kind::Comma) {
                return Ok(Attr::Captures(Captures { ret: ret.unwrap_or(other), other }));
            }
        }
    }

    fn range(&mut self) -> Parsed<Attr> {
        let start = self.start();
        let ty = self.value_type()?;
        let width = self.module.types.int_width(ty);
        let width = width.ok_or_else(|| fault(self.since(start), "a range must have an integer type"))?;
        let lower = self.range_bound(width)?;
        self.comma()?;
        let upper = self.range_bound(width)?;
        if lower == upper && !lower.is_zero() {
            return fail(self.since(start), "the bounds of a range can be equal only if they are 0");
        }
        Ok(Attr::Range(lower, upper))
    }

    fn range_bound(&mut self, width: u32) -> Parsed<ApInt> {
        let span = self.expect(Kind::Int)?;
        super::literals::integer(self.text(span), width).ok_or_else(|| fault(span, "this number is too long"))
    }

    fn fp_classes(&mut self) -> Parsed<Attr> {
        let span = self.token.span;
        let mut mask = if self.at(Kind::Int) { self.number()? } else { 0 };
        while let Some(classes) = self.eat_listed(FP_CLASSES) {
            mask |= classes;
        }
        if (1..=0x3ff).contains(&mask) {
            return Ok(Attr::NoFpClass(mask));
        }
        fail(span, "expected a floating-point class such as `nan`")
    }

    fn alloc_kind(&mut self) -> Parsed<Attr> {
        let (span, text) = (self.token.span, self.string_bytes()?);
        let named = |part: &[u8]| Some(ALLOC_KINDS.iter().find(|(name, _)| name.as_bytes() == part)?.1);
        let kind: Option<AllocKind> = text.split(|&byte| byte == b',').map(named).collect();
        kind.map(Attr::AllocKind).ok_or_else(|| fault(span, "expected kinds such as \"alloc,zeroed\""))
    }

    fn alloc_size(&mut self) -> Parsed<Attr> {
        let size = self.number()?;
        Ok(Attr::AllocSize { size, count: self.eat(Kind::Comma).then(|| self.number()).transpose()? })
    }
}
