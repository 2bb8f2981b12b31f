//! Definitions such as `%pair = type { i32, %other }`.
//!
//! They are first read with a placeholder for every name. That erases the pointers, which are the
//! only lawful way for a type to mention itself. Then the placeholders are filled in.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Kind, MAX_NESTING, Parsed, Parser, Span, fail};
use crate::{Name, StructType, Type, TypeId};

#[derive(Clone, Default)]
pub(super) struct NamedTypes {
    definitions: FxHashMap<Name, Definition>,
    order: Vec<Name>,
    /// Until this is set, a name stands for its placeholder.
    pub resolving_began: bool,
    depths: SecondaryMap<TypeId, u32>,
}

#[derive(Clone, Copy)]
struct Definition {
    span: Span,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Written(TypeId),
    Resolving,
    Resolved(TypeId),
}

impl NamedTypes {
    pub(super) fn resolved(&self) -> FxHashMap<Name, TypeId> {
        let resolved = |(&name, definition): (&Name, &Definition)| match definition.state {
            State::Resolved(ty) => Some((name, ty)),
            _ => None,
        };
        self.definitions.iter().filter_map(resolved).collect()
    }
}

impl Parser<'_> {
    pub(super) fn declare_types(&mut self, names: &[Span]) -> Parsed<()> {
        for &span in names {
            let name = self.name_in(span)?;
            let state = State::Resolved(self.module.types.intern(Type::Opaque(name)));
            if self.named_types.definitions.insert(name, Definition { span, state }).is_some() {
                return self.redefined(span);
            }
            self.named_types.order.push(name);
        }
        Ok(())
    }

    pub(super) fn type_definition(&mut self, span: Span) -> Parsed<()> {
        self.advance();
        if !self.eat_word("opaque") {
            let (name, state) = (self.name_in(span)?, State::Written(self.any_type()?));
            self.named_types.definitions.insert(name, Definition { span, state });
        }
        Ok(())
    }

    pub(super) fn named_type(&mut self) -> Parsed<TypeId> {
        let span = self.expect(Kind::Local)?;
        let name = self.name_in(span)?;
        match self.named_types.definitions.get(&name) {
            Some(Definition { state: State::Resolved(ty), .. }) => Ok(*ty),
            Some(_) => Ok(self.module.types.intern(Type::Opaque(name))),
            None if let Some(&ty) = self.inherited.types.get(&name) => Ok(ty),
            None => fail(span, format!("expected a type, but no type {} is defined", self.quote(span))),
        }
    }

    pub(super) fn resolve_types(&mut self) -> Parsed<()> {
        self.named_types.resolving_began = true;
        for name in std::mem::take(&mut self.named_types.order) {
            let ty = self.resolve_name(name)?;
            // A name for any other type is only an abbreviation.
            if let Type::Opaque(own) | Type::Struct(StructType { name: Some(own), .. }) =
                self.module.types[ty]
                && own == name
                && self.inherited.types.get(&name) != Some(&ty)
            {
                let replaced = self.inherited.types.get(&name).copied();
                let types = &mut self.preamble().named_types;
                replaced.inspect(|old| types.retain(|other| other != old));
                types.push(ty);
            }
        }
        Ok(())
    }

    fn resolve_name(&mut self, name: Name) -> Parsed<TypeId> {
        let Some(&Definition { span, state }) = self.named_types.definitions.get(&name) else {
            // It is inherited, and has no body.
            return Ok(self.module.types.intern(Type::Opaque(name)));
        };
        let written = match state {
            State::Resolved(ty) => return Ok(ty),
            State::Resolving => return fail(span, format!("the type {} contains itself", self.quote(span))),
            State::Written(written) => written,
        };
        self.named_types.definitions.insert(name, Definition { span, state: State::Resolving });
        let mut ty = self.module.types[written].clone();
        if let Type::Struct(structure) = &mut ty {
            structure.name = Some(name);
        }
        let resolved = self.fill_in(ty, span)?;
        self.named_types.definitions.insert(name, Definition { span, state: State::Resolved(resolved) });
        Ok(resolved)
    }

    fn fill_in(&mut self, mut ty: Type, span: Span) -> Parsed<TypeId> {
        self.token.span = span;
        if let Type::Opaque(name) = ty {
            return self.nested(|parser| parser.resolve_name(name));
        }
        for part in parts_mut(&mut ty) {
            *part = match self.module.types[*part].clone() {
                placeholder @ Type::Opaque(_) => self.fill_in(placeholder, span)?,
                inner => self.nested(|parser| parser.fill_in(inner, span))?,
            };
        }
        self.checked_type(ty, span)
    }

    /// Names let a type be deeper than its text, and everything that walks a type recurses.
    pub(super) fn record_depth(&mut self, ty: TypeId, span: Span) -> Parsed<()> {
        let depths = &mut self.named_types.depths;
        if depths[ty] == 0 {
            let deepest = parts_mut(&mut self.module.types[ty].clone()).map(|part| depths[*part]).max();
            depths[ty] = 1 + deepest.unwrap_or(0);
        }
        if depths[ty] > MAX_NESTING {
            return fail(span, format!("this type is nested more than {MAX_NESTING} levels deep"));
        }
        Ok(())
    }
}

fn parts_mut(ty: &mut Type) -> impl Iterator<Item = &mut TypeId> {
    let (first, rest): (_, &mut [TypeId]) = match ty {
        Type::Vector { element, .. } | Type::Array { element, .. } => (Some(element), &mut []),
        Type::Struct(structure) => (None, &mut structure.fields),
        Type::Function(signature) => (Some(&mut signature.ret), &mut signature.params),
        Type::Target { types, .. } => (None, types),
        _ => (None, &mut []),
    };
    first.into_iter().chain(rest)
}
