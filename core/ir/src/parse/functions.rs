//! The header of a `define` or a `declare`.

use super::top_level::TopLevel;
use super::{ArgSpans, FunctionSpans, Kind, Parsed, Parser, Span, fail};
use crate::print::keywords::CALLING_CONVENTIONS;
use crate::*;

/// What reading a body needs to know of its header.
#[derive(Clone)]
pub(super) struct Header {
    pub id: GlobalId,
    /// The name of each parameter that has one.
    pub arg_names: Vec<Option<Span>>,
    /// The offset of the opening brace.
    pub body_start: Option<u32>,
    pub spans: FunctionSpans,
}

impl Parser<'_> {
    pub(super) fn function_header(&mut self, top: &TopLevel) -> Parsed<Header> {
        let defined = self.word() == b"define";
        let start = self.advance().span.start;
        let mut global =
            Global::new(Name::Number(0), TypeId::VOID, GlobalKind::Variable(Variable::default()));
        global.metadata = self.function_attachments()?;
        self.linkage_and_visibility(&mut global);
        let mut function = FunctionHeader { defined, conv: self.calling_convention()?, ..Default::default() };
        let mut attrs = AttrList { ret: self.parameter_attributes()?, ..AttrList::default() };
        let ret = self.any_type()?;
        let id = self.defined_global(top)?;
        global.name = self.module[id].name;
        let mut header =
            Header { id, arg_names: Vec::new(), body_start: None, spans: FunctionSpans::default() };
        global.value_type = self.parameters(ret, &mut attrs, &mut header)?;
        global.unnamed_addr = self.eat_keyword();
        global.address_space = self.address_space()?.unwrap_or(self.module.layout.program_address_space);
        header.spans.attributes_at = self.previous_end;
        attrs.function = self.function_attributes()?;
        global.align = attrs.function.align();
        attrs.function.retain(|attr| !matches!(attr, Attr::Align(_)));
        global.attrs = self.module.intern_attrs(attrs);
        while self.placement(&mut global, top)? {}
        self.function_properties(&mut function)?;
        if defined {
            let attachments = self.function_attachments()?;
            global.metadata = if attachments == Attachments::NONE { global.metadata } else { attachments };
            if !self.at(Kind::OpenBrace) {
                return Err(self.expected("an attribute or `{`"));
            }
            header.body_start = Some(self.start());
        }
        (header.spans.header, header.spans.whole) = (self.since(start), self.since(start));
        global.kind = GlobalKind::Function(function);
        *self.module.global_mut(id) = global;
        Ok(header)
    }

    fn parameters(&mut self, ret: TypeId, attrs: &mut AttrList, header: &mut Header) -> Parsed<TypeId> {
        let start = self.expect(Kind::OpenParen)?.start;
        let (mut params, mut variadic) = (Vec::new(), false);
        self.list(Kind::CloseParen, |parser| {
            if parser.eat_ellipsis(&mut variadic)? {
                return Ok(());
            }
            let start = parser.start();
            let ty = parser.value_type()?;
            params.push(ty);
            let attributes_at = parser.previous_end;
            attrs.params.push(parser.attributes_of_parameter(ty)?);
            header.arg_names.push(parser.at(Kind::Local).then(|| parser.advance().span));
            header.spans.args.push(ArgSpans { whole: parser.since(start), attributes_at });
            Ok(())
        })?;
        self.checked_type(
            Type::Function(Signature { ret, params: params.into(), variadic }),
            self.since(start),
        )
    }

    fn function_properties(&mut self, function: &mut FunctionHeader) -> Parsed<()> {
        function.gc = self.string_after("gc")?;
        for (word, slot) in [
            ("prefix", &mut function.prefix),
            ("prologue", &mut function.prologue),
            ("personality", &mut function.personality),
        ] {
            *slot = self.eat_word(word).then(|| self.static_constant(None)).transpose()?;
        }
        Ok(())
    }

    pub(super) fn calling_convention(&mut self) -> Parsed<CallConv> {
        let (span, word) = (self.token.span, self.word());
        let number = match word {
            b"" | b"void" | b"ptr" | b"noundef" | [b'i', b'0'..=b'9', ..] => 0,
            b"cc" => {
                self.advance();
                self.number()?
            }
            [b'c', b'c', digits @ ..] if let Some(number) = super::lexer::decimal(digits) => {
                self.advance();
                number
            }
            b"riscv_vls_cc" => {
                self.advance();
                let bits: u32 =
                    if self.at(Kind::OpenParen) { self.parenthesized(Self::number)? } else { 128 };
                112 + u64::from(bits.clamp(32, 1 << 16).ilog2() - 5)
            }
            _ => self.eat_listed(CALLING_CONVENTIONS).unwrap_or(0).into(),
        };
        if number < 1024 {
            Ok(CallConv(number as u16))
        } else {
            fail(span, "no calling convention has this number")
        }
    }
}
