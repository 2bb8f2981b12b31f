//! Types. A typed pointer of an old version is read as `ptr`.

use super::lexer::decimal;
use super::{Kind, MAX_ARGUMENTS, MAX_INT_WIDTH, Parsed, Parser, Span, fail};
use crate::{FloatKind, Signature, StructType, Type, TypeId};

impl Parser<'_> {
    /// Any type, `void` and function types included.
    pub(super) fn any_type(&mut self) -> Parsed<TypeId> {
        let start = self.start();
        let mut ty = self.base_type()?;
        let mut pointee = None;
        loop {
            if self.at(Kind::OpenParen) {
                (ty, pointee) = (self.nested(|parser| parser.function_type(ty, start))?, None);
            } else if self.at(Kind::Star) || self.word() == b"addrspace" {
                let address_space = self.address_space()?.unwrap_or(0);
                self.expect(Kind::Star)?;
                (ty, pointee) = (self.module.types.pointer(address_space), Some(ty));
            } else {
                self.pointee = pointee;
                return Ok(ty);
            }
        }
    }

    /// A type that a value can have.
    #[inline]
    pub(super) fn value_type(&mut self) -> Parsed<TypeId> {
        let start = self.start();
        let ty = self.any_type()?;
        if !matches!(self.module.types[ty], Type::Void | Type::Function(_)) {
            return Ok(ty);
        }
        let span = self.since(start);
        fail(span, format!("no value can have the type {}", self.quote(span)))
    }

    fn base_type(&mut self) -> Parsed<TypeId> {
        match self.token.kind {
            Kind::Word => self.primitive_type(),
            Kind::Local => self.named_type(),
            Kind::OpenBrace | Kind::OpenBracket | Kind::Less => self.nested(Self::composite_type),
            _ => Err(self.expected("a type")),
        }
    }

    /// Whether a type starts here, as far as one token tells.
    pub(super) fn at_type(&self) -> bool {
        matches!(self.token.kind, Kind::Local | Kind::OpenBrace | Kind::OpenBracket | Kind::Less)
            || matches!(self.word(), [b'i', b'0'..=b'9', ..] | b"ptr" | b"target")
            || str::from_utf8(self.word()).is_ok_and(|word| word.parse::<FloatKind>().is_ok())
    }

    fn primitive_type(&mut self) -> Parsed<TypeId> {
        let types = &self.module.types;
        let ty = match self.word() {
            b"ptr" => {
                self.advance();
                return Ok(self
                    .address_space()?
                    .map_or(TypeId::PTR, |space| self.module.types.pointer(space)));
            }
            b"i32" => TypeId::I32,
            b"i64" => TypeId::I64,
            b"i8" => TypeId::I8,
            b"i1" => TypeId::I1,
            b"i16" => TypeId::I16,
            b"void" => TypeId::VOID,
            b"metadata" => TypeId::METADATA,
            b"token" => TypeId::TOKEN,
            b"label" => types.intern(Type::Label),
            b"x86_amx" => types.intern(Type::X86Amx),
            b"x86_mmx" => types.intern(Type::Vector { element: TypeId::I64, len: 1, scalable: false }),
            b"target" => return self.nested(Self::target_type),
            [b'i', digits @ ..] if decimal(digits).is_some() => match decimal(digits) {
                Some(width @ 1..) if width <= MAX_INT_WIDTH.into() => types.int(width as u32),
                _ => return fail(self.token.span, format!("an integer must have 1 to {MAX_INT_WIDTH} bits")),
            },
            _ => {
                let kind = self.keyword("a type")?;
                return Ok(self.module.types.intern(Type::Float(kind)));
            }
        };
        self.advance();
        Ok(ty)
    }

    fn composite_type(&mut self) -> Parsed<TypeId> {
        let opening = self.advance();
        let ty = match opening.kind {
            Kind::OpenBrace => self.struct_type(false)?,
            Kind::OpenBracket => {
                let len = self.number()?;
                self.expect_word("x")?;
                let element = self.value_type()?;
                self.expect(Kind::CloseBracket)?;
                Type::Array { element, len }
            }
            _ => {
                let ty =
                    if self.eat(Kind::OpenBrace) { self.struct_type(true)? } else { self.vector_type()? };
                self.expect(Kind::Greater)?;
                ty
            }
        };
        self.checked_type(ty, self.since(opening.span.start))
    }

    fn struct_type(&mut self, packed: bool) -> Parsed<Type> {
        let fields = self.list_of(Kind::CloseBrace, Self::value_type)?.into();
        Ok(Type::Struct(StructType { name: None, fields, packed }))
    }

    fn vector_type(&mut self) -> Parsed<Type> {
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let len = self.number()?;
        self.expect_word("x")?;
        Ok(Type::Vector { element: self.value_type()?, len, scalable })
    }

    fn function_type(&mut self, ret: TypeId, start: u32) -> Parsed<TypeId> {
        self.advance();
        let (mut params, mut variadic) = (Vec::new(), false);
        self.list(Kind::CloseParen, |parser| {
            if parser.eat_ellipsis(&mut variadic)? {
                return Ok(());
            }
            parser.value_type().map(|ty| params.push(ty))
        })?;
        self.checked_type(
            Type::Function(Signature { ret, params: params.into(), variadic }),
            self.since(start),
        )
    }

    /// Reads the `...` that must end a parameter list, if it is there.
    pub(super) fn eat_ellipsis(&mut self, variadic: &mut bool) -> Parsed<bool> {
        *variadic = self.eat(Kind::Ellipsis);
        if *variadic && !self.at(Kind::CloseParen) { Err(self.expected("`)`")) } else { Ok(*variadic) }
    }

    fn target_type(&mut self) -> Parsed<TypeId> {
        let start = self.advance().span.start;
        let ty = self.parenthesized(|parser| {
            let (name, mut types, mut ints) = (parser.string()?, Vec::new(), Vec::new());
            while parser.eat(Kind::Comma) {
                if parser.at(Kind::Int) || !ints.is_empty() {
                    ints.push(parser.number()?);
                } else {
                    types.push(parser.any_type()?);
                }
            }
            Ok(Type::Target { name, types: types.into(), ints: ints.into() })
        })?;
        self.checked_type(ty, self.since(start))
    }

    /// Interns a type that is made of others, if it is well formed.
    pub(super) fn checked_type(&mut self, ty: Type, span: Span) -> Parsed<TypeId> {
        if let Some(message) = self.flaw_in(&ty) {
            return fail(span, message);
        }
        let ty = self.module.types.intern(ty);
        self.record_depth(ty, span)?;
        Ok(ty)
    }

    fn flaw_in(&self, ty: &Type) -> Option<&'static str> {
        let types = &self.module.types;
        let is_member = |member: &TypeId| {
            use Type::*;
            !matches!(types[*member], Void | Function(_) | Label | Metadata | Token | X86Amx)
        };
        let is_lane = |lane: TypeId| match types[lane] {
            Type::Int(_) | Type::Float(_) | Type::Ptr { .. } | Type::Target { .. } => true,
            Type::Opaque(_) => !self.named_types.resolving_began,
            _ => false,
        };
        Some(match ty {
            Type::Vector { len: 0, .. } => "a vector needs at least one element",
            Type::Vector { len, .. } if *len > MAX_LANES => "a vector can have at most 65536 elements",
            Type::Vector { element, .. } if !is_lane(*element) => "a vector holds only numbers or pointers",
            Type::Array { element, .. } if !is_member(element) => "an array cannot hold this type",
            Type::Struct(structure) if !structure.fields.iter().all(is_member) => {
                "a struct cannot hold one of these types"
            }
            Type::Function(Signature { ret, .. })
                if matches!(types[*ret], Type::Function(_) | Type::Label | Type::Metadata) =>
            {
                "a function cannot return this type"
            }
            Type::Function(Signature { params, .. }) if params.len() > MAX_ARGUMENTS => {
                "a function can have at most 65535 parameters"
            }
            _ => return None,
        })
    }
}

/// Folding and interpreting work lane by lane, so a short text must not ask for billions.
const MAX_LANES: u32 = 1 << 16;
