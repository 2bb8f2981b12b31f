//! Metadata nodes and attachments.

use smallvec::SmallVec;

use super::lexer::{decimal, token_at};
use super::{Kind, Parsed, Parser, Span, fail};
use crate::metadata::{FieldValue, MdField};
use crate::{Attachments, MdId, MdKind, MdNode, MdOperand};

impl<'s> Parser<'s> {
    pub(super) fn node_definition(&mut self, _name: Span) -> Parsed<()> {
        let node = self.node_contents()?;
        self.define_next_node(node);
        Ok(())
    }

    /// `!3`, or a node written in place.
    pub(super) fn node(&mut self) -> Parsed<MdId> {
        if self.at(Kind::MetadataNumber) {
            let span = self.advance().span;
            return self.numbered_node(span);
        }
        let node = self.nested(Self::node_contents)?;
        Ok(self.add_node(node))
    }

    fn node_contents(&mut self) -> Parsed<MdNode> {
        let distinct = self.eat_word("distinct");
        if self.at(Kind::MetadataName) {
            let span = self.advance().span;
            if !is_node_kind(&self.text(span)[1..]) {
                return fail(span, format!("{} is not a kind of metadata node", self.quote(span)));
            }
            self.expect(Kind::OpenParen)?;
            let mut fields = SmallVec::<[MdField; 16]>::new();
            self.list(Kind::CloseParen, |parser| parser.field().map(|field| fields.push(field)))?;
            return Ok(MdNode::Specialized {
                distinct,
                kind: self.symbol_in(span),
                fields: fields.drain(..).collect(),
            });
        }
        if !self.eat(Kind::Bang) {
            return Err(self.expected("a metadata node such as `!0` or `!{}`"));
        }
        Ok(MdNode::Tuple { distinct, operands: self.metadata_list()? })
    }

    fn metadata_list(&mut self) -> Parsed<Box<[MdOperand]>> {
        self.expect(Kind::OpenBrace)?;
        Ok(self.list_of(Kind::CloseBrace, Self::metadata_operand)?.into())
    }

    pub(super) fn at_metadata(&self) -> bool {
        matches!(self.token.kind, Kind::MetadataNumber | Kind::MetadataName | Kind::Bang)
            || self.word() == b"distinct"
    }

    pub(super) fn metadata_operand(&mut self) -> Parsed<MdOperand> {
        if self.at(Kind::Bang) && self.peek().kind == Kind::String {
            self.advance();
            self.string().map(MdOperand::String)
        } else if self.at_metadata() {
            self.node().map(MdOperand::Node)
        } else if self.eat_word("null") {
            Ok(MdOperand::Null)
        } else {
            self.static_constant(None).map(MdOperand::Const)
        }
    }

    fn field(&mut self) -> Parsed<MdField> {
        let key = self.eat_key().map(|key| self.module.symbols.intern(key));
        let value = match self.token.kind {
            Kind::String => FieldValue::Operand(MdOperand::String(self.string()?)),
            Kind::OpenBrace => FieldValue::List(self.metadata_list()?),
            Kind::Bang if self.peek().kind == Kind::String => {
                self.advance();
                let mut text = b"!".to_vec();
                crate::print::push_quoted(&mut text, &self.string_bytes()?);
                FieldValue::Word(self.module.symbols.intern(text))
            }
            Kind::Int => self.literal_field()?,
            Kind::Word if !self.at_type() && self.word() != b"null" && !self.at_metadata() => {
                self.literal_field()?
            }
            _ => FieldValue::Operand(self.metadata_operand()?),
        };
        Ok(MdField { key, value })
    }

    /// A number, a keyword, or several joined by `|`.
    fn literal_field(&mut self) -> Parsed<FieldValue> {
        let first = self.advance().span;
        if let Some(number) = decimal(self.text(first)).filter(|_| !self.at(Kind::Bar)) {
            return Ok(FieldValue::Number(number));
        }
        let mut text = SmallVec::<[u8; 64]>::from_slice(self.text(first));
        while self.eat(Kind::Bar) {
            let span = if self.at(Kind::Int) { self.advance().span } else { self.expect(Kind::Word)? };
            text.extend_from_slice(b" | ");
            text.extend_from_slice(self.text(span));
        }
        Ok(FieldValue::Word(self.module.symbols.intern(text)))
    }

    /// `!kind !node`
    pub(super) fn attachment(&mut self) -> Parsed<(MdKind, MdId)> {
        let span = self.expect(Kind::MetadataName)?;
        let kind = match &self.text(span)[1..] {
            b"dbg" => MdKind::Dbg,
            b"tbaa" => MdKind::Tbaa,
            name => {
                let known = str::from_utf8(name).ok().and_then(|name| name.parse().ok());
                known.unwrap_or_else(|| MdKind::Other(self.symbol_in(span)))
            }
        };
        Ok((kind, self.node()?))
    }

    /// The attachments of a function, which have no commas between them.
    pub(super) fn function_attachments(&mut self) -> Parsed<Attachments> {
        let mut list = Vec::new();
        while self.at(Kind::MetadataName) {
            list.push(self.attachment()?);
        }
        Ok(self.module.metadata.attach(&list))
    }

    /// The debug location and the other attachments at the end of an instruction.
    pub(super) fn instruction_attachments(&mut self) -> Parsed<(Option<MdId>, Attachments)> {
        if !self.at(Kind::Comma) {
            return Ok((None, Attachments::NONE));
        }
        let Some(line) = self.lone_type_tag() else { return self.attachment_list() };
        let end = self.start() + line.len() as u32;
        if let Some(&known) = self.known_tags.get(line)
            && let next = token_at(self.source, end)
            && next.kind != Kind::Comma
        {
            (self.previous_end, self.token) = (end, next);
            return Ok((None, known));
        }
        let (location, attachments) = self.attachment_list()?;
        if self.previous_end == end {
            self.known_tags.insert(line, attachments);
        }
        Ok((location, attachments))
    }

    /// The text of `, !tbaa !5`, which ends most loads and stores of clang's output.
    fn lone_type_tag(&self) -> Option<&'s [u8]> {
        const START: &[u8] = b", !tbaa !";
        let rest = &self.source[self.start() as usize..];
        let digits = rest.strip_prefix(START)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digits > 0).then(|| &rest[..START.len() + digits])
    }

    fn attachment_list(&mut self) -> Parsed<(Option<MdId>, Attachments)> {
        let (mut location, mut list) = (None, SmallVec::<[(MdKind, MdId); 4]>::new());
        while self.eat(Kind::Comma) {
            let span = self.token.span;
            match self.attachment()? {
                (MdKind::Dbg, node) => location = Some(node),
                _ if list.len() == MAX_ATTACHMENTS => {
                    return fail(
                        span,
                        format!("an instruction can have at most {MAX_ATTACHMENTS} attachments"),
                    );
                }
                (kind, node) => {
                    list.retain(|(other, _)| *other != kind);
                    let is_tag = kind == MdKind::Tbaa;
                    list.push((
                        kind,
                        if is_tag { super::upgrade::access_tag(&self.module, node) } else { node },
                    ));
                }
            }
        }
        Ok((location, if list.is_empty() { Attachments::NONE } else { self.module.metadata.attach(&list) }))
    }
}

/// Lists of attachments are searched from end to end.
const MAX_ATTACHMENTS: usize = 1000;

fn is_node_kind(name: &[u8]) -> bool {
    (name.starts_with(b"DI") || name == b"GenericDINode") && name.iter().all(u8::is_ascii_alphabetic)
}
