//! `call`, `invoke` and `callbr`.

use super::body::Body;
use super::instructions::with_flags;
use super::{Kind, MAX_ARGUMENTS, Parsed, Parser, Span, fail};
use crate::*;

/// The parts of a call that upgrading an intrinsic may change, besides its operands.
pub(super) struct WrittenCall {
    pub signature: TypeId,
    pub attrs: AttrList,
    pub tail: Tail,
}

impl Parser<'_> {
    /// `None` for a call of a debug intrinsic, which has become a record.
    pub(super) fn call(&mut self, body: &mut Body) -> Parsed<Option<Inst>> {
        let tail =
            self.eat_listed(&[("tail", Tail::Tail), ("musttail", Tail::MustTail), ("notail", Tail::NoTail)]);
        let keyword = self.word();
        if tail.is_some() {
            self.expect_word("call")?;
        } else {
            self.advance();
        }
        let flags = self.flags(Op::Phi)?;
        let conv = self.calling_convention()?;
        let mut attrs = AttrList { ret: self.parameter_attributes()?, ..AttrList::default() };
        let address_space = self.address_space()?.unwrap_or(self.module.layout.program_address_space);
        let stated_type = self.any_type()?;
        if keyword == b"call" && self.debug_intrinsic_call(body)? {
            return Ok(None);
        }
        let callee_span = self.token.span;
        let intrinsic = self.callee(body, address_space)?;
        self.arguments(body, &mut attrs)?;
        let signature = self.call_signature(stated_type, &body.operands, callee_span)?;
        attrs.function = self.function_attributes()?;
        let mut written = WrittenCall { signature, attrs, tail: tail.unwrap_or(Tail::Unmarked) };
        if let Some(name) = intrinsic {
            self.resolve_intrinsic_call(name, callee_span, &mut written, body)?;
        }
        let WrittenCall { signature, attrs, tail } = written;
        let call = Call {
            signature,
            attrs: self.module.intern_attrs(attrs),
            arg_count: (body.operands.len() - 1) as u16,
            bundles: self.bundles(body)?,
            conv,
            tail,
        };
        let op = self.call_targets(body, keyword, call)?;
        Ok(Some(with_flags(op, self.module.types.signature(signature).ret, flags)))
    }

    /// Gives the name of an intrinsic, since which one it means depends on the types in the call.
    fn callee(&mut self, body: &mut Body, address_space: u32) -> Parsed<Option<Symbol>> {
        let ty = if address_space == 0 { TypeId::PTR } else { self.module.types.pointer(address_space) };
        let span = self.token.span;
        if self.eat_word("asm") {
            body.operands.push((self.inline_asm()?.into(), ty));
        } else if [&b"@llvm."[..], b"@\"llvm."].iter().any(|prefix| self.text(span).starts_with(prefix)) {
            self.expect(Kind::Global)?;
            body.operands.push((self.module.constants.poison(ty).into(), ty));
            return Ok(Some(self.symbol_in(span)));
        } else {
            self.operand(body, ty)?;
        }
        Ok(None)
    }

    fn arguments(&mut self, body: &mut Body, attrs: &mut AttrList) -> Parsed<()> {
        self.expect(Kind::OpenParen)?;
        self.list(Kind::CloseParen, |parser| {
            // A `musttail` call passes its caller's variadic arguments on.
            if parser.eat_ellipsis(&mut false)? {
                return Ok(());
            }
            let index = body.operands.len() - 1;
            if index == MAX_ARGUMENTS {
                return fail(parser.token.span, format!("a call can have at most {MAX_ARGUMENTS} arguments"));
            }
            let ty = parser.value_type()?;
            let (pointee, mut set) = (parser.pointee, parser.attributes_of_parameter(ty)?);
            if let Some(pointee) = pointee {
                super::upgrade::add_element_type(
                    &parser.module,
                    body.operands[0].0,
                    index,
                    pointee,
                    &mut set,
                );
            }
            if !set.is_empty() {
                *attrs.param_mut(index) = set;
            }
            parser.argument_value(body, ty)
        })
    }

    pub(super) fn argument_value(&mut self, body: &mut Body, ty: TypeId) -> Parsed<()> {
        if ty != TypeId::METADATA {
            return self.operand(body, ty);
        }
        let start = self.previous_end;
        if !self.at_metadata() {
            // A local value wrapped as metadata is kept as an ordinary use of that value.
            let inner = self.value_type()?;
            if self.at(Kind::Local) {
                let value = self.value(body, inner)?;
                // The value has another type than its operand, so no repeat could be checked.
                body.mentions.pop();
                body.operands.push((value, ty));
                return Ok(());
            }
            self.seek(start);
        }
        let operand = self.metadata_operand()?;
        body.operands.push((self.module.constants.intern(ty, ConstKind::Metadata(operand)).into(), ty));
        Ok(())
    }

    /// A call states either the whole function type or only the result's.
    fn call_signature(&mut self, stated: TypeId, operands: &[(Value, TypeId)], span: Span) -> Parsed<TypeId> {
        if matches!(self.module.types[stated], Type::Function(_)) {
            return Ok(stated);
        }
        // Nearly always the callee is a function of just that type.
        let (callee, args) = (operands[0].0, &operands[1..]);
        if let Some(declared) = self.module.constants.as_global(callee).map(|id| self.module[id].value_type)
            && let Type::Function(Signature { ret, params, variadic: false }) = &self.module.types[declared]
            && *ret == stated
            && params.iter().eq(args.iter().map(|(_, ty)| ty))
        {
            return Ok(declared);
        }
        let params = args.iter().map(|(_, ty)| *ty).collect();
        self.checked_type(Type::Function(Signature { ret: stated, params, variadic: false }), span)
    }

    fn bundles(&mut self, body: &mut Body) -> Parsed<Bundles> {
        if !self.eat(Kind::OpenBracket) {
            return Ok(Bundles::NONE);
        }
        let bundles = self.list_of(Kind::CloseBracket, |parser| {
            let tag = parser.string()?;
            parser.expect(Kind::OpenParen)?;
            let operands = parser.list_of(Kind::CloseParen, |parser| {
                let ty = parser.value_type()?;
                parser.argument_value(body, ty)
            })?;
            Ok(Bundle { tag, len: operands.len() as u32 })
        })?;
        Ok(self.module.bundles.intern(bundles))
    }

    fn call_targets(&mut self, body: &mut Body, keyword: &[u8], call: Call) -> Parsed<Op> {
        if keyword == b"call" {
            return Ok(Op::Call(call));
        }
        self.expect_word("to")?;
        self.target(body)?;
        if keyword == b"callbr" {
            return self.target_list(body).map(|()| Op::CallBr(call));
        }
        self.expect_word("unwind")?;
        self.target(body).map(|()| Op::Invoke(call))
    }
}
