//! Constants, apart from expressions.

use super::{Kind, Parsed, Parser, Span, fail, fault, literals};
use crate::print::type_to_string;
use crate::{ConstId, ConstKind, GlobalId, InlineAsm, Type, TypeId};

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Parsed<ConstId> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    /// A constant where no instruction can stand in for it: in a global, an aggregate or metadata.
    pub(super) fn static_constant(&mut self, ty: Option<TypeId>) -> Parsed<ConstId> {
        let start = self.start();
        let constant = ty.map_or_else(|| self.value_type(), Ok).and_then(|ty| self.constant(ty))?;
        self.check_static(constant, start)
    }

    pub(super) fn check_static(&self, constant: ConstId, start: u32) -> Parsed<ConstId> {
        if !self.dropped_exprs.is_empty() && self.dropped_exprs.contains(&constant) {
            let message = "LLVM no longer has this constant expression; compute it with instructions";
            return fail(self.since(start), message);
        }
        Ok(constant)
    }

    pub(super) fn constant(&mut self, ty: TypeId) -> Parsed<ConstId> {
        let span = self.token.span;
        let (types, constants) = (&self.module.types, &self.module.constants);
        let kind = match (self.token.kind, &types[ty]) {
            (Kind::Int, &Type::Int(width)) => ConstKind::Int(
                literals::integer(self.text(span), width)
                    .ok_or_else(|| fault(span, "this number is too long"))?,
            ),
            (Kind::Float, &Type::Float(kind)) => match literals::float(self.text(span), kind) {
                Some(bits) => ConstKind::Float(bits),
                None => {
                    return fail(
                        span,
                        format!(
                            "{} is not exactly a {}; write the nearest one in hexadecimal",
                            self.quote(span),
                            self.show(ty)
                        ),
                    );
                }
            },
            (Kind::Global, Type::Ptr { .. }) => ConstKind::Global(self.global_in(span)?),
            (Kind::OpenBrace | Kind::OpenBracket | Kind::Less, _) => {
                return self.nested(|parser| parser.aggregate(ty));
            }
            (Kind::Word, shape) => match (self.word(), shape) {
                (_, Type::Label | Type::Metadata) => return Err(self.expected_value(ty)),
                (b"null", Type::Ptr { .. }) | (b"none", Type::Token) => ConstKind::Zero,
                (b"true" | b"false", Type::Int(1)) => {
                    constants[constants.bool(self.word() == b"true")].kind.clone()
                }
                (b"zeroinitializer", _) => constants[constants.zero(ty)].kind.clone(),
                (b"undef", _) => ConstKind::Undef,
                (b"poison", _) => ConstKind::Poison,
                _ => return self.nested(|parser| parser.keyword_constant(ty)),
            },
            _ => return Err(self.expected_value(ty)),
        };
        self.advance();
        Ok(self.module.constants.intern(ty, kind))
    }

    pub(super) fn show(&self, ty: TypeId) -> String {
        format!("`{}`", type_to_string(&self.module, ty))
    }

    pub(super) fn expected_value(&self, ty: TypeId) -> super::Fault {
        self.expected(&format!("a value of type {}", self.show(ty)))
    }

    pub(super) fn check_type(&self, span: Span, found: TypeId, wanted: TypeId) -> Parsed<()> {
        if found == wanted {
            return Ok(());
        }
        let (found, wanted) = (self.show(found), self.show(wanted));
        fail(span, format!("{} has type {found}, but {wanted} is expected here", self.quote(span)))
    }

    pub(super) fn global_in(&self, span: Span) -> Parsed<GlobalId> {
        let global = self.module.global_by_name(self.name_in(span)?);
        global.ok_or_else(|| fault(span, format!("{} is not defined or declared", self.quote(span))))
    }

    pub(super) fn global(&mut self) -> Parsed<GlobalId> {
        let span = self.expect(Kind::Global)?;
        self.global_in(span)
    }

    fn keyword_constant(&mut self, ty: TypeId) -> Parsed<ConstId> {
        let start = self.start();
        let is_pointer = self.module.types.is_pointer(ty);
        let constant = if self.eat_word("c") {
            let bytes = self.string_bytes()?;
            self.module.constants.bytes(&bytes)
        } else if self.module.types.is_vector(ty) && self.eat_word("splat") {
            let lane = self.parenthesized(|parser| parser.member(ty, 0))?;
            self.module.constants.splat(ty, lane)
        } else if is_pointer && let Some(kind) = self.pointer_constant()? {
            self.module.constants.intern(ty, kind)
        } else {
            self.constant_expression(ty)?
        };
        self.check_type(self.since(start), self.module.constants[constant].ty, ty)?;
        Ok(constant)
    }

    fn pointer_constant(&mut self) -> Parsed<Option<ConstKind>> {
        let start = self.start();
        Ok(Some(if self.eat_word("blockaddress") {
            self.parenthesized(Self::block_address)?
        } else if self.eat_word("dso_local_equivalent") {
            ConstKind::DsoLocalEquivalent(self.global()?)
        } else if self.eat_word("no_cfi") {
            ConstKind::NoCfi(self.global()?)
        } else if self.eat_word("ptrauth") {
            self.expect(Kind::OpenParen)?;
            let parts = self.list_of(Kind::CloseParen, |parser| parser.static_constant(None))?;
            if !(2..=5).contains(&parts.len()) {
                return fail(self.since(start), "`ptrauth` takes two to five operands");
            }
            ConstKind::PtrAuth(parts.into())
        } else {
            return Ok(None);
        }))
    }

    fn aggregate(&mut self, ty: TypeId) -> Parsed<ConstId> {
        let start = self.start();
        let (opening, closing): (&[Kind], &[Kind]) = match &self.module.types[ty] {
            Type::Struct(structure) if structure.packed => {
                (&[Kind::Less, Kind::OpenBrace], &[Kind::CloseBrace, Kind::Greater])
            }
            Type::Struct(_) => (&[Kind::OpenBrace], &[Kind::CloseBrace]),
            Type::Array { .. } => (&[Kind::OpenBracket], &[Kind::CloseBracket]),
            Type::Vector { scalable: false, .. } => (&[Kind::Less], &[Kind::Greater]),
            _ => return Err(self.expected_value(ty)),
        };
        opening.iter().try_for_each(|&kind| self.expect(kind).map(drop))?;
        let mut members = Vec::new();
        self.list(closing[0], |parser| parser.member(ty, members.len() as u64).map(|id| members.push(id)))?;
        closing[1..].iter().try_for_each(|&kind| self.expect(kind).map(drop))?;
        let wanted = self.module.types.member_count(ty).unwrap_or(0);
        if members.len() as u64 != wanted {
            let message = format!("{} has {wanted} members, but this has {}", self.show(ty), members.len());
            return fail(self.since(start), message);
        }
        let constants = &self.module.constants;
        // LLVM reads `[]` as poison, and prints it so.
        let is_empty_array = members.is_empty() && opening == [Kind::OpenBracket];
        Ok(if is_empty_array { constants.poison(ty) } else { constants.aggregate(ty, &members) })
    }

    fn member(&mut self, aggregate: TypeId, index: u64) -> Parsed<ConstId> {
        let start = self.start();
        let member = self.static_constant(None)?;
        if let Some(wanted) = self.module.types.member(aggregate, index) {
            self.check_type(self.since(start), self.module.constants[member].ty, wanted)?;
        }
        Ok(member)
    }

    /// What follows the word `asm`.
    pub(super) fn inline_asm(&mut self) -> Parsed<ConstId> {
        let [side_effect, align_stack, intel_dialect, unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let template = self.string()?;
        self.comma()?;
        let constraints = self.string()?;
        let asm = InlineAsm { template, constraints, side_effect, align_stack, intel_dialect, unwind };
        Ok(self.module.constants.intern(TypeId::PTR, ConstKind::InlineAsm(asm)))
    }
}
